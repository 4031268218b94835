import time

import pytest

from scenes.making import MODELS
from scenes.providers.fake import Behaviour
from tests.voting.battling import prove_models, start, worker
from voting.blinding.pacing import MAX_PAUSE_SECONDS, Pacer

WORDS = "steady words arrive here " * 25


def watch(api):
    """Each different state of the two panes before they are ready, and the ballot at the end."""
    ballot = start(api)
    frames = {}
    with worker() as thread:
        while thread.is_alive() and not (seen := api.get(ballot).json())["ready"]:
            frames[seen["left"], seen["right"]] = None
            time.sleep(0.05)
    return list(frames), api.get(ballot).json()


def test_with_one_model_ten_times_slower_the_panes_begin_together_and_advance_together(api, live_study, provider):
    provider.models[MODELS[0]] = Behaviour(f"I am {MODELS[0]}. {WORDS}", first_token_delay=0.1, token_delay=0.004)
    provider.models[MODELS[1]] = Behaviour(WORDS.upper(), first_token_delay=1, token_delay=0.04)
    prove_models(live_study)
    frames, end = watch(api)

    assert all(len(left) == len(right) for left, right in frames)
    lengths = [len(left) for left, _ in frames]
    assert lengths == sorted(lengths)
    assert lengths[0] == 0
    assert len(lengths) > 3
    assert end["ready"]
    assert lengths[-1] < min(len(end["left"]), len(end["right"]))
    assert all(end["left"].startswith(left) and end["right"].startswith(right) for left, right in frames)
    assert "Zeb" not in str([frames, end])


def test_a_model_that_has_never_finished_is_not_shown_live_because_it_may_be_reasoning(api, provider):
    provider.models[MODELS[0]] = Behaviour(f"{'pondering ' * 50}</think>{WORDS}", token_delay=0.016)
    provider.models[MODELS[1]] = Behaviour(WORDS)
    first, _ = watch(api)
    second, end = watch(api)

    assert first == [("", "")]
    assert len(second) > 1
    assert "pondering" not in str([second, end])


@pytest.mark.parametrize(("extra", "pause"), [(100, 1), (10_000, MAX_PAUSE_SECONDS)])
def test_the_rest_of_a_fast_long_answer_waits_as_if_it_came_at_the_pace_shown(extra, pause):
    pacer = Pacer(names=[], prompt="")
    short = "s" * 264
    long = "l" * (264 + extra)
    pacer.frame(short[:100], long, now=10.3)
    assert pacer.frame(short, long, now=12) == ("s" * 200, "l" * 200)
    assert pacer.release_at(short, long) == pacer.release_at(long, short) == pytest.approx(12 + pause)
