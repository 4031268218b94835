import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.db.models import Count

from palate.management.base import DatabaseCommand, find_study
from palate.management.waiting import confirm, require_done, wait_for
from studies.answering.estimates import dollars
from studies.answering.planning import FAILURES, answerable_prompts, plan_answers
from studies.answering.runs import cancel_run, failed_answers, latest_run, start_run
from studies.live.budget import spent
from studies.live.health import recent_faults
from studies.models import Answer, Status, Study


class Command(DatabaseCommand):
    help = "Have a study's live models write the answers that are missing or have failed, and wait for them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument("--yes", action="store_true", help="start without asking")
        parser.add_argument("--retry-empty", action="store_true", help="also ask again for empty and filtered answers")
        parser.add_argument("--json", action="store_true", help="print the outcome as JSON")

    def handle(self, *args: Any, yes: bool, retry_empty: bool, **options: Any) -> None:
        study = find_study(options["study"])
        if not study.contestants.live().exists():
            raise CommandError(f"The study '{study.slug}' has no live model. Add one with `palate addmodel`.")
        if not answerable_prompts(study).exists():
            raise CommandError(f"The study '{study.slug}' has no prompts to answer. Add some with `palate import`.")
        job = latest_run(study)
        if job and job.is_active:
            self.stderr.write("A run is already under way. Waiting for it first.", str)
            wait_for(job, unit="answer")
        retry = FAILURES if retry_empty else [Status.FAILED]
        plan = plan_answers(study, retry=retry)
        if plan.calls:
            self.stderr.write(f"Missing answers: {plan.answers:,}. That is {plan.describe()}", str)
            if not yes:
                confirm()
            job = start_run(study, retry=retry)
            wait_for(job, unit="answer", cancel=lambda: cancel_run(study))
            require_done(job, advice="The answers so far are kept; run this again to resume.")
        else:
            self.stderr.write("No answer is missing.", str)
        self._report(study, as_json=options["json"])

    def _report(self, study: Study, *, as_json: bool) -> None:
        answers = Answer.objects.filter(prompt__in=answerable_prompts(study), contestant__in=study.contestants.live())
        counts = dict(answers.order_by("status").values_list("status").annotate(Count("pk")))
        failing = study.contestants.filter(pk__in=failed_answers(study).values("contestant"))
        for contestant in failing:
            for fault in recent_faults(contestant)[:1]:
                self.stderr.write(f"{contestant}: {fault.message}")
        if not answers.filter(usable_turns__gt=0).exists():
            raise CommandError("No model gave a usable answer.")
        amount = spent(study)
        if as_json:
            self.stdout.write(json.dumps({"study": study.slug, "answers": counts, "spent": amount}))
        else:
            tally = ", ".join(f"{count:,} {status}" for status, count in counts.items())
            cost = f" Known spending so far: {dollars(amount)}." if amount else ""
            self.stdout.write(f"Answers from live models in '{study.slug}': {tally}.{cost}")
