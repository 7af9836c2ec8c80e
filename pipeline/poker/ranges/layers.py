"""What some items of a range name, as *layers*: combos with one weight, where a later layer hides those before it.

Items are joined and weighed without touching their combos, so a long list takes time in proportion to its length.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.ranges.combos import Places, unpacked
from pipeline.poker.ranges.patterns import Spend

_MOST_JOINED = 4_000_000  # places. More are laid a layer at a time, to save memory


class Layers(NamedTuple):
    places: list[Places]
    weights: list[float]  # one of 0 still hides earlier layers


Flat = tuple[NDArray[np.integer], NDArray[np.float64]]  # places, rising, and their weights


def flattened(layers: Layers, combos: int, spend: Spend, keeps_zeros: bool = False) -> Flat:
    """Each of the game's `combos` that is named, with the weight of its last layer."""
    places, weights = layers
    if len(places) == 1 and weights[0]:
        return (named := unpacked(places[0])), np.array(weights).repeat(len(named))
    slots, sparse = combos, None
    laid: list[tuple[NDArray[np.integer], Any]]
    if (size := sum(map(len, places)) // 4) > _MOST_JOINED:
        last = {each: number for number, each in enumerate(places)}  # a layer that comes again hides its earlier self
        spend(combos // 2 + sum(100 + len(each) // 8 for each in last))
        laid = [(unpacked(places[number]), weights[number]) for number in sorted(last.values())]
    else:
        spend(1000 + 3 * size)
        joined = unpacked(b"".join(places)).astype(np.intp)
        if combos > 10_000 + 16 * size:  # only the combos that are named get a slot
            sparse, joined = np.unique(joined, return_inverse=True)
            slots = len(sparse)
        laid = [(joined, _each_weight(layers))]
    table = np.empty(slots)
    table.fill(-1)
    for where, weight in laid:
        table[where] = weight  # where a place comes twice, the last weight stays
    (kept,) = (table >= 0 if keeps_zeros else table > 0).nonzero()
    return kept if sparse is None else sparse[kept], table[kept]


def _each_weight(layers: Layers) -> Any:
    """[place of any layer], or one for all."""
    places, weights = layers
    if weights and weights.count(weights[0]) == len(weights):
        return weights[0]
    return np.array(weights).repeat(np.fromiter(map(len, places), np.intp, len(places)) // 4)


def narrowed(item: Flat, other: Flat, is_wanted: bool, spend: Spend) -> Layers:
    """To what the other holds, with the weights multiplied; or to what it does not hold."""
    (places, weights), (other_places, other_weights) = item, other
    spend(10_000 + 2 * len(places) + len(other_places))
    kept = np.isin(places, other_places, assume_unique=True, invert=not is_wanted)
    places, weights = places[kept].astype(np.int32, copy=False), weights[kept]
    if is_wanted:
        weights *= other_weights[other_places.searchsorted(places)]
    if (weights == weights[:1]).all():
        return Layers([places.tobytes()] * bool(len(places)), weights[:1].tolist())
    order = weights.argsort(kind="stable")
    distinct, starts = np.unique(weights[order], return_index=True)
    spend(4 * len(places) + 300 * len(distinct))
    return Layers([some.tobytes() for some in np.split(places[order], starts[1:])], distinct.tolist())
