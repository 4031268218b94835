import pytest

from accounts.models import Group
from accounts.people import change_role, set_active
from scenes.making import make_person, make_study, signed_in
from studies.access import takes_part


@pytest.fixture
def group(db):
    return Group.objects.create(name="Support")


def delete(group, admin):
    return signed_in(admin).post(f"/groups/{group.pk}/delete/", follow=True)


def test_the_people_of_a_deleted_group_stay_in_the_studies_that_were_limited_to_it(admin, member, group):
    agent = make_person("agent", group=group)
    study = make_study(everyone=False)
    study.groups.add(group)
    assert study.name in signed_in(admin).get(f"/groups/{group.pk}/").text
    assert f"now by name, in: {study.name}" in delete(group, admin).text
    agent.refresh_from_db()
    assert agent.group is None
    assert takes_part(agent, study)
    assert not takes_part(member, study)


def test_a_former_manager_does_not_hold_a_group_back(admin, manager, group):
    manager.managed_groups.add(group)
    change_role(manager, "member", by=admin)
    delete(group, admin)
    assert not Group.objects.exists()


def test_a_manager_who_has_left_does_not_hold_it_back_nor_return_to_read_everyones_reports(admin, manager, group):
    manager.managed_groups.add(group)
    set_active(manager, False, by=admin)
    delete(group, admin)
    manager.refresh_from_db()
    assert not Group.objects.exists()
    assert not manager.reads_reports
