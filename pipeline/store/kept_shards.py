"""The stored shards of a study that reads files. Each is kept under the key of its input, and not by its place.

So a run finds again all that it has in common with an earlier one, whichever files came, went or changed.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from pipeline.errors import DealsimError
from pipeline.store.bundles import Bundle, joined
from pipeline.store.checkpoints import CHECKPOINTS, SUMS, Merged, sealed, unsealed
from pipeline.store.folder import Folder
from pipeline.store.spool import Spool


class KeptShards:
    """It serves a run as `Checkpoints` does. A shard is one trial, and a bundle holds one shard."""

    def __init__(self, folder: Folder, fingerprint: str, study: str, keys: Sequence[str]) -> None:
        self._folder, self._place, self._keys = folder, f"{fingerprint}/{study}", keys
        self._files: dict[str, str] = {}  # by key
        self._cpu_seconds = 0.0

    def recover_sums(self, listed: Collection[str]) -> None:
        self._recover(set(listed), map(self._sums_name, self._keys))

    def recover_checkpoints(self) -> None:
        stored = set(self._folder.list(f"{CHECKPOINTS}/{self._place}"))
        self._cpu_seconds += self._recover(stored, map(self._checkpoint_name, self._keys))

    def missing(self, trials: int) -> list[range]:
        return joined(range(trial, trial + 1) for trial, key in enumerate(self._keys) if key not in self._files)

    def save(self, bundle: Bundle, replacing: str | None = None) -> str:
        key = self._keys[bundle.spans[0].start]
        self._folder.write(name := self._checkpoint_name(key), sealed(f"{self._place}/{key}", bundle))
        self._files[key] = name
        self._cpu_seconds += bundle.cpu_seconds
        return name

    def cpu_seconds(self, trials: int) -> float:
        return self._cpu_seconds

    @contextmanager
    def merged(self, trials: int, keep: list[str]) -> Iterator[Merged]:
        """Once they are summarized, the shards become the output's sums, and are listed in `keep`."""
        total = Bundle()
        with closing(Spool()) as spool:
            for trial, key in enumerate(self._keys):
                if (bundle := self._read(key, self._files[key])) is None:
                    raise DealsimError(f"{self._files[key]} was damaged during the run.")
                total.add(Bundle(sums=bundle.sums))
                spool.add(rows._replace(first_trial=trial) for rows in bundle.rows)
            yield Merged(total.sums, spool)
        for key in dict.fromkeys(self._keys):
            keep.append(self._sums_name(key))
            if self._files[key] != keep[-1]:
                self._folder.move(self._files[key], keep[-1])

    def _recover(self, stored: set[str], names: Iterable[str]) -> float:
        """Returns the CPU seconds of what it finds."""
        seconds = 0.0
        for key, name in zip(self._keys, names, strict=True):
            if name in stored and key not in self._files and (bundle := self._read(key, name)):
                self._files[key], seconds = name, seconds + bundle.cpu_seconds
        return seconds

    def _checkpoint_name(self, key: str) -> str:
        return f"{CHECKPOINTS}/{self._place}/{key}.ckpt"

    def _sums_name(self, key: str) -> str:
        return f"{SUMS}/{self._place}/{key}-0.sums"

    def _read(self, key: str, name: str) -> Bundle | None:
        return unsealed(f"{self._place}/{key}", self._folder.read(name) or b"")
