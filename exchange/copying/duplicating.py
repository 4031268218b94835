"""Starting a new study from the set-up of another."""

from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model
from django.shortcuts import get_object_or_404

from accounts import audit
from accounts.models import Person
from exchange.copying.answers import copy_answers
from exchange.copying.prompts import Copied, copy_prompts
from jobs.refusals import Refusal
from judges.models import Judge, Variant
from plans.models import Terms
from rankings.models import Placement
from studies.lifecycle import add_study
from studies.live.endpoints import follow_moved_endpoints
from studies.locks import share_study
from studies.models import Study
from studies.revisions import update_dealable_prompts
from voting.models import Voter

SETTINGS = (
    "description",
    "target_votes",
    "reveal",
    "hide_results",
    "personal_reports",
    "everyone",
    "spend_cap",
    "daily_limit",
    "reasons",
)
# The copy's results would show voters who wrote the answers that they are still being dealt.
STILL_OPEN = "Answers can be copied only from a closed study."

Row = TypeVar("Row", bound=Model)


@transaction.atomic
def duplicate_study(source: Study, *, name: str, with_answers: bool, by: Person) -> Study:
    """A draft with its prompts, models and settings. Never its votes, voters, own tasks, deadline or reminders."""
    share_study(source.pk)
    source = get_object_or_404(Study, pk=source.pk)
    if with_answers and source.is_open:
        raise Refusal(STILL_OPEN)
    study = Study(name=name, is_draft=True, **{setting: getattr(source, setting) for setting in SETTINGS})
    add_study(study, by=by)
    study.groups.set(source.groups.all())
    study.people.set(source.people.all())
    topic_ids = _copy_topics(source, study)
    model_ids = _copy_models(source, study)
    _copy_judging(source, study, model_ids)
    if terms := Terms.objects.filter(study=source).first():
        _copy(terms, study_id=study.pk, todays_model_id=model_ids.get(terms.todays_model_id or 0))
    prompts = copy_prompts(source, study, by=by)
    _copy_placements(source, prompts, topic_ids)
    if with_answers and prompts.batch:
        prompts.batch.added["answers"] = copy_answers(prompts, model_ids)
        prompts.batch.save(update_fields=["added"])
    follow_moved_endpoints(study, by=by)
    update_dealable_prompts(study.pk)
    audit.record("study duplicated", by=by, detail=f"{source.slug} as {study.slug}")
    return study


def _copy(row: Row, **changes: Any) -> Row:
    fields = [field for field in row._meta.concrete_fields if not field.primary_key and field.name != "created_at"]
    values = {field.attname: getattr(row, field.attname) for field in fields}
    return type(row)._default_manager.create(**values | changes)


def _copy_topics(source: Study, study: Study) -> dict[int, int]:
    ids = {}
    for topic in source.topics.prefetch_related("groups"):
        copy = _copy(topic, study_id=study.pk)
        copy.groups.set(topic.groups.all())
        ids[topic.pk] = copy.pk
    return ids


def _copy_models(source: Study, study: Study) -> dict[int, int]:
    """Each keeps its position, and so its colour."""
    ids = {}
    for model in source.contestants.in_play():
        ids[model.pk] = _copy(model, study_id=study.pk, previous_version_id=None, batch_id=None).pk
    return ids


def _copy_judging(source: Study, study: Study, model_ids: dict[int, int]) -> None:
    """Judges that can be asked again, without their verdicts."""
    for dimension in source.dimensions.all():
        _copy(dimension, study_id=study.pk)
    profile_ids = {profile.pk: _copy(profile, study_id=study.pk).pk for profile in source.profiles.all()}
    for variant in Variant.objects.filter(contestant__in=model_ids):
        _copy(variant, contestant_id=model_ids[variant.contestant_id], profile_id=profile_ids[variant.profile_id])
    for judge in source.judges.exclude(kind=Judge.Kind.UPLOADED).select_related("voter"):
        voter = study.voters.create(kind=Voter.Kind.JUDGE, name=judge.voter.name)
        _copy(judge, study_id=study.pk, voter_id=voter.pk, profile_id=profile_ids.get(judge.profile_id or 0))


def _copy_placements(source: Study, prompts: Copied, topic_ids: dict[int, int]) -> None:
    """So that the topics that Palate found, which groups may have been given, stay as they are."""
    placed = Placement.objects.filter(prompt__study=source).values_list("prompt", "topic", "is_seed")
    copies = []
    for prompt_id, topic_id, is_seed in placed:
        if prompt_id in prompts.ids:
            copies.append(Placement(pk=prompts.ids[prompt_id], topic_id=topic_ids.get(topic_id), is_seed=is_seed))
    Placement.objects.bulk_create(copies, batch_size=1000)
