"""Sharing one's report, and anonymising oneself."""

from tests.access.roles import IN_STUDY, SIGNED_IN

ROUTES = {"choose_sharing": IN_STUDY, "api:sharing": IN_STUDY, "anonymise_self": SIGNED_IN}

WHILE_WITHHELD = {"exclude_voter": set()}

BODIES = {"api:sharing": {"shares_report": False}}
