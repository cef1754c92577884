"""`handshake`: a briefing for a newcomer or an agent, within a budget of characters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING

from agent_journal.checks import profiles
from agent_journal.checks.context import Context
from agent_journal.checks.run import check_entries
from agent_journal.checks.table import CITATION_TYPES, dependencies
from agent_journal.git.repository import Repository
from agent_journal.model import ranking, refs, times
from agent_journal.model.briefing import (
    SECTIONS,
    SHORTEST_LINE,
    BriefingContents,
    BriefingItem,
    Section,
)
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import by_entry
from agent_journal.model.records import Citation, Record, RecordKey
from agent_journal.services.session import Session
from agent_journal.services.strength import Strengths
from agent_journal.services.view import View
from agent_journal.store import usage_queries
from agent_journal.store.journal_files import is_record, workspace_of

if TYPE_CHECKING:
    from agent_journal import results

SMALLEST_BUDGET = 100

_BATCH = 40


def handshake(
    session: Session,
    compose: Callable[[BriefingContents, int], results.Briefing],
    budget: int,
    as_of: str | date | None = None,
) -> results.HandshakeResult:
    """`compose` writes the text, and takes as many entries as fit the budget."""
    if budget < SMALLEST_BUDGET:
        raise UsageError(f"the budget must be at least {SMALLEST_BUDGET} characters")
    view, now = session.current_journal, times.moment(as_of, session.now)
    strengths, refreshed = session.strengths(now), usage_queries.refreshed(session.usage)
    cites_code = view.store.cited_paths() or view.store.cited_roots()
    paths = _paths_in_play(session.repo) if cites_code else set()
    named = strengths.named | {name for _, name in refreshed}
    contenders, others = _contenders(view, named, paths, budget // SHORTEST_LINE)
    live = view.live(contenders)
    current = [entry for entry in live if not entry.expired(now)]
    census = strengths.census(live)
    census["cold"] += others
    ranked = _ranked(view, current, paths, strengths, refreshed, now)
    context = session.checker.context(view, session.current_tree, profiles.STATUS)
    several = len(view.store.workspaces) > 1 and not session.workspace
    contents = BriefingContents(_checked(context, ranked), len(current) + others, census, several)
    briefing = compose(contents, budget)
    usage_queries.audit(session.usage, "handshake", session.now)
    return {**briefing, **session.problems(view)}


def _paths_in_play(repo: Repository) -> set[str]:
    """The files that are being worked on, other than records, and the folders that hold them."""
    paths = {refs.composed(path) for path in repo.recently_changed() if not is_record(path)}
    return paths.union(*map(refs.folders_of, paths))


def _contenders(
    view: View, named: set[str], paths: set[str], most: int
) -> tuple[list[Record], int]:
    """The entries that may make it in, and the number of the others, which are never loaded.

    An entry that nothing names, that nobody used and that is not in play is live and cold, and
    has only its age to go by. Of those, just the newest can be shown.
    """
    store = view.store
    special = view.entries_of(
        store.constraints()
        + store.with_ids(named)
        + store.citing_paths(paths)
        + store.reaching(paths)
    )
    taken = {entry.path for entry in special}
    plain = [
        (blob, path)
        for blob, path in store.entry_files_newest_first()
        if path not in taken and (not view.workspace or workspace_of(path) == view.workspace)
    ]
    newest = {path: blob for blob, path in plain[:most]}
    loaded = [entry for entry in store.with_blobs(set(newest.values())) if entry.path in newest]
    return sorted(special + loaded, key=lambda entry: entry.order), len(plain) - len(loaded)


def _ranked(
    view: View,
    entries: list[Record],
    paths: set[str],
    strengths: Strengths,
    refreshed: dict[RecordKey, float],
    now: float,
) -> list[tuple[Section, Record]]:
    lifecycle = view.lifecycle
    in_play = {
        entry.path
        for entry in lifecycle.entries_of(
            view.store.citing_paths(paths) + view.store.reaching(paths)
        )
        if any(_bears_on(citation, paths) for citation in lifecycle.standing(entry))
    }

    def section(entry: Record) -> Section:
        if entry.kind == "constraint":
            return "constraints"
        return "in-play" if entry.path in in_play else "other"

    def order(entry: Record) -> tuple[int, float]:
        touched = max(times.seconds(entry.time) if entry.time else 0, refreshed.get(entry.key, 0))
        load = len(lifecycle.dependents(entry))
        prominence = ranking.prominence(touched, strengths.of(entry), load, now)
        return SECTIONS.index(section(entry)), -prominence

    newest_first = entries[::-1]
    return [(section(entry), entry) for entry in sorted(newest_first, key=order)]


def _bears_on(citation: Citation, paths: set[str]) -> bool:
    covers = CITATION_TYPES[citation.type].covers
    return bool(dependencies(citation).paths & paths) or any(
        covers(citation, path, is_folder=False) for path in paths
    )


def _checked(context: Context, ranked: list[tuple[Section, Record]]) -> Iterator[BriefingItem]:
    """In batches, so that only as many entries are checked as the budget lets in."""
    ahead = iter(ranked)
    while batch := list(islice(ahead, _BATCH)):
        findings = by_entry(check_entries(context, [entry for _, entry in batch]))
        for section, entry in batch:
            yield BriefingItem(section, entry, findings.get(entry.path, []))
