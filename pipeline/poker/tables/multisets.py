"""Numbering the ranks of a few cards, with suits ignored.

A multiset of ranks r0 <= r1 <= ... has the index sum of C(r_i + i, i + 1). Those that use only the
lowest n ranks come first. Five of a rank is numbered too, though no deck can deal it.
"""

from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.poker.rules.cards import RANKS

_MOST_CARDS = 6


def place_value(rank: Any, place: int) -> Any:
    """C(rank + place, place + 1), for an integer, an array or a kernel's vector. Up to place 4, 16 bits suffice."""
    value = rank
    for factor in range(1, _MOST_CARDS):  # a fixed count, so that a kernel unrolls it and divides by constants
        if factor <= place:
            value = value * (rank + factor) // (factor + 1)
    return value


def multiset_count(size: int, ranks: int = RANKS) -> int:
    return comb(ranks + size - 1, size) if size else 1


def multiset_index(ranks: ArrayLike) -> NDArray[np.intp]:
    """The index of each multiset along the last axis, given in any order."""
    return _rising_index(np.sort(ranks, axis=-1).astype(np.intp))


def _rising_index(ordered: NDArray[np.intp]) -> NDArray[np.intp]:
    if ordered.shape[-1] > _MOST_CARDS:
        raise ValueError(f"cannot number multisets of more than {_MOST_CARDS} ranks")
    index = np.zeros(ordered.shape[:-1], np.intp)
    for place in range(ordered.shape[-1]):
        index += place_value(ordered[..., place], place)
    return index


@cache
def multisets(size: int, ranks: int = RANKS) -> NDArray[np.intp]:
    """[index, place]: every multiset of a size, lowest rank first."""
    if size == 0:
        return np.zeros((1, 0), np.intp)
    smaller = multisets(size - 1, ranks)
    parts = [smaller[: multiset_count(size - 1, top + 1)] for top in range(ranks)]
    return np.concatenate([np.column_stack([part, np.full(len(part), top)]) for top, part in enumerate(parts)])


@cache
def rank_sets(size: int) -> NDArray[np.intp]:
    """[index, place]: every choice of distinct ranks, as one suit can hold them."""
    return multisets(size, RANKS + 1 - size) + np.arange(size)


def rank_mask(ranks: NDArray[np.intp]) -> NDArray[np.intp]:
    """The ranks along the last axis as bits, with the deuce in bit 0."""
    return np.bitwise_or.reduce(1 << ranks, axis=-1)


def joined(index: ArrayLike, size: int, more_ranks: NDArray[np.intp]) -> NDArray[np.intp]:
    """[..., row]: multisets of a size, by index, each joined with each row of `more_ranks`."""
    grown = np.asarray(index)[..., None]
    for added, ranks in enumerate(more_ranks.T):
        grown = with_one_more(size + added).take(grown * RANKS + ranks)
    return grown


@cache
def with_one_more(size: int) -> NDArray[np.intp]:
    """[index, rank]: the index after adding that rank."""
    table = np.empty((multiset_count(size), RANKS), np.intp)
    larger = multisets(size + 1)
    for place in range(size + 1):
        table[_rising_index(np.delete(larger, place, axis=1)), larger[:, place]] = np.arange(len(larger))
    return table
