"""What benchmarks.big_studies runs inside an installation: its simulated studies, and the timing of the dealer."""

import json
import random
import statistics
import time
from pathlib import Path
from unittest.mock import patch

from django.db import transaction
from django.test import Client

from accounts.people import add_person
from benchmarks.crowded_study import fill
from exchange.importing.storing.bulk import insert
from judges.models import Judge, Opinion
from palate.operations.database import prepare_database
from studies.models import Answer, Contestant, Prompt, Reply, Study
from studies.revisions import update_dealable_prompts
from voting.ballots import pairing
from voting.ballots.casting import cast_vote, get_ballot
from voting.ballots.dealing import deal_ballot
from voting.models import PairPriorities, Vote, Voter
from voting.voters import voter_for

FILLER = "A sentence of a simulated answer. " * 28  # About 1 kB.
BIG_STUDY_MODELS = 10
PROMPTS_TO_DEAL = 40


@transaction.atomic
def add_study(slug: str, *, models: int, prompts: int) -> Study:
    """As one import would leave it, in which every model answers every prompt."""
    study = Study.objects.create(slug=slug, name=slug)
    added = {"prompts": prompts, "answers": prompts * models, "models": models}
    batch = study.batches.create(name="Simulated answers", added=added)
    Contestant.objects.bulk_create(
        Contestant(study=study, batch=batch, name=f"Model {number}", key=f"model {number}", position=number)
        for number in range(models)
    )
    Prompt.objects.bulk_create(Prompt(study=study, batch=batch, turns=[f"Request {n}"]) for n in range(prompts))
    model_ids = list(study.contestants.values_list("pk", flat=True))
    cells = [(prompt, model) for prompt in study.prompts.values_list("pk", flat=True) for model in model_ids]
    insert(Answer, ("prompt", "contestant"), cells, batch=batch.pk, status="complete", usable_turns=1)
    texts = (
        (pk, f"Answer {pk}. {FILLER[: 700 + pk % 250]}") for pk in list(batch.answers.values_list("pk", flat=True))
    )
    replies = ((pk, text, len(text)) for pk, text in texts)
    insert(Reply, ("answer", "text", "length"), replies, turn=1, status="complete")
    update_dealable_prompts(study.pk)
    return study


def fill_two_studies(people: int, answers: int, out: str) -> None:
    """The crowd's, and a big one. Adds an admin's session key to the crowd's JSON file."""
    fill(people, votes=100 * people, out=out)
    add_study("big", models=BIG_STUDY_MODELS, prompts=answers // BIG_STUDY_MODELS)
    client = Client()
    client.force_login(add_person(email="admin@example.org", role="admin")[0])
    keys = json.loads(Path(out).read_text())
    Path(out).write_text(json.dumps(keys | {"admin": client.session.session_key}))


@transaction.atomic
def add_judge() -> None:
    """With a score for each of the big study's answers, and a verdict on each two."""
    study = Study.objects.get(slug="big")
    voter = study.voters.create(kind=Voter.Kind.JUDGE, name="Simulated judge")
    judge = Judge.objects.create(study=study, voter=voter, kind=Judge.Kind.UPLOADED)
    answers = list(Answer.objects.filter(prompt__study=study).order_by("pk").values_list("pk", "prompt", "contestant"))
    insert(Opinion, ("answer",), [(pk,) for pk, _, _ in answers], judge=judge.pk, turns=0, value=0.5)
    verdicts = [
        (str(left[0]), *left, right[0], right[2]) for left, right in zip(answers[::2], answers[1::2], strict=True)
    ]
    names = ("key", "left_answer", "prompt", "left", "right_answer", "right")
    insert(Vote, names, verdicts, study=study.pk, voter=voter.pk, source=Vote.Source.JUDGE, choice="tie")


def time_dealing(sizes: list[int], deals: int) -> None:
    """Prints JSON: by each way of dealing, the median milliseconds of processor time at each size."""
    prepare_database()
    studies = [add_study(f"of-{size}", models=size, prompts=PROMPTS_TO_DEAL) for size in sizes]
    figures = {"A newcomer": _medians(studies, deals, "newcomer", with_priorities=False)}
    figures["With priorities"] = _medians(studies, deals, "regular", with_priorities=True)
    with patch.object(pairing, "MODELS_LISTED", max(sizes)):
        figures["Baseline: listing every pair"] = _medians(studies, 3, "baseline", with_priorities=True)
    print(json.dumps(figures))


def _medians(studies: list[Study], deals: int, name: str, *, with_priorities: bool) -> list[float]:
    """The studies take turns, so that other work on the machine slows all alike."""
    person = add_person(email=f"{name}@example.org")[0]
    for study in studies:
        study.refresh_from_db()
        if with_priorities:
            _give_priorities(voter_for(person, study))
    times: dict[Study, list[float]] = {study: [] for study in studies}
    for _ in range(deals):
        for study in studies:
            voter = voter_for(person, study)
            with transaction.atomic():  # The commit waits for the disk, whatever the size, and would flatter the ratio.
                started = time.thread_time()
                ballot = deal_ballot(voter)
                times[study].append(1000 * (time.thread_time() - started))
            assert ballot
            cast_vote(get_ballot(person, ballot.pk), "tie")
    return [statistics.median(times[study]) for study in studies]


def _give_priorities(voter: Voter) -> None:
    """As the ranking job stores them, with random weights."""
    models = list(voter.study.contestants.order_by("pk").values_list("pk", flat=True))
    pairs = [(one, other) for one in models for other in models if one < other]
    weights = [random.lognormvariate(0, 2) for _ in pairs]
    PairPriorities.objects.create(voter=voter, weights=pairing.pack_priorities(pairs, weights))
