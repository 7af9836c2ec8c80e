"""Text files as editors and spreadsheets really save them."""

import io
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.errors import InputError
from pipeline.support.messages import rough_size

NO_TEXT = "it is not a text file. Save it as plain text, in UTF-8."


def is_uri(location: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+://", location) is not None


def is_utf8(text: str) -> bool:
    """Python gives the other bytes of a path or a file as surrogates, which Arrow and TOML cannot take."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def typed_path(path: str | os.PathLike[str]) -> Path:
    """With a leading ~ expanded, as a shell would have done."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def backslash_mend(path: str) -> str:
    """A sentence for a path such as "logs\\new", of which TOML or Python has made a line break. Otherwise ""."""
    has_code = re.search(r"[\a\b\t\n\v\f\r]", path)
    return " Write / for each backslash, which in quotes starts a code such as \\n." if has_code else ""


def read_bytes(path: Path, what: str, most_bytes: int, mend_if_large: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"the {what} {path} does not exist. Check the path.{backslash_mend(str(path))}") from None
    except OSError as error:
        mend = backslash_mend(str(path)) or " Give a readable file."
        raise InputError(f"cannot read the {what} {path}: {error.strerror}.{mend}") from None
    if len(data) > most_bytes:
        raise InputError(f"the {what} {path} is too large: the limit is {rough_size(most_bytes)}. {mend_if_large}")
    return data


def decode(data: bytes) -> str:
    """The text of a small file, as `decoded_blocks` reads it."""
    text = "".join(decoded_blocks(io.BufferedReader(io.BytesIO(data)), len(data)))
    if "\0" in text:
        raise InputError(NO_TEXT)
    return text


def decoded_blocks(file: io.BufferedReader, characters: int) -> Iterator[str]:
    """UTF-8, UTF-16 or Windows-1252, in blocks of whole lines that end in LF. Whatever bytes it meets, it goes on."""
    encoding = json.detect_encoding(file.peek(4))  # which form of Unicode, with or without a byte-order mark
    text = io.TextIOWrapper(file, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    while block := text.read(characters) + text.readline(characters):
        yield block if is_utf8(block) else "\n".join(map(_guessed, block.split("\n")))


def _guessed(line: str) -> str:
    """The line in its own encoding, as two programs may have written to one log."""
    import ftfy

    # Between spaces, no letter passes for a byte-order mark or for half a character.
    return ftfy.guess_bytes(f" {line} ".encode(errors="surrogateescape"))[0][1:-1]
