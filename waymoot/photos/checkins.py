"""Turning a user's photos into check-ins and private places in the store."""

from bisect import bisect_left, bisect_right, insort
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any, Literal, Self

import pandas as pd
from sqlalchemy import Connection, or_, select

from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.home import Home
from waymoot.photos.exif import Photo
from waymoot.photos.labels import labels_of
from waymoot.photos.places import Place
from waymoot.photos.visits import PAUSE, Burst, find_bursts
from waymoot.store.database import Store
from waymoot.store.importing import import_within
from waymoot.store.places import PHOTO_ID
from waymoot.store.schema import NO_TIME, checkins, places
from waymoot.store.users import mistyped
from waymoot.tables import Tables
from waymoot.world.clock import zone_at
from waymoot.world.geo import apart_km

Row = dict[str, Any]
"""A check-in, as `import_tables` takes it."""
TIME = itemgetter("time")
SAME_SPOT_KM = 1


@dataclass(frozen=True)
class Stored:
    """The places that one user can see, and the user's check-ins that have a time."""

    places: dict[str, Place] = field(default_factory=dict)
    checkins: list[Row] = field(default_factory=list)

    @classmethod
    def read(cls, connection: Connection, user: str) -> Self:
        if problem := mistyped(connection, [user]):
            raise WaymootError(problem.error)
        visible = or_(places.c.private_to.is_(None), places.c.private_to == user)
        located = select(*places.c["id", "name", "lat", "lon", "private_to"]).where(places.c.lat.is_not(None))
        timed = (
            select(*checkins.c[tuple(TABLES["checkins"].columns)])
            .filter_by(user=user)
            .where(checkins.c.time != NO_TIME)
        )
        return cls(
            {
                place: Place(place, name, (lat, lon), from_photo=bool(owner and PHOTO_ID.fullmatch(place)))
                for place, name, lat, lon, owner in connection.execute(located.where(visible).order_by(places.c.id))
            },
            [
                row._asdict() | {"time": datetime.fromisoformat(row.time).replace(tzinfo=UTC)}
                for row in connection.execute(timed)
            ],
        )


@dataclass
class PlannedVisit:
    """One check-in with its photos. It is new, already stored, or stored and now given more context."""

    place: Place
    row: Row
    status: Literal["new", "filled in", "known"]
    photos: list[Photo] = field(default_factory=list)

    @property
    def local_time(self) -> datetime:
        return self.row["time"].astimezone(zone_at(*self.place.at))

    @property
    def labels(self) -> dict[str, str]:
        """The context that a model filled in, by column."""
        return {column: self.row[column] for column in (self.row["model_labelled"] or "").split(";") if column}

    def fill_gaps(self) -> None:
        """Fill the check-in's blank context columns with what the models see in the photos."""
        seen = labels_of(self.photos, self.row["time"])
        if gaps := {column: word for column, word in seen.items() if self.row[column] is None}:
            self.row |= gaps | {"model_labelled": ";".join(self.labels | gaps)}
            self.status = "new" if self.status == "new" else "filled in"


@dataclass(frozen=True)
class Plan:
    """What importing a user's photos changes."""

    user: str
    visits: list[PlannedVisit]
    new_places: list[Place]

    def tables(self) -> Tables:
        made = [(place.id, place.name, *place.at, self.user) for place in self.new_places]
        rows = [visit.row for visit in self.visits if visit.status != "known"]
        tables = {
            "places": pd.DataFrame(made, columns=["id", "name", "lat", "lon", "private_to"], dtype=object),
            "checkins": pd.DataFrame(rows, dtype=object),
        }
        return {name: table for name, table in tables.items() if len(table)}

    def summary(self) -> dict[str, Any]:
        visits = [
            {
                "place": v.place.id,
                "time": v.local_time,
                "photos": len(v.photos),
                "status": v.status,
                "model_labelled": v.labels,
            }
            for v in self.visits
        ]
        return {"user": self.user, "visits": visits, "new_places": self.new_places}


def check_in(store: Store, photos: list[Photo], user: str, within_km: float) -> tuple[Plan, int]:
    """Store the photos' check-ins, and return the plan and the store's new version.

    Reading and writing are one transaction, so that no write in between is undone.
    """
    with store.writing() as connection:
        plan = _plan(photos, user, Stored.read(connection, user), within_km)
        return plan, import_within(connection, plan.tables()).version


def dry_run_check_in(home: Home, photos: list[Photo], user: str, within_km: float) -> Plan:
    """What `check_in` would do. It works without a store, too."""
    if not Store(home).exists():
        return _plan(photos, user, Stored(), within_km)
    with Store.open(home).reading() as connection:
        return _plan(photos, user, Stored.read(connection, user), within_km)


def _plan(photos: list[Photo], user: str, known: Stored, within_km: float) -> Plan:
    """Match each burst of photos to a check-in. A stored check-in keeps its time and context; only gaps are filled."""
    rows = sorted(map(dict, known.checkins), key=TIME)
    visits: dict[tuple[str, datetime], PlannedVisit] = {}
    new_places = {}
    for burst in find_bursts(photos, list(known.places.values()), user, within_km):
        stored = _checkin_of(burst, rows, known.places)
        row = stored or _new_checkin(user, burst)
        if not stored:
            insort(rows, row, key=TIME)
        nearby = {place.id: place for place in burst.places}
        if row["place"] in nearby and row["place"] not in known.places:
            new_places[row["place"]] = nearby[row["place"]]
        place = nearby.get(row["place"]) or known.places[row["place"]]
        visit = visits.setdefault((place.id, row["time"]), PlannedVisit(place, row, "known" if stored else "new"))
        visit.photos += burst.photos
    for visit in visits.values():
        visit.fill_gaps()
    return Plan(user, list(visits.values()), list(new_places.values()))


def _new_checkin(user: str, burst: Burst) -> Row:
    return dict.fromkeys(TABLES["checkins"].columns) | {
        "user": user,
        "place": burst.place.id,
        "time": burst.start,
        "count": 1,
    }


def _checkin_of(burst: Burst, rows: list[Row], places: dict[str, Place]) -> Row | None:
    """The stored check-in that stands for this burst, if any.

    It is the nearest in time at the burst's place, or one that an earlier run made of these photos at another place.
    """
    around = rows[bisect_left(rows, burst.start - PAUSE, key=TIME) : bisect_right(rows, burst.end + PAUSE, key=TIME)]
    here = {place.id for place in burst.places}
    taken = {photo.time: photo.at for photo in burst.photos}

    def is_this_visit(row: Row) -> bool:
        place, at = places.get(row["place"]), taken.get(row["time"])
        return row["place"] in here or bool(place and at and apart_km(place.at, at) <= SAME_SPOT_KM)

    return min(filter(is_this_visit, around), key=lambda row: abs(row["time"] - burst.start), default=None)
