import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.kept import keeping
from gateway.kept.chores import is_chore
from gateway.kept.models import KeptPicture, KeptRequest
from gateway.kept.reading import LeftOut, read_request
from gateway.kept.threads import marks_of
from tests.gateway.kept.chatting import assistant, picture, system, tool_turn, user, words

SOURCES = '### Task:\nAnswer from the context.\n\n<context>\n<source id="1">Leave is 30 days.</source>\n</context>'


def test_a_conversation_has_one_entry_however_it_goes_on(desk):
    first = desk.ask(system("It is 9:00."), "Draft a note")
    assert desk.ask(system("It is 9:01."), "Draft a note", by=1).pk == first.pk
    assert KeptRequest.objects.get().answered_by == [desk.models[0].pk, desk.models[1].pk]

    desk.ask("Draft a note", assistant("A note."), "Make it shorter")
    latest = desk.ask("Draft a note", assistant("A note."), "Make it warmer")  # The message was edited.
    assert desk.texts() == ["Make it warmer"]
    assert latest.earlier == [user("Draft a note"), assistant("A note.")]
    assert latest.answered_by == [desk.models[0].pk]

    desk.ask("Draft a note", assistant("A note."), "Make it warmer", assistant("Warm."), "Thanks!")
    desk.ask("Plan a trip")
    assert desk.texts() == ["Plan a trip", "Make it warmer"]


def test_conversations_that_open_with_a_greeting_or_end_alike_stay_apart(desk):
    for subject in ("Draft a note", "Plan a trip"):
        desk.ask("Hi", assistant("Hello."), subject)
        desk.ask("Hi", assistant("Hello."), subject, assistant("Here."), "Make it shorter")
    assert [kept.opening for kept in KeptRequest.objects.all()] == ["Plan a trip", "Draft a note"]


def test_a_client_that_drops_the_start_of_a_long_conversation_makes_no_copies(desk):
    messages = []
    for number in range(6):
        messages += [user(f"Question {number}"), assistant("An answer.")]
        desk.ask(*messages[-6:-1])
    assert desk.texts() == ["Question 5"]


def test_the_oldest_give_way(desk, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_KEPT", 2)
    desk.ask(user([picture()]))
    desk.ask("Second question")
    desk.ask("Third question")
    assert desk.texts() == ["Third question", "Second question"]
    assert not KeptPicture.objects.exists()


def test_a_model_that_answers_after_a_tools_result_has_been_read_too(desk):
    desk.ask("Weather in Oslo?")
    desk.ask("Weather in Oslo?", *tool_turn(), by=1)
    desk.ask("Weather in Oslo?", *tool_turn(), user([words("Here are the tool's images."), picture()]), by=2)
    kept = KeptRequest.objects.get()
    assert (kept.text, kept.earlier) == ("Weather in Oslo?", [])
    assert kept.answered_by == [model.pk for model in desk.models[:3]]


@pytest.mark.parametrize(
    "wrapper",
    [
        SOURCES,
        f"{SOURCES}\n\n<user_query>\nHow much leave?\n</user_query>",
        f'{SOURCES}\n\n<attached_files>\n<file name="rules.pdf"/>\n</attached_files>',
    ],
)
def test_passages_from_documents_stay_with_a_question_that_is_listed_by_its_own_words(desk, wrapper):
    kept = desk.ask(system("Be brief."), f"{wrapper}\n\nHow much leave?")
    assert (kept.excerpt, kept.system) == ("How much leave?", f"Be brief.\n\n{wrapper}")
    desk.ask("How much leave?", assistant("30 days."), f"{SOURCES}\nAnd for part-timers?")
    assert desk.texts() == ["And for part-timers?"]


def test_text_that_no_database_takes_is_mended(desk):
    kept = desk.ask("Null \0 and half \ud800", assistant("Also \0"), "Explain \0this \udfff")
    assert kept.text == "Explain this ?"


def picture_at(address):
    return user([words("What is this?"), {"type": "image_url", "image_url": {"url": address}}])


CANNOT_BE_CARRIED = {
    "a picture in an earlier message": {"messages": [user([picture()]), assistant("Red."), user("Which red?")]},
    "a picture elsewhere": {"messages": [picture_at("https://pictures.invalid/cat.png")]},
    "no picture": {"messages": [picture_at("data:image/png;base64,aGVsbG8=")]},
    "damaged base64": {"messages": [picture_at("data:image/png;base64,é")]},
    "too many pictures": {"messages": [user([picture()] * 11)]},
    "audio": {"messages": [user([words("Transcribe"), {"type": "input_audio", "input_audio": {}}])]},
    "a begun answer": {"messages": [user("Draft a note"), assistant("Dear")]},
    "a result without its call": {"messages": [user("Weather?"), tool_turn()[1], assistant("Wet."), user("Why so?")]},
    "a long message": {"messages": [user("word " * 20_001)]},
    "a long conversation": {"messages": [user("word " * 19_000)] * 4},
    "only a system message": {"messages": [system("Draft a note")]},
    "JSON": {"response_format": {"type": "json_object"}},
    "a forced call": {"tool_choice": "required"},
    "a provider's own tool": {"tools": [{"type": "web_search"}]},
}


@pytest.mark.parametrize("case", CANNOT_BE_CARRIED)
def test_a_request_that_a_task_would_change_is_left_out(case):
    with pytest.raises(LeftOut):
        read_request({"messages": [user("Draft a note")], **CANNOT_BE_CARRIED[case]})


NAMES = ("type", "text", "image_url", "url", "id", "function", "name", "arguments")
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*NAMES, "Draft \0\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
    max_leaves=5,
)
MESSAGE = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant", "system", "tool", []])},
    optional=dict.fromkeys(("content", "tool_calls", "tool_call_id"), ANYTHING),
)


@settings(max_examples=50, deadline=None, derandomize=True, database=None, suppress_health_check=["too_slow"])
@given(st.lists(MESSAGE | ANYTHING, max_size=3), ANYTHING, st.sampled_from(["tools", "tool_choice", "max_tokens"]))
def test_a_body_of_any_shape_is_read_or_left_out(earlier, value, field):
    body = {"messages": [*earlier, user("Draft a note")], field: value}
    assert marks_of([*earlier, assistant(""), user("Draft a note")])
    try:
        request = read_request(body)
    except LeftOut:
        return
    assert request.text == "Draft a note"
    assert field == "max_tokens" or not is_chore(request, body, {})
