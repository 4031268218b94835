"""Voters whom a file marks as left out of the team's result."""

from collections.abc import Mapping, Sequence

from django.utils import timezone

from accounts import audit
from accounts.models import Person
from exchange.importing.storing.drafts import Named
from exchange.readers.problems import Code, Notice
from exchange.readers.records import Exclusion
from studies.models import Study
from voting.models import Voter

REASON = "Excluded in the study that these votes came from."
NAMES_SHOWN = 5


def voters_to_exclude(
    study_id: int, exclusions: Sequence[Exclusion], voters: Mapping[str, Named], warnings: list[Notice]
) -> list[Named]:
    """`voters` are the file's and the study's, by name in lower case. Warns of those who will count after all."""
    if not exclusions:
        return []
    # A linked voter counts as their member does.
    settled = Voter.objects.filter(study=study_id).exclude(excluded_at=None, linked_to=None)
    settled_ids = set(settled.values_list("pk", flat=True))
    kept = []
    dropped = []
    for exclusion in exclusions:
        voter = voters.get(exclusion.voter.casefold())
        if not voter or voter.pk in settled_ids:
            continue
        if exclusion.is_kept:
            kept.append(voter)
        else:
            dropped.append(voter)
    if counted := [voter for voter in dict.fromkeys(dropped) if voter not in kept]:
        warnings.append(Notice(_describe_dropped(counted), Code.EXCLUSIONS_DROPPED))
    return list(dict.fromkeys(kept))


def write_exclusions(study: Study, voters: Sequence[Named], *, by: Person | None) -> None:
    now = timezone.now()
    for voter in voters:
        if study.voters.filter(pk=voter.pk, excluded_at=None).update(excluded_at=now, excluded_reason=REASON):
            audit.record("voter excluded", by=by, detail=f"voter {voter.pk} of {study.slug}")


def _describe_dropped(voters: Sequence[Named]) -> str:
    names = ", ".join(voter.name or "unnamed voters" for voter in voters[:NAMES_SHOWN])
    if len(voters) > NAMES_SHOWN:
        names += f" and {len(voters) - NAMES_SHOWN:,} more"
    if len(voters) == 1:
        return f"1 voter was excluded where these votes came from, but counts in this study: {names}."
    return f"{len(voters):,} voters were excluded where these votes came from, but count in this study: {names}."
