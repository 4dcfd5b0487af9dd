"""What opening, saving and dismissing do to answers."""

from datetime import datetime

import numpy as np
import pytest

from tests.support.data import answer_of, ballot, evidence, explained, query, society_of
from tests.support.simulation import Simulation
from waymoot.evidence.feedback import DISMISSED, OPENED, SAVED
from waymoot.skills import TasteSkill
from waymoot.tuned.interest import interest
from waymoot.tuning.replay import Replay

PLACES = [{"id": f"{kind}{n}", "categories": kind} for kind in ("cafe", "pub", "museum") for n in range(4)]
MAY, JUNE = datetime(2026, 5, 1), datetime(2026, 6, 1)


def offered(feedback, **fields):
    society = society_of(evidence(PLACES, feedback=feedback), tuned=False)
    return [place.id for place in answer_of(society, **{"k": 12} | fields).places]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("open", MAY)], OPENED),
        ([("dismiss", MAY), ("open", JUNE)], DISMISSED),
        ([("save", JUNE), ("dismiss", MAY)], SAVED),
        ([("save", MAY), ("dismiss", JUNE)], DISMISSED),
        ([("dismiss", None), ("save", None)], SAVED),
    ],
)
def test_the_later_of_a_save_and_a_dismissal_holds_and_an_open_overrules_neither(rows, expected):
    assert evidence(PLACES, feedback=[("ana", "pub0", *row) for row in rows]).feedback.interest.tolist() == [expected]


@pytest.mark.parametrize("fields", [{}, {"revisit": True}, {"method": "paper"}, {"categories": ["pub"]}])
def test_a_dismissed_place_stays_away_for_its_user_alone(fields):
    assert "pub0" not in offered([("ana", "pub0", "dismiss")], **fields)
    assert "pub0" in offered([("bo", "pub0", "dismiss")], **fields)


def test_a_dismissed_candidate_comes_last():
    assert offered([("ana", "museum0", "dismiss")], candidates=["museum0", "pub0"]) == ["pub0", "museum0"]


def test_an_answer_that_dismissals_have_emptied_says_so():
    known = evidence("ab", feedback=[("ana", place, "dismiss") for place in "ab"])
    assert answer_of(society_of(known, tuned=False)).notes == ["this user has dismissed every place that fits"]


def test_a_dismissal_says_a_little_about_its_kind():
    def leaning(*feedback):
        asked = query(evidence(PLACES, feedback=feedback), method="tuned")
        return asked.leanings.signals(asked.evidence.places.find(["pub3", "cafe3"]))["dismissed kind"].tolist()

    dismissed = [("ana", f"pub{n}", "dismiss") for n in range(3)]
    assert leaning(dismissed[0]) == pytest.approx([-0.5 * np.log(2), 0])
    assert leaning(*dismissed) == pytest.approx([-0.5 * np.log(4), 0])
    assert leaning(*dismissed[:2], ("ana", "pub2", "save")) == pytest.approx([-0.5 * np.log(2), 0])


def test_a_save_brings_its_kind_and_is_no_visit():
    known = evidence(PLACES, feedback=[("ana", "pub2", "save")])
    places = explained(society_of(known, tuned=False), user="ana").places
    assert (offered([])[0], places[0].id, places[1].id) == ("museum0", "pub0", "pub1")
    assert ["you saved it" in [why.text for why in place.reasons] for place in places].count(True) == 1
    assert not known.visitors.any()


@pytest.mark.parametrize(("others", "is_followed"), [("vw", False), ("vwx", True)])
def test_other_peoples_saves_are_followed_only_where_three_agree_even_if_they_are_friends(others, is_followed):
    feedback = [("ana", "a", "save"), *((user, place, "save") for user in others for place in ("a", "secret"))]
    known = evidence(["a", "secret"], feedback=feedback, friends=[("ana", user) for user in others])
    cast = ballot(TasteSkill(), known, method="tuned")
    assert "secret" in cast.places if is_followed else "too few" in cast.refused


@pytest.mark.parametrize(("people", "counts"), [("uvw", False), ("uvwx", True)])
def test_a_place_gains_from_feedback_only_once_three_besides_the_asker_gave_some(people, counts):
    known = evidence("ab", feedback=[*((user, "a", "save") for user in people), ("y", "b", "dismiss")])
    values = interest(known, np.arange(2))
    assert [(each[0] > 0, each[1]) for each in values.values()] == [(counts, 0)] * 2


def test_the_replay_asks_for_a_users_latest_save_among_places_that_others_acted_on():
    known = evidence(
        PLACES, feedback=[("ana", "pub1", "save", JUNE), ("ana", "pub0", "open", MAY), ("bo", "pub2", "open")]
    )
    (case,) = Replay(known).cases
    assert (known.places.named(case.truth).tolist(), case.request.candidates) == (["pub1"], ["pub1", "pub2"])
    assert case.evidence.feedback.interest.tolist() == [OPENED, OPENED]


def test_a_month_of_feedback_alone_raises_ndcg_by_a_fifth():
    before, after = [], []
    for town in (Simulation(seed=seed) for seed in range(3)):
        untaught = town.society(tuned=True)
        town.run(days=30)
        taught = town.society(tuned=True)
        assert "weights regular" in taught.models["ClusterAg"]
        before.append(town.ndcg(untaught))
        after.append(town.ndcg(taught))
    assert np.mean(after) > 1.2 * np.mean(before)


def test_saved_places_take_at_most_three_of_ten():
    places = [{"id": f"pub{n}", "categories": "pub"} for n in range(20)]
    saved = {f"pub{n}" for n in range(10, 20)}
    known = evidence(places, feedback=[(user, id_, "save") for user in ("ana", *"uvwx") for id_ in saved])
    society = society_of(known, tuned=False)
    lists = (answer_of(society, categories=["pub"], variety=variety).places for variety in (True, False))
    assert [len(saved & {place.id for place in each}) for each in lists] == [3, 10]


def test_a_dismissed_place_is_found_first_by_its_exact_name():
    known = evidence([("a", "Blue Lagoon Express"), ("b", "Blue Lagoon")], feedback=[("ana", "b", "dismiss")])
    assert [place.id for place in answer_of(society_of(known, tuned=False), text="Blue Lagoon").places] == ["b", "a"]


def test_someone_who_only_opens_places_is_brought_what_others_opened_with_them():
    feedback = [("ana", "a", "open"), *((user, place, "open") for user in "uvwx" for place in "az")]
    answer = explained(society_of(evidence("abcz", feedback=feedback), tuned=False), user="ana", exclude=["a"])
    assert (answer.places[0].id, answer.places[0].ranks["RatAg"]) == ("z", 1)
