"""The list of people, with the model that each of them can use."""

from dataclasses import dataclass

from django.core.paginator import Paginator

from accounts.models import Person
from rankings.boards import Board, Context, Entry, Results
from rankings.models import Standing
from rankings.parts import NEWCOMERS
from rankings.predictions import Predicted, Predictions
from rankings.stats.verdict import Conclusion
from rankings.wording import verdict_on
from studies.access import people_in
from voting.models import Voter
from voting.visibility import Viewer, natural_order

PEOPLE_A_PAGE = 100


@dataclass(frozen=True)
class PersonRow:
    voter: Voter  # Not saved, for someone who has never opened the voting page.
    board: Board
    predicted: Predicted | None

    @property
    def found(self) -> Conclusion[Entry]:
        said = self.predicted.verdict("their") if self.predicted else verdict_on(self.board, whose="their")
        return said.found


def people_report(results: Results, viewer: Viewer, page_number: str) -> Context:
    """For reports/person/voters.html."""
    predictions = Predictions(results, viewer)
    people = _voters(viewer) + [Voter(person=person) for person in _yet_to_open(viewer, predictions)]
    people.sort(key=lambda voter: natural_order(str(voter)))
    page = Paginator(people, PEOPLE_A_PAGE).get_page(page_number)
    ids = [voter.pk for voter in page if voter.pk]
    boards = results.everyone(ids)
    from_tasks = results.people_part(NEWCOMERS, ids)
    rows = []
    for voter in page:
        board = boards.get(voter.pk) or Board(results.contestants)
        predicted = None
        if voter.person and not board.votes:
            predicted = predictions.for_person(voter.person, from_tasks.get(voter.pk))
        rows.append(PersonRow(voter, board, predicted))
    return {"rows": rows, "page": page}


def _voters(viewer: Viewer) -> list[Voter]:
    readable = viewer.study.voters.filter(linked_to=None).select_related("person")
    if viewer.groups is not None:
        readable = readable.filter(person__group__in=viewer.groups)
    voted = set(Standing.objects.filter(voter__study=viewer.study).values_list("pk", flat=True))
    return [voter for voter in readable if voter.pk in voted or voter.person]


def _yet_to_open(viewer: Viewer, predictions: Predictions) -> list[Person]:
    """Those of whom there is something to say all the same, as their group predicts it."""
    people = people_in(viewer.study).filter(group__in=predictions.visible_groups())
    if viewer.groups is not None:
        people = people.filter(group__in=viewer.groups)
    return list(people.exclude(voters__study=viewer.study))
