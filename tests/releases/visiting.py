"""Uses a release's installation as its people would, and prints what they find as JSON.

    python visiting.py KEYS_FILE full|brief COMMAND [ARGUMENT...]

The command comes first, and migrates or restores the database. The same script runs on the release and on today's
code, so it knows only what a release promises: commands, routes, table names and the task name.
"""

import csv
import gc
import io
import json
import re
import sys
import threading
from collections import Counter
from contextlib import contextmanager, redirect_stdout
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import django
from celery import current_app
from django.apps import apps
from django.core.management import call_command
from django.test import Client
from python_calamine import CalamineWorkbook

PAGES = "/studies/simulated"
API = "/api/v1/studies/simulated"
EXPORTS = ("prompts", "answers", "votes", "rankings", "battles", "pairs")
REPLIES = {
    "admin": ("", "/models", "/imports", "/rankings/team", "/recommendations", "/win-rates?baseline=Terse"),
    "manager": ("/reports/colleague@example.org",),
    "member": ("/rankings/me", "/reports/member@example.org", "/recommendations"),
}
RESULT_PAGES = {
    "admin": ("team/", "team/decision/", "team/head-to-head/", "team/heat-map/", "team/participation/", "judges/"),
    "member": ("me/", "me/instructions/", "history/"),
}
# A correction may reword these.
PROSE_FIELDS = {"summary"}
PROSE_COLUMNS = {"Note", "Flags"}
NEW_ANSWER = "An answer written after the upgrade."


def find_table(name):
    [model] = [model for model in apps.get_models() if model._meta.db_table == name]
    return model._base_manager


def read_tables():
    """By table, column and primary key."""
    tables = {}
    for model in apps.get_models(include_auto_created=True):
        columns = {}
        for field in model._meta.concrete_fields:
            values = model._base_manager.values_list("pk", field.attname)
            columns[field.column] = {str(pk): value for pk, value in values}
        tables[model._meta.db_table] = columns
    return tables


def read_body(reply):
    assert reply.status_code == 200, f"{reply.request['PATH_INFO']} gave {reply.status_code}"
    return reply.getvalue()


def drop_prose(fields):
    return {name: "prose" if name in PROSE_FIELDS and value else value for name, value in fields.items()}


def read_sheet(rows):
    """Each row by column. A heading that repeats, such as the end of a range, is numbered."""
    seen = Counter()
    headings = []
    for heading in rows[0]:
        seen[heading] += 1
        headings.append(heading if seen[heading] == 1 else f"{heading} {seen[heading]}")
    found = []
    for row in rows[1:]:
        cells = zip(headings, row, strict=True)
        found.append({heading: cell for heading, cell in cells if heading not in PROSE_COLUMNS})
    return found


def read_workbook(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {}
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name).to_python()
        if name == "Summary":
            sheets[name] = {row[0]: row[1] for row in rows if not isinstance(row[1], str)}
        else:
            sheets[name] = read_sheet(rows)
    return sheets


def count_figures(page):
    """How often each number stands in the page's tables. A template shows nothing for a value that it cannot find."""
    cells = " ".join(re.findall(r"<td\b.*?</td>", page, re.DOTALL))
    text = re.sub(r"<[^>]*>|&#?\w+;", " ", cells)
    figures = Counter(re.findall(r"\d+(?:[.,]\d+)*", text))
    return {figure: {"at_least": count} for figure, count in figures.items()}


class Visit:
    def __init__(self, keys):
        self.keys = keys
        self.scripts = {}
        self.browsers = {}
        for name, token in keys["tokens"].items():
            self.scripts[name] = Client(headers={"Authorization": f"Bearer {token}"})
            self.browsers[name] = Client()
            self.browsers[name].force_login(find_table("accounts_person").get(email=f"{name}@example.org"))

    def try_session(self):
        browser = Client()
        browser.cookies["sessionid"] = self.keys["session"]
        return "member@example.org" in browser.get("/account/").text

    def try_password(self):
        browser = Client()
        browser.post("/accounts/login/", {"login": "member@example.org", "password": self.keys["password"]})
        return "member@example.org" in browser.get("/account/").text

    def read_replies(self):
        replies = {}
        for name, paths in REPLIES.items():
            for path in paths:
                body = read_body(self.scripts[name].get(API + path))
                replies[f"{name}: {API}{path}"] = json.loads(body, object_hook=drop_prose)
        return replies

    def read_exports(self):
        files = {}
        for kind in EXPORTS:
            lines = self.export(kind, "jsonl").splitlines()
            files[f"{kind}.jsonl"] = [json.loads(line) for line in lines]
            text = self.export(kind, "csv").decode("utf-8-sig")
            files[f"{kind}.csv"] = list(csv.DictReader(io.StringIO(text, newline="")))
        files["votes.xlsx"] = read_workbook(self.export("votes", "xlsx"))
        own_lines = read_body(self.scripts["member"].get("/api/v1/me/export")).splitlines()
        files["own data"] = [json.loads(line) for line in own_lines]
        return files

    def export(self, kind, format):
        return read_body(self.scripts["admin"].get(f"{API}/exports/{kind}", {"format": format}))

    def read_frozen_reports(self):
        reports = {}
        for report, reader in (("team_report", "admin"), ("own_report", "member")):
            browser = self.browsers[reader]
            path = f"{PAGES}/frozen/{self.keys[report]}/"
            reports[report] = {
                "page": count_figures(read_body(browser.get(path)).decode()),
                "html": count_figures(read_body(browser.get(f"{path}report.html")).decode()),
                "xlsx": read_workbook(read_body(browser.get(f"{path}report.xlsx"))),
            }
        return reports

    def open_result_pages(self):
        statuses = {}
        for name, paths in RESULT_PAGES.items():
            for path in paths:
                statuses[path] = self.browsers[name].get(f"{PAGES}/{path}").status_code
        return statuses

    def look_for_private_task(self):
        """For each person, the places that show its text."""
        ballot = self.keys["private_ballot"]
        routes = [f"/api/v1/ballots/{ballot}", "/api/v1/me/export"]
        routes += [f"{API}/exports/{kind}" for kind in EXPORTS]
        pages = [f"/ballots/{ballot}/", f"{PAGES}/history/", f"{PAGES}/people/{self.keys['member_voter']}/"]
        pages += [f"{PAGES}/setup/prompts/", f"{PAGES}/setup/prompts/{self.keys['private_prompt']}/"]
        word = self.keys["private_word"].encode()
        places = {}
        for name in ("member", "colleague", "manager", "admin"):
            places[name] = [path for path in routes if word in self.scripts[name].get(path).getvalue()]
            places[name] += [path for path in pages if word in self.browsers[name].get(path).getvalue()]
        return places

    def run_waiting_job(self):
        with serve_model() as server:
            find_table("studies_endpoint").update(base_url=f"http://127.0.0.1:{server.server_port}/v1")
            state = run_job(self.keys["waiting_job"])
        answers = read_body(self.scripts["admin"].get("/api/v1/studies/waiting/exports/answers"))
        return {"state": state, "sent": server.secrets, "answer_is_stored": NEW_ANSWER.encode() in answers}

    def vote_again(self):
        """On the ballot that the release left open. The ranking job then starts from the release's stored fit."""
        script = self.scripts["colleague"]
        before = script.get(f"{API}/rankings/team").json()["votes"]
        ballot = script.post(f"{API}/ballots").json()["id"]
        read_body(script.post(f"/api/v1/ballots/{ballot}/vote", {"choice": "tie"}, content_type="application/json"))
        waiting = find_table("jobs_job").filter(state="queued", kind="rankings.refresh")
        for job_id in list(waiting.values_list("pk", flat=True)):
            run_job(job_id)
        after = script.get(f"{API}/rankings/team").json()["votes"]
        return {"ballot": ballot, "votes_added": after - before}


def run_job(job_id):
    """As a worker does on a message. No sweep runs, so nothing here depends on the date."""
    current_app.loader.import_default_modules()
    current_app.tasks["jobs.run"](job_id)
    return find_table("jobs_job").get(pk=job_id).state


class ModelHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.secrets.append([self.headers["Authorization"], self.headers["X-Team"]])
        choice = {"index": 0, "message": {"role": "assistant", "content": NEW_ANSWER}, "finish_reason": "stop"}
        body = json.dumps({"model": "live", "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def serve_model():
    with HTTPServer(("127.0.0.1", 0), ModelHandler) as server:
        server.secrets = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def visit_installation(keys, *, is_brief):
    found = {"tables": read_tables()}  # Before the visit changes them.
    visit = Visit(keys)
    found["replies"] = visit.read_replies()
    found["frozen_reports"] = visit.read_frozen_reports()
    found["private_task"] = visit.look_for_private_task()
    if not is_brief:
        found["session_signs_in"] = visit.try_session()
        found["password_signs_in"] = visit.try_password()
        found["exports"] = visit.read_exports()
        found["result_pages"] = visit.open_result_pages()
    found["waiting_job"] = visit.run_waiting_job()
    found["new_vote"] = visit.vote_again()
    return found


def write_value(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)


if __name__ == "__main__":
    gc.disable()  # The process is short, and collecting would only slow it.
    keys_path, extent, *command = sys.argv[1:]
    django.setup()
    with redirect_stdout(sys.stderr):
        call_command(*command)
    keys = json.loads(Path(keys_path).read_text())
    print(json.dumps(visit_installation(keys, is_brief=extent == "brief"), default=write_value))
