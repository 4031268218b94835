import json
import subprocess
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from scenes.providers.fake import Behaviour, FakeProvider
from scenes.services import wait_until
from scenes.workplace import list_prompt_lines
from studies.models import Contestant, Endpoint, Study
from tests.studies.answering.scenes import prompt_set, serve

STORED = """
import json; from studies.models import Reply
rows = Reply.objects.values_list("answer__contestant__name", "answer__prompt__turns", "status", "text")
print(json.dumps([[model, turns[0], status, text] for model, turns, status, text in rows]))
"""
# The fault run waits the real 20 seconds for this.
LAPSE_LEASES = """
from django.utils import timezone
from jobs.models import Job
Job.objects.update(lease_until=timezone.now())
"""
QUEUE_A_RUN = """
from palate.operations.database import prepare_database; prepare_database()
from jobs.broker import declare_queues; declare_queues()
from studies.live.endpoints import add_live_model
from studies.answering.runs import start_run
from studies.models import Study
study = Study.objects.create(slug="set")
for number in range(100):
    study.prompts.create(turns=[f"Question {{number}}?"])
for name in "ab":
    add_live_model(study, name, base_url="{url}", model_id=name)
start_run(study)
"""


def stored(palate, *, then=""):
    return json.loads(palate.run("shell", "--verbosity", 0, "-c", STORED + then).stdout)


def test_addmodel_creates_the_study_shares_the_endpoint_and_makes_no_call(db, provider):
    common = ["--study", "new", "--url", provider.base_url, "--model", "fake", "--key-env", "SOME_KEY"]
    call_command("addmodel", "Plain", *common)
    call_command("addmodel", "Terse", *common, "--system-prompt", "Be brief.", "--temperature", "0")
    assert [(each.system_prompt, each.settings) for each in Contestant.objects.all()] == [
        ("", {}),
        ("Be brief.", {"temperature": 0}),
    ]
    assert (Endpoint.objects.count(), provider.requests) == (1, [])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--url", "localhost:8080"], "must start with http"),
        (["--key-env", "PALATE_SECRET_KEY"], "Palate's own"),
        (["--temperature", "nan"], "from 0 to 2"),
        (["--input-price", "1"], "both"),
        (["--concurrency", "0"], "1 to 64"),
        (["--extra-body", "[1]"], "JSON object"),
    ],
)
def test_addmodel_refuses_bad_input_whole(db, provider, flags, words):
    with pytest.raises(CommandError, match=words):
        call_command("addmodel", "M", "--study", "new", "--url", provider.base_url, "--model", "m", *flags)
    assert not Study.objects.exists()


def test_generate_with_no_terminal_says_to_pass_yes(db, provider):
    serve(prompt_set(2), provider)
    with pytest.raises(CommandError, match="Pass --yes"):
        call_command("generate", "--study", "set")
    assert not provider.requests


@pytest.mark.long_journey
def test_a_run_survives_the_killing_of_its_worker_and_asks_for_no_stored_answer_again(palate):
    with FakeProvider({name: Behaviour(first_token_delay=0.1) for name in "ab"}) as provider:
        palate.run("shell", "-c", QUEUE_A_RUN.format(url=provider.base_url))
        worker = palate.start("worker", "worker", "--queues", "bulk")
        wait_until(lambda: len(provider.requests) >= 80, what="the middle of the run")
        worker.kill()
        worker.wait()
        before = {(model, prompt) for model, prompt, _, _ in stored(palate, then=LAPSE_LEASES)}
        assert 60 < len(before) < 200
        if palate.postgres_url:  # On the embedded default, the command starts its own.
            palate.start("worker", "worker", "--queues", "bulk")
        done = palate.run("generate", "--study", "set", "--yes")

    asked = Counter((request.model, request.messages[0]["content"]) for request in provider.requests)
    assert {asked[answer] for answer in before} == {1}
    assert len(asked) == 200 <= asked.total() <= 204  # Only the four calls in flight may be made again.
    assert "already under way" in done.stderr
    assert "200 complete" in done.stdout


@pytest.mark.real_model
def test_two_real_models_answer_ten_prompts(palate, smollm_135m, smollm_360m):
    prompts = palate.folder / "prompts.jsonl"
    prompts.write_text("\n".join(list_prompt_lines(10)), encoding="utf-8")
    palate.run("import", prompts, "--study", "real")
    for target in (smollm_135m, smollm_360m):
        flags = ["--url", target.base_url, "--model", target.model, "--max-tokens", 16, "--temperature", 0]
        palate.run("addmodel", target.model, "--study", "real", *flags)
    if palate.postgres_url:
        palate.start("worker", "worker")

    done = palate.run("generate", "--study", "real", "--yes", "--json", stdin=subprocess.DEVNULL)

    counts = json.loads(done.stdout)["answers"]
    assert (sum(counts.values()), counts.keys() - {"complete", "truncated"}) == (20, set())
    assert "20/20" in done.stderr
    assert Counter(model for model, _, _, text in stored(palate) if text) == {"smollm-135m": 10, "smollm-360m": 10}
