"""Reading a finished output."""

import os
import warnings
from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import InputError
from pipeline.messages import suggestion
from pipeline.store.draft import is_unfinished
from pipeline.store.folder import Folder, StorageError
from pipeline.store.manifest import DATA_FILE, MANIFEST, damage, read_manifest


class Results:
    """Only the files that the manifest lists are read, and each is checked against its checksum."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.folder = folder = Folder(location)
        try:
            manifest = read_manifest(folder)
            unfinished = is_unfinished(folder, manifest)
        except StorageError as error:
            raise InputError(str(error)) from None
        if manifest is None:
            if unfinished:
                raise InputError(
                    f"the run in {folder.label} is unfinished. Wait for it, or resume it with the same command."
                )
            cause = f"has no {MANIFEST}" if folder.exists() else "does not exist"
            raise InputError(f"no results: {folder.label} {cause}. Give the output folder of a finished run.")
        if unfinished:
            warnings.warn(f"a newer run in {folder.label} is unfinished; these are the earlier results.", stacklevel=3)
        self.manifest = manifest
        self.tables = list(dict.fromkeys(name.partition("/")[0] for name in manifest["files"]))

    def table(self, name: str, game: str | None = None, players: Collection[int] = ()) -> pa.Table:
        """With `game` and `players` as the first columns, unless the table has no partitions."""
        return pa.concat_tables(self.parts(name, game, players))

    def parts(self, table: str, game: str | None = None, players: Collection[int] = ()) -> Iterator[pa.Table]:
        """The same rows as `table`, a file at a time."""
        if table not in self.tables:
            raise InputError(f"{self.folder.label} has no table '{table}'. {suggestion(table, self.tables)}")
        names = self.files(table, game, players)
        if not names:
            raise InputError(f"{table} in {self.folder.label} has no such game or player count. Choose another.")
        return map(self._read, names)

    def files(self, table: str, game: str | None = None, players: Collection[int] = ()) -> list[str]:
        places = (DATA_FILE.fullmatch(name) for name in self.manifest["files"])
        return [
            place[0]
            for place in places
            if place
            and place["table"] == table
            and (game is None or place["game"] == game)
            and (not players or int(place["players"] or 0) in players)
        ]

    def verify(self) -> None:
        for name in self.manifest["files"]:
            self._checked_bytes(name)

    def _checked_bytes(self, name: str) -> bytes | None:
        data = self.folder.read(name)
        if fault := damage(data, self.manifest["files"][name]):
            raise InputError(f"{name} in {self.folder.label} {fault}. Restore it, or run the same job again.")
        return data

    def _read(self, name: str) -> pa.Table:
        rows = pq.ParquetFile(pa.BufferReader(self._checked_bytes(name))).read()
        place = DATA_FILE.fullmatch(name)
        if place and place["game"]:
            rows = rows.add_column(0, "game", pa.repeat(place["game"], len(rows)))
            rows = rows.add_column(1, "players", pa.repeat(int(place["players"]), len(rows)))
        return rows
