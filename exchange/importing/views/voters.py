"""Where an admin says which member a voter from a file is."""

import re

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.models import Person
from exchange.importing.linking import link_by_address, link_voter, match_by_address, named_in_files
from studies.access import get_study_to_manage
from studies.models import Study


def imported_voters(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if request.method == "POST":
        return _link_all(request, study)
    voters = named_in_files(study).select_related("linked_to__person")
    voters = voters.annotate(vote_count=Count("votes")).order_by(Lower("name"), "pk")
    page = Paginator(voters, 50).get_page(request.GET.get("page"))
    people = list(Person.objects.filter(is_active=True))
    likely = {}
    for person in people:
        likely[person.name.casefold()] = person.email
        likely[person.email.casefold()] = person.email
    rows = []
    for voter in page:
        guess = likely.get(voter.name.casefold(), "")
        rows.append((voter, request.GET.get(f"typed-{voter.pk}", guess)))
    context = {"study": study, "page": page, "rows": rows, "people": people, "matches": list(match_by_address(study))}
    return render(request, "exchange/importing/voters.html", context)


def _link_all(request: Request, study: Study) -> HttpResponse:
    """Only the voters whom the page offered, since another import may have come meanwhile."""
    offered = {int(pk) for pk in re.findall(r"[0-9]{1,18}", request.POST.get("voters", ""))}
    count = link_by_address(study, offered, by=request.user)
    if count == 1:
        messages.success(request, "Linked 1 voter, whose votes now count as that member’s.")
    elif count:
        messages.success(request, f"Linked {count:,} voters, whose votes now count as those members’.")
    else:
        messages.info(request, "Nobody was left to link.")
    return redirect("imported_voters", study.slug)


@require_POST
def link(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    voter = get_object_or_404(named_in_files(study), pk=pk)
    email = request.POST.get("email", "").replace("\0", "").strip().lower()[:300]
    query = {"page": request.POST.get("page", "1")}
    if "unlink" in request.POST:
        link_voter(voter, None, by=request.user)
        messages.success(request, f"{voter.name} is a voter of their own again.")
    elif person := Person.objects.filter(email=email).first():
        link_voter(voter, person, by=request.user)
        messages.success(request, f"The votes of {voter.name} now count as those of {person}.")
    else:
        messages.error(request, f"Nobody here has the address “{email}”. Invite them first.")
        query[f"typed-{voter.pk}"] = email
    return redirect(reverse("imported_voters", args=[slug], query=query))
