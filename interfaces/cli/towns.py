"""What `import` does with a town's file, and says about it."""

from math import dist
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from interfaces.cli.terminal import progress_bar, say
from ontology.errors import WaymootError
from waymoot.settings import Settings

if TYPE_CHECKING:
    from waymoot.tables.hints import Hints
    from waymoot.towns.extract import Extract

NAMED = 8


def read_towns(
    files: list[Path], town: str | None, hints: "Hints", everything: bool, settings: Settings
) -> "list[Extract]":
    """Read the files, and download the town. Raises if any has no place."""
    from waymoot.towns.formats import read_town

    with progress_bar("Reading"):
        extracts = [read_town(file, hints, everything) for file in files]
        if town:
            from waymoot.towns.download import download_town

            extracts.append(download_town(town, settings, everything, say))
    for extract in extracts:
        if not extract.places:
            raise WaymootError("\n".join([f"{extract.name} has no place to import", *_left_out(extract)]))
    return extracts


def describe(extract: "Extract", edited: int, vanished: int) -> None:
    """Say what was kept and what was not, and whose data it is."""
    counts = {
        "closed for good, and hidden": sum(place.hidden for place in extract.places),
        "mapped twice, and merged": extract.merged,
        "no longer there, and hidden": vanished,
        "edited or removed here, and left so": edited,
        "streets, waters and parks for the map": extract.shapes.count if extract.shapes else 0,
    }
    places = "1 place" if len(extract.places) == 1 else f"{len(extract.places):,} places"
    say(f"{extract.name}: {places}" + ("." if extract.everything else " to go out to."))
    for line in [*(f"{what.capitalize()}: {count:,}." for what, count in counts.items() if count), *_left_out(extract)]:
        say(f"  {line}")
    say(f"  Data: {extract.credit}. Show that wherever you show the places.")


def first_question(extract: "Extract") -> str:
    """A command that asks from the place nearest to the middle of the town."""
    spots = [(place.lat or 0, place.lon or 0) for place in extract.places]
    middle = tuple(map(median, zip(*spots, strict=True)))
    lat, lon = min(spots, key=lambda spot: dist(spot, middle))
    return f'waymoot ask --at {lat:.4f},{lon:.4f} --text "things to see"'


def _left_out(extract: "Extract") -> list[str]:
    from waymoot.towns.extract import NO_NAME, NO_POSITION

    kinds = extract.left_out.copy()
    lines = [f"Left out, {why}: {count:,}." for why in (NO_NAME, NO_POSITION) if (count := kinds.pop(why, 0))]
    if kinds:
        most = ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common(NAMED)) + ", ..." * (
            len(kinds) > NAMED
        )
        lines.append(f"Left out, as people do not go out to them: {kinds.total():,} ({most}). --all keeps named ones.")
    return lines
