"""The leaderboard's filter form, and the stored ranking that answers it."""

from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.http import QueryDict

from accounts.limits import throttle
from jobs.models import Job
from jobs.queueing import enqueue, latest_job
from rankings.boards import Context, Results
from rankings.filters import MONTH, RECENT_DAYS, Filter, period_name
from rankings.jobs import FIT_SLICES
from rankings.models import Slice
from rankings.parts import PARTICIPATION
from rankings.stats.verdict import LEAST_VOTES
from rankings.stored import RankedSlice, SliceResult, read_slice
from rankings.updating import analysis_lags
from rankings.wording import head_start_in_words, verdict_on
from reports.charts import interval_rows
from voting.visibility import Viewer

FITS_A_MINUTE = 60


class FilterForm(forms.Form):
    topic = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    group = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    period = forms.TypedChoiceField(required=False)

    def __init__(self, results: Results, viewer: Viewer, query: QueryDict) -> None:
        super().__init__(query)
        found = results.team_part(PARTICIPATION)
        votes_by_topic = found.topics if found else {}
        months = found.months if found else []
        topics = []
        for key, topic in results.named_topics.items():
            votes = votes_by_topic.get(key, 0)
            if votes >= LEAST_VOTES or (votes and key == query.get("topic")):  # An old link still works.
                topics.append(topic)
        self.months = [month for month in months if MONTH.fullmatch(month)]
        self.options: dict[str, dict[Any, str]] = {
            "topic": {topic.pk: topic.name for topic in topics},
            "group": viewer.membership.listed(),
            "period": {period: period_name(period) for period in (*RECENT_DAYS, *self.months)},
        }
        for name, everything in {"topic": "All topics", "group": "Everyone", "period": "All time"}.items():
            field: Any = self.fields[name]
            field.choices = [("", everything), *self.options[name].items()]
            field.error_messages["invalid_choice"] = f"This study has no such {name}, or no longer has it."

    def offered(self) -> list[forms.BoundField]:
        choices = self.options | {"period": self.months}
        return [field for field in self if choices[field.name] or field.value()]

    def names(self) -> list[str]:
        return [self.options[name][value] for name, value in self.cleaned_data.items() if value]


@dataclass(frozen=True)
class Found:
    result: SliceResult | None  # It may be out of date while something is awaited.
    waiting_for: str = ""
    has_failed: bool = False


def find_slice(viewer: Viewer, chosen: Filter, *, revision: int, is_poll: bool) -> Found:
    """The stored ranking. If it does not cover `revision`, a job is asked for one that does."""
    study = viewer.study
    stored = study.slices.filter(key=chosen.key).first()
    result = None
    if stored and stored.result and stored.basis == chosen.basis(study):
        result = read_slice(stored.result)
    if stored and result and stored.revision >= revision:
        return Found(result)
    if result and chosen.is_kept_ready and analysis_lags(study, revision):
        return Found(result, waiting_for="analysis")
    job = latest_job(FIT_SLICES, study.pk) if stored and stored.is_wanted else None
    if job and job.state == Job.State.FAILED and is_poll:
        return Found(result, has_failed=True)
    if not (job and job.is_active):
        throttle(viewer.reader, "filters", per_minute=FITS_A_MINUTE)
        wanted = [Slice(study=study, key=chosen.key, is_wanted=True)]
        Slice.objects.bulk_create(
            wanted, update_conflicts=True, unique_fields=["study", "key"], update_fields=["is_wanted"]
        )
        enqueue(FIT_SLICES, study.pk, study_id=study.pk)
    return Found(result, waiting_for="ranking")


def filtered_report(results: Results, viewer: Viewer, chosen: Filter, found: Found) -> Context:
    """For reports/team/filtered_page.html: the filtered ranking beside the whole team's."""
    context: Context = {"found": found, "chosen": chosen}
    if not found.result:
        return context
    if not viewer.sees_filtered_ranking(group=chosen.group, inside=found.result.voters, outside=found.result.outside):
        return context | {"is_withheld": True}
    if viewer.could_pick_out_own_ballot(found.result.voters):
        return context | {"would_unblind": True}
    if not isinstance(found.result, RankedSlice):
        return context  # The filter lets no vote through.
    result = found.result
    apart = result.apart
    if apart and viewer.could_subtract_groups(group=chosen.group, inside=result.voters, ungrouped=apart.ungrouped):
        result = replace(result, ranking=apart.ranking, style_controlled=apart.style_controlled)
        context["is_on_its_own"] = True
    board = results.ranked_board(result)
    team = results.team()
    return context | {
        "board": board,
        "verdict": verdict_on(board, whose=_whose(chosen)),
        "head_start": head_start_in_words(results),
        "rows": interval_rows(board.ranking, team.ranking),
        "controlled_rows": interval_rows(board.style_controlled, team.style_controlled),
    }


def _whose(chosen: Filter) -> str:
    if chosen.group:
        return "this group’s"
    return "this topic’s" if chosen.topic else "this period’s"
