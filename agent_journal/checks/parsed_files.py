"""Symbols of files in a snapshot, remembered by blob id so that a blob is parsed once."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from agent_journal import code
from agent_journal.code import text
from agent_journal.git.objects import Objects, TooLarge, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.records import Json
from agent_journal.store.cache import Cache

MAX_PARSED = 4 * 2**20
MAX_SEARCHED = 64 * 2**20

T = TypeVar("T")

_OPEN_FILES = 4  # a syntax tree takes many times its file's size
_LFS = b"version https://git-lfs.github.com/spec/"


class LfsPointer(Unavailable):
    """The content lies in Git LFS."""


class CachedSymbol(NamedTuple):
    name: str
    kind: str
    spans: list[list[int]]
    fingerprint: str
    broken: bool


class ParsedFile:
    """One blob, read as the language of its path. Methods raise Unavailable."""

    def __init__(
        self, reader: FileReader, path: str, oid: str, read: Callable[[int], bytes]
    ) -> None:
        self.path = path
        self.oid = oid
        self._reader = reader
        self._read = read
        self._key = f"symbols:{code.stamp(path)}:{oid}"
        self._learned = False

    @property
    def has_syntax(self) -> bool:
        return bool(self._recall("syntax", lambda: self._outline is not None))

    def content(self) -> bytes:
        content = self._read(MAX_SEARCHED)
        if content.startswith(_LFS):
            raise LfsPointer("its content lies in Git LFS")
        return content

    def line_of(self, name: str) -> int | None:
        """Where `name` stands as text."""
        return (
            int(self._recall(f"text {name}", lambda: text.find(self.content(), name) or 0)) or None
        )

    def names(self) -> list[str]:
        return list(self._recall("names", lambda: self._outline.names() if self._outline else []))

    def resolve(self, typed: str) -> list[str]:
        return list(self._ask(f"resolve {typed}", lambda outline: outline.resolve(typed)) or ())

    def members(self, name: str) -> list[str]:
        return list(self._ask(f"members {name}", lambda outline: outline.members(name)) or ())

    def at_line(self, line: int) -> str | None:
        return self._ask(f"line {line}", lambda outline: outline.at_line(line)) or None

    def in_doubt(self, name: str) -> bool:
        return bool(self._ask(f"doubt {name}", lambda outline: outline.in_doubt(name)))

    def symbol(self, name: str) -> CachedSymbol | None:
        def look(outline: code.Outline) -> tuple[str, list[list[int]], str, bool] | None:
            found = outline.symbol(name)
            if found is None:
                return None
            return found.kind, [list(s) for s in found.spans], found.fingerprint, found.broken

        known = self._ask(f"symbol {name}", look)
        return CachedSymbol(name, *known) if known else None

    def symbols(self) -> list[CachedSymbol]:
        return [found for found in map(self.symbol, self.names()) if found]

    def source_of(self, name: str) -> list[str]:
        """The lines of a symbol, overloads included."""
        found = self.symbol(name)
        lines = text.decode(self.content()).replace("\r\n", "\n").split("\n")
        return [
            line
            for first, last in (found.spans if found else ())
            for line in lines[first - 1 : last]
        ]

    def close(self) -> None:
        self.__dict__.pop("_outline", None)

    def save(self) -> None:
        if self._learned:
            self._reader.cache.put(self._key, self._known)

    def _ask(self, key: str, question: Callable[[code.Outline], T]) -> T | None:
        return self._recall(key, lambda: question(self._outline) if self._outline else None)

    def _recall(self, key: str, work: Callable[[], T]) -> T:
        """The answer that the cache has under `key`, or else that of `work`, as JSON keeps it."""
        if key not in self._known:
            self._known[key] = work()
            self._learned = True
        return cast("T", self._known[key])

    @cached_property
    def _known(self) -> Json:
        return self._reader.cache.get(self._key) or {}

    @cached_property
    def _outline(self) -> code.Outline | None:
        content = self.content()
        if len(content) > MAX_PARSED:
            return None
        self._reader.opened(self)
        return code.outline(self.path, content)

    def require_syntax(self) -> None:
        """For a pin with a fingerprint, a text search is no answer."""
        if not self.has_syntax:
            size = len(self.content())
            if size > MAX_PARSED:
                raise TooLarge(f"it has {size:,} bytes")
            raise Unavailable("its language is no longer recognised")


class FileReader:
    def __init__(self, objects: Objects, cache: Cache) -> None:
        self._objects = objects
        self.cache = cache
        self._files: dict[tuple[str, str], ParsedFile] = {}
        self._open: deque[ParsedFile] = deque()

    def file(self, snapshot: Snapshot, path: str) -> ParsedFile:
        return self._file(path, snapshot.oid(path), lambda limit: snapshot.read(path, limit))

    def blob(self, path: str, oid: str) -> ParsedFile | None:
        """A pinned blob, if this clone still has it."""
        objects = self._objects
        if not objects.has(oid):
            return None
        return self._file(path, oid, lambda limit: objects.blob(oid, limit))

    def opened(self, file: ParsedFile) -> None:
        self._open.append(file)
        if len(self._open) > _OPEN_FILES:
            self._open.popleft().close()

    def save(self) -> None:
        for file in self._files.values():
            file.save()

    def _file(self, path: str, oid: str, read: Callable[[int], bytes]) -> ParsedFile:
        if (path, oid) not in self._files:
            self._files[path, oid] = ParsedFile(self, path, oid, read)
        return self._files[path, oid]
