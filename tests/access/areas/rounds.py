"""Rounds."""

from django.utils import timezone

from scenes.making import MODELS
from tests.access.roles import ADMIN, MANAGERS

ROUTES = {
    "challenge": ADMIN,
    "round": MANAGERS,
    "round_progress": MANAGERS,
    "resume_round": ADMIN,
    "end_round": ADMIN,
    "cancel_round": ADMIN,
    "api:estimate_challenge": ADMIN,
    "api:start_challenge": ADMIN,
    "api:list_rounds": MANAGERS,
    "api:read_round": MANAGERS,
    "api:resume_round": ADMIN,
    "api:end_round": ADMIN,
    "api:cancel_round": ADMIN,
}

BODIES = {"api:start_challenge": {"model": MODELS[1]}}


def furnish(scene):
    """One whose verdicts the scene's jobs work out."""
    present, challenger = (scene.study.contestants.get(name=name) for name in MODELS[:2])
    round_ = scene.study.rounds.create(challenger=challenger, state="deciding", ended_at=timezone.now())
    round_.matchups.create(person=scene.people["member"], present=present)
    for route in ROUTES:
        scene.arguments[f"{route}/pk"] = round_.pk
