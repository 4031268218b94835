import pytest

from accounts.models import Group
from exchange.importing.linking import link_voter
from exchange.importing.storing.undoing import undo_import
from scenes.making import make_person
from studies.models import Study
from tests.exchange.files import exported, import_files, records
from voting.models import Vote, Voter


@pytest.fixture
def send(db, tmp_path):
    def import_votes(*options, **group_of):
        lines = [f"{voter}@example.org,A,B,tie,{group}" for voter, group in group_of.items() for _ in range(2)]
        path = tmp_path / "votes.csv"
        path.write_text("\n".join(["voter,model_a,model_b,winner,group", *lines]))
        return import_files("demo", path, *options)

    return import_votes


def groups():
    return {voter.name.split("@")[0]: voter.group and voter.group.name for voter in Voter.objects.filter(person=None)}


def test_voters_join_known_groups_or_new_ones_but_not_in_a_dry_run(send):
    Group.objects.create(name="Légal")
    preview = send("--dry-run", ann="LÉGAL", bo="Sales")
    assert (preview["grouped"], Group.objects.count()) == (2, 1)
    assert 'added under People: "Sales".' in preview["warnings"][0]
    send(ann="LÉGAL", bo="Sales", cy="")
    assert groups() == {"ann": "Légal", "bo": "Sales", "cy": None}


def test_adding_or_correcting_a_group_moves_the_voter_and_repeats_no_vote(send):
    send(ann="")
    revision = Study.objects.get().revision
    results = [send(ann=group) for group in ("Legl", "Legal", "legal", "")]
    assert [(result["votes"], result["grouped"]) for result in results] == [(2, 1), (2, 1), (2, 0), (2, 0)]
    assert groups() == {"ann": "Legal"}
    assert Study.objects.get().revision == revision + 2


def test_votes_that_version_1_stored_from_such_a_file_are_known(send):
    send(ann="Legal")
    for occurrence, vote in enumerate(Vote.objects.order_by("pk"), start=1):
        Vote.objects.filter(pk=vote.pk).update(key=f"97394778ad3f794f6d6d302f763999a3-{occurrence}")
    assert send(ann="Legal")["votes"] == 2


def test_a_file_never_moves_an_account_whose_group_counts_once_linked(send, admin):
    ann = make_person("ann", group=Group.objects.create(name="Sales"))
    send(ann="Legal")
    link_voter(Voter.objects.get(), ann, by=admin)
    assert "their account’s group" in send(ann="Legal")["warnings"][0]
    assert {row["group"] for row in records(exported(Study.objects.get(), "votes"))} == {"Sales"}


def test_an_import_with_groups_can_be_undone(send):
    send(ann="Legal")
    undo_import(Study.objects.get().batches.get(), by=None)
    assert groups() == {}
