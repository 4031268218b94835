"""Models, endpoints and generation."""

from studies.contestants import set_retired
from studies.live.endpoints import add_live_model
from tests.access.roles import ADMIN, SECRET

ROUTES = {
    "add_model": ADMIN,
    "edit_model": ADMIN,
    "retire_model": ADMIN,
    "generate": ADMIN,
    "generation_progress": ADMIN,
    "cancel_generation": ADMIN,
    "endpoints": ADMIN,
    "edit_endpoint": ADMIN,
    "remove_endpoint": ADMIN,
}


def furnish(scene):
    # Retired, so that nothing calls it. Its key and header hold the word that no page may show.
    secrets = {"key": SECRET, "headers": {"X-Token": SECRET}}
    live = add_live_model(scene.study, "Keyed", base_url="http://127.0.0.1:9/v1", model_id="m", **secrets)
    set_retired(live, True)
    scene.arguments["retire_model/pk"] = scene.study.contestants.first().pk
    scene.arguments["edit_model/pk"] = live.pk
    scene.arguments["edit_endpoint/pk"] = scene.arguments["remove_endpoint/pk"] = live.endpoint_id
