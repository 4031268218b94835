"""Getting people to vote."""

from tests.access.roles import ADMIN

ROUTES = {
    "open_study": ADMIN,
    "return_to_draft": ADMIN,
    "edit_deadline": ADMIN,
}
