"""An admin's pages for join links."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import Request, admin_only
from accounts.join_links import links
from accounts.join_links.forms import JoinLinkForm
from accounts.links import site_address
from accounts.models import JoinLink
from accounts.repeats import done_while


@admin_only
@never_cache
def join_links(request: Request) -> HttpResponse:
    form = JoinLinkForm(request.POST or None)
    if form.is_valid():
        try:
            links.add_link(form.instance, by=request.user)
        except ValidationError as error:
            form.add_error("group", error)
        else:
            done_while(request, JoinLink, pk=form.instance.pk)
            messages.success(request, "The link is ready to pass on.")
            return redirect("join_links")
    context = {
        "form": form,
        "links": [(link, links.path_of(link)) for link in JoinLink.objects.select_related("group")],
        "site": site_address(request),
        "confirms_by_mail": links.confirms_by_mail(),
        "takes_unverified": links.takes_unverified(),
    }
    return render(request, "accounts/join_links/list.html", context)


@admin_only
def edit(request: Request, pk: int) -> HttpResponse:
    link = get_object_or_404(JoinLink, pk=pk)
    form = JoinLinkForm(request.POST or None, instance=link)
    if form.is_valid():
        if form.has_changed():
            links.change_link(link, by=request.user)
        messages.success(request, "Saved. The link itself stays the same.")
        return redirect("join_links")
    return render(request, "accounts/join_links/edit.html", {"form": form, "link": link})


@admin_only
@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    links.revoke_link(get_object_or_404(JoinLink, pk=pk), by=request.user)
    messages.success(request, "The link no longer works. Those who joined with it stay.")
    return redirect("join_links")
