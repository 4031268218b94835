from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.access import Request, admin_only
from palate.example.study import create_example_study


@admin_only
@require_POST
def add_example(request: Request) -> HttpResponse:
    return redirect("vote", create_example_study(by=request.user).slug)
