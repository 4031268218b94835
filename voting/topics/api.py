"""The API's routes for groups' topics and stopped topics."""

from uuid import UUID

from django.core.exceptions import ValidationError
from ninja import Field, Router, Schema, Status

from accounts.access import Request
from accounts.groups import group_key, groups_by_key
from studies.access import get_study_to_manage, get_study_to_vote
from studies.models import Study, Topic, name_key
from voting.ballots.casting import get_ballot
from voting.topics.giving import Shares, give_topics
from voting.topics.stopping import resume_topic, stop_topic, stopped_topics
from voting.voters import voter_for

router = Router(tags=["Voting"])


class StoppedTopicOut(Schema):
    id: int
    name: str


class TopicSizeOut(Schema):
    name: str
    prompts: int


class ShareOut(Schema):
    name: str
    people: int
    topics: list[str] = Field(description="Empty if the group gets every prompt.")
    prompts: int
    answered: int = Field(description="Those of its prompts that have a pair to deal.")
    is_too_few: bool


class GroupTopicsOut(Schema):
    topics: list[TopicSizeOut]
    without_topic: int = Field(description="Prompts that a group with topics is not dealt.")
    groups: list[ShareOut]


class GroupTopicsIn(Schema):
    groups: dict[str, list[str]] = Field(max_length=500, description="Topics' names, by the group's name.")

    model_config = {"extra": "forbid"}


@router.post("/ballots/{uuid:ballot_id}/not-my-field", response=StoppedTopicOut, summary="Skip, and stop the topic")
def not_my_field(request: Request, ballot_id: UUID) -> Topic:
    """Safe to repeat. Undoing the skip resumes the topic. 409 if the ballot's `topic` is null."""
    _, topic = stop_topic(get_ballot(request.user, ballot_id))
    return topic


@router.get("/studies/{slug}/stopped-topics", response=list[StoppedTopicOut], summary="The topics that you stopped")
def list_stopped_topics(request: Request, slug: str) -> list[Topic]:
    return list(stopped_topics(voter_for(request.user, get_study_to_vote(request.user, slug))))


@router.post("/studies/{slug}/stopped-topics/{int:id}/resume", response={204: None}, summary="Resume a topic")
def resume_stopped_topic(request: Request, slug: str, id: int) -> Status:
    """Safe to repeat."""
    resume_topic(voter_for(request.user, get_study_to_vote(request.user, slug)), id)
    return Status(204, None)


@router.get("/studies/{slug}/group-topics", response=GroupTopicsOut, url_name="group_topics", summary="Groups' topics")
def read_group_topics(request: Request, slug: str) -> GroupTopicsOut:
    return _group_topics_out(get_study_to_manage(request.user, slug))


@router.patch("/studies/{slug}/group-topics", response=GroupTopicsOut, url_name="group_topics", summary="Give topics")
def change_group_topics(request: Request, slug: str, body: GroupTopicsIn) -> GroupTopicsOut:
    """Only the groups that are named change. An empty list gives a group every prompt again."""
    study = get_study_to_manage(request.user, slug)
    groups = groups_by_key()
    topics = {name_key(topic.name): topic for topic in study.topics.all()}
    topic_ids = {}
    for group_name, topic_names in body.groups.items():
        if group_key(group_name) not in groups:
            raise ValidationError(f"There is no group {group_name[:100]!r}.")
        for name in topic_names:
            if name_key(name) not in topics:
                raise ValidationError(f"There is no topic {name[:100]!r}.")
        topic_ids[groups[group_key(group_name)]] = [topics[name_key(name)].pk for name in topic_names]
    give_topics(study, topic_ids, by=request.user)
    return _group_topics_out(study)


def _group_topics_out(study: Study) -> GroupTopicsOut:
    shares = Shares(study)
    groups = [
        ShareOut(
            name=share.group.name,
            people=share.people,
            topics=[topic.name for topic in share.topics],
            prompts=share.prompts,
            answered=share.answered,
            is_too_few=share.is_too_few,
        )
        for share in shares.by_group
    ]
    topics = [TopicSizeOut(name=topic.name, prompts=size) for topic, size in shares.topics]
    return GroupTopicsOut(topics=topics, without_topic=shares.without_topic, groups=groups)
