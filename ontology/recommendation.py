"""What a client asks, and what it is told."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from ontology.content import Content, Strict, example
from ontology.credits import Credit
from ontology.fields import CLOCK, OMITTED, Id, Ids, Position, Text, Time, as_list_of_text, checked_text
from ontology.understood import Understood, unless_empty
from ontology.vocabulary import Daytime, Mood, Season, Weather, Weekday, Word

MAX_K, MAX_LIKE = 100, 200
MAX_GROUP, MAX_OBJECTIONS, MAX_WEIGHT = 8, 100, 1000
MAX_WHERE_KEYS, MAX_WHERE_VALUES, MAX_QUESTION = 20, 100, 200
Method = Literal["tuned", "paper"]
Values = Annotated[list[Text], Field(min_length=1, max_length=MAX_WHERE_VALUES), BeforeValidator(as_list_of_text)]
Where = Annotated[dict[Id, Values], Field(max_length=MAX_WHERE_KEYS)]
ValueName = Annotated[str, Field(max_length=40)]
Value = int | float | Annotated[str, Field(max_length=300)]
Question = Annotated[str, Field(max_length=MAX_QUESTION), AfterValidator(checked_text)]
Weight = Annotated[float, Field(ge=0, le=MAX_WEIGHT)]


class Rule(Word):
    BORDA = "borda"
    PLURALITY = "plurality"
    APPROVAL = "approval"
    COPELAND = "copeland"
    RUNOFF = "runoff"


class Because(Word):
    FAR = "far"
    KIND = "kind"
    THIS = "this"

    @property
    def wording(self) -> str:
        """What goes before the place's name."""
        return {Because.FAR: "closer than", Because.KIND: "nothing like", Because.THIS: "not"}[self]


class Objection(Strict):
    place: Id
    because: Because

    def gist(self) -> str:
        return f"{self.because.wording} {self.place}"


class Request(Content):
    model_config = example(
        user="ana", k=5, at=[35.92, 0.12], when="2026-07-04T18:30", weather="rainy", mood="tired"
    ) | ConfigDict(validate_by_name=True, serialize_by_alias=True)

    user: Id | None = OMITTED
    text: Question | None = OMITTED
    k: int = Field(default=10, ge=1, le=MAX_K, strict=True)
    offset: Annotated[int, Field(ge=0, lt=MAX_K, strict=True)] = unless_empty(0)
    at: Position | None = OMITTED
    when: Time | None = OMITTED
    weather: Weather | None = OMITTED
    mood: Mood | None = OMITTED
    radius_km: Annotated[float, Field(gt=0)] | None = OMITTED
    categories: Ids | None = OMITTED
    not_categories: Ids | None = OMITTED
    where: Where | None = OMITTED
    open_now: bool | None = OMITTED
    exclude: Ids | None = OMITTED
    candidates: Ids | None = OMITTED
    like: Annotated[Ids, Field(max_length=MAX_LIKE)] | None = OMITTED
    revisit: bool = False
    variety: bool | None = OMITTED
    method: Method | None = OMITTED
    voters: Annotated[Ids, Field(min_length=1)] | None = OMITTED
    ballots: bool = False
    with_: Annotated[Ids | None, Field(validation_alias="with", serialization_alias="with")] = OMITTED
    follows: Annotated[str, Field(pattern=r"^[!-~]{1,128}$")] | None = OMITTED
    objections: Annotated[list[Objection], Field(max_length=MAX_OBJECTIONS)] | None = OMITTED
    rule: Rule | None = OMITTED
    weights: Annotated[dict[Id, Weight], Field(max_length=100)] | None = OMITTED
    understood: Annotated[Understood | None, Field(json_schema_extra={"readOnly": True})] = OMITTED
    """CorAg fills this in from `text`, whatever a client sent."""

    @model_validator(mode="after")
    def _radius_has_a_centre(self) -> Self:
        if self.radius_km is not None and self.at is None and not self.follows:
            raise ValueError("radius_km needs a position: give `at` as well")
        return self

    @model_validator(mode="after")
    def _ends_within_the_list(self) -> Self:
        if self.end > MAX_K:
            raise ValueError(f"offset: with `k` it should be at most {MAX_K}, where the list ends")
        return self

    @model_validator(mode="after")
    def _has_a_group_of_allowed_size(self) -> Self:
        if self.with_ and len(self.members) > MAX_GROUP:
            raise ValueError(f"with: a group has at most {MAX_GROUP} people, the asker included")
        return self

    @model_validator(mode="after")
    def _objects_to_an_answer(self) -> Self:
        if self.objections and not self.follows:
            raise ValueError("objections: give `follows` too, the conversation of the answer that you object to")
        return self

    @model_validator(mode="after")
    def _has_a_voter_that_counts(self) -> Self:
        if self.weights is not None and not any(self.weights.values()):
            raise ValueError("weights: give at least one voter more than 0")
        return self

    @property
    def members(self) -> list[str]:
        """The user and those `with` them, each once, in the order of their ids."""
        return sorted({*filter(None, [self.user]), *(self.with_ or ())})

    @property
    def is_for_group(self) -> bool:
        return any(other != self.user for other in self.with_ or ())

    @property
    def end(self) -> int:
        """The rank of the last place that it asks for."""
        return self.offset + self.k

    @property
    def depth(self) -> int:
        """Where ballots are cut."""
        return self.end if self.method == "paper" else MAX_K

    @property
    def wants_variety(self) -> bool:
        return self.variety is not False and self.method != "paper" and not self.names_places

    @property
    def has_clock(self) -> bool:
        """Whether it tells what the asker's clock shows."""
        return bool(self.at or self.when)

    @property
    def wants_open(self) -> bool:
        """Whether places that are known to be closed are left out. Only a stated filter removes a candidate."""
        if self.open_now is None:
            return not self.names_places and self.has_clock
        return self.open_now

    @property
    def names_places(self) -> bool:
        """Whether it asks about certain places, which are then offered even if visited or closed."""
        return self.candidates is not None or self.names_by_text

    @property
    def names_by_text(self) -> bool:
        return bool(self.understood and self.understood.name)

    def invites(self, voter: str) -> bool:
        is_named = self.voters is None or voter.lower() in (name.lower() for name in self.voters)
        return is_named and (self.weights is None or self.weight_of(voter) > 0)

    def weight_of(self, voter: str) -> float:
        """By `weights`, where a voter that is not named counts for nothing."""
        return {name.lower(): weight for name, weight in (self.weights or {}).items()}.get(voter.lower(), 0)

    def gist(self) -> str:
        where = f" near {self.at[0]:g}, {self.at[1]:g}" if self.at else ""
        which = f"places {self.offset + 1} to {self.end}" if self.offset else f"top {self.k}"
        who = (self.user or "someone unknown") + (f" with {', '.join(self.with_)}" if self.with_ else "")
        wishes = [self.text, *(each.gist() for each in self.objections or ()), self.rule and f"by {self.rule}"]
        return f"{which} for {who}{where}" + (f": {'; '.join(filter(None, wishes))}" if any(wishes) else "")

    def mentions(self) -> set[str]:
        return set(self.members)


class Situation(Strict):
    local_time: Annotated[datetime, CLOCK] | None = None
    """Without an offset, it is the time on each place's own clock."""
    daytime: Daytime | None = None
    weekday: Weekday | None = None
    season: Season | None = None
    weather: Weather | None = None
    mood: Mood | None = None

    def words(self) -> list[str]:
        return [word for word in (self.season, self.weekday, self.daytime, self.weather, self.mood) if word]


class Reason(Strict):
    """`text` holds no user's id. `users` names only the asker's friends and the people they trust."""

    kind: str = Field(max_length=40)
    text: str = Field(max_length=300)
    values: Annotated[dict[ValueName, Value], Field(max_length=10)] = {}
    """Every number, place and word that varies in `text`, so that an app can word it in any language."""
    users: Ids = []
    by: str | None = OMITTED
    """The voter that gave it. CorAg fills this in."""


class Place(Strict):
    model_config = example(
        id="p14",
        name="Harbour Café",
        lat=35.93,
        lon=0.08,
        kind="cafe",
        categories=["cafe"],
        attributes={"wheelchair": "yes"},
        distance_km=0.9,
        open="yes",
        open_until="2026-07-04T19:00:00+01:00",
        rating=4.4,
        points=15,
        ranks={"RatAg": 2, "FrAg": 3},
        points_by={"RatAg": 8, "FrAg": 7},
        reasons=[
            {
                "kind": "friends",
                "text": "2 of your friends liked it",
                "values": {"likes": 2, "dislikes": 0},
                "users": ["bo", "cy"],
                "by": "FrAg",
            }
        ],
    )

    id: str
    name: str | None
    lat: float | None
    lon: float | None
    kind: str | None = None
    """Its main kind in the table of kinds."""
    categories: list[str] = []
    attributes: dict[str, str] = {}
    distance_km: float | None
    open: Literal["yes", "no", "unknown"] = "unknown"
    open_until: Annotated[datetime, CLOCK] | None
    rating: float | None
    points: int
    ranks: dict[str, int]
    points_by: dict[str, int]
    score: float | None = OMITTED
    """By the request's `rule`, unless that is Borda's."""
    reasons: list[Reason]


class GroupResult(Strict):
    """How a group's places were chosen. It names nobody."""

    size: int
    rounds: int
    agreed: bool
    """Whether the delegates agreed on the first place. Otherwise the fair rule chose it."""
    suits_everyone: bool
    """False if each place that fits has a veto."""
    absent: int
    """How many members had no delegate to the end."""
    how: str


class Answer(Content):
    conversation: str
    method: Method
    places: list[Place]
    weights: dict[str, int | float]
    refused: dict[str, str]
    missing: list[str]
    situation: Situation
    understood: Understood | None = OMITTED
    group: GroupResult | None = OMITTED
    notes: list[str]
    credits: list[Credit] = unless_empty([])
    ballots: dict[str, list[str]] | None = OMITTED

    def gist(self) -> str:
        return ", ".join(f"{place.name or place.id} ({place.points})" for place in self.places) or "no places"

    def mentions(self) -> set[str]:
        return {user for place in self.places for reason in place.reasons for user in reason.users}
