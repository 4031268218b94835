"""An admin's pages for people and groups."""

import uuid

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import audit, leavers
from accounts.access import Request, admin_only
from accounts.forms import GroupForm, InviteForm, PersonForm
from accounts.jobs import MAIL_INVITATIONS
from accounts.links import issue_link
from accounts.models import Group, Person
from accounts.people import add_person, change_role, set_active
from jobs.queueing import enqueue


@admin_only
def people(request: Request) -> HttpResponse:
    context = {
        "people": Person.objects.select_related("group").order_by("-is_active", "email"),
        "groups": Group.objects.annotate(size=Count("people")).order_by("name"),
    }
    return render(request, "accounts/people.html", context)


@admin_only
@never_cache
def invite(request: Request) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/invite.html", {"form": form})
    links = []
    already_here = []
    with transaction.atomic():
        for email in form.cleaned_data["emails"]:
            person, _ = add_person(
                email=email, role=form.cleaned_data["role"], group=form.cleaned_data["group"], by=request.user
            )
            if person.last_login or not person.is_active:
                already_here.append(person)
            else:
                links.append((person, issue_link(person, request)))
        mailed = bool(links and form.cleaned_data.get("send_mail"))
        if mailed:
            enqueue(MAIL_INVITATIONS, uuid.uuid4(), person_ids=[person.pk for person, _ in links])
    return render(request, "accounts/links.html", {"links": links, "already_here": already_here, "mailed": mailed})


@admin_only
def edit_person(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk, anonymised_at=None)
    form = PersonForm(request.POST or None, instance=person)
    if form.is_valid():
        try:
            with transaction.atomic():
                form.save()
                change_role(person, form.cleaned_data["role"], by=request.user)
                set_active(person, form.cleaned_data["active"], by=request.user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"Saved {person}.")
            return redirect("home" if person == request.user and not person.is_admin else "people")
    return render(request, "accounts/person.html", {"form": form, "person": person})


@admin_only
@require_POST
@never_cache
def new_link(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk, is_active=True)
    audit.record("sign-in link made", by=request.user, person=person)
    return render(request, "accounts/links.html", {"links": [(person, issue_link(person, request))]})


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
        messages.success(request, f"Saved the group {form.save()}.")
        return redirect("people")
    return render(request, "accounts/group.html", {"form": form, "group": group})


@admin_only
@require_POST
def delete_group(request: Request, pk: int) -> HttpResponse:
    group = get_object_or_404(Group, pk=pk)
    # A manager who lost their last group would read everyone's reports.
    if manager := group.managers.first():
        messages.error(request, f"{manager} manages {group}. Change that first.")
    else:
        audit.record("group deleted", by=request.user, detail=group.name)
        group.delete()
        messages.success(request, f"Deleted the group {group}. Its people stay.")
    return redirect("people")
