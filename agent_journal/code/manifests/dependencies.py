"""What the readers of manifests return."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Dependency(NamedTuple):
    name: str  # the package's own name, also where the manifest gives it an alias
    line: int
    text: str  # has no version, because accepted violations are stored by it
    runtime: bool
    indirect: bool = False  # listed only because another dependency needs it


class Manifest(NamedTuple):
    dependencies: list[Dependency]
    unreadable: bool  # it may declare more than these: it is malformed, or computes a name


class MalformedManifest(Exception):
    """The rest of the manifest cannot be read."""


# None stands for a declaration whose name cannot be told.
Declarations: TypeAlias = Iterator[Dependency | None]


def declare(
    name: str, line: int, *, runtime: bool, alias: str = "", indirect: bool = False
) -> Dependency:
    text = f"{name} as {alias}" if alias and alias != name else name
    return Dependency(name, line, text, runtime, indirect)
