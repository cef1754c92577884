"""The files that missing code can have gone to, and what a missing file or folder became.

An *origin* is a commit in which the code still stood where it was pinned. It rules out the files
that have not changed since. A file's *kind* is its language, or else its ending.
"""

from __future__ import annotations

import heapq
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain, islice

from agent_journal.citations.moves import Move
from agent_journal.citations.moves.likeness import (
    Definition,
    Definitions,
    Wording,
    all_words,
    distinctive_words,
    kind_of,
    nearness,
    stem_of,
    winners,
    words,
)
from agent_journal.citations.moves.vendored import VendoredFiles
from agent_journal.citations.parsed_files import MAX_PARSED, FileReader, ParsedFile
from agent_journal.code.source import SourceText
from agent_journal.git.objects import EMPTY_BLOBS, FILE, FOLDER, Objects, TooLarge, Unavailable
from agent_journal.git.snapshot import Differences, Snapshot
from agent_journal.model.kinds import in_journal
from agent_journal.model.wording import Progress

_MAX_INDEXED = 6_000_000  # words, each counted once for each file; about 100 MB of code
_MAX_LISTED = 3  # times the number of files; past that, more diffs cost more than they spare
_FEW_FILES = 2000
_TEXTS_KEPT, _WORDINGS_KEPT, _DEFINITIONS_KEPT = 1024, 128, 48
_MAX_PREDECESSORS = 2
_MAX_NEIGHBOURS = 60

_COMPARED = 6  # files that are found by name, and as many again by their words
_SAME_FILE = 0.5  # a file that is this like a missing one can be what that became
_CERTAIN = 0.75  # a file with the same name that is this alike ends the search
_WITH_SAME_NAME = 0.3
_WITHOUT_ORIGIN = 0.8  # then no file is known to be new
_MIN_WORDS = 8
_MIN_LINES, _SAME_LINES = 30, 0.8  # with fewer lines, a licence could make up that share
_SAME_FOLDER = 0.6  # the share of its files
_FILE_WORDINGS_KEPT = 64


class WordIndex:
    """Which of the allowed files of one kind hold each word."""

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

    def holding(self, word: bytes) -> list[str]:
        return self.holders.get(word, [])

    def counts(self, sought: Iterable[bytes]) -> Counter[str]:
        """How many of the words each file holds."""
        return Counter(chain.from_iterable(map(self.holding, sought)))


class MoveCandidates:
    """The files to search. They grow to hold what has changed since each origin that is asked for.

    So they may be more than one search needs, and that search goes by `has_changed`.
    """

    def __init__(
        self,
        differences: Differences,
        among: Collection[str] | None,
        progress: Progress,
        left_out: VendoredFiles | None,
    ) -> None:
        self.snapshot = differences.snapshot
        self.differences = differences
        self.has_gaps = False  # a partial clone may fetch what it lacks, and then know better
        self._among = among
        self._progress = progress
        self._vendored = left_out
        self._oids: dict[str, str] = {}
        self._by_kind: defaultdict[str, list[str]] = defaultdict(list)
        self._by_stem: defaultdict[bytes, list[str]] = defaultdict(list)
        self._by_oid: defaultdict[str, list[str]] = defaultdict(list)
        self._unhashed: list[str] = []
        self._is_allowed: dict[str, bool] = {}
        self._indexes: defaultdict[str, WordIndex] = defaultdict(WordIndex)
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
        return not self._is_left_out(f"{folder}/_")

    def with_stem(self, stem: bytes) -> list[str]:
        return self._by_stem.get(stem, [])

    def with_oid(self, oid: str) -> list[str]:
        while self._unhashed:
            path = self._unhashed.pop()
            if not self._is_left_out(path):
                self._by_oid[self.snapshot.oid(path)].append(path)
        return self._by_oid.get(oid, [])

    def has_any(self, kind: str) -> bool:
        return kind in self._by_kind

    def index(self, kind: str) -> WordIndex:
        """It is brought up to date first, which reads each file that is new to it."""
        index, paths = self._indexes[kind], self._by_kind.get(kind, [])
        while index.examined < len(paths) and index.entries < _MAX_INDEXED:
            self._progress("looking for moved code", index.examined, len(paths))
            path = paths[index.examined]
            index.examined += 1
            if (content := self._read_if_allowed(path)) is not None:
                index.add(path, content)
        return index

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

    def _is_left_out(self, path: str) -> bool:
        return self._vendored is not None and self._vendored.by_path(path)

    def _read_if_allowed(self, path: str) -> bytes | None:
        content = None if self._is_left_out(path) else self.content(path)
        if content and self._vendored and self._vendored.by_content(path, content):
            content = None
        self._is_allowed[path] = content is not None
        return content

    def _is_worth_narrowing(self) -> bool:
        """Old records each have another origin, and nearly every file has changed since each."""
        return self._listed < _FEW_FILES or self._listed < _MAX_LISTED * len(self._all_files)

    @cached_property
    def _all_files(self) -> dict[str, str]:
        return self.differences.all_files()


class SearchState:
    """What the searches of one run share: the candidates, and the files that have been read."""

    def __init__(self, candidates: MoveCandidates, reader: FileReader) -> None:
        self.candidates = candidates
        self.snapshot = candidates.snapshot
        self.renames = Renames(candidates)
        self.reader = reader
        self._definitions = lru_cache(_DEFINITIONS_KEPT)(self._read)
        self._old_wording = lru_cache(_MAX_NEIGHBOURS)(self._read_wording)
        self._deleted = cache(self._deleted_by_stem)

    def file(self, path: str) -> ParsedFile:
        return self.reader.file(self.snapshot, path)

    def now(self, path: str) -> Definitions | None:
        """None if the file cannot be read."""
        try:
            is_file = self.snapshot.locate(path) == ("file", path)
            return self._definitions(self.file(path)) if is_file else None
        except Unavailable:
            return None

    def then(self, path: str, oid: str) -> Definitions | None:
        """None if this clone lacks the blob."""
        try:
            file = self.reader.blob(path, oid)
            return self._definitions(file) if file else None
        except Unavailable:
            return None

    def predecessors(self, path: str, origin: Snapshot) -> Iterator[Definitions]:
        """The deleted files that a new one may have been, by its name."""
        if origin.commit and not origin.node(path):
            named = self._deleted(origin.commit).get((kind_of(path), stem_of(path)), [])
            for old in sorted(named, key=lambda old: -nearness(old, path))[:_MAX_PREDECESSORS]:
                if source := self.then(old, origin.oid(old)):
                    yield source

    def neighbours(self, path: str, origin: Snapshot, like: Definition) -> Iterator[Definitions]:
        """The changed files of its old folder that had the most of a symbol's wording."""
        folder, shares = path.rpartition("/")[0], {}
        objects, wording = self.snapshot.repo.objects, like.wording
        tree = origin.oid(folder)
        for name, node in islice(objects.tree(tree).items() if tree else (), _MAX_NEIGHBOURS):
            other = f"{folder}/{name}" if folder else name
            is_same_kind = node.kind == FILE and other != path and kind_of(other) == kind_of(path)
            if wording and is_same_kind and self.snapshot.oid(other) != node.oid:
                shares[other] = wording.share_in(self._old_wording(other, node.oid))
        for other in sorted(shares, key=lambda other: -shares[other])[:_MAX_PREDECESSORS]:
            if shares[other] >= 0.5 and (source := self.then(other, origin.oid(other))):
                yield source

    def _read_wording(self, path: str, oid: str) -> Wording:
        try:
            return Wording.of_file(path, self.snapshot.repo.objects.blob(oid, MAX_PARSED))
        except Unavailable:
            return Wording.of([])

    def _read(self, file: ParsedFile) -> Definitions:
        file.listing()  # So a file that cannot be read raises here, and not later.
        return Definitions(file)

    def _deleted_by_stem(self, commit: str) -> dict[tuple[str, bytes], list[str]]:
        found = defaultdict(list)
        for path in self.candidates.differences.deleted_since(commit):
            found[kind_of(path), stem_of(path)].append(path)
        return found


class Renames:
    """Finds the file or folder with the same id or, failing that, with most of the same parts.

    The places of its moves are paths. Methods raise Unavailable.
    """

    def __init__(self, candidates: MoveCandidates) -> None:
        self._candidates = candidates
        self._snapshot = candidates.snapshot
        self._objects = candidates.snapshot.repo.objects
        self.find = cache(self._find)  # many pins share a file
        self._wording = lru_cache(_FILE_WORDINGS_KEPT)(self._read_wording)

    def namesakes(self, path: str, origin: Snapshot | None) -> Iterator[str]:
        """The new files that have its name, though perhaps another ending; the nearest first."""
        candidates, kind = self._candidates, kind_of(path)
        named = [each for each in candidates.with_stem(stem_of(path)) if kind_of(each) == kind]
        return self._new(sorted(named, key=lambda each: (-nearness(path, each), each)), origin)

    def _find(self, path: str, oid: str, origin: Snapshot | None) -> Move:
        self._candidates.cover(origin)
        if self._objects.is_tree(oid):
            return self._of_folder(path, oid, origin)
        namesakes = list(islice(self.namesakes(path, origin), _COMPARED))
        twins = self._candidates.with_oid(oid) if oid not in ("", *EMPTY_BLOBS) else []
        if same := sorted(self._new(twins, origin)):
            return Move(winners({p: _by_name(path, p) for p in same}), namesakes=namesakes)
        if not self._objects.has(oid):
            return self._of_folder(path, oid, origin, namesakes)
        if not self._candidates.has_any(kind_of(path)):
            return Move(edited=True)
        content = self._objects.blob(oid, MAX_PARSED)
        paths = self._barely_edited(path, content, namesakes)
        paths = paths or self._alike(path, Wording.of_file(path, content), namesakes, origin)
        # A checkout may have other line ends than git stores.
        lines = self._candidates.content(paths[0]).splitlines() if paths else None
        return Move(paths, edited=lines != content.splitlines(), namesakes=namesakes)

    def _barely_edited(self, path: str, content: bytes, namesakes: list[str]) -> list[str]:
        """Lines are many times cheaper to compare than wording, and settle most renames."""
        old = _lines_of(content)
        if len(old) < _MIN_LINES:
            return []
        now = {each: _lines_of(self._candidates.content(each)) for each in namesakes}
        shared = {each: 2 * len(old & new) / (len(old) + len(new)) for each, new in now.items()}
        best = winners({each: share + _by_name(path, each) for each, share in shared.items()})
        return best if len(best) == 1 and shared[best[0]] >= _SAME_LINES else []

    def _alike(
        self, path: str, old: Wording, namesakes: list[str], origin: Snapshot | None
    ) -> list[str]:
        likeness = {each: old.likeness(self._wording(each)) for each in namesakes}
        least = _SAME_FILE if origin else _WITHOUT_ORIGIN
        if max(likeness.values(), default=0) < _CERTAIN and old.length >= _MIN_WORDS:
            words = distinctive_words(old)
            counts = self._candidates.index(kind_of(path)).counts(words)
            ranked = sorted((-n, each) for each, n in counts.items() if n >= least * len(words))
            for each in islice(self._new((each for _, each in ranked), origin), _COMPARED):
                likeness[each] = old.likeness(self._wording(each))
        return winners(
            {
                each: alike + _by_name(path, each)
                for each, alike in likeness.items()
                if alike >= (_WITH_SAME_NAME if each in namesakes else least)
            }
        )

    def _of_folder(
        self, folder: str, tree: str, origin: Snapshot | None, namesakes: Sequence[str] = ()
    ) -> Move:
        """What this clone lacks may have been a folder, or a file that has these `namesakes`."""
        if self._objects.is_tree(tree) and (found := self._by_files(tree, origin)):
            paths = winners(
                {p: share + 0.1 * nearness(folder, p) for p, (share, _) in found.items()}
            )
            return Move(paths, edited=found[paths[0]][1])
        name = posixpath.basename(folder)
        same, named = (
            [each for each in paths if self._is_new_folder(each, origin)]
            for paths in (self._folders.get(tree, []), self._folders.get(f"/{name}", []))
        )
        return Move([p for p in same if p in named] or same, namesakes=[*namesakes, *named])

    def _by_files(self, tree: str, origin: Snapshot | None) -> dict[str, tuple[float, bool]]:
        """The new folders with most of its files: the share of those, and whether any differs."""
        old = dict(_walk(self._objects, tree))
        kept: defaultdict[str, list[str]] = defaultdict(list)
        for name in old:
            for path in self._candidates.with_stem(stem_of(name)):
                if path.endswith(f"/{name}"):
                    kept[path[: -len(name) - 1]].append(name)
        found = {}
        for folder, names in kept.items():
            share = len(names) / len(old)
            if share >= _SAME_FOLDER and self._is_new_folder(folder, origin):
                intact = [n for n in names if self._snapshot.oid(f"{folder}/{n}") == old[n]]
                # Sibling packages share their files' names, so one has to have its content too.
                if any(old[name] not in EMPTY_BLOBS for name in intact) or any(
                    self._is_alike(old[name], f"{folder}/{name}")
                    for name in heapq.nlargest(_COMPARED, names, key=len)
                ):
                    found[folder] = share + 0.2 * len(intact) / len(old), len(intact) < len(old)
        return found

    def _is_alike(self, oid: str, path: str) -> bool:
        old = Wording.of_file(path, self._objects.blob(oid, MAX_PARSED))
        return old.likeness(self._wording(path)) >= _SAME_FILE

    def _new(self, paths: Iterable[str], origin: Snapshot | None) -> Iterator[str]:
        return (p for p in paths if not (origin and origin.node(p)) and self._candidates.allows(p))

    def _is_new_folder(self, folder: str, origin: Snapshot | None) -> bool:
        is_there = self._snapshot.locate(folder).kind == "folder"
        is_new = not (origin and origin.node(folder))
        return is_there and is_new and self._candidates.allows_folder(folder)

    def _read_wording(self, path: str) -> Wording:
        return Wording.of_file(path, self._candidates.content(path))

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """By their ids, and by their names after a slash."""
        folders = defaultdict(list)
        for path, oid in self._candidates.differences.folders().items():
            folders[oid].append(path)
            folders[f"/{posixpath.basename(path)}"].append(path)
        return folders


def _by_name(old: str, new: str) -> float:
    """What speaks for a file apart from its content. Of many `index.js`, the nearest wins."""
    return 0.15 + 0.5 * nearness(old, new) if stem_of(old) == stem_of(new) else 0


def _lines_of(content: bytes) -> set[bytes]:
    """Those that start with a letter, which leaves out brackets and most comments."""
    return {line for line in set(map(bytes.strip, content.splitlines())) if line[:1].isalpha()}


def _walk(objects: Objects, tree: str) -> Iterator[tuple[str, str]]:
    ahead = [("", tree)]
    while ahead:
        folder, tree = ahead.pop()
        for name, node in objects.tree(tree).items():
            if node.kind == FOLDER:
                ahead.append((f"{folder}{name}/", node.oid))
            else:
                yield folder + name, node.oid
