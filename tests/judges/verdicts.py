"""Votes and verdicts, spelled as a letter each."""

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, PromptRow, VoteRow, Winner
from scenes.making import MODELS

BASE, RIVAL, THIRD = MODELS


def add_votes(study, voter, model, outcomes, *, by_judge=True, dimension=""):
    """`model` wins, ties or loses against BASE on each prompt in turn, and changes sides each time."""
    votes = []
    for number, outcome in enumerate(outcomes):
        is_left = number % 2 == 0
        winner = Winner.TIE if outcome == "T" else Winner("model_a" if (outcome == "W") == is_left else "model_b")
        sides = (model, BASE) if is_left else (BASE, model)
        key, prompt = f"{voter}/{model}/{dimension}/{number}", PromptRow(turns=(f"Question {number}?",))
        votes.append(VoteRow(*sides, winner, key, "", voter, by_judge, prompt, dimension=dimension))
    store_bundle(study, Bundle(votes=votes), name="votes")
    study.refresh_from_db()
