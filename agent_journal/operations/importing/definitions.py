"""Where in a tree a bare symbol is defined. Text search narrows the files before any is parsed."""

from __future__ import annotations

import posixpath
import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_journal import code
from agent_journal.checks.parsed_files import FileReader
from agent_journal.code.symbols import dotted
from agent_journal.git.objects import FILE, TooLarge
from agent_journal.git.snapshot import Snapshot

_MAX_BYTES = 2**20
_MAX_PARSED = 12  # files that only might define a name; past that, only likely ones are parsed
_DATA = (None, "json", "yaml", "toml", "markdown")  # their keys and headings are ordinary words
_ASIDE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures|mocks?|__mocks__|examples?"
    r"|vendor|node_modules|third_party|dist)/"
    r"|(?:^|/)(?:test_|conftest\.)[^/]*$|[._](?:test|spec|min)\.\w+$|Tests?\.\w+$"
)
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_SPACES = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_KEYWORD = re.compile(
    rb"\b(?:class|def|func|fun|fn|function|type|struct|interface|enum|trait|module|record|object"
    rb"|const|let|var|val|define|union)\s+(?:\([^()]*\)\s*|[\w:]+(?:\.|::)|\*\s*)?$"
)
_USE = re.compile(rb"^\s*(?://|/?\*|# |import\b|from\b)|(?:\bnew |\breturn |(?<!exports)\.|= |\()$")
_AS_TYPE = re.compile(rb" \w|[.<>]|::")


class Definition(NamedTuple):
    path: str
    name: str
    kind: str


def is_source(path: str) -> bool:
    return code.family(path) not in _DATA


def is_aside(path: str) -> bool:
    """Tests, examples and others' code, which a bare name is not taken to mean."""
    return _ASIDE.search(path) is not None


def parts_of(symbol: str) -> list[str]:
    return dotted(symbol).split(".")


class Definitions:
    """Serves many commits. A blob is searched once, for all the names that will be asked."""

    def __init__(self, reader: FileReader, symbols: Iterable[str]) -> None:
        self._reader = reader
        self._wanted = {_word(symbol) for symbol in symbols}
        self._words: dict[str, tuple[bytes, ...]] = {}
        self._searchable: dict[str, bool] = {}
        self._snapshot: Snapshot | None = None
        self._holders: dict[bytes, list[str]] = {}

    def find(self, snapshot: Snapshot, symbol: str) -> Iterator[Definition]:
        """Lazily, since a second one settles the matter. Raises Unavailable."""
        parts = parts_of(symbol)
        for path in self._candidates(snapshot, _word(symbol), parts):
            file = self._reader.file(snapshot, path)
            names = file.resolve(symbol)
            # `store.Open` and `queue.push` name a package or a module, not a class.
            for cut in range(1, len(parts)):
                if not names and _is_module(path, parts[:cut]):
                    inner = ".".join(parts[cut:])
                    names = [name for name in file.resolve(inner) if name == inner]
            for name in names:
                if seen := file.symbol(name):
                    yield Definition(path, name, seen.kind)

    def _candidates(self, snapshot: Snapshot, word: bytes, parts: list[str]) -> list[str]:
        if snapshot is not self._snapshot:
            self._holders, self._snapshot = self._search(snapshot), snapshot
        likely, possible = [], []
        pattern = re.compile(re.escape(word) + rb"\b")
        for path in self._holders.get(word, ()):
            content = snapshot.read(path, _MAX_BYTES)
            owned = len(parts) == 1 or parts[-2].encode() in content
            if not (owned or parts[-2].lower() in path.lower()):
                continue
            places = list(_surroundings(content, pattern))
            stem = posixpath.splitext(posixpath.basename(path))[0]
            if stem in parts or any(_KEYWORD.search(before) for before, _ in places):
                likely.append(path)
            elif not all(_is_use(path, *place) for place in places):
                possible.append(path)
        return likely if likely and len(possible) > _MAX_PARSED else likely + possible

    def _search(self, snapshot: Snapshot) -> dict[bytes, list[str]]:
        holders: dict[bytes, list[str]] = {}
        for path, node in snapshot.files().items():
            if path not in self._searchable:
                self._searchable[path] = is_source(path) and not is_aside(path)
            if node.kind != FILE or not self._searchable[path]:
                continue
            if node.oid not in self._words:
                try:
                    content = snapshot.repo.objects.blob(node.oid, _MAX_BYTES)
                except TooLarge:
                    content = b""
                words = content.translate(_SPACES).split()
                self._words[node.oid] = tuple(self._wanted.intersection(words))
            for word in self._words[node.oid]:
                holders.setdefault(word, []).append(path)
        return holders


def _surroundings(content: bytes, word: re.Pattern[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """What stands before and after each occurrence, on its line."""
    for start, end in (found.span() for found in word.finditer(content)):
        if not start or content[start - 1] not in _WORD_BYTES:
            yield content[max(start - 200, 0) : start].rpartition(b"\n")[2], content[end : end + 8]


def _is_use(path: str, before: bytes, after: bytes) -> bool:
    # Only Go declares a name by writing another word after it.
    return bool(_USE.search(before) or (_AS_TYPE.match(after) and not path.endswith(".go")))


def _word(symbol: str) -> bytes:
    return parts_of(symbol)[-1].rstrip("?!").encode()


def _is_module(path: str, parts: list[str]) -> bool:
    module = "/" + "/".join(parts)
    places = [posixpath.splitext(path)[0], posixpath.dirname(path)]
    return any(f"/{place}".endswith(module) for place in places)
