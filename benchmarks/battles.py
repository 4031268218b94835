"""Own tasks under load: many battles at once, and one battle beside a bulk run.

    python -m benchmarks.battles [--battles 40] [--postgres]

Palate runs in its real processes, and the models are a fake provider on loopback.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from providers.client import complete
from providers.conversations import Conversation
from scenes.installation import Installation
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.services import Postgres, wait_until

ANSWER = "Marker and some **bold** words in a sentence that goes on.\n\n- One item\n- Another item here\n\n" * 8
MODELS = {"quick": Behaviour(ANSWER, token_delay=0.01), "slow": Behaviour(ANSWER, token_delay=0.03)}
POLL_SECONDS = 0.5  # As the page does.
BULK_PROMPTS = 3000
BULK_CONCURRENCY = 16

SET_UP = """
import json
from django.test import Client
from accounts.people import add_person
from accounts.tokens import issue_token
from studies.models import Endpoint
Endpoint.objects.update(concurrency={concurrency})
members = []
for number in range({members}):
    person = add_person(email=f"member{{number}}@example.org", role="member")[0]
    client = Client()
    client.force_login(person)
    members.append([issue_token(person, name="benchmark"), client.cookies.output(["none"], "", ";").strip()])
print(json.dumps(members))
"""


def battle(palate, member, poll_seconds):
    """Start a task, watch it as the page does, and vote. Any error ends the benchmark."""
    token, cookie = member
    started = time.monotonic()
    ballot = palate.api("POST", "/studies/demo/tasks", token, {"prompt": "Draft a note"})["id"]
    poll = urllib.request.Request(
        f"{palate.url}/ballots/{ballot}/live/?round=1&since=0", headers={"Cookie": cookie, "HX-Request": "true"}
    )
    first_text, polls, status = None, [], 200
    while status == 200:
        time.sleep(poll_seconds)
        asked = time.monotonic()
        with urllib.request.urlopen(poll, timeout=60) as reply:
            status, page = reply.status, reply.read().decode()
        polls.append(time.monotonic() - asked)
        if first_text is None and "Marker" in page:
            first_text = time.monotonic() - started
    ready = time.monotonic() - started
    seen = palate.api("GET", f"/ballots/{ballot}", token)
    assert seen["left"] == seen["right"] == ANSWER.strip(), seen
    palate.api("POST", f"/ballots/{ballot}/vote", token, {"choice": "left"})
    return {"first text": first_text, "ready": ready, "slowest poll": max(polls)}


def battle_and_ranking(palate, member):
    def votes():
        return palate.api("GET", "/studies/demo/rankings/me", member[0])["votes"]

    before = votes()
    times = battle(palate, member, 0.1)
    voted = time.monotonic()
    wait_until(lambda: votes() > before, seconds=60, what="the ranking")
    return times | {"vote to ranking": time.monotonic() - voted}


def direct_call(provider):
    started = time.monotonic()
    assert complete(provider.target("slow"), Conversation.from_question("Draft a note")).text
    return {"ready": time.monotonic() - started}


def at_once(count, action):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(action, range(count)))


def report(title, runs):
    columns = {name: [run[name] for run in runs] for name in runs[0]}
    figures = (f"{name} {statistics.median(times):.2f} ({max(times):.2f})" for name, times in columns.items())
    print(f"{title:<32}{'; '.join(figures)}; load {os.getloadavg()[0]:.1f}", flush=True)


def set_up(palate, provider, members):
    for name in MODELS:
        palate.run("addmodel", name, "--study", "demo", "--url", provider.base_url, "--model", name)
    rows = (json.dumps({"prompt": f"Simulated question {number}"}) for number in range(BULK_PROMPTS))
    (palate.folder / "prompts.jsonl").write_text("\n".join(rows))
    palate.run("import", "prompts.jsonl", "--study", "demo")
    script = SET_UP.format(members=members, concurrency=BULK_CONCURRENCY)
    return json.loads(palate.run("shell", "-c", script).stdout.splitlines()[-1])


def measure(palate, provider, battles, repeats):
    members = set_up(palate, provider, battles + 1)
    palate.serve()
    probe = members.pop()
    battle_and_ranking(palate, probe)  # Warms up, and proves both models, so that their text is shown live.
    direct_call(provider)

    print("Seconds: median (worst)")
    report(f"{battles} direct calls, no Palate", at_once(battles, lambda _: direct_call(provider)))
    report("1 battle", [battle(palate, probe, POLL_SECONDS)])
    report(f"{battles} battles at once", at_once(battles, lambda n: battle(palate, members[n], POLL_SECONDS)))

    time.sleep(3)  # For the ranking of those votes.
    report("1 battle, nothing else", [battle_and_ranking(palate, probe) for _ in range(repeats)])
    before = len(provider.requests)
    bulk = palate.start("generate", "generate", "--study", "demo", "--yes")
    wait_until(lambda: len(provider.requests) > before + 2 * BULK_CONCURRENCY, seconds=120, what="the bulk run")
    before = len(provider.requests)
    report("1 battle, beside a bulk run", [battle_and_ranking(palate, probe) for _ in range(repeats)])
    assert bulk.poll() is None, "the bulk run ended too soon"
    print(f"The bulk run made {len(provider.requests) - before - 2 * repeats} calls meanwhile.")
    assert "Traceback" not in palate.log, palate.log


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=40)
    parser.add_argument("--repeats", type=int, default=6)
    parser.add_argument("--postgres", action="store_true", help="use PostgreSQL, Redis and gunicorn")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(Postgres()).url if options.postgres else None
        provider = stack.enter_context(FakeProvider(MODELS))
        palate = stack.enter_context(Installation(folder, postgres_url=url))
        measure(palate, provider, options.battles, options.repeats)


if __name__ == "__main__":
    main()
