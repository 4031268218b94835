"""Other tools' nested formats, each recognised by its fields and flattened into Palate's own columns."""

from exchange.readers.tools import benchmarks, chats, openwebui, promptfoo
from exchange.readers.tools.base import Peer, Record

PEERS = [*benchmarks.PEERS, *openwebui.PEERS, *promptfoo.PEERS, *chats.PEERS]


def recognise(first_records: list[Record]) -> Peer | None:
    return next((peer for peer in PEERS if any(map(peer.matches, first_records))), None)
