import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.db import transaction

from judges.editing import add_judge
from judges.judging import runs
from judges.judging.planning import Scope, plan_verdicts
from judges.models import Judge
from judges.profiles import add_profile
from judges.trust.habits import failure_count
from palate.management.base import DatabaseCommand, find_study
from palate.management.waiting import confirm, require_done, wait_for
from providers.presets import SCORING_ROUTES
from studies.live.budget import spent
from studies.live.checks import parse_extra_body
from studies.live.endpoints import draft_endpoint, keep_endpoint
from studies.models import TOKEN_PRICES, Contestant, Study, name_key

DEFINING = ("url", "model", "key_env", "preset", "prefer", "route", "extra_body")
SETTINGS = ("max_tokens", "temperature")


class Command(DatabaseCommand):
    help = "Have an automatic judge give the verdicts that are missing or have failed, and wait for them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the judge's name")
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument("--baseline", metavar="MODEL", help="compare each model with this one, not all pairs")
        parser.add_argument("--only", action="append", default=[], metavar="MODEL", help="can be repeated")
        parser.add_argument("--prompts", type=int, metavar="N", help="only the first N prompts")
        parser.add_argument("--yes", action="store_true", help="start without asking")
        parser.add_argument("--json", action="store_true", help="print the outcome as JSON")
        new = parser.add_argument_group("for a judge that the study does not have yet")
        new.add_argument("--url", metavar="BASE_URL")
        new.add_argument("--model", metavar="ID")
        new.add_argument("--key-env", metavar="VAR", help="the environment variable that holds the key")
        new.add_argument("--preset", metavar="NAME", help="the provider, if the URL does not tell")
        new.add_argument("--prefer", action="append", metavar="PREFERENCE", help='up to three, as "Length: concise"')
        new.add_argument("--route", choices=SCORING_ROUTES, help="makes it a reward model, scored on this route")
        new.add_argument("--max-tokens", type=int, metavar="N")
        new.add_argument("--temperature", type=float)
        new.add_argument("--extra-body", metavar="JSON")
        for side in ("input", "output", "cached-input"):
            new.add_argument(f"--{side}-price", type=float, metavar="USD", help="for a million tokens")

    def handle(self, *args: Any, yes: bool, **options: Any) -> None:
        study = find_study(options["study"])
        scope = _read_scope(study, options)
        judge = _find_or_add_judge(study, options)
        job = runs.latest_run(judge)
        if job and job.is_active:
            self.stderr.write("A run is already under way. Waiting for it first.", str)
            wait_for(job, unit="call")
        plan = plan_verdicts(judge, scope, retry=True)
        if plan.open:
            self.stderr.write(f"Still to judge: {plan.describe()}", str)
            if plan.calls and not yes:
                confirm()
            job = runs.start_run(judge, scope, retry=True)
            wait_for(job, unit="call", cancel=lambda: runs.cancel_run(judge))
            require_done(job, advice="The verdicts so far are kept; run this again to resume.")
        elif not plan.judged:
            raise CommandError("There is nothing to judge: no prompt has two answers that this judge can compare.")
        self._report(judge, as_json=options["json"])

    def _report(self, judge: Judge, *, as_json: bool) -> None:
        for message, count in runs.common_errors(judge):
            self.stderr.write(f"{count:,} failed: {message}")
        if warning := runs.position_warning(judge):
            self.stderr.write(warning, str)
        votes = judge.voter.votes
        counts = {
            "verdicts": votes.count(),
            "ties": votes.filter(choice="tie").count(),
            "failures": failure_count(judge.voter),
        }
        if not counts["verdicts"]:
            raise CommandError(f"{judge} gave no usable verdict.")
        if as_json:
            outcome = {"study": judge.study.slug, "judge": str(judge), **counts, "spent": spent(judge.study)}
            self.stdout.write(json.dumps(outcome))
        else:
            tally = ", ".join(f"{name} {count:,}" for name, count in counts.items())
            self.stdout.write(f"{judge}: {tally}.")


def _read_scope(study: Study, options: dict[str, Any]) -> Scope:
    if options["prompts"] is not None and not 1 <= options["prompts"] <= 10**9:
        raise CommandError("--prompts must be from 1 to 1,000,000,000.")
    baseline = _find_model(study, options["baseline"]).pk if options["baseline"] else None
    only = [_find_model(study, name).pk for name in options["only"]]
    return Scope(baseline, only, options["prompts"])


def _find_model(study: Study, name: str) -> Contestant:
    models = study.contestants.in_play()
    if model := models.filter(key=name_key(name)).first():
        return model
    known = ", ".join(map(str, models[:50])) or "none"
    raise CommandError(f"There is no model '{name}' in play. Models: {known}.")


@transaction.atomic
def _find_or_add_judge(study: Study, options: dict[str, Any]) -> Judge:
    """The same command can be run again to resume, so a definition is accepted if it is that judge's."""
    judge = study.judges.filter(voter__name=" ".join(options["name"].split())).first()
    if judge and all(options[name] is None for name in (*DEFINING, *SETTINGS, *TOKEN_PRICES)):
        return judge
    if not (options["url"] and options["model"]):
        known = ", ".join(map(str, study.judges.all())) or "none yet"
        raise CommandError(f"Name one of the study's judges ({known}) alone, or define one with --url and --model.")
    fields = _read_definition(study, options)
    if not judge:
        kind = Judge.Kind.REWARD if options["route"] else Judge.Kind.LANGUAGE
        return add_judge(study, options["name"], kind, by=None, **fields)
    if any(getattr(judge, field) != value for field, value in fields.items()):
        raise CommandError(f"The judge '{judge}' is set up differently. Give its name alone, or choose another name.")
    return judge


def _read_definition(study: Study, options: dict[str, Any]) -> dict[str, Any]:
    key_env = options["key_env"] or ""
    preset = options["preset"] or ""
    draft = draft_endpoint(options["url"], key="", key_env=key_env, preset=preset, by=None)
    prices = {name: options[name] for name in TOKEN_PRICES}
    if options["route"] and prices["input_price"] is not None:
        prices["output_price"] = 0
    return prices | {
        "endpoint": keep_endpoint(draft, by=None),
        "model_id": options["model"].strip(),
        "profile": add_profile(study, options["prefer"]) if options["prefer"] else None,
        "route": options["route"] or "",
        "settings": {name: options[name] for name in SETTINGS if options[name] is not None},
        "extra_body": parse_extra_body(options["extra_body"] or ""),
    }
