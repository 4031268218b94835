"""What to send to each route that takes a POST. A route that is in neither SENDINGS nor ONLY_READ fails the walk.

A function here prepares the scene and returns what the admin sends. It must be something that changes what is stored.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.utils import timezone

from accounts.links import issue_link
from accounts.mail import opt_out_signer
from accounts.tokens import issue_token
from judges.judging import runs as judging
from judges.judging.planning import Scope
from judges.profiles import add_dimension, add_profile
from plans.instructions.trials import save_instructions
from providers.presets import SCORING_ROUTES
from rankings.models import FrozenReport
from reports.team.excluding import exclude_voter
from studies.answering.runs import start_run
from studies.contestants import set_retired
from studies.lifecycle import close_study
from studies.models import Endpoint
from tests.forms.scene import BASE_URL, PASSWORD, finish_answers, prompts_file

NEW_PASSWORD = "another long passphrase"
STUDY = {"name": "Which model for support?", "target_votes": 30, "reveal": "at_close", "everyone": "on"}

# Pages that take no form. The API's routes say for themselves which methods they take.
ONLY_READ = {
    *("healthz", "metrics", "status", "home", "people", "audit_log", "endpoints"),
    *("account_signup", "account_inactive", "account_reset_password_done", "account_reset_password_from_key_done"),
    *("openid_connect_login", "openid_connect_callback"),
    *("study", "setup", "vote", "ballot", "live_answers", "history", "generation_progress", "judging_progress"),
    *("next_sitting", "my_result"),
    *("my_ranking", "team_ranking", "voters", "voter_ranking", "topics", "decision"),
    *("head_to_head", "opponents", "pair_votes", "heat_map", "participation"),
    *("win_rates", "export_win_rates", "judge_list", "judge_trust"),
    *("share_team", "whole_team", "download_team", "share_person", "whole_person", "download_person"),
    *("frozen_report", "download_frozen"),
    *("imports", "browse_prompts", "read_prompt", "imported_voters"),
    *("exports", "export", "own_data", "export_own_data"),
}


@dataclass
class Send:
    fields: dict = field(default_factory=dict)
    arguments: dict = field(default_factory=dict)  # Of the route, but for the study's slug.
    is_signed_in: bool = True
    is_multipart: bool = False  # For the API, which otherwise gets JSON.
    # Work that ends between the two sendings. A script that then sends the same fields means them again.
    meanwhile: Callable[[], None] | None = None
    ignored_tables: tuple[str, ...] = ()


SENDINGS = {}


def sends(*routes):
    def register(prepare):
        SENDINGS.update(dict.fromkeys(routes, prepare))
        return prepare

    return register


def to(row, **fields):
    return Send(fields, {"pk": row.pk})


def to_ballot(ballot, **fields):
    return Send(fields, {"ballot_id": ballot.pk})


@sends("add_example", "close_study", "generate", "remind", "account_logout", "api:close_study", "api:next_ballot")
def nothing_but_a_button(scene):
    return Send()


# Accounts


@sends("account_login", "socialaccount_login_cancelled")
def sign_in(scene):
    return Send({"login": scene.admin.email, "password": PASSWORD}, is_signed_in=False)


@sends("account_change_password")
def change_password(scene):
    return Send({"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


@sends("account_set_password")
def set_password(scene):
    scene.admin.set_unusable_password()
    scene.admin.save()
    return Send({"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


@sends("account_reset_password")
def ask_for_a_reset(scene):
    return Send({"email": scene.admin.email}, is_signed_in=False)


@sends("account_reset_password_from_key")
def reset_password(scene):
    arguments = {"uidb36": user_pk_to_url_str(scene.admin), "key": default_token_generator.make_token(scene.admin)}
    return Send({"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}, arguments, is_signed_in=False)


@sends("join")
def join(scene):
    secret = issue_link(scene.member).split("/")[-2]
    return Send({"name": "Mo", "password": PASSWORD}, {"secret": secret}, is_signed_in=False)


@sends("opt_out")
def opt_out(scene):
    return Send({}, {"signed": opt_out_signer.sign(str(scene.member.pk))}, is_signed_in=False)


@sends("account", "tokens", "new_group")
def only_a_name(scene):
    return Send({"name": "Typed name"})


@sends("revoke_token")
def revoke_token(scene):
    issue_token(scene.admin, name="script")
    return to(scene.admin.tokens.get())


@sends("invite")
def invite(scene):
    return Send({"emails": "one@example.org, two@example.org", "role": "member", "send_mail": "on"})


@sends("edit_person")
def edit_person(scene):
    return to(scene.member, role="manager", group=scene.group.pk, managed_groups=[scene.group.pk], active="on")


@sends("new_link", "anonymise")
def about_the_member(scene):
    return to(scene.member)


@sends("edit_group", "delete_group")
def about_the_group(scene):
    return to(scene.group, name="Help desk")


# Studies and their models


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


# Votes and own tasks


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


# Judges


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


# Reports


@sends("rename_topic")
def rename_topic(scene):
    return to(scene.topic("Letters"), name="Mail")


@sends("merge_topics")
def merge_topics(scene):
    return Send({"topic": scene.topic("Letters").pk, "into": scene.topic("Mail").pk})


@sends("exclude_voter")
def exclude(scene):
    return to(scene.voter, reason="Voted at random")


@sends("include_voter")
def include(scene):
    exclude_voter(scene.voter, reason="Voted at random", by=scene.admin)
    return to(scene.voter)


@sends("freeze_team")
def freeze_team(scene):
    return Send(meanwhile=finish_freezing)


@sends("freeze_person")
def freeze_person(scene):
    return Send({}, {"pk": scene.voter.pk}, meanwhile=finish_freezing)


def finish_freezing():
    FrozenReport.objects.update(frozen_at=timezone.now())


# Imports


@sends("upload")
def upload(scene):
    return Send({"uploads": prompts_file()})


@sends("api:imports")
def import_by_script(scene):
    # Each request has an upload of its own to report on it, which is forgotten after a day.
    return Send({"files": prompts_file()}, is_multipart=True, ignored_tables=("exchange_upload",))


@sends("preview")
def confirm_upload(scene):
    return Send({"confirm": "", "f0-c0": "prompt"}, {"upload_id": scene.previewed_upload().pk})


@sends("discard_upload", "api:upload", "api:confirm_upload")
def about_an_upload(scene):
    return Send({}, {"upload_id": scene.previewed_upload().pk})


@sends("undo_import", "api:undo_import")
def undo_import(scene):
    return Send({}, {"import_id": scene.imported()})


@sends("link_voter")
def link_voter(scene):
    scene.imported()
    return to(scene.study.voters.get(name="Imported voter"), email=scene.member.email)
