"""A read-only tree. Checkers see nothing else, so every mode of checking is one code path."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from agent_journal.git.objects import FOLDER, SUBMODULE, SYMLINK, Node
from agent_journal.git.repository import Repository
from agent_journal.model import refs

if TYPE_CHECKING:
    from agent_journal import results

_MAX_LINKS = 40
_LONGEST_PATH = 4096


class Place(NamedTuple):
    """Where a path leads."""

    kind: Literal["file", "folder", "absent", "outside", "submodule"]
    path: str


class Snapshot(ABC):
    kind: str

    def __init__(self, repo: Repository, commit: str | None) -> None:
        """`commit` is the one that the tree is, or builds on."""
        self.repo = repo
        self.commit = commit
        self._places: dict[str, Place] = {}

    @abstractmethod
    def node(self, path: str) -> Node | None:
        """What is at exactly `path`, whose parents are known to be folders."""

    @abstractmethod
    def files(self, folder: str = "") -> dict[str, Node]:
        """Everything under `folder` that is no folder, by its path from the root."""

    def tracked(self, folder: str = "") -> dict[str, Node]:
        """As `files`, with the ids that git knows without reading any file."""
        return self.files(folder)

    def read(self, path: str, limit: int) -> bytes:
        """The content of a file or the target of a symlink. Raises Unavailable."""
        return self.repo.objects.blob(self.oid(path), limit)

    def oid(self, path: str) -> str:
        node = self.node(path)
        return node.oid if node else ""

    def spelling(self, path: str) -> str:
        """A typed path as git spells it, which differs where the disk ignores letter case."""
        return path

    def expect(self, paths: Iterable[str]) -> None:  # noqa: B027
        """A hint that these paths will be asked for. It changes no answer."""

    def describe(self) -> results.Against:
        return {"kind": self.kind, "commit": self.commit}

    def locate(self, path: str) -> Place:
        """Follow a clean path through symlinks, never out of the repository."""
        if path not in self._places:
            self._places[path] = self._walk(path)
        return self._places[path]

    def _walk(self, path: str) -> Place:
        if refs.leaves(path):
            return Place("outside", path)
        absent = Place("absent", path)
        if len(path) > _LONGEST_PATH or not _nameable(path):
            return absent
        ahead, at, links, is_folder = path.split("/")[::-1], "", 0, True
        while ahead:
            part = ahead.pop()
            if part in ("", "."):
                continue
            if part == "..":
                if not at:
                    return Place("outside", path)
                at = posixpath.dirname(at)
                continue
            here, node = self._child(at, part) if is_folder else ("", None)
            if node is None:
                return absent
            if node.kind == SUBMODULE:
                return Place("submodule" if ahead else "folder", here)
            if node.kind == SYMLINK:
                links += 1
                target = os.fsdecode(self.read(here, _LONGEST_PATH)).replace("\\", "/")
                if links > _MAX_LINKS or not _nameable(target):
                    return absent
                if target.startswith("/") or target[1:3] == ":/":
                    return Place("outside", path)
                ahead += target.split("/")[::-1]
                continue
            at, is_folder = here, node.kind == FOLDER
        return Place("folder" if is_folder else "file", at)

    def _child(self, folder: str, name: str) -> tuple[str, Node | None]:
        spellings = [name]
        if not name.isascii():
            spellings += [unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
        for spelling in spellings:
            path = f"{folder}/{spelling}" if folder else spelling
            if node := self.node(path):
                return path, node
        return "", None


def _nameable(path: str) -> bool:
    try:
        return b"\0" not in os.fsencode(path)
    except UnicodeError:
        return False
