"""An account's rows of one hand become offers: one for each board, with a row for each pot.

One bad row spoils them all.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.inputs.tables.amounts import Amounts, Money
from pipeline.inputs.tables.columns import Cards, Marks
from pipeline.inputs.tables.rows import place
from pipeline.inputs.tables.times import unreadable
from pipeline.job.study import POSITION
from pipeline.poker.rules.card_sets import card_set, cards_of
from pipeline.poker.rules.cards import card_text, parse_cards
from pipeline.poker.rules.catalog import GAME_LIST
from pipeline.poker.rules.game import BOARD

Places = NDArray[np.int64]

TIME_ORDER = ["at", "id_order", "hand_position"]

_ID_WIDTH = 40
_REPEAT = "repeat"  # in place of a cause, for a row that says just what an earlier one does


class Collected(NamedTuple):
    offers: pa.Table
    bad_rows: pa.Table
    repeats: int


def collect_offers(rows: pa.Table, times: str | None, money: Money, has_several_files: bool) -> Collected:
    """The offers come account by account, each in time order. `times` is the column to go by, if any.

    An offer has the columns of its first row, and: `hand`, a rising number; TIME_ORDER, its hand's place in time;
    `opponents` and `pots`, with an entry for each pot, and `pot`, their sum; `main_opponents`, whose holders the
    `rivals` are; `paid`, or NaN; and `stands_for_hand`.
    """
    rows, hands = _by_hand(rows, times)
    streets, causes = pc.utf8_length(rows["board"]).to_numpy(), np.full(len(rows), "", object)
    is_bad = pc.not_equal(rows["cause"], "").to_numpy()
    causes[is_bad] = rows["cause"].filter(is_bad).to_pylist()
    for row in np.flatnonzero(np.isnan(rows[times].to_numpy()) & ~is_bad).tolist() if times else ():
        if not rows["room"][row].as_py():  # a hand history need not have a date
            causes[row] = unreadable(rows["time"][row].as_py())
    pots, paid = (_amounts(rows, name, money, causes) for name in ("pot", "paid"))

    def where(row: int) -> str:
        file, line, is_text = (rows[name][row].as_py() for name in ("file", "line", "is_text"))
        return place(file, line, is_text, has_several_files)

    has_others = ~_begins(hands) | ~np.append(_begins(hands)[1:], True)[: len(hands)]
    sound = np.flatnonzero(has_others & (causes == ""))
    compared = rows.append_column("pot", [pots]).append_column("paid", [np.nan_to_num(paid)]).take(sound)
    faults = _disagreements(compared, hands[sound], streets[sound], lambda row: where(int(sound[row])))
    causes[sound[list(faults)]] = list(faults.values())

    is_bad = (causes != "") & (causes != _REPEAT)
    first_bad = dict(zip(hands[is_bad][::-1].tolist(), np.flatnonzero(is_bad)[::-1].tolist(), strict=True))
    for row in np.flatnonzero(np.isin(hands, hands[is_bad]) & ~is_bad).tolist():
        bad = first_bad[hands[row]]
        relation = "a pot of the same offer" if streets[row] == streets[bad] else "in the same hand"
        causes[row] = f"it is {relation} as the bad {where(bad)}."
    kept, is_repeat = causes == "", causes == _REPEAT
    is_bad = ~kept & ~is_repeat
    bad_rows = rows.select(["file", "line", "is_text", "room", POSITION]).filter(is_bad)
    offers = _offers(rows if kept.all() else rows.filter(kept), hands[kept], streets[kept], pots[kept], paid[kept])
    return Collected(
        offers, bad_rows.append_column("cause", pa.array(causes[is_bad], pa.string())), int(is_repeat.sum())
    )


def worded(bad_rows: pa.Table, has_several_files: bool) -> list[str]:
    rows = bad_rows.select(["file", "line", "is_text", "cause"]).to_pylist()
    return [f"{place(row['file'], row['line'], row['is_text'], has_several_files)}: {row['cause']}" for row in rows]


def _by_hand(rows: pa.Table, times: str | None) -> tuple[pa.Table, Places]:
    """The rows by account, hand and street, with their hands' numbers. A hand is placed in time by its earliest row."""
    ids = rows["hand_id"].combine_chunks()
    accounts, id_numbers = (
        each.dictionary_encode().indices.to_numpy() for each in (rows["account"].combine_chunks(), ids)
    )
    # Of hands at one time, a room's lower id came first. A log has its own order.
    is_history = pc.not_equal(rows["room"], "")
    id_order = pc.if_else(is_history, pc.utf8_lpad(ids, _ID_WIDTH), "") if pc.any(is_history).as_py() else rows["room"]
    at = np.nan_to_num(rows[times].to_numpy(), nan=-np.inf) if times else np.full(len(rows), -np.inf)
    keys = pa.table([at, id_order, rows[POSITION]], TIME_ORDER)
    by_time = pc.sort_indices(keys, [(name, "ascending") for name in TIME_ORDER]).to_numpy().astype(np.int64)
    hand_keys = (accounts.astype(np.int64) << 32 | id_numbers)[by_time]
    _, earliest, hand_of = np.unique(hand_keys, return_index=True, return_inverse=True)
    firsts = np.empty(len(rows), np.int64)  # each row's hand, as the place in time of its earliest row
    firsts[by_time] = earliest[hand_of]
    hands = accounts.astype(np.int64) << 32 | firsts
    order = np.lexsort((rows[POSITION].to_numpy(), pc.utf8_length(rows["board"]).to_numpy(), hands))
    rows, keys = rows.take(order), keys.take(by_time[firsts[order]])
    for name in TIME_ORDER:
        rows = rows.append_column(name, keys[name])
    return rows.combine_chunks(), hands[order]


def _amounts(rows: pa.Table, name: str, money: Money, causes: NDArray[Any]) -> NDArray[np.float64]:
    point, comma, units = (rows[f"{name}_{field}"].combine_chunks() for field in Amounts._fields)
    values, faults = money.values(Amounts(point.to_numpy(), comma.to_numpy(), units), name)
    for row, fault in faults.items():
        causes[row] = causes[row] or fault
    return values


def _begins(*keys: NDArray[Any]) -> Marks:
    """The rows that differ from the one before."""
    return np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0)


def _disagreements(rows: pa.Table, hands: Places, streets: Places, where: Callable[[int], str]) -> dict[int, str]:
    """By row. Each is held against the first of its offer, and that against the row before it in its hand."""
    every, is_new_offer = np.arange(len(rows)), _begins(hands, streets)
    later = np.flatnonzero(~_begins(hands))
    earlier = np.where(is_new_offer, every - 1, np.maximum.accumulate(every * is_new_offer))[later]
    if not len(later):
        return {}
    hole, board, dead = (Cards.of(rows[name].combine_chunks()).sets for name in ("hole", "board", "dead"))
    game, cashed_out = (rows[name].to_numpy() for name in ("game", "cashed_out"))
    is_pot = ~is_new_offer[later]
    differences = {
        "game": game[later] != game[earlier],
        "hole": hole[later] != hole[earlier],
        "board": board[earlier] & ~board[later] != 0,
        "dead": is_pot & (dead[later] != dead[earlier]),
        "cashed_out": is_pot & (cashed_out[later] != cashed_out[earlier]),
    }
    faults, differs = {}, np.any(list(differences.values()), axis=0)
    for at in np.flatnonzero(differs):
        faults[later[at]] = (
            f"it has the hand_id and account of {where(earlier[at])}, so it is "
            f"{'a side pot of that offer' if is_pot[at] else 'a later offer in that hand'}, but it differs in "
            f"{' and '.join(column for column, differing in differences.items() if differing[at])}. "
            "Make them agree, or give it its own hand_id."
        )

    side_pots, firsts = later[is_pot & ~differs], earlier[is_pot & ~differs]
    compared = rows.select(["game", "opponents", "rivals", "board", "dead", "partners", "face_up", "pot", "paid"])
    offers = {first: {first: row} for first, row in zip(firsts, compared.take(firsts).to_pylist(), strict=True)}
    for at, first, row in zip(side_pots, firsts, compared.take(side_pots).to_pylist(), strict=True):
        if fault := _clash(row, list(offers[first].values()), where(first)):
            faults[at] = fault
        else:
            offers[first][at] = row
    return faults


def _clash(row: dict[str, Any], earlier_pots: list[dict[str, Any]], first_row: str) -> str:
    game, face_up = GAME_LIST[row["game"]], row["face_up"]

    def hands_in(text: str) -> list[int]:
        cards = parse_cards(text)
        return [card_set(cards[first : first + game.hole_cards]) for first in range(0, len(cards), game.hole_cards)]

    def holders(pot: dict[str, Any], cards: str, names: str) -> set[tuple[int, str]]:
        return set(zip(hands_in(pot[cards]), pot[names], strict=False))

    if (named := holders(row, "dead", "partners")) and named != holders(earlier_pots[0], "dead", "partners"):
        return f"its dead_accounts differs from that of the offer on {first_row}. Make them agree."
    hands = set(hands_in(row["opponents"]))
    for earlier in earlier_pots:
        earlier_hands, face_up = set(hands_in(earlier["opponents"])), face_up | earlier["face_up"]
        if hands == earlier_hands:  # a side pot has fewer players
            differences = {
                "pot": row["pot"] != earlier["pot"],
                "paid": row["paid"] != earlier["paid"],
                "exposed": row["face_up"] != earlier["face_up"],
                "opponent_accounts": not holders(row, "opponents", "rivals") <= holders(earlier, "opponents", "rivals"),
            }
            if not any(differences.values()):
                return _REPEAT
            return (
                f"it has the same opponents as a pot of the offer on {first_row}, so it is no side pot, but it "
                f"differs in {' and '.join(filter(differences.get, differences))}. Keep only the row that is right."
            )
        for one, other in combinations(hands | earlier_hands, 2):
            if shared := cards_of(one & other):
                return f"{card_text(shared)} is in another hand in the offer on {first_row}. Make them agree."
    if game.deck_size - face_up.bit_count() - len(row["dead"]) // 2 < BOARD - len(row["board"]) // 2:
        return f"with the cards of {first_row}, too few are left to deal the board. Check its cards."
    return ""


def _offers(
    rows: pa.Table, hands: Places, streets: Places, pots: NDArray[np.float64], paid: NDArray[np.float64]
) -> pa.Table:
    starts = np.flatnonzero(_begins(hands, streets))
    bounds, hands = np.append(starts, len(rows)).astype(np.int32), hands[starts]
    firsts = rows if len(starts) == len(rows) else rows.take(starts)
    columns = {name: firsts[name] for name in rows.column_names if not name.startswith(("pot_", "paid_"))}
    offers = np.arange(len(starts)).repeat(np.diff(bounds))
    main_pots = np.lexsort((-pc.utf8_length(rows["opponents"]).to_numpy(), offers))[starts]  # have the most players
    # One sum on each of an offer's pots is the whole payment. Different sums are its parts.
    paid = np.where(paid > 0, paid, np.nan)
    least, most = np.fmin.reduceat(paid, starts), np.fmax.reduceat(paid, starts)
    return pa.table(
        columns
        | {
            "hand": hands,
            "face_up": np.bitwise_or.reduceat(rows["face_up"].to_numpy(), starts),
            "opponents": pa.ListArray.from_arrays(bounds, rows["opponents"].combine_chunks()),
            "main_opponents": rows["opponents"].take(main_pots).combine_chunks(),
            "rivals": rows["rivals"].take(main_pots).combine_chunks(),
            "pots": pa.ListArray.from_arrays(bounds, pots),
            "pot": np.bincount(offers, pots).astype(float),
            "paid": np.where(least < most, np.add.reduceat(np.nan_to_num(paid), starts), most),
            "stands_for_hand": _stands_for_hand(hands, firsts["cashed_out"].to_numpy()),
        }
    )


def _stands_for_hand(hands: Places, cashed_out: Marks) -> Marks:
    """A hand's offers share its folded cards, so one is tested: the first that was taken, or else the last."""
    is_last = np.diff(hands, append=-1) != 0
    candidates, stands = np.flatnonzero(cashed_out | is_last), np.zeros(len(hands), bool)
    stands[candidates[_begins(hands[candidates])]] = True
    return stands
