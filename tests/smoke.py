"""The shortest whole path. `python -m tests.smoke PATH/TO/palate` takes an installed copy along it."""

import re
import sys
import tempfile
from pathlib import Path

from scenes.installation import Installation
from scenes.services import wait_until

VOTES = 6


def import_answers(palate):
    """Make the study "smoke" and a member, and return the member's token."""
    rows = [
        f"Question {n},{model},{text}" for n in range(VOTES) for model, text in [("short", "No."), ("long", "Not yet.")]
    ]
    (palate.folder / "answers.csv").write_text("\n".join(["prompt,model,answer", *rows]))
    assert palate.json("import", "answers.csv", "--study", "smoke")["answers"] == 2 * VOTES
    return palate.json("adduser", "member@example.org", "--token")["token"]


def vote_and_rank(palate, token):
    """See styled pages, vote for the longer answer over the API, and return the ranking that a worker computes."""
    _, page = palate.request("GET", "/accounts/login/")
    assets = re.findall(r'"(/static/[^"]+)"', page)
    assert any(asset.endswith(".css") for asset in assets)
    assert {palate.request("GET", asset)[0] for asset in assets} == {200}

    while ballot := palate.api("POST", "/studies/smoke/ballots", token):
        choice = "left" if len(ballot["left"]) > len(ballot["right"]) else "right"
        palate.api("POST", f"/ballots/{ballot['id']}/vote", token, {"choice": choice})
    wait_until(lambda: palate.api("GET", "/studies/smoke/rankings/me", token)["votes"] == VOTES, what="the ranking")
    return [entry["model"] for entry in palate.api("GET", "/studies/smoke/rankings/me", token)["ranking"]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder), command=sys.argv[1:]) as installed:
        token = import_answers(installed)
        assert vote_and_rank(installed.serve(), token) == ["long", "short"]
    print(f"{sys.argv[1]} serves styled pages and computes a ranking")
