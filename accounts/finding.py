"""Finding and choosing people where there are too many to list."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from accounts.forms import addresses_in
from accounts.models import Person

MOST_SEARCH_CHARACTERS = 200
MOST_TICK_BOXES = 100
MOST_TYPED_CHARACTERS = 1_000_000
MOST_NAMED_IN_ERROR = 5
ADDRESS_BOX = "people_by_address"


def people_matching(search: str) -> QuerySet[Person]:
    """Those who have each word somewhere in their name, address, role or group."""
    people = Person.objects.all()
    for word in search[:MOST_SEARCH_CHARACTERS].replace("\0", " ").split():
        pattern = re.escape(word)  # On SQLite, `icontains` ignores the case of ASCII letters only.
        in_text = Q(name__iregex=pattern) | Q(email__iregex=pattern) | Q(group__name__iregex=pattern)
        people = people.filter(in_text | Q(role=word.lower()))
    return people


def chooses_by_address(form: forms.BaseForm, people: QuerySet[Person]) -> bool:
    """A form that was filled in otherwise, by a script or on an older page, is read as it was sent."""
    return ADDRESS_BOX in form.data if form.is_bound else people.count() > MOST_TICK_BOXES


class _AddressBox(forms.Textarea):
    """Under a name of its own, so that typed text is never taken for the ids that tick boxes send."""

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        return super().get_context(ADDRESS_BOX, value, attrs)

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        return data.get(ADDRESS_BOX)


class PeopleByAddressField(forms.CharField):
    """Takes the place of a tick box for each person."""

    widget = _AddressBox({"rows": 4})

    def __init__(self, *, label: str) -> None:
        help_text = "Their email addresses: one on each line, or separated by commas."
        super().__init__(label=label, required=False, help_text=help_text)

    def prepare_value(self, value: str | Iterable[Person] | None) -> str | None:
        if value is None or isinstance(value, str):
            return value
        return "\n".join(person.email for person in value if person.is_active)

    def clean(self, value: str) -> list[Person]:
        text = super().clean(value)
        if len(text) > MOST_TYPED_CHARACTERS:
            raise forms.ValidationError(f"Give at most {MOST_TYPED_CHARACTERS:,} characters, or choose a group.")
        known = {person.email: person for person in Person.objects.filter(is_active=True)}
        typed = dict.fromkeys(address.lower() for address in addresses_in(text))
        unknown = [address[:80] for address in typed if address not in known]
        if unknown:
            named = ", ".join(unknown[:MOST_NAMED_IN_ERROR])
            if len(unknown) > MOST_NAMED_IN_ERROR:
                named += ", …"
            raise forms.ValidationError(f"Not found among those who can sign in: {named}. Correct or invite them.")
        return [known[address] for address in typed]
