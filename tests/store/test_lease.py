import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline import DealsimError
from pipeline.store import lease
from pipeline.store.folder import Folder
from pipeline.store.lease import Lease
from tests.helpers import needs_namespaces, wait_for


@pytest.fixture(params=["local", "s3"])
def folder(request, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT_SECONDS", 0.1)
    return Folder(tmp_path if request.param == "local" else request.getfixturevalue("s3").uri(tmp_path.name))


def held_elsewhere(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(lease.socket, "gethostname", lambda: "another-head")
        holder = Lease(folder)
    holder.acquire()
    return holder


@pytest.mark.slow
def test_of_runs_that_start_together_exactly_one_gets_the_folder(folder, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT_SECONDS", 4)  # how long the first waits for the others to step back
    together = threading.Barrier(4)

    def attempt(contender):
        together.wait()
        try:
            contender.acquire()
        except DealsimError:
            return None
        return contender

    for _ in range(5):
        with ThreadPoolExecutor(4) as pool:
            holders = [holder for holder in pool.map(attempt, [Lease(folder) for _ in range(4)]) if holder]
        assert len(holders) == 1
        for holder in holders:
            holder.release()
        assert folder.list(lease.LEASES) == []


def test_a_live_run_on_another_machine_keeps_the_folder(folder, monkeypatch):
    holder = held_elsewhere(folder, monkeypatch)
    with pytest.raises(DealsimError, match="on another-head"):
        Lease(folder).acquire()
    holder.confirm()
    holder.release()


def test_a_silent_run_is_taken_over_and_may_not_go_on(folder, monkeypatch):
    monkeypatch.setattr(lease, "SILENT_SECONDS", 0.3)
    stalled = held_elsewhere(folder, monkeypatch)
    stalled._released.set()
    stalled._heart.join()
    successor = Lease(folder)
    successor.acquire()
    with pytest.raises(DealsimError, match="took over"):
        stalled.confirm()
    successor.confirm()
    successor.release()


def test_a_heartbeat_that_lands_after_a_takeover_does_not_bring_the_lease_back(folder, monkeypatch):
    monkeypatch.setattr(lease, "SILENT_SECONDS", 0.3)
    write, stuck, go_on = Folder.write, threading.Event(), threading.Event()

    def stalling(*arguments):
        if threading.current_thread() is not threading.main_thread() and not stuck.is_set():
            stuck.set()
            go_on.wait()
        write(*arguments)

    monkeypatch.setattr(Folder, "write", stalling)
    stalled = held_elsewhere(folder, monkeypatch)
    stuck.wait()
    successor = Lease(folder)
    successor.acquire()
    go_on.set()
    wait_for(lambda: not stalled._heart.is_alive())
    with pytest.raises(DealsimError, match="took over"):
        stalled.confirm()
    successor.confirm()
    successor.release()


@needs_namespaces
def test_a_container_with_the_same_host_name_does_not_take_a_live_lease(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT_SECONDS", 0.1)
    holder = Lease(Folder(tmp_path))
    holder.acquire()
    script = "import sys; from pipeline.store.lease import Folder, Lease; Lease(Folder(sys.argv[1])).acquire()"
    container = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    done = subprocess.run([*container, sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert "is writing to" in done.stderr
    holder.confirm()
    holder.release()
