from datetime import timedelta

from django.utils import timezone

from accounts.models import AuditEvent, Person

ONE_VISIT = timedelta(minutes=15)


def record(action: str, *, by: Person | None, person: Person | None = None, detail: str = "") -> None:
    """Add to the audit log. `action` reads like "role changed"; `detail` names things, never people or their text."""
    AuditEvent.objects.create(actor=by, action=action, person=person, detail=detail)


def record_visit(action: str, *, by: Person, person: Person | None = None, detail: str = "") -> None:
    """For reading, which pages and scripts repeat by themselves: the same entry is written once for each visit."""
    recent = AuditEvent.objects.filter(at__gt=timezone.now() - ONE_VISIT)
    if not recent.filter(actor=by, action=action, person=person, detail=detail).exists():
        record(action, by=by, person=person, detail=detail)
