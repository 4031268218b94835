import io
import json
from contextlib import nullcontext
from unittest.mock import Mock

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command

from judges.steered.lineup import Offer
from judges.steered.rules import RULES, Written, syllables_per_word
from judges.trust.habits import profile_dimensions
from scenes.making import make_study, run_jobs
from scenes.providers.fake import Behaviour
from steering.folder import digest_of
from studies.contestants import set_retired
from studies.live.versions import edit_live_model
from tests.judges.scenes import judge_at
from voting.blinding.masking import mask_identity

pytestmark = pytest.mark.django_db(transaction=True)

COMMAND = "palate.management.commands.steer"
# Guided is the shortest, and the soup has the simplest words.
TEXTS = {
    "vanilla": "Considerable deliberation is necessary here.",
    "prompted": "Deliberation is necessary.",
    "guided": "Likely so.",
    "soup": "It is so, I think.",
    "tuned": "Likely so.",
}
NAMES = ["vanilla", *(f"{method}/{profile}" for profile in ("concise", "concise+simple") for method in list(TEXTS)[1:])]


@pytest.fixture
def study():
    return make_study(prompts=3, models=["Uploaded"])


@pytest.fixture
def compare(monkeypatch, provider, study):
    """Runs `palate steer compare`, with its jobs done in this process."""

    def work(job, **_):
        run_jobs(queues=[job.queue])
        job.refresh_from_db()

    def command(*arguments):
        out = io.StringIO()
        command.log = io.StringIO()
        options = ("--study", "demo", "--url", provider.base_url, *arguments)
        call_command("steer", *options, stdout=out, stderr=command.log)
        return out.getvalue()

    provider.models = {name: Behaviour(TEXTS[name.partition("/")[0]]) for name in NAMES}
    provider.models["reward/concise"] = Behaviour(score=lambda prompt, answer: -len(answer))
    provider.models["reward/simple"] = Behaviour(score=lambda prompt, answer: -syllables_per_word(answer))
    monkeypatch.setattr(f"{COMMAND}.wait_for", work)
    monkeypatch.setattr(f"{COMMAND}.running_workers", lambda *_, **__: nullcontext())
    offer = Offer(models=NAMES, trained_on=[digest_of("question  0?")])
    monkeypatch.setattr(f"{COMMAND}.ask_offer", lambda endpoint: offer)
    return command


def rates(output, column):
    rows = json.loads(output)
    return {(*row["profiles"], row["method"], row["over"]): row[column]["rate"] for row in rows}


def test_the_table_averages_over_a_profiles_preferences_and_over_the_two_kinds_of_judge(compare, study, provider):
    judge_at(study, provider)  # For "simple", it picks the longer answer.
    output = compare("--judge", "Referee", "--yes", "--json")
    by_reward = rates(output, "reward")
    assert by_reward == rates(output, "rules")
    assert by_reward["concise", "guided", "soup"] == by_reward["concise", "soup", "vanilla"] == 100
    assert by_reward["concise+simple", "guided", "soup"] == by_reward["concise+simple", "guided", "tuned"] == 50
    assert ("concise", "guided", "tuned") not in by_reward
    assert rates(output, "language")["concise+simple", "guided", "vanilla"] == 50
    assert rates(output, "average")["concise+simple", "guided", "vanilla"] == 75
    assert rates(output, "average")["concise", "soup", "vanilla"] is None
    assert rates(compare("--json", "--ties", "no_win"), "reward")["concise+simple", "guided", "tuned"] == 0


def test_a_second_run_calls_nothing_and_prints_the_same(compare, study, provider):
    first = compare("--max-tokens", "50")
    assert "Training used 1 of these 3 prompts" in compare.log.getvalue()
    assert "also picked the training answers" in first
    assert "Language model" not in first
    calls = len(provider.requests)
    assert compare() == first
    assert len(provider.requests) == calls
    assert {request.body["max_tokens"] for request in provider.requests if "chat" in request.path} == {50}
    assert study.contestants.live().count() == len(NAMES) - 1
    assert profile_dimensions(study.contestants.get(name="soup/concise+simple")) == [
        "Length: concise",
        "Expertise: simple",
    ]


def test_a_language_model_is_not_called_unasked(compare, study, provider):
    judge_at(study, provider)
    with pytest.raises(CommandError, match="Pass --yes"):
        compare("--judge", "referee")
    assert not provider.requests_for("referee")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--profile", "blunt"], "does not have blunt. It has: concise, concise\\+simple"),
        (["--profile", "witty"], "no preference 'witty'"),
        (["--judge", "Nobody"], "no language-model judge 'Nobody'"),
        (["--max-tokens", "0"], "oken"),
        (["--concurrency", "0"], "from 1 to 64"),
    ],
)
def test_a_mistake_is_named_and_adds_nothing(compare, study, options, cause):
    with pytest.raises(CommandError, match=cause):
        compare(*options)
    assert (study.contestants.count(), study.judges.count()) == (1, 0)


def test_models_are_never_mixed_with_other_settings_or_brought_back_unasked(compare, study):
    compare("--profile", "concise")
    with pytest.raises(CommandError, match="other settings"):
        compare("--max-tokens", "9")
    set_retired(study.contestants.get(name="soup/concise"), True)
    with pytest.raises(CommandError, match="'soup/concise' that is retired"):
        compare()
    assert study.contestants.count() == 5


def test_a_model_that_was_edited_is_not_compared_with_the_others(compare, study):
    compare("--profile", "concise")
    edit_live_model(study.contestants.get(name="guided/concise"), "Capped", by=None, settings={"max_tokens": 5})
    with pytest.raises(CommandError, match="'Capped' and 'vanilla' differ in their settings"):
        compare("--profile", "concise")


@pytest.mark.parametrize("failing", ["soup/concise", "reward/concise"])
def test_a_server_that_goes_away_gives_no_table_until_it_is_back(compare, provider, monkeypatch, failing):
    offer = Offer(models=NAMES, trained_on=[])
    monkeypatch.setattr(f"{COMMAND}.ask_offer", Mock(side_effect=[offer, ValidationError("It is down."), offer]))
    provider.models[failing].response = (400, {"error": {"message": "No."}}, {})
    provider.models[failing].times = 1
    with pytest.raises(CommandError, match=r"It is down\. The work so far is kept"):
        compare("--profile", "concise")
    assert "concise, on 3 prompts" in compare("--profile", "concise")


def test_the_heading_says_that_a_failed_answer_is_missing_from_some_rows(compare, provider):
    provider.models["soup/concise"] = Behaviour(lambda messages: "" if "0" in messages[-1]["content"] else "So.")
    assert "concise, on 2 to 3 prompts" in compare("--profile", "concise")


def test_another_kind_of_server_is_named(study, provider):
    with pytest.raises(CommandError, match="not the address that `palate steer serve` prints"):
        call_command("steer", "--study", "demo", "--url", provider.base_url)


def test_the_rule_for_length_does_not_guess_how_long_a_cut_answer_would_be():
    whole = Written("A whole and rather long answer.", is_cut=False)
    cut = Written("Cut", is_cut=True)
    assert RULES["thorough"](cut, whole) > 0
    assert RULES["concise"](whole, cut) > 0
    assert RULES["concise"](cut, Written("Cut much later", is_cut=True)) == 0
    assert [syllables_per_word(text) for text in ("The cake table", "Photosynthesis", "42")] == [4 / 3, 5, None]


def test_the_methods_names_are_not_masked_in_answers():
    answer = "Vanilla Soup\n\nGuided by a Specialist, I was Prompted to be Thorough."
    assert mask_identity(answer, names=[*NAMES, "guided/specialist+thorough"], prompt="Dinner?") == answer
