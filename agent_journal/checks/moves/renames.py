"""What a missing file or folder became: the one with its id or, failing that, most of its parts."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_journal.checks.moves.candidates import MoveCandidates
from agent_journal.checks.parsed_files import MAX_PARSED
from agent_journal.git.objects import FOLDER, Objects, Unavailable, blob_id
from agent_journal.git.snapshot import Snapshot

MAX_COMPARED = 500

_ALIKE, _RIVAL = 0.6, 0.4  # shares of parts: to be the same, and to cast doubt on that
_EMPTY = blob_id(b"")


class Rename(NamedTuple):
    paths: list[str]  # more than one is no answer
    edited: bool
    namesakes: list[str]


def find(candidates: MoveCandidates, path: str, oid: str, base: Snapshot | None) -> Rename:
    name, new = posixpath.basename(path), candidates.new_since(base)
    namesakes = [p for p in new if p == name or p.endswith(f"/{name}")]
    same = [p for p, other in new.items() if other == oid and oid not in ("", _EMPTY)]
    if same:
        return Rename([p for p in same if p in namesakes] or same, False, namesakes)
    objects = candidates.snapshot.repo.objects
    try:
        if objects.is_tree(oid):
            kin, share = [p for p in candidates.folders if p in new], _by_files(candidates, oid)
        else:
            ending = posixpath.splitext(name)[1]
            kin = [p for p in candidates.files if p in new and p.endswith(ending)]
            share = _by_lines(candidates, oid)
        # Without a base, every file counts as new: then only the same name is grounds to compare.
        if base is None or len(kin) > MAX_COMPARED:
            kin = [p for p in kin if p in namesakes][:MAX_COMPARED]
        rivals = {p: part for p in kin if (part := share(p)) >= _RIVAL}
    except Unavailable:
        rivals = {}
    clear = len(rivals) == 1 and max(rivals.values()) >= _ALIKE
    return Rename(list(rivals) if clear else [], True, namesakes)


def _by_lines(candidates: MoveCandidates, blob: str) -> Callable[[str], float]:
    def lines(content: bytes) -> Counter[bytes]:
        return Counter(line for line in map(bytes.strip, content.splitlines()) if line)

    old = lines(candidates.snapshot.repo.objects.blob(blob, MAX_PARSED))

    def share(path: str) -> float:
        new = lines(candidates.content(path))
        return (old & new).total() / max(old.total(), new.total(), 1)

    return share


def _by_files(candidates: MoveCandidates, tree: str) -> Callable[[str], float]:
    """Sibling packages share their files' names, so one file has to have its content too."""
    old, files = dict(_walk(candidates.snapshot.repo.objects, tree)), set(candidates.files)

    def share(folder: str) -> float:
        kept = {f"{folder}/{name}": oid for name, oid in old.items() if f"{folder}/{name}" in files}
        intact = any(candidates.snapshot.oid(path) == oid != _EMPTY for path, oid in kept.items())
        return len(kept) / len(old) if intact else 0.0

    return share


def _walk(objects: Objects, tree: str) -> Iterator[tuple[str, str]]:
    ahead = [("", tree)]
    while ahead:
        folder, tree = ahead.pop()
        for name, node in objects.tree(tree).items():
            if node.kind == FOLDER:
                ahead.append((f"{folder}{name}/", node.oid))
            else:
                yield folder + name, node.oid
