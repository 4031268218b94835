"""A refused form comes back with what was typed in it, but for secrets."""

import re

import pytest

from scenes.making import signed_in
from tests.forms.routes import SENDINGS
from tests.forms.test_every_form import address_of, scene, shared_scene  # noqa: F401

TYPED = "xylophonic"
TOO_LONG = TYPED + "x" * 5000
SECRETS = {"key": "sk-typed-secret", "headers": "X-Token: typed-secret", "password": "typed-secret"}

# What spoils each form that has a box to type in, and what must come back.
SPOILED = {
    "account": {"name": TOO_LONG},
    "account_login": {"login": f"{TYPED}@example.org"},
    "join": {"name": TYPED, "password": "short"},
    "tokens": {"name": TOO_LONG},
    "invite": {"emails": TYPED},
    "edit_person": {"name": TYPED, "role": "emperor"},
    "new_group": {"name": TOO_LONG},
    "edit_group": {"name": TOO_LONG},
    "new_study": {"description": TYPED, "target_votes": 0},
    "edit_study": {"description": TYPED, "spend_cap": -1},
    "delete_study": {"confirm": TYPED},
    "add_model": {"system_prompt": TYPED, "name": "w"},
    "edit_model": {"system_prompt": TYPED, "name": "x"},
    "edit_endpoint": {"name": TYPED, "concurrency": 0},
    "add_judge": {"system_prompt": TYPED, "name": "Referee"},
    "add_reward_judge": {"name": TYPED, "model_id": ""},
    "edit_judge": {"system_prompt": TYPED, "temperature": 99},
    "run_judge": {"prompts": TYPED},
    "add_dimension": {"name": "Tone", "one_wish": TYPED},
    "add_variant": {"name": TYPED, "base": 0},
    "rename_topic": {"name": TOO_LONG},
    "exclude_voter": {"reason": TOO_LONG},
    "link_voter": {"email": f"{TYPED}@example.org"},
    "new_task": {"prompt": TOO_LONG * 21},
    "follow_up": {"prompt": TOO_LONG * 21},
    "instructions": {"text": TOO_LONG},
}


@pytest.mark.parametrize("route", SPOILED)
def test_a_refused_form_comes_back_filled_in_without_its_secrets(scene, client, route):  # noqa: F811
    send = SENDINGS[route](scene)
    scene.study.prompts.update(topic=scene.study.topics.first())  # Only a topic with prompts is listed.
    fields = send.fields | SPOILED[route]
    if route != "join" and "prompt" not in fields and "task" not in fields:
        fields |= SECRETS
    sender = signed_in(scene.admin) if send.is_signed_in else client
    page = sender.post(address_of(route, scene, send), fields, follow=True)
    boxes = re.findall(r"<input[^>]*>|<textarea.*?</textarea>", page.text, re.DOTALL)
    assert any(TYPED in box for box in boxes)
    assert "error" in page.text
    assert "typed-secret" not in page.text
