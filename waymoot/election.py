"""One request's vote, from the proposers' bids to the answer."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from statistics import fmean

import numpy as np

from ontology.content import Content, Problem, Refusal
from ontology.negotiation import Award, Ballot, Call, Explanation, Poll, Prediction, StarsWanted
from ontology.recommendation import Answer, Place
from waymoot.arrays import best
from waymoot.eligibility import eligible
from waymoot.evidence import Evidence, row
from waymoot.geo import distance_km
from waymoot.history import History
from waymoot.paper.context import nearest_or_most
from waymoot.proposer import Model
from waymoot.replay import footing
from waymoot.scales import POINTS, paper_scales, tuned_scales
from waymoot.tuned.stars import baseline
from waymoot.voting import Standing, borda, in_precedence

Bid = Ballot | Refusal | Problem


class Election:
    def __init__(
        self, evidence: Evidence, call: Call, proposers: Iterable[str], bids: Mapping[str, Bid], model: Model
    ) -> None:
        """`model` holds the scales that CorAg learned."""
        self.evidence = evidence
        self.call = call
        self.request = call.request
        self.eligible = eligible(evidence, self.request, call.situation)
        self.bids = bids
        self.missing = in_precedence(name for name in proposers if self.request.invites(name) and name not in bids)
        self.ballots: dict[str, Ballot] = {}
        self.refused: dict[str, str] = {}
        for voter in in_precedence(bids):
            self._admit(voter, bids[voter])
        self.lists = {voter: ballot.places for voter, ballot in self.ballots.items()}
        self.tuned = self.request.method == "tuned"
        self.scales = (
            tuned_scales(list(self.lists), footing(evidence, self.request), model)
            if self.tuned
            else paper_scales(list(self.lists), self.request.k)
        )
        voted = borda(self.lists, self.scales, self.request.k)
        self.winners = voted + self._unvoted(voted)

    def verdicts(self) -> dict[str, Award | Refusal]:
        """What each proposer that made a proposal is told."""
        verdicts: dict[str, Award | Refusal] = {}
        for voter, bid in self.bids.items():
            if won := [winner.place for winner in self.winners if voter in winner.ranks]:
                verdicts[voter] = Award(call=self.call, places=won)
            elif not isinstance(bid, Refusal):
                verdicts[voter] = Refusal(refused=self.refused.get(voter, "outvoted"))
        return verdicts

    def stars_wanted(self) -> StarsWanted | None:
        if self.tuned and self.winners and self.evidence.ratings.nnz:
            return StarsWanted(call=self.call, places=[winner.place for winner in self.winners])
        return None

    def poll(self) -> Poll:
        scales = {voter: scale[: len(self.lists[voter])] for voter, scale in self.scales.items()}
        return Poll(request=self.request, ballots=self.lists, scales=scales, refused=self.refused, missing=self.missing)

    def answer(
        self,
        conversation: str,
        results: Mapping[str, Explanation | Refusal | Problem],
        prediction: Content | None = None,
    ) -> Answer:
        ratings = self._predicted(prediction) if self.tuned else self._mean_of_ballots()
        reasons = {voter: result for voter, result in results.items() if isinstance(result, Explanation)}
        return Answer(
            conversation=conversation,
            method=self.request.method,
            places=[self._place(winner, ratings.get(winner.place), reasons) for winner in self.winners],
            weights={voter: scale[0] / POINTS if self.tuned else 1 for voter, scale in self.scales.items()},
            refused=self.refused,
            missing=self.missing,
            situation=self.call.situation,
            notes=self._notes(),
            ballots=self.lists if self.request.ballots else None,
        )

    def _admit(self, voter: str, bid: Bid) -> None:
        index, is_eligible = self.evidence.places.index, self.eligible.data
        if isinstance(bid, Refusal):
            self.refused[voter] = bid.refused
        elif isinstance(bid, Problem):
            self.refused[voter] = f"its ballot is void: {bid.error}"
        elif places := [place for place in bid.places if place in index and is_eligible[index[place]]]:
            self.ballots[voter] = bid.model_copy(update={"places": places[: self.request.depth]})
        else:
            self.refused[voter] = "its ballot names no eligible place"

    def _unvoted(self, voted: list[Standing]) -> list[Standing]:
        """What fills a short list: candidates by id, other places nearest or most popular first.

        A request that names its voters gets their list alone.
        """
        request, places = self.request, self.evidence.places
        short = request.k - len(voted)
        if not short or (request.voters and request.candidates is None):
            return []
        left = np.flatnonzero(self.eligible & ~places.mask(winner.place for winner in voted))
        if request.candidates is None:
            liked = self.evidence.derive(History).fans if self.tuned else self.evidence.popularity
            left = left[best(left, nearest_or_most(liked, places, request.at)[left], short)]
        return [Standing(places.ids[place], {}, {}) for place in left[:short]]

    def _mean_of_ballots(self) -> dict[str, float]:
        given = {w.place: [self.ballots[voter].ratings.get(w.place) for voter in w.ranks] for w in self.winners}
        return {place: fmean(filter(None, stars)) for place, stars in given.items() if any(stars)}

    def _predicted(self, prediction: Content | None) -> dict[str, float]:
        """RatAg's stars or, without them, those of the biases alone."""
        if isinstance(prediction, Prediction):
            return prediction.ratings
        ids = [winner.place for winner in self.winners]
        stars = baseline(self.evidence, self.evidence.user(self.request.user), self.evidence.places.find(ids))
        return {} if stars is None else dict(zip(ids, stars.tolist(), strict=True))

    def _place(self, winner: Standing, rating: float | None, told: Mapping[str, Explanation]) -> Place:
        places = self.evidence.places
        index = places.index[winner.place]
        lat, lon = places.lat[index], places.lon[index]
        located = not np.isnan(lat)
        at, time = self.request.at, self.call.situation.local_time
        keenest_first = sorted(filter(told.__contains__, winner.ranks), key=lambda voter: -winner.points_by[voter])
        reasons = [(voter, told[voter].reasons.get(winner.place)) for voter in keenest_first]
        remarks = [(voter, remark) for voter in keenest_first if (remark := told[voter].remarks.get(winner.place))]
        return Place(
            id=winner.place,
            name=places.names[index],
            lat=lat if located else None,
            lon=lon if located else None,
            distance_km=round(float(distance_km(at, lat, lon)), 3) if at and located else None,
            open_until=time and places.hours.open_until(index, time, self.request.has_clock),
            rating=rating and round(rating, 3),
            points=winner.points,
            ranks=winner.ranks,
            points_by=winner.points_by,
            reasons=[
                reason.model_copy(update={"by": voter})
                for voter, reason in reasons + remarks[:1]
                if reason and self._may_be_named.issuperset(reason.users)
            ],
        )

    @cached_property
    def _may_be_named(self) -> set[str]:
        """A reason that names anyone but the asker's friends and those they trust is dropped."""
        evidence, user = self.evidence, self.evidence.user(self.request.user)
        ties = np.concatenate([row(evidence.friends, user)[0], row(evidence.trust, user)[0]])
        return set(evidence.user_ids[ties])

    def _notes(self) -> list[str]:
        notes = list(self.call.notes)
        if not self.winners:
            notes.append(self._why_empty())
        elif not any(ballot.personal for ballot in self.ballots.values()):
            notes.append("this list is not personal: no agent that knows this user's taste had a vote")
        if self.request.candidates:
            places = self.evidence.places
            known = self.evidence.offered & places.visible_to(self.request.user)
            unknown = [
                id_ for id_ in self.request.candidates if id_ not in places.index or not known[places.index[id_]]
            ]
            if unknown:
                notes.append(f"left out, as the store lists no such place: {', '.join(unknown[:10])}")
        return notes

    def _why_empty(self) -> str:
        if not self.evidence.offered.any():
            return "the store holds no places yet: import places.csv, ratings.csv or checkins.csv with `waymoot import`"
        if self.eligible.any():
            return "none of the voters asked for had anything to propose"
        if self._any_eligible(open_now=False):
            return "every place that fits is closed then; set `open_now` to false to see them"
        if self._any_eligible(open_now=False, revisit=True):
            return "this user has been to every place that fits; set `revisit` to see those again"
        return "no place passes the request's filters"

    def _any_eligible(self, **changes: bool) -> bool:
        return bool(eligible(self.evidence, self.request.model_copy(update=changes), self.call.situation).any())
