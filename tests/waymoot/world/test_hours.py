import pandas as pd
import pytest

from tests.support.data import answer_of, evidence, load, public_data, society_of
from waymoot.store.mirror import Mirror

NEW_YORK, PARIS, ALGIERS, SVALBARD = (40.75, -73.98), (48.85, 2.35), (36.75, 3.05), (78.2, 15.6)
CLOSED = "closed"


def place(id_, hours, at=NEW_YORK):
    return {"id": id_, "opening_hours": hours} | ({"lat": at[0], "lon": at[1]} if at else {})


def asked(places, **fields):
    return answer_of(society_of(evidence(places), tuned=False), **fields)


def ids(answer):
    return {place.id for place in answer.places}


@pytest.mark.parametrize(
    ("hours", "at", "when", "until"),
    [
        ("09:00-17:00", NEW_YORK, "2026-07-06T20:00Z", "2026-07-06T17:00:00-04:00"),
        ("09:00-17:00", NEW_YORK, "2026-07-06T20:00", CLOSED),
        ("09:00-17:00", NEW_YORK, "2026-07-06T16:59:59", "2026-07-06T17:00:00-04:00"),
        ("09:00-17:00", NEW_YORK, "2026-07-06T17:00", CLOSED),
        ("09:00-17:00", NEW_YORK, "2026-01-05T13:30Z", CLOSED),
        ("Fr 22:00-03:00", NEW_YORK, "2026-07-04T01:00", "2026-07-04T03:00:00-04:00"),
        ("20:00-02:30", NEW_YORK, "2026-03-08T01:00", "2026-03-08T03:00:00-04:00"),
        ("20:00-01:30", NEW_YORK, "2026-11-01T01:10-04:00", "2026-11-01T01:30:00-04:00"),
        ("20:00-01:30", NEW_YORK, "2026-11-01T01:10-05:00", "2026-11-01T01:30:00-05:00"),
        ("Feb 29 10:00-12:00", PARIS, "2028-02-29T11:00", "2028-02-29T12:00:00+01:00"),
        ("Dec 20-Jan 06", PARIS, "2026-12-31T23:59", "2027-01-07T00:00:00+01:00"),
        ("09:00-17:00; PH off", PARIS, "2026-07-14T12:00", CLOSED),
        ("09:00-17:00; PH off", NEW_YORK, "2026-07-14T12:00", "2026-07-14T17:00:00-04:00"),
        ("09:00-17:00; PH off", ALGIERS, "2026-07-14T12:00", "2026-07-14T17:00:00+01:00"),
        ("sunrise-sunset", PARIS, "2026-12-21T17:30", CLOSED),
        ("sunrise-sunset", SVALBARD, "2026-06-21T01:00", None),
        ("sunrise-sunset", SVALBARD, "2026-12-21T12:00", CLOSED),
        ('09:00-12:00 "bar", 12:00-14:00 "kitchen"', PARIS, "2026-07-06T10:00", "2026-07-06T14:00:00+02:00"),
        ("mo-fr 9:00\N{EN DASH}17:00\nSa 10:00-12:00;", PARIS, "2026-07-05T11:00", CLOSED),
        ("24/7", PARIS, "2026-07-06T03:00", None),
        ("18:00+", PARIS, "2026-07-06T01:00", None),
        ("18:00+", PARIS, "2026-07-06T12:00", CLOSED),
        ("09:00-17:00", None, "2026-07-06T12:00+09:00", "2026-07-06T17:00:00+09:00"),
        ("09:00-17:00", None, "2026-07-06T18:00", CLOSED),
        *((hours, PARIS, "2026-07-06T03:00", None) for hours in (None, "9 to 5", "unknown", "Sa-Su,SH 10:00-18:00")),
        ("Mo off", PARIS, "2026-07-06T12:00", CLOSED),
        ("Mo off; PH closed", PARIS, "2026-07-08T12:00", None),
        ("24/7 off", PARIS, "2026-07-08T12:00", CLOSED),
        ("Sa 08:00-13:00\n14:00-18:00", PARIS, "2026-07-04T12:00", "2026-07-04T13:00:00+02:00"),
        ("Mo-Fr\r\n09:00-17:00", PARIS, "2026-07-04T12:00", CLOSED),
        ("Sa 09:00-11:00; Fr 22:00+", PARIS, "2026-07-04T12:00", CLOSED),
        ("Sa 09:00-17:00; Fr 10:00-22:00+", PARIS, "2026-07-04T12:00", "2026-07-04T17:00:00+02:00"),
        ("sunrise+", PARIS, "2026-07-04T12:00", None),
        ("09:00-17:00; SH,PH off", PARIS, "2026-07-04T20:00", CLOSED),
        ("sunrise-sunset", (-77.85, 166.67), "2026-12-21T12:00", None),
        ("(sunset+05:00)-26:00", (64.14, -21.9), "2026-07-01T12:00", None),
        ("sunrise-sunset", None, "2026-07-06T03:00", None),
    ],
)
def test_a_place_is_open_or_closed_by_its_own_clock(hours, at, when, until):
    offered = asked([place("p", hours, at)], when=when).model_dump(mode="json")["places"]
    assert (offered[0]["open_until"] if offered else CLOSED) == until


def test_a_time_without_an_offset_is_local_at_the_position_or_else_at_each_place():
    places = [place("ny", "09:00-17:00"), place("paris", "09:00-17:00", PARIS)]
    assert ids(asked(places, when="2026-07-06T10:00")) == {"ny", "paris"}
    assert ids(asked(places, when="2026-07-06T10:00", at=PARIS)) == {"paris"}


@pytest.mark.parametrize(
    ("fields", "left_out"),
    [
        ({}, set()),
        ({"at": PARIS}, {"shut", "nowhere"}),
        ({"at": PARIS, "open_now": False}, set()),
        ({"open_now": True}, {"shut"}),
        ({"at": PARIS, "candidates": ["shut", "open", "nowhere"]}, set()),
        ({"at": PARIS, "candidates": ["shut", "open", "nowhere"], "open_now": True}, {"shut", "nowhere"}),
    ],
)
def test_closed_places_go_when_the_clock_plays_a_part(fields, left_out):
    places = [place("shut", "off"), place("open", "24/7"), place("nowhere", "off", None)]
    assert ids(asked(places, **fields)) == {"shut", "open", "nowhere"} - left_out


@pytest.mark.parametrize("method", ["tuned", "paper"])
def test_with_the_ten_best_closed_five_open_places_come_back(method):
    places = [place(f"p{n:02}", "09:00-17:00" if n < 10 else "24/7") for n in range(30)]
    known = evidence(places, [(user, f"p{n:02}", 5) for user in "xyz" for n in range(10)])
    answer = answer_of(society_of(known, tuned=False), k=5, when="2026-07-06T20:00", method=method)
    assert ids(answer) == {f"p{n}" for n in range(10, 15)}


def test_an_empty_list_says_that_everything_is_closed():
    assert "closed then" in asked([place("p", "09:00-17:00")], when="2026-07-06T20:00").notes[0]


def test_import_reports_the_hours_that_it_cannot_read_and_keeps_them(store, capsys):
    load(store, places="id,opening_hours\na,Mo-Fr 09:00-17:00\nb,9 to 5\nc,n/a\n")
    said = capsys.readouterr().out
    assert "line 3, column opening_hours: cannot read '9 to 5'" in said
    assert "unreadable hours: 1." in said
    assert Mirror(store).latest().places.table["opening_hours"][1] == "9 to 5"


@pytest.fixture
def restaurants(store):
    """The published hours as OpenStreetMap rules, and as a plain table of the places with one span on Saturdays."""
    folder = public_data("restaurants")
    places = pd.read_csv(folder / "geoplaces2.csv", encoding="latin-1", dtype=str).set_index("placeID")
    hours = pd.read_csv(folder / "chefmozhours4.csv", dtype=str).drop_duplicates()
    hours = hours[hours["placeID"].isin(places.index)]
    days = hours["days"].str.findall(r"(\w\w)\w").str.join(",")
    rules = days + " " + hours["hours"].str.findall(r"\d\d:\d\d-\d\d:\d\d").str.join(",")
    table = places[["name", "latitude", "longitude"]].set_axis(["name", "lat", "lon"], axis=1).rename_axis("id")
    ratings = pd.read_csv(folder / "rating_final.csv").iloc[:, :3].set_axis(["user", "place", "rating"], axis=1)
    load(
        store,
        places=table.assign(opening_hours=rules.groupby(hours["placeID"]).agg(", ".join)).to_csv(),
        ratings=ratings.assign(rating=2 * ratings["rating"] + 1).to_csv(index=False),
    )
    saturdays = hours[days == "Sa"].drop_duplicates("placeID", keep=False).set_index("placeID")["hours"]
    return Mirror(store).latest(), saturdays.str.extract(r"^(?P<opens>.{5})-(?P<closes>.{5});$").dropna()


def test_a_real_restaurant_that_is_shut_at_the_asked_hour_is_left_out(restaurants):
    known, spans = restaurants
    spans = spans[spans["opens"] < spans["closes"]]
    is_open = (spans["opens"] <= "10:00") & (spans["closes"] > "10:00")
    fields = {"user": "U1077", "at": (22.15, -100.98), "when": "2026-07-04T16:00Z", "revisit": True, "k": 100}
    fields["method"] = "paper"  # which votes on the other towns' restaurants too
    society = society_of(known, tuned=False)
    regardless, answer = answer_of(society, open_now=False, **fields), answer_of(society, **fields)
    assert len(ids(regardless) & set(spans.index[~is_open])) > 10
    assert ids(answer) & set(spans.index) == set(spans.index[is_open])
    closing = {place.id: f"{place.open_until:%H:%M}" for place in answer.places if place.id in spans.index}
    assert closing == spans["closes"][is_open].to_dict()
