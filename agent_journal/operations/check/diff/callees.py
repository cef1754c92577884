"""The functions that a change edited, and whether a cited symbol directly calls one."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.checks.parsed_files import ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.trees import Changes
from agent_journal.operations.check.diff.sides import Side

if TYPE_CHECKING:
    from agent_journal.code.imports import Resolver

_MAX_FILES = 300  # each is parsed twice, and the review of a larger change gains little
_CALLABLE = ("function", "method", "macro")
_LAST_NAME = re.compile(r"[\w$?!]+$")
# In these languages, a file sees nothing of its neighbours without an import.
_MODULE_PER_FILE = frozenset(["py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rs"])


class Callee(NamedTuple):
    path: str
    name: str


class ChangedCallees:
    def __init__(self, before: Side, after: Side, changes: Changes) -> None:
        self._before, self._after, self._changes = before, after, changes
        self._reader = after.context.reader
        self._suspects: dict[str, ParsedFile | None] = {}

    def called_by(self, path: str, symbol: str) -> Callee | None:
        if not self._by_last_name:
            return None
        try:
            file = self._suspect(path)
            return next(self._called(file, symbol), None) if file else None
        except Unavailable:
            return None

    def _called(self, file: ParsedFile, symbol: str) -> Iterator[Callee]:
        for call in file.calls(symbol):
            for callee in self._by_last_name.get(_last_name(call), ()):
                if callee.path == file.path:
                    is_meant = callee.name in file.helpers(symbol)
                else:
                    is_meant = self._can_see(file, callee)
                if is_meant:
                    yield callee

    def _suspect(self, path: str) -> ParsedFile | None:
        """The file, if it holds a changed name at all. Reading is far cheaper than parsing."""
        if path not in self._suspects:
            self._suspects[path] = None
            if self._after.tree.locate(path) == ("file", path):
                file = self._reader.file(self._after.tree, path)
                self._suspects[path] = file if self._any_name.search(file.content()) else None
        return self._suspects[path]

    def _can_see(self, caller: ParsedFile, callee: Callee) -> bool:
        """A function of the same name in an unrelated file is not what is called."""
        from agent_journal.code import imports

        folder = posixpath.dirname(callee.path)
        needs_import = caller.path.rpartition(".")[2] in _MODULE_PER_FILE
        if not needs_import and folder == posixpath.dirname(caller.path):
            return True
        found = imports.read(caller.path, caller.content())
        covers, top = self._resolver.covers, callee.name.partition(".")[0]
        return any(
            covers(callee.path, caller.path, each)
            # The name may come through the package's index file.
            or (
                folder
                and top in re.findall(r"\w+", each.text)
                and covers(folder, caller.path, each)
            )
            for each in (found.imports if found else ())
        )

    @cached_property
    def _resolver(self) -> Resolver:
        from agent_journal.code.imports import Resolver

        return Resolver(self._after.context.rules.tree)

    @cached_property
    def _any_name(self) -> re.Pattern[bytes]:
        return re.compile(b"|".join(re.escape(name.encode()) for name in self._by_last_name))

    @cached_property
    def _by_last_name(self) -> dict[str, list[Callee]]:
        edited = [
            path
            for path, (old, new) in self._changes.items()
            if old and new and old.kind == new.kind == FILE
        ]
        found: dict[str, list[Callee]] = {}
        for path in edited[:_MAX_FILES]:
            with contextlib.suppress(Unavailable):
                for name in self._changed_in(path):
                    if last := _last_name(name):
                        found.setdefault(last, []).append(Callee(path, name))
        return found

    def _changed_in(self, path: str) -> Iterator[str]:
        then, now = (self._reader.file(side.tree, path) for side in (self._before, self._after))
        for old in then.symbols():
            if old.kind in _CALLABLE:
                new = now.symbol(old.name)
                kinds = fingerprint.changes(old.fingerprint, new.fingerprint) if new else None
                if kinds not in ((), ("annotations",)):
                    yield old.name


def _last_name(name: str) -> str:
    found = _LAST_NAME.search(name)
    return found[0] if found else ""
