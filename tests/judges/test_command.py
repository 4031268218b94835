import io
import json

import pytest
from django.core.management import CommandError, call_command

from scenes.making import MODELS, make_study, run_jobs
from scenes.providers.fake import Behaviour
from tests.judges.scenes import by_length

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def judge(monkeypatch, provider):
    """Runs `palate judge`, with its job done in this process."""

    def work(job, **_):
        run_jobs()
        job.refresh_from_db()

    def command(*arguments):
        out = io.StringIO()
        call_command("judge", "Ref", "--study", "demo", "--json", *arguments, stdout=out, stderr=io.StringIO())
        return json.loads(out.getvalue())

    make_study(prompts=1)
    provider.models["fake"] = Behaviour(by_length)
    monkeypatch.setattr("palate.management.commands.judge.wait_for", work)
    return command


def test_the_command_defines_a_judge_and_can_be_run_again(judge, provider):
    definition = ("--url", provider.base_url, "--model", "fake", "--prefer", "Length: concise", "--yes")
    outcome = {"study": "demo", "judge": "Ref", "verdicts": 2, "ties": 0, "failures": 0, "spent": 0}
    assert judge(*definition, "--baseline", MODELS[0]) == judge(*definition, "--baseline", MODELS[0]) == outcome
    assert judge("--yes")["verdicts"] == 3
    assert len(provider.requests) == 6
    with pytest.raises(CommandError, match="set up differently"):
        judge(*definition, "--temperature", "1")


def test_the_command_names_what_is_wrong_and_spends_nothing_unasked(judge, provider):
    with pytest.raises(CommandError, match="--url and --model"):
        judge()
    with pytest.raises(CommandError, match="no model 'Nobody'"):
        judge("--baseline", "Nobody")
    with pytest.raises(CommandError, match="Pass --yes"):
        judge("--url", provider.base_url, "--model", "fake")
    assert not provider.requests
