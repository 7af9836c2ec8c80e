"""`dealsim show`: a view in the terminal."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
from rich.console import Console
from rich.text import Text

from pipeline.poker.tables.hand_classes import hand_classes
from pipeline.report.model import Grid, Group, Listing, PageOnly, Section, View, text_at
from pipeline.report.picker import Picker
from pipeline.report.terminal.console import legible, open_console, print_heading, print_note, print_table
from pipeline.store.results import Results

_WIDE_CELL = 9  # a hand and its value side by side
# Blue, pale, orange: told apart by colour-blind readers too, and light enough for black text.
_COLOURS = np.array([(84, 150, 208), (244, 244, 238), (238, 134, 52)])


def print_view(view: View, results: Results, picker: Picker) -> None:
    """Print the view of these results, but nothing until every file has passed its check."""
    console = open_console()
    with console.capture() as printed:
        for part in view:
            if isinstance(part, PageOnly):
                _print_stand_ins(console, picker, part)
            else:
                _print_section(console, picker, part)
    picker.require_followed()
    results.verify()
    console.file.write(printed.get())


def _print_section(console: Console, picker: Picker, section: Section) -> None:
    for group in section.groups:
        if isinstance(group, PageOnly):
            _print_stand_ins(console, picker, group)
            continue
        for item in group.items:
            if isinstance(item, PageOnly):
                _print_stand_ins(console, picker, item)
            elif isinstance(item, Listing) and len(item.rows):
                _print_each_setting(console, picker, section, group, item)
    print_note(console, section.lead)


def _print_each_setting(console: Console, picker: Picker, section: Section, group: Group, listing: Listing) -> None:
    """A listing once for each setting of its controls, with its note after the last."""
    rows = listing.rows
    for control in group.followed_by(listing):
        rows = rows[rows[control.name] == control.value] if control.is_page_only else rows
    parts = list(rows.groupby(list(listing.by), sort=False)) if listing.by else [((), rows)]
    for number, (values, part) in enumerate(parts, 1):
        settings = dict(zip(listing.by, values, strict=True))
        note = text_at(listing.note, settings) if number == len(parts) else ""
        caption = section.caption_at(group, listing, settings).replace(" · ", ", ")
        _print_listing(console, picker.excerpt(replace(listing, rows=part, note=note)), caption)


def _print_stand_ins(console: Console, picker: Picker, parts: PageOnly[Any]) -> None:
    for stand_in in parts.stand_ins(picker):
        if isinstance(stand_in, Listing):
            _print_listing(console, stand_in)
        elif isinstance(stand_in, Grid):
            _print_grid(console, stand_in)
        elif stand_in:
            print_note(console, stand_in)


def _print_listing(console: Console, listing: Listing, caption: str = "") -> None:
    print_heading(console, listing.title)
    if caption:
        console.print(legible(caption))
    heads = [column.head for column in listing.columns]
    word_columns = [place for place, column in enumerate(listing.columns) if column.is_words]
    print_table(console, heads, (list(map(str, row)) for row in listing.cells()), word_columns, listing.gap_after)
    print_note(console, text_at(listing.note, {}))


def _print_grid(console: Console, grid: Grid) -> None:
    print_heading(console, grid.title)
    players, side, names = grid.players, grid.game.deck_ranks, hand_classes(grid.game).names
    equities = grid.equities.reindex(names).to_numpy()
    scale = [min(np.nanmin(equities), 1 / players - 1e-9), 1 / players, max(np.nanmax(equities), 1 / players + 1e-9)]
    wide = console.width >= side * _WIDE_CELL and sys.stdout.isatty()
    for row in range(side):
        upper, lower = Text(), Text()
        for place in range(row * side, (row + 1) * side):
            dealt = not np.isnan(equities[place])
            value = f"{100 * equities[place]:.{0 if equities[place] > 0.9995 else 1}f}" if dealt else "-"
            colour = ",".join(str(int(np.interp(equities[place], scale, band))) for band in _COLOURS.T) if dealt else ""
            style = f"#000000 on rgb({colour})" if dealt else ""
            upper.append(f"{names[place]:<3} {value:>4} " if wide else f" {names[place]:<5}", style)
            lower.append(f" {value:<5}", style)
        console.print(upper if wide else upper + "\n" + lower, no_wrap=True)
    print_note(console, f"Suited hands are above the diagonal. A fair share is {100 / players:.1f}%.\n{grid.note}")
