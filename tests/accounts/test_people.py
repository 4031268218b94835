import io

import pytest
from django.core.management import CommandError, call_command

from accounts.limits import TooManyRequests, throttle
from accounts.models import AuditEvent, Group, Person
from accounts.people import set_active
from scenes.making import make_person, signed_in


def test_an_admin_invites_several_people_however_the_list_is_written(admin):
    group = Group.objects.create(name="Support")
    emails = "One@example.org, two@example.org\n\nDesk, Front <three@example.org>; one@example.org\nadmin@example.org"
    emails = emails.replace("Desk, Front", '"Desk, Front"')
    page = signed_in(admin).post("/people/invite/", {"emails": emails, "role": "member", "group": group.pk})
    assert page.text.count("/join/") == 3
    assert [person.email.split("@")[0] for person in group.people.all()] == ["one", "three", "two"]
    assert Person.objects.get(pk=admin.pk).is_admin


def test_one_bad_address_is_named_and_nobody_is_invited(admin):
    page = signed_in(admin).post("/people/invite/", {"emails": "one@example.org\noops", "role": "member"})
    assert "oops&#x27; is not an email address" in page.text
    assert Person.objects.count() == 1


def test_a_role_change_is_saved_and_logged(admin, member):
    signed_in(admin).post(f"/people/{member.pk}/", {"role": "manager", "active": "on"})
    member.refresh_from_db()
    assert member.role == "manager"
    assert AuditEvent.objects.filter(action="role changed", actor=admin, person=member).exists()


@pytest.mark.parametrize("form", [{"role": "member", "active": "on"}, {"role": "admin"}])
def test_the_only_admin_cannot_step_down(admin, form):
    assert "only admin" in signed_in(admin).post(f"/people/{admin.pk}/", form).text
    assert Person.objects.filter(role="admin", is_active=True).exists()


def test_group_names_are_unique_whatever_their_case(admin):
    client = signed_in(admin)
    client.post("/groups/new/", {"name": "Support"})
    assert "has this name already" in client.post("/groups/new/", {"name": "support"}).text


def test_a_group_that_limits_a_manager_cannot_be_deleted(admin, manager):
    group = manager.managed_groups.create(name="Support")
    signed_in(admin).post(f"/groups/{group.pk}/delete/")
    assert Group.objects.exists()


def test_a_rate_limit_holds_for_one_person_only(member, colleague):
    throttle(colleague, per_minute=2)
    with pytest.raises(TooManyRequests):
        [throttle(member, per_minute=2) for _ in range(5)]  # Five, in case the minute turns.
    throttle(colleague, per_minute=2)


def test_adduser_logs_what_it_hands_out_and_gives_a_deactivated_person_nothing(member):
    call_command("adduser", member.email, "--token", stdout=io.StringIO(), stderr=io.StringIO())
    assert {"sign-in link made", "token made"} <= set(AuditEvent.objects.values_list("action", flat=True))
    set_active(member, False, by=None)
    with pytest.raises(CommandError, match="is deactivated"):
        call_command("adduser", member.email, "--token")


def test_a_second_invitation_decides_the_role_and_group_of_someone_who_has_not_joined(admin, member):
    group = Group.objects.create(name="Support")
    client = signed_in(admin)
    signed_in(member)
    client.post("/people/invite/", {"emails": "new@example.org", "role": "admin"})
    client.post("/people/invite/", {"emails": f"new@example.org {member.email}", "role": "member", "group": group.pk})
    assert [(person.email, person.role) for person in group.people.all()] == [("new@example.org", "member")]


@pytest.mark.parametrize(
    ("page", "form"), [("", {"role": "member", "active": "on"}), ("", {"role": "admin"}), ("anonymise/", {})]
)
def test_an_admin_cannot_leave_it_all_to_an_invitee_who_has_never_signed_in(admin, page, form):
    invitee = make_person("invitee", "admin")
    client = signed_in(admin)
    working = Person.objects.filter(pk=admin.pk, role="admin", is_active=True)
    assert "only admin who has signed in" in client.post(f"/people/{admin.pk}/{page}", form, follow=True).text
    assert working.exists()
    signed_in(invitee)
    client.post(f"/people/{admin.pk}/{page}", form)
    assert not working.exists()
