"""Erasing the texts of a prompt, be it a person's task or one of the prompt set."""

from collections import defaultdict
from collections.abc import Collection

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from jobs.scrubbing import scrub_log
from studies.files.attaching import drop_files
from studies.models import Prompt, Reply
from voting.jobs import end_battle
from voting.models import Ballot, Battle, TaskMessage, Vote, Voter
from voting.voters import lock


@transaction.atomic
def erase_texts(study_id: int, prompt_ids: Collection[int]) -> int:
    """Remove the messages, files, answers and comments of these prompts and of every copy of them. Safe to repeat.

    Votes, topics and style features stay, so no ranking changes. So does a file's id, by which an import knows not to
    bring the text back. Returns how many had not been erased before.
    """
    lookalikes = _unlinked_copies(study_id, prompt_ids)
    for voter in _voters_with_them_open(study_id, [*prompt_ids, *lookalikes, *_linked_copies(prompt_ids)]):
        lock(voter)
    count = _erase(prompt_ids)
    # Looked for again now, when the originals can be copied no more.
    if copies := [*lookalikes, *_linked_copies(prompt_ids)]:
        _erase(copies)
    transaction.on_commit(scrub_log, robust=True)
    return count


def has_copies(prompt: Prompt) -> bool:
    """Whether a test of instructions has drawn it."""
    return bool(_linked_copies([prompt.pk]) or _unlinked_copies(prompt.study_id, [prompt.pk]))


def _linked_copies(prompt_ids: Collection[int]) -> list[int]:
    return list(Battle.objects.filter(copied_from__in=prompt_ids).values_list("ballot__prompt", flat=True))


def _unlinked_copies(study_id: int, prompt_ids: Collection[int]) -> list[int]:
    """Earlier releases did not note which prompt of the set a test had drawn, so those go by their text."""
    originals = defaultdict(list)
    of_the_set = Prompt.objects.filter(pk__in=prompt_ids, author=None).exclude(turns=[])
    for original in of_the_set:
        originals[original.turns[0]].append(original)
    if not originals:
        return []
    tests = Ballot.objects.filter(voter__study=study_id, kind=Ballot.Kind.TRIAL, battle__copied_from=None)
    candidates = Prompt.objects.filter(pk__in=tests.values("prompt")).exclude(turns=[])
    copies = []
    for candidate in candidates.iterator():
        if any(_is_alike(candidate, original) for original in originals.get(candidate.turns[0], ())):
            copies.append(candidate.pk)
    return copies


def _is_alike(one: Prompt, other: Prompt) -> bool:
    """The same words about another file are a task of someone's own."""
    shared = min(len(one.turns), len(other.turns))  # Either may have gained follow-ups since.

    def given(prompt: Prompt) -> tuple[object, ...]:
        files = [file.digest for file in prompt.attachments if file.turn <= shared]
        return prompt.turns[:shared], prompt.context, prompt.tools, files

    return given(one) == given(other)


def _voters_with_them_open(study_id: int, prompt_ids: Collection[int]) -> QuerySet[Voter]:
    """Authors, and whoever could be casting a vote with a comment. In one order, so that locks never cross."""
    waiting = Ballot.objects.filter(prompt__in=prompt_ids, state=Ballot.State.OPEN)
    authors = Prompt.objects.filter(pk__in=prompt_ids).exclude(author=None).values("author")
    is_concerned = Q(person__in=authors) | Q(pk__in=waiting.values("voter"))
    return Voter.objects.filter(is_concerned, study=study_id).order_by("pk")


def _erase(prompt_ids: Collection[int]) -> int:
    prompts = Prompt.objects.filter(pk__in=prompt_ids)
    count = prompts.filter(erased_at=None).update(
        turns=[],
        context=[],
        tools=[],
        reference="",
        digest="",
        is_dealable=False,
        erased_at=timezone.now(),
    )
    prompts.exclude(author=None).update(is_private=True)  # A shared task goes back to its author.
    for prompt in prompts.filter(has_files=True).only("pk"):
        drop_files(prompt)
    battles = Battle.objects.filter(ballot__prompt__in=prompt_ids)
    for battle in battles:
        end_battle(battle, Battle.State.STOPPED)
    battles.update(note="")
    Ballot.objects.filter(prompt__in=prompt_ids, state=Ballot.State.OPEN).update(state=Ballot.State.WITHDRAWN)
    Vote.objects.filter(prompt__in=prompt_ids).exclude(comment="").update(comment="")
    Reply.objects.filter(answer__prompt__in=prompt_ids).update(text="", tool_calls=None, reasoning="", error="")
    TaskMessage.objects.filter(ballot__prompt__in=prompt_ids).update(fingerprint="")
    return count
