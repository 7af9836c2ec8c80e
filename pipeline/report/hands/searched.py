"""Starting hands of more than two cards: too many for a grid, so a summary and a list to search."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import class_count
from pipeline.report.formats import percent
from pipeline.report.hands.cells import (
    CHOSEN_HANDS,
    HandCell,
    extremes,
    hand_columns,
    list_notes,
    plausible_ranks,
    safe_errors,
    with_undealt,
)
from pipeline.report.hands.section import cell_sample, hand_names, hands_section, section_name
from pipeline.report.model import Chart, Control, Group, Panels, Section, Varying, players_control
from pipeline.report.page_size import LIST_BYTES, largest_share
from pipeline.report.style import category, heat_colour, heat_layers, number
from pipeline.support.messages import counted

MOST_NAMES = 200_000  # up to here, the page has the names of the hands that it does not list
_HAND_BYTES, _NAME_BYTES = 23, 11  # on the page
_DIGIT_BITS, _ZERO = 6, ord("?")
_RATES = ("equity", "equity_se", "low_equity", "win_rate", "tie_rate")
# By the column `suits`. The shapes of larger hands have no usual names, and stand for themselves.
SUITS = {
    "2-2": "Double-suited",
    "2-1-1": "Single-suited",
    "3-1": "Three of a suit",
    "4": "One suit",
    "1-1-1-1": "Rainbow",
}
# By the counts of the ranks that a hand holds more than once.
RANKS = {
    (): "No pair",
    (2,): "One pair",
    (2, 2): "Two pair",
    (2, 2, 2): "Three pair",
    (3,): "Trips",
    (3, 2): "Trips, pair",
    (3, 3): "Two trips",
    (4,): "Quads",
    (4, 2): "Quads, pair",
}


def most_listed(cell_sizes: Mapping[tuple[str, str], int]) -> float:
    """The most hands that the page lists for one cell, from the number that each game and table size has."""
    names = {game: size for (game, _), size in cell_sizes.items() if size <= MOST_NAMES}
    return largest_share(
        cell_sizes.values(), max(LIST_BYTES - _NAME_BYTES * sum(names.values()), LIST_BYTES / 4) / _HAND_BYTES
    )


def list_section(game: Game, cells: Iterable[HandCell], most: float) -> Section:
    summaries, lists, deals = [], {}, []
    notes, samples = Varying(["players"], {}), Varying(["players"], {})
    leads = Varying(["players", "suits", "ranks", "search"], {}, otherwise="")
    for cell in cells:
        hands, key = _with_kinds(cell.hands), (cell.players,)
        summaries.append(_kind_means(hands))
        lists[cell.players] = _listed(cell._replace(hands=hands), most)
        deals += [] if cell.is_exact else [cell.deals]
        notes.texts[key], samples.texts[key] = _list_note(cell), cell_sample(cell)
        leads.texts |= _list_leads(cell.players, hands)
    name, summary = section_name(cell), pd.concat(summaries)
    suits = [
        *(shape for shape in SUITS.values() if shape in {*summary["suits"]}),
        *sorted({*summary["suits"]} - {*SUITS.values()}),
    ]
    ranks = [shape for shape in RANKS.values() if shape in {*summary["ranks"]}]
    filters = [
        players_control(summary),
        Control("search", "Search", {}, "", hands=name),
        Control("suits", "Suits", {"": "Any"} | {shape: shape for shape in suits}, caption="{}"),
        Control("ranks", "Ranks", {"": "Any"} | {shape: shape for shape in ranks}, caption="{}"),
    ]
    title = f"{'All' if len(hands) <= most else 'The ends of the list of'} {counted(len(hands), 'hand')}"
    content = {"name": name, "heads": _heads(cell)}
    listing = Panels(title, "hand_list", [], {(): content}, notes, samples, follows_all=True)
    groups = [_kinds(name, game, summary, suits, ranks, samples), Group(filters, [listing], leads)]
    return hands_section(cell, deals, groups, _list_data(cell._replace(hands=hands), lists))


def _heads(cell: HandCell) -> dict[str, str]:
    """The list's heads by column. The hand is first, as that column stays in view when a phone scrolls."""
    return {"hand": "hand"} | {column.source: column.head for column in hand_columns(cell)}


def _list_leads(players: int, hands: pd.DataFrame) -> dict[tuple[Any, ...], str]:
    """A sentence on the best and worst hands, for each choice of suits and ranks with no search."""
    figures = hands[["hand", "equity", "suits", "ranks"]].assign(error=safe_errors(hands), any="").set_index("hand")
    leads: dict[tuple[Any, ...], str] = {}
    for columns in product(["any", "suits"], ["any", "ranks"]):
        for kind, rows in figures.groupby([figures[column] for column in columns], observed=True):
            found = extremes(rows["equity"], rows["error"], "equity", percent)
            leads[players, *kind, ""] = f"Among {counted(len(rows), 'hand')} at a table of {players}, {found}"
    return leads


def _list_note(cell: HandCell) -> str:
    notes = ["Cards in brackets share a suit. Search as in AAKK, AAxx, AAKKds, AsAhKsKh, (AK) or AA!AAA."]
    return " ".join(notes + list_notes(cell)).replace("`", "")


def _list_data(cell: HandCell, lists: dict[int, pd.DataFrame]) -> dict[str, Any]:
    """For hand_list.js. Names and kinds are given once, and each table size's rows have an `index` into them.

    Rows come best first. A rate is the number of the step that it lies in, whose middle rounds as the rate does.
    """
    name, digits, names = section_name(cell), 4 if cell.is_exact else 2, cell.hands
    if len(names) > MOST_NAMES:
        names = names.loc[np.unique(np.concatenate([rows.index for rows in lists.values()]))]
    steps = 2 * 10 ** (digits + 3)
    data = hand_names(cell.game, names["hand"].tolist()) | {kind: _numbered(names[kind]) for kind in ("suits", "ranks")}
    data |= {"digits": digits, "steps": steps, "stored": len(cell.hands), "printed": CHOSEN_HANDS}
    if len(names) < len(cell.hands) == class_count(cell.game):  # the page then goes through all classes by itself
        data["repeatedRanks"] = {kind: ",".join(map(str, counts)) for counts, kind in RANKS.items()}
    packed = {}
    for players, rows in lists.items():
        rows = rows.assign(index=names.index.get_indexer(rows.index))
        rates = {column: rows[column] * steps // 1 for column in _RATES if column in _heads(cell)}
        counts = ["index", *["rank"] * (len(rows) < len(cell.hands))]  # else a row's place tells its rank
        counts += [] if cell.is_exact else ["dealt", "best_rank", "worst_rank"]
        packed[players] = {column: _packed(values) for column, values in (dict(rows[counts]) | rates).items()}
    return {name: data | {"game": cell.game.name, "table": cell.table, "lists": packed}}


def _packed(numbers: pd.Series) -> list[str]:
    """One text for each digit of all the numbers, the highest first. A missing one is 0, and the others 1 more."""
    whole = (numbers + 1).fillna(0).to_numpy(np.int64)
    shifts = range(0, int(whole.max()).bit_length() or 1, _DIGIT_BITS)[::-1]
    return [((whole >> shift) % (1 << _DIGIT_BITS) + _ZERO).astype(np.uint8).tobytes().decode() for shift in shifts]


def _with_kinds(hands: pd.DataFrame) -> pd.DataFrame:
    def rank_kind(ranks: str) -> str:
        return RANKS[tuple(sorted((count for count in map(ranks.count, {*ranks}) if count > 1), reverse=True))]

    suits, ranks = (hands[column].astype("category") for column in ("suits", "ranks"))
    return hands.assign(suits=suits.map(lambda shape: SUITS.get(shape, shape)), ranks=ranks.map(rank_kind))


def _listed(cell: HandCell, most: float) -> pd.DataFrame:
    """All hands, or else those nearest to an end of some column, so that every order starts with the right hands."""
    ranked = with_undealt(cell.hands)
    if len(ranked) > most:
        places = ranked[[column for column in (*_RATES, "dealt") if column in _heads(cell)]].rank(method="first")
        depths = pd.concat([places, places.count() + 1 - places], axis=1).min(axis=1)
        ranked = ranked[depths.rank(method="first") <= most]
    ranked = plausible_ranks(cell.hands, ranked)
    return ranked.assign(**{end: ranked[end].where(ranked["equity"].notna()) for end in ("best_rank", "worst_rank")})


def _numbered(words: pd.Series) -> dict[str, list[str]]:
    codes, distinct = pd.factorize(words)
    return {"words": distinct.tolist(), "codes": _packed(pd.Series(codes))}


def _kind_means(hands: pd.DataFrame) -> pd.DataFrame:
    weights = hands["dealt" if "dealt" in hands else "combos"]
    parts = hands.assign(weight=weights, pots=weights * hands["equity"], squares=(weights * safe_errors(hands)) ** 2)
    kinds = parts.groupby(["players", "suits", "ranks"], observed=True)[["weight", "pots", "squares", "combos"]]
    sums = kinds.sum().query("weight > 0")
    means = sums[["combos"]].assign(equity=sums["pots"] / sums["weight"], error=sums["squares"] ** 0.5 / sums["weight"])
    return means.reset_index().astype({"suits": str, "ranks": str})


def _kinds_lead(kinds: pd.DataFrame) -> str:
    named = kinds.set_index("“" + kinds["suits"] + ", " + kinds["ranks"].str.lower() + "”")
    found = extremes(named["equity"], named["error"], "mean equity", partial(percent, digits=1), "kind")
    return f"Among {counted(len(kinds), 'kind')} of hand at a table of {kinds['players'].iloc[0]}, {found}"


def _kinds(name: str, game: Game, summary: pd.DataFrame, suits: list[str], ranks: list[str], sample: Varying) -> Group:
    axis = {"ticks": False, "domain": False, "labelAngle": 0, "labelPadding": 6}
    spec = {
        "transform": [
            {"calculate": "100 * datum.equity", "as": "shade"},
            {"calculate": "format(datum.equity, '.1%')", "as": "label"},
        ],
        "encoding": {
            "x": category(
                "ranks",
                scale={"domain": ranks},
                axis={**axis, "orient": "top", "labelExpr": "split(datum.label, ' ')", "labelPadding": 18},
            ),
            "y": category("suits", scale={"domain": suits}, axis=axis),
            "tooltip": [
                category("suits", "Suits"),
                category("ranks", "Ranks"),
                number("equity", "Mean equity", format=".2%"),
                *[number("error", "Standard error", format=".2p")] * bool(summary["error"].any()),
                number("combos", "Combos", format=","),
            ],
        },
        "layer": heat_layers(heat_colour("Mean equity, %")),
    }
    note = "The mean over all hands of each kind. A blank cannot be dealt, or was not."
    note += f" Suits such as 2-2-{game.hole_cards - 4} count a hand's cards of each suit." * (game.hole_cards > 4)
    title, height = "Equity by suits and pairs", 38 * len(suits)
    chart = Chart(f"{name}-kinds", title, spec, summary, note, height, figure_per=["players"], sample=sample)
    return Group([players_control(summary)], [chart], Varying.of(summary, ["players"], _kinds_lead))
