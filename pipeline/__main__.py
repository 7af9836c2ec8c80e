"""`python -m pipeline`, which is also how a submitted job starts on a cluster."""

import sys

try:
    from pipeline.cli import main

    main()
except ModuleNotFoundError as error:
    sys.exit(
        f"Error: this machine lacks the package {error.name}. Install dealsim's dependencies on it; "
        "for the nodes of a cluster, submit with --install."
    )
