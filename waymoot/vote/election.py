"""One request's vote, from the proposers' bids to the answer."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from statistics import fmean

import numpy as np

from ontology.content import Content, Problem, Refusal
from ontology.negotiation import Award, Ballot, Call, Explanation, Move, Poll, Prediction, StarsWanted
from ontology.recommendation import Answer, Place, Reason
from waymoot.evidence import Evidence
from waymoot.evidence.biases import baseline_stars
from waymoot.evidence.fallback import nearest_or_most_popular
from waymoot.proposer import Model, Query
from waymoot.tuning.segments import segment_of
from waymoot.vote.borda import Count, Tally, in_precedence
from waymoot.vote.details import DETAILS_BYTES, details, fitted
from waymoot.vote.notes import Notes
from waymoot.vote.scales import POINTS, paper_scales, tuned_scales
from waymoot.vote.variety import Variety
from waymoot.vote.warnings import warnings

Bid = Ballot | Refusal | Problem


class Election:
    """Checks and counts the bids as it is made. Its methods give the messages that follow, and the answer."""

    def __init__(
        self, evidence: Evidence, call: Call, proposers: Iterable[str], bids: Mapping[str, Bid], model: Model
    ) -> None:
        """`proposers` are all who were expected to bid, and `model` is CorAg's, with the voters' weights."""
        self.evidence = evidence
        self.call = call
        self.request = call.request
        self.query = Query.for_call(call, evidence, {})
        self.choices = self.query.choices
        self.bids = bids
        self.missing = in_precedence(name for name in proposers if self.request.invites(name) and name not in bids)
        self.ballots: dict[str, Ballot] = {}
        self.refused: dict[str, str] = {}
        for voter in in_precedence(bids):
            self._admit(voter, bids[voter])
        self.lists = {voter: ballot.places for voter, ballot in self.ballots.items()}
        self.tuned = self.request.method == "tuned"
        self.scales = (
            tuned_scales(list(self.lists), segment_of(evidence, self.request), model)
            if self.tuned
            else paper_scales(list(self.lists), self.request.depth)
        )
        count = Count(self.lists, self.scales)
        self.moves: list[Move] = []
        voted = self._varied(count.order())
        self.order = voted + self._fillers(voted)
        self.winners = list(map(count.tally, self.order[self.request.offset :]))
        self.user = evidence.user(self.request.user)
        self.won = evidence.places.find(winner.place for winner in self.winners)

    def verdicts(self) -> dict[str, Award | Refusal]:
        """What to tell each proposer that made a proposal: which of its places won, or why none did."""
        verdicts: dict[str, Award | Refusal] = {}
        for voter, bid in self.bids.items():
            if won := [winner.place for winner in self.winners if voter in winner.ranks]:
                verdicts[voter] = Award(call=self.call, places=won)
            elif not isinstance(bid, Refusal):
                verdicts[voter] = Refusal(refused=self.refused.get(voter, "outvoted"))
        return verdicts

    def stars_wanted(self) -> StarsWanted | None:
        """The question for RatAg, if the answer needs predicted stars."""
        if self.tuned and self.winners and self.evidence.history.has_ratings:
            return StarsWanted(call=self.call, places=[winner.place for winner in self.winners])
        return None

    def poll(self) -> Poll:
        """The record of this vote, for the message log."""
        scales = {voter: scale[: len(self.lists[voter])] for voter, scale in self.scales.items()}
        return Poll(
            request=self.request,
            ballots=self.lists,
            scales=scales,
            refused=self.refused,
            missing=self.missing,
            moves=self.moves,
            order=self.order,
        )

    def answer(
        self,
        conversation: str,
        results: Mapping[str, Explanation | Refusal | Problem],
        prediction: Content | None = None,
        room: int = DETAILS_BYTES,
    ) -> Answer:
        """The answer, from the winners, the replies to `verdicts` and the reply to `stars_wanted`.

        `room` is how many bytes its places' categories and attributes may take.
        """
        ratings = self._predicted(prediction) if self.tuned else self._mean_of_ballots()
        explanations = {voter: result for voter, result in results.items() if isinstance(result, Explanation)}
        places = [
            self._place(winner, ratings.get(winner.place), self._reasons(winner, explanations, warned))
            for winner, warned in zip(self.winners, warnings(self.evidence, self.user, self.won), strict=True)
        ]
        places, left_out = fitted(places, room)
        return Answer(
            conversation=conversation,
            method=self.request.method,
            places=places,
            weights={voter: scale[0] / POINTS if self.tuned else 1 for voter, scale in self.scales.items()},
            refused=self.refused,
            missing=self.missing,
            situation=self.call.situation,
            understood=self.request.understood,
            notes=self._notes() + left_out,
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

    def _varied(self, order: list[str]) -> list[str]:
        """As much of the order as the request asks for, with variety if that applies."""
        if not self.request.wants_variety:
            return order[: self.request.end]
        picked, moves = Variety(self.query, self.evidence.places.find(order)).pick(self.request.end)
        self.moves += moves
        return [order[position] for position in picked]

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

    def _predicted(self, prediction: Content | None) -> dict[str, float]:
        """Stars under `tuned`: RatAg's prediction or, if it gave none, the baseline's."""
        if isinstance(prediction, Prediction):
            return prediction.ratings
        stars = baseline_stars(self.evidence, self.user, self.won).tolist()
        return {winner.place: value for winner, value in zip(self.winners, stars, strict=True) if not np.isnan(value)}

    def _place(self, winner: Tally, rating: float | None, reasons: list[Reason]) -> Place:
        return Place(
            **details(self.evidence.places, winner.place, self.request, self.call.situation),
            rating=rating and round(rating, 3),
            points=winner.points,
            ranks=winner.ranks,
            points_by=winner.points_by,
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

    def _notes(self) -> list[str]:
        notes = [*self.call.notes, *Notes(self.evidence, self.request, self.call.situation).on(self.won)]
        if self.winners and not any(ballot.personal for ballot in self.ballots.values()):
            notes.append("this list is not personal: no agent that knows this user's taste had a vote")
        return notes
