"""The same votes give the same verdict on the page, in the API and from `palate rank`."""

from types import SimpleNamespace

import pytest

from exchange.rank.ranking import run
from rankings.stats.verdict import Call, make_call, write_sentence
from scenes.making import MODELS, Api, make_study, run_jobs
from tests.exchange.files import exported
from tests.rankings.scenes import add_votes, text_of

PAIR = MODELS[:2]


def ranking(p_best, *, rivals_group=0, lead=20):
    return [
        SimpleNamespace(rating=1000 + lead, p_best=p_best, group=0),
        SimpleNamespace(rating=1000, p_best=1 - p_best, group=rivals_group),
    ]


@pytest.mark.parametrize(
    ("wins", "losses", "opening"),
    [
        (7, 5, f"{PAIR[0]} is probably the best model"),
        (3, 0, "Too early to call"),
        (21, 20, "Too close to call"),
        (20, 1, f"{PAIR[0]} is almost certainly the best model"),
    ],
)
def test_page_api_and_command_agree(db, member, tmp_path, wins, losses, opening):
    study = make_study(models=PAIR)
    add_votes(study, member, PAIR, count=wins, prompt=None)
    add_votes(study, member, PAIR[::-1], count=losses, prompt=None)
    run_jobs()
    (tmp_path / "votes.csv").write_bytes(exported(study, "votes", "csv"))

    sentence = run(tmp_path / "votes.csv").splitlines()[0]
    report = Api(member).get(f"/studies/demo/reports/{member.email}").json()

    assert sentence.startswith(opening)
    assert sentence.replace("the best", "the team’s best") in text_of(member, "team/")
    assert report["summary"].startswith(opening.replace("the best", "their best"))
    assert (report["recommended"] is None) == opening.startswith("Too")


@pytest.mark.parametrize(
    ("entries", "votes", "call"),
    [
        ([], 0, Call.NO_VOTES),
        (ranking(0.99, rivals_group=1), 100, Call.SPLIT),
        (ranking(0.99), 4, Call.TOO_EARLY),
        (ranking(0.5, lead=0), 4, Call.LEVEL_EARLY),
        (ranking(0.52, lead=3), 5, Call.LEVEL),
        (ranking(0.9, lead=3), 100_000, Call.PROBABLY),
        (ranking(0.599), 5, Call.TOO_CLOSE),
        (ranking(0.6), 5, Call.PROBABLY),
        (ranking(0.944), 5, Call.PROBABLY),
        (ranking(0.946), 5, Call.ALMOST_CERTAINLY),
    ],
)
def test_where_one_call_ends_and_the_next_begins(entries, votes, call):
    assert make_call(entries, votes) is call


def test_only_an_open_call_says_how_many_more_votes_it_needs():
    assert write_sentence(ranking(0.55), votes=1200, whose="your", votes_needed=1) == (
        "Too close to call: about 1 more vote should settle it. "
        "{model} leads for now, and is 55% likely to be your best, after 1,200 votes."
    )
    assert write_sentence(ranking(0.7), votes=12, whose="your", votes_needed=9) == (
        "{model} is probably your best model: 70% likely, after 12 votes."
    )


@pytest.mark.parametrize("wins", [7, 8, 9])
def test_the_commands_table_gives_the_chance_that_its_sentence_gives(tmp_path, wins):
    rows = ["A,B,model_a", "B,A,model_b"] * wins + ["A,B,model_b", "B,A,model_a"] * 2
    (tmp_path / "votes.csv").write_text("\n".join(["model_a,model_b,winner", *rows]))

    sentence, _, _, leaders_row, *_ = run(tmp_path / "votes.csv").splitlines()

    said = sentence.partition(": ")[2].partition(" likely")[0]
    assert said.endswith("%")
    assert f"  {said}  " in leaders_row
