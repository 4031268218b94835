"""The chores follow the form of each client's prompt, mostly in other words, as the rules must not hang on those."""

import pytest

from gateway.kept.chores import is_chore
from gateway.kept.reading import read_request
from tests.gateway.kept.chatting import assistant, system, user

CHAT = [user("How do I boil an egg?"), assistant("For seven minutes.")]
SPOKEN = "User: How do I boil an egg?\nAI: For seven minutes."
HISTORY = f"### Chat History:\n<chat_history>\n{SPOKEN * 40}\n</chat_history>"

CHORES = {
    "Open WebUI title": [f"### Task:\nGenerate a concise title summarizing the chat history.\n{HISTORY}"],
    "Open WebUI suggestions": [f"### Task:\nPredict what this user might send next.\n{HISTORY}"],
    "Open WebUI autocomplete": [f"### Task:\nContinue the text.\n{HISTORY}\n<text>And a</text>\n#### Output:\n"],
    "Open WebUI in German": [f"### Aufgabe:\nFinde Schlagworte.\n{HISTORY}"],
    "Open WebUI compaction": [f"### Task:\nSummarize the conversation history that will be compacted.\n\n{SPOKEN}"],
    "Open WebUI tool choice": [system('Available Tools: [{"name": "clock"}]\n\nChoose.'), "Query: What time is it?"],
    "Open WebUI memory": [system("You are Open WebUI's private memory reviewer."), f"Conversation:\n{SPOKEN}"],
    "Open WebUI emoji": ["Your task is to reflect the speaker's face through a fitting emoji.\n\nMessage: Eggs"],
    "LibreChat title": [f"Provide a concise, 5-word-or-less title for the conversation.\n\nConversation:\n{SPOKEN}"],
    "LibreChat title and language": [
        f"Analyze this conversation and provide:\n1. Its language\n2. A title\n\n{SPOKEN}"
    ],
    "LibreChat summary": [f"Summarize the conversation by integrating new lines into the current summary.\n\n{SPOKEN}"],
    "LibreChat memory": [f"# Current Chat:\n\n{SPOKEN}"],
    "Chatbox title": ["Based on the chat history, give this conversation a name.\nNo quotes.\n\n```\nEggs\n```"],
    "Cherry Studio title": [system("Summarize the conversation into a title within 10 words."), '[{"text": "Eggs"}]'],
    "NextChat title": [*CHAT, "Please generate a four to five word title summarizing our conversation."],
    "NextChat summary": [*CHAT, "Summarize the discussion briefly to use as a prompt for future context."],
    "Continue title": ["Given the following... please reply with a title for the chat that is 3-4 words.\n\nEggs"],
    "tags": [*CHAT, "List tags for this chat as JSON."],
    "suggestions": [*CHAT, "Suggest three follow-up questions for the conversation above. Return only a list."],
    "search": [f"Given the following conversation, write a search query.\n\n{SPOKEN}"],
    "a title in Chinese": [f"请为以下对话生成一个标题。\n\n{SPOKEN}"],
    "code completion": ["<|fim_prefix|>def boil(<|fim_suffix|>):<|fim_middle|>"],
    "a greeting": ["hi"],
    "a test": [system("You are a helpful assistant."), "Testing. Just say hi and nothing else."],
}
A_PERSONS_OWN = [
    ["Suggest a title for my blog post"],
    ["Suggest a title for my blog post, 5 words or less. Only return the title."],
    ["Generate 3 tags for this article about our chat product."],
    ["Write follow-up questions for the conversation with my landlord, in 50 words."],
    ["What search query finds old invoices in Outlook?"],
    [f"Summarize this conversation for my manager:\n\n{SPOKEN}"],
    ["Give my post a title.\n\nThe conversation around remote work has changed, in three words: nobody commutes."],
    ["### Task:\nWrite a SQL query for monthly revenue.\n### Output:\nOnly return SQL."],
    ["Why does my template leave <chat_history> empty?"],
    ["Test this function for overflow"],
    ["Hi, what is 2+2?"],
    [*CHAT, "Summarize our conversation so far"],
    [*CHAT, "Shorter"],
    [system("Use the chat history. Never use a job title. Reply only in English."), "Draft a note"],
]


def judged_a_chore(messages, headers=None, **fields):
    body = {"messages": [user(each) if isinstance(each, str) else each for each in messages], **fields}
    return is_chore(read_request(body), body, headers or {})


@pytest.mark.parametrize("stream", [True, False])
def test_what_a_client_asks_by_itself_is_told_from_what_a_person_asks(stream):
    assert [name for name, messages in CHORES.items() if not judged_a_chore(messages, stream=stream)] == []
    assert [messages for messages in A_PERSONS_OWN if judged_a_chore(messages, stream=stream)] == []


def test_a_header_or_a_tiny_limit_marks_a_chore_in_any_words():
    assert judged_a_chore(["Eggs, in brief"], {"x-palate-task": "title_generation"})
    assert judged_a_chore(["Eggs, in brief"], max_tokens=16)
    assert not judged_a_chore(["Eggs, in brief"], {"x-palate-task": ""}, max_tokens=500)


def test_a_title_request_neither_joins_nor_replaces_its_conversation(desk):
    desk.ask(CHAT[0])
    desk.ask(*CHORES["NextChat title"])
    desk.ask(*CHORES["LibreChat title"])
    assert desk.texts() == ["How do I boil an egg?"]
