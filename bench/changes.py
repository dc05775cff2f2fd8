"""Finds how much of a built site another build changed, which is what `publish` would push."""

import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Content:
    size: int
    digest: bytes


def contents(output: Path) -> dict[Path, Content]:
    found = {}
    for path in output.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                found[path] = Content(path.stat().st_size, hashlib.file_digest(file, "sha256").digest())
    return found


def changed_sizes(before: dict[Path, Content], after: dict[Path, Content]) -> dict[Path, int]:
    """The whole size of each file that is new or has other bytes. A removed file costs nothing to push."""
    return {path: content.size for path, content in after.items() if before.get(path) != content}
