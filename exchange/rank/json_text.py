"""What `palate rank --json` prints. It is ASCII, so that it survives any terminal or pipe."""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter, with_config
from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.

from rankings.stats.figures import Ranking
from rankings.stats.plain import to_json


@with_config(extra="allow")
class _Person(TypedDict):
    """Rankings are most of the text, and are written three times as fast when their type is known."""

    ranking: Ranking
    style_controlled: Ranking | None


_PERSON: TypeAdapter[Any] = TypeAdapter(_Person)


def write_json(summary: dict[str, Any], people: Iterable[tuple[str, dict[str, Any]]]) -> str:
    """A person at a time: as objects, thousands of rankings take several times the memory of their text."""
    members = []
    for voter, person in people:
        encoded = _PERSON.dump_json(person, ensure_ascii=True).decode()
        members.append(f", {to_json(voter)}: {encoded}")
    members.sort()
    if members:
        members[0] = members[0].removeprefix(", ")
    unclosed_summary = to_json(summary).removesuffix("}")
    return "".join([unclosed_summary, ', "people": {', *members, "}}"])
