"""The votes between two models, with only what the reader may see of each."""

from collections import Counter
from dataclasses import dataclass, field

from django.core.paginator import Page, Paginator
from django.db.models import Case, Count, Q, QuerySet, When
from django.utils.text import Truncator

from providers.conversations import Message
from rankings.boards import Context, Results
from rankings.parts import HEAD_TO_HEAD
from reports.team.head_to_head import Record
from reports.team.topics import withheld_topics
from studies.models import Attachment, Contestant, Prompt, Reply, Topic
from studies.reasons import label_of
from voting.models import Choice, Vote
from voting.visibility import Viewer

VOTES_A_PAGE = 15
SUMMARY_CHARACTERS = 140
WIN = "win"
LOSS = "loss"


@dataclass(frozen=True)
class ShownTurn:
    text: str
    files: list[Attachment]


@dataclass
class ShownVote:
    """Templates get this, never the vote."""

    winner: Contestant | None
    outcome: str
    reasons: list[str] = field(default_factory=list)
    voter: str = ""
    comment: str = ""
    topic: str = ""
    turns: list[ShownTurn] = field(default_factory=list)
    no_prompt: str = ""  # Why there are no turns.
    is_retired: bool = False  # Also an earlier version of a prompt.
    answers: list[tuple[Contestant, list[Message]]] = field(default_factory=list)

    @property
    def summary(self) -> str:
        last = self.turns[-1]
        words = last.text.strip() or ", ".join(file.name for file in last.files)
        on_one_line = " ".join(words.split())
        return Truncator(on_one_line).chars(SUMMARY_CHARACTERS)

    @property
    def is_whole_in_summary(self) -> bool:
        """Of its text. It may have files besides."""
        return [turn.text for turn in self.turns] == [self.summary]

    @property
    def is_short(self) -> bool:
        """Whether the summary is the whole prompt."""
        return bool(self.turns) and self.is_whole_in_summary and not self.turns[0].files


def pair_report(results: Results, viewer: Viewer, model: Contestant, other: Contestant, page_number: str) -> Context:
    """For reports/team/pair.html."""
    context: Context = {"model": model, "other": other, "is_blind": viewer.is_blind}
    counted = results.team_part(HEAD_TO_HEAD)
    if counted is None:
        return context
    if viewer.shows_one_colleague(counted.voters) or viewer.is_team_one_colleague:
        return context | {"is_withheld": True}
    votes = viewer.countable_votes().filter(Q(left=model, right=other) | Q(left=other, right=model))
    record, reasons = _summarise(votes, model)
    listable = viewer.listable(votes)
    count = listable.count() if viewer.withholds_reports else record.votes
    page = _page_of_ids(viewer, listable, page_number, count=count)
    listed = _load(list(page))
    replies = _replies(listed) if viewer.sees_answers else {}
    models = {model.pk: model, other.pk: other}
    withheld = withheld_topics(results, viewer)
    shown = [_show(viewer, vote, models, replies, withheld, results.named_topics) for vote in listed]
    return context | {
        "record": record,
        "reasons": reasons,
        "votes": shown,
        "page": page,
        "sees_explanations": viewer.sees_explanations,
    }


def _summarise(votes: QuerySet[Vote], model: Contestant) -> tuple[Record, list[tuple[str, int, int]]]:
    """The counts, and how often each reason was given for the model and for its opponent."""
    outcomes: Counter[str] = Counter()
    given: Counter[tuple[str, str]] = Counter()
    for left, choice, reasons, count in votes.values_list("left", "choice", "reasons").annotate(Count("pk")):
        outcome = choice
        if choice in (Choice.LEFT, Choice.RIGHT):
            models_side = Choice.LEFT if left == model.pk else Choice.RIGHT
            outcome = WIN if choice == models_side else LOSS
        outcomes[outcome] += count
        given.update({(reason, outcome): count for reason in reasons})
    rows = []
    for reason in sorted({reason for reason, _ in given}, key=label_of):
        if given[reason, WIN] or given[reason, LOSS]:
            rows.append((label_of(reason), given[reason, WIN], given[reason, LOSS]))
    rows.sort(key=lambda row: row[1] + row[2], reverse=True)
    return Record(outcomes[WIN], outcomes[LOSS], outcomes[Choice.TIE], outcomes[Choice.BOTH_BAD]), rows


def _page_of_ids(viewer: Viewer, votes: QuerySet[Vote], number: str, *, count: int) -> Page:
    """Votes with a comment come first, then those with reasons, if the reader is shown these."""
    # A member could tell whose vote is newest, and keys are in no such order.
    order = "-pk" if viewer.reads_everyone else "key"
    ordered = votes.order_by(order)
    if viewer.sees_explanations:
        has_comment = ~Q(comment="")
        if not viewer.reads_everyone:
            has_comment &= Q(voter__in=viewer.readable)
        explained_first = Case(When(has_comment, then=0), When(~Q(reasons=[]), then=1), default=2)
        ordered = votes.order_by(explained_first, order)
    paginator = Paginator(ordered.values_list("pk", flat=True), VOTES_A_PAGE)
    paginator.count = count  # Spares a pass over all of the study's votes.
    return paginator.get_page(number)


def _load(ids: list[int]) -> list[Vote]:
    found = Vote.objects.select_related("ballot", "prompt__topic", "prompt__placement__topic").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _show(
    viewer: Viewer,
    vote: Vote,
    models: dict[int, Contestant],
    replies: dict[int | None, list[Message]],
    withheld: set[int],
    named: dict[str, Topic],
) -> ShownVote:
    visible = viewer.visible_parts(vote)
    winners: dict[str, Contestant] = {Choice.LEFT: models[vote.left_id], Choice.RIGHT: models[vote.right_id]}
    shown = ShownVote(winners.get(vote.choice), vote.get_choice_display())
    if visible.voter:
        shown.voter = viewer.name(vote.voter_id)
    if visible.reasons:
        shown.reasons = [label_of(reason) for reason in vote.reasons]
    if visible.comment:
        shown.comment = vote.comment
    if not vote.prompt:
        return shown
    topic = _topic_of(vote.prompt)
    if topic and str(topic.pk) not in named:
        topic = None
    # A list of votes with their topics could be added up to the ranking that is kept back.
    if topic and visible.prompt_id and (visible.voter or topic.pk not in withheld):
        shown.topic = topic.name
    if visible.prompt:
        texts = enumerate(vote.prompt.turns[: vote.turns], start=1)
        shown.turns = [ShownTurn(text, vote.prompt.files_of(turn)) for turn, text in texts]
        shown.is_retired = vote.prompt.retired_at is not None
    elif vote.prompt.is_private:
        shown.no_prompt = "A private task."
    elif not visible.prompt_id:
        shown.no_prompt = "The prompt is hidden until the study closes, since the reasons could give a model away."
    elif vote.prompt.erased_at:
        shown.no_prompt = "This prompt has been erased."
    for model_id, answer_id in ((vote.left_id, vote.left_answer_id), (vote.right_id, vote.right_answer_id)):
        if visible.answers and answer_id in replies:
            shown.answers.append((models[model_id], replies[answer_id][: vote.turns]))
    return shown


def _topic_of(prompt: Prompt) -> Topic | None:
    if prompt.topic:
        return prompt.topic
    placement = getattr(prompt, "placement", None)
    return placement.topic if placement else None


def _replies(votes: list[Vote]) -> dict[int | None, list[Message]]:
    answer_ids = {vote.left_answer_id for vote in votes} | {vote.right_answer_id for vote in votes}
    messages: dict[int | None, list[Message]] = {}
    for reply in Reply.objects.filter(answer__in=answer_ids - {None}).only("answer", "text", "tool_calls"):
        messages.setdefault(reply.answer_id, []).append(reply.message)
    return messages
