from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from accounts.models import AuditEvent
from jobs.models import Job
from scenes.making import Api, make_study, next_ballot, run_jobs, signed_in
from studies.lifecycle import close_overdue_studies, close_study, reopen_study
from studies.models import Study
from tests.forms.sendings import STUDY
from tests.voting.turnout.test_drafts import SETUP, patch
from voting.ballots.casting import Conflict, cast_vote, get_ballot

FAR = datetime(2999, 1, 31, 17, 0, 30, tzinfo=UTC)


def let_the_deadline_pass():
    moment = timezone.now() - timedelta(minutes=1)
    Study.objects.update(deadline=moment)
    return moment


def test_a_vote_is_refused_from_the_deadline_on_and_the_study_closes_once(member, settings):
    settings.MAIL_ENABLED = True
    study = make_study(deadline=FAR)
    cast_vote(next_ballot(member, study), "left")
    waiting = next_ballot(member, study)
    deadline = let_the_deadline_pass()

    with pytest.raises(Conflict, match="has closed"):
        cast_vote(get_ballot(member, waiting.pk), "left")
    run_jobs()
    run_jobs()

    assert Study.objects.get().closed_at == deadline
    assert AuditEvent.objects.get(action="study closed").detail == "demo, at its deadline"
    assert Job.objects.filter(kind="mail.closed").count() == 1


@pytest.mark.parametrize("is_swept", [True, False])
def test_reopening_drops_a_deadline_that_has_passed(study, is_swept):
    let_the_deadline_pass()
    if is_swept:
        close_overdue_studies()
    reopen_study(study, by=None)
    close_overdue_studies()
    assert Study.objects.values_list("closed_at", "deadline").get() == (None, None)


def test_reopening_keeps_a_deadline_that_is_still_to_come(db):
    study = make_study(deadline=FAR)
    close_study(study, by=None)
    reopen_study(study, by=None)
    assert Study.objects.get().deadline == FAR


def test_moving_a_deadline_that_has_passed_does_not_let_votes_in_again(admin, study):
    let_the_deadline_pass()
    assert patch(admin, deadline=FAR.isoformat()).json()["is_open"] is False
    assert Api(admin).post("/studies/demo/reopen").json()["deadline"] == "2999-01-31T17:00:30Z"


def test_a_draft_outlasts_its_deadline_and_opens_with_a_new_one(admin):
    make_study(is_draft=True)
    let_the_deadline_pass()
    close_overdue_studies()
    assert "The deadline has passed" in patch(admin, is_draft=False).text
    opened = patch(admin, is_draft=False, deadline=None).json()
    assert (opened["is_open"], opened["is_draft"], opened["deadline"]) == (True, False, None)


@pytest.mark.parametrize(
    ("given", "in_utc"),
    [("2999-07-01T17:00", "15:00"), ("2999-07-01T17:00:00-04:00", "21:00"), ("2999-07-01", "21:59")],
)
def test_a_time_without_an_offset_is_in_the_installations_zone(admin, settings, given, in_utc):
    settings.TIME_ZONE = "Europe/Berlin"
    assert Api(admin).post("/studies", name="demo", deadline=given).status_code == 201
    assert f"{Study.objects.get().deadline:%F %H:%M}" == f"2999-07-01 {in_utc}"


def test_people_see_the_deadline_with_its_zone(admin, member, study, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    signed_in(admin).post(f"{SETUP}deadline/", {"deadline": "2999-07-01T17:00"})
    assert "1 Jul 2999, 17:00 CEST" in signed_in(member).get("/studies/demo/vote/").text


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("2001-01-01T10:00", "has passed"),
        ("0001-01-01T00:00+14:00", "has passed"),
        ("9999-12-31T23:59-12:00", "no later than the year 2999"),
        ("Friday", "Give a date and time"),
        ("2999-02-30", "Give a date and time"),
        ("2040-03-25T02:30", "The clocks change"),
    ],
)
def test_a_bad_deadline_is_refused_with_its_cause(admin, study, settings, given, cause):
    settings.TIME_ZONE = "Europe/Berlin"
    page = signed_in(admin).post(f"{SETUP}deadline/", {"deadline": given}).text
    assert cause in page
    assert given in page
    assert cause in patch(admin, deadline=given).text
    assert cause in Api(admin).post("/studies", name="Other", deadline=given).text
    assert Study.objects.get().deadline is None


def test_the_settings_page_moves_a_deadline_only_when_asked_to(admin):
    make_study(deadline=FAR)
    client = signed_in(admin)
    assert 'value="2999-01-31T17:00"' in client.get(f"{SETUP}settings/").text
    for fields, expected in [({}, FAR), ({"deadline": "2999-01-31T17:00"}, FAR), ({"deadline": ""}, None)]:
        assert client.post(f"{SETUP}settings/", STUDY | fields).status_code == 302
        assert Study.objects.get().deadline == expected
