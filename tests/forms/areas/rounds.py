"""Rounds."""

from scenes.making import MODELS, add_answers, run_jobs, vote_for
from tests.forms.sendings import Send, sends, to

ONLY_READ = {"round", "round_progress"}


def add_round(scene, **fields):
    present, challenger = (scene.study.contestants.get(name=name) for name in MODELS[:2])
    round_ = scene.study.rounds.create(challenger=challenger, **fields)
    round_.matchups.create(person=scene.member, present=present, votes_asked=4)
    return round_


def add_challenger(scene):
    """To a study that has a ranking, and so gives people a model."""
    add_answers(scene.study, range(5), MODELS)
    vote_for(scene.admin, scene.study, MODELS, times=10)
    run_jobs(queues=["rankings"])
    return scene.live[0]


@sends("challenge")
def challenge(scene):
    return Send({"model": add_challenger(scene).pk})


@sends("api:start_challenge")
def challenge_by_name(scene):
    return Send({"model": add_challenger(scene).name})


@sends("end_round", "cancel_round", "api:end_round", "api:cancel_round")
def stop_round(scene):
    return to(add_round(scene, state="voting"))


@sends("resume_round", "api:resume_round")
def resume_round(scene):
    return to(add_round(scene, state="judging", problem="The run was cancelled."))
