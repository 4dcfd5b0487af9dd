import pytest

from ontology.recommendation import Request
from waymoot.situation import worked_out

NEW_YORK, SYDNEY = (40.75, -73.98), (-33.87, 151.21)


@pytest.mark.parametrize(
    ("fields", "local_time", "words"),
    [
        ({}, None, []),
        ({"at": NEW_YORK, "when": "2026-07-04T20:00Z"}, "2026-07-04T16:00:00-04:00", ["summer", "afternoon"]),
        ({"at": NEW_YORK, "when": "2026-12-04T20:00"}, "2026-12-04T20:00:00-05:00", ["winter", "evening"]),
        ({"at": SYDNEY, "when": "2026-11-30T20:00Z"}, "2026-12-01T07:00:00+11:00", ["summer", "morning"]),
        ({"when": "2026-07-04T23:30", "mood": "tired"}, "2026-07-04T23:30:00", ["night", "tired"]),
    ],
)
def test_the_situation_is_in_local_time_and_the_right_hemisphere(fields, local_time, words):
    situation = worked_out(Request(user="ana", **fields))
    assert (situation.model_dump(mode="json")["local_time"], situation.words()) == (local_time, words)


def test_with_a_position_the_time_defaults_to_now():
    assert worked_out(Request(user="ana", at=SYDNEY)).daytime
