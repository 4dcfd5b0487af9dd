"""A request with a position looks only at the places in reach."""

import numpy as np
import pytest

from ontology.negotiation import Call
from ontology.recommendation import Request
from tests.support.data import answer_of, evidence, query, society_of
from waymoot.evidence.eligibility import Choices
from waymoot.skills import TasteSkill
from waymoot.tuned.named_weights import to_model
from waymoot.tuned.neighbours import CoVisitors
from waymoot.tuned.taste import TunedTaste
from waymoot.vote.election import Election
from waymoot.world.hours.timetables import Timetable
from waymoot.world.situation import worked_out


def place(id_, km_north, hours=None):
    return {"id": id_, "lat": km_north / 111.2, "lon": 179.999, "opening_hours": hours}


COUNTRY = [place("a", 1), place("b", 20), place("c", 45), place("d", 400), place("e", -3000), "nowhere"]


@pytest.mark.parametrize(
    ("exclude", "area"), [([], "ab"), (["a"], "abc"), (["a", "b", "c"], "abcd"), (list("abcde"), "ab")]
)
def test_the_area_reaches_30_km_past_the_nearest_eligible_place_and_has_those_without_a_position(exclude, area):
    known, request = evidence(COUNTRY), Request(user="ana", at=(0, -180), exclude=exclude, method="tuned")
    found = Choices(known, request, worked_out(request)).area
    assert known.places.named(found.chosen).tolist() == [*area, "nowhere"]


def test_the_search_widens_until_the_list_is_full():
    asked = query(evidence(COUNTRY), at=(0, -180), k=6, method="tuned")
    call = Call(request=asked.request, situation=asked.situation, version=0, generation=0)
    winners = Election(asked.evidence, call, [], {}, {}).winners
    assert [winner.place for winner in winners] == ["a", "b", "c", "d", "e", "nowhere"]


def test_the_hours_of_a_place_out_of_reach_are_not_worked_out(monkeypatch):
    known, asked = evidence([place("near", 1, "07:01-09:00"), place("far", 400, "07:02-09:00")]), []
    monkeypatch.setattr(Timetable, "is_closed", lambda timetable, *_: asked.append(timetable))
    assert answer_of(society_of(known, tuned=False), at=(0, -180), k=1).places[0].id == "near"
    assert len(asked) == 1


def test_support_that_was_learned_to_weigh_nothing_is_not_measured(monkeypatch):
    known = evidence(ratings=[("ana", "a", 5), ("bo", "a", 5), ("bo", "b", 5)])
    weights = TunedTaste()._built_in() | {"log ridge": 0, "log recent ridge": 0}
    model = to_model("weights thin", weights, np.array(list(weights.values())))
    monkeypatch.delattr(CoVisitors, "ridge")
    assert TasteSkill().rank(query(known, model=model, method="tuned")).places.tolist() == [1]
    with pytest.raises(AttributeError, match="ridge"):
        TasteSkill().rank(query(known, method="tuned"))
