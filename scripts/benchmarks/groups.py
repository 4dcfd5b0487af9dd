"""Groups in the city: one at a time beside lone requests, and twenty at once."""

import asyncio
from pathlib import Path
from random import Random
from statistics import fmean, median

from benchmarks.report import count, heading, row
from benchmarks.society import asking, milliseconds, the_city
from ontology.recommendation import Answer, GroupResult, Request

TURNS, AT_ONCE = 60, 20


async def measure(folder: Path) -> None:
    city, random = the_city(folder), Random(0)

    def group(size: int) -> Request:
        """Strangers, who have less in common than friends, and so negotiate for longer."""
        return city.spot().request.model_copy(update={"with_": random.sample(city.users, size - 1)})

    with city.up():
        await city.settle()
        heading("Groups in the city, with positions")
        async with city.clients(AT_ONCE) as clients:
            ask, lone, results = asking(clients[0]), list[float](), dict[int, list[GroupResult | None]]()
            times: dict[int, list[float]] = {2: [], 4: [], 8: []}

            async def ask_for_group(request: Request) -> None:
                results.setdefault(len(request.members), []).append((await ask(request)).group)

            for _ in range(TURNS):
                lone += await milliseconds(ask, [city.spot().request])
                for size, taken in times.items():
                    taken += await milliseconds(ask_for_group, [group(size)])
            for size, taken in times.items():
                rounds = fmean(result.rounds for result in results[size] if result)
                row(f"A group of {size}, in {rounds:.1f} rounds", median(taken), "ms", "a lone request", median(lone))
            crowd = await asyncio.gather(*(client.ask_all([group(4)]) for client in clients))
            whole = [each for (each,) in crowd if isinstance(each, Answer) and each.group and not each.missing]
            heard = sum(not each.group.absent for each in whole if each.group)
            count("Groups of 4, asked at once, that had every voter and delegate", heard, AT_ONCE)
