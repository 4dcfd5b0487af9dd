from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slixmpp import ClientXMPP
from slixmpp import Message as Stanza
from spade.message import Message

from ontology.content import NotUnderstood
from ontology.errors import WaymootError
from xmpp import stanzas
from xmpp.stanzas import MAX_PARTS, PART_BYTES, Parts, TooLarge, decode, encode


def message(body, sender="a@h/1", part=None, thread=None, **metadata):
    return Message("b@h", sender, body, thread, metadata | ({"x-part": part} if part else {}))


def delivered(stanza):
    """As a stock SPADE agent reads it."""
    xml = ElementTree.fromstring(stanza.replace("<message ", '<message xmlns="jabber:client" from="a@h/1" ', 1))
    return Message.from_node(Stanza(xml=xml))


def rejoined(texts):
    return list(map(Parts().add, map(delivered, texts)))


@pytest.mark.parametrize("metadata", [{}, {"performative": "inform", 'a"<b': "<&>'"}])
def test_spade_reads_a_message_as_it_was_sent(metadata):
    sent = message('["<&>\'"]', thread="t<1", **metadata)
    assert delivered(*encode(sent)) == sent


@pytest.mark.parametrize("extra", ["", '<field type="fixed"><value>a heading</value></field>'])
async def test_a_message_is_read_as_spade_wrote_it(extra):
    sent = message("é<&>", thread="t<1", performative="inform")
    written = str(sent.prepare(ClientXMPP("a@h", ""))).replace("</x>", f"{extra}</x>")
    assert decode(ElementTree.fromstring(written.replace("<message ", '<message xmlns="jabber:client" '))) == sent


@pytest.mark.parametrize("faulty", [message("a\x1bb"), message("a", topic="\0"), message("\ud800")])
def test_a_character_that_would_end_the_connection_is_refused(faulty):
    with pytest.raises(WaymootError, match="cannot carry the character"):
        encode(faulty)


@given(st.text("ab\"'<>& ;漢🌍", min_size=1, max_size=300))
def test_parts_rejoin_to_the_whole_wherever_the_cuts_fall(content):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stanzas, "PART_BYTES", 16)
        *unfinished, whole = rejoined(encode(message(content)))
    assert not any(unfinished)
    assert whole == message(content)


def test_a_body_is_measured_after_escaping():
    assert len(encode(message("a" * PART_BYTES))) == 1
    assert len(encode(message('"' * (PART_BYTES // 2)))) == 4
    assert max(len(stanza.encode()) for stanza in encode(message("漢" * PART_BYTES))) < PART_BYTES + 1000


def test_a_message_past_the_limit_is_refused_before_it_is_sent():
    with pytest.raises(TooLarge, match="24 MiB"):
        encode(message("a" * (MAX_PARTS * PART_BYTES + 1)))


@pytest.mark.parametrize("part", ["2/3", "1/1000", "one/two", "3/2", "0/1"])
def test_a_part_with_a_wrong_number_is_not_understood(part):
    with pytest.raises(NotUnderstood):
        Parts().add(message("a", part=part))


@pytest.mark.parametrize(("accounts", "room"), [(1, MAX_PARTS), (10, stanzas.UNFINISHED_PARTS)])
def test_unfinished_messages_are_held_within_a_bound_for_each_account_and_for_all(accounts, room):
    parts = Parts()
    for number in range(room):
        parts.add(message("a", f"{number % accounts}@h/{number}", "1/2"))
    with pytest.raises(NotUnderstood, match="too many"):
        parts.add(message("a", "0@h/last", "1/2"))
