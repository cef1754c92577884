"""Where in a tree a bare symbol is defined. Text search narrows the files before any is parsed."""

from __future__ import annotations

import posixpath
import re
import string
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from agent_journal import code
from agent_journal.citations.moves.vendored import is_minified
from agent_journal.citations.parsed_files import FileReader, ParsedFile
from agent_journal.code.symbols import dotted
from agent_journal.git.objects import TooLarge, Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.wording import Progress

# The files of many commits at once, by their names and by the words that they hold.
# It only narrows a search. Whether one commit has a file is asked of that commit.

MAX_BYTES = 2**20

_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_SPACES = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))


class Catalog:
    """A blob is searched once, for all the `words` that will be asked."""

    def __init__(self, repo: Repository, words: Iterable[str], progress: Progress) -> None:
        self._repo = repo
        self._progress = progress
        self._wanted = {word.encode() for word in words}
        self._paths: set[str] = set()
        self._named: dict[str, list[str]] = {}
        self._searched: set[tuple[str, str]] = set()
        self._holders: dict[bytes, list[tuple[str, str]]] = {}
        self._lacking: list[tuple[str, str]] = []
        self.signs: dict[tuple[str, str, str], Sign] = {}  # by path, blob and symbol

    def add_paths(self, paths: Iterable[str]) -> None:
        """With their folders."""
        for path in paths:
            while path and path not in self._paths and not path.startswith(f"{JOURNAL_FOLDER}/"):
                folder, _, name = path.rpartition("/")
                self._paths.add(path)
                self._named.setdefault(name, []).append(path)
                path = folder

    def ending_in(self, tail: str) -> list[str]:
        named = self._named.get(tail.rpartition("/")[2], ())
        return sorted(path for path in named if f"/{path}".endswith(f"/{tail}"))

    def search(self, files: Iterable[tuple[str, str]]) -> None:
        """Each is a path and a blob. Versions of one file are read together, which git likes."""
        new = sorted(set(files) - self._searched) if self._wanted else []
        self._searched.update(new)
        objects = self._repo.objects
        for done, (path, blob) in enumerate(new):
            self._progress("searching the code", done, len(new))
            try:
                content = objects.blob(blob, MAX_BYTES)
            except TooLarge:
                continue
            except Unavailable:
                self._lacking.append((path, blob))
                continue
            if b"\0" not in content[:8000]:
                for word in self._wanted.intersection(content.translate(_SPACES).split()):
                    self._holders.setdefault(word, []).append((path, blob))

    def lacks_some_of(self, snapshot: Snapshot) -> bool:
        """Whether a partial clone kept a file of the snapshot from being searched."""
        return any(snapshot.oid(path) == blob for path, blob in self._lacking)

    def keep_words(self, words: Iterable[str]) -> None:
        """Later searches look for these only."""
        self._wanted &= {word.encode() for word in words}

    def paths_with(self, word: str) -> set[str]:
        """Those that hold it in any version that was searched."""
        return {path for path, _ in self.versions_with(word)}

    def versions_with(self, word: str) -> list[tuple[str, str]]:
        return self._holders.get(word.encode(), [])

    def files_with(
        self, word: str, snapshot: Snapshot, among: Callable[[str], bool] = bool
    ) -> Iterator[str]:
        for path, blob in self.versions_with(word):
            if among(path) and snapshot.oid(path) == blob:
                yield path


def surroundings(content: bytes, word: str) -> Iterator[tuple[bytes, bytes]]:
    """What stands before and after each occurrence, on its line."""
    for found in re.finditer(re.escape(word.encode()) + rb"\b", content):
        start, end = found.span()
        if not start or content[start - 1] not in _WORD_BYTES:
            yield content[max(start - 200, 0) : start].rpartition(b"\n")[2], content[end : end + 8]


# What the text around a name says about whether a file defines it. A parse costs far more.

_KEYWORD = re.compile(
    rb"\b(?:class|def|func|fun|fn|function|type|struct|interface|enum|trait|module|record|object"
    rb"|const|let|var|val|define|union)\s+(?:\([^()]*\)\s*|[\w:]+(?:\.|::)|\*\s*)?$"
)
_USE = re.compile(rb"^\s*(?://|/?\*|# |import\b|from\b)|(?:\bnew |\breturn |(?<!exports)\.|= |\()$")
_AS_TYPE = re.compile(rb" \w|[.<>]|::")
_IN_A_HEADER = re.compile(rb"(?:\b(?:extends|implements|throws|instanceof) |\w<(?:[\w.?]+, )*)$")
_IN_ARGUMENTS = re.compile(rb"\w\((?:[^(){]|\([^()]*\))*$")
_DECLARES_IN_BRACKETS = re.compile(rb"\b(?:record|constructor|class)\b")
# Elsewhere a macro or a call such as `attr_reader(:name)` may define what it is given.
_PLAIN_CALLS = (".java", ".kt", ".kts", ".cs", ".go", ".py", ".ts", ".js", ".rs")
# In C++ and Ruby, a definition may follow each of these.
_AS_GO_OR_RUST_TYPE = re.compile(rb"(?:::|[&*<\]]|-> |: )$|^\s*(?:pub )?use ")


class Sign(NamedTuple):
    is_likely: bool = False
    is_possible: bool = False
    is_worth_parsing: bool = False  # not for a local variable or a parameter, which no parse lists


def sign_of(path: str, content: bytes, parts: list[str]) -> Sign:
    """`parts` are those of a dotted name."""
    held = [part.encode() in content or part.lower() in path.lower() for part in parts[:-1]]
    if held and not held[-1]:
        return Sign()
    places = list(surroundings(content, parts[-1].rstrip("?!")))
    has_its_name = posixpath.splitext(posixpath.basename(path))[0] in parts
    declared = [place for place in places if _KEYWORD.search(place[0])]
    unknown = [place for place in places if not _is_use(path, *place)]
    may_be_listed = has_its_name or not all(_is_unlisted(path, b) for b, _ in declared + unknown)
    is_worth_parsing = all(held) and may_be_listed and not is_minified(path, content)
    return Sign(has_its_name or bool(declared), bool(unknown), is_worth_parsing)


def _is_use(path: str, before: bytes, after: bytes) -> bool:
    if path.endswith((".go", ".rs")) and (_AS_GO_OR_RUST_TYPE.search(before) or b" := " in after):
        return True
    # Only Go declares a name by writing another word after it.
    return bool(_USE.search(before) or (_AS_TYPE.match(after) and not path.endswith(".go")))


def _is_unlisted(path: str, before: bytes) -> bool:
    if not path.endswith(_PLAIN_CALLS):
        return False
    if _IN_A_HEADER.search(before) or (path.endswith(".java") and before.endswith(b" var ")):
        return True
    is_quoted = before.count(b'"') % 2 and not path.endswith((".js", ".ts"))  # there, keys are
    in_arguments = _IN_ARGUMENTS.search(before) and not _DECLARES_IN_BRACKETS.search(before)
    return bool(is_quoted or in_arguments)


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
