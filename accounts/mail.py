"""Sending mail from a job, so that no page waits for a mail server."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing

from django.conf import settings
from django.core import signing
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.urls import reverse

from accounts.links import issue_link, site_address
from accounts.mail_server import Failure, Fate, MailServer
from accounts.models import Person
from jobs.leases import Run
from jobs.running import JobError

logger = logging.getLogger(__name__)

opt_out_signer = signing.Signer(salt="mail opt-out")

SUMMARIES = {
    Fate.REFUSED: "The mail server refused {count} of {total} addresses ({details}).",
    Fate.DEFERRED: "The mail server twice put off {count} of {total} messages ({details}).",
    Fate.CUT_OFF: "The connection broke during {count} of {total} messages, which may not have arrived ({details}).",
    Fate.UNWRITABLE: "No message could be written to {count} of {total} addresses. Check them and PALATE_EMAIL_FROM.",
}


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
    """Carries on where it was if the job runs again. A message that fails does not hold up the rest.

    `write` gives None to pass someone over. A crash during a letter repeats it or, with `never_twice`, loses it.
    """
    total = len(person_ids)
    done = run.job.done
    has_reached_someone = done > 0
    failures = []
    outage = []
    with closing(MailServer()) as server:
        try:
            server.connect()  # Before a letter is written, since writing may issue a link.
            for person_id in person_ids[done:]:
                person = Person.objects.filter(pk=person_id, is_active=True).first()
                message = write(person) if person else None
                if never_twice and not run.row.update(done=done + 1, total=total):
                    return  # Another worker has taken the job over.
                failure = server.send(message) if message else None
                if failure:
                    logger.warning("Mail to person %s failed: %s (%s).", person_id, failure.fate.name, failure.detail)
                    failures.append(failure)
                if message and (not failure or failure.fate is Fate.CUT_OFF):
                    has_reached_someone = True
                done += 1
                run.report(done, total)
        except OSError as error:
            outage = [_unreachable(error), f"Not sent: {total - done} of {total}."]
    if failures or outage:
        run.report(done if has_reached_someone else 0, total)  # At 0, a reminder may be sent again at once.
        raise JobError(" ".join(outage + _summarise(failures, total)))


def send_one(message: EmailMessage) -> None:
    """To an address that need not be a person's."""
    with closing(MailServer()) as server:
        try:
            failure = server.send(message)
        except OSError as error:
            raise JobError(_unreachable(error)) from None
    if failure:
        raise JobError(_summarise([failure], total=1)[0])


def _unreachable(error: OSError) -> str:
    return f"Mail could not be sent ({type(error).__name__}). Check PALATE_EMAIL_URL."


def _summarise(failures: Sequence[Failure], total: int) -> list[str]:
    sentences = []
    for fate, summary in SUMMARIES.items():
        details = [failure.detail for failure in failures if failure.fate is fate]
        if details:
            distinct = ", ".join(sorted(set(details)))
            sentences.append(summary.format(count=len(details), total=total, details=distinct))
    return sentences


def send_invitations(run: Run, person_ids: list[int]) -> None:
    def write(person: Person) -> EmailMessage:
        # A link of its own: a job's arguments are stored, and the link on the admin's screen is a secret.
        link = issue_link(person, keep_others=True)
        return letter("invitation", person, optional=False, link=link, passwords=settings.PASSWORDS)

    send_each(run, person_ids, write)
