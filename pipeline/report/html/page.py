"""Sections become one page of HTML."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import tomli_w
from markupsafe import Markup

from pipeline.report.html.figures import SAVED
from pipeline.report.html.vega import vega_script
from pipeline.report.model import Chart, Control, Group, Item, Link, Listing, Section, Text, Varying
from pipeline.report.page_size import LIST_BYTES, largest_share
from pipeline.report.style import CONFIG, IN_THE_DARK
from pipeline.store.manifest import REPORT_MARK
from pipeline.store.results import Results
from pipeline.support.messages import counted

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ["data.js", "tables.js", "charts.js", "ranges.js", "hand_list.js", "page.js"]
_DECIMALS = 8
_MEASURED_ROWS = 200


def render_page(sections: Sequence[Section], results: Results, output: str) -> str:
    """`output` is for the commands that print what the page lacks. If it is empty, the page names no stored table."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"script_json": _script_json, "key": _key}
    items = [item for section in sections for group in section.page_groups for item in group.page_items]
    chart_rows = {item.name: _script_json(item.rows) for item in items if isinstance(item, Chart)}
    searched_data = partial(_searched_data, _most_bytes(items, sum(map(len, chart_rows.values()))))
    templates.globals |= {"group_data": _group_data, "panels_of": _panels_of, "searched_data": searched_data}
    for kind in (Chart, Listing, Link):
        templates.tests[kind.__name__.lower()] = lambda value, kind=kind: isinstance(value, kind)
    return templates.get_template("page.html.j2").render(
        sections=sections,
        chart_rows=chart_rows,
        manifest=results.manifest,
        job=tomli_w.dumps(results.manifest["job"]),
        tables={table: counted(results.row_count(table), "row") for table in results.tables if output},
        look={"config": CONFIG, "saved": SAVED, "show": shlex.join(["dealsim", "show", output or "OUTPUT"])},
        in_the_dark=IN_THE_DARK,
        generator=Markup(REPORT_MARK),
        style=Markup((_ASSETS / "page.css").read_text("utf-8")),
        scripts=[Markup(vega_script()), *(Markup((_ASSETS / name).read_text("utf-8")) for name in _SCRIPTS)],
    )


def _key(values: Sequence[Any]) -> str:
    """Some controls' values, as the page's script joins them."""
    return " ".join(map(str, values))


def _panels_of(listing: Listing) -> dict[tuple[Any, ...], list[Sequence[str | Link]]]:
    """The cells of its rows, by the setting of the controls that shows them."""
    panels: dict[tuple[Any, ...], list[Sequence[str | Link]]] = {}
    for values, cells in zip(listing.rows[list(listing.by)].to_numpy(object), listing.cells(), strict=True):
        panels.setdefault(tuple(values), []).append(cells)
    return panels


def _most_bytes(items: Sequence[Item], chart_bytes: int) -> float:
    """The most that any one listing may take. Charts are served first, but leave listings a quarter of the room."""
    sizes = (len(item.rows) * _row_bytes(item) for item in items if isinstance(item, Listing) and item.table)
    return largest_share(sizes, max(LIST_BYTES - chart_bytes, LIST_BYTES / 4))


def _row_bytes(listing: Listing) -> float:
    some = replace(listing, rows=listing.rows.iloc[:: len(listing.rows) // _MEASURED_ROWS + 1])
    return len(json.dumps(list(some.cells()), separators=(",", ":"))) / len(some.rows)


def _searched_data(most_bytes: float, listing: Listing) -> tuple[dict[str, Any], pd.DataFrame]:
    """The settings and the rows that `listing` of tables.js reads. It is cut only if a stored table has the rest."""
    whole = {"total": listing.total or len(listing.rows), "table": listing.table}
    rows = listing.rows.iloc[: int(min(most_bytes / _row_bytes(listing), len(listing.rows))) if listing.table else None]
    cells = {column.head: column.cells(rows) for column in listing.columns}
    links = {
        head: [cell.anchor if isinstance(cell, Link) else "" for cell in column]
        for head, column in cells.items()
        if any(isinstance(cell, Link) for cell in column)
    }
    texts = pd.DataFrame({head: list(map(str, column)) for head, column in cells.items()})
    return {"heads": list(cells), "searched": listing.searched, "links": links} | whole, texts


def _group_data(section: Section, group: Group) -> dict[str, Any]:
    """The words that follow a group's controls, in the forms that `textAt` of page.js reads."""

    def text(part: Text | Control) -> Any:
        if isinstance(part, Control):
            return {"control": part.name, "caption": part.caption}
        if isinstance(part, Varying):
            texts = {_key(key): words for key, words in part.texts.items()}
            return {"by": list(part.by), "texts": texts, "otherwise": part.otherwise}
        return part

    def words(item: Item) -> dict[str, Any]:
        return {"caption": [text(part) for part in section.caption(group, item)], "note": text(item.note)}

    return {"lead": text(group.lead), "items": [words(item) for item in group.page_items]}


def _script_json(value: Any) -> Markup:
    """JSON that no text in it can break out of. A DataFrame goes column by column, which is far shorter."""
    if isinstance(value, pd.DataFrame):
        columns = (
            f"{json.dumps(name)}:{column.to_json(orient='values', double_precision=_DECIMALS)}"
            for name, column in value.items()
        )
        text = "{" + ",".join(columns) + "}"
    else:
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))
