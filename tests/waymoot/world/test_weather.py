from datetime import UTC, datetime, timedelta, timezone

import pytest

from ontology.recommendation import Request
from ontology.records import Befriend, CheckIn
from tests.support.data import load
from tests.support.meteo import open_meteo
from tests.support.waiting import until
from waymoot.context.briefing import brief
from waymoot.context.filling import fill
from waymoot.world import weather
from waymoot.world.weather import Forecasts, Reading
from xmpp.certificates import issue

HERE = (35.9312, 0.1249)
NOON = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0)


@pytest.fixture
def forecasts(meteo, monkeypatch):
    monkeypatch.setattr(weather, "PATIENCE_S", 30)
    return Forecasts(meteo.url + "?apikey=secret")


def reading(forecasts, at=HERE, time=NOON):
    return forecasts.look_up([(at, time)])[0]


def test_one_call_that_names_only_a_cell_and_a_day_serves_the_whole_cell(meteo, forecasts):
    assert forecasts.look_up([(HERE, NOON), ((35.86, 0.06), NOON + timedelta(hours=3))]) == [Reading("rainy", 12.5)] * 2
    assert reading(forecasts).weather == "rainy"
    (call,) = meteo.calls
    assert (call["latitude"], call["longitude"], call["start_date"]) == ("35.9", "0.1", str(NOON.date()))
    assert call["apikey"] == "secret"


@pytest.mark.parametrize("scheme", ["https", "http"])
def test_a_key_follows_the_redirect_to_the_customers_host_under_tls_and_unlogged(scheme, tmp_path, monkeypatch, caplog):
    issue(tmp_path, "localhost")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.crt"))
    monkeypatch.setattr(weather, "PATIENCE_S", 30)
    caplog.set_level("INFO")
    with open_meteo(tmp_path) as free, open_meteo(tmp_path) as customers:
        free.customers = f"{scheme}://localhost:{customers.server_port}"
        assert reading(Forecasts(free.url + "?apikey=secret")) == Reading("rainy", 12.5)
    assert [call["apikey"] for call in customers.calls] == ["secret"]
    assert "secret" not in caplog.text


def test_endless_redirects_are_a_note_without_the_key(meteo, forecasts):
    meteo.customers = f"http://127.0.0.1:{meteo.server_port}"
    assert reading(forecasts) == "the weather is unknown: Open-Meteo cannot be reached"


def test_a_forecast_is_fetched_again_once_it_is_stale(meteo, monkeypatch):
    clock = [0]
    monkeypatch.setattr(weather, "monotonic", lambda: clock[0])
    monkeypatch.setattr(weather, "PATIENCE_S", 30)
    forecasts = Forecasts(meteo.url)
    reading(forecasts)
    meteo.hourly["weather_code"] = [0] * 24
    clock[0] = weather.FRESH_S - 1
    assert reading(forecasts).weather == "rainy"
    clock[0] = weather.FRESH_S + 1
    assert reading(forecasts).weather == "sunny"


def test_a_failure_is_tried_again_long_before_a_forecast_would_be(meteo, forecasts, monkeypatch):
    monkeypatch.setattr(weather, "RETRY_S", 0)
    meteo.fault = 503, "busy"
    assert "status 503" in reading(forecasts)
    meteo.fault = None
    until(lambda: isinstance(reading(forecasts), Reading))
    assert len(meteo.calls) == 2


def test_only_so_many_calls_may_wait_at_once(meteo, monkeypatch):
    monkeypatch.setattr(weather, "QUEUED", 1)
    forecasts = Forecasts(meteo.url)
    meteo.willing.clear()
    assert "in time" in reading(forecasts)
    assert "too many calls" in reading(forecasts, (10, 10))
    meteo.willing.set()
    until(lambda: isinstance(reading(forecasts, (10, 10)), Reading))
    assert len(meteo.calls) == 2


def test_the_nearest_hour_counts_across_midnight_and_the_date_line(meteo, forecasts):
    meteo.hourly["temperature_2m"] = list(range(24))
    time = NOON.replace(hour=23, minute=40).astimezone(timezone(timedelta(hours=-11)))
    assert reading(forecasts, (-89.99, -179.99), time).temperature == 0
    assert meteo.calls[0]["start_date"] == str(NOON.date() + timedelta(1))


@pytest.mark.parametrize(
    ("code", "celsius", "is_day", "word"),
    [
        (1, -5, 1, "sunny"),
        (0, 15, 0, "moderate"),
        (0, -5, 0, "cold"),
        (3, 15, 1, "cloudy"),
        (48, 0, 1, "foggy"),
        (57, 0, 1, "rainy"),
        (82, None, None, "rainy"),
        (86, -5, 1, "snowy"),
        (99, 25, 1, "stormy"),
    ],
)
def test_a_weather_code_becomes_a_word(meteo, forecasts, code, celsius, is_day, word):
    meteo.hourly = {"weather_code": [code] * 24, "temperature_2m": [celsius] * 24, "is_day": [is_day] * 24}
    assert reading(forecasts) == Reading(word, celsius)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((400, {"error": True, "reason": "secret is no key"}), "status 400"),
        ((503, "busy"), "status 503"),
        ((200, "<html>"), "no forecast"),
        ((200, {"hourly": dict.fromkeys(("time", "weather_code", "temperature_2m", "is_day"), ())}), "that hour"),
    ],
)
def test_a_failure_is_a_note_and_is_not_repeated_at_once(meteo, forecasts, fault, cause):
    meteo.fault = fault
    assert cause in reading(forecasts)
    assert "secret" not in reading(forecasts)
    assert len(meteo.calls) == 1


def test_at_the_limit_on_calls_no_other_cell_is_asked_for_either(meteo, forecasts):
    meteo.fault = 429, {"error": True, "reason": "Minutely API request limit exceeded."}
    assert "limit" in reading(forecasts)
    assert "limit" in reading(forecasts, (10, 10))
    assert len(meteo.calls) == 1


def test_a_server_that_is_gone_is_a_note(meteo, forecasts):
    meteo.shutdown()
    meteo.server_close()
    assert "cannot be reached" in reading(forecasts)


def test_a_slow_answer_is_not_waited_for_and_serves_a_later_request(meteo):
    forecasts = Forecasts(meteo.url)
    meteo.willing.clear()
    assert "in time" in reading(forecasts)
    meteo.willing.set()
    until(lambda: isinstance(reading(forecasts), Reading))
    assert len(meteo.calls) == 1


@pytest.mark.parametrize(("days", "covered"), [(-93, False), (-92, True), (15, True), (16, False)])
def test_a_day_beyond_the_forecast_is_not_asked_for(meteo, forecasts, days, covered):
    found = reading(forecasts, time=NOON + timedelta(days))
    assert (isinstance(found, Reading), len(meteo.calls)) == (covered, covered)


def test_a_request_is_looked_up_only_if_it_has_a_position_and_states_no_weather(meteo, forecasts, store):
    fields = {}, {"at": (1, 1), "weather": "snow"}, {"at": HERE}, {"at": HERE, "when": "2001-01-01"}
    briefings = brief(store, forecasts, [Request(user="ana", **each) for each in fields])
    assert [briefing.situation.weather for briefing in briefings] == [None, "snowy", "rainy", None]
    assert ([len(briefing.notes) for briefing in briefings], len(meteo.calls)) == ([0, 0, 0, 1], 1)


def test_a_visit_is_filled_in_only_where_it_is_silent(meteo, forecasts, store):
    load(store, places="id,lat,lon,private_to\nsydney,-33.87,151.21,\nnowhere,,,\nhome,10,10,bo\n")
    acts = [
        CheckIn(user="ana", place="sydney", time="2026-01-04T20:00Z", weather="sun"),
        CheckIn(user="ana", place="sydney", season="winter", daytime="noon", temperature=30),
        CheckIn(user="ana", place="nowhere"),
        CheckIn(user="ana", place="home"),
        Befriend(user="ana", friend="bo"),
    ]
    filled = [filling.columns for filling in fill(store, forecasts, acts)]
    assert filled == [{"season": "summer", "daytime": "morning"}, {"weather": "rainy"}, {}, {}, {}]
    assert len(meteo.calls) == 1
