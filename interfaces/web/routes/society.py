"""Routes that report on the society: health, readiness, weights, clusters, engagement and metrics."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from time import monotonic

from fastapi import APIRouter, Depends, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field

from agents.common.built_in import BUILT_IN_AGENTS
from interfaces.web.state import AppState, State, operators_only
from ontology.accounts import CLUSTERAG, CORAG
from ontology.engagement import Engagement
from ontology.errors import NotReady, WaymootError
from ontology.society import AgentStatus, Roll
from waymoot.clustering.summaries import ClusterMap, ClusterSummary
from waymoot.evidence import browsing
from waymoot.store import accounts, engagement, generations
from waymoot.store.backend import Trouble
from waymoot.store.health import probe
from waymoot.store.listing import sizes
from waymoot.tuning.segments import Segment
from waymoot.vote.borda import in_precedence
from waymoot.vote.scales import POINTS, tuned_scales
from waymoot.vote.weights import can_vote, has_data, weight_key

routes = APIRouter(tags=["society"])
OPERATORS = [Depends(operators_only)]


class Health(BaseModel):
    ok: bool


class Weights(BaseModel):
    footing: str = Field(description="How much history the user has, and whether the request has a position.")
    learned: bool
    weights: dict[str, float] = Field(
        description="What each voter's first place counts for, if all vote who are present and have data."
    )


class Tuning(BaseModel):
    began: datetime | None
    ended: datetime | None
    version: int = Field(description="Of the store, when it began.")
    rows: int


class Society(BaseModel):
    agents: list[AgentStatus] = Field(description="Without CorAg, none is known to be ready.")
    delegates: list[AgentStatus]
    guide: AgentStatus | None
    time: datetime = Field(description="Now, by the server's clock.")
    version: int
    generation: int
    tuning: Tuning | None = Field(description="The one in use.")
    tuning_since: datetime | None = Field(description="If another is under way.")
    users: int
    rows: dict[str, int]
    footings: list[Weights]


class Clustering(BaseModel):
    clusters: list[ClusterSummary] = Field(description="Empty before the first tuning.")
    words: list[list[str]] = Field(description="For each, the lines that `waymoot clusters` prints.")


@routes.get("/api/health")
async def health() -> Health:
    """The web server is alive. It needs no token."""
    return Health(ok=True)


@routes.get("/api/ready")
async def ready(state: State) -> Health:
    """All six agents are ready and writes succeed; otherwise 503, with the problem. It needs no token."""
    if trouble := await asyncio.to_thread(_store_trouble, state, int(monotonic())):
        raise NotReady(trouble)
    if awaited := [
        agent.name for agent in (await _roll(state)).agents if agent.name in BUILT_IN_AGENTS and not agent.ready
    ]:
        raise NotReady(f"not ready: {', '.join(awaited)}")
    return Health(ok=True)


@routes.get("/api/society", dependencies=OPERATORS)
async def describe_society(state: State) -> Society:
    """Who is present, the size of the data, and the tuning in use."""
    return await asyncio.to_thread(_described, state, await _roll(state))


@routes.get("/api/clusters", dependencies=OPERATORS)
def describe_clusters(state: State) -> Clustering:
    with suppress(NotReady):
        clusters = ClusterMap(state.mirror.latest(), state.model(CLUSTERAG)).summaries()
        return Clustering(clusters=clusters, words=[cluster.in_words() for cluster in clusters])
    return Clustering(clusters=[], words=[])


@routes.get("/api/engagement", dependencies=OPERATORS)
def count_engagement(state: State) -> Engagement:
    """How many answers were given, and how many were acted on: by rank, by voter and by tuning."""
    return engagement.read(state.log)


@routes.get("/metrics", dependencies=OPERATORS, response_class=PlainTextResponse)
async def metrics(state: State) -> Response:
    """In Prometheus's text format."""
    rows, counts = await asyncio.to_thread(lambda: (sizes(state.store), engagement.read(state.log)))
    text = state.metrics.text(await _roll(state), rows, counts)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@lru_cache(1)
def _store_trouble(state: AppState, _second: int) -> str | None:
    """What is wrong with the store, if anything. Cached for a second. Anyone may ask, so it names no path or host."""
    if error := probe(state.store, state.log):
        return f"the store {error.what if isinstance(error, Trouble) else 'cannot be used; see `waymoot status`'}"
    return None


async def _roll(state: AppState) -> Roll:
    """Who is present, as CorAg tells it. If CorAg cannot be reached, nobody counts as ready."""
    with suppress(WaymootError):
        return await state.society.roll()
    expected = [account.name for account in accounts.proposers(state.store) if account.expected]
    agents = [AgentStatus(name=name, ready=False, pid=None) for name in (CORAG, *in_precedence(expected))]
    return Roll(agents=agents, version=state.store.version(), generation=generations.current(state.store).number)


def _described(state: AppState, roll: Roll) -> Society:
    voters, model = [agent.name for agent in roll.agents if agent.name != CORAG and agent.ready], state.model(CORAG)
    rows, segments = sizes(state.store), []
    for segment in Segment:
        voting = [voter for voter in voters if can_vote(voter, segment) and has_data(voter, segment, rows)]
        weights = {voter: scale[0] / POINTS for voter, scale in tuned_scales(voting, segment, model).items()}
        learned = any(weight_key(voter, segment) in model for voter in voting)
        segments.append(Weights(footing=segment, learned=learned, weights=weights))
    in_use = generations.current(state.store)
    return Society(
        **roll.model_dump(exclude={"web"}),
        time=datetime.now(UTC),
        tuning=Tuning.model_validate(in_use, from_attributes=True) if in_use.number else None,
        tuning_since=generations.under_way_since(state.store),
        users=browsing.user_count(state.mirror.latest()),
        rows=rows,
        footings=segments,
    )
