from django.core.management import call_command

from accounts.join_links.confirming import forget_unconfirmed_addresses
from accounts.repeats.copies import forget_old_forms
from jobs.registry import Queue, register_kind, sweep

MAIL_INVITATIONS = register_kind("mail.invitations", handler="accounts.mail.send_invitations", queue=Queue.BULK)
# Someone is waiting for it, so it must not queue behind an import.
MAIL_RESET = register_kind("mail.reset", handler="accounts.password_resets.send_reset", queue=Queue.LIVE)


@sweep(every_seconds=6 * 3600)
def clear_expired_sessions() -> None:
    call_command("clearsessions")


sweep(every_seconds=3600)(forget_old_forms)
sweep(every_seconds=3600)(forget_unconfirmed_addresses)
