import pytest

from scenes.providers.llama import CHAT_MODELS
from scenes.steering import serve_steered
from tests.steering.tiny import QUESTIONS


@pytest.mark.real_model
def test_from_training_to_a_vote_and_on_to_a_reward_model(palate):
    palate.env["OMP_NUM_THREADS"] = "1"  # Other tests run beside this one.
    model = CHAT_MODELS["smollm-135m"]
    (palate.folder / "train.csv").write_text("\n".join(["prompt", *QUESTIONS[:4]]))
    (palate.folder / "test.csv").write_text("prompt\nWhat is a cloud?\nWho wrote Hamlet?\nName a fruit.")
    training = ["--model", model, "--prompts", "train.csv", "--prefer", "concise", "--samples", 2, "--max-tokens", 10]
    assert "Next: palate steer serve out" in palate.run("steer", "train", *training, "--out", "out").stdout

    url = serve_steered(palate, "out")
    palate.run("import", "test.csv", "--study", "s")
    compared = palate.run("steer", "compare", "--study", "s", "--url", url, "--max-tokens", 10)
    assert "3 prompts\n" in compared.stdout  # "2 to 3", if an answer happens to be empty.
    assert "guided over soup = tuned" in compared.stdout
    assert "Training used 1 of these 3 prompts" in compared.stderr

    token = palate.json("adduser", "member@example.org", "--token")["token"]
    palate.serve()
    while ballot := palate.api("POST", "/studies/s/ballots", token):
        assert ballot["left"]
        assert ballot["right"]
        palate.api("POST", f"/ballots/{ballot['id']}/vote", token, {"choice": "left"})
    rates = palate.json("winrate", "--study", "s", "--baseline", "vanilla", "--by", "people")
    assert {row["model"] for row in rates} == {"prompted/concise", "guided/concise", "soup/concise"}
    assert sum(row["wins"] + row["losses"] for row in rates)

    palate.run("export", "pairs", "--study", "s", "--out", "pairs.jsonl")
    assert "Trained on" in palate.run("steer", "reward", "--pairs", "pairs.jsonl", "--out", "out").stdout
