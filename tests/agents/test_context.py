"""ContextAg with the weather, through a real Prosody."""

from dataclasses import replace

from ontology.recommendation import Request
from ontology.records import CheckIn, Rate
from waymoot.store.mirror import Mirror
from waymoot.world import weather

PLACES = "id,lat,lon,outdoor,opening_hours\nbeach,10,10,yes,\nhall,10,10.001,no,\nshut,10,10,no,off\n"


async def online(stage, meteo):
    settings = stage.home.settings.model_copy(update={"online": True, "weather_url": meteo.url, "method": "tuned"})
    stage.home = replace(stage.home, settings=settings)
    stage.load(places=PLACES)
    return await stage.start_agents("ContextAg")


async def test_the_weather_shapes_an_answer_and_is_recorded_with_a_visit(stage, meteo, monkeypatch):
    monkeypatch.setattr(weather, "PATIENCE_S", 30)
    client = await online(stage, meteo)
    receipt = await client.record(CheckIn(user="bo", place="hall"))
    (row,) = Mirror(stage.store).latest().rows["checkins"].to_dict("records")
    assert (receipt.filled["weather"], receipt.filled["temperature"], len(receipt.filled)) == ("rainy", 12.5, 4)
    assert receipt.filled.items() <= row.items()
    assert (await client.record(Rate(user="bo", place="hall", rating=4))).filled == receipt.filled

    answer = await client.ask(Request(user="ana", at=(10, 10)))
    assert ([place.id for place in answer.places], answer.situation.weather) == (["hall", "beach"], "rainy")
    assert [reason.text for reason in answer.places[0].reasons] == ["110 m away", "indoors, and it is rainy"]


async def test_a_silent_weather_service_costs_the_weather_and_nothing_else(stage, meteo):
    meteo.willing.clear()
    client = await online(stage, meteo)
    answer = await client.ask(Request(user="ana", at=(10, 10)))
    assert ([place.id for place in answer.places], answer.situation.weather) == (["beach", "hall"], None)
    assert "the weather is unknown: Open-Meteo did not answer in time" in answer.notes
    receipt = await client.record(CheckIn(user="bo", place="hall"))
    assert (receipt.note[:32], set(receipt.filled)) == ("done, but the weather is unknown", {"season", "daytime"})


async def test_without_contextag_closed_places_are_still_left_out(stage):
    stage.load(places=PLACES)
    answer = await (await stage.start_agents()).ask(Request(user="ana", at=(10, 10)))
    assert [place.id for place in answer.places] == ["beach", "hall"]
