"""Digests of dealsim's own source, which tell one build from another whatever its version number."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parent


def source_digest(*patterns: str) -> str:
    digest = hashlib.sha256()
    for pattern in patterns:
        for path in sorted(PACKAGE.glob(pattern)):
            digest.update(path.name.encode() + b"\0" + path.read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()[:16]
