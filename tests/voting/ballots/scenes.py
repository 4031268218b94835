"""Studies whose texts matter to the dealer, and ways to draw ballots from them."""

from django.db import transaction

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from jobs.queueing import enqueue
from jobs.running import run_job
from rankings.jobs import REFRESH
from scenes.making import MODELS, next_ballot
from voting.ballots.casting import cast_vote
from voting.ballots.dealing import deal_ballot
from voting.voters import voter_for


def store_answers(study, rows):
    batch = store_bundle(study, Bundle(answers=rows), name="answers")
    study.refresh_from_db()
    return batch


def add_task(study, turns, replies, **prompt):
    """`replies` has a tuple for each of MODELS in turn, with a text for each turn that it answered."""
    asked = PromptRow(turns=turns, **prompt)
    return store_answers(study, [AnswerRow(asked, model, own, "") for model, own in zip(MODELS, replies, strict=False)])


def add_tasks(study, topic, count, *, words, models=MODELS):
    """The topic is also each prompt's first word. Each answer has about so many words, and differs from its rivals."""
    rows = []
    for number in range(count):
        asked = PromptRow(turns=(f"{topic} task {number}?",), topic=topic)
        for place, model in enumerate(models):
            text = "Words " * words + "!" * (1 + number + (number + place) % len(models))
            rows.append(AnswerRow(asked, model, (text,), ""))
    return store_answers(study, rows)


def refit(study):
    """The quick ranking job alone."""
    run_job(enqueue(REFRESH, study.pk, study_id=study.pk).pk)
    study.refresh_from_db()
    assert study.snapshots.filter(revision=study.revision).exists()


def vote_in_step(person, study, times):
    """The ranking job runs before each ballot, as it does for anyone who reads before voting."""
    ballots = []
    for _ in range(times):
        refit(study)
        ballots.append(next_ballot(person, study))
        cast_vote(ballots[-1], "tie")
    return ballots


def vote_on_everything(person, study):
    ballots = []
    while ballot := next_ballot(person, study):
        cast_vote(ballot, "tie")
        ballots.append(ballot)
    return ballots


def possible_ballots(person, study, count):
    """The topic and the two models' names of the next ballot, dealt afresh so many times."""
    study.refresh_from_db()
    voter = voter_for(person, study)
    ballots = []
    for _ in range(count):
        with transaction.atomic():
            ballots.append(deal_ballot(voter))
            transaction.set_rollback(True)
    model_of = dict(study.prompts.values_list("answers", "answers__contestant__name"))
    return [(topic_of(each), frozenset((model_of[each.left_id], model_of[each.right_id]))) for each in ballots]


def topic_of(ballot):
    return ballot.prompt.turns[0].split()[0]


def names(ballot):
    return frozenset(side.contestant.name for side in (ballot.left, ballot.right))
