"""Snapshots, which are read-only versions of the code, and how two versions differ.

Checks see nothing else, so every mode of checking is one code path.
"""

from __future__ import annotations

import contextlib
import os
import posixpath
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from agent_journal.git.objects import (
    FILE,
    FOLDER,
    SUBMODULE,
    SYMLINK,
    Node,
    Unavailable,
    kind_of,
    node_of,
)
from agent_journal.git.repository import Repository
from agent_journal.model import refs
from agent_journal.model.errors import MachineError, UsageError

if TYPE_CHECKING:
    from agent_journal import results

_MAX_LINKS = 40
_LONGEST_PATH = 4096

# For each path, its node before and after a change; None where the path does not exist.
Changes = dict[str, tuple[Node | None, Node | None]]

# These cancel the user's `diff.*` settings.
DIFF_OPTIONS = (
    *("--no-abbrev", "--no-renames", "--no-relative", "--no-ext-diff"),
    *("--ignore-submodules=none", "-O/dev/null"),
)
_RAW = ("--raw", "-z", *DIFF_OPTIONS)
_UNMERGED = Node(FILE)
_LONGEST_COMMAND = 20_000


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
        """Everything under `folder` that is no folder, by its path from the root.

        No file is read for this, so a working file has an id only if the index knows it.
        """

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
        if len(path) > _LONGEST_PATH or not _is_valid_name(path):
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
                if links > _MAX_LINKS or not _is_valid_name(target):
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


class CommitSnapshot(Snapshot):
    """The tree of a commit; before the first commit, an empty tree."""

    kind = "commit"

    def __init__(self, repo: Repository, commit: str | None) -> None:
        super().__init__(repo, commit)
        self._nodes: dict[str, Node | None] = {}
        self._listed: dict[str, dict[str, Node]] = {}
        self._expected: set[str] = set()  # folders all of whose children are in `_nodes`

    def node(self, path: str) -> Node | None:
        if path not in self._nodes:
            folder, _, name = path.rpartition("/")
            if path and folder in self._expected:
                return None
            if folder not in self._nodes:
                around = self._root
                for part in folder.split("/") if folder else ():
                    around = self._inside(around, part)
                self._nodes[folder] = around
            if path:
                self._nodes[path] = self._inside(self._nodes[folder], name)
        return self._nodes[path]

    def _inside(self, folder: Node | None, name: str) -> Node | None:
        is_folder = folder is not None and folder.kind == FOLDER
        return self.repo.objects.tree(folder.oid).get(name) if folder and is_folder else None

    def files(self, folder: str = "") -> dict[str, Node]:
        if self.commit is None:
            return {}
        if folder not in self._listed:
            listed = self.repo.ask("ls-tree", "-r", "-z", self.commit, "--", folder or ".")
            if listed is None:
                raise Unavailable(f"the tree of {self.commit[:7]} is not in this clone")
            self._listed[folder] = _parse_listing(listed)
        return self._listed[folder]

    def expect(self, paths: Iterable[str]) -> None:
        # Where no cited file has changed, ids decide everything, and pygit2 need never load.
        if self.commit is None or self.repo.objects.is_open:
            return
        folders = {refs.clean(path).rpartition("/")[0] for path in paths} - self._expected
        named = [
            f"{f or '.'}/" for f in folders if f.isprintable() and not refs.leaves(f"{f or '.'}/")
        ]
        if named and sum(map(len, named)) < _LONGEST_COMMAND:
            listed = self.repo.ask("ls-tree", "-t", "-z", self.commit, "--", *named)
            self._nodes.update(_parse_listing(listed or ""))
            if listed is not None:
                self._expected.update(refs.clean(folder) for folder in named)

    @cached_property
    def _root(self) -> Node | None:
        return Node(FOLDER, self.repo.objects.root_of(self.commit)) if self.commit else None


class StagedSnapshot(Snapshot):
    """What `git commit` would commit.

    libgit2 reads the wrong index under `commit -a`, refuses sparse and split ones, and counts
    intent-to-add files. git's own diff gets all of that right.
    """

    kind = "staged"

    def __init__(self, head: CommitSnapshot) -> None:
        super().__init__(head.repo, head.commit)
        self._head = head
        self.changes = changes_between(head.repo, None, None)
        self._kept: dict[str, bool] = {}

    def node(self, path: str) -> Node | None:
        after = self.changes[path][1] if path in self.changes else None
        if after:
            return after
        if path in self._touched:
            return Node(FOLDER) if self._touched[path] or self._keeps_a_file(path) else None
        return None if path in self.changes else self._head.node(path)

    def files(self, folder: str = "") -> dict[str, Node]:
        found = dict(self._head.files(folder))
        for path, (_, after) in self.changes.items():
            if path == folder or refs.is_inside(path, folder):
                if after:
                    found[path] = after
                else:
                    found.pop(path, None)
        return found

    def read(self, path: str, limit: int) -> bytes:
        if self.node(path) == _UNMERGED:
            raise Unavailable("it has unresolved conflicts")
        return super().read(path, limit)

    def _keeps_a_file(self, folder: str) -> bool:
        """For a folder in which every change is a deletion."""
        if folder not in self._kept:
            self._kept[folder] = not self._head.files(folder).keys() <= self.changes.keys()
        return self._kept[folder]

    @cached_property
    def _touched(self) -> dict[str, bool]:
        """The folders that hold a change, and whether one of those leaves a file behind."""
        touched: dict[str, bool] = {}
        for path, (_, after) in self.changes.items():
            for folder in refs.folders_of(path):
                touched[folder] = touched.get(folder, False) or after is not None
        return touched


class Differences:
    """Compares a snapshot with commits by object id, without reading files. Raises Unavailable."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._repo = snapshot.repo
        self._head = (
            snapshot
            if isinstance(snapshot, CommitSnapshot)
            else CommitSnapshot(snapshot.repo, snapshot.commit)
        )

    @cached_property
    def uncommitted(self) -> dict[str, Node | None]:
        """What lies at each path that differs from HEAD."""
        snapshot = self.snapshot
        if isinstance(snapshot, StagedSnapshot):
            return {path: after for path, (_, after) in snapshot.changes.items()}
        paths = [] if snapshot is self._head else self._repo.uncommitted()
        return {path: snapshot.node(path) if self._is_reachable(path) else None for path in paths}

    def all_files(self) -> dict[str, str]:
        """The id of each regular file; an empty one where git has not hashed it."""
        return dict(_regular_files(self._head.files() | self.uncommitted))

    def since(self, commit: str) -> dict[str, str] | None:
        """As `all_files`, without those that `commit` had just so. None if this clone lacks it."""
        committed = self._committed_since(commit)
        return None if committed is None else dict(_regular_files(committed | self.uncommitted))

    def deleted_since(self, commit: str) -> list[str]:
        changed = (self._committed_since(commit) or {}, self.uncommitted)
        return [path for nodes in changed for path, node in nodes.items() if node is None]

    def folders(self) -> dict[str, str]:
        """The id of each folder. Only a commit's folders have one, so these are HEAD's."""
        listed = self._repo.ask("ls-tree", "-r", "-d", "-z", self._head.commit or "HEAD") or ""
        return {path: oid for path, (kind, oid) in _parse_listing(listed).items() if kind == FOLDER}

    def _committed_since(self, commit: str) -> dict[str, Node | None] | None:
        head = self._head.commit or commit
        listed = self._repo.ask("diff-tree", "-r", *_RAW, commit, head, "--")
        return None if listed is None else {path: after for path, _, after in _parse_diff(listed)}

    def _is_reachable(self, path: str) -> bool:
        """git still names the files of a folder that has since become a symlink."""
        folder = path.rpartition("/")[0]
        node = self.snapshot.node(folder) if folder and self._is_reachable(folder) else None
        return not folder or (node is not None and node.kind == FOLDER)


def changes_between(repo: Repository, old: str | None, new: str | None) -> Changes:
    """From commit `old` to commit `new`. None stands for HEAD as `old`, the index as `new`."""
    sides = [side for side in (old, new or "--cached") if side]
    try:
        listed = repo.run("diff", *_RAW, *sides, "--")
    except MachineError:
        if not repo.objects.is_partial:
            raise
        lacks = "this partial clone lacks the trees to compare"
        raise UsageError(f"{lacks}: {command_to_fetch(*sides)} fetches them") from None
    return {path: (before, after) for path, before, after in _parse_diff(listed)}


def files_of(repo: Repository, commits: list[str]) -> Iterator[tuple[str, str]]:
    """The path and id of each file in any of the commits. git lists only what differs."""
    yield from _regular_files(CommitSnapshot(repo, commits[0]).files() if commits else {})
    pairs = "".join(f"{later} {earlier}\n" for earlier, later in pairwise(commits))
    options = ("-r", "--stdin", "--no-commit-id", *_RAW)
    # A partial clone may lack some trees, which shows when their files are asked for.
    with contextlib.suppress(MachineError):
        for path, _, after in _parse_diff(repo.run("diff-tree", *options, stdin=pairs.encode())):
            if after and after.kind == FILE:
                yield path, after.oid


def _regular_files(nodes: Mapping[str, Node | None]) -> Iterator[tuple[str, str]]:
    return ((path, node.oid) for path, node in nodes.items() if node and node.kind == FILE)


def _parse_diff(listed: str) -> Iterator[tuple[str, Node | None, Node | None]]:
    """Each path in the output of a `--raw -z` diff, with its node before and after."""
    fields = listed.split("\0")
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old_oid, new_oid, status = header[1:].split()
        after = _UNMERGED if status == "U" else node_of(new_mode, new_oid)
        yield path, node_of(old_mode, old_oid), after


def command_to_fetch(*sides: str) -> str:
    """We never make a partial clone fetch. This has git fetch what differs between two sides."""
    return f"git diff --stat {' '.join(side[:12] for side in sides)}"


def _parse_listing(listed: str) -> dict[str, Node]:
    """From the output of `git ls-tree -z`."""
    nodes = {}
    for line in listed.split("\0")[:-1]:
        header, _, path = line.partition("\t")
        kind = FILE if header[:3] == "100" else kind_of(int(header[:6], 8))
        nodes[path] = Node(kind, header.rpartition(" ")[2])
    return nodes


def _is_valid_name(path: str) -> bool:
    try:
        return b"\0" not in os.fsencode(path)
    except UnicodeError:
        return False
