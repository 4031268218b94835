"""What a request needs before it can go to a model, or the reason why it cannot."""

from dataclasses import dataclass
from uuid import UUID

from accounts.models import Person
from gateway.routing import studies_offered
from gateway.server.callers import Caller
from gateway.server.directory import Directory, Entry
from gateway.server.errors import GatewayError
from gateway.server.standing import Standing, read_standing
from studies.models import Contestant, Study

MAX_QUOTED_CHARS = 100


@dataclass(frozen=True)
class Ticket:
    person_id: int
    standing: Standing
    models: list[Contestant]
    instructions: str
    keeps_request: bool


def issue_ticket(caller: Caller, slug: str, directory: Directory, *, gateway: UUID, minute: int) -> Ticket:
    person = caller.require_person()
    standing = read_standing(person.pk, slug, gateway=gateway, minute=minute) if "\0" not in slug else None
    entry = directory.entry(standing.study_id, standing.adoption_id) if standing else None
    if not (standing and entry and entry.admits(person)):
        raise no_such_model(slug, studies_offered(person))
    return Ticket(
        person_id=person.pk,
        standing=standing,
        models=_models(person, slug, entry),
        instructions=standing.instructions if caller.owns_the_account else "",
        keeps_request=standing.keeps_requests and caller.owns_the_account,
    )


def no_such_model(slug: str, offered: list[Study]) -> GatewayError:
    problem = f"You take part in no study named “{slug[:MAX_QUOTED_CHARS]}”."
    if offered:
        remedy = f"As the model, give one of these: {', '.join(study.slug for study in offered)}."
    else:
        remedy = "None of your studies has an adopted plan with a live model yet."
    return GatewayError(404, "model_not_found", f"{problem} {remedy}", param="model")


def _models(person: Person, slug: str, entry: Entry) -> list[Contestant]:
    # Not 409 or 503, which clients would try again in vain.
    if not entry.routes:
        message = f"No plan has been adopted in the study “{slug}” yet. An admin can adopt one under Results."
        raise GatewayError(400, "no_plan_adopted", message, param="model")
    models = entry.routes.models_for(person)
    if not models:
        message = (
            f"The plan of the study “{slug}” has no live model: its models are retired, or their answers were "
            "only uploaded. An admin can add live models, and adopt a plan with them."
        )
        raise GatewayError(400, "no_live_model", message, param="model")
    return models
