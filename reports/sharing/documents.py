"""A whole report as one reader may see it. The printed page, the HTML file and the workbook all start from here."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe

from plans.decision.report import decision_report
from plans.drawing.sentences import advice_in_brief
from rankings.boards import Context, Results
from rankings.models import FrozenReport
from rankings.stored import FrozenContent, PlanAdvice, read_stored
from rankings.updating import analysis_lags
from reports.person.report import person_report
from reports.sharing.changes import changes_since_last
from reports.sharing.records import FrozenResults
from reports.team.excluding import left_out
from reports.team.head_to_head import matrix_report
from reports.team.heat_map import heat_report
from reports.team.participation import participation_report
from reports.team.report import team_report
from voting.models import Voter
from voting.visibility import Viewer

STYLESHEETS = ("css/palate.css", "css/rankings.css", "css/team.css", "css/decision.css")


@dataclass(frozen=True)
class Document:
    """The caller has checked that the reader may see the study's results, and this voter's."""

    results: Results
    viewer: Viewer
    voter: Voter | None  # None for the team's.

    @property
    def record(self) -> FrozenReport | None:
        return self.results.record if isinstance(self.results, FrozenResults) else None

    @property
    def title(self) -> str:
        return f"Report for {self.voter}" if self.voter else "The team’s report"

    @property
    def date(self) -> datetime:
        return timezone.localtime(self.record.frozen_at if self.record else None)

    @property
    def subject(self) -> str:
        return f"voter-{self.voter.pk}" if self.voter else "team"

    @property
    def file_stem(self) -> str:
        stem = f"{self.viewer.study.slug}-{self.subject}-{self.date:%Y-%m-%d}"
        return f"{stem}-record-{self.record.pk}" if self.record else stem

    @property
    def shows_people(self) -> bool:
        return not self.voter and self.viewer.reader.reads_reports

    @property
    def withholds_counts(self) -> bool:
        """A live report takes a blind reader's votes out of its counts by model. A record has only one set of them."""
        return self.record is not None and self.viewer.is_blind

    @property
    def withholds_totals(self) -> bool:
        """A live report adds up the people whom its reader may see, which would give each reader another figure."""
        return self.record is not None and not self.viewer.reads_everyone

    def context(self) -> Context:
        """For reports/sharing/body.html."""
        results = self.results
        viewer = self.viewer
        # Asked before any part is read, so that an analysis which ends meanwhile cannot take the notice away.
        is_behind = not self.record and analysis_lags(results.study, results.study.revision)
        context: Context = {
            "document": self,
            "is_behind": is_behind,
            "changes": changes_since_last(results, self.voter),
            "stylesheets": STYLESHEETS,
        }
        if self.voter:
            return context | self._about_person(self.voter)
        context |= team_report(results, viewer)
        context["decision"] = decision_report(results, viewer, plan=self._plan_advice())
        context["left_out"] = left_out(results, viewer)
        context["matrix"] = None if self.withholds_counts else matrix_report(results, viewer)
        if self.shows_people:
            context["heat"] = heat_report(results, viewer)
            context["taking_part"] = participation_report(results, viewer)
            if self.withholds_counts:
                context["taking_part"]["models"] = None
        return context

    def _plan_advice(self) -> PlanAdvice | None:
        if self.record:
            return read_stored(FrozenContent, self.record.content).plan
        return advice_in_brief(self.results)

    def _about_person(self, voter: Voter) -> Context:
        context = person_report(self.results, voter, self.viewer)
        if self.withholds_counts and context["is_mine"]:
            context["elo_chart"] = None
        return context


def html_file(document: Document) -> bytes:
    """It has no script and fetches nothing, so it can be mailed, archived and opened anywhere."""
    paths = [Path(str(finders.find(name))) for name in STYLESHEETS]
    styles = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    context = document.context() | {"styles": mark_safe(styles)}
    return render_to_string("reports/sharing/file.html", context).encode()
