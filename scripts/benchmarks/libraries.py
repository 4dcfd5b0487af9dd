"""What other libraries take for the same jobs, each used as its own documentation shows."""

import heapq
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from benchmarks.society import seconds

PANDAS_IMPORT = """
import pathlib, sqlite3, sys, pandas
connection = sqlite3.connect(sys.argv[2])
for file in pathlib.Path(sys.argv[1]).iterdir():
    pandas.read_csv(file).to_sql(file.stem, connection, index=False)
"""


def pandas_s(tables: Path, database: Path) -> float:
    """Seconds for pandas to copy the tables into SQLite, timed as a whole program like `waymoot import`."""
    return seconds(lambda: subprocess.run([sys.executable, "-c", PANDAS_IMPORT, tables, database], check=True))


def surprise_top_ten(tables: Path) -> Callable[[str], object]:
    """A function that has Surprise predict every place that a user has not rated, and returns the best ten."""
    import surprise

    ratings = pd.read_csv(tables / "ratings.csv")[["user", "place", "rating"]]
    train = surprise.Dataset.load_from_df(ratings, surprise.Reader(rating_scale=(1, 5))).build_full_trainset()
    model = surprise.KNNWithMeans(verbose=False).fit(train)

    def top_ten(user: str) -> list[str]:
        rated = {place for place, _ in train.ur[train.to_inner_uid(user)]}
        places = (train.to_raw_iid(place) for place in train.all_items() if place not in rated)
        return heapq.nlargest(10, places, key=lambda place: model.predict(user, place).est)

    return top_ten


def implicit_ms(tables: Path) -> float:
    from implicit.als import AlternatingLeastSquares

    ratings = pd.read_csv(tables / "ratings.csv")
    cells = pd.factorize(ratings["user"])[0], pd.factorize(ratings["place"])[0]
    matrix = csr_matrix((ratings["rating"].to_numpy(np.float32), cells))
    model = AlternatingLeastSquares(factors=64, random_state=0)
    model.fit(matrix, show_progress=False)
    return 1000 * median(seconds(partial(model.recommend, user, matrix[user])) for user in range(200))
