"""The prompts that a person may be dealt, by their group's topics and those that they have stopped."""

from collections import defaultdict

from django.db.models import QuerySet

from studies.models import Prompt, Study
from voting import queries
from voting.models import Ballot, StoppedTopic, TopicLimits, Voter


def prompts_for(voter: Voter, prompts: QuerySet[Prompt]) -> QuerySet[Prompt]:
    """Those of `prompts` whose topic the voter may be dealt."""
    return queries.topic_limits(voter).narrow(prompts)


def is_within_limits(ballot: Ballot) -> bool:
    limits = queries.topic_limits(ballot.voter)
    return not limits or limits.allows(ballot.topic.id if ballot.topic else None)


def topics_given_by_person(study: Study) -> defaultdict[int, set[int]]:
    """The ids of their group's topics. Unlike what they have stopped, these may be shown to an admin."""
    given = defaultdict(set)
    for person_id, topic_id in study.topics.filter(groups__people__isnull=False).values_list("groups__people", "pk"):
        given[person_id].add(topic_id)
    return given


def limits_by_person(study: Study) -> dict[int, TopicLimits]:
    """By person id, for those who have any, whether or not they have opened the study."""
    given = topics_given_by_person(study)
    stopped = defaultdict(set)
    for person_id, topic_id in StoppedTopic.objects.filter(topic__study=study).values_list("voter__person", "topic"):
        stopped[person_id].add(topic_id)
    limited = given.keys() | stopped.keys()
    return {pk: TopicLimits(frozenset(given[pk]), frozenset(stopped[pk])) for pk in limited}
