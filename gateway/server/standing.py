"""Where a person stands in a study at this moment, in one query of plain SQL.

Through the ORM it takes seven queries and some 10 ms, which docs/benchmarks/gateway.md cannot afford. Write what both
SQLite and PostgreSQL accept.
"""

from dataclasses import dataclass
from uuid import UUID

from django.db import connection

from gateway.allowances import Allowance, Spent, first_of_month
from gateway.models import Limits, Pace

_SQL = """
    SELECT
        study.id AS study_id,
        (SELECT MAX(id) FROM plans_adoption WHERE study_id = study.id) AS adoption_id,
        (
            SELECT text FROM instructions_instructions JOIN voting_voter ON voting_voter.id = voter_id
            WHERE person_id = %(person)s AND study_id = study.id AND chosen.uses_instructions
        ) AS instructions,
        chosen.keeps_requests,
        everyones.monthly_dollars AS everyones_dollars,
        everyones.monthly_tokens AS everyones_tokens,
        everyones.requests_a_minute AS everyones_requests,
        own.monthly_dollars AS own_dollars,
        own.monthly_tokens AS own_tokens,
        own.requests_a_minute AS own_requests,
        spent.dollars,
        spent.tokens,
        (
            SELECT SUM(requests) FROM gateway_pace
            WHERE person_id = %(person)s AND minute = %(minute)s AND gateway <> %(gateway)s
        ) AS requests_elsewhere
    FROM studies_study AS study
    CROSS JOIN (
        SELECT SUM(cost) AS dollars, SUM(input_tokens + output_tokens) AS tokens FROM plans_dailyuse
        WHERE person_id = %(person)s AND day >= %(since)s
    ) AS spent
    LEFT JOIN gateway_preferences AS chosen ON chosen.study_id = study.id AND chosen.person_id = %(person)s
    LEFT JOIN gateway_limits AS everyones ON everyones.person_id IS NULL
    LEFT JOIN gateway_limits AS own ON own.person_id = %(person)s
    WHERE study.slug = %(slug)s AND study.deleted_at IS NULL"""


@dataclass(frozen=True)
class Standing:
    study_id: int
    adoption_id: int | None
    instructions: str  # Only if they are saved and switched on.
    keeps_requests: bool
    allowance: Allowance
    spent: Spent
    requests_elsewhere: int  # Through other gateways, in this minute.


def read_standing(person_id: int, slug: str, *, gateway: UUID, minute: int) -> Standing | None:
    """None if there is no such study."""
    parameters = {
        "person": person_id,
        "slug": slug,
        "minute": minute,
        "gateway": Pace._meta.get_field("gateway").get_db_prep_value(gateway, connection),
        "since": first_of_month(),
    }
    with connection.cursor() as cursor:
        cursor.execute(_SQL, parameters)
        cells = cursor.fetchone()
        if not cells:
            return None
        row = {column[0]: cell for column, cell in zip(cursor.description, cells, strict=True)}

    def limits(whose: str) -> Limits:
        return Limits(
            monthly_dollars=row[f"{whose}_dollars"],
            monthly_tokens=row[f"{whose}_tokens"],
            requests_a_minute=row[f"{whose}_requests"],
        )

    return Standing(
        study_id=row["study_id"],
        adoption_id=row["adoption_id"],
        instructions=row["instructions"] or "",
        keeps_requests=bool(row["keeps_requests"]),
        allowance=Allowance().under(limits("everyones")).under(limits("own")),
        spent=Spent(row["dollars"] or 0, int(row["tokens"] or 0)),
        requests_elsewhere=row["requests_elsewhere"] or 0,
    )
