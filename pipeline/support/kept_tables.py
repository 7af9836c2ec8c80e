"""Look-up tables that are slow to build, kept on disk like the compiled kernels."""

import pickle
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, wraps
from typing import TypeVar

from pipeline.support.source import result_digest
from pipeline.support.user_cache import writable_cache

Subject = TypeVar("Subject", bound=Hashable)
Table = TypeVar("Table")

_CHECK_BYTES = 4


def kept(build: Callable[[Subject], Table]) -> Callable[[Subject], Table]:
    """Like `functools.cache`, but it lasts until the code behind `build` changes. A subject goes by its `repr`."""

    @wraps(build)
    def table(subject: Subject) -> Table:
        if (folder := writable_cache(f"tables-{result_digest([build.__module__])}")) is None:
            return build(subject)
        path = folder / f"{build.__name__}-{_checksum(repr(subject).encode()).hex()}"
        with suppress(OSError):
            stored = memoryview(path.read_bytes())
            if stored[:_CHECK_BYTES] == _checksum(stored[_CHECK_BYTES:]):  # else damaged, or still being written
                return pickle.loads(stored[_CHECK_BYTES:])
        built = build(subject)
        with suppress(OSError):
            data = pickle.dumps(built, protocol=5)
            path.write_bytes(_checksum(data) + data)
        return built

    return cache(table)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECK_BYTES)
