"""A job file, or the same keys in a mapping, becomes a validated and frozen job."""

import os
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from pipeline.errors import InputError
from pipeline.job.job import Job
from pipeline.job.settings import Settings
from pipeline.job.study import Study
from pipeline.support.messages import redact, shortened
from pipeline.support.text_files import decode, is_uri, read_bytes, typed_path

Studies = Mapping[str, type[Study]]  # by the name of their table in a job file

MAX_JOB_BYTES = 12_000_000  # two of the longest ranges

_STRING_OR_COMMENT = re.compile(
    r"""
    "{3} (?: [^"\\] | \\. | "(?!"") )* "{0,5}
    | '{3} (?: [^'] | '(?!'') )* '{0,5}
    | " (?: [^"\\\n] | \\. )* "?
    | ' [^'\n]* '?
    | \# [^\n]*
    """,
    re.VERBOSE | re.DOTALL,
)
# Outside strings and comments, only a key can have two dots. tomllib needs memory by the square of their number.
_DEEP_KEY = re.compile(r"(?:\.[^.=,\n]*){8}")

# Slips that TOML's own messages do not explain.
_SYNTAX_MENDS = {
    r"[“”‘’]": 'Use straight quotes: "like this".',
    r"=\s*\d{1,3}([,.' ]\d{3})+": "Group digits with underscores: 4_000_000.",
    r"=\s*\d+\s*-\s*\d+": 'Put a range in quotes: "2-10".',
    r"=\s*[\d.]+\s*%": "Write a share as a fraction: 0.05 for 5%.",
    r"=\s*\d+,\d+\s*(#|$)": "Write a decimal point, 0.5, or a list, [2, 6].",
    r'=\s*"[^"]*\\': "Put a path with backslashes in single quotes.",
    r"=\s*\[?\s*[A-Za-z]": "Put text in quotes.",
}


def read_job(source: str | os.PathLike[str] | Mapping[str, Any], known: Studies) -> Job:
    if isinstance(source, Mapping):
        return parse_job(source, "job", known)
    if is_uri(os.fspath(source)):
        raise InputError(f"the job file {redact(os.fspath(source))} is a URI. Give a path on this machine.")
    path = typed_path(source)
    data = read_bytes(path, "job file", MAX_JOB_BYTES, "A job is a few lines of TOML; check the path.")
    try:
        return parse_job(_parse_toml(decode(data)), path.stem, known)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_job(document: Mapping[str, Any], name: str, known: Studies) -> Job:
    for key in document:
        if owners := [study.name for study in known.values() if key in study.keys()]:  # noqa: SIM118
            raise InputError(f"'{key}' belongs to a study. Put a line such as [{owners[0]}] above it.")
    top = Settings("", document, ["seed", "output", *known])
    studies = tuple(
        study.from_settings(Settings(f"[{key}]", document[key], study.keys()))
        for key, study in known.items()
        if key in document
    )
    if not studies:
        raise InputError(f"the job has no study. Add one of: {', '.join(f'[{key}]' for key in known)}.")
    tables = {table: schema for study in known.values() for table, schema in study.tables.items()}
    return Job(top.count("seed", 0, least=0), studies, top.text("output", f"outputs/{name}"), tables)


def _parse_toml(text: str) -> dict[str, Any]:
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    if _DEEP_KEY.search(_STRING_OR_COMMENT.sub("", text)):
        raise InputError("not a job: a key or a [table] has far too many dots. Put text in quotes, or check the path.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        if re.search("overwrite|twice", str(error)):
            mend = "Keep only one line for each key and each [table]."
        else:
            mends = (mend for pattern, mend in _SYNTAX_MENDS.items() if re.search(pattern, line[:1000]))
            mend = next(mends, "Write one `key = value` a line.")
        raise InputError(f"not valid TOML: {shortened(str(error), 200)}. {mend}") from None
    except (RecursionError, ValueError):
        raise InputError("not a job: a value is far too long or too deeply nested. Check the path.") from None
