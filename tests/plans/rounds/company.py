"""A small company that has one model, and a challenger for it."""

from accounts.models import Group, Person
from plans.rounds.starting import start_round
from scenes.making import MODELS, add_answers, make_person, make_study, next_ballot, run_jobs, vote_for

OLD = MODELS[0]
NEW = "Novice-2"
FOR_NEW = (NEW, *MODELS)
AGAINST_NEW = (*MODELS, NEW)


def voted_study(voter, *, prompts=8, **fields):
    """In which OLD leads, and so is everyone's present model."""
    study = make_study(prompts=prompts, **fields)
    vote_for(voter, study, MODELS, times=12)
    run_jobs()
    return study


def add_group(name, size):
    group = Group.objects.create(name=name)
    return [make_person(f"{name.lower()}-{number}", group=group) for number in range(size)]


def upload_challenger(study, *, prompts=8):
    add_answers(study, range(prompts), [NEW])
    return study.contestants.get(name=NEW)


def open_round(study, *, prompts=8):
    return start_round(upload_challenger(study, prompts=prompts), by=Person.objects.filter(role="admin").first())


def models_on(ballot):
    return {ballot.left.contestant.name, ballot.right.contestant.name}


def next_models(person, study):
    return models_on(next_ballot(person, study))


def settle(round_):
    """Let the sweeper and a worker take it as far as it goes by itself."""
    for _ in range(4):
        run_jobs()
    round_.refresh_from_db()
    return round_
