"""Results as sentences that claim no more than the votes show."""

from dataclasses import dataclass

from scipy.special import bdtr

from rankings.boards import Board, Entry
from rankings.stats.verdict import MODEL, Call, is_clear, make_call, write_sentence
from studies.models import Contestant

LEAST_VOTES_FOR_TASTE = 10
# In rating points. Many votes make even a trifle clear.
LEAST_TASTE = 5.0
LEAST_SIDE_BIAS = 20.0

# What liking less, and more, of each style feature is called.
TASTES = {
    "length": ("shorter answers", "longer answers"),
    "headings": ("answers with fewer headings", "answers with headings"),
    "lists": ("running text to lists", "answers with lists"),
    "bold": ("answers with less bold text", "answers with key words in bold"),
    "code": ("answers with less code", "answers that show code"),
}
LEANS_TO_FIRST = "Leans toward the answer shown first (A), which the ranking allows for"
LEANS_TO_SECOND = "Leans toward the answer shown second (B), which the ranking allows for"


@dataclass(frozen=True)
class Verdict:
    """`sentence` in three pieces, so that a page can stress the model's name."""

    before: str
    leader: Contestant | None = None
    after: str = ""
    pick: Contestant | None = None  # The leader, if it is sure enough to recommend.
    advice: str = ""

    @property
    def sentence(self) -> str:
        return f"{self.before}{self.leader or ''}{self.after} {self.advice}".strip()


def is_lopsided(one: int, other: int) -> bool:
    """A two-sided sign test at 5%. Six to none is the least that passes."""
    if one == other:
        return False
    p_value = 2 * bdtr(min(one, other), one + other, 0.5)
    return bool(p_value < 0.05)


def verdict(ranking: list[Entry], *, votes: int, whose: str, votes_needed: int | None = None) -> Verdict:
    """`whose` is "your", "their" or "the team's"."""
    sentence = write_sentence(ranking, votes=votes, whose=whose, votes_needed=votes_needed)
    if MODEL not in sentence:
        return Verdict(sentence)
    before, after = sentence.split(MODEL)
    leader = ranking[0].contestant
    pick = leader if is_clear(ranking, votes) else None
    return Verdict(before, leader, after, pick, _advise(ranking, votes, votes_needed))


def _advise(ranking: list[Entry], votes: int, votes_needed: int | None) -> str:
    in_use = [entry.contestant for entry in ranking if not entry.contestant.retired_at]
    if ranking[0].contestant.retired_at and in_use:
        return f"It is retired; of the models still in use, {in_use[0]} leads."
    if votes_needed == 0 and make_call(ranking, votes) is Call.TOO_CLOSE:
        return "The leaders are so close that little is lost by choosing it."
    return ""


def taste_in_words(board: Board) -> list[str]:
    if board.votes < LEAST_VOTES_FOR_TASTE:
        return []
    words = [
        f"Prefers {TASTES[feature][estimate.value > 0]}"
        for feature, estimate in board.taste.items()
        if estimate.clear and abs(estimate.value) >= LEAST_TASTE
    ]
    side = board.side_bias
    if side and side.clear and abs(side.value) >= LEAST_SIDE_BIAS:
        words.append(LEANS_TO_FIRST if side.value > 0 else LEANS_TO_SECOND)
    return words
