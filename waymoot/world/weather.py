"""The weather from Open-Meteo, which is told a cell of 0.1 degrees and a date, and nothing else."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from threading import Lock
from time import monotonic

import httpx
from pydantic import BaseModel, ValidationError

from ontology.fields import Celsius, Position
from ontology.vocabulary import Weather
from waymoot.world.clock import now

PATIENCE_S = 0.6
"""How long an answer waits, within the second that ContextAg has. The call goes on, for the next request's sake."""
TIMEOUT_S = 5
FRESH_S, RETRY_S = 1800, 60
CELLS, QUEUED = 1000, 100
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
    """Its text says why."""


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
    """A clear night is not sunny, and without sun or rain it is the cold that people notice."""
    sky = next((sky for sky, codes in SKIES.items() if code in codes), None)
    if sky == Weather.SUNNY and is_day is False:
        sky = Weather.MODERATE
    dull = sky in (Weather.MODERATE, Weather.CLOUDY)
    return Weather.COLD if dull and celsius is not None and celsius < COLD_C else sky


@dataclass
class Call:
    day: Future[dict[int, Reading]]
    made: float

    def is_stale(self) -> bool:
        return self.day.done() and monotonic() - self.made > (RETRY_S if self.day.exception() else FRESH_S)


class Forecasts:
    """Requests for one cell and day share one call, and its outcome is kept, good or bad."""

    def __init__(self, url: str) -> None:
        self._url = httpx.URL(url)
        self._client = httpx.Client(timeout=TIMEOUT_S, follow_redirects=True, event_hooks={"request": [self._secure]})
        self._callers = ThreadPoolExecutor(4)
        self._calls: dict[tuple[Position, date], Call] = {}
        self._lock = Lock()
        self._paused_until = 0.0

    def look_up(self, moments: Sequence[tuple[Position, datetime]]) -> list[Reading | str]:
        """For each position and time, the nearest hour's weather or a note of why there is none."""
        hours = [datetime.fromtimestamp(round(time.timestamp() / 3600) * 3600, UTC) for _, time in moments]
        days = [self._day(at, hour.date()) for (at, _), hour in zip(moments, hours, strict=True)]
        wait(days, PATIENCE_S)
        return list(map(_reading, days, hours))

    def _day(self, at: Position, day: date) -> Future[dict[int, Reading]]:
        key = (round(at[0], 1) + 0.0, round(at[1], 1) + 0.0), day
        if (day - now().date()) // timedelta(days=1) not in DAYS:
            return _failed(f"Open-Meteo covers only the last {-DAYS[0]} days and the next {DAYS[-1]}")
        with self._lock:
            call = self._calls.pop(key, None)
            if not call or call.is_stale():
                if sum(not other.day.done() for other in self._calls.values()) >= QUEUED:
                    return _failed("too many calls to Open-Meteo are waiting")
                call = Call(self._callers.submit(self._fetch, *key), monotonic())
            self._calls[key] = call
            if len(self._calls) > CELLS:
                del self._calls[next(iter(self._calls))]
        return call.day

    def _secure(self, request: httpx.Request) -> None:
        """Open-Meteo redirects a call with a key to its customers' host. No redirect may take the key out of TLS."""
        if self._url.scheme == "https":
            request.url = request.url.copy_with(scheme="https")

    def _fetch(self, cell: Position, day: date) -> dict[int, Reading]:
        """No note quotes the URL or the reply, since the one may hold a key and the other may repeat it."""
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


def _failed(why: str) -> Future[dict[int, Reading]]:
    future: Future[dict[int, Reading]] = Future()
    future.set_exception(NoWeather(why))
    return future


def _reading(day: Future[dict[int, Reading]], hour: datetime) -> Reading | str:
    why = day.exception() if day.done() else "Open-Meteo did not answer in time"
    reading = None if why else day.result().get(int(hour.timestamp()))
    return reading or f"the weather is unknown: {why or 'Open-Meteo has none for that hour'}"
