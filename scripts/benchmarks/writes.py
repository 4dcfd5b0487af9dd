"""Times the answer that comes at once after a write, in turns with the usual answer. All have a position."""

from collections.abc import Awaitable, Callable, Mapping
from statistics import median
from time import perf_counter

from benchmarks.api import Api, api_of
from benchmarks.report import count, row
from benchmarks.society import Society, Spot, milliseconds

Write = Callable[[Api, Spot], Awaitable[None]]
WRITES: dict[str, Write] = {
    "a rating": Api.rate,
    "a new user's first rating": Api.rate_as_new_user,
    "a place's edit": Api.rename,
}
TURNS, USUAL_PER_TURN, WRITES_PER_TURN = 10, 30, 10


async def compare_with_usual(society: Society, writes: Mapping[str, Write] = WRITES, label: str = "") -> None:
    """Print the median answer after each kind of write. The write itself is not timed.

    Whoever asks stands at the place that was written to. It is never the new user, whose answer would be cheaper.
    """
    usual, after = list[float](), {name: list[float]() for name in writes}
    lacking = 0
    async with api_of(society) as api:
        for _ in range(TURNS):
            await society.settle()
            usual += await milliseconds(api.ask, [society.spot().request for _ in range(USUAL_PER_TURN)])
            for name, write in writes.items():
                for _ in range(WRITES_PER_TURN):
                    await write(api, spot := society.spot())
                    started = perf_counter()
                    lacking += bool((await api.answer(spot.request)).missing)
                    after[name].append(1000 * (perf_counter() - started))
    for name, times in after.items():
        row(f"The answer after {name}{label}", median(times), "ms", "the usual", median(usual))
    count(f"Answers after a write that lack a voter{label}", lacking, sum(map(len, after.values())))
