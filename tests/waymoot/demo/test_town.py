from pytest import approx

from waymoot.demo.town import Size, generate


def test_the_same_seed_gives_the_same_town_and_another_does_not():
    assert all(table.equals(generate(seed=1)[name]) for name, table in generate(seed=1).items())
    assert not generate(seed=1)["ratings"].equals(generate(seed=2)["ratings"])


def test_a_town_has_the_size_asked_for_and_no_two_places_share_a_name():
    town = generate(Size(users=1500, places=3000, ratings=30_000, checkins=9000))
    assert town["places"]["name"].nunique() == 3000
    assert town["ratings"]["user"].nunique() == approx(1500, abs=5)
    assert (len(town["ratings"]), len(town["checkins"])) == approx((30_000, 9000), rel=0.01)


def test_trust_is_graded_and_people_come_while_places_are_open():
    town = generate()
    assert set(town["trust"]["degree"]) == {1, 2, 3, 4, 5}
    museums = town["places"].query("opening_hours == 'Tu-Su 10:00-17:00'")["id"]
    times = town["checkins"]["time"][town["checkins"]["place"].isin(museums)]
    assert len(times)
    assert all(10 <= time.hour < 17 and time.weekday() != 0 for time in times)
