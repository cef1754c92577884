"""Turn a ref as it was typed into a ref from the repository's root, and a pin."""

from __future__ import annotations

import posixpath

from agent_journal.checks import targets
from agent_journal.checks.citation_type import Pinned
from agent_journal.checks.parsed_files import FileReader, ParsedFile
from agent_journal.checks.table import CITATION_TYPES
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.worktree import WorktreeSnapshot
from agent_journal.model import refs
from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Pin
from agent_journal.model.refs import Target
from agent_journal.model.wording import clip, listing, near, suggestion
from agent_journal.services.typed_paths import TypedPaths

_MAX_HINTS = 20  # near matches are slow to find, and a bulk write may have thousands of misses


class Pinner:
    """Pins against one tree. `head` tells whether a working file has uncommitted changes."""

    def __init__(
        self,
        snapshot: Snapshot,
        head: Snapshot,
        reader: FileReader,
        typed_paths: TypedPaths,
        warn: Warn,
    ) -> None:
        self.repo = snapshot.repo
        self._snapshot = snapshot
        self._head = head
        self._reader = reader
        self._typed_paths = typed_paths
        self._warn = warn
        self._stored: dict[str, tuple[str, bool]] = {}
        self._hints = 0

    def typed(self, citation_type: str, ref: str) -> Pinned:
        """For a ref from a person, who may stand in a subfolder."""
        return CITATION_TYPES[citation_type].pin(self, ref, typed=True)

    def stored(self, citation_type: str, ref: str) -> Pinned:
        """For a ref from the root."""
        return CITATION_TYPES[citation_type].pin(self, ref, typed=False)

    def code(self, ref: str, *, typed: bool, may_be_foreign: bool = False) -> Pinned:
        if not typed:
            return Pinned(*self._pin(ref, targets.split(ref, self._snapshot), may_be_foreign))
        try:
            target = self._typed_paths.resolve(ref, self._snapshot)
        except Unavailable:
            target = refs.readings(ref)[0]
        return Pinned(*self._pin(ref, target, may_be_foreign))

    def _pin(self, ref: str, target: Target, may_be_foreign: bool) -> tuple[str, Pin | None]:
        warn = self._warn
        try:
            found, path = self._snapshot.locate(target.path)
            if found in ("file", "folder") and not target.symbol:
                return str(target), self._file_pin(path)
            if found == "file":
                return self._symbol(target, self._reader.file(self._snapshot, path))
        except Unavailable as error:
            warn(f"{target} is cited without a pin: {error}")
            return str(target), None
        if may_be_foreign and found != "folder":
            if target.path.lower().endswith(".md") and found == "absent":
                warn(f"{target.path} is not in this repository, so it will not be checked")
            return ref, None
        if found == "absent":
            warn(f"{clip(target.path, 200)} does not exist{self._near_paths(target.path)}")
        elif found == "folder":
            warn(f"{target} does not resolve: {target.path or '.'} is a folder")
        else:
            where = "in a submodule" if found == "submodule" else "outside this repository"
            warn(f"a cited path lies {where}, so it will not be checked")
        return str(target), None

    def _symbol(self, target: Target, file: ParsedFile) -> tuple[str, Pin | None]:
        name = target.name
        if target.line is not None:
            around = file.at_line(target.line)
            if around is None:
                self._warn(f"no symbol is around {target}, so the whole file is cited")
                return target.path, self._file_pin(file.path)
            target, name = Target(target.path, f":{around}"), around
        if not file.has_syntax:
            if file.line_of(name):
                return str(target), self._file_pin(file.path)._replace(symbol=name)
            self._warn(f"{clip(name, 200)} is not in {file.path}")
            return str(target), None
        names = file.resolve(name)
        if len(names) > 1:
            raise UsageError(f"{target} is ambiguous: it may be {listing(names, 20)}")
        seen = file.symbol(names[0]) if names else None
        if seen is None:
            why = " (a syntax error may hide it)" if file.in_doubt(name) else ""
            hint = self._near_names(file, name)
            self._warn(f"{clip(name, 200)} is not defined in {file.path}{why}{hint}")
            return str(target), None
        if not refs.names(name, seen.name):
            target = Target(target.path, f":{seen.name}")
        pin = self._file_pin(file.path)._replace(symbol=seen.name, fingerprint=seen.fingerprint)
        if seen.broken:
            self._warn(f"{target} does not parse, so even a change of style will be drift")
        return str(target), pin._replace(unparsed=seen.broken)

    def _file_pin(self, path: str) -> Pin:
        if path not in self._stored:
            self._stored[path] = self._identify(path)
        blob, dirty = self._stored[path]
        return Pin(path=path or ".", blob=blob, dirty=dirty)

    def _identify(self, path: str) -> tuple[str, bool]:
        if not isinstance(self._snapshot, WorktreeSnapshot):
            return self._snapshot.oid(path), False
        if not self._stored:
            self._head.expect([path])
        committed = self._head.node(path)
        if committed is None and path and self.repo.ignores(path):
            self._warn(f"git ignores {path}, so this citation will fail once it is committed")
        if self._snapshot.locate(path).kind == "folder":
            return (committed.oid if committed and path else ""), committed is None
        if committed and committed.oid == self._snapshot.oid(path):
            return committed.oid, False
        blob = self._snapshot.stored_oid(path)
        return blob, not committed or committed.oid != blob

    def _near_paths(self, path: str) -> str:
        self._hints += 1
        if self._hints > _MAX_HINTS:
            return ""
        files, name = list(self._snapshot.files()), posixpath.basename(path).casefold()
        namesakes = [file for file in files if posixpath.basename(file).casefold() == name]
        return suggestion(near(path, namesakes) or namesakes[:3] or near(path, files))

    def _near_names(self, file: ParsedFile, name: str) -> str:
        self._hints += 1
        if self._hints > _MAX_HINTS:
            return ""
        names = file.names()
        short = near(name.rpartition(".")[2], {known.rpartition(".")[2] for known in names})
        by_last_part = [known for known in names if known.rpartition(".")[2] in short]
        return suggestion(near(name, names) or by_last_part[:3])
