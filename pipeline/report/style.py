"""The look and the pieces that all charts share."""

import math
import re
from collections.abc import Iterable
from typing import Any

from pipeline.report.model import Spec

# Okabe and Ito's colours, which colour-blind readers can tell apart, and a brown for an eighth line.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c6d31"]
# For further lines: hues a golden angle apart, in turn darker and lighter, but legible on white and in the dark.
_FURTHER_COLOURS = [f"hsl({(275 + 137.5 * line) % 360:g}, 70%, {(55, 38)[line % 2]}%)" for line in range(24)]
SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross"]
INK, FAINT, RULE, GRID, PAPER = "#1d232a", "#5b6570", "#b5bcc4", "#e9ecef", "#ffffff"
# On a dark screen the style sheet swaps these colours wherever a chart has them. Print and saved figures stay light.
IN_THE_DARK = {
    INK: "#e6e9ec",
    "black": "#e6e9ec",  # Vega's own default
    FAINT: "#a6afb9",
    RULE: "#5d6670",
    GRID: "#2b3138",
    PAPER: "#15181c",
    COLOURS[0]: "#2f8fe0",
    COLOURS[1]: "#f07526",
    COLOURS[5]: "#9adcf7",
    COLOURS[6]: "#dddddd",
    COLOURS[7]: "#b08d4a",
}
NAME_LETTERS, LINE_HEIGHT = 22, 13  # of a wrapped name: letters a line, and pixels
PERCENT_AXIS = {"format": ".2~%"}

CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": PAPER,
    "mark": {"color": COLOURS[0]},
    "rule": {"color": INK},
    "text": {"color": INK},
    "view": {"stroke": None},
    "range": {"category": [*COLOURS, *_FURTHER_COLOURS], "symbol": SHAPES},
    "title": {"anchor": "start", "color": INK, "fontSize": 15, "subtitleColor": FAINT, "offset": 12},
    "axis": {
        "labelFontSize": 11,
        "labelLimit": 0,  # never cut a name
        "labelColor": FAINT,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleColor": FAINT,
        "gridColor": GRID,
        "domainColor": RULE,
        "tickColor": RULE,
    },
    "legend": {
        "orient": "top",
        "layout": {"top": {"margin": 24}},
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "labelColor": INK,
        "titleColor": INK,
        "labelLimit": 0,
        "titleLimit": 0,
    },
    "header": {"labelFontSize": 12, "labelFontWeight": "bold", "labelColor": INK, "titleColor": INK, "labelLimit": 0},
}


def number(field: str, title: str | None = None, **settings: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **settings}


def category(field: str, title: str | None = None, **settings: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": title, **settings}


def _line_pattern(letters: int) -> str:
    """A regular expression for one line of wrapped text: up to a space, or else to the middle of a long word."""
    return f"(.{{1,{letters}}})(?: +|$)|(.{{{letters}}})"


def wrapped(text: str, letters: int) -> str:
    """From one Vega expression for some text, another for its lines."""
    return rf"split(trim(replace({text}, regexp('{_line_pattern(letters)}', 'gmu'), '$1$2\n')), regexp('\n+'))"


def whole_names(letters: int = NAME_LETTERS) -> Spec:
    """Settings for a legend or a facet's header, which wrap long names."""
    return {"labelExpr": wrapped("datum.label", letters)}


def names_axis(letters: int = NAME_LETTERS) -> Spec:
    """An upright axis of wrapped names. Each needs a band of `name_height`."""
    raised = f"(1 - length({wrapped('datum.label', letters)})) * {LINE_HEIGHT / 2}"
    plain = {"ticks": False, "domain": False, "labelPadding": 8, "labelLineHeight": LINE_HEIGHT}
    return whole_names(letters) | plain | {"labelOffset": {"expr": raised}}


def name_height(names: Iterable[str], letters: int = NAME_LETTERS) -> int:
    """Pixels for the name of most lines, with room around it."""
    return LINE_HEIGHT * max(len(re.findall(_line_pattern(letters), name)) for name in names) + 16


def players_axis(players: Iterable[int]) -> Spec:
    """To scale: the table sizes that lie between these get empty bands."""
    sizes = sorted(set(map(int, players)))
    step = math.gcd(*(size - sizes[0] for size in sizes)) or 1
    scale = {"domain": list(range(sizes[0], sizes[-1] + 1, step))}
    axis = {"values": sizes, "labelAngle": 0, "labelOverlap": True}
    return {"field": "players", "type": "ordinal", "title": "Players", "scale": scale, "axis": axis}


def marker(axis: str, value: float, label: str) -> list[Spec]:
    """Layers for a labelled line across the chart."""
    place = {"data": {"values": [{"at": value}]}, "encoding": {axis: {"field": "at", "type": "quantitative"}}}
    beside = {"x": "width", "align": "right", "dy": -7} if axis == "y" else {"y": 0, "align": "left", "dx": 3, "dy": -7}
    return [
        {**place, "mark": {"type": "rule", "color": INK, "strokeDash": [2, 3]}},
        {**place, "mark": {"type": "text", "text": label, "color": INK, "fontSize": 11, **beside}},
    ]


def heat_layers(colour: Spec, name: str = "") -> list[Spec]:
    """Cells coloured by `shade`. Each has its `label`, under any field `name`, in black or white as reads best."""
    labels = [(name, -0.17, "bold"), ("label", 0.2, "normal")] if name else [("label", 0, "bold")]  # offsets in cells
    size = "min(max(bandwidth('x') * 0.29, 8.5), 14)"
    ink = "luminance(scale('color', datum.shade)) > 0.179 ? '#000' : '#fff'"
    cells = {"mark": {"type": "rect", "stroke": PAPER, "strokeWidth": 1}, "encoding": {"color": colour}}
    texts = [
        {
            "mark": {
                "type": "text",
                "fontSize": {"expr": size},
                "fontWeight": weight,
                "dy": {"expr": f"bandwidth('y') * {offset}"},
                "color": {"expr": ink},
            },
            "encoding": {"text": category(field)},
        }
        for field, offset, weight in labels
    ]
    return [cells, *texts]


def heat_colour(title: Any, **scale: Any) -> Spec:
    legend = {
        "orient": "bottom",
        "type": "gradient",
        "gradientLength": {"expr": "min(width, 320)"},
        "format": "~r",
        "tickCount": 5,
        # Left to itself, a log scale labels only the first few steps of each power of ten.
        "labelExpr": "format(datum.value, '~r')",
        "labelOverlap": "greedy",
        "labelSeparation": 6,
    }
    return number("shade", scale={"scheme": "viridis", "interpolate": "rgb", **scale}, legend=legend | {"title": title})
