"""A SPADE agent of your own that asks the running society.

Usage: .venv/bin/python scripts/spade_client.py USER
"""

import asyncio
import sys

from spade.behaviour import OneShotBehaviour

from agents.client import Client
from agents.login import login_as
from ontology.recommendation import Request
from waymoot.home import Home


class PlanTheDay(OneShotBehaviour):
    def __init__(self, user: str) -> None:
        super().__init__()
        self.user = user

    async def run(self) -> None:
        answer = await self.agent.ask(Request(user=self.user, k=3))
        for place in answer.places:
            print(place.id, place.name, "-", "; ".join(reason.text for reason in place.reasons))


async def main(user: str) -> None:
    tourist, plan = Client(login_as("operator", Home.find())), PlanTheDay(user)
    tourist.add_behaviour(plan)
    await tourist.start()
    await plan.join()
    await tourist.stop()
    if isinstance(plan.exit_code, Exception):  # SPADE keeps a behaviour's failure here
        raise plan.exit_code


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
