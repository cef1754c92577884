"""Where in a tree a bare symbol is defined. Text search narrows the files before any is parsed."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from agent_journal import code
from agent_journal.checks.parsed_files import FileReader
from agent_journal.code.symbols import dotted
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.operations.importing.catalog import MAX_BYTES, Catalog, surroundings

_MAX_PARSED = 12  # files that only might define a name; past that, only likely ones are parsed
_DATA = (None, "json", "yaml", "toml", "markdown")  # their keys and headings are ordinary words
_ASIDE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures|mocks?|__mocks__|examples?"
    r"|vendor|node_modules|third_party|dist)/"
    r"|(?:^|/)(?:test_|conftest\.)[^/]*$|[._](?:test|spec|min)\.\w+$|Tests?\.\w+$"
)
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


def word_of(symbol: str) -> str:
    """The word that the definition of a symbol holds."""
    return parts_of(symbol)[-1].rstrip("?!")


@lru_cache(maxsize=2**16)
def may_define(path: str) -> bool:
    return is_source(path) and not is_aside(path)


class Definitions:
    """Serves many commits, whose files the catalog has searched."""

    def __init__(self, reader: FileReader, catalog: Catalog) -> None:
        self._reader = reader
        self._catalog = catalog

    def find(self, snapshot: Snapshot, symbol: str) -> Iterator[Definition]:
        """Lazily, since a second one settles the matter. Raises Unavailable."""
        parts = parts_of(symbol)
        for path in self.candidates(snapshot, symbol):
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

    def candidates(self, snapshot: Snapshot, symbol: str) -> list[str]:
        """The files whose text looks as if it defined the symbol."""
        if self._catalog.lacks_some_of(snapshot):
            raise Unavailable("some of the code is not in this clone")
        word, parts = word_of(symbol), parts_of(symbol)
        likely, possible = [], []
        for path in sorted(self._catalog.files_with(word, snapshot, may_define)):
            content = snapshot.read(path, MAX_BYTES)
            owned = len(parts) == 1 or parts[-2].encode() in content
            if not (owned or parts[-2].lower() in path.lower()):
                continue
            places = list(surroundings(content, word))
            stem = posixpath.splitext(posixpath.basename(path))[0]
            if stem in parts or any(_KEYWORD.search(before) for before, _ in places):
                likely.append(path)
            elif not all(_is_use(path, *place) for place in places):
                possible.append(path)
        return likely if likely and len(possible) > _MAX_PARSED else likely + possible


def _is_use(path: str, before: bytes, after: bytes) -> bool:
    # Only Go declares a name by writing another word after it.
    return bool(_USE.search(before) or (_AS_TYPE.match(after) and not path.endswith(".go")))


def _is_module(path: str, parts: list[str]) -> bool:
    module = "/" + "/".join(parts)
    places = [posixpath.splitext(path)[0], posixpath.dirname(path)]
    return any(f"/{place}".endswith(module) for place in places)
