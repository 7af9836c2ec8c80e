"""A file becomes its members: itself, its gzipped content, the files of an archive, or the sheets of a workbook."""

import csv
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

import pyarrow as pa

from pipeline.errors import InputError
from pipeline.inputs.files import File
from pipeline.support.messages import quoted, rough_size

MAX_PACKING = 500  # times an archive's own size, once it unpacks to much. Hands pack about tenfold
_MUCH_BYTES = 100_000_000
_BUFFER_BYTES = 1 << 20
_END_RECORD_BYTES = 22  # of a zip archive, before its comment
_TAR = re.compile(r"\.(tar(\.\w+)?|tgz)$", re.IGNORECASE)
_GZIP, _ZIP, _OLD_WORKBOOK = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}  # of .xlsx, .xlsb and .ods
_READ_ERRORS = (OSError, EOFError, UnicodeError, NotImplementedError, IndexError, pa.ArrowException)
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)


class BadFile(Exception):
    """Why a file or a member cannot be read."""


class OtherFile(BadFile):
    """It holds something else altogether."""


class Member(NamedTuple):
    label: str  # such as hands.zip/name.txt
    within: str  # as a `File`'s
    open: Callable[[], io.BufferedReader]  # may be called once, before the next member is asked for


def members(file: File) -> Iterator[Member]:
    with reading(), io.BufferedReader(file.open(), _BUFFER_BYTES) as data:  # type: ignore[type-var]
        size = data.seek(0, os.SEEK_END)
        data.seek(0)
        start = data.peek(4)
        if start.startswith(_ZIP):
            yield from _of_zip(file, data, size)
        elif start.startswith(_OLD_WORKBOOK):
            yield from _sheets(file, data)
        elif _TAR.search(file.label):
            yield from _of_tar(file, data, size)
        else:
            yield Member(file.label, file.within, partial(_unzipped, data))


@contextmanager
def reading() -> Iterator[None]:
    """Turns the errors of disks, stores and archives into causes."""
    try:
        yield
    except _DAMAGE as error:
        raise BadFile(f"it is damaged ({quoted(error or 'it ends early', 200)}). Copy or pack it again") from None
    except _READ_ERRORS as error:
        raise BadFile(f"it cannot be read: {getattr(error, 'strerror', None) or quoted(error, 200)}") from None


def _unzipped(data: Any) -> io.BufferedReader:
    buffered = data if isinstance(data, io.BufferedReader) else io.BufferedReader(data)
    return io.BufferedReader(gzip.GzipFile(fileobj=buffered)) if buffered.peek(2).startswith(_GZIP) else buffered


def _member(file: File, name: str, opener: Callable[[], Any]) -> Member:
    name = name.encode(errors="replace").decode()
    return Member(f"{file.label}/{name}", f"{file.within or '.'}/{name}", lambda: _unzipped(opener()))


def _refused(cause: BadFile) -> io.BufferedReader:
    raise cause


def _check_packing(file: File, size: int, unpacked: int) -> None:
    """Readers stop at a member's stated size, so an archive cannot hold more than it says."""
    if unpacked > (limit := max(MAX_PACKING * size, _MUCH_BYTES)):
        raise InputError(
            f"{file.label} would unpack to {rough_size(unpacked)}, and its limit is {rough_size(limit)}. "
            "If you trust it, unpack it and give the folder."
        )


def _of_zip(file: File, data: IO[bytes], size: int) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(data)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from None
    entries = archive.infolist()
    _check_packing(file, size, sum(entry.file_size for entry in entries))
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        yield from _sheets(file, data)
        return
    if not (stored := [entry for entry in entries if entry.file_size or not entry.filename.endswith("/")]):
        raise OtherFile("it is empty")
    data.seek(-_END_RECORD_BYTES - len(archive.comment), os.SEEK_END)
    if data.read(4) != _ZIP[1] or min(entry.header_offset for entry in entries) > 0:
        joined = BadFile("other data is joined to this archive, and only the archive is read")
        yield Member(file.label, file.within, partial(_refused, joined))
    for entry in sorted(stored, key=lambda entry: entry.filename):
        opener: Callable[[], Any] = partial(archive.open, entry)
        if entry.flag_bits & 1:
            opener = partial(_refused, BadFile("it has a password: unpack it first"))
        elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
            opener = partial(_refused, BadFile("it is packed in an unusual way: unpack it first"))
        yield _member(file, entry.filename, opener)


def _of_tar(file: File, data: IO[bytes], size: int) -> Iterator[Member]:
    """In the archive's own order, as it can only be read from its start."""
    with tarfile.open(fileobj=data, mode="r:*", ignore_zeros=True) as archive:
        unpacked = 0
        for entry in (entry for entry in archive if not entry.isdir()):
            _check_packing(file, size, unpacked := unpacked + entry.size)
            no_file = partial(_refused, OtherFile("it is a link, or no file at all"))
            yield _member(file, entry.name, partial(archive.extractfile, entry) if entry.isfile() else no_file)


def _sheets(file: File, data: IO[bytes]) -> Iterator[Member]:
    """Each as the CSV that it would be saved as, with every digit of its numbers."""
    from python_calamine import CalamineError, CalamineWorkbook

    def cell(value: Any) -> Any:
        is_whole = isinstance(value, float) and value.is_integer()
        return value if not is_whole else int(value) if abs(value) < 1e15 else f"{value:e}"  # Excel keeps 15 digits

    try:
        data.seek(0)
        workbook = CalamineWorkbook.from_filelike(data)
        for name in workbook.sheet_names:
            text = io.StringIO()
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            csv.writer(text).writerows(map(cell, row) for row in rows)
            yield _member(file, name, partial(io.BytesIO, text.getvalue().encode()))
    except CalamineError as error:
        raise BadFile(f"it is a damaged workbook ({quoted(error, 200)}). Save it again, or as CSV") from None
