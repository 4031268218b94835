"""A study's answers as the deck from which the next ballots are chosen."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from django.db.models import F

from rankings.stats.choosing import Deck, usual_styles
from rankings.stats.table import PERCENTILES, STYLE_FEATURES
from rankings.topics.placements import with_topics
from rankings.vote_rows import Ids, positions, turn_keys
from studies.models import Prompt, Reply, Study
from studies.style import CHARACTERS_A_WORD
from voting.ballots.lengths import prompt_length, task_words

MOST_PROMPTS = 500  # A random sample. The rest are still dealt as random tasks.
DECKS_REMEMBERED = 8


class StudyDeck:
    def __init__(self, study_id: int, models: tuple[str, ...]) -> None:
        dealable = Prompt.objects.filter(study=study_id, is_dealable=True).only("context", "turns")
        prompts = sorted(dealable.order_by("place")[:MOST_PROMPTS], key=lambda prompt: prompt.pk)
        ids = np.array([prompt.pk for prompt in prompts], np.int64)
        turns, style, length = _read_answers(ids, np.array(models, np.int64))
        has_answer = ~np.isnan(length)
        kept = np.flatnonzero(has_answer.any(axis=1))  # A model may have been retired since it was listed.
        asked = np.array([prompt_length(prompts[at], turns[at]) for at in kept])
        words = np.array([task_words(size, length[at, has_answer[at]]) for at, size in zip(kept, asked, strict=True)])
        self.prompt_ids: list[int] = ids[kept].tolist()
        # The words of the task at each percentile.
        self.percentiles = np.sort(words)[np.arange(PERCENTILES) * len(words) // PERCENTILES] if kept.size else words
        self.usual_styles = usual_styles(models, style[kept])
        self._deck = Deck(
            prompts=tuple(turn_keys(ids, turns)[kept].tolist()),
            topics=(None,) * len(kept),
            models=models,
            style=style[kept],
            answer_words=length[kept] / CHARACTERS_A_WORD,
            prompt_words=asked / CHARACTERS_A_WORD,
            length_percentile=np.searchsorted(self.percentiles, words).clip(max=PERCENTILES - 1),
        )

    def with_topics_of(self, study: Study) -> Deck:
        """Topics are read afresh, since they change while the answers stay."""
        topic_of = dict(with_topics(study).filter(pk__in=self.prompt_ids).values_list("pk", "topic_pk"))
        topics = (topic_of.get(prompt_id) for prompt_id in self.prompt_ids)
        return replace(self._deck, topics=tuple(str(topic) if topic else None for topic in topics))


def load_deck(study: Study, models: tuple[str, ...]) -> StudyDeck:
    return _remembered_deck(study.pk, models, (study.created_at, study.oldest_valid_revision, study.pairs_revision))


@lru_cache(DECKS_REMEMBERED)
def _remembered_deck(study_id: int, models: tuple[str, ...], version: tuple[object, ...]) -> StudyDeck:
    return StudyDeck(study_id, models)


def _read_answers(prompt_ids: Ids, model_ids: Ids) -> tuple[Ids, np.ndarray, np.ndarray]:
    """Each prompt's turns; and by prompt and model, the last turn's style and the length of all turns.

    An answer that stops short of the others is left out, as NaN.
    """
    replies = Reply.objects.filter(
        answer__prompt__in=prompt_ids.tolist(),
        answer__contestant__in=model_ids.tolist(),
        turn__lte=F("answer__usable_turns"),
    )
    fields = ("answer__prompt", "answer__contestant", "turn", *STYLE_FEATURES)
    rows = np.array(list(replies.values_list(*fields)), np.int64).reshape(-1, len(fields))
    prompt = positions(prompt_ids, rows[:, 0])
    model = positions(model_ids, rows[:, 1])
    turns = np.zeros(len(prompt_ids), np.int64)
    np.maximum.at(turns, prompt, rows[:, 2])
    is_last = rows[:, 2] == turns[prompt]
    style = np.full((len(prompt_ids), len(model_ids), len(STYLE_FEATURES)), np.nan)
    style[prompt[is_last], model[is_last]] = rows[is_last, 3:]
    length = style[:, :, 0] * 0
    np.add.at(length, (prompt, model), rows[:, fields.index("length")])
    return turns, style, length
