"""Sections become one page of HTML."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import tomli_w
from markupsafe import Markup

from pipeline.report.html.model import Chart, Section
from pipeline.report.html.style import CONFIG
from pipeline.report.html.vega import vega_script
from pipeline.store.manifest import REPORT_MARK, Manifest

_ASSETS = Path(__file__).parent / "assets"
_DECIMALS = 8


def render_page(sections: Sequence[Section], manifest: Manifest) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["script_json"] = _script_json
    templates.tests["chart"] = lambda item: isinstance(item, Chart)
    return templates.get_template("page.html.j2").render(
        sections=sections,
        manifest=manifest,
        job=tomli_w.dumps(manifest["job"]),
        config=CONFIG,
        generator=Markup(REPORT_MARK),
        style=Markup((_ASSETS / "page.css").read_text("utf-8")),
        scripts=[Markup(vega_script()), Markup((_ASSETS / "page.js").read_text("utf-8"))],
    )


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
