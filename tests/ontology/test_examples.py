"""The example bodies in docs/messages.md."""

import json
import re
from importlib import import_module

import pytest

from ontology.content import Content, Problem, parse_item
from ontology.groups import Minutes
from ontology.negotiation import Poll
from ontology.records import Record, Write
from tests.support.processes import ROOT

MODULES = [
    import_module(f"ontology.{name}")
    for name in ("groups", "negotiation", "recommendation", "rows", "society", "content")
]
MODULES.append(import_module("ontology.records"))
KINDS = {name: value for module in MODULES for name, value in vars(module).items()}
EXAMPLES = re.findall(r"\(`(\w+)`\).*?```json\n(.*?)```", (ROOT / "docs" / "messages.md").read_text(), re.DOTALL)


@pytest.mark.parametrize(("name", "body"), EXAMPLES, ids=[name for name, _ in EXAMPLES])
def test_an_example_is_what_its_class_reads(name, body):
    items = json.loads(body)
    for item in items if isinstance(items, list) else [items]:
        read = parse_item(item, KINDS[name])
        assert read.error == item["error"] if name == "Problem" else not isinstance(read, Problem), read


def test_every_kind_of_message_has_an_example():
    kinds = {kind for kind in KINDS.values() if isinstance(kind, type) and issubclass(kind, Content)}
    writes = {kind for kind in kinds if issubclass(kind, Write)}
    assert {KINDS[name] for name, _ in EXAMPLES} == kinds - writes - {Poll, Minutes} | {Record}
    acts = {kind.model_fields["act"].default for kind in writes if "act" in kind.model_fields}
    assert {item["act"] for item in json.loads(dict(EXAMPLES)["Record"])} == acts
