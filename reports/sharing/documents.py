"""A whole report as one reader may see it. The printed page, the HTML file and the workbook all start from here."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe

from plans.decision.report import decision_report
from rankings.boards import Context, Results
from rankings.models import FrozenReport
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
    def shows_people(self) -> bool:
        return not self.voter and self.viewer.reader.reads_reports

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
            return context | person_report(results, self.voter, viewer)
        context |= team_report(results)
        context["decision"] = decision_report(results, viewer)
        context["left_out"] = left_out(results, viewer)
        context["matrix"] = matrix_report(results, viewer)
        if self.shows_people:
            context["heat"] = heat_report(results, viewer)
            context["taking_part"] = participation_report(results, viewer)
        return context


def html_file(document: Document) -> bytes:
    """It has no script and fetches nothing, so it can be mailed, archived and opened anywhere."""
    paths = [Path(str(finders.find(name))) for name in STYLESHEETS]
    styles = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    context = document.context() | {"styles": mark_safe(styles)}
    return render_to_string("reports/sharing/file.html", context).encode()
