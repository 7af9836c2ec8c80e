"""A private Ray that never leaves this machine.

Left to its defaults, Ray asks cloud metadata addresses where it runs, looks up a route to a public DNS
server, and reports usage. Two of the switches against that are side effects of other settings, so
tests/runner/ray/test_loopback.py runs on the oldest Ray and on the newest.
"""

import os
import secrets
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import Mock

import psutil

from pipeline.errors import DealsimError, InputError
from pipeline.runner.ray.connection import connect, connection, import_ray, patch_if_present, private_name
from pipeline.support.environment import environment
from pipeline.support.messages import rough_size
from pipeline.support.source import PACKAGE

_LONGEST_TEMP_PATH = 20  # Ray's sockets go below it, and their paths may have about 100 bytes
_LOG_BYTES, _LOG_FILES = 10_000_000, 100  # a start writes under 1 MB, in some dozens of files
_CLUSTER_VARIABLE = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
_CLUSTER_SWITCH = "ray._private.ray_constants.ENABLE_RAY_CLUSTER"  # what Ray made of that variable
_HOME_VARIABLES = ("HOME", "USERPROFILE")  # on Windows, only the second counts
_NEW_TOKEN = secrets.token_hex(32)


def loopback_settings(home: Path) -> dict[str, str | None]:
    """The environment for a Ray that stays on loopback. `home` is an empty folder that outlives it."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # with this file, Ray does not probe for a cloud
    return {
        _CLUSTER_VARIABLE: "0",  # the node's address is 127.0.0.1, with no route look-up
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, workers keep this interpreter
        "RAY_AUTH_MODE": "token",
        "RAY_ADDRESS": None,
        "RAY_REDIS_ADDRESS": None,
        "RAY_TMPDIR": str(home),
        **dict.fromkeys(_HOME_VARIABLES, str(home)),
        # Workers inherit the borrowed home, but need the user's packages and compiled kernels.
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"),  # noqa: PTH111
    }


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def private_home() -> Iterator[Path]:
    """An empty folder for Ray's sockets, logs and uploads."""
    parent, mend = "/tmp", "Free some space there, or set TMPDIR to another folder"
    any_length = sys.platform == "win32"  # where Ray's sockets are ports
    mend += "." if any_length else f", with at most {_LONGEST_TEMP_PATH} characters."
    with ExitStack() as stack:
        try:
            if any_length or len(tempfile.gettempdir()) <= _LONGEST_TEMP_PATH:
                parent = tempfile.gettempdir()
            home = Path(stack.enter_context(tempfile.TemporaryDirectory("", "ds", parent, ignore_cleanup_errors=True)))
            # Ray would wait half a minute for files that it could not write. Free space alone misses a quota.
            for number in range(_LOG_FILES):
                (home / f"room{number}").write_bytes(bytes(_LOG_BYTES // _LOG_FILES))
            for path in home.glob("room*"):
                path.unlink()
        except OSError as error:
            raise InputError(
                f"Ray needs {rough_size(_LOG_BYTES)} in the temporary folder {parent}: {error.strerror}. {mend}"
            ) from None
        yield home


@contextmanager
def private_ray(workers: int | None) -> Iterator[None]:
    with private_home() as home:
        settings = loopback_settings(home)
        with environment({name: value for name, value in settings.items() if name not in _HOME_VARIABLES}):
            import_ray()
            token = _process_token()
            # Some versions keep the mode that they were imported with, and could not join a head in another.
            if (mode := private_name("ray._raylet.get_authentication_mode")) and mode() == 0:
                settings["RAY_AUTH_MODE"] = "disabled"
        # Had Ray been imported just now, a later run on a real cluster would be stuck on loopback.
        if private_name(_CLUSTER_SWITCH) is not None:
            constants = private_name(_CLUSTER_SWITCH.rpartition(".")[0])
            default = "1" if sys.platform == "linux" else "0"
            constants.ENABLE_RAY_CLUSTER = os.environ.get(_CLUSTER_VARIABLE, default).lower() in ("1", "true")
        settings |= {"RAY_AUTH_TOKEN": token, "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": _import_path()}
        started: list[psutil.Process] = []
        try:
            with connection():
                try:
                    with environment(settings), _bare_head():
                        _start(workers)
                    yield
                finally:
                    started = _processes(home)
        finally:
            # Ray forgets the processes of a start that was cut short, and its agents outlive their node by a minute.
            for process in started:
                with suppress(psutil.Error):
                    process.kill()


def _start(workers: int | None) -> None:
    try:
        connect(
            "local",
            include_dashboard=False,
            num_cpus=workers,
            num_gpus=0,
            resources={"TPU": 0},  # counting these would ask a metadata server
            object_store_memory=256_000_000 + 16_000_000 * (workers or os.cpu_count() or 1),
        )
    except Exception as error:  # Ray raises the bare class too
        cause = " ".join(str(error).split())[:300].rstrip(".")
        raise DealsimError(f"Ray did not start: {cause}. Check the free memory and the temporary folder.") from None


@contextmanager
def _bare_head() -> Iterator[None]:
    """Start only what tasks need. Ray has no settings for these, and they halve the time that it takes."""
    with (
        patch_if_present("ray._private.services.ConsolePopen", _spawn),
        # Even with no dashboard, its process would start, to collect usage statistics.
        patch_if_present("ray._private.node.Node.start_api_server", Mock()),
        patch_if_present("ray._private.node.Node.start_monitor", Mock()),  # the autoscaler
        patch_if_present("ray._private.node.Node.start_log_monitor", Mock()),  # it polls logs that nothing reads
        # Told that the dashboard's packages are missing, the node's agent leaves out its metrics.
        patch_if_present("ray._private.utils.get_dashboard_dependency_error", ImportError),
        # To find a free port, an older Ray would bind it on every interface for a moment.
        patch_if_present("ray._private.node.Node._get_unused_port", lambda *_: free_port()),
        # Ray read this switch when it was first imported, which a notebook may have done long ago.
        patch_if_present(_CLUSTER_SWITCH, False),
    ):
        yield


def _spawn(command: list[str], creationflags: int = 0, **options: Any) -> subprocess.Popen[bytes]:
    """One of Ray's processes, in a group of its own.

    Ctrl-C and `timeout` signal a whole group, and Ray would wait long for the processes that it lost so.
    """
    if sys.platform == "win32":  # Ray's own class ends them by Ctrl-Break, which fails where there is no console
        creationflags |= subprocess.CREATE_NEW_PROCESS_GROUP
    elif sys.platform == "linux":  # on a Mac, the shared group is how Ray ends them if this process is killed
        options["process_group"] = 0
    return subprocess.Popen(command, creationflags=creationflags, **options)


def _process_token() -> str:
    """Ray keeps one token for the life of a process: the user's own if there is one, or else a new one."""
    # Tokens came with Ray 2.52, and the arguments of their loader have changed since.
    for options in ({"ignore_auth_mode": True}, {}):
        with suppress(Exception):  # no loader, other arguments, or no token
            loader = private_name("ray._raylet.AuthenticationTokenLoader").instance()
            if loader.has_token(**options):
                with suppress(TypeError):
                    return loader.get_raw_token(**options)
                return loader.get_raw_token()
            break
    return os.environ.get("RAY_AUTH_TOKEN") or _NEW_TOKEN


def _import_path() -> str:
    """Workers look where this process does, but in the current folder (the empty entry) only if dealsim is there."""
    folders = [str(Path(entry).absolute()) for entry in sys.path if entry]
    return os.pathsep.join(folders if str(PACKAGE.parent) in folders else [str(PACKAGE.parent), *folders])


def _processes(home: Path) -> list[psutil.Process]:
    """The children of this process that were given that home, and all below them."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error, OSError):  # psutil passes some of Windows' errors on as they are
            if any(f"{home}{os.sep}" in argument for argument in child.cmdline()):
                found += [child, *child.children(recursive=True)]
    return found
