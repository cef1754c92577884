"""Turn a ref as it was typed into a ref from the repository's root, and a pin."""

from __future__ import annotations

import os
import posixpath

from agent_journal.checks import targets
from agent_journal.checks.parsed_files import ParsedFile
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Pin
from agent_journal.model.refs import Target
from agent_journal.model.wording import clip, listing, near, suggestion
from agent_journal.services.session import Session

_MAX_HINTS = 20  # near matches are slow to find, and a bulk write may have thousands of misses


def rooted(session: Session, ref: str, snapshot: Snapshot) -> Target:
    """`ref` from the root, whether it was typed from there, from here, or in full."""
    root = session.repo.root or ""
    here = _inside(root, os.path.realpath(".")) if root else None
    choices = []
    for target in sorted(refs.readings(ref), key=lambda reading: -len(reading.path)):
        choices += [target._replace(path=path) for path in _meanings(root, here, target.path)]
    for target in choices:
        if snapshot.locate(target.path).kind in ("file", "folder", "submodule"):
            return target
    likeliest = refs.readings(ref)[0]
    meanings = _meanings(root, here, likeliest.path)
    return likeliest._replace(path=meanings[0 if ref.startswith(("./", "../")) else -1])


def _meanings(root: str, here: str | None, path: str) -> list[str]:
    if root and "\0" not in path and (os.path.isabs(path) or path.startswith("~/")):
        full = os.path.expanduser(path)
        inside = _inside(root, full)
        if inside is None:  # the repository may be reached through a symlink
            folder, name = os.path.split(full)
            inside = _inside(root, os.path.join(os.path.realpath(folder), name))
        return [path if inside is None else inside]
    if here and (not refs.leaves(path) or path.startswith("..")):
        return [refs.clean(posixpath.join(here, path)), path]
    return [path]


def _inside(root: str, full: str) -> str | None:
    full, root = refs.clean(full), refs.clean(root)
    if full == root:
        return ""
    return full.removeprefix(root + "/") if full.startswith(root + "/") else None


class Pinner:
    """Pins against the working files, which are what the author saw, or against a given tree."""

    def __init__(self, session: Session, snapshot: Snapshot | None = None) -> None:
        self._session = session
        self._snapshot = snapshot or session.worktree
        self._stored: dict[str, tuple[str, bool]] = {}
        self._hints = 0

    def typed(self, kind: str, ref: str) -> tuple[str, Pin | None]:
        """For a ref from a person, who may stand in a subfolder."""
        try:
            target = rooted(self._session, ref, self._snapshot)
        except Unavailable:
            target = refs.readings(ref)[0]
        return self._pin(kind, ref, target)

    def stored(self, kind: str, ref: str) -> tuple[str, Pin | None]:
        """For a ref from the root."""
        return self._pin(kind, ref, targets.split(ref, self._snapshot))

    def _pin(self, kind: str, ref: str, target: Target) -> tuple[str, Pin | None]:
        warn = self._session.warn
        try:
            found, path = self._snapshot.locate(target.path)
            if found in ("file", "folder") and not target.symbol:
                return str(target), self._file_pin(path)
            if found == "file":
                return self._symbol(target, self._session.reader.file(self._snapshot, path))
        except Unavailable as error:
            warn(f"{target} is cited without a pin: {error}")
            return str(target), None
        if kind == "document" and found != "folder":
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
                self._session.warn(f"no symbol is around {target}, so the whole file is cited")
                return target.path, self._file_pin(file.path)
            target, name = Target(target.path, f":{around}"), around
        if not file.has_syntax:
            if file.line_of(name):
                return str(target), self._file_pin(file.path)._replace(symbol=name)
            self._session.warn(f"{clip(name, 200)} is not in {file.path}")
            return str(target), None
        names = file.resolve(name)
        if len(names) > 1:
            raise UsageError(f"{target} is ambiguous: it may be {listing(names, 20)}")
        seen = file.symbol(names[0]) if names else None
        if seen is None:
            why = " (a syntax error may hide it)" if file.in_doubt(name) else ""
            hint = self._near_names(file, name)
            self._session.warn(f"{clip(name, 200)} is not defined in {file.path}{why}{hint}")
            return str(target), None
        if not refs.names(name, seen.name):
            target = Target(target.path, f":{seen.name}")
        pin = self._file_pin(file.path)._replace(symbol=seen.name, fingerprint=seen.fingerprint)
        if seen.broken:
            self._session.warn(f"{target} does not parse, so even a change of style will be drift")
        return str(target), pin._replace(unparsed=seen.broken)

    def _file_pin(self, path: str) -> Pin:
        if path not in self._stored:
            self._stored[path] = self._identify(path)
        blob, dirty = self._stored[path]
        return Pin(path=path or ".", blob=blob, dirty=dirty)

    def _identify(self, path: str) -> tuple[str, bool]:
        session = self._session
        if self._snapshot.kind != "worktree":
            return self._snapshot.oid(path), False
        if not self._stored:
            session.head.expect([path])
        committed = session.head.node(path)
        if committed is None and path and session.repo.ignores(path):
            session.warn(f"git ignores {path}, so this citation will fail once it is committed")
        if self._snapshot.locate(path).kind == "folder":
            return (committed.oid if committed and path else ""), committed is None
        if committed and committed.oid == self._snapshot.oid(path):
            return committed.oid, False
        blob = session.worktree.stored_oid(path)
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
