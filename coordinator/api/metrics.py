"""What a server counts, for Prometheus."""

from collections import Counter as Tally
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily

from viewcone.shared.feedback.inbox import read_inbox
from viewcone.shared.feedback.report import field_report
from viewcone.shared.jobs import ledger
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.plans.requests import QUEUES
from viewcone.shared.store.store import Store

LATENCY_BUCKETS_S = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
RECENT_ANSWERS = 1000
REPORTED_LANDMARKS = 200  # only those most in need, as each makes some twenty time series


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "viewcone_requests", "HTTP requests.", ["method", "route", "code"], registry=registry
        )
        self.queries = Counter(
            "viewcone_queries", "Queries, by how they ended.", ["outcome"], registry=registry
        )
        self._latency = Histogram(
            "viewcone_query_seconds",
            "From a query's acceptance to its answer.",
            buckets=LATENCY_BUCKETS_S,
            registry=registry,
        )
        self._depth = Gauge("viewcone_queue_depth", "Open jobs.", ["queue"], registry=registry)
        self._unknown_share = Gauge(
            "viewcone_unknown_share",
            f"The share of 'unknown' in the last {RECENT_ANSWERS} answers.",
            registry=registry,
        )
        self._recent: deque[bool] = deque(maxlen=RECENT_ANSWERS)

    def count_answer(self, is_unknown: bool, seconds: float) -> None:
        self.queries.labels("unknown" if is_unknown else "named").inc()
        self._latency.observe(seconds)
        self._recent.append(is_unknown)

    def exposition(self, store: Store) -> bytes:
        waiting = Tally(job.queue for job in ledger.read_jobs(store, ledger.open_job_ids(store)))
        for queue in QUEUES:
            self._depth.labels(queue).set(waiting[queue])
        self._unknown_share.set(fmean(list(self._recent) or [0]))
        return generate_latest(self._registry) + generate_latest(StoreMetrics(store))


@dataclass
class StoreMetrics:
    """The metrics that are read from the store, and so are the same on all of its servers."""

    store: Store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from self._model()
        yield from self._field()
        waiting = len(read_inbox(self.store))
        yield GaugeMetricFamily("viewcone_inbox_photos", "Photos that wait for review.", waiting)

    def _model(self) -> Iterator[GaugeMetricFamily]:
        if (registry := REGISTRY.read(self.store)).published:
            model = registry.find(None)
            age = GaugeMetricFamily(
                "viewcone_model_age_seconds",
                "Since the published one was trained.",
                labels=["model"],
            )
            age.add_metric([model.id], (datetime.now(UTC) - model.trained_at).total_seconds())
            yield age

    def _field(self) -> Iterator[GaugeMetricFamily]:
        names = ["landmark_id", "landmark"]
        counts = GaugeMetricFamily(
            "viewcone_landmark_answers", "The field report.", labels=[*names, "week", "outcome"]
        )
        advice = GaugeMetricFamily(
            "viewcone_landmark_advice", "What a landmark needs.", labels=[*names, "advice"]
        )
        for row in field_report(self.store).items[:REPORTED_LANDMARKS]:
            for week, outcomes in row.weeks.items():
                for outcome, count in outcomes:
                    counts.add_metric([row.landmark_id, row.landmark, str(week), outcome], count)
            if row.advice:
                advice.add_metric([row.landmark_id, row.landmark, row.advice], 1)
        yield from (counts, advice)
