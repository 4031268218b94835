import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from accounts.models import Person
from accounts.sessions import SessionStore
from scenes.making import signed_in


def test_an_expired_session_signs_nobody_in(member):
    browser = signed_in(member)
    assert browser.get("/").status_code == 200
    Session.objects.update(expire_date=timezone.now())
    assert browser.get("/").status_code == 302


def test_an_inactive_persons_session_signs_nobody_in(member):
    browser = signed_in(member)
    Person.objects.update(is_active=False)
    assert browser.get("/").status_code == 302


@pytest.mark.parametrize("key", ["madeupkey0123456789", "made\0up-key"], ids=["letters", "null"])
def test_a_made_up_session_key_is_never_adopted(member, key):
    session = SessionStore(key)
    session["seen"] = True
    session.save()
    assert Session.objects.get().session_key != key
    assert Client(headers={"Cookie": f"sessionid={key}"}).get("/").status_code == 302
