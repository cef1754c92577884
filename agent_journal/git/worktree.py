"""The working files as a snapshot, with or without an editor's unsaved changes."""

from __future__ import annotations

import hashlib
import os
import posixpath
import stat
import sys
from collections.abc import Mapping
from functools import cached_property

from agent_journal.git.attributes import may_be_converted
from agent_journal.git.objects import (
    FILE,
    FOLDER,
    SUBMODULE,
    SYMLINK,
    Node,
    TooLarge,
    Unavailable,
    kind_of,
)
from agent_journal.git.repository import Repository, is_checkout
from agent_journal.git.snapshot import Changes, Place, Snapshot
from agent_journal.model import refs
from agent_journal.model.ids import fold

_OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_USUALLY_IGNORED = {"__pycache__", ".DS_Store"}  # spares asking git about most folders
_HELD_BYTES = 32 * 1024 * 1024
_LARGEST_HELD_FILE = 1024 * 1024


def read_file(path: str, limit: int) -> bytes:
    """A regular file's content. Never follows a symlink, nor waits on a pipe."""
    try:
        with open(path, "rb", opener=lambda p, flags: os.open(p, flags | _OPEN_FLAGS)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Unavailable("it is no regular file")
            if status.st_size > limit:
                raise TooLarge(f"it has {status.st_size:,} bytes")
            return file.read()
    except OSError as error:
        raise Unavailable(f"it cannot be read: {error.strerror}") from error


class WorktreeSnapshot(Snapshot):
    """What a sparse checkout leaves out is read from the index: it is not deleted."""

    kind = "worktree"

    def __init__(self, repo: Repository) -> None:
        super().__init__(repo, repo.head)
        self.root = repo.worktree("reading the working files")
        self._nodes: dict[str, Node | None] = {}
        self._oids: dict[str, str] = {}
        self._tracked: dict[str, dict[str, Node]] = {}
        # An id and the content cached under it must come from one read, or a save in between
        # would poison the cache.
        self._held: dict[str, bytes] = {}
        self._held_bytes = 0

    def node(self, path: str) -> Node | None:
        if path not in self._nodes:
            self._nodes[path] = self._on_disk(path) or self.skipped.get(path)
        return self._nodes[path]

    def files(self, folder: str = "") -> dict[str, Node]:
        paths = self.repo.listed_files(folder)
        return {path: node for path in paths if (node := self._listed_node(path))}

    def tracked(self, folder: str = "") -> dict[str, Node]:
        if folder not in self._tracked:
            self._tracked[folder] = self._list_by_index(folder)
        return self._tracked[folder]

    def _list_by_index(self, folder: str) -> dict[str, Node]:
        """git's index says which files are as it has them, so only the others are looked at."""
        listing = ("ls-files", "-z", "--exclude-standard")
        found = {}
        for line in self.repo.run(*listing, "--stage", "--", folder or ".").split("\0")[:-1]:
            header, _, path = line.partition("\t")
            found[path] = Node(kind_of(int(header[:6], 8)), header[7:-2])
        changed = self.repo.run(*listing, "-mo", "--", folder or ".").split("\0")[:-1]
        for path in (*changed, *self.repo.hidden_changes(folder)):
            found.pop(path, None)
            if node := self._listed_node(path):
                found[path] = node
        return found

    def matching(self, glob: str) -> list[str]:
        """The paths of the files that git's `:(glob)` matches, less the ignored ones."""
        listing = ("--no-literal-pathspecs", "ls-files", "-z", "-co", "--exclude-standard")
        return (self.repo.ask(*listing, "--", f":(glob){glob}") or "").split("\0")[:-1]

    def spelling(self, path: str) -> str:
        if refs.leaves(path) or not self._may_be_in_another_case(path):
            return path
        spelled = ""
        for name in path.split("/"):
            typed = posixpath.join(spelled, name)
            spelled = self._tracked_spellings.get(fold(typed)) or self._listed_spelling(typed)
        return spelled

    def oid(self, path: str) -> str:
        """The id of what `read` gives; `stored_oid` is the one after git's filters."""
        node = self.node(path)
        if node is None or node.oid or node.kind != FILE:
            return node.oid if node else ""
        if path not in self._oids:
            try:
                content = self._content(path, _LARGEST_HELD_FILE)
            except TooLarge:
                self._oids[path] = self._large_oid(path)
            else:
                self._oids[path] = self.repo.objects.blob_id(content)
                if self._held_bytes < _HELD_BYTES:
                    self._held[path] = content
                    self._held_bytes += len(content)
        return self._oids[path]

    def stored_oid(self, path: str) -> str:
        """The id that the file gets when it is committed, with line ends converted and so on."""
        node = self.node(path)
        return node.oid if node and node.oid else self.repo.run("hash-object", "--", path).strip()

    def read(self, path: str, limit: int) -> bytes:
        node, full = self.node(path), os.path.join(self.root, path)
        if node and node.oid:
            return super().read(path, limit)
        if node and node.kind == SYMLINK:
            target = os.readlink(full)
            if target.startswith(self.root + os.sep):
                target = os.path.relpath(target, os.path.dirname(full))
            return os.fsencode(target)
        if path in self._held and len(self._held[path]) <= limit:
            return self._held[path]
        content = self._content(path, limit)
        if path in self._oids and self.repo.objects.blob_id(content) != self._oids[path]:
            raise Unavailable("it changed while it was being read")
        return content

    @cached_property
    def skipped(self) -> dict[str, Node]:
        """What the index has and a sparse checkout leaves out, folders included."""
        found: dict[str, Node] = {}
        if self.repo.sparse:
            for line in self.repo.run("ls-files", "-z", "-t", "--stage").split("\0"):
                if line.startswith("S "):
                    header, _, path = line.partition("\t")
                    _, mode, oid, _ = header.split()
                    found[path] = Node(kind_of(int(mode, 8)), oid)
                    found.update(dict.fromkeys(refs.folders_of(path), Node(FOLDER)))
        return found

    def _walk(self, path: str) -> Place:
        """To git, a folder whose files are all gone is gone."""
        place = super()._walk(path)
        if place.kind != "folder" or not place.path or self.node(place.path) == Node(SUBMODULE):
            return place
        for _, folders, names in os.walk(os.path.join(self.root, place.path)):
            folders[:] = set(folders) - _USUALLY_IGNORED
            if set(names) - _USUALLY_IGNORED:
                return place
        return place if self.files(place.path) else Place("absent", path)

    def _listed_node(self, path: str) -> Node | None:
        # The index may name files under what has since become a symlink.
        parents = (self.node(parent) for parent in refs.folders_of(path))
        node = self.node(path) if all(p and p.kind == FOLDER for p in parents) else None
        return node if node and node.kind != FOLDER else None

    def _may_be_in_another_case(self, path: str) -> bool:
        if os.path.lexists(os.path.join(self.root, ".GIT")):
            return True
        return not os.path.lexists(os.path.join(self.root, path)) and self._git_ignores_case

    @cached_property
    def _git_ignores_case(self) -> bool:
        return self.repo.ask("config", "--type=bool", "--get", "core.ignoreCase") == "true"

    @cached_property
    def _tracked_spellings(self) -> dict[str, str]:
        """The index decides, since git keeps a name that was changed in case alone on the disk."""
        paths = self.repo.run("ls-files", "-z").split("\0")[:-1]
        folders = {path.rpartition("/")[0] + "/" for path in paths}
        paths += sorted({each for folder in folders for each in refs.folders_of(folder)})
        return {fold(path): path for path in paths}

    def _listed_spelling(self, path: str) -> str:
        folder, name = posixpath.split(path)
        try:
            names = os.listdir(os.path.join(self.root, folder))
        except (OSError, ValueError):
            return path
        alike = [name] if name in names else [each for each in names if fold(each) == fold(name)]
        return posixpath.join(folder, alike[0]) if alike else path

    def _on_disk(self, path: str) -> Node | None:
        if path.rpartition("/")[2].lower() == ".git":
            return None
        full = os.path.join(self.root, path)
        try:
            kind = kind_of(os.lstat(full).st_mode)
        except PermissionError as error:
            raise Unavailable(f"it cannot be read: {error.strerror}") from error
        except OSError:
            return None
        if kind == FOLDER and (is_checkout(full) or path in self._submodules):
            return Node(SUBMODULE) if path else Node(FOLDER)
        return Node(kind)

    @cached_property
    def _submodules(self) -> set[str]:
        """Those that are not checked out look like empty folders."""
        if not os.path.lexists(os.path.join(self.root, ".gitmodules")):
            return set()
        lines = self.repo.run("ls-files", "-z", "--stage").split("\0")
        return {line.partition("\t")[2] for line in lines if line.startswith("160000")}

    def _content(self, path: str, limit: int) -> bytes:
        """With `$Id$` and the encoding as git stores them, so that a commit changes nothing."""
        content = read_file(os.path.join(self.root, path), limit)
        is_plain = not may_be_converted(content)
        return content if is_plain else self.repo.attributes.of(path).as_stored(content)

    def _large_oid(self, path: str) -> str:
        conversion = self.repo.attributes.of(path)
        if conversion.ident or conversion.encoding:
            return self.repo.objects.blob_id(self._content(path, sys.maxsize))
        with open(os.path.join(self.root, path), "rb") as file:
            header = b"blob %d\0" % os.fstat(file.fileno()).st_size
            start = hashlib.new(self.repo.objects.algorithm, header, usedforsecurity=False)
            return hashlib.file_digest(file, lambda: start).hexdigest()


class BufferSnapshot(Snapshot):
    """The working files as they would be if an editor saved its buffers. It is cheap to make."""

    kind = "buffers"

    def __init__(self, saved: WorktreeSnapshot, buffers: Mapping[str, bytes]) -> None:
        super().__init__(saved.repo, saved.commit)
        self.changes: Changes = {path: (saved.node(path), Node(FILE)) for path in buffers}
        self._saved = saved
        self._buffers = buffers
        self._oids = {path: saved.repo.objects.blob_id(each) for path, each in buffers.items()}
        self._new = {path for path, (old, _) in self.changes.items() if old is None}
        self._folders = {folder for path in self._new for folder in refs.folders_of(path)}

    def node(self, path: str) -> Node | None:
        if path in self._buffers:
            return Node(FILE)
        return self._saved.node(path) or (Node(FOLDER) if path in self._folders else None)

    def files(self, folder: str = "") -> dict[str, Node]:
        return self._overlaid(self._saved.files(folder), folder)

    def tracked(self, folder: str = "") -> dict[str, Node]:
        return self._overlaid(self._saved.tracked(folder), folder)

    def oid(self, path: str) -> str:
        return self._oids.get(path) or self._saved.oid(path)

    def read(self, path: str, limit: int) -> bytes:
        if path not in self._buffers:
            return self._saved.read(path, limit)
        if (size := len(self._buffers[path])) > limit:
            raise TooLarge(f"it has {size:,} bytes")
        return self._buffers[path]

    def locate(self, path: str) -> Place:
        place = self._saved.locate(path)
        return super().locate(path) if place.kind == "absent" and self._new else place

    def _overlaid(self, listed: dict[str, Node], folder: str) -> dict[str, Node]:
        """A file that git ignores stays out of a listing, whether or not it is open."""
        new = (p for p in self._new if p == folder or refs.is_inside(p, folder))
        paths = [*(self._buffers.keys() & listed), *(p for p in new if not self.repo.ignores(p))]
        return listed | dict.fromkeys(paths, Node(FILE))
