from django.core.management import call_command

from jobs.registry import Queue, register_kind, sweep

MAIL_INVITATIONS = register_kind("mail.invitations", handler="accounts.mail.send_invitations", queue=Queue.BULK)


@sweep(every_seconds=6 * 3600)
def clear_expired_sessions() -> None:
    call_command("clearsessions")
