"""The `dealsim` command: it parses and prints. Imports wait until a command needs them."""

import atexit
import gc
import io
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.breakdown import breakdown
from pipeline.cli.compute import audit, equity, histories, price, run
from pipeline.cli.remote import logs, status, stop, submit
from pipeline.cli.stdout import checked_stdout
from pipeline.cli.views import report, show
from pipeline.errors import DealsimError
from pipeline.runner.signals import stop_requests
from pipeline.support.environment import environment
from pipeline.support.messages import tell
from pipeline.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in (run, submit, status, logs, stop, show, report, equity, breakdown, price, histories, audit):
    app.command()(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"dealsim {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A distributed batch poker simulator."""


def main() -> None:
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # closed, as by `2>&-`  # noqa: SIM115
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
    # A quarter of a single spot's time would go on starting BLAS threads, and on collecting garbage.
    one_thread = environment({"OPENBLAS_NUM_THREADS": "1"})
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    try:
        with one_thread, stop_requests(deferred=False), checked_stdout():
            # On Windows, Typer would replace a range such as **** by the names of the files here.
            sys.exit(app(prog_name="dealsim", standalone_mode=False, windows_expand_args=False) or 0)
    except KeyboardInterrupt:
        sys.exit(130)
    except typer.TyperException as error:  # a usage error, which may quote a URI with credentials in it
        usage = io.StringIO()
        error.show(usage)  # type: ignore[attr-defined]
        tell(usage.getvalue().rstrip())
        sys.exit(error.exit_code)
    except DealsimError as error:
        tell(f"Error: {error}")
        sys.exit(error.exit_status)
