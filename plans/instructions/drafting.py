"""Short instructions from what a person's votes show, each with the evidence for it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Q

from rankings.boards import Board
from rankings.stats.leanings import LONGER_BY
from rankings.stats.table import STYLE_FEATURES
from rankings.vote_rows import OUTCOMES, read_rows
from rankings.wording import LEAST_TASTE, LEAST_VOTES_FOR_TASTE, TASTES, is_lopsided
from studies.models import Study
from voting.models import Choice, Reason

LEAST_MENTIONS, LEAST_SHARE = 2, 0.2  # Of the votes with a reason.

# What to ask of a model for someone who likes less, and more, of each style feature.
FOR_TASTE = {
    "length": (
        "Be brief. Give the answer first, and leave out introductions, repetition and closing offers.",
        "Be thorough. Explain your reasoning, and give details and examples.",
    ),
    "headings": ("Do not use headings.", "Organise longer answers under headings."),
    "lists": ("Write in running text rather than in lists.", "Put steps and options in lists."),
    "bold": ("Use bold text sparingly.", "Put the key words in bold."),
    "code": ("Show code only when I ask for it.", "Show code wherever it helps."),
}
FOR_REASON = {
    Reason.ACCURATE: "Check your facts, and say so when you are unsure.",
    Reason.CLEAR: "Use plain words, and make one point at a time.",
    Reason.TONE: "Match the tone of my message, and suit any draft to its reader.",
    Reason.LAYOUT: "Lay the answer out so that it is easy to scan.",
    Reason.INSTRUCTIONS: "Do exactly what I ask, in the form that I ask for.",
}


@dataclass
class Picks:
    """One person's votes that had a winner."""

    shorter: int = 0
    longer: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    with_reasons: int = 0


@dataclass(frozen=True)
class Line:
    text: str
    because: str


def picks_of(study: Study, voter_ids: Collection[int]) -> dict[int, Picks]:
    """For each of these voters, counting the imported voters linked to them."""
    voters = study.voters.filter(Q(pk__in=voter_ids) | Q(linked_to__in=voter_ids))
    owners = {pk: linked_to or pk for pk, linked_to in voters.values_list("pk", "linked_to")}
    votes = study.votes.ranked().filter(voter__in=owners, choice__in=[Choice.LEFT, Choice.RIGHT])
    found: dict[int, Picks] = defaultdict(Picks)
    rows = read_rows(votes)
    lengths = rows.style[:, :, STYLE_FEATURES.index("length")]
    chose_left = rows.column("outcome") == OUTCOMES.index(Choice.LEFT)
    picked = np.where(chose_left[:, None], lengths, lengths[:, ::-1]).tolist()
    for voter, (chosen, other) in zip(rows.column("voter").tolist(), picked, strict=True):
        found[owners[voter]].shorter += other > LONGER_BY * chosen
        found[owners[voter]].longer += chosen > LONGER_BY * other
    for voter, reasons in votes.exclude(reasons=[]).values_list("voter", "reasons"):
        found[owners[voter]].reasons.update(reasons)
        found[owners[voter]].with_reasons += 1
    return found


def draft(board: Board, picks: Picks) -> list[Line]:
    """Empty if the votes show nothing yet."""
    lines = list(_on_length(board, picks))
    for feature in FOR_TASTE:
        likes_more = _likes_more(board, feature)
        if feature != "length" and likes_more is not None:
            lines.append(_from_taste(feature, likes_more))
    for reason, text in FOR_REASON.items():
        if _is_usual(picks, reason):
            lines.append(Line(text, _said(picks, reason)))
    return lines


def _on_length(board: Board, picks: Picks) -> Iterator[Line]:
    """The fit is slow to tell a liking for short answers from one for the model that writes them; a count is not."""
    picks_longer = picks.longer > picks.shorter
    measured = _likes_more(board, "length")
    if is_lopsided(picks.shorter, picks.longer) and measured in (None, picks_longer):
        yield Line(FOR_TASTE["length"][picks_longer], _counted(picks))
    elif measured is not None:
        yield _from_taste("length", measured)
    else:
        most, least = sorted((Reason.CONCISE, Reason.THOROUGH), key=lambda reason: -picks.reasons[reason])
        if _is_usual(picks, most) and picks.reasons[most] >= 2 * picks.reasons[least]:
            yield Line(FOR_TASTE["length"][most == Reason.THOROUGH], _said(picks, most))


def _counted(picks: Picks) -> str:
    total = picks.shorter + picks.longer
    if picks.longer > picks.shorter:
        return f"You picked the longer answer in {picks.longer:,} of the {total:,} votes where lengths differed."
    return f"You picked the shorter answer in {picks.shorter:,} of the {total:,} votes where lengths differed."


def _likes_more(board: Board, feature: str) -> bool | None:
    """None unless their report names this taste too."""
    estimate = board.taste.get(feature)
    if board.votes < LEAST_VOTES_FOR_TASTE or not estimate:
        return None
    if not estimate.clear or abs(estimate.value) < LEAST_TASTE:
        return None
    return estimate.value > 0


def _from_taste(feature: str, more: bool) -> Line:
    return Line(FOR_TASTE[feature][more], f"You prefer {TASTES[feature][more]}, whichever model wrote them.")


def _is_usual(picks: Picks, reason: Reason) -> bool:
    return picks.reasons[reason] >= max(LEAST_MENTIONS, LEAST_SHARE * picks.with_reasons)


def _said(picks: Picks, reason: Reason) -> str:
    return f"You gave “{reason.label}” as a reason in {picks.reasons[reason]:,} votes."
