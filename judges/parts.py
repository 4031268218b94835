"""The part of the analysis that says how far to trust each judge."""

from dataclasses import dataclass

from rankings.part_registry import declare_part
from rankings.stats.agreement import Agreement
from rankings.stats.figures import PersonResult
from rankings.stats.win_rates import WinRate


@dataclass(frozen=True)
class JudgeFinding:
    """Of one judge, on one of the things that it was asked."""

    board: PersonResult
    agreement: Agreement  # With people's votes.
    first: WinRate  # Of the answer that was shown first.
    longer: WinRate  # Of the longer answer.
    longer_by_people: WinRate  # The same in people's votes on the answers that it saw.


@dataclass(frozen=True)
class TeamTrust:
    people: Agreement  # Among themselves.
    judges: dict[str, dict[str, JudgeFinding]]  # By the judge's voter id, and then by dimension.


@dataclass(frozen=True)
class PersonTrust:
    people: Agreement | None  # Between them and their colleagues.
    judges: dict[str, dict[str, Agreement]]  # Between them and each judge, keyed as for the team.


TRUST = declare_part("judges", finder="judges.trust.finding.judges", team=TeamTrust, person=PersonTrust)
