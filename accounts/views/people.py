"""An admin's pages for people and groups."""

import uuid
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_POST

from accounts import audit, groups, leavers
from accounts.access import Request, admin_only
from accounts.finding import MOST_SEARCH_CHARACTERS, people_matching
from accounts.forms import GroupForm, InviteForm, PersonForm
from accounts.jobs import MAIL_INVITATIONS
from accounts.links import issue_link
from accounts.models import Group, OneTimeLink, Person
from accounts.people import change_group, change_role, invite_person, limit_manager, set_active
from accounts.repeats import done_while, was_sent_before
from jobs.queueing import enqueue

PEOPLE_A_PAGE = 50
FEW_PEOPLE = 10  # So few need no search box.


@admin_only
def people(request: Request) -> HttpResponse:
    search = request.GET.get("search", "").strip()[:MOST_SEARCH_CHARACTERS]
    matching = people_matching(search).select_related("group").order_by("-is_active", "email")
    page = Paginator(matching, PEOPLE_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "search": search,
        "longest_search": MOST_SEARCH_CHARACTERS,
        "offers_search": bool(search) or page.paginator.count > FEW_PEOPLE,
        "groups": Group.objects.annotate(size=Count("people")).order_by("name"),
    }
    return render(request, "accounts/people.html", context)


@admin_only
def invite(request: Request) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/invite.html", {"form": form})
    if was_sent_before(request) and OneTimeLink.objects.filter(person__email__in=form.cleaned_data["emails"]).exists():
        return _keep_newer_links(request)
    links = []
    already_here = []
    with transaction.atomic():
        for email in form.cleaned_data["emails"]:
            person, is_invited = invite_person(
                email=email, role=form.cleaned_data["role"], group=form.cleaned_data["group"], by=request.user
            )
            if is_invited:
                links.append((person, issue_link(person, request, keep_others=True)))
            else:
                already_here.append(person)
        mailed = bool(links and form.cleaned_data.get("send_mail"))
        if mailed:
            enqueue(MAIL_INVITATIONS, uuid.uuid4(), person_ids=[person.pk for person, _ in links])
    return _links_page(request, links, already_here=already_here, mailed=mailed)


def _links_page(request: Request, links: list[tuple[Person, str]], **context: object) -> HttpResponse:
    """A reload shows the same links, for as long as one of them works."""
    people = [person.pk for person, _ in links]
    if settings.PASSWORDS:
        newest = OneTimeLink.objects.filter(person__in=people).values("person").annotate(newest=Max("pk"))
        done_while(request, OneTimeLink, binds_scripts=True, pk__in=list(newest.values_list("newest", flat=True)))
    else:
        done_while(request, Person, binds_scripts=True, pk__in=people, last_login=None)
    response = render(request, "accounts/links.html", {"links": links, **context})
    add_never_cache_headers(response)
    return response


def _keep_newer_links(request: Request) -> HttpResponse:
    """For a reload of links that have been replaced. Running it again would overrule what was done since."""
    messages.info(request, "A newer link has replaced what that page showed. It still works, and nothing was changed.")
    return redirect("people")


@admin_only
def edit_person(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk, anonymised_at=None)
    form = PersonForm(request.POST or None, person=person)
    if form.is_valid():
        try:
            _save_person(person, form.cleaned_data, by=request.user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"Saved {person}.")
            return redirect("home" if person == request.user and not person.is_admin else "people")
    return render(request, "accounts/person.html", {"form": form, "person": person})


@transaction.atomic
def _save_person(person: Person, given: dict[str, Any], *, by: Person) -> None:
    person.name = given["name"]
    person.save(update_fields=["name"])
    change_role(person, given["role"], by=by)
    limit_manager(person, given.get("managed_groups", []), by=by)
    set_active(person, given["active"], by=by)
    change_group(person, given.get("group"), by=by)  # Last, since it holds up votes in their studies.


@admin_only
@require_POST
def new_link(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk, is_active=True)
    if was_sent_before(request) and person.links.exists():
        return _keep_newer_links(request)
    audit.record("sign-in link made", by=request.user, person=person)
    return _links_page(request, [(person, issue_link(person, request))])


@admin_only
def anonymise(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk, anonymised_at=None)
    if request.method != "POST":
        return render(request, "accounts/anonymise.html", {"person": person})
    try:
        leavers.anonymise(person, by=request.user)
        messages.success(request, f"They now appear as {person}.")
    except ValidationError as error:
        messages.error(request, error.messages[0])
    return redirect("people")


@admin_only
def edit_group(request: Request, pk: int | None = None) -> HttpResponse:
    group = get_object_or_404(Group, pk=pk) if pk else None
    form = GroupForm(request.POST or None, instance=group)
    if form.is_valid():
        saved = groups.save_group(form.instance) if form.has_changed() else form.instance
        done_while(request, Group, pk=saved.pk, name=saved.name)
        messages.success(request, f"Saved the group {saved}.")
        return redirect("people")
    studies = group.studies.filter(everyone=False) if group else []
    return render(request, "accounts/group.html", {"form": form, "group": group, "studies": studies})


@admin_only
@require_POST
def delete_group(request: Request, pk: int) -> HttpResponse:
    group = get_object_or_404(Group, pk=pk)
    try:
        studies = groups.delete_group(group, by=request.user)
    except ValidationError as error:
        messages.error(request, error.message)
        return redirect("people")
    messages.success(request, f"Deleted the group {group}. Its people stay.")
    if studies:
        messages.info(request, f"They still take part, now by name, in: {'; '.join(studies)}")
    return redirect("people")
