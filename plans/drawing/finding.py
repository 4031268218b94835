"""What the analysis job stores for the plan."""

from django.db.models import Avg

from plans.models import Seating
from plans.money.pricing import terms_of
from plans.parts import OwnGains, PlanBasis, Usage
from rankings.analysis.evidence import Evidence, Findings
from rankings.stats.tastes import find_own_gains, find_tastes
from studies.models import USABLE_STATUSES, Reply, Study


def find_basis(evidence: Evidence) -> Findings[PlanBasis, OwnGains]:
    study = evidence.study
    fit = evidence.fit
    in_play = {str(pk) for pk in study.contestants.in_play().values_list("pk", flat=True)}
    tastes = find_tastes(fit, in_play=in_play, also=_models_in_use(study))
    basis = PlanBasis(len(fit.table), tastes, _usage(study))
    if not tastes:
        return Findings(basis)
    return Findings(basis, {voter: OwnGains(gains) for voter, gains in find_own_gains(fit, tastes).items()})


def _models_in_use(study: Study) -> set[str]:
    """Plans are compared with these."""
    adopted = Seating.objects.filter(adoption=study.adoptions.first()).values_list("model", flat=True)
    return {str(pk) for pk in (terms_of(study).todays_model_id, *adopted.distinct()) if pk}


def _usage(study: Study) -> dict[str, Usage]:
    replies = Reply.objects.filter(answer__contestant__study=study, status__in=USABLE_STATUSES).order_by()
    averages = replies.values_list("answer__contestant").annotate(
        Avg("input_tokens"), Avg("output_tokens"), Avg("cost")
    )
    return {str(model): Usage(*figures) for model, *figures in averages}
