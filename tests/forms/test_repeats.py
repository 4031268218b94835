import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import IntegrityError, OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.links import find_link
from accounts.models import ApiToken, Person, SentForm
from accounts.repeats import copies
from exchange.models import Upload
from scenes.making import make_person, next_ballot, signed_in
from studies.models import Study
from tests.forms.scene import Scene, finish_answers
from tests.forms.sending import from_a_page, hidden_fields
from tests.forms.sendings import STUDY

INVITATION = {"emails": "new@example.org", "role": "member"}


@pytest.fixture
def client(admin):
    return signed_in(admin)


def links_on(page):
    return re.findall(r"/join/([\w-]+)/", page.text)


def token_on(page):
    return re.search(r'value="(palate_[\w-]+)"', page.text)[1]


@pytest.mark.django_db(transaction=True)
def test_copies_that_arrive_together_are_answered_alike_and_stored_once(client):
    def together(address, fields):
        barrier = threading.Barrier(3)

        def send(_):
            tab = Client()
            tab.cookies.update(client.cookies)
            barrier.wait()
            try:
                return tab.post(address, fields)
            finally:
                connection.close()

        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(send, range(3)))

    assert len({reply.url for reply in together("/new-study/", from_a_page(**STUDY))}) == 1
    assert len({reply.url for reply in together("/new-study/", STUDY | {"name": "By script"})}) == 1
    assert Study.objects.count() == 2
    assert len({token_on(reply) for reply in together("/account/tokens/", from_a_page(name="Mine"))}) == 1
    assert len({links_on(reply)[0] for reply in together("/people/invite/", from_a_page(**INVITATION))}) == 1


def test_a_page_that_is_opened_afresh_makes_the_same_study_again(client):
    for _ in range(2):
        form = STUDY | hidden_fields(client.get("/new-study/"))
        client.post("/new-study/", form)
        assert "nothing was done a second time" in client.post("/new-study/", form, follow=True).text
    assert Study.objects.count() == 2


def test_a_form_makes_its_study_again_once_that_has_been_removed(client):
    client.post("/new-study/", STUDY)
    Study.objects.all().delete()
    assert client.post("/new-study/", STUDY, follow=True).status_code == 200
    assert Study.objects.count() == 1


def test_a_scripts_form_is_new_after_a_minute_and_a_pages_is_not(client, monkeypatch):
    forms = [STUDY, from_a_page(**STUDY)]
    for form in forms:
        client.post("/new-study/", form)
    later = copies.time.time() + 90
    monkeypatch.setattr(copies.time, "time", lambda: later)
    for form in forms:
        client.post("/new-study/", form)
    assert Study.objects.count() == 3


def test_going_back_to_earlier_values_applies_them(client, study):
    page = from_a_page()
    for target in (30, 40, 30):
        client.post("/studies/demo/setup/settings/", page | STUDY | {"target_votes": target})
        assert Study.objects.get().target_votes == target
    for role in ("admin", "member", "admin"):
        client.post("/people/invite/", page | INVITATION | {"role": role})
        assert Person.objects.get(email="new@example.org").role == role


def test_the_same_page_closes_a_study_that_was_reopened_meanwhile(client, study):
    page = from_a_page()
    for step in ("close", "reopen", "close"):
        client.post(f"/studies/demo/setup/{step}/", page)
    assert not Study.objects.get().is_open


def test_another_file_of_the_same_name_is_another_upload(client, study):
    page = from_a_page()
    for prompt in (b"One?", b"One?", b"Two?"):
        client.post("/studies/demo/setup/upload/", page | {"uploads": ContentFile(b"prompt\n" + prompt, name="p.csv")})
    assert Upload.objects.count() == 2


def test_reloading_the_invitations_shows_the_same_links_and_they_work(client, study):
    form = from_a_page(**INVITATION)
    copied = links_on(client.post("/people/invite/", form))
    client.post("/studies/demo/setup/close/", from_a_page())
    reloaded = client.post("/people/invite/", form)
    assert links_on(reloaded) == copied
    assert "no-store" in reloaded["Cache-Control"]
    client.post("/people/invite/", from_a_page(**INVITATION))
    assert find_link(copied[0])


def test_a_new_link_survives_a_reload_and_gives_way_to_the_next(client, member):
    address = f"/people/{member.pk}/link/"
    form = from_a_page()
    [first] = links_on(client.post(address, form))
    reloaded = client.post(address, form)
    assert links_on(reloaded) == [first]
    assert "nothing was done a second time" in reloaded.text
    [second] = links_on(client.post(address, from_a_page()))
    assert not find_link(first)
    assert "A newer link has replaced" in client.post(address, form, follow=True).text
    assert find_link(second)


def test_reloading_an_old_invitation_does_not_bring_its_role_back(client):
    form = from_a_page(**INVITATION | {"role": "admin"})
    client.post("/people/invite/", form)
    invitee = Person.objects.get(email=INVITATION["emails"])
    client.post(f"/people/{invitee.pk}/", {"role": "member", "active": "on"})
    client.post(f"/people/{invitee.pk}/link/", from_a_page())
    client.post("/people/invite/", form)
    invitee.refresh_from_db()
    assert invitee.role == "member"


@pytest.mark.parametrize("page", [{}, from_a_page()], ids=["script", "page"])
def test_limiting_a_study_with_everyone_still_ticked_can_be_sent_twice(client, admin, study, page):
    for _ in range(2):
        assert client.post("/studies/demo/setup/settings/", page | STUDY | {"people": [admin.pk]}).status_code == 302
    assert not Study.objects.get().everyone


def test_a_token_that_was_revoked_is_not_shown_again(client):
    first = token_on(client.post("/account/tokens/", {"name": "Mine"}))
    ApiToken.objects.update(revoked_at=timezone.now())
    assert token_on(client.post("/account/tokens/", {"name": "Mine"})) != first


def test_a_kept_reply_reaches_nobody_else_nor_an_admin_who_has_been_demoted(client, admin):
    form = from_a_page(**INVITATION)
    [link] = links_on(client.post("/people/invite/", form))
    assert link not in str(SentForm.objects.values())
    assert links_on(signed_in(make_person("other", "admin")).post("/people/invite/", form)) != [link]
    Person.objects.filter(pk=admin.pk).update(role="member")
    assert client.post("/people/invite/", form).status_code == 403


def test_a_turn_that_a_dead_process_left_lapses_and_old_forms_are_forgotten(client, study):
    form = from_a_page(**STUDY)
    client.post("/new-study/", form)
    SentForm.objects.update(sealed_outcome="", busy_until=timezone.now() + timedelta(milliseconds=100))
    client.post("/new-study/", form)
    assert Study.objects.filter(name=STUDY["name"]).count() == 2
    SentForm.objects.update(busy_until=timezone.now() - timedelta(days=2))
    copies.forget_old_forms()
    assert not SentForm.objects.exists()


def test_a_vote_costs_no_query_for_repeats(client, admin, study):
    ballot = next_ballot(admin, study)
    with CaptureQueriesContext(connection) as queries:
        client.post(f"/ballots/{ballot.pk}/vote/", from_a_page(choice="left"))
    assert study.votes.count() == 1
    assert not [query for query in queries if "sentform" in query["sql"]]


def test_a_form_that_cannot_be_read_is_refused_as_such(client):
    content_type = "application/x-www-form-urlencoded; charset=latin-1"
    assert client.post("/new-study/", "name=a", content_type=content_type).status_code == 400


def test_the_same_follow_up_is_sent_again_when_it_is_meant_again(db):
    scene = Scene()
    ballot = scene.answered_task()
    client = signed_in(scene.admin)
    for _ in range(2):
        form = hidden_fields(client.get(f"/ballots/{ballot.pk}/")) | {"prompt": "Go on"}
        for _ in range(2):
            client.post(f"/ballots/{ballot.pk}/follow-up/", form)
            finish_answers()
    ballot.prompt.refresh_from_db()
    assert ballot.prompt.turns == ["Draft a note", "Go on", "Go on"]


def failing_once(error, statement):
    """In this block, the first query on sent forms that starts with `statement` raises `error`."""
    errors = [error]

    def execute(run, sql, *arguments):
        if errors and sql.startswith(statement) and "accounts_sentform" in sql:
            raise errors.pop()
        return run(sql, *arguments)

    return connection.execute_wrapper(execute)


def test_a_copy_takes_its_turn_after_one_that_came_and_went_while_it_asked(client):
    with failing_once(IntegrityError, "INSERT"):
        assert client.post("/new-study/", STUDY).status_code == 302


def test_a_form_that_finds_the_database_busy_is_told_so_and_can_be_sent_again(client):
    client.raise_request_exception = False
    with failing_once(OperationalError, "INSERT"):
        assert client.post("/new-study/", STUDY).status_code == 503
    client.post("/new-study/", STUDY)
    assert Study.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_new_token_is_shown_though_the_database_is_too_busy_to_remember_the_form(client):
    with failing_once(OperationalError, "UPDATE"):
        assert token_on(client.post("/account/tokens/", {"name": "Mine"}))
