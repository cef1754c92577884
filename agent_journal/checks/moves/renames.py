"""What a missing file or folder became: the one with its id or, failing that, most of its parts."""

from __future__ import annotations

import heapq
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from agent_journal.checks.moves.candidates import MoveCandidates
from agent_journal.checks.moves.likeness import SAME_FILE, Wording, kind_of, nearness, stem_of
from agent_journal.checks.moves.ranking import telling_words, winners
from agent_journal.checks.parsed_files import MAX_PARSED
from agent_journal.git.objects import FOLDER, Objects, blob_id
from agent_journal.git.snapshot import Snapshot

_EMPTY = blob_id(b"")
_COMPARED = 6  # files that are found by name, and as many again by their words
_BEYOND_DOUBT = 0.75  # a file with the same name that is this alike ends the search
_WITH_SAME_NAME = 0.3
_WITHOUT_ORIGIN = 0.8  # then no file is known to be new
_MIN_WORDS = 8
_MIN_LINES, _SAME_LINES = 30, 0.8  # with fewer lines, a licence could make up that share
_SAME_FOLDER = 0.6  # the share of its files
_WORDINGS_KEPT = 64


class Rename(NamedTuple):
    paths: list[str]  # more than one is no answer
    edited: bool
    namesakes: list[str]


class Renames:
    """Methods raise Unavailable."""

    def __init__(self, candidates: MoveCandidates) -> None:
        self._candidates = candidates
        self._snapshot = candidates.snapshot
        self._objects = candidates.snapshot.repo.objects
        self.find = cache(self._find)  # many pins share a file
        self._wording = lru_cache(_WORDINGS_KEPT)(self._read_wording)

    def namesakes(self, path: str, origin: Snapshot | None) -> Iterator[str]:
        """The new files that have its name, though perhaps another ending; the nearest first."""
        candidates, kind = self._candidates, kind_of(path)
        named = [each for each in candidates.with_stem(stem_of(path)) if kind_of(each) == kind]
        return self._new(sorted(named, key=lambda each: (-nearness(path, each), each)), origin)

    def _find(self, path: str, oid: str, origin: Snapshot | None) -> Rename:
        self._candidates.cover(origin)
        if self._objects.is_tree(oid):
            return self._of_folder(path, oid, origin)
        namesakes = list(islice(self.namesakes(path, origin), _COMPARED))
        twins = self._candidates.with_oid(oid) if oid not in ("", _EMPTY) else []
        if same := sorted(self._new(twins, origin)):
            return Rename(winners({p: _by_name(path, p) for p in same}), False, namesakes)
        if not self._objects.has(oid):
            return self._of_folder(path, oid, origin, namesakes)
        if not self._candidates.has_any(kind_of(path)):
            return Rename([], True, [])
        content = self._objects.blob(oid, MAX_PARSED)
        paths = self._barely_edited(path, content, namesakes)
        paths = paths or self._alike(path, Wording.of_file(path, content), namesakes, origin)
        # A checkout may have other line ends than git stores.
        lines = self._candidates.content(paths[0]).splitlines() if paths else None
        return Rename(paths, lines != content.splitlines(), namesakes)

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
        least = SAME_FILE if origin else _WITHOUT_ORIGIN
        if max(likeness.values(), default=0) < _BEYOND_DOUBT and old.length >= _MIN_WORDS:
            words = telling_words(old)
            counts = self._candidates.counts(kind_of(path), words)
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
        self, folder: str, tree: str, origin: Snapshot | None, namesakes: list[str] | None = None
    ) -> Rename:
        """What this clone lacks may have been a folder, or a file that has these `namesakes`."""
        if self._objects.is_tree(tree) and (found := self._by_files(tree, origin)):
            paths = winners(
                {p: share + 0.1 * nearness(folder, p) for p, (share, _) in found.items()}
            )
            return Rename(paths, found[paths[0]][1], [])
        name = posixpath.basename(folder)
        same, named = (
            [each for each in paths if self._is_new_folder(each, origin)]
            for paths in (self._folders.get(tree, []), self._folders.get(f"/{name}", []))
        )
        return Rename([p for p in same if p in named] or same, False, (namesakes or []) + named)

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
                if any(old[name] != _EMPTY for name in intact) or any(
                    self._is_alike(old[name], f"{folder}/{name}")
                    for name in heapq.nlargest(_COMPARED, names, key=len)
                ):
                    found[folder] = share + 0.2 * len(intact) / len(old), len(intact) < len(old)
        return found

    def _is_alike(self, oid: str, path: str) -> bool:
        old = Wording.of_file(path, self._objects.blob(oid, MAX_PARSED))
        return old.likeness(self._wording(path)) >= SAME_FILE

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
