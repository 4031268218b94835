import email
import email.policy
import re

import pytest
from aiosmtpd.controller import Controller
from django.test import Client

from accounts.models import Person
from jobs.models import Job
from scenes.making import MODELS, make_study, run_jobs, signed_in, vote_for
from scenes.services import free_port
from studies.lifecycle import close_study


class Inbox(dict):
    """A real SMTP server's deliveries, by the part of the address before the @."""

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self[envelope.rcpt_tos[0].split("@")[0]] = email.message_from_bytes(envelope.content, policy=email.policy.SMTP)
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
