"""Context in the ranking."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from pytest import approx

from tests.support.data import answer_of, ballot, evidence, load, query, society_of
from waymoot.demo.town import Size, generate
from waymoot.evaluation import splits
from waymoot.evaluation.comparison import SOCIETY, System, list_places
from waymoot.evaluation.sources import as_stored
from waymoot.evidence import Evidence
from waymoot.evidence.lifts import WORDS, learn_lifts
from waymoot.proposer import give_reasons
from waymoot.skills import SKILLS, ContextSkill, TrustSkill
from waymoot.store.mirror import Mirror
from waymoot.tuning.replay import Replay

PEOPLE = [f"u{number}" for number in range(8)]
SHELTER = [{"id": "beach", "outdoor": True}, {"id": "hall", "outdoor": False}, {"id": "unknown"}]


def ids(answer):
    return [place.id for place in answer.places]


def went(place, people=PEOPLE, **context):
    return [{"user": user, "place": place} | context for user in people]


def lift(known, column, word):
    return dict(
        zip(
            learn_lifts(known)["habit places"],
            np.exp(learn_lifts(known)[f"lift {column}"][WORDS[column].index(word)]),
            strict=True,
        )
    )


def remarks(known, **fields):
    asked = query(known, model=learn_lifts(known), method="tuned", **fields)
    return {
        place: remark.text for place, remark in give_reasons(ContextSkill(), asked, known.places.ids).remarks.items()
    }


@pytest.mark.parametrize("is_tuned", [False, True])
@pytest.mark.parametrize(("weather", "rank"), [("rain", -1), ("snow", -1), ("storm", -1), ("sun", 0)])
def test_with_no_history_an_outdoor_place_sinks_in_the_wet_and_rises_in_the_sun(is_tuned, weather, rank):
    society = society_of(evidence([{"id": "a"}, {"id": "m", "outdoor": True}, {"id": "z", "outdoor": False}]), is_tuned)
    assert (ids(answer_of(society))[1], ids(answer_of(society, weather=weather))[rank]) == ("m", "m")


def test_sunshine_lifts_an_outdoor_place_from_beyond_the_shortlist():
    known = evidence([*(f"p{n}" for n in range(400)), {"id": "z", "outdoor": True}])
    assert ballot(ContextSkill(), known, method="tuned", weather="sunny").places[0] == "z"


def test_rain_outweighs_taste():
    checkins = went("seen", ["ana", *PEOPLE]) + went("beach") + went("hall", PEOPLE[:4])
    society = society_of(evidence([*SHELTER, "seen"], checkins=checkins))
    assert (ids(answer_of(society))[0], ids(answer_of(society, weather="rainy"))[0]) == ("beach", "hall")


def test_enough_visits_overrule_common_sense():
    crowd = [f"u{number}" for number in range(60)]
    known = evidence(SHELTER, checkins=went("beach", crowd, weather="snowy") + went("hall", crowd, weather="cloudy"))
    assert lift(known, "weather", "snowy")["beach"] > 1 > lift(known, "weather", "snowy")["hall"]


def test_a_lift_is_the_one_worked_by_hand():
    """Chi-squared is 16 on 2 degrees of freedom, so a = max(16 / (16 - 2 - 2), 1.5), and 4 visits are expected."""
    known = evidence(checkins=went("a", mood="happy") + went("b", mood="tired"))
    assert lift(known, "mood", "happy") == approx({"a": 9.5 / 5.5, "b": 1.5 / 5.5})


def test_thin_data_is_shrunk_and_a_new_place_takes_after_its_category():
    places = [(name, None, None, None, kind) for name, kind in (("bar", "bar"), ("new", "bar"), ("cafe", "cafe"))]
    checkins = (
        went("bar", daytime="night") + went("cafe", daytime="morning") + went("thin", PEOPLE[:3], daytime="night")
    )
    regular = went("regular's", ["u0"], daytime="night", count=500)
    lifts = lift(evidence([*places, "thin", "regular's"], checkins=checkins + regular), "daytime", "night")
    assert lifts["bar"] >= lifts["new"] > lifts["thin"] >= 1 > lifts["cafe"]
    assert lifts["regular's"] == 1


def test_a_low_rating_teaches_no_habit():
    ratings = went("a", rating=1, mood="happy") + went("b", rating=5, mood="tired")
    assert lift(evidence(ratings=ratings), "mood", "happy") == {"a": 1, "b": 1}


def test_without_a_position_each_place_is_judged_by_its_own_clock():
    cities = {"tokyo": (35.7, 139.7, 9), "paris": (48.85, 2.35, 1)}
    places, checkins = [], []
    for city, (lat, lon, offset) in cities.items():
        for kind, hour in (("cafe", 8), ("bar", 23)):
            places.append((f"{city} {kind}", None, lat, lon))
            checkins += went(f"{city} {kind}", time=datetime(2026, 1, 5, hour) - timedelta(hours=offset))
    society = society_of(evidence(places, checkins=checkins))
    assert set(ids(answer_of(society, k=2, when="2026-01-12T22:00Z"))) == {"tokyo cafe", "paris bar"}
    assert set(ids(answer_of(society, k=2, when="2026-01-12T08:00"))) == {"tokyo cafe", "paris cafe"}


def test_a_place_without_a_position_goes_by_the_clocks_as_they_were_written_and_a_date_alone_by_none(store):
    times = {"bar": "2026-03-01T23:00-08:00", "cafe": "2026-03-01T08:00", "dated": "2026-03-01", "hall": "2026-03-01"}
    rows = "".join(f"{user},{place},{time}\n" for user in PEOPLE for place, time in times.items())
    load(store, places="id,lat,lon\nhall,34,-118\nbar\ncafe\ndated", checkins="user,place,time\n" + rows)
    for fields in ({"when": "2026-03-02T08:00-08:00"}, {"when": "2026-03-02T08:00", "at": (34, -118)}):
        assert remarks(Mirror(store).latest(), **fields) == {"cafe": "people tend to come here in the morning"}
    assert remarks(Mirror(store).latest(), when="2026-03-02T23:00") == {"bar": "people tend to come here at night"}


def test_trag_learns_no_habit_from_check_ins():
    known = evidence(checkins=went("a", mood="happy") + went("b", mood="tired"))
    assert "lift mood" in ContextSkill().tune(known, Replay(known))[0]
    assert "lift mood" not in TrustSkill().tune(known, Replay(known))[0]


def test_a_remark_is_made_where_the_situation_mattered_and_three_others_agree():
    places = [(name, None, None, None, kind) for name, kind in (("bar", "bar"), ("new", "bar"), ("cafe", "cafe"))]
    checkins = went("bar", daytime="night") + went("cafe", mood="tired", daytime="morning")
    checkins += went("few", ["ana", *PEOPLE[:2]], daytime="night")
    known = evidence([*places, "few"], checkins=checkins)
    assert remarks(known, mood="tired") == {"cafe": "a café suits someone who feels tired"}  # by the table alone
    assert remarks(known, when="2026-01-05T23:00") == {
        "bar": "people tend to come here at night",
        "new": "people tend to choose such places at night",
        "cafe": "its hours are unknown, and few go to such a place at this time",
    }


def test_common_sense_is_remarked_on_where_it_set_a_place_apart():
    assert remarks(evidence(SHELTER), weather="rainy") == {"hall": "indoors, and it is rainy"}
    assert remarks(evidence(SHELTER), weather="sunny") == {"beach": "outdoors, and it is sunny"}
    assert remarks(evidence(SHELTER[1:]), weather="rainy") == remarks(evidence(SHELTER), weather="cloudy") == {}


@pytest.mark.parametrize(("effects", "least"), [(True, 1.2), (False, 0.99)])
def test_context_pays_in_a_town_where_it_matters_and_costs_nothing_in_one_where_it_does_not(effects, least):
    systems, gains = {SOCIETY: System("tuned", tuple(SKILLS))}, {True: [], False: []}
    for seed in range(1 if effects else 8):  # a loss of 1% is within the noise of one town
        hold_out = splits.by_time(Evidence.of(as_stored(generate(Size(150, 120, 2500, 2500), seed, effects))))
        asked = {give: hold_out.single_rows(400, 0, give) for give in gains}
        society = society_of(asked[True].train)
        for give, split in asked.items():
            gains[give] += [list_places(society, systems, t, [10])[SOCIETY, 10]["ndcg"][0] for t in split.trials]
    assert np.mean(gains[True]) >= least * np.mean(gains[False])
