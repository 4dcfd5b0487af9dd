"""From photos that have been read to rows in the store."""

from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.content import Problem
from ontology.errors import WaymootError
from ontology.recommendation import Request, Situation
from ontology.records import CheckIn, Rate
from tests.support.data import load, new_store
from tests.support.photos import ROME, north_of
from waymoot.clustering.features import place_features
from waymoot.evidence.eligibility import eligible
from waymoot.photos.checkins import check_in
from waymoot.photos.exif import Photo
from waymoot.photos.labels import labels_of
from waymoot.store.mirror import Mirror, read_tables
from waymoot.store.recording import forget, record

PLACES = "id,lat,lon\n" + "".join(
    f"{name},{north_of(ROME, metres)[0]},{ROME[1]}\n" for name, metres in {"cafe": 0, "shop": 100, "park": 2000}.items()
)


def shot(clock="12:00", metres=0, at=ROME, sound=True, **classes):
    return Photo(Path(), north_of(at, metres), datetime.fromisoformat(f"2026-07-04T{clock}+02:00"), sound, classes)


def take(store, *photos, user="ana"):
    return check_in(store, list(photos), user, within_km=0.15)[0]


def rows(store, table="checkins"):
    with store.reading() as connection:
        return read_tables(connection)[table]


def visits(store):
    """Places and times on Rome's summer clock."""
    return [(row.place, f"{row.time.hour + 2}:{row.time.minute:02}") for row in rows(store).itertuples()]


@pytest.fixture
def town(store):
    load(store, places=PLACES)
    return store


def test_a_burst_is_one_visit_at_the_nearest_place_and_a_pause_or_a_walk_ends_it(town):
    take(town, shot("12:50", 20), shot("12:00", -30), shot("13:40"), shot("13:50", 90), shot("18:00", 95))
    assert visits(town) == [("cafe", "12:00"), ("shop", "13:50"), ("shop", "18:00")]
    assert rows(town)["count"].tolist() == [1, 1, 1]


def test_gps_that_wanders_to_the_neighbour_makes_no_second_visit(town):
    take(town, shot("12:00", 55), shot("12:01", 40), shot("12:02", 30))
    assert visits(town) == [("cafe", "12:00")]


def test_stepping_out_and_back_within_the_hour_is_one_visit(town):
    plan = take(town, shot("12:00"), shot("12:10", 100), shot("12:20"))
    assert [(visit.place.id, len(visit.photos)) for visit in plan.visits] == [("cafe", 2), ("shop", 1)]


@pytest.mark.parametrize(("place", "at"), [((-16.8, 179.9996), (-16.8, -179.9996)), ((89.9995, 0), (89.9995, 180))])
def test_the_nearest_place_may_lie_across_the_antimeridian_or_the_pole(store, place, at):
    load(store, places=f"id,lat,lon\nacross,{place[0]},{place[1]}\nbeside,{at[0] - 0.0012},{at[1]}\nnowhere,,")
    take(store, shot(at=at))
    assert visits(store) == [("across", "12:00")]


def test_far_photos_make_one_place_that_no_other_user_shares(town, tmp_path):
    far = [shot("12:00", 5000), shot("18:00", 5040)]
    [anas], [bos] = take(town, *far).new_places, take(town, *far, user="bo").new_places
    assert visits(town) == [(place.id, clock) for place in (anas, bos) for clock in ("12:00", "18:00")]
    assert dict(rows(town, "places").dropna(subset="private_to")[["id", "private_to"]].values) == {
        anas.id: "ana",
        bos.id: "bo",
    }
    assert "ana" not in anas.id + anas.name
    assert take(new_store(tmp_path / "another"), *far).new_places == [anas]
    forget(town, "ana")
    assert anas.id not in {*rows(town, "places")["id"], *rows(town)["place"]}


def test_a_private_place_hides_none_of_the_places_that_only_rows_mention(store):
    load(store, ratings="user,place,rating\nbo,inn,5")
    [private] = take(store, shot()).new_places
    known = Mirror(store).latest()

    def offered(user):
        return set(known.places.named(eligible(known, Request(user=user, revisit=True), Situation()).nonzero()[0]))

    assert (offered("ana"), offered("cy")) == ({"inn", private.id}, {"inn"})
    assert not isinstance(record(store, CheckIn(user="cy", place="inn"), by_operator=False), Problem)
    assert isinstance(record(store, CheckIn(user="cy", place=private.id), by_operator=False), Problem)
    assert load(store, ratings="user,place,rating\nbo,inn,4").offers_unlisted


@given(st.lists(st.tuples(st.integers(0, 179), st.integers(-400, 600)), min_size=1, max_size=12))
def test_a_second_run_changes_nothing(tmp_path_factory, walk):
    store = new_store(tmp_path_factory.mktemp("store"))
    load(store, places=PLACES)
    photos = [shot(f"{12 + minute // 60}:{minute % 60:02}", metres) for minute, metres in walk]
    assert sum(len(visit.photos) for visit in take(store, *photos).visits) == len(photos)
    version = store.version()
    assert not take(store, *reversed(photos)).tables()
    assert store.version() == version


@pytest.mark.parametrize("metres", [0, 5000])
def test_photos_added_to_either_end_of_a_burst_do_not_double_its_visit(town, metres):
    take(town, shot("12:00", metres))
    before = visits(town)
    take(town, *(shot(clock, metres + 9 - n) for n, clock in enumerate(["10:20", "11:10", "12:00", "12:50", "13:40"])))
    take(town, shot("11:45", metres - 10))
    assert visits(town) == before


def test_a_place_that_is_listed_later_takes_new_visits_but_doubles_no_old_one(store):
    [private] = take(store, shot("12:00", 20)).new_places
    load(store, places=PLACES)
    take(store, shot("12:00", 20), shot("18:00", 20))
    assert visits(store) == [(private.id, "12:00"), ("cafe", "18:00")]


def test_a_private_place_that_an_import_dropped_comes_back(town):
    made = take(town, shot(metres=5000)).new_places
    load(town, replace=True, places=PLACES.replace("lon", "lon,private_to", 1))
    assert take(town, shot(metres=5000)).new_places == made
    assert len(visits(town)) == 1


def test_a_model_fills_in_gaps_and_never_what_a_person_recorded(town):
    load(town, checkins="user,place,time,count,weather,mood\nana,cafe,2026-07-04T12:20,2,cloudy,happy")
    take(town, shot("12:00"), shot("15:00", 2000))
    take(town, shot("12:00", weather="rain"), shot("15:00", 2000, weather="rain"))
    plan = take(
        town, shot("12:00", weather="rain", daylight="day"), shot("15:00", 2000, weather="shine", daylight="day")
    )
    assert [visit.status for visit in plan.visits] == ["filled in", "filled in"]
    assert rows(town)[["count", "weather", "mood", "daytime", "model_labelled"]].to_numpy(na_value=None).tolist() == [
        [2, "cloudy", "happy", "noon", "daytime"],
        [1, "rainy", None, "afternoon", "weather;daytime"],
    ]


def test_labels_reach_the_features_of_places(town):
    take(town, shot("12:00", weather="shine"), shot("13:00", 2000, sound=False, weather="rain", daylight="night"))
    known = Mirror(town).latest()
    features = place_features(known, known.places.find(["cafe", "park"]))
    assert features[["weather", "daytime"]].values.tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("photos", "labels"),
    [
        ([shot(weather="Shine", traffic="high")], {"weather": "sunny", "traffic": "heavy"}),
        ([shot(weather="sunrise", crowd="heavy")], {}),
        ([shot(weather="rain"), shot(), shot()], {"weather": "rainy"}),
        ([shot(weather="rain"), shot(weather="shine")], {}),
        ([shot(weather="rain"), shot(weather="sunrise"), shot(weather="sunrise")], {}),
        ([shot("08:00", daylight="day")], {"daytime": "morning"}),
        ([shot("23:00", daylight="day", sound=False)], {}),
        ([shot("23:00", daylight="night")], {"daytime": "night"}),
        ([shot("12:00", daylight="night", season="winter")], {}),
        ([shot("12:00", daylight="night", sound=False)], {"daytime": "night"}),
        ([shot(at=(-33.9, 18.4), season="winter")], {"season": "winter"}),
    ],
)
def test_a_visit_gets_the_word_that_most_photos_show_unless_a_sound_clock_denies_it(photos, labels):
    assert labels_of(photos, photos[0].time) == labels


def test_a_place_made_from_photos_goes_with_the_last_row_that_its_owner_has_there(town):
    [made] = take(town, shot("12:00", 5000), shot("18:00", 5000)).new_places
    record(town, Rate(user="ana", place=made.id, rating=4), False)
    mirror, left = Mirror(town), []
    for kind, user in ((CheckIn, "bo"), (CheckIn, "ana"), (Rate, "ana"), (CheckIn, "ana")):
        record(town, kind(user=user, place=made.id, remove=True), False)
        left.append((mirror.latest().places.private.any(), made.id in set(rows(town, "places")["id"])))
    assert left == [(True, True)] * 3 + [(False, False)]


def test_a_private_place_that_was_listed_on_purpose_outlasts_its_check_ins(town):
    load(town, places=f"id,lat,lon,private_to\nphoto-studio,{north_of(ROME, 5000)[0]},{ROME[1]},ana")
    take(town, shot(metres=5000))
    assert record(town, CheckIn(user="ana", place="photo-studio", remove=True), False).note is None
    assert "photo-studio" in set(rows(town, "places")["id"])


def test_a_photos_place_that_has_no_check_in_left_can_still_be_taken_back(town):
    load(town, places="id,lat,lon,private_to\nphoto-0123456789abcdef,1,2,ana")
    record(town, CheckIn(user="ana", place="photo-0123456789abcdef", remove=True), False)
    assert rows(town, "places")["private_to"].isna().all()


def test_space_around_a_known_user_makes_no_second_one(town):
    take(town, shot())
    with pytest.raises(WaymootError, match="space around"):
        take(town, shot(), user="ana ")
