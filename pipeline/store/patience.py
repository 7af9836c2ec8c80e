"""Waiting for a store that fails for a while, so that a short outage does not cost a run its cluster."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pipeline.errors import DealsimError, InputError
from pipeline.support.messages import rough_time, tell

PATIENCE_SECONDS = 360.0  # five minutes, and one to spare
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 10.0

T = TypeVar("T")


class StorageError(DealsimError):
    """A read or a write failed."""


class OutageError(StorageError):
    """It failed in a way that may pass, unlike a full disk."""


@contextmanager
def as_bad_input() -> Iterator[None]:
    """A store that fails before any work is done was most likely named wrongly."""
    try:
        yield
    except StorageError as error:
        raise InputError(str(error)) from None


class Patience:
    """`confirm` raises if the run has lost the folder, as it may while it cannot renew its lease."""

    def __init__(self, confirm: Callable[[], None]) -> None:
        self._confirm = confirm
        self._ended = threading.Event()

    def end(self) -> None:
        self._ended.set()

    def outlast(self, attempt: Callable[[], T]) -> T:
        try:
            return attempt()
        except OutageError as error:
            try:
                return self._repeat(attempt, error)
            except BaseException:
                self.end()  # or each step of tidying up would wait as long again
                raise

    def _repeat(self, attempt: Callable[[], T], error: OutageError) -> T:
        if not self._ended.is_set():
            tell(f"Warning: {error} Trying again for {rough_time(PATIENCE_SECONDS)}; Ctrl-C twice stops at once.")
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, FIRST_PAUSE_SECONDS
        while time.monotonic() < deadline and not self._ended.wait(pause):
            try:
                self._confirm()
                result = attempt()
            except OutageError as again:
                error, pause = again, min(2 * pause, LONGEST_PAUSE_SECONDS)
            else:
                tell("The store answers again.")
                return result
        raise error
