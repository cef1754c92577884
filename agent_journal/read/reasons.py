"""`why` and `trace`: the reasons behind a piece of code, and those behind an entry."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agent_journal.model import refs
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Record
from agent_journal.model.wording import path_hint
from agent_journal.session import Session
from agent_journal.session.describing import describe_record
from agent_journal.session.verdicts import dependencies
from agent_journal.session.view import View
from agent_journal.store import usage

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.session.entries_for_path import CodePlace


def why(session: Session, ref: str, track: bool = True) -> results.WhyResult:
    """The live entries that apply to a piece of code."""
    from agent_journal.session.entries_for_path import EntriesForPath

    view, tree = session.current_journal, session.current_tree
    search = EntriesForPath(session.checker, view, tree)
    place = search.place(ref, session.typed_paths, session.warn, suggest=True)
    related = search.find(place)
    entries = search.checked(related)
    if track and not _is_folder(place, view):  # a folder's listing is presence, not use
        usage.add_uses(session.usage, [b.entry.key for b in related], "why", session.now)
    return {
        "path": place.path or ".",
        "symbol": place.names[0] if place.names else None,
        "entries": entries,
        "against": tree.describe(),
        **session.problems(view),
    }


def _is_folder(place: CodePlace, view: View) -> bool:
    """A folder that is gone is known by the citations that lead into it."""
    if place.file or place.is_folder:
        return place.is_folder
    return any(path.startswith(f"{place.path}/") for path in view.store.cited_paths())


def trace(session: Session, key: str) -> results.TraceResult:
    """From an id, a subject or a ref, back through all that it rests on."""
    view = session.current_journal
    starts = _starts(view, key)
    if not starts:
        session.warn(
            f"no id, subject or ref is exactly {key}{view.hint(key) or _near_ref(view, key)}"
        )
    queue: deque[tuple[Record, int, results.Link | None]] = deque((r, 0, None) for r in starts)
    seen = {record.key for record in starts}
    entries: list[results.TracedRecord] = []
    observations: list[results.TracedRecord] = []
    missing: list[results.MissingRecord] = []
    while queue:
        record, depth, via = queue.popleft()
        group = entries if record.family == "entry" else observations
        group.append({**describe_record(view.lifecycle, record), "depth": depth, "via": via})
        for name, relation in _rests_on(view.lifecycle, record):
            other = view.lifecycle.get(record.workspace, name)
            link: results.Link = {"id": record.id, "as": relation}
            if other is None:
                missing.append({"id": name, "workspace": record.workspace, "via": link})
            elif other.key not in seen:
                seen.add(other.key)
                queue.append((other, depth + 1, link))
    return {
        "key": key,
        "entries": entries,
        "observations": observations,
        "missing": missing,
        **session.problems(view),
    }


def _starts(view: View, key: str) -> list[Record]:
    if found := view.lookup(key):
        return [found]
    spellings = {key, refs.tidy(key)}
    named = [
        record
        for record in view.records()
        if record.data.get("subject") == key
        or any({c.ref, c.cited_as} & spellings for c in view.lifecycle.standing(record))
    ]
    return named or list(filter(None, [view.find(key)]))


def _near_ref(view: View, key: str) -> str:
    cited = {c.ref for record in view.records() for c in view.lifecycle.standing(record) if c.ref}
    return path_hint(key, cited)


def _rests_on(lifecycle: Lifecycle, record: Record) -> Iterator[tuple[str, str]]:
    for citation in lifecycle.standing(record):
        if dependencies(citation).record and (citation.bears_load or not citation.role):
            yield citation.ref, citation.role or "anchor"
    yield from ((name, "supersedes") for name in record.supersedes)
    if record.target:
        yield record.target, "target"
