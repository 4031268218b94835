"""Ending a child process with its parent, however the parent ends. The parent holds the child's input open."""

import os
import threading
from collections.abc import Callable


def exit_when_stdin_closes(code: int) -> None:
    when_stdin_closes(lambda: os._exit(code))


def when_stdin_closes(action: Callable[[], None]) -> None:
    """From here on, the rest of the process finds its standard input empty."""
    # On Windows, loading numpy inspects standard input, and hangs while a thread reads it (numpy issue 24290).
    pipe = os.dup(0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)

    def watch() -> None:
        while os.read(pipe, 1024):
            pass
        action()

    threading.Thread(target=watch, daemon=True).start()
