"""Topics for groups, and topics that a voter has stopped."""

from tests.forms.sendings import Send, sends, to_ballot

ONLY_READ = {"my_topics"}


@sends("group_topics")
def give_topics(scene):
    return Send({"groups": scene.group.pk, f"topics-{scene.group.pk}": scene.topic("Refunds").pk})


@sends("api:group_topics")
def give_topics_by_script(scene):
    return Send({"groups": {scene.group.name: [scene.topic("Refunds").name]}})


@sends("api:not_my_field")
def not_my_field(scene):
    scene.study.prompts.update(topic=scene.topic("Refunds"))
    return to_ballot(scene.open_ballot())


@sends("resume_topic", "api:resume_stopped_topic")
def resume_topic(scene):
    stop = scene.voter.stopped_topics.create(topic=scene.topic("Refunds"))
    return Send(arguments={"pk": stop.topic_id, "id": stop.topic_id})
