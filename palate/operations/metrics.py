"""Prometheus metrics. All are read from the database, so any web process gives the same answer."""

from collections.abc import Iterator

from django.db.models import Count, F, Max, Sum
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from jobs.health import check_health
from studies.models import Call, Study
from voting.models import Vote

BY_QUEUE = {
    "workers": ("palate_workers", "Workers heard from in the last 20 seconds."),
    "waiting": ("palate_jobs_waiting", "Jobs that wait for a worker."),
    "running": ("palate_jobs_running", "Jobs that are running."),
    "failed": ("palate_jobs_failed", "Jobs that failed in the last 7 days."),
    "lag_seconds": ("palate_queue_lag_seconds", "How long the oldest due job has waited."),
}


class Metrics(Collector):
    # Gauges throughout, because removing a study lowers even the totals.
    def collect(self) -> Iterator[Metric]:
        health = check_health()
        for field, (name, text) in BY_QUEUE.items():
            by_queue = {queue.name: getattr(queue, field) for queue in health.queues}
            yield _gauge(name, text, "queue", by_queue)
        yield GaugeMetricFamily("palate_schedulers", "Schedulers heard from in the last 20 seconds.", health.sweepers)
        behind = Study.objects.annotate(covered=Max("snapshots__revision", default=0)).filter(covered__lt=F("revision"))
        yield GaugeMetricFamily("palate_studies_behind", "Studies whose rankings lack a change.", behind.count())
        votes = dict(Vote.objects.values_list("source").annotate(Count("pk")))
        yield _gauge("palate_votes", "Stored votes.", "source", votes)
        calls = dict(Call.objects.values_list("status").annotate(Count("pk")))
        yield _gauge("palate_model_calls", "Calls to models.", "status", calls)
        spend = Call.objects.aggregate(total=Sum("cost", default=0.0))["total"]
        yield GaugeMetricFamily("palate_spend_dollars", "The cost of the calls whose cost is known.", spend)


def _gauge(name: str, text: str, label: str, values: dict[str, int]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, text, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
