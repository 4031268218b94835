import csv
import io
import json

import pytest

from exchange.readers import ReadError
from scenes.files.building import answers, chat, lines, prompts, read, read_several, votes, warned


def table(*rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


BATTLE = {"question_id": "x1", "model_a": "p", "model_b": "q", "winner": "tie (bothbad)", "judge": "arena_user_1"}
BATTLE |= {"conversation_a": chat("Hi", "Hello", "Bye", "Ciao"), "conversation_b": chat("Hi", "Hey", "Bye", "Adieu")}


@pytest.mark.parametrize(
    "text",
    [
        lines(BATTLE),
        json.dumps([BATTLE]),
        table(BATTLE, [value if isinstance(value, str) else json.dumps(value) for value in BATTLE.values()]),
        table(BATTLE, [str(value).replace("}, {", "}\n {") for value in BATTLE.values()]),
    ],
    ids=["lines", "list", "csv", "pandas"],
)
def test_an_arena_battle_keeps_its_turns(text):
    bundle = read(text)
    assert (prompts(bundle), votes(bundle)) == (["Hi / Bye"], [("arena_user_1", "p", "q", "both_bad")])
    assert (bundle.votes[0].answer_a, bundle.votes[0].answer_b) == (("Hello", "Ciao"), ("Hey", "Adieu"))


def test_the_kaggle_edition_of_arena_battles_holds_lists_or_plain_text():
    header = "id model_a model_b prompt response_a response_b winner_model_a winner_model_b winner_tie"
    listed = [1, "p", "q", r'["A\/B?","Why?"]', '["A",null]', r'["B \ud83d\ude00","So"]', 0, 1, 0]
    first, second = read(table(header.split(), listed, [2, "p", "q", "Hi", "Hello", "Hey", 0, 0, 1])).votes
    assert (first.prompt.turns, first.answer_a, first.answer_b) == (("A/B?", "Why?"), ("A", ""), ("B 😀", "So"))
    assert (first.winner, second.winner, second.answer_b) == ("model_b", "tie", ("Hey",))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ({"question_id": 1, "text": "Hi"}, {"question_id": 1, "model_id": "m", "text": "Hello", "metadata": {}}),
        ({"question_id": 1, "turns": ["Hi"]}, {"question_id": 1, "model_id": "m", "choices": [{"turns": ["Hello"]}]}),
        (
            {"question_id": "a", "turns": [{"content": "Hi"}]},
            {"question_id": "a", "model_id": "m", "choices": [{"turns": [{"content": "Hello", "token_len": 1}]}]},
        ),
        ({"uid": "a", "prompt": "Hi"}, {"uid": "a", "model": "m", "messages": chat("Hi", {"answer": "Hello"})}),
        (
            {"custom_id": "a", "body": {"messages": chat("Hi")}},
            {"custom_id": "a", "response": {"body": {"model": "m", "choices": [{"message": {"content": "Hello"}}]}}},
        ),
    ],
    ids=["Vicuna", "MT-Bench", "Arena-Hard 0.1", "Arena-Hard 2", "batch"],
)
def test_answers_find_their_questions_in_a_later_file(question, answer):
    assert answers(read_several({"a": lines(answer), "q": lines(question)})) == [("Hi", "m", "Hello")]


def test_mt_bench_judgments_are_a_tie_where_the_two_orders_disagree():
    shared = {"question_id": 81, "model_1": "p", "model_2": "q", "judge": ["gpt-4", "pair-v2"], "g1_winner": "model_2"}
    bundle = read(lines(*(shared | {"g2_winner": second} for second in ("model_2", "model_1", "error"))))
    assert votes(bundle) == [("gpt-4", "p", "q", "model_b"), ("gpt-4", "p", "q", "tie")]
    assert warned(bundle, "line 3: left out")


@pytest.mark.parametrize(("named", "baseline"), [({"baseline": "p"}, "p"), ({}, "baseline")])
def test_arena_hard_swaps_sides_in_its_second_game(named, baseline):
    bundle = read(
        lines({"uid": "a", "model": "q", "judge": "j", "games": [{"score": "B>>A"}, {"score": "A>B"}]} | named)
    )
    assert votes(bundle) == [("j", baseline, "q", "model_b")]
    assert bundle.votes[0].by_judge
    assert warned(bundle, 'called "baseline"') == (not named)


@pytest.mark.parametrize(
    "record",
    [
        {"question_id": 1, "answer1_id": "a", "answer2_id": "b", "text": "8 9", "score": [8, 9]},
        {"question_id": 1, "model": "m", "user_prompt": "Grade this", "judgment": "[[8]]", "score": 8},
    ],
)
def test_reviews_that_hold_no_vote_are_not_taken_for_prompts(record):
    with pytest.raises(ReadError, match="holds no prompts, answers or votes"):
        read(lines(record))


def test_alpacaeval_probabilities_go_to_the_likelier_side():
    shared = {"instruction": "Hi", "output_1": "a", "output_2": "b", "generator_1": "p", "generator_2": "q"}
    bundle = read(json.dumps([shared | {"annotator": "j", "preference": p} for p in (1.0001, 1.5, 1.97, 0, None)]))
    assert [vote.winner for vote in bundle.votes] == ["model_a", "tie", "model_b", "tie"]
    assert {(vote.voter, vote.by_judge) for vote in bundle.votes} == {("j", True)}


def test_a_dash_is_a_tie_in_autoarena():
    text = "prompt,model_a,model_b,response_a,response_b,judge,winner\nHi,p,q,Hello,Hey,human,-"
    assert votes(read(text)) == [("human", "p", "q", "tie")]


def test_an_openai_chat_keeps_its_system_prompt():
    bundle = read(lines({"messages": [{"role": "system", "content": "Be brief"}, *chat("Hi", "Hello")]}), model="m")
    assert (answers(bundle), bundle.prompts[0].context) == ([("Hi", "m", "Hello")], (("system", "Be brief"),))


def test_sharegpt_conversations_without_a_question_are_left_out():
    said = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]
    bundle = read(json.dumps([{"conversations": part} for part in (said, [], said[1:])]), model="m")
    assert answers(bundle) == [("Hi", "m", "Hello")]
    assert len(bundle.warnings) == 2


def test_current_promptfoo_results_keep_answers_that_failed_an_assertion():
    asked = {"prompt": {"raw": json.dumps(chat("Hi")), "label": "{{q}}"}, "vars": {"q": "Hi"}}
    results = [
        asked | {"provider": {"id": "p", "label": ""}, "response": {"output": "Hello"}, "error": "Too short"},
        asked | {"provider": {"id": "x", "label": "q"}, "response": {"output": {"say": "Hey"}}},
        asked | {"provider": {"id": "r"}, "error": "Timed out"},
    ]
    document = {"evalId": "e", "results": {"version": 3, "prompts": [{"raw": "{{q}}"}], "results": results}}
    assert answers(read(json.dumps(document))) == [("Hi", "p", "Hello"), ("Hi", "q", '{"say": "Hey"}')]


GRADES = ["Status", "Score", "Named Scores", "Grader Reason", "Comment"]


@pytest.mark.parametrize(
    "rows",
    [
        [["word", "[p] Say {{word}}", "[q] Say {{word}}"], ["hi", "[PASS] Hello", "[FAIL] Too short\n---\nHey"]],
        [
            ["word", "[p] Say {{word}}", "[q] Say {{word}}"],
            [
                "hi",
                "[PASS] (1.00)\n\nHello\n\nPass Reason: Fine",
                "[FAIL] (0.00)\n\nShort\n---\nHey\n\nFail Reason: Short",
            ],
        ],
        [
            ["Description", "word", "[p] Say {{word}}", *GRADES, "[q] Say {{word}}", *GRADES],
            ["Greeting", "hi", "Hello", "PASS", "1.00", "", "Fine", "", "Hey", "FAIL", "0.00", "", "Short", ""],
        ],
    ],
)
def test_promptfoo_results_as_csv_lose_their_grades_and_gain_their_prompts(rows):
    assert answers(read(table(*rows))) == [("Say hi", "p", "Hello"), ("Say hi", "q", "Hey")]


def test_a_promptfoo_label_leaves_the_variables_to_stand_for_the_prompt():
    bundle = read(table(["word", "[p] short", "[p] long"], ["hi", "[PASS] Hello", "[ERROR] Timed out"]))
    assert answers(bundle) == [("hi", "p short", "Hello"), ("hi", "p long", "")]
    assert bundle.answers[1].status == "failed"


@pytest.mark.parametrize(
    "text",
    [
        "phrase,__expected\nSay no,contains: no\n",
        '[{"vars": {"phrase": "Say no"}, "assert": []}]',
        "- vars:\n    question: Say no\n    tone: dry\n",
        "prompts:\n  - Say {{word}}\nproviders:\n  - id: p\ntests:\n  - vars:\n      word: no\n",
    ],
)
def test_promptfoo_tests_give_prompts(text):
    assert prompts(read(text)) == ["Say no"]


def thumb(rating, model, sibling, **more):
    data = {"rating": rating, "model_id": model, "sibling_model_ids": [sibling]}
    return {"user_id": "u", "meta": {"chat_id": "c", "message_id": model}, "data": data} | more


@pytest.mark.parametrize(("ratings", "winner"), [((-1, 1), "model_b"), ((1, 1), "tie"), ((-1, -1), "both_bad")])
def test_two_thumbs_in_one_open_webui_battle_are_one_vote(ratings, winner):
    thumbs = [thumb(ratings[0], "p", "q"), thumb(ratings[1], "q", "p"), thumb(1, "p", "p")]
    assert votes(read(json.dumps(thumbs))) == [("u", "p", "q", winner)]


def test_an_open_webui_snapshot_gives_the_texts_behind_the_arena_model():
    messages = {
        "1": {"role": "user", "content": "Hi", "parentId": None, "childrenIds": ["2"]},
        "2": {"role": "assistant", "content": "Hello", "parentId": "1", "childrenIds": ["3"]},
        "3": {"role": "user", "content": "Bye", "parentId": "2", "childrenIds": ["q", "p"]},
        "q": {"role": "assistant", "content": "Adieu", "parentId": "3", "model": "arena", "selectedModelId": "q"},
        "p": {"role": "assistant", "content": "Ciao", "parentId": "3", "model": "arena", "selectedModelId": "p"},
    }
    snapshot = {"chat": {"id": "c", "chat": {"history": {"messages": messages}}}}
    (vote,) = read(json.dumps([thumb(1, "q", "p", snapshot=snapshot)])).votes
    assert (vote.prompt.context, vote.prompt.turns) == ((("user", "Hi"), ("assistant", "Hello")), ("Bye",))
    assert (vote.model_a, vote.answer_a, vote.answer_b, vote.winner) == ("p", ("Ciao",), ("Adieu",), "model_b")


def test_vicunas_answers_without_a_model_are_not_taken_for_prompts():
    files = {
        "q": lines({"question_id": 1, "text": "Hi?"}),
        "a": lines({"question_id": 1, "answer_id": "k", "text": "Hello."}),
    }
    assert answers(read_several(files, model="p")) == [("Hi?", "p", "Hello.")]


def test_an_arena_hard_models_system_prompt_does_not_make_another_question():
    plain = {"uid": "u", "ans_id": "1", "model": "p", "messages": chat("Hi?", {"answer": "Hello."})}
    system = {"role": "system", "content": "Think first."}
    primed = plain | {"model": "q", "messages": [system, *chat("Hi?", {"thought": "Hm.", "answer": "Hey."})]}
    bundle = read(lines(plain, primed))
    assert (prompts(bundle), answers(bundle)) == (["Hi?"], [("Hi?", "p", "Hello."), ("Hi?", "q", "Hey.")])


def test_an_arena_hard_verdict_that_the_judge_garbled_is_left_out():
    judgment = {"uid": "u", "judge": "j", "model": "q", "baseline": "p"}
    bundle = read(lines(*(judgment | {"games": [{"score": score}] * 2} for score in ("B=A", "A><B"))))
    assert votes(bundle) == [("j", "p", "q", "tie")]
    assert warned(bundle, "line 2: left out, because the judge gave no verdict")


def test_open_webuis_feedback_is_read_from_csv_too():
    header = ["id", "user_id", "chat_id", "model_id", "sibling_model_ids", "rating", "created_at"]
    bundle = read(table(header, [1, "u", "", "p", "", 1, 1740000000], [2, "u", "", "p", "q;r", -1, 1740000060]))
    assert votes(bundle) == [("u", "p", "q", "model_b"), ("u", "p", "r", "model_b")]
    assert warned(bundle, "Prefer the JSON export")


@pytest.mark.parametrize("start", [0, 1], ids=["whole chats", "after the prompt"])
def test_each_reply_of_a_preference_pair_stays_with_its_turn(start):
    chosen, rejected = chat("Hi", "Hello", "Bye", "Ciao")[start:], chat("Hi", "Hey", "Bye", "Adieu")[start:]
    pair = {"prompt": chat("Hi"), "chosen": chosen, "rejected": rejected, "chosen_model": "q", "rejected_model": "p"}
    (vote,) = read(lines(pair)).votes
    assert (vote.prompt.turns, vote.model_b, vote.winner) == (("Hi", "Bye"), "q", "model_b")
    assert (vote.answer_a, vote.answer_b) == (("Hey", "Adieu"), ("Hello", "Ciao"))


def test_a_batch_response_that_ran_out_of_tokens_is_truncated():
    body = {"model": "p", "incomplete_details": {"reason": "max_output_tokens"}}
    body["output"] = [{"type": "message", "content": [{"type": "output_text", "text": "Once upon"}]}]
    assert read(lines({"custom_id": "1", "response": {"body": body}})).answers[0].status == "truncated"
