"""A verdict in words, for pages, routes and commands alike: what to use, how sure that is, and what would settle it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rankings.stats.figures import HeadStart
from rankings.stats.verdict import CLEAR, Call, Conclusion, R, chance, count_votes

MOST_NAMED = 5  # Of a set that is good enough.
EXAMPLES = 3  # Named in place of a larger set, or of one that is not settled.
NUMBERS = {3: "three", 4: "four", 5: "five"}
WHOM = {
    "your": "you",
    "their": "them",
    "the": "the team",
    "the team’s": "the team",
    "this group’s": "this group",
    "this topic’s": "this topic",
    "this period’s": "this period",
}

HOW_SURE = {
    Call.NO_VOTES: "There are no votes yet.",
    Call.SPLIT: "No best model can be named after {votes}. Some models have never been compared with the rest.",
    Call.LEVEL_EARLY: "No model is ahead after {votes}. That is too early to tell.",
    Call.LEVEL: "No model is ahead after {votes}.",
    Call.TOO_EARLY: "{first} leads after {votes}. That is too early to tell.",
    Call.TOO_CLOSE: "{first} leads after {votes}, and is {chance} likely to be {whose} best.",
    Call.PROBABLY: "{first} is probably {whose} best model: {chance} likely, after {votes}.",
    Call.ALMOST_CERTAINLY: "{first} is almost certainly {whose} best model: {chance} likely, after {votes}.",
}
# After a sentence that names the leader alone.
HOW_SURE_OF_IT = {
    Call.TOO_EARLY: "It leads after {votes}. That is too early to tell.",
    Call.TOO_CLOSE: "It leads after {votes}, and is {chance} likely to be {whose} best.",
}


class Piece(NamedTuple):
    """Part of a verdict's text. A page stresses the models that it advises."""

    text: str
    is_stressed: bool = False


def write_verdict(found: Conclusion[R], *, whose: str, name: Callable[[R], str]) -> list[Piece]:
    """`whose` is a key of WHOM."""
    return _fill(_choose_sentences(found), found, whose, name)


def write_prediction(
    found: Conclusion[R], *, whose: str, name: Callable[[R], str], group: str, tasks: int
) -> list[Piece]:
    """For someone who has not voted, from the votes of a named `group`, from their own `tasks`, or from both."""
    advice = "Try {models} first." if found.usable else "No model can be recommended yet."
    if not tasks:
        source = "This is a prediction from the votes of {whose} group, {group}, not from {whose} own."
    elif group:
        source = "This is a prediction from the votes of {whose} group, {group}, and from {tasks} of {whose} own."
    else:
        source = "This is a prediction from {tasks} of {whose} own, not from votes."
    counted = "1 task" if tasks == 1 else f"{tasks:,} tasks"
    return _fill([advice, source], found, whose, name, group=group, tasks=counted)


def write_head_start(judge: str, found: HeadStart) -> str:
    """`judge` is its name, or empty if that is unknown."""
    named = f"The judge {judge} gives the ranking a head start."
    sentences = [named if judge else "A judge gives the ranking a head start."]
    if found.votes:
        share = f"{found.agreed:,} of {count_votes(found.votes)} ({found.agreed / found.votes:.0%})"
        sentences.append(f"It sided with people in {share}; a coin would in half.")
    if not found.weight.clear:
        sentences.append("It is not clear that it adds anything to people’s votes.")
    elif found.weight.value > 0:
        sentences.append("It clearly helps to predict people, so the ranking leans on it.")
    else:
        sentences.append("People tend to choose against it, which the ranking allows for.")
    sentences.append("The classic figures, such as Elo, leave it out.")
    return " ".join(sentences)


def _fill(sentences: list[str], found: Conclusion[R], whose: str, name: Callable[[R], str], **more: str) -> list[Piece]:
    """Names are put in last, so nothing in one is taken for a placeholder."""
    names = [name(entry) for entry in found.usable]
    shown = names if found.is_settled and len(names) <= MOST_NAMED else names[:EXAMPLES]
    first = name(found.first) if found.first else ""
    words = {
        "whose": whose,
        "whom": WHOM[whose],
        "votes": count_votes(found.votes),
        "chance": chance(found.first.p_best) if found.first else "",
        "count": NUMBERS.get(len(names), f"{len(names):,}"),
        "more": f"{found.more_votes:,}",
    }
    fillings = {key: [Piece(text)] for key, text in (words | more).items()}
    fillings["first"] = [Piece(first, is_stressed=found.pick is not None)]
    fillings["models"] = _list_choices(shown)
    fillings["others"] = _list_choices(shown[1:])
    pieces = []
    for at, part in enumerate(re.split(r"{(\w+)}", " ".join(sentences))):
        pieces += fillings[part] if at % 2 else [Piece(part)]
    return pieces


def join_pieces(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _choose_sentences(found: Conclusion[R]) -> list[str]:
    how_sure = HOW_SURE[found.call]
    if found.all_bad:
        return ["No model can be recommended after {votes}. Every vote called both answers bad."]
    if found.passes_over_retired:
        return _around_retired(found)
    if not found.usable:
        return [how_sure]
    if found.call in CLEAR:
        return [how_sure, "You can also choose {others}, and lose little."] if len(found.usable) > 1 else [how_sure]
    if len(found.usable) == 1:
        how_sure = HOW_SURE_OF_IT.get(found.call, "It is level with a retired model after {votes}.")
    sentences = [_what_to_use(found), how_sure]
    if found.is_settled:
        sentences.append("More votes are unlikely to find a much better one.")
    elif found.more_votes == 1:
        sentences.append("About 1 more vote should settle it.")
    elif found.more_votes:
        sentences.append("About {more} more votes should settle it.")
    return sentences


def _what_to_use(found: Conclusion[R]) -> str:
    count = len(found.usable)
    if not found.is_settled:
        return "Use {models} for now."
    if count == 1:
        return "{models} suits {whom}."
    if count == 2:
        return "Either of these two suits {whom}: {models}."
    if count <= MOST_NAMED:
        return "Any of these {count} suits {whom}: {models}."
    return "Any of {count} models suits {whom}, such as {models}."


def _around_retired(found: Conclusion[R]) -> list[str]:
    sentences = []
    if len(found.usable) == 1:
        sentences.append("Of the models still in use, {models} leads.")
    elif found.usable:
        sentences.append("Of the models still in use, choose {models}.")
    sentences.append(HOW_SURE[found.call])
    if "{first}" in HOW_SURE[found.call]:
        sentences.append("It is retired.")
    return sentences


def _list_choices(names: Sequence[str]) -> list[Piece]:
    pieces = []
    for at, name in enumerate(names):
        if at:
            pieces.append(Piece(" or " if at == len(names) - 1 else ", "))
        pieces.append(Piece(name, is_stressed=True))
    return pieces
