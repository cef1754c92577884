"""What a reader could not see, and the backstop: whether that may hide one of a rule's names.

A gap is returned beside what the reader found, and never dropped. Before a rule holds, its names
are looked for in each gap as plain text. So a rare format needs no reader, and still hides nothing.
A gap that mentions none of the names casts no doubt, which keeps ordinary rules checkable.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from agent_journal.model.wording import clip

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

    def placed(self, path: str) -> str:
        """As a finding says it of the file at `path`."""
        return f"{self.path or path}:{self.line}: {self.why}"


def first_doubt(path: str, gaps: Iterable[Gap], names: Collection[str]) -> Gap | None:
    """The first of a file's gaps that may hide one of the names, at the line that mentions it."""
    for gap in gaps:
        if gap.text is None:
            return gap
        for name in names:
            parts = _parts(name)
            if not parts:  # `*` may hide in any.
                return gap
            # A relative name leaves out the parts that the file's own path supplies.
            *outer, last = parts
            found = last.find(gap.text)
            if found is None:
                continue
            if all(each.find(f"{path} {gap.text}") is not None for each in outer):
                line = gap.line + gap.text.count("\n", 0, found)
                return gap._replace(why=f"{gap.why}, and it mentions {clip(name, 60)}", line=line)
    return None


class _Part(NamedTuple):
    pattern: re.Pattern[str]
    starts_word: bool
    ends_word: bool

    def find(self, text: str) -> int | None:
        """Where it first stands apart from the letters around it."""
        for found in self.pattern.finditer(text):
            starts = not self.starts_word or _is_edge(text, found.start())
            if starts and (not self.ends_word or _is_edge(text, found.end())):
                return found.start()
        return None


def _is_edge(text: str, at: int) -> bool:
    """Whether a word may start or end here, as both do in `fooBar` and in `"foo\\nbar"`."""
    before, after = text[max(at - 1, 0) : at], text[at : at + 1]
    if not (before.isalpha() and after.isalpha()):
        return True
    return (before.islower() and after.isupper()) or text[max(at - 2, 0) : at] in ("\\n", "\\t")


@lru_cache(maxsize=256)
def _parts(name: str) -> list[_Part]:
    """A pattern for each part of a name, since the parts may be written apart from each other.

    Neither case nor `-` and `_` count: each ecosystem has its own habits.
    """
    found = []
    for part in re.split(r"[/\\.:@]", name):
        # Of a part with `*`, the longest run of letters will do, and nothing can backtrack.
        pieces = part.split("*")
        longest = max(pieces, key=len)
        if words := re.findall(r"[^\W_]+", longest):
            pattern = re.compile("[-_.]?".join(words), re.IGNORECASE)
            found.append(_Part(pattern, pieces[0] == longest, pieces[-1] == longest))
    return found
