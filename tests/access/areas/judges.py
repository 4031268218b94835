"""Profiles and automatic judges."""

from judges.editing import add_judge
from judges.profiles import add_dimension, add_profile
from studies.live.keys import encrypt, encrypt_headers
from studies.models import Endpoint
from tests.access.roles import ADMIN, SECRET

OF_A_JUDGE = ("run_judge", "judging_progress", "cancel_judging", "edit_judge", "remove_judge")
OTHERS = (
    "profiles",
    "remove_profile",
    "add_dimension",
    "remove_dimension",
    "add_variant",
    "add_judge",
    "add_reward_judge",
    "head_start",
)

ROUTES = dict.fromkeys((*OF_A_JUDGE, *OTHERS), ADMIN)


def furnish(scene):
    # No job runs in these tests, so nothing calls it.
    endpoint = Endpoint.objects.create(name="Judging", base_url="http://127.0.0.1:9/v1", encrypted_key=encrypt(SECRET))
    fields = {"endpoint": endpoint, "model_id": "m", "encrypted_headers": encrypt_headers({"X-Token": SECRET})}
    judge = add_judge(scene.study, "Referee", "language", by=None, **fields)
    scene.arguments |= {f"{route}/pk": judge.pk for route in OF_A_JUDGE}
    scene.arguments["remove_profile/pk"] = add_profile(scene.study, ["Tone: blunt"]).pk
    scene.arguments["remove_dimension/pk"] = add_dimension(scene.study, "Layout", [("a", "One."), ("b", "Two.")]).pk
