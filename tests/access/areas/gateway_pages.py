"""Connecting a chat tool, and the admins' Gateway page."""

from accounts.tokens import issue_token
from tests.access.roles import ADMIN, IN_STUDY, SIGNED_IN

ROUTES = {
    "chat_tool": IN_STUDY,
    "switch_instructions": IN_STUDY,
    "gateway": ADMIN,
    "everyones_limits": ADMIN,
    "persons_limits": ADMIN,
    "new_service_token": ADMIN,
    "revoke_service_token": ADMIN,
    "api:connection": IN_STUDY,
    "api:read_own_use": SIGNED_IN,
    "api:list_use_by_person": ADMIN,
    "api:list_use_by_model": ADMIN,
    "api:everyones_limits": ADMIN,
    "api:persons_limits": ADMIN,
}


def furnish(scene):
    admin = scene.people["admin"]
    issue_token(admin, name="Chat server", scope="service")
    scene.arguments["revoke_service_token/pk"] = admin.tokens.get(name="Chat server").pk
