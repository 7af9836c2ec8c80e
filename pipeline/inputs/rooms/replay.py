"""The play of a batch's hands: who was dealt in with which cards, the boards, and the betting."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pipeline.inputs.rooms.events import UNSEEN, Ints, Marks, Says, unpacked
from pipeline.inputs.rooms.hand import Batch
from pipeline.poker.rules.card_sets import CARD_BITS, cards_of
from pipeline.poker.rules.cards import card_text
from pipeline.poker.rules.catalog import GAME_LIST, GAMES
from pipeline.poker.rules.game import BOARD

if TYPE_CHECKING:
    from pipeline.inputs.rooms.betting import Betting
    from pipeline.inputs.rooms.boards import Boards

GAME_NUMBERS = {name: number for number, name in enumerate(GAMES)}
MOVES = [kind for kind in Says if kind <= Says.TAKE_BACK]

_BITS = np.append(CARD_BITS, [0, 0])  # for UNSEEN, and for the -1 after the last card
_HOLE_CARDS, _DECKS = np.array([(game.hole_cards, game.deck) for game in GAME_LIST]).T


class Holes(NamedTuple):
    """[hand, seat], as far as the cards are known."""

    sets: Ints
    written: Ints  # packed: those of the line that has the most
    are_known: Marks  # all his cards
    were_dealt_face_up: Marks


class Play(NamedTuple):
    games: Ints  # by hand: places in GAME_LIST
    is_tournament: Marks  # by hand
    big_blind: Ints  # by hand
    stacks: Ints  # [hand, seat]
    dealt_in: Marks  # [hand, seat]
    mucked_at: Ints  # [hand, seat]: a later muck has a higher number, and 0 is none
    holes: Holes
    boards: "Boards"
    betting: "Betting"

    def is_all_shown(self) -> Marks:
        """By hand: whether the cards of all who are still in are known."""
        return np.all(self.holes.are_known | ~self.betting.still_in, axis=1)


def replay(batch: Batch) -> Play:
    from pipeline.inputs.rooms import betting, boards

    tables, events = [head.table for head in batch.heads], batch.events
    games = np.array([GAME_NUMBERS[table.game.name] for table in tables])
    stacks, starts = batch.seat_total(Says.SEAT), events.hand.searchsorted(np.arange(batch.size + 1))
    big_blind = _big_blinds(batch, np.array([table.big_blind for table in tables]), stacks)
    holes = _holes(batch, _HOLE_CARDS[games][:, None])

    laid = boards.lay_out(events, starts, batch.habits.counts_rounds)
    for fault, cause in boards.CAUSES.items():
        batch.refuse(laid.fault == fault, cause)

    # Some records have a player's fold only in their summary.
    moved = batch.seat_has(*MOVES)
    folded_unseen = ~moved & batch.seat_has(Says.SAID_FOLDED) & ~batch.seat_has(Says.NOTE)
    dealt_in = moved | folded_unseen | batch.seat_has(Says.DEALT)
    has_antes, has_streets = batch.has(Says.ANTE), batch.has(Says.FLOP)
    setting = betting.Setting(
        starts, batch.count(Says.SEAT), big_blind, has_antes, laid.sizes[:, 0].copy(), has_streets
    )
    bets = betting.play_through(
        events, laid.out, setting, stacks, dealt_in & ~folded_unseen, batch.habits.counts_rounds
    )
    bets, laid = betting.Betting._make(map(np.asfortranarray, bets)), boards.Boards._make(map(np.asfortranarray, laid))

    is_tournament = np.array([table.is_tournament for table in tables])
    play = Play(games, is_tournament, big_blind, stacks, dealt_in, _mucks(batch), holes, laid, bets)
    _check_summary(batch, play)
    batch.refuse(dealt_in.sum(axis=1) < 2, "it has fewer than two players")
    batch.refuse(big_blind <= 0, "it has no stakes")
    is_mover: Marks = np.arange(batch.shape[1]) == bets.last_mover[:, None]
    for bad_move, cause in betting.CAUSES.items():
        batch.refuse((bets.fault == bad_move)[:, None] & is_mover, cause)
    _check_cards(batch, play)
    return play


def _big_blinds(batch: Batch, stated: Ints, stacks: Ints) -> Ints:
    """Where the stakes are not stated, as posted. One that is all-in may be short, so it is at least two small ones."""
    if stated.all():
        return stated
    posts, deals = batch.places(Says.BIG_BLIND, Says.ALL_IN), batch.places(Says.DEAL)
    dealt_at = np.zeros(batch.size, np.int64)
    dealt_at[batch.events.hand[deals]] = deals
    posts = posts[posts < dealt_at[batch.events.hand[posts]]]
    posted = batch.by_seat(np.maximum, posts, batch.events.amount[posts])
    in_full = np.where(posted + batch.seat_total(Says.ANTE) < stacks, posted, 0).max(axis=1)
    at_least = np.maximum(posted, 2 * batch.seat_total(Says.SMALL_BLIND)).max(axis=1)
    return np.select(
        [stated > 0, in_full > 0, at_least > 0], [stated, in_full, at_least], batch.seat_total(Says.ANTE).max(1)
    )


def _holes(batch: Batch, hole_cards: Ints) -> Holes:
    """A player may show his cards more than once, and only some of them."""
    events = batch.events
    places = batch.places(Says.DEALT, Says.SHOWS, Says.MAY_SHOW, Says.SAID_CARDS)
    places = places[events.cards[places] > 0]
    cards, kinds, most = unpacked(events.cards[places]), events.kind[places], hole_cards[events.hand[places], 0]
    sets, counts = np.zeros((2, len(places)), np.int64)
    for place in cards.T[: np.count_nonzero((cards >= 0).any(axis=0))]:
        sets, counts = sets | _BITS[place], counts + ((place >= 0) & (place != UNSEEN))
    is_kept = (counts > 0) & ((kinds != Says.MAY_SHOW) | (counts <= most))
    places, sets, counts, kinds, most = (each[is_kept] for each in (places, sets, counts, kinds, most))

    def seats_with(marks: Marks) -> Marks:
        return batch.by_seat(np.add, places[marks], 1) > 0

    known = batch.by_seat(np.bitwise_or, places, sets)
    is_dealt = kinds == Says.DEALT
    batch.refuse(seats_with(is_dealt & (counts != most)), "{name} is dealt too many or too few cards for the game")
    batch.refuse(seats_with(np.bitwise_count(sets) < counts), "a card is dealt twice: to {name}")
    is_too_many = np.bitwise_count(known) > hole_cards
    batch.refuse(is_too_many, "the cards of {name} differ between lines, or are too many for the game")
    # Of the lines with the most cards, the first.
    last = len(events.cards)
    best = batch.by_seat(np.maximum, places, counts * (last + 1) + last - places) % (last + 1)
    written = np.append(events.cards, 0)[last - best]
    return Holes(known, written, np.bitwise_count(known) == hole_cards, seats_with(is_dealt))


def _mucks(batch: Batch) -> Ints:
    unless_paid, for_good = batch.places(Says.MUCKS, Says.SAID_MUCKED), batch.places(Says.GIVES_UP)
    mucks = batch.by_seat(np.maximum, unless_paid, unless_paid + 1) * ~batch.seat_has(Says.COLLECTS)
    return mucks + batch.by_seat(np.maximum, for_good, for_good + 1)


def _check_summary(batch: Batch, play: Play) -> None:
    """Some programs list only the players who showed, and PokerStars may end it at the board."""
    results, has_board = batch.seat_count(Says.RESULT), play.boards.sizes[:, 0] > 0
    is_muddled = batch.has(Says.SAID_STRANGER) | (results > 1).any(axis=1)
    batch.refuse(is_muddled, "its summary does not match its seats")
    has_pot = batch.has(Says.POT, Says.NET_TOTAL, Says.NET_POT)
    batch.refuse(has_pot & has_board & ~play.boards.is_repeated, "it is cut off: its summary has no board")
    cashed = batch.seat_has(Says.CASHES, Says.CHOOSES)
    with_cash_out = cashed.any(axis=1, keepdims=True) & (cashed | batch.seat_has(Says.COLLECTS))
    expected = np.where(batch.has(Says.SAID_FOLDED)[:, None], play.dealt_in, with_cash_out)
    # Mucked cards may stand in the summary alone.
    lacks_cards = batch.seat_has(Says.MUCKS) & (play.holes.sets == 0) & ~batch.seat_has(Says.SAID_OUTCOME)
    is_short = results.any(axis=1) & (lacks_cards | expected & (results == 0)).any(axis=1)
    batch.refuse(is_short | batch.has(Says.CUT_OFF), "it is cut off in its summary")


def _check_cards(batch: Batch, play: Play) -> None:
    cards, sizes, all_in_at = play.boards.cards, play.boards.sizes, play.betting.all_in_at
    is_further = (sizes > 0) & (np.arange(sizes.shape[1]) > 0)
    is_shared = is_further[..., None] & (np.arange(BOARD) < all_in_at[:, None, None])
    has_runs = np.asarray(is_further.any(axis=1))
    has_two_games = has_runs & ((all_in_at < 0) | (is_shared & (cards != cards[:, :1])).any(axis=(1, 2)))
    batch.refuse(has_two_games, "dealsim lacks its game: there is betting on two boards")
    batch.refuse(has_runs & ((sizes > 0) & (sizes < BOARD)).any(axis=1), "one of its boards is unfinished")
    is_contested = (play.betting.still_in & (play.mucked_at == 0)).sum(axis=1) > 1
    unfinished = "it is cut off or lacks an action: several players are left, and no river"
    batch.refuse(is_contested & (sizes[:, 0] < BOARD), unfinished)

    seen, twice = np.zeros((2, batch.size), np.int64)
    for more in (*play.holes.sets.T, *np.where(is_shared, 0, _BITS[cards]).reshape(batch.size, -1, order="F").T):
        seen, twice = seen | more, twice | seen & more
    for hand in np.flatnonzero(twice).tolist():
        batch.causes.setdefault(hand, f"a card is dealt twice: {card_text(cards_of(int(twice[hand])))}")
    for hand in np.flatnonzero(seen & ~_DECKS[play.games]).tolist():
        batch.causes.setdefault(hand, f"it has a card that is not in the deck of {GAME_LIST[play.games[hand]].name}")


def hole_cards_of(holes: Holes, hands: Ints) -> list[list[tuple[int, ...]]]:
    """[hand][seat], in the order written. Cards that only other lines show come last."""

    def in_order(written: int, known: int) -> tuple[int, ...]:
        cards = [card - 1 for card in written.to_bytes(8, "little") if 0 < card <= UNSEEN]
        return tuple(cards if len(cards) == known.bit_count() else dict.fromkeys(cards + cards_of(known)))

    rows = zip(holes.written[hands].tolist(), holes.sets[hands].tolist(), strict=True)
    return [list(map(in_order, written, known)) for written, known in rows]
