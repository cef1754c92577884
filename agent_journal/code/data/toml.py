"""TOML 1.1. tomllib knows neither that version nor positions, and only decodes the scalars."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NoReturn

from agent_journal.code.data import ParseError, Setting, outline
from agent_journal.code.data.outline import Value
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, Outline

_TAG = "1c0cf1"  # Stored pins have it.
_SPACES = re.compile(rb"[ \t]*+")
_BLANK = re.compile(rb"(?:[ \t\n]++|#[^\n]*+)*+")
_LINE_END = re.compile(rb"[ \t]*+(?:#[^\n]*+)?(?:\n|\Z)")
_STRING = rb""""(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
_LONG_STRING = rb'"""(?s:[^"\\]++|\\.|"(?!""))*+"{3,5}' rb"|'''(?:[^']++|'(?!''))*+'{3,5}"
_KEY = re.compile(rb"[ \t]*+([A-Za-z0-9_-]++|%b)[ \t]*+" % _STRING)
_SCALAR = re.compile(rb"%b|%b|[\w.:+-]++(?: [0-9][\w.:+-]*+)?" % (_LONG_STRING, _STRING))
_PLAIN_STRING = re.compile(r""""[^"\\\n]*"|'[^'\n]*'""")
_SHORT_TIME = r"^((?:[\d-]{10}[Tt ])?\d\d:\d\d)(?!:)"
_NEW_ESCAPES = {"\\e": "\\u001b", "\\x": "\\u00"}
_TYPE_NAMES = {"int": "integer", "date": "local_date", "time": "local_time"}


def parse(text: str) -> Setting:
    """A document, as values with their lines. Raises ParseError."""
    source = SourceText(text.encode())
    return outline.as_setting(_Reader(source.text, is_strict=True).read(), source)


def read(source: SourceText, *, is_1_0: bool = False) -> Outline:
    """The key paths of a TOML text. Blocks that do not parse are left out."""
    text = source.text
    try:
        document, errors = _Reader(text, is_1_0=is_1_0).read(), list[ByteRange]()
    except ParseError:
        document, errors = _repaired(text, is_1_0=is_1_0)
    # A broken header misplaces the keys under it.
    has_lost_header = any(text.startswith(b"[", start) for start, _ in errors)
    doubtful = [(0, len(text))] if has_lost_header else errors
    return outline.of_documents([document], _TAG, source, errors, doubtful)


def _repaired(text: bytes, *, is_1_0: bool) -> tuple[Value, list[ByteRange]]:
    """What can be read of a text with syntax errors, and the ranges that cannot."""
    from agent_journal.code.syntax.lexer import HASH_COMMENTS, Lexer
    from agent_journal.code.syntax.repair import blanked, find_unparsed_blocks

    def parses(ranges: Sequence[ByteRange]) -> bool:
        try:
            _Reader(b"".join(text[start:end] for start, end in ranges), is_1_0=is_1_0).read()
        except ParseError:
            return False
        return True

    lexer = Lexer(HASH_COMMENTS, _LONG_STRING + b"|" + _STRING)
    errors = [(block.start, block.end) for block in find_unparsed_blocks(text, lexer, parses)]
    try:
        return _Reader(blanked(text, errors), is_1_0=is_1_0).read(), errors
    except ParseError:
        return Value([]), [(0, len(text))]


class _Reader:
    """Reads one text. Only a strict reader minds a key that is defined twice."""

    def __init__(self, text: bytes, *, is_strict: bool = False, is_1_0: bool = False) -> None:
        self._document = Value([])
        self._text, self._position = text, 0
        self._is_strict, self._is_1_0 = is_strict, is_1_0
        self._headed: set[Value] = set()  # the tables that have had their header
        self._closed: set[Value] = set()  # what stands after a `=`, to which nothing can be added

    def read(self) -> Value:
        """Raises ParseError."""
        table, way = self._document, list[Value]()
        while self._skip(_BLANK):
            if self._text.startswith(b"[", self._position):
                way = self._header()
                table = way[-1]
            else:
                self._read_values(self._pair(table))
                for each in way:  # A table reaches to the end of its last pair.
                    each.ranges[-1] = (each.ranges[-1][0], self._position)
            self._expect(_LINE_END)
        return self._document

    def _header(self) -> list[Value]:
        """The way to the table that `[a.b]` or `[[a.b]]` opens."""
        start = self._position
        self._take(b"[")
        is_item = self._take(b"[")
        keys = self._key(b"]]" if is_item else b"]")
        way = self._descend(self._document, keys)
        table = way[-1]
        if is_item:
            self._require(table.content == "list" or not table.ranges)
            table.content = "list"
            way.append(table.members.setdefault(str(len(table.members)), Value([])))
        else:
            self._require(table.content == "map" and table not in self._headed)
            self._headed.add(table)
        for each in way:
            each.ranges.append((start, self._position))
        return way

    def _read_values(self, values: Iterator[Value]) -> None:
        """Fills each value, and those inside it, without recursion."""
        pending = [values]
        while pending:
            if value := next(pending[-1], None):
                pending.append(self._fill(value))
            else:
                pending.pop()

    def _pair(self, table: Value) -> Iterator[Value]:
        """Reads `key = value`, and stops at the value for that to be filled."""
        start = self._position
        way = self._descend(table, self._key(b"="))
        self._require(not way[-1].ranges)
        self._skip(_SPACES)
        yield way[-1]
        self._closed.add(way[-1])
        for each in way:
            each.ranges.append((start, self._position))

    def _fill(self, value: Value) -> Iterator[Value]:
        """Reads a value, and stops at each one inside it for that to be filled."""
        if self._take(b"["):
            value.content, value.members = "list", {}
            for _ in self._each(b"]", is_free=True):
                start, item = self._position, Value([])
                value.members[str(len(value.members))] = item
                yield item
                item.ranges.append((start, self._position))
        elif self._take(b"{"):
            for _ in self._each(b"}", is_free=not self._is_1_0):
                yield from self._pair(value)
        else:
            value.content, value.scalar = self._scalar(self._expect(_SCALAR)[0].decode())

    def _descend(self, table: Value, keys: list[str]) -> list[Value]:
        """The values along a dotted key, made if need be. Of an array of tables, its last one."""
        way = []
        for key in keys:
            if table.content == "list" and table.members:
                table = next(reversed(table.members.values()))
                way.append(table)
            table = table.members.setdefault(key, Value([]))
            self._require(table not in self._closed)
            way.append(table)
        return way

    def _key(self, closer: bytes) -> list[str]:
        keys: list[str] = []
        while not keys or self._take(b"."):
            spelled = self._expect(_KEY)[1].decode()
            keys.append(
                self._scalar(spelled)[0].partition(":")[2] if spelled[0] in "\"'" else spelled
            )
        if not self._take(closer):
            self._fail()
        return keys

    def _each(self, closer: bytes, *, is_free: bool) -> Iterator[None]:
        """Stops before each item of a list with commas, and goes past the list's end.

        A list that `is_free` may have line breaks, comments and a last comma.
        """
        blank = _BLANK if is_free else _SPACES
        may_close = may_go_on = True
        while self._skip(blank):
            if may_close and self._take(closer):
                return
            if not may_go_on:
                break
            yield
            may_go_on = self._skip(blank) and self._take(b",")
            may_close = is_free or not may_go_on
        self._fail()

    def _scalar(self, spelled: str) -> tuple[str, str | float]:
        """A scalar's content, and what a program would load."""
        if _PLAIN_STRING.fullmatch(spelled):
            return f"text:{spelled[1:-1]}", spelled[1:-1]
        if spelled in ("true", "false"):
            return f"boolean:{spelled.title()}", spelled == "true"
        import tomllib

        older = spelled if self._is_1_0 else _as_1_0(spelled)
        try:
            loaded = tomllib.loads(f"value = {older}")["value"]
        except ValueError:
            self._fail()
        # Pins compare what only TOML 1.1 allows by its spelling.
        content = _content(loaded, spelled) if older == spelled else f"malformed:{spelled}"
        return content, loaded if isinstance(loaded, str | int | float) else spelled

    def _take(self, token: bytes) -> bool:
        if found := self._text.startswith(token, self._position):
            self._position += len(token)
        return found

    def _expect(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        found = pattern.match(self._text, self._position) or self._fail()
        self._position = found.end()
        return found

    def _skip(self, blank: re.Pattern[bytes]) -> bool:
        """Whether any text is left."""
        return self._expect(blank).end() < len(self._text)

    def _require(self, is_new: bool) -> None:
        if self._is_strict and not is_new:
            self._fail()

    def _fail(self) -> NoReturn:
        line = self._text.count(b"\n", 0, min(self._position, len(self._text) - 1)) + 1
        raise ParseError(f"line {line} is not valid TOML", line)


def _as_1_0(scalar: str) -> str:
    """TOML 1.1 has two more escapes, and lets a time lack its seconds."""
    if scalar.startswith('"'):
        return re.sub(r"\\.", lambda escape: _NEW_ESCAPES.get(escape[0], escape[0]), scalar)
    return re.sub(_SHORT_TIME, r"\1:00", scalar)


def _content(loaded: object, spelled: str) -> str:
    """A scalar's type and canonical text."""
    if isinstance(loaded, str):
        return f"text:{loaded}"
    if isinstance(loaded, float):
        return outline.number(spelled)
    moment = "offset_date_time" if getattr(loaded, "tzinfo", None) else "local_date_time"
    return f"{_TYPE_NAMES.get(type(loaded).__name__, moment)}:{loaded}"
