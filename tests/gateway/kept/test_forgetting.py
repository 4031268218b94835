import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from accounts.leavers import anonymise
from accounts.people import hand_to_owner, set_active
from gateway.kept.models import KeptPicture, KeptRequest
from scenes.making import Api, run_jobs
from studies.deletion import withdraw
from tests.forms.sending import everything_stored
from tests.gateway.kept.chatting import PLANTED, assistant, picture, system, user, words
from voting.models import Ballot


def plant(desk):
    text = f"Explain the {PLANTED}"
    return desk.ask(system(text), text, assistant(text), user([words(text), picture()]))


def is_anywhere():
    """In a table or, where the test commits to SQLite, in its file or log."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        database = Path(connection.settings_dict["NAME"])
        return any(PLANTED.encode() in file.read_bytes() for file in database.parent.glob(f"{database.name}*"))
    return PLANTED in str(everything_stored())


def age(**by):
    KeptRequest.objects.update(sent_at=timezone.now() - timedelta(**by))


def prove_address(desk, kept):
    desk.person.is_unverified = True
    hand_to_owner(desk.person)


WAYS_TO_GO = {
    "deleted": lambda desk, kept: desk.click("delete_kept_request", kept.pk),
    "all deleted": lambda desk, kept: desk.click("delete_kept_requests"),
    "a week old": lambda desk, kept: (age(days=7), run_jobs()),
}
WAYS_TO_STOP = {
    "switched off": lambda desk, kept: desk.click("switch_keeping", keep="off"),
    "anonymised": lambda desk, kept: anonymise(desk.person, by=None),
    "address proved by its owner": prove_address,
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("way", WAYS_TO_GO | WAYS_TO_STOP)
def test_planted_text_leaves_no_trace(desk, way):
    kept = plant(desk)
    assert is_anywhere()
    (WAYS_TO_GO | WAYS_TO_STOP)[way](desk, kept)
    assert not is_anywhere()
    assert not KeptPicture.objects.exists()
    # As for a request that was still streaming.
    assert (desk.ask("Draft a note") is None) == (way in WAYS_TO_STOP)


def test_a_deleted_study_keeps_nothing_even_before_its_rows_are_cleared(desk):
    plant(desk)
    withdraw(desk.study)
    plant(desk)
    assert not is_anywhere()


def test_nothing_is_kept_for_someone_who_has_not_asked_or_has_been_deactivated(desk, colleague):
    set_active(desk.person, False, by=None)
    plant(desk)
    desk.person = colleague
    plant(desk)
    assert not is_anywhere()


def test_deleting_the_task_leaves_no_copy_of_its_request(desk):
    desk.click("compare_kept", desk.ask(system(PLANTED), PLANTED, assistant(PLANTED), f"More on {PLANTED}").pk)
    assert is_anywhere()
    desk.browser.post(reverse("delete_task", args=[Ballot.objects.get().pk]))
    assert not is_anywhere()


@pytest.mark.parametrize(("retention", "days"), [(0, 7), (30, 7), (2, 2)])
def test_a_request_is_out_of_reach_when_its_time_is_up_without_any_sweep(desk, settings, retention, days):
    settings.RETENTION_DAYS = retention
    kept = desk.ask(PLANTED)
    age(days=days, hours=-1)
    assert PLANTED in desk.page()
    assert f"Deleted after {days} days" in desk.page()
    age(days=days)
    assert PLANTED not in desk.page() + desk.page("vote") + own_data(desk.person)
    assert "no longer kept" in desk.click("compare_kept", kept.pk).text


def own_data(person):
    return Api(person).get("/me/export").getvalue().decode()


def test_a_request_is_in_its_authors_own_data_and_in_nobody_elses(desk, admin):
    plant(desk)
    records = map(json.loads, own_data(desk.person).splitlines())
    (record,) = (record for record in records if record["type"] == "kept_request")
    assert record["prompt"] == record["system"] == record["context"][0]["content"] == f"Explain the {PLANTED}"
    assert record["pictures"] == [picture()["image_url"]["url"]]
    assert PLANTED not in own_data(admin)
