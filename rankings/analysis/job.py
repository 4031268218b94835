"""The slower job: everyone's ranking brought up to date with the team's votes, and every declared part."""

from dataclasses import dataclass

from django.utils.module_loading import import_string

from jobs.isolation import compute
from jobs.leases import Run
from rankings.analysis.evidence import Evidence, gather_evidence
from rankings.analysis.slicing import FittedSlice, fit_slices, single_filters, store_slices
from rankings.jobs import analysis_recipe, unanalysed_studies
from rankings.loading import is_heavy
from rankings.models import Analysis, PersonAnalysis, Snapshot, Standing
from rankings.part_registry import list_parts
from rankings.priorities import chosen_ballots
from rankings.standings import pooled_results, store_priorities, store_rows, team_standing
from rankings.stats.plain import to_plain
from rankings.stored import Json, PersonStanding, TeamStanding
from rankings.storing import storing_results
from studies.models import Study


@dataclass(frozen=True)
class FoundParts:
    """By each part's key, as it is stored. The worker only passes these on, so it never reads them."""

    team: Json
    people: dict[str, Json]  # By voter id first.


@dataclass(frozen=True)
class Found:
    revision: int
    team: TeamStanding
    standings: dict[str, PersonStanding]
    priorities: dict[str, Json]
    slices: dict[str, FittedSlice]
    parts: FoundParts


def analyse(run: Run, study_id: int) -> None:
    study = unanalysed_studies().filter(pk=study_id).first()
    if not study:
        return
    found = compute(find_all, study_id, heavy=is_heavy(study))
    if not found or run.should_stop():
        return
    standings = {voter: {"result": to_plain(standing)} for voter, standing in found.standings.items()}
    store_rows(Standing, study_id, found.revision, standings, add=False)
    store_priorities(study_id, found.revision, found.priorities)
    analyses = {voter: {"parts": parts} for voter, parts in found.parts.people.items()}
    store_rows(PersonAnalysis, study_id, found.revision, analyses)
    store_slices(study_id, found.revision, found.slices)
    with storing_results(study_id, found.revision) as is_valid:
        if is_valid:
            # The quick job starts from its last fit, so may end a point away from the decision and `palate rank`.
            Snapshot.objects.filter(study=study, revision=found.revision).update(team=to_plain(found.team))
            _store_team_parts(study, found.revision, found.parts.team)


def find_all(study_id: int) -> Found | None:
    study = Study.objects.filter(pk=study_id).first()
    if not study:
        return None
    evidence = gather_evidence(study)
    votes = evidence.votes
    parts = run_parts(evidence)
    standings = pooled_results(evidence.fit, evidence.voted)
    priorities, _ = chosen_ballots(study, evidence.fit, votes.members)
    slices = fit_slices(study, votes, single_filters(study, votes), evidence.fit)
    return Found(study.revision, team_standing(evidence.fit), standings, priorities, slices, parts)


def run_parts(evidence: Evidence) -> FoundParts:
    found = FoundParts(team={}, people={})
    for part in list_parts():
        findings = import_string(part.finder)(evidence)
        found.team[part.key] = to_plain(findings.team)
        for voter, finding in findings.people.items():
            found.people.setdefault(voter, {})[part.key] = to_plain(finding)
    return found


def _store_team_parts(study: Study, revision: int, parts: Json) -> None:
    """Written last, since pages take it to mean that the whole analysis is there."""
    PersonAnalysis.objects.filter(voter__study=study, revision__lt=revision).only("pk").delete()
    fields = {"revision": revision, "recipe": analysis_recipe(), "parts": parts}
    updated = Analysis.objects.filter(study=study, revision__lte=revision).update(**fields)
    if not updated:
        Analysis.objects.bulk_create([Analysis(study=study, **fields)], ignore_conflicts=True)
