"""An outside proposer that stands up for hidden gems: places that few visit, and those few love.

It joins the running society, and is invited to the next vote:
    waymoot account add GemAg --role proposer
    waymoot agent scripts/gem_proposer.py:GemAg
"""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Indices
from waymoot.evidence import Evidence, row
from waymoot.proposer import Abstain, Model, Proposer, Query, Scores

FEWEST_RATINGS = 3


class GemAg(Proposer):
    def learn(self, evidence: Evidence) -> Model:
        """What counts as few visitors, in this town."""
        return {"few": np.array(np.median(evidence.visitors))}

    def rank(self, query: Query) -> Scores:
        if not query.model:
            raise Abstain("it has not been tuned yet")
        raters = query.evidence.raters
        counts = np.diff(raters.indptr)
        gems = np.flatnonzero((counts >= FEWEST_RATINGS) & (query.evidence.visitors <= query.model["few"]))
        return Scores(gems, raters.sum(axis=0)[gems] / counts[gems], personal=False)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        means = (round(float(row(query.evidence.raters, place)[1].mean()), 1) for place in places)
        return [Reason(kind="gem", text=f"little known, and rated {mean}", values={"stars": mean}) for mean in means]
