"""What a form did, and what it answered."""

from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

_PROOF = "proof_of_form"


@dataclass(frozen=True)
class Proof:
    """A row that exists for as long as a form's work stands."""

    model: str
    lookup: dict[str, Any]
    binds_scripts: bool

    def holds(self) -> bool:
        return apps.get_model(self.model)._default_manager.filter(**self.lookup).exists()


@dataclass(frozen=True)
class Outcome:
    status: int
    headers: dict[str, str]
    body: str
    proof: Proof | None

    def response(self) -> HttpResponse:
        if "Location" in self.headers:
            return HttpResponseRedirect(self.headers["Location"], status=self.status)
        return HttpResponse(self.body, status=self.status, headers=self.headers)


def done_while(request: HttpRequest, model: type[Model], *, binds_scripts: bool = False, **lookup: Any) -> None:
    """Give a copy of this request the same reply, without running the view, for as long as `lookup` finds a row.

    A page that is drawn afresh never sends a copy, but a script cannot show that it means a thing again.
    So set `binds_scripts` only where nobody would want the same thing twice in a minute.
    """
    request.META[_PROOF] = Proof(model._meta.label, lookup, binds_scripts)


def proof_of(request: HttpRequest) -> Proof | None:
    return request.META.get(_PROOF)
