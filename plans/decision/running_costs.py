"""What each model costs, how long it takes and how often it fails. A model of which nothing is known has no entry."""

import math

from django.db.models import Avg, Count, Expression, F, FloatField, Q, QuerySet
from django.db.models.functions import Cast, Coalesce
from scipy.stats import binomtest  # Slow to load, but only the analysis job imports this module.

from plans.parts import Measured
from rankings.stats.ranking import Z95
from studies.models import USABLE_STATUSES, Call, Reply, Status, Study

UNFINISHED = (Status.PENDING, Status.CANCELLED)


def mean_costs(study: Study) -> dict[str, Measured]:
    """By model, in dollars for a usable reply."""
    # Prices may have been entered after the replies were written.
    for_input = F("input_tokens") * F("answer__contestant__input_price")
    for_output = F("output_tokens") * F("answer__contestant__output_price")
    return _means_by_model(study, Coalesce("cost", (for_input + for_output) / 1e6, output_field=FloatField()))


def mean_latencies(study: Study) -> dict[str, Measured]:
    """By model, in seconds for a usable reply."""
    return _means_by_model(study, Cast("latency_ms", FloatField()) / 1000)


def failure_rates(study: Study) -> dict[str, Measured]:
    """From Palate's own calls. Uploaded answers count only if some are failures, since most files leave those out."""
    counts = {"failed": Count("pk", filter=~Q(status__in=USABLE_STATUSES)), "count": Count("pk")}
    calls = study.calls.exclude(status__in=UNFINISHED).exclude(purpose=Call.Purpose.JUDGE)
    known = list(calls.values_list("contestant").annotate(**counts))
    called_models = [model for model, _, _ in known]
    replies = _replies(study).exclude(status__in=UNFINISHED).exclude(answer__contestant__in=called_models)
    uploaded = list(replies.values_list("answer__contestant").annotate(**counts))
    if any(failed for _, failed, _ in uploaded):
        known += uploaded
    return {str(model): rate(failed, count) for model, failed, count in known}


def rate(hits: int, count: int) -> Measured:
    """A percentage with Wilson's 95% interval."""
    interval = binomtest(hits, count).proportion_ci(method="wilson")
    low = round(100 * float(interval.low), 6)
    high = round(100 * float(interval.high), 6)
    return Measured(100 * hits / count, low, high, count)


def _replies(study: Study) -> QuerySet[Reply]:
    return Reply.objects.filter(answer__contestant__study=study).order_by()


def _means_by_model(study: Study, measure: Expression) -> dict[str, Measured]:
    usable = _replies(study).filter(status__in=USABLE_STATUSES)
    measured = usable.annotate(measure=measure).filter(measure__isnull=False)
    by_model = measured.values_list("answer__contestant")
    moments = by_model.annotate(Count("pk"), mean=Avg("measure"), square=Avg(F("measure") * F("measure")))
    return {str(model): _mean(count, mean, square) for model, count, mean, square in moments}


def _mean(count: int, mean: float, square: float) -> Measured:
    """The interval is normal on the log scale, as costs and times are skewed and never negative."""
    variance = max(square - mean**2, 0)
    error = math.sqrt(variance / max(count - 1, 1))
    factor = math.exp(Z95 * error / mean) if mean > 0 else 1
    return Measured(mean, mean / factor, mean * factor, count)
