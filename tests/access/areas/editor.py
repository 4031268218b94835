"""Editing and copying prompts."""

from tests.access.roles import ADMIN

ROUTES = {
    "add_prompt": ADMIN,
    "add_prompts": ADMIN,
    "edit_prompt": ADMIN,
    "tag_prompts": ADMIN,
    "retire_prompts": ADMIN,
    "erase_prompts": ADMIN,
    "copy_prompts": ADMIN,
    "duplicate_study": ADMIN,
    "api:prompts": ADMIN,
    "api:prompt": ADMIN,
}

BODIES = {"api:prompts": {"prompt": "A new one?"}, "api:prompt": {"prompt": "A corrected one?"}}


def furnish(scene):
    scene.arguments["edit_prompt/pk"] = scene.arguments["api:prompt/id"] = scene.study.prompts.shared().first().pk
