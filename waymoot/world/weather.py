"""The weather from Open-Meteo, which is told a cell of 0.1 degrees and a date, and nothing else."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from threading import RLock
from time import monotonic

import httpx
from cachetools import TLRUCache
from pydantic import BaseModel, ValidationError

from ontology.fields import Celsius, Position
from ontology.vocabulary import Weather
from waymoot.world.clock import now

PATIENCE_S = 0.6
"""How long an answer waits for the weather. ContextAg has a second in all.

The call goes on after that, and serves the next request.
"""
TIMEOUT_S = 5
FRESH_S, RETRY_S = 1800, 60
"""How long a forecast is cached, and how long a failure."""
CELLS, QUEUED = 1000, 100
"""The most calls that are cached, and the most that may be waiting for a reply."""
DAYS = range(-92, 16)
"""The days that Open-Meteo's forecast covers, counted from today."""
SKIES = {
    Weather.SUNNY: (0, 1),
    Weather.CLOUDY: (2, 3),
    Weather.FOGGY: (45, 48),
    Weather.RAINY: (51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 80, 81, 82),
    Weather.SNOWY: (71, 73, 75, 77, 85, 86),
    Weather.STORMY: (95, 96, 97, 99),
}
"""WMO weather codes."""
COLD_C = 3

logging.getLogger("httpx").addFilter(lambda record: "apikey=" not in record.getMessage())  # it logs each URL


class NoWeather(Exception):
    """The weather could not be looked up. The text says why."""


@dataclass(frozen=True)
class Reading:
    weather: Weather
    temperature: float | None


class Hourly(BaseModel):
    time: list[int]
    weather_code: list[int | None]
    temperature_2m: list[Celsius | None]
    is_day: list[bool | None]

    def readings(self) -> dict[int, Reading]:
        hours = zip(self.time, self.weather_code, self.temperature_2m, self.is_day, strict=False)
        return {time: Reading(word, c) for time, code, c, is_day in hours if (word := _word(code, c, is_day))}


class Forecast(BaseModel):
    hourly: Hourly


def _word(code: int | None, celsius: float | None, is_day: bool | None) -> Weather | None:
    """The word for a WMO code. A clear night is `moderate`, and that or a cloudy sky is `cold` below COLD_C."""
    sky = next((sky for sky, codes in SKIES.items() if code in codes), None)
    if sky == Weather.SUNNY and is_day is False:
        sky = Weather.MODERATE
    dull = sky in (Weather.MODERATE, Weather.CLOUDY)
    return Weather.COLD if dull and celsius is not None and celsius < COLD_C else sky


Key = tuple[Position, date]
Call = Future[dict[int, Reading]]
"""One cell's readings for one day, by their Unix time."""


def _expiry(_key: Key, call: Call, time: float) -> float:
    return time + (RETRY_S if call.done() and call.exception() else FRESH_S)


class Forecasts:
    """Looks up the weather. Requests for one cell and day share one call, whose result or failure is cached."""

    def __init__(self, url: str) -> None:
        self._url = httpx.URL(url)
        self._client = httpx.Client(timeout=TIMEOUT_S, follow_redirects=True, event_hooks={"request": [self._keep_tls]})
        self._callers = ThreadPoolExecutor(4)
        self._calls: TLRUCache[Key, Call] = TLRUCache(CELLS, _expiry, monotonic)
        self._waiting: set[Call] = set()
        self._lock = RLock()  # a call that is already done runs its callback at once, under the lock
        self._paused_until = 0.0

    def look_up(self, moments: Sequence[tuple[Position, datetime]]) -> list[Reading | str]:
        """For each position and time, the nearest hour's weather or a note of why there is none."""
        hours = [datetime.fromtimestamp(round(time.timestamp() / 3600) * 3600, UTC) for _, time in moments]
        days = [self._call_for(at, hour.date()) for (at, _), hour in zip(moments, hours, strict=True)]
        wait(days, PATIENCE_S)
        return list(map(_reading, days, hours))

    def _call_for(self, at: Position, day: date) -> Call:
        key = (round(at[0], 1) + 0.0, round(at[1], 1) + 0.0), day
        if (day - now().date()) // timedelta(days=1) not in DAYS:
            return _failed(f"Open-Meteo covers only the last {-DAYS[0]} days and the next {DAYS[-1]}")
        with self._lock:
            if not (call := self._calls.get(key)):
                if len(self._waiting) >= QUEUED:
                    return _failed("too many calls to Open-Meteo are waiting")
                call = self._calls[key] = self._callers.submit(self._fetch, *key)
                self._waiting.add(call)
                call.add_done_callback(partial(self._finished, key))
        return call

    def _finished(self, key: Key, call: Call) -> None:
        with self._lock:
            self._waiting.discard(call)
            if call.exception():
                self._calls[key] = call  # caching it again gives it a failure's shorter life

    def _keep_tls(self, request: httpx.Request) -> None:
        """Keep a redirect on HTTPS. Open-Meteo redirects a call that has a key, and the key must stay encrypted."""
        if self._url.scheme == "https":
            request.url = request.url.copy_with(scheme="https")

    def _fetch(self, cell: Position, day: date) -> dict[int, Reading]:
        """Call Open-Meteo. No error quotes the URL or the reply, since either may hold the key."""
        limited = NoWeather("Open-Meteo's limit on calls is reached")
        if monotonic() < self._paused_until:
            raise limited
        query = {"latitude": cell[0], "longitude": cell[1], "start_date": day, "end_date": day}
        query |= {"hourly": "weather_code,temperature_2m,is_day", "timeformat": "unixtime", "timezone": "GMT"}
        try:
            reply = self._client.get(self._url.copy_merge_params({name: str(value) for name, value in query.items()}))
            if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
                self._paused_until = monotonic() + RETRY_S
                raise limited
            return Forecast.model_validate_json(reply.raise_for_status().content).hourly.readings()
        except httpx.HTTPStatusError as error:
            raise NoWeather(f"Open-Meteo answered with status {error.response.status_code}") from None
        except httpx.HTTPError:
            raise NoWeather("Open-Meteo cannot be reached") from None
        except ValidationError:
            raise NoWeather("the reply of Open-Meteo is no forecast") from None


def _failed(why: str) -> Call:
    future: Call = Future()
    future.set_exception(NoWeather(why))
    return future


def _reading(day: Call, hour: datetime) -> Reading | str:
    why = day.exception() if day.done() else "Open-Meteo did not answer in time"
    reading = None if why else day.result().get(int(hour.timestamp()))
    return reading or f"the weather is unknown: {why or 'Open-Meteo has none for that hour'}"
