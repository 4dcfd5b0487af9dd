"""Small stores and evidence, written out in the test."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

import pandas as pd
import pytest

from ontology.negotiation import Award
from ontology.recommendation import Request
from ontology.tables import TABLES
from waymoot.demo.town import Size, generate
from waymoot.evaluation.offline import OfflineRequest, OfflineSociety
from waymoot.evaluation.sources import as_stored
from waymoot.evidence import Evidence
from waymoot.home import Home
from waymoot.proposer import Query, cast_ballot, give_reasons
from waymoot.settings import Settings
from waymoot.skills import SKILLS
from waymoot.store.database import Store
from waymoot.store.importing import import_tables
from waymoot.store.migrations import migrate
from waymoot.tables.reader import read_files
from waymoot.world.situation import worked_out


def evidence(places=(), ratings=(), checkins=(), friends=(), trust=(), tastes=(), feedback=()):
    """A row is a dict, or a tuple of the table's first columns. A place may be just its id."""
    places = [(place,) if isinstance(place, str) else place for place in places]
    given = {"places": places, "ratings": ratings, "checkins": checkins, "friends": friends, "trust": trust}
    given |= {"tastes": tastes, "feedback": feedback}
    tables = {}
    for name, definition in TABLES.items():
        columns = definition.columns
        defaults = {column: traits.default for column, traits in columns.items()}
        rows = [
            defaults | (row if isinstance(row, dict) else dict(zip(columns, row, strict=False)))
            for row in given.get(name, ())
        ]
        table = pd.DataFrame(rows, columns=list(columns), dtype=object).assign(seq=range(len(rows)))
        kinds = {
            "time": "datetime64[us]",
            "count": int,
            "pending": bool,
            "prominence": float,
            "rating": float,
            "temperature": float,
        }
        tables[name] = table.astype({column: kind for column, kind in kinds.items() if column in table})
    return Evidence.of(tables)


def stars(text):
    """`ana: a5 b3; bo: a4` as rows of ratings."""
    rows = []
    for line in text.split(";"):
        user, marks = line.split(":")
        rows += [(user.strip(), mark[0], float(mark[1:])) for mark in marks.split()]
    return rows


def query(known, user="ana", model=None, **fields):
    request = Request(user=user, **{"method": "paper"} | fields)
    return Query(known, request, worked_out(request), model or {})


def ballot(proposer, known, user="ana", model=None, **fields):
    return cast_ballot(proposer, query(known, user, model, **fields))


def write_tables(folder, **texts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(dedent(text).lstrip("\n"), encoding="utf-8", newline="")
    return folder


def new_store(folder):
    folder.mkdir(parents=True, exist_ok=True)
    store = Store(Home(Settings(home=folder), demo=False))
    migrate(store)
    return store


def load(store, replace=False, **texts):
    with TemporaryDirectory() as folder:
        return import_tables(store, read_files([write_tables(Path(folder), **texts)], print), replace)


def public_data(name):
    """Public data sets are not part of the project. They are looked for beside the checkout."""
    folder = Path(__file__).parents[3] / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"the public data set {name} is not on this machine")
    return folder


def society_of(known, tuned=True):
    society = OfflineSociety(known, {name: skill() for name, skill in SKILLS.items()})
    for name in SKILLS if tuned else ():
        society.tune(name)
    return society


def explained(society, **fields):
    """The answer of the whole society, with its voters' reasons."""
    asked = OfflineRequest(society, Request(**fields))
    election = asked.election(SKILLS)
    awards = {voter: award for voter, award in election.verdicts().items() if isinstance(award, Award)}
    queries = {
        voter: Query.for_call(election.call, society.evidence, society.models.get(voter, {})) for voter in awards
    }
    reasons = {voter: give_reasons(society.proposers[voter], queries[voter], awards[voter].places) for voter in awards}
    return election.answer("", reasons)


def answer_of(society, user="ana", voters=SKILLS, **fields):
    return OfflineRequest(society, Request(user=user, **{"method": "tuned"} | fields)).answer(voters)


@cache
def town(**size):
    return Evidence.of(as_stored(generate(Size(**size))))
