"""Fill an installation with a simulated study whose stored votes were cast by the very people who go on voting."""

import json
import uuid
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import Model
from django.test import Client
from scipy.special import expit

from accounts.people import add_person
from accounts.tokens import issue_token
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from palate.example.texts import load_example
from palate.operations.database import prepare_database
from studies.models import Answer, Study
from studies.revisions import mark_changed
from voting.models import Ballot, Exposure, Vote, Voter
from voting.sittings import VOTES_A_SITTING
from voting.voters import voter_for

MODELS = 10
PROMPTS = 1000


def fill(people: int, votes: int, out: str) -> None:
    """Writes each person's session key, and one API token, to the JSON file `out`."""
    prepare_database()
    study = Study.objects.create(slug="crowd", name="Simulated crowd")
    store_bundle(study, Bundle(answers=_answers()), name="Simulated answers")
    answers = Answer.objects.order_by("prompt", "contestant").values_list("pk", "prompt", "contestant")
    grid = np.array(answers).reshape(PROMPTS, MODELS, 3)
    random = np.random.default_rng(0)
    team, sessions = random.normal(0, 0.6, MODELS), []
    for number in range(people):
        person = add_person(email=f"simulated-{number}@example.org")[0]
        with transaction.atomic(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                cursor.execute("SET LOCAL session_replication_role = replica")  # Skips six million checks of keys.
            count = votes // people + number % VOTES_A_SITTING - VOTES_A_SITTING // 2  # Or all would pause at once.
            _vote(study, voter_for(person, study).pk, grid, team + random.normal(0, 0.6, MODELS), count, random)
        client = Client()
        client.force_login(person)
        sessions.append(client.session.session_key)
    mark_changed(study.pk)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "SELECT 1")  # As autovacuum would.
    Path(out).write_text(json.dumps({"sessions": sessions, "token": issue_token(person, name="Benchmark")}))


def _answers() -> list[AnswerRow]:
    """The example's Markdown, about 1 kB each, and all different so that no cache can help."""
    example = load_example()
    texts = [replies[0] for by_prompt in example.answers.values() for replies in by_prompt.values()]
    return [
        AnswerRow(
            PromptRow(
                str(prompt),
                (f"Request {prompt}. {example.prompts[prompt % 24].turns[0]}",),
                topic=f"Topic {prompt % 4}",
            ),
            f"Simulated model {model}",
            (
                "\n\n".join(
                    [f"On {prompt}.{model}:", *(texts[(prompt + 9 * model + n) % len(texts)] for n in range(3))]
                ),
            ),
            where="",
        )
        for prompt in range(PROMPTS)
        for model in range(MODELS)
    ]


def _vote(
    study: Study, voter: int, grid: np.ndarray, taste: np.ndarray, count: int, random: np.random.Generator
) -> None:
    """As dealing would have left things: round after round of the prompts, and no pair twice."""
    pairs = random.permuted(np.array(list(combinations(range(MODELS), 2))), axis=1)
    prompts = np.resize(random.permutation(PROMPTS), count)
    a, b = pairs[(random.integers(len(pairs), size=PROMPTS)[prompts] + np.arange(count) // PROMPTS) % len(pairs)].T
    (left, prompt, left_model), (right, _, right_model) = grid[prompts, a].T.tolist(), grid[prompts, b].T.tolist()
    ids = [uuid.UUID(bytes=random.bytes(16)).hex for _ in range(count)]
    _insert(Ballot(voter_id=voter, state="voted"), id=ids, prompt_id=prompt, left_id=left, right_id=right)
    _insert(
        Vote(study=study, voter_id=voter, source="person", seconds=20),
        key=ids,
        ballot_id=ids,
        prompt_id=prompt,
        left_id=left_model,
        right_id=right_model,
        left_answer_id=left,
        right_answer_id=right,
        choice=np.where(random.random(count) < expit(taste[a] - taste[b]), "left", "right").tolist(),
    )
    Voter.objects.filter(pk=voter).update(votes_cast=count)
    seen, times = np.unique(prompt, return_counts=True)
    _insert(Exposure(voter_id=voter), prompt_id=seen.tolist(), times=times.tolist())


def _insert(template: Model, **columns: list[Any]) -> None:
    """Rows like `template` but for `columns`. Many times quicker than making a million objects."""
    fields = [
        field for field in template._meta.concrete_fields if field.attname not in columns and not field.primary_key
    ]
    fixed = [field.get_db_prep_save(getattr(template, field.attname), connection) for field in fields]
    names = [connection.ops.quote_name(name) for name in (*columns, *(field.column for field in fields))]
    target, rows = (
        f"{template._meta.db_table} ({', '.join(names)})",
        [[*row, *fixed] for row in zip(*columns.values(), strict=True)],
    )
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})", rows)
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
