import pytest
from django.core.exceptions import ValidationError

from accounts.models import AuditEvent
from scenes.making import signed_in
from scenes.providers.fake import Behaviour, FakeProvider
from studies.answering.writing import write_answer
from studies.live.endpoints import add_live_model
from studies.live.keys import KeyUnavailable, headers_of, key_of
from studies.models import Contestant, Endpoint
from tests.pages import collapse
from tests.studies.answering.scenes import prompt_set, serve

NEW = "/studies/set/setup/models/new/"
KEY = "sk-planted-key"


@pytest.fixture
def provider():
    with FakeProvider(api_key=KEY) as running:
        yield running


@pytest.fixture
def study(db):
    return prompt_set(3)


@pytest.fixture
def client(admin):
    return signed_in(admin)


def answer(contestant, prompt=None):
    prompt = prompt or contestant.study.prompts.exclude(answers__contestant=contestant).first()
    write_answer(prompt.answers.create(contestant=contestant), should_stop=bool)


def edit(client, contestant, **changes):
    form = {"provider": contestant.endpoint_id, "name": contestant.name, "model_id": contestant.model_id, **changes}
    return client.post(f"/studies/set/setup/models/{contestant.pk}/", form, follow=True)


def edit_endpoint(client, endpoint, **changes):
    form = {"name": endpoint.name, "base_url": endpoint.base_url, "concurrency": 4, **changes}
    return client.post(f"/endpoints/{endpoint.pk}/", form, follow=True)


def in_play():
    return list(Contestant.objects.in_play().values_list("name", flat=True))


def test_a_connection_test_lists_the_models_stores_nothing_and_echoes_no_secret(client, study, provider):
    form = {"provider": "vllm", "base_url": provider.base_url, "headers": "X-Team: planted-header", "test": "yes"}
    refused = client.post(NEW, form | {"key": "sk-planted-wrong"}).text
    misplaced = client.post(NEW, form | {"key_env": KEY}).text
    listed = client.post(NEW, form | {"key": KEY}).text
    assert "not accepted" in refused
    assert "not its value" in misplaced
    assert '<option value="fake">' in listed
    assert "planted" not in refused + misplaced + listed
    assert not Endpoint.objects.exists()


def test_only_chosen_settings_are_sent_and_headers_are_encrypted(client, study, provider):
    form = {"base_url": provider.base_url, "key": KEY, "model_id": "fake", "temperature": "0"}
    client.post(NEW, form | {"extra_body": '{"seed": 7}', "headers": "X-Team: planted-header"})
    answer(Contestant.objects.get(name="fake"))
    [request] = provider.requests
    assert request.body.keys() == {"model", "messages", "stream", "stream_options", "temperature", "seed"}
    assert request.headers["x-team"] == "planted-header"
    assert "planted" not in str([list(model.objects.values()) for model in (Contestant, Endpoint, AuditEvent)])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"base_url": "https://user:planted@example.org/v1"}, "no login or key"),
        ({"base_url": "https://example.org/v1?api-key=planted"}, "no login or key"),
        ({"base_url": "https://<resource>.openai.azure.com/"}, "angle brackets"),
        ({"base_url": "http://example.org:port/"}, "name a host"),
        ({"key": "planted\nkey"}, "cannot be sent"),
        *(({"key_env": name}, "Palate's own") for name in ("PALATE_SECRET_KEY", "DATABASE_URL", "redis_url")),
        *(({"key_env": name}, "must end in") for name in ("HOME", "AWS_SECRET_ACCESS_KEY")),
        ({"headers": {"Host": "planted"}}, "sets the header"),
        ({"extra_body": {"model": "other"}}, "sets the field"),
    ],
)
def test_what_could_leak_or_mislead_is_refused_without_being_repeated(study, admin, fields, words):
    with pytest.raises(ValidationError, match=words) as refusal:
        add_live_model(study, "M", **{"base_url": "https://example.org/v1", "model_id": "m", "by": admin, **fields})
    assert "planted" not in str(refusal.value)
    assert not Endpoint.objects.exists()


def test_palates_secret_is_not_read_under_another_name(settings, monkeypatch):
    monkeypatch.setenv("COPIED_KEY", settings.SECRET_KEY)
    with pytest.raises(KeyUnavailable, match="own secrets"):
        key_of(Endpoint(key_env="COPIED_KEY"))


def test_a_hosted_providers_preset_is_known_by_its_url(study):
    hosts = {"api.openai.com": "openai", "team.openai.azure.com": "azure", "notapi.openai.com": "custom"}
    added = {host: add_live_model(study, host, base_url=f"https://{host}/v1", model_id="m") for host in hosts}
    assert {host: contestant.endpoint.preset for host, contestant in added.items()} == hosts


@pytest.mark.parametrize("source", [{"key": KEY}, {"key": "", "key_env": "PROVIDER_KEY"}])
@pytest.mark.parametrize("button", [{}, {"test": "yes"}])
def test_a_key_does_not_follow_a_changed_url(client, study, provider, monkeypatch, source, button):
    monkeypatch.setenv("PROVIDER_KEY", KEY)
    endpoint = serve(study, provider, **source).endpoint
    with FakeProvider() as other:
        assert "never sends a saved key" in edit_endpoint(client, endpoint, base_url=other.base_url, **button).text
    assert (other.requests, Endpoint.objects.get().base_url) == ([], provider.base_url)


def test_a_changed_url_makes_versions_of_models_with_answers_and_leaves_headers_behind(client, study, provider):
    answered, unused = (serve(study, provider, name, headers={"X-Token": "planted"}) for name in ("fake", "unused"))
    answer(answered)
    with FakeProvider() as other:
        edit_endpoint(client, answered.endpoint, base_url=other.base_url, key="sk-new", test="yes")
        edit_endpoint(client, answered.endpoint, base_url=other.base_url, key="sk-new")
        answer(Contestant.objects.get(previous_version=answered))
    assert in_play() == ["unused", "fake (v2)"]
    assert "planted" not in str([request.headers for request in other.requests])
    assert Contestant.objects.get(pk=answered.pk).endpoint.base_url == provider.base_url
    assert headers_of(Contestant.objects.get(pk=unused.pk).live_model) == {}


def test_a_new_key_price_or_name_makes_no_version(client, study, provider):
    contestant = serve(study, provider, system_prompt="One.\nTwo.\n", unopened_reasoning=True)
    answer(contestant)
    edit_endpoint(client, contestant.endpoint, key="sk-rotated")
    changes = {"input_price": 1, "output_price": 2, "headers": "X-Api-Key: new", "system_prompt": "One.\r\nTwo."}
    edit(client, contestant, name="Renamed", **changes)
    saved = Contestant.objects.get()
    assert (saved.name, saved.output_price, key_of(saved.endpoint)) == ("Renamed", 2, "sk-rotated")
    assert not saved.unopened_reasoning


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ({"temperature": 1}, ["fake (v2)"]),
        ({"headers": "X-Route: cheap"}, ["fake (v2)"]),
        ({"system_prompt": "Be brief.", "name": "Brief", "keep_both": "on"}, ["fake", "Brief"]),
    ],
)
def test_an_edit_that_could_change_answers_makes_a_version(client, study, provider, changes, names):
    contestant = serve(study, provider)
    answer(contestant)
    assert "new version" in edit(client, contestant, **changes).text
    original = Contestant.objects.get(answers__isnull=False)
    assert (in_play(), original.system_prompt, original.settings) == (names, "", {})


def test_a_model_that_has_only_failed_is_corrected_in_place(client, study, provider):
    contestant = serve(study, provider, model_id="typo")
    answer(contestant)
    edit(client, contestant, model_id="fake")
    assert Contestant.objects.get().model_id == "fake"


def test_admins_see_failures_and_a_changed_model_but_no_private_text(client, study, provider, member):
    contestant = serve(study, provider)
    for served in ("big", "small"):
        provider.models["fake"] = Behaviour(served_model=served)
        answer(contestant)
    provider.models["fake"] = Behaviour(response=(400, {"error": "Bad input: my diary"}, {}))
    answer(contestant, study.prompts.create(turns=["my diary"], author=member, is_private=True))
    page = client.get(f"/studies/set/setup/models/{contestant.pk}/").text
    page = collapse(page)
    assert all(words in page for words in ("1 of 3 calls failed (33%)", "more than one model", "rejected the request"))
    assert "diary" not in page
    assert "Model changed" in client.get("/studies/set/setup/").text


def test_the_generation_page_previews_says_when_no_worker_runs_and_cancels(client, study, provider):
    serve(study, provider)
    url = "/studies/set/setup/generate/"
    assert "3 calls, at an unknown cost" in client.get(url).text
    assert "No worker is running" in client.post(url, follow=True).text
    assert "already being generated" in client.post(url, follow=True).text
    assert "Resume" in client.post(f"{url}cancel/", follow=True).text
    assert client.get(f"{url}progress/")["HX-Refresh"] == "true"


def test_the_cap_and_the_daily_limit_are_study_settings(client, study):
    form = {"name": "N", "target_votes": 5, "reveal": "at_close", "spend_cap": "2.50", "daily_limit": 7}
    client.post("/studies/set/setup/settings/", form)
    study.refresh_from_db()
    assert (study.spend_cap, study.daily_limit) == (2.5, 7)


def test_a_full_study_refuses_another_live_model(client, study, provider):
    Contestant.objects.bulk_create(Contestant(study=study, name=f"m{n}", key=f"m{n}", position=n) for n in range(499))
    form = {"provider": "custom", "base_url": provider.base_url, "key": KEY}
    assert client.post(NEW, form | {"model_id": "last"}).status_code == 302
    assert "A study can hold 500 models" in client.post(NEW, form | {"model_id": "one more"}).text
    assert study.contestants.count() == 500
