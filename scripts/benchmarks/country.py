"""Compares a country of a hundred towns with ten of them. Only those ten have people, so both tune quickly."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from string import ascii_lowercase

import pandas as pd

from benchmarks import writes
from benchmarks.api import Api, api_of
from benchmarks.report import heading, row
from benchmarks.society import Society, milliseconds
from ontology.recommendation import Request
from ontology.tables import USER_COLUMNS
from waymoot.demo.town import Size, generate
from waymoot.tables import Tables

TOWN = Size(users=200, places=3000, ratings=6000, checkins=2000)
INHABITED, TOWNS = 10, 100
APART = 0.6
"""Degrees from one town to the next: some 60 km, where a town is 12 km across."""
TURNS, REQUESTS_PER_TURN = 10, 50


async def measure(folder: Path) -> None:
    towns = [_town(number) for number in range(TOWNS)]
    region, country = Society(folder / "region"), Society(folder / "country")
    people = {name: pd.concat(town[name] for town in towns[:INHABITED]) for name in towns[0] if name != "places"}
    region.load(people | {"places": pd.concat(town["places"] for town in towns[:INHABITED])})
    country.load(people | {"places": (places := _as_mapped(pd.concat(town["places"] for town in towns)))})
    few = f"{INHABITED * TOWN.places:,} places"
    with country.up():
        with region.up():
            heading(
                f"{TOWNS * TOWN.places:,} places in equal towns; the same {len(people['ratings']):,} ratings in both"
            )
            ours, theirs = await _take_turns(country, region)
            row("A request with a position", ours, "ms", few, theirs)
            row("`import`", country.import_s, "s", few, region.import_s)
            row("From `up` to the end of the first tuning", country.first_up_s, "s", few, region.first_up_s)
            row("Memory", country.memory_mb(), "MB", few, region.memory_mb())
        await _compare_words(country, dict(zip(places["id"], places["name"], strict=True)))
        await writes.compare_with_usual(country, {"renaming a place": Api.rename})


async def _take_turns(country: Society, region: Society) -> tuple[float, float]:
    """The median answer of each, in milliseconds, to the same requests."""
    ours, theirs = [], []
    async with api_of(country) as large, api_of(region) as small:
        await country.settle()
        await region.settle()
        for _ in range(TURNS):
            requests = [region.spot().request for _ in range(REQUESTS_PER_TURN)]
            ours += await milliseconds(large.ask, requests)
            theirs += await milliseconds(small.ask, requests)
    return median(ours), median(theirs)


async def _compare_words(country: Society, names: dict[str, str]) -> None:
    """Each way of asking, in turns with the same request without it."""
    ways: dict[str, Callable[[str], dict[str, object]]] = {
        "the usual": lambda _: {},
        "`where`": lambda _: {"where": {"wheelchair": ["yes"]}},
        '"vegan lunch"': lambda _: {"text": "vegan lunch"},
        '"wheelchair accessible musuem"': lambda _: {"text": "wheelchair accessible musuem"},
        "a name with a typo": lambda name: {"text": name[:-2] + name[-1]},
    }
    times, first = {way: list[float]() for way in ways}, 0.0
    async with api_of(country) as api:
        for _ in range(TURNS):
            spots = [country.spot() for _ in range(REQUESTS_PER_TURN // 2)]
            for way, fields in ways.items():
                requests = [spot.request.model_copy(update=fields(names[spot.place])) for spot in spots]
                times[way] += await milliseconds(partial(_answered, api), requests)
                first = max(first, times[way][0])
    usual = median(times.pop("the usual"))
    for way, measured in times.items():
        row(f"A request with {way}", median(measured), "ms", "the usual", usual)
    row("The slowest first request of those", first, "ms")


async def _answered(api: Api, request: Request) -> None:
    """A name has few places, so the list may be short."""
    if (answer := await api.answer(request)).missing or not answer.places:
        raise RuntimeError(f"no answer, or not every voter's: {answer.notes}, {answer.missing}")


def _as_mapped(places: pd.DataFrame) -> pd.DataFrame:
    """The places with names that all differ, and with about as many attributes as OpenStreetMap gives."""
    random = Random(0)
    words = ["".join(random.choices(ascii_lowercase, k=7)) for _ in range(len(places))]
    tags = (
        {"addr:street": f"{word[:3]} street", "addr:housenumber": str(random.randrange(200)), "addr:city": word[0]}
        | {"website": f"https://{word}.example", "phone": str(random.randrange(10**9)), "name:fr": f"Chez {word}"}
        | {key: random.choice(["yes", "no"]) for key in random.sample(["wheelchair", "diet:vegan", "takeaway"], 2)}
        for word in words
    )
    return places.assign(name=places["name"] + [f" {word}" for word in words], attributes=list(map(json.dumps, tags)))


def _town(number: int) -> Tables:
    """A town with ids of its own, at its point of a grid."""
    tables = generate(TOWN, seed=number)
    for name, table in tables.items():
        for column in table.columns.intersection(["id", "place", *USER_COLUMNS.get(name, ())]):
            table[column] += f"-{number}"
    south, east = divmod(number, 10)
    tables["places"]["lat"] -= APART * south
    tables["places"]["lon"] += APART * east
    return tables
