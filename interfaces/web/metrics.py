"""Prometheus metrics. No label holds a user's or a place's id."""

from collections.abc import Iterable, Mapping
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from starlette.types import Scope

from ontology.recommendation import Answer
from ontology.society import Roll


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

    def text(self, roll: Roll, rows: Mapping[str, int]) -> bytes:
        """The body of `/metrics`: this process's counters, and gauges of the society as it is now."""
        now = CollectorRegistry()
        ready = Gauge("waymoot_agent_ready", "1 if the agent is ready.", ["agent"], registry=now)
        for agent in roll.agents:
            ready.labels(agent.name).set(agent.ready)
        sizes = Gauge("waymoot_rows", "Rows in the store.", ["table"], registry=now)
        for table, count in rows.items():
            sizes.labels(table).set(count)
        Gauge("waymoot_store_version", "Rises with every write.", registry=now).set(roll.version)
        Gauge("waymoot_generation", "The tuning generation in use.", registry=now).set(roll.generation)
        return generate_latest(self._registry) + generate_latest(now)
