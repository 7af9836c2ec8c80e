"""`dealsim report`: one HTML file with a section for each kind of result, and everything it needs inside."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pipeline.errors import InputError
from pipeline.poker.tables.hand_classes import has_grid
from pipeline.report.agreement import z_scores
from pipeline.report.hand_tables import HAND_TABLES, hand_cells
from pipeline.report.html.agreement import agreement_section
from pipeline.report.html.audit import audit_section
from pipeline.report.html.bankroll import bankroll_section
from pipeline.report.html.detection import detection_section
from pipeline.report.html.edge import edge_section
from pipeline.report.html.figures import draw_figures
from pipeline.report.html.hand_grid import grid_section
from pipeline.report.html.hand_list import list_section
from pipeline.report.html.histories import histories_section
from pipeline.report.html.matchups import matchup_sections
from pipeline.report.html.model import Section
from pipeline.report.html.page import render_page
from pipeline.report.html.prices import prices_section
from pipeline.store.manifest import REPORT, is_report
from pipeline.store.results import Results
from pipeline.support.messages import counted, tell
from pipeline.support.text_files import is_uri, typed_path

_BY_TABLE = {
    "edge_summary": edge_section,
    "bankroll_summary": bankroll_section,
    "detection_summary": detection_section,
    "audit_accounts": audit_section,
    "spot_equities": prices_section,
    "history_hands": histories_section,
}


def write_report(results: Results, to: str | None, figures: str | None) -> Path:
    folder = None if figures is None else _local_path(figures, "--figures")
    try:
        path = _report_path(results, to)
    except OSError as error:
        raise InputError(f"cannot use {error.filename}: {error.strerror}. Choose another file with --to.") from None
    sections = list(_sections(results))
    results.verify()
    _write(path, render_page(sections, results.manifest).encode())
    if folder:
        count = 0
        for name, content in draw_figures(sections):
            _write(folder / name, content)
            count += 1
        tell(f"Wrote {counted(count // 2, 'figure')} as PNG and SVG to {folder}.")
    return path


def _sections(results: Results) -> Iterator[Section]:
    for table in HAND_TABLES:
        for game, cells in groupby(hand_cells(results, table), lambda cell: cell.game):
            yield (grid_section if has_grid(game) else list_section)(game, cells)
    yield from (agreement_section(game, scores) for game, scores in z_scores(results))
    yield from matchup_sections(results)
    yield from (section(results) for table, section in _BY_TABLE.items() if table in results.tables)


def _report_path(results: Results, to: str | None) -> Path:
    """A report replaces only an earlier report, or an HTML file that the user named."""
    path = _local_path(to, "--to") if to else Path(results.folder.root if results.folder.is_local else ".").absolute()
    is_named = bool(to) and not path.is_dir() and not str(to).endswith("/")
    path = path if is_named else path / REPORT
    if path.suffix.lower() in (".pdf", ".png", ".svg", ".csv"):
        tell(
            f"Warning: a report is HTML, so {path.name} may not open. Name it .html. A browser prints it to PDF, "
            "--figures DIR saves its charts, and `show --csv` prints a table."
        )
    if path.is_file() and not (is_named and path.suffix.lower() in (".html", ".htm")):
        with path.open("rb") as file:
            start = file.read(1000)
        if start and not is_report(start):
            raise InputError(f"{path} exists and is no dealsim report. Choose another file with --to.")
    return path


def _local_path(text: str, option: str) -> Path:
    if is_uri(text):
        raise InputError(f"{option} must be on this machine. Give a path, not a URI.")
    return typed_path(text).absolute()


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror}. Choose another place with --to or --figures."
        ) from None
