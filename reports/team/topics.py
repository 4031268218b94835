"""The team's rankings by topic, less those that would show how one colleague voted."""

from collections import defaultdict
from dataclasses import dataclass

from rankings.boards import Results, TopicRanking
from rankings.part_registry import Part
from rankings.parts import TOPICS
from voting.visibility import Viewer


@dataclass(frozen=True)
class _Counted:
    votes: int


# Reading each person's rankings too would take several times as long.
_COUNTS: Part[None, dict[str, _Counted]] = Part(TOPICS.key, TOPICS.finder, team=type(None), person=dict[str, _Counted])


def withheld_topics(results: Results, viewer: Viewer) -> set[int]:
    """Their ids. Judged from the stored results, so that a frozen report always withholds the same."""
    if viewer.reads_everyone and not viewer.is_blind:
        return set()
    votes_by_topic: dict[int, dict[str, int]] = defaultdict(dict)
    for voter_id, topics in results.people_part(_COUNTS).items():
        if voter_id not in results.excluded:
            for topic, counted in topics.items():
                votes_by_topic[int(topic)][str(voter_id)] = counted.votes
    return {topic for topic, votes in votes_by_topic.items() if not viewer.sees_topic_ranking(votes)}


def visible_topic_rankings(results: Results, viewer: Viewer) -> tuple[list[TopicRanking], int]:
    """Those that the reader may see, and how many others there are."""
    rankings = results.shown_topic_rankings(results.team_part(TOPICS))
    withheld = withheld_topics(results, viewer) if rankings else set()
    visible = [each for each in rankings if each.topic.pk not in withheld]
    return visible, len(rankings) - len(visible)
