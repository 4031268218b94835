"""Short instructions from what a person's votes show, each with the evidence for it."""

from dataclasses import dataclass

from rankings.boards import Board
from rankings.stats.taste import Basis, Liking, Picks, clear_likings
from rankings.wording import TASTES
from studies.reasons import Reason, is_usual, label_of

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
FOR_OWN_REASON = "Give me an answer of which I would say: “{reason}”."
MOST_OWN_REASONS = 3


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
    for own in _favourite_own_reasons(picks):
        lines.append(Line(FOR_OWN_REASON.format(reason=own), _said(picks, own)))
    return lines


def taste_of(board: Board, picks: Picks) -> set[str]:
    """The preferences, of those that a model can be steered to, for which the draft has a line."""
    taste = set()
    if liking := clear_likings(board.taste, votes=board.votes, picks=picks).get("length"):
        taste.add("thorough" if liking.more else "concise")
    if picks.often_gives(Reason.CLEAR):
        taste.add("simple")
    return taste


def _favourite_own_reasons(picks: Picks) -> list[str]:
    """Those in a study's own words."""
    often = [reason for reason in picks.reasons if not is_usual(reason) and picks.often_gives(reason)]
    often.sort(key=lambda reason: (-picks.reasons[reason], reason))
    return often[:MOST_OWN_REASONS]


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


def _said(picks: Picks, reason: str) -> str:
    return f"You gave “{label_of(reason)}” as a reason in {picks.reasons[reason]:,} votes."
