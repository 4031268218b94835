"""Getting people to vote."""

import weakref
from contextlib import ExitStack

from accounts.join_links.confirming import confirmation_link
from accounts.join_links.links import add_link, path_of
from accounts.models import JoinLink
from studies.models import Study
from tests.forms.scene import PASSWORD
from tests.forms.sendings import Send, sends, to
from tests.voting.turnout.channel import listening_channel
from voting.turnout.channels import connect_channel

NEVER_CALLED = "http://127.0.0.1/hook"


@sends("remind", "return_to_draft")
def nothing_but_a_button(scene):
    return Send()


@sends("open_study")
def open_a_draft(scene):
    Study.objects.update(is_draft=True)
    return Send()


@sends("edit_deadline")
def set_a_deadline(scene):
    return Send({"deadline": "2999-01-31T17:00"})


@sends("schedule_reminders")
def schedule(scene):
    return Send({"next_at": "2999-01-31T09:00", "every_days": 7})


@sends("connect_channel")
def connect(scene):
    return Send({"service": "slack", "address": NEVER_CALLED})


@sends("remove_channel")
def disconnect(scene):
    connect_channel(scene.study, service="slack", address=NEVER_CALLED, by=scene.admin)
    return Send()


@sends("try_channel")
def try_channel(scene):
    send = Send()
    servers = ExitStack()
    weakref.finalize(send, servers.close)
    channel = servers.enter_context(listening_channel())
    connect_channel(scene.study, service="slack", address=channel.address, by=scene.admin)
    return send


def _link(scene):
    link = JoinLink(group=scene.group)
    add_link(link, by=scene.admin)
    return link


@sends("join_links")
def make_a_link(scene):
    return Send({"group": scene.group.pk, "places": 30})


@sends("edit_join_link", "revoke_join_link")
def change_a_link(scene):
    return to(_link(scene), places=30)


@sends("join_group")
def give_an_address(scene):
    secret = path_of(_link(scene)).split("/")[-2]
    return Send({"email": "newcomer@example.org"}, {"secret": secret}, is_signed_in=False)


@sends("confirm_join")
def confirm_an_address(scene):
    pending = _link(scene).pending.create(email="newcomer@example.org", seed="seed")
    return Send({"password": PASSWORD}, {"signed": confirmation_link(pending).split("/")[-2]}, is_signed_in=False)
