"""One version of the repository, as the rules of one run read it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from agent_journal.checks.parsed_files import MAX_SEARCHED
from agent_journal.git.objects import FILE, FOLDER, Node, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.rules import globs
from agent_journal.model.rules.globs import Scope

_MAX_HELD_BYTES = 48 * 2**20
_MAX_READ_AHEAD = 2**20
_MANY = 16  # fewer files are as soon read one by one


class RuleTree:
    """Lists only the top folders that are asked for, and reads a file once for all rules."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.has_gaps = False  # something could not be read, which a later run may be able to
        self._listings: dict[str, dict[str, Node]] = {}
        self._matching: dict[str, dict[str, Node]] = {}
        self._folders: dict[str, set[str]] = {}
        self._contents: dict[str, bytes] = {}
        self._held_bytes = 0

    def in_scope(self, scope: Scope) -> dict[str, Node]:
        found: dict[str, Node] = {}
        for glob in scope.inside or ("",):
            found |= self.matching(glob)
        for glob in scope.excepted:
            found = {path: node for path, node in found.items() if not globs.matches(glob, path)}
        return dict(sorted(found.items()))

    def among(self, scope: Scope, paths: Iterable[str]) -> dict[str, Node]:
        """As `in_scope`, for a few paths, without listing anything."""
        nodes = {path: self._node(path) for path in sorted(paths) if scope.covers(path)}
        return {path: node for path, node in nodes.items() if node and node.kind != FOLDER}

    def matching(self, glob: str) -> dict[str, Node]:
        if glob not in self._matching:
            top = globs.root_of(glob).partition("/")[0]
            # git may spell a name with accents in another way than the glob does.
            listing = self._listing(top if top.isascii() else "")
            matches = globs.matcher(glob)
            self._matching[glob] = {p: n for p, n in listing.items() if matches(refs.composed(p))}
        return self._matching[glob]

    def oid(self, path: str, node: Node) -> str:
        return node.oid or self.snapshot.oid(path)

    def expect(self, files: dict[str, Node]) -> None:
        """Read files ahead. git gives a thousand of them sooner than pygit2 loads."""
        repo = self.snapshot.repo
        oids = {path: n.oid for path, n in files.items() if n.oid and path not in self._contents}
        if len(oids) < _MANY or repo.objects.is_open or self._held_bytes >= _MAX_HELD_BYTES:
            return
        blobs = repo.small_blobs(oids.values(), _MAX_READ_AHEAD, _MAX_HELD_BYTES - self._held_bytes)
        self._contents.update((path, blobs[oid]) for path, oid in oids.items() if oid in blobs)
        self._held_bytes += sum(map(len, blobs.values()))

    def content(self, path: str, node: Node) -> bytes:
        """Raises Unavailable."""
        if path in self._contents:
            return self._contents[path]
        try:
            if node.oid:
                content = self.snapshot.repo.objects.blob(node.oid, MAX_SEARCHED)
            else:
                content = self.snapshot.read(path, MAX_SEARCHED)
        except Unavailable:
            self.has_gaps = True
            raise
        if self._held_bytes < _MAX_HELD_BYTES:
            self._contents[path] = content
            self._held_bytes += len(content)
        return content

    # What the resolver of imports asks.

    def is_file(self, path: str) -> bool:
        node = self._node(path)
        return node is not None and node.kind != FOLDER

    def is_folder(self, path: str) -> bool:
        top = self._listed_top(path)
        if top is None:
            node = self._node(path)
            return not path or (node is not None and node.kind == FOLDER)
        if top not in self._folders:
            parents = {file.rpartition("/")[0] + "/" for file in self._listings[top]}
            self._folders[top] = {f for parent in parents for f in refs.folders_of(parent)}
        return not path or path in self._folders[top]

    def read(self, path: str) -> bytes | None:
        node = self._node(path)
        with contextlib.suppress(Unavailable):
            return self.content(path, node) if node and node.kind == FILE else None
        return None

    def paths(self) -> Iterable[str]:
        return self._listing("").keys()

    def _node(self, path: str) -> Node | None:
        top = self._listed_top(path)
        if top is not None:
            return self._listings[top].get(path)
        folder = path.rpartition("/")[0]
        in_real_folder = self.snapshot.locate(folder) == ("folder", folder)
        return self.snapshot.node(path) if in_real_folder else None

    def _listed_top(self, path: str) -> str | None:
        return next((top for top in ("", path.partition("/")[0]) if top in self._listings), None)

    def _listing(self, top: str) -> dict[str, Node]:
        listed = self._listed_top(top)
        if listed is None:
            self._listings[listed := top] = self.snapshot.tracked(top)
        return self._listings[listed]
