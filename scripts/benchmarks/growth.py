"""Compares the city with one that has ten times the data."""

from dataclasses import astuple
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.report import heading, row
from benchmarks.society import CITY, Society, asking, median_after_write_ms, milliseconds, seconds
from waymoot.demo.town import Size

UNITS = {"`import`": "s", "From `up` to the end of the first tuning": "s", "One request, p50": "ms", "Memory": "MB"}
UNITS |= {"One request, right after a write": "ms"}


async def measure(folder: Path) -> None:
    small = await _figures(Society(folder / "city"), CITY)
    large = await _figures(Society(folder / "large"), Size(*(10 * count for count in astuple(CITY))))
    heading("Ten times the data")
    for (figure, unit), ours, theirs in zip(UNITS.items(), large, small, strict=True):
        row(figure, ours, unit, "the city", theirs)


async def _figures(society: Society, size: Size) -> list[float]:
    society.write_town(size)
    import_s, started = seconds(lambda: society.run("import", society.tables)), perf_counter()
    with society.up():
        tune_s = perf_counter() - started
        async with society.clients(1) as (client,):
            await client.catch_up(0)  # returns once everyone has loaded the new models
            figures = [
                import_s,
                tune_s,
                median(await milliseconds(asking(client), society.requests(300))),
                society.memory_mb(),
            ]
            return [*figures, await median_after_write_ms(client, society.requests(5))]
