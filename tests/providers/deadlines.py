"""Short limits for the calls that are meant to run into them, which no other call can meet on a busy machine."""

import time
from types import SimpleNamespace

from providers import client, transport
from providers.replies import IncomingReply

SHORT_S = 0.2
AMPLE_S = 20


def start_deadline_after(text, provider, monkeypatch):
    """Stop the deadline's clock until the provider has the request and the client has this much of the answer."""
    replies = []
    started_at = None

    def new_reply(*arguments, **options):
        replies.append(IncomingReply(*arguments, **options))
        return replies[-1]

    def monotonic():
        nonlocal started_at
        if started_at is None and provider.requests and replies[-1].split().text == text:
            started_at = time.monotonic()
        return 0 if started_at is None else time.monotonic() - started_at

    monkeypatch.setattr(client, "IncomingReply", new_reply)
    monkeypatch.setattr(transport, "time", SimpleNamespace(monotonic=monotonic))


def deadline_for(provider, model, monkeypatch):
    """In seconds. Where the model's quirk is never to end, the wait for that is made short."""
    behaviour = provider.models[model]
    if behaviour.quirk == "open_after_stop":
        monkeypatch.setattr(client, "USAGE_GRACE_S", SHORT_S)
    sent_before_silence = {"keep_alive": "", "stall": behaviour.text}
    if behaviour.quirk not in sent_before_silence:
        return AMPLE_S
    start_deadline_after(sent_before_silence[behaviour.quirk], provider, monkeypatch)
    return SHORT_S
