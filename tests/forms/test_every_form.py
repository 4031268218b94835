import inspect
import re
from copy import deepcopy

import pytest
from django.contrib.messages import get_messages
from django.core.files import File
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from palate.api import api
from scenes.making import Api, signed_in
from tests.access.test_every_route import walk
from tests.forms.routes import ONLY_READ, SENDINGS
from tests.forms.scene import Scene
from tests.forms.sending import everything_stored, from_a_page

PARAMETERS = dict(walk(get_resolver().url_patterns))
FORMS = sorted(route for route in SENDINGS if not route.startswith("api:"))
# These act on the session, and store nothing else.
STORE_NOTHING = {"account_login", "socialaccount_login_cancelled", "account_logout"}


def writing_methods():
    """By the API's route."""
    methods = {}
    for _, router in api._routers:
        for view in router.path_operations.values():
            for operation in view.operations:
                if operation.methods != ["GET"]:
                    methods[f"api:{view.url_name or operation.view_func.__name__}"] = operation.methods[0]
    return methods


@pytest.fixture(scope="module")
def shared_scene(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield Scene()
        transaction.set_rollback(True)


@pytest.fixture
def scene(shared_scene, db, settings):
    settings.MAIL_ENABLED = True
    return deepcopy(shared_scene)


def address_of(route, scene, send):
    arguments = {"slug": scene.study.slug, **send.arguments}
    return reverse(route, kwargs={name: arguments[name] for name in PARAMETERS[route]})


def rewound(fields):
    for value in fields.values():
        if isinstance(value, File):
            value.seek(0)
    return fields


def send_twice(route, send, request, *, meanwhile):
    """Both replies, once it is clear that the first request stored something and the second nothing."""
    before = everything_stored()
    first = request()
    assert first.status_code < 400, first.text
    assert (everything_stored() == before) == (route in STORE_NOTHING)
    if meanwhile:
        meanwhile()
    after_one = everything_stored()
    second = request()
    after_two = everything_stored()
    assert second.status_code < 500
    changed = {table for table in after_one if after_two[table] != after_one[table]}
    assert changed <= set(send.ignored_tables)
    return first, second


def test_every_route_that_takes_a_post_is_in_the_table():
    pages = {route for route in PARAMETERS if not route.startswith("api:")}
    assert set(SENDINGS) == (pages - ONLY_READ) | set(writing_methods())
    assert pages >= ONLY_READ


def test_no_page_that_is_listed_as_only_read_looks_at_a_form():
    for pattern in patterns_of(get_resolver()):
        if pattern.name in ONLY_READ and not pattern.lookup_str.startswith(("allauth.", "ninja.")):
            assert "POST" not in inspect.getsource(inspect.unwrap(pattern.callback)), pattern.name


def patterns_of(resolver):
    for pattern in resolver.url_patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern
        elif not pattern.namespace:
            yield from patterns_of(pattern)


@pytest.mark.parametrize("sender", ["page", "script"])
@pytest.mark.parametrize("route", FORMS)
def test_a_form_that_is_sent_twice_is_stored_once(scene, route, sender):
    send = SENDINGS[route](scene)
    client = signed_in(scene.admin) if send.is_signed_in else Client()
    address = address_of(route, scene, send)
    if route == "account_reset_password_from_key":  # Its link moves the key into the session.
        address = client.get(address).url
    fields = from_a_page(**send.fields) if sender == "page" else send.fields
    meanwhile = send.meanwhile if sender == "page" else None

    first, second = send_twice(route, send, lambda: client.post(address, rewound(fields)), meanwhile=meanwhile)

    if sender == "page" and send.is_signed_in and not route.startswith("account_"):
        assert second.status_code == first.status_code
        assert not [note for note in get_messages(second.wsgi_request) if note.level_tag == "error"]


@pytest.mark.parametrize("route", sorted(set(SENDINGS) - set(FORMS)))
def test_an_api_request_that_is_sent_twice_is_stored_once(scene, route):
    send = SENDINGS[route](scene)
    call = getattr(Api(scene.admin).client, writing_methods()[route].lower())
    address = address_of(route, scene, send)
    encoding = {} if send.is_multipart else {"content_type": "application/json"}
    send_twice(route, send, lambda: call(address, rewound(send.fields), **encoding), meanwhile=send.meanwhile)


def test_no_filter_lets_the_browser_restore_a_choice_that_is_not_applied(settings):
    filters = []
    for template in (settings.ASSET_DIR / "templates").rglob("*.html"):
        tags = re.findall(r"<form[^>]*>", template.read_text())
        filters += [tag for tag in tags if 'method="post"' not in tag and "form_attributes" not in tag]
    assert filters
    assert [tag for tag in filters if 'method="get" autocomplete="off"' not in tag] == []
