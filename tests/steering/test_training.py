import json
import shutil

import pytest

from palate import steer_command
from steering.folder import Folder, Recipe, Trial, Tunings, read_json, write_json
from steering.names import read_name
from steering.problems import SteeringError
from steering.server.served import Served
from steering.training import answers
from steering.training.answers import Answer, best_of
from tests.steering.tiny import CONTEXT, QUESTIONS, TEMPLATE, asking, make_model, train

CONCISE = ("--prefer", "concise")


def files_of(folder):
    return {path.relative_to(folder.path): path.read_bytes() for path in folder.path.rglob("*.safetensors")}


def test_training_samples_both_ends_and_holds_a_prompt_out(trained):
    assert read_json(trained.recipe, Recipe).profiles == [("concise",), ("simple",), ("concise", "simple")]
    sampled = {path.stem: read_json(path, list[Answer]) for path in trained.path.glob("answers/*")}
    assert sorted(sampled) == ["concise", "concise+simple", "simple", "specialist", "thorough"]
    assert {len(own) for own in sampled.values()} == {2 * (len(QUESTIONS) - 1)}


def test_each_profile_is_served_at_the_strength_that_its_own_trials_chose(model_folder, trained, tmp_path):
    folder = Folder(shutil.copytree(trained.path, tmp_path / "copy"))
    perplexities = {
        ("concise",): {0: 2, 1: 2, 2: 2, 3: 9, 4: 2},
        ("simple",): {0: 2, 1: 2, 2: 2, 3: 2, 4: 2},
        ("concise", "simple"): {0: 8, 0.5: 9, 1: 9, 1.5: 9, 2: 20},
    }
    for profile, own in perplexities.items():
        for strength, perplexity in own.items():
            write_json(folder.trial(profile, strength), Trial(strength, strength, perplexity, repetition=0))
    train(model_folder, folder.path, *CONCISE, "--prefer", "simple")
    writers = Served(folder).writers
    assert writers.strengths == {("concise",): 2, ("simple",): 4, ("concise", "simple"): 1.5}

    def written(writers):
        name = read_name("guided/simple")
        draft = writers.draft(name, asking("Hi"), 60)
        draft.seed = 1
        list(writers.write_steps(name, [draft]))
        return draft.tokens

    assert written(writers) == written(Served(folder, strength=4).writers)
    assert written(writers) != written(Served(folder, strength=2).writers)


def test_the_best_answer_is_kept_unless_it_is_empty():
    sampled = [Answer(0, "a", [1], 1), Answer(0, "b", [2], 2), Answer(1, " ", [0], 9), Answer(1, "c", [3], -1)]
    assert sorted(answer.text for answer in best_of(sampled)) == ["b", "c"]


def test_a_run_that_is_stopped_resumes_and_ends_as_an_unbroken_one(model_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("steering.decoding.MOST_IN_BATCH", 4)
    whole = train(model_folder, tmp_path / "whole", *CONCISE)
    write_batches = answers.write_batches
    written = []

    def stopping(*arguments):
        for batch in write_batches(*arguments):
            written.extend(batch)
            yield batch
            if len(written) == 14:
                raise KeyboardInterrupt

    monkeypatch.setattr(answers, "write_batches", stopping)
    with pytest.raises(KeyboardInterrupt):
        train(model_folder, tmp_path / "broken", *CONCISE)
    with pytest.raises(SteeringError, match="not finished"):
        Served(Folder(tmp_path / "broken"))
    resumed = train(model_folder, tmp_path / "broken", *CONCISE)
    assert len(written) == 20
    assert resumed.answers(("thorough",)).read_bytes() == whole.answers(("thorough",)).read_bytes()
    assert resumed.tuning.read_bytes() == whole.tuning.read_bytes()


def test_a_strength_that_spoils_the_text_is_not_called_the_best(model_folder, trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("steering.training.strength.MOST_PERPLEXITY_RATIO", 0)
    train(model_folder, shutil.copytree(trained.path, tmp_path / "copy"), *CONCISE, "--prefer", "simple")
    assert capsys.readouterr().out.count("the text suffers, but it is the gentlest: chosen") == 3
    tunings = read_json(Folder(tmp_path / "copy").tuning, Tunings)
    assert [tuning.strength for tuning in tunings.values()] == [1, 1, 0.5]


def test_trials_that_stop_early_do_not_look_unfinished(model_folder, trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("steering.training.strength.MOST_PERPLEXITY_RATIO", 0)
    train(model_folder, shutil.copytree(trained.path, tmp_path / "copy"), *CONCISE, "--prefer", "simple")
    assert "| 2/2 " in capsys.readouterr().err


@pytest.mark.parametrize("strength", [-3, 1e40, float("nan")])
def test_an_edited_strength_must_be_one_that_the_option_allows(trained, tmp_path, strength):
    folder = Folder(shutil.copytree(trained.path, tmp_path / "copy"))
    tunings = json.loads(folder.tuning.read_text())
    tunings["simple"]["strength"] = strength
    folder.tuning.write_text(json.dumps(tunings))
    with pytest.raises(SteeringError, match=r"strength\.json is damaged"):
        Served(folder)


def test_a_folder_keeps_to_one_run(model_folder, trained):
    before = files_of(trained)
    with pytest.raises(SystemExit, match="other settings: profiles"):
        train(model_folder, trained.path, *CONCISE)
    with trained.taken(), pytest.raises(SystemExit, match="Another run is at work"):
        train(model_folder, trained.path, *CONCISE, "--prefer", "simple")
    assert files_of(trained) == before


def test_a_run_does_not_resume_with_another_system_prompt(model_folder, trained, tmp_path):
    context = [{"role": "system", "content": "Answer in verse."}]
    rows = [json.dumps({"prompt": question, "context": context}) for question in QUESTIONS]
    (tmp_path / "changed.jsonl").write_text("\n".join(rows))
    with pytest.raises(SystemExit, match="other settings: conversations"):
        train(model_folder, trained.path, *CONCISE, "--prefer", "simple", "--prompts", tmp_path / "changed.jsonl")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--prefer", "witty"], "no preference 'witty'. Choose from: simple"),
        ([*CONCISE, "--profile", "concise+thorough"], "only one end of each dimension"),
        ([*CONCISE, "--profile", "concise+blunt"], "needs a --prefer for each"),
        ([*CONCISE, "--model", "/no/such/model"], "no model's folder at /no/such/model"),
        ([*CONCISE, "--max-tokens", CONTEXT], "at least 3 prompts"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(model_folder, tmp_path, options, cause):
    with pytest.raises(SystemExit, match=cause):
        train(model_folder, tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_a_model_needs_a_chat_template_and_a_guide_its_tokenizer(model_folder, tmp_path):
    with pytest.raises(SystemExit, match="no chat template"):
        train(make_model(tmp_path / "base", template=None), tmp_path / "out", *CONCISE)
    with pytest.raises(SystemExit, match="tokenizers differ"):
        train(model_folder, tmp_path / "out", *CONCISE, "--guide", make_model(tmp_path / "other", ending="<stop>"))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("tokenizer_config.json", lambda data: data.replace(b'"eos_token"', b'"unk_token"'), "no token that ends"),
        ("model.safetensors", lambda data: data[:5000], "could not be loaded"),
        ("chat_template.jinja", lambda _: b"{{ messages[0].content + 1 }}", "template refuses"),
        ("chat_template.jinja", lambda _: b"{{ messages[0].parts }}", "template makes no text"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_before_any_work(model_folder, tmp_path, capsys, name, change, cause):
    model = shutil.copytree(model_folder, tmp_path / "model")
    (model / name).write_bytes(change((model / name).read_bytes()))
    with pytest.raises(SystemExit) as refusal:
        train(model, tmp_path / "out", *CONCISE)
    assert cause in capsys.readouterr().err + str(refusal.value)
    assert not (tmp_path / "out").exists()


def test_a_prompt_that_the_template_refuses_is_left_out(model_folder, tmp_path, capsys):
    picky = "{% if 'fruit' in messages[0].content %}{{ raise_exception('No fruit') }}{% endif %}"
    folder = train(make_model(tmp_path / "model", template=picky + TEMPLATE), tmp_path / "out", *CONCISE)
    assert folder.tuning.exists()
    assert "left out: 1. The model's chat template refuses this conversation: No fruit" in capsys.readouterr().err


def test_answers_whose_settings_are_lost_are_not_taken_for_those_to_other_prompts(model_folder, trained, tmp_path):
    copy = Folder(shutil.copytree(trained.path, tmp_path / "copy"))
    copy.recipe.unlink()
    with pytest.raises(SystemExit, match="without its steering"):
        train(model_folder, copy.path, *CONCISE, questions=["One?", "Two?", "Three?"])


def test_a_model_that_was_replaced_by_a_wider_one_is_named(model_folder, trained, tmp_path):
    copy = Folder(shutil.copytree(trained.path, tmp_path / "copy"))
    wider = make_model(tmp_path / "wider", hidden_size=64)
    copy.recipe.write_text(copy.recipe.read_text().replace(str(model_folder), str(wider)))
    with pytest.raises(SteeringError, match="trained on another model"):
        Served(copy)


def test_a_busy_folder_is_refused_before_the_pairs_are_read(trained, tmp_path, capsys):
    pairs = tmp_path / "pairs.csv"
    pairs.write_text("prompt,chosen,rejected\nWhy?,So it is.,No idea.\nHow?,Like so.,No clue.\n")
    with trained.taken(), pytest.raises(SystemExit, match="Another run is at work"):
        steer_command.main(["reward", "--pairs", str(pairs), "--out", str(trained.path)])
    assert "Reading pairs" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("gpt2", {}), ("qwen3", {"head_dim": 8}), ("gemma3_text", {"head_dim": 8, "sliding_window": 16})],
)
def test_other_architectures_train_and_answer(model_folder, tmp_path, kind, settings):
    model = make_model(tmp_path / kind, kind, **settings)
    guide = ("--guide", make_model(tmp_path / "small", kind, **settings, num_hidden_layers=1)) if kind == "gpt2" else ()
    writers = Served(train(model, tmp_path / "out", *CONCISE, *guide)).writers
    for name in map(read_name, ("guided/concise", "soup/concise")):
        drafts = [writers.draft(name, asking(question), len(question)) for question in QUESTIONS]
        list(writers.write_steps(name, drafts))
        assert all(draft.tokens and draft.finish for draft in drafts)


@pytest.mark.parametrize(
    "name",
    ["guide.safetensors", "rewards/simple.safetensors", "adapters/simple/adapter_model.safetensors", "strength.json"],
)
def test_a_damaged_file_is_named(trained, tmp_path, name):
    copy = shutil.copytree(trained.path, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:20])
    with pytest.raises(SteeringError, match="is damaged"):
        Served(Folder(copy))


def test_a_reward_model_learns_what_was_chosen_and_is_served_alone(model_folder, tmp_path, capsys):
    pairs = []
    for number in range(12):
        chosen, rejected = ([{"role": "assistant", "content": mark * (3 + number)}] for mark in "!?")
        names = {"chosen_model": "a", "rejected_model": "b"}
        pairs.append({"prompt": asking(f"Question {number}"), "chosen": chosen, "rejected": rejected} | names)
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    files = ["--pairs", tmp_path / "pairs.jsonl", "--model", model_folder, "--out", tmp_path / "out"]
    steer_command.main(["reward", *map(str, files)])
    assert "Trained on 12 pairs" in capsys.readouterr().out
    served = Served(Folder(tmp_path / "out"))
    assert (served.chat_names, list(served.rewards)) == ([], ["reward"])
    assert served.score("reward", asking("A new one"), "!!!!") > served.score("reward", asking("A new one"), "????")
