import pytest
from django.core.exceptions import ValidationError

from judges import profiles
from judges.trust import habits
from scenes.making import signed_in
from studies.contestants import add_contestant
from studies.live.endpoints import add_live_model
from studies.live.versions import add_version
from voting.models import Voter

LAYOUT = [("prose", "Write in paragraphs."), ("bullets", "Write in bullet points.")]


@pytest.fixture
def live(study):
    fields = {"system_prompt": "You work in support.", "settings": {"max_tokens": 50}, "key": "sk-x"}
    return add_live_model(study, "Plain", base_url="http://127.0.0.1:9/v1", model_id="gpt-4o-2024-08-06", **fields)


@pytest.mark.parametrize(
    ("names", "complaint"),
    [
        ([], "1 to 3"),
        (["Length: concise", "Tone: blunt", "Expertise: simple", "Layout: prose"], "1 to 3"),
        (["Length: concise", "Length: thorough"], "only one end"),
        (["Length: tiny"], "Choose from: Expertise: simple"),
    ],
)
def test_a_profile_holds_one_end_each_of_one_to_three_dimensions(study, names, complaint):
    profiles.add_dimension(study, "Layout", LAYOUT)
    with pytest.raises(ValidationError, match=complaint):
        profiles.add_profile(study, names)


def test_the_same_preferences_in_another_order_are_the_same_profile(study):
    names = ["Tone: blunt", "Length: concise"]
    assert profiles.add_profile(study, names) == profiles.add_profile(study, names[::-1])


@pytest.mark.parametrize(
    ("name", "ends", "complaint"),
    [("LENGTH", LAYOUT, "already"), ("A: b", LAYOUT, "no colon"), ("Layout", LAYOUT[:1] * 2, "different names")],
)
def test_a_dimension_needs_names_that_cannot_be_confused(study, name, ends, complaint):
    with pytest.raises(ValidationError, match=complaint):
        profiles.add_dimension(study, name, ends)


def test_an_admin_makes_a_variant_from_a_dimension_of_their_own(study, live, admin):
    client = signed_in(admin)
    setup = "/studies/demo/setup"
    ends = {"one_label": "prose", "one_wish": "<b>Paragraphs</b>.", "other_label": "bullets", "other_wish": "Lists."}
    assert (
        "&lt;b&gt;Paragraphs" in client.post(f"{setup}/dimensions/new/", {"name": "Layout", **ends}, follow=True).text
    )
    client.post(f"{setup}/profiles/", {"dimension_1": "Length: concise", "dimension_3": "Layout: prose"})
    profile = study.profiles.get()
    client.post(f"{setup}/variants/new/", {"base": live.pk, "profile": profile.pk})
    variant = study.contestants.get(name="Plain (concise, prose)")
    assert variant.system_prompt.startswith("You work in support.\n\nBe concise")
    assert (variant.endpoint, variant.settings) == (live.endpoint, live.settings)
    assert habits.profile_dimensions(variant) == ["Length: concise", "Layout: prose"]
    assert habits.profile_dimensions(live) == []
    assert "in use" in client.post(f"{setup}/profiles/{profile.pk}/remove/", follow=True).text
    dimension = study.dimensions.get()
    assert "uses this dimension" in client.post(f"{setup}/dimensions/{dimension.pk}/remove/", follow=True).text


def test_a_variants_new_version_keeps_its_profile_while_it_keeps_the_instructions(study, live):
    variant = profiles.add_variant(live, profiles.add_profile(study, ["Tone: blunt"]), by=None)
    assert habits.profile_dimensions(add_version(variant, settings={})) == ["Tone: blunt"]
    assert habits.profile_dimensions(add_version(variant, system_prompt="Be nice.")) == []


def test_a_judges_own_model_is_known_by_id_or_name(study, live):
    uploaded = add_contestant(study, "GPT 4o")
    add_contestant(study, "gpt-4o-mini")
    imported = Voter.objects.create(study=study, kind="judge", name="openai/gpt-4o")
    assert habits.own_models(imported) == [live, uploaded]
