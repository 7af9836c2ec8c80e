"""The stored bundles of one cell: checkpoints while a run is unfinished, and its sums afterwards.

A file is a checksum of its own name and content, then a bundle. The name holds the study's fingerprint and the
first and last trials, so a file of other keys or other code fails its checksum. The fingerprint leaves out how
many trials and cells the job has, which is why a larger job can use the same files.
"""

import hashlib
import re
from bisect import bisect_right, insort
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.errors import DealsimError
from pipeline.job.study import Cell
from pipeline.store.bundles import Bundle, Rows, joined
from pipeline.store.folder import WORK, Folder
from pipeline.store.parts import PART_GROUPS
from pipeline.store.spool import Spool
from pipeline.support.messages import tell

CHECKPOINTS = f"{WORK}/checkpoints"
SUMS = "_sums"
# Only files named so, below those folders, are dealsim's to remove.
CHECKPOINT_NAME = r"[0-9a-f]{16}/[\w-]+/(\d+-\d+|[0-9a-f]{32})\.ckpt"
SUMS_NAME = r"[0-9a-f]{16}/[\w-]+/(\d+-\d+|[0-9a-f]{32})-\d+\.sums"
_CHECKSUM_BYTES = 32


class Saved(NamedTuple):
    names: list[str]  # the files that together hold the bundle
    spans: list[range]
    cpu_seconds: float

    def trials(self) -> int:
        return sum(map(len, self.spans))


class Merged(NamedTuple):
    """All shards of a cell."""

    sums: dict[str, NDArray[np.int64]]
    spool: Spool


class Checkpoints:
    def __init__(self, folder: Folder, fingerprint: str, study: str, cell: Cell, shard_trials: int) -> None:
        self._folder, self._shard_trials = folder, shard_trials
        self._place = f"{fingerprint}/{study}-{cell.game}-{cell.players}-{shard_trials}"
        self._saved: dict[str, Saved] = {}  # by first name

    def recover_sums(self, listed: Collection[str]) -> None:
        """Take up this cell's share of the sums that a manifest lists."""
        bundles: dict[str, list[str]] = {}
        for name in listed:
            if name.startswith(f"{SUMS}/{self._place}/") and (found := re.fullmatch(f"{SUMS}/{SUMS_NAME}", name)):
                bundles.setdefault(found[1], []).append(name)
        for names in bundles.values():
            self._recover(names)

    def recover_checkpoints(self) -> None:
        for name in self._folder.list(f"{CHECKPOINTS}/{self._place}", r"\d+-\d+\.ckpt"):
            if not self._recover([name]):
                tell(f"The checkpoint {name} is damaged. Its shards will be computed again.")

    def missing(self, trials: int) -> list[range]:
        """What must be computed for a cell of so many trials."""
        spans = joined(span for saved in self._chosen(trials) for span in saved.spans)
        gaps = map(range, [0, *(span.stop for span in spans)], [*(span.start for span in spans), trials])
        return [gap for gap in gaps if gap]

    def save(self, bundle: Bundle, replacing: str | None = None) -> str:
        spans = joined(bundle.spans)
        name = f"{CHECKPOINTS}/{self._place}/{spans[0].start}-{spans[-1].stop}.ckpt"
        self._write(name, bundle)
        self._saved[name] = Saved([name], spans, bundle.cpu_seconds)
        if replacing and replacing != name:
            del self._saved[replacing]
            self._folder.delete(replacing)
        return name

    def cpu_seconds(self, trials: int) -> float:
        return sum(saved.cpu_seconds for saved in self._chosen(trials))

    def sums(self, trials: int) -> dict[str, NDArray[np.int64]]:
        total = Bundle()
        for saved in self._chosen(trials):
            for bundle in self._bundles(saved):
                total.add(Bundle(sums=bundle.sums))
        return _by_name(total.sums)

    @contextmanager
    def merged(self, trials: int, keep: list[str]) -> Iterator[Merged]:
        """Reads each file once. It also stores the cell's sums, and lists their files in `keep`.

        A last shard that is short is kept apart, since a larger job has a longer one in its place.
        """
        if self.missing(trials):
            raise DealsimError(f"shards of {self._place} are missing.")
        whole = range(trials - trials % self._shard_trials)
        totals = {whole: Bundle(), range(whole.stop, trials): Bundle()}
        with closing(Spool()) as spool:
            chosen = self._chosen(trials)
            for saved in chosen:
                total = next(total for span, total in totals.items() if saved.spans[0].start in span)
                for bundle in self._bundles(saved):
                    total.add(Bundle(sums=bundle.sums))
                    spool.add(bundle.rows)
            kept = {saved.spans[0]: saved.names for saved in chosen if saved.names[0].startswith(SUMS)}
            everything = Bundle()
            for span in filter(None, list(totals)):
                total = totals.pop(span)
                keep += kept.get(span) or self._keep(span, total.sums, spool)
                everything.add(total)
            del total
            yield Merged(_by_name(everything.sums), spool)

    def _keep(self, span: range, sums: dict[str, NDArray[Any]], spool: Spool) -> list[str]:
        """The bytes depend on the job alone."""
        rows = (Rows.of(span.start, kind, _copied(piece)) for kind in spool.kinds() for piece in spool.rows(kind, span))
        names: list[str] = []
        while (some := list(islice(rows, PART_GROUPS))) or not names:
            names.append(f"{SUMS}/{self._place}/{span.start}-{span.stop}-{len(names)}.sums")
            self._write(names[-1], Bundle([span], _by_name(sums), some))
            sums = {}
        return names

    def _chosen(self, trials: int) -> list[Saved]:
        """Bundles that lie within a cell of so many trials and share none, largest first."""
        chosen: list[Saved] = []
        ends: list[int] = []  # of the spans so far, in order: start, stop, start...

        def is_free(span: range) -> bool:
            place = bisect_right(ends, span.start)
            return place % 2 == 0 and (place == len(ends) or span.stop <= ends[place])

        for saved in sorted(self._saved.values(), key=Saved.trials, reverse=True):
            stop = saved.spans[-1].stop
            fits = stop == trials or (stop < trials and stop % self._shard_trials == 0)
            if fits and all(map(is_free, saved.spans)):
                chosen.append(saved)
                for span in saved.spans:
                    insort(ends, span.start)
                    insort(ends, span.stop)
        return chosen

    def _recover(self, names: list[str]) -> bool:
        for name in names:
            if (bundle := self._read(name)) is None:
                return False
            saved = Saved(names, bundle.spans, bundle.cpu_seconds)
        self._saved[names[0]] = saved
        return True

    def _bundles(self, saved: Saved) -> Iterator[Bundle]:
        for name in saved.names:
            if (bundle := self._read(name)) is None:
                raise DealsimError(f"{name} was damaged during the run.")
            yield bundle

    def _write(self, name: str, bundle: Bundle) -> None:
        self._folder.write(name, sealed(name, bundle))

    def _read(self, name: str) -> Bundle | None:
        return unsealed(name, self._folder.read(name) or b"")


def sealed(name: str, bundle: Bundle) -> bytes:
    """A file's bytes, which can be read only under the same name."""
    content = bundle.to_bytes()
    return _checksum(name, content) + content


def unsealed(name: str, data: bytes) -> Bundle | None:
    """None if the file is damaged, or was sealed under another name."""
    content = data[_CHECKSUM_BYTES:]
    return Bundle.from_bytes(content) if data[:_CHECKSUM_BYTES] == _checksum(name, content) else None


def _checksum(name: str, content: bytes) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(content)
    return digest.digest()


def _by_name(sums: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Shards need not all have the same sums, so their order would otherwise depend on which came first."""
    return dict(sorted(sums.items()))


def _copied(table: pa.Table) -> pa.Table:
    """A slice is written with some of its neighbours' bytes as padding, and a copy is not."""
    return table.take(np.arange(len(table)))
