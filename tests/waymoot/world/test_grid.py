"""The spatial index, against measuring every position."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from waymoot.world.geo import on_globe
from waymoot.world.grid import Grid, box_around, in_box

RANDOM = np.random.default_rng(0)
LAT = np.append(RANDOM.uniform(-90, 90, 3000), [90, -90, 0, 0, 10, np.nan])
LON = np.append(RANDOM.uniform(-180, 180, 3000), [0, 0, 180, -180, 179.999, np.nan])
GRID = Grid(LAT, LON)
LATITUDES, LONGITUDES = st.floats(-90, 90) | st.sampled_from([0, 10, 90]), st.floats(-180, 180) | st.just(-180)


@given(LATITUDES, LONGITUDES, st.sampled_from([0, 1, 30, 500, 3000, 9000, 20_000]))
def test_it_finds_every_position_within_a_distance(lat, lon, km):
    within = np.linalg.norm(on_globe(LAT, LON) - on_globe(np.array([lat]), np.array([lon])), axis=1) <= km
    assert set(within.nonzero()[0]) <= set(GRID.around(box_around((lat, lon), km)))


@given(LATITUDES, st.floats(-400, 400), LATITUDES, st.floats(-400, 400))
def test_it_finds_every_position_in_a_box_and_few_others(south, west, north, east):
    box = south, west, north, east
    inside, found = set(in_box(box, LAT, LON).nonzero()[0]), set(GRID.around(box))
    assert inside <= found
    assert len(found - inside) < 10
