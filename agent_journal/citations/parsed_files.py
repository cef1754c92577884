"""Symbols of files in a snapshot, remembered by blob id so that a blob is parsed once."""

from __future__ import annotations

import gc
import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from agent_journal import code
from agent_journal.code import fingerprint
from agent_journal.code.fingerprint import NEWEST, SECOND
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Core, Excerpt, Interior, Wanted, line_with
from agent_journal.git.objects import TooLarge, Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.records import Json
from agent_journal.store.cache import Cache

if TYPE_CHECKING:
    from agent_journal.code.lines import Lines

MAX_PARSED = 4 * 2**20
MAX_SEARCHED = 64 * 2**20

T = TypeVar("T")
# Each file's path, blob, key and answers, and then all other new rows of the cache.
_Learned = tuple[list[tuple[str, str, str, Json]], dict[str, bytes]]

_OPEN_FILES = 4  # a syntax tree takes many times its file's size
_CLOSED_PER_COLLECTION = 100
_POSITION = re.compile(r"(?<![^.])[0-9]+(?![^.])")
_LFS = b"version https://git-lfs.github.com/spec/"


class LfsPointer(Unavailable):
    """The content lies in Git LFS."""


class CachedSymbol(NamedTuple):
    name: str
    kind: str
    spans: list[list[int]]
    fingerprint: str
    broken: bool


class Focus(NamedTuple):
    """What part of a file a citation covers. With no field set, it is all of the file."""

    symbol: str = ""
    about: str = ""
    name: str = ""  # one that the file holds, and does not define
    lines: str = ""  # as `describe_lines` gave it
    by_lines: bool = False  # it was pinned without a parser, and so is always read without one

    @property
    def wanted(self) -> Wanted | None:
        return Wanted(self.about or self.name, not self.about) if self.about or self.name else None


class ParsedFile:
    """One blob, read as the language of its path. Methods raise Unavailable."""

    def __init__(
        self, reader: FileReader, path: str, oid: str, read: Callable[[int], bytes]
    ) -> None:
        self.path = path
        self.oid = oid
        self._reader = reader
        self._read = read
        self.key = f"symbols:{code.stamp(path)}:{oid}"
        self._outlines: dict[int, code.Outline | None] = {}
        self._cores: dict[tuple[Focus, bool], Core | None] = {}

    @property
    def has_syntax(self) -> bool:
        return self.recall("syntax", lambda: self._rules_at(NEWEST) is not None)

    @property
    def has_errors(self) -> bool:
        return bool(self._ask("errors", lambda outline: outline.has_errors))

    @property
    def was_text(self) -> bool:
        """Whether names in it were searched as text before its language had a parser."""
        return self.recall("was text", lambda: code.was_text(self.path, self._content))

    def content(self) -> bytes:
        content = self._read(MAX_SEARCHED)
        if content.startswith(_LFS):
            raise LfsPointer("its content lies in Git LFS")
        return content

    def has_conflict_markers(self) -> bool:
        """A quick look, after which `session/pinning.py` has the last word."""
        return self.recall("markers", lambda: b"<<<<<<<" in self._content)

    def line_of(self, name: str) -> int | None:
        """Where `name` stands as text."""
        return self.recall(f"text {name}", lambda: line_with(self.content(), name) or 0) or None

    def names(self) -> list[str]:
        return list(self.recall("names", lambda: self._outline.names() if self._outline else []))

    def listing(self) -> list[tuple[str, str, Sequence[Sequence[int]]]]:
        """The name, kind and spans of each symbol. It costs far less than their fingerprints."""

        def look(outline: code.Outline) -> list[tuple[str, str, Sequence[Sequence[int]]]]:
            listed = filter(None, map(outline.lazy, outline.names()))
            return [(each.name, each.kind, each.spans) for each in listed]

        return self._ask("listing", look) or []

    def resolve(self, typed: str) -> list[str]:
        return list(self._ask(f"resolve {typed}", lambda outline: outline.resolve(typed)) or ())

    def members(self, name: str) -> list[str]:
        return list(self._ask(f"members {name}", lambda outline: outline.members(name)) or ())

    def at_line(self, line: int) -> str | None:
        return self._ask(f"line {line}", lambda outline: outline.at_line(line)) or None

    def in_doubt(self, name: str) -> bool:
        return bool(self._ask(f"doubt {name}", lambda outline: outline.in_doubt(name)))

    def symbol(self, name: str, revision: int = NEWEST) -> CachedSymbol | None:
        def look() -> tuple[str, list[list[int]], str, bool] | None:
            outline = self._outline_at(revision)
            found = outline.symbol(name) if outline else None
            if found is None:
                return None
            pinned = self._with_bytes(found.fingerprint, found.spans)
            return found.kind, [list(s) for s in found.spans], pinned, found.broken

        known = self.recall(f"symbol {revision} {name}", look)
        return CachedSymbol(name, *known) if known else None

    def spans(self, name: str) -> list[list[int]]:
        """A symbol's lines, without the cost of its fingerprint."""
        spans = self._ask(f"spans {name}", lambda it: (found := it.lazy(name)) and found.spans)
        return [list(span) for span in spans or ()]

    def symbols(self, revision: int = NEWEST) -> list[CachedSymbol]:
        return [found for name in self.names() if (found := self.symbol(name, revision))]

    def revisions(self) -> list[int]:
        """Those that read this file each in its own way, oldest first."""
        return self.recall("revisions", lambda: code.revisions_of(self.path, self._content))

    def excerpt(self, focus: Focus, revision: int = NEWEST) -> Excerpt | None:
        """The pieces that a focus covers; None if there are none."""

        def look() -> Excerpt | None:
            interior = self._code_interior(focus, revision)
            if focus.lines:
                found = self._lines.run(focus.lines)
            elif (wanted := focus.wanted) is None:
                found = Excerpt((interior or self._lines).whole(), [[1, len(self.lines())]], [])
            elif interior:
                found = interior.excerpt(focus.symbol, wanted)
            else:
                found = self._lines.excerpt(focus.name if focus.about else "", wanted)
            made_by = max(SECOND, code.in_force(self.path, self._content, revision) or revision)
            if found is None:
                return None
            labelled = fingerprint.labelled(found.fingerprint, made_by)
            return found._replace(fingerprint=self._with_bytes(labelled, found.spans))

        known = self.recall(f"excerpt {revision} {focus[:]!a}", look)
        return Excerpt(*known) if known else None

    def describe_lines(self, first: int, last: int) -> str | None:
        """What finds these lines again after they shift; None if they are blank or comments."""
        return self._lines.describe_run(first, last)

    def constants(self, focus: Focus) -> list[str]:
        """The constants of this file that a symbol or some pieces read."""
        if focus.by_lines or not (focus.symbol or focus.wanted):
            return []
        key = f"constants {focus[:]!a}"
        return self._ask_inside(key, lambda it: it.constants(focus.symbol, focus.wanted)) or []

    def surroundings(self, focus: Focus, constants: Sequence[str] | None = None) -> Excerpt | None:
        """What decides whether the covered code runs, and with which values; None for no code."""

        def look() -> Excerpt | None:
            if interior := self._code_interior(focus):
                return interior.surroundings(focus.symbol, focus.wanted, constants)
            return self._lines.surroundings(focus.name if focus.about else "", focus.wanted)

        known = self.recall(f"around {focus[:]!a} {constants!a}", look)
        return Excerpt(*known) if known else None

    def core(self, focus: Focus, *, with_logs: bool) -> Core | None:
        """It holds source text, and so is kept only while the file is open."""
        key = focus, with_logs
        if key not in self._cores and (interior := self._code_interior(focus)):
            self._cores[key] = interior.core(focus.symbol, focus.wanted, with_logs=with_logs)
        return self._cores.get(key)

    def calls(self, name: str) -> list[str]:
        """The names that a symbol directly calls, as they are written: `self.send`, `os.open`."""
        return list(self._ask_inside(f"calls {name}", lambda it: it.calls(name)) or ())

    def helpers(self, name: str) -> list[str]:
        """The functions of this file that a symbol directly calls, by their full names."""
        return self._ask(f"helpers {name}", lambda o: o.helpers(name, self.calls(name))) or []

    def is_local(self, name: str) -> bool:
        return bool(self._ask_inside(f"local {name}", lambda it: it.is_local(name)))

    def lasting_name(self, name: str) -> str:
        """The name with what each list item is, in place of where it stands."""
        if not _POSITION.search(name):
            return name
        return self._ask_inside(f"lasting {name}", lambda it: it.lasting_name(name)) or name

    def shifted_names(self, name: str) -> list[str]:
        """What a key may be called now, after items of its lists came and went."""
        return self._ask_inside(f"shifted {name}", lambda it: it.shifted_names(name)) or []

    def tells_item_apart(self, name: str) -> bool:
        return bool(self._ask_inside(f"telling {name}", lambda it: it.tells_item_apart(name)))

    def lines(self) -> list[str]:
        return self.source.lines

    @cached_property
    def quotable_lines(self) -> list[str]:
        """`lines`, masked. Whatever is shown or stored of a file is taken from here."""
        from agent_journal import masking

        # A filter may be there to encrypt the file, and neither the journal nor a report is.
        if name := self._reader.repo.attributes.of(self.path).filter:
            raise Unavailable(f"git stores it through the filter {name}")
        return masking.source("\n".join(self.lines())).split("\n")

    @cached_property
    def quotable_code(self) -> list[str]:
        """The same lines, with comments and docstrings blanked."""
        from agent_journal.code.comments import without_comments
        from agent_journal.code.syntax.repair import blanked

        text = "\n".join([*self.quotable_lines, ""]).encode()
        path = self.path if len(text) <= MAX_PARSED else ""
        # A hook compares each edit with one old version, which this spares parsing again.
        comments = self.recall("comments", lambda: without_comments(path, text).comments)
        return blanked(text, comments).decode(errors="replace").split("\n")

    @cached_property
    def secrets(self) -> set[str]:
        """The texts that `quotable_lines` masks."""
        from agent_journal.masking import find_secrets

        text = "\n".join(self.lines()) if self.quotable_lines != self.lines() else ""
        return {text[secret.start : secret.end] for secret in find_secrets(text)}

    def quotable_beside(self, other: ParsedFile | None, *, as_code: bool = False) -> list[str]:
        """Masks also what only another version shows to be a secret, by a label that it had."""
        from agent_journal.masking.tokens import MASK

        lines = self.quotable_code if as_code else self.quotable_lines
        unlabelled = sorted(other.secrets - self.secrets, key=len, reverse=True) if other else []
        text = "\n".join(lines) if unlabelled else ""
        for secret in unlabelled:
            text = text.replace(secret, MASK + "\n" * secret.count("\n"))
        return text.split("\n") if unlabelled else lines

    def source_of(self, name: str) -> list[str]:
        """The lines of a symbol, overloads included."""
        found = self.symbol(name)
        return self.source_at(found.spans if found else ())

    def source_at(self, spans: Sequence[Sequence[int]]) -> list[str]:
        lines = self.lines()
        return [line for first, last in spans for line in lines[first - 1 : last]]

    def close(self) -> None:
        for outline in filter(None, self._outlines.values()):
            outline.close()
        self._outlines.clear()
        self._cores.clear()
        for name in ("_content", "source", "_lines", "quotable_lines", "quotable_code"):
            self.__dict__.pop(name, None)

    def _with_bytes(self, pinned: str, spans: Sequence[Sequence[int]]) -> str:
        """A file that is not Unicode may be misread, so every byte of the cited lines counts."""
        source = self.source
        if source.is_unicode or source.binary or fingerprint.revision_of(pinned) < SECOND:
            return pinned
        return fingerprint.with_bytes(pinned, source.bytes_at(spans))

    def _ask(self, key: str, question: Callable[[code.Outline], T]) -> T | None:
        return self.recall(key, lambda: question(self._outline) if self._outline else None)

    def _ask_inside(self, key: str, question: Callable[[Interior], T]) -> T | None:
        return self._ask(key, lambda it: question(it.interior) if it.interior else None)

    def recall(self, key: str, work: Callable[[], T]) -> T:
        """The answer that the cache has under `key`, or else that of `work`, as JSON keeps it."""
        if key not in self.known:
            self.known[key] = work()
            self._reader.learned.add(self)
        return cast("T", self.known[key])

    @cached_property
    def known(self) -> Json:
        return self._reader.cache.get(self.key) or {}

    @cached_property
    def _content(self) -> bytes:
        content = self.content()
        self._reader.opened(self)
        return content

    @cached_property
    def source(self) -> SourceText:
        return code.source_text(self.path, self._content)

    @cached_property
    def _lines(self) -> Lines:
        from agent_journal.code.lines import Lines

        # Finding its comments may take a parser, for which it may be too large.
        return Lines(self.path if len(self._content) <= MAX_PARSED else "", self._content)

    @property
    def _outline(self) -> code.Outline | None:
        return self._outline_at(NEWEST)

    def _rules_at(self, revision: int) -> int | None:
        content = self._content
        return code.in_force(self.path, content, revision) if len(content) <= MAX_PARSED else None

    def _outline_at(self, revision: int) -> code.Outline | None:
        if (rules := self._rules_at(revision)) is None:
            return None
        if rules not in self._outlines:
            self._outlines[rules] = code.outline(self.path, self._content, rules)
        return self._outlines[rules]

    def _code_interior(self, focus: Focus, revision: int = NEWEST) -> Interior | None:
        """None where the focus is read by lines."""
        outline = None if focus.by_lines or focus.lines else self._outline_at(revision)
        return outline.interior if outline and (focus.symbol or outline.is_whole_file) else None

    def require_syntax(self) -> None:
        """For a pin with a fingerprint, a text search is no answer."""
        if not self.has_syntax:
            size = len(self.content())
            if size > MAX_PARSED:
                raise TooLarge(f"it has {size:,} bytes")
            if package := code.absent_grammar(self.path, self._content):
                raise Unavailable(
                    f"its grammar, {package}, is not installed: "
                    "it is left out on platforms for which it has no wheel"
                )
            raise Unavailable("its language is no longer recognised")


class FileReader:
    def __init__(self, repo: Repository, cache: Cache) -> None:
        self.repo = repo
        self._objects = repo.objects
        self.cache = cache
        self._files: dict[tuple[str, str], ParsedFile] = {}
        self._open: deque[ParsedFile] = deque()
        self._closed = 0
        self.learned: set[ParsedFile] = set()  # those with answers that the cache lacks

    def __reduce__(self) -> tuple[object, ...]:
        return FileReader, (self.repo, self.cache)

    def file(self, snapshot: Snapshot, path: str) -> ParsedFile:
        return self._file(path, snapshot.oid(path), lambda limit: snapshot.read(path, limit))

    def find(self, snapshot: Snapshot, path: str) -> ParsedFile | None:
        """The file that a path leads to, through any symlink; None if it leads to none."""
        kind, found = snapshot.locate(path)
        return self.file(snapshot, found) if kind == "file" else None

    def blob(self, path: str, oid: str) -> ParsedFile | None:
        """A pinned blob, if this clone still has it."""
        objects = self._objects
        if not objects.has(oid):
            return None
        return self._file(path, oid, lambda limit: objects.blob(oid, limit))

    def of_content(self, path: str, content: bytes) -> ParsedFile:
        return self._file(path, self._objects.blob_id(content), lambda limit: content)

    def has(self, oid: str) -> bool:
        return self._objects.has(oid)

    def opened(self, file: ParsedFile) -> None:
        self._open.append(file)
        if len(self._open) > _OPEN_FILES:
            self._open.popleft().close()
            self._closed += 1
            # A cycle can hold on to a tree, whose size the collector does not see.
            if self._closed % _CLOSED_PER_COLLECTION == 0:
                gc.collect(0)

    def save(self) -> None:
        for file in self.learned:
            self.cache.put(file.key, file.known)

    # What `workers.each` needs of a cache.

    def start_in_worker(self) -> None:
        self.cache.start_in_worker()
        self.learned.clear()

    def take_learned(self) -> _Learned:
        files, self.learned = self.learned, set()
        return [(f.path, f.oid, f.key, f.known) for f in files], self.cache.take_learned()

    def add_learned(self, learned: _Learned) -> None:
        self.cache.add_learned(learned[1])
        for path, oid, key, answers in learned[0]:
            if file := self._files.get((path, oid)):
                file.known.update(answers)
                self.learned.add(file)
            else:
                self.cache.put(key, (self.cache.get(key) or {}) | answers)

    def _file(self, path: str, oid: str, read: Callable[[int], bytes]) -> ParsedFile:
        if (path, oid) not in self._files:
            self._files[path, oid] = ParsedFile(self, path, oid, read)
        return self._files[path, oid]
