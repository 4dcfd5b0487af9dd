"""Reading where and when a photo was taken from its EXIF tags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from math import isnan
from pathlib import Path
from typing import Any

from PIL.ExifTags import GPS, IFD, Base

from ontology.fields import CLOCK_SKEW, Position, checked_time
from waymoot.photos.files import Skipped, Unusable, find_images, opened
from waymoot.progress import Progress, quietly
from waymoot.world.clock import in_zone, now, zone_at

Tags = Mapping[int, Any]

ZONE_HOURS = (*range(-12, 15), 5.5)
DRIFT = timedelta(minutes=2)
"""How far a camera's clock may be from a zone's time.

With more drift, or more ZONE_HOURS, more old GPS fixes would be mistaken for a clock left on home time.
"""
NEVER_SET = timedelta(days=365)
GPS_EPOCH = datetime(1980, 1, 7)
"""The earliest GPS date that is believed. A receiver without a fix stamps the day before this, or 1970."""


@dataclass(frozen=True)
class Photo:
    path: Path
    at: Position
    time: datetime
    """In UTC."""
    zone_known: bool
    """Whether the file says which zone the camera's clock was in, by an offset or a GPS stamp."""
    classes: dict[str, str] = field(default_factory=dict)
    """For each context, the class that its model is confident of."""


def read_photos(folder: Path, skipped: Skipped, progress: Progress = quietly) -> list[Photo]:
    photos, paths = [], find_images(folder, skipped)
    for done, path in enumerate(paths, 1):
        try:
            photos.append(read_photo(path))
        except Unusable as reason:
            skipped[path] = str(reason)
        progress(done / len(paths))
    return photos


def read_photo(path: Path) -> Photo:
    with opened(path) as image:
        exif = image.getexif()
        camera, gps = exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)
    at = _position(gps)
    time, zone_known = _time(camera, gps, zone_at(*at))
    if time > now() + CLOCK_SKEW:
        raise Unusable("a time in the future: the camera's clock was wrong")
    return Photo(path, at, time, zone_known)


def _position(gps: Tags) -> Position:
    if GPS.GPSLatitude not in gps or GPS.GPSLongitude not in gps:
        raise Unusable("no position")
    lat, lon = _sexagesimal(gps[GPS.GPSLatitude]), _sexagesimal(gps[GPS.GPSLongitude])
    if _text(gps, GPS.GPSStatus) == "V" or lat is None or lon is None or lat == lon == 0:
        raise Unusable("no position: the camera had no GPS fix")
    north = {"N": 1, "S": -1}.get(_text(gps, GPS.GPSLatitudeRef)[:1])
    east = {"E": 1, "W": -1}.get(_text(gps, GPS.GPSLongitudeRef)[:1])
    if not (north and east):
        raise Unusable("a position without its hemisphere")
    if not (0 <= lat <= 90 and 0 <= lon <= 180):
        raise Unusable("a position that is not on the globe")
    return north * lat, east * lon


def _time(camera: Tags, gps: Tags, zone: tzinfo) -> tuple[datetime, bool]:
    """The time in UTC, and whether the clock's zone is known.

    The camera's clock gives the time. A GPS stamp may be that of an old fix, so it only tells the clock's zone, unless
    the clock was never set.
    """
    clock, stamp = _date(_text(camera, Base.DateTimeOriginal), "%Y:%m:%d:%H:%M:%S"), _gps_stamp(gps)
    if stamp and (not clock or stamp - clock > NEVER_SET):
        return stamp.replace(tzinfo=UTC), True
    if not clock:
        raise Unusable("no time")
    kept = _stated_zone(camera) or (_zone_implied_by(clock - stamp, zone.utcoffset(clock)) if stamp else None)
    return in_zone(clock, kept or zone).astimezone(UTC), kept is not None


def _stated_zone(camera: Tags) -> tzinfo | None:
    offset = re.fullmatch(r"([+-])(0\d|1[0-4]):?([0-5]\d)", _text(camera, Base.OffsetTimeOriginal))
    if not offset:
        return None
    return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3])))


def _zone_implied_by(lead: timedelta, local: timedelta | None) -> tzinfo | None:
    offsets = [local or timedelta(), *(timedelta(hours=hours) for hours in ZONE_HOURS)]
    return next((timezone(offset) for offset in offsets if abs(lead - offset) <= DRIFT), None)


def _gps_stamp(gps: Tags) -> datetime | None:
    day, hours = _date(_text(gps, GPS.GPSDateStamp), "%Y:%m:%d"), _sexagesimal(gps.get(GPS.GPSTimeStamp))
    if day and day >= GPS_EPOCH and hours is not None and 0 <= hours <= 24:
        return day + timedelta(seconds=round(hours * 3600))
    return None


def _date(text: str, form: str) -> datetime | None:
    """Parse an EXIF date. None for the blanks and zeros that stand for "unknown", and for an impossible date."""
    try:
        return checked_time(datetime.strptime(re.sub(r"\D", ":", text[:19]), form))
    except ValueError:
        return None


def _sexagesimal(value: Any) -> float | None:
    """Degrees or hours, minutes and seconds as one number. 0/0 is an unused part; as the first part, it gives None."""
    try:
        whole, *parts = map(float, value if isinstance(value, tuple) else (value,))
    except (TypeError, ValueError):
        return None
    fraction = sum(part / 60**place for place, part in enumerate(parts, 1) if not isnan(part))
    return None if isnan(whole) else whole + fraction


def _text(tags: Tags, tag: int) -> str:
    value = tags.get(tag, "")
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip("\0 ").upper()
