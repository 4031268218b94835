"""`palate steer compare`. The other three need no database, and are in `palate.steer_command`."""

from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from exchange.terminal import printable
from jobs.broker import is_embedded
from jobs.leases import has_worker
from jobs.registry import Queue
from judges.judging import runs as judging
from judges.judging.planning import Scope, plan_verdicts
from judges.models import Judge
from judges.steered.lineup import Lineup, Offer, ask_offer, choose_profiles, line_up
from judges.steered.table import Table, verdicts_needed
from palate.management.base import DatabaseCommand, find_study
from palate.management.steering_table import as_json, as_text
from palate.management.waiting import confirm, require_done, wait_for
from palate.operations.processes import running_workers
from rankings.stats.win_rates import Ties
from steering.folder import digest_of
from steering.preferences import read_profile
from steering.problems import SteeringError
from studies.answering import runs as answering
from studies.answering.planning import answerable_prompts, plan_answers
from studies.live.checks import MAX_CONCURRENCY
from studies.live.endpoints import draft_endpoint, save_endpoint
from studies.live.health import recent_faults
from studies.models import Contestant, Endpoint, Status, Study

USUAL_CONCURRENCY = 16  # The server writes these in one batch.
RESUME = "The work so far is kept; run this again to resume."


class Command(DatabaseCommand):
    help = "Add the methods of `palate steer serve` to a study, generate, judge, and print their win rates."

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, "steer compare", **kwargs)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--study", required=True, metavar="SLUG")
        add("--url", required=True, metavar="BASE_URL", help="as `palate steer serve` prints it")
        add("--key-env", default="", metavar="VAR", help="holds the key of a proxy in front of that server")
        add("--profile", action="append", default=[], metavar="A+B", help="can be repeated (default: all served)")
        add("--judge", default="", metavar="NAME", help="one of the study's language-model judges, to judge too")
        add("--max-tokens", type=int, metavar="N", help="the token cap for each reply (default: 256)")
        add("--temperature", type=float, metavar="T", help="default: 0.7")
        add("--concurrency", type=int, metavar="N", help=f"answers written at once (at first: {USUAL_CONCURRENCY})")
        add("--ties", choices=[each.value for each in Ties], default=Ties.HALF.value, help="default: %(default)s")
        add("--by-profile", action="store_true", help="give each profile its own rows")
        add("--yes", action="store_true", help="call the language-model judge without asking")
        add("--json", action="store_true", help="print a JSON list")

    def handle(self, *args: Any, ties: str, by_profile: bool, **options: Any) -> None:
        study = find_study(options["study"])
        if not answerable_prompts(study).exists():
            raise CommandError(f"The study '{study.slug}' has no prompts to answer. Add some with `palate import`.")
        lineup = self._line_up(study, options)
        # One worker for all the runs, rather than one started for each.
        is_alone = is_embedded() and not has_worker(Queue.BULK)
        with running_workers((Queue.BULK,), sweep=False) if is_alone else nullcontext():
            for model in lineup.models.values():
                self._generate(study, model)
            self._judge_all(lineup, is_agreed=options["yes"])
        table = Table(study, lineup, Ties(ties))
        if by_profile:
            rows = [row for profile in lineup.profiles for row in table.rows([profile])]
        else:
            rows = table.by_dimensions()
        if not any(row.reward.total for row in rows):
            raise CommandError("No pair of answers could be judged.")
        self.stdout.write(as_json(rows) if options["json"] else as_text(rows, Ties(ties)))

    def _line_up(self, study: Study, options: dict[str, Any]) -> Lineup:
        concurrency = options["concurrency"]
        if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
            raise CommandError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}.")
        try:
            wanted = list(map(read_profile, options["profile"]))
        except SteeringError as error:
            raise CommandError(error) from None
        judge = _find_judge(study, options["judge"]) if options["judge"] else None
        draft = draft_endpoint(options["url"], key="", key_env=options["key_env"], preset="", by=None)
        draft.concurrency = USUAL_CONCURRENCY
        offer = ask_offer(draft)
        settings = {name: options[name] for name in ("max_tokens", "temperature") if options[name] is not None}
        lineup = line_up(study, draft, choose_profiles(offer, wanted), settings, judge)
        if concurrency:
            lineup.endpoint.concurrency = concurrency
            save_endpoint(lineup.endpoint, by=None)
        self._warn_of_overlap(study, offer)
        return lineup

    def _warn_of_overlap(self, study: Study, offer: Offer) -> None:
        trained_on = set(offer.trained_on)
        questions = [prompt.questions(1)[0].text for prompt in answerable_prompts(study)]
        if seen := sum(digest_of(question) in trained_on for question in questions):
            warning = f"Training used {seen:,} of these {len(questions):,} prompts, which flatters the trained methods."
            self.stderr.write(warning)

    def _generate(self, study: Study, model: Contestant) -> None:
        """One model at a time, because only requests for the same one share a batch."""
        job = answering.latest_run(study)
        if job and job.is_active:
            wait_for(job, unit="answer")
        choices: dict[str, Any] = {"retry": [Status.FAILED], "contestant_ids": [model.pk]}
        if not plan_answers(study, **choices).calls:
            return
        self.stderr.write(f"Generating: {printable(model.name)}", str)
        job = answering.start_run(study, **choices)
        wait_for(job, unit="answer", cancel=lambda: answering.cancel_run(study))
        require_done(job, advice=RESUME)
        if failed := answering.failed_answers(study).filter(contestant=model).count():
            reasons = [fault.message for fault in recent_faults(model)[:1]]
            self.stderr.write(" ".join([f"Failed or empty, and so not judged: {failed:,}.", *reasons]))
            assert model.endpoint
            _require_running(model.endpoint)

    def _judge_all(self, lineup: Lineup, *, is_agreed: bool) -> None:
        needed = verdicts_needed(lineup)
        announced = [self._announce_calls(judge, scope) for judge, scope in needed]
        if any(announced) and not is_agreed:
            confirm()
        for judge, scope in needed:
            self._judge(judge, scope)
        for judge in (*lineup.reward_judges.values(), *lineup.language_judges.values()):
            for message, count in judging.common_errors(judge):
                self.stderr.write(f"{judge}: {count:,} failed: {message}")
            if warning := judging.position_warning(judge):
                self.stderr.write(f"{judge}: {warning}", str)
        if any(map(judging.common_errors, lineup.reward_judges.values())):
            _require_running(lineup.endpoint)

    def _announce_calls(self, judge: Judge, scope: Scope) -> bool:
        """Says what a language model would be asked, and returns whether there is anything. Scores are free."""
        if judge.kind != Judge.Kind.LANGUAGE:
            return False
        plan = plan_verdicts(judge, scope, retry=True)
        if plan.calls:
            self.stderr.write(f"Still to judge, by {judge}: {plan.describe()}", str)
        return bool(plan.calls)

    def _judge(self, judge: Judge, scope: Scope) -> None:
        job = judging.latest_run(judge)
        if job and job.is_active:
            wait_for(job, unit="call")
        if plan_verdicts(judge, scope, retry=True).open:
            self.stderr.write(f"Judging: {judge}", str)
            job = judging.start_run(judge, scope, retry=True)
            wait_for(job, unit="call", cancel=lambda: judging.cancel_run(judge))
            require_done(job, advice=RESUME)


def _require_running(endpoint: Endpoint) -> None:
    """A few prompts may always fail. If the server has gone, though, the table would be of whatever came first."""
    try:
        ask_offer(endpoint)
    except ValidationError as error:
        raise CommandError(" ".join([*error.messages, RESUME])) from None


def _find_judge(study: Study, name: str) -> Judge:
    judges = study.judges.filter(kind=Judge.Kind.LANGUAGE).exclude(endpoint=None)
    if judge := judges.filter(voter__name__iexact=" ".join(name.split())).first():
        return judge
    known = ", ".join(map(str, judges[:20])) or "none yet"
    raise CommandError(f"There is no language-model judge '{name}'. The study has: {known}. `palate judge` adds one.")
