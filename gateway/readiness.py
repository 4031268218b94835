"""What still keeps a study's requests from being answered."""

from enum import StrEnum

from accounts.models import ApiToken, Person
from gateway.address import base_url
from gateway.routing import models_for
from studies.access import takes_part
from studies.models import Study


class Lack(StrEnum):
    GATEWAY = "gateway"
    PLAN = "plan"
    LIVE_MODEL = "live_model"


def list_lacks(person: Person, study: Study) -> list[Lack]:
    lacks = [] if base_url() else [Lack.GATEWAY]
    models = models_for(person, study)
    if models is None:
        lacks.append(Lack.PLAN)
    elif not models:
        lacks.append(Lack.LIVE_MODEL)
    return lacks


def can_connect(person: Person, study: Study) -> bool:
    """Costs no query where there is no gateway."""
    return bool(base_url()) and takes_part(person, study) and not list_lacks(person, study)


def is_doubted_on_shared_servers(person: Person) -> bool:
    """There the gateway adds no instructions and keeps nothing for someone whose address is unverified."""
    return person.is_unverified and ApiToken.objects.filter(scope=ApiToken.Scope.SERVICE, revoked_at=None).exists()
