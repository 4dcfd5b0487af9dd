import numpy as np

from tests.support.data import evidence
from waymoot.evidence import browsing


def test_a_map_of_a_large_catalogue_gets_a_bounded_spread_with_the_most_visited_first():
    city = [(f"p{n:04}", None, 10 + n / 1e6, 10) for n in range(3000)]
    known = evidence([*city, ("village", None, 50, 50)], checkins=[("bo", "p2999")])
    drawn = known.places.named(browsing.spread_over_map(known, np.ones(3001, dtype=bool), 100)).tolist()
    assert (len(drawn), drawn[:2]) == (100, ["p2999", "village"])
