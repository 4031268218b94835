import os
import subprocess
import sys

import pytest
from django.core.exceptions import ValidationError

from exchange.copying.duplicating import duplicate_study
from providers.presets import PRESETS
from scenes.making import signed_in
from scenes.providers.fake import Behaviour, FakeProvider
from studies.answering.writing import write_answer
from studies.live.endpoints import add_live_model
from studies.models import Call
from tests.studies.answering.scenes import prompt_set, serve

PRICES = {"input_price": 10, "output_price": 0}


@pytest.fixture
def study(db):
    return prompt_set(1)


def answer_with(study, behaviour, **fields):
    with FakeProvider({"fake": behaviour}) as provider:
        answer = study.prompts.get().answers.create(contestant=serve(study, provider, **fields))
        return write_answer(answer, should_stop=bool)


@pytest.mark.parametrize(
    ("usage", "cached_price", "cost"),
    [
        ({"prompt_tokens_details": {"cached_tokens": 900}}, 1, 0.0019),
        ({"prompt_cache_hit_tokens": 900}, 0, 0.001),
        ({"prompt_tokens_details": {"cached_tokens": 900}}, None, 0.01),
        ({"prompt_tokens_details": {"cached_tokens": 5000}}, 1, 0.001),
        ({"prompt_tokens_details": {"cached_tokens": -3}}, 1, 0.01),
        ({"prompt_tokens_details": None}, 1, 0.01),
    ],
)
def test_cached_tokens_are_charged_at_their_own_price(study, usage, cached_price, cost):
    answer_with(study, Behaviour(usage={"prompt_tokens": 1000, **usage}), cached_input_price=cached_price, **PRICES)
    assert Call.objects.get().cost == pytest.approx(cost)


def test_the_cached_price_is_entered_in_the_form_and_survives_a_duplicate(study, admin):
    form = {"provider": "ollama", "base_url": PRESETS["ollama"].base_url, "model_id": "m", "cached_input_price": 2.5}
    signed_in(admin).post("/studies/set/setup/models/new/", form | PRICES)
    copy = duplicate_study(study, name="Again", with_answers=False, by=admin)
    assert copy.contestants.get().live_model.cached_input_price == 2.5


def test_a_cached_price_needs_the_other_two(study):
    with pytest.raises(ValidationError, match="needs the input and the output price"):
        add_live_model(study, "m", base_url=PRESETS["ollama"].base_url, model_id="m", cached_input_price=1)


@pytest.mark.parametrize(
    ("base_url", "preset", "at_once"),
    [("http://gpu.test/v1", "ollama", 1), ("http://gpu.test:11434/v1", "", 1), ("http://gpu.test:8001/v1", "", 4)],
)
def test_ollama_gets_one_call_at_a_time(study, base_url, preset, at_once):
    assert add_live_model(study, "m", base_url=base_url, model_id="m", preset=preset).endpoint.concurrency == at_once


def test_no_preset_points_at_palates_own_port():
    assert not [name for name, preset in PRESETS.items() if ":8000" in preset.base_url]


def test_a_setting_gives_the_deadline_of_a_call(study, settings):
    settings.CALL_SECONDS = 0.1
    assert "The limit is 0.1 seconds." in answer_with(study, Behaviour(first_token_delay=30)).error


@pytest.mark.parametrize(("value", "said"), [("900", "900"), ("5m", "Set PALATE_CALL_SECONDS to a whole number")])
def test_the_deadline_is_read_from_the_environment(tmp_path, value, said):
    environment = os.environ | {"PALATE_CALL_SECONDS": value, "PALATE_DATA": str(tmp_path)}
    command = [sys.executable, "-c", "from palate import settings; print(settings.CALL_SECONDS)"]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert said in (ended.stdout + ended.stderr).splitlines()[-1]
