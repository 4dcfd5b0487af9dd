"""The course of one request, which CorAg and `evaluate` share."""

from ontology.negotiation import Ballot, Briefing
from ontology.recommendation import Request, Situation
from tests.support.data import answer_of, evidence, society_of
from waymoot.evaluation.offline import OfflineRequest
from waymoot.vote.negotiation import Negotiation

TOWN = evidence("abc", checkins=[("bo", "b"), ("cy", "b"), ("bo", "c")])
BRIEFING = Briefing(situation=Situation(weather="rainy"), version=7, notes=["a note"])


def negotiation_of(**fields):
    return Negotiation(Request(user="ana", **fields), BRIEFING, 3, "paper", ["RatAg", "TrAg", "FrAg"])


def test_the_call_has_the_briefing_and_the_default_method_unless_the_request_names_one():
    call = negotiation_of().call
    assert (call.situation, call.version, call.generation, call.notes) == (BRIEFING.situation, 7, 3, ["a note"])
    assert (call.request.method, negotiation_of(method="tuned").call.request.method) == ("paper", "tuned")


def test_the_named_voters_who_are_present_are_invited_and_the_others_are_missing():
    negotiation = negotiation_of(voters=["ratag", "FrAg"])
    assert negotiation.invitations(["RatAg", "TrAg"]) == {"RatAg": negotiation.call}
    answer = negotiation.count(TOWN, {"RatAg": Ballot(places=["c"])}, {}).answer("", {})
    assert ([place.id for place in answer.places], answer.missing) == (["c"], ["FrAg"])


def test_a_step_that_is_added_to_the_negotiation_reaches_evaluate(monkeypatch):
    count = Negotiation.count

    def strike_out_b(self, *arguments):
        self.call = self.call.model_copy(update={"request": self.call.request.model_copy(update={"exclude": ["b"]})})
        return count(self, *arguments)

    society = society_of(TOWN, tuned=False)
    assert answer_of(society, method="paper").places[0].id == "b"
    monkeypatch.setattr(Negotiation, "count", strike_out_b)
    assert answer_of(society, method="paper").places[0].id == "c"


def test_evaluate_asks_a_proposer_once_for_all_votes_on_a_request(monkeypatch):
    society, asked = society_of(TOWN, tuned=False), []
    rank = society.proposers["ContextAg"].rank
    monkeypatch.setattr(society.proposers["ContextAg"], "rank", lambda query: asked.append(query) or rank(query))
    request = OfflineRequest(society, Request(user="ana", method="paper", k=3))
    short, long = request.election(["ContextAg"], k=1), request.election(["ContextAg", "RatAg"])
    assert (len(short.winners), len(long.winners), len(asked)) == (1, 3, 1)
