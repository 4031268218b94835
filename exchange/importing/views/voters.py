"""Where an admin says which member a voter from a file is."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.models import Person
from exchange.importing.linking import link_voter
from studies.access import get_study_to_manage
from studies.models import Study
from voting.models import Voter


def _named_in_files(study: Study) -> QuerySet[Voter]:
    return study.voters.filter(kind=Voter.Kind.IMPORTED).exclude(name="").select_related("linked_to__person")


def imported_voters(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    voters = _named_in_files(study).annotate(vote_count=Count("votes")).order_by(Lower("name"), "pk")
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
    context = {"study": study, "page": page, "rows": rows, "people": people}
    return render(request, "exchange/importing/voters.html", context)


@require_POST
def link(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    voter = get_object_or_404(_named_in_files(study), pk=pk)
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
