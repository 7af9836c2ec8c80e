"""Facts of one hand and the board: what it has made, and what it draws to."""

from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.facts.deals import BEST, Masks, Values, View
from pipeline.poker.facts.of_board import straights
from pipeline.poker.rules.card_sets import ranks_in_suit
from pipeline.poker.rules.cards import ALL_RANKS, RANKS
from pipeline.poker.rules.game import BOARD, STREETS, Game
from pipeline.poker.rules.ranking import Category
from pipeline.poker.tables.strengths import high_strengths

FLUSH_DRAWS = ("none", "backdoor", "draw", "nut_draw", "made")
STRAIGHT_DRAWS = ("none", "gutshot", "open_ended", "wrap", "made")

_UP_TO_TWO_PAIR = (
    *("nothing", "low_pocket", "low_pair", "second_pair", "pocket_below_top", "top_pair", "overpair", "two_pair"),
)
_TOP_BIT = np.array([1 << ranks.bit_length() >> 1 for ranks in range(1 << RANKS)], np.uint16)


def category_names(game: Game) -> list[str]:
    return [each.name.lower().replace("trips", "three_of_a_kind") for each in game.high.categories]


def made_names(game: Game) -> list[str]:
    """Weakest first."""
    higher = category_names(game)[game.high.categories.index(Category.TWO_PAIR) + 1 :]
    return [*_UP_TO_TWO_PAIR, *" ".join(higher).replace("three_of_a_kind", "trips set").split()]


def category(view: View) -> Values:
    if (known := view.deals.categories) and view.cards == BOARD:
        return reduce(np.maximum, known) if view.seat == BEST else known[view.seat]
    return high_strengths(view.game.high).categories.take(view.strength())


def made(view: View) -> Values:
    """A pair or three of a kind counts only if the board does not hold it by itself."""
    strength, board, (twice, thrice, _) = view.strength().astype(np.intp), view.board.ranks, view.board.repeated
    five, number = high_strengths(view.game.high), made_names(view.game).index
    paired, least = five.paired.take(strength), _least_made(view.game).take(strength)
    top, second = view.deals.kept("top ranks", view.cards, lambda: _top_two(board))
    own = paired & ~twice
    with_board, pocket = own & board, own & ~board
    pairs = {
        "low_pocket": pocket != 0,
        "low_pair": with_board != 0,
        "second_pair": with_board & second != 0,
        "pocket_below_top": pocket > second,
        "top_pair": with_board & top != 0,
        "overpair": pocket > top,
        "two_pair": own & own - 1 != 0,
    }
    is_three = least == number("trips")
    of_three = (least + (own != 0)) * (paired & thrice == 0)
    return _either(is_three, of_three, np.maximum(least, _best({number(name): holds for name, holds in pairs.items()})))


def _top_two(ranks: Masks) -> tuple[Masks, Masks]:
    top = _TOP_BIT.take(ranks)
    return top, _TOP_BIT.take(ranks ^ top)


def hole_used(view: View) -> Values:
    from pipeline.poker.facts.rating import NO_CARD

    if view.game.least_hole_cards_played:
        return np.zeros((1, 1), np.uint8)
    one, other = view.hand.cards
    none = np.full_like(one, NO_CARD)
    board, first, second = (view.strength_of(np.array([card, none])) for card in (none, one, other))
    return (board < view.strength()).view(np.uint8) + (np.maximum(first, second) < view.strength())


def nuts(view: View) -> Values:
    """Whether no hand that can be made of the other cards beats it."""
    from pipeline.poker.facts.rating import best_possible, street_tables

    tables = street_tables(view.game, view.cards)
    return view.strength() >= best_possible(tables, view.board.in_tables, _unseen(view))


def flush_draw(view: View) -> Values:
    hand, board = view.hand, view.board
    plays = hand.suit_counts >= max(view.game.least_hole_cards_played, 1)
    cards = (hand.suit_counts.clip(0, 2) + board.suit_counts) * plays
    missing = ~board.by_suit & ALL_RANKS
    has_top = hand.by_suit > missing & ~hand.by_suit  # of two masks that share no rank, the larger has the top one
    if view.cards == STREETS["flop"]:
        return _best({1: cards == 3, 2: cards == 4, 3: (cards == 4) & has_top, 4: cards >= BOARD}).max(axis=0)
    return _best({1: cards == 4, 2: (cards == 4) & has_top, 3: cards >= BOARD}).max(axis=0)  # there is no backdoor


def straight_draw(view: View) -> Values:
    is_made, outs = _straight_ranks(view)
    return np.maximum(np.bitwise_count(outs).clip(0, 3), is_made * np.uint8(STRAIGHT_DRAWS.index("made")))


def straight_outs(view: View) -> Values:
    return np.bitwise_count(_straight_ranks(view)[1] & _unseen(view)).sum(axis=0, dtype=np.uint8)


def _straight_ranks(view: View) -> tuple[NDArray[np.bool], Masks]:
    """Whether the hand has a straight, with suits ignored, and if not, the ranks that would give it one."""
    from pipeline.poker.facts.straight_draws import find_draws

    plays_two = view.game.least_hole_cards_played == 2
    outs, is_made = find_draws(straights(view.game), plays_two, view.hand.ranks, view.board.ranks)
    return is_made, outs & np.bitwise_or.reduce(_unseen(view))


def _unseen(view: View) -> Masks:
    """[suit, row, column]: the ranks outside the hand and the board."""
    return ranks_in_suit(view.game.deck, 0) & ~view.hand.by_suit & ~view.board.by_suit


@cache
def _least_made(game: Game) -> NDArray[np.uint8]:
    """[strength]: the made hand that its category tells, which for three of a kind is `trips`."""
    made = made_names(game)
    names = [name.replace("three_of_a_kind", "trips") for name in category_names(game)]
    numbers = [made.index(name) if name in made[len(_UP_TO_TWO_PAIR) :] else 0 for name in names]
    return np.array(numbers, np.uint8)[high_strengths(game.high).categories]


def _best(holds: dict[int, Any]) -> Values:
    """The largest number whose condition holds, or 0."""
    return reduce(np.maximum, (is_true.view(np.uint8) * np.uint8(number) for number, is_true in holds.items()))


def _either(condition: NDArray[np.bool], chosen: Values, otherwise: Values) -> Values:
    """As `np.where`, which takes ten times as long."""
    return chosen * condition + otherwise * ~condition
