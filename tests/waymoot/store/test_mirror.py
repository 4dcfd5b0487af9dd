"""A mirror that follows writes by its overlay, against one that reads everything afresh."""

from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from ontology.recommendation import Request
from ontology.records import Befriend, CheckIn, Forget, Listing, Rate, Taste, Trust
from tests.support.data import ballot, load
from tests.support.processes import ROOT
from waymoot.clustering.summaries import ClusterMap
from waymoot.demo.town import Size, generate
from waymoot.evaluation.offline import OfflineRequest, OfflineSociety
from waymoot.evidence import Evidence
from waymoot.evidence.biases import Biases
from waymoot.evidence.overlay import Overlaid
from waymoot.proposer import load_proposer
from waymoot.skills import SKILLS
from waymoot.store import mirror as mirrors
from waymoot.store.importing import import_tables
from waymoot.store.mirror import Mirror
from waymoot.store.recording import forget, record
from waymoot.text.names import Names
from waymoot.tuned.timing import Outings, Timing

AT = 35.92, 0.12


@pytest.fixture(autouse=True)
def no_store_is_small(monkeypatch):
    monkeypatch.setattr(mirrors, "SMALL", 0)


@pytest.fixture
def town(store):
    import_tables(store, generate(Size(users=25, places=30, ratings=200, checkins=150)))
    return store


def random_write(random, known):
    """By a few users and at a few places, some of them new, so that writes often meet."""
    user, other = random.sample([*known.user_ids[:5], "a new one", "m", "zz"], 2)
    place = random.choice([*known.places.ids[:6], "0", "p1x", "q"])
    remove, time = (
        random.random() < 0.3,
        random.choice([None, f"2026-03-0{random.randint(1, 2)}T1{random.randint(0, 5)}:00"]),
    )
    particulars = {
        "name": random.choice([None, "Café"]),
        **random.choice([{}, {"lat": AT[0] + random.random() / 50, "lon": AT[1]}, {"lat": -33.9, "lon": 151.2}]),
        "categories": random.sample(["cafe", "Aviary", "museum", "zoo"], random.randint(0, 2)),
        "opening_hours": random.choice([None, "09:00-12:00", "24/7"]),
        "outdoor": random.choice([None, True, False]),
        "attributes": random.choice([None, {"wheelchair": "yes"}, {"wikipedia": "en:A", "name:fi": "Kahvila"}]),
        "prominence": random.choice([None, None, 3, 50]),
        "hidden": random.choice([None, None, None, True]),
        "private_to": random.choice([None, None, None, user]),
    }
    writes = {
        Rate(user=user, place=place, rating=random.choice([1, 2.7, 3.3, 5]), time=time, remove=remove): 6,
        CheckIn(user=user, place=place, time=time, remove=remove): 6,
        Befriend(user=user, friend=other, remove=remove, pending=random.random() < 0.2): 3,
        Trust(user=user, trusts=other, degree=random.randint(1, 5), remove=remove): 2,
        Taste(
            user=user, category=random.choice(["Café", "cafe", "zoo"]), likes=random.random() < 0.6, remove=remove
        ): 3,
        Forget(user=user): 1,
    }
    listings = [Listing(id=place, particulars=particulars, remove=remove), Listing(id=place, only=["name"])]
    return random.choices([*writes, *listings], [*writes.values(), 3, 1])[0]


def write(store, act):
    return forget(store, act.user) if isinstance(act, Forget) else record(store, act, True)


def by_id(known):
    """All that must be fresh after a write, whatever the numbering."""
    users, places, history, outings = known.user_ids, known.places, known.history, known.derive(Outings)
    everyone = np.argsort(known.user_numbering.order(np.arange(len(users))))
    (in_use,) = (places.listed | (known.visitors > 0)).nonzero()
    in_use = in_use[np.argsort(places.order(in_use))]
    entries, events = history.of_users(everyone)[0], outings.of_users(everyone)[0]

    def pairs(rows, chosen, *columns):
        return list(zip(users[rows.user[chosen]], places.named(rows.place[chosen]), *columns, strict=True))

    def ties(of):
        rows = of.of_users(everyone)[0]
        return sorted(zip(users[of.user[rows]], users[of.other[rows]], of.strength[rows], strict=True))

    def cells(matrix, ids):
        return {(users[i], ids[j]): value for (i, j), value in matrix.todok().items()}

    closed = places.hours.closed(pd.Timestamp("2026-07-04T14:00Z").to_pydatetime(), True, in_use)
    return {
        "history": pairs(history, entries, history.visits[entries], history.preference[entries], history.age(entries)),
        "by place": Counter(pairs(history, history.at_places(in_use)[0])),
        "outings": pairs(outings, events, outings.stop[events], outings.moves_on[events], outings.weight[events]),
        "their entries": pairs(history, outings.entry[events]),
        "outings by place": Counter(pairs(outings, outings.at_places(in_use)[0])),
        "totals": [total[in_use].round(9).tolist() for total in history.totals],
        "means": {users[user]: round(known.mean_ratings[user], 9) for user in everyone if history.ratings_by[user]},
        "ties": (ties(known.friendships), ties(known.trust_ties)),
        "tastes": {users[user]: stated for user in everyone if (stated := known.tastes.stated(user))},
        "places": [{**places.row(place), "seq": 0} for place in in_use],
        "names": [places.names[place] for place in in_use],
        "offered": (known.offered[in_use].tolist(), known.offered.sum(), closed.tolist()),
        "visible": [places.visible_to(user)[in_use].tolist() for user in ("m", "zz", "a new one")],
        "categories": [places.in_categories([word])[in_use].tolist() for word in ("cafe", "aviary", "zoo")],
        "where": (places.points[in_use].tolist(), sorted(places.named(places.in_box(35, 0, 36, 1)))),
        "outdoor": np.nan_to_num(places.outdoor[in_use], nan=-1).tolist(),
        "attributes": (
            list(map(places.attributes, in_use)),
            places.attributes.having("wheelchair", ["yes"])[in_use].tolist(),
        ),
        "kinds": (
            places.place_kinds.holding(["food"], ["sightseeing"])[in_use].tolist(),
            places.fame[in_use].round(5).tolist(),
        ),
        "by name": sorted(places.named(Names(known, known.offered).whole(["kahvila"]))),
        "zones": [places.time_zones[0][zone] for zone in places.time_zones[1][in_use]],
        "table": places.table.iloc[in_use].drop(columns="seq").to_csv(index=False),
        "ratings": cells(known.ratings, places.ids),
        "visits": cells(known.visits, places.ids),
        "friends": cells(known.friends, users),
        "trust": cells(known.trust, users),
    }


def answers(known, users, method, models=None):
    society = OfflineSociety(known, {name: skill() for name, skill in SKILLS.items()})
    society.models = models or {}
    requests = (
        Request(user=user, method=method, when="2026-07-04T10:00", at=at) for user in users for at in (None, AT)
    )
    return [OfflineRequest(society, request).answer(SKILLS) for request in requests]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_writes_the_overlay_is_fresh_and_its_compaction_equals_a_fresh_load(town, seed):
    random, eager, lazy = Random(seed), Mirror(town), Mirror(town)
    first = lazy.latest()
    models = {name: skill().learn(first) for name, skill in SKILLS.items()}
    askers = [*first.user_ids[:2], "m"]
    answers(eager.latest(), askers, "tuned", models)
    for step in range(1, 41):
        write(town, random_write(random, first))
        fresh = Mirror(town).latest()
        assert by_id(eager.latest()) == by_id(fresh)
        if step % 20 == 0:
            assert isinstance(eager.latest(), Overlaid)
            assert by_id(lazy.latest()) == by_id(fresh)
            assert answers(eager.latest(), askers, "paper", models) == answers(fresh, askers, "paper", models)
            eager.compact()
            compact = eager.latest()
            assert (list(compact.users), compact.places.ids) == (list(fresh.users), fresh.places.ids)
            assert all(compact.rows[name].to_csv() == rows.to_csv() for name, rows in fresh.rows.items())
            assert answers(compact, askers, "tuned", models) == answers(fresh, askers, "tuned", models)


def test_but_for_the_statistics_that_lag_the_very_next_tuned_answer_is_that_of_a_fresh_load(town, monkeypatch):
    random, mirror = Random(7), Mirror(town)
    first = mirror.latest()
    models = {name: skill().learn(first) for name, skill in SKILLS.items()}
    for _ in range(40):
        write(town, random_write(random, first))
        mirror.latest().derive(Outings)
    known, fresh, askers = mirror.latest(), Mirror(town).latest(), [*first.user_ids[:5], "m", "zz"]
    monkeypatch.setattr("waymoot.tuned.blend.Blend._built_in", without_lagging_signals)
    monkeypatch.setattr("waymoot.vote.election.by_enjoyment", without_lagging_stars)

    def lists(evidence):
        told = answers(evidence, askers, "tuned", models)
        return [[(place.id, place.ranks) for place in answer.places] for answer in told]

    assert lists(known) == lists(fresh)


def without_lagging_stars(order, stars, steepness):
    """Expected stars rest on the mean rating and the places' biases."""
    return list(order), []


def without_lagging_signals(blend, segment=None):
    lagging = {"trend", "share who liked", "return visits", "category", "this season", "this week", "arrivals", "hour"}
    lagging |= {"half day", "weekday", "step length from here", "own step length", "likeness", "popular kind"}
    lagging |= {"likes"} if "trusted" in blend.WEIGHTS else set()
    return {
        name: 0 if name in lagging else weight for name, weight in (blend.WEIGHTS | {"disliked by ties": 1}).items()
    }


def test_a_proposer_that_reads_whole_matrices_sees_every_write(town):
    gems, random, mirror = load_proposer(f"{ROOT}/scripts/gem_proposer.py:GemAg")(), Random(1), Mirror(town)
    first = mirror.latest()
    model = {"few": np.array(100)}
    before = ballot(gems, first, "zz", model, k=30)
    for _ in range(30):
        write(town, random_write(random, first))
    assert (
        before
        != ballot(gems, mirror.latest(), "zz", model, k=30)
        == ballot(gems, Mirror(town).latest(), "zz", model, k=30)
    )


def test_a_forgotten_users_private_place_leaves_the_clusters_at_once(town):
    record(town, Listing(id="home", particulars={"private_to": "m", "lat": AT[0], "lon": AT[1]}), True)
    mirror = Mirror(town)
    model, home = SKILLS["ClusterAg"]().learn(mirror.latest()), mirror.latest().places.index["home"]
    assert home in ClusterMap(mirror.latest(), model).places
    forget(town, "m")
    assert home not in ClusterMap(mirror.latest(), model).places


def test_a_mirror_without_context_gives_the_same_answers_through_a_write_and_a_compaction(town):
    lean, full = Mirror(town, with_context=False), Mirror(town)
    models = {name: skill().learn(full.latest()) for name, skill in SKILLS.items()}
    users = [lean.latest().user_ids[0], "new"]
    record(town, Rate(user="new", place=full.latest().places.ids[0], rating=5, weather="rainy"), True)
    for _ in range(2):
        assert "weather" in full.latest().rows["ratings"] and "weather" not in lean.latest().rows["ratings"]
        for method in ("tuned", "paper"):
            assert answers(lean.latest(), users, method, models) == answers(full.latest(), users, method, models)
        lean.compact(), full.compact()


def test_a_rating_moves_its_users_bias_at_once(town):
    mirror = Mirror(town)
    before = mirror.latest().derive(Biases)
    for place in mirror.latest().places.ids[:8]:
        record(town, Rate(user="harsh", place=place, rating=1), True)
    known = mirror.latest()
    expected = (1 - before.mean - before.place[:8]).sum() / (8 + 4)
    assert known.derive(Biases).user[known.user("harsh")] == approx(expected)


def test_a_write_and_the_answer_after_it_touch_no_data_frame_and_derive_nothing_whole(town, monkeypatch):
    mirror = Mirror(town)
    first = mirror.latest()
    user, models = first.user_ids[0], {name: skill().learn(first) for name, skill in SKILLS.items()}
    _ = answers(first, [user], "tuned", models), first.places.columns, first.places.categories, first.statistic(Timing)
    for name in ("DataFrame", "Series", "concat", "factorize"):
        monkeypatch.delattr(pd, name)
    for act in (
        Listing(id="new", particulars={"lat": 1, "lon": 2, "categories": ["x"]}),
        CheckIn(user="new", place="new"),
    ):
        record(town, act, True)
        known = mirror.latest()
        assert all(answer.places for method in ("tuned", "paper") for answer in answers(known, [user], method, models))
        assert not {"rows", "ratings", "visits", "friends", "trust"} & vars(known).keys()


def test_writes_that_are_read_during_a_compaction_are_kept(town, monkeypatch):
    mirror, compacted = Mirror(town), mirrors.compacted
    place = mirror.latest().places.ids[0]
    record(town, CheckIn(user="before", place=place), True)
    mirror.latest()

    def interrupted(evidence):
        for act in (CheckIn(user="during", place=place), Listing(id="0"), Forget(user="before")):
            write(town, act)
            mirror.latest()
        return compacted(evidence)

    monkeypatch.setattr(mirrors, "compacted", interrupted)
    mirror.compact()
    known = mirror.at(0)
    assert (known.version, known.base.user("before") is None) == (town.version(), False)
    assert by_id(known) == by_id(Mirror(town).latest())


def test_a_compaction_is_due_once_a_write_has_waited_its_time_or_the_overlay_is_large(town, monkeypatch):
    mirror, clock = Mirror(town), [0]
    monkeypatch.setattr(mirrors, "monotonic", lambda: clock[0])
    place = mirror.latest().places.ids[0]
    clock[0] = 1000
    assert not mirror.is_compaction_due()
    record(town, Listing(id=place), True)
    mirror.latest()
    assert not mirror.is_compaction_due()
    with monkeypatch.context() as few:
        few.setattr(mirrors, "MOST_PLACES", 0)
        assert mirror.is_compaction_due()
    clock[0] += 1.01 * mirror.size * mirrors.LAG_PER_ROW_S
    assert mirror.is_compaction_due()
    mirror.compact()
    assert (type(mirror.latest()), mirror.is_compaction_due()) == (Evidence, False)


def test_a_small_store_is_compacted_at_every_write(town, monkeypatch):
    monkeypatch.setattr(mirrors, "SMALL", 2000)
    mirror = Mirror(town)
    record(town, CheckIn(user="new", place=mirror.latest().places.ids[0]), True)
    assert type(mirror.latest()) is Evidence


def test_a_visit_that_loses_its_only_date_goes_back_to_its_place_in_the_order(store):
    load(store, checkins="user,place\nana,a\nana,b\nana,c")
    mirror, rating = Mirror(store), Rate(user="ana", place="a", rating=4)
    _ = mirror.latest().history
    for act, order in ((rating, [1, 2, 0]), (rating.model_copy(update={"remove": True}), [0, 1, 2])):
        history = mirror.at(record(store, act, True).version).history
        assert history.place[history.of(0)].tolist() == order


def test_rows_of_a_file_that_was_sorted_by_place_keep_their_shuffled_order_through_a_write(store):
    load(store, checkins="user,place\n" + "".join(f"u{u},p{p:02}\n" for u in range(60) for p in range(20)))
    mirror = Mirror(store)
    history = mirror.latest().history
    before = history.place[history.of(0)].tolist()
    history = mirror.at(record(store, Rate(user="u0", place=f"p{before[0]:02}", rating=4), True).version).history
    assert before != sorted(before)
    assert history.place[history.of(0)].tolist() == [*before[1:], before[0]]
