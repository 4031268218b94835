"""Short instructions from what a person's votes show, each with the evidence for it."""

from dataclasses import dataclass

from rankings.boards import Board
from rankings.stats.taste import Basis, Liking, Picks, clear_likings
from rankings.wording import TASTES
from voting.models import Reason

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


@dataclass(frozen=True)
class Line:
    text: str
    because: str


def draft(board: Board, picks: Picks) -> list[Line]:
    """Empty if the votes show nothing yet."""
    lines = []
    for feature, liking in clear_likings(board.taste, votes=board.votes, picks=picks).items():
        lines.append(Line(FOR_TASTE[feature][liking.more], _explain(feature, liking, picks)))
    for reason, text in FOR_REASON.items():
        if picks.often_gives(reason):
            lines.append(Line(text, _said(picks, reason)))
    return lines


def _explain(feature: str, liking: Liking, picks: Picks) -> str:
    if liking.basis is Basis.COUNT:
        return _counted(picks)
    if liking.basis is Basis.REASONS:
        return _said(picks, Reason.THOROUGH if liking.more else Reason.CONCISE)
    return f"You prefer {TASTES[feature][liking.more]}, whichever model wrote them."


def _counted(picks: Picks) -> str:
    total = picks.shorter + picks.longer
    if picks.longer > picks.shorter:
        return f"You picked the longer answer in {picks.longer:,} of the {total:,} votes where lengths differed."
    return f"You picked the shorter answer in {picks.shorter:,} of the {total:,} votes where lengths differed."


def _said(picks: Picks, reason: Reason) -> str:
    return f"You gave “{reason.label}” as a reason in {picks.reasons[reason]:,} votes."
