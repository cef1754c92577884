"""The working files as a snapshot, with or without unsaved edits, and what changed in them."""

from __future__ import annotations

import contextlib
import os
import posixpath
import stat
import sys
from collections.abc import Callable, Mapping
from functools import cached_property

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
from agent_journal.git.snapshot import Changes, Place, Snapshot, changes_between
from agent_journal.model import refs
from agent_journal.model.ids import fold
from agent_journal.model.kinds import in_journal

_OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_USUALLY_IGNORED = {"__pycache__", ".DS_Store"}  # spares asking git about most folders
_HELD_BYTES = 32 * 1024 * 1024
_LARGEST_HELD_FILE = 1024 * 1024
_MAX_COUNTED_BYTES = 1024 * 1024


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
        self._listed: dict[str, dict[str, Node]] = {}
        # An id and the content cached under it must come from one read, or a save in between
        # would poison the cache.
        self._held: dict[str, bytes] = {}
        self._held_bytes = 0
        self._pending_status: Callable[[], dict[str, Node | None]] | None = None

    def start_status(self) -> None:
        """Have git work out `status` meanwhile, for a caller that will need it later."""
        self._pending_status = self.repo.start_status()

    @cached_property
    def status(self) -> dict[str, Node | None]:
        """What HEAD has at each path that differs in the index or on disk, or is untracked."""
        wait, self._pending_status = self._pending_status, None
        return (wait or self.repo.start_status())()

    def node(self, path: str) -> Node | None:
        if path not in self._nodes:
            self._nodes[path] = self._on_disk(path) or self.skipped.get(path)
        return self._nodes[path]

    def files(self, folder: str = "") -> dict[str, Node]:
        """git's index says which files are as it has them, so only the others are looked at."""
        if folder not in self._listed:
            unstaged, index = self.repo.start_unstaged(folder), self.repo.index(folder)
            found = index.files()
            for path in (*unstaged(), *self.repo.hidden_changes(index)):
                found.pop(path, None)
                if node := self._listed_node(path):
                    found[path] = node
            self._listed[folder] = found
        return self._listed[folder]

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
        files = self.repo.index().skipped() if self.repo.sparse else {}
        return dict.fromkeys(refs.with_folders(files), Node(FOLDER)) | files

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
        paths = self.repo.paths("ls-files", "-z")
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
        return set(self.repo.index().submodules())

    def _content(self, path: str, limit: int) -> bytes:
        """With `$Id$` and the encoding as git stores them, so that a commit changes nothing."""
        content = read_file(os.path.join(self.root, path), limit)
        if _may_be_converted(content):
            return self.repo.attributes.of(path).as_stored(content)
        return content

    def _large_oid(self, path: str) -> str:
        import hashlib

        conversion = self.repo.attributes.of(path)
        if conversion.ident or conversion.encoding:
            return self.repo.objects.blob_id(self._content(path, sys.maxsize))
        with open(os.path.join(self.root, path), "rb") as file:
            header = b"blob %d\0" % os.fstat(file.fileno()).st_size
            start = hashlib.new(self.repo.objects.algorithm, header, usedforsecurity=False)
            return hashlib.file_digest(file, lambda: start).hexdigest()


def _may_be_converted(working: bytes) -> bool:
    """False where no attribute could change it, which spares asking git about most files."""
    if b"$Id:" in working or b"\0" in working or b"\x1b$" in working:
        return True
    try:
        working.decode()
    except UnicodeDecodeError:
        return True
    return False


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
        """A file that git ignores stays out of a listing, whether or not it is open."""
        listed = self._saved.files(folder)
        new = (p for p in self._new if p == folder or refs.is_inside(p, folder))
        paths = [*(self._buffers.keys() & listed), *(p for p in new if not self.repo.ignores(p))]
        return listed | dict.fromkeys(paths, Node(FILE))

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


def working_changes(worktree: WorktreeSnapshot, since: str | None = None) -> Changes:
    """From HEAD, or from the commit `since`. Untracked files count, and ignored ones do not."""
    repo = worktree.repo
    before = dict(worktree.status)
    if since and repo.head and since != repo.head:
        before |= {path: old for path, (old, _) in changes_between(repo, since, repo.head).items()}
    found = {path: (old, _working_node(worktree, path, old)) for path, old in before.items()}
    return {path: sides for path, sides in found.items() if any(sides)}


def changed_lines(worktree: WorktreeSnapshot, changed: Changes, since: str | None) -> int:
    """The lines that were added or deleted outside the journal, in `changed` from `since`."""
    listed = since and worktree.repo.ask("diff-index", "--numstat", "-z", "--no-renames", since)
    lines = {}
    for row in (listed or "").split("\0")[:-1]:
        added, deleted, path = row.split("\t", 2)
        lines[path] = 0 if added == "-" else int(added) + int(deleted)
    for path, (old, _) in changed.items():
        if old is None and path not in lines:
            with contextlib.suppress(Unavailable):
                content = read_file(os.path.join(worktree.root, path), _MAX_COUNTED_BYTES)
                lines[path] = 0 if b"\0" in content else content.count(b"\n")
    return sum(number for path, number in lines.items() if not in_journal(path))


def _working_node(worktree: WorktreeSnapshot, path: str, old: Node | None) -> Node | None:
    try:
        node = worktree.node(path)
    except Unavailable:  # It is there, and the checks will say that they cannot read it.
        return old and Node(old.kind)
    return None if node and node.kind == FOLDER else node
