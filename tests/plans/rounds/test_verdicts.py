"""What a round ends in, and who may learn what from it."""

import pytest
from django.template.loader import render_to_string

from accounts.models import Group
from plans.rounds.running import end_round
from scenes.making import Api, run_jobs, signed_in, vote_for
from studies.models import Study
from tests.plans.rounds.company import AGAINST_NEW, FOR_NEW, NEW, OLD, add_group, open_round, settle, voted_study


def play_round(admin, *, voters_outside=(), **fields):
    """Legal's four people want the new model, and the six in Sales do not."""
    legal = add_group("Legal", 4)
    sales = add_group("Sales", 6)
    study = voted_study(sales[0], **fields)
    vote_for(sales[1], study, AGAINST_NEW, times=1)  # A private study shows nothing of a single voter.
    run_jobs()
    round_ = open_round(study)
    for person in [*legal, *sales, *voters_outside]:
        vote_for(person, study, FOR_NEW if person in legal else AGAINST_NEW, times=5)
    assert groups_of(round_, admin) == {}
    end_round(round_, by=admin)
    return settle(round_)


def groups_of(round_, reader):
    groups = Api(reader).get(f"/studies/demo/rounds/{round_.pk}").json()["groups"]
    return {group["name"]: group for group in groups}


def test_each_group_gets_a_verdict_that_later_changes_leave_alone(admin, manager):
    round_ = play_round(admin)
    groups = groups_of(round_, manager)
    calls = {name: (group["verdict"], group["basis"], group["people"]) for name, group in groups.items()}
    assert calls["Legal"] == ("switch", "own_votes", 4)
    assert calls["Sales"] == ("stay", "own_votes", 6)
    assert calls[None][1:] == ("team", 2)
    page = " ".join(signed_in(manager).get(f"/studies/demo/rounds/{round_.pk}/").text.split())
    assert f"Legal should switch to {NEW}." in page
    assert f"{NEW} is preferred to {OLD} <strong>{groups['Legal']['preferred']} times in 100" in page

    vote_for(admin, round_.study, AGAINST_NEW, times=8)
    Group.objects.filter(name="Legal").delete()
    run_jobs()
    assert groups_of(round_, manager) == groups


def test_where_reports_are_withheld_a_group_needs_five_voters(admin):
    groups = groups_of(play_round(admin, personal_reports="private"), admin)
    assert (groups["Legal"]["basis"], groups["Sales"]["basis"]) == ("team", "own_votes")
    assert groups["Legal"]["preferred"] == groups[None]["preferred"]


def test_making_reports_private_later_hides_a_small_groups_verdict(admin):
    round_ = play_round(admin)
    Study.objects.update(personal_reports="private")
    legal = groups_of(round_, admin)["Legal"]
    assert (legal["verdict"], legal["preferred"], legal["sure"]) == ("not_yet_known", None, None)


def test_figures_are_rough_where_subtracting_them_would_show_one_voter(admin):
    groups = groups_of(play_round(admin, voters_outside=[admin]), admin)
    assert {group[figure] % 5 for group in groups.values() for figure in ("preferred", "sure")} == {0}


@pytest.mark.parametrize(("share", "shown"), [(0.999, 99), (0.001, 1)])
def test_no_model_is_said_to_win_every_time(admin, share, shown):
    round_ = play_round(admin)
    round_.verdicts.update(preferred=share)
    assert groups_of(round_, admin)["Legal"]["preferred"] == shown


@pytest.mark.parametrize(("role", "sees_round", "may_start"), [("admin", 1, 1), ("manager", 1, 0), ("member", 0, 0)])
def test_the_plans_card_shows_managers_the_round_and_admins_the_button(request, admin, role, sees_round, may_start):
    reader = request.getfixturevalue(role)
    round_ = open_round(voted_study(admin))
    end_round(round_, by=admin)
    card = render_to_string("plans/rounds/on_plan.html", {"study": settle(round_).study, "user": reader})
    assert ("See the verdicts" in card, "Challenge with a new model" in card) == (sees_round, may_start)
