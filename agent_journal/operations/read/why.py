"""`why`: the live entries that bear on a piece of code."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_journal.checks import targets
from agent_journal.checks.parsed_files import ParsedFile
from agent_journal.checks.run import check_citation, check_entries
from agent_journal.code import fingerprint
from agent_journal.git.objects import Unavailable
from agent_journal.model import refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Finding
from agent_journal.model.records import Citation, Json, Record, cited_items
from agent_journal.services.describing import by_entry, describe, with_findings
from agent_journal.services.pinning import rooted
from agent_journal.services.session import Session
from agent_journal.store import usage_queries

_SYMBOL, _FILE, _FOLDER = range(3)  # how closely a citation bears on the place


class _Place(NamedTuple):
    path: str
    file: ParsedFile | None
    names: list[str] | None  # None for all that is in the path
    is_line: bool


def why(
    session: Session,
    ref: str,
    track: bool = True,
    choose: Callable[[list[Record]], list[Record]] | None = None,
) -> Json:
    """`choose` narrows the entries before they are checked."""
    view, place = session.current_journal, _place(session, ref)
    keys = {place.path, "", *refs.folders_of(place.path)}
    if place.file is None:
        keys.update(key for key in view.store.keys("path") if _inside(key, place.path))
    found: dict[str, tuple[int, Record, list[str]]] = {}

    def add(rank: int, entry: Record, cited: str) -> None:
        best, _, matched = found.get(entry.path, (rank, entry, []))
        found[entry.path] = min(best, rank), entry, list(dict.fromkeys([*matched, cited]))

    for entry in _live(session, view.store.find_any(f"path:{key}" for key in keys)):
        for citation in view.lifecycle.standing(entry):
            if (rank := _bearing(session, citation, place)) is not None:
                add(rank, entry, citation.ref)
    moved = {finding.key: finding for finding in _moved_here(session, place)}
    for finding in moved.values():
        add(_SYMBOL, finding.entry, finding.citation.ref)

    ranked = sorted(found.values(), key=lambda item: item[1].order, reverse=True)
    ranked.sort(key=lambda item: (item[0], item[1].kind != "constraint"))
    entries = [entry for _, entry, _ in ranked]
    entries = choose(entries) if choose else entries
    context = session.context(view, session.current_tree, moves=False, environments=False)
    findings = by_entry(moved.get(f.key, f) for f in check_entries(context, entries))
    shown = [
        with_findings(describe(view.lifecycle, entry), findings.get(entry.path, []))
        | {"matched": found[entry.path][2]}
        for entry in entries
    ]
    if track:
        usage_queries.add_uses(session.usage, [entry.key for entry in entries], "why", session.now)
    symbol = place.names[0] if place.names else None
    result = {"path": place.path or ".", "symbol": symbol, "entries": shown}
    return session.report(view, result | {"against": session.current_tree.describe()})


def _place(session: Session, ref: str) -> _Place:
    try:
        target = rooted(session, ref, session.current_tree)
        kind, path = session.current_tree.locate(target.path)
        file = session.reader.file(session.current_tree, path) if kind == "file" else None
    except Unavailable as error:
        raise UsageError(f"{ref} cannot be examined: {error}") from error
    if kind == "outside":
        raise UsageError(f"{ref} lies outside this repository")
    if kind == "absent":
        session.warn(f"{path} does not exist")
    names = [target.name] if target.symbol and not target.line else None
    with contextlib.suppress(Unavailable):
        if file and target.line and file.has_syntax:
            names = [around] if (around := file.at_line(target.line)) else []
        elif file and names and file.has_syntax:
            if not file.resolve(target.name):
                session.warn(f"{target.name} is not defined in {path}")
            names = file.resolve(target.name) or names
    return _Place(refs.composed(path), file, names, target.line is not None)


def _live(session: Session, records: list[Record]) -> list[Record]:
    view = session.current_journal
    return view.live(view.lifecycle.entries_of(view.narrow(records)))


def _inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(folder + "/")


def _bearing(session: Session, citation: Citation, place: _Place) -> int | None:
    paths = citation.paths
    if not paths:
        return None
    try:
        target = targets.target_of(citation, session.current_tree)
    except Unavailable:
        return None
    if place.path in paths:
        pin = targets.pin_for(citation, target)
        symbol = pin.symbol if pin else "" if target.line else target.name
        if not symbol:
            return _FILE
        return _SYMBOL if _overlaps(symbol, place) else None
    if place.file is None and any(_inside(path, place.path) for path in paths):
        return _FILE
    holds_it = not target.tail and any(_inside(place.path, path) for path in paths)
    return _FOLDER if holds_it else None


def _overlaps(symbol: str, place: _Place) -> bool:
    """The symbol itself or one around it; for a name, also one inside it."""
    if place.names is None:
        return True
    with contextlib.suppress(Unavailable):
        resolved = place.file.resolve(symbol) if place.file else []
        symbol = resolved[0] if len(resolved) == 1 else symbol
    return any(
        refs.names(name, symbol)
        or name.startswith(symbol + ".")
        or (not place.is_line and symbol.startswith(name + "."))
        for name in place.names
    )


def _moved_here(session: Session, place: _Place) -> Iterator[Finding]:
    """Findings whose code now lies in the place. Cheap signs pick whom to ask the checker about."""
    view, file = session.current_journal, place.file
    try:
        symbols = file.symbols() if file else []
    except Unavailable:
        return
    alike = {key for seen in symbols if (key := fingerprint.likeness(seen.fingerprint))}
    names = {seen.name for seen in symbols}
    index = view.store.index("likeness", _likenesses) if alike else {}
    suspects = view.store.with_blobs({b for key in alike for b in index.get(key, "").split()})
    gone = {path for path in view.store.keys("path") if _is_gone(session, path)}
    suspects += view.store.find_any(f"path:{path}" for path in gone)
    if not suspects or _is_gone(session, place.path):
        return

    inside = [file.path] if file else session.current_tree.files(place.path).keys()
    near = session.context(view, session.current_tree, moved_into=inside)
    everywhere = session.context(view, session.current_tree)
    for entry in _live(session, suspects):
        for versions in view.lifecycle.citations(entry):
            pin = versions[-1].pin
            if pin is None or not versions[-1].paths:
                continue
            lost = not gone.isdisjoint(versions[-1].paths)
            # One file of a folder says too little about where the folder went.
            whole_folder = lost and not pin.symbol and "." not in pin.path.rpartition("/")[2]
            likely = lost and (not pin.fingerprint or pin.symbol in names or not file)
            likely = likely or fingerprint.likeness(pin.fingerprint) in alike
            if whole_folder or (
                likely and _lands(session, check_citation(near, entry, versions), place)
            ):
                finding = check_citation(everywhere, entry, versions)
                if _lands(session, finding, place):
                    yield finding


def _likenesses(data: Json) -> set[str]:
    prints = (item.get("pin", {}).get("fingerprint", "") for item, _ in cited_items(data))
    return {alike for alike in map(fingerprint.likeness, prints) if alike}


def _is_gone(session: Session, path: str) -> bool:
    try:
        return session.current_tree.locate(path).kind == "absent"
    except Unavailable:
        return False


def _lands(session: Session, finding: Finding, place: _Place) -> bool:
    moved_to = finding.verdict.get("movedTo")
    if not isinstance(moved_to, str):
        return False
    target = targets.split(moved_to, session.current_tree)
    path = refs.composed(target.path)
    if path == place.path:
        return not target.name or _overlaps(target.name, place)
    return _inside(path, place.path) or _inside(place.path, path)
