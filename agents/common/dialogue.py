"""One turn of a chat: what the guide asks or writes for a person, and what it then tells them."""

import re
from dataclasses import dataclass
from typing import Any

from agents.client import Client
from ontology.accounts import Account
from ontology.recommendation import MAX_QUESTION, Because, Place, Request
from ontology.records import CheckIn, Consent, Feedback, Rate, Record
from ontology.rows import MAX_LIMIT, FriendshipRow, RowsWanted
from ontology.vocabulary import FeedbackKind
from waymoot.chat import wording
from waymoot.chat.commands import Command, Verb, left_behind, read_command, without_company
from waymoot.chat.state import END, PAGE, Chat, Misunderstood
from waymoot.chat.wording import name

ENCRYPTED = re.compile(r"^\?OTR|OMEMO|encrypted message|message is encrypted", re.IGNORECASE)


@dataclass
class Turn:
    """Everything goes to the society on behalf of the person's account. `chat` changes only with an answer's places."""

    society: Client
    person: Account
    chat: Chat
    notes: list[str]
    """For every answer."""

    async def reply(self, typed: str) -> str:
        if ENCRYPTED.search(typed[:MAX_QUESTION]):
            return wording.ENCRYPTED
        if len(typed) > MAX_QUESTION:
            return f"That is too long for me. Please use at most {MAX_QUESTION} characters."
        chat, command = self.chat, read_command(typed)
        match command.verb:
            case Verb.HELP:
                return wording.HELP
            case Verb.THANKS:
                return "Ask me again any time."
            case Verb.WHY:
                return wording.why(chat.place(command.number))
            case Verb.MORE:
                return await self._more()
            case Verb.CLOSER:
                return await self._closer(command.number)
            case Verb.NOT_THIS | Verb.NOT_KIND:
                because = Because.THIS if command.verb == Verb.NOT_THIS else Because.KIND
                return await self._object(chat.place(command.number), because)
            case Verb.LIKE:
                place, chat = chat.place(command.number), chat.model_copy(update={"text": ""})
                return await self._ask(chat, chat.question(like=[place.id]), f"like {name(place)}")
            case Verb.ALONE:
                return await self._without(chat.company)
            case Verb.NARROW if names := left_behind(command.text, chat.company):
                return await self._without(names)
            case Verb.ASK | Verb.NARROW:
                return await self._question(command)
        return await self._write(command)

    async def _question(self, command: Command) -> str:
        """New words or a position begin a conversation. Words that narrow it, or company, are another round of it."""
        friends = await self._friends() if "with" in command.text.casefold() else []
        text, company = without_company(command.text, friends)
        narrows = self.chat.offered and (command.verb == Verb.NARROW or text.casefold().startswith("with "))
        words = f"{self.chat.text}, {text}".strip(", ") if narrows else text or self.chat.text
        changes: dict[str, Any] = {"text": words, "company": company or self.chat.company}
        chat = self.chat.model_copy(update=changes | ({"at": command.at, "landmark": ""} if command.at else {}))
        if command.at and self.chat.landmark:
            chat = chat.model_copy(update={"text": self.chat.without_landmark(words)})
        request = chat.question()
        if command.at:
            self.chat = self.chat.model_copy(update={"at": command.at, "landmark": ""})
        elif narrows or (self.chat.offered and not text):
            request = chat.next_round(text=request.text, with_=chat.company)
        return await self._ask(chat, request)

    async def _more(self) -> str:
        """The next places that have not been offered. An offset would skip some, once a rating has changed the list."""
        answer = await self.society.ask(self.chat.longer_list(), self.person.jid)
        offered = {place.id for place in self.chat.offered}
        if not (new := [place for place in answer.places if place.id not in offered][:PAGE]):
            return END
        self.chat = self.chat.after(answer := answer.model_copy(update={"places": new}), len(self.chat.offered))
        return wording.offer(self.chat, answer, notes=self.notes)

    async def _without(self, names: list[str]) -> str:
        company = [name for name in self.chat.company if name not in names]
        self.chat = chat = self.chat.model_copy(update={"company": company})
        request = chat.next_round(with_=company) if chat.offered else chat.question()
        return await self._ask(chat, request, "" if company else "just you")

    async def _closer(self, number: int | None) -> str:
        """Without a number: nearer than all of the latest places or, if nothing is, than the farthest."""
        places = [self.chat.place(number), *(self.chat.offered[self.chat.page :] if number is None else ())]
        if not (located := sorted((p for p in places if p.distance_km is not None), key=lambda p: p.distance_km or 0)):
            return wording.NO_POSITION
        before = self.chat
        for place in {place.id: place for place in (located[0], located[-1])}.values():
            reply = await self._object(place, Because.FAR)
            if self.chat is not before:
                return reply
        return "I know of nothing closer that fits."

    async def _object(self, place: Place, because: Because) -> str:
        return await self._ask(self.chat, self.chat.objection(place, because), f"{because.wording} {name(place)}")

    async def _ask(self, chat: Chat, request: Request, heard: str = "") -> str:
        answer = await self.society.ask(request, self.person.jid)
        if answer.places:
            self.chat = chat = chat.after(answer)
        return wording.offer(chat, answer, heard, self.notes)

    async def _write(self, command: Command) -> str:
        if (user := self.person.user) is None:
            raise Misunderstood("An operator's account is no user. Chat from a person's account for that.")
        if command.verb in (Verb.GROUPS_ON, Verb.GROUPS_OFF):
            is_on = command.verb == Verb.GROUPS_ON
            await self.society.record(Consent(user=user, groups=is_on), self.person.jid)
            return f"Groups are {'on: your friends can now' if is_on else 'off: nobody can'} take you along."
        if command.verb == Verb.RATE and not 1 <= (command.stars or 0) <= 5:
            raise Misunderstood('Give a place\'s number and 1 to 5 stars, as in "rate 2 four stars".')
        place, conversation = self.chat.place(command.number), self.chat.conversation
        record: Record
        match command.verb:
            case Verb.RATE:
                record = Rate(user=user, place=place.id, rating=command.stars)
                done = f"You gave {name(place)} {command.stars:g} star{'s' * (command.stars != 1)}."
            case Verb.VISIT:
                record, done = CheckIn(user=user, place=place.id), f"You checked in at {name(place)}."
            case Verb.SAVE:
                record = Feedback(user=user, place=place.id, kind=FeedbackKind.SAVE, conversation=conversation)
                done = f"You saved {name(place)}."
            case _:
                record = Feedback(user=user, place=place.id, kind=FeedbackKind.DISMISS, conversation=conversation)
                done = f"I will not offer you {name(place)} again."
        await self.society.record(record, self.person.jid)
        return done

    async def _friends(self) -> list[str]:
        friends, after = list[str](), None
        while self.person.user:
            wanted = RowsWanted(table="friends", user=self.person.user, limit=MAX_LIMIT, after=after)
            page = await self.society.rows(wanted, self.person.jid)
            rows = (row for row in page.items if isinstance(row, FriendshipRow))
            friends += [row.friend if row.user == self.person.user else row.user for row in rows]
            if not (after := int(page.next) if page.next else None):
                break
        return friends
