"""Three kinds of traffic: one request at a time, a burst, and people who keep chatting."""

import asyncio
import random
import time
from contextlib import closing
from itertools import accumulate

from benchmarks.gateway.client import Connection, Route, Stream

WARM_UP_ROUNDS = 20
BURST_TOKENS = 120
CHAT_TOKENS = (150, 450)


def one_at_a_time(routes: list[Route], rounds: int) -> dict[str, list[Stream]]:
    """By route. Each round is another person's, and takes the routes in a new order, so all meet the same noise."""

    async def take_turns() -> dict[str, list[Stream]]:
        connections = [Connection(route) for route in routes]
        streams: dict[str, list[Stream]] = {route.name: [] for route in routes}
        order = random.Random(0)
        for person in range(WARM_UP_ROUNDS + rounds):
            order.shuffle(connections)
            for connection in connections:
                stream = await connection.ask(person, tokens=2)
                if person >= WARM_UP_ROUNDS:
                    streams[connection.route.name].append(stream)
        for connection in connections:
            connection.close()
        return streams

    return asyncio.run(take_turns())


def burst(route: Route, people: int) -> list[Stream]:
    """All ask in the same instant."""

    async def ask(person: int) -> Stream:
        with closing(Connection(route)) as connection:
            return await connection.ask(person, BURST_TOKENS)

    async def all_ask() -> list[Stream]:
        return await asyncio.gather(*map(ask, range(people)))

    return asyncio.run(all_ask())


def keep_chatting(route: Route, people: int, seconds: float, pace: float) -> list[Stream]:
    """Each asks again as soon as their answer ends. The last answers are cut to end with the time."""
    streams: list[Stream] = []
    end = time.monotonic() + seconds

    async def chat(person: int) -> None:
        lengths = random.Random(person)
        with closing(Connection(route)) as connection:
            while (left := end - time.monotonic()) > 0:
                tokens = min(lengths.randint(*CHAT_TOKENS), int(left * pace) + 2)
                streams.append(await connection.ask(person, tokens))

    async def all_chat() -> None:
        await asyncio.gather(*map(chat, range(people)))

    asyncio.run(all_chat())
    return streams


def most_at_once(streams: list[Stream]) -> int:
    """A stream counts from its first token, so one that only waits in a queue does not."""
    changes = []
    for stream in streams:
        if stream.first_token:
            changes += [(stream.first_token, 1), (stream.ended, -1)]
    return max(accumulate(step for _, step in sorted(changes)), default=0)
