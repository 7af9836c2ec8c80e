"""A cell's counts by outcome and class, and the means and errors that follow from them."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp] | slice  # of the classes


def as_sums(counts: Mapping[tuple[int, ...], NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {" ".join(map(str, key)): by_class for key, by_class in counts.items()}


class Counts:
    """Keyed as `sampling.counter.Counts`: by a seat's outcome, or by the two outcomes of a pair of classmates."""

    def __init__(self, counts: Mapping[tuple[int, ...], NDArray[Any]]) -> None:
        self._counts = counts
        self._seats = {key[0]: counts[key] for key in sorted(counts) if len(key) == 1}
        self.dealt = self.seats_where(np.ones(max(self._seats) + 1, bool))

    @classmethod
    def from_sums(cls, sums: Mapping[str, NDArray[Any]], rows: Rows) -> Self:
        return cls({tuple(map(int, name.split())): counts[rows] for name, counts in sums.items()})

    def seats_where(self, is_counted: NDArray[np.bool]) -> NDArray[np.int64]:
        """[class], from a mask of outcomes."""
        return self._total(is_counted.astype(np.int64))

    def mean(self, value_by_outcome: Floats | NDArray[np.bool]) -> Floats:
        """[class]: over its seats; NaN if it was never dealt."""
        with np.errstate(invalid="ignore"):
            return self._total(value_by_outcome.astype(np.float64)) / self.dealt

    def error(self, value_by_outcome: Floats | NDArray[np.bool]) -> Floats:
        """[class]: the standard error of the mean.

        Deals are independent but their seats are not, so the variance is that of a ratio over deals: the sum of
        each deal's squared total residual. Expanded, that is a square per seat and a product per pair of classmates.
        """
        values, mean = value_by_outcome.astype(np.float64), self.mean(value_by_outcome)
        squares = np.zeros(len(mean))
        for outcome, seats in self._seats.items():
            residual = values[outcome] - mean
            pairs = sorted((key for key in self._counts if len(key) == 2 and key[0] == outcome), reverse=True)
            products = sum(self._counts[pair] * residual * (values[pair[1]] - mean) for pair in pairs)
            squares += seats * residual * residual + 2 * products
        return np.sqrt(np.maximum(squares, 0)) / self.dealt

    def _total(self, value_by_outcome: NDArray[Any]) -> Any:
        return sum(seats * value_by_outcome[outcome] for outcome, seats in self._seats.items())
