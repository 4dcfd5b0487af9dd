"""A proposer in plain SPADE, which imports nothing of Waymoot's. It votes for an editor's picks, in their order.

With the society running:
    waymoot account add EditorAg --role proposer --json > ~/editor.json
    python scripts/spade_proposer.py ~/editor.json 5222 PLACE...
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import spade
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour, PeriodicBehaviour
from spade.template import Template


class Announce(PeriodicBehaviour):
    """CorAg calls on every proposer whose presence reached it in the last five seconds."""

    async def run(self) -> None:
        self.agent.client.send_presence(pto=f"corag@{self.agent.jid.domain}")


class Reply(CyclicBehaviour):
    """Answers each message with an outcome for each of the items in its body."""

    performative = "inform"

    def outcome(self, item: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    async def run(self) -> None:
        message = await self.receive(timeout=10)
        if message and message.sender.user == "corag":
            reply = message.make_reply()
            reply.set_metadata("performative", self.performative)
            reply.body = json.dumps([self.outcome(item) for item in json.loads(message.body)])
            await self.send(reply)


class Vote(Reply):
    """CorAg drops the picks that do not fit the request."""

    performative = "propose"

    def outcome(self, call: dict[str, Any]) -> dict[str, Any]:
        return {"places": self.get("picks"), "personal": False}


class Explain(Reply):
    def outcome(self, award: dict[str, Any]) -> dict[str, Any]:
        return {"reasons": {place: {"kind": "pick", "text": "an editor's pick"} for place in award.get("places", [])}}


class Acknowledge(Reply):
    """It has no model to learn and no store to read, and says so at once, so that CorAg need not wait."""

    def outcome(self, request: dict[str, Any]) -> dict[str, Any]:
        return {} if "generation" in request else {"version": request["version"]}


class Ignore(CyclicBehaviour):
    async def run(self) -> None:
        await self.receive(timeout=10)


class EditorAg(Agent):
    async def setup(self) -> None:
        self.add_behaviour(Announce(period=2), ~Template())  # without a template, it would get every message
        self.add_behaviour(Vote(), Template(metadata={"performative": "cfp"}))
        self.add_behaviour(Explain(), Template(metadata={"performative": "accept-proposal"}))
        self.add_behaviour(Ignore(), Template(metadata={"performative": "reject-proposal"}))
        self.add_behaviour(Acknowledge(), Template(metadata={"performative": "request"}))


async def main(account: dict[str, str], port: int, picks: list[str]) -> None:
    os.environ["SSL_CERT_FILE"] = account["ca_file"]  # the society's own certificate authority
    editor = EditorAg(account["jid"], account["password"], port, verify_security=True)
    editor.set("picks", picks)
    await editor.start(auto_register=False)
    await spade.wait_until_finished(editor)


if __name__ == "__main__":
    spade.run(main(json.loads(Path(sys.argv[1]).read_bytes()), int(sys.argv[2]), sys.argv[3:]))
