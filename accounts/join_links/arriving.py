"""The pages of someone who follows a join link."""

from collections.abc import Callable

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.forms import JoinForm
from accounts.join_links import confirming, joining, links
from accounts.join_links.forms import AddressForm
from accounts.limits import TooManyRequests
from accounts.models import JoinLink, Person


@login_not_required
@never_cache
def join_group(request: HttpRequest, secret: str) -> HttpResponse:
    link = links.find_link(secret)
    if not link:
        return render(request, "accounts/join_links/ended.html", status=404)
    if isinstance(request.user, Person):
        return _offer_move(request, link, request.user)
    if links.confirms_by_mail():
        return _ask_for_address(request, link)
    if links.takes_unverified():
        return _ask_for_everything(request, link)
    return render(request, "accounts/join_links/join.html", {"link": link})


def _offer_move(request: HttpRequest, link: JoinLink, person: Person) -> HttpResponse:
    if joining.has_joined(link, person):
        return redirect("home")

    def move() -> HttpResponse:
        joining.move_to_group(link, person)
        messages.success(request, f"You are now in {link.group}.")
        return redirect("home")

    form = forms.Form(request.POST if request.method == "POST" else None)
    return _answer(request, link, form, move, template="move")


def _ask_for_address(request: HttpRequest, link: JoinLink) -> HttpResponse:
    form = AddressForm(request.POST or None)

    def send_mail() -> HttpResponse:
        email = form.cleaned_data["email"].lower()
        confirming.ask_to_confirm(link, email)
        return render(request, "accounts/join_links/check_mail.html", {"email": email})

    return _answer(request, link, form, send_mail, template="join")


def _ask_for_everything(request: HttpRequest, link: JoinLink) -> HttpResponse:
    form = JoinForm(request.POST or None, person=None)
    return _answer(request, link, form, lambda: _let_in(request, link, form, is_verified=False), template="join")


@login_not_required
@never_cache
def confirm_join(request: HttpRequest, signed: str) -> HttpResponse:
    pending = confirming.find_pending(signed)
    if not pending or not settings.PASSWORDS:
        return render(request, "accounts/join_links/confirmation_ended.html", status=404)
    form = JoinForm(request.POST or None, person=Person(email=pending.email))

    def let_in() -> HttpResponse:
        response = _let_in(request, pending.link, form, is_verified=True)
        pending.delete()
        return response

    return _answer(request, pending.link, form, let_in, template="confirm")


def _let_in(request: HttpRequest, link: JoinLink, form: JoinForm, *, is_verified: bool) -> HttpResponse:
    given = form.cleaned_data
    person = joining.add_newcomer(
        link, email=given["email"].lower(), name=given["name"], password=given["password"], is_verified=is_verified
    )
    login(request, person)
    return redirect("home")


def _answer(
    request: HttpRequest, link: JoinLink, form: forms.Form, act: Callable[[], HttpResponse], *, template: str
) -> HttpResponse:
    """Act on a valid form within the link's rate limit, or show the form with what is wrong."""
    status = 200
    if form.is_valid():
        try:
            joining.count_try(link)
            return act()
        except ValidationError as error:
            form.add_error(None, error)
        except TooManyRequests as error:
            form.add_error(None, str(error))
            status = 429
    return render(request, f"accounts/join_links/{template}.html", {"link": link, "form": form}, status=status)
