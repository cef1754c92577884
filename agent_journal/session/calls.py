"""Calls of cited symbols: whether one can mean the symbol, and which of them a change edited."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from agent_journal import code
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model import path_kinds
from agent_journal.model.records import Pin

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.code import imports
    from agent_journal.code.edits import Line

MAX_FILES = 300  # each is parsed twice, and the review of a larger change gains little
_MAX_CALLS = 10  # of one symbol
_MAX_CALL_LINES = 30
_CALL = re.compile(r"(?<![^\W\d])([^\W\d][\w$]*+[?!]?)(?:<[\w, ]*>)?\(")
_LAST_NAME = re.compile(r"[\w$?!]+$")
# In these languages, a file sees nothing of its neighbours without an import.
_MODULE_PER_FILE = frozenset(["py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rs"])


def last_name(name: str) -> str:
    found = _LAST_NAME.search(name)
    return found[0] if found else ""


def names_called(text: str) -> set[str]:
    return set(_CALL.findall(text))


def can_see(context: Context, caller: ParsedFile, path: str, symbol: str) -> bool:
    """Whether a call in `caller` can mean the symbol. A namesake in an unrelated file cannot."""
    from agent_journal.code import imports

    folder = posixpath.dirname(path)
    needs_import = caller.path.rpartition(".")[2] in _MODULE_PER_FILE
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
    """Between `start` and the snapshot of `context`. Calls in tests are left out."""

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
        for path in paths[: 10 * MAX_FILES] if self._names else ():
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
    from agent_journal.session.summaries import lines_of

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
        rest += [call] * (kept[_key(call)] < 0)
    return rest
