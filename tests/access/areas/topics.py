"""Topics for groups, and topics that a voter has stopped."""

from tests.access.roles import ADMIN, IN_STUDY, OWNER
from voting.voters import voter_for

ROUTES = {
    "group_topics": ADMIN,
    "api:group_topics": ADMIN,
    "my_topics": IN_STUDY,
    "api:list_stopped_topics": IN_STUDY,
    "resume_topic": IN_STUDY,  # It answers everyone alike, and resumes only one's own.
    "api:resume_stopped_topic": IN_STUDY,
    "api:not_my_field": OWNER,
}
BODIES = {"api:group_topics": {"groups": {"Support": []}}}


def furnish(scene):
    topic = scene.study.topics.create(name="Horror films")
    voter_for(scene.people["member"], scene.study).stopped_topics.create(topic=topic)
    scene.arguments["resume_topic/pk"] = scene.arguments["api:resume_stopped_topic/id"] = topic.pk
