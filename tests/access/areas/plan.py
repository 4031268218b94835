"""The plan, its terms and its adoption."""

from plans.adoption.adopting import Overrides, adopt_plan
from plans.drawing.plan import draw_plan
from rankings.boards import Results
from scenes.making import run_jobs
from tests.access.roles import ADMIN, MANAGERS

ROUTES = {
    "plan": MANAGERS,
    "export_seats": MANAGERS,
    "adopt_plan": ADMIN,
    "plan_terms": ADMIN,
    "api:read_plan": MANAGERS,
    "api:adopt_plan": ADMIN,
    "api:plan_terms": ADMIN,
}


def furnish(scene):
    run_jobs()
    adopt_plan(draw_plan(Results(scene.study)), Overrides(), by=scene.people["admin"])
    scene.arguments["export_seats/format"] = "csv"
