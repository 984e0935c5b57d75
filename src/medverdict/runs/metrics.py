"""Prometheus metrics of one process's runs, and with them those that workers report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.parser import text_string_to_metric_families

from medverdict.domain.articles import AnyResult
from medverdict.domain.events import BaseEvent, Event, NodeLog, SearchFinished
from medverdict.domain.results import FINAL_STATUSES, Status

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.queued = Gauge("medverdict_runs_queued", "Runs that wait.", registry=registry)
        self.running = Gauge("medverdict_runs_running", "Runs under way.", registry=registry)
        self.restarts = Counter("medverdict_restarts", "Runs whose process died.", registry=registry)
        self.refusals = Counter("medverdict_refusals", "Errors sent to clients.", ["code"], registry=registry)
        self._runs = Counter("medverdict_runs", "Finished runs.", ["status"], registry=registry)
        self._run_seconds = Histogram(
            "medverdict_run_seconds", "Time of a run.", buckets=_SECONDS, registry=registry
        )
        self._node_seconds = Histogram(
            "medverdict_node_seconds", "Time in a graph node.", ["node"], buckets=_SECONDS, registry=registry
        )
        self._searches = Counter("medverdict_searches", "Searches.", ["source", "status"], registry=registry)
        self._tokens = Counter(
            "medverdict_tokens", "A chat model's tokens.", ["direction"], registry=registry
        )
        for status in sorted(FINAL_STATUSES):
            self._runs.labels(status)
        for direction in ("input", "output"):
            self._tokens.labels(direction)

    def observe(self, item: Event | NodeLog | AnyResult) -> None:
        if isinstance(item, NodeLog):
            self._node_seconds.labels(item.node_name).observe(item.duration_ms / 1000)
            if item.usage:
                self._tokens.labels("input").inc(item.usage.input_tokens)
                self._tokens.labels("output").inc(item.usage.output_tokens)
        elif isinstance(item, SearchFinished):
            self._searches.labels(item.search.source, item.search.status).inc()
        elif not isinstance(item, BaseEvent):
            self.count_ending(item.status)
            self._run_seconds.observe(item.provenance.seconds)

    def count_ending(self, status: Status) -> None:
        self._runs.labels(status).inc()

    def render(self, workers: Mapping[str, str] | None = None) -> bytes:
        """`workers` has each one's own rendering, by name. Its samples get the label `worker`."""
        families = {family.name: family for family in self._registry.collect()}
        for worker, text in (workers or {}).items():
            for family in text_string_to_metric_families(text):
                if family.name in families:
                    families[family.name].samples += [
                        sample._replace(labels={**sample.labels, "worker": worker})
                        for sample in family.samples
                    ]
        for family in families.values():
            family.samples = [sample for sample in family.samples if not sample.name.endswith("_created")]
        return generate_latest(_Collected(families.values()))


@dataclass
class _Collected:
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families
