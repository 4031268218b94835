"""For any small set of votes, no page, workbook, route or command contradicts another.

The checks compare what the outputs say, and call none of the code that decides it. ONE_ANSWER_EXAMPLES=300 tries more.
"""

import os
import re

import pytest
from django.core.cache import caches
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings

from tests.reports.one_answer.cases import MODELS, A, B, C, Case, Cast, D, beats, cases, store_case
from tests.reports.one_answer.outputs import read_outputs

EXAMPLES = int(os.environ.get("ONE_ANSWER_EXAMPLES", "6"))
ANY_MODEL = "|".join(MODELS)


def search(pattern, text):
    found = re.search(pattern, text)
    return found and found.group(1)


def best_in(summary):
    return search(rf"(?:^|\. )({ANY_MODEL}) is (?:probably|almost certainly)", summary)


def leader_in(summary):
    named_first = search(rf"^(?:Use )?({ANY_MODEL})[\w ]+\. It leads", summary)
    return best_in(summary) or named_first or search(rf"({ANY_MODEL}) leads after", summary)


def advised_in(summary):
    """The models that its first sentence tells the reader to use."""
    return re.findall(ANY_MODEL, summary.partition(".")[0])


def leader_in_use(summary, case):
    leader = leader_in(summary)
    if leader and leader not in case.retired:
        return leader
    advised = advised_in(summary)
    return advised[0] if len(advised) == 1 and advised[0] not in case.retired else None


def by_model(entries, figure):
    return {entry["model"]: entry[figure] for entry in entries}


def check_figures(reply, ranked, workbook, exported):
    """`reply` is the API's ranking."""
    ratings = by_model(reply["ranking"], "rating")
    chances = by_model(reply["ranking"], "p_best")
    assert by_model(ranked["ranking"], "rating") == pytest.approx(ratings, abs=0.02)
    assert by_model(exported, "rating") == ratings
    assert ranked["votes"] == reply["votes"]
    for figure in ("bradley_terry", "elo"):
        assert ranked[figure] == pytest.approx(reply[figure], abs=0.02)
    rows = workbook.get("Ranking", [])[1:]
    assert [(row[0], row[1]) for row in rows] == [(model, round(rating)) for model, rating in ratings.items()]
    if all(entry["comparable"] for entry in reply["ranking"]):
        assert {row[0]: row[4] for row in rows} == pytest.approx(chances)
        # Models that are level may swap their random draws.
        assert by_model(ranked["ranking"], "p_best") == pytest.approx(chances, abs=0.03)
    else:
        assert not any(row[4] for row in rows)


def check_verdict(reply, page, workbook, case):
    summary = reply["summary"]
    assert summary in page
    assert ["Result", summary] in workbook["Summary"]
    best = best_in(summary)
    assert reply["recommended"] == (None if best in case.retired else best)
    assert not case.retired & set(reply["good_enough"])
    if " suits " in summary:
        assert advised_in(summary) == reply["good_enough"]
    if " for now." in summary:
        assert reply["good_enough"] == []
        assert not case.retired & set(advised_in(summary))
    if leader := leader_in(summary):
        first, second, *_ = reply["ranking"]
        assert first["model"] == leader
        assert first["rating"] > second["rating"] + 0.5


def check_team(outputs, case):
    team_rows = [row for row in outputs.exported if row["scope"] == "team"]
    check_figures(outputs.team, outputs.ranked, outputs.workbook, team_rows)
    assert outputs.team["votes"] == sum(vote.voter not in case.excluded for vote in case.votes)
    if not outputs.team["votes"]:
        return
    check_verdict(outputs.team, outputs.team_page, outputs.workbook, case)
    best_guess = search(rf"among the models in use, ({ANY_MODEL})", outputs.newcomer_page)
    assert best_guess == leader_in_use(outputs.team["summary"], case)
    sentence = outputs.ranked_text.splitlines()[0]
    if not case.retired:  # A file of votes does not say which models are.
        sentence = sentence.replace("the best", "the team’s best")
        assert re.sub(ANY_MODEL, "", outputs.team["summary"]) == re.sub(ANY_MODEL, "", sentence)
        assert leader_in(outputs.team["summary"]) == leader_in(sentence)
        # Models that are exactly level may come in another order.
        assert set(advised_in(outputs.team["summary"])) == set(advised_in(sentence)) or len(advised_in(sentence)) == 3
    if sentence.startswith("No best model"):
        assert not re.search(r"\d%(?! interval)", outputs.ranked_text.partition("Spearman")[0])
    if counted := search(r"\d+ of (\d+) (?:person|people) stands? out", outputs.heat_map):
        assert int(counted) == outputs.ranked["people"]


def check_other_tabs(outputs):
    leader = leader_in(outputs.team["summary"])
    assert search(rf"The team’s leader, ({ANY_MODEL})", outputs.head_to_head) in (leader, None)
    for pattern in (rf"({ANY_MODEL}) would still lead", rf"would lead instead of ({ANY_MODEL})"):
        assert search(pattern, outputs.style_tab) in (leader, None)
    if without_style := search(rf"({ANY_MODEL}) would (?:still )?lead", outputs.style_tab):
        first, second, *_ = ranking = outputs.team["style_controlled"]
        assert first["model"] == without_style
        assert first["rating"] > second["rating"] + 0.5
        assert all(entry["comparable"] for entry in ranking)


def check_decision(outputs, case):
    summary = outputs.team["summary"]
    decision = outputs.decision
    in_workbook = dict(outputs.workbook["Summary"]).get("Decision", "")
    assert in_workbook in decision
    assert bool(in_workbook) != ("Trade-offs appear once" in decision)
    sets = outputs.workbook.get("Sets of models", [])[1:]
    recommended = {model for _, is_recommended, model, *_ in sets if is_recommended == "Yes"}
    assert bool(recommended) == ("Recommended" in decision)
    assert not recommended & case.retired
    leader = leader_in_use(summary, case)
    if single := search(rf"Give everyone ({ANY_MODEL})", decision):
        assert recommended <= {single}
        assert leader in (single, None)
    elif recommended:
        assert re.search("Get (two|three)|Too few votes to decide", decision)
        assert not summary.startswith("No best model") or case.retired
    if likely := search(rf"((?:{ANY_MODEL}) is [\w ]+%) likely to be", decision):
        assert likely.startswith(f"{leader} is")
    if chance := search(r" is ([\w ]+%) likely to be the team’s best", decision):
        assert leader == leader_in(summary)
        assert f" {chance} likely" in summary or "too early" in summary
    if re.search("are level after|No best model", decision):
        assert leader is None


def check_person(email, person, outputs, case):
    report = person.report
    summary = report["summary"]
    check_figures(report, person.ranked, person.workbook, [row for row in outputs.exported if row["voter"] == email])
    check_verdict(report, person.page, person.workbook, case)
    assert report["team"] == outputs.team
    assert report["excluded"] == person.ranked["excluded"] == (email.partition("@")[0] in case.excluded)
    assert report["differs"] == person.ranked["differs"]
    for row in (person.row_on_people_page, person.ranked_row):
        named = re.findall(ANY_MODEL, row)
        if len(named) > 1:
            assert case.retired or set(named) <= set(advised_in(summary)) or len(advised_in(summary)) == 3
        elif not case.retired and "both answers bad" not in summary:
            assert search(f"({ANY_MODEL})", row) == leader_in(summary)
    assert person.recommendation["good_enough"] == report["good_enough"]
    routed_to = person.recommendation["model"]
    assert routed_to not in case.retired
    assert (routed_to if person.recommendation["leads"] else None) == leader_in_use(summary, case)
    assert person.recommendation["clear"] == (report["recommended"] is not None)
    if summary.startswith("No best model"):
        assert not any(topic["clear"] for topic in person.recommendation["topics"])
    if team_leader := search(rf"The team’s leader is ({ANY_MODEL})", person.page):
        assert team_leader == leader_in(outputs.team["summary"])
    for liking, instruction in [("shorter answers", "Be brief"), ("longer answers", "Be thorough")]:
        is_named = f"Prefers {liking}" in report["taste"]
        assert is_named == (f"Prefers {liking}" in person.page)
        assert is_named == (instruction in person.page)
        assert is_named == (instruction in person.recommendation["instructions"])
        assert is_named == (["Taste", f"Prefers {liking}"] in person.workbook["Summary"])
        assert is_named or liking not in person.ranked_row


@pytest.fixture
def agreed_outputs(admin, tmp_path):
    """Everything that is said about a case, once it is found to agree."""

    def read_and_check(case):
        caches["process"].clear()  # The limit on downloads.
        with transaction.atomic():
            outputs = read_outputs(store_case(case, admin), admin, tmp_path)
            transaction.set_rollback(True)
        check_team(outputs, case)
        check_other_tabs(outputs)
        check_decision(outputs, case)
        for email, person in outputs.people.items():
            check_person(email, person, outputs, case)
        return outputs

    return read_and_check


@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # Shrinking a failure would take minutes.
    suppress_health_check=list(HealthCheck),
)
@given(case=cases())
def test_no_output_contradicts_another(agreed_outputs, case):
    agreed_outputs(case)


def test_topics_that_have_only_a_number_rank_alike_from_an_export_and_are_not_printed(agreed_outputs):
    outputs = agreed_outputs(Case(beats(A, B, 12, prompt=0) + beats(B, A, 7, prompt=1), topics="found"))
    assert len(outputs.ranked["topics"]) == 2
    assert "Topic " not in outputs.ranked_text


def test_models_that_never_met_have_no_best_and_no_recommendation(agreed_outputs):
    outputs = agreed_outputs(Case(beats(A, B, 20, prompt=0) + beats(C, D, 20, prompt=1)))
    assert "Some models have never been compared with the rest, so the team has no leader." in outputs.head_to_head
    assert "No leader can be named with style set aside" in outputs.style_tab
    assert outputs.team["summary"].startswith("No best model can be named")
    assert "No best model can be named. Some models have never been compared" in outputs.decision
    assert not re.search("% likely to be|Recommended|Give everyone", outputs.decision.partition("How is this")[0])


def test_retiring_the_models_that_never_met_the_rest_lets_the_decision_go_ahead(agreed_outputs):
    outputs = agreed_outputs(Case(beats(A, B, 20) + beats(C, D, 20), retired=frozenset({A, B})))
    assert f"Of the models still in use, {C} leads." in outputs.team["summary"]
    assert f"Give everyone {C}" in outputs.decision


def test_only_both_bad_votes_recommend_nothing(agreed_outputs):
    votes = [Cast("ann", A, B, "both_bad", prompt=number % 4) for number in range(60)]
    outputs = agreed_outputs(Case(votes))
    assert outputs.team["summary"] == "No model can be recommended after 60 votes. Every vote called both answers bad."
    assert outputs.people["ann@example.org"].report["good_enough"] == []
    assert "No model would be ahead if every model wrote" in outputs.style_tab
    assert "No model can be recommended. Every vote on these models called both answers bad." in outputs.decision


def test_seven_to_five_is_a_probable_lead_everywhere(agreed_outputs):
    outputs = agreed_outputs(Case(beats(A, B, 7) + beats(B, A, 5)))
    assert outputs.ranked_text.startswith(f"{A} is probably the best model")


def test_three_to_none_is_too_early_everywhere(agreed_outputs):
    outputs = agreed_outputs(Case(beats(A, B, 3)))
    assert outputs.ranked_text.startswith(f"Use {A} for now. It leads after 3 votes. That is too early to tell.")


@pytest.mark.parametrize("wins", [2, 60])
def test_nobody_leads_in_a_dead_heat(agreed_outputs, wins):
    outputs = agreed_outputs(Case(beats(A, B, wins) + beats(B, A, wins)))
    person = outputs.people["ann@example.org"]
    assert "No model is ahead" in outputs.team["summary"]
    assert f"the best guess is {A} or {B}, which are level" in outputs.newcomer_page
    assert f"{A} and {B} are level" in outputs.decision
    assert "No model is ahead in the team’s ranking." in outputs.head_to_head
    for text in (outputs.team_page, outputs.decision, outputs.ranked_text, person.page):
        assert not re.search("leads|leading for now", text)


def test_six_all_is_a_dead_heat_even_if_the_sides_were_uneven(agreed_outputs):
    on_the_left = [Cast("ann", A, B, "left")] * 5 + [Cast("ann", A, B, "right")] * 2
    on_the_right = [Cast("ann", B, A, "right")] + [Cast("ann", B, A, "left")] * 4
    outputs = agreed_outputs(Case(on_the_left + on_the_right))
    assert outputs.team["summary"] == f"Use {B} or {A} for now. No model is ahead after 12 votes."


def test_a_retired_leader_keeps_its_place_and_is_recommended_nowhere(agreed_outputs):
    outputs = agreed_outputs(Case(beats(A, B, 20) + beats(B, C, 20), retired=frozenset({A})))
    report = outputs.people["ann@example.org"].report
    assert report["summary"].startswith(f"Of the models still in use, {B} leads. {A} is almost certainly their best")
    assert report["recommended"] is None
    assert re.search(f"{B} is [\\w ]+% likely to be the best of the models still in use", outputs.decision)


def test_an_excluded_voter_counts_for_the_team_nowhere(agreed_outputs):
    votes = beats(A, B, 30) + beats(A, B, 30, voter="bob") + beats(B, A, 80, voter="cyd")
    outputs = agreed_outputs(Case(votes, excluded=frozenset({"cyd"})))
    assert outputs.ranked_text.startswith(f"{A} is almost certainly the best model")
    assert outputs.people["cyd@example.org"].report["recommended"] == B
    assert outputs.people["cyd@example.org"].report["differs"]
    assert "Nobody here clearly differs" in outputs.heat_map
    assert "That leaves out 1 excluded voter" in outputs.heat_map


def test_eighteen_shorter_answers_of_eighteen_are_a_taste_on_the_card_as_in_the_draft(agreed_outputs):
    outputs = agreed_outputs(Case(beats(A, B, 18, prompt=0)))
    person = outputs.people["ann@example.org"]
    assert "Prefers shorter answers" in person.page
    assert "No clear liking" not in person.page
    assert "shorter answers" in person.ranked_row
