"""Taking an import back, while nothing that people did depends on it."""

from collections.abc import Iterator
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, RestrictedError
from django.http import Http404
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from exchange.importing.storing.bundles import counted, lock_imports
from jobs.deleting import deletions
from jobs.leases import Run
from jobs.turns import make_way, write_in_turns, write_some
from judges.models import Judge, Opinion
from rankings.topics.placements import delete_unused_topics
from reports.sharing.records import voters_on_record
from studies.head_start import move_head_start
from studies.locks import take_study
from studies.models import Answer, Batch, Study
from studies.revisions import mark_votes_removed, update_dealable_prompts
from voting.linked_votes import recount_linked_votes
from voting.membership import release_groups
from voting.models import Ballot, Round, Vote, Voter
from voting.models.votes import VoteQuerySet

ROWS_AT_ONCE = 10_000  # An import with no more is undone in one transaction.


def _answers_that_go(batch: Batch) -> QuerySet[Answer]:
    """With the import's own go those that live models gave to its prompts."""
    to_its_prompts = Q(prompt__in=batch.prompts.values("pk"))
    by_its_models = Q(contestant__in=batch.contestants.values("pk"))
    return Answer.objects.filter(Q(batch=batch) | to_its_prompts | by_its_models)


def _other_votes_on(batch: Batch) -> VoteQuerySet:
    on_rows = Q(prompt__batch=batch) | Q(left__batch=batch) | Q(right__batch=batch)
    on_answers = Q(left_answer__batch=batch) | Q(right_answer__batch=batch)
    # An earlier import's votes only borrowed these answers' texts, and count without them.
    not_earlier = Q(batch=None) | Q(batch__gt=batch.pk)
    return Vote.objects.filter(on_rows | on_answers, not_earlier, study=batch.study_id)


def _judge_of(batch: Batch) -> Voter | None:
    """One that has reached verdicts here on the import's answers, or by its scores."""
    verdicts = Vote.objects.filter(study=batch.study_id, source=Vote.Source.JUDGE, batch=None)
    scores = Opinion.objects.filter(batch=batch, judge__voter=OuterRef("voter"))
    scored = scores.filter(Q(answer=OuterRef("left_answer")) | Q(answer=OuterRef("right_answer")))
    on_its_answers = Q(pk__in=_other_votes_on(batch).values("pk"))
    resting = verdicts.filter(Q(Exists(scored)) | on_its_answers).first()
    return resting.voter if resting else None


def _round_using(batch: Batch) -> Round | None:
    """One under way, which would lose its new model or forget which model people have."""
    with_its_models = Q(challenger__batch=batch) | Q(matchups__present__batch=batch)
    return batch.study.rounds.under_way().filter(with_its_models).first()


def obstacle(batch: Batch) -> str:
    """Why the import cannot be undone; empty if it can."""
    if not any(batch.added.values()):
        return "It only filled in prompts that were there already."
    votes = _other_votes_on(batch)
    if votes.filter(batch=None).counted().exclude(source=Vote.Source.JUDGE).exists():
        return "It has been voted on."
    if judge := _judge_of(batch):
        return f"Remove the judge “{judge}” first, whose verdicts rest on it."
    uses_it = Q(pk__in=votes.values("batch")) | Q(pk__in=_answers_that_go(batch).values("batch"))
    if builder := batch.study.batches.filter(uses_it, pk__gt=batch.pk).first():
        return f"Undo “{builder}” first, which builds on it."
    if batch.contestants.exclude(endpoint=None).exists():
        return "One of its models has become a live model."
    if round_ := _round_using(batch):
        return f"End or cancel the round with {round_.challenger} first, which uses one of its models."
    return ""


def undo_import(batch: Batch, *, by: Person | None) -> None:
    """Returns when all of it is gone. A big one is taken out of play at once, and removed between people's votes."""
    try:
        is_done = _begin(batch, by=by)
    except (IntegrityError, RestrictedError):
        raise ValidationError("This import cannot be undone: something in the study has just used it.") from None
    if not is_done:
        make_way(after_seconds=0)
        _finish(batch, by=by)


def finish_abandoned(run: Run) -> None:
    for batch in Batch.objects.left_half_undone().select_related("study"):
        with suppress(Http404, ValidationError):  # Its study is gone, or the list of imports says what uses it.
            _finish(batch, by=None)


@transaction.atomic
def _begin(batch: Batch, *, by: Person | None) -> bool:
    """Returns whether that was all."""
    current = _take(batch)
    if not current:
        return True
    if current.undoing_at:
        return False
    if reason := obstacle(current):
        raise ValidationError(f"This import cannot be undone. {reason}")
    answers = _answers_that_go(batch)
    _other_votes_on(batch).delete()  # Only skips and undone votes are left.
    Ballot.objects.filter(Q(left__in=answers) | Q(right__in=answers)).delete()
    _, is_done = write_some(_removals(batch, by=by), rows=ROWS_AT_ONCE)
    if not is_done:
        _take_out_of_play(batch)
    audit.record("import undone", by=by, detail=f"{counted(batch.added)} from {batch.study.slug}")
    return is_done


def _take(batch: Batch) -> Batch | None:
    """As it stands now, under the study's lock. None if it is gone."""
    lock_imports(batch.study)
    take_study(batch.study)  # Or a vote cast after the checks would be deleted with the rest.
    return batch.study.batches.filter(pk=batch.pk).first()


def _take_out_of_play(batch: Batch) -> None:
    """So that nothing new comes to rest on what is left. Each answer goes by the cheapest way that reaches it."""
    now = timezone.now()
    Batch.objects.filter(pk=batch.pk).update(undoing_at=now)
    batch.prompts.filter(retired_at=None).update(retired_at=now, is_dealable=False)
    batch.contestants.filter(retired_at=None).update(retired_at=now)
    batch.answers.exclude(prompt__batch=batch).exclude(contestant__batch=batch).update(usable_turns=0)
    update_dealable_prompts(batch.study_id)
    mark_votes_removed(batch.study_id)


def _finish(batch: Batch, *, by: Person | None) -> None:
    def what_is_left() -> Iterator[int]:
        current = _take(batch)
        if current and current.undoing_at:  # A restored backup may have brought it back whole.
            Batch.objects.filter(pk=batch.pk).update(undoing_at=timezone.now())
            yield from _removals(batch, by=by)

    try:
        write_in_turns(what_is_left)
    except (IntegrityError, RestrictedError):
        with transaction.atomic():
            _take(batch)
            Batch.objects.filter(pk=batch.pk).update(undoing_at=None)
            _recount(batch.study)
        message = "Only part of this import was removed: something in the study has just used the rest."
        raise ValidationError(message) from None


def _removals(batch: Batch, *, by: Person | None) -> Iterator[int]:
    study = batch.study
    yield from deletions(batch.votes.all())
    # An earlier import's votes only borrowed these answers' texts.
    borrowed = [Vote._meta.get_field("left_answer"), Vote._meta.get_field("right_answer")]
    by_its_models = Answer.objects.filter(contestant__in=batch.contestants.values("pk"))
    for rows in (batch.prompts.all(), batch.answers.all(), by_its_models):
        yield from deletions(rows, clearing=borrowed)
    yield from deletions(Opinion.objects.filter(batch=batch))
    yield from _removals_of_voters_without_votes(study)
    batch.contestants.all().delete()
    delete_unused_topics(study.pk)
    Batch.objects.filter(pk=batch.pk).delete()
    _remove_judges_without_verdicts(study, by=by)
    _recount(study)


def _recount(study: Study) -> None:
    recount_linked_votes(study)
    update_dealable_prompts(study.pk)
    mark_votes_removed(study.pk)


def _remove_judges_without_verdicts(study: Study, *, by: Person | None) -> None:
    """Those that came from files. One that is left could be named for a head start, and no page would remove it."""
    from_files = Q(judge=None) | Q(judge__kind=Judge.Kind.UPLOADED, judge__opinions=None)
    emptied = study.voters.filter(from_files, kind=Voter.Kind.JUDGE, votes=None)
    if emptied.filter(gives_head_start=True).exists():
        move_head_start(study, None, by=by)
    emptied.delete()


def _removals_of_voters_without_votes(study: Study) -> Iterator[int]:
    """Those whom a frozen report names stay, so that it keeps their names and anonymising can still reach them."""
    without_votes = study.voters.filter(kind=Voter.Kind.IMPORTED, votes=None)
    yield from deletions(without_votes.exclude(pk__in=voters_on_record(study).values("pk")))
    without_votes.update(excluded_at=None, excluded_reason="", group=None)
    release_groups(without_votes)
