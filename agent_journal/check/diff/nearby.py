"""Entries that still pass, but lie close enough to a change to be worth a glance."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.check.diff.sides import Side
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Changes
from agent_journal.model import refs
from agent_journal.model.findings import PASSING, Finding, Reason, by_entry
from agent_journal.model.globs import scope_in
from agent_journal.model.kinds import in_journal
from agent_journal.model.records import Record
from agent_journal.session.calls import MAX_FILES, ChangedCalls, can_see, last_name
from agent_journal.session.describing import describe_briefly
from agent_journal.session.verdicts import dependencies

if TYPE_CHECKING:
    from agent_journal import results

_CALLABLE = ("function", "method", "macro")

_CLOSEST_FIRST = ("symbol", "caller", "callee", "file", "folder", "scope")
_CHANGED_AND_PASSING = (Reason.ELSEWHERE, Reason.LIVING, Reason.IGNORED_CHANGE, Reason.EQUIVALENT)


class _Link(NamedTuple):
    """How an entry lies near the change."""

    reason: results.Nearness
    ref: str
    detail: str
    at: str  # a changed file


def nearby(
    before: Side, after: Side, changes: Changes, calls: ChangedCalls
) -> list[results.NearbyEntry]:
    changes = {path: nodes for path, nodes in changes.items() if not in_journal(path)}
    if not changes:
        return []
    search = _Search(before, after, changes, calls)
    findings = by_entry(after.findings.values())
    found: list[results.NearbyEntry] = []
    for entry in after.view.live(after.view.entries()):
        own = findings.get(entry.path, [])
        if entry.key not in before.records or any(_is_shown_already(before, f) for f in own):
            continue
        links = search.links(entry, own)
        if link := min(links, key=lambda it: _CLOSEST_FIRST.index(it.reason), default=None):
            found.append(
                {
                    **describe_briefly(entry),
                    "reason": link.reason,
                    "ref": link.ref,
                    "detail": link.detail,
                    "at": link.at,
                    "record": entry.path,
                }
            )
    return sorted(found, key=lambda entry: _CLOSEST_FIRST.index(entry["reason"]))


def _is_shown_already(before: Side, finding: Finding) -> bool:
    """As an alarm, as unchecked, as repaired or as reaffirmed."""
    old = before.findings.get(finding.key)
    if old is None or finding.verdict.troubled:
        return True
    return (old.verdict.status, old.citation.pin) != (finding.verdict.status, finding.citation.pin)


class _Search:
    def __init__(self, before: Side, after: Side, changes: Changes, calls: ChangedCalls) -> None:
        self._before, self._after, self._calls = before, after, calls
        self._files = {refs.composed(path): path for path in changes}
        self._folders = {
            folder: path for name, path in self._files.items() for folder in refs.folders_of(name)
        }
        self._callees = _ChangedCallees(before, after, changes)

    def links(self, entry: Record, findings: list[Finding]) -> Iterator[_Link]:
        for finding in findings:
            if finding.verdict.status == PASSING:
                yield from self._through(finding)
        if (written := entry.data.get("scope")) and (scope := scope_in(written)):
            for path in islice(filter(scope.covers, self._files), 1):
                yield _Link("scope", written, f"{path} is in its scope", self._files[path])

    def _through(self, finding: Finding) -> Iterator[_Link]:
        citation, pin = finding.citation, finding.citation.pin
        for path in sorted(dependencies(citation).paths):
            if at := self._files.get(path):
                if self._symbol_changed(finding):
                    yield _Link("symbol", citation.ref, finding.verdict.detail, at)
                if not (pin and pin.fingerprint):
                    yield _Link("file", citation.ref, "its file changed", at)
            elif at := self._folders.get(path):
                yield _Link("folder", citation.ref, f"{at} changed", at)
        for call in self._calls.of(pin)[:1]:
            detail = f"a call changed at {call['path']}:{call['line']}: {call['text']}"
            yield _Link("caller", citation.ref, detail, call["path"])
        if pin and pin.fingerprint and (callee := self._callees.called_by(pin.path, pin.symbol)):
            detail = f"{pin.symbol} calls {callee.name}, which changed"
            yield _Link("callee", citation.ref, detail, callee.path)

    def _symbol_changed(self, finding: Finding) -> bool:
        """In this change, and not just at some time since it was pinned."""
        pin, old = finding.citation.pin, self._before.findings[finding.key].verdict
        if finding.verdict.reason is Reason.EQUIVALENT and old.detail != finding.verdict.detail:
            return True
        if finding.verdict.reason not in _CHANGED_AND_PASSING or not (pin and pin.symbol):
            return False
        try:
            then, now = (
                side.context.reader.file(side.tree, pin.path).symbol(pin.symbol)
                for side in (self._before, self._after)
            )
        except Unavailable:
            return False
        return bool(then and now and fingerprint.changes(then.fingerprint, now.fingerprint))


class _Callee(NamedTuple):
    path: str
    name: str


class _ChangedCallees:
    """The functions that a change edited, and whether a cited symbol directly calls one."""

    def __init__(self, before: Side, after: Side, changes: Changes) -> None:
        self._before, self._after, self._changes = before, after, changes
        self._reader = after.context.reader
        self._suspects: dict[str, ParsedFile | None] = {}

    def called_by(self, path: str, symbol: str) -> _Callee | None:
        if not self._by_last_name:
            return None
        try:
            file = self._suspect(path)
            return next(self._called(file, symbol), None) if file else None
        except Unavailable:
            return None

    def _called(self, file: ParsedFile, symbol: str) -> Iterator[_Callee]:
        for call in file.calls(symbol):
            for callee in self._by_last_name.get(last_name(call), ()):
                if callee.path == file.path:
                    is_meant = callee.name in file.helpers(symbol)
                else:
                    is_meant = can_see(self._after.context, file, *callee)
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

    @cached_property
    def _any_name(self) -> re.Pattern[bytes]:
        return re.compile(b"|".join(re.escape(name.encode()) for name in self._by_last_name))

    @cached_property
    def _by_last_name(self) -> dict[str, list[_Callee]]:
        edited = [
            path
            for path, (old, new) in self._changes.items()
            if old and new and old.kind == new.kind == FILE
        ]
        found: dict[str, list[_Callee]] = {}
        for path in edited[:MAX_FILES]:
            with contextlib.suppress(Unavailable):
                for name in self._changed_in(path):
                    if last := last_name(name):
                        found.setdefault(last, []).append(_Callee(path, name))
        return found

    def _changed_in(self, path: str) -> Iterator[str]:
        then, now = (self._reader.file(side.tree, path) for side in (self._before, self._after))
        for old in then.symbols():
            if old.kind in _CALLABLE:
                new = now.symbol(old.name)
                kinds = fingerprint.changes(old.fingerprint, new.fingerprint) if new else None
                if kinds not in ((), ("annotations",)):
                    yield old.name
