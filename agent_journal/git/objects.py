"""The object database: read with pygit2, or with `git cat-file` where the ids are SHA-256."""

from __future__ import annotations

import os
import sys
from functools import cached_property
from typing import NamedTuple

from agent_journal.git.process import Batch
from agent_journal.model.errors import MachineError

FILE, FOLDER, SYMLINK, SUBMODULE, SPECIAL = "file", "folder", "symlink", "submodule", "special"
_KINDS = {0o100000: FILE, 0o040000: FOLDER, 0o120000: SYMLINK, 0o160000: SUBMODULE}
_OBJECT_KINDS = {1: "commit", 2: "tree", 3: "blob", 4: "tag"}
NOT_IN_CLONE = "not-in-clone"
EMPTY_BLOBS = (  # the id of an empty file, in SHA-1 and in SHA-256
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
_ID_BYTES = {"sha1": 20, "sha256": 32}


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


def node_of(mode: str, oid: str) -> Node | None:
    """From the fields that git prints, where a mode of zero stands for no file."""
    return Node(kind_of(int(mode, 8)), oid) if int(mode, 8) else None


def blob_id(content: bytes, algorithm: str = "sha1") -> str:
    """A hash for cache keys. To compare with git's ids, use `Objects.blob_id`."""
    return _object_id("blob", content, algorithm)


def _object_id(kind: str, content: bytes, algorithm: str) -> str:
    import hashlib  # It loads OpenSSL, and a hook with nothing to check hashes nothing.

    stored = b"%b %d\0%b" % (kind.encode(), len(content), content)
    return hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest()


class Objects:
    """Nothing is loaded or started until an object is asked for."""

    def __init__(self, folder: str, algorithm: str, env: dict[str, str]) -> None:
        self.algorithm = algorithm  # "sha1" or "sha256"
        self._id_bytes = _ID_BYTES[algorithm]
        self._folder = folder
        self._env = env
        self._trees: dict[str, dict[str, Node]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Objects, (self._folder, self.algorithm, self._env)

    def close(self) -> None:
        if self.is_open:
            self._reader.close()

    @property
    def is_open(self) -> bool:
        return "_reader" in self.__dict__

    def blob_id(self, content: bytes) -> str:
        """The id that this repository gives to the content."""
        return blob_id(content, self.algorithm)

    @cached_property
    def is_partial(self) -> bool:
        """Whether this is a partial clone, where an object may be missing and nothing is wrong."""
        packs = os.path.join(self._folder, "pack")
        return os.path.isdir(packs) and any(n.endswith(".promisor") for n in os.listdir(packs))

    def blob(self, oid: str, limit: int) -> bytes:
        return self._read(oid, "blob", limit)

    def size(self, oid: str) -> int:
        return self._header(oid).size

    def is_tree(self, oid: str) -> bool:
        return self.has(oid) and self._header(oid).kind == "tree"

    def has(self, oid: str) -> bool:
        return self._is_id(oid) and self._reader.has(oid)

    def root_of(self, commit: str) -> str:
        return self._read(commit, "commit").split(maxsplit=2)[1].decode()  # "tree ID\n…"

    def tree(self, oid: str) -> dict[str, Node]:
        if oid not in self._trees:
            raw, at, nodes = self._read(oid, "tree"), 0, {}
            while at < len(raw):
                end = raw.index(b"\0", at)
                mode, _, name = raw[at:end].partition(b" ")
                at = end + 1 + self._id_bytes
                nodes[os.fsdecode(name)] = Node(kind_of(int(mode, 8)), raw[end + 1 : at].hex())
            self._trees[oid] = nodes
        return self._trees[oid]

    def _is_id(self, text: str) -> bool:
        """Ids come from records, and git would take other text for a revision."""
        return len(text) == 2 * self._id_bytes and not text.strip("0123456789abcdef")

    def _header(self, oid: str) -> _Header:
        if header := self._is_id(oid) and self._reader.header(oid):
            return header
        raise Unavailable("its content is not in this clone", code=NOT_IN_CLONE)

    def _read(self, oid: str, kind: str, limit: int = sys.maxsize) -> bytes:
        header = self._header(oid)
        if header.size > limit:
            raise TooLarge(f"it has {header.size:,} bytes")
        if header.kind != kind:
            raise Unavailable(f"{oid[:7]} is no {kind}")
        return self._reader.read(oid)

    @cached_property
    def _reader(self) -> _Pygit2 | _CatFile:
        return _Pygit2(self._folder) if self.algorithm == "sha1" else _CatFile(self._env)


class _Header(NamedTuple):
    kind: str
    size: int


# The two readers. Their `header` and `read` raise Unavailable for a damaged object.


class _Pygit2:
    """Only the objects are opened, so reftables and unknown extensions are no obstacle."""

    def __init__(self, folder: str) -> None:
        import ssl

        # pygit2 fails to import on a machine without CA certificates. We use no network, so any
        # folder will do for that moment.
        paths, saved = ssl.get_default_verify_paths(), os.environ.get("SSL_CERT_DIR")
        if not (paths.cafile or paths.capath):
            os.environ["SSL_CERT_DIR"] = folder
        try:
            import pygit2
        finally:
            os.environ.pop("SSL_CERT_DIR", None)
            if saved is not None:
                os.environ["SSL_CERT_DIR"] = saved
        self._odb = pygit2.Odb(folder)
        self._errors = (pygit2.GitError, OSError, KeyError)

    def has(self, oid: str) -> bool:
        return self._odb.exists(oid)

    def header(self, oid: str) -> _Header | None:
        try:
            kind, size = self._odb.read_header(oid)
        except KeyError:
            return None
        except self._errors as error:
            raise Unavailable(f"git's copy is unreadable: {error}") from error
        return _Header(_OBJECT_KINDS[kind], size)

    def read(self, oid: str) -> bytes:
        try:
            return self._odb.read(oid)[1]
        except self._errors as error:
            raise Unavailable(f"git's copy is unreadable: {error}") from error

    def close(self) -> None:
        """libgit2 closes its files when the object is collected."""


class _CatFile:
    """For SHA-256 repositories, which pygit2 cannot open."""

    def __init__(self, env: dict[str, str]) -> None:
        command = ("--no-replace-objects", "cat-file")
        self._headers = Batch((*command, "--batch-check"), env["GIT_DIR"], env)
        self._contents = Batch((*command, "--batch"), env["GIT_DIR"], env)

    def has(self, oid: str) -> bool:
        return self.header(oid) is not None

    def header(self, oid: str) -> _Header | None:
        match self._headers.ask(f"{oid}\n".encode()).readline().decode().split():
            case [_, kind, size]:
                return _Header(kind, int(size))
            case []:  # In a partial clone, an older git exits at an object that it may not fetch.
                self._headers.close()
        return None

    def read(self, oid: str) -> bytes:
        answer = self._contents.ask(f"{oid}\n".encode())
        match answer.readline().decode().split():
            case [_, kind, size]:
                content = answer.read(int(size) + 1)[:-1]
                if _object_id(kind, content, "sha256") == oid:  # git does not check this.
                    return content
        self._contents.close()
        raise Unavailable(f"git's copy is unreadable: object {oid[:7]} is damaged")

    def close(self) -> None:
        self._headers.close()
        self._contents.close()
