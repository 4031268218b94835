import pytest

from exchange.readers import ReadError
from scenes.files.building import answers, lines, prompts, read, warned

BOTH = [("Hi", "GPT-4o", "Hello there"), ("Hi", "Claude 3.5", "Hey you")]


@pytest.mark.parametrize(
    "text",
    [
        "No.,Topic,Question,Expected answer,GPT-4o,GPT-4o latency (s),GPT-4o score,Claude 3.5,Claude time (s),"
        "Claude rating,Notes\n1,Chat,Hi,Good day,Hello there,1.2,4,Hey you,0.3,5,Both fine",
        "Prompt,GPT-4o,Latency (ms),Score,Claude 3.5,Latency (ms),Score\nHi,Hello there,1200,4,Hey you,300,5",
        ",GPT-4o,,,Claude 3.5,,\nPrompt,Answer,Latency,Score,Answer,Latency,Score\nHi,Hello there,1.2,4,Hey you,0.3,5",
        "Prompt;GPT-4o;Latency ms;Score;Claude 3.5;Latency ms;Score\nHi;Hello there;1.200;4,0;Hey you;0,3 s;5",
    ],
)
def test_a_column_per_model_is_told_from_its_measures(text):
    bundle = read(text)
    assert answers(bundle) == BOTH
    assert [(answer.latency_ms, answer.score) for answer in bundle.answers] == [(1200, 4), (300, 5)]


@pytest.mark.parametrize(
    "text",
    [
        "Test prompt,GPT-4o response,Response (Claude 3.5),Response style\nHi,Hello there,Hey you,Very warm",
        "Prompt,GPT-4o,GPT-4o reasoning,Claude 3.5,Claude 3.5 accuracy\nHi,Hello there,Let me think,Hey you,high",
        "Customer question (English),Human answer,GPT-4o,Claude 3.5\nHi,Good morning,Hello there,Hey you",
        "Prompt,Answers,\n,GPT-4o,Claude 3.5\nHi,Hello there,Hey you",
        "Prompt,GPT-4o,Claude 3.5,Winner\nHi,Hello there,Hey you,",
        "Prompt,GPT-4o,Claude 3.5\nHi,Hello there,Hey you\nAverage,4.5,3",
        "Question,LLM used,AI response\nHi,GPT-4o,Hello there\nHi,Claude 3.5,Hey you",
    ],
)
def test_an_admins_own_headings_give_just_the_answers(text):
    assert answers(read(text)) == BOTH


def test_a_remark_on_a_model_is_part_of_its_name():
    bundle = read("prompt,Llama 3 (open source),Gemini (long context)\nHi,Hello,Hey")
    assert [answer.model for answer in bundle.answers] == ["Llama 3 (open source)", "Gemini (long context)"]


def test_columns_of_unfamiliar_names_are_taken_for_models_with_a_warning():
    bundle = read("prompt,Our bot,Vendor,Why it matters\nHi,Hello there,Hey you,Greetings come first")
    assert [answer.model for answer in bundle.answers] == ["Our bot", "Vendor"]
    assert warned(bundle, 'took "Our bot", "Vendor" for models')


def test_an_answer_beside_an_output_is_the_reference():
    bundle = read("question,answer,model,output\nTwo and two?,4,m,Five")
    assert answers(bundle) == [("Two and two?", "m", "Five")]
    assert warned(bundle, 'column "answer" is left out')


def test_a_task_and_its_input_make_one_prompt():
    assert prompts(read("Task,Input\nShorten this,A long story")) == ["Shorten this\n\nA long story"]


def test_a_stored_chat_completion_gives_its_text():
    response = {"choices": [{"message": {"role": "assistant", "content": "Hello"}}]}
    assert answers(read(lines({"prompt": "Hi", "model": "m", "response": response}))) == [("Hi", "m", "Hello")]


def test_two_different_columns_of_one_name_are_refused():
    with pytest.raises(ReadError, match='two columns are called "answer"'):
        read("prompt,model,answer,answer\nHi,m,Hello,Hey")


def test_a_file_that_is_not_understood_offers_its_columns_for_mapping():
    with pytest.raises(ReadError) as refusal:
        read("ask,ours\nHi,Hello\n")
    assert refusal.value.report.first_rows == [["Hi", "Hello"]]
    bundle = read("ask,ours\nHi,Hello\n", columns={"ask": "prompt", "ours": "model_answers"})
    assert answers(bundle) == [("Hi", "ours", "Hello")]


@pytest.mark.parametrize(
    "text",
    [
        "Question #,Question,Audience,Goal,Tone\n1,Two and two?,Children,Teach them sums,Friendly",
        "question,A,B,C,D\nTwo and two?,three,four,five,six",
        "prompt,follow-up,follow-up 2\nTwo and two?,Are you sure?,Why is that?",
    ],
)
def test_what_describes_a_prompt_is_no_models_answer(text):
    bundle = read(text)
    assert (prompts(bundle), bundle.answers) == (["Two and two?"], [])


def test_a_multiple_choice_question_is_no_vote_between_its_options():
    with pytest.raises(ReadError, match="no model is named"):
        read("question,A,B,C,D,answer\nTwo and two?,three,four,five,six,B")


@pytest.mark.parametrize(
    ("text", "loss"),
    [
        ("prompt,model 1,answer 1,model 2,answer 2,model 3,answer 3\nHi,p,A,q,B,r,C", '"answer 3" is left out'),
        ("prompt,turn,model,answer\nHi,1,m,Hello\nBye,2,m,Ciao", "a prompt of its own"),
        ("model_a,model_b,winner,count\np,q,tie,12", "one vote"),
    ],
)
def test_what_a_table_says_in_vain_is_reported(text, loss):
    assert warned(read(text), loss)
