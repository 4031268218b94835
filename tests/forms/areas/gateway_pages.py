"""Connecting a chat tool, and the admins' Gateway page."""

from accounts.tokens import issue_token
from tests.forms.sendings import Send, sends, to

ONLY_READ = {"gateway"}


@sends("chat_tool")
def make_gateway_token(scene):
    return Send()


@sends("switch_instructions")
def switch_instructions(scene):
    return Send({"uses_instructions": "yes"})


@sends("api:connection")
def change_preferences(scene):
    return Send({"uses_instructions": True})


@sends("everyones_limits", "api:everyones_limits")
def limit_everyone(scene):
    return Send({"monthly_dollars": 12.5})


@sends("persons_limits")
def limit_one_person(scene):
    return Send({"email": scene.member.email, "requests_a_minute": 0})


@sends("api:persons_limits")
def limit_one_person_by_script(scene):
    return Send({"requests_a_minute": 0}, {"email": scene.member.email})


@sends("new_service_token")
def make_service_token(scene):
    return Send({"name": "Chat server"})


@sends("revoke_service_token")
def revoke_service_token(scene):
    issue_token(scene.admin, name="Chat server", scope="service")
    return to(scene.admin.tokens.get())
