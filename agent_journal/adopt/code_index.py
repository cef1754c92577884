"""Which files have a name, and which hold a word. Text narrows the files before any is parsed."""

from __future__ import annotations

import posixpath
import re
import string
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from agent_journal import code, workers
from agent_journal.adopt import words
from agent_journal.citations.moves.vendored import is_minified
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code.symbols import dotted
from agent_journal.git.objects import FILE, TooLarge, Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import path_kinds
from agent_journal.model.kinds import MAX_BYTES, in_journal
from agent_journal.model.wording import Progress, with_progress

TYPES = ("class", "struct", "interface", "enum", "trait", "type", "record", "module", "object")
CALLABLES = ("function", "method", "macro", "prototype")

_DATA = (None, "json", "yaml", "toml", "markdown", "xml", "css")  # their keys are ordinary words
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))

# `code.comments` is exact, but parses. These are for every file of a repository, and for loose
# lines of old versions. They find nearly all comments.
_HASHES = re.compile(rb"(#(?<!\S#)[^\n]*)")
_SLASHES = re.compile(rb"(//(?<!\S//)[^\n]*)"), re.compile(rb"(?s)(/\*(?<!\S/\*)[\s*].*?\*/)")
_COMMENTS = {
    "python": (re.compile(rb'(?s)("""(?<!\S""").*?""")'), _HASHES),
    "lua": (re.compile(rb"(--(?<!\S--)[^\n]*)"),),
    **dict.fromkeys(["ruby", "bash", "elixir", "hcl", "yaml", "toml", None], (_HASHES,)),
}
_KEYWORDS = {word.encode() for word in words.section("patterns")["keyword"]}
_KEYWORD = re.compile(
    rb"\b(?:%b)\s+(?:\([^()]*\)\s*|[\w:]+(?:\.|::)|\*\s*)?$" % b"|".join(_KEYWORDS)
)
# What stands before a field or a method that has no keyword: at most its modifiers and its type.
_MODIFIERS = re.compile(
    rb"\s*(?!(?:return|import|from|new|await|if|else|throw|case|use)\b)"
    rb"(?:[\w<>\[\],?*&@:]++\s++)*+[*&#]?(?:(?:self|this|exports)\.|\w+::)?"
    rb"|.*\b(?:record|class) .*\(.*"
)


class Definition(NamedTuple):
    path: str
    name: str
    kind: str


def is_source(path: str) -> bool:
    return code.family(path) not in _DATA


def is_aside(path: str) -> bool:
    """Tests, examples and others' code, which a bare name is not taken to mean."""
    return path_kinds.is_test(path) or path_kinds.is_example(path) or is_foreign(path)


def is_foreign(path: str) -> bool:
    return path_kinds.is_vendored(path) or path_kinds.is_generated(path)


@lru_cache(maxsize=2**16)
def may_define(path: str) -> bool:
    return is_source(path) and not is_aside(path)


def may_use(path: str) -> bool:
    """A name may live on in a template, a schema or a language that has no parser here."""
    is_text = path_kinds.markup(path) or path_kinds.is_prose(path) or path.endswith((".txt", ".po"))
    is_copy = path_kinds.is_vendored(path) or path_kinds.is_lock_file(path)
    return not (is_text or is_copy or in_journal(path) or path.endswith((".jsonl", ".log", ".svg")))


def parts_of(symbol: str) -> list[str]:
    """The last two parts of a dotted name at most: the owner's word, and the member's."""
    return dotted(symbol).rstrip("?!").split(".")[-2:]


def words_in(content: bytes) -> list[bytes]:
    return content.translate(_ONLY_WORDS).split()


def split_comments(path: str, content: bytes) -> tuple[bytes, bytes]:
    """A file's code and its comments, roughly."""
    comments: list[bytes] = []
    for pattern in _COMMENTS.get(code.family(path), _SLASHES):
        pieces = pattern.split(content)
        content = b"".join(pieces[::2])
        comments += pieces[1::2]
    return content, b"\n".join(comments)


def text_before(content: bytes, word: str) -> Iterator[bytes]:
    """What stands before each occurrence of a word, on its line."""
    for found in re.finditer(re.escape(word.encode()) + rb"(?!\w)", content):
        start = found.start()
        if not start or content[start - 1] not in _WORD_BYTES:
            yield content[max(start - 200, 0) : start].rpartition(b"\n")[2]


def follows_keyword(content: bytes, word: str) -> bool:
    starts = (text for text in text_before(content, word) if _KEYWORDS.intersection(words_in(text)))
    return any(map(_KEYWORD.search, starts))


def may_declare(content: bytes, word: str) -> bool:
    starts = (re.split(rb"[{;]", before)[-1] for before in text_before(content, word))
    return follows_keyword(content, word) or any(map(_MODIFIERS.fullmatch, starts))


def definitions_in(file: ParsedFile, symbol: str) -> list[Definition]:
    """The definitions that a name means, with or without its class, its namespace or its module."""
    name = dotted(symbol)
    kinds = {each: kind for each, kind, _ in file.listing()}
    found = [each for each in kinds if f".{each.replace('#', '')}".endswith(f".{name}")]
    if not found and "." in name:
        # `store.Open` and `queue.push` name a package or a module, and no class.
        places = f"/{posixpath.splitext(file.path)[0]}", f"/{posixpath.dirname(file.path)}"
        tails = (each for each in kinds if name.endswith(f".{each}"))
        modules = {each: "/" + name[: -len(each) - 1].replace(".", "/") for each in tails}
        found = [each for each in modules if any(p.endswith(modules[each]) for p in places)]
    return [Definition(file.path, each, kinds[each]) for each in found]


class CodeIndex:
    """The files of any number of commits. A blob is searched once, for the words of all `names`."""

    def __init__(self, repo: Repository, names: Iterable[str], progress: Progress) -> None:
        self._repo = repo
        self._progress = progress
        self._wanted = set(words_in(" ".join(names).encode()))
        self.lacking: set[str] = set()  # blobs that a partial clone left out
        self._named: dict[str, set[str]] = {}
        self.words: set[bytes] = set()  # all of today's code, outside comments
        self._holders: dict[bytes, dict[str, set[str]]] = {}  # by word and path: the blobs
        self.files_with = cache(self._files_with)

    def add_paths(self, paths: Iterable[str]) -> None:
        """Let `ending_in` find these paths and their folders."""
        for path in paths:
            while path and not in_journal(path):
                folder, _, name = path.rpartition("/")
                if path in self._named.setdefault(name, set()):
                    break
                self._named[name].add(path)
                path = folder

    def ending_in(self, tail: str) -> list[str]:
        named = self._named.get(tail.rpartition("/")[2], ())
        return sorted(path for path in named if f"/{path}".endswith(f"/{tail}"))

    def content(self, path: str, blob: str) -> bytes:
        """Empty for no blob, and for one that is binary, minified, huge or not in this clone."""
        try:
            content = self._repo.objects.blob(blob, MAX_BYTES) if blob else b""
        except Unavailable as error:
            if self._repo.objects.is_partial and not isinstance(error, TooLarge):
                self.lacking.add(blob)
            return b""
        if b"\0" in content[:8000]:  # binary, or else UTF-16
            content = code.source_text(path, content).text if content[:1] >= b"\xfe" else b""
        return b"" if is_minified(path, content) else content

    def search(self, head: Snapshot, among: Callable[[str], bool]) -> dict[str, bytes]:
        """Index today's code, and note all its `words`. Gives the comments of each file."""
        files, comments = head.files(), {}
        self.add_paths(files)
        for path, node in with_progress(files.items(), "searching the code", self._progress):
            if node.kind == FILE and may_use(path) and among(path):
                content, comments[path] = split_comments(path, self.content(path, node.oid))
                held = set(words_in(content))
                self.words |= held
                self._note(path, node.oid, held & self._wanted)
        return comments

    def search_old(self, files: Iterable[tuple[str, str]], names: list[str]) -> None:
        """Index each path and blob. A word of one version is taken to be in the following too."""
        wanted = set(words_in(" ".join(names).encode()))
        by_path = groupby(sorted(files), lambda file: file[0])
        histories = [(path, [blob for _, blob in versions]) for path, versions in by_path]

        def new_words(history: tuple[str, list[str]]) -> tuple[list[set[bytes]], set[str]]:
            texts = map(b"\n".join, self.new_lines(*history))
            found = [wanted.intersection(words_in(text)) for text in texts]
            return found, self.lacking.intersection(history[1])

        for done, (found, lacking) in enumerate(workers.each(new_words, histories)):
            (path, blobs), held = histories[done], set[bytes]()
            self.lacking |= lacking
            for blob, new in zip(blobs, found, strict=True):
                held |= new
                self._note(path, blob, held)

    def new_lines(self, path: str, blobs: list[str]) -> Iterator[set[bytes]]:
        """For each version of a file, the lines that none before it has. They are few."""
        seen: set[bytes] = set()
        for blob in blobs:
            lines = set(self.content(path, blob).split(b"\n")) - seen
            yield lines
            seen |= lines

    def _note(self, path: str, blob: str, held: set[bytes]) -> None:
        for word in held:
            self._holders.setdefault(word, {}).setdefault(path, set()).add(blob)

    def _files_with(self, word: str, snapshot: Snapshot) -> set[str]:
        holders = self._holders.get(word.encode(), {})
        return {path for path, blobs in holders.items() if snapshot.oid(path) in blobs}

    def files_with_symbol(self, symbol: str, snapshot: Snapshot) -> set[str]:
        """The files with its last word. If it has an owner, their text or path has that too."""
        *owner, word = parts_of(symbol)
        paths = self.files_with(word, snapshot)
        if not owner:
            return paths
        named = self.files_with(owner[0], snapshot)
        return {path for path in paths if path in named or owner[0].lower() in path.lower()}

    def files_using(self, text: str, snapshot: Snapshot) -> Iterator[str]:
        """The files whose code has it just so. Each of its words must be among the wanted ones."""
        parts = re.findall(r"\w+", text, re.ASCII) or [""]
        whole = re.compile(re.escape(text.encode()) + rb"(?![\w-]|\.\w)")
        for path in sorted(set.intersection(*(self.files_with(each, snapshot) for each in parts))):
            if parts == [text]:
                yield path
                continue
            content = split_comments(path, self.content(path, snapshot.oid(path)))[0]
            starts = (found.start() for found in whole.finditer(content))
            if any(not start or content[start - 1] not in _WORD_BYTES + b"." for start in starts):
                yield path
