"""Who may use each route, an area to a file. A route that no file lists fails the test.

A file has ROUTES, by the names in the URL configuration, and may also have:
- RESULTS: the routes that a study can hide from members until it closes;
- WHILE_WITHHELD: the roles of routes that differ while the member's report is withheld. REPORT then means OWNER;
- BODIES: a valid body for each API route that needs one before it looks at who is asking;
- furnish(scene): adds what its routes need to the scene. Ballots, tasks and reports are the member's.
"""

from tests.access.roles import ADMIN, IN_STUDY, OWNER, SIGNED_IN

ROUTES = {
    "home": SIGNED_IN,
    "study": IN_STUDY,
    "new_study": ADMIN,
    "setup": ADMIN,
    "edit_study": ADMIN,
    "close_study": ADMIN,
    "reopen_study": ADMIN,
    "delete_study": ADMIN,
    "vote": IN_STUDY,
    "next_sitting": IN_STUDY,
    "ballot": OWNER,
    "cast": OWNER,
    "undo": OWNER,
    "api:next_ballot": IN_STUDY,
    "api:read_ballot": OWNER,
    "api:vote_on_ballot": OWNER,
    "api:undo_ballot": OWNER,
}

BODIES = {"api:vote_on_ballot": {"choice": "tie"}}
