"""What `record` tells its author about each pin: what it covers, and what it does not."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from agent_journal.citations import covered, narrowing
from agent_journal.citations.parsed_files import FileReader, ParsedFile
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.records import Pin, Record

if TYPE_CHECKING:
    from agent_journal import results

_LONG = 25  # lines, from which most edits to a symbol are about something else
_MAX_LISTED = 20


def summarise(reader: FileReader, tree: Snapshot, entry: Record) -> Iterator[results.PinSummary]:
    for citation in entry.citations():
        if (pin := citation.pin) is None:
            continue
        summary: results.PinSummary = {
            "ref": citation.ref,
            "covers": _covers(pin),
            "path": pin.path,
        }
        if pin.fingerprint:
            summary["symbol"] = pin.symbol
        if pin.quote:
            summary["quote"] = pin.quote
        if pin.reads:
            summary["constants"] = [each.name for each in covered.constants_of(pin)]
        if pin.has_content:
            with suppress(Unavailable):
                _add_details(summary, reader.file(tree, pin.path), pin, entry)
        yield summary


def _covers(pin: Pin) -> results.Covers:
    if pin.pieces:
        return "pieces" if pin.symbol or pin.about or pin.lines else "content"
    return "symbol" if pin.fingerprint else "presence"


def _add_details(summary: results.PinSummary, file: ParsedFile, pin: Pin, entry: Record) -> None:
    symbol = file.symbol(pin.symbol) if pin.fingerprint else None
    if found := file.excerpt(covered.focus_of(pin)) if pin.pieces else symbol:
        summary["lines"] = [list(span) for span in found.spans]
    if symbol is None:
        return
    pins = (citation.pin for citation in entry.citations())
    cited = {each.symbol for each in pins if each and each.path == pin.path and not each.pieces}
    helpers = [name for name in file.helpers(symbol.name) if name not in cited]
    if pin.pieces:
        pieces = " ".join(file.source_at(summary.get("lines", [])))
        helpers = [name for name in helpers if name.rpartition(".")[2] in pieces]
    if helpers:
        summary["helpers"] = helpers[:_MAX_LISTED]
    is_long = sum(last - first + 1 for first, last in symbol.spans) >= _LONG
    if is_long and not pin.pieces and (word := narrowing.for_symbol(file, symbol, entry)):
        summary["narrowTo"] = refs.narrowed(summary["ref"], word)
