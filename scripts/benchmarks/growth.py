"""Compares the city with one that has ten times the data."""

from dataclasses import astuple
from pathlib import Path
from statistics import median

from benchmarks import writes
from benchmarks.report import heading, row
from benchmarks.society import CITY, Society, asking, milliseconds, the_city
from waymoot.demo.town import Size, generate

UNITS = {"`import`": "s", "From `up` to the end of the first tuning": "s", "One request, p50": "ms", "Memory": "MB"}


async def measure(folder: Path) -> None:
    city, tenfold = the_city(folder), Society(folder / "tenfold")
    tenfold.load(generate(Size(*(10 * count for count in astuple(CITY)))))
    heading("Ten times the data")
    small, large = await _figures(city, ", in the city"), await _figures(tenfold, ", in ten times the city")
    for (figure, unit), ours, theirs in zip(UNITS.items(), large, small, strict=True):
        row(figure, ours, unit, "the city", theirs)


async def _figures(society: Society, label: str) -> list[float]:
    """The figures of `UNITS`. Those after a write are printed, as each is compared with the society's own usual."""
    with society.up():
        await society.settle()
        async with society.clients(1) as (client,):
            request_ms = median(await milliseconds(asking(client), society.requests(300)))
        memory_mb = society.memory_mb()
        await writes.compare_with_usual(society, label=label)
    return [society.import_s, society.first_up_s, request_ms, memory_mb]
