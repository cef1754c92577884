"""`why`: the live entries that apply to a piece of code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.session import Session
from agent_journal.session.entries_for_path import CodePlace, EntriesForPath
from agent_journal.session.view import View
from agent_journal.store import usage

if TYPE_CHECKING:
    from agent_journal import results


def why(session: Session, ref: str, track: bool = True) -> results.WhyResult:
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
