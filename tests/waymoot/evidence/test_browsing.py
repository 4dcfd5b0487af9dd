from random import Random

import numpy as np
import pytest

from ontology.records import Befriend, Listing, Rate, Trust
from ontology.tables import USER_COLUMNS
from tests.support.data import evidence, load
from waymoot.evidence import browsing
from waymoot.evidence.browsing import WORLD, PlaceSearch, folded
from waymoot.evidence.trigrams import TrigramIndex
from waymoot.store import mirror as mirrors
from waymoot.store.mirror import Mirror, whole_store
from waymoot.store.recording import forget, record

PLACES = "id,name,lat,lon,categories\nb,Café Été,10,10,cafe\nd,Straße 1,11,179.5,bar;Cafe\nf,寿司,,,\nkept,,10,10,"


@pytest.fixture
def mirror(store, monkeypatch):
    """One that follows writes by its overlay, as that of a large store does."""
    monkeypatch.setattr(mirrors, "SMALL", 0)
    load(store, places=PLACES, ratings="user,place,rating\nBo,b,5\ndi,d,4", trust="user,trusts\nBo,fay")
    return Mirror(store)


def test_a_map_of_a_large_catalogue_gets_a_bounded_spread_with_the_most_visited_first():
    city = [(f"p{n:04}", None, 10 + n / 1e6, 10) for n in range(3000)]
    known = evidence([*city, ("village", None, 50, 50)], checkins=[("bo", "p2999")])
    drawn = known.places.named(browsing.spread_over_map(known, np.arange(3001), 100)).tolist()
    assert (len(drawn), drawn[:2]) == (100, ["p2999", "village"])


@pytest.mark.parametrize("count", [0, 1, 200])
def test_the_index_leaves_out_no_text_that_has_the_words(count):
    random = Random(count)
    texts = ["".join(random.choices("abé寿 ", k=random.randint(1, 8))) for _ in range(count)]
    index = TrigramIndex(texts)
    for _ in range(300):
        words = ["".join(random.choices("abé寿z", k=random.randint(0, 3))) for _ in range(random.randint(0, 2))]
        having = [number for number, text in enumerate(texts) if all(word in text for word in words)]
        assert [number for number in index.candidates(words) if number in having] == having


def test_the_index_leaves_out_texts_without_the_rarest_word():
    index = TrigramIndex(["old cafe", "new cafe", "old mill", "old inn"])
    assert [index.candidates(words).tolist() for words in (["old", "mill"], ["w"], ["zoo"])] == [[2], [1], []]


def test_a_search_of_places_finds_after_each_write_what_reading_every_row_would(store, mirror):
    random = Random(0)

    def matches(row, search, user):
        text = folded(f"{row.id} {row.name or ''} {row.categories or ''}")
        return (
            all(word in text for word in folded(search.text).split())
            and (search.box == WORLD or row.lon > 179)
            and (not search.category or "cafe" in (row.categories or "").lower())
            and (not search.ids or row.id in search.ids)
            and (user is None or row.private_to in (None, user))
        )

    for step in range(40):
        particulars = {
            "name": random.choice([None, "Été", "Strasse"]),
            "categories": random.sample(["CAFE", "zoo"], random.randint(0, 2)),
            "private_to": random.choice([None, None, "Bo", "di"]),
            **random.choice([{}, {"lat": 10, "lon": 10}, {"lat": 10, "lon": 179.9}]),
        }
        record(store, Listing(id=random.choice("abcdefg"), particulars=particulars, remove=step % 4 == 3), True)
        known, table = mirror.latest(), whole_store(store)["places"].sort_values("id")
        for _ in range(20):
            search = PlaceSearch(
                random.choice(["", "", "ete", "ß a", "寿", "CAF zoo"]),
                random.choice([WORLD, WORLD, (0, 179, 20, -179)]),
                random.choice([None, None, "Café"]),
                random.choice([None, None, ["g", "a", "b", "b", "none"]]),
            )
            user, after = random.choice([None, "Bo"]), random.choice([None, "b", "cc"])
            found = [known.places.ids[place] for place in browsing.places(known, search, user, after, 3)]
            rows = (row for row in table.itertuples() if row.id > (after or "") and matches(row, search, user))
            assert found == [row.id for row in rows][:3]
        if step % 15 == 14:
            mirror.compact()


def test_a_user_is_found_and_counted_for_just_as_long_as_a_row_names_them(store, mirror):
    random = Random(0)
    for step in range(60):
        (user, other), remove = random.sample(["al", "Bo", "cab", "di", "fay"], 2), random.random() < 0.5
        writes = [
            Rate(user=user, place="b", rating=3, remove=remove),
            Trust(user=user, trusts=other, remove=remove),
            Befriend(user=user, friend=other, pending=True, remove=remove),
        ]
        forget(store, user) if step % 4 == 3 else record(store, random.choice(writes), True)
        known, tables = mirror.latest(), whole_store(store)
        named = sorted({id_ for table, columns in USER_COLUMNS.items() for of in columns for id_ in tables[table][of]})
        assert (browsing.users(known, "", None, 9), browsing.user_count(known)) == (named, len(named))
        assert browsing.users(known, "B", "Bo", 9) == [id_ for id_ in named if id_ == "cab"]
        if step % 25 == 24:
            mirror.compact()
