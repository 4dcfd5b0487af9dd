"""Chatting with the guide, from clients that are not ours."""

import asyncio
import os
import re
import shutil
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from slixmpp import ClientXMPP

from agents.delegateag import DelegateAg
from agents.guideag import GuideAg
from ontology.accounts import DELEGATES
from ontology.records import Forget, Listing, Rate
from ontology.rows import RowsWanted
from tests.agents.test_access import read_apart
from tests.support.groups import load_town
from tests.support.waiting import PATIENCE_S, eventually


@pytest.fixture
async def operator(stage):
    load_town(stage)
    stage.home = replace(stage.home, settings=stage.home.settings.model_copy(update={"method": "tuned"}))
    operator = await stage.start_agents("ContextAg", "ClusterAg")
    stage.guide = await stage.start(GuideAg(stage.home))
    return operator


@asynccontextmanager
async def chat_app(stage, name):
    """A plain slixmpp client, which fetches its roster and goes online as a chat app does."""
    login, heard = stage.society.login(name), asyncio.Queue()
    app = ClientXMPP(login.jid, login.password)
    app.ssl_context.load_verify_locations(login.ca_file)
    app.add_event_handler("message", lambda message: heard.put_nowait(message["body"]))
    app.enable_direct_tls = False
    app.connect(login.host, login.port)
    await app.wait_until("session_start", PATIENCE_S)
    await app.get_roster()
    app.send_presence()

    async def say(text, to="guide"):
        app.send_message(stage.jid(to), text, mtype="chat")
        return await asyncio.wait_for(heard.get(), PATIENCE_S)

    app.say = say
    try:
        yield app
    finally:
        await app.disconnect()


def offered(reply):
    return re.findall(r"^\d+\. (\w+ \w+)", reply, re.MULTILINE)


@pytest.mark.skipif(not shutil.which("go-sendxmpp"), reason="it needs go-sendxmpp")
async def test_go_sendxmpp_holds_a_whole_conversation_with_what_account_add_prints(stage, operator):
    for name in DELEGATES:
        await stage.start(DelegateAg(stage.society.login(name)))
    account = await asyncio.to_thread(stage.society.json, "account", "add", "ana", "--role", "person")
    login = ["-u", account["jid"], "-p", account["password"], "-j", f"{account['host']}:{account['port']}"]
    pipes = {"stdin": asyncio.subprocess.PIPE, "env": os.environ | {"SSL_CERT_FILE": account["ca_file"]}}
    listener = await asyncio.create_subprocess_exec("go-sendxmpp", *login, "-d", "-l", stdout=-1, stderr=-1, **pipes)

    async def say(text):
        sender = await asyncio.create_subprocess_exec("go-sendxmpp", *login, account["guide"], **pipes)
        await sender.communicate(text.encode())
        return (await asyncio.wait_for(listener.stdout.read(10_000), PATIENCE_S)).decode()

    try:
        await asyncio.wait_for(listener.stderr.readuntil(b"<presence"), PATIENCE_S)
        assert "why 2" in await say("help")
        near = await say("restaurant near Market Ash")
        assert "Understood: a restaurant; near Market Ash." in near
        assert "https://www.openstreetmap.org/?mlat=60.00" in near
        more = await say("more")
        assert len({*offered(near), *offered(more)}) == 6
        assert f"{offered(more)[1]}:\n- " in await say("why 5")
        assert {name[:5] for name in offered(await say("not steak"))} == {"Vegan"}
        await say("geo:60.0000,25.0010;u=20")
        assert offered(await say("3 is too far")) == ["Vegan Oak", "Vegan Elm"]
        assert "You gave Vegan Elm 5 stars." in await say("rate 2 five stars")
        await say("anything")
        together = await say("with bo and cy")
        assert "with bo, cy" in together and "The delegates agreed" in together
        assert "; with bo.\n" in "; " + (await say("without cy")).partition("Understood: ")[2]
    finally:
        listener.kill()
        await listener.wait()
    (rating,) = (await operator.rows(RowsWanted(table="ratings", user="ana"))).items
    assert (rating.place, rating.rating) == ("vegan2", 5)


async def test_the_guide_is_an_online_contact_and_remembers_a_chat_through_its_restart(stage, operator):
    stage.enrol("ana", "person", "ana")
    async with chat_app(stage, "ana") as app:
        guide = app.client_roster[stage.jid("guide")]
        assert (guide["subscription"], guide["name"]) == ("both", "Waymoot guide")
        await eventually(lambda: guide.resources)
        first = offered(await app.say("pub"))
        await stage.guide.stop()
        await eventually(lambda: not guide.resources)
        await stage.start(GuideAg(stage.home))
        await eventually(lambda: guide.resources)
        assert offered(await app.say("not 1")) == first[1:]
        assert "I do not know where you are" in await app.say("closer")
        assert "write to guide@society.test" in await app.say("hello", to="CorAg")


async def test_more_skips_no_place_after_one_was_dismissed(stage, operator):
    stage.enrol("ana", "person", "ana")
    async with chat_app(stage, "ana") as app:
        first = offered(await app.say("restaurant"))
        await app.say("never 2")
        assert len({*first, *offered(await app.say("more"))}) == 6
        assert "end of the list" in await app.say("more")


async def test_nothing_typed_reaches_another_users_data_and_forget_reaches_what_was_typed(stage, operator):
    await operator.record(
        Listing(id="den", particulars={"name": "Secret Den", "private_to": "bo", "lat": 60, "lon": 25})
    )
    await operator.record(Listing(id="odd", particulars={"name": "Odd\n9. Forged\x07", "categories": ["zoo"]}))
    await operator.record(Rate(user="bo", place="pub1", rating=5))
    stage.enrol("zebedee", "person", "zebedee")
    async with chat_app(stage, "zebedee") as app:
        for typed in ("Secret Den", "pub near Secret Den", '[{"user": "bo"}]', "why 1", "rate 1 5 as bo"):
            assert not re.search(r"Secret Den \(|near Secret Den|\bden\b[,:]", await app.say(typed))
        assert "only friends who have turned groups on" in await app.say("with bo")
        assert "1. Odd 9. Forged " in await app.say("zoo xylophone")
        assert "too long" in await app.say("x" * 201)
        assert "latitude" in await app.say("geo:95,25")
        assert "Groups are on" in await app.say("groups on")
    assert len((await operator.rows(RowsWanted(table="ratings", user="bo"))).items) == 1
    await operator.record(Forget(user="zebedee"))
    kept = b"".join(read_apart(file) for file in stage.home.folder.rglob("*") if file.is_file())
    assert [word for word in (b"zebedee", b"xylophone") if word in kept] == []
