"""An output while it is being written: who may write, what is staged, and the switch to the new results.

New files are staged under `_work` until all are there. The commit first lists the old and the new files in
a journal, so that whenever it is cut short the next run knows which files are dealsim's to remove.
"""

import json
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import pyarrow as pa

from pipeline.errors import InputError
from pipeline.messages import tell
from pipeline.store.checkpoints import CHECKPOINTS
from pipeline.store.folder import PARTIAL, RANDOM_NAME, WORK, Folder, StorageError
from pipeline.store.lease import Lease
from pipeline.store.manifest import (
    DATA_FILE,
    FORMAT_VERSION,
    MANIFEST,
    REPORT,
    FileEntry,
    Manifest,
    checksum,
    damage,
    is_report,
    read_manifest,
    to_json,
    without_infinities,
)
from pipeline.store.parts import parquet_parts
from pipeline.study import Cell

JOURNAL = f"{WORK}/dealsim-run.json"
STAGED = f"{WORK}/staged"
_OWN_NAMES = {CHECKPOINTS: r"[0-9a-f]{16}/[\w-]+/\d+-\d+\.ckpt", STAGED: rf"{RANDOM_NAME}-\d+", PARTIAL: RANDOM_NAME}


class Intent(NamedTuple):
    """What a run means to write."""

    job: dict[str, Any]
    code: str
    tables: dict[str, pa.Schema]
    overwrite: bool


class Journal(TypedDict):
    run_id: str
    job: dict[str, Any]
    code: str
    files: list[str]  # data files outside `_work` that dealsim wrote, or is about to


class Draft:
    def __init__(self, folder: Folder, intent: Intent, lease: Lease) -> None:
        self.folder, self._intent, self._lease = folder, intent, lease
        self._run_id = uuid.uuid4().hex
        self._staged: dict[str, tuple[str, FileEntry]] = {}  # by final name

    def begin(self) -> None:
        """Mark the folder as holding an unfinished run, and clear out what this run cannot resume."""
        self._lease.confirm()
        journal, manifest = _read_journal(self.folder), read_manifest(self.folder)
        committed = journal and manifest and journal["run_id"] == manifest["run_id"]
        if journal and (committed or _difference(journal, self._intent)):
            _delete_below(self.folder, CHECKPOINTS)
        _delete_below(self.folder, STAGED)
        owned = _owned_files(manifest, journal)
        for name in (name for table in self._intent.tables for name in self.folder.list(table) if name not in owned):
            tell(f"Warning: {name} is not dealsim's. Other tools will read it as part of that table; move it away.")
        self._write_journal(owned)

    def stage(self, table: str, cell: Cell | None, pieces: Iterable[pa.Table]) -> None:
        place = f"{table}/game={cell.game}/players={cell.players}" if cell else table
        parts: list[tuple[str, FileEntry]] = []
        for data, rows in parquet_parts(pieces, self._intent.tables[table]):
            name = f"{STAGED}/{self._run_id}-{len(self._staged) + len(parts)}"
            self.folder.write(name, data)
            parts.append((name, FileEntry(rows=rows, bytes=len(data), sha256=checksum(data))))
        width = len(str(len(parts) - 1))  # readers take files in the order of their names
        for number, part in enumerate(parts):
            self._staged[f"{place}/part-{number:0{width}d}.parquet"] = part

    def commit(self, versions: dict[str, str], timings: dict[str, Any]) -> None:
        self._lease.confirm()
        old_files = _owned_files(read_manifest(self.folder), _read_journal(self.folder))
        _refuse_foreign_parts(self.folder, self._intent, old_files)
        self._write_journal(old_files | self._staged.keys())
        self.folder.delete(MANIFEST)
        if self.folder.is_file(REPORT) and is_report(self.folder.read(REPORT) or b""):
            self.folder.delete(REPORT)  # it shows the old results
        for name in sorted(old_files):
            self._lease.confirm()
            self.folder.delete(name)
        for name, (staged_name, _) in self._staged.items():
            self._lease.confirm()
            self.folder.move(staged_name, name)
        for table in {name.partition("/")[0] for name in old_files}:
            self.folder.prune(table)
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            run_id=self._run_id,
            job=self._intent.job,
            code=self._intent.code,
            versions=versions,
            timings=timings,
            files={name: entry for name, (_, entry) in self._staged.items()},
        )
        self._lease.confirm()
        self.folder.write(MANIFEST, to_json(manifest))
        _discard_work(self.folder)

    def _write_journal(self, files: set[str]) -> None:
        journal = Journal(run_id=self._run_id, job=self._intent.job, code=self._intent.code, files=sorted(files))
        self.folder.write(JOURNAL, to_json(journal))


@contextmanager
def open_draft(folder: Folder, intent: Intent) -> Iterator[Draft | None]:
    """Hold the folder for a run. None means that it already has these results, and the user was told so."""
    try:
        if folder.is_file():
            raise InputError(f"the output {folder.label} is a file. Give a folder.")
        # Finished results may be read-only, so they are recognised without writing anything.
        if not folder.exists(JOURNAL) and _is_finished(folder, intent, quiet_if_not=True):
            yield None
            return
    except StorageError as error:
        raise InputError(str(error)) from None
    with _leased(folder) as lease:
        if _is_finished(folder, intent):
            journal, manifest = _read_journal(folder), read_manifest(folder)
            if journal and manifest and journal["run_id"] == manifest["run_id"]:
                _discard_work(folder)  # the run was cut short just after its commit
            yield None
        else:
            yield Draft(folder, intent, lease)


def is_unfinished(folder: Folder, manifest: Manifest | None) -> bool:
    """Whether a run has begun here and not yet written its manifest."""
    if not folder.exists(JOURNAL):
        return False
    journal = _read_journal(folder)
    return not (journal and manifest and journal["run_id"] == manifest["run_id"])


@contextmanager
def _leased(folder: Folder) -> Iterator[Lease]:
    root = Path(folder.root)
    new_folders = [path for path in (root, *root.parents) if folder.is_local and not path.exists()]
    lease = Lease(folder)
    try:
        try:
            lease.acquire()
        except StorageError as error:
            raise InputError(str(error)) from None
        try:
            yield lease
        finally:
            lease.release()
    finally:
        with suppress(StorageError, OSError):
            folder.prune(WORK)
            for path in new_folders:
                path.rmdir()  # only if nothing was written


def _is_finished(folder: Folder, intent: Intent, quiet_if_not: bool = False) -> bool:
    """Raises if the run would destroy anything that the user has not given up."""
    manifest, journal = read_manifest(folder), _read_journal(folder)
    mend = "Use another --output, or --overwrite to replace"
    if manifest and not intent.overwrite:
        difference = _difference(manifest, intent)
        damaged = (name for name, entry in manifest["files"].items() if damage(folder.read(name), entry))
        same_job = manifest["job"] == without_infinities(intent.job)
        if same_job and (first_damaged := next(damaged, None)) is None:
            older = " Another version of dealsim made them; --overwrite recomputes them." if difference else ""
            tell(f"Nothing to do: {folder.label} already holds the finished results of this job.{older}")
            return True
        if difference:
            raise InputError(f"{folder.label} holds the results of {difference}. {mend} them.")
        if not quiet_if_not:
            tell(f"{first_damaged} is damaged or missing, so the job runs again.")
    if journal and not intent.overwrite and (difference := _difference(journal, intent)):
        raise InputError(f"{folder.label} holds an unfinished run of {difference}. {mend} it.")
    _refuse_foreign_parts(folder, intent, _owned_files(manifest, journal))
    return False


def _difference(stored: Manifest | Journal, intent: Intent) -> str:
    job = without_infinities(intent.job)
    if stored["job"] != job:
        keys = [key for key in {**stored["job"], **job} if stored["job"].get(key) != job.get(key)]
        return f"another job (it differs in: {', '.join(keys)})"
    return "" if stored["code"] == intent.code else "this job made by another version of dealsim"


def _refuse_foreign_parts(folder: Folder, intent: Intent, owned: set[str]) -> None:
    for table in intent.tables:
        if folder.is_file(table):
            raise InputError(f"a file named {table} is in the way in {folder.label}. Move it, or use another --output.")
        for name in folder.list(table):
            if DATA_FILE.fullmatch(name) and name not in owned:
                raise InputError(
                    f"{folder.label} holds {name}, which no manifest there lists. dealsim removes only files "
                    "that it knows it wrote: move that table away, or use another --output."
                )


def _owned_files(manifest: Manifest | None, journal: Journal | None) -> set[str]:
    return {*(manifest["files"] if manifest else ()), *(journal["files"] if journal else ())}


def _read_journal(folder: Folder) -> Journal | None:
    """A damaged journal counts as none. Checkpoints carry their own fingerprint, so they stay safe to use."""
    try:
        journal = json.loads(folder.read(JOURNAL) or b"")
        whole = journal.keys() >= Journal.__required_keys__ and all(map(DATA_FILE.fullmatch, journal["files"]))
    except (ValueError, TypeError, AttributeError):
        return None
    return journal if whole else None


def _discard_work(folder: Folder) -> None:
    for below in _OWN_NAMES:
        _delete_below(folder, below)
    folder.delete(JOURNAL)


def _delete_below(folder: Folder, below: str) -> None:
    for name in folder.list(below, _OWN_NAMES[below]):
        folder.delete(name)
