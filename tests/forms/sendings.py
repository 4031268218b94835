"""How a file in `areas/` says what to send to a route.

A function there prepares the scene and returns what the admin sends. It must be something that changes what is stored.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

STUDY = {"name": "Which model for support?", "target_votes": 30, "reveal": "at_close", "everyone": "on"}


@dataclass
class Send:
    fields: dict = field(default_factory=dict)
    arguments: dict = field(default_factory=dict)  # Of the route, but for the study's slug.
    is_signed_in: bool = True
    is_multipart: bool = False  # For the API, which otherwise gets JSON.
    # Work that ends between the two sendings. A script that then sends the same fields means them again.
    meanwhile: Callable[[], None] | None = None
    ignored_tables: tuple[str, ...] = ()


SENDINGS = {}


def sends(*routes):
    def register(prepare):
        SENDINGS.update(dict.fromkeys(routes, prepare))
        return prepare

    return register


def to(row, **fields):
    return Send(fields, {"pk": row.pk})


def to_ballot(ballot, **fields):
    return Send(fields, {"ballot_id": ballot.pk})
