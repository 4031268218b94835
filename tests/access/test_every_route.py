from copy import deepcopy

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from scenes.making import Api, signed_in
from studies.models import Study
from tests.access.roles import ADMIN, MANAGERS, PUBLIC, SECRET
from tests.access.scene import BODIES, RESULTS, ROUTES, WHILE_WITHHELD, Scene
from voting.models import Voter

METHODS = ("get", "post", "patch", "delete")
ADMINS_ALONE = {("api:read_study", "patch")}  # Where others may use the route's other methods.
# The study's setting, whether the member has opted in, and who may then use each route.
PRIVACY = {
    "managers": ("managers", False, ROUTES),
    "opted in": ("opt_in", True, ROUTES),
    "not opted in": ("opt_in", False, WHILE_WITHHELD),
    "private": ("private", True, WHILE_WITHHELD),  # A choice from before the setting was tightened.
}


def walk(patterns, prefix="", parameters=()):
    for pattern in patterns:
        own = (*parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from walk(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix, own)
        else:
            yield f"{prefix}{pattern.name}", own


@pytest.fixture(scope="module")
def shared_scene(django_db_setup, django_db_blocker):
    """Set once, as it takes seconds. Each test's own changes are rolled back inside this transaction."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield Scene()
        transaction.set_rollback(True)


@pytest.fixture
def scene(shared_scene, db):
    return shared_scene


def replies(scene, role, routes):
    """Each route's reply to each method that it takes, with the database put back after every request."""
    person = scene.people[role]
    parameters = dict(walk(get_resolver().url_patterns))
    script = Api(person).client if person else Client()
    browser = signed_in(person) if person else Client()
    cookies = browser.cookies
    for route in routes:
        url = reverse(route, kwargs={name: scene.argument(route, name) for name in parameters[route]})
        for method in METHODS if route.startswith("api:") else METHODS[:2]:
            with transaction.atomic():
                if route.startswith("api:"):
                    body = (
                        {"data": BODIES.get(route, {}), "content_type": "application/json"} if method != "get" else {}
                    )
                    reply = getattr(script, method)(url, **body)
                else:
                    browser.cookies = deepcopy(cookies)  # Some routes sign out, or leave a message.
                    reply = getattr(browser, method)(url)
                text = reply.getvalue().decode(errors="replace")
                transaction.set_rollback(True)
            assert reply.status_code < 500, route
            if (route, method) in ADMINS_ALONE and role not in ADMIN:
                assert is_refusal(reply), route
            elif reply.status_code != 405:
                yield route, reply, text


def is_refusal(reply):
    return reply.status_code in (401, 403, 404) or "/accounts/login/?next=" in reply.get("Location", "")


def test_every_route_is_in_the_table():
    assert {name for name, _ in walk(get_resolver().url_patterns)} == set(ROUTES)


@pytest.mark.parametrize("privacy", PRIVACY)
@pytest.mark.parametrize("role", sorted(PUBLIC))
def test_each_role_gets_the_routes_that_the_table_gives_it_and_nobody_elses_private_text(scene, role, privacy):
    setting, has_opted_in, table = PRIVACY[privacy]
    Study.objects.update(personal_reports=setting)
    Voter.objects.filter(person=scene.people["member"]).update(shares_report=has_opted_in)
    seen = list(replies(scene, role, ROUTES))
    assert {route for route, reply, _ in seen if is_refusal(reply) == (role in table[route])} == set()
    assert {route for route, _, _ in seen} == set(ROUTES)
    if role != "member":
        assert {route for route, _, text in seen if SECRET in text.lower()} == set()


@pytest.mark.parametrize("role", ["member", "manager"])
def test_hidden_results_are_kept_from_members_until_the_study_closes(scene, role):
    Study.objects.update(hide_results=True)
    assert {is_refusal(reply) for _, reply, _ in replies(scene, role, RESULTS)} == {role not in MANAGERS}
    Study.objects.update(closed_at=scene.study.created_at)
    assert not any(is_refusal(reply) for _, reply, _ in replies(scene, role, RESULTS))
