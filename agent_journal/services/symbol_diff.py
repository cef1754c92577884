"""A cited symbol's source at two times, as a unified diff."""

from __future__ import annotations

import difflib
import re
from typing import NamedTuple

from agent_journal.checks import targets
from agent_journal.checks.parsed_files import CachedSymbol, FileReader, ParsedFile
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.findings import DRIFTED, Finding
from agent_journal.model.records import Citation
from agent_journal.model.wording import clip

_MAX_COMPARED = 5000  # lines; difflib is quadratic
_MAX_SHOWN = 300
_WIDEST = 400
_HUNK = re.compile(r"@@ -(\d+)(\S*) \+(\d+)(\S*) @@")


class SymbolVersion(NamedTuple):
    file: ParsedFile
    symbol: CachedSymbol

    @property
    def line(self) -> int:
        return self.symbol.spans[0][0]


def pinned(reader: FileReader, citation: Citation) -> SymbolVersion | None:
    """The symbol as it was pinned, if this clone has that blob."""
    pin = citation.pin
    if not (pin and pin.fingerprint):
        return None
    return _version(reader.blob(pin.path, pin.blob), pin.symbol)


def cited_in(reader: FileReader, snapshot: Snapshot, citation: Citation) -> SymbolVersion | None:
    try:
        target = targets.target_of(citation, snapshot)
        pin = targets.pin_for(citation, target)
        return _at(reader, snapshot, target.path, pin.symbol if pin else target.name)
    except Unavailable:
        return None


def as_found(reader: FileReader, snapshot: Snapshot, finding: Finding) -> SymbolVersion | None:
    """The symbol where a finding has it: in its place, where it moved to, or nowhere."""
    verdict = finding.verdict
    ref = verdict.facts.get("movedTo")
    if verdict.status == DRIFTED and verdict.location and verdict.location.symbol:
        ref = refs.join(verdict.location.path, verdict.location.symbol)
    if ref is None:
        return None
    try:
        target = targets.split(ref, snapshot)
        return _at(reader, snapshot, target.path, target.name)
    except Unavailable:
        return None


def between(old: SymbolVersion | None, new: SymbolVersion | None) -> str | None:
    """None without the old version; without the new one, all of the old is shown removed."""
    if old is None:
        return None
    try:
        before, after = _source(old), _source(new)
    except Unavailable:
        return None
    lines = list(
        difflib.unified_diff(
            before[:_MAX_COMPARED], after[:_MAX_COMPARED], _label(old), _label(new), lineterm=""
        )
    )
    shown = [_renumbered(line, old, new) for line in lines[:_MAX_SHOWN]]
    if len(lines) > _MAX_SHOWN or max(len(before), len(after)) > _MAX_COMPARED:
        shown.append("… the rest is left out")
    return "\n".join(clip(line, _WIDEST) for line in shown)


def _at(reader: FileReader, snapshot: Snapshot, path: str, name: str) -> SymbolVersion | None:
    place = snapshot.locate(path)
    if place.kind != "file" or not name:
        return None
    file = reader.file(snapshot, place.path)
    names = file.resolve(name)
    return _version(file, names[0]) if len(names) == 1 else None


def _version(file: ParsedFile | None, name: str) -> SymbolVersion | None:
    try:
        symbol = file.symbol(name) if file else None
    except Unavailable:
        return None
    return SymbolVersion(file, symbol) if file and symbol else None


def _source(version: SymbolVersion | None) -> list[str]:
    return version.file.source_of(version.symbol.name) if version else []


def _label(version: SymbolVersion | None) -> str:
    return refs.join(version.file.path, version.symbol.name) if version else "/dev/null"


def _renumbered(line: str, old: SymbolVersion, new: SymbolVersion | None) -> str:
    """Hunks count from the symbol's first line; readers want the file's."""
    hunk = _HUNK.fullmatch(line)
    if hunk is None:
        return line
    start = int(hunk[3]) + new.line - 1 if new else 0
    return f"@@ -{int(hunk[1]) + old.line - 1}{hunk[2]} +{start}{hunk[4]} @@"
