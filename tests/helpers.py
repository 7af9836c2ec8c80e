import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "pipeline"]


def dealsim(*arguments, env=None, prefix=(), cwd=None):
    """The real command, in its own process."""
    return subprocess.run(
        [*map(str, prefix), *COMMAND, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=240,
        cwd=cwd,
    )


def reference(name):
    return pd.read_csv(ROOT / "tests" / "data" / name, keep_default_na=False)


def data_files(output):
    return {str(path.relative_to(output)): path.read_bytes() for path in sorted(Path(output).rglob("part-*.parquet"))}


def write_job(folder, text, name="job.toml"):
    (folder / name).write_text(text)
    return folder / name


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))
