import runpy

import numpy as np
from pytest import approx

from tests.support.data import load, public_data, town
from tests.support.processes import ROOT
from waymoot.proposer import load_proposer


def test_the_ease_peer_is_the_textbooks_for_places_not_yet_visited():
    visits = town(users=40, places=30, ratings=500, checkins=100).visits.sign().astype(np.float32)
    x = visits.toarray()
    precision = np.linalg.inv(x.T @ x + 30 * np.eye(30))
    textbook = x[5] @ (np.eye(30) - precision / np.diag(precision))
    ours = load_proposer(f"{ROOT}/scripts/peers.py:EASE")().fit(visits, 30)(5)
    assert ours[x[5] == 0] == approx(textbook[x[5] == 0], abs=1e-4)


def test_the_public_files_convert_to_tables_that_import(store):
    converters = runpy.run_path(ROOT / "scripts" / "public_data.py")["CONVERTERS"]
    for name in ("melbourne", "filmtrust"):
        tables = converters[name](public_data(name))
        imported = load(store, replace=True, **{table: rows.to_csv(index=False) for table, rows in tables.items()})
        assert all(any(imported.changes[table]) for table in tables)
