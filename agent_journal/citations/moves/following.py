"""Follows one pin, whatever it covers: a file, a folder, a symbol, or pieces of one."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_journal.citations import covered
from agent_journal.citations.moves import Move
from agent_journal.citations.moves.likeness import kind_of
from agent_journal.citations.moves.search_state import SearchState
from agent_journal.citations.moves.symbols import SymbolSearch
from agent_journal.citations.parsed_files import Focus, ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.records import Pin

_MAX_FILES = 20


class _Place(NamedTuple):
    file: ParsedFile
    symbol: str


def follow(state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> Move:
    """`origin` is a commit in which the code stood at `path`. Raises Unavailable."""
    if pin.fingerprint:
        state.candidates.cover(origin)
        return _of_symbol(state, path, pin, origin)
    if state.snapshot.locate(path).kind == "absent":
        return _of_file(state, path, pin, origin)
    return Move()


def follow_piece(state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> Move:
    """For cited text that left its symbol: another symbol that has gained it, as a helper may."""
    state.candidates.cover(origin)
    longest = max(re.findall(r"\w+", pin.about), key=len, default="").encode()
    others = state.candidates.holding(kind_of(path), longest)[:_MAX_FILES]
    places = []
    for other in dict.fromkeys([path, *others]):
        old_oid = pin.blob if other == path else origin.oid(other) if origin else ""
        had = _holders(state.reader.blob(other, old_oid), pin) if old_oid else []
        file = state.file(other)
        places += [_Place(file, name) for name in _holders(file, pin) if name not in had]
    intact = [place for place in places if not _piece_changes(pin, *place)]
    # Beyond its own file, or with no old version to compare with, only the same code is evidence.
    edited = [p for p in places if p.file.path == path and state.reader.has(pin.blob)]
    if not (places := intact or edited):
        return Move()
    changes = _with_outer_changes(pin, _piece_changes(pin, *places[0]), *places[0])
    return Move(_refs(pin, places), changes)


def _holders(file: ParsedFile | None, pin: Pin) -> list[str]:
    found = file.excerpt(Focus(about=pin.about)) if file else None
    names = (file.at_line(line) for line in found.hits) if file and found else ()
    return list(dict.fromkeys(filter(None, names)))


def _of_file(state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> Move:
    paths, edited, namesakes = state.renames.find(path, pin.blob, origin)
    file, name = state.file, pin.symbol
    if pin.pieces:
        focus = covered.focus_of(pin)
        places = {p: ref for p in paths if (ref := covered.ref_to(file(p), focus))}
        hints = [ref for p in namesakes if (ref := covered.ref_to(file(p), focus))]
        changes = [
            _with_outer_changes(pin, _piece_changes(pin, file(p), ""), file(p), "") for p in places
        ]
        return Move(sorted(places.values()), changes[0] if changes else (), False, hints)
    paths = sorted(path for path in paths if not name or file(path).line_of(name))
    found, hints = ([refs.join(path, name) for path in some] for some in (paths, namesakes))
    return Move(found, (), edited, hints)


def _of_symbol(state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> Move:
    search = SymbolSearch(state, path, pin, origin)
    if file := search.intact_in_successor():
        return Move(
            _refs(pin, [_Place(file, pin.symbol)]), _with_outer_changes(pin, (), file, pin.symbol)
        )
    places = [] if search.is_unlisted else _found(search)
    places = places or _inside_owner(state, search, path, pin, origin)
    if not places:
        namesakes = [_Place(each.source.file, each.name.full) for each in search.namesakes()]
        # With the same pieces, it is what was cited, however the rest of it has changed.
        places = [each for each in namesakes if pin.pieces and not _piece_changes(pin, *each)]
        if not places:
            return Move(namesakes=_refs(pin, namesakes))
    file, name = places[0]
    changes = search.changes(file, name)
    if pin.pieces and changes:
        changes = _piece_changes(pin, file, name)
    return Move(_refs(pin, places), _with_outer_changes(pin, changes, file, name))


def _found(search: SymbolSearch) -> list[_Place]:
    return [_Place(each.source.file, each.name.full) for each in search.found()]


def _inside_owner(
    state: SearchState, search: SymbolSearch, path: str, pin: Pin, origin: Snapshot | None
) -> list[_Place]:
    """A parameter or a list item is not among a file's symbols. It goes where its owner went."""
    revision, old, here = fingerprint.revision_of(pin.fingerprint), search.old, search.missing.here
    places = [_Place(state.file(each), pin.symbol) for each in search.successors]
    if old and search.is_unlisted:
        owner = max((n for n in old.by_name if pin.symbol.startswith(f"{n}.")), key=len, default="")
        if owner and not (here and owner in here.by_name):
            theirs = pin._replace(
                symbol=owner, fingerprint=old.by_name[owner].fingerprint(revision)
            )
            owners = _found(SymbolSearch(state, path, theirs, origin))
            places = [_Place(file, name + pin.symbol[len(owner) :]) for file, name in owners]
    elif old:
        return []
    return [
        _Place(file, name)
        for file, name in places
        if name not in file.names() and file.symbol(name, revision)
    ]


def _piece_changes(pin: Pin, file: ParsedFile, symbol: str) -> tuple[str, ...]:
    focus = covered.focus_of(pin, symbol)
    excerpt = file.excerpt(focus, fingerprint.revision_of(pin.pieces))
    changes = fingerprint.differences(pin.pieces, excerpt.fingerprint) if excerpt else None
    return ("body",) if changes is None else changes


def _with_outer_changes(
    pin: Pin, changes: tuple[str, ...], file: ParsedFile, symbol: str
) -> tuple[str, ...]:
    """Its surroundings may differ there. Its constants may have come along, and changed."""
    if not changes and covered.surroundings_differ(file, pin, symbol):
        changes = ("body",) if pin.pieces else ("signature",)
    revision = fingerprint.revision_of(pin.pieces or pin.fingerprint)
    differs = any(
        covered.Constant.of(file, pinned.name, revision) not in (pinned, None)
        for pinned in covered.constants_of(pin)
    )
    return (*changes, "value") if differs and "value" not in changes else changes


def _refs(pin: Pin, places: list[_Place]) -> list[str]:
    return sorted(refs.narrowed(refs.join(file.path, name), pin.about) for file, name in places)
