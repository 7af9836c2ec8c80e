"""This process's connection to Ray, without Ray's hold on its signals, its standard output and its import path."""

import logging
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout, suppress
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

from pipeline.errors import DealsimError
from pipeline.runner.signals import stop_requests
from pipeline.support.environment import environment

_PING = "RAY_grpc_client_keepalive_time_ms"
_ours = False  # whether the connection ends with the run, unlike one that the user made


def private_name(name: str) -> Any:
    """Something that Ray does not promise to have, or None in a version that lacks it."""
    try:
        return resolve_name(name)
    except (ImportError, AttributeError):
        return None


def patch_if_present(name: str, value: object) -> AbstractContextManager[object]:
    return nullcontext() if private_name(name) is None else patch(name, value)


def import_ray() -> None:
    with stop_requests(deferred=True):  # an import that is cut short cannot be repeated
        import ray  # noqa: F401


@contextmanager
def connection() -> Iterator[None]:
    """Holds a call of `connect`, and the work after it."""
    global _ours
    import ray

    changed = {
        "RAY_IGNORE_UNHANDLED_ERRORS": "1",  # one failed shard is reported, not all that were in flight
        "PYTHONBREAKPOINT": os.environ.get("PYTHONBREAKPOINT"),  # Ray would leave it pointing at its own debugger
        # A task on a node that was cut off is given up only when a ping fails, and by default Ray pings every
        # five minutes. Its servers refuse more than one ping a minute.
        _PING: os.environ.get(_PING, "65000"),
    }
    report = threading.excepthook

    def report_unless_lost(failure: Any) -> None:
        if not _is_lost_connection(failure.exc_value):  # Ray's own threads meet that too, and the run tells of it
            report(failure)

    # Ray prints a worker's death to stdout.
    with environment(changed), redirect_stdout(sys.stderr), patch("threading.excepthook", report_unless_lost):
        try:
            _ours = True
            yield
        finally:
            _ours = False
            with stop_requests(deferred=True):
                ray.shutdown()


def connect(address: str, **options: Any) -> None:
    import ray

    class JobConfig(ray.job_config.JobConfig):
        # Workers would search the current folder first, and run any pipeline.py or numba.py that lies there.
        _py_driver_sys_path = property(lambda _: [], lambda *_: None)

    if not address.startswith("ray://"):  # whose server adds no folder, and could not load this class
        options["job_config"] = JobConfig()
    # Ray can crash at exit if its start was cut short. A cluster may never answer, though.
    with stop_requests(deferred=address == "local") as stop, _keeping_sigterm(stop):
        warnings.filterwarnings("ignore", "Tip: In future versions of Ray")  # about GPUs
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False, **options)


def never_starting_ray() -> AbstractContextManager[object]:
    """Without this, a call after the connection is gone would start a new Ray, with its defaults."""
    import ray

    def require_connection() -> None:
        if not ray.is_initialized():
            raise ConnectionError

    return patch_if_present("ray._private.auto_init_hook.auto_init_ray", require_connection)


@contextmanager
def explaining_lost_cluster() -> Iterator[None]:
    """Around calls of Ray's. A ray:// connection that stays down for 30 seconds fails with no error of Ray's own."""
    try:
        yield
    except Exception as error:
        if not _is_lost_connection(error):
            raise
        raise DealsimError(
            "the connection to the cluster was lost. Over a link that drops, use `dealsim submit`, which needs none."
        ) from None


def _is_lost_connection(error: BaseException) -> bool:
    is_closed = isinstance(error, ValueError) and bool(re.search("Channel closed|closed channel", str(error)))  # gRPC's
    return is_closed or isinstance(error, ConnectionError) or type(error).__module__.startswith("grpc")


def abandon(references: Sequence[Any]) -> None:
    """Give up the tasks in flight at the end of a run.

    Never call `ray.cancel` otherwise: if the task finishes at that moment, a failed check in Ray aborts this process.
    """
    import ray

    if _ours or not references:
        return  # a job's workers end with its connection
    with suppress(ray.exceptions.RayError, ConnectionError):
        _, slow = ray.wait(list(references), num_returns=len(references), timeout=1, fetch_local=False)
        for reference in reversed(slow):
            ray.cancel(reference, force=True)  # only force stops a compiled kernel


@contextmanager
def _keeping_sigterm(stop: threading.Event) -> Iterator[None]:
    """Ray sets handlers that exit without a word: two in Python, and one in C++ that newer versions can go without."""
    install, handler = signal.signal, signal.getsignal(signal.SIGTERM)

    def install_others(number: int, new_handler: Any) -> Any:
        return handler if number == signal.SIGTERM else install(number, new_handler)

    try:
        with (
            patch("signal.signal", install_others),
            patch_if_present("ray._private.ray_constants.RAY_DISABLE_FAILURE_SIGNAL_HANDLER", True),
        ):
            yield
    finally:
        if stop.is_set() and hasattr(signal, "alarm"):
            signal.alarm(0)  # the handler in C++ sets one, to abort the process
        with suppress(ValueError, TypeError):  # not the main thread, or a handler that Python did not set
            install(signal.SIGTERM, handler)
