"""Evidence that an opponent could not have planted.

The bets of `bets` are fair if the folded cards are as good as random. An opponent who knows them, and plays only some
deals, makes them otherwise, and a blind habit can then look informed. So evidence counts only as far as it also
refutes one of two *alibis*:

- "It was my habit." Each bet is held against the decision that a habit forecasts. That is fair for one who has the
  habit, whatever the folded cards are.
- "It was my opponents." The bets are kept again without some opponents' offers. That is fair, whatever the habit, if
  it was they who picked the deals.

An alibi has many forms, each with a book in one ledger. The least of the books is fair evidence if any one is.
"""

import math
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.evidence.ledger import NOBODY, Floats, Ledger

# How often a habit cashes out. It keeps to one rate, or has one on each side of a line.
_RATES = np.array([0, 0.15, 0.5, 0.85, 1, 0.02, 0.06, 0.25, 0.37, 0.63, 0.75, 0.94, 0.98])
_TWO_RATES = np.array(list(permutations(range(5), 2)), np.uint8)  # places in _RATES
_NO_BET = len(_RATES)  # as a version of the bets
_EQUITY_BANDS = 16
_POT_LINES = 2.0 ** np.arange(-4, 5)  # times the account's first pot
_GROUPS = 12  # of opponents. Beyond that many, leaving one out leaves out a few others with him
_TWO_GROUPS = np.array([1 << one | 1 << other for one, other in combinations(range(_GROUPS), 2)])
_HABIT_STAKE = 0.9  # the rest is on the other alibi
HARMLESS = 10  # evidence up to this is not put to the alibis, which are slow
_CLEAR_LINE = 4  # by how much a line must raise the log-likelihood of a player's decisions, to be taken for his habit
_CHUNK = 1000  # offers at a time


class Record(NamedTuple):
    """Offers in time order, with the bets on them. Arrays are [offer, ...]."""

    cashed_out: NDArray[np.bool]
    public: Floats
    pots: Floats
    board_cards: NDArray[np.int64]
    rank_leads: NDArray[np.int64]  # the sum of the account's ranks, less the first opponent's
    bets: Floats
    odds: Floats
    partners: NDArray[np.int64]  # [offer, folded hand]
    pair_bets: Floats
    pair_odds: Floats

    def at(self, offers: slice | NDArray[np.bool] | NDArray[np.intp]) -> "Record":
        return Record._make(column[offers] for column in self)

    def without_partners(self) -> "Record":
        return self._replace(
            partners=self.partners[:, :0], pair_bets=self.pair_bets[:, :0], pair_odds=self.pair_odds[:, :0]
        )

    def with_few_numbers(self) -> "Record":
        """With the partners numbered from 0, since each book of a ledger has room for every number."""
        return self._replace(partners=np.union1d(self.partners, NOBODY).searchsorted(self.partners) - 1)

    def ledger(self, books: int = 1) -> Ledger:
        """An empty one, with room for these partners."""
        return Ledger(self.partners.max(initial=NOBODY) + 1, books)

    def bare_evidence(self, is_first: NDArray[np.bool] | None = None) -> tuple[Floats, Floats]:
        """Before any alibi: that someone in the hand knew the folded cards, and each pair's part of that."""
        return self.ledger().follow(self.pots, self.bets, is_first, (self.partners, self.pair_bets))


def harmless(alpha: float) -> float:
    """log10 of the evidence that needs no alibi. It flags no one."""
    return min(math.log10(HARMLESS), -math.log10(alpha) / 2)


def against_habits(evidence: Floats, record: Record, alpha: float, stake: float = _HABIT_STAKE) -> Floats:
    """One account's log10 evidence after each offer, cut down to what no ordinary habit explains."""
    needed = slice(np.flatnonzero(evidence > harmless(alpha)).max(initial=-1) + 1)
    most = np.full(len(evidence), harmless(alpha))
    most[needed] = np.maximum(most[needed], _least_by_habit(record.at(needed)) + math.log10(stake))
    return np.minimum(evidence, np.where(_kept_to_a_size_of_pot(record), harmless(alpha), most))


def _kept_to_a_size_of_pot(record: Record) -> NDArray[np.bool]:
    """By offer: whether, so far, one size of pot parts the cash outs from the rest. It may be none of _POT_LINES."""
    decisions = np.stack([record.cashed_out, ~record.cashed_out])
    least = np.minimum.accumulate(np.where(decisions, record.pots, np.inf), axis=1)
    most = np.maximum.accumulate(np.where(decisions, record.pots, -np.inf), axis=1)
    return (least[0] > most[1]) | (least[1] > most[0])


def bets_against_own_habits(record: Record, players: NDArray[np.int64]) -> Floats:
    """[offer, kind of bet]: what each pays against the one habit that best fits its player's decisions.

    `players` says who decided. This alibi has a single form, so it is quick, and each player may have his own.
    """
    from scipy.special import xlogy

    _, firsts, players = np.unique(players, return_index=True, return_inverse=True)
    best, rates = np.full(len(firsts), -np.inf), np.zeros(len(players))
    lines = _sides(record, record.pots[firsts][players, None]).T
    for sides, cost in [(0, 0), *((line, _CLEAR_LINE) for line in lines)]:
        cells = 3 * players + sides
        counts = np.bincount(2 * cells + record.cashed_out, minlength=6 * len(firsts)).reshape(-1, 2)
        shares = counts / np.maximum(counts[:, :1] + counts[:, 1:], 1)
        fit = xlogy(counts, shares).reshape(-1, 6).sum(axis=1).round(9) - cost
        rates, best = np.where((fit > best)[players], shares[cells, 1], rates), np.maximum(fit, best)
    rates = np.where(_keep_to_a_line(record, players)[players], record.cashed_out, rates)
    return np.where(record.cashed_out[:, None], record.odds, 1) / (rates[:, None] * record.odds + (1 - rates[:, None]))


def _keep_to_a_line(record: Record, players: NDArray[np.int64]) -> NDArray[np.bool]:
    """By player: whether some line in what he could see parts all his cash outs from his other offers.

    Such a habit is an alibi however few the offers are, since an opponent can pick each deal to fit it.
    """
    found, cells = np.zeros(players.max(initial=NOBODY) + 1, bool), 2 * players + record.cashed_out
    for seen in (record.public, record.pots, record.board_cards, np.sign(record.rank_leads)):
        least, most = np.full(2 * len(found), np.inf), np.full(2 * len(found), -np.inf)
        np.minimum.at(least, cells, seen.astype(float))
        np.maximum.at(most, cells, seen.astype(float))
        found |= (least[1::2] > most[::2]) | (least[::2] > most[1::2])
    return found


def against_opponents(evidence: Floats, record: Record, opponents: NDArray[np.int64]) -> Floats:
    """The same, cut down to what holds without any two opponents: colluders may take turns against one victim.

    opponents[offer, seat] are their numbers, and a row with fewer repeats one. An offer with NOBODY never counts.
    """
    _, firsts, numbers = np.unique(opponents, return_index=True, return_inverse=True)
    groups = firsts.argsort().argsort()[numbers] % _GROUPS  # in the order in which they are met
    met = np.bitwise_or.reduce(np.where(opponents == NOBODY, -1, 1 << groups), axis=1)
    is_left_out, record = met[:, None] & _TWO_GROUPS != 0, record.with_few_numbers()
    bets, pair_bets = (np.stack([each, np.ones_like(each)], axis=-1) for each in (record.bets, record.pair_bets))
    ledger = record.ledger(len(_TWO_GROUPS))
    least, _ = ledger.follow_books(record.pots, bets, is_left_out.view(np.uint8), None, (record.partners, pair_bets))
    return np.minimum(evidence, least + math.log10(1 - _HABIT_STAKE))


def _least_by_habit(record: Record) -> Floats:
    def by_rate(odds: Floats, cashed_out: NDArray[np.bool]) -> Floats:
        taken = np.where(cashed_out, odds.T, 1).T[..., None]
        return np.concatenate([taken / (_RATES * odds[..., None] + (1 - _RATES)), np.ones_like(taken)], axis=-1)

    ledger, evidence, record = None, np.zeros(len(record.pots)), record.with_few_numbers()
    for first in range(0, len(evidence), _CHUNK):
        some = record.at(slice(first, first + _CHUNK))
        habits = _habits(some, record.pots[0])
        ledger = ledger or record.ledger(habits.shape[1])
        bets, pair_bets = by_rate(some.odds, some.cashed_out), by_rate(some.pair_odds, some.cashed_out)
        evidence[first : first + _CHUNK], _ = ledger.follow_books(
            some.pots, bets, habits, None, (some.partners, pair_bets)
        )
    return evidence


def _habits(record: Record, first_pot: float) -> NDArray[np.uint8]:
    """[offer, habit]: the place of its rate in _RATES."""
    by_side = np.vstack([_TWO_RATES.T, np.full(len(_TWO_RATES), _NO_BET, np.uint8)])[_sides(record, first_pot)]
    steady = np.broadcast_to(np.arange(len(_RATES), dtype=np.uint8), (len(by_side), len(_RATES)))
    return np.hstack([steady, by_side.reshape(len(by_side), -1)])


def _sides(record: Record, first_pots: float | Floats) -> NDArray[np.uint8]:
    """[offer, line that a habit may draw]: 0 below it, 1 above it, or 2 for either."""
    # A line in public equity may be anywhere within a band, so no bet is made on the offers in that band.
    band, lines = np.minimum(record.public * _EQUITY_BANDS, _EQUITY_BANDS - 1).astype(int), np.arange(_EQUITY_BANDS)
    return np.column_stack(
        [
            np.where(band[:, None] == lines, np.uint8(2), band[:, None] > lines),
            record.pots[:, None] >= first_pots * _POT_LINES,
            record.board_cards[:, None] > [0, 3],
            record.rank_leads[:, None] > [-1, 0],
        ]
    )
