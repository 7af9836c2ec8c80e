"""The view of the matchups: one chosen hand against the grid of all others."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import class_count, hand_classes
from pipeline.report.formats import cell_title, percent, with_commas
from pipeline.report.hands import SORTED_HANDS
from pipeline.report.hands.cells import stored_cells
from pipeline.report.hands.grid import COLOUR_SCALE, GRID_NOTE, grid_axes, scaled_colour
from pipeline.report.hands.section import EXACT_SAMPLE, hand_names
from pipeline.report.model import (
    Chart,
    Column,
    Control,
    Grid,
    Group,
    Listing,
    PageOnly,
    Section,
    Spec,
    StandIn,
    Varying,
    View,
    players_control,
    sources_by_head,
    words,
)
from pipeline.report.picker import Picker
from pipeline.report.style import PAPER, category, heat_layers, number
from pipeline.store.results import Results

LISTED_PAIRS = 5  # of opponents, at each end
_COLUMNS = [
    words("hand"),
    words("opponents"),
    Column("equity", "equity", percent),
    Column("win", "win_rate", percent),
    Column("tie", "tie_rate", percent),
    Column("combos", "combos", with_commas),
]
USUAL_HAND = "AKs"  # shown until another is chosen
RATES = ["win_rate", "tie_rate", "equity"]
_LABELS = {"equity": "Equity", "win_rate": "Win", "tie_rate": "Tie"}
_TOOLTIP = [
    category("hand", "Hand"),
    category("opponent", "Against"),
    *(number(rate, label, format=".2%") for rate, label in _LABELS.items()),
]
_IN_WORDS = {"equity": "equity of {}", "win_rate": "chance that {} wins", "tie_rate": "chance that {} ties"}
_STEPS = 1_000_000  # the page holds a rate as the step that it lies in, whose middle rounds as the rate does
_NOTE = f"Each cell is an opposing hand, and its figure is the chosen hand's. {GRID_NOTE}"
_NOTES = {2: _NOTE, 3: f"{_NOTE} The third player holds a random hand."}


def view(results: Results) -> View:
    yield PageOnly(partial(_heat_maps, results), partial(_stand_ins, results))


def _heat_maps(results: Results) -> Iterator[Section]:
    for game, cells in groupby(stored_cells(results, "matchups"), lambda cell: cell[0]):
        squares, hands = [], []
        for _, players, rows in cells:
            squares.append(by_opponent(game, players, rows))
            hands = rows["hand"].unique().to_pylist()
        yield _heat_map_section(game, pd.concat(squares), hands)


def _stand_ins(results: Results, picker: Picker) -> Iterator[StandIn]:
    """The list that the picker asks for, or else a grid for each hand that --hand has kept."""
    for game, players, stored in stored_cells(results, "matchups"):
        (rows,) = picker.chosen_parts([stored])
        if not (hands := pc.unique(rows["hand"]).to_pylist()):
            continue
        if picker.asks_for_list(rows.column_names, sources_by_head(_COLUMNS)):
            title = f"{cell_title(game.name, players)}, exact"
            yield picker.excerpt(
                Listing(title, rows.to_pandas(), _COLUMNS, most=SORTED_HANDS, noun="matchup", order="high cards first")
            )
        elif len(hands) < class_count(game):
            for hand in hands:
                yield from _against_others(game, players, hand, rows)
        else:
            yield from _against_others(game, players, USUAL_HAND, rows)
            yield "Choose another hand with --hand."


def _against_others(game: Game, players: int, hand: str, rows: pa.Table) -> Iterator[StandIn]:
    title, rows = cell_title(game.name, players), rows.filter(pc.equal(rows["hand"], hand))
    others = "each hand" if players == 2 else "each hand and a random one"
    equities = by_opponent(game, players, rows).set_index("opponent")["equity"]
    yield Grid(f"{title}: exact equity in % of {hand} against {others}", game, players, equities)
    if players > 2:
        ranked = rows.sort_by([("equity", "descending")]).to_pandas()
        ends = pd.concat([ranked.head(LISTED_PAIRS), ranked.tail(LISTED_PAIRS)])
        title += f": the best and worst of {len(ranked):,} pairs of opponents for {hand}"
        yield Listing(title, ends, _COLUMNS, gap_after=LISTED_PAIRS)


def by_opponent(game: Game, players: int, rows: pa.Table) -> pd.DataFrame:
    """A row for each `hand` and one `opponent`, both in the order of the grid. Any third player has a random hand."""
    names = hand_classes(game).names
    hands, opponents = (
        pc.index_in(column, pa.array(names)).to_numpy()
        for column in (rows["hand"], pc.list_flatten(pc.split_pattern(rows["opponents"], " ")))
    )
    # A row counts once for each of its opponents, so twice where they are of one class: either may be the chosen one.
    places, combos = hands.repeat(players - 1) * len(names) + opponents, rows["combos"].to_numpy()

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(places, values.repeat(players - 1), len(names) ** 2)

    ways = total(combos)
    found = np.flatnonzero(ways)
    hand, opponent = names[np.array(np.divmod(found, len(names)))]
    rates = {rate: total(combos * rows[rate].to_numpy())[found] / ways[found] for rate in RATES}
    return pd.DataFrame({"players": players, "hand": hand, "opponent": opponent, "ways": ways[found], **rates})


def _heat_map_section(game: Game, square: pd.DataFrame, hands: list[str]) -> Section:
    name = f"{game.name}-matchups"
    controls = [
        Control("hand", "Hand", {hand: hand for hand in hands}, USUAL_HAND, "{} against each hand"),
        Control("against", "Against a range", {}, "", "Range: {}", hands=name, weighs=True),
        players_control(square, preferred=2),
        Control("measure", "Measure", _LABELS, caption="{}"),
        COLOUR_SCALE,
    ]
    by_hand = square.groupby(["players", "hand"], sort=False)
    leads = {(*key, rate): _lead(opponents, rate) for key, opponents in by_hand for rate in RATES}
    # A row for each hand, with its rates against all others as text: a third of the size of a row for each pair.
    steps = square[RATES].mul(_STEPS).assign(ways=square["ways"]).astype(int).astype(str)
    rows = steps.groupby([square["players"], square["hand"]], sort=False).agg(" ".join).reset_index()
    notes = Varying(["players"], {(players,): note for players, note in _NOTES.items()})
    chart = Chart(f"{name}-heat-map", "Matchups", _spec(game), rows, notes, height=None, figure_per=["players"])
    lead = "How one hand fares against another when they go to a showdown, over all the suits that the two can have."
    lead += " The stored table also has every pair of opponents." * (3 in {*square["players"]})
    group = Group(controls, [chart], Varying(["players", "hand", "measure"], leads))
    names = {name: hand_names(game, hand_classes(game).names.tolist())}
    return Section(name, f"{game.title}: matchups", lead, [group], EXACT_SAMPLE, names, subject=game.title)


def _lead(opponents: pd.DataFrame, rate: str) -> str:
    hand, players, rates = opponents["hand"].iloc[0], opponents["players"].iloc[0], opponents[rate].to_numpy()
    lowest, highest = (
        f"{percent(rates[place])} against {opponents['opponent'].iloc[place]}"
        for place in (rates.argmin(), rates.argmax())
    )
    setting = "Heads-up" if players == 2 else "With a random third hand"
    return f"{setting}, the {_IN_WORDS[rate].format(hand)} runs from {lowest} to {highest}."


def _spec(game: Game) -> Spec:
    side = game.deck_ranks
    transform = [
        {"filter": "datum.hand == hand"},
        *({"calculate": f"split(datum.{rate}, ' ')", "as": rate} for rate in (*RATES, "ways")),
        {"calculate": f"split('{' '.join(hand_classes(game).names)}', ' ')", "as": "opponent"},
        {"calculate": f"sequence({side * side})", "as": "place"},
        {"flatten": ["place", "opponent", "ways", *RATES]},
        *({"calculate": f"(toNumber(datum.{rate}) + 0.5) / {_STEPS}", "as": rate} for rate in RATES),
        {"calculate": f"floor(datum.place / {side})", "as": "row"},
        {"calculate": f"datum.place % {side}", "as": "column"},
        {"calculate": "against ? against[datum.place] * datum.ways : 1", "as": "weight"},
        {"calculate": "100 * datum[measure]", "as": "shade"},
        {"calculate": "format(datum.shade, datum.shade < 9.995 ? '.2f' : '.1f')", "as": "label"},
    ]
    encoding = grid_axes([*range(side)], [*range(side)]) | {"tooltip": _TOOLTIP}
    colour = scaled_colour({"signal": f"{_LABELS}[measure] + ', %'"})
    veil = {"transform": [{"filter": "!datum.weight"}], "mark": {"type": "rect", "color": PAPER, "opacity": 0.75}}
    grid = {"encoding": encoding, "layer": [*heat_layers(colour, "opponent"), veil]}
    return {"transform": transform, "layer": [grid, _against_range()]}


def _against_range() -> Spec:
    """A line above the grid. Each opposing class counts by its weight and by the ways to deal it beside the hand."""
    sums = [{"op": "sum", "field": field, "as": field} for field in ("weight", *RATES)]
    said = "hand + ' against the range: ' + format(datum[measure], '.2%') + ' ' + lower(" + str(_LABELS) + "[measure])"
    return {
        "transform": [
            {"filter": "against && datum.weight"},
            *({"calculate": f"datum.{rate} * datum.weight", "as": rate} for rate in RATES),
            {"aggregate": sums, "groupby": ["hand"]},
            *({"calculate": f"datum.{rate} / datum.weight", "as": rate} for rate in RATES),
            {"calculate": "'the range'", "as": "opponent"},
            {"calculate": said, "as": "said"},
        ],
        "mark": {"type": "text", "x": 0, "y": -14, "align": "left", "fontSize": 16, "fontWeight": "bold"},
        "encoding": {"text": category("said"), "tooltip": _TOOLTIP},
    }
