"""Standard output, which may be full, closed, or unable to encode a name."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pipeline.errors import DealsimError
from pipeline.support.messages import printable, redact, silence

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class OutputError(DealsimError):
    """What was to be printed could not be written."""


class _Checked(io.BufferedIOBase):
    """Writes at once, so that a failure is met where it can be explained and not at exit."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, data: "ReadableBuffer") -> int:
        left = memoryview(data)
        try:
            while left:  # under PYTHONUNBUFFERED, a write may be partial
                left = left[self._stream.buffer.write(left) :]
            self._stream.flush()
        except OSError as error:
            silence(self._stream)
            # The reader has had enough, as `head` has: Typer ends quietly. Windows calls that an invalid argument.
            if error.errno in (errno.EPIPE, errno.EINVAL):
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None
            raise OutputError(f"cannot print: {error.strerror}. Make room, or send the output elsewhere.") from None
        return memoryview(data).nbytes

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()


@contextmanager
def checked_stdout() -> Iterator[None]:
    """For all that prints, libraries too. A character that the encoding lacks is written as its code, like \\xe9."""
    stream = sys.stdout or Path(os.devnull).open("w")  # closed, as by `>&-`  # noqa: SIM115
    checked = io.TextIOWrapper(_Checked(stream), stream.encoding, "backslashreplace", write_through=True)  # type: ignore[type-var]
    with redirect_stdout(checked):
        yield


@contextmanager
def after_success(outcome: str) -> Iterator[None]:
    """Around the last words of a command whose work is done. It has succeeded even if its reader has gone."""
    try:
        yield
    except BrokenPipeError:
        pass
    except OutputError as error:
        raise OutputError(f"{error} {outcome}") from None


def print_line(line: str) -> None:
    """For a line that may hold a path. It cannot steer a terminal, and a script gets the bytes that open the path."""
    if sys.stdout.isatty():
        print(printable(line))
    else:
        sys.stdout.buffer.write(os.fsencode(line) + b"\n")


def print_location(location: str) -> None:
    with after_success(f"The results are whole, in {location}."):
        print_line(redact(location))
