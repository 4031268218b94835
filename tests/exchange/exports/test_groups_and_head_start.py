import random
from itertools import product

import pytest

from accounts.leavers import anonymise
from accounts.models import Group
from exchange.importing.linking import link_voter
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.undoing import undo_import
from exchange.rank import rank_file
from exchange.readers.records import Bundle, PromptRow, VoteRow, Winner
from scenes.making import MODELS, make_person, make_study, vote_for
from studies.head_start import find_judge, head_start_name, set_head_start
from studies.models import Study
from tests.exchange.exports.test_round_trip import save, scores
from tests.exchange.files import exported, import_files, records
from tests.exchange.test_rank import write
from voting.models import Vote

GROUP_OF = {f"{group}{number}": group for group in ("=Legal", "Sales") for number in range(3)}


def vote(key, number, winner, **fields):
    prompt = PromptRow(turns=(f"Question {number}?",))
    return VoteRow(*MODELS[:2], winner, key=key, where="", prompt=prompt, **fields)


@pytest.fixture
def grouped(admin):
    """Two groups that disagree, votes on short tasks, and two judges of whom one gives a head start."""
    study = make_study("first", prompts=8)
    draw = random.Random(0)
    votes = []
    for (voter, group), number in product(GROUP_OF.items(), range(8)):
        winner = Winner.MODEL_A if draw.random() < (0.9 if group == "Sales" else 0.1) else Winner.MODEL_B
        noted = {"length_percentile": number**2, "usual_style_gap": "length=-1.5 lists=0.3"}
        votes.append(vote(f"{voter} {number}", number, winner, voter=voter, **noted))
    for judge, dimension, number in product(("Referee", "Other"), ("", "Tone"), range(8)):
        fields = {"voter": judge, "by_judge": True, "dimension": dimension}
        votes.append(vote(f"{judge} {dimension} {number}", number, draw.choice(list(Winner)), **fields))
    store_bundle(study, Bundle(votes=votes, group_of=GROUP_OF), name="votes")
    set_head_start(study, find_judge(study, "Referee"), by=None)
    link_voter(study.voters.get(name="Sales0"), make_person("sam", group=Group.objects.get(name="Sales")), by=admin)
    return study


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_the_study_its_copy_and_its_file_have_one_ranking(grouped, tmp_path, format):
    path = save(grouped, "votes", format, tmp_path)
    import_files("second", path)
    assert Vote.objects.filter(study__slug="second", usual_style_gap="length=-1.5 lists=0.3").count() == 48
    in_the_app = scores("first", tmp_path)
    assert scores("second", tmp_path) == pytest.approx(in_the_app, abs=0.05)
    ranked = rank_file(path)
    assert list(ranked["groups"]) == ["=Legal", "Sales"]
    assert ranked["head_start"]["verdicts"] == 8
    for voter, result in {None: ranked["team"], **ranked["people"]}.items():
        for entry in result["ranking"]:
            stored = in_the_app["person" if voter else "team", voter, entry["model"], "rating"]
            assert entry["rating"] == pytest.approx(stored, abs=0.05)


def test_someone_who_has_not_voted_is_predicted_from_their_group(grouped, tmp_path):
    people = [("new", "SALES"), ("", "sales"), ("other", "=Legal"), ("=Legal0", "Sales"), ("lone", "Board")]
    unseen = write(
        tmp_path / "next.csv", [(*row, *MODELS[:2]) for row in people], ("voter", "group", "model_a", "model_b")
    )
    result = rank_file(save(grouped, "votes", "csv", tmp_path), predict=unseen)
    new, unnamed, other, known, lone = result["predictions"]
    assert new == unnamed > lone > max(other, known)
    favourites = {voter: ranking[0]["model"] for voter, ranking in result["newcomers"]["predicted_rankings"].items()}
    assert favourites == {"new": MODELS[0], "other": MODELS[1]}
    assert '"Board"' in result["warnings"][-1]


def test_a_head_start_travels_only_to_a_study_without_votes_and_goes_with_its_import(grouped, member, tmp_path):
    path = save(grouped, "votes", "csv", tmp_path)
    running = make_study("running")
    vote_for(member, running, MODELS, times=1)
    assert "choose it under Set up" in " ".join(import_files("running", path)["warnings"])
    assert head_start_name(running) is None
    import_files("second", path)
    second = Study.objects.get(slug="second")
    assert head_start_name(second) == "Referee"
    undo_import(second.batches.get(), by=None)
    assert head_start_name(second) is None


def test_a_small_group_does_not_give_an_anonymised_person_away(grouped):
    director = make_person("director", group=Group.objects.create(name="Board"))
    vote_for(director, grouped, MODELS, times=1)
    assert b"Board" in exported(grouped, "votes")
    for person in (director, grouped.voters.get(person__email="sam@example.org").person):
        anonymise(person, by=None)
    rows = records(exported(grouped, "votes"))
    assert {row["group"] for row in rows if row["voter"].startswith("former")} == {None, "Sales"}


def test_a_tasks_length_is_withheld_with_its_prompt(grouped, manager):
    grouped.votes.filter(key="Sales1 3").update(reasons=["concise"])
    rows = {row["ballot_id"]: row for row in records(exported(grouped, "votes", reader=manager))}
    assert (rows["Sales1 3"]["length_percentile"], rows["Sales1 4"]["length_percentile"]) == (None, 16)
