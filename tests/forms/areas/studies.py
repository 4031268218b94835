"""Studies and their models."""

from studies.answering.runs import start_run
from studies.contestants import set_retired
from studies.lifecycle import close_study
from studies.models import Endpoint
from tests.forms.scene import BASE_URL
from tests.forms.sendings import STUDY, Send, sends, to

ONLY_READ = {"study", "setup", "endpoints", "generation_progress"}


@sends("add_example", "close_study", "generate", "api:close_study")
def nothing_but_a_button(scene):
    return Send()


@sends("new_study")
def new_study(scene):
    return Send(STUDY)


@sends("edit_study")
def edit_study(scene):
    return Send(STUDY | {"spend_cap": 5, "daily_limit": 7})


@sends("api:studies")
def new_study_by_script(scene):
    return Send({"name": "Support", "slug": "support"})


@sends("reopen_study", "api:reopen_study")
def reopen_study(scene):
    close_study(scene.study, by=None)
    return Send()


@sends("delete_study")
def delete_study(scene):
    return Send({"confirm": scene.study.slug})


@sends("add_model", "add_judge", "api:models")
def add_model(scene):
    return Send({"name": "New", "base_url": "http://other.invalid/v1", "model_id": "new", "key": "sk-typed"})


@sends("edit_model")
def make_a_version(scene):
    return to(scene.live[0], provider=scene.endpoint.pk, name="w", model_id="w", temperature=0.5, headers="X-Team: a")


@sends("retire_model")
def retire_model(scene):
    return to(scene.live[0], retired="yes")


@sends("api:retire_model")
def retire_model_by_script(scene):
    return Send({}, {"id": scene.live[0].pk})


@sends("api:restore_model")
def restore_model(scene):
    set_retired(scene.live[0], True)
    return Send({}, {"id": scene.live[0].pk})


@sends("cancel_generation")
def cancel_generation(scene):
    start_run(scene.study)
    return Send()


@sends("edit_endpoint")
def move_endpoint(scene):
    return to(scene.endpoint, name="Moved", base_url="http://moved.invalid/v1", key="sk-typed", concurrency=2)


@sends("remove_endpoint")
def remove_endpoint(scene):
    return to(Endpoint.objects.create(name="Unused", base_url=BASE_URL))
