import pytest

from rankings.loading import LIGHT_VOTES
from scenes.services import wait_until

TASKS = ("Refund this customer's order", "Fix this python bug")


@pytest.mark.long_journey
def test_a_real_worker_finds_topics_and_analyses_a_large_study_in_processes_of_their_own(palate, tmp_path):
    rows = [f"v{n % 9},{TASKS[n % 2]} {n % 24},a,b,Yes.,No.,model_{'ab'[n % 2]}" for n in range(LIGHT_VOTES + 1)]
    (tmp_path / "votes.csv").write_text("\n".join(["voter,prompt,model_a,model_b,answer_a,answer_b,winner", *rows]))
    palate.run("import", tmp_path / "votes.csv", "--study", "demo")
    token = palate.json("adduser", "member@example.org", "--token")["token"]
    ballot = palate.serve().api("POST", "/studies/demo/ballots", token)
    palate.api("POST", f"/ballots/{ballot['id']}/vote", token, {"choice": "tie"})

    def topics():
        return palate.api("GET", "/studies/demo/reports/member@example.org", token)["topics"]

    (found,) = wait_until(topics, seconds=400, what="the analysis")
    expected = ("Programming", "b") if "python" in ballot["prompt"] else ("Customer support", "a")
    assert (found["topic"], found["ranking"][0]["model"]) == expected
