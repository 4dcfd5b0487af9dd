"""What the guide remembers of a chat, and the request that each of a person's commands leads to."""

from typing import Any, Self

from ontology.content import Content, Problem, parse_item
from ontology.errors import WaymootError
from ontology.fields import Position
from ontology.recommendation import MAX_K, Answer, Because, Objection, Place, Request
from waymoot.kinds.words import words_of
from waymoot.text.phrases import NEAR

PAGE = 3
END = "That is the end of the list. Ask me for something else."


class Misunderstood(WaymootError):
    """Its text is the reply."""


class Chat(Content):
    user: str | None
    at: Position | None = None
    landmark: str = ""
    """Words such as "near the cathedral". They hold for later questions too, until a position is shared."""
    company: list[str] = []
    text: str = ""
    conversation: str | None = None
    offered: list[Place] = []
    """The places that have a number in the chat, from 1."""
    page: int = 0
    """How many of them came before the latest reply."""

    def mentions(self) -> set[str]:
        named = (user for place in self.offered for reason in place.reasons for user in reason.users)
        return {*filter(None, [self.user]), *self.company, *named}

    def place(self, number: int | None) -> Place:
        """Without a number, the first of the latest reply."""
        if not self.offered:
            raise Misunderstood('Ask me for something first, such as "coffee" or "things to see".')
        if number is not None and not 1 <= number <= len(self.offered):
            raise Misunderstood(f"I have offered places 1 to {len(self.offered)}, and no number {number}.")
        return self.offered[self.page if number is None else number - 1]

    def question(self, **fields: Any) -> Request:
        """The first request of a new conversation."""
        is_placed = not NEAR.isdisjoint(words_of(self.text))
        text = self.text if is_placed else f"{self.text} {self.landmark}".strip()
        return _request(text=text or None, at=self.at, k=PAGE, with_=self.company or None, **fields)

    def without_landmark(self, text: str) -> str:
        return " ".join(words_of(text)).replace(self.landmark, "").strip()

    def next_round(self, **fields: Any) -> Request:
        self.place(None)
        return _request(follows=self.conversation, **{"k": PAGE} | fields)

    def longer_list(self) -> Request:
        if len(self.offered) + PAGE > MAX_K:
            raise Misunderstood(END)
        return self.next_round(k=len(self.offered) + PAGE)

    def objection(self, place: Place, because: Because) -> Request:
        return self.next_round(objections=[Objection(place=place.id, because=because)])

    def after(self, answer: Answer, offset: int = 0) -> Self:
        """The chat once these places have been offered."""
        said = answer.understood.preferences if answer.understood else []
        landmark = next((term.words for term in said if term.means.startswith("near ")), self.landmark)
        if NEAR.isdisjoint(landmark.split()):
            landmark = landmark and f"near {landmark}"
        places = [place.model_copy(update={"attributes": {}}) for place in answer.places]
        changes = {"conversation": answer.conversation, "offered": self.offered[:offset] + places, "page": offset}
        return self.model_copy(update=changes | {"landmark": landmark})


def _request(**fields: Any) -> Request:
    request: Request | Problem = parse_item(fields, Request)
    if isinstance(request, Problem):
        raise Misunderstood(f"I cannot ask that: {request.error}.")
    return request
