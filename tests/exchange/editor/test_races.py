from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

import pytest
from django.db import connection

from exchange.editor.adding import Duplicate, add_prompt
from exchange.editor.content import Content, Turn
from exchange.editor.editing import edit_prompt
from exchange.editor.erasing import erase_prompts
from scenes.making import make_study, next_ballot
from studies.answering.job import _answer_to_write
from tests.racing import race
from voting.ballots.casting import Conflict, cast_vote

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "postgresql", reason="On SQLite a transaction has the database to itself"),
]


def test_no_comment_outlives_an_erasure_that_meets_its_vote(admin, member):
    def vote(ballot):
        with suppress(Conflict):
            cast_vote(ballot, "left", comment="Quoting it")

    for at in count():
        study = make_study(f"s{at}", prompts=1)
        ballot = next_ballot(member, study)
        if not race(partial(vote, ballot), partial(erase_prompts, study, [ballot.prompt_id], by=admin), at=at):
            break
        assert not study.votes.exclude(comment="").exists()


def test_an_answer_that_begins_during_an_edit_belongs_to_the_text_that_it_was_asked(admin, study):
    for at in count():
        prompt = add_prompt(study, Content([Turn(f"Before {at}")]), by=admin)
        change = partial(replace, content=Content([Turn(f"After {at}")]))
        begin = partial(_answer_to_write, study, prompt.pk, study.contestants.first().pk)
        results = race(begin, partial(edit_prompt, study, prompt.pk, change, by=admin), at=at)
        if not results:
            break
        prompt.refresh_from_db()
        assert results[0].prompt.turns == prompt.turns


def test_a_text_that_two_admins_add_at_once_is_stored_once(admin, study):
    def add(text):
        with suppress(Duplicate):
            add_prompt(study, Content([Turn(text)]), by=admin)

    for at in count():
        if not race(partial(add, f"Text {at}"), partial(add, f"Text {at}"), at=at):
            break
        assert study.prompts.count() == 4 + at + 1
