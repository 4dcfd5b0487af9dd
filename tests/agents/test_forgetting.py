"""What a forgetting leaves of a private place in any file of the home, and whom it waits for."""

from contextlib import suppress
from unittest.mock import AsyncMock

from agents.client import Refused
from ontology.recommendation import Request
from ontology.records import CheckIn, Forget, Listing
from tests.agents.test_access import person, read_apart
from tests.support.waiting import eventually

OWNER = "zebedee"


def edit(place, **fields):
    particulars = {"name": f"Name of {place}", "lat": 12.345678, "lon": 1}
    return Listing(id=place, particulars=particulars, only=list(particulars), **fields)


def give(place, owner):
    return Listing(id=place, particulars={"private_to": owner}, only=["private_to"])


async def test_no_trace_is_left_of_a_place_that_is_or_was_private_to_a_forgotten_user(stage):
    private = "".join(f"secret-{name},{OWNER}\n" for name in ("retried", "refused", "asked", "removed", "handed-on"))
    stage.load(places=f"id,private_to\ncafe,\nsecret-later,\n{private}")
    operator, mallory = await stage.start_agents("ContextAg"), await person(stage, "mallory")
    retried, removed = edit("secret-retried", key="k"), edit("secret-removed", key="k")
    for write in (edit("secret-later"), retried, retried, removed, edit("secret-handed-on")):
        await operator.record(write)
    await operator.ask(Request(user="bo", candidates=["secret-later"]))
    await operator.ask(Request(user="bo", candidates=["secret-asked"]))
    await operator.record(give("secret-later", OWNER))
    await operator.record(give("secret-handed-on", "bo"))
    for place in ("secret-removed", "secret-handed-on"):
        await operator.record(Listing(id=place, remove=True))
    await operator.record(removed)
    for client, write in (
        (mallory, edit("secret-refused")),
        (operator, edit("secret-removed")),
        (operator, CheckIn(user="bo", place="secret-refused")),
    ):
        with suppress(Refused):
            await client.record(write)
    unrelated = await operator.ask(Request(user="bo"))

    await operator.record(Forget(user=OWNER))
    await operator.record(retried)
    with suppress(Refused):
        await operator.record(edit("secret-asked").model_copy(update={"id": "gone"}))
    await operator.record(CheckIn(user="last", place="cafe"))
    await eventually(lambda: stage.log.openings(None, 1, "last"))

    assert await stage.logged(unrelated.conversation)
    assert stage.log.openings(None, 1, "change the place gone")
    kept = b"".join(read_apart(file) for file in stage.home.folder.rglob("*") if file.is_file())
    assert [trace for trace in ("secret-", "12.345678", OWNER) if trace.encode() in kept] == []


async def test_a_forget_waits_for_no_other_proposer_but_an_import_does(stage):
    stage.load(places="id\ncafe", checkins=f"user,place\n{OWNER},cafe")
    operator = await stage.start_agents("ContextAg", scripted=["FrAg"])
    frag = await stage.scripted("FrAg", AsyncMock(return_value=("inform", '[{"version": 2}]')), announce=True)
    await stage.present(operator, "FrAg")
    receipt = await operator.record(Forget(user=OWNER))
    assert frag.script.heard == []
    await operator.catch_up(receipt.version)
    assert len(frag.script.heard) == 1
