"""Tiny towns for property tests."""

from datetime import datetime, timedelta

from hypothesis import strategies as st

from tests.support.data import evidence

USERS, PLACES = st.sampled_from(["ana", "bo", "cy", "di", "ed", "flo"]), st.sampled_from("abcdef")
PAIRS = st.lists(st.lists(USERS, min_size=2, max_size=2, unique=True).map(tuple), unique_by=frozenset, max_size=8)
TIMES = st.none() | st.integers(0, 20).map(lambda hours: datetime(2026, 1, 1) + timedelta(hours=hours))
AT = st.none() | st.just((0.01, 0))
LOCATED = st.tuples(PLACES, st.none(), st.sampled_from([0, 0.01, 2]), st.just(0), st.sampled_from([None, "x", "x;y"]))
ROWS = st.fixed_dictionaries(
    {
        "places": st.lists(LOCATED | st.tuples(PLACES), unique_by=lambda place: place[0]),
        "ratings": st.lists(
            st.tuples(USERS, PLACES, st.sampled_from([1, 3, 3.5, 5])), unique_by=lambda r: r[:2], max_size=20
        ),
        "checkins": st.lists(st.tuples(USERS, PLACES, TIMES), unique=True, max_size=25),
        "friends": PAIRS,
        "trust": PAIRS,
    }
)
TOWNS = ROWS.map(lambda rows: evidence(**rows))
