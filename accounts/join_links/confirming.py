"""Confirming by mail the address that someone typed at a join link. No account exists until they have."""

import secrets
from datetime import timedelta

from django.core import signing
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.join_links.joining import check_admits, take_link
from accounts.join_links.links import path_of
from accounts.links import issue_link, site_address
from accounts.mail import letter, send_one
from accounts.models import JoinLink, PendingJoin, Person
from jobs.leases import Run
from jobs.queueing import enqueue
from jobs.registry import Queue, register_kind

# Someone is waiting for it, so it must not queue behind an import.
MAIL_CONFIRMATION = register_kind("mail.join", handler=f"{__name__}.send_confirmation", queue=Queue.LIVE)

LIFE = timedelta(days=2)
# These three keep a link from being used to flood strangers with mail.
RESEND_AFTER = timedelta(minutes=10)
MAILS_AN_ADDRESS = 3
PENDING_A_PLACE = 2

_signer = signing.Signer(salt="join confirmation")


@transaction.atomic
def ask_to_confirm(link: JoinLink, email: str) -> None:
    """It does the same for an address that has an account, so the page gives away nobody's."""
    link = take_link(link)
    check_admits(link, email)
    now = timezone.now()
    _expired().filter(link=link).delete()
    pending = link.pending.filter(email=email).first()
    if not pending:
        if link.pending.count() >= PENDING_A_PLACE * link.places:
            raise ValidationError("Too many addresses wait to be confirmed. Ask an admin to raise this link’s limit.")
        pending = PendingJoin(link=link, email=email, seed=secrets.token_hex(16))
    elif pending.asked_at > now - RESEND_AFTER:
        return
    elif pending.mails >= MAILS_AN_ADDRESS:
        raise ValidationError("Several emails have gone to this address. If none came, ask an admin to invite you.")
    pending.mails += 1
    pending.asked_at = now
    pending.save()
    enqueue(MAIL_CONFIRMATION, pending.pk, pending_id=pending.pk)


def send_confirmation(run: Run, pending_id: int) -> None:
    pending = PendingJoin.objects.select_related("link__group").filter(pk=pending_id).first()
    message = _letter_for(pending) if pending else None
    if message:
        send_one(message)


def _letter_for(pending: PendingJoin) -> EmailMessage | None:
    person = Person.objects.filter(email=pending.email).first()
    if not person:
        return letter("join_confirm", Person(email=pending.email), optional=False, link=confirmation_link(pending))
    if not person.is_active:
        return None
    if person.awaits_password:
        return letter("invitation", person, optional=False, link=issue_link(person, keep_others=True), passwords=True)
    return letter("join_again", person, optional=False, path=path_of(pending.link))


def confirmation_link(pending: PendingJoin) -> str:
    """The same in each mail, so a second one does not break the first."""
    return site_address() + reverse("confirm_join", args=[_signer.sign(pending.seed)])


def find_pending(signed: str) -> PendingJoin | None:
    try:
        seed = _signer.unsign(signed)
    except signing.BadSignature:
        return None
    valid = PendingJoin.objects.filter(seed=seed, asked_at__gt=timezone.now() - LIFE)
    return valid.select_related("link__group").first()


def forget_unconfirmed_addresses() -> None:
    _expired().delete()


def _expired() -> QuerySet[PendingJoin]:
    return PendingJoin.objects.filter(asked_at__lte=timezone.now() - LIFE)
