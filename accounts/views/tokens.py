"""Where a person makes and revokes their own API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_POST

from accounts import audit
from accounts.access import Request
from accounts.models import ApiToken
from accounts.repeats import done_while
from accounts.tokens import digest, issue_token, revoke_token, tokens_of

MAX_TOKENS = 50


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=80, help_text="Such as: weekly report script")


def tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    secret = ""
    if form.is_valid():
        if tokens_of(request.user).count() >= MAX_TOKENS:
            form.add_error(None, f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
        else:
            secret = issue_token(request.user, name=form.cleaned_data["name"], by=request.user)
            done_while(request, ApiToken, binds_scripts=True, digest=digest(secret), revoked_at=None)
            form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": tokens_of(request.user)}
    response = render(request, "accounts/tokens.html", context)
    if secret:
        add_never_cache_headers(response)
    return response


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=pk)
    if not token.revoked_at:
        revoke_token(token)
        audit.record("token revoked", by=request.user, person=request.user)
    messages.success(request, f"The token “{token}” no longer works.")
    return redirect("tokens")
