import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, PromptRow
from rankings.topics.placements import topic_sizes, with_topics
from scenes.making import run_jobs, signed_in
from studies.models import Study
from tests.access.roles import SECRET

NOUNS = ("red", "blue", "green", "small", "large", "old", "new", "quick")
REFUNDS = [f"Reply to a customer who wants a refund for a {word} delivery, number {len(word)}" for word in NOUNS]
CODE = [f"Fix the bug in this python function with the {word} array" for word in NOUNS]


@pytest.fixture
def study(db):
    return Study.objects.create(slug="demo", name="Which model?")


def add(study, texts, topic=""):
    store_bundle(study, Bundle(prompts=[PromptRow(turns=(text,), topic=topic) for text in texts]), name="prompts")
    run_jobs()


def sizes(study):
    return {topic.name: size for topic, size in topic_sizes(study)}


def test_unlabelled_prompts_get_named_topics_until_a_file_labels_them(study):
    add(study, REFUNDS[:5])
    assert sizes(study) == {}
    add(study, REFUNDS[5:] + CODE)
    assert sizes(study) == {"Customer support": 8, "Programming": 8}
    add(study, CODE, topic="Engineering")
    assert sizes(study) == {"Customer support": 8, "Engineering": 8}


def test_an_own_task_joins_the_labelled_topic_that_it_is_like(study, member):
    add(study, REFUNDS, topic="Support")
    add(study, CODE, topic="Engineering")
    task = study.prompts.create(turns=["My python function has a bug"], author=member, is_private=True)
    run_jobs()
    assert with_topics(study).get(pk=task.pk).topic_pk == study.topics.get(name="Engineering").pk


def test_renames_and_merges_survive_a_later_discovery(study, admin):
    add(study, REFUNDS + CODE)
    client, (support, code) = signed_in(admin), study.topics.all()
    client.post(f"/studies/demo/setup/topics/{support.pk}/", {"name": "Desk  work"})
    client.post("/studies/demo/setup/topics/merge/", {"topic": code.pk, "into": support.pk})
    add(study, ["Is there a bug in my python function?"])
    assert sizes(study) == {"Desk work": 17}
    add(
        study,
        [f"Bake a dinner recipe with {n} ingredients" for n in range(10)]
        + [f"Book a flight and hotel {n}" for n in range(10)],
    )
    assert sizes(study) == {"Desk work": 17, "Food": 10, "Travel": 10}


@pytest.mark.parametrize("private", [False, True])
def test_only_a_prompt_sets_words_can_name_a_topic(study, member, private):
    for number in range(8):
        text = f"The {SECRET} gizmo, take {number}"
        study.prompts.create(turns=[text], author=member if private else None, is_private=private)
    add(study, CODE)
    assert len(sizes(study)) == 2
    assert (SECRET in str(sizes(study)).lower()) != private


@pytest.mark.parametrize(
    ("name", "reason"), [(" ", "1 to 200"), ("x" * 201, "1 to 200"), ("a\0b", "1 to 200"), ("LAW", "already a topic")]
)
def test_a_bad_name_is_refused_with_its_reason(study, admin, name, reason):
    add(study, REFUNDS[:1], topic="Law")
    add(study, CODE[:1], topic="Code")
    path = f"/studies/demo/setup/topics/{study.topics.get(name='Code').pk}/"
    assert reason in signed_in(admin).post(path, {"name": name}, follow=True).text
    assert sizes(study) == {"Code": 1, "Law": 1}
