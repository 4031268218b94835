import email
import email.policy
import re
import smtplib

import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from django.utils import timezone

from accounts import mail_server
from accounts.models import Person
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.running import run_job
from plans.rounds.kinds import MAIL_ASKS
from scenes.making import MODELS, make_person, make_study, run_jobs, signed_in, vote_for
from scenes.services import free_port
from studies.lifecycle import close_study
from voting.models import Round


class Inbox(dict):
    """A real SMTP server's deliveries, by the part of the address before the @. Some of those names make it fail."""

    has_deferred = False

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such mailbox"
        if address.startswith("greylisted"):
            return "450 Try later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        name = envelope.rcpt_tos[0].split("@")[0]
        if name == "spam":
            return "554 Message for spam@example.org rejected"
        if name == "busy":
            return "421 Closing the channel"
        if name == "lucky" and not self.has_deferred:
            self.has_deferred = True
            return "421 Too many messages on this connection"
        if name == "cut":
            server.transport.close()
            return "250 Never heard"
        self[name] = email.message_from_bytes(envelope.content, policy=email.policy.SMTP)
        return "250 OK"


@pytest.fixture
def inbox(settings):
    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.MAIL_ENABLED, settings.EMAIL_HOST, settings.EMAIL_PORT = True, server.hostname, server.port
    server.start()
    yield server.handler
    server.stop()


def links_in(message):
    return re.findall(r"http://\S+", message.get_content())


def test_an_emailed_invitation_works_and_one_refused_address_is_reported(admin, inbox):
    client = signed_in(admin)
    form = {"emails": "gone@example.org, new@example.org", "role": "member", "send_mail": "on"}
    on_screen = re.findall(r'value="(http\S+)"', client.post("/people/invite/", form).text)[1]
    run_jobs()

    assert Client().get(on_screen).status_code == 200
    assert Client().post(links_in(inbox["new"])[0], {"password": "a long test passphrase"}).url == "/"
    assert Client().get(on_screen).status_code == 404
    assert "refused 1 of 2 addresses" in client.get("/status/").text


def test_reminders_go_once_a_day_to_those_short_of_the_goal(admin, member, colleague, inbox):
    study = make_study(target_votes=2)
    study.name = "Q&A\nBcc: stranger@example.org"
    study.save(update_fields=["name"])
    for person, votes in [(admin, 2), (member, 1), (colleague, 2)]:
        signed_in(person)
        vote_for(person, study, MODELS, times=votes)

    for _ in range(2):
        signed_in(admin).post("/studies/demo/setup/remind/")
        run_jobs()

    assert set(inbox) == {"member"}
    assert Job.objects.filter(kind="mail.reminders").count() == 1
    assert (inbox["member"]["Subject"], inbox["member"]["Bcc"]) == (
        "A few more votes: Q&A Bcc: stranger@example.org",
        None,
    )
    assert "1 of the 2 votes" in inbox["member"].get_content()
    assert "The next vote takes about 1 minute." in inbox["member"].get_content()


def test_a_closing_note_has_an_opt_out_that_needs_no_sign_in(member, colleague, study, inbox):
    for person in (member, colleague):
        signed_in(person)
    close_study(study, by=None)
    run_jobs()
    opt_out = links_in(inbox["member"])[-1]

    Client().get(opt_out)  # As a mail scanner would.
    assert Person.objects.get(pk=member.pk).wants_mail
    assert Client().post(opt_out.replace(f"/{member.pk}:", f"/{colleague.pk}:")).status_code == 404
    Client(enforce_csrf_checks=True).post(opt_out)
    inbox.clear()
    close_study(make_study("second"), by=None)
    run_jobs()
    assert set(inbox) == {"colleague"}


def test_a_mail_server_that_is_down_is_named_and_the_reminder_can_be_sent_again(admin, study, inbox, settings):
    working, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    client = signed_in(admin)
    client.post("/studies/demo/setup/remind/")
    run_jobs()
    assert "Mail could not be sent" in client.get("/studies/demo/setup/remind/").text
    settings.EMAIL_PORT = working
    client.post("/studies/demo/setup/remind/")
    run_jobs()
    assert set(inbox) == {"admin"}


TROUBLE = ["busy", "cut", "gone", "greylisted", "lucky", "spam", "zoe"]


def invite(client, study, people):
    Person.objects.filter(pk__in=[person.pk for person in people]).update(last_login=None)
    addresses = " ".join(person.email for person in people)
    client.post("/people/invite/", {"emails": addresses, "role": "member", "send_mail": "on"})


def remind(client, study, people):
    client.post("/studies/demo/setup/remind/")


def close(client, study, people):
    close_study(study, by=None)


def ask_for_a_round(client, study, people):
    round_ = Round.objects.create(study=study, challenger=study.contestants.first(), state=Round.State.VOTING)
    job = enqueue(MAIL_ASKS, round_.pk, round_id=round_.pk, votes_by_person=[(person.pk, 5) for person in people])
    run_job(job.pk)
    round_.delete()  # It has no matchups, so a sweep could not move it on.


@pytest.mark.parametrize("send", [invite, remind, close, ask_for_a_round])
def test_no_refused_deferred_or_cut_off_message_stops_the_rest(admin, study, inbox, send, caplog):
    Person.objects.update(wants_mail=False)
    people = [make_person(name) for name in TROUBLE]
    Person.objects.update(last_login=timezone.now())
    send(signed_in(admin), study, people)
    run_jobs()

    assert set(inbox) == {"lucky", "zoe"}
    summary = Job.objects.get(kind__startswith="mail.", state=Job.State.FAILED).message
    assert "refused 2 of 7 addresses (550, 554)" in summary
    assert "put off 2 of 7 messages (421, 450)" in summary
    assert "broke during 1 of 7 messages" in summary
    assert f"person {people[5].pk} failed: REFUSED (554)" in caplog.text
    assert "spam@" not in summary


def test_a_refused_confirmation_is_reported_and_the_next_one_goes(admin, inbox):
    client = signed_in(admin)
    link = re.search(r'/join/group/[^"]+', client.post("/people/join-links/", {"places": 9}, follow=True).text)[0]
    for name in TROUBLE:
        Client().post(link, {"email": f"{name}@example.org"})
    run_jobs()
    assert set(inbox) == {"lucky", "zoe"}
    assert "refused 1 of 1 addresses (554)" in client.get("/status/").text


@pytest.mark.parametrize(("turned_away", "reached"), [(2, {"admin", "zoe"}), (3, {"admin"})])
def test_a_server_that_hangs_up_is_called_three_times(admin, study, inbox, monkeypatch, turned_away, reached):
    monkeypatch.setattr(mail_server, "RECONNECT_PAUSES", (0, 0, 0))
    connect = smtplib.SMTP.connect
    calls = []

    def connect_unless_turned_away(*arguments):
        calls.append(arguments)
        if 1 < len(calls) <= 1 + turned_away:
            raise ConnectionRefusedError
        return connect(*arguments)

    monkeypatch.setattr(smtplib.SMTP, "connect", connect_unless_turned_away)
    remind(signed_in(admin), study, [make_person("cut"), make_person("zoe")])
    run_jobs()
    assert set(inbox) == reached
    assert ("Not sent: 1 of 3." in Job.objects.get(kind="mail.reminders").message) == ("zoe" not in reached)


def test_a_reminder_that_was_refused_for_everyone_can_be_sent_again_at_once(admin, study, inbox):
    Person.objects.update(wants_mail=False)
    make_person("spam")
    for _ in range(2):
        remind(signed_in(admin), study, [])
        run_jobs()
    assert Job.objects.filter(kind="mail.reminders").count() == 2


@pytest.mark.parametrize("is_up", [True, False])
def test_a_password_reset_answers_alike_for_every_address(admin, member, inbox, settings, is_up):
    if not is_up:
        settings.EMAIL_PORT = free_port()
    make_person("spam")
    for name in ("spam", "member", "unknown"):
        answer = Client().post("/accounts/password/reset/", {"email": f"{name}@example.org"})
        assert (answer.status_code, answer.url) == (302, "/accounts/password/reset/done/")
    assert not inbox  # No page waited for the server.
    run_jobs()
    assert set(inbox) == ({"member"} if is_up else set())
    assert ("Mail could not be sent" in signed_in(admin).get("/status/").text) != is_up
