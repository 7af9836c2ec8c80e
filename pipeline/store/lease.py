"""One run at a time writes to a folder.

Object stores have no locks, so a run writes a lease file once, and keeps rewriting a heartbeat file beside it.
A lease whose heartbeat stops is taken over, by deleting it. Its holder, should it wake up, finds that out before it
touches any results: a late heartbeat cannot bring the lease back.
"""

import copy
import json
import os
import socket
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from pipeline.errors import DealsimError, InputError
from pipeline.store.folder import RANDOM_NAME, WORK, Folder
from pipeline.store.patience import Patience, StorageError
from pipeline.support.messages import tell

LEASES = f"{WORK}/leases"
HEARTBEAT_SECONDS = 3.0
SILENT_SECONDS = 20.0  # after which a holder on another machine counts as dead


class Lease:
    """While it is held, the folder rides out its store's errors."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._impatient = copy.copy(folder)  # for the calls that must not wait for the store
        self._name = f"{LEASES}/{uuid.uuid4().hex}.json"
        self._holder = {
            "host": socket.gethostname(),
            "processes": _process_table(),
            "pid": os.getpid(),
            "started": psutil.Process().create_time(),
        }
        self._patience = Patience(lambda: self._confirm(self._impatient))
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def check(self) -> None:
        """Refuse as `acquire` would, but write nothing."""
        for name in self._leases():
            self._outwait(name)

    def acquire(self) -> None:
        for name in self._leases():
            self._outwait(name)
            self._folder.delete(name)
        try:
            self._folder.write(self._name, json.dumps(self._holder).encode())
            self._win_race()
            for name in self._folder.list(LEASES, rf"{RANDOM_NAME}\.beat"):  # of runs that are over
                self._folder.delete(name)
        except BaseException:
            with suppress(StorageError):
                self._folder.delete(self._name)
            raise
        self._folder.patience = self._patience
        self._heart.start()

    def confirm(self) -> None:
        """Call before any change that another run could mind."""
        self._confirm(self._folder)

    def release(self) -> None:
        self._released.set()
        self._patience.end()
        self._heart.join(SILENT_SECONDS)  # it may be stuck in a write
        with suppress(StorageError):
            self._folder.delete(self._name)
            self._folder.delete(_heartbeat(self._name))

    def _confirm(self, folder: Folder) -> None:
        if not folder.exists(self._name):
            raise DealsimError(
                f"another run took over {folder.label} while this one was stalled, or {WORK} was removed. "
                "Let any other run finish, then run this command again."
            )

    def _leases(self) -> list[str]:
        return self._folder.list(LEASES, rf"{RANDOM_NAME}\.json")

    def _win_race(self) -> None:
        """Of runs that start together, each sees the others unless it came first. The lowest name outwaits the rest."""
        deadline = time.monotonic() + HEARTBEAT_SECONDS
        while (names := self._leases()) != [self._name]:
            if names[:1] != [self._name] or time.monotonic() > deadline:
                raise self._busy("")
            time.sleep(0.05)

    def _outwait(self, name: str) -> None:
        """Refuse if the lease's run is alive."""
        lease, first_beat = self._folder.read(name), self._folder.read(_heartbeat(name))
        if lease is None:
            return
        try:
            holder = json.loads(lease)
            host, pid, started = holder["host"], int(holder["pid"]), float(holder["started"])
            in_sight = (host, holder.get("processes")) == (self._holder["host"], self._holder["processes"])
        except (ValueError, KeyError, TypeError):
            host, pid, started, in_sight = "an unknown machine", 0, 0.0, False
        running = _is_running(pid, started) if in_sight else None
        if running:
            raise self._busy(f" (process {pid})")
        if running is None:
            tell(f"A run on {host} was using this folder. Waiting up to {SILENT_SECONDS:.0f} s to see if it is alive.")
            deadline = time.monotonic() + SILENT_SECONDS
            while time.monotonic() < deadline and self._folder.exists(name):
                if self._folder.read(_heartbeat(name)) not in (first_beat, None):
                    raise self._busy(f" (process {pid} on {host})")
                time.sleep(HEARTBEAT_SECONDS / 4)

    def _busy(self, who: str) -> InputError:
        return InputError(
            f"another run{who} is writing to {self._folder.label}. Wait for it, stop it, or use another --output."
        )

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with suppress(StorageError):  # the run itself reports a store that stays broken
                if not self._impatient.exists(self._name):
                    return
                self._impatient.write(_heartbeat(self._name), uuid.uuid4().hex.encode())


def _heartbeat(lease: str) -> str:
    return lease.removesuffix(".json") + ".beat"


def _process_table() -> str:
    """Equal for runs that can see each other's processes. Containers may share a host name, and still cannot."""
    try:
        table = f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:  # not Linux
        table = str(round(psutil.boot_time(), -2))  # Windows gives each process a slightly different one
    return f"{table} {psutil.Process().username()}"  # /proc may hide other users' processes


def _is_running(pid: int, started: float) -> bool | None:
    """None if that cannot be told: another start time means a reused number, or a clock that was set since."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return True if abs(process.create_time() - started) < 2 else None  # read twice, it can differ by a second
    except psutil.NoSuchProcess:
        return False
    except psutil.Error:
        return None
