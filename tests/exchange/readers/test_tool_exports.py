import json
from pathlib import Path

import pytest

from exchange.readers import ReadError, limits
from scenes.files.building import answers, lines, read, warned

FILES = Path(__file__).with_name("tool_files")
FRUIT = "Name a fruit."


def read_sample(name):
    return read((FILES / name).read_bytes(), name)


RIGHT_ANSWERS = {
    "promptfoo-prompt-per-provider.json": [(FRUIT, "local:orca", "Pear."), (FRUIT, "local:heron", "Plum.")],
    "promptfoo-same-provider.json": [
        (FRUIT, "local:orca", "Pear."),
        (FRUIT, "local:orca (2)", "Behold the mighty plum!"),
    ],
    "promptfoo-vars-outside-prompt.json": [
        ("Reply as the clerk\n\nmessage: When do you open?", "python:bot.py", "At nine."),
        ("Reply as the clerk\n\nmessage: Do you deliver?", "python:bot.py", "Yes, daily."),
    ],
    "promptfoo-reasoning.json": [
        ("2+2?", "anthropic:claude", "Four."),
        ("2+2?", "deepseek:r1", "It is 4"),
        ("2+2?", "openai:x", "It is"),
    ],
    "promptfoo-escaped.csv": [("List fruit", "a", "- apple\n- pear"), ("List fruit", "b", "Apple, pear")],
    "openwebui-chat.json": [(FRUIT, "orca:7b", "A ripe pear.")],
    "chatgpt-export.json": [(FRUIT, "ChatGPT", "A ripe pear.")],
    "claude-export.json": [(FRUIT, "Claude", "A ripe pear.")],
    "blank-instruction-with-input.json": [
        ("Translate to French.\n\ncat", "orca", "chat"),
        ("Define patience.", "orca", "Waiting calmly."),
    ],
}


@pytest.mark.parametrize("name", RIGHT_ANSWERS)
def test_each_answer_has_its_prompt_and_its_model(name):
    assert answers(read_sample(name)) == RIGHT_ANSWERS[name]


@pytest.mark.parametrize(("name", "reasoning"), [("openwebui-reasoning.json", ("hmm",)), ("openwebui-output.json", ())])
def test_open_webuis_votes_have_the_answers_words_alone(name, reasoning):
    (vote,) = read_sample(name).votes
    assert (vote.answer_a, vote.answer_b, vote.reasoning_a) == (("Four.",), ("It is 4.",), reasoning)


def result(test, column, provider, sent, output, template="{{q}}", **variables):
    return {
        "testIdx": test,
        "promptIdx": column,
        "provider": {"id": provider},
        "prompt": {"raw": sent, "label": template},
        "vars": variables,
        "response": {"output": output},
    }


def test_two_templates_for_one_provider_are_two_models_on_one_prompt():
    bundle = read(
        lines(
            result(0, 1, "orca", "Rhyme: Hi", "Hi, sky.", "Rhyme: {{q}}", q="Hi", expected="secret"),
            result(0, 0, "orca", "Be brief: Hi", "Hi.", "Be brief: {{q}}", q="Hi", expected="secret"),
        )
    )
    assert answers(bundle) == [("Hi", "orca (2)", "Hi, sky."), ("Hi", "orca", "Hi.")]


def test_templates_that_every_provider_gets_stay_prompts_of_their_own():
    columns = [(model, style) for model in ("orca", "heron") for style in ("Rhyme", "Shout")]
    results = [
        result(0, column, model, f"{style}: Hi", "Yes.", style + ": {{q}}", q="Hi")
        for column, (model, style) in enumerate(columns)
    ]
    assert answers(read(lines(*results))) == [(f"{style}: Hi", model, "Yes.") for model, style in columns]


@pytest.mark.parametrize(
    ("output", "text", "is_guess"),
    [
        ("Thinking: a\n\nb\nSignature: Eq\n\nOne.\n\nTwo.", "One.\n\nTwo.", False),
        ("Redacted Thinking: Eq\n\nOne.", "One.", False),
        ("Thinking: a\n\nb\n\n\nOne.", "One.", True),
        ("<think>a</think>\nOne.", "One.", False),
        ("Thinking: the act of using one's mind.", "Thinking: the act of using one's mind.", False),
        ("Write <think> first.", "Write <think> first.", False),
    ],
)
def test_promptfoos_reasoning_is_set_apart_and_a_guess_is_owned_up_to(output, text, is_guess):
    bundle = read(lines(result(0, 0, "orca", "Hi", output, q="Hi")))
    assert answers(bundle) == [("Hi", "orca", text)]
    assert warned(bundle, "showThinking: false") == is_guess


def test_a_grid_past_the_limit_is_refused_even_if_it_holds_no_answer(monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_ROWS", 2)
    with pytest.raises(ReadError, match="more than 2 rows"):
        read("q,[a] {{q}},[b] {{q}}\nHi,,\nBye,,\n", "f.csv")


def test_promptfoos_grades_are_never_taken_for_the_prompt():
    assert answers(read("Status,Grader Reason,[a] {{q}},q\nPASS,ok,Hello.,Hi\n", "f.csv")) == [("Hi", "a", "Hello.")]


def test_an_apostrophe_that_promptfoo_did_not_add_stays():
    assert answers(read("q,[a] {{q}}\n'=1+1,'Tis two\n", "f.csv")) == [("=1+1", "a", "'Tis two")]


def chatgpt(current, **messages):
    mapping = {"root": {"parent": None, "message": None}}
    for key, (parent, role, part, *model) in messages.items():
        metadata = {"model_slug": model[0]} if model else {}
        message = {"author": {"role": role}, "content": {"parts": [part]}, "metadata": metadata}
        mapping[key] = {"parent": parent, "message": message}
    return json.dumps([{"mapping": mapping, "current_node": current}])


def test_a_chat_is_read_along_the_branch_that_was_on_show():
    export = chatgpt(
        "d",
        a=("root", "user", "Hi"),
        b=("a", "assistant", "Hello.\ue200cite\ue202turn0search1\ue201", "gpt-x"),
        c=("b", "user", "Bye"),
        d=("c", "assistant", "Ciao.", "gpt-x"),
        e=("c", "assistant", "Regenerated.", "gpt-x"),
    )
    bundle = read(export)
    assert answers(bundle) == [("Hi", "Bye", "gpt-x", "Hello.", "Ciao.")]
    assert warned(bundle, "regenerated answers are left out")


def test_where_the_model_changes_no_model_is_credited_with_anothers_words():
    export = chatgpt(
        "d",
        a=("root", "user", "Hi"),
        b=("a", "assistant", "Hello.", "small"),
        c=("b", "user", "Bye"),
        d=("c", "assistant", "Ciao.", "large"),
    )
    bundle = read(export)
    assert answers(bundle) == [("Hi", "small", "Hello."), ("Bye", "large", "Ciao.")]
    assert bundle.answers[1].prompt.context == (("user", "Hi"), ("assistant", "Hello."))


def test_a_chat_ends_before_a_picture_that_the_export_lacks():
    export = chatgpt(
        "d",
        a=("root", "user", "Hi"),
        b=("a", "assistant", "Hello."),
        c=("b", "user", {"content_type": "image_asset_pointer"}),
        d=("c", "assistant", "A cat."),
    )
    bundle = read(export)
    assert answers(bundle) == [("Hi", "ChatGPT", "Hello.")]
    assert warned(bundle, "picture or file the export lacks")


def test_messages_that_are_each_others_parents_end_the_chat():
    export = chatgpt("b", a=("b", "user", "Hi"), b=("a", "assistant", "Hello."))
    assert answers(read(export))[0] == ("Hi", "ChatGPT", "Hello.")


def test_claudes_thinking_is_set_apart_and_an_empty_chat_is_left_out():
    blocks = [{"type": "thinking", "thinking": "Greet."}, {"type": "text", "text": "Hello."}]
    said = [{"sender": "human", "text": "Hi"}, {"sender": "assistant", "text": "Greet.Hello.", "content": blocks}]
    bundle = read(json.dumps([{"uuid": "1", "chat_messages": []}, {"uuid": "2", "chat_messages": said}]))
    assert answers(bundle) == [("Hi", "Claude", "Hello.")]
    assert bundle.answers[0].reasoning == ("Greet.",)
    assert warned(bundle, "item 1: left out")


def test_open_webuis_side_by_side_answers_make_a_pair():
    messages = {
        "u": {"role": "user", "content": "Hi"},
        "a": {"parentId": "u", "role": "assistant", "model": "orca", "content": "Hello."},
        "b": {"parentId": "u", "role": "assistant", "model": "heron", "content": "Hey."},
    }
    export = [{"chat": {"models": ["orca", "heron"], "history": {"messages": messages, "currentId": "a"}}}]
    assert answers(read(json.dumps(export))) == [("Hi", "orca", "Hello."), ("Hi", "heron", "Hey.")]


def test_an_open_webui_chat_needs_no_title():
    chat = json.loads((FILES / "openwebui-chat.json").read_text())
    del chat["title"]
    assert answers(read(json.dumps(chat))) == RIGHT_ANSWERS["openwebui-chat.json"]


def test_a_vote_whose_prompt_is_blank_counts():
    bundle = read_sample("one-blank-prompt.csv")
    assert [vote.winner for vote in bundle.votes] == ["model_a", "model_b", "tie"]
    assert bundle.votes[1].prompt is None
    assert warned(bundle, "row 3: the prompt is missing, so the vote counts without its texts")


def test_an_answer_whose_prompt_is_blank_is_left_out_unless_half_of_them_are():
    text = "prompt,model,answer\nHi,x,Hello.\n,y,Hey.\n"
    assert warned(read(text + "Bye,x,Ciao.\n"), "row 3: left out, because the prompt is missing")
    with pytest.raises(ReadError, match="row 3: the prompt is missing"):
        read(text)


@pytest.mark.parametrize(("date", "year"), [("31/12/99", 1999), ("31.12.69 10:00", 1969), ("12/31/25", 2025)])
def test_a_year_of_two_digits_is_in_the_likelier_century(date, year):
    (vote,) = read(f"model_a,model_b,winner,time\nx,y,x,{date}\n").votes
    assert vote.time.year == year


def test_votes_keep_the_keys_that_release_0_1_stored():
    (dated,) = read("model_a,model_b,winner,time\nx,y,x,31/12/99\n").votes
    (reasoned,) = read_sample("openwebui-reasoning.json").votes
    (from_output,) = read_sample("openwebui-output.json").votes
    assert [dated.key, reasoned.key, from_output.key] == [
        "5a0b5b48c41b6954fe2ea1920764a926-1",
        "e945fc61ca3fc24a68b5db0363d50e4e-1",
        "def09f0d086fb2098a7eaf844741e8cc-1",
    ]
