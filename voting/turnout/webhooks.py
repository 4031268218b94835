"""Posting a few lines of plain text to an incoming webhook of Slack or Teams.

The address is the credential, and a reply may quote it. So no error here repeats the address or a reply's body.
"""

import html
from dataclasses import dataclass
from typing import Any

import httpx2
from django.core.exceptions import ValidationError

from jobs.refusals import Refusal
from providers import faults, transport
from providers.calls import CallError, Fault
from studies.live.checks import check_base_url
from studies.models import ReminderPlan

MAX_ADDRESS_CHARS = 2000
LIMIT_S = 10
_ZERO_WIDTH_SPACE = "\u200b"


class PostFailed(Refusal):
    """The channel did not take the post."""


@dataclass(frozen=True)
class Post:
    heading: str
    lines: list[str]
    link: str
    link_label: str


def check_address(address: str) -> None:
    """As for a model's endpoint, except for the query, in which Teams puts its signature."""
    before_query, _, query = address.partition("?")
    try:
        check_base_url(before_query)
        transport.parse_base_url(address)
        is_valid = " " not in query and query.isprintable()
    except (ValidationError, CallError):
        is_valid = False
    if not is_valid:
        raise ValidationError(
            "Paste the webhook’s whole address. It must start with https:// or http://, name a host, "
            "hold no space or login, and have at most 500 characters before any question mark."
        )


def send_post(post: Post, *, service: str, address: str) -> None:
    payload = _for_slack(post) if service == ReminderPlan.Service.SLACK else _for_teams(post)
    try:
        status = transport.run(_deliver(address, payload), LIMIT_S)
    except CallError as error:
        raise PostFailed(_network_failure(error.fault)) from None
    if httpx2.codes.is_redirect(status):
        raise PostFailed(f"The webhook answered with a redirect (HTTP {status}), which Palate does not follow.")
    if status == httpx2.codes.TOO_MANY_REQUESTS or httpx2.codes.is_server_error(status):
        raise PostFailed(f"The service is busy or down (HTTP {status}). Try again later.")
    if not httpx2.codes.is_success(status):
        raise PostFailed(
            f"The webhook refused the post (HTTP {status}). It may be gone, or belong to the other service."
        )


async def _deliver(address: str, payload: dict[str, Any]) -> int:
    """The reply's status. Its body is never read."""
    try:
        async with (
            httpx2.AsyncClient(follow_redirects=False, timeout=None) as client,  # The caller limits the whole call.
            client.stream("POST", address, json=payload) as reply,
        ):
            return reply.status_code
    except Exception as error:  # Resolvers, proxies and TLS raise more kinds than httpx2 translates.
        raise faults.error_from_network(error) from None


def _network_failure(fault: Fault) -> str:
    reasons = {
        Fault.DNS: "The webhook’s host name was not found.",
        Fault.TLS: "No secure connection could be made to the webhook. Check its certificate.",
        Fault.TIMEOUT: f"The webhook did not answer within {LIMIT_S} seconds.",
    }
    return reasons.get(fault, "The webhook could not be reached. Check its address, and any firewall.")


def _for_slack(post: Post) -> dict[str, Any]:
    """Slack finds mentions and links in `text` and in mrkdwn, so those hold only Palate's own words."""

    def plain(text: str) -> dict[str, Any]:
        escaped = html.escape(text, quote=False)
        return {"type": "section", "text": {"type": "plain_text", "text": escaped, "emoji": False}}

    link = {"type": "section", "text": {"type": "mrkdwn", "text": f"<{post.link}|{post.link_label}>"}}
    return {
        "text": post.lines[0],  # For notifications.
        "blocks": [plain(post.heading), plain("\n".join(post.lines)), link],
        "unfurl_links": False,
    }


def _for_teams(post: Post) -> dict[str, Any]:
    """A TextBlock would read Markdown, and a TextRun does not."""

    def plain(text: str, **style: str) -> dict[str, Any]:
        without_functions = text.replace("{{", "{" + _ZERO_WIDTH_SPACE + "{")  # Such as {{DATE(...)}}.
        return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": without_functions, **style}]}

    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [plain(post.heading, weight="Bolder"), *map(plain, post.lines)],
        "actions": [{"type": "Action.OpenUrl", "title": post.link_label, "url": post.link}],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}
