"""Reading, checking and wording a moment that an admin chooses, such as a deadline."""

from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import dateformat, timezone

LAST_YEAR = 2999
_END_OF_DAY = time(23, 59)
_AS_TYPED = "%Y-%m-%dT%H:%M"


def in_words(moment: datetime) -> str:
    """With its zone, since the reader may be in another."""
    local = timezone.localtime(moment)
    is_this_year = local.year == timezone.localdate().year
    return dateformat.format(local, "D j M, H:i T" if is_this_year else "j M Y, H:i T")


def check_to_come(moment: datetime | None) -> None:
    if moment and moment <= timezone.now():
        raise ValidationError("That time has passed. Choose a later one.")
    if moment and moment.year > LAST_YEAR:
        raise ValidationError(f"Choose a time no later than the year {LAST_YEAR}.")


class MomentField(forms.DateTimeField):
    """A time to come, in the installation's zone. Its `initial` is accepted even if that has passed."""

    default_error_messages = {"invalid": "Give a date and time, such as 2030-01-31 17:00."}

    def __init__(self, *, label: str, help_text: str) -> None:
        super().__init__(
            label=label,
            required=False,
            input_formats=[_AS_TYPED],
            help_text=f"{help_text} Times are in {timezone.get_default_timezone_name()}.",
            widget=forms.DateTimeInput({"type": "datetime-local"}, format=_AS_TYPED),
        )

    def to_python(self, value: Any) -> Any:
        # The page shows no seconds, so sending it back as it was must not move the time.
        if self.initial and value == timezone.localtime(self.initial).strftime(_AS_TYPED):
            return self.initial
        with suppress(TypeError, ValueError):
            value = datetime.combine(date.fromisoformat(value), _END_OF_DAY)
        try:
            return super().to_python(value)
        except ValidationError as error:
            if error.code == "ambiguous_timezone":
                raise ValidationError("The clocks change in that hour. Choose another time.") from None
            raise

    def validate(self, value: Any) -> None:
        if value != self.initial:
            check_to_come(value)


class DeadlineField(MomentField):
    def __init__(self) -> None:
        super().__init__(label="Deadline", help_text="The study then closes by itself.")
