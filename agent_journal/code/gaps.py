"""What a reader could not see. It is returned beside what the reader found, and never dropped."""

from __future__ import annotations

from typing import Literal, NamedTuple

GapKind = Literal[
    "unknown",  # no reader understands it
    "malformed",  # it did not parse
    "computed",  # a program works out the name
    "missing",  # the file, variable or alias that it refers to was not found
    "archive",  # a library's own file, whose name does not tell the library's group
]


class Gap(NamedTuple):
    """Something that was not understood, and may hide an import or a dependency."""

    why: str  # completes "could not be judged (…)"
    text: str | None = None  # what was not understood; None if it may stand for any name
    line: int = 1  # on which that text starts
    path: str = ""  # its file, if that is not the one that was being read
    kind: GapKind = "unknown"
    runtime: bool = True  # False if all that it may hide is for tests, tools or the build
