"""The same votes give the same verdict on the page, in the API and from `palate rank`."""

import re

import pytest

from exchange.rank.ranking import run
from rankings.stats.figures import Entry
from rankings.stats.sentences import join_pieces, write_verdict
from rankings.stats.verdict import Call, conclude, make_call
from scenes.making import MODELS, Api, make_person, make_study, run_jobs, signed_in
from tests.exchange.files import exported
from tests.rankings.scenes import add_votes, text_of

PAIR = MODELS[:2]


def entry(model, rating, p_best, *, margin=60, group=0):
    return Entry(model, rating, rating - margin, rating + margin, p_best, 10, 1, 2, group)


def ranking(p_best, *, rivals_group=0, lead=20, margin=60):
    leader = entry("A", 1000 + lead, p_best, margin=margin)
    return [leader, entry("B", 1000, 1 - p_best, margin=margin, group=rivals_group)]


def rated(*ratings):
    """Named from A on, with no clear leader."""
    return [entry(model, rating, 0.4) for model, rating in zip("ABCDEFGH", ratings, strict=False)]


def said(entries, *, votes=20, **known):
    found = conclude(entries, votes=votes, **known)
    return join_pieces(write_verdict(found, whose="your", name=lambda each: each.model))


@pytest.mark.parametrize(
    ("wins", "losses", "opening"),
    [
        (7, 5, f"{PAIR[0]} is probably the best model"),
        (3, 0, f"Use {PAIR[0]} for now."),
        (21, 20, f"Use {PAIR[0]} or {PAIR[1]} for now."),
        (201, 200, f"Either of these two suits the team: {PAIR[0]} or {PAIR[1]}."),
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
    team_page = signed_in(member).get("/studies/demo/team/").text
    assert sentence.replace("the best", "the team’s best") in re.sub("</?strong>", "", team_page)
    assert report["summary"].startswith(opening.replace("the best", "their best").replace("the team", "them"))
    assert (report["recommended"] is not None) == ("best model" in opening)
    if opening.startswith("Either"):
        (routed,) = Api(member).get("/studies/demo/recommendations").json()["items"]
        assert report["good_enough"] == report["team"]["good_enough"] == routed["good_enough"] == list(PAIR)
        assert "Any will do" in text_of(make_person("boss", "manager"), "people/")
    if opening.startswith("Use"):
        assert report["good_enough"] == []
    assert ("Keep voting" in text_of(member, "me/")) == opening.startswith("Use")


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
    assert said(ranking(0.55), votes=1200, votes_needed=1) == (
        "Use A for now. It leads after 1,200 votes, and is 55% likely to be your best. "
        "About 1 more vote should settle it."
    )
    assert said(ranking(0.7), votes=12, votes_needed=9) == "A is probably your best model: 70% likely, after 12 votes."
    assert "more vote" not in said(ranking(0.55), votes_needed=None)


@pytest.mark.parametrize(
    ("ratings", "opening"),
    [
        ((1016, 1000), "A suits you."),
        ((1015, 1000, 999), "Either of these two suits you: A or B."),
        ((1010, 1005, 1000, 900), "Any of these three suits you: A, B or C."),
        ((1000,) * 6, "Any of 6 models suits you, such as A, B or C."),
    ],
)
def test_a_settled_ranking_names_the_models_within_15_points_and_asks_for_nothing(ratings, opening):
    assert said(rated(*ratings), votes_needed=0).startswith(opening)
    assert not conclude(rated(*ratings), votes=20, votes_needed=0).wants_votes
    assert said(rated(*ratings), votes_needed=30).startswith("Use A")
    assert conclude(rated(*ratings), votes=20, votes_needed=30).good_enough == ()


def test_a_clear_leader_comes_first_even_if_another_is_good_enough():
    assert said(ranking(0.8, lead=8), votes=900, votes_needed=0) == (
        "A is probably your best model: 80% likely, after 900 votes. You can also choose B, and lose little."
    )


def test_four_votes_settle_nothing():
    found = conclude(ranking(0.99), votes=4, votes_needed=0)
    assert (found.good_enough, found.pick, found.wants_votes) == ((), None, True)


@pytest.mark.parametrize(("margin", "is_settled"), [(36, True), (38, False)])
def test_without_a_forecast_the_intervals_say_whether_a_dead_heat_is_settled(margin, is_settled):
    """A gap with a standard error of 38 costs the leader 38 / sqrt(2 pi) = 15 points."""
    assert conclude(ranking(0.5, lead=0, margin=margin), votes=200).is_settled == is_settled


def test_wide_intervals_do_not_unsettle_a_gap_that_is_known_well():
    assert conclude(ranking(0.7, lead=8, margin=200), votes=900).is_settled
    assert not conclude(ranking(0.7, lead=80, margin=200), votes=9).is_settled


def test_a_retired_model_is_never_among_those_to_use():
    entries = rated(1010, 1005, 1000)
    assert said(entries, votes_needed=0, in_use=entries[::2]).startswith("Either of these two suits you: A or C.")
    assert said(entries, votes_needed=9, in_use=entries[1:]) == (
        "Of the models still in use, choose B or C. No model is ahead after 20 votes."
    )
    assert conclude(entries, votes=20, votes_needed=0, in_use=[]).good_enough == ()


def test_a_models_name_stays_text(db, member):
    names = ("<b>{votes}</b>", "{models}")
    add_votes(make_study(models=names), member, names, count=3, prompt=None)
    run_jobs()
    assert "Use <strong>&lt;b&gt;{votes}&lt;/b&gt;</strong> for now." in signed_in(member).get("/studies/demo/me/").text


@pytest.mark.parametrize("wins", [7, 8, 9])
def test_the_commands_table_gives_the_chance_that_its_sentence_gives(tmp_path, wins):
    rows = ["A,B,model_a", "B,A,model_b"] * wins + ["A,B,model_b", "B,A,model_a"] * 2
    (tmp_path / "votes.csv").write_text("\n".join(["model_a,model_b,winner", *rows]))

    sentence, _, _, leaders_row, *_ = run(tmp_path / "votes.csv").splitlines()

    said = sentence.partition(": ")[2].partition(" likely")[0]
    assert said.endswith("%")
    assert f"  {said}  " in leaders_row
