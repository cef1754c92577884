"""Pieces of a file that has no parser: lines, each with what continues it or stands under it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from agent_journal.code.comments import decoded, without_comments
from agent_journal.code.fingerprint import LINES_TAG, compose, digest
from agent_journal.code.symbols import (
    NO_SURROUNDINGS,
    Excerpt,
    Interior,
    Wanted,
    merged,
    name_parts,
)

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"' + r"|(?<!\w)'[^'\n]*+'"
_SPACE = re.compile(rf"({_QUOTED})|\s*+([=,;:(){{}}\[\]<>])\s*+|\s++")
_BRACKET = re.compile(rf"{_QUOTED}|([(\[{{])|([)\]}}])")
_SECTION = re.compile(r"\[[^\[\]]+\]|\[\[[^\[\]]+\]\]")
_HEADING = re.compile(rf"({_SECTION.pattern})\s*(?:[;#]|$)")
_RUN = re.compile(r"([0-9]{1,9}) ([0-9]{1,9})((?: [0-9a-f]{6}){3})")
_MAX_NESTED = 32  # blocks; more are braces that never close
_MAX_CONTINUED = 500  # lines; a bracket that stays open for longer is prose


class _Line(NamedTuple):
    """A line that is not blank, with those that a backslash joins to it."""

    first: int
    last: int
    indent: int
    text: str


class Lines(Interior):
    """`symbol` is a name in the file, and stands for the lines that hold it."""

    def __init__(self, path: str, content: bytes) -> None:
        self._binary = content if decoded(content) is None else None
        text = "" if self._binary else without_comments(path, content, for_pins=True).text
        self._lines = list(_logical_lines(text))
        self._has_statements = path.lower().endswith(".sql")

    def excerpt(self, symbol: str, wanted: Wanted) -> Excerpt | None:
        hits = self._hits(symbol, wanted)
        return self._excerpt(self._pieces(hits), [hit.start for hit in hits]) if hits else None

    def surroundings(
        self, symbol: str, wanted: Wanted | None, constants: Sequence[str] | None = None
    ) -> Excerpt | None:
        """The `[section]` and the `block {` lines that the pieces stand under."""
        if wanted is None:
            return None
        starts = {piece.start for piece in self._pieces(self._hits(symbol, wanted))}
        section, blocks, found, lines = list[_Line](), list[_Line](), list[_Line](), self._lines
        for at, line in enumerate(lines[: max(starts, default=-1) + 1]):
            if line.text.startswith("}"):
                del blocks[-1:]
            if not self._has_statements and (heading := _HEADING.match(line.text)):
                section = [line._replace(text=heading[1])]
            elif at in starts:
                found += section + blocks[-_MAX_NESTED:]
            if line.text.endswith("{"):
                own = lines[at - 1] if line.text == "{" and at else line
                blocks.append(own._replace(text=own.text.strip("{} \t").replace("'", '"')))
        text = "\n".join(dict.fromkeys(_squeezed(each.text) for each in found))
        spans = merged((each.first, each.last) for each in found)
        return Excerpt(digest(text.encode()) if found else NO_SURROUNDINGS, spans, [])

    def whole(self) -> str:
        """Here it counts how lines nest, though not how wide each level is."""
        if self._binary:
            return compose(LINES_TAG, whole=self._binary, weight=0, body=self._binary)
        margins, texts = list[int](), []
        for line in self._lines:
            margins[bisect_left(margins, line.indent) :] = [line.indent]
            texts.append(f"{len(margins)} {_squeezed(line.text)}")
        return _fingerprint(texts)

    def describe_run(self, first: int, last: int) -> str | None:
        """What `run` needs to find some lines again; None if they are blank or comments.

        It is how many pieces they make, how many lines are like the first, and the hashes of the
        first line and of the two around them all. No text is in it, so nothing needs masking.
        """
        chosen = [
            i for i, each in enumerate(self._lines) if each.first <= last and first <= each.last
        ]
        if not chosen:
            return None
        pieces = self._pieces([range(at, at + 1) for at in chosen])
        start, hashes = chosen[0], self._hashes
        around = f"{hashes[start]} {hashes[start - 1]} {hashes[pieces[-1].stop]}"
        return f"{len(pieces)} {hashes.count(hashes[start])} {around}"

    def run(self, description: str) -> Excerpt | None:
        """The lines that were described or, by their neighbours, what stands in their place."""
        if (described := _RUN.fullmatch(description)) is None:
            return None
        count, twins = int(described[1]), int(described[2])
        own, before, after = described[3].split()
        hashes, scored = self._hashes, []
        all_there = hashes.count(own) >= twins
        for start in range(len(self._lines)):
            is_same, follows = hashes[start] == own, hashes[start - 1] == before
            if is_same or (follows and hashes[start] != after):
                pieces = self._following(start, count)
                neighbours = follows + (hashes[pieces[-1].stop] == after)
                if neighbours or all_there:  # An equal line counts for more than one neighbour.
                    scored.append((3 * is_same + 2 * neighbours, is_same, pieces))
        best = max((score for score, _, _ in scored), default=0)
        winners = [(is_same, pieces) for score, is_same, pieces in scored if score == best]
        if not winners or (len(winners) > 1 and not winners[0][0]):
            return None
        pieces = winners[0][1]
        return self._excerpt(pieces, [at for piece in pieces for at in piece])

    def _following(self, start: int, count: int) -> list[range]:
        pieces: list[range] = []
        while len(pieces) < count and start < len(self._lines):
            pieces.append(range(start, self._end_of(start)))
            start = pieces[-1].stop
        return pieces

    def _hits(self, symbol: str, wanted: Wanted) -> list[range]:
        hits = self._named(wanted.text) if wanted.is_name else self._holding(wanted)
        if not symbol:
            return hits
        inside = {at for piece in self._pieces(self._named(symbol)) for at in piece}
        return [hit for hit in hits if hit.start in inside]

    def _holding(self, wanted: Wanted) -> list[range]:
        """The lines of each line's first match. It may run on, as a wrapped sentence does."""
        text, starts = self._searched
        pattern, hits, at = wanted.pattern(), [], 0
        while at < len(text) and (match := pattern.search(text, at)):
            first = bisect_right(starts, match.start()) - 1
            hits.append(range(first, bisect_right(starts, match.end() - 1)))
            at = max(match.end(), starts[first + 1])
        return hits

    def _named(self, name: str) -> list[range]:
        """`Outer.inner` is there if each of its parts is, and means the `inner` under `Outer`."""
        if hits := self._holding(Wanted(name, is_name=True)):
            return hits
        for index, part in enumerate(name_parts(name)[:16]):
            inside = {at for piece in self._pieces(hits) for at in piece}
            found = self._holding(Wanted(part, is_name=True)) if hits or not index else []
            hits = [hit for hit in found if hit.start in inside] or found
        return hits

    def _pieces(self, hits: Sequence[range]) -> list[range]:
        pieces: list[range] = []
        for hit in hits:
            if not pieces or hit.start >= pieces[-1].stop:
                pieces.append(range(hit.start, max(map(self._end_of, hit))))
        return pieces

    def _end_of(self, start: int) -> int:
        """Where the piece ends that starts at a line."""
        lines, head = self._lines, self._lines[start]
        is_section = not head.indent and _SECTION.fullmatch(head.text)
        end = start + 1 if is_section else self._end_of_statement(start)
        while end < len(lines):
            line = lines[end]
            if line.indent > head.indent or (is_section and not _SECTION.fullmatch(line.text)):
                end += 1
            elif line.text == "{" and end == start + 1 and not is_section:
                end = self._end_of_statement(end)
            else:
                break
        return end

    def _end_of_statement(self, start: int) -> int:
        """Past the line that closes what this one opens. In SQL, that takes a semicolon."""
        needs_semicolon, depth = self._has_statements and not self._lines[start].indent, 0
        for at in range(start, min(start + _MAX_CONTINUED, len(self._lines))):
            line = self._lines[at]
            for opener, closer in _BRACKET.findall(line.text):
                depth = max(depth + bool(opener) - bool(closer), 0)
            if depth == 0 and (not needs_semicolon or line.text.endswith(";")):
                return at + 1
        return start + 1

    def _excerpt(self, pieces: Sequence[range], hits: Sequence[int]) -> Excerpt:
        lines = self._lines
        # A comma comes and goes with the item after it.
        texts = [_squeezed(" ".join(lines[at].text for at in p)).rstrip(",") for p in pieces]
        spans = merged((lines[piece.start].first, lines[piece.stop - 1].last) for piece in pieces)
        numbers = {n for at in hits for n in range(lines[at].first, lines[at].last + 1)}
        return Excerpt(_fingerprint(texts), spans, sorted(numbers))

    @cached_property
    def _searched(self) -> tuple[str, list[int]]:
        texts = [line.text + "\n" for line in self._lines]
        return "".join(texts), [0, *accumulate(map(len, texts))]

    @cached_property
    def _hashes(self) -> list[str]:
        """One for each line, and a last one that stands for both ends of the file."""
        texts = [*(_squeezed(line.text).rstrip(",") for line in self._lines), "\n"]
        return [digest(text.encode(), 6) for text in texts]


def _logical_lines(text: str) -> Iterator[_Line]:
    parts: list[str] = []
    lines = [(number, raw) for number, raw in enumerate(text.split("\n"), 1) if raw.strip()]
    first = indent = 0
    for number, raw in lines:
        if not parts:
            first, indent = number, len(raw[: -len(raw.lstrip())].expandtabs())
        parts.append(raw.strip().removesuffix("\\").rstrip())
        if not raw.rstrip().endswith("\\") or number == lines[-1][0]:
            yield _Line(first, number, indent, " ".join(parts))
            parts = []


def _squeezed(text: str) -> str:
    """Without white space around punctuation. Between words, and inside quotes, it counts."""
    return _SPACE.sub(lambda match: match[1] or match[2] or " ", text)


def _fingerprint(texts: Sequence[str]) -> str:
    body = "\n".join(texts).encode()
    return compose(LINES_TAG, whole=body, weight=len(body.split()), body=body)
