"""The times of single writes, in their stored form."""

from datetime import UTC, datetime, timedelta

from ontology.content import Problem
from ontology.fields import CLOCK_SKEW, Position
from ontology.records import AtPlace
from waymoot.store import schema
from waymoot.world.clock import zone_at

EARLIEST_ZONE = timedelta(hours=14)
"""No clock on earth is further ahead of UTC."""
IN_THE_FUTURE = Problem(
    error="time: it lies in the future; check its year and the writer's clock. "
    "Without an offset, it is local time at the place",
    cause="invalid",
)


def stamp(time: datetime, at: Position | None) -> str:
    return schema.stamp(time, zone_at(*at) if at else UTC)


def stamp_of(write: AtPlace, at: Position | None) -> str:
    """The time to store for a write at a place with this position."""
    return schema.NO_TIME if write.is_undated else stamp(write.time or datetime.now(UTC), at)


def present_for(write: AtPlace, at: Position | None) -> str:
    """The latest time that the write may have."""
    zone_unknown = write.time and not (at or write.time.tzinfo)
    return schema.stamp(datetime.now(UTC) + CLOCK_SKEW + (EARLIEST_ZONE if zone_unknown else timedelta()), UTC)
