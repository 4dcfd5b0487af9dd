from datetime import datetime, timedelta

from tests.support.data import evidence
from waymoot.evaluation import group_trials, splits


def test_a_real_group_is_friends_within_half_an_hour_and_its_place_is_held_out_for_all(monkeypatch):
    monkeypatch.setattr(group_trials, "FEWEST_REAL", 1)
    noon = datetime(2026, 1, 1, 12)
    minutes = {"ana": 0, "stranger": 5, "bo": 20, "late": 55}
    checkins = [(user, "pub", noon + timedelta(minutes=after)) for user, after in minutes.items()]
    checkins += [(user, f"{user}{day}", noon + timedelta(days=day)) for user in minutes for day in range(1, 6)]
    whole = evidence(checkins=checkins, friends=[("ana", "bo"), ("ana", "late"), ("bo", "late")])
    train, (group,), _ = group_trials.group_trials(splits.by_time(whole), 10, seed=0)
    assert {member.user: member.relevant for member in group.members} == {"ana": {"pub", "ana5"}, "bo": {"pub", "bo5"}}
    assert group.together == {"pub"}
    assert train.visitors[train.places.index["pub"]] == 2
