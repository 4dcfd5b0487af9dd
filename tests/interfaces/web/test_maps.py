"""What panning the map loads."""

import asyncio

import numpy as np

from tests.support.data import public_data
from tests.support.osm import import_town


async def loaded(http, lat, lon, zoom):
    """The bytes for a screen of 1,920 by 1,080 pixels, with the margin that the page adds."""
    across = 1.4 * 960 * 360 / 256 / 2**zoom
    down = across * 9 / 16 * np.cos(np.radians(lat))
    box = {"south": lat - down, "north": lat + down, "west": lon - across, "east": lon + across}
    replies = await http.get("/api/map", params=box), await http.get("/api/basemap", params=box | {"zoom": zoom})
    return sum(len(reply.raise_for_status().content) for reply in replies)


async def test_no_view_of_andorra_loads_500_kb(stage):
    await asyncio.to_thread(import_town, stage.store, public_data("towns") / "andorra.osm.pbf")
    http = await stage.web()
    sizes = [await loaded(http, *at, zoom) for zoom in range(6, 20) for at in ((42.5075, 1.5218), (42.56, 1.6))]
    assert 100_000 < max(sizes) < 500_000


async def test_however_many_places_are_in_view_their_part_of_it_is_under_200_kb(stage):
    spots = np.random.default_rng(0).uniform(0, 0.01, (5000, 2))
    rows = "\n".join(f"node/{10**10 + n},{'長' * 200},{lat},{lon},restaurant" for n, (lat, lon) in enumerate(spots))
    stage.load(places=f"id,name,lat,lon,categories\n{rows}")
    assert 100_000 < await loaded(await stage.web(), 0.005, 0.005, 15) < 200_000
