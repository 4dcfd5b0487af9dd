"""FrAg's ranking (msrpra, equations 3 and 4): the ratings of people who share the user's friends."""

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Indices
from waymoot.paper.neighbours import Neighbours, jaccard, mean_centred
from waymoot.proposer import Abstain, Proposer, Query, Scores


class PaperFriends(Proposer):
    def rank(self, query: Query) -> Scores:
        """Rank by predicted stars. For a user without ratings, the mean of all ratings stands for their own."""
        neighbours = self._neighbours(query)
        history = query.evidence.history
        if not history.ratings_by[neighbours.users].any():
            raise Abstain("the people who share this user's friends have rated nothing yet")
        own = history.stars[history.rated_by(query.user)]
        mean = own.mean() if len(own) else history.stars_by.sum() / history.ratings_by.sum()
        return mean_centred(query.evidence, neighbours, float(mean))

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        circle = self._neighbours(query).users

        def reason(opinions: reasons.Opinions, friends: Reason | None) -> Reason | None:
            return (
                friends
                if friends and set(friends.users) & set(opinions.liked_by)
                else reasons.friends_in_common_liked(opinions)
            )

        return list(
            map(
                reason, reasons.opinions_of_raters(query.evidence, circle, places), reasons.friends_liked(query, places)
            )
        )

    def _neighbours(self, query: Query) -> Neighbours:
        neighbours = jaccard(query.evidence, query.user)
        if not neighbours:
            raise Abstain("this user has no friends yet")
        if nearest := neighbours.nearest(query, self.settings.paper.neighbours):
            return nearest
        raise Abstain("nobody shares a friend with this user yet")
