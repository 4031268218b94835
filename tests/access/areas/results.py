"""Rankings and topics."""

from tests.access.roles import ADMIN, IN_STUDY, MANAGERS, REPORT

ROUTES = {
    "my_ranking": IN_STUDY,
    "my_result": IN_STUDY,
    "team_ranking": IN_STUDY,
    "voters": MANAGERS,
    "voter_ranking": REPORT,
    "topics": ADMIN,
    "rename_topic": ADMIN,
    "merge_topics": ADMIN,
    "api:my_ranking": IN_STUDY,
    "api:team_ranking": IN_STUDY,
    "api:report": REPORT,
}

RESULTS = {route for route, roles in ROUTES.items() if "member" in roles}


def furnish(scene):
    voter = scene.people["member"].voters.get(study=scene.study)
    topic = scene.study.topics.create(name="Questions")
    scene.study.prompts.filter(pk=voter.votes.earliest("pk").prompt_id).update(topic=topic)
    scene.arguments |= {"voter_ranking/pk": voter.pk, "rename_topic/pk": topic.pk}
