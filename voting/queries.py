"""The plain SQL of a vote and of dealing the next pair. Write any other query with Django's ORM.

Every vote runs each of these, and a query costs three to seven times the processor time when the ORM builds it. With
all of them in the ORM, a crowd would miss the target in docs/benchmarks/load.md. Any further reason stands beside
its query.

Write what both SQLite and PostgreSQL accept, and pass values as parameters. A write here sends no signal.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model
from django.db.models.expressions import Col

from accounts.models import Person
from providers.conversations import Message
from studies.models import Prompt, Study
from voting.models import Ballot, NamedTopic, TopicLimits, Vote, Voter

M = TypeVar("M", bound=Model)
Row = tuple[Any, ...]
Statement = tuple[str, Sequence[Any]]  # The SQL, and its parameters.


class VoterNow(NamedTuple):
    votes_cast: int
    last_final_vote: int | None
    is_in_round: bool
    study_closed_at: datetime | None
    study_opened_at: datetime
    has_topic_limits: bool


class BallotNow(NamedTuple):
    state: str
    turns: int
    left_answer_id: int
    right_answer_id: int
    left_contestant_id: int
    right_contestant_id: int
    is_ready: bool


class UsableAnswer(NamedTuple):
    id: int
    prompt_id: int
    contestant_id: int
    lengths: list[int]  # Of the reply at each usable turn.


# Casting


def find_own_ballot(person: Person, ballot_id: UUID) -> Ballot | None:
    """With its voter and study. Through `select_related`, this query alone added a tenth to a vote's time."""
    sql = f"""
        SELECT {_columns(Ballot)}, {_columns(Voter)}, {_columns(Study)}
        FROM voting_ballot
        JOIN voting_voter ON voting_voter.id = voter_id
        JOIN studies_study ON studies_study.id = study_id
        WHERE voting_ballot.id = %s AND person_id = %s AND studies_study.deleted_at IS NULL"""
    rows = _run(sql, [ballot_id, person.pk])
    if not rows:
        return None
    cells = iter(rows[0])
    ballot = _build(Ballot, cells)
    ballot.voter = _build(Voter, cells)
    ballot.voter.study = _build(Study, cells)
    ballot.voter.person = person
    return ballot


def lock_and_read_voter(voter: Voter) -> VoterNow | None:
    """Runs twice for each vote: once to cast it, and once to deal the next pair.

    It asks for the person and the study too, since a restored backup may have given the voter's id to someone else.
    It looks for topic limits, so that a voter who has none costs no query for them.
    """
    sql = """
        SELECT v.votes_cast, v.last_final_vote, v.is_in_round, s.closed_at, s.opened_at,
               EXISTS (SELECT 1 FROM voting_stoppedtopic WHERE voter_id = v.id)
               OR EXISTS (
                 SELECT 1
                 FROM studies_topic_groups g
                 JOIN studies_topic t ON t.id = g.topic_id
                 WHERE t.study_id = v.study_id
                   AND g.group_id = (SELECT group_id FROM accounts_person WHERE id = v.person_id))
        FROM voting_voter v
        JOIN studies_study s ON s.id = v.study_id
        WHERE v.id = %s AND v.person_id = %s AND v.study_id = %s AND s.deleted_at IS NULL"""
    if connection.vendor == "postgresql":  # On SQLite a transaction already has the database to itself.
        sql += " FOR NO KEY UPDATE OF v"
    rows = _run(sql, [voter.pk, voter.person_id, voter.study_id])
    if not rows:
        return None
    votes_cast, last_final_vote, is_in_round, closed_at, opened_at, has_topic_limits = rows[0]
    closed_at = closed_at and _in_utc(closed_at)
    return VoterNow(votes_cast, last_final_vote, is_in_round, closed_at, _in_utc(opened_at), bool(has_topic_limits))


def read_ballot_now(ballot: Ballot) -> BallotNow | None:
    """What may have changed while the request waited for the lock. Its two joins are dear in the ORM."""
    sql = """
        SELECT b.state, b.turns, b.left_id, b.right_id, l.contestant_id, r.contestant_id,
               b.turns > 0 AND l.usable_turns >= b.turns AND r.usable_turns >= b.turns
        FROM voting_ballot b
        JOIN studies_answer l ON l.id = b.left_id
        JOIN studies_answer r ON r.id = b.right_id
        WHERE b.id = %s"""
    rows = _run(sql, [ballot.pk])
    return BallotNow(*rows[0]) if rows else None


def store_vote(vote: Vote, ballot: Ballot, *, changes_rankings: bool) -> None:
    """Insert the vote, save its ballot's state and its voter's count, and raise its study's revision.

    The ORM would need four exchanges. Call it last in a transaction: it locks a row that every voter needs.
    """
    mark_voted = (
        "UPDATE voting_ballot SET state = %s, revealed_at = %s WHERE id = %s",
        [ballot.state, ballot.revealed_at, ballot.pk],
    )
    save_count = ("UPDATE voting_voter SET votes_cast = %s WHERE id = %s", [ballot.voter.votes_cast, ballot.voter_id])
    writes: list[Statement] = [mark_voted, save_count]
    if changes_rankings:
        writes.append(("UPDATE studies_study SET revision = revision + 1 WHERE id = %s", [vote.study_id]))
    columns = {
        "study_id": vote.study_id,
        "key": vote.key,
        "ballot_id": vote.ballot_id,
        "voter_id": vote.voter_id,
        "source": vote.source,
        "prompt_id": vote.prompt_id,
        "left_id": vote.left_id,
        "right_id": vote.right_id,
        "left_answer_id": vote.left_answer_id,
        "right_answer_id": vote.right_answer_id,
        "turns": vote.turns,
        "choice": vote.choice,
        "reasons": json.dumps(vote.reasons),
        "comment": vote.comment,
        "dimension": vote.dimension,
        "is_trial": vote.is_trial,
        "seconds": vote.seconds,
        "length_percentile": vote.length_percentile,
        "usual_style_gap": vote.usual_style_gap,
        "cast_at": vote.cast_at,
    }
    insert = f"INSERT INTO voting_vote ({', '.join(columns)}) VALUES ({_marks(len(columns))})"
    values = list(columns.values())
    if connection.vendor == "sqlite":  # Before 3.35 it has no RETURNING.
        rows = _write_together(*writes, (insert, values), ("SELECT last_insert_rowid()", []))
    else:
        rows = _write_together(*writes, (f"{insert} RETURNING id", values))
    vote.pk = rows[0][0]
    vote._state.adding = False


# The odd ordering keeps PostgreSQL on the index of the voter's votes.
_LAST_VOTE = "SELECT id FROM voting_vote WHERE voter_id = %s ORDER BY voter_id DESC, id DESC LIMIT 1"


def find_undoable_vote(voter: Voter) -> Row | None:
    """The key and choice of the voter's last vote."""
    sql = f"""
        SELECT v.key, v.choice
        FROM voting_vote v
        JOIN voting_ballot b ON b.id = v.ballot_id
        WHERE v.id = ({_LAST_VOTE})
          AND v.retracted_at IS NULL AND b.revealed_at IS NULL AND v.cast_at > %s AND v.id > %s"""
    rows = _run(sql, [voter.pk, voter.study.opened_at, voter.last_final_vote or 0])
    return rows[0] if rows else None


def is_last_vote_latest_step(voter: Voter) -> bool:
    """Whether their last vote stands and is no skip, and no pair that waits for them was dealt after it."""
    sql = f"""
        SELECT 1
        FROM voting_vote v
        WHERE v.id = ({_LAST_VOTE})
          AND v.retracted_at IS NULL AND v.choice <> 'skip'
          AND NOT EXISTS (
            SELECT 1 FROM voting_ballot b
            WHERE b.voter_id = %s AND b.state = 'open' AND b.kind = 'prompt_set' AND b.dealt_at >= v.cast_at)"""
    return bool(_run(sql, [voter.pk, voter.pk]))


def is_job_waiting(key: str) -> bool:
    """In a crowd the ranking job nearly always is, which spares the ORM's search for it."""
    return bool(_run("SELECT 1 FROM jobs_job WHERE key = %s AND state = 'queued'", [key]))


# Dealing

# Whoever shared a task knows who wrote its answers, so is never dealt it.
# Given the ORM's NOT EXISTS, PostgreSQL would join every prompt instead of stopping at the first few.
_UNSEEN_PROMPTS = """
    SELECT p.id
    FROM studies_prompt p
    WHERE p.study_id = %s AND p.is_dealable AND COALESCE(p.author_id, 0) <> %s
      AND COALESCE((SELECT 1 FROM voting_exposure e WHERE e.voter_id = %s AND e.prompt_id = p.id), 0) < 1"""

# As `TOPIC_OF_PROMPT`. A subquery runs only for a prompt that has no label.
_TOPIC = "COALESCE(p.topic_id, (SELECT topic_id FROM rankings_placement WHERE prompt_id = p.id))"


def topic_limits(voter: Voter) -> TopicLimits:
    """Kept on the voter until it is next locked. The voter need not have been saved."""
    if voter.topic_limits is not None:
        return voter.topic_limits
    sql = """
        SELECT topic_id, 'stopped' FROM voting_stoppedtopic WHERE voter_id = %s
        UNION ALL
        SELECT g.topic_id, 'given'
        FROM studies_topic_groups g
        JOIN studies_topic t ON t.id = g.topic_id
        JOIN accounts_person person ON person.group_id = g.group_id
        WHERE t.study_id = %s AND person.id = %s"""
    rows = _run(sql, [voter.pk, voter.study_id, voter.person_id])
    given = frozenset(topic_id for topic_id, kind in rows if kind == "given")
    stopped = frozenset(topic_id for topic_id, kind in rows if kind == "stopped")
    voter.topic_limits = TopicLimits(given, stopped)
    return voter.topic_limits


def _within_limits(voter: Voter) -> Statement:
    """`TopicLimits.allows` as a further condition on the prompt `p`. No topic has the id 0."""
    limits = topic_limits(voter)
    if limits.given:
        allowed = [0, *(limits.given - limits.stopped)]
        return f"AND {_TOPIC} IN ({_marks(len(allowed))})", allowed
    if limits.stopped:
        return f"AND COALESCE({_TOPIC}, 0) NOT IN ({_marks(len(limits.stopped))})", list(limits.stopped)
    return "", []


def has_waiting_ballot(voter: Voter) -> bool:
    """Nearly always false after a vote, which spares the ORM's search for that ballot."""
    sql = "SELECT 1 FROM voting_ballot b WHERE voter_id = %s AND state = 'open' AND kind = 'prompt_set'"
    within, topics = _within_limits(voter)
    if within:
        sql += f" AND EXISTS (SELECT 1 FROM studies_prompt p WHERE p.id = b.prompt_id {within})"
    return bool(_run(sql, [voter.pk, *topics]))


def find_unseen_prompts(voter: Voter, *, start: float, end: float, limit: int) -> list[int]:
    """Those placed from `start` to `end`."""
    within, topics = _within_limits(voter)
    sql = f"{_UNSEEN_PROMPTS} {within} AND p.place >= %s AND p.place < %s ORDER BY p.place LIMIT {limit:d}"
    rows = _run(sql, [voter.study_id, voter.person_id, voter.pk, *topics, start, end])
    return [prompt_id for (prompt_id,) in rows]


def find_unseen_among(voter: Voter, prompt_ids: list[int]) -> set[int]:
    within, topics = _within_limits(voter)
    sql = f"{_UNSEEN_PROMPTS} {within} AND p.id IN ({_marks(len(prompt_ids))})"
    rows = _run(sql, [voter.study_id, voter.person_id, voter.pk, *topics, *prompt_ids])
    return {prompt_id for (prompt_id,) in rows}


def find_least_seen_prompts(voter: Voter, *, limit: int) -> list[Row]:
    """Each prompt's id and how often it was dealt. Takes the place of the search above once all have been seen."""
    within, topics = _within_limits(voter)
    sql = f"""
        SELECT e.prompt_id, e.times
        FROM voting_exposure e
        JOIN studies_prompt p ON p.id = e.prompt_id
        WHERE e.voter_id = %s AND p.is_dealable AND COALESCE(e.spent_at_pairs_revision, -1) <> %s {within}
        ORDER BY e.times, e.last_at
        LIMIT {limit:d}"""
    return _run(sql, [voter.pk, voter.study.pairs_revision, *topics])


def find_usable_answers(prompt_ids: list[int], models: Collection[int] = ()) -> list[UsableAnswer]:
    """Those of contestants in play, and of `models`. In the ORM, PostgreSQL would plan the join afresh each time."""
    wanted = "c.retired_at IS NULL AND c.owner_id IS NULL"
    if models:
        wanted += f" OR c.id IN ({_marks(len(models))})"
    return _usable_answers(f"a.prompt_id IN ({_marks(len(prompt_ids))}) AND ({wanted})", [*prompt_ids, *models])


def read_usable_answers(answer_ids: list[int]) -> list[UsableAnswer]:
    return _usable_answers(f"a.id IN ({_marks(len(answer_ids))})", answer_ids)


def find_answer_ids(prompt_id: int) -> dict[int, int]:
    """Of its usable answers, by contestant in play. It reads no reply, since there may be hundreds."""
    sql = """
        SELECT a.contestant_id, a.id
        FROM studies_answer a
        JOIN studies_contestant c ON c.id = a.contestant_id
        WHERE a.prompt_id = %s AND a.usable_turns > 0 AND c.retired_at IS NULL AND c.owner_id IS NULL"""
    return dict(_run(sql, [prompt_id]))


def _usable_answers(condition: str, values: list[int]) -> list[UsableAnswer]:
    sql = f"""
        SELECT a.id, a.prompt_id, a.contestant_id, r.length
        FROM studies_answer a
        JOIN studies_contestant c ON c.id = a.contestant_id
        JOIN studies_reply r ON r.answer_id = a.id AND r.turn <= a.usable_turns
        WHERE {condition}
        ORDER BY a.id, r.turn"""
    answers: list[UsableAnswer] = []
    for answer_id, prompt_id, contestant_id, length in _run(sql, values):
        if answers and answers[-1].id == answer_id:
            answers[-1].lengths.append(length)
        else:
            answers.append(UsableAnswer(answer_id, prompt_id, contestant_id, [length]))
    return answers


def read_usable_texts(answer_ids: list[int]) -> list[Row]:
    """The answer's id and the message of each reply, turn by turn."""
    sql = f"""
        SELECT r.answer_id, r.text, r.tool_calls
        FROM studies_reply r
        JOIN studies_answer a ON a.id = r.answer_id AND r.turn <= a.usable_turns
        WHERE r.answer_id IN ({_marks(len(answer_ids))})
        ORDER BY r.turn"""
    return [(answer_id, _as_message(text, calls)) for answer_id, text, calls in _run(sql, answer_ids)]


def find_dealt_answers(voter: Voter, prompt_ids: list[int]) -> list[Row]:
    """The two answers' ids from each of the voter's ballots. The ORM would prepare each id of the list in turn."""
    sql = f"""
        SELECT left_id, right_id
        FROM voting_ballot
        WHERE voter_id = %s AND prompt_id IN ({_marks(len(prompt_ids))}) AND state <> 'withdrawn'"""
    return _run(sql, [voter.pk, *prompt_ids])


def count_answers(prompt_id: int) -> int:
    """With those that cannot be dealt, so that an index alone can tell."""
    return _run("SELECT COUNT(*) FROM studies_answer WHERE prompt_id = %s", [prompt_id])[0][0]


def read_pairing(voter: Voter) -> tuple[dict[str, int], dict[str, Any], int]:
    """The voter's tally and priorities, either of which may be missing, and how many models are in play.

    Three tables in one exchange.
    """
    sql = """
        SELECT (SELECT counts FROM voting_pairtally WHERE voter_id = %s),
               (SELECT weights FROM voting_pairpriorities WHERE voter_id = %s),
               (SELECT COUNT(*) FROM studies_contestant
                WHERE study_id = %s AND retired_at IS NULL AND owner_id IS NULL)"""
    tally, priorities, models = _run(sql, [voter.pk, voter.pk, voter.study_id])[0]
    return json.loads(tally or "{}"), json.loads(priorities or "{}"), models


def read_prompt(prompt_id: int) -> tuple[Prompt, NamedTopic | None]:
    """With its topic, which the ballot offers to stop."""
    sql = f"""
        SELECT {_columns(Prompt, "p")}, t.id, t.name
        FROM studies_prompt p
        LEFT JOIN studies_topic t ON t.id = {_TOPIC}
        WHERE p.id = %s"""
    cells = iter(_run(sql, [prompt_id])[0])
    prompt = _build(Prompt, cells)
    return prompt, NamedTopic.of(prompt.topic_id, *cells)


def store_ballot(ballot: Ballot, tally: dict[str, int]) -> None:
    """Insert the ballot, and count its pair and its prompt. The ORM cannot add to a count in an upsert."""
    save_tally = """
        INSERT INTO voting_pairtally (voter_id, counts) VALUES (%s, %s)
        ON CONFLICT (voter_id) DO UPDATE SET counts = excluded.counts"""
    count_exposure = """
        INSERT INTO voting_exposure (voter_id, prompt_id, times, last_at) VALUES (%s, %s, 1, %s)
        ON CONFLICT (voter_id, prompt_id) DO UPDATE SET times = voting_exposure.times + 1, last_at = excluded.last_at"""
    columns = {
        "id": ballot.pk,
        "voter_id": ballot.voter_id,
        "prompt_id": ballot.prompt_id,
        "left_id": ballot.left_id,
        "right_id": ballot.right_id,
        "turns": ballot.turns,
        "kind": ballot.kind,
        "state": ballot.state,
        "dealt_at": ballot.dealt_at,
        "words": ballot.words,
        "length_percentile": ballot.length_percentile,
        "usual_style_gap": ballot.usual_style_gap,
    }
    insert = f"INSERT INTO voting_ballot ({', '.join(columns)}) VALUES ({_marks(len(columns))})"
    _write_together(
        (save_tally, [ballot.voter_id, json.dumps(tally)]),
        (count_exposure, [ballot.voter_id, ballot.prompt_id, ballot.dealt_at]),
        (insert, list(columns.values())),
    )
    ballot._state.adding = False


# Showing


def read_replies(ballot: Ballot) -> list[Row]:
    """The answer's id, the turn, the status and the message of each reply on the ballot."""
    sql = """
        SELECT answer_id, turn, status, text, tool_calls
        FROM studies_reply
        WHERE answer_id IN (%s, %s) AND turn <= %s"""
    rows = _run(sql, [ballot.left_id, ballot.right_id, ballot.turns])
    return [(answer_id, turn, status, _as_message(text, calls)) for answer_id, turn, status, text, calls in rows]


def _as_message(text: str, tool_calls: str | None) -> Message:
    return Message.from_stored("assistant", text, json.loads(tool_calls) if tool_calls else None)


def read_contestant_names(study_id: int) -> list[Row]:
    """Each contestant's name and model id. Never cached: a new name must be masked at once, in every process."""
    return _run("SELECT name, model_id FROM studies_contestant WHERE study_id = %s ORDER BY id", [study_id])


# Running


def _run(sql: str, parameters: Sequence[Any]) -> list[Row]:
    """The rows, if the statement gives any. JSON columns come back as text."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "sqlite":
        with database.cursor() as cursor:
            return cursor.execute(sql, [_for_sqlite(value) for value in parameters]).fetchall()
    # Planning these costs PostgreSQL more than running them, and Django's own cursors never prepare a statement.
    database.ensure_connection()
    with database.wrap_database_errors, psycopg.Cursor(database.connection) as prepared:
        prepared.execute(sql, parameters)
        gives_rows = prepared.pgresult and prepared.pgresult.nfields
        return prepared.fetchall() if gives_rows else []


def _write_together(*statements: Statement) -> list[Row]:
    """On PostgreSQL in one exchange, so no write may depend on another. Returns the rows of the last."""
    *first, (last_sql, last_parameters) = statements
    if connection.vendor == "sqlite":
        for sql, parameters in first:
            _run(sql, parameters)
        return _run(last_sql, last_parameters)
    clauses = []
    all_parameters: list[Any] = []
    for number, (sql, parameters) in enumerate(first):
        clauses.append(f"write_{number} AS ({sql})")
        all_parameters += parameters
    return _run(f"WITH {', '.join(clauses)} {last_sql}", [*all_parameters, *last_parameters])


@cache
def _columns(model: type[Model], alias: str = "") -> str:
    table = alias or model._meta.db_table
    return ", ".join(f'{table}."{field.column}"' for field in model._meta.concrete_fields)


def _build(model: type[M], cells: Iterator[Any]) -> M:
    """An instance from the next cells of a row that was selected with `_columns(model)`."""
    database = connections[DEFAULT_DB_ALIAS]
    values = []
    for column, converters in _converters(model):
        value = next(cells)
        for convert in converters:
            value = convert(value, column, database)
        values.append(value)
    return model.from_db(DEFAULT_DB_ALIAS, (), values)


@cache
def _converters(model: type[Model]) -> list[tuple[Col, list[Callable[..., Any]]]]:
    """Django's own, which turn what the database gives into dates, JSON and the like."""
    database = connections[DEFAULT_DB_ALIAS]
    columns = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    return [(each, database.ops.get_db_converters(each) + each.get_db_converters(database)) for each in columns]


def _marks(count: int) -> str:
    return ", ".join(["%s"] * count)


def _in_utc(moment: datetime) -> datetime:
    """SQLite stores no zone."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _for_sqlite(value: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value.hex if isinstance(value, UUID) else value
