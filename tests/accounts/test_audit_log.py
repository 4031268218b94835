import pytest

from accounts.models import AuditEvent, Group
from scenes.making import Api, signed_in
from studies.lifecycle import find_or_create_study
from tests.forms.scene import prompts_file
from tests.forms.sendings import STUDY


@pytest.fixture
def client(admin):
    return signed_in(admin)


def logged(action, by):
    return list(AuditEvent.objects.filter(action=action, actor=by).order_by("pk").values_list("detail", flat=True))


def test_new_studies_are_logged_however_they_are_made(client, admin):
    client.post("/new-study/", STUDY | {"name": "By page"})
    Api(admin).post("/studies", name="By script")
    assert logged("study created", admin) == ["by-page", "by-script"]
    find_or_create_study("by-command")
    find_or_create_study("by-command")
    assert logged("study created", None) == ["by-command"]


def test_caps_and_participants_are_logged_when_they_change(client, admin, study):
    for cap, limit, people in ((5, 100, []), (5, 7, []), ("", 7, [admin.pk])):
        client.post("/studies/demo/setup/settings/", STUDY | {"spend_cap": cap, "daily_limit": limit, "people": people})
    assert logged("spend cap changed", admin) == ["demo, from no cap to $5.00", "demo, from $5.00 to no cap"]
    assert logged("daily limit changed", admin) == ["demo, from 100 to 7"]
    assert logged("participants changed", admin) == ["demo"]


def test_retiring_a_model_and_bringing_it_back_are_logged(client, admin, study):
    model = study.contestants.first()
    client.post(f"/studies/demo/setup/models/{model.pk}/retire/", {"retired": "yes"})
    Api(admin).post(f"/studies/demo/models/{model.pk}/restore")
    assert logged("model retired", admin) == [f"{model} in demo"]
    assert logged("model brought back", admin) == [f"{model} in demo"]


def test_a_managers_groups_and_a_persons_own_are_logged(client, admin, manager):
    group = Group.objects.create(name="Support")
    for groups in ([group.pk], []):
        form = {"role": "manager", "active": "on", "group": group.pk, "managed_groups": groups}
        client.post(f"/people/{manager.pk}/", form)
    assert logged("manager’s groups changed", admin) == [
        "as a manager, reads the reports of Support",
        "as a manager, reads the reports of everyone",
    ]
    assert logged("group changed", admin) == ["from no group to Support"]


def test_an_import_is_logged_unless_it_brings_nothing_new(admin, study):
    for _ in range(2):
        Api(admin).client.post("/api/v1/studies/demo/imports", {"files": prompts_file()})
    assert logged("imported", admin) == ["1 prompt into demo"]
