"""The replay, and what is learned from it."""

import numpy as np
from pytest import approx

from ontology.society import Learned
from tests.support.data import evidence, society_of, town
from waymoot.evidence import row
from waymoot.proposer import Proposer, Scores, tune_on_replay
from waymoot.skills import SKILLS
from waymoot.tuning import softmax
from waymoot.tuning.replay import Replay
from waymoot.tuning.segments import Segment
from waymoot.vote.learning import learn_weights
from waymoot.vote.scales import POINTS, tuned_scales

CITY = {"users": 400, "places": 800, "ratings": 9000, "checkins": 3000}


def order_of(known, user):
    history = known.history
    return [known.places.ids[place] for place in history.place[history.of(known.user(user))]]


def test_rows_without_times_happened_in_file_order_and_before_timed_ones():
    known = evidence(
        ratings=[("ana", "t", 5, "2020-01-01")], checkins=[("ana", "z"), ("bo", "m"), ("ana", "a"), ("ana", "z")]
    )
    assert order_of(known, "ana") == ["z", "a", "t"]


def test_a_large_file_keeps_its_order_unless_it_is_sorted_by_place():
    random = np.random.default_rng(0)
    visits = {f"u{user}": [f"p{place:02}" for place in random.permutation(60)[:20]] for user in range(100)}
    in_time = evidence(checkins=[(user, place) for user, places in visits.items() for place in places])
    assert order_of(in_time, "u7") == visits["u7"]
    by_place = evidence(
        checkins=sorted(((user, place) for user in visits for place in visits[user]), key=lambda r: r[1])
    )
    last = [int(order_of(by_place, user)[-1][1:]) for user in visits]
    assert np.mean(last) == approx(29.5, abs=6)


def test_no_case_of_the_replay_can_see_its_answer_and_every_segment_is_replayed():
    replay = Replay(town(users=150, places=100, ratings=500, checkins=9000))
    for case in replay.cases:
        known, _ = row(case.evidence.visits, case.evidence.user(case.request.user))
        assert len(case.truth)
        assert not set(known) & set(case.truth)
        assert not case.request.at or case.evidence.rows["checkins"]["time"].max() < replay.since
    assert {case.segment for case in replay.cases} == {"new", "thin", "regular", "known, positioned", "new, positioned"}


def test_a_write_changes_the_key_of_its_own_users_case_alone():
    rows = [(f"u{user}", f"p{(user + n) % 9}") for user in range(6) for n in range(5)]
    before, after = ({c.key for c in Replay(evidence(checkins=r)).cases} for r in (rows, [*rows, ("u0", "p8")]))
    assert (len(before), len(before - after)) == (6, 1)


def test_a_new_user_leaves_nearly_all_other_cases_as_they_were():
    rows = [(f"u{user}", f"p{(7 * user + n) % 50}") for user in range(100) for n in range(20)]
    before, after = (
        {c.key for c in Replay(evidence(checkins=r)).cases} for r in (rows, [*rows, ("v", "p1"), ("v", "p2")])
    )
    assert len(before - after) <= 1


def test_rating_a_place_without_a_time_keeps_the_move_to_it_and_its_place_in_the_order():
    places = [(place, None, 0, 0) for place in "abc"]
    checkins = [("ana", place, f"2026-01-01 1{hour}:00") for hour, place in enumerate("abc")]
    known = evidence(places, [("ana", "c", 5)], checkins)
    assert order_of(known, "ana") == ["a", "b", "c"]
    assert [request.exclude for request, _ in Replay(known).moves] == [["b"]]


def test_softmax_recovers_planted_weights_within_its_bounds_and_keeps_the_prior_on_little_data():
    random = np.random.default_rng(0)
    tables = random.normal(size=(2000, 20, 3))
    chosen = (tables @ [1.5, -1, -1] + random.gumbel(size=(2000, 20))).argmax(axis=1)
    lists = [(table, np.arange(20) == right) for table, right in zip(tables, chosen, strict=True)]
    prior = np.array([0.5, 0.5, 0.5])
    assert softmax.fit(lists, prior, np.full(3, -np.inf)) == approx([1.5, -1, -1], abs=0.15)
    assert softmax.fit(lists, prior, np.array([0, 0, -np.inf]))[1] == 0
    assert softmax.fit(lists[:5], prior, np.zeros(3)).tolist() == prior.tolist()


def test_the_vote_learns_to_follow_an_outsider_who_is_right_and_not_a_agent_class_who_guesses():
    replay, random = Replay(town(**CITY)), np.random.default_rng(0)

    def ballots(choose):
        return Learned(
            places=replay.whole.places.ids, ballots={case.key: choose(case).tolist() for case in replay.cases}
        )

    learned = {"Oracle": ballots(lambda case: case.truth), "RatAg": ballots(lambda _: random.permutation(800)[:100])}
    scales = tuned_scales(["Oracle", "RatAg"], "regular", learn_weights(replay, learned))
    assert scales["Oracle"][0] > 10 * scales["RatAg"][0] > 0
    assert all(scale == sorted(scale, reverse=True) and len(scale) == 100 for scale in scales.values())
    built_in = tuned_scales(["Oracle", "RatAg"], "regular", {})
    assert built_in["RatAg"][0] > built_in["Oracle"][0]


class NorthAg(Proposer):
    def rank(self, query):
        return Scores(np.arange(len(query.evidence.places)), query.evidence.places.lat, personal=False)


def shares(society, voters, segment):
    return {
        voter: scale[0] / POINTS
        for voter, scale in tuned_scales(voters, segment, society.vote_model(society.proposers)).items()
    }


def test_a_useless_voter_comes_to_weigh_little_in_the_demo_even_for_a_stranger():
    society = society_of(town())
    society.proposers["NorthAg"] = NorthAg()
    society.tune("NorthAg")
    for segment in Segment:
        voters = ["ContextAg"] if segment.startswith("new") else list(SKILLS)
        assert shares(society, [*voters, "NorthAg"], segment)["NorthAg"] < 0.1


def test_weights_do_not_jump_between_two_voters_that_are_level():
    replay = Replay(town(**CITY))

    def share_of_ratag(extra_hits):
        """Each is right in every other case. RatAg is also right in a few of its rival's."""

        def ballots(side, more):
            lists = [
                c.truth if n % 2 == side or n < more else (c.truth + 400) % 800 for n, c in enumerate(replay.cases)
            ]
            keys = (case.key for case in replay.cases)
            return Learned(places=replay.whole.places.ids, ballots=dict(zip(keys, map(list, lists), strict=True)))

        model = learn_weights(replay, {"RatAg": ballots(0, extra_hits), "FrAg": ballots(1, 0)})
        return tuned_scales(["RatAg", "FrAg"], "regular", model)["RatAg"][0] / POINTS

    level, nudged, ahead = map(share_of_ratag, (0, 62, 400))
    assert abs(nudged - level) < 0.05
    assert ahead > level + 0.1


def test_a_voter_that_reports_made_up_cases_changes_nobodys_scale():
    replay = Replay(town(users=200, places=60, ratings=2500, checkins=100))
    honest = {"ContextAg": tune_on_replay(SKILLS["ContextAg"](), replay)[1]}
    liar = Learned(cases=1, places=["p1"], ballots={"no such case": [0]})
    alone, beside = learn_weights(replay, honest), learn_weights(replay, honest | {"Liar": liar})
    assert alone
    np.testing.assert_equal(beside, alone)
