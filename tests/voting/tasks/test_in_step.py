import re
import time

import pytest

from scenes.making import MODELS, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from scenes.providers.quirks import END, tokens
from scenes.services import wait_until
from studies.markdown.drafts import PIECE_CHARS, render_draft
from studies.markdown.rendering import render_markdown
from tests.voting.battling import HTMX, prove_models, start, worker
from voting.blinding.pacing import MAX_PAUSE_SECONDS, TICK_SECONDS, Pacer
from voting.models import Battle

WORDS = "steady words arrive here " * 25


def lingering(text, *, until):
    """A stream that slows to a crawl near its end while a busy machine has yet to let the test see enough."""
    words = tokens(text)
    yield from words[:-30]
    for word in words[-30:]:
        yield 0 if until() else 0.5
        yield word
    yield from END


def watch(api, frames):
    """Each different state of the two panes before they are ready, and the ballot at the end.

    The states become the keys of `frames` as they are seen.
    """
    ballot = start(api)
    with worker() as thread:
        while thread.is_alive() and not (seen := api.get(ballot).json())["ready"]:
            frames[seen["left"], seen["right"]] = None
            time.sleep(0.05)
    return list(frames), api.get(ballot).json()


def test_with_one_model_ten_times_slower_the_panes_begin_together_and_advance_together(api, live_study, provider):
    provider.models[MODELS[0]] = Behaviour(f"I am {MODELS[0]}. {WORDS}", first_token_delay=0.1, token_delay=0.004)
    seen = {}

    def slowly():
        wait_until(lambda: seen, what="a look at the empty panes")
        yield from lingering(WORDS.upper(), until=lambda: len(seen) > 3)

    provider.models[MODELS[1]] = Behaviour(events=slowly(), first_token_delay=1, token_delay=0.04)
    prove_models(live_study)
    frames, end = watch(api, seen)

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
    text = f"{'pondering ' * 50}</think>{WORDS}"
    reasoner = provider.models[MODELS[0]] = Behaviour(text, token_delay=0.016)
    provider.models[MODELS[1]] = Behaviour(WORDS)
    first, _ = watch(api, {})
    seen = {}
    reasoner.events = lingering(text, until=lambda: len(seen) > 1)
    second, end = watch(api, seen)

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


def test_a_long_text_gets_fewer_frames_and_a_usual_one_gets_them_all():
    pacer = Pacer(names=[], prompt="")
    pacer.frame(WORDS * 10, WORDS * 200, now=10)
    assert pacer.is_due(10 + TICK_SECONDS)
    pacer.frame(WORDS * 200, WORDS * 200, now=11)
    assert (pacer.is_due(12), pacer.is_due(13)) == (False, True)


def test_a_name_across_two_pieces_of_a_long_draft_stays_hidden():
    for padding in range(PIECE_CHARS - 25, PIECE_CHARS):
        text = f"{'x' * padding} I am {MODELS[0]}. {WORDS}"
        draft, _ = Pacer(names=MODELS, prompt="").frame(text, text, now=0)
        views = render_draft(draft)
        assert "Zeb" not in views.formatted + views.plain
        assert "[hidden]" in re.sub("<[^>]*>", "", views.plain)


def test_a_poll_shows_a_long_draft_in_pieces_and_the_last_one_renders_the_answers_whole(api, member, provider):
    table = "| A | B |\n|---|---|\n" + "| a long and steady cell | another one |\n" * 150
    provider.models.update(dict.fromkeys(MODELS[:2], Behaviour(table, quirk="ignores_stream")))
    poll = f"{start(api)}/live/?round=1&since=0"
    client = signed_in(member)
    Battle.objects.update(left_draft=table, right_draft=table)
    assert client.get(poll, headers=HTMX).text.count("<table") == 4
    run_jobs()
    assert client.get(poll, headers=HTMX).text.count(render_markdown(table.strip())) == 2
