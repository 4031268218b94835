"""From a vote file's columns to what the statistics take."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import cast

import numpy as np

from exchange.readers import ReadError, VoteLog
from rankings.stats.newcomers import OwnPrompts
from rankings.stats.prediction import topics_help
from rankings.stats.table import STYLE_FEATURES, Floats, VoteTable
from studies.style import Style, length_of_calls, measure_prompt_style, measure_style
from studies.usual_style import read_gap

MOST_MODELS = 1000
MOST_RATINGS = 10_000_000  # People times models.
LEAST_PROMPTS_FOR_TOPICS = 30
STAND_IN = "\0"  # Starts the name of a voter whom no file can name.


def votes_of(log: VoteLog, name: str) -> VoteTable:
    table = _table(log, cast(list[str], log.winner))
    models = len(table.models)
    people = len(table.voters)
    if models > MOST_MODELS:
        raise ReadError(f"{name}: names {models:,} models, and at most {MOST_MODELS:,} can be ranked.")
    if models * people > MOST_RATINGS:
        raise ReadError(
            f"{name}: {people:,} voters times {models:,} models is more than {MOST_RATINGS:,} personal ratings. "
            "Leave out the voter column to rank the models for everyone together."
        )
    return table


def rows_to_predict(log: VoteLog, known_groups: Collection[str] = ()) -> VoteTable:
    """A row that names a group but no voter is for an unknown member of that group."""
    spellings = {name.casefold(): name for name in (*log.group, *known_groups)}
    group_of = {voter: spellings[group.casefold()] for voter, group in log.group_of.items()}
    voters = []
    for voter, group in zip(log.voter, log.group, strict=True):
        if group and not voter:
            voter = STAND_IN + group.casefold()
            group_of[voter] = spellings[group.casefold()]
        voters.append(voter)
    return _table(replace(log, voter=voters, group_of=group_of), None)


def verdicts_of(log: VoteLog) -> VoteTable:
    winner = cast(list[str], log.winner)
    return VoteTable.build(model_a=log.model_a, model_b=log.model_b, winner=winner, prompt=log.prompt_key)


def with_discovered_topics(table: VoteTable, log: VoteLog, unseen: VoteLog | None) -> VoteTable:
    """Where no row has a topic, cluster the prompts, and label both logs if that helps to predict held-out prompts."""
    if table.topics:
        return table
    texts = sorted(set(log.prompt) - {""})
    if len(texts) < LEAST_PROMPTS_FOR_TOPICS:
        return table
    from rankings.stats.topics import discover_topics, place_texts  # Loads scikit-learn, which takes a second.

    # TF-IDF, so that the result is the same with or without a network. The user can already read every prompt.
    found = discover_topics(texts, public=[True] * len(texts), use_embeddings=False)
    label = dict(zip(texts, found.labels, strict=True))
    label_of_row = np.array([label.get(text, -1) for text in log.prompt])
    labelled = replace(table, topics=found.names, topic=label_of_row)
    if not topics_help(labelled):
        return table
    topic_of: dict[str, str | None] = {text: found.names[label[text]] for text in texts}
    log.topic = [topic_of.get(text) or "" for text in log.prompt]
    if unseen:
        new_texts = sorted(set(unseen.prompt) - {"", *texts})
        placed = place_texts(new_texts, examples=list(topic_of.items()), use_embeddings=False)
        topic_of.update(zip(new_texts, placed, strict=True))
        unseen.topic = [topic_of.get(text) or "" for text in unseen.prompt]
    return labelled


def own_prompts(log: VoteLog, voters: Collection[str]) -> dict[str, OwnPrompts]:
    """Each voter's distinct prompts. A file does not say who wrote one, so whoever voted on it counts as its author."""
    seen: dict[str, dict[str | int, tuple[str, str]]] = defaultdict(dict)
    rows = zip(log.voter, log.prompt_key, log.topic, log.prompt, strict=True)
    for row, (voter, key, topic, text) in enumerate(rows):
        if voter in voters and (topic or text):
            seen[voter][key or row] = topic, text
    measure = cache(measure_prompt_style)
    by_voter = {}
    for voter, own in seen.items():
        topics = [topic for topic, _ in own.values()]
        styles = [measure(text) for _, text in own.values() if text]
        by_voter[voter] = OwnPrompts(topics, styles)
    return by_voter


def _table(log: VoteLog, winner: list[str] | None) -> VoteTable:
    style_a, style_b = _styles(log)
    table = VoteTable.build(
        model_a=log.model_a,
        model_b=log.model_b,
        winner=winner,
        voter=log.voter,
        prompt=log.prompt_key if any(log.prompt_key) else None,
        topic=log.topic if any(log.topic) else None,
        style_a=style_a,
        style_b=style_b,
        length_percentile=log.length_percentile,
        usual_style_gap=_usual_style_gaps(log),
    )
    return replace(table, group_of=log.group_of)


def _usual_style_gaps(log: VoteLog) -> Floats | None:
    if not any(log.usual_style_gap):
        return None
    unknown = (np.nan,) * len(STYLE_FEATURES)
    return np.array([read_gap(text) if text else unknown for text in log.usual_style_gap])


def _styles(log: VoteLog) -> tuple[Floats | None, Floats | None]:
    called = any(log.tool_calls_a) or any(log.tool_calls_b)
    if not (any(log.answer_a) or any(log.answer_b) or called):
        return None, None
    index = {text: number for number, text in enumerate({*log.answer_a, *log.answer_b})}
    unknown = (np.nan,) * len(STYLE_FEATURES)
    measured = np.array([unknown if text is None else measure_style(text) for text in index], np.float64)
    styles_a = measured[[index[text] for text in log.answer_a]]
    styles_b = measured[[index[text] for text in log.answer_b]]
    if called:  # As in a study, tool calls add to a reply's length.
        length = Style._fields.index("length")
        styles_a[:, length] += list(map(length_of_calls, log.tool_calls_a))
        styles_b[:, length] += list(map(length_of_calls, log.tool_calls_b))
    return styles_a, styles_b
