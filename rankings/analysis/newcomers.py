"""Rankings predicted from their own prompts, for people who have not voted."""

from collections import defaultdict

from rankings.analysis.evidence import Evidence, Findings
from rankings.parts import Prediction
from rankings.stats.figures import NewcomerTrust
from rankings.stats.newcomers import NewcomerPredictor, OwnPrompts, cross_validate
from rankings.topics.placements import with_topics
from studies.models import Study
from studies.style import measure_prompt_style

PROMPTS_EACH = 50  # The latest.
MAX_CHARACTERS = 5000


def predictions(evidence: Evidence) -> Findings[NewcomerTrust, Prediction]:
    """A person gets a ranking only where such predictions beat the team's ranking for colleagues who have voted."""
    yet_to_vote = evidence.votes.members - evidence.voted
    if not len(evidence.fit.table) or not yet_to_vote:
        return Findings()
    prompts = _own_prompts(evidence.study)
    newcomers = prompts.keys() - evidence.voted
    if not newcomers:
        return Findings()
    trust = cross_validate(evidence.fit, prompts)
    if not (trust.topic_weight or trust.style_weight):
        return Findings(trust)
    predictor = NewcomerPredictor(evidence.fit, prompts)
    people = {}
    for voter in newcomers:
        own = prompts[voter]
        group = evidence.fit.table.group_of.get(voter, "")
        if group not in evidence.fit.groups:
            group = ""
        people[voter] = Prediction(len(own.topics), predictor.ranking(own, trust, group), group)
    return Findings(trust, people)


def _own_prompts(study: Study) -> dict[str, OwnPrompts]:
    voter_of = dict(study.voters.exclude(person=None).values_list("person", "pk"))
    topics: dict[int, list[str | None]] = defaultdict(list)
    styles: dict[int, list[tuple[float, ...]]] = defaultdict(list)
    written = with_topics(study).exclude(author=None).order_by("-pk").values_list("author", "topic_pk", "turns")
    for author, topic, turns in written.iterator():
        if turns and author in voter_of and len(topics[author]) < PROMPTS_EACH:
            topics[author].append(str(topic) if topic else None)
            styles[author].append(measure_prompt_style(turns[0][:MAX_CHARACTERS]))
    return {str(voter_of[author]): OwnPrompts(topics[author], styles[author]) for author in topics}
