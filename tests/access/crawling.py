"""Everything that one person can fetch: each route, every link from there on, and every filter and export."""

import html
import io
import json
import re
from dataclasses import dataclass
from urllib.parse import urldefrag, urlencode, urljoin, urlsplit

from django.urls import get_resolver, resolve, reverse
from python_calamine import CalamineWorkbook

from exchange.exports.catalogue import Kind
from scenes.making import run_jobs, signed_in
from tests.access.scene import ROUTES
from tests.access.test_every_route import walk

# They differ from one request to the next, whatever the votes.
TOKENS = r"<input type=\"hidden\"[^>]*>|hx-headers='[^']*'"
TIMES = r"\d\d:\d\d|[\w,\s]+ ago|\bnow\b"
DATES = r"\d{4}-\d\d-\d\d|\b\d\d? [A-Z][a-z]+ \d{4}\b"  # Midnight may pass between two crawls.
PASSING = re.compile(f"{TOKENS}|{TIMES}|{DATES}")
ROW_ENDS = re.compile(r"</(?:tr|li|article|section|option|h1|title)>")
UNRELATED = ("/static/", "/accounts/", "/api/v1/docs", "/api/v1/openapi.json")


@dataclass(frozen=True)
class Fetched:
    status: int
    text: str  # The whole of a page or file, markup included. Of a workbook, its cells.
    rows: list[str]  # What stands together: a table's row, a list's item, a record.


def fetch_everything(scene, role, *, also=()):
    """By address. It runs the jobs that filters ask for."""
    person = scene.people[role]
    browser = signed_in(person)
    script = scene.scripts[role].client
    filters = _filters(scene.study)
    for address in filters:
        browser.get(address)
    run_jobs()
    waiting = [*filters, *_routes(scene, role), *_variations(scene), *also]
    found = {}
    while waiting:
        address = waiting.pop()
        if address in found or address.startswith(UNRELATED):
            continue
        reply = (script if address.startswith("/api/") else browser).get(address)
        assert reply.status_code < 500, address
        found[address] = _read(reply)
        waiting += _links(address, reply, found[address].text)
    return found


def routes_of(addresses):
    return {resolve(urlsplit(address).path).view_name for address in addresses}


def _routes(scene, role):
    for route, parameters in walk(get_resolver().url_patterns):
        if role in ROUTES[route]:
            yield reverse(route, kwargs={name: scene.argument(route, name) for name in parameters})


def _variations(scene):
    """What no link leads to, but a curious reader would try."""
    slug = scene.study.slug
    for kind in Kind:
        yield f"/api/v1/studies/{slug}/exports/{kind}"
    for voter in scene.study.voters.exclude(person=None):
        yield f"/api/v1/studies/{slug}/reports/{voter.person.email}"
    for ballot in scene.study.voters.values_list("ballots", flat=True).exclude(ballots=None):
        yield f"/ballots/{ballot}/"
        yield f"/api/v1/ballots/{ballot}"
    for model in scene.study.contestants.all():
        yield f"/api/v1/studies/{slug}/win-rates?baseline={model.name}"


def _filters(study):
    """Each one alone, and some together."""
    topics = list(study.topics.order_by("pk").values_list("pk", flat=True))
    groups = list(study.groups.order_by("pk").values_list("pk", flat=True))
    chosen = [{"topic": topic} for topic in topics] + [{"group": group} for group in groups]
    chosen += [{"period": "7d"}, {"topic": topics[-2], "period": "7d"}, {"topic": topics[-2], "group": groups[-2]}]
    return [f"/studies/{study.slug}/team/?{urlencode(each)}" for each in chosen]


def _links(address, reply, text):
    targets = [html.unescape(target) for target in re.findall(r'(?:href|hx-get)="([^"]*)"', text)]
    if "Location" in reply:
        targets.append(reply["Location"])
    joined = [urldefrag(urljoin(address, target)).url for target in targets]
    return [each for each in joined if each.startswith("/")]


def _read(reply):
    content = reply.getvalue()
    kind = reply.get("Content-Type", "")
    if "spreadsheet" in kind:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        cells = [row for name in book.sheet_names for row in book.get_sheet_by_name(name).to_python()]
        rows = [json.dumps(row, default=str, ensure_ascii=False) for row in cells]
        return Fetched(reply.status_code, "\n".join(rows), rows)
    text = content.decode()
    if "html" in kind:
        return Fetched(reply.status_code, text, ROW_ENDS.split(text))
    return Fetched(reply.status_code, text, text.splitlines())


def differences(one, other):
    """The addresses at which two crawls differ, each with its first differing lines."""
    found = {}
    for address in one.keys() | other.keys():
        lines = [_lasting_lines(crawl.get(address)) for crawl in (one, other)]
        if lines[0] != lines[1]:
            found[address] = next((pair for pair in zip(*lines, strict=False) if pair[0] != pair[1]), "in length")
    return found


def _lasting_lines(fetched):
    return [str(fetched.status), *PASSING.sub("", fetched.text).splitlines()] if fetched else []
