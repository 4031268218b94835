"""What each page, file, route and command says about the study "demo"."""

import io
import re
from contextlib import redirect_stderr
from dataclasses import dataclass
from html import unescape

from exchange.rank.ranking import rank_file, run
from scenes.making import Api, signed_in
from tests.exchange.files import exported, records
from tests.rankings.scenes import sheets


@dataclass(frozen=True)
class PersonOutputs:
    page: str
    workbook: dict
    report: dict
    recommendation: dict
    row_on_people_page: str
    ranked: dict  # By `palate rank --json`.
    ranked_row: str


@dataclass(frozen=True)
class Outputs:
    team_page: str
    newcomer_page: str  # The admin's own report. They have not voted.
    decision: str
    heat_map: str
    head_to_head: str
    style_tab: str
    workbook: dict
    team: dict  # From the API.
    exported: list[dict]
    ranked: dict
    ranked_text: str
    people: dict[str, PersonOutputs]  # By address, for those who have voted.


def read_outputs(study, admin, folder):
    client = signed_in(admin)
    api = Api(admin)

    def text_at(path):
        reply = client.get(f"/studies/demo/{path}")
        assert reply.status_code == 200
        return _plain(reply.text)

    votes_file = folder / "votes.csv"
    votes_file.write_bytes(exported(study, "votes", "csv"))
    ranked = rank_file(votes_file)
    with redirect_stderr(io.StringIO()):
        ranked_text = run(votes_file)
    recommendations = {item["email"]: item for item in api.get("/studies/demo/recommendations").json()["items"]}
    people_rows = [_plain(row) for row in client.get("/studies/demo/people/").text.split("<tr>")]
    people = {}
    for voter in study.voters.exclude(votes=None).select_related("person"):
        email = voter.person.email
        people[email] = PersonOutputs(
            page=text_at(f"people/{voter.pk}/"),
            workbook=sheets(admin, f"people/{voter.pk}/share/report.xlsx"),
            report=api.get(f"/studies/demo/reports/{email}").json(),
            recommendation=recommendations[email],
            row_on_people_page=next(row for row in people_rows if row.startswith(str(voter))),
            ranked=ranked["people"][email],
            ranked_row=next(line for line in ranked_text.splitlines() if line.startswith(email)),
        )
    return Outputs(
        team_page=text_at("team/"),
        newcomer_page=text_at("me/"),
        decision=text_at("team/decision/"),
        heat_map=text_at("team/heat-map/"),
        head_to_head=text_at("team/head-to-head/"),
        style_tab=text_at("team/?view=style"),
        workbook=sheets(admin, "team/share/report.xlsx"),
        team=api.get("/studies/demo/rankings/team").json(),
        exported=records(exported(study, "rankings")),
        ranked=ranked["team"],
        ranked_text=ranked_text,
        people=people,
    )


def _plain(html):
    inline_removed = re.sub("</?strong>", "", html)
    return " ".join(unescape(re.sub("<[^>]+>", " ", inline_removed)).split())
