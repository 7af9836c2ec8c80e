"""`dealsim report`: a view as one HTML file, with everything that it needs inside."""

import os
from pathlib import Path

from pipeline.errors import InputError
from pipeline.report.html.figures import draw_figures
from pipeline.report.html.page import render_page
from pipeline.report.model import Section, View, made_for_page
from pipeline.store.manifest import REPORT, is_report
from pipeline.store.results import Results
from pipeline.support.messages import counted, tell
from pipeline.support.text_files import is_uri, typed_path


def write_report(view: View, results: Results, to: str | None, figures: str | None, file: str = REPORT) -> Path:
    """Write the page, and any figures. `file` is the name of the page, unless `to` gives one."""
    folder = None if figures is None else _local_path(figures, "--figures")
    try:
        path = _report_path(results, to, file)
    except OSError as error:
        raise InputError(f"cannot use {error.filename}: {error.strerror}. Choose another file with --to.") from None
    sections: list[Section] = made_for_page(view)
    results.verify()
    output = results.folder.label if file == REPORT else ""  # any other page is for those who lack the output
    _write(path, render_page(sections, results, output).encode())
    if folder:
        count = 0
        for name, content in draw_figures(sections):
            _write(folder / name, content)
            count += 1
        tell(f"Wrote {counted(count // 2, 'figure')} as PNG and SVG to {folder}.")
    return path


def _report_path(results: Results, to: str | None, file: str) -> Path:
    """A report replaces only an earlier report, or an HTML file that the user named."""
    path = _local_path(to, "--to") if to else Path(results.folder.root if results.folder.is_local else ".").absolute()
    is_named = bool(to) and not path.is_dir() and not str(to).endswith(("/", os.sep))
    path = path if is_named else path / file
    if path.suffix.lower() in (".pdf", ".png", ".svg", ".csv"):
        tell(
            f"Warning: a report is HTML, so {path.name} may not open. Name it .html. A browser prints it to PDF, "
            "--figures DIR saves its charts, and `show --csv` prints a table."
        )
    if path.is_file() and not (is_named and path.suffix.lower() in (".html", ".htm")):
        with path.open("rb") as existing:
            start = existing.read(1000)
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
