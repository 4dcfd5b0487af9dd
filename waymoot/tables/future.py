"""Ratings, check-ins and feedback that are dated in the future."""

from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo

import pandas as pd

from ontology.errors import WaymootError
from ontology.fields import CLOCK_SKEW
from waymoot.tables.origin import Notify, Origin

FIRST_ZONE, LAST_ZONE = timezone(timedelta(hours=14)), timezone(timedelta(hours=-12))
MANY, MANY_SHARE = 10, 0.05
ROWS_SHOWN = 10
Zones = Callable[[Collection[str]], Mapping[str, tzinfo]]
"""Gives the time zones of those of these places that have a position."""


def without_future(origin: Origin, rows: pd.DataFrame, zones_of: Zones, notify: Notify) -> pd.DataFrame:
    """Skip and report the rows dated in the future. If there are many, the dates were misread: refuse the file.

    A time without an offset is local time at its place, and may be that of any zone if the place has no position.
    """
    if "time" not in rows:
        return rows
    limit, times, places = datetime.now(UTC) + CLOCK_SKEW, rows["time"].tolist(), rows["place"].tolist()

    def local_limit(zone: tzinfo) -> datetime:
        return limit.astimezone(zone).replace(tzinfo=None)

    past_everywhere = local_limit(LAST_ZONE)
    late = [row for row, time in enumerate(times) if time and time > (limit if time.tzinfo else past_everywhere)]
    zones = zones_of(local) if (local := {places[row] for row in late if not times[row].tzinfo}) else {}
    future = [row for row in late if times[row].tzinfo or times[row] > local_limit(zones.get(places[row], FIRST_ZONE))]
    if not future:
        return rows

    def fault(row: int, what: str) -> str:
        return origin.fault(rows.index[row], "time", f"{times[row].isoformat(' ')} is in the future{what}")

    if len(future) > len(rows) / 2 or len(future) >= max(MANY, MANY_SHARE * sum(map(bool, times))):
        causes = "Is the date, its unit or its time zone misread, or is this computer's clock wrong?"
        raise WaymootError(fault(future[0], f". Such rows: {len(future):,} of {len(rows):,}. {causes}"))
    for row in future[:ROWS_SHOWN]:
        notify(fault(row, ", so the row is skipped"))
    if len(future) > ROWS_SHOWN:
        notify(f"{origin.name}: skipped {len(future) - ROWS_SHOWN:,} more rows from the future")
    skipped = set(future)
    return rows[[row not in skipped for row in range(len(rows))]]
