"""Getting people to vote."""

from accounts.join_links.confirming import confirmation_link
from accounts.join_links.links import add_link, path_of
from accounts.models import JoinLink
from tests.access.roles import ADMIN, PUBLIC

ROUTES = {
    "open_study": ADMIN,
    "return_to_draft": ADMIN,
    "edit_deadline": ADMIN,
    "schedule_reminders": ADMIN,
    "connect_channel": ADMIN,
    "try_channel": ADMIN,
    "remove_channel": ADMIN,
    "join_links": ADMIN,
    "edit_join_link": ADMIN,
    "revoke_join_link": ADMIN,
    "join_group": PUBLIC,
    "confirm_join": PUBLIC,
}


def furnish(scene):
    link = JoinLink(group=scene.people["member"].group)
    add_link(link, by=scene.people["admin"])
    pending = link.pending.create(email="newcomer@example.org", seed="seed")
    scene.arguments |= {
        "edit_join_link/pk": link.pk,
        "revoke_join_link/pk": link.pk,
        "join_group/secret": path_of(link).split("/")[-2],
        "confirm_join/signed": confirmation_link(pending).split("/")[-2],
    }
