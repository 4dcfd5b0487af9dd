"""What the docs and the example agents of 0.1.0 imported is still defined where they found it."""

from importlib import import_module

import pytest

IMPORTS = {
    "agents.client": "connect Client Refused",
    "agents.login": "login_as",
    "ontology.errors": "NoReply",
    "ontology.recommendation": "Answer Reason Request",
    "ontology.records": "Befriend CheckIn Forget Listing Rate Receipt Trust",
    "waymoot.demo.town": "generate Size",
    "waymoot.evidence": "Evidence row",
    "waymoot.home": "Home",
    "waymoot.proposer": "Abstain Proposer Query Scores",
    "waymoot.tuned.blend": "Blend",
    "xmpp.login": "Login",
}


@pytest.mark.parametrize(("module", "names"), IMPORTS.items())
def test_a_released_name_is_defined_in_its_module(module, names):
    assert {getattr(import_module(module), name).__module__ for name in names.split()} == {module}


def test_the_released_type_aliases_are_there():
    assert import_module("waymoot.arrays").Indices and import_module("waymoot.proposer").Model
