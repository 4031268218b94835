"""The votes between two models, with only what the reader may see of each."""

from collections import Counter
from dataclasses import dataclass, field

from django.core.paginator import Paginator
from django.db.models import Case, Count, Q, QuerySet, When
from django.utils.text import Truncator

from rankings.boards import Context, Results
from reports.team.head_to_head import Record
from studies.access import takes_part
from studies.models import Contestant, Reply
from voting.models import Ballot, Choice, Reason, Vote
from voting.visibility import Viewer

VOTES_A_PAGE = 15
SUMMARY_CHARACTERS = 140
REASONS = dict(Reason.choices)


@dataclass
class ShownVote:
    """Templates get this, never the vote."""

    winner: Contestant | None
    outcome: str
    reasons: list[str]
    voter: str = ""
    comment: str = ""
    topic: str = ""
    turns: list[str] = field(default_factory=list)
    no_prompt: str = ""  # Why there are no turns.
    answers: list[tuple[Contestant, list[str]]] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return Truncator(self.turns[-1]).chars(SUMMARY_CHARACTERS)

    @property
    def is_short(self) -> bool:
        """Whether the summary is the whole prompt."""
        return bool(self.turns) and self.turns == [self.summary]


def pair_report(results: Results, viewer: Viewer, model: Contestant, other: Contestant, page_number: str) -> Context:
    """For reports/team/pair.html."""
    context: Context = {"model": model, "other": other, "is_blind": viewer.is_blind}
    counted = (results.team_part("head_to_head") or {}).get("voters")
    if counted is None or viewer.shows_one_colleague(counted):
        return context | {"is_withheld": counted is not None}
    votes = viewer.countable_votes().filter(Q(left=model, right=other) | Q(left=other, right=model))
    record, reasons = _summary(votes, model)
    # A member could tell whose vote is newest, and keys are in no such order.
    order = "-pk" if viewer.groups is None else "key"
    has_comment = ~Q(comment="")
    if (readable := viewer.readable) is not None:
        has_comment &= Q(voter__in=readable)
    explained = Case(When(has_comment, then=0), When(~Q(reasons=[]), then=1), default=2)
    paginator = Paginator(votes.order_by(explained, order).values_list("pk", flat=True), VOTES_A_PAGE)
    paginator.count = record.votes  # Spares a pass over all of the study's votes.
    page = paginator.get_page(page_number)
    ids = list(page)
    found = Vote.objects.select_related("ballot", "prompt__topic", "prompt__placement__topic").in_bulk(ids)
    shown = _show(viewer, [found[pk] for pk in ids if pk in found], {model.pk: model, other.pk: other})
    return context | {"record": record, "reasons": reasons, "votes": shown, "page": page}


def _summary(votes: QuerySet[Vote], model: Contestant) -> tuple[Record, list[tuple[str, int, int]]]:
    """The counts, and how often each reason was given for the model and for its opponent."""
    outcomes: Counter[str] = Counter()
    given: Counter[tuple[str, str]] = Counter()
    for left, choice, reasons, count in votes.values_list("left", "choice", "reasons").annotate(Count("pk")):
        outcome = choice
        if choice in (Choice.LEFT, Choice.RIGHT):
            outcome = "win" if (choice == Choice.LEFT) == (left == model.pk) else "loss"
        outcomes[outcome] += count
        given.update({(reason, outcome): count for reason in reasons})
    rows = [(label, given[reason, "win"], given[reason, "loss"]) for reason, label in REASONS.items()]
    record = Record(*(outcomes[name] for name in ("win", "loss", Choice.TIE, Choice.BOTH_BAD)))
    return record, sorted((row for row in rows if any(row[1:])), key=lambda row: -sum(row[1:]))


def _show(viewer: Viewer, votes: list[Vote], models: dict[int, Contestant]) -> list[ShownVote]:
    # Admins load the answers themselves, under their models' names.
    sees_answers = viewer.reader.is_admin or not viewer.study.is_open
    may_be_dealt = not sees_answers and takes_part(viewer.reader, viewer.study)
    texts = _replies(votes) if sees_answers else {}
    shown = []
    for vote in votes:
        winners: dict[str, int] = {Choice.LEFT: vote.left_id, Choice.RIGHT: vote.right_id}
        reasons = [REASONS[reason] for reason in vote.reasons if reason in REASONS]
        row = ShownVote(models.get(winners.get(vote.choice, 0)), vote.get_choice_display(), reasons)
        shown.append(row)
        prompt = vote.prompt
        if viewer.reads(vote.voter_id):
            row.voter = viewer.name(vote.voter_id)
            # What someone wrote about their own task stays theirs, even if they share the task later.
            on_own_task = (prompt and prompt.is_private) or (vote.ballot and vote.ballot.kind != Ballot.Kind.PROMPT_SET)
            row.comment = "" if on_own_task else vote.comment
        if not prompt:
            continue
        row.topic = str(prompt.topic or getattr(getattr(prompt, "placement", None), "topic", None) or "")
        if prompt.is_private:
            row.no_prompt = "A private task."
        elif may_be_dealt and (row.reasons or row.comment):  # "More concise" says which answer is whose.
            row.no_prompt = "The prompt is hidden until the study closes, since the reasons could give a model away."
        else:
            row.turns = prompt.turns[: vote.turns]
            sides = ((vote.left_id, vote.left_answer_id), (vote.right_id, vote.right_answer_id))
            row.answers = [(models[pk], texts[answer][: vote.turns]) for pk, answer in sides if answer in texts]
    return shown


def _replies(votes: list[Vote]) -> dict[int | None, list[str]]:
    answers = [pk for vote in votes for pk in (vote.left_answer_id, vote.right_answer_id) if pk]
    texts: dict[int | None, list[str]] = {}
    for answer, text in Reply.objects.filter(answer__in=answers).values_list("answer", "text"):
        texts.setdefault(answer, []).append(text)
    return texts
