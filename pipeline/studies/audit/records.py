"""Priced offers, account by account and each in time order, as the arrays that `evidence` takes."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.evidence.alibis import Record
from pipeline.evidence.ledger import NOBODY, Floats
from pipeline.evidence.weights import BET_KINDS, PAIR_BET_KINDS


class Numbered:
    """Everyone whom the offers name has a number: his place among the sorted `names`."""

    def __init__(self, offers: pa.Table) -> None:
        self.offers = offers = offers.combine_chunks()
        partners = offers["partners"].combine_chunks()
        coded = pa.concat_arrays(
            [pa.array([""]), offers["account"].combine_chunks(), partners.flatten()]
        ).dictionary_encode()
        order = pc.sort_indices(coded.dictionary).to_numpy()
        numbers = (order.argsort() + NOBODY)[coded.indices.to_numpy()[1:]]  # no name sorts first
        self.names, self.accounts = coded.dictionary.take(order[1:]), numbers[: len(offers)]
        self.is_first, self._folded = np.diff(self.accounts, prepend=NOBODY) != 0, np.diff(partners.offsets)

        # One set of cards is evidence only once. On other offers, every bet pays its stake back.
        self._is_evidence = offers["stands_for_hand"].to_numpy() & (offers["copy"].to_numpy() == 0)
        plain = (offers[name].to_numpy() for name in ("cashed_out", "public_equity", "pot", "board_cards", "rank_lead"))
        bets = (self._values(name).reshape(-1, BET_KINDS) for name in ("bets", "odds"))
        self.record = Record._make(
            [
                *plain,
                *(np.where(self._is_evidence[:, None], each, 1) for each in bets),
                self._by_hand(numbers[len(offers) :], NOBODY),
                *(self._pair_bets(name) for name in ("pair_bets", "pair_odds")),
            ]
        )

    @cached_property
    def _followed(self) -> tuple[Floats, Floats]:
        return self.record.bare_evidence(self.is_first)

    @property
    def bare(self) -> Floats:
        return self._followed[0]

    @property
    def pair_evidence(self) -> Floats:
        return self._followed[1]

    def hand_gaps(self) -> Floats:
        """[offer, folded hand], or NaN where there is no hand."""
        return self._by_hand(self._values("hand_gaps"), np.nan) * self._is_evidence[:, None]

    def best_bet(self, rows: slice) -> str:
        """The name of the bet that has grown most over the first offers of one account."""
        record = self.record.at(rows).with_few_numbers()
        ledger = record.ledger()
        ledger.follow(record.pots, record.bets, None, (record.partners, record.pair_bets))
        return ledger.best_bet()

    def accounts_above(self, least: float) -> Iterator[slice]:
        """The rows of each account whose bare evidence ever reaches that much."""
        starts = np.flatnonzero(self.is_first)
        is_above = np.maximum.reduceat(self.bare, starts) >= least
        return (
            slice(*ends) for ends, above in zip(pairwise([*starts, len(self.bare)]), is_above, strict=True) if above
        )

    def _values(self, name: str) -> NDArray[Any]:
        return pc.list_flatten(self.offers[name]).to_numpy()

    def _pair_bets(self, name: str) -> Floats:
        bets = self._by_hand(self._values(name).reshape(-1, PAIR_BET_KINDS), 1)
        bets[~self._is_evidence] = 1
        return bets

    def _by_hand(self, values: NDArray[Any], filler: float) -> NDArray[Any]:
        """[offer, folded hand, ...]"""
        is_dealt = np.arange(self._folded.max(initial=0)) < self._folded[:, None]
        rows = np.full((*is_dealt.shape, *values.shape[1:]), filler, values.dtype)
        rows[is_dealt] = values
        return rows
