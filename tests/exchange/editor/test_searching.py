import pytest

from exchange.editor.adding import add_prompt
from exchange.editor.content import Content, Turn
from exchange.editor.searching import Search, find_prompts
from rankings.models import Placement
from tests.exchange.editor.steps import PAGE, ROUTE, rich_prompt, staged


def test_a_word_beyond_ascii_is_found_in_every_part(study, admin):
    word = "Größe"
    parts = {
        "": {"turns": [Turn(word)]},
        "a follow-up": {"turns": [Turn("A"), Turn("B"), Turn(word)]},
        "the system prompt or context": {"turns": [Turn("C")], "system": word},
        "the tools": {"turns": [Turn("D")], "tools": [{"function": {"name": "f", "description": word}}]},
        "a file": {"turns": [Turn("E", [staged(study, admin, text=word)])]},
    }
    expected = {add_prompt(study, Content(**each), by=admin).pk: [place] for place, each in parts.items()}
    expected[min(expected)] = []
    expected[add_prompt(study, Content([Turn("F", [staged(study, admin, f"{word}.txt")])]), by=admin).pk] = ["a file"]
    expected[add_prompt(study, Content([Turn("G")]), reference=word, by=admin).pk] = ["the reference answer"]
    assert find_prompts(study, Search("GRO\u0308SSE")) == expected


@pytest.mark.parametrize(
    ("words", "is_found"),
    [("合同 second", True), ('"first 合同"', True), ('"合同 first"', False), ("合同 absent", False), ("%", False)],
)
def test_every_word_or_quoted_phrase_must_be_there(study, admin, words, is_found):
    prompt = rich_prompt(study, admin, "合同")
    assert list(find_prompts(study, Search(words))) == [prompt.pk] * is_found


def test_words_find_earlier_versions_which_the_plain_list_leaves_out(browser, api, study, prompt, member):
    study.prompts.create(author=member, is_private=True, turns=["Question 0?"])
    api.patch(f"{ROUTE}/{prompt.pk}", prompt="Corrected?")
    assert prompt.pk not in find_prompts(study, Search())
    for search in (Search("question 0"), Search(f"#{prompt.pk}"), Search(state="earlier")):
        assert list(find_prompts(study, search)) == [prompt.pk]
    assert "Earlier version</span>" in browser.get(PAGE, {"q": "question 0"}).text
    assert api.get(ROUTE, q="corrected", state="in_use").json()["count"] == 1


def test_a_topic_finds_the_prompts_that_palate_placed_there(browser, api, study, prompt):
    topic = study.topics.create(name="Contracts")
    moved = study.prompts.latest("pk")
    Placement.objects.bulk_create(Placement(prompt=each, topic=topic) for each in (prompt, moved))
    api.patch(f"{ROUTE}/{moved.pk}", topic="Tax")
    found = api.get(ROUTE, topic="Contracts").json()["items"]
    assert [(each["id"], each["placed_in"]) for each in found] == [(prompt.pk, "Contracts")]
    assert ">Contracts</option>" in browser.get(PAGE).text
