"""One request's vote, from the proposers' bids to the answer."""

from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import compress
from statistics import fmean

from ontology.accounts import RATAG
from ontology.content import Content, Problem, Refusal
from ontology.fields import DISLIKED
from ontology.negotiation import Award, Ballot, Call, Explanation, Poll, StarsWanted
from ontology.recommendation import Answer, Place, Reason
from waymoot.arrays import Indices
from waymoot.evidence import Evidence
from waymoot.evidence.fallback import nearest_or_most_popular
from waymoot.proposer import Model, Query
from waymoot.tuning.segments import segment_of
from waymoot.vote import rules
from waymoot.vote.borda import Count, Tally, in_precedence
from waymoot.vote.details import DETAILS_BYTES, details, fitted
from waymoot.vote.enjoyment import LEADING, STEEPNESS, by_enjoyment
from waymoot.vote.notes import Notes
from waymoot.vote.scales import curved_scales, paper_scales, tuned_scales, weights_in
from waymoot.vote.stars import ExpectedStars
from waymoot.vote.variety import Variety
from waymoot.vote.warnings import warnings
from waymoot.vote.weights import steepness_key

Bid = Ballot | Refusal | Problem


class Election:
    """Checks and counts the bids as it is made. Its methods give the messages that follow, and the answer."""

    def __init__(
        self, evidence: Evidence, call: Call, proposers: Collection[str], bids: Mapping[str, Bid], model: Model
    ) -> None:
        """`proposers` are all who were expected to bid, and `model` is CorAg's, with the voters' weights."""
        self.evidence = evidence
        self.call = call
        self.request = call.request
        self.query = Query.for_call(call, evidence, model)
        self.choices = self.query.choices
        self.bids = bids
        self.proposers = proposers
        self.missing = in_precedence(name for name in proposers if self.request.invites(name) and name not in bids)
        self.ballots: dict[str, Ballot] = {}
        self.refused: dict[str, str] = {}
        for voter in in_precedence(bids):
            self._admit(voter, bids[voter])
        self.lists = {voter: ballot.places for voter, ballot in self.ballots.items()}
        self.tuned = self.request.method == "tuned"
        segment = segment_of(evidence, self.request)
        self.steepness = float(model.get(steepness_key(segment), STEEPNESS))
        stated = {voter: self.request.weight_of(voter) for voter in self.lists} if self.request.weights else {}
        if self.tuned:
            self.scales = curved_scales(stated) if stated else tuned_scales(self.lists, segment, model)
        else:
            self.scales = paper_scales(stated or dict.fromkeys(self.lists, 1), self.request.depth)
        self.weights = weights_in(self.request, self.scales)
        self.count = Count(self.lists, self.scales)
        self.scores = rules.scores_by(self.request.rule, self.lists, self.weights)
        self.by_rule = rules.ordered(self.count.order(), self.scores)
        self.user = self.query.user
        self.stars = ExpectedStars(
            self.query, self.tuned and evidence.history.has_ratings and RATAG not in self.missing
        )
        self._held_back: dict[str, str] = {}

    def stars_wanted(self) -> StarsWanted | None:
        """The next question for RatAg: the stars of the leading places, and then of any other winners."""
        if not self.stars.may_ask:
            return None
        places = self.stars.unheard(self._leading) or self.stars.unheard(self.order[self.request.offset :])
        return StarsWanted(call=self.call, places=places) if places else None

    def hear(self, wanted: StarsWanted, prediction: Content | None) -> None:
        """Take the reply to `stars_wanted`, or None if there was none."""
        self.stars.hear(wanted.places, prediction)

    @cached_property
    def order(self) -> list[str]:
        """The list up to the end of the page: by the rule, then enjoyment, then variety. Hear RatAg first."""
        order, disliked = by_enjoyment(self.by_rule, self._sorted_by, self.steepness)
        if self.request.wants_variety:
            order, self._held_back = Variety(self.query, self.evidence.places.find(order)).pick(self.request.end)
        voted = (order + disliked)[: self.request.end]
        return voted + self._fillers(voted)

    @cached_property
    def winners(self) -> list[Tally]:
        return list(map(self.count.tally, self.order[self.request.offset :]))

    def verdicts(self) -> dict[str, Award | Refusal]:
        """What to tell each proposer that made a proposal: which of its places won, or why none did."""
        verdicts: dict[str, Award | Refusal] = {}
        for voter, bid in self.bids.items():
            if won := [winner.place for winner in self.winners if voter in winner.ranks]:
                verdicts[voter] = Award(call=self.call, places=won)
            elif not isinstance(bid, Refusal):
                verdicts[voter] = Refusal(refused=self.refused.get(voter, "outvoted"))
        return verdicts

    def poll(self, is_for_member: bool = False) -> Poll:
        """The record of this vote, for the message log."""
        return Poll(
            request=self.request,
            ballots=self.lists,
            scales={voter: scale[: len(self.lists[voter])] for voter, scale in self.scales.items()},
            refused=self.refused,
            missing=self.missing,
            order=self.order,
            stars=self._sorted_by,
            steepness=self.steepness if self._sorted_by else None,
            variety=self._held_back,
            is_for_member=is_for_member,
        )

    def answer(
        self,
        conversation: str,
        results: Mapping[str, Explanation | Refusal | Problem],
        room: int = DETAILS_BYTES,
    ) -> Answer:
        """The answer, from the winners and the replies to `verdicts`.

        `room` is how many bytes its places' categories and attributes may take.
        """
        ids = self.order[self.request.offset :]
        won, ratings = self.evidence.places.find(ids), self.stars.of(ids) if self.tuned else self._mean_of_ballots()
        explanations = {voter: result for voter, result in results.items() if isinstance(result, Explanation)}
        places = [
            self._place(winner, ratings.get(winner.place), self._reasons(winner, explanations, warned))
            for winner, warned in zip(self.winners, warnings(self.evidence, self.user, won), strict=True)
        ]
        places, left_out = fitted(places, room)
        return Answer(
            conversation=conversation,
            method=self.request.method,
            places=places,
            weights=self.weights,
            refused=self.refused,
            missing=self.missing,
            situation=self.call.situation,
            understood=self.request.understood,
            notes=self._notes(won) + left_out,
            credits=list(self.evidence.credits),
            ballots=self.lists if self.request.ballots else None,
        )

    def _admit(self, voter: str, bid: Bid) -> None:
        """Keep the eligible places of a ballot, or note why the voter has none."""
        if isinstance(bid, Refusal):
            self.refused[voter] = bid.refused
        elif isinstance(bid, Problem):
            self.refused[voter] = f"its ballot is void: {bid.error}"
        elif places := self._allowed(bid.places):
            self.ballots[voter] = bid.model_copy(update={"places": places[: self.request.depth]})
        else:
            self.refused[voter] = "its ballot names no eligible place"

    def _allowed(self, ids: list[str]) -> list[str]:
        places = self.evidence.places.numbering.numbers(ids)
        known = places >= 0
        known[known] = self.choices.allow(places[known])
        return list(compress(ids, known.tolist()))

    @property
    def _leading(self) -> list[str]:
        """The places that enjoyment may reorder. None under another rule than Borda's, or in a search for a name."""
        return self.by_rule[:LEADING] if self.tuned and not (self.scores or self.request.names_by_text) else []

    @cached_property
    def _sorted_by(self) -> dict[str, float]:
        """The stars of the leading places, and of those others that the baseline expects to be disliked."""
        if not (self._leading and self.evidence.history.has_ratings):
            return {}
        others = self.stars.of(self.by_rule[LEADING:])
        return self.stars.of(self._leading) | {place: stars for place, stars in others.items() if stars <= DISLIKED}

    def _fillers(self, voted: list[str]) -> list[str]:
        """Places without points to fill a short list, nearest or most popular first.

        Under `paper`, candidates come by id. A request that names its voters and no candidates is not filled.
        """
        request, places = self.request, self.evidence.places
        short = request.end - len(voted)
        if not short or (request.voters and request.candidates is None):
            return []
        if request.candidates is None or self.tuned:
            liked = self.evidence.history.likes if self.tuned else self.evidence.popularity
            ids = places.named(nearest_or_most_popular(self.choices, liked, request.end)).tolist()
        else:
            ids = sorted(set(self._allowed(request.candidates)))
        return [place for place in ids if place not in voted][:short]

    def _mean_of_ballots(self) -> dict[str, float]:
        """Stars under `paper`: the mean of the predictions on the ballots that name each winner."""
        given = {w.place: [self.ballots[voter].ratings.get(w.place) for voter in w.ranks] for w in self.winners}
        return {place: fmean(filter(None, stars)) for place, stars in given.items() if any(stars)}

    def _place(self, winner: Tally, rating: float | None, reasons: list[Reason]) -> Place:
        return Place(
            **details(self.evidence.places, winner.place, self.request, self.call.situation),
            rating=rating and round(rating, 3),
            points=winner.points,
            ranks=winner.ranks,
            points_by=winner.points_by,
            score=self.scores.get(winner.place),
            reasons=reasons,
        )

    def _reasons(
        self, winner: Tally, explanations: Mapping[str, Explanation], warned: Mapping[str, Reason]
    ) -> list[Reason]:
        """A winner's reasons: warnings that no voter's reason covers, each voter's reason, and one remark."""
        most_points_first = sorted(
            filter(explanations.__contains__, winner.ranks), key=lambda voter: -winner.points_by[voter]
        )
        reasons = [(voter, explanations[voter].reasons.get(winner.place)) for voter in most_points_first]
        remarks = [
            (voter, remark) for voter in most_points_first if (remark := explanations[voter].remarks.get(winner.place))
        ]
        given = [
            reason.model_copy(update={"by": voter})
            for voter, reason in reasons + remarks[:1]
            if reason and self._may_be_named.issuperset(reason.users)
        ]
        kinds = {reason.kind for reason in given}
        return [warning for kind, warning in warned.items() if kind not in kinds] + given

    @cached_property
    def _may_be_named(self) -> set[str]:
        """The asker's friends and those whom they trust. A reason that names anyone else is dropped."""
        return set(self.evidence.user_ids[self.evidence.ties(self.user)])

    def _notes(self, won: Indices) -> list[str]:
        notes = [*self.call.notes, *Notes(self.evidence, self.request, self.call.situation).on(won)]
        if self.winners and not any(ballot.personal for ballot in self.ballots.values()):
            notes.append("this list is not personal: no agent that knows this user's taste had a vote")
        return notes
