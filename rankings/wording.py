"""Results as sentences that claim no more than the votes show."""

from dataclasses import dataclass

from rankings.boards import Board, Entry
from rankings.stats.taste import Picks, clear_likings, leans_left
from rankings.stats.verdict import MODEL, Call, find_leader, is_clear, make_call, write_sentence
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
    """`sentence` in three pieces, so that a page can stress the model's name."""

    before: str
    leader: Contestant | None = None
    after: str = ""
    pick: Contestant | None = None  # The leader, if it is sure enough to recommend and still in use.
    advice: str = ""

    @property
    def sentence(self) -> str:
        return f"{self.before}{self.leader or ''}{self.after} {self.advice}".strip()


def verdict(ranking: list[Entry], *, votes: int, whose: str, votes_needed: int | None = None) -> Verdict:
    """`whose` is "your", "their" or "the team's"."""
    sentence = write_sentence(ranking, votes=votes, whose=whose, votes_needed=votes_needed)
    advice = _advise(ranking, votes, votes_needed)
    if MODEL not in sentence:
        return Verdict(sentence, advice=advice)
    before, after = sentence.split(MODEL)
    return Verdict(before, ranking[0].contestant, after, recommend(ranking, votes), advice)


def recommend(ranking: list[Entry], votes: int) -> Contestant | None:
    """The leader, if it is sure enough and still in use."""
    if not is_clear(ranking, votes) or ranking[0].contestant.retired_at:
        return None
    return ranking[0].contestant


def still_in_use(ranking: list[Entry]) -> list[Entry]:
    return [entry for entry in ranking if not entry.contestant.retired_at]


def leader_in_use(ranking: list[Entry]) -> Contestant | None:
    leader = find_leader(still_in_use(ranking))
    return leader.contestant if leader else None


def _advise(ranking: list[Entry], votes: int, votes_needed: int | None) -> str:
    leader = find_leader(ranking)
    in_use = leader_in_use(ranking)
    if leader and leader.contestant.retired_at:
        return f"It is retired; of the models still in use, {in_use} leads." if in_use else "It is retired."
    if in_use and not leader:
        return f"Of the models still in use, {in_use} leads."
    if votes_needed == 0 and make_call(ranking, votes) is Call.TOO_CLOSE:
        return "The leaders are so close that little is lost by choosing it."
    return ""


def taste_in_words(board: Board, picks: Picks | None = None) -> list[str]:
    """Only a person has `picks`."""
    likings = clear_likings(board.taste, votes=board.votes, picks=picks)
    words = [f"Prefers {TASTES[feature][liking.more]}" for feature, liking in likings.items()]
    is_left = leans_left(board.side_bias, votes=board.votes)
    if is_left is not None:
        words.append(LEANS_TO_FIRST if is_left else LEANS_TO_SECOND)
    return words
