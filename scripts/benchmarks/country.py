"""Compares a country of a hundred towns with ten of them. Only those ten have people, so both tune quickly."""

from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks import writes
from benchmarks.api import Api, api_of
from benchmarks.report import heading, row
from benchmarks.society import Society, milliseconds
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
    people = {name: pd.concat(town[name] for town in towns[:INHABITED]) for name in USER_COLUMNS}
    for society, listed in ((region, towns[:INHABITED]), (country, towns)):
        society.load(people | {"places": pd.concat(town["places"] for town in listed)})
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
