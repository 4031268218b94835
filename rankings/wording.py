"""Results as sentences that claim no more than the votes show."""

from dataclasses import dataclass

from rankings.boards import Board, Entry, Results
from rankings.parts import HEAD_START
from rankings.stats.sentences import Piece, join_pieces, write_head_start, write_verdict
from rankings.stats.taste import Picks, clear_likings, leans_left
from rankings.stats.verdict import Conclusion, conclude, find_leader
from studies.models import Contestant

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
    found: Conclusion[Entry]
    pieces: list[Piece]

    @property
    def sentence(self) -> str:
        return join_pieces(self.pieces)

    @property
    def pick(self) -> Contestant | None:
        """The leader, if it is sure enough to recommend and still in use."""
        return self.found.pick.contestant if self.found.pick else None

    @property
    def good_enough(self) -> list[str]:
        """The models' names, best first. There are none until the ranking is settled."""
        return [entry.contestant.name for entry in self.found.good_enough]

    @property
    def wants_votes(self) -> bool:
        return self.found.wants_votes


def verdict(
    ranking: list[Entry], *, votes: int, whose: str, votes_needed: int | None = None, all_bad: bool = False
) -> Verdict:
    """`whose` is "your", "their" or another key of `sentences.WHOM`."""
    found = conclude(ranking, votes=votes, votes_needed=votes_needed, in_use=still_in_use(ranking), all_bad=all_bad)
    return Verdict(found, write_verdict(found, whose=whose, name=lambda entry: entry.contestant.name))


def verdict_on(board: Board, *, whose: str) -> Verdict:
    return verdict(
        board.ranking, votes=board.votes, whose=whose, votes_needed=board.votes_needed, all_bad=board.all_bad
    )


def still_in_use(ranking: list[Entry]) -> list[Entry]:
    return [entry for entry in ranking if not entry.contestant.retired_at]


def leader_in_use(ranking: list[Entry]) -> Contestant | None:
    leader = find_leader(still_in_use(ranking))
    return leader.contestant if leader else None


def head_start_in_words(results: Results) -> str:
    """Empty unless a judge gives one."""
    helped = results.team_part(HEAD_START)
    return write_head_start(helped.judge, helped.found) if helped else ""


def taste_in_words(board: Board, picks: Picks | None = None) -> list[str]:
    """Only a person has `picks`."""
    likings = clear_likings(board.taste, votes=board.votes, picks=picks)
    words = [f"Prefers {TASTES[feature][liking.more]}" for feature, liking in likings.items()]
    is_left = leans_left(board.side_bias, votes=board.votes)
    if is_left is not None:
        words.append(LEANS_TO_FIRST if is_left else LEANS_TO_SECOND)
    return words
