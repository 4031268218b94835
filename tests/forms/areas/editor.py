"""Editing and copying prompts."""

from exchange.editor.editing import Draft
from exchange.editor.forms import ManyPromptsForm
from scenes.making import make_study
from tests.forms.sendings import Send, sends, to

ONLY_READ = set()


@sends("add_prompt", "api:prompts")
def add_prompt(scene):
    return Send({"prompt": "A new one?", "topic": "Law"})


@sends("add_prompts")
def add_prompts(scene):
    fields = {"text": "One?\nTwo?", "separator": "line"}
    form = ManyPromptsForm(fields)
    assert form.is_valid()
    return Send(fields | {"previewed": form.stamp})


@sends("edit_prompt")
def edit_prompt(scene):
    prompt = scene.study.prompts.first()
    return to(prompt, prompt="A corrected one?", seen=Draft.of(prompt).stamp)


@sends("tag_prompts", "retire_prompts", "erase_prompts")
def change_prompts(scene):
    return Send({"ids": scene.study.prompts.first().pk, "new_topic": "Law", "retired": "yes", "confirmed": ""})


@sends("api:prompt")
def change_by_script(scene):
    return Send({"prompt": "A corrected one?"}, {"id": scene.study.prompts.first().pk})


@sends("copy_prompts")
def copy_prompts(scene):
    return Send({"source": make_study("other", prompts=6).slug})


@sends("duplicate_study")
def duplicate_study(scene):
    return Send({"name": "Once more"})
