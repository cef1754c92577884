"""Entries that still pass, but lie close enough to a change to be worth a glance."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.checks.table import dependencies
from agent_journal.code import fingerprint
from agent_journal.git.objects import Unavailable
from agent_journal.git.trees import Changes
from agent_journal.model import refs
from agent_journal.model.findings import (
    PASSING,
    Finding,
    Reason,
    by_entry,
)
from agent_journal.model.kinds import in_journal
from agent_journal.model.records import Record
from agent_journal.model.rules.globs import scope_in
from agent_journal.operations.check.diff.callees import ChangedCallees
from agent_journal.operations.check.diff.sides import Side
from agent_journal.services.describing import summary

if TYPE_CHECKING:
    from agent_journal import results

_CLOSEST_FIRST = ("symbol", "callee", "file", "folder", "scope")
_CHANGED_AND_PASSING = (Reason.ELSEWHERE, Reason.LIVING, Reason.IGNORED_CHANGE)


class _Link(NamedTuple):
    """How an entry lies near the change."""

    reason: results.Nearness
    ref: str
    detail: str
    at: str  # a changed file


def nearby(before: Side, after: Side, changes: Changes) -> list[results.NearbyEntry]:
    changes = {path: nodes for path, nodes in changes.items() if not in_journal(path)}
    if not changes:
        return []
    search = _Search(before, after, changes)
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
                    **summary(entry),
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
    def __init__(self, before: Side, after: Side, changes: Changes) -> None:
        self._before, self._after = before, after
        self._files = {refs.composed(path): path for path in changes}
        self._folders = {
            folder: path for name, path in self._files.items() for folder in refs.folders_of(name)
        }
        self._callees = ChangedCallees(before, after, changes)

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
                yield _Link("file", citation.ref, "its file changed", at)
            elif at := self._folders.get(path):
                yield _Link("folder", citation.ref, f"{at} changed", at)
        if pin and pin.fingerprint and (callee := self._callees.called_by(pin.path, pin.symbol)):
            detail = f"{pin.symbol} calls {callee.name}, which changed"
            yield _Link("callee", citation.ref, detail, callee.path)

    def _symbol_changed(self, finding: Finding) -> bool:
        """In this change, and not just at some time since it was pinned."""
        pin = finding.citation.pin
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
