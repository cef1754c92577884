"""One repository as an editor has it: the findings at HEAD, in saved files and in buffers."""

from __future__ import annotations

import contextlib
import gc
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from agent_journal.citations import covered, profiles, targets
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import MAX_SEARCHED
from agent_journal.code.source import SourceText
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Changes
from agent_journal.git.worktree import BufferSnapshot
from agent_journal.model.findings import FAILING, Finding, Reason, by_entry
from agent_journal.model.kinds import JOURNAL_FOLDER, in_journal
from agent_journal.model.records import Record, Violation
from agent_journal.model.wording import no_progress
from agent_journal.rules import violations
from agent_journal.session import Session
from agent_journal.session.checker import Checker
from agent_journal.session.entries_for_path import CodePlace, EntriesForPath
from agent_journal.session.verdicts import (
    CITATION_TYPES,
    check_entries,
    dependencies,
    effect_of_change,
)
from agent_journal.store import record_store
from agent_journal.store.cache import Cache, ScratchCache

_PROFILE = profiles.CHANGE._replace(summaries=True, lines=True)
_SCRATCH_BYTES = 2 * 2**20
# For each unit in which an editor may count columns: its codec, and its size in bytes.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer:
    """A file that is open in the editor.

    Line numbers start at 1, as in findings. Only the protocol's positions start at 0.
    """

    def __init__(self, uri: str, path: str, text: str, encoding: str) -> None:
        """`encoding` is the one in whose units the editor counts columns."""
        self.uri = uri
        self.path = path
        self.text = text
        self.checked = text  # what the findings are of: while `text` does not parse, an older one
        self.unsaved: bytes | None = None  # `checked`, unless the saved file has the same
        self._codec, self._unit = _CODECS[encoding]

    @property
    def lines(self) -> list[str]:
        return _lines(self.text)

    def line(self, number: int) -> str:
        return "".join(self.lines[number - 1 : number])

    def checked_line(self, shown: int) -> int:
        return _same_line(shown, self.text, self.checked)

    def shown_line(self, checked: int) -> int:
        return _same_line(checked, self.checked, self.text)

    def before(self, position: types.Position) -> str:
        """The text of a position's line, up to that position."""
        encoded = self.line(position.line + 1).encode(self._codec, "replace")
        return encoded[: position.character * self._unit].decode(self._codec, "ignore")

    def range(self, number: int, start: int | None = None, end: int | None = None) -> types.Range:
        """Characters of one line; by default, all after its indentation."""
        number = min(number, len(self.lines))
        line = self.line(number)
        start = len(line) - len(line.lstrip()) if start is None else start
        sizes = (len(line[:at].encode(self._codec, "replace")) for at in (start, end))
        return types.Range(*(types.Position(number - 1, size // self._unit) for size in sizes))


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    """`str.splitlines` also splits at form feeds and the like, and the protocol does not."""
    return re.split(r"\r\n|\r|\n", text)


def _same_line(number: int, old: str, new: str) -> int:
    """Where a line of `old` is in `new`, which is taken to differ in one place."""
    if old == new:
        return number
    before, after = _lines(old), _lines(new)
    first_edit = next((n for n, (a, b) in enumerate(zip_longest(before, after), 1) if a != b), 1)
    shifted = max(number + len(after) - len(before), first_edit)
    return number if number < first_edit else shifted


class Version:
    """The findings in one version of the code, each worked out when it is first asked for."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._known: dict[str, list[Finding]] = {}  # by the entry's path

    def findings(self, entries: list[Record]) -> list[Finding]:
        unknown = [entry for entry in entries if entry.path not in self._known]
        checked = by_entry(self._check(unknown))
        self._known.update((entry.path, checked.get(entry.path, [])) for entry in unknown)
        return [finding for entry in entries for finding in self._known[entry.path]]

    def finding_like(self, other: Finding) -> Finding | None:
        """The finding of the same citation, as it is in this version."""
        return next((each for each in self.findings([other.entry]) if each.key == other.key), None)

    def _check(self, entries: list[Record]) -> Iterable[Finding]:
        return check_entries(self.context, entries)


class EditedVersion(Version):
    """Like a hook, it checks only what the edits can affect. The rest is as in the saved files."""

    def __init__(self, context: Context, saved: Version, changes: Changes) -> None:
        super().__init__(context)
        self._saved = saved
        self._changes = changes

    def _check(self, entries: list[Record]) -> Iterable[Finding]:
        saved = self._saved.findings(entries)
        stale = {(f.entry.path, f.citation.key) for f in saved if self._may_differ(f)}
        checked = check_entries(self.context, entries, lambda e, c: (e.path, c.key) in stale)
        anew = {finding.key: finding for finding in checked}
        for old in saved:
            new = anew.get(old.key, old)
            # Only the buffers were searched for missing code. It may have moved before.
            is_gone = new.verdict.reason in (Reason.FILE_MISSING, Reason.SYMBOL_MISSING)
            yield old if is_gone and old.verdict.reason is Reason.MOVED else new

    def _may_differ(self, saved: Finding) -> bool:
        _, citation, verdict = saved
        # `is_affected` cannot tell whether an alarm was mended, or has gone to another line.
        if verdict.troubled or not dependencies(citation).paths.isdisjoint(self._changes):
            return True
        is_affected = CITATION_TYPES[citation.type].is_affected
        return is_affected(citation, self._changes, self._saved.context, self.context)


class Mark(NamedTuple):
    """A finding at one line of the code or, if it has no place there, of its entry."""

    finding: Finding
    path: str
    line: int
    is_new: bool  # an alarm that HEAD does not have
    violation: Violation | None = None


class Checkout:
    """Holds a session open between edits. Set `is_stale` when anything changes on disk."""

    _scratch: ScratchCache
    _edits: Checker  # It reads the buffers.

    def __init__(self, root: str, workspace: str | None) -> None:
        self.root = root
        self.workspace = workspace
        self.buffers: dict[str, Buffer] = {}  # by path from the root
        self.is_stale = True
        self.closing = contextlib.ExitStack()
        self._texts: dict[str, str] | None = None  # what the buffers held at the last `refresh`

    def refresh(self) -> None:
        """Bring `now` and `marks` up to date with the disk and the buffers."""
        if self.is_stale:
            self._load()
        texts = {path: buffer.text for path, buffer in self.buffers.items()}
        if texts == self._texts:
            return
        self._edits.save()
        self._scratch.trim(_SCRATCH_BYTES)
        self.now, self._edits = self._saved, self.checker(self._scratch)
        gc.collect(1)  # Syntax trees lie in cycles, and the collector does not see their size.
        for path, _ in texts.items() - (self._texts or {}).items():
            self._take_text(self.buffers[path])
        code = [buffer for path, buffer in self.buffers.items() if not in_journal(path)]
        if unsaved := {b.path: b.unsaved for b in code if b.unsaved is not None}:
            tree = BufferSnapshot(self.session.worktree, unsaved)
            context = self._edits.context(self.view, tree, _PROFILE, moved_into=unsaved)
            self.now = EditedVersion(context, self._saved, tree.changes)
        entries = self.view.entries_of([e for each in code for e in self._entries_for(each.path)])
        self.marks = [mark for each in self.now.findings(entries) for mark in self.marks_of(each)]
        self._texts = texts

    def entries_at(self, buffer: Buffer, line: int) -> list[Record]:
        """What `why` gives for a line. Entries about the whole file come only with its first."""
        path, line, tree = buffer.path, buffer.checked_line(line), self.now.context.snapshot
        marks = [mark for mark in self.marks if mark.path == path]
        found = [mark.finding.entry for mark in marks if mark.line == line]
        with contextlib.suppress(Unavailable):
            file = self._edits.reader.file(tree, path)
            names = list(filter(None, [file.at_line(line)]))
            starts = {first for name in names for first, _ in file.spans(name)}
            around = (mark.finding for mark in marks if mark.line in starts)
            moved = [finding for finding in around if finding.verdict.reason is Reason.MOVED]
            search = EntriesForPath(self._edits, self.view, tree)
            for entry, _, refs, _ in search.find(CodePlace(path, file, names, line, False), moved):
                if line == 1 or any(targets.split(ref, tree).tail for ref in refs):
                    found.append(entry)
        return list({entry.path: entry for entry in found}.values())

    def marks_of(self, finding: Finding) -> Iterator[Mark]:
        """One for each place that breaks a rule; else for where the code is, or has moved to."""
        verdict, context, head = finding.verdict, self.now.context, self._head.context
        is_old_entry = verdict.troubled and not head.is_uncommitted(finding.citation)
        before = self._head.finding_like(finding) if is_old_entry else None
        is_new = verdict.troubled and bool(
            effect_of_change(context, head.snapshot, before, finding)
        )
        if placed := [each for each in verdict.violations if each.path and each.line]:
            known = before.verdict.violations if before else ()
            new = set(violations.unknown(placed, known, context.snapshot))
            yield from (Mark(finding, each.path, each.line, each in new, each) for each in placed)
            return
        places = {verdict.location.path: verdict.location.line or 1} if verdict.location else {}
        with contextlib.suppress(Unavailable):
            if verdict.status == FAILING and (moved_to := verdict.facts.get("movedTo")):
                there = covered.as_found(context.reader, context.snapshot, finding)
                places[targets.split(moved_to, context.snapshot).path] = there.line if there else 1
            places = {p: n for p, n in places.items() if context.snapshot.locate(p).kind == "file"}
        for path, line in places.items() or [(finding.entry.path, 1)]:
            yield Mark(finding, path, line, is_new)

    def uri(self, path: str) -> str:
        """An open file goes by the editor's own spelling, which may lead through a symlink."""
        buffer = self.buffers.get(path)
        return buffer.uri if buffer else Path(self.root, path).as_uri()

    def range(self, path: str, line: int) -> types.Range:
        """Where the editor shows a line of a finding."""
        if buffer := self.buffers.get(path):
            return buffer.range(buffer.shown_line(line))
        start = types.Position(line - 1, 0)
        return types.Range(start, start)

    def location(self, path: str, line: int) -> types.Location:
        return types.Location(self.uri(path), self.range(path, line))

    def typing_context(self) -> Context:
        """The code as it is `now`, for checks whose results must not reach the disk."""
        return self._edits.context(self.view, self.now.context.snapshot, _PROFILE)

    def checker(self, cache: Cache) -> Checker:
        session = self.session
        return Checker(session.repo, cache, self.workspace, session.now, session.warn, no_progress)

    def _load(self) -> None:
        self.closing.close()
        self.has_journal = os.path.lexists(os.path.join(self.root, JOURNAL_FOLDER))
        session = Session(self.root, self.workspace, cwd=self.root, cached=self.has_journal)
        self.session = self.closing.enter_context(session)
        files = record_store.from_checkout(session.worktree, session.cache)
        self.view = view = session.checker.view(files, in_checkout=True)
        self._head = Version(session.checker.context(view, session.head, profiles.BASELINE))
        self.now = self._saved = Version(session.checker.context(view, session.worktree, _PROFILE))
        # What is learned of unsaved text stays in memory, so that typing writes nothing to disk.
        self._scratch = ScratchCache(session.cache)
        self._edits = self.checker(self._scratch)
        self._related: dict[str, list[Record]] = {}
        self._texts, self.is_stale = None, False
        gc.collect()

    def _entries_for(self, path: str) -> list[Record]:
        """Those that `why` gives for the saved file, and the rules that it may break elsewhere."""
        if path not in self._related:
            self._related[path] = self.view.store.reaching([path])
            tree, checker = self.session.worktree, self.session.checker
            with contextlib.suppress(Unavailable):
                file = checker.reader.file(tree, path) if tree.node(path) else None
                search = EntriesForPath(checker, self.view, tree)
                found = search.find(CodePlace(path, file, None, None, False))
                self._related[path] += [each.entry for each in found]
        return self._related[path]

    def _take_text(self, buffer: Buffer) -> None:
        """An edit that brings a syntax error leaves the earlier text as the one that is checked."""

        def has_errors(text: str) -> bool:
            content = text.encode(errors="replace")
            with contextlib.suppress(Unavailable):
                return self._edits.reader.of_content(buffer.path, content).has_errors
            return False

        is_code = not in_journal(buffer.path) and self._entries_for(buffer.path)
        is_broken = is_code and self.unsaved(buffer.path, buffer.text) and has_errors(buffer.text)
        if not is_broken or has_errors(buffer.checked):
            buffer.checked = buffer.text
        buffer.unsaved = self.unsaved(buffer.path, buffer.checked)

    def unsaved(self, path: str, text: str) -> bytes | None:
        """The text as a file; None if the saved file has it, but for its encoding and line ends."""
        worktree, content = self.session.worktree, text.encode(errors="replace")
        if b"$Id:" in content:
            content = worktree.repo.attributes.of(path)._replace(encoding="").as_stored(content)
        with contextlib.suppress(Unavailable):
            saved = worktree.node(path) and SourceText(worktree.read(path, MAX_SEARCHED))
            # A pin covers the bytes of a file that is not Unicode, and only the editor knows those.
            if not saved or (saved.is_unicode and saved.text != SourceText(content).text):
                return content
        return None
