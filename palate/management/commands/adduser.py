import json
from argparse import ArgumentParser
from typing import Any
from unicodedata import category

from django.core.management.base import CommandError
from django.db import transaction

from accounts import audit
from accounts.groups import find_or_create_group
from accounts.links import issue_link
from accounts.models import ApiToken, Person, Role
from accounts.people import add_person, change_group, change_role
from accounts.tokens import issue_token
from palate.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Add a person. For someone who is already here, make a new link with which to set a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--role", choices=Role.values, help="default: member")
        parser.add_argument("--group", metavar="NAME", help="put them in this group, which is created if need be")
        parser.add_argument("--token", action="store_true", help="also make an API token")
        parser.add_argument(
            "--token-scope",
            choices=ApiToken.Scope.values,
            help="make a token of this kind: full (as --token does), for the gateway alone, "
            "or an admin's for a shared chat server",
        )
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, *args: Any, email: str, role: str | None, **options: Any) -> None:
        scope = options["token_scope"] or (ApiToken.Scope.FULL if options["token"] else None)
        person, is_new = _add_or_change(email, role, options["group"], scope)
        if not is_new:
            self.stderr.write(f"{person.email} was already here; earlier links no longer work.")
        group = person.group.name if person.group else None
        link = issue_link(person)
        token = issue_token(person, name="Command line", scope=scope) if scope else None
        if options["json"]:
            fields = {"email": person.email, "role": person.role, "group": group, "link": link, "token": token}
            self.stdout.write(json.dumps(fields))
            return
        if options["group"]:
            self.stdout.write(f"{person.email} is in the group {group}.")
        self.stdout.write(f"{person.email} ({person.role}) can set a password at this one-time link:\n{link}")
        if token:
            self.stdout.write(f"API token, shown only now:\n{token}")


@transaction.atomic
def _add_or_change(email: str, role: str | None, group_name: str | None, scope: str | None) -> tuple[Person, bool]:
    """The person, and whether they are new. A refusal leaves no new group behind."""
    if group_name and any(category(character) in ("Cc", "Cs") for character in "".join(group_name.split())):
        raise CommandError(f"The group's name {group_name[:80]!r} has a character that cannot be shown.")
    group = None if group_name is None else find_or_create_group(group_name)
    person, is_new = add_person(email=email, role=role or Role.MEMBER, group=group)
    if not person.is_active:
        raise CommandError(f"{person.email} is deactivated. An admin can let them sign in again under People.")
    if scope == ApiToken.Scope.SERVICE and (role or person.role) != Role.ADMIN:
        raise CommandError(f"Only an admin can hold a service token, and {person.email} would not be one.")
    if not is_new:
        audit.record("sign-in link made", by=None, person=person)
        if role:
            change_role(person, role, by=None)
        if group:
            change_group(person, group, by=None)
    return person, is_new
