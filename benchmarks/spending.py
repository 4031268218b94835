"""The limits on own tasks: the spend cap, a silent provider, and polls of long answers.

    python -m benchmarks.spending [--parts cap polls silence] [--tasks 15] [--silent 130] [--postgres]

Palate runs in its real processes, and the models are fake providers on loopback.
"""

import argparse
import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from scenes.installation import Installation
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.services import Postgres, wait_until

PARTS = ("cap", "polls", "silence")
CAP = 0.20
ROOMY_CAP = 100
CALL_COST = 0.10
REPLY = "Ten words make up this simulated reply to the task."
DEAR = CALL_COST / len(REPLY.split()) * 1e6  # For a million tokens.
USUAL = 15
TASKS_EACH = 26  # To the silent provider.
PARAGRAPH = "Simulated point {}, with some **bold** words and `code` in a sentence that goes on.\n\n- One\n- Two\n\n"
POLL_SECONDS = 0.5  # As the page does.

SET_UP = """
import json
from accounts.people import add_person
from accounts.tokens import issue_token
from studies.contestants import add_contestant
from studies.models import Endpoint, Study
for slug, (url, cap, price) in {studies!r}.items():
    study = Study.objects.create(slug=slug, name=slug, spend_cap=cap)
    endpoint, _ = Endpoint.objects.get_or_create(name=url, base_url=url)
    for name in ("first", "second"):
        add_contestant(study, name, endpoint=endpoint, model_id=name, input_price=0, output_price=price)
    for number in range(20 if slug == "beside-a-run" else 0):
        study.prompts.create(turns=[f"Simulated question {{number}}"])
tokens = []
for number in range({people}):
    person = add_person(email=f"member{{number}}@example.org", role="member")[0]
    tokens.append(issue_token(person, name="benchmark"))
print(json.dumps(tokens))
"""
POLLS = """
import json, time
from unittest.mock import patch
from django.test import Client
from voting.models import Battle
row = Battle.objects.filter(pk={ballot!r})
client = Client(headers={{"HX-Request": "true", "Host": {url!r}.removeprefix("http://")}})
client.force_login(row.get().ballot.voter.person)
left, right = ("".join({paragraph!r}.format(f"{{side}}{{n}}") for n in range({characters} // 50)) for side in "AB")
def poll(length):
    row.update(left_draft=left[:length], right_draft=right[:length])
    started = time.process_time()
    reply = client.get("/ballots/{ballot}/live/?round=1&since=0")
    assert reply.status_code == 200 and len(reply.content) > 4 * length
    return time.process_time() - started
lengths = range({characters} - 8000, {characters} + 1, 400)
poll(100)
times = {{"with no piece cached": [poll(lengths[0])], "in pieces": [poll(length) for length in lengths[1:]]}}
with patch("studies.markdown.drafts.PIECE_CHARS", {characters}):
    times["whole (the baseline)"] = [poll(length) for length in lengths[-3:]]
print(json.dumps(times))
"""
SPENT = """
import json
from studies.live.budget import spent
from studies.models import Study
print(json.dumps({study.slug: spent(study) for study in Study.objects.all()}))
"""


def two_models(behaviour):
    return FakeProvider(dict.fromkeys(("first", "second"), behaviour))


def shell(palate, script):
    return json.loads(palate.run("shell", "-c", script).stdout.splitlines()[-1])


def send(palate, slug, token):
    """The ballot's id, or None if the cap refused the task."""
    status, reply = palate.request("POST", f"/api/v1/studies/{slug}/tasks", token=token, body={"prompt": "A note"})
    assert status == 200 or "spend cap" in str(reply), (status, reply)
    return reply["id"] if status == 200 else None


def task_of(palate, ballot, token):
    return palate.api("GET", f"/ballots/{ballot}", token)["task"]


def seconds_to_end(palate, slug, token, poll_seconds=POLL_SECONDS):
    started = time.monotonic()
    ballot = send(palate, slug, token)
    while ballot and task_of(palate, ballot, token)["status"] == "writing":
        time.sleep(poll_seconds)
    return time.monotonic() - started


def all_at_once(palate, slug, tokens):
    with ThreadPoolExecutor(len(tokens)) as pool:
        return max(pool.map(lambda token: seconds_to_end(palate, slug, token), tokens))


def measure_cap(palate, provider, tokens):
    all_at_once(palate, "one-member", tokens[:1] * len(tokens))
    all_at_once(palate, "many-members", tokens)
    before = len(provider.requests)
    run = palate.start("generate", "generate", "--study", "beside-a-run", "--yes")
    wait_until(lambda: len(provider.requests) > before, seconds=120, what="the run")
    all_at_once(palate, "beside-a-run", tokens)
    run.wait(120)
    spent = shell(palate, SPENT)
    print(f"{len(tokens)} tasks at once, under a cap of ${CAP:.2f}, at ${2 * CALL_COST:.2f} a battle")
    for slug in ("one-member", "many-members", "beside-a-run"):
        print(f"  {slug:<14}spent ${spent[slug]:.2f}, over by ${max(0, spent[slug] - CAP):.2f}")
    print(f"{len(tokens)} first tasks at once, at ${USUAL} for a million tokens")
    for slug in ("no-cap", "roomy-cap"):
        print(f"  {slug:<14}all ready after {all_at_once(palate, slug, tokens):.2f} s", flush=True)


def measure_silence(palate, tokens, quiet, quiet_token, silent, options):
    """In turn with a second installation that has no silent task, so that other load on the host slows both alike."""
    seconds_to_end(quiet, "healthy", quiet_token)
    for each in (TASKS_EACH, 1):
        senders = [tokens[number // each] for number in range(options.silent)]
        sent = [(send(palate, "silent", token), token) for token in senders]
        wait_until(partial(is_settled, palate, silent, sent), seconds=180, what="each task to start or join a line")
        called = silent.active // 2
        print(f"{len(sent)} tasks to a silent provider, from {len(set(senders))} people")
        print(f"  {called} are being called, and {len(sent) - called} say that they wait")
        beside = []
        alone = []
        for _ in range(options.repeats):
            beside.append(seconds_to_end(palate, "healthy", tokens[0], 0.1))
            alone.append(seconds_to_end(quiet, "healthy", quiet_token, 0.1))
        for title, times in {"beside them": beside, "with none": alone}.items():
            print(f"  a healthy task {title:<12}{statistics.median(times):.2f} s (worst {max(times):.2f})", flush=True)
        for ballot, token in reversed(sent):
            palate.api("POST", f"/ballots/{ballot}/stop", token)
        wait_until(lambda: not silent.active, seconds=60, what="the silent calls to end")


def is_settled(palate, silent, sent):
    time.sleep(3)
    told = sum(bool(task_of(palate, *task)["message"]) for task in sent)
    return told + silent.active // 2 == len(sent)


def measure_polls(palate, silent, token, characters):
    """The script writes the drafts itself, so that each poll finds both 400 characters longer."""
    ballot = send(palate, "silent", token)
    times = shell(palate, POLLS.format(ballot=ballot, characters=characters, paragraph=PARAGRAPH, url=palate.url))
    palate.api("POST", f"/ballots/{ballot}/stop", token)
    wait_until(lambda: not silent.active, seconds=60, what="the silent calls to end")
    print(f"Processor time for a poll of two answers of {characters:,} characters")
    for title, seconds in times.items():
        print(f"  {title:<26}{1000 * statistics.median(seconds):.0f} ms (worst {1000 * max(seconds):.0f})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--tasks", type=int, default=15, help="at once, under a cap")
    parser.add_argument("--reply-seconds", type=float, default=4)
    parser.add_argument("--silent", type=int, default=130, help="tasks to the silent provider")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--characters", type=int, default=115_000)
    parser.add_argument("--postgres", action="store_true", help="use PostgreSQL, Redis and gunicorn")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(Postgres()).url if options.postgres else None
        slow = stack.enter_context(two_models(Behaviour(REPLY, first_token_delay=options.reply_seconds)))
        healthy = stack.enter_context(two_models(Behaviour(REPLY, first_token_delay=1)))
        silent = stack.enter_context(two_models(Behaviour(first_token_delay=600)))
        studies = dict.fromkeys(("one-member", "many-members", "beside-a-run"), (slow.base_url, CAP, DEAR))
        studies["no-cap"] = (slow.base_url, None, USUAL)
        studies["roomy-cap"] = (slow.base_url, ROOMY_CAP, USUAL)
        for slug, provider in {"healthy": healthy, "silent": silent}.items():
            studies[slug] = (provider.base_url, None, USUAL)

        def install(name, people):
            installation = stack.enter_context(Installation(folder / name, postgres_url=url)).serve()
            return installation, shell(installation, SET_UP.format(studies=studies, people=people))

        palate, tokens = install("main", max(options.tasks, options.silent))
        seconds_to_end(palate, "healthy", tokens[0])  # Warms up.
        if "cap" in options.parts:
            measure_cap(palate, slow, tokens[: options.tasks])
        if "polls" in options.parts:
            measure_polls(palate, silent, tokens[0], options.characters)
        if "silence" in options.parts:
            quiet, [quiet_token] = install("quiet", 1)
            measure_silence(palate, tokens, quiet, quiet_token, silent, options)
        assert "Traceback" not in palate.log, palate.log


if __name__ == "__main__":
    main()
