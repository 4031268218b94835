"""The model that each person has at present."""

from rankings.boards import Results
from rankings.wording import still_in_use
from studies.access import people_in
from studies.models import Contestant, Study


def present_models(study: Study) -> dict[int, Contestant]:
    """By person id: from the adopted plan, else what is used today, else what the plan recommends.

    Empty if none of these is known.
    """
    in_use = still_in_use(Results(study).team().ranking)
    if not in_use:
        return {}
    return dict.fromkeys(people_in(study).values_list("pk", flat=True), in_use[0].contestant)
