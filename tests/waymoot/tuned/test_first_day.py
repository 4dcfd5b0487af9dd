"""Common sense and taste in an invented town that has next to no ratings."""

from datetime import datetime
from itertools import product

import numpy as np
import pytest
from pytest import approx

from tests.support.data import evidence, explained, query, society_of
from waymoot.evidence.fame import fame
from waymoot.tuned.likeness import Likeness
from waymoot.tuned.profile import Profile

AT, DAY = (51.5, 0.0), "2026-07-08T"
KINDS = [
    "restaurant;sushi",
    "restaurant;pizza",
    "restaurant",
    "pub",
    "bar",
    "cafe",
    "park",
    "museum",
    "memorial;plaque",
]
PLACES = [
    {"id": f"{kind.split(';')[-1]}{n}", "name": f"{kind.split(';')[-1].title()} {n}", "categories": kind}
    | {"lat": AT[0] + (n * len(KINDS) + at) / 20_000, "lon": AT[1]}
    for n, (at, kind) in product(range(14), enumerate(KINDS))
]


def ask(places=(), tuned=False, user="ana", when="12:30", rows=None, **fields):
    society = society_of(evidence([*PLACES, *places], **rows or {}), tuned)
    return explained(society, **{"user": user, "at": AT, "when": when and DAY + when} | fields)


def kinds(answer):
    return [place.categories[-1] for place in answer.places]


def test_breakfast_in_the_morning_bars_at_night_and_no_park_in_a_storm():
    assert kinds(ask(when="07:30"))[0] == "cafe"
    assert sum(kind in ("pub", "bar") for kind in kinds(ask(when="00:30"))) >= 9
    assert "park" in kinds(ask(when="15:00", weather="sunny"))[:2]
    assert not {"park", "plaque"} & set(kinds(ask(when="15:00", weather="stormy", k=40)))


def test_a_place_known_to_be_open_comes_before_nearer_ones_that_probably_are_not():
    grill = {"id": "grill", "categories": "restaurant", "lat": AT[0] + 0.015, "lon": AT[1], "opening_hours": "24/7"}
    first, second, *_ = ask([grill], when="04:30").places
    assert (first.id, first.open, second.open) == ("grill", "yes", "unknown")
    assert "hours are unknown" in second.reasons[-1].text


@pytest.mark.parametrize("renown", [{"prominence": 0.9}, {"attributes": '{"wikidata": "Q1", "wikipedia": "en:A"}'}])
def test_a_famous_sight_comes_before_a_plaque_and_before_its_like(renown):
    famous = {"id": "famous", "categories": "museum", "lat": AT[0] + 0.004, "lon": AT[1]} | renown
    assert ask([famous], at=None, when=None).places[0].id == "famous"
    sights = ask([famous], text="things to see")
    assert "famous" in [place.id for place in sights.places[:3]]
    assert "plaque" not in kinds(sights) + kinds(ask())


def test_prominence_has_no_unit_and_gives_way_to_visits():
    nothing, public = np.zeros(3), np.zeros(3, dtype=bool)
    scores = np.array([1.0, 20, np.nan])
    assert (
        fame(scores, nothing, public) == approx(fame(1000 * scores, nothing, public)) == [np.log(2) / np.log(21), 1, 0]
    )
    famous = {"id": "famous", "categories": "museum", "prominence": 5}
    visits = {"checkins": [(f"u{number}", "museum9") for number in range(60)]}
    assert [place.id for place in ask([famous], at=None, when=None, rows=visits).places[:2]] == ["museum9", "famous"]


@pytest.mark.parametrize(("hour", "first"), [(20, "cafe"), (7, "pub")])
def test_check_ins_overrule_the_table(hour, first):
    """Where people go to pubs at dawn and to cafés at dusk, that also holds for those that nobody has been to."""
    times = {"pub": datetime(2026, 3, 1, hour, 30), "cafe": datetime(2026, 3, 1, 27 - hour, 30)}
    visits = [(f"{kind} fan {n}", f"{kind}{4 + n % 10}", time) for n in range(200) for kind, time in times.items()]
    assert kinds(ask(tuned=True, when="07:30", candidates=["pub1", "cafe1"], rows={"checkins": visits}))[0] == first


@pytest.mark.parametrize("tuned", [False, True])
@pytest.mark.parametrize("where", [{}, {"at": None, "when": None}])
def test_three_sushi_ratings_bring_sushi_and_the_reason_says_so(tuned, where):
    answer = ask(tuned=tuned, rows={"ratings": [("ana", f"sushi{n}", 5) for n in (11, 12, 13)]}, **where)
    assert kinds(answer)[:2] == ["sushi"] * 2
    assert answer.places[0].reasons[0].text == "a sushi place, like Sushi 13"


def test_ten_bad_pubs_sink_pubs_and_no_other_bar():
    answer = ask(when="23:00", rows={"ratings": [("ana", f"pub{n}", 1) for n in range(4, 14)]})
    assert "pub" in kinds(ask(when="23:00"))[:2]
    assert "pub" not in kinds(answer)
    assert "bar" in kinds(answer)


@pytest.mark.parametrize("tuned", [False, True])
def test_a_stated_taste_works_before_any_visit_and_the_narrower_one_holds(tuned):
    answer = ask(tuned=tuned, rows={"tastes": [("ana", "Sushi Bars", True), ("ana", "restaurant", False)]})
    assert kinds(answer)[:3] == ["sushi"] * 3
    assert not {"pizza", "restaurant"} & set(kinds(answer))
    assert answer.places[0].reasons[0].text == "Sushi Bars, which you said you like"


def test_likeness_is_a_cosine_in_which_rare_categories_count_for_more():
    cells = {"a": "x;y", "b": "x", "c": "y", "d": "y"}
    known = evidence([{"id": id_, "categories": cell} for id_, cell in cells.items()], ratings=[("ana", "a", 5)])
    x, y = np.log(5 / 2), np.log(5 / 3)
    assert Likeness(Profile(query(known))).of(np.arange(1, 3)) == approx(np.array([x, y]) / np.hypot(x, y) / 2)
