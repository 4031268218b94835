"""Votes and own tasks."""

from plans.instructions.trials import save_instructions
from tests.forms.scene import finish_answers
from tests.forms.sendings import Send, sends, to_ballot

ONLY_READ = {"home", "vote", "ballot", "live_answers", "history", "next_sitting"}


@sends("api:next_ballot")
def nothing_but_a_button(scene):
    return Send()


@sends("cast", "api:vote_on_ballot")
def cast(scene):
    return to_ballot(scene.open_ballot(), choice="left", comment="Clearer")


@sends("undo", "api:undo_ballot")
def undo(scene):
    return to_ballot(scene.voted_ballot())


@sends("new_task", "api:start_own_task")
def new_task(scene):
    return Send({"prompt": "Draft a note", "key": "drawn with the page"}, meanwhile=finish_answers)


@sends("follow_up", "api:follow_up")
def follow_up(scene):
    fields = {"prompt": "Shorter", "key": "drawn with the page"}
    return Send(fields, {"ballot_id": scene.answered_task().pk}, meanwhile=finish_answers)


@sends("stop_task", "api:stop_task")
def stop_task(scene):
    return to_ballot(scene.task())


@sends("retry_task", "api:retry_task")
def retry_task(scene):
    return to_ballot(scene.stopped_task())


@sends("rematch", "share_task", "delete_task", "api:rematch", "api:share_own_task", "api:delete_own_task")
def after_a_tasks_vote(scene):
    return to_ballot(scene.voted_task())


@sends("instructions")
def try_instructions(scene):
    fields = {"action": "test", "text": "Be brief.", "task": "Draft a note", "key": "drawn with the page"}
    return Send(fields, meanwhile=finish_answers)


@sends("test_instructions")
def try_instructions_again(scene):
    save_instructions(scene.voter, "Be brief.")
    return Send(meanwhile=finish_answers)
