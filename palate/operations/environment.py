"""Reading settings from the environment. A bad value gets one line that names it, and an address is never quoted.

A doubtful value with which Palate can run gets a warning, so that an upgrade stops no installation that worked.
"""

import logging
import math
import re
import zoneinfo
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.core.mail.message import sanitize_address
from kombu.transport import TRANSPORT_ALIASES

logger = logging.getLogger(__name__)

OFF = re.compile(r"off|false|f|no|n|none|disabled?|[-+]?0*")
ENGINES = ("django.db.backends.postgresql", "django.contrib.gis.db.backends.postgis", "django.db.backends.sqlite3")
SYSTEM_ZONES = Path("/usr/share/zoneinfo")
HOST = re.compile(r"\*|[\w.-]+|\[[\w:.]+\]")
ESCAPING = "In a password, write a sign such as / or # as %2F or %23."


class Environment(environ.Env):
    """django-environ alone reads a mistyped switch as off in silence, and meets a mistyped number with a traceback."""

    def bool(self, name: str, default: Any) -> Any:
        is_on = super().bool(name, default)
        text = self.str(name, "")
        if not is_on and not OFF.fullmatch(text.strip().lower()):
            logger.warning("palate: Set %s to on or off. %r counts as off.", name, text)
        return is_on

    def int(self, name: str, default: Any, *, least: Any = -math.inf, most: Any = math.inf) -> Any:
        text = self.str(name, "").strip()
        if not text:
            return default
        with suppress(ValueError):
            if least <= int(text) <= most:
                return int(text)
        start = f" from {least}" if math.isfinite(least) else ""
        end = f" to {most}" if math.isfinite(most) else ""
        raise ImproperlyConfigured(f"Set {name} to a whole number{start}{end}, not {text!r}.")

    def email_url(self, name: str) -> dict[str, Any]:
        try:
            config: dict[str, Any] = self.email_url_config(self.str(name))
        except (ImproperlyConfigured, ValueError):
            config = {}
        lacks_server = ".smtp." in config.get("EMAIL_BACKEND", "") and not config["EMAIL_HOST"]
        if not config or lacks_server:
            raise ImproperlyConfigured(f"Set {name} to an address like smtp+tls://user:password@host:587. {ESCAPING}")
        return config


def data_folder(env: Environment, name: str, default: str) -> Path:
    """The folder, which is made if need be."""
    given = env.str(name, "") or default
    try:
        folder = Path(given).expanduser().resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:
        reason = "It is a file" if isinstance(error, FileExistsError) else getattr(error, "strerror", "No such user")
        raise ImproperlyConfigured(f"Set {name} to a folder that Palate can write to. {given}: {reason}.") from None
    return folder


def time_zone(env: Environment, name: str) -> str:
    zone = env.str(name, "").strip() or "UTC"
    try:
        zoneinfo.ZoneInfo(zone)
        is_known = not SYSTEM_ZONES.exists() or (SYSTEM_ZONES / zone).exists()  # Django insists on this.
    except (zoneinfo.ZoneInfoNotFoundError, OSError, ValueError):
        is_known = False
    if not is_known:
        raise ImproperlyConfigured(f"Set {name} to a zone's name, such as Europe/Berlin or UTC, not {zone!r}.")
    return zone


def log_level(env: Environment, name: str) -> str:
    level = env.str(name, "").strip() or "WARNING"
    if level.upper() not in logging.getLevelNamesMapping():
        raise ImproperlyConfigured(f"Set {name} to DEBUG, INFO, WARNING or ERROR, not {level!r}.")
    return level.upper()


def host_names(env: Environment, name: str) -> list[str]:
    """Without their ports, which Django does not compare."""
    given = [host.strip() for host in env.list(name, default=[])]
    hosts = [re.sub(r":[0-9]+$", "", host) for host in given if host]
    if not all(HOST.fullmatch(host) for host in hosts):
        logger.warning("palate: Set %s to host names with commas between them. Any other entry has no effect.", name)
    return hosts


def database(env: Environment, name: str) -> dict[str, Any]:
    url = env.str(name)
    config: dict[str, Any] = {}
    if url.partition(":")[0].strip().lower() in env.DB_SCHEMES:
        try:
            config = env.db_url_config(url)
        except ValueError:
            config = {}
    is_named = config.get("NAME", "") not in ("", ":memory:") or "service" in config.get("OPTIONS", {})
    if config.get("ENGINE") not in ENGINES or not is_named:
        raise ImproperlyConfigured(f"Set {name} to an address like postgres://user:password@host/palate. {ESCAPING}")
    return config


def broker(env: Environment, name: str) -> str:
    """Empty if it is not set. Celery takes other brokers than Redis, and a list of them."""
    url = env.str(name, "")
    transport = _parts(url.partition(";")[0]).scheme.partition("+")[0]
    if url and transport not in TRANSPORT_ALIASES:
        raise ImproperlyConfigured(f"Set {name} to an address like redis://host:6379/0. {ESCAPING}")
    return url


def check_web_address(env: Environment, name: str) -> None:
    url = env.str(name, "")
    parts = _parts(url)
    if url and not (parts.scheme in ("http", "https") and parts.hostname):
        raise ImproperlyConfigured(f"Set {name} to a whole address that starts with https:// or http://.")


def check_sender(env: Environment, name: str) -> None:
    sender = env.str(name, "")
    if not sender:
        return
    try:
        sanitize_address(sender, "utf-8")  # What Django does with it before each message.
    except ValueError:
        problem = f"Set {name} to one mail address, such as palate@example.org, not {sender!r}."
        raise ImproperlyConfigured(problem) from None


def _parts(url: str) -> SplitResult:
    """All empty, unless it is an address."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if "://" in url and parts.port != 0:
            return parts
    return urlsplit("")
