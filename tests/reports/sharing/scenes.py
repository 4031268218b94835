"""Freezing a report, and importing the votes of named voters."""

from hashlib import sha256
from itertools import permutations

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, VoteRow, Winner
from scenes.making import run_jobs, signed_in


def freeze(person, study, path="team"):
    signed_in(person).post(f"/studies/demo/{path}/share/freeze/")
    run_jobs()
    return f"frozen/{study.frozen_reports.latest('pk').pk}/"


def import_votes(study, voters, favourites):
    """Each voter sees every pair on both sides, and prefers the model that comes first. Returns the import."""
    rows = []
    for voter in voters:
        for left, right in permutations(favourites, 2):
            winner = Winner.MODEL_A if favourites.index(left) < favourites.index(right) else Winner.MODEL_B
            key = sha256(f"{voter}/{left}/{right}".encode()).hexdigest()
            rows.append(VoteRow(left, right, winner, key=key, where="", voter=voter))
    stored = store_bundle(study, Bundle(votes=rows), name="votes")
    return study.batches.get(pk=stored.batch_id)
