from types import SimpleNamespace

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from accounts.models import AuditEvent, Group
from exchange.exports.catalogue import Kind, export_own_data
from scenes.making import MODELS, make_person, next_ballot, run_jobs, signed_in, vote_for
from studies.models import Prompt, Study
from tests.access.areas.own_tasks import furnish
from tests.access.roles import SECRET
from tests.exchange.files import exported, import_files, records
from voting.ballots.casting import cast_vote
from voting.models import Battle
from voting.tasks.privacy import share_task


@pytest.fixture
def private_task(study, member):
    furnish(SimpleNamespace(study=study, people={"member": member}, arguments={}))
    return Prompt.objects.get(is_private=True)


def test_a_private_tasks_vote_is_exported_without_its_text(study, private_task, admin, member, tmp_path):
    study.closed_at = timezone.now()
    for reader in (None, admin, member):
        assert SECRET not in "".join(exported(study, kind, "csv", reader).decode() for kind in Kind)
    (vote,) = records(exported(study, "votes"))
    assert (vote["voter"], vote["model_a"], vote["winner"]) == (member.email, MODELS[0], "model_a")
    (tmp_path / "votes.jsonl").write_bytes(exported(study, "votes"))
    assert not any(import_files(study.slug, tmp_path / "votes.jsonl")["added"].values())


def test_the_comment_on_a_task_stays_private_when_the_task_is_shared(study, private_task):
    Prompt.objects.update(is_private=False)
    (vote,) = records(exported(study, "votes"))
    assert (vote["prompt"], vote["comment"]) == (f"A {SECRET} task", None)


def test_a_persons_own_data_holds_their_private_text_and_nobody_elses(study, private_task, member, colleague):
    vote_for(member, study, MODELS, times=1)
    _, task, on_task, blind = records(b"".join(export_own_data(member)))
    assert task["battles"][0]["reasoning_a"] == [f"A {SECRET} thought"]
    assert (on_task["comment"], on_task["model_a"]) == (f"A {SECRET} comment", MODELS[0])
    assert (blind["model_a"], blind["answer_a"]) == (None, None)
    assert [record["type"] for record in records(b"".join(export_own_data(colleague)))] == ["person"]


@pytest.mark.parametrize("role", ["member", "manager"])
def test_no_export_unblinds_an_open_study(study, role, colleague):
    reader = make_person("reader", role)
    for person in (reader, colleague):
        vote_for(person, study, MODELS, times=2)
    for kind in ("prompts", "answers", "battles", "pairs"):
        with pytest.raises(PermissionDenied, match="once the study closes"):
            exported(study, kind, reader=reader)
    votes = records(exported(study, "votes", reader=reader))
    assert [bool(vote["model_a"] or vote["model_b"]) for vote in votes] == [False] * 2 + [True] * 2 * (
        role == "manager"
    )
    assert not any(vote["answer_a"] or vote["answer_b"] for vote in votes)

    study.closed_at = timezone.now()
    assert all(vote["model_a"] and vote["answer_a"] for vote in records(exported(study, "votes", reader=reader)))
    assert len(records(exported(study, "answers", reader=reader))) == 12


def test_a_manager_gets_their_groups_and_a_member_only_themselves(study, member, manager):
    support = Group.objects.create(name="Support")
    manager.managed_groups.add(support)
    for person in (member, make_person("helper", group=support)):
        vote_for(person, study, MODELS, times=2)
    run_jobs()
    for reader, seen in ((manager, "helper@example.org"), (member, member.email)):
        assert {row["voter"] for row in records(exported(study, "votes", reader=reader))} == {seen}
        assert {row["voter"] for row in records(exported(study, "rankings", reader=reader))} == {None, seen}


def test_hidden_results_stay_hidden_and_exports_are_logged(study, member, manager):
    Study.objects.update(hide_results=True)
    assert signed_in(member).get("/studies/demo/export/rankings.csv").status_code == 403
    reply = signed_in(manager).get("/studies/demo/export/rankings.csv")
    assert reply.getvalue().decode("utf-8-sig").startswith("scope,voter,rank,model,rating")
    assert list(AuditEvent.objects.filter(action="exported").values_list("actor", "detail")) == [
        (manager.pk, "rankings of demo as csv")
    ]


def test_others_reasons_are_kept_from_a_manager_who_is_still_to_vote(study, manager, colleague):
    cast_vote(next_ballot(colleague, study), "left", reasons=["concise"], comment="B rambles")

    def explanation():
        (vote,) = records(exported(study, "votes", reader=manager))
        return vote["reasons"], vote["comment"]

    assert explanation() == (None, None)
    study.everyone = False
    study.save()
    assert explanation() == (["concise"], "B rambles")
    study.everyone, study.closed_at = True, timezone.now()
    assert explanation() == (["concise"], "B rambles")


def test_the_comment_on_a_shared_task_is_in_its_authors_data_alone(study, private_task, member, admin):
    share_task(Battle.objects.get())
    _, task, _ = records(b"".join(export_own_data(member)))
    assert (task["shared"], task["battles"][0]["note"]) == (True, f"A {SECRET} comment")
    assert not any(b"comment" in exported(study, kind, reader=admin).replace(b'"comment"', b"") for kind in Kind)
