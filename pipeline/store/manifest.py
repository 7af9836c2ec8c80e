"""manifest.json: written last, it says that a run is finished and which files it is made of."""

import hashlib
import json
import math
import re
from typing import Any, TypedDict

from pipeline.errors import InputError
from pipeline.store.folder import Folder

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
REPORT = "report.html"
REPORT_MARK = '<meta name="generator" content="dealsim">'
DATA_FILE = re.compile(r"(?P<table>[a-z]\w*)/(?:game=(?P<game>\w+)/players=(?P<players>\d+)/)?part-\d+\.parquet")


class FileEntry(TypedDict):
    rows: int
    bytes: int
    sha256: str


class Manifest(TypedDict):
    format_version: int
    run_id: str
    job: dict[str, Any]
    code: str  # digest of the source that decides results
    versions: dict[str, str]
    timings: dict[str, Any]
    files: dict[str, FileEntry]


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_report(content: bytes) -> bool:
    return REPORT_MARK.encode() in content[:1000]


def to_json(value: Any) -> bytes:
    return json.dumps(without_infinities(value), indent=2, allow_nan=False).encode() + b"\n"


def without_infinities(value: Any) -> Any:
    """JSON has no infinity, so a limit that is not set is stored as "inf"."""
    if isinstance(value, dict):
        return {key: without_infinities(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_infinities(item) for item in value]
    return "inf" if value == math.inf else value


def read_manifest(folder: Folder) -> Manifest | None:
    data = folder.read(MANIFEST)
    if data is None:
        return None
    try:
        manifest = json.loads(data)
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder.label} is in format version {manifest['format_version']}, which is newer than this "
                f"dealsim knows (version {FORMAT_VERSION}). Upgrade dealsim."
            )
        whole = manifest.keys() >= Manifest.__required_keys__ and all(
            DATA_FILE.fullmatch(name) and entry.keys() >= FileEntry.__required_keys__
            for name, entry in manifest["files"].items()
        )
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        whole = False
    if not whole:
        raise InputError(
            f"{MANIFEST} in {folder.label} is damaged, or dealsim did not write it. "
            "Restore it from a copy, or run the job into another folder."
        )
    return manifest


def damage(data: bytes | None, entry: FileEntry) -> str:
    """What is wrong with a data file, or "" if nothing is."""
    if data is None:
        return "is missing"
    return "" if checksum(data) == entry["sha256"] else "fails its checksum"
