"""The slower job: everyone's ranking brought up to date with the team's votes, and each part in ANALYSIS_PARTS."""

from django.db import transaction
from django.utils.module_loading import import_string

from jobs.isolation import compute
from jobs.leases import Run
from rankings.analysis.evidence import Evidence, gather_evidence
from rankings.analysis.slicing import fit_slices, single_filters, store_slices
from rankings.jobs import ANALYSIS_PARTS, analysis_recipe, unanalysed_studies
from rankings.loading import is_heavy
from rankings.models import Analysis, PersonAnalysis, Standing
from rankings.standings import Json, chosen_pairs, pooled_results, store_priorities, store_rows
from rankings.stats.plain import to_plain
from studies.models import Study


def analyse(run: Run, study_id: int) -> None:
    if not (study := unanalysed_studies().filter(pk=study_id).first()):
        return
    found = compute(f"{__name__}.find_all", study_id, heavy=is_heavy(study))
    if not found or run.should_stop():
        return
    revision = found["revision"]
    store_rows(Standing, revision, {voter: {"result": each} for voter, each in found["results"].items()}, add=False)
    store_priorities(revision, found["priorities"])
    store_rows(PersonAnalysis, revision, {voter: {"parts": parts} for voter, parts in found["people"].items()})
    store_slices(study_id, revision, found["slices"])
    fields = {"revision": revision, "recipe": analysis_recipe(), "parts": found["team"]}
    with transaction.atomic():
        PersonAnalysis.objects.filter(voter__study=study, revision__lt=revision).only("pk").delete()
        updated = Analysis.objects.filter(study=study, revision__lte=revision).update(**fields)
        if not updated and Study.objects.filter(pk=study_id).exists():
            Analysis.objects.bulk_create([Analysis(study=study, **fields)], ignore_conflicts=True)


def find_all(study_id: int) -> Json | None:
    if not (study := Study.objects.filter(pk=study_id).first()):
        return None
    evidence = gather_evidence(study)
    votes, fit = evidence.votes, evidence.fit
    team, people = run_parts(evidence)
    return {
        "revision": study.revision,
        "results": pooled_results(fit, evidence.voted),
        "priorities": chosen_pairs(study, fit, votes.members)[0],
        "slices": fit_slices(study, votes, single_filters(study, votes), fit),
        "team": team,
        "people": people,
    }


def run_parts(evidence: Evidence) -> tuple[Json, dict[str, Json]]:
    """What each part finds about the team, and the same for each voter."""
    team: Json = {}
    people: dict[str, Json] = {}
    for name, path in ANALYSIS_PARTS.items():
        findings = import_string(path)(evidence)
        team[name] = to_plain(findings.team)
        for voter, finding in findings.people.items():
            people.setdefault(voter, {})[name] = to_plain(finding)
    return team, people
