"""Where a person makes and revokes their own API tokens."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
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
OWN_SCOPES = {
    ApiToken.Scope.FULL.value: "Full: everything that you can do here",
    ApiToken.Scope.GATEWAY.value: "Gateway only: for a chat tool",
}


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=80, help_text="Such as: weekly report script")
    scope = forms.ChoiceField(
        label="Kind", choices=OWN_SCOPES, initial=ApiToken.Scope.FULL, required=False, widget=forms.RadioSelect
    )

    def clean_scope(self) -> str:
        """Scripts from before there were kinds send none."""
        return self.cleaned_data["scope"] or ApiToken.Scope.FULL


def tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    secret = ""
    if form.is_valid():
        try:
            secret = issue_from_page(request, **form.cleaned_data)
            form = TokenForm()
        except ValidationError as refusal:
            form.add_error(None, refusal)
    context = {"form": form, "secret": secret, "tokens": tokens_of(request.user)}
    response = render(request, "accounts/tokens.html", context)
    if secret:
        add_never_cache_headers(response)
    return response


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    revoke_from_page(request, get_object_or_404(request.user.tokens, pk=pk))
    return redirect("tokens")


def issue_from_page(request: Request, *, name: str, scope: str) -> str:
    """The secret, which the reply must keep out of caches. A copy of the request gets the same one."""
    if tokens_of(request.user).count() >= MAX_TOKENS:
        raise ValidationError(f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
    secret = issue_token(request.user, name=name, scope=scope, by=request.user)
    done_while(request, ApiToken, binds_scripts=True, digest=digest(secret), revoked_at=None)
    return secret


def revoke_from_page(request: Request, token: ApiToken) -> None:
    if not token.revoked_at:
        revoke_token(token)
        audit.record("token revoked", by=request.user, person=token.person)
    messages.success(request, f"The token “{token}” no longer works.")
