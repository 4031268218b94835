"""Handing messages to the mail server, so that what happens to one does not touch the next."""

import smtplib
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from django.core.mail import EmailMessage, get_connection

# Seconds before each try to connect again. A server that has just hung up may turn callers away for a moment.
RECONNECT_PAUSES = (0, 2, 10)


class Fate(Enum):
    REFUSED = auto()
    DEFERRED = auto()
    CUT_OFF = auto()  # The server may or may not have taken it.
    UNWRITABLE = auto()


@dataclass(frozen=True)
class Failure:
    fate: Fate
    detail: str  # The reply's code or the error's type. A reply's text quotes the address.


class MailServer:
    """Raises `OSError` only when no connection can be made. smtplib's own errors are among those."""

    def __init__(self) -> None:
        self._backend = get_connection()
        self._pauses: tuple[float, ...] = (0,)

    def connect(self) -> None:
        """Does nothing if it is connected."""
        for tries, pause in enumerate(self._pauses, start=1):
            time.sleep(pause)
            try:
                self._backend.open()
            except OSError:
                self.close()  # Early releases of Django 5.2 would keep a connection on which TLS had failed.
                if tries == len(self._pauses):
                    raise
            else:
                self._pauses = RECONNECT_PAUSES
                return

    def close(self) -> None:
        with suppress(OSError):  # A failed goodbye loses no mail.
            self._backend.close()

    def send(self, message: EmailMessage) -> Failure | None:
        """A deferred message gets a second try, since many servers take only so many on one connection."""
        failure = self._try(message)
        if failure and failure.fate is Fate.DEFERRED:
            return self._try(message)
        return failure

    def _try(self, message: EmailMessage) -> Failure | None:
        self.connect()
        try:
            self._backend.send_messages([message])
        except ValueError as error:  # Django's, for an address that no header can hold.
            return Failure(Fate.UNWRITABLE, type(error).__name__)
        except OSError as error:
            self.close()  # The server may have hung up, or be counting this connection's errors.
            return _failure_of(error)
        return None


def _failure_of(error: OSError) -> Failure:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code = max(code for code, _ in error.recipients.values())
    elif isinstance(error, smtplib.SMTPResponseException):
        code = error.smtp_code
    else:
        return Failure(Fate.CUT_OFF, type(error).__name__)
    return Failure(Fate.DEFERRED if 400 <= code < 500 else Fate.REFUSED, str(code))
