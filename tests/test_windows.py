"""What Windows does differently, played on any system."""

import errno
import io
import ntpath
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.core

import pipeline
from pipeline.inputs import files
from pipeline.runner.ray import connection, loopback
from pipeline.store import folder, patience
from pipeline.support.environment import environment
from pipeline.support.user_cache import writable_cache
from tests.helpers import ROOT, opened

SPOTS = ROOT / "examples" / "spots.csv"
POSIX_ONLY = {
    os: ["getuid", "geteuid", "getgid", "fork", "killpg", "getpgid", "setsid", "sched_getaffinity", "statvfs"],
    signal: ["alarm", "setitimer", "pthread_sigmask", "SIGALRM", "SIGHUP", "SIGKILL", "SIGPIPE", "SIGUSR1"],
}


@pytest.fixture
def no_posix(monkeypatch, tmp_path):  # pytest needs some of them to make that folder
    for module, names in POSIX_ONLY.items():
        for name in names:
            monkeypatch.delattr(module, name, raising=False)


@pytest.fixture
def pretend(monkeypatch):
    """Change what one module sees of `os` or `sys`."""

    def change(module, library, **values):
        monkeypatch.setattr(module, library.__name__, SimpleNamespace(**vars(library) | values))

    return change


def test_commands_need_no_name_that_only_posix_has(no_posix, command, tmp_path):
    assert command("price", SPOTS, "--output", tmp_path).status == 0
    assert "equity" in command("show", tmp_path).out


def test_no_cache_is_kept_in_a_folder_whose_owner_is_unknown(no_posix, tmp_path):
    (tmp_path / "file").touch()
    with environment(dict.fromkeys(["HOME", "USERPROFILE", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME"], f"{tmp_path}/file")):
        assert writable_cache("kernels") is None


def test_ray_finds_the_file_that_stops_its_probe_for_a_cloud(tmp_path):
    with environment(loopback.loopback_settings(tmp_path)):
        assert Path(ntpath.expanduser("~/ray_bootstrap_config.yaml")).read_text() == "{}"


def test_ray_takes_a_temporary_folder_of_any_length(pretend, monkeypatch, tmp_path):
    pretend(loopback, sys, platform="win32")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with loopback.private_home() as home:
        assert home.parent == tmp_path


def test_a_range_is_not_taken_for_a_pattern_of_files(pretend, command, monkeypatch, tmp_path):
    pretend(typer.core, os, name="nt")
    monkeypatch.chdir(tmp_path)
    Path("AAKK").touch()
    assert "AA**" in command("equity", "AA**", "QsQhJsJh", "--board", "2c7d9h3s4d", "--json").out


def test_a_signal_while_ray_starts_needs_no_alarm(no_posix):
    stop, handler = threading.Event(), signal.getsignal(signal.SIGTERM)
    with connection._keeping_sigterm(stop):
        stop.set()
    assert signal.getsignal(signal.SIGTERM) == handler


def test_rays_processes_miss_ctrl_c_and_can_be_ended_with_no_console(pretend):
    pretend(loopback, sys, platform="win32")
    pretend(loopback, subprocess, Popen=lambda _, **options: options, CREATE_NEW_PROCESS_GROUP=0x200)
    assert loopback._spawn(["raylet"], creationflags=4) == {"creationflags": 0x204}


def test_a_closed_pipe_ends_quietly(command, monkeypatch):
    class Closed(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    monkeypatch.setattr(sys, "stderr", sys.stderr)  # Typer replaces it on a closed pipe
    done = command("--version")
    assert (done.status, done.err) == (1, "")


def test_a_pattern_may_have_backslashes_and_an_open_workbook_is_no_obstacle(pretend, monkeypatch, tmp_path):
    pretend(files, os, sep="\\")
    monkeypatch.chdir(tmp_path)
    Path("logs/may").mkdir(parents=True)
    shutil.copy(SPOTS, "logs/may")
    Path("logs/may/~$spots.xlsx").write_bytes(b"\x05owner" + bytes(159))
    assert list(opened("price", r"logs\*\*").inputs()) == ["logs/may/spots.csv"]


def test_a_run_waits_for_a_file_that_another_program_has_open(monkeypatch, tmp_path, capsys):
    in_use = PermissionError(errno.EACCES, "Permission denied")
    in_use.winerror = 32
    move, failures = folder.Folder._move, [in_use]

    def held_once(self, name, new_name):
        if new_name.endswith(".parquet") and failures:
            raise failures.pop()
        move(self, name, new_name)

    monkeypatch.setattr(folder.Folder, "_move", held_once)
    monkeypatch.setattr(patience, "FIRST_PAUSE_SECONDS", 0)
    assert pipeline.equities(SPOTS, output=tmp_path).equals(pipeline.equities(SPOTS))
    assert "Close any program" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "mend"), [("at 12:30", "':' in its path"), ("what?", "Leave it out"), ("outputs\run", "Write / for each")]
)
def test_an_output_with_a_forbidden_character_is_refused(name, mend, pretend, tmp_path):
    pretend(folder, sys, platform="win32")
    with pytest.raises(pipeline.DealsimError, match=mend):
        pipeline.equities(SPOTS, output=tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_a_path_that_is_too_long_is_named(pretend, monkeypatch, tmp_path):
    pretend(folder, sys, platform="win32")
    monkeypatch.setattr(folder.Folder, "_make_parent", lambda *_: None)
    with pytest.raises(pipeline.DealsimError, match="too long for Windows"):
        folder.Folder(tmp_path / ("a" * 250)).write("name", b"")


@pytest.mark.parametrize("function", [pipeline.equities, pipeline.run])
def test_a_backslash_that_became_a_line_break_is_named(function):
    with pytest.raises(pipeline.DealsimError, match="Write / for each backslash"):
        function("logs\new.csv")
