"""Prometheus metrics. No label holds a user's or a place's id."""

from collections.abc import Iterable, Mapping
from http import HTTPMethod
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import Scope

from ontology.engagement import Counts, Engagement
from ontology.recommendation import Answer
from ontology.society import Roll

ENGAGEMENT = {
    "answers": "Answers that the society gave.",
    "acted_on": "Answers in which a place was opened, saved or dismissed.",
    "offered": "Places in answers.",
    "opened": "Offered places that were opened.",
    "saved": "Offered places that were saved.",
    "dismissed": "Offered places that were dismissed.",
}


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "waymoot_http_requests", "HTTP requests.", ["method", "route", "status"], registry=registry
        )
        self._seconds = Histogram("waymoot_http_seconds", "Time to a reply's first byte.", ["route"], registry=registry)
        self._answers = Counter("waymoot_answers", "Recommendations served by HTTP.", ["method"], registry=registry)
        self._missed = Counter("waymoot_missing_votes", "Of those, with a voter missing.", ["agent"], registry=registry)

    def record_response(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")
        self._requests.labels(scope["method"] if scope["method"] in list(HTTPMethod) else "other", route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def record_answers(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            self._answers.labels(answer.method).inc()
            for voter in answer.missing:
                self._missed.labels(voter).inc()

    def text(self, roll: Roll, rows: Mapping[str, int], engagement: Engagement) -> bytes:
        """The body of `/metrics`: this process's counters, and the whole society's figures as they are now."""
        now = CollectorRegistry()
        ready = Gauge("waymoot_agent_ready", "1 if the agent is ready.", ["agent"], registry=now)
        for agent in roll.agents:
            ready.labels(agent.name).set(agent.ready)
        sizes = Gauge("waymoot_rows", "Rows in the store.", ["table"], registry=now)
        for table, count in rows.items():
            sizes.labels(table).set(count)
        Gauge("waymoot_store_version", "Rises with every write.", registry=now).set(roll.version)
        Gauge("waymoot_generation", "The tuning generation in use.", registry=now).set(roll.generation)
        _add_engagement(now, engagement)
        return generate_latest(self._registry) + generate_latest(now)


def _add_engagement(registry: CollectorRegistry, engagement: Engagement) -> None:
    """A counter for each of the counts, with a series for all answers, and for each rank, voter and tuning."""
    groups: dict[str, Mapping[Any, Counts]] = {
        "all": {"all": engagement},
        "rank": engagement.by_rank,
        "voter": engagement.by_voter,
        "tuning": engagement.by_tuning,
    }
    families = []
    for name, meaning in ENGAGEMENT.items():
        families.append(family := CounterMetricFamily(f"waymoot_engagement_{name}", meaning, labels=["by", "group"]))
        for by, group in groups.items():
            for key, counts in group.items():
                family.add_metric([by, str(key)], getattr(counts, name))
    registry.register(_Fixed(families))


class _Fixed(Collector):
    """Metrics whose values are kept elsewhere. A plain `Counter` would claim to have been created just now."""

    def __init__(self, families: Iterable[Metric]) -> None:
        self.families = families

    def collect(self) -> Iterable[Metric]:
        return self.families
