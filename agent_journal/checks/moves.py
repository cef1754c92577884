"""Where missing code went. Content finds the candidates; history only ever rules some out."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from agent_journal import code
from agent_journal.checks.symbols import MOST_PARSED, Reader, Sighting
from agent_journal.code import fingerprint
from agent_journal.git.objects import FILE, TooLarge, Unavailable, blob_id
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model import refs
from agent_journal.model.kinds import FOLDER
from agent_journal.model.records import Pin
from agent_journal.store.ledger import Progress

_MOST_READ = 128 * 2**20  # bytes searched for a name
_MOST_FINGERPRINTED = 12 * 2**20  # bytes searched for code under any name
_MOST_COMPARED = 500  # files compared line by line with a missing one
_ALIKE, _RIVAL = 0.6, 0.4  # shares of lines: to be the same file, and to cast doubt on that
_EMPTY = blob_id(b"")


class Move(NamedTuple):
    places: list[str]  # refs; more than one is no answer
    changes: list[str]
    edited: bool = False  # a whole file, which has no kinds of change
    namesakes: Sequence[str] = ()  # refs that share only the name: a hint, and no answer


_NOWHERE = Move([], [])

_Found = tuple[str, Sighting]


class Mover:
    def __init__(
        self, snapshot: Snapshot, reader: Reader, progress: Progress, among: Collection[str] | None
    ) -> None:
        self._snapshot = snapshot
        self._reader = reader
        self._progress = progress
        self._among = among
        self._gaps = False  # a partial clone may fetch what it lacks, and then know better
        self._bases: dict[str, Snapshot | None] = {}
        self._contents: dict[str | None, dict[str, bytes]] = {}
        self._changed: dict[tuple[str | None, Snapshot | None], dict[str, bytes]] = {}
        self._new: dict[Snapshot | None, dict[str, str]] = {}
        self._likenesses: dict[str, dict[str | None, list[Sighting]]] = {}

    def find(self, path: str, pin: Pin, base: str) -> Move:
        """`base` was HEAD when the pin was made."""
        snapshot, objects = self._snapshot, self._snapshot.repo.objects
        key = None
        if snapshot.kind == "commit" and self._among is None:
            # Everything that the answer depends on, so a repeated run reads no file.
            facts = (snapshot.commit, path, pin, base, objects.has(base), objects.has(pin.blob))
            key = f"move:{code.stamp(path)}:{blob_id(ascii(facts).encode())}"
            if known := self._reader.cache.get(key):
                return Move(*known)
        try:
            move = self._search(path, pin, self._base(base))
        except Unavailable:
            return _NOWHERE
        if key and not self._gaps:
            self._reader.cache.put(key, move)
        return move

    def _search(self, path: str, pin: Pin, base: Snapshot | None) -> Move:
        gone = self._snapshot.locate(path).kind == "absent"
        if not pin.fingerprint:
            return self._whole_file(path, pin, base) if gone else _NOWHERE
        old = self._reader.blob(self._snapshot, pin.path, pin.blob)
        then = old and old.symbol(pin.symbol)
        if then:  # today's parser may not be the one that made the pin
            pin = pin._replace(fingerprint=then.fingerprint)
        files = self._changed_since(code.family(path), base) | ({} if gone else {path: b""})
        parts = [part.encode(errors="replace") for part in pin.symbol.split(".")]
        namesakes = [
            (other, seen)
            for other, content in files.items()
            if parts[-1] in content
            and all(part in content for part in parts)
            and (seen := self._file_symbol(other, pin.symbol))
        ]
        for found in self._rounds(path, pin, base, files, namesakes):
            found = [f for f in found if not self._was_there(f, path, pin, base)]
            if found:
                changes = fingerprint.changes(pin.fingerprint, found[0][1].fingerprint) or ()
                same = fingerprint.likeness(pin.fingerprint) == _likeness(found[0][1])
                return Move(_refs(found), [] if same else list(changes))
        new = [f for f in namesakes if not self._was_there(f, path, pin, base)]
        return Move([], [], namesakes=_refs(new))

    def _rounds(
        self,
        path: str,
        pin: Pin,
        base: Snapshot | None,
        files: dict[str, bytes],
        namesakes: list[_Found],
    ) -> Iterator[list[_Found]]:
        """Candidates by falling evidence and rising cost. The first round with any decides."""
        wanted = fingerprint.likeness(pin.fingerprint)
        telling = fingerprint.distinctive(pin.fingerprint)
        owner, _, short = pin.symbol.rpartition(".")
        gone = path not in files

        # Settings repeat: the same key and value in another file is no sign of a move.
        yield [
            (other, seen)
            for other, seen in namesakes
            if _likeness(seen) == wanted and (telling or gone or seen.kind != "key")
        ]
        if gone:
            places = self._whole_file(path, pin._replace(symbol=""), base).places
            yield [(p, seen) for p in places if (seen := self._file_symbol(p, pin.symbol))]
        elif owner and not self._file_symbol(path, owner):
            yield [f for f in self._alike([path], wanted) if f[1].name.endswith(f".{short}")]
        if telling:
            paths = list(files)
            if sum(map(len, files.values())) > _MOST_FINGERPRINTED:
                named = [other for other in paths if short.encode(errors="replace") in files[other]]
                paths = named[:_MOST_COMPARED] + ([] if gone else [path])
            alike = self._alike(paths, wanted)
            yield [f for f in alike if f[1].name.rpartition(".")[2] == short]
            yield alike
            yield [f for f in namesakes if fingerprint.same_body(pin.fingerprint, f[1].fingerprint)]
        elif not gone and fingerprint.distinctive(pin.fingerprint, nearby=True):
            yield self._alike([path], wanted)

    def _was_there(self, found: _Found, path: str, pin: Pin, base: Snapshot | None) -> bool:
        """A look-alike that stood beside the original is not where the original went."""
        where, seen = found
        if where == path:
            old = self._reader.blob(self._snapshot, pin.path, pin.blob)
        elif base and base.locate(where).kind == "file":
            old = self._reader.blob(self._snapshot, where, base.oid(where))
        else:
            return False
        before = old and old.symbol(seen.name)
        return bool(before and fingerprint.same_body(before.fingerprint, seen.fingerprint))

    def _alike(self, paths: list[str], wanted: str | None) -> list[_Found]:
        for done, path in enumerate(paths):
            if path not in self._likenesses:
                self._progress("looking for moved code", done, len(paths))
                table = self._likenesses[path] = {}
                for seen in self._symbols(path):
                    table.setdefault(_likeness(seen), []).append(seen)
        return [
            (p, seen) for p in dict.fromkeys(paths) for seen in self._likenesses[p].get(wanted, ())
        ]

    def _symbols(self, path: str) -> list[Sighting]:
        try:
            return self._reader.file(self._snapshot, path).symbols()
        except Unavailable:
            return []

    def _file_symbol(self, path: str, name: str) -> Sighting | None:
        try:
            file = self._reader.file(self._snapshot, path)
            # The names are remembered; asking for each absent one would parse the file anew.
            return file.symbol(name) if name in file.names() else None
        except Unavailable:
            return None

    def _whole_file(self, path: str, pin: Pin, base: Snapshot | None) -> Move:
        """A file or folder with the pinned id or, failing that, a file with most of its lines."""
        snapshot, name = self._snapshot, posixpath.basename(path)
        new = self._new_since(base)
        same = [p for p, oid in new.items() if oid == pin.blob and oid not in ("", _EMPTY)]
        namesakes = [p for p in new if p == name or p.endswith(f"/{name}")]
        same = [p for p in same if p in namesakes] or same
        edited = not same
        if edited:
            files = [p for p in self._files if p in new]
            same = self._similar(pin, name, files, base is not None)
        if pin.symbol:
            same = [p for p in same if self._reader.file(snapshot, p).line_of(pin.symbol)]
        places, namesakes = ([refs.join(p, pin.symbol) for p in ps] for ps in (same, namesakes))
        return Move(places, [], edited, namesakes)

    def _new_since(self, base: Snapshot | None) -> dict[str, str]:
        """The ids of the files and folders that `base` lacks."""
        if base not in self._new:
            parents = {posixpath.dirname(file) for file in self._files}
            folders = sorted({f for parent in parents for f in refs.folders_of(parent + "/") if f})
            paths = [p for p in self._files + folders if not (base and base.node(p))]
            self._new[base] = {path: self._snapshot.oid(path) for path in paths}
        return self._new[base]

    def _similar(self, pin: Pin, name: str, paths: list[str], all_new: bool) -> list[str]:
        try:
            lines = _lines(self._snapshot.repo.objects.blob(pin.blob, MOST_PARSED))
        except Unavailable:
            return []
        ending = posixpath.splitext(name)[1]
        kin = [p for p in paths if all_new and p.endswith(ending)]
        if not all_new or len(kin) > _MOST_COMPARED:
            kin = [p for p in paths if p.rpartition("/")[2] == name][:_MOST_COMPARED]
        shares = {}
        for path in kin:
            other = _lines(self._content(path))
            shares[path] = (lines & other).total() / max(lines.total(), other.total(), 1)
        rivals = [path for path, share in shares.items() if share >= _RIVAL]
        return rivals if len(rivals) == 1 and shares[rivals[0]] >= _ALIKE else []

    def _changed_since(self, family: str | None, base: Snapshot | None) -> dict[str, bytes]:
        """The files of a family that code can have moved into, with their content."""
        if (family, base) not in self._changed:
            contents = self._contents.setdefault(family, {})
            found, size = {}, 0
            for path in self._files:
                if not family or code.family(path) != family or size > _MOST_READ:
                    continue
                if base is None or base.oid(path) != self._snapshot.oid(path):
                    if path not in contents:
                        contents[path] = self._content(path)
                    found[path] = contents[path]
                    size += len(found[path])
            self._changed[family, base] = found
        return self._changed[family, base]

    def _content(self, path: str) -> bytes:
        try:
            return self._snapshot.read(path, MOST_PARSED)
        except TooLarge:
            return b""
        except Unavailable:
            self._gaps = True
            return b""

    def _base(self, commit: str) -> Snapshot | None:
        if commit not in self._bases:
            repo = self._snapshot.repo
            self._bases[commit] = CommitSnapshot(repo, commit) if repo.objects.has(commit) else None
        return self._bases[commit]

    @cached_property
    def _files(self) -> list[str]:
        snapshot = self._snapshot
        nodes = (
            snapshot.files() if self._among is None else {p: snapshot.node(p) for p in self._among}
        )
        return sorted(
            path
            for path, node in nodes.items()
            if node and node.kind == FILE and not path.startswith(FOLDER + "/")
        )


def _refs(found: list[_Found]) -> list[str]:
    return sorted(refs.join(path, seen.name) for path, seen in found)


def _likeness(seen: Sighting) -> str | None:
    return fingerprint.likeness(seen.fingerprint)


def _lines(content: bytes) -> Counter[bytes]:
    return Counter(line for line in map(bytes.strip, content.splitlines()) if line)
