import pytest

from accounts.models import Group
from exchange.copying.duplicating import SETTINGS, duplicate_study
from exchange.copying.prompts import copy_prompts
from exchange.editor.erasing import erase_prompts
from exchange.editor.retiring import set_retired
from exchange.importing.storing.undoing import undo_import
from jobs.refusals import Refusal
from judges.editing import add_judge
from judges.models import Variant
from plans.models import Terms
from rankings.models import Placement
from scenes.making import MODELS, Api, next_ballot, signed_in, vote_for
from studies.contestants import add_contestant
from studies.lifecycle import close_study
from studies.models import Answer, Endpoint, Reply, Study
from tests.exchange.editor.steps import rich_prompt, share


@pytest.fixture
def target(db):
    return Study.objects.create(slug="target", name="Next year")


def test_prompts_in_use_are_copied_whole_and_only_once(study, target, admin, member):
    rich = rich_prompt(study, admin)
    share(study, member)
    study.prompts.create(author=member, is_private=True, turns=["Private"])
    first, second = study.prompts.order_by("pk").values_list("pk", flat=True)[:2]
    set_retired(study, [first], True, by=admin)
    erase_prompts(study, [second], by=admin)

    def copy():
        return signed_in(admin).post("/studies/target/setup/prompts/copy/", {"source": "demo"}, follow=True).text

    assert "Copied 3 prompts" in copy()
    assert "Left out 3" in copy()
    erase_prompts(study, [rich.pk], by=admin)
    copied = target.prompts.latest("pk")
    assert copied.current_digest() == copied.digest == rich.digest
    assert (copied.reference, copied.topic.name, copied.topic.study) == (rich.reference, "Law", target)
    assert (target.prompts.count(), Answer.objects.filter(prompt__study=target).count()) == (3, 0)


def test_a_copy_that_was_corrected_does_not_come_again_and_copying_can_be_undone(study, target, admin):
    study.prompts.filter(pk=study.prompts.first().pk).update(external_id="taken")
    own = target.prompts.create(external_id="taken", turns=["Its own"])
    copied = copy_prompts(study, target, by=admin)
    corrected = Api(admin).patch(f"/studies/target/prompts/{min(copied.ids.values())}", prompt="Corrected").json()
    assert not copy_prompts(study, target, by=admin).ids
    undo_import(copied.batch, by=admin)
    assert set(target.prompts.values_list("pk", flat=True)) == {own.pk, corrected["id"]}


def test_an_erased_prompt_does_not_come_back_from_its_copy_or_its_original(study, target, admin):
    (first, _), (_, copy_of_second), *_ = copy_prompts(study, target, by=admin).ids.items()
    erase_prompts(study, [first], by=admin)
    erase_prompts(target, [copy_of_second], by=admin)
    for source, into in ((study, target), (target, study)):
        again = copy_prompts(source, into, by=admin)
        assert (again.ids, again.known, again.erased) == ({}, 2, 1)


def test_a_duplicate_has_the_set_up_and_nothing_that_people_did(study, admin, member):
    group = Group.objects.create(name="Legal")
    Study.objects.update(target_votes=7, everyone=False, reasons=[{"label": "Safer"}])
    study.groups.add(group)
    study.people.add(member)
    vote_for(member, study, MODELS, times=2)
    share(study, member)
    found = study.topics.create(name="Found", discovered=True)
    found.groups.add(group)
    Placement.objects.create(prompt=study.prompts.first(), topic=found)
    endpoint = Endpoint.objects.create(name="Server", base_url="http://models.invalid/v1")
    live = add_contestant(study, "Live", endpoint=endpoint, accepts_images=True)
    add_contestant(study, "Personal", endpoint=endpoint, owner=member)
    profile = study.profiles.create(name="Brief", preferences=[["Length: concise", "Be brief."]])
    Variant.objects.create(contestant=live, profile=profile)
    add_judge(study, "Referee", "language", by=None, endpoint=endpoint, model_id="m", profile=profile)
    Terms.objects.create(study=study, currency="EUR", todays_model=live)

    reply = signed_in(admin).post("/studies/demo/setup/duplicate/", {"name": "Again"}, follow=True)

    copy = reply.context["study"]
    assert (copy.slug, copy.is_draft, copy.target_votes, copy.reasons) == ("again", True, 7, [{"label": "Safer"}])
    assert (copy.groups.get(), copy.people.get(), copy.topics.get().groups.get()) == (group, member, group)
    assert copy.topics.get().placements.get().prompt.study == copy
    assert [model.name for model in copy.contestants.all()] == [*MODELS, "Live"]
    terms = Terms.objects.get(study=copy)
    assert (terms.currency, terms.todays_model) == ("EUR", copy.contestants.get(accepts_images=True))
    assert copy.judges.get().profile == copy.profiles.get() == Variant.objects.latest("pk").profile
    assert (copy.prompts.count(), copy.votes.count(), copy.voters.exclude(person=None).count()) == (4, 0, 0)
    assert not Answer.objects.filter(prompt__study=copy).exists()


def test_answers_are_copied_only_from_a_closed_study(study, admin):
    with pytest.raises(Refusal, match="closed"):
        duplicate_study(study, name="Again", with_answers=True, by=admin)
    Reply.objects.filter(pk=Reply.objects.first().pk).update(tool_calls=[{"name": "f", "arguments": "{}"}])
    close_study(study, by=admin)
    copy = duplicate_study(study, name="Again", with_answers=True, by=admin)

    def replies(of):
        rows = Reply.objects.filter(answer__prompt__study=of).order_by("answer__prompt", "answer__contestant")
        return list(
            rows.values_list("answer__prompt__turns", "answer__contestant__name", "text", "tool_calls", "length")
        )

    assert replies(copy) == replies(study)
    assert copy.is_open
    assert next_ballot(admin, copy).left.contestant.study == copy


def test_every_field_of_a_study_is_copied_or_known_to_stay_behind():
    own = {
        "deleted_at",
        "id",
        "slug",
        "name",
        "is_draft",
        "deadline",
        "is_example",
        "created_at",
        "opened_at",
        "closed_at",
    }
    counters = {"revision", "pairs_revision", "oldest_valid_revision"}
    assert {field.name for field in Study._meta.concrete_fields} == {*SETTINGS, *own, *counters}
