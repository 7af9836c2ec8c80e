"""The files under a user's paths, patterns and URIs. Each is either found, or named with the reason why not."""

import io
import json
import os
import re
import shutil
import sys
import tempfile
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch, fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pyarrow import fs

from pipeline.errors import DealsimError, InputError
from pipeline.store.checkpoints import SUMS
from pipeline.store.folder import WORK, Folder
from pipeline.store.journal import owned_files, read_journal
from pipeline.store.manifest import MANIFEST, REPORT, damage, read_manifest
from pipeline.support.messages import redact, tell
from pipeline.support.text_files import backslash_mend, is_uri, typed_path

SHIPPED = "DEALSIM_SHIPPED"  # in a submitted job's environment: the folder with copies of its local files
SHIPPED_LIST = "files.json"
# What such names start with. Excel keeps a file ~$NAME beside a workbook that is open.
HIDDEN_IN_TABLES, HIDDEN_IN_HISTORIES = (".", "_", "~$"), (".", "__MACOSX")

_LISTED_NAMES = 100  # for each reason
_WILDCARD = re.compile(r"[*?\[]")
_SETTLED_SECONDS = 2  # a store's times are whole seconds, so a file that is younger may change unseen
# Tables whose files keep the rows that were deleted or replaced, by what their folder holds.
VERSIONED = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json*": "Iceberg"}


class File(NamedTuple):
    label: str  # its path as the user would write it, with forward slashes and without credentials
    open: Callable[[], IO[bytes]]  # for reading, with seeking
    stamp: list[int | str] | None = None  # changes whenever its content does. None if that cannot be told
    within: str = ""  # its path below the folder that was given; "" if it was given itself
    is_result: bool = False  # a file of the table that was asked for in an output of dealsim's


class PassedOver:
    """Gathers what is not read, for a line on each reason."""

    def __init__(self) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)

    def add(self, label: str, reason: str) -> None:
        self._names[reason].append(label)

    def tell(self) -> None:
        for reason, names in self._names.items():
            more = f", and {len(names) - _LISTED_NAMES:,} more" * (len(names) > _LISTED_NAMES)
            tell(f"Not read ({reason}): {', '.join(names[:_LISTED_NAMES])}{more}")


class _LocalPlace(NamedTuple):
    """A file or a folder."""

    path: Path

    @property
    def label(self) -> str:
        return self.path.as_posix().encode(errors="replace").decode()

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def identity(self) -> str:
        return os.path.realpath(self.path).replace(os.sep, "/")

    def exists(self) -> bool:
        return os.path.exists(self.path)  # noqa: PTH110 (Path.exists raises on a bad name)

    def matches(self, pattern: str) -> bool:
        return fnmatch(self.name, pattern)  # on Windows, in any case

    def parent(self) -> "_LocalPlace":
        return _LocalPlace(self.path.parent if self.name not in ("", "..") else Path(self.identity).parent)

    def children(self) -> list["_LocalPlace"] | None:
        """None for a file, and for a folder that cannot be listed: opening that says why."""
        with suppress(OSError):
            return list(map(_LocalPlace, self.path.iterdir()))
        return None

    def folder(self) -> Folder:
        return Folder(self.path)

    def file(self, within: str) -> File:
        if self.path.is_file():
            now = self.path.stat()
            stamp: list[int | str] = [now.st_size, now.st_mtime_ns, now.st_ctime_ns]
            # Windows tells no time of change that a copy cannot keep, so there the file is always read.
            return File(self.label, partial(_opened, self.path), None if sys.platform == "win32" else stamp, within)
        return File(self.label, partial(_refuse_unfinished, self.path) if within else _copy_of(self.path), None, within)


class _RemotePlace(NamedTuple):
    store: Folder  # the folder that was given, or the one above a pattern
    scheme: str
    info: fs.FileInfo

    @property
    def label(self) -> str:
        return f"{self.scheme}://{self.info.path}"

    @property
    def name(self) -> str:
        return self.info.base_name

    @property
    def identity(self) -> str:
        return self.label

    def exists(self) -> bool:
        return bool(self.info.type != fs.FileType.NotFound)

    def matches(self, pattern: str) -> bool:
        return fnmatchcase(self.name, pattern)

    def parent(self) -> "_RemotePlace":
        return self._replace(
            info=fs.FileInfo(self.info.path.rpartition("/")[0] or self.info.path, fs.FileType.Directory)
        )

    def children(self) -> list["_RemotePlace"] | None:
        if self.info.type != fs.FileType.Directory:
            return None
        return [self._replace(info=info) for info in self.store.entries(self.info.path)]

    def folder(self) -> Folder:
        return self.store.at(self.info.path, self.label)

    def file(self, within: str) -> File:
        changed = self.info.mtime_ns or time.time_ns()
        stamp = [self.info.size, changed] if time.time() - changed / 1e9 > _SETTLED_SECONDS else None
        return File(self.label, partial(self.store.files.open_input_file, self.info.path), stamp, within)


_Place = _LocalPlace | _RemotePlace


class Finder:
    """Finds each file once, in the order given and then by name, with numbers by their value."""

    def __init__(self, passed_over: PassedOver, hiding: tuple[str, ...], results_table: str = "") -> None:
        """Within a folder, a name that starts with one of `hiding` is hidden.

        An output of dealsim's that has `results_table` stands for that table. All other results are passed over.
        """
        self._passed_over, self._hiding, self._results_table = passed_over, hiding, results_table
        self._checked: set[str] = set()
        self._seen: set[str] = set()  # real paths, of folders too
        self.found: list[str] = []  # the files' real paths

    def find(self, location: str) -> Iterator[File]:
        for place, within in _matches(location, self._hiding):
            is_table = place.name == self._results_table and _results_in(place.parent())
            if place.identity in self._seen:
                continue
            if files := self._result_files(place.parent() if is_table else place):
                self._seen.add(place.identity)
                for beside in () if is_table else self._walk(place, within, ()):
                    self._passed_over.add(beside.label, f"beside the table {self._results_table}, which is read")
                yield from files
            else:
                self._seen.add(place.identity)
                if within or place.children() is not None:
                    self._refuse_versioned(place.parent(), with_parents=True)
                yield from self._walk(place, within, ())

    def _walk(self, place: _Place, within: str, results: Collection[str]) -> Iterator[File]:
        if (children := place.children()) is None:
            self.found.append(place.identity)
            yield place.file(within)
            return
        self._refuse_versioned(place, children)
        if any(child.name in (MANIFEST, WORK) for child in children) and (stored := _results_in(place)):
            results = {*results, *(f"{within}/{name}".lstrip("/") for name in stored)}
            if not (self.found and self.found[-1].startswith(f"{place.identity}/{self._results_table}/")):
                self._passed_over.add(place.label, "dealsim's own results in it")
        for child in _in_order(children):
            if (path := f"{within}/{child.name}".lstrip("/")) in results or child.identity in self._seen:
                continue
            if child.name.startswith(self._hiding):
                self._passed_over.add(child.label, "hidden")
            else:
                self._seen.add(child.identity)
                yield from self._walk(child, path, results)

    def _result_files(self, place: _Place) -> list[File]:
        if not self._results_table or not place.exists() or not _results_in(place):
            return []
        folder = place.folder()
        if (manifest := read_manifest(folder)) is None:
            return []

        def checked(name: str) -> IO[bytes]:
            if fault := damage(data := folder.read(name), manifest["files"][name]):
                raise InputError(f"it {fault}. Restore it, or run the same job again.")
            return io.BytesIO(data or b"")

        names = [name for name in manifest["files"] if name.startswith(f"{self._results_table}/")]
        self.found += (f"{place.identity}/{name}" for name in names)
        stamps = ((name, manifest["files"][name]["sha256"]) for name in names)
        return [File(f"{place.label}/{name}", partial(checked, name), [stamp], "", True) for name, stamp in stamps]

    def _refuse_versioned(
        self, place: _Place, children: Sequence[_Place] | None = None, with_parents: bool = False
    ) -> None:
        """A folder such as `day=1` may be part of such a table."""
        if place.identity in self._checked:
            return
        self._checked.add(place.identity)
        children = children or [*(place.children() or ())]
        for mark, kind in VERSIONED.items():
            if any(_below(children, mark.split("/"), ())):
                raise InputError(f"{place.label} is {versioned_cause(kind)}.")
        if with_parents and ("=" in place.name or place.name == "data"):
            self._refuse_versioned(place.parent(), with_parents=True)


def versioned_cause(kind: str) -> str:
    return f"a {kind} table, whose files also hold rows that were deleted. Export its current rows, and give those"


def shipped(study: str, location: str) -> list[File] | None:
    """The files that came along for this location, if any did."""
    if SHIPPED not in os.environ:
        return None
    folder = Path(os.environ[SHIPPED]).absolute()
    if (entries := json.loads((folder / SHIPPED_LIST).read_text()).get(f"{study} {location}")) is None:
        return None
    return [File(label, partial(_opened, folder / name), *rest) for name, label, *rest in entries]


def check_apart(locations: Collection[str], found: Collection[str], output: str, tables: Collection[str]) -> None:
    """Refuse an output that could replace or change an input, by writing `tables`. `found` are a `Finder`'s.

    Otherwise either may lie within the other, since results are told from what stands beside them.
    """
    place = _place(output)
    if any(_place(each).identity == place.identity for each in locations if not _WILDCARD.search(_path_of(each))):
        raise InputError(f"{place.label} is both input and output. Give --output a folder of its own.")
    root, taken = f"{place.identity.rstrip('/')}/", {*_results_in(place), *tables, WORK}
    for file in (file for file in found if file.startswith(root)):
        if not taken.isdisjoint([name := file.removeprefix(root), name.partition("/")[0]]):
            raise InputError(
                f"the input {file} is among what a run in {place.label} replaces. Give --output another folder."
            )


def _matches(location: str, hiding: tuple[str, ...]) -> list[tuple[_Place, str]]:
    """Each with its path below the last folder that has no wildcard."""
    path = _path_of(location)
    wildcard = _WILDCARD.search(path)
    if (not wildcard or not is_uri(location)) and (place := _place(location)).exists():
        return [(place, "")]
    mend = f"Check the path.{backslash_mend(location)}"
    if not wildcard:
        raise InputError(f"the input {redact(location)!r} does not exist. {mend}")
    fixed = path[: path.rfind("/", 0, wildcard.start()) + 1]
    above = _place((fixed or ".") + location[len(path) :])
    if found := list(_below([*(above.children() or ())], path[len(fixed) :].strip("/").split("/"), hiding)):
        return found
    raise InputError(f"the input {redact(location)!r} does not exist, and matches no file. {mend}")


def _below(places: Sequence[_Place], pattern: list[str], hiding: tuple[str, ...]) -> Iterator[tuple[_Place, str]]:
    """`**` stands for any number of folders. As in a shell, a wildcard does not begin a hidden name."""
    first, *rest = pattern
    for place in _in_order(places):
        if place.name.startswith(hiding) and not first.startswith(hiding):
            continue
        deeper = [rest] * (first != "**" and place.matches(first)) + [pattern] * (first == "**" and bool(rest))
        if first == "**":
            yield from _below([place], rest or ["*"], hiding)
        for left in deeper:
            if not left:
                yield place, place.name
            elif not (isinstance(place, _LocalPlace) and first == "**" and place.path.is_symlink()):
                found = _below([*(place.children() or ())], left, hiding)
                yield from ((each, str(PurePosixPath(place.name, path))) for each, path in found)


def _path_of(location: str) -> str:
    """In a URI, a question mark begins the options."""
    return location.partition("?")[0] if is_uri(location) else location.replace(os.sep, "/")


def _place(location: str) -> _Place:
    if not is_uri(location):
        return _LocalPlace(typed_path(location))
    store = Folder(location)
    return (
        _LocalPlace(Path(store.root))
        if store.is_local
        else _RemotePlace(store, location.partition("://")[0], store.info())
    )


def _in_order(places: Collection[_Place]) -> list[_Place]:
    return sorted(
        places, key=lambda place: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), place.name), place.name)
    )


def _results_in(place: _Place) -> set[str]:
    """The files and folders that are dealsim's, if this is an output."""
    with suppress(DealsimError):
        folder = place.folder()
        manifest, journal = read_manifest(folder), read_journal(folder)
        if manifest or journal:
            return {*owned_files(manifest, journal), MANIFEST, REPORT, WORK, SUMS}
    return set()


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb", buffering=0)


def _refuse_unfinished(path: Path) -> IO[bytes]:
    if path.is_dir():
        list(path.iterdir())  # raises why it cannot be listed
    raise OSError(0, "it is not a finished file")


def _copy_of(path: Path) -> Callable[[], IO[bytes]]:
    """A pipe can be read only once."""
    if path.is_dir():
        return partial(_refuse_unfinished, path)
    with path.open("rb") as pipe, tempfile.NamedTemporaryFile(delete=False) as copy:
        shutil.copyfileobj(pipe, copy)
    reopen = partial(_opened, Path(copy.name))
    weakref.finalize(reopen, Path(copy.name).unlink)
    return reopen
