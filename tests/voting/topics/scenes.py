from scenes.making import next_ballot
from tests.voting.ballots.scenes import topic_of, vote_on_everything
from voting.ballots.casting import cast_vote
from voting.topics.giving import give_topics


def give(study, group, *names):
    give_topics(study, {group: [study.topics.get(name=name).pk for name in names]}, by=None)


def topics_left(person, study):
    """Of every ballot that they are dealt until they run out."""
    return sorted(map(topic_of, vote_on_everything(person, study)))


def ballot_on(topic, person, study):
    """Pairs on other topics are skipped."""
    while topic_of(ballot := next_ballot(person, study)) != topic:
        cast_vote(ballot, "skip")
    return ballot
