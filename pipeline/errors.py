"""Errors that are shown to users as they are: each names its cause and the mend."""


class DealsimError(Exception):
    """Anything that dealsim refuses or cannot finish. The command exits with `exit_status`."""

    exit_status = 1


class InputError(DealsimError, ValueError):
    """Bad input, found before any work was done."""

    exit_status = 2
