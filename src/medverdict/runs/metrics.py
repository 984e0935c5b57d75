"""Prometheus metrics of one process's runs."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from medverdict.domain.events import Event, NodeLog, SearchFinished
from medverdict.domain.results import FINAL_STATUSES, Result

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        self.queued = Gauge("medverdict_runs_queued", "Runs that wait.", registry=registry)
        self.running = Gauge("medverdict_runs_running", "Runs under way.", registry=registry)
        self._runs = Counter("medverdict_runs", "Finished runs.", ["status"], registry=registry)
        self._run_seconds = Histogram(
            "medverdict_run_seconds", "Time of a run.", buckets=_SECONDS, registry=registry
        )
        self._node_seconds = Histogram(
            "medverdict_node_seconds", "Time in a graph node.", ["node"], buckets=_SECONDS, registry=registry
        )
        self._searches = Counter("medverdict_searches", "Searches.", ["source", "status"], registry=registry)
        for status in sorted(FINAL_STATUSES):
            self._runs.labels(status)

    def observe(self, item: Event | NodeLog | Result) -> None:
        if isinstance(item, NodeLog):
            self._node_seconds.labels(item.node_name).observe(item.duration_ms / 1000)
        elif isinstance(item, SearchFinished):
            self._searches.labels(item.search.source, item.search.status).inc()
        elif isinstance(item, Result):
            self._runs.labels(item.status).inc()
            self._run_seconds.observe(item.provenance.seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)
