"""Before a rule on names holds, they are looked for as plain text in what was not understood.

So a rare format needs no reader, and still hides nothing. A gap that mentions none of the names
casts no doubt, which keeps ordinary rules checkable.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from agent_journal.code.gaps import Gap
from agent_journal.model.wording import clip


class Doubt(NamedTuple):
    """Why a file may hold more than was found in it."""

    why: str
    line: int = 0  # 0 for the file as a whole
    path: str = ""  # of the place, if that lies in another file


def first_doubt(path: str, gaps: Iterable[Gap], names: Collection[str]) -> Doubt | None:
    """The first of a file's gaps that may hide one of the names. `*` may hide in any."""
    for gap in gaps:
        if gap.text is None:
            return Doubt(gap.why, gap.line if gap.line > 1 else 0, gap.path)
        for name in names:
            parts = _parts(name)
            if not parts:
                return Doubt(gap.why, gap.line, gap.path)
            # A relative name leaves out the parts that the file's own path supplies.
            *outer, last = parts
            found = last.find(gap.text)
            if found is not None and None not in (
                each.find(f"{path} {gap.text}") for each in outer
            ):
                line = gap.line + gap.text.count("\n", 0, found)
                return Doubt(f"{gap.why}, and it mentions {clip(name, 60)}", line, gap.path)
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
