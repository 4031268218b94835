"""Someone who has not voted gets their group's ranking, unless it would show how one colleague voted."""

import pytest

from accounts.groups import delete_group
from accounts.models import Group
from accounts.people import change_group
from rankings.boards import Results
from rankings.filters import Filter
from rankings.models import PersonAnalysis
from rankings.parts import GROUPS, Prediction
from rankings.stats.plain import to_plain
from scenes.making import MODELS, Api, make_person, run_jobs, signed_in
from studies.lifecycle import close_study
from studies.models import Study
from tests.rankings.scenes import add_group, add_votes, text_of
from voting.voters import voter_for

TEAMS_PICK, _, LEGALS_PICK = MODELS
FROM_THE_TEAM = "the best guess is the team’s leader"


@pytest.fixture
def legal(study):
    """Three lawyers who disagree with five people in Sales."""
    add_group(study, "Sales", 5, MODELS, count=18)
    return add_group(study, "Legal", 3, MODELS[::-1], count=18)


@pytest.fixture
def lawyer(legal):
    """Who has never opened the voting page."""
    run_jobs()
    return make_person("lawyer", group=legal[0])


def route(reader, path):
    return Api(reader).get(f"/studies/demo/{path}")


def ratings(entries):
    return {entry["model"]: entry["rating"] for entry in entries}


def test_page_manager_and_routes_all_give_a_lawyer_legals_pick(study, lawyer, manager):
    page = text_of(lawyer, "me/")
    assert f"Try {LEGALS_PICK} first. This is a prediction from the votes of your group, Legal," in page
    assert f"Legal 0 {LEGALS_PICK} Predicted from their group" in text_of(manager, "people/?search=lawyer")

    mine = route(lawyer, "rankings/me").json()
    assert (mine["ranking"], mine["predicted_from"]) == ([], "group")
    assert ratings(mine["predicted_ranking"]) == ratings(route(lawyer, "rankings/team?group=legal").json()["ranking"])
    report = route(manager, f"reports/{lawyer.email}").json()
    assert report["predicted_ranking"] == mine["predicted_ranking"]
    assert report["summary"].startswith(f"Try {LEGALS_PICK} first.")
    assert (report["recommended"], report["good_enough"], report["team"]["recommended"]) == (None, [], TEAMS_PICK)

    voter = voter_for(lawyer, study)
    (routed,) = route(lawyer, "recommendations").json()["items"]
    assert (routed["model"], routed["predicted_model"], routed["predicted_from"]) == (None, LEGALS_PICK, "group")
    assert routed in route(manager, "recommendations").json()["items"]
    assert "the votes of their group, Legal," in text_of(manager, f"people/{voter.pk}/")
    assert text_of(manager, "people/?search=lawyer").count(str(lawyer)) == 1


def test_a_first_vote_ends_the_prediction_and_starts_from_the_group(study, lawyer, member):
    add_votes(study, lawyer, MODELS[::-1], count=1)
    add_votes(study, member, MODELS, count=1)
    run_jobs()
    assert route(lawyer, "rankings/me").json()["predicted_from"] is None
    assert "stays close to that of your group" in text_of(lawyer, "me/")
    assert "stays close to the team’s" in text_of(member, "me/")


def test_a_manager_of_another_group_is_told_nothing_of_the_lawyer(lawyer, manager, legal):
    manager.group = legal[0]
    manager.save()
    manager.managed_groups.add(Group.objects.get(name="Sales"))
    assert str(lawyer) not in text_of(manager, "people/")
    assert lawyer.email not in route(manager, "recommendations").text


@pytest.mark.parametrize(("inside", "votes_each", "outside"), [(2, 18, 5), (3, 4, 5), (4, 18, 1)])
def test_a_group_that_hides_nobody_predicts_nothing(study, inside, votes_each, outside):
    add_group(study, "Sales", outside, MODELS, count=60)
    group, _ = add_group(study, "Legal", inside, MODELS[::-1], count=votes_each)
    run_jobs()
    lawyer = make_person("lawyer", group=group)
    assert "prediction" not in text_of(lawyer, "me/")
    assert route(lawyer, "rankings/me").json()["predicted_ranking"] == []
    assert route(lawyer, "rankings/team?group=Legal").status_code == 403


def test_the_reader_is_not_one_of_the_three_who_hide_a_colleague(study, legal, lawyer):
    """Their votes are gone, and the stored prediction still holds them."""
    reader = legal[1][0]
    voter_for(reader, study).standing.delete()
    assert FROM_THE_TEAM in text_of(reader, "me/")


def test_a_prediction_from_tasks_is_dropped_when_its_person_leaves_the_group(study, legal, lawyer, admin):
    ranking = Results(study).team_part(GROUPS).fitted[str(legal[0].pk)].prediction
    parts = {"newcomers": to_plain(Prediction(4, ranking, str(legal[0].pk)))}
    PersonAnalysis.objects.create(voter=voter_for(lawyer, study), revision=0, parts=parts)
    assert "your group, Legal, and from 4 tasks of your own" in text_of(lawyer, "me/")
    change_group(lawyer, None, by=admin)
    assert FROM_THE_TEAM in text_of(lawyer, "me/")


def test_a_deleted_group_predicts_nothing(legal, lawyer, admin):
    delete_group(legal[0], by=admin)
    lawyer.refresh_from_db()
    assert FROM_THE_TEAM in text_of(lawyer, "me/")
    assert route(admin, "rankings/team?group=Legal").status_code == 404


def test_hidden_results_hide_the_prediction(study, lawyer):
    Study.objects.filter(pk=study.pk).update(hide_results=True)
    assert signed_in(lawyer).get("/studies/demo/me/").status_code == 403
    for path in ("rankings/me", "recommendations", f"reports/{lawyer.email}", "rankings/team?group=Legal"):
        assert route(lawyer, path).status_code == 403


def test_the_team_less_its_groups_is_one_colleague_only_to_those_who_read_them(study, lawyer, colleague, manager):
    add_votes(study, colleague, MODELS[1:] + MODELS[:1], count=18)
    run_jobs()
    truth = ratings(route(manager, f"reports/{colleague.email}").json()["ranking"])

    def error(reader):
        team, sales, law = (
            ratings(route(reader, f"rankings/team?group={name}").json()["ranking"]) for name in ("", "Sales", "Legal")
        )
        return max(abs(9 * team[model] - 5 * sales[model] - 3 * law[model] - truth[model]) for model in MODELS)

    assert error(manager) < 1
    assert error(lawyer) > 25


def test_a_manager_who_reads_a_whole_group_gets_one_ranking_of_it(study, legal, lawyer, colleague, manager, admin):
    add_votes(study, colleague, MODELS, count=18)  # The one voter outside every group.
    manager.managed_groups.add(legal[0])
    add_group(study, "Support", 3, MODELS, count=18)
    run_jobs()
    predicted = ratings(route(manager, f"reports/{lawyer.email}").json()["predicted_ranking"])
    assert ratings(route(manager, "rankings/team?group=Legal").json()["ranking"]) == predicted
    assert ratings(route(admin, "rankings/team?group=Legal").json()["ranking"]) == predicted
    assert "fitted apart" in text_of(manager, f"team/?group={Group.objects.get(name='Sales').pk}")


def test_a_prediction_does_not_give_a_ranking_that_its_reader_is_shown_apart(study, lawyer, colleague, manager, admin):
    """The lawyer has joined the manager's group since the close, and is still predicted from Legal."""
    add_group(study, "Support", 3, MODELS, count=18)
    add_votes(study, colleague, MODELS, count=18)
    voter_for(lawyer, study)
    close_study(study, by=admin)
    sales = Group.objects.get(name="Sales")
    change_group(lawyer, sales, by=admin)
    manager.managed_groups.add(sales)
    run_jobs()
    assert "fitted apart" in text_of(manager, f"team/?group={Group.objects.get(name='Legal').pk}")
    assert route(manager, f"reports/{lawyer.email}").json()["predicted_ranking"] == []
    assert route(lawyer, "rankings/me").json()["predicted_from"] == "group"


def test_a_period_that_holds_every_vote_leaves_a_groups_ranking_as_it_is(study, legal, lawyer, one_day):
    path = f"team/?group={legal[0].pk}"
    text_of(lawyer, f"{path}&period=90d")
    run_jobs()
    stored = dict(study.slices.values_list("key", "result"))
    assert stored[Filter(group=legal[0].pk, period="90d").key] == stored[Filter(group=legal[0].pk).key]


def test_imported_voters_count_in_the_group_that_their_file_named(study, legal, manager):
    for person in legal[1]:
        fields = {"person": None, "kind": "imported", "name": person.email, "group": legal[0]}
        study.voters.filter(person=person).update(**fields)
        change_group(person, None, by=None)
    run_jobs()
    assert route(manager, "rankings/team?group=Legal").json()["recommended"] == LEGALS_PICK
