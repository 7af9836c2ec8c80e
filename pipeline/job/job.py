"""A checked job, and the plain values by which an output knows it."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from pipeline.job.study import Study


@dataclass(frozen=True)
class Job:
    seed: int
    studies: tuple[Study, ...]
    output: str
    # Of every study that a job could name. A lost manifest's files are recognised by them.
    known_tables: Mapping[str, pa.Schema] = field(default_factory=dict, compare=False, repr=False)

    def resolved(self) -> dict[str, Any]:
        """The job with every default filled in, as plain JSON values. Where it is stored is no part of it."""
        studies = {study.name: study.identity() for study in self.studies}
        return plain({"seed": self.seed, **studies})

    def opened(self, known: Mapping[str, Any]) -> "Job":
        """The same job, with its input found. `known` is the `inputs` of an earlier run."""
        tables = [table for study in self.studies for table in study.tables]
        studies = (study.opened(self.output, tables, known.get(study.name, {})) for study in self.studies)
        return replace(self, studies=tuple(studies))

    def inputs(self) -> dict[str, Any]:
        return {study.name: found for study in self.studies if (found := study.inputs())}

    def fingerprints(self, code: Mapping[str, str]) -> dict[str, str]:
        """By study, a digest of all that decides what a shard yields. `code` has the digest of each study's source."""

        def fingerprint(study: Study) -> str:
            text = json.dumps([self.seed, study.name, plain(study.shard_identity()), code[study.name]], sort_keys=True)
            return hashlib.sha256(text.encode()).hexdigest()[:16]

        return {study.name: fingerprint(study) for study in self.studies}


def plain(value: Any) -> Any:
    """The same as JSON values, without the keys that are None: a job file cannot spell that."""
    return json.loads(
        json.dumps(value), object_hook=lambda table: {key: item for key, item in table.items() if item is not None}
    )


def without_infinities(value: Any) -> Any:
    """JSON has no infinity, so a limit that is not set is stored as "inf"."""
    if isinstance(value, dict):
        return {key: without_infinities(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_infinities(item) for item in value]
    return "inf" if value == math.inf else value
