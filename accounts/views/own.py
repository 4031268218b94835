"""A person's own way in, and their account."""

from collections.abc import Callable

from allauth.account import views as allauth
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.core.signing import BadSignature
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from accounts import leavers, links
from accounts.access import Request
from accounts.forms import JoinForm, ProfileForm
from accounts.mail import opt_out_signer
from accounts.models import Person
from accounts.single_sign_on.failures import cause_of, failure_page


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    link = links.find_link(secret)
    if not link:
        return render(request, "accounts/link_expired.html", status=404)
    form = JoinForm(request.POST or None, person=link.person)
    if form.is_valid():
        try:
            login(request, links.redeem_link(link, **form.cleaned_data))
            return redirect("home")
        except ValidationError as error:
            form.add_error(None, error)
    return render(request, "accounts/join.html", {"form": form, "person": link.person})


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.PASSWORDS:
        return redirect("account_login")
    if settings.MAIL_ENABLED:
        return allauth.password_reset(request)
    return render(request, "accounts/ask_for_link.html")


@login_not_required
def start_single_sign_on(request: HttpRequest) -> HttpResponse:
    return _through_provider(request, oidc.login)


@login_not_required
def finish_single_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _through_provider(request, oidc.callback)


def _through_provider(request: HttpRequest, view: Callable[..., HttpResponse]) -> HttpResponse:
    if not settings.OIDC_URL:
        return redirect("account_login")
    try:
        return view(request, provider_id="sso")
    except (OSError, KeyError) as error:  # The provider is down, or what answers at its address lacks a field.
        return failure_page(request, cause_of(error), status=502)


@login_not_required
@csrf_exempt  # Mail programs post here for a one-click opt-out. The signature is the proof.
def opt_out(request: HttpRequest, signed: str) -> HttpResponse:
    try:
        person = Person.objects.filter(pk=opt_out_signer.unsign(signed))
    except BadSignature:
        return render(request, "accounts/opt_out.html", {"is_broken": True}, status=404)
    if request.method == "POST":
        person.update(wants_mail=False)
    return render(request, "accounts/opt_out.html", {"wants_mail": person.filter(wants_mail=True).exists()})


def account(request: Request) -> HttpResponse:
    form = ProfileForm(request.POST or None, instance=request.user)
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


def anonymise(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/anonymise_self.html")
    try:
        leavers.anonymise(request.user, by=request.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("account")
    logout(request)
    messages.success(request, "Your account is anonymised. Your votes stay, without your name.")
    return redirect("account_login")
