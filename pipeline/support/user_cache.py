"""Where things that are slow to build are kept between runs. All of it is safe to delete."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path


def writable_cache(name: str) -> Path | None:
    """A folder of that name in the first place that can be written to, if there is one."""
    for root in _cache_roots():
        try:
            (root / name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root / name).close()
        except OSError:
            continue
        return root / name
    return None


def _cache_roots() -> Iterator[Path]:
    for variable in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        if os.environ.get(variable):
            yield Path(os.environ[variable], "dealsim")
    try:
        home = Path.home()
    except RuntimeError:
        pass
    else:
        yield home / ".cache" / "dealsim"
    if not hasattr(os, "getuid"):  # Windows, where a folder's owner is not told so easily
        return
    try:
        spare = Path(tempfile.gettempdir(), f"dealsim-cache-{os.getuid()}")
        spare.mkdir(mode=0o700, exist_ok=True)
        # The cache holds code, so a folder that someone else planted is never read.
        if spare.lstat().st_uid == os.getuid():
            yield spare
    except OSError:
        return
