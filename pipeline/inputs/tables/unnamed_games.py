"""Two-card hands are taken for Hold'em when no game is named. Short-deck hands among them would be priced wrongly."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.poker.rules.catalog import GAME_LIST, HOLDEM, SHORT_DECK, SHORT_DECK_TRIPS
from pipeline.support.messages import quoted

# The chance, in Hold'em, that a card is a six or higher. Players go all-in with high cards, so theirs tell less.
_HIGH_BY_CHANCE, _HIGH_IN_ALL_IN = 9 / 13, 0.9
_SHORT_SHARES = np.array([0.9, 0.5, 0.2, 0.05, 0.01])  # of the deals, that may be short deck
_TOO_UNLIKELY = 1e-6


def looks_like_short_deck(
    seen: NDArray[np.int64], unchosen: NDArray[np.int64], others: int = 0, looks: int = 1
) -> bool:
    """Whether too many deals have no card under a six. A repeat of such a deal counts once.

    From each deal's card sets: of all its known cards, and of its board and dead cards. `others` have a low card.
    """
    is_high = seen & SHORT_DECK.stripped == 0
    others += int((~is_high).sum())
    seen, unchosen = np.unique([seen[is_high], unchosen[is_high]], axis=1)
    by_chance, chosen = (np.bitwise_count(cards).astype(int) for cards in (unchosen, seen ^ unchosen))
    # How much likelier the deals are with some share of short deck than with none, as logarithms. Over many
    # deals a small bias would add up, so the all-in hands count only where no deal at all has a low card.
    odds = np.log1p(_SHORT_SHARES * (_HIGH_BY_CHANCE ** -by_chance[:, None] - 1)).sum(axis=0)
    odds += others * np.log1p(-_SHORT_SHARES)
    if_all = -by_chance.sum() * math.log(_HIGH_BY_CHANCE) - chosen.sum() * math.log(_HIGH_IN_ALL_IN)
    return max(odds.max(), 0 if others else if_all) > math.log(looks / _TOO_UNLIKELY)


def refuse_short_deck(rows: pa.Table, by_account: bool) -> None:
    """Of an offer log's checked rows, those that are only guessed to be Hold'em: together, or each account's."""
    is_watched = rows["is_guessed"].to_numpy() & (rows["game"].to_numpy() == GAME_LIST.index(HOLDEM))
    is_watched &= pc.equal(rows["cause"], "").to_numpy()
    unchosen = rows["unchosen"].to_numpy()[is_watched]
    deals = np.array([rows["face_up"].to_numpy()[is_watched] | unchosen, unchosen])
    is_high, names = deals[0] & SHORT_DECK.stripped == 0, rows["account"].combine_chunks().filter(is_watched)
    if not by_account or is_high.all():
        _refuse_if_short("the log's two-card offers", deals[:, is_high], int((~is_high).sum()), 1)
    if by_account:
        names = names.dictionary_encode()
        accounts, count = names.indices.to_numpy(), len(names.dictionary)
        others, deals, accounts = np.bincount(accounts[~is_high], minlength=count), deals[:, is_high], accounts[is_high]
        order = accounts.argsort(kind="stable")
        numbers, starts = np.unique(accounts[order], return_index=True)
        for account, own in zip(numbers, np.split(deals[:, order], starts[1:], axis=1), strict=False):
            if own.shape[1] > 1:
                _refuse_if_short(f"the offers of {quoted(names.dictionary[account])}", own, int(others[account]), count)


def _refuse_if_short(whose: str, deals: NDArray[np.int64], others: int, looks: int) -> None:
    if looks_like_short_deck(deals[0], deals[1], others, looks):
        part = f"{deals.shape[1]:,} of " * bool(others)
        raise InputError(
            f"{part}{whose} have no card under a six, so they look like short deck. Name the game, with --game or in "
            f"a column `game`: {SHORT_DECK.name} if a straight beats trips, {SHORT_DECK_TRIPS.name} if trips beat a "
            "straight, or holdem if it is Hold'em after all."
        )
