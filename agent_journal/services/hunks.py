"""The hunks of a unified diff between two selections of lines, numbered as in their files."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple


class Line(NamedTuple):
    number: int
    text: str


class _Block(NamedTuple):
    """Lines that follow each other in the old file, and those that stand for them in the new."""

    old: Sequence[Line]
    new: Sequence[Line]
    is_equal: bool


def hunks(before: Sequence[Line], after: Sequence[Line]) -> Iterator[str]:
    """A hunk ends where a selection skips lines, so distant code never reads as adjacent."""
    matcher = difflib.SequenceMatcher(None, [x.text for x in before], [x.text for x in after])
    for group in matcher.get_grouped_opcodes():
        # The last line shown of each side, or the one before the first.
        old_end, new_end = _line_before(before, group[0][1]), _line_before(after, group[0][3])
        old_count = new_count = 0
        rows: list[str] = []
        for tag, old_from, old_to, new_from, new_to in group:
            for old, new, is_equal in _blocks(
                before[old_from:old_to], after[new_from:new_to], is_equal=tag == "equal"
            ):
                skips_old = old_count and old and old[0].number != old_end + 1
                if skips_old or (new_count and new and new[0].number != new_end + 1):
                    yield from (_header(old_end, old_count, new_end, new_count), *rows)
                    rows, old_count, new_count = [], 0, 0
                rows += [(" " if is_equal else "-") + line.text for line in old]
                rows += [] if is_equal else ["+" + line.text for line in new]
                old_end, old_count = old[-1].number if old else old_end, old_count + len(old)
                new_end, new_count = new[-1].number if new else new_end, new_count + len(new)
        yield from (_header(old_end, old_count, new_end, new_count), *rows)


def _line_before(lines: Sequence[Line], index: int) -> int:
    return lines[index].number - 1 if index < len(lines) else lines[-1].number if lines else 0


def _blocks(old: Sequence[Line], new: Sequence[Line], *, is_equal: bool) -> list[_Block]:
    if is_equal:
        return [_Block([a], [b], is_equal) for a, b in zip(old, new, strict=True)]
    return [_Block(a or [], b or [], is_equal) for a, b in zip_longest(_runs(old), _runs(new))]


def _runs(lines: Sequence[Line]) -> list[list[Line]]:
    grouped = groupby(enumerate(lines), lambda each: each[1].number - each[0])
    return [[line for _, line in run] for _, run in grouped]


def _header(old_end: int, old_count: int, new_end: int, new_count: int) -> str:
    return f"@@ -{_range(old_end, old_count)} +{_range(new_end, new_count)} @@"


def _range(end: int, count: int) -> str:
    """An empty range is named by the line before it."""
    return str(end) if count == 1 else f"{end - max(count - 1, 0)},{count}"
