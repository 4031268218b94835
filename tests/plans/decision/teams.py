"""Simulated teams, stored as a study's votes."""

import re
from html import unescape

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, VoteRow, Winner
from scenes.making import run_jobs, signed_in


def store_votes(study, table):
    rows = [
        VoteRow(
            table.models[a],
            table.models[b],
            Winner.MODEL_A if score else Winner.MODEL_B,
            key=f"{len(table)}-{number}",
            where="",
            voter=table.voters[voter],
        )
        for number, (voter, a, b, score) in enumerate(zip(table.voter, table.a, table.b, table.score, strict=True))
    ]
    store_bundle(study, Bundle(votes=rows), name="votes")
    run_jobs()
    study.refresh_from_db()


def page(person, query=""):
    response = signed_in(person).get(f"/studies/demo/team/decision/{query}")
    assert response.status_code == 200
    return " ".join(unescape(re.sub("<[^>]+>", " ", response.text)).split())
