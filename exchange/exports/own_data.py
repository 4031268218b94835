"""Everything that Palate holds of one person's, private text included, as records of several types."""

from collections.abc import Iterator

from accounts.models import Person
from exchange.exports.tables import Row, pages, prompt_cells
from exchange.exports.votes import vote_rows
from plans.instructions.models import Instructions, Trial
from studies.models import Reply, Study
from voting.blinding.ballots import blind_turns, reveal
from voting.models import Ballot, Battle
from voting.visibility import Viewer


def own_records(person: Person) -> Iterator[Row]:
    yield {
        "type": "person",
        "email": person.email,
        "name": person.name,
        "role": person.role,
        "group": person.group and person.group.name,
        "joined": person.created_at,
    }
    yield from _tasks(person)
    yield from _instructions(person)
    yield from _votes(person)


def _tasks(person: Person) -> Iterator[Row]:
    for page in pages(person.tasks.filter(erased_at=None).select_related("study", "topic")):
        for task in page:
            ballots = task.ballots.filter(voter__person=person).exclude(kind=Ballot.Kind.PROMPT_SET)
            yield {
                "type": "task",
                "study": task.study.slug,
                **prompt_cells(task),
                "shared": not task.is_private,
                "time": task.created_at,
                "battles": [_battle(ballot) for ballot in ballots.order_by("dealt_at")],
            }


def _instructions(person: Person) -> Iterator[Row]:
    saved = Instructions.objects.filter(voter__person=person)
    tested = Trial.objects.filter(voter__person=person)
    for kind, rows in (("instructions", saved), ("trial", tested)):
        for slug, text in rows.values_list("voter__study__slug", "text"):
            yield {"type": kind, "study": slug, "text": text}


def _votes(person: Person) -> Iterator[Row]:
    studies = Study.objects.filter(voters__person=person)
    if not person.is_admin:  # An admin may have linked imported votes to them in a draft.
        studies = studies.filter(is_draft=False)
    for study in studies:
        viewer = Viewer(study, person)
        owners = {pk: owner for pk, owner in viewer.voters.items() if owner.person == person}
        votes = study.votes.filter(retracted_at=None)
        for row in vote_rows(study, votes, owners, viewer.visible_parts_in_own_data):
            yield {"type": "vote", "study": study.slug, **row}


def _battle(ballot: Ballot) -> Row:
    """Until the reveal, only what the ballot shows."""
    note = Battle.objects.filter(ballot=ballot).values_list("note", flat=True).first()
    battle: Row = {"ballot_id": str(ballot.pk), "note": note or None}
    names = reveal(ballot)
    if not names:
        turns = blind_turns(ballot)
        battle["answer_a"] = [turn.left for turn in turns]
        battle["answer_b"] = [turn.right for turn in turns]
        return battle
    for side, contestant, answer in (("a", names.left, ballot.left_id), ("b", names.right, ballot.right_id)):
        replies = Reply.objects.filter(answer=answer)
        battle[f"model_{side}"] = contestant.name
        battle[f"answer_{side}"] = [reply.text for reply in replies]
        battle[f"reasoning_{side}"] = [reply.reasoning for reply in replies]
    return battle
