"""Calls to and from cited symbols: what a call can mean, and which ones a change bears on."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import code
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model import path_kinds
from agent_journal.model.records import Pin

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.code import imports
    from agent_journal.code.edits import Line

_MAX_PARSED_FILES = 300  # each is parsed twice, and the review of a larger change gains little
_MAX_READ_FILES = 3000
_MAX_CALLS = 10  # of one symbol
_MAX_CALL_LINES = 30
_CALL = re.compile(r"(?<![^\W\d])([^\W\d][\w$]*+[?!]?)(?:<[\w, ]*>)?\(")
_LAST_NAME = re.compile(r"[\w$?!]+$")
# In these languages, a file sees nothing of its neighbours without an import.
_MODULE_PER_FILE = ("python", "javascript", "rust")
_CALLABLE = ("function", "method", "macro")


def last_name(name: str) -> str:
    found = _LAST_NAME.search(name)
    return found[0] if found else ""


def names_called(text: str) -> set[str]:
    return set(_CALL.findall(text))


def can_see(context: Context, caller: ParsedFile, path: str, symbol: str) -> bool:
    """Whether a call in `caller` can mean the symbol. A namesake in an unrelated file cannot."""
    from agent_journal.code import imports

    folder = posixpath.dirname(path)
    needs_import = code.family(caller.path) in _MODULE_PER_FILE
    if caller.path == path or (not needs_import and folder == posixpath.dirname(caller.path)):
        return True
    found = imports.read(caller.path, caller.content())
    covers, top = context.once(_resolver).covers, symbol.partition(".")[0]
    return any(
        covers(path, caller.path, each)
        # The name may come through the package's index file.
        or (folder and top in re.findall(r"\w+", each.text) and covers(folder, caller.path, each))
        for each in (found.imports if found else ())
    )


def _resolver(context: Context) -> imports.Resolver:
    from agent_journal.code.imports import Resolver
    from agent_journal.rules.citations import file_rules

    return Resolver(file_rules(context).tree)


class ChangedCalls:
    """The calls of pinned symbols that were edited since `start`, but for those in tests."""

    def __init__(
        self, context: Context, start: Snapshot, changes: Changes, pins: Collection[Pin]
    ) -> None:
        self._context, self._start, self._changes = context, start, changes
        self._names = {last_name(pin.symbol) for pin in pins if pin.fingerprint}

    def of(self, pin: Pin | None) -> list[results.Place]:
        if not (pin and pin.fingerprint):
            return []
        found: list[results.Place] = []
        name = last_name(pin.symbol)
        for old, new in self._suspects.get(name, ()):
            with suppress(Unavailable):
                if can_see(self._context, new if new.content() else old, pin.path, pin.symbol):
                    found += _edited_calls(old, new, name, pin)
        return found[:_MAX_CALLS]

    @cached_property
    def _suspects(self) -> dict[str, list[tuple[ParsedFile, ParsedFile]]]:
        """Both versions of the files that seem to call each name. No parser is needed for it."""
        found: dict[str, list[tuple[ParsedFile, ParsedFile]]] = {}
        reader, sides = self._context.reader, (self._start, self._context.snapshot)
        paths = [p for p in self._changes if code.family(p) and not path_kinds.is_test(p)]
        for path in paths[:_MAX_READ_FILES] if self._names else ():
            with suppress(Unavailable):
                old, new = (
                    reader.file(side, path)
                    if node and node.kind == FILE
                    else reader.of_content(path, b"")
                    for side, node in zip(sides, self._changes[path], strict=True)
                )
                text = (old.source.text + new.source.text).decode()
                for name in self._names & names_called(text):
                    found.setdefault(name, []).append((old, new))
        return found


def _edited_calls(old: ParsedFile, new: ParsedFile, name: str, pin: Pin) -> Iterator[results.Place]:
    from agent_journal.code import edits

    before, after = list(_calls(old, new, name, pin)), list(_calls(new, old, name, pin))
    kept = Counter(map(_key, before)) & Counter(map(_key, after))
    gone, came = (_without(calls, kept.copy()) for calls in (before, after))
    for at in range(max(len(gone), len(came))):
        then, now = (calls[at] if at < len(calls) else [] for calls in (gone, came))
        if text := edits.summary(edits.between(then, now, lambda _: "")):
            yield {"path": new.path, "line": (now or then)[0].number, "text": text}


def _calls(file: ParsedFile, other: ParsedFile, name: str, pin: Pin) -> Iterator[list[Line]]:
    """The lines of each call, but for those in the symbol itself and a namesake's definition."""
    from agent_journal.session.symbol_diff import lines_of

    lines = file.quotable_code
    own = file.spans(pin.symbol) if file.path == pin.path else []
    for number, text in enumerate(lines, 1):
        if name not in text or name not in names_called(text):
            continue
        if any(a <= number <= b for a, b in own) or last_name(file.at_line(number) or "") == name:
            continue
        last, depth = number, text.count("(") - text.count(")")
        while depth > 0 and last < min(number + _MAX_CALL_LINES, len(lines)):
            depth += lines[last].count("(") - lines[last].count(")")
            last += 1
        yield lines_of(file, range(number, last + 1), other)


def _key(call: list[Line]) -> str:
    return "".join(token for line in call for token in line.key if token != ",")


def _without(calls: list[list[Line]], kept: Counter[str]) -> list[list[Line]]:
    rest = []
    for call in calls:
        kept[_key(call)] -= 1
        if kept[_key(call)] < 0:
            rest.append(call)
    return rest


class Callee(NamedTuple):
    path: str
    name: str


class ChangedCallees:
    """The functions that were edited since `start`, and whether a pinned symbol calls one."""

    def __init__(self, context: Context, start: Snapshot, changes: Changes) -> None:
        self._context, self._start, self._changes = context, start, changes
        self._suspect = cache(self._file_with_a_changed_name)

    def called_by(self, pin: Pin) -> Callee | None:
        """The first one that the symbol calls directly."""
        with suppress(Unavailable):
            file = self._suspect(pin.path) if pin.fingerprint and self._by_last_name else None
            return next(self._called(file, pin.symbol), None) if file else None
        return None

    def _called(self, file: ParsedFile, symbol: str) -> Iterator[Callee]:
        for call in file.calls(symbol):
            for callee in self._by_last_name.get(last_name(call), ()):
                if callee.path == file.path:
                    is_meant = callee.name in file.helpers(symbol)
                else:
                    is_meant = can_see(self._context, file, *callee)
                if is_meant:
                    yield callee

    def _file_with_a_changed_name(self, path: str) -> ParsedFile | None:
        """Reading a file is far cheaper than parsing it."""
        file = self._context.reader.find(self._context.snapshot, path)
        return file if file and self._any_name.search(file.source.text) else None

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
        for path in edited[:_MAX_PARSED_FILES]:
            with suppress(Unavailable):
                for name in filter(last_name, self._changed_in(path)):
                    found.setdefault(last_name(name), []).append(Callee(path, name))
        return found

    def _changed_in(self, path: str) -> Iterator[str]:
        reader = self._context.reader
        then, now = reader.file(self._start, path), reader.file(self._context.snapshot, path)
        for old in then.symbols():
            if old.kind in _CALLABLE:
                new = now.symbol(old.name)
                kinds = fingerprint.changes(old.fingerprint, new.fingerprint) if new else None
                if kinds not in ((), ("annotations",)):
                    yield old.name
