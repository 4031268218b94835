"""What the editor's tests share."""

from html.parser import HTMLParser

from django.core.files.base import ContentFile

from exchange.editor.adding import add_prompt
from exchange.editor.content import Content, Turn
from scenes.making import run_jobs
from studies.files.staging import stage_file
from studies.revisions import mark_changed

PAGE = "/studies/demo/setup/prompts/"
ROUTE = "/studies/demo/prompts"
TOOLS = [{"type": "function", "function": {"name": "find_order"}}]


def staged(study, admin, name="notes.txt", text="Minutes of the meeting"):
    return stage_file(ContentFile(text.encode(), name=name), study=study, by=admin)


def rich_prompt(study, admin, word="plain"):
    """With `word` in every part."""
    call = {"name": "find", "arguments": f'{{"q": "{word}"}}', "result": f"Found\r\n{word}", "said": ""}
    content = Content(
        turns=[
            Turn(f"\nFirst\r\n{word} ", [staged(study, admin, f"{word}.txt", f"One {word}")]),
            Turn(f"Second {word}"),
            Turn("", [staged(study, admin, "later.txt", f"Three {word}")]),
        ],
        system=f"Be {word}",
        earlier=[{"role": "user", "content": word}, {"role": "assistant", "content": "", "tool_calls": [call]}],
        tools=[{"type": "function", "function": {"name": "find", "description": word}}],
    )
    return add_prompt(study, content, topic="Law", reference=f"Say {word}", by=admin)


def share(study, person, text="A member’s task"):
    return study.prompts.create(author=person, turns=[text], digest=study.prompts.model.digest_of([text]))


def rankings(api, study):
    """Every ranking that the API gives, fitted afresh."""
    mark_changed(study.pk)
    run_jobs()
    routes = ("rankings/team", "rankings/me", "reports/admin@example.org")
    return [_figures(api.get(f"/studies/demo/{route}").json()) for route in routes]


def _figures(value):
    if isinstance(value, dict):
        return {key: _figures(each) for key, each in value.items() if not key.endswith(("revision", "_at"))}
    if isinstance(value, list):
        return list(map(_figures, value))
    return round(value, 1) if isinstance(value, float) else value


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values = {}
        self.box = None
        self.select = None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        is_sent = given.get("type") != "file" and (given.get("type") != "checkbox" or "checked" in given)
        if tag == "input" and "name" in given and is_sent:
            self.values.setdefault(given["name"], []).append(given.get("value") or "")
        elif tag == "textarea":
            self.box = self.values.setdefault(given["name"], [])
            self.box.append("")
        elif tag == "select":
            self.select = given["name"]
        elif tag == "option" and "selected" in given:
            self.values[self.select] = [given["value"]]

    def handle_data(self, data):
        if self.box:
            self.box[-1] = data.replace("\r\n", "\n").removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.box = None


def fields_of(page):
    """As a browser would send them untouched."""
    parser = _Fields()
    parser.feed(page.text[page.text.index("<main") :])
    return parser.values
