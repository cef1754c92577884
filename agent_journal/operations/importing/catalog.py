"""The files of many commits at once, by their names and by the words that they hold.

It only narrows a search. Whether one commit has a file is asked of that commit.
"""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.callbacks import Progress
from agent_journal.model.kinds import JOURNAL_FOLDER

if TYPE_CHECKING:
    from agent_journal.operations.importing.signs import Sign

MAX_BYTES = 2**20

_BLOBS_AT_ONCE = 500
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
        for start in range(0, len(new), _BLOBS_AT_ONCE):
            self._progress("searching the code", start, len(new))
            batch = new[start : start + _BLOBS_AT_ONCE]
            if objects.is_partial:
                self._lacking += [(path, blob) for path, blob in batch if not objects.has(blob)]
                batch = [(path, blob) for path, blob in batch if objects.has(blob)]
            blobs = dict.fromkeys(blob for _, blob in batch)
            contents = self._repo.small_blobs(blobs, MAX_BYTES, MAX_BYTES * len(blobs))
            for path, blob in batch:
                content = contents.get(blob, b"")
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
