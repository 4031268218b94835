"""Judges."""

from judges.judging import runs as judging
from judges.judging.planning import Scope
from judges.profiles import add_dimension, add_profile
from providers.presets import SCORING_ROUTES
from tests.forms.sendings import Send, sends, to

ONLY_READ = {"judging_progress", "win_rates", "export_win_rates", "judge_list", "judge_trust"}


@sends("profiles")
def new_profile(scene):
    return Send({"dimension_1": "Length: concise"})


@sends("remove_profile")
def remove_profile(scene):
    return to(add_profile(scene.study, ["Tone: blunt"]))


@sends("add_dimension")
def new_dimension(scene):
    return Send({"name": "Layout", "one_label": "a", "one_wish": "One.", "other_label": "b", "other_wish": "Two."})


@sends("remove_dimension")
def remove_dimension(scene):
    return to(add_dimension(scene.study, "Layout", [("a", "One."), ("b", "Two.")]))


@sends("add_variant")
def add_variant(scene):
    return Send({"base": scene.live[0].pk, "profile": add_profile(scene.study, ["Tone: blunt"]).pk})


@sends("add_reward_judge")
def add_reward_judge(scene):
    return Send({"provider": scene.endpoint.pk, "model_id": "reward", "route": next(iter(SCORING_ROUTES))})


@sends("edit_judge")
def edit_judge(scene):
    return to(scene.judge, provider=scene.endpoint.pk, name="Umpire", model_id="m", headers="X-Team: a")


@sends("head_start")
def give_a_head_start(scene):
    return Send({"judge": scene.judge.voter_id})


@sends("api:read_study")
def change_settings(scene):
    return Send({"head_start": str(scene.judge), "daily_limit": 7})


@sends("run_judge", "remove_judge")
def about_the_judge(scene):
    return to(scene.judge)


@sends("cancel_judging")
def cancel_judging(scene):
    judging.start_run(scene.judge, Scope())
    return to(scene.judge)
