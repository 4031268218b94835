"""Votes as rows, with only the names and texts that the reader may see."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from accounts.models import Person
from exchange.exports.tables import Row, Table, Turns, pages, prompt_cells, replies_of
from exchange.exports.voters import readable_voters, voter_name
from exchange.readers.records import Winner
from studies.access import takes_part
from studies.models import Reply, Study
from voting.ballots.casting import is_revealed
from voting.models import Ballot, Choice, Vote, Voter

COLUMNS = (
    *("ballot_id", "voter", "source", "time", "model_a", "model_b", "winner", "prompt_id", "topic", "turn"),
    *("context", "prompt", "answer_a", "answer_b", "status_a", "status_b", "reasons", "comment", "dimension"),
    "excluded",
)
WINNERS: dict[str, str] = {
    Choice.LEFT: Winner.MODEL_A.value,
    Choice.RIGHT: Winner.MODEL_B.value,
    Choice.TIE: Winner.TIE.value,
    Choice.BOTH_BAD: Winner.BOTH_BAD.value,
    Choice.SKIP: "skip",
}


@dataclass(frozen=True)
class Sight:
    """How much of one vote is shown."""

    names: bool
    prompt: bool
    answers: bool
    comment: bool
    reasons: bool = True


def votes_table(study: Study, reader: Person | None, source: str = "") -> Table:
    votes = study.votes.counted().filter(is_trial=False)
    if source:
        by_judges = {"source": Vote.Source.JUDGE}
        votes = votes.filter(**by_judges) if source == "judges" else votes.exclude(**by_judges)
    return Table("votes", COLUMNS, vote_rows(study, votes, readable_voters(study, reader), reader))


def vote_rows(
    study: Study, votes: QuerySet[Vote], owners: dict[int, Voter], reader: Person | None, *, own_data: bool = False
) -> Iterator[Row]:
    """`reader` is None on the command line, which sees what an admin does."""
    names = dict(study.contestants.values_list("pk", "name"))
    may_be_dealt = reader is not None and study.is_open and takes_part(reader, study)
    if len(owners) <= 1:  # With several, the database might sort all their votes again for every page.
        votes = votes.filter(voter__in=owners)
    for page in pages(votes.select_related("ballot", "prompt__topic")):
        wanted = [vote for vote in page if vote.voter_id in owners]
        replies = replies_of(pk for vote in wanted for pk in (vote.left_answer_id, vote.right_answer_id) if pk)
        for vote in wanted:
            owner = owners[vote.voter_id]
            is_own = reader is not None and owner.person == reader
            sight = _sight(study, vote, reader, is_own=is_own, own_data=own_data, may_be_dealt=may_be_dealt)
            row: Row = dict.fromkeys(COLUMNS) | _outcome(vote, owner, sight)
            if vote.prompt:
                row |= prompt_cells(vote.prompt, with_text=sight.prompt, turns=vote.turns)
            if sight.names:
                row |= {"model_a": names[vote.left_id], "model_b": names[vote.right_id]}
            for side, answer in (("a", vote.left_answer_id), ("b", vote.right_answer_id)):
                if sight.answers and answer and replies[answer]:
                    row |= _answer_cells(side, replies[answer][: vote.turns])
            yield row


def _sight(
    study: Study, vote: Vote, reader: Person | None, *, is_own: bool, own_data: bool, may_be_dealt: bool
) -> Sight:
    prompt = vote.prompt
    private = bool(prompt and prompt.is_private and not (own_data and reader and prompt.author_id == reader.pk))
    has_text = not (private or (prompt and prompt.erased_at))
    # What someone wrote about their own task stays theirs, even if they share the task later.
    comment = own_data or not (private or (vote.ballot and vote.ballot.kind != Ballot.Kind.PROMPT_SET))
    if not own_data and (reader is None or reader.is_admin):
        return Sight(True, has_text, has_text, comment)
    if is_own and vote.ballot:
        revealed = is_revealed(vote.ballot, study)
        # Not even the texts before the reveal: unlike those on the ballot, they may name their author.
        return Sight(revealed, has_text, has_text and revealed, comment)
    # An answer beside its model's name would unblind the reader's own next ballot. So would "More concise".
    explained = is_own or not may_be_dealt
    return Sight(True, has_text, has_text and not study.is_open, comment and explained, explained)


def _outcome(vote: Vote, owner: Voter, sight: Sight) -> Row:
    return {
        "ballot_id": vote.key,
        "voter": voter_name(owner),
        "source": vote.source,
        "time": vote.cast_at,
        "winner": WINNERS[vote.choice],
        "turn": vote.turns,
        "reasons": (vote.reasons or None) if sight.reasons else None,
        "comment": (vote.comment or None) if sight.comment else None,
        "dimension": vote.dimension or None,
        "excluded": owner.excluded_at is not None,
    }


def _answer_cells(side: str, replies: list[Reply]) -> Row:
    # The status tells an empty answer from an absent one, which a spreadsheet's cell cannot.
    return {f"answer_{side}": Turns(reply.text for reply in replies), f"status_{side}": replies[-1].status}
