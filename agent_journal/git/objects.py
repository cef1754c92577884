"""The object database, through pygit2. git gives the first few objects, sooner than that loads."""

from __future__ import annotations

import contextlib
import hashlib
import os
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.git.batch import Batch
from agent_journal.model.errors import MachineError

if TYPE_CHECKING:
    import pygit2

FILE, FOLDER, SYMLINK, SUBMODULE, SPECIAL = "file", "folder", "symlink", "submodule", "special"
_KINDS = {0o100000: FILE, 0o040000: FOLDER, 0o120000: SYMLINK, 0o160000: SUBMODULE}
NOT_IN_CLONE = "not-in-clone"
_TREE = 2  # git's number for the type of object
_RECENT_BLOBS, _RECENT_SIZE = 64, 2**18
_MAX_FROM_GIT = 64  # objects, each of at most `_RECENT_SIZE`


class Node(NamedTuple):
    """What lies at a path."""

    kind: str
    oid: str = ""  # empty where git has not hashed it


class Unavailable(MachineError):
    """Something is there, or may be, but its content cannot be had. Not the same as absent."""


class TooLarge(Unavailable):
    """The content is past the limit that the reader set."""


def kind_of(mode: int) -> str:
    return _KINDS.get(mode & 0o170000, SPECIAL)


def is_oid(text: str) -> bool:
    return len(text) == 40 and not text.strip("0123456789abcdef")


def blob_id(content: bytes) -> str:
    return _object_id(b"blob", content)


def _object_id(kind: bytes, content: bytes) -> str:
    stored = b"%b %d\0%b" % (kind, len(content), content)
    return hashlib.sha1(stored, usedforsecurity=False).hexdigest()


class Objects:
    """Only the objects are opened, so reftables and unknown extensions are no obstacle."""

    def __init__(self, folder: str, env: dict[str, str]) -> None:
        self._folder = folder
        self._git = Batch(("cat-file", "--batch"), env["GIT_DIR"], env)
        self._from_git: dict[str, tuple[str, bytes]] = {}  # the type and content, by id
        self._trees: dict[str, dict[str, Node]] = {}
        self._recent: dict[str, bytes] = {}  # one file is often asked several things in a row

    def close(self) -> None:
        self._git.close()

    @property
    def is_open(self) -> bool:
        return "_odb" in self.__dict__

    @cached_property
    def is_partial(self) -> bool:
        """Whether this is a partial clone, where an object may be missing and nothing is wrong."""
        packs = os.path.join(self._folder, "pack")
        return os.path.isdir(packs) and any(n.endswith(".promisor") for n in os.listdir(packs))

    def blob(self, oid: str, limit: int) -> bytes:
        content = self._recent.get(oid)
        size = self.size(oid) if content is None else len(content)
        if size > limit:
            raise TooLarge(f"it has {size:,} bytes")
        if content is None:
            content = self._read(oid, "blob")
            if len(self._recent) == _RECENT_BLOBS:
                self._recent.clear()
            if size <= _RECENT_SIZE:
                self._recent[oid] = content
        return content

    def size(self, oid: str) -> int:
        if found := self._by_git(oid):
            return len(found[1])
        if not self.has(oid):
            raise Unavailable("its content is not in this clone", code=NOT_IN_CLONE)
        return int(self._odb.read_header(oid)[1])

    def is_tree(self, oid: str) -> bool:
        if found := self._by_git(oid):
            return found[0] == "tree"
        return self.has(oid) and self._odb.read_header(oid)[0] == _TREE

    def has(self, oid: str) -> bool:
        return is_oid(oid) and bool(self._by_git(oid) or self._odb.exists(oid))

    def root_of(self, commit: str) -> str:
        return self._read(commit, "commit")[5:45].decode()

    def tree(self, oid: str) -> dict[str, Node]:
        if oid not in self._trees:
            raw, at, nodes = self._read(oid, "tree"), 0, {}
            while at < len(raw):
                end = raw.index(b"\0", at)
                mode, _, name = raw[at:end].partition(b" ")
                at = end + 21
                nodes[os.fsdecode(name)] = Node(kind_of(int(mode, 8)), raw[end + 1 : at].hex())
            self._trees[oid] = nodes
        return self._trees[oid]

    def _by_git(self, oid: str) -> tuple[str, bytes] | None:
        """Only a small and sound object. pygit2 has the word on any other, and on all after it."""
        if self.is_open or not is_oid(oid):
            return None
        if oid not in self._from_git and len(self._from_git) < _MAX_FROM_GIT:
            with contextlib.suppress(OSError, ValueError):
                answer = self._git.ask(f"{oid}\n".encode())
                _, kind, size = answer.readline().decode().split()
                content = answer.read(int(size) + 1)[:-1] if int(size) <= _RECENT_SIZE else None
                if content is not None and _object_id(kind.encode(), content) == oid:
                    self._from_git[oid] = kind, content
        if oid not in self._from_git:
            self.close()  # it may be in the middle of an answer
        return self._from_git.get(oid)

    def _read(self, oid: str, kind: str) -> bytes:
        if (given := self._by_git(oid)) and given[0] == kind:
            return given[1]
        if not self.has(oid):
            raise Unavailable("its content is not in this clone", code=NOT_IN_CLONE)
        import pygit2

        try:
            found, content = self._odb.read(oid)
        except (pygit2.GitError, OSError, KeyError) as error:
            raise Unavailable(f"git's copy is unreadable: {error}") from error
        if found != pygit2.enums.ObjectType[kind.upper()]:
            raise Unavailable(f"{oid[:7]} is no {kind}")
        return bytes(content)

    @cached_property
    def _odb(self) -> pygit2.Odb:
        import ssl

        # pygit2 fails to import on a machine without CA certificates. We use no network, so any
        # folder will do for that moment.
        paths, saved = ssl.get_default_verify_paths(), os.environ.get("SSL_CERT_DIR")
        if not (paths.cafile or paths.capath):
            os.environ["SSL_CERT_DIR"] = self._folder
        try:
            import pygit2
        finally:
            os.environ.pop("SSL_CERT_DIR", None)
            if saved is not None:
                os.environ["SSL_CERT_DIR"] = saved
        return pygit2.Odb(self._folder)
