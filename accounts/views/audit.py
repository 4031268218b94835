from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import Request, admin_only
from accounts.models import AuditEvent


@admin_only
def audit_log(request: Request) -> HttpResponse:
    actions = list(AuditEvent.objects.order_by("action").values_list("action", flat=True).distinct())
    events = AuditEvent.objects.select_related("actor", "person").order_by("-pk")
    chosen = request.GET.get("action")
    if chosen in actions:
        events = events.filter(action=chosen)
    page = Paginator(events, 100).get_page(request.GET.get("page"))
    return render(request, "accounts/audit.html", {"page": page, "actions": actions, "chosen": chosen})
