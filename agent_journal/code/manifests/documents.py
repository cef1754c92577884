"""TOML and JSON as values that know their lines.

tomllib and json report no lines, and neither tomllib nor the TOML grammar reads TOML 1.1, which
Cargo and pip accept. So the structure is read here, and the libraries decode the scalars.
"""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_journal.code.manifests.dependencies import MalformedManifest
from agent_journal.code.source import SourceText

_MAX_DEPTH = 100
_BLANK = re.compile(rb"(?:[ \t\r\n]++|#[^\n]*+)*+")
_LINE_END = re.compile(rb"[ \t]*+(?:#[^\n]*+)?\n")
_ONE_LINE_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_KEY = re.compile(rb"[ \t]*+([\w-]++|%b)[ \t]*+" % _ONE_LINE_STRING)
_SCALAR = re.compile(
    rb'"""(?s:[^"\\]|\\.|"(?!""))*+"{3,5}'
    rb"|'''(?:[^']|'(?!''))*+'{3,5}"
    rb"|%b|[\w.:+-]++(?: [0-9][\w.:+-]*+)?" % _ONE_LINE_STRING
)


class Value(NamedTuple):
    """A value that is asked for as what it is not makes the manifest malformed."""

    line: int  # of its key, if it has one
    data: dict[str, Value] | list[Value] | str | float | None

    def at(self, *keys: str) -> Value:
        """The value below some keys; one that is empty if a key is missing."""
        value = self
        for key in keys:
            value = value.members().get(key, _MISSING)
        return value

    def find(self, *keys: str) -> list[Value]:
        """The values below some keys, of which `*` stands for each."""
        if "*" not in keys:
            return [self.at(*keys)]
        star = keys.index("*")
        members = self.at(*keys[:star]).members().values()
        return [found for member in members for found in member.find(*keys[star + 1 :])]

    def members(self) -> dict[str, Value]:
        if isinstance(self.data, dict):
            return self.data
        if self.data in (None, []):  # PHP writes an empty object as []
            return {}
        raise MalformedManifest

    def items(self) -> list[Value]:
        if isinstance(self.data, list) or self.data is None:
            return self.data or []
        raise MalformedManifest

    def string(self) -> str:
        if isinstance(self.data, str) or self.data is None:
            return self.data or ""
        raise MalformedManifest

    def option(self, key: str) -> Value:
        """A member of a value that may be a table, or a plain version instead."""
        return self.at(key) if isinstance(self.data, dict) else _MISSING


_MISSING = Value(0, None)


def read_json(source: SourceText) -> Value:
    try:
        if not isinstance(json.loads(source.text), dict):
            raise MalformedManifest
    except (ValueError, RecursionError) as error:
        raise MalformedManifest from error
    reader = _Reader(source, b":", json.loads)
    reader.skip_blank()
    return reader.value(1, depth=0)


def read_toml(source: SourceText) -> Value:
    reader = _Reader(source, b"=", _toml_scalar)
    root = table = Value(1, {})
    headed: set[int] = set()
    while reader.skip_blank():
        line = reader.line()
        if reader.take(b"[["):
            *parents, last = reader.key(b"]]")
            table = Value(line, {})
            tables = _table(root, parents, line).members().setdefault(last, Value(line, []))
            if not isinstance(tables.data, list):
                raise MalformedManifest
            tables.data.append(table)
        elif reader.take(b"["):
            table = _table(root, reader.key(b"]"), line)
            if id(table) in headed:
                raise MalformedManifest
            headed.add(id(table))
        else:
            reader.pair(table, depth=0)
        reader.expect(_LINE_END)
    return root


class _Reader:
    """Arrays and inline tables, which JSON and TOML write alike."""

    def __init__(
        self, source: SourceText, separator: bytes, decode: Callable[[str], str | float | None]
    ) -> None:
        self._source, self._separator, self._decode = source, separator, decode
        self._position = 0

    def line(self) -> int:
        return self._source.line(self._position)

    def take(self, token: bytes) -> bool:
        found = self._source.text.startswith(token, self._position)
        self._position += len(token) * found
        return found

    def expect(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        found = pattern.match(self._source.text, self._position)
        if found is None:
            raise MalformedManifest
        self._position = found.end()
        return found

    def skip_blank(self) -> bool:
        """Whether any text is left."""
        return self.expect(_BLANK).end() < len(self._source.text)

    def key(self, closer: bytes) -> list[str]:
        keys: list[str] = []
        while not keys or self.take(b"."):
            spelled = self.expect(_KEY)[1]
            keys.append(str(self._scalar(spelled)) if spelled[0] in b"\"'" else spelled.decode())
        self._skip_json_blank()
        if len(keys) > _MAX_DEPTH or not self.take(closer):
            raise MalformedManifest
        return keys

    def pair(self, table: Value, depth: int) -> None:
        line = self.line()
        *parents, last = self.key(self._separator)
        members = _table(table, parents, line).members()
        if last in members and self._separator == b"=":
            raise MalformedManifest
        self._skip_json_blank()
        while self.take(b" ") or self.take(b"\t"):
            pass
        members[last] = self.value(line, depth)

    def value(self, line: int, depth: int) -> Value:
        if depth > _MAX_DEPTH:
            raise MalformedManifest
        if self.take(b"["):
            return Value(line, [self.value(self.line(), depth + 1) for _ in self._each(b"]")])
        if self.take(b"{"):
            table = Value(line, {})
            for _ in self._each(b"}"):
                self.pair(table, depth + 1)
            return table
        return Value(line, self._scalar(self.expect(_SCALAR)[0]))

    def _each(self, closer: bytes) -> Iterator[None]:
        """Stops before each item of a list with commas, and goes past the list's end."""
        has_comma = True
        while self.skip_blank() and not self.take(closer):
            if not has_comma:
                raise MalformedManifest
            yield
            has_comma = self.skip_blank() and self.take(b",")
        if self._position == len(self._source.text):
            raise MalformedManifest

    def _skip_json_blank(self) -> None:
        if self._separator == b":":
            self.skip_blank()

    def _scalar(self, spelled: bytes) -> str | float | None:
        if spelled[0] in b"\"'" and not re.search(rb"[\\\n]|^\"\"|^''", spelled):
            return spelled[1:-1].decode()
        try:
            value = self._decode(spelled.decode())
        except ValueError as error:
            raise MalformedManifest from error
        # JSON can spell half of a surrogate pair, which could be neither printed nor stored.
        return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _table(table: Value, keys: list[str], line: int) -> Value:
    """The table at a dotted key, made if need be. Through an array of tables, its last one."""
    for key in keys:
        table = table.members().setdefault(key, Value(line, {}))
        if isinstance(table.data, list) and table.data:
            table = table.data[-1]
        if not isinstance(table.data, dict):
            raise MalformedManifest
    return table


def _toml_scalar(spelled: str) -> str | float:
    if spelled.startswith('"'):
        newer_escapes = {"\\e": "\\u001b", "\\x": "\\u00"}
        spelled = re.sub(r"\\.", lambda escape: newer_escapes.get(escape[0], escape[0]), spelled)
    value = tomllib.loads(f"value = {spelled}")["value"]
    return value if isinstance(value, str | int | float) else spelled
