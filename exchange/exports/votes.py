"""Votes as rows, with only the parts that the reader may see."""

from collections import Counter
from collections.abc import Callable, Iterator

from django.db.models import Exists, OuterRef, QuerySet

from exchange.exports.tables import (
    PROMPT_EXTRAS,
    Row,
    Table,
    Turns,
    calls_cell,
    pages,
    prompt_cells,
    replies_of,
    voter_name,
)
from exchange.readers.records import Winner
from studies.models import Prompt, Reply, Study
from voting.cover import CROWD
from voting.membership import Membership
from voting.models import Choice, Vote, Voter
from voting.visibility import Exporter, VisibleParts

COLUMNS = (
    *("ballot_id", "voter", "source", "time", "model_a", "model_b", "winner", "prompt_id", "topic", "turn"),
    *("context", "prompt", "answer_a", "answer_b", "status_a", "status_b", "reasons", "comment", "dimension"),
    *("excluded", "found_topic", "group", "length_percentile", "usual_style_gap", "head_start"),
    *(*PROMPT_EXTRAS, "tool_calls_a", "tool_calls_b"),
)
WINNERS: dict[str, str] = {
    Choice.LEFT: Winner.MODEL_A.value,
    Choice.RIGHT: Winner.MODEL_B.value,
    Choice.TIE: Winner.TIE.value,
    Choice.BOTH_BAD: Winner.BOTH_BAD.value,
    Choice.SKIP: "skip",
}


def votes_table(exporter: Exporter, source: str = "") -> Table:
    votes = exporter.study.votes.counted().filter(is_trial=False)
    if source == "judges":
        votes = votes.filter(source=Vote.Source.JUDGE)
    elif source:
        votes = votes.exclude(source=Vote.Source.JUDGE)
    rows = vote_rows(exporter.study, votes, exporter.readable_voters, exporter.visible_parts)
    return Table("votes", COLUMNS, rows)


def vote_rows(
    study: Study, votes: QuerySet[Vote], owners: dict[int, Voter], visible_parts: Callable[[Vote], VisibleParts]
) -> Iterator[Row]:
    """A row for each of the votes whose voter's id is in `owners`."""
    names = dict(study.contestants.values_list("pk", "name"))
    groups = _group_names(study, owners)
    if len(owners) <= 1:  # With several, the database might sort all their votes again for every page.
        votes = votes.filter(voter__in=owners)
    for page in pages(votes.select_related("ballot", "prompt__topic", "prompt__placement__topic")):
        wanted = [vote for vote in page if vote.voter_id in owners]
        answer_ids = {vote.left_answer_id for vote in wanted} | {vote.right_answer_id for vote in wanted}
        replies = replies_of(pk for pk in answer_ids if pk)
        prompts: dict[int, Prompt] = {}
        for vote in wanted:
            if vote.prompt:  # So that its files are read once for the page.
                vote.prompt = prompts.setdefault(vote.prompt.pk, vote.prompt)
            visible = visible_parts(vote)
            row: Row = dict.fromkeys(COLUMNS)
            row |= _outcome_cells(vote, owners[vote.voter_id])
            row["group"] = groups[vote.voter_id]
            row |= _text_cells(vote, visible)
            if visible.models:
                row |= {"model_a": names[vote.left_id], "model_b": names[vote.right_id]}
                row["usual_style_gap"] = vote.usual_style_gap  # It would tell the pair.
            if visible.answers:
                row |= _answer_cells(vote, replies)
            yield row


def _outcome_cells(vote: Vote, owner: Voter) -> Row:
    return {
        "ballot_id": vote.key,
        "voter": voter_name(owner),
        "source": vote.source,
        "time": vote.cast_at,
        "winner": WINNERS[vote.choice],
        "turn": vote.turns,
        "dimension": vote.dimension or None,
        "excluded": owner.excluded_at is not None,
        "head_start": owner.gives_head_start,
    }


def _group_names(study: Study, owners: dict[int, Voter]) -> dict[int, str | None]:
    """By voter id. A small group would say who an anonymised person is, and has no bearing on any ranking."""
    voted = study.voters.filter(Exists(study.votes.ranked().filter(voter=OuterRef("pk"))))
    voted_owners = {linked_to or pk for pk, linked_to in voted.values_list("pk", "linked_to")}
    membership = Membership(study)
    group_of = membership.for_ranking()
    sizes = Counter(map(group_of.get, voted_owners))
    names: dict[int, str | None] = {}
    for pk, owner in owners.items():
        group_id = group_of.get(owner.pk)
        would_stand_out = owner.person and owner.person.anonymised_at and sizes[group_id] < CROWD
        names[pk] = None if group_id is None or would_stand_out else membership.name(group_id)
    return names


def _text_cells(vote: Vote, visible: VisibleParts) -> Row:
    cells: Row = {"length_percentile": vote.length_percentile}
    if vote.prompt:
        cells |= prompt_cells(vote.prompt, with_text=visible.prompt, turns=vote.turns)
        cells["found_topic"] = _found_topic(vote.prompt)
    if not visible.prompt_id:  # Its length would tell the prompt too.
        cells |= dict.fromkeys(("prompt_id", "topic", "found_topic", "length_percentile", "retired"))
    if visible.reasons and vote.reasons:
        cells["reasons"] = vote.reasons
    if visible.comment and vote.comment:
        cells["comment"] = vote.comment
    return cells


def _found_topic(prompt: Prompt) -> str | None:
    """Where Palate placed a prompt that has no label. It is kept out of `topic`, which an import takes for a label."""
    placement = None if prompt.topic else getattr(prompt, "placement", None)
    return placement.topic.name if placement and placement.topic else None


def _answer_cells(vote: Vote, replies: dict[int, list[Reply]]) -> Row:
    cells: Row = {}
    for side, answer_id in (("a", vote.left_answer_id), ("b", vote.right_answer_id)):
        if not (answer_id and replies[answer_id]):
            continue
        seen = replies[answer_id][: vote.turns]
        cells[f"answer_{side}"] = Turns(reply.text for reply in seen)
        cells[f"tool_calls_{side}"] = calls_cell(seen)
        # The status tells an empty answer from an absent one, which a spreadsheet's cell cannot.
        cells[f"status_{side}"] = seen[-1].status
    return cells
