from datetime import UTC, datetime

import pytest

from ontology.accounts import Account
from ontology.acl import Acl, Said
from ontology.content import Problem
from ontology.recommendation import Request
from waymoot.store import log as module


@pytest.fixture
def log(any_home):
    module.Log(any_home).create()
    yield (log := module.Log.open(any_home))
    log.close()


def append(log, conversation, request, decisions=()):
    acl = Acl(sender="a@h/1", receiver="b@h", performative="request", content="", conversation_id=conversation)
    log.append(
        [Said(datetime.now(UTC), acl, [request])] * 2,
        decisions,
        lambda jid: Account(name=jid, jid=jid, role="operator"),
    )


def test_the_log_is_bounded_and_drops_its_oldest_conversations_whole(log, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 6000)
    for number in range(20):
        append(log, f"c{number}", Request(user="ana"))
    assert [entry.conversation for entry in log.since(0)] == ["c17", "c17", "c18", "c18", "c19", "c19"]


def test_erasing_a_user_spares_a_place_or_a_longer_id_that_looks_the_same(log):
    append(log, "theirs", Request(user="10"))
    append(log, "another's", Request(user="100", k=10, exclude=["10"]))
    log.erase(["10"])
    assert {entry.conversation for entry in log.since(0)} == {"another's"}


def test_conversations_are_found_by_id_user_or_words_whatever_the_text(log):
    append(log, "c1", Request(user="Ana"))
    append(log, "c2", Problem(error="100% \0 wrong"))
    found = {text: [entry.conversation for entry in log.openings(None, 5, text)] for text in ("", "c1", "ana", "0% \0")}
    assert found == {"": ["c2", "c1"], "c1": ["c1"], "ana": ["c1"], "0% \0": ["c2"]}
    log.erase(["ana"])
    assert (len(log.since(0)), log.since(0, "\0")) == (4, [])


@pytest.mark.parametrize("place", ["den", 'the "den"', "d\\", "dén", "5%/_"])
@pytest.mark.parametrize("more", [0, module.MOST_SEARCHED])
def test_erasing_a_place_takes_the_conversations_that_name_its_whole_id(log, place, more):
    append(log, "naming", Request(user="bo", candidates=['"', "\\", place]))
    append(log, "another", Request(user="bo", candidates=[f"{place}2", f'a"{place}"', "the "]))
    log.erase(["ana"], [place, *(f"d\n{number}" for number in range(more))])
    assert {entry.conversation for entry in log.since(0)} == {"another"}


def test_an_erasure_goes_on_from_where_the_last_one_ended(log):
    append(log, "searched", Request(user="bo"))
    searched = log.erase(["ana"])
    append(log, "theirs", Request(user="bo"))
    append(log, "naming", Request(user="cy", candidates=["den"]))
    log.erase(["bo"], ["den"], searched)
    assert {entry.conversation for entry in log.since(0)} == {"searched"}


def test_the_decisions_are_kept_with_the_last_message(log):
    append(log, "c", Request(user="ana"), [Problem(error="a tie")])
    assert [entry.decisions for entry in log.since(0, whole=True)] == [None, '[{"error":"a tie"}]']
