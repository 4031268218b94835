"""Every page that shows an answer also has it as plain text, and shows what a person typed as typed."""

import re

import pytest
from django.urls import reverse

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from scenes.making import MODELS, Api, make_study, next_ballot, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.lifecycle import close_study
from tests.studies.markdown.reading import text_of
from tests.voting.battling import answered

TYPED = "# config\nif a:\n    b = 2*3*4  # **not bold** <b>"
WRITTEN = "## Sum\n\n**2*3*4** = $x^2$ &amp; <i>\n" + "More. " * 1_000


def plain_views(reply):
    views = re.findall(r'<div class="plain-view"[^>]*>(.*?)</div>', reply.text, re.DOTALL)
    assert reply.text.count("Show as plain text") == len(views)
    return [text_of(view) for view in views]


def typed_texts(reply):
    return [text_of(html) for html in re.findall(r'<span class="as-typed".*?</span>', reply.text, re.DOTALL)]


@pytest.fixture
def signed_answers(db):
    study = make_study(prompts=0)
    answers = [AnswerRow(PromptRow(turns=(TYPED,)), name, (f"{WRITTEN}I am {name}.",), "") for name in MODELS[:2]]
    store_bundle(study, Bundle(answers=answers), name="answers")
    return study


def test_a_ballots_plain_text_is_exact_but_for_masking(signed_answers, member):
    page = signed_in(member).get("/studies/demo/vote/")
    assert plain_views(page) == [f"{WRITTEN}I am [hidden]."] * 2
    assert TYPED in typed_texts(page)


def test_the_history_pair_and_prompt_pages_have_the_whole_text(signed_answers, admin):
    ballot = next_ballot(admin, signed_answers)
    Api(admin).post(f"/ballots/{ballot.pk}/vote", choice="left", comment="Too\n    long")
    close_study(signed_answers, by=admin)
    run_jobs()
    first, second = signed_answers.contestants.all()
    client = signed_in(admin)
    pair_page = client.get(reverse("pair_votes", args=["demo", first.pk, second.pk]))
    prompt_page = client.get(reverse("read_prompt", args=["demo", ballot.prompt.pk]))

    for page in (client.get(f"/ballots/{ballot.pk}/"), pair_page, prompt_page):
        assert [text.startswith(WRITTEN) for text in plain_views(page)] == [True, True]
        assert TYPED in typed_texts(page)
    assert "Too\n    long" in typed_texts(pair_page)


def test_an_own_task_is_shown_as_typed_and_its_answers_are_masked_until_the_vote(api, provider, member):
    for name in provider.models:
        provider.models[name] = Behaviour(f"**I** am {name}.")
    ballot = answered(api, TYPED)
    client = signed_in(member)

    blind = client.get(f"{ballot}/")
    api.post(f"{ballot}/vote", choice="left")
    revealed = client.get(f"{ballot}/")

    assert plain_views(blind) == ["**I** am [hidden]."] * 2
    assert set(plain_views(revealed)) == {f"**I** am {name}." for name in provider.models}
    for page in (blind, revealed, client.get(reverse("share_task", args=[ballot.rpartition("/")[2]]))):
        assert TYPED in typed_texts(page)
