"""What each model costs, how long it takes and how often it fails. A model of which nothing is known has no entry."""

import math

from django.db.models import Avg, Count, F, FloatField, Q, QuerySet
from django.db.models.functions import Cast, Coalesce
from scipy.stats import binomtest  # Slow to load, but only the analysis job imports this module.

from rankings.boards import Json
from rankings.stats.ranking import Z95
from studies.models import USABLE_STATUSES, Call, Reply, Status, Study

UNFINISHED = (Status.PENDING, Status.CANCELLED)


def reply_averages(study: Study) -> dict[str, dict[str, Json]]:
    """By model, a usable reply's mean "cost" in dollars and "latency" in seconds."""
    # Prices may have been entered after the replies were written.
    by_tokens = [F(f"{kind}_tokens") * F(f"answer__contestant__{kind}_price") for kind in ("input", "output")]
    measures = {
        "cost": Coalesce("cost", (by_tokens[0] + by_tokens[1]) / 1e6, output_field=FloatField()),
        "latency": Cast("latency_ms", FloatField()) / 1000,
    }
    usable = _replies(study).filter(status__in=USABLE_STATUSES)
    return {
        name: {
            str(model): _mean(*moments)
            for model, *moments in usable.annotate(measure=measure)
            .filter(measure__isnull=False)
            .values_list("answer__contestant")
            .annotate(Count("pk"), mean=Avg("measure"), square=Avg(F("measure") * F("measure")))
        }
        for name, measure in measures.items()
    }


def failure_rates(study: Study) -> dict[str, Json]:
    """From Palate's own calls. Uploaded answers count only if some are failures, since most files leave those out."""
    counts = {"failed": Count("pk", filter=~Q(status__in=USABLE_STATUSES)), "count": Count("pk")}
    calls = study.calls.exclude(status__in=UNFINISHED).exclude(purpose=Call.Purpose.JUDGE)
    called = list(calls.values_list("contestant").annotate(**counts))
    replies = _replies(study).exclude(status__in=UNFINISHED).exclude(answer__contestant__in=[row[0] for row in called])
    uploaded = list(replies.values_list("answer__contestant").annotate(**counts))
    known = called + uploaded if any(failed for _, failed, _ in uploaded) else called
    return {str(model): rate(failed, count) for model, failed, count in known}


def rate(hits: int, count: int) -> Json:
    """A percentage with Wilson's 95% interval."""
    interval = binomtest(hits, count).proportion_ci(method="wilson")
    low = round(100 * float(interval.low), 6)
    high = round(100 * float(interval.high), 6)
    return {"value": 100 * hits / count, "low": low, "high": high, "count": count}


def _replies(study: Study) -> QuerySet[Reply]:
    return Reply.objects.filter(answer__contestant__study=study).order_by()


def _mean(count: int, mean: float, square: float) -> Json:
    """The interval is normal on the log scale, as costs and times are skewed and never negative."""
    error = math.sqrt(max(square - mean**2, 0) / max(count - 1, 1))
    factor = math.exp(Z95 * error / mean) if mean > 0 else 1
    return {"value": mean, "low": mean / factor, "high": mean * factor, "count": count}
