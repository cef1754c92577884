"""The files that missing code can have gone to. All the searches of a run share one reading."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from agent_journal.checks.moves.foreign import ForeignFiles
from agent_journal.checks.moves.likeness import Wording, kind_of, stem_of
from agent_journal.checks.parsed_files import MAX_PARSED
from agent_journal.code.source import SourceText
from agent_journal.code.words import all_words, words
from agent_journal.git.differences import Differences
from agent_journal.git.objects import FILE, TooLarge, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.callbacks import Progress
from agent_journal.model.kinds import in_journal

_MAX_INDEXED = 6_000_000  # words, each counted once for each file; about 100 MB of code
_MAX_LISTED = 3  # times the number of files; past that, more diffs cost more than they spare
_FEW_FILES = 2000
_TEXTS_KEPT, _WORDINGS_KEPT = 1024, 128


class _WordIndex:
    """Which files of one kind hold each word."""

    def __init__(self) -> None:
        self.holders: defaultdict[bytes, list[str]] = defaultdict(list)
        self.sizes: dict[str, int] = {}
        self.entries = 0
        self.examined = 0  # how far down the list of candidates it has got

    def add(self, path: str, content: bytes) -> None:
        source, holders = SourceText(content), self.holders
        held = set() if source.binary else set(all_words(source.text))
        self.sizes[path] = len(content)
        self.entries += len(held)
        for word in held:
            holders[word].append(path)


class MoveCandidates:
    """It grows to hold what has changed since each origin that is asked about.

    So it may hold more than one search needs, and that search goes by `has_changed`.
    """

    def __init__(
        self,
        differences: Differences,
        among: Collection[str] | None,
        progress: Progress,
        left_out: ForeignFiles | None,
    ) -> None:
        self.snapshot = differences.snapshot
        self.differences = differences
        self.has_gaps = False  # a partial clone may fetch what it lacks, and then know better
        self._among = among
        self._progress = progress
        self._foreign = left_out
        self._oids: dict[str, str] = {}
        self._by_kind: defaultdict[str, list[str]] = defaultdict(list)
        self._by_stem: defaultdict[bytes, list[str]] = defaultdict(list)
        self._by_oid: defaultdict[str, list[str]] = defaultdict(list)
        self._unhashed: list[str] = []
        self._is_allowed: dict[str, bool] = {}
        self._indexes: defaultdict[str, _WordIndex] = defaultdict(_WordIndex)
        self._covered: set[Snapshot | None] = set()
        self._listed = 0
        self._arrivals = lru_cache(_TEXTS_KEPT)(self._gained_lines)
        self._wordings = lru_cache(_WORDINGS_KEPT)(self._gained_wording)

    def cover(self, origin: Snapshot | None) -> None:
        """Take in the files that differ from `origin`; without one, all files."""
        if not self._covered.isdisjoint({origin, None}):
            return
        files = None
        if self._among is not None:
            nodes = {path: self.snapshot.node(path) for path in self._among}
            files, origin = {p: n.oid for p, n in nodes.items() if n and n.kind == FILE}, None
        elif origin and origin.commit and self._is_worth_narrowing():
            files = self.differences.since(origin.commit)
        if files is None:
            files, origin = self._all_files, None
        self._covered.add(origin)
        self._listed += len(files)
        for path in sorted(files.keys() - self._oids.keys()):
            if not in_journal(path):
                self._oids[path] = oid = files[path]
                self._by_kind[kind_of(path)].append(path)
                self._by_stem[stem_of(path)].append(path)
                (self._by_oid[oid] if oid else self._unhashed).append(path)

    def has_changed(self, path: str, origin: Snapshot | None) -> bool:
        return origin is None or origin.oid(path) != (self._oids[path] or None)

    def allows(self, path: str) -> bool:
        """Whether code can move into the file."""
        if path not in self._is_allowed:
            self._read_if_allowed(path)
        return self._is_allowed[path]

    def allows_folder(self, folder: str) -> bool:
        return not (self._foreign and self._foreign.by_path(f"{folder}/_"))

    def with_stem(self, stem: bytes) -> list[str]:
        return self._by_stem.get(stem, [])

    def with_oid(self, oid: str) -> list[str]:
        while self._unhashed:
            path = self._unhashed.pop()
            if not (self._foreign and self._foreign.by_path(path)):
                self._by_oid[self.snapshot.oid(path)].append(path)
        return self._by_oid.get(oid, [])

    def has_any(self, kind: str) -> bool:
        return kind in self._by_kind

    def sizes(self, kind: str) -> dict[str, int]:
        """The size of each allowed file of a kind."""
        return self._index(kind).sizes

    def holding(self, kind: str, word: bytes) -> list[str]:
        """The allowed files of a kind that hold a word."""
        return self._index(kind).holders.get(word, [])

    def counts(self, kind: str, sought: Iterable[bytes]) -> Counter[str]:
        """How many of the words each allowed file of a kind holds."""
        holders, counts = self._index(kind).holders, Counter[str]()
        for word in sought:
            counts.update(holders.get(word, ()))
        return counts

    def content(self, path: str) -> bytes:
        try:
            if oid := self._oids.get(path):
                return self.snapshot.repo.objects.blob(oid, MAX_PARSED)
            return self.snapshot.read(path, MAX_PARSED)
        except TooLarge:
            return b""
        except Unavailable:
            self.has_gaps = True
            return b""

    def arrivals(self, path: str, origin: Snapshot | None) -> bytes:
        """The lines that a file has gained since `origin`. Code that came here is among them."""
        return self._arrivals(path, origin.oid(path) if origin else "")

    def wording_of_arrivals(self, path: str, origin: Snapshot | None) -> Wording:
        """Comments count too, since a piece of a file does not show where they start."""
        return self._wordings(path, origin.oid(path) if origin else "")

    def _gained_lines(self, path: str, old_oid: str) -> bytes:
        now = SourceText(self.content(path)).text
        try:
            old = self.snapshot.repo.objects.blob(old_oid, MAX_PARSED)
        except Unavailable:
            return now
        lines, had = now.split(b"\n"), Counter(SourceText(old).text.split(b"\n"))
        gained = {line for line, n in Counter(lines).items() - had.items() if n > had[line]}
        return b"\n".join(filter(gained.__contains__, lines)) if gained else b""

    def _gained_wording(self, path: str, old_oid: str) -> Wording:
        return Wording.of(words("", self._arrivals(path, old_oid)))

    def _index(self, kind: str) -> _WordIndex:
        index, paths = self._indexes[kind], self._by_kind.get(kind, [])
        while index.examined < len(paths) and index.entries < _MAX_INDEXED:
            self._progress("looking for moved code", index.examined, len(paths))
            path = paths[index.examined]
            index.examined += 1
            if (content := self._read_if_allowed(path)) is not None:
                index.add(path, content)
        return index

    def _read_if_allowed(self, path: str) -> bytes | None:
        foreign = self._foreign
        content = None if foreign and foreign.by_path(path) else self.content(path)
        if foreign and content and foreign.by_content(path, content):
            content = None
        self._is_allowed[path] = content is not None
        return content

    def _is_worth_narrowing(self) -> bool:
        """Old records each have another origin, and nearly every file has changed since each."""
        return self._listed < _FEW_FILES or self._listed < _MAX_LISTED * len(self._all_files)

    @cached_property
    def _all_files(self) -> dict[str, str]:
        return self.differences.all_files()
