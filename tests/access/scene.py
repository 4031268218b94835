"""One study with something of everything in it, and the arguments that fill each route."""

from importlib import import_module
from pkgutil import iter_modules

from accounts.links import issue_link
from accounts.models import Group
from scenes.making import MODELS, make_person, make_study, next_ballot, run_jobs, vote_for
from tests.access import areas
from tests.access.roles import OWNER, REPORT

AREAS = [import_module(f"{areas.__name__}.{module.name}") for module in iter_modules(areas.__path__)]
ROUTES = {route: roles for area in AREAS for route, roles in area.ROUTES.items()}
RESULTS = {route for area in AREAS for route in getattr(area, "RESULTS", ())}
BODIES = {route: body for area in AREAS for route, body in getattr(area, "BODIES", {}).items()}
WHILE_WITHHELD = {route: OWNER if roles == REPORT else roles for route, roles in ROUTES.items()}
WHILE_WITHHELD |= {route: roles for area in AREAS for route, roles in getattr(area, "WHILE_WITHHELD", {}).items()}


class Scene:
    def __init__(self):
        support, sales = Group.objects.create(name="Support"), Group.objects.create(name="Sales")
        self.people = {
            "visitor": None,
            "outsider": make_person("outsider"),
            "colleague": make_person("colleague", group=support),
            "member": make_person("member", group=support),
            "other_manager": make_person("other-manager", "manager", group=support),
            "manager": make_person("manager", "manager", group=support),
            "admin": make_person("admin", "admin"),
        }
        member = self.people["member"]
        self.people["other_manager"].managed_groups.add(sales)
        self.study = make_study(everyone=False)
        self.study.groups.add(support)
        vote_for(member, self.study, MODELS, times=3)

        # By a route's parameter, or by "route/parameter" where routes differ in what they mean by it.
        self.arguments = {
            "slug": self.study.slug,
            "ballot_id": next_ballot(member, self.study).pk,
            "email": member.email,
            "secret": issue_link(self.people["outsider"]).split("/")[-2],
            "uidb36": "1",
            "key": "expired",
        }
        for area in AREAS:
            getattr(area, "furnish", lambda scene: None)(self)
        run_jobs()

    def argument(self, route, parameter):
        return self.arguments.get(f"{route}/{parameter}") or self.arguments[parameter]
