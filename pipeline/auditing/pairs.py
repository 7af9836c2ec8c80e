"""Each account against each player who folded at its offers, and the teams that flagged pairs make."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.cashout.evidence import NOBODY
from pipeline.store.bundles import Rows
from pipeline.store.spool import Spool


class Pairs:
    """A large room has more pairs than fit in memory, so an account's go to the spool once its offers have passed."""

    def __init__(self, names: pa.Array, alpha: float, spool: Spool) -> None:
        self._names, self._bar, self._spool, self._pieces = names, -math.log10(alpha), spool, 0
        self._open = _pairs(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))  # of the latest account
        self._flagged = [self._open]

    def add(self, accounts: NDArray[np.int32], partners: NDArray[np.int64], evidence: NDArray[np.float64]) -> None:
        """`partners` and `evidence` are by [offer, folded hand]."""
        offers, hands = np.nonzero(partners != NOBODY)
        pairs = pd.concat([self._open, _pairs(accounts[offers], partners[offers, hands], evidence[offers, hands])])
        pairs = pairs.groupby(["account", "partner"], as_index=False).agg({"offers": "sum", "peak": "max"})
        is_open = pairs["account"] == accounts[-1]
        self._open = pairs[is_open]
        self._keep(pairs[~is_open])

    def finish(self) -> tuple[NDArray[np.int64], Iterator[pa.Table]]:
        """Each account's team, or 0, and the table: flagged pairs, most suspect first, and then the rest by name."""
        self._keep(self._open)
        flagged = pd.concat(self._flagged).sort_values("peak", ascending=False, kind="stable")
        teams = _teams(flagged["account"].to_numpy(), flagged["partner"].to_numpy(), len(self._names))

        def pieces() -> Iterator[pa.Table]:
            yield self._rows(pa.Table.from_pandas(flagged), teams[flagged["account"]])
            yield from (self._rows(pairs, np.zeros(len(pairs), np.int64)) for pairs in self._spool.rows("pairs"))

        return teams, pieces()

    def _keep(self, pairs: pd.DataFrame) -> None:
        is_flagged = pairs["peak"] >= self._bar
        self._flagged.append(pairs[is_flagged])
        self._spool.add(
            [Rows.of(self._pieces, "pairs", pa.Table.from_pandas(pairs[~is_flagged], preserve_index=False))]
        )
        self._pieces += 1

    def _rows(self, pairs: pa.Table, teams: NDArray[np.int64]) -> pa.Table:
        names = {role: self._names.take(pairs[role]) for role in ("account", "partner")}
        figures = {"offers": pairs["offers"], "peak_log10_evidence": pairs["peak"], "flagged": teams > 0, "team": teams}
        return pa.table(names | figures)


def _pairs(accounts: NDArray[np.integer], partners: NDArray[np.integer], evidence: NDArray[np.float64]) -> pd.DataFrame:
    numbers = {"account": accounts.astype(np.int32), "partner": partners.astype(np.int32)}
    return pd.DataFrame(numbers | {"offers": np.ones(len(accounts), np.int64), "peak": evidence})


def _teams(accounts: NDArray[np.int32], partners: NDArray[np.int32], count: int) -> NDArray[np.int64]:
    """Accounts that a chain of pairs links are one team. Teams count from 1, in the order of their first pairs."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(accounts)), (accounts, partners)), (count, count))
    _, groups = csgraph.connected_components(links, directed=False)
    linked, team_by_group = pd.unique(groups[accounts]), np.zeros(count, np.int64)
    team_by_group[linked] = np.arange(len(linked)) + 1
    return team_by_group[groups]
