"""Sending mail from a job, so that no page waits for a mail server."""

import smtplib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings
from django.core import signing
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.template.loader import render_to_string
from django.urls import reverse

from accounts.links import issue_link, site_address
from accounts.models import Person
from jobs.leases import Run
from jobs.running import JobError

opt_out_signer = signing.Signer(salt="mail opt-out")


def letter(template: str, person: Person, *, optional: bool, **context: object) -> EmailMessage:
    """The template's first line is the subject. An `optional` letter says how to get no more of them."""
    text = render_to_string(f"mail/{template}.txt", {"site": site_address(), **context})
    subject, _, body = text.partition("\n\n")
    headers = {"Auto-Submitted": "auto-generated"}
    if optional:
        link = site_address() + reverse("opt_out", args=[opt_out_signer.sign(str(person.pk))])
        body = f"{body.rstrip()}\n\n-- \nTo stop emails about studies: {link}\n"
        headers |= {"List-Unsubscribe": f"<{link}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    return EmailMessage(" ".join(subject.split()), body, to=[person.email], headers=headers)


def send_each(
    run: Run, person_ids: Sequence[int], write: Callable[[Person], EmailMessage | None], *, never_twice: bool = False
) -> None:
    """Carries on where it was if the job runs again. One refused address does not hold up the rest.

    `write` gives None to pass someone over. A crash during a letter repeats it or, with `never_twice`, loses it.
    """
    total = len(person_ids)
    refused = 0
    with mail_server() as server:
        for done, person_id in enumerate(person_ids[run.job.done :], start=run.job.done + 1):
            person = Person.objects.filter(pk=person_id, is_active=True).first()
            message = write(person) if person else None
            if never_twice and not run.row.update(done=done, total=total):
                return  # Another worker has taken the job over.
            try:
                server.send_messages([message] if message else [])
            except smtplib.SMTPRecipientsRefused:
                refused += 1
            except OSError:
                run.report(done - 1, total)
                raise
            run.report(done, total)
    if refused:
        raise JobError(f"The mail server refused {refused} of {total} addresses.")


@contextmanager
def mail_server() -> Iterator[BaseEmailBackend]:
    try:
        with get_connection() as server:
            yield server
    except OSError as error:  # smtplib's own errors are among these.
        raise JobError(f"Mail could not be sent ({type(error).__name__}). Check PALATE_EMAIL_URL.") from None


def send_invitations(run: Run, person_ids: list[int]) -> None:
    def write(person: Person) -> EmailMessage:
        # A link of its own: a job's arguments are stored, and the link on the admin's screen is a secret.
        link = issue_link(person, keep_others=True)
        return letter("invitation", person, optional=False, link=link, passwords=settings.PASSWORDS)

    send_each(run, person_ids, write)
