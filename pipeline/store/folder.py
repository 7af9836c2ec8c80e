"""An output folder on a local disk or on any store that `pyarrow.fs` knows."""

import copy
import errno
import os
import re
import sys
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from posixpath import dirname
from typing import TypeVar

import pyarrow as pa
from pyarrow import fs

from pipeline.errors import InputError
from pipeline.store.patience import OutageError, Patience, StorageError
from pipeline.support.messages import printable, redact, remember_secrets
from pipeline.support.text_files import backslash_mend, is_uri, is_utf8, typed_path

WORK = "_work"  # everything that belongs to an unfinished run
PARTIAL = f"{WORK}/partial"  # files that are still being written
RANDOM_NAME = "[0-9a-f]{32}"  # only files named so are dealsim's to remove from `_work`

_LONGEST_NAME = 10_000  # with room for a URI's tokens
_LONGEST_WINDOWS_PATH = 247  # of a folder, by default. A longer one is said not to exist
_REMOTE_MEND = "Check the address, the bucket, and that this machine's credentials may use it."
_LOCAL_MEND = "Check the folder's permissions and the free space on its disk."
# How a network disk fails while its server is away.
_PASSING_LOCAL_ERRORS = {errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EAGAIN, errno.ENOTCONN, errno.EHOSTDOWN}
# Windows' own numbers for a file that cannot be replaced or deleted while a viewer or a virus scanner has it open.
_IN_USE_ERRORS = {5, 32, 33}
_IN_USE_MEND = "Close any program that has its files open, and check the folder's permissions."

T = TypeVar("T")


def check_output_name(location: str) -> None:
    if not location.strip() or "\0" in location:
        raise InputError("the output has no usable name. Give a folder or a URI.")
    if len(location) > _LONGEST_NAME:
        raise InputError(f"the output's name has {len(location):,} characters. Use at most {_LONGEST_NAME:,}.")
    if found := re.match(r"([A-Za-z][\w+.-]+):/(?!/)", location):
        raise InputError(f"the output starts with {found[0]}, which lacks a slash. Write {found[1]}://.")
    remember_secrets(location)
    if not is_utf8(location):
        raise InputError(
            f"the output {printable(redact(location))} has bytes in its path that are not UTF-8, and Parquet's "
            "readers cannot open such a path. Rename it, or give another."
        )


def _check_windows_name(path: str) -> None:
    names = path.removeprefix(PureWindowsPath(path).drive)
    if found := re.search(r'[<>:"|?*\x00-\x1f]', names):
        raise InputError(
            f"the output {printable(path)} has {found[0]!r} in its path, which Windows does not allow."
            + (backslash_mend(path) or " Leave it out.")
        )


class Folder:
    """Files are named by their path below the folder, with forward slashes. Each write is all or nothing."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        location = os.fspath(location)
        check_output_name(location)
        self.label = printable(redact(location))
        if is_uri(location):
            try:
                self.files, self.root = fs.FileSystem.from_uri(location)
            except (pa.ArrowException, OSError, ValueError) as error:
                # A parser's message quotes the URI in pieces that cannot be redacted.
                cause = redact(str(error)) if isinstance(error, OSError) or location == self.label else "bad URI"
                raise InputError(
                    f"cannot open {self.label}: {cause}. Use a URI such as s3://bucket/run, "
                    "with special characters percent-encoded."
                ) from None
            self.root = self.root.rstrip("/")
        else:
            self.files = fs.LocalFileSystem()
            self.root = typed_path(location).absolute().as_posix()
            check_output_name(self.root)
            if sys.platform == "win32":
                _check_windows_name(self.root)
        self.is_local = isinstance(self.files, fs.LocalFileSystem)
        self._is_hdfs = self.files.type_name == "hdfs"
        # On an object store there are no folders to make, and an object appears only when it is whole.
        self._has_folders = self.files.type_name not in ("s3", "gcs")
        self.patience: Patience | None = None  # while a run holds the folder; before that, an error is bad input

    def exists(self, name: str = "") -> bool:
        return self._try("read", name, lambda: self._kind(name)) != fs.FileType.NotFound

    def is_file(self, name: str = "") -> bool:
        return self._try("read", name, lambda: self._kind(name)) == fs.FileType.File

    def list(self, below: str, pattern: str = ".*") -> list[str]:
        """The files below a subfolder, at any depth, whose path from there matches the pattern."""
        found = self._try("list", below, lambda: self._entries(below))
        try:
            names = [info.path[len(self.root) :].lstrip("/") for info in found if info.is_file]
        except UnicodeDecodeError as error:
            path = printable(os.fsdecode(error.object))
            raise StorageError(f"{path} is not dealsim's, and its name is not UTF-8. Move it away.") from None
        return sorted(name for name in names if re.fullmatch(pattern, name[len(below) :].lstrip("/"), re.DOTALL))

    def info(self) -> fs.FileInfo:
        return self._try("read", "", lambda: self.files.get_file_info(self.root))

    def entries(self, path: str) -> Sequence[fs.FileInfo]:
        """Of any folder in this one's store, one level deep."""
        return self._try("list", "", lambda: self.files.get_file_info(fs.FileSelector(path, allow_not_found=True)))

    def at(self, path: str, label: str) -> "Folder":
        """Another folder in the same store."""
        other = copy.copy(self)
        other.root, other.label = path, printable(label)
        return other

    def read(self, name: str) -> bytes | None:
        return self._try("read", name, lambda: self._read(name))

    def write(self, name: str, data: bytes) -> None:
        self._try("write", name, lambda: self._write(name, data))

    def move(self, name: str, new_name: str) -> None:
        attempts = count()

        def attempt() -> None:
            # An earlier attempt may have lost only its answer.
            if not (next(attempts) and self._is_gone(name) and not self._is_gone(new_name)):
                self._move(name, new_name)

        self._try("write", new_name, attempt)

    def delete(self, name: str) -> None:
        self._try("delete", name, lambda: self._delete(name))

    def prune(self, below: str) -> None:
        """Remove the folders, from this one down, that hold no file."""
        if self.is_local:
            for folder, _, _ in os.walk(self._path(below), topdown=False):
                with suppress(OSError):
                    Path(folder).rmdir()
        else:
            self._try("delete", below, lambda: self._prune_remote(below))

    def _try(self, action: str, name: str, operation: Callable[[], T]) -> T:
        """The operation must be safe to repeat."""

        def attempt() -> T:
            try:
                return operation()
            except (OSError, pa.ArrowException) as error:
                raise self._explained(error, action, name) from None

        return self.patience.outlast(attempt) if self.patience else attempt()

    def _explained(self, error: Exception, action: str, name: str) -> StorageError:
        number = getattr(error, "errno", None)
        cause = os.strerror(number) if number and self.is_local else redact(str(error)).rstrip(".")
        what = f"{name} in " if name and not name.startswith(WORK) else "to " if action == "write" else ""
        mend = _LOCAL_MEND if self.is_local else _REMOTE_MEND
        # Even a remote store's refusal may pass, when credentials are renewed.
        may_pass = number in _PASSING_LOCAL_ERRORS if self.is_local else isinstance(error, OSError)
        if getattr(error, "winerror", None) in _IN_USE_ERRORS:
            mend, may_pass = _IN_USE_MEND, True
        elif sys.platform == "win32" and number == errno.ENOENT and len(self._path(name)) > _LONGEST_WINDOWS_PATH:
            mend = "The path may be too long for Windows. Use a shorter one, or switch long paths on."
        return (OutageError if may_pass else StorageError)(f"cannot {action} {what}{self.label}: {cause}. {mend}")

    def _entries(self, below: str) -> Sequence[fs.FileInfo]:
        if self._kind(below) != fs.FileType.Directory:
            return []
        # Arrow would also take a failure of HDFS for a missing folder.
        selector = fs.FileSelector(self._path(below), allow_not_found=not self._is_hdfs, recursive=True)
        return self.files.get_file_info(selector)

    def _read(self, name: str) -> bytes | None:
        try:
            with self.files.open_input_file(self._path(name)) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _write(self, name: str, data: bytes) -> None:
        if not self._has_folders:
            self._write_through(self._path(name), data)
            return
        partial = f"{PARTIAL}/{uuid.uuid4().hex}"
        self._make_parent(partial)
        try:
            self._write_through(self._path(partial), data)
            self._move(partial, name)
        except OSError:
            with suppress(OSError):
                self._delete(partial)
            raise

    def _write_through(self, path: str, data: bytes) -> None:
        if self.is_local:
            with Path(path).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        else:
            with self.files.open_output_stream(path, compression=None) as stream:
                stream.write(data)

    def _move(self, name: str, new_name: str) -> None:
        self._make_parent(new_name)
        try:
            self.files.move(self._path(name), self._path(new_name))
        except NotImplementedError:  # Azure, without a hierarchical namespace
            self.files.copy_file(self._path(name), self._path(new_name))
            self._delete(name)

    def _delete(self, name: str) -> None:
        try:
            self.files.delete_file(self._path(name))
        except FileNotFoundError:
            pass
        except OSError:  # HDFS answers EIO for a missing file
            if not self._is_gone(name):
                raise

    def _prune_remote(self, below: str) -> None:
        if self._kind(below) == fs.FileType.Directory and not any(info.is_file for info in self._entries(below)):
            self.files.delete_dir(self._path(below))

    def _is_gone(self, name: str) -> bool:
        return self._kind(name) == fs.FileType.NotFound

    def _kind(self, name: str) -> fs.FileType:
        kind = self.files.get_file_info(self._path(name)).type
        # On HDFS, Arrow calls every failure "not found". Opening the file tells the two apart.
        if kind == fs.FileType.NotFound and self._is_hdfs and self._read(name) is not None:
            return fs.FileType.File
        return kind

    def _path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def _make_parent(self, name: str) -> None:
        if self._has_folders:
            self.files.create_dir(dirname(self._path(name)))
