"""A person's switches and use, for the download of their own data."""

from collections.abc import Iterator

from django.forms.models import model_to_dict

from accounts.models import Person
from exchange.exports.tables import Row
from gateway.models import Preferences
from plans.models import DailyUse


def gateway_records(person: Person) -> Iterator[Row]:
    for chosen in Preferences.objects.filter(person=person, study__deleted_at=None).select_related("study"):
        switches = model_to_dict(chosen, exclude=["id", "person", "study"])
        yield {"type": "gateway_switches", "study": chosen.study.slug, **switches}
    days = DailyUse.objects.filter(person=person, study__deleted_at=None).select_related("study", "model")
    for use in days.order_by("day", "pk"):
        figures = model_to_dict(use, exclude=["id", "person", "study", "model", "day"])
        model = use.model.name if use.model else None
        yield {"type": "gateway_use", "study": use.study.slug, "model": model, "day": use.day.isoformat(), **figures}
