"""Where in a tree a bare symbol is defined. Text search narrows the files before any is parsed."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from agent_journal import code
from agent_journal.checks.parsed_files import FileReader, ParsedFile
from agent_journal.code.symbols import dotted
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.operations.importing.catalog import MAX_BYTES, Catalog
from agent_journal.operations.importing.signs import Sign, sign_of

_MAX_PARSED = 12  # files that only might define a name; past that, only likely ones are parsed
_DATA = (None, "json", "yaml", "toml", "markdown")  # their keys and headings are ordinary words
_ASIDE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures|mocks?|__mocks__|examples?|playgrounds?"
    r"|vendor|node_modules|third_party|dist)/"
    r"|(?:^|/)(?:test_|conftest\.)[^/]*$|[._](?:test|spec|min)\.\w+$|Tests?\.\w+$"
)
_TYPE = re.compile(rb"(?:class|type|struct|interface|trait|module|object|impl) +(?:\w+::)*(\w+)")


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


def words_of_symbol(symbol: str) -> list[str]:
    """What a catalog has to search for, to find it: that word, and the name of its owner."""
    return [*parts_of(symbol)[-2:-1], word_of(symbol)]


def types_in(content: bytes) -> set[bytes]:
    """The names that a text seems to define as classes and the like."""
    return set(_TYPE.findall(content))


@lru_cache(maxsize=2**16)
def may_define(path: str) -> bool:
    return is_source(path) and not is_aside(path)


class Definitions:
    """Serves many commits, whose files the catalog has searched."""

    def __init__(self, reader: FileReader, catalog: Catalog) -> None:
        self._reader = reader
        self._catalog = catalog
        self._holders = cache(self._list_holders)

    def find(self, snapshot: Snapshot, symbol: str) -> Iterator[Definition]:
        """Lazily, since a second one settles the matter. Raises Unavailable."""
        for path, sign in self._signs(snapshot, symbol):
            if sign.is_worth_parsing:
                yield from _in_file(self._reader.file(snapshot, path), symbol)

    def candidates(self, snapshot: Snapshot, symbol: str) -> list[str]:
        """The files whose text looks as if it defined the symbol."""
        return [path for path, _ in self._signs(snapshot, symbol)]

    def has_candidate(self, snapshot: Snapshot, symbol: str) -> bool:
        signs = (self._sign(snapshot, path, symbol) for path in self._holders(snapshot, symbol))
        return any(sign.is_likely or sign.is_possible for sign in signs)

    def _list_holders(self, snapshot: Snapshot, symbol: str) -> list[str]:
        """The files that hold its word and its owner's name. None is read for that."""
        if self._catalog.lacks_some_of(snapshot):
            raise Unavailable("some of the code is not in this clone")
        parts = parts_of(symbol)
        owners = self._catalog.paths_with(parts[-2]) if len(parts) > 1 else None

        def may_hold(path: str) -> bool:
            is_owned = owners is None or path in owners or parts[-2].lower() in path.lower()
            return is_owned and may_define(path)

        return sorted(self._catalog.files_with(word_of(symbol), snapshot, may_hold))

    def _signs(self, snapshot: Snapshot, symbol: str) -> Iterator[tuple[str, Sign]]:
        """The likely files first, each as it is read: hundreds may hold a common name."""
        has_likely, possible = False, []
        for path in self._holders(snapshot, symbol):
            sign = self._sign(snapshot, path, symbol)
            if sign.is_likely:
                has_likely = True
                yield path, sign
            elif sign.is_possible:
                possible.append((path, sign))
        if not has_likely or len(possible) <= _MAX_PARSED:
            yield from possible

    def _sign(self, snapshot: Snapshot, path: str, symbol: str) -> Sign:
        key, known = (path, snapshot.oid(path), symbol), self._catalog.signs
        if key not in known:
            known[key] = sign_of(path, snapshot.read(path, MAX_BYTES), parts_of(symbol))
        return known[key]


def _in_file(file: ParsedFile, symbol: str) -> list[Definition]:
    """A file's listing is kept and settles most names, so that few need it parsed again."""
    parts = parts_of(symbol)
    kinds = {name: kind for name, kind, _ in file.listing()}
    # `store.Open` and `queue.push` name a package or a module, not a class.
    cuts = (cut for cut in range(1, len(parts)) if _is_module(file.path, parts[:cut]))
    inner = [name for cut in cuts if (name := ".".join(parts[cut:])) in kinds]
    tail = f".{'.'.join(parts)}"
    names = [name for name in kinds if f".{name}".endswith(tail)] or inner[:1]
    if len(names) == 1:
        return [Definition(file.path, names[0], kinds[names[0]])]
    # A name may also be given with its namespace, or without the mark of a private one.
    plain = (name.replace("#", "") for name in kinds)
    if not names and not any(f".{n}".endswith(tail) or tail.endswith(f".{n}") for n in plain):
        return []
    return [Definition(file.path, name, kinds.get(name, "")) for name in file.resolve(symbol)]


def _is_module(path: str, parts: list[str]) -> bool:
    module = "/" + "/".join(parts)
    places = [posixpath.splitext(path)[0], posixpath.dirname(path)]
    return any(f"/{place}".endswith(module) for place in places)
