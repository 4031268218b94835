from providers.conversations import Conversation, Message, TextPart

CONTEXT = [{"role": "system", "content": "Be brief."}]


def said(conversation):
    return [(message["role"], message["content"]) for message in conversation.to_json()]


def test_stored_turns_alternate_with_their_replies_after_the_context():
    conversation = Conversation.from_stored(CONTEXT, ["Why?", "Sure?"], ["Because."])
    assert said(conversation) == [
        ("system", "Be brief."),
        ("user", "Why?"),
        ("assistant", "Because."),
        ("user", "Sure?"),
    ]
    assert conversation.characters == len("Be brief.Why?Because.Sure?")


def test_an_empty_reply_keeps_its_place_and_one_without_a_turn_is_left_out():
    assert said(Conversation.from_stored([], ["Why?"], ["", "Later."])) == [("user", "Why?"), ("assistant", "")]


def test_a_system_prompt_goes_first_unless_it_is_blank():
    question = Conversation.from_question("Why?")
    assert said(question.with_system_prompt(" Be kind. ")) == [("system", " Be kind. "), ("user", "Why?")]
    assert question.with_system_prompt(" \n") == question


def test_a_message_of_text_parts_is_sent_as_one_plain_string():
    message = Message("user", (TextPart("Sum it up."), TextPart("A long story.")))
    assert message.to_json() == {"role": "user", "content": "Sum it up.\n\nA long story."}
