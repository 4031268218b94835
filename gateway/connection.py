"""What one person needs to know to connect a chat tool to one study."""

from dataclasses import dataclass
from datetime import date

from accounts.models import Person
from gateway.address import base_url
from gateway.allowances import Allowance, allowance_of, renewal_day
from gateway.clients import Snippet, personal_snippets
from gateway.preferences import preferences_of
from gateway.usage import Use, use_of
from plans.instructions.models import Instructions
from studies.models import Study


@dataclass(frozen=True)
class Month:
    """One person's, over all studies."""

    use: Use
    allowance: Allowance
    renews_on: date

    @property
    def is_blocked(self) -> bool:
        allowance = self.allowance
        return 0 in (allowance.monthly_dollars, allowance.monthly_tokens, allowance.requests_a_minute)

    @property
    def is_used_up(self) -> bool:
        return self.use.cost >= self.allowance.monthly_dollars or self.use.tokens >= self.allowance.monthly_tokens


@dataclass(frozen=True)
class InstructionsSwitch:
    is_on: bool
    has_text: bool  # Saved, and not empty. Nothing else is ever sent.


@dataclass(frozen=True)
class Connection:
    url: str
    snippets: list[Snippet]
    month: Month


def month_of(person: Person) -> Month:
    return Month(use_of(person), allowance_of(person.pk), renewal_day())


def instructions_switch(person: Person, study: Study) -> InstructionsSwitch:
    saved = Instructions.objects.filter(voter__person=person, voter__study=study).exclude(text="")
    return InstructionsSwitch(preferences_of(person.pk, study.pk).uses_instructions, saved.exists())


def connection_for(person: Person, study: Study, secret: str = "") -> Connection:
    """Only where there is a gateway."""
    url = base_url() or ""
    return Connection(url, personal_snippets(url, study.slug, secret), month_of(person))
