"""The store at one version. It is all that a proposer reads."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from ontology.credits import Credit
from ontology.tables import TABLES_WITH_PLACE, USER_COLUMNS
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import offering
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.feedback import Feedback
from waymoot.evidence.history import History, column_of
from waymoot.evidence.numbering import Numbering
from waymoot.evidence.patch import Patchable
from waymoot.evidence.tastes import Tastes
from waymoot.evidence.ties import Friendships, TrustTies
from waymoot.tables import Tables

T = TypeVar("T")


def row(matrix: csr_array | csc_array, index: int | None) -> tuple[Indices, Floats]:
    """The indices and values of a CSR matrix's row, or a CSC matrix's column. Empty for None, the unknown user."""
    span = slice(0) if index is None else slice(matrix.indptr[index], matrix.indptr[index + 1])
    return matrix.indices[span], matrix.data[span]


class Evidence:
    """A snapshot of all the data. It never changes, so whatever is derived from it may be cached.

    This class is the compacted form, in which users and places are numbered in the order of their ids. After a write
    it is the base of an `overlay.Overlaid`. There `history`, `friendships`, `trust_ties`, `tastes`, `feedback` and
    `places` stay cheap, while `rows` and the sparse matrices are built again whole, for whoever asks.
    """

    def __init__(
        self, version: int, user_numbering: Numbering, places: Catalogue, rows: Tables, credits: Sequence[Credit] = ()
    ) -> None:
        self.version = version
        self.credits = credits
        self.user_numbering = user_numbering
        self.places = places
        self.rows = rows
        """The tables of users' rows, with indices for ids and times in UTC. `seq` is the order of arrival."""
        self.lasting: dict[Any, None] = {}
        """What was derived that outlasts a write, and so is worth deriving ahead at a compaction."""
        self._derived: dict[Any, Any] = {}

    @staticmethod
    def of(tables: Tables, version: int = 0, attributes: Iterable[Any] = ()) -> "Evidence":
        """`attributes` are as `Catalogue.of` takes them."""
        named = (tables[name][column].unique() for name, columns in USER_COLUMNS.items() for column in columns)
        users = Numbering({user for ids in named for user in ids})
        mentioned = {place for name in TABLES_WITH_PLACE for place in tables[name]["place"].unique()}
        places = Catalogue.of(tables["places"], mentioned, attributes)
        rows = {name: in_order(name, numbered(name, tables[name], users, places)) for name in USER_COLUMNS}
        sources = tables["credits"][list(Credit.model_fields)].sort_values("source").to_dict("records")
        return Evidence(version, users, places, rows, list(map(Credit.model_validate, sources)))

    @property
    def base(self) -> "Evidence":
        """The evidence as it was last compacted."""
        return self

    def derive(self, make: "Callable[[Evidence], T]") -> T:
        """`make(evidence)`, computed once for this version and then cached."""
        if make not in self._derived:
            self._derived[make] = make(self)
            if isinstance(self._derived[make], Patchable):
                self.lasting[make] = None
        return self._derived[make]

    def statistic(self, make: "Callable[[Evidence], T]") -> T:
        """`derive`, for a statistic over everyone, which may lag. It is made from the `base`, without newer places."""
        self.base.lasting[make] = None
        return self.base.derive(make)

    def column(self, table: str, name: str) -> NDArray[Any]:
        return column_of(self.rows, table, name)

    def user(self, user_id: str | None) -> int | None:
        """The user's index, or None for an unknown user."""
        return None if user_id is None else self.user_numbering.get(user_id)

    @property
    def user_ids(self) -> NDArray[np.object_]:
        return self.user_numbering.ids

    @cached_property
    def users(self) -> pd.Index:
        return pd.Index(self.user_ids, dtype=object)

    @cached_property
    def history(self) -> History:
        return self.derive(History)

    @cached_property
    def friendships(self) -> Friendships:
        return self.derive(Friendships)

    @cached_property
    def trust_ties(self) -> TrustTies:
        return self.derive(TrustTies)

    @cached_property
    def tastes(self) -> Tastes:
        return self.derive(Tastes)

    @cached_property
    def feedback(self) -> Feedback:
        return self.derive(Feedback)

    def ties(self, user: int | None) -> Indices:
        """The user's friends, and those whom they trust."""
        return np.union1d(self.friendships.row(user)[0], self.trust_ties.row(user)[0])

    @property
    def popularity(self) -> Floats:
        """The number of visits to each place."""
        return self.history.totals.visits

    @property
    def visitors(self) -> Indices:
        """How many people have been to each place."""
        return self.history.totals.visitors

    @cached_property
    def mean_ratings(self) -> Floats:
        """Each user's mean over all their ratings; 0 for a user with none."""
        return self.history.mean_stars(slice(None))

    @cached_property
    def offered(self) -> Mask:
        """The places that may be recommended."""
        return self.known & ~self.places.hidden

    @cached_property
    def known(self) -> Mask:
        """The places that may be looked up and rated, hidden or not. See `offering.known` for the rule."""
        listed = self.places.listed
        any_public = np.full(len(listed), (listed & ~self.places.private).any())  # a scalar is many times slower
        return offering.known(listed=listed, visited=self.visitors > 0, any_public=any_public)

    @cached_property
    def ratings(self) -> csr_array:
        """Users by places: stars."""
        return self._by_place(self.rows["ratings"], "rating")

    @cached_property
    def raters(self) -> csc_array:
        """`ratings` in CSC form, for reading by place."""
        return self.ratings.tocsc()

    @cached_property
    def visits(self) -> csr_array:
        """Users by places: the number of check-ins. A rating counts as one where there is none."""
        return self._by_place(self.rows["checkins"], "count").maximum(self.ratings.sign())

    @cached_property
    def friends(self) -> csr_array:
        """Users by users, symmetric: 1 where both sides agreed."""
        pairs = self.rows["friends"][~self.rows["friends"]["pending"]]
        one_way = self._by_user(pairs, "friend", np.ones(len(pairs)))
        return one_way + one_way.T

    @cached_property
    def trust(self) -> csr_array:
        """Users by the users they trust: the degree."""
        return self._by_user(self.rows["trust"], "trusts", self.rows["trust"]["degree"].to_numpy(dtype=float))

    def _by_place(self, rows: pd.DataFrame, value: str) -> csr_array:
        cells = rows[value].to_numpy(dtype=float), (rows["user"].to_numpy(), rows["place"].to_numpy())
        return csr_array(cells, shape=(len(self.user_ids), len(self.places)))

    def _by_user(self, rows: pd.DataFrame, other: str, values: Floats) -> csr_array:
        return csr_array((values, (rows["user"], rows[other])), shape=(len(self.user_ids), len(self.user_ids)))


def id_columns(table: str) -> list[str]:
    """The columns of a table that hold ids, starting with `user`."""
    return [*USER_COLUMNS[table], *["place"] * (table in TABLES_WITH_PLACE)]


def numbered(name: str, table: pd.DataFrame, users: Numbering, places: Catalogue) -> pd.DataFrame:
    """The table with indices for ids."""
    numbers = {}
    for column in id_columns(name):
        codes, ids = pd.factorize(table[column].to_numpy())
        numbers[column] = (places.numbering if column == "place" else users).numbers(ids).astype(np.int32)[codes]
    return table.assign(**numbers)


def in_order(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """A numbered table, sorted by user and then by place or tie, so that making a matrix needs no sort."""
    user, *others = (table[column].to_numpy() for column in id_columns(name))
    order = np.argsort(user.astype(np.int64) << 32 | (others[0] if others else 0), kind="stable")
    return table.iloc[order].reset_index(drop=True)
