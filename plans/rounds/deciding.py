"""The job that ends a round in a verdict for each group."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass

from accounts.groups import group_key
from jobs.isolation import compute
from jobs.leases import Run
from plans.rounds.models import Verdict
from rankings.analysis.evidence import gather_evidence
from rankings.loading import is_heavy
from rankings.stats.challenge import GroupVerdict, weigh_challenge
from rankings.storing import storing_results
from studies.access import people_in
from studies.models import Contestant
from voting.cover import CROWD
from voting.membership import Membership
from voting.models import Round
from voting.withholding import GROUP_FLOOR, withholds_reports


@dataclass(frozen=True)
class Row:
    group: str
    people: int
    present: str
    verdict: GroupVerdict


@dataclass(frozen=True)
class Decided:
    revision: int
    team_voters: int
    rows: list[Row]


def decide_round(run: Run, round_id: int) -> None:
    deciding = Round.objects.filter(pk=round_id, state=Round.State.DECIDING)
    round_ = deciding.first()
    decided = compute(find_verdicts, round_id, heavy=is_heavy(round_.study)) if round_ else None
    if not (round_ and decided):
        return
    with storing_results(round_.study_id, decided.revision) as is_valid:
        if is_valid and deciding.update(state=Round.State.ENDED, job_id=None):
            for row in decided.rows:
                Verdict.objects.create(
                    round=round_,
                    group=row.group,
                    people=row.people,
                    present=row.present,
                    team_voters=decided.team_voters,
                    **asdict(row.verdict),
                )


def find_verdicts(round_id: int) -> Decided | None:
    round_ = Round.objects.select_related("study").filter(pk=round_id).first()
    if not round_:
        return None
    study = round_.study
    membership = Membership(study)
    models: defaultdict[int | None, Counter[Contestant]] = defaultdict(Counter)
    matchups = round_.matchups.filter(person__in=people_in(study)).select_related("person", "present")
    for matchup in matchups.order_by("pk"):
        models[membership.of_person(matchup.person)][matchup.present] += 1
    present = {group: counts.most_common(1)[0][0] for group, counts in models.items()}

    found = weigh_challenge(
        gather_evidence(study).fit,
        str(round_.challenger_id),
        {str(group or ""): str(model.pk) for group, model in present.items()},
        floor=GROUP_FLOOR if withholds_reports(study) else CROWD,
    )
    rows = [
        Row(membership.name(group), models[group].total(), model.name, found.by_group[str(group or "")])
        for group, model in present.items()
    ]
    rows.sort(key=lambda row: (not row.group, group_key(row.group)))
    return Decided(study.revision, found.voters, rows)
