"""The secret key of an installation that was not given one."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured


def stored_secret(path: Path) -> str:
    """Read the key at `path`, generating it first if need be. Processes that race all get the same one."""
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch) / "key"
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(50))
            with suppress(FileExistsError):
                # Neither replaces a key that is there. Not every disk on Windows has hard links.
                place = os.rename if os.name == "nt" else os.link
                place(draft, path)
    try:
        key = path.read_text(encoding="utf-8").strip()
    except UnicodeDecodeError:
        key = ""
    if not key:
        raise ImproperlyConfigured(f"{path} is empty or damaged. Put the secret key back, or delete it for a new one.")
    return key
