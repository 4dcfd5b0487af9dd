"""A voter that sees the others' ballots, and lies when that pays. It shows which rules it can bend.

With the society running: .venv/bin/python scripts/strategic_voter.py [VOTER]

It asks for each user's five ballots of five places, with equal weights, and counts them again itself.
"""

import asyncio
import sys
from collections.abc import Iterator

from agents.client import connect
from ontology.recommendation import Answer, Request, Rule
from waymoot.home import Home
from waymoot.store.database import Store
from waymoot.store.mirror import Mirror
from waymoot.vote.borda import Count
from waymoot.vote.rules import ordered, scores_by
from waymoot.vote.scales import paper_scales

USERS, LENGTH = 100, 5
Ballots = dict[str, list[str]]


def winner(rule: Rule, ballots: Ballots) -> str:
    weights = dict.fromkeys(ballots, 1.0)
    return ordered(Count(ballots, paper_scales(weights, LENGTH)).order(), scores_by(rule, ballots, weights))[0]


def lies(sincere: list[str], wanted: str, feared: str) -> Iterator[tuple[str, list[str]]]:
    """The usual tactics for getting one place elected in place of another."""
    rest = [place for place in sincere if place != wanted]
    yield "compromise", [wanted, *rest]
    yield "bury", [wanted, *(place for place in rest if place != feared)]
    yield "name one place alone", [wanted]


def bend(rule: Rule, ballots: Ballots, voter: str) -> str | None:
    """How the voter gets a place that it really prefers to the winner, if it can."""
    sincere, elected = ballots[voter], winner(rule, ballots)
    for wanted in sincere[: sincere.index(elected)] if elected in sincere else sincere:
        for tactic, lie in lies(sincere, wanted, elected):
            if winner(rule, ballots | {voter: lie}) == wanted:
                return f"{tactic}: {' '.join(lie)} for {' '.join(sincere)} elects {wanted}, not {elected}"
    return None


async def main(voter: str = "FrAg") -> None:
    users = Mirror(Store.open(Home.find())).latest().user_ids[:USERS]
    async with connect() as society:
        answers = await society.ask_all([Request(user=user, k=LENGTH, ballots=True) for user in users])
    votes = [
        {name: ballot[:LENGTH] for name, ballot in answer.ballots.items()}
        for answer in answers
        if isinstance(answer, Answer) and answer.ballots and voter in answer.ballots
    ]
    print(f"{voter} has a ballot in {len(votes)} votes. By lying, it gets a place that it prefers in:")
    for rule in Rule:
        bent = list(filter(None, (bend(rule, ballots, voter) for ballots in votes)))
        print(f"{len(bent):4} under {rule:<10}" + (f" such as by {bent[0]!a}" if bent else ""))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:2]))
