"""Making a small deletion take many transactions, and looking in between them."""

from contextlib import contextmanager

import pytest
from django.apps import apps
from django.db import connection

from exchange.editor import erasing
from exchange.importing.storing import undoing
from jobs import deleting, turns
from studies import deletion

ROWS_A_TURN = 3


class Crash(BaseException):
    """As when the process is killed: nothing catches it."""


@contextmanager
def short_turns(between=lambda: None):
    """Calls `between` wherever a vote could get in, and checks there that no row has lost its parent."""
    gaps = []

    def make_way(*, after_seconds):
        gaps.append(after_seconds)
        if connection.vendor == "sqlite" or connection.in_atomic_block:
            connection.check_constraints()
        between()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deleting, "ROWS_A_WRITE", ROWS_A_TURN)
        patch.setattr(turns, "ROWS_A_TURN", ROWS_A_TURN)
        patch.setattr(turns, "SECONDS_A_TURN", 0)
        patch.setattr(turns, "make_way", make_way)
        patch.setattr(undoing, "make_way", make_way)
        patch.setattr(undoing, "ROWS_AT_ONCE", ROWS_A_TURN)
        patch.setattr(erasing, "TEXTS_A_LOT", ROWS_A_TURN)
        patch.setattr(deletion, "ROWS_IN_THE_REQUEST", ROWS_A_TURN)
        yield gaps


@contextmanager
def crashing(*, at_gap=1):
    def crash():
        if len(gaps) == at_gap:
            raise Crash

    with pytest.raises(Crash), short_turns(crash) as gaps:
        yield


def count_rows():
    """In every table that a study can have rows in."""
    of_studies = ("studies", "voting", "rankings", "judges", "plans", "reports", "exchange", "gateway")
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.app_label in of_studies]
    return {model._meta.db_table: model._base_manager.count() for model in models}
