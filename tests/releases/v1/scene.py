"""Fills an empty installation with simulated data, and prints what opens it. See ../README.md.

This runs against the release's checkout, so its imports are the release's and must never follow a move.
"""

import json
import random
from datetime import UTC, datetime

import django

django.setup()

# ruff: noqa: E402
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile

from accounts.models import Group
from accounts.tokens import issue_token
from exchange.readers.records import AnswerRow, Bundle, PromptRow, VoteRow, Winner
from exchange.storing.bundles import store_bundle
from exchange.uploads.files import keep
from jobs.models import Heartbeat
from palate.database import prepare_database
from rankings.instructions.trials import save_instructions, start_battle
from rankings.sharing.records import request_freeze
from studies.endpoints import add_live_model
from studies.generation.runs import start_run
from studies.models import Endpoint, Study
from tests.judges.scenes import by_length
from tests.judges.scenes import run as run_judge
from tests.making import make_person, next_ballot, run_jobs, signed_in, vote_for
from tests.providers.fake import Behaviour, FakeProvider
from voting.casting import cast_vote, get_ballot, undo_vote
from voting.judges.profiles import add_dimension, add_profile, add_variant
from voting.judges.roster import add_judge
from voting.own_tasks import start_task
from voting.voters import voter_for

PASSWORD = "a simulated password"
KEY = "simulated-provider-key"
HEADER = "simulated-header-value"
PRIVATE = "xylophonic"  # In the private task, its answers and its comment, and nowhere else.
ANSWERS = {
    "Terse": "Done, for {}.",
    "Listy": "**Steps** for {}:\n\n- Read it\n- Mend it",
    "Wordy": "On {}, there is a good deal to say, so here it is at some length – naïvely, 丁寧に.",
}
TOPICS = ("Letters", "Code", "Planning")


def add_people():
    support = Group.objects.create(name="Simulated support")
    legal = Group.objects.create(name="Simulated legal")
    people = {
        "admin": make_person("admin", "admin"),
        "manager": make_person("manager", "manager", group=support),
        "member": make_person("member", group=support),
        "colleague": make_person("colleague", group=support),
        "outsider": make_person("outsider", group=legal),
    }
    people["manager"].managed_groups.add(support)
    people["member"].set_password(PASSWORD)
    people["member"].save()
    return people


def import_prompts_and_votes(study):
    prompts = []
    for number in range(12):
        turns = [f"Simulated question {number}?"]
        if number == 0:
            turns.append("And then?")
        prompts.append(PromptRow(f"q{number}", tuple(turns), topic=TOPICS[number % 3]))
    answers = []
    for prompt in prompts:
        for size, (model, text) in enumerate(ANSWERS.items(), 1):
            replies = (text.format(prompt.prompt_id),) * len(prompt.turns)
            answers.append(AnswerRow(prompt, model, replies, where="", latency_ms=400 * size, cost=0.001 * size))
    votes = []
    chance = random.Random(0)
    for number in range(120):
        voter = number % 6
        a, b = chance.sample(range(3), 2)
        liked = Winner.MODEL_A if (a < b) == (voter < 4) else Winner.MODEL_B
        [winner] = chance.choices([liked, Winner.TIE, Winner.MODEL_A], [8, 1, 1])
        prompt = chance.choice(prompts)
        names = list(ANSWERS)
        fields = {"key": f"v{number}", "where": "", "voter": f"Simulated voter {voter}", "turn": len(prompt.turns)}
        votes.append(VoteRow(names[a], names[b], winner, prompt=prompt, **fields))
    store_bundle(study, Bundle(prompts=prompts, answers=answers, votes=votes), name="Simulated votes")


def add_live(study, provider, name):
    secrets = {"key": KEY, "headers": {"X-Team": HEADER}}
    prices = {"input_price": 1.0, "output_price": 2.0}
    return add_live_model(study, name, base_url=provider.base_url, model_id="live", **secrets, **prices)


def answer(messages):
    if PRIVATE in messages[-1]["content"]:
        return f"A {PRIVATE} answer."
    return "Briefly." if messages[0]["role"] == "system" else "A simulated answer of middling length."


def cast_votes(study, people):
    order = ["Live", "Terse", "Live (concise)", "Listy", "Wordy"]
    vote_for(people["member"], study, order, times=20)
    vote_for(people["colleague"], study, order[::-1], times=20)
    outsider = people["outsider"]
    for choice in ("tie", "both_bad", "skip", "left"):
        ballot = next_ballot(outsider, study)
        cast_vote(ballot, choice, reasons=["tone"], comment="A simulated comment.")
    next_ballot(people["colleague"], study)  # Dealt, and left open.


def vote_on_battle(person, ballot, **fields):
    run_jobs()
    cast_vote(get_ballot(person, ballot.pk), "left", **fields)


def fill_main_study(people, provider):
    study = Study.objects.create(slug="simulated", name="Simulated study", reveal="after_vote")
    import_prompts_and_votes(study)
    live = add_live(study, provider, "Live")
    add_dimension(study, "Layout", [("prose", "Write prose."), ("lists", "Write lists.")])
    add_variant(live, add_profile(study, ["Length: concise"]), by=people["admin"])
    start_run(study)
    run_jobs()
    cast_votes(study, people)
    run_judge(add_judge(study, "Referee", "language", by=None, endpoint=live.endpoint, model_id="referee"))
    return study


def add_waiting_study(people, provider):
    """Blind until it closes, with a vote taken back, an upload, and a job that has yet to call its model."""
    study = Study.objects.create(slug="waiting", name="Simulated study with a waiting job")
    prompt = PromptRow("q", ("A simulated question that waits?",))
    answers = [AnswerRow(prompt, model, (text.format("q"),), where="") for model, text in ANSWERS.items()]
    store_bundle(study, Bundle(answers=answers), name="Simulated answers")
    ballot = next_ballot(people["member"], study)
    cast_vote(ballot, "left")
    undo_vote(get_ballot(people["member"], ballot.pk))
    keep(study, [ContentFile(b"prompt\nSimulated?\n", name="prompts.csv")], {}, by=people["admin"])
    add_live(study, provider, "Live")
    run_jobs()
    return start_run(study)


def fill(provider):
    people = add_people()
    member = people["member"]
    study = fill_main_study(people, provider)
    voter = voter_for(member, study)

    task = start_task(voter, f"A simulated {PRIVATE} task.")
    vote_on_battle(member, task, comment=f"A {PRIVATE} comment.")
    instructions = save_instructions(voter, "Be brief. These instructions are simulated.")
    vote_on_battle(member, start_battle(voter, study.contestants.get(name="Live"), instructions))
    run_jobs()

    team_report = request_freeze(study, None, by=people["manager"])
    own_report = request_freeze(study, voter, by=member)
    run_jobs()
    # So that the frozen figures are not today's.
    vote_for(member, study, ["Wordy", "Listy", "Live", "Terse", "Live (concise)"], times=3)
    run_jobs()

    job = add_waiting_study(people, provider)
    session = signed_in(member).session.session_key
    Session.objects.update(expire_date=datetime(2999, 1, 1, tzinfo=UTC))
    Heartbeat.objects.all().delete()  # They name the machine.
    Endpoint.objects.update(base_url="http://provider.invalid/v1")
    return {
        "tokens": {name: issue_token(person, name="Simulated script") for name, person in people.items()},
        "password": PASSWORD,
        "session": session,
        "provider_key": KEY,
        "provider_header": HEADER,
        "private_word": PRIVATE,
        "private_ballot": str(task.pk),
        "private_prompt": task.prompt_id,
        "member_voter": voter.pk,
        "team_report": team_report.pk,
        "own_report": own_report.pk,
        "waiting_job": job.pk,
    }


if __name__ == "__main__":
    prepare_database()
    with FakeProvider({"live": Behaviour(answer), "referee": Behaviour(by_length)}, api_key=KEY) as provider:
        print(json.dumps(fill(provider)))
