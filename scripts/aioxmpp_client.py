"""A client on another XMPP library, which imports nothing of Waymoot's. `docs/protocol.md` is all it needs.

Usage, on Python 3.11 or 3.12 with the `aioxmpp` extra:
    waymoot account add app --role operator --json > app.json
    python scripts/aioxmpp_client.py app.json 127.0.0.1 5222 USER
"""

import asyncio
import json
import sys
import uuid
from pathlib import Path
from typing import Any

import aioxmpp
import aioxmpp.connector
import aioxmpp.dispatcher
import aioxmpp.forms
import aioxmpp.security_layer


def acl_message(to: aioxmpp.JID, content: Any, parameters: dict[str, str]) -> aioxmpp.Message:
    """The content is the body, and the FIPA-ACL parameters are the fields of a data form."""
    form = aioxmpp.forms.Data(aioxmpp.forms.DataType.FORM)
    form.title = "spade:x:metadata"
    form.fields.extend(aioxmpp.forms.Field(var=name, values=[value]) for name, value in parameters.items())
    message = aioxmpp.Message(aioxmpp.MessageType.CHAT, to=to)
    message.body[None] = json.dumps(content)
    message.xep0004_data.append(form)
    return message


async def receive(inbox: asyncio.Queue[aioxmpp.Message]) -> tuple[str, Any]:
    """The performative and content of the next reply. A long one comes in parts, numbered like 2/5."""
    body = ""
    while True:
        message = await inbox.get()
        if message.type_ == aioxmpp.MessageType.ERROR:
            sys.exit("CorAg is not running")
        parameters = {field.var: field.values[0] for field in message.xep0004_data[0].fields}
        body += message.body.any()
        number, count = parameters.get("x-part", "1/1").split("/")
        if number == count:
            return parameters["performative"], json.loads(body)


async def main(account: dict[str, str], host: str, port: int, user: str) -> None:
    def trusting_the_society() -> Any:
        context = aioxmpp.security_layer.default_ssl_context()
        context.load_verify_locations(account["ca_file"])
        return context

    jid = aioxmpp.JID.fromstr(account["jid"])
    security = aioxmpp.make_security_layer(account["password"], ssl_context_factory=trusting_the_society)
    client = aioxmpp.Client(jid, security, override_peer=[(host, port, aioxmpp.connector.STARTTLSConnector())])
    inbox: asyncio.Queue[aioxmpp.Message] = asyncio.Queue()
    client.summon(aioxmpp.dispatcher.SimpleMessageDispatcher).register_callback(None, None, inbox.put_nowait)
    parameters = {
        "performative": "request",
        "protocol": "fipa-request",
        "ontology": "waymoot",
        "language": "json",
        "conversation-id": str(uuid.uuid4()),
    }
    async with asyncio.timeout(30), client.connected():
        await client.send(acl_message(jid.replace(localpart="corag"), [{"user": user, "k": 3}], parameters))
        performative, (outcome,) = await receive(inbox)
    if performative != "inform":
        sys.exit(f"{performative}: {outcome['error']}")
    for place in outcome["places"]:
        print(place["id"], place["name"], "-", place["points"], "points")


if __name__ == "__main__":
    account_file, host, port, user = sys.argv[1:]
    asyncio.run(main(json.loads(Path(account_file).read_bytes()), host, int(port), user))
