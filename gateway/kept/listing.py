"""A person's kept requests as pages list them."""

from accounts.models import Person
from gateway.kept.models import KeptRequest, KeptRequestQuerySet
from studies.models import Study


def listed_requests(person: Person, study: Study) -> KeptRequestQuerySet:
    """The latest first, without their long columns."""
    theirs = KeptRequest.objects.filter(person=person, study=study).on_offer()
    return theirs.defer("text", "system", "earlier", "tools")
