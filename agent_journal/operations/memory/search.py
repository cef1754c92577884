"""`search`: by relevance, then by use."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING

from agent_journal.checks import profiles
from agent_journal.model import ranking, times, vitality, words
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import by_entry, worst
from agent_journal.model.ids import fold
from agent_journal.model.records import Record
from agent_journal.services.describing import summary
from agent_journal.services.session import Session
from agent_journal.services.strength import Strengths
from agent_journal.services.view import View
from agent_journal.store import journal_files, tombstones, usage_queries
from agent_journal.store.search_index import Match, SearchIndex

if TYPE_CHECKING:
    from agent_journal import results

_Hit = tuple[Record, str, float]  # with its match and its strength


def search(
    session: Session,
    query: str,
    limit: int,
    everything: bool,
    track: bool,
    as_of: str | date | None,
) -> results.SearchResult:
    if limit < 1:
        raise UsageError("the limit must be at least 1")
    view, terms = session.current_journal, words.terms(query)
    if not terms:
        session.warn("the query holds no words")
    strengths = session.strengths(times.moment(as_of, session.now))
    gone = tombstones.tombstones(session.usage, session.worktree_name) if everything else []
    with contextlib.closing(SearchIndex(view.store, session.cache, session.progress)) as index:
        ranked = _Ranking(view, index, strengths, gone, everything).hits(query, terms)
        hits = list(islice(ranked, limit + 1))
    more, hits = len(hits) > limit, hits[:limit]
    present = [entry for entry, _, _ in hits if entry.path]
    findings = by_entry(session.check_at_head(profiles.STATUS, present))
    shown: list[results.Hit] = []
    for entry, match, strength in hits:
        state = view.lifecycle.state(entry) if entry.path else None
        shown.append(
            {
                **summary(entry),
                "match": match,
                "strength": strength,
                "vitality": vitality.band(strength),
                "status": worst(findings.get(entry.path, [])),
                "state": state or "tombstoned",
                "live": state == "live",
                "snippet": ranking.snippet(entry.data, match, terms),
            }
        )
    if track and as_of is None:  # asking about another day is no use of anything today
        usage_queries.add_uses(
            session.usage, [entry.key for entry, _, _ in hits], "search", session.now
        )
    return {"hits": shown, "more": more, **session.problems(view)}


class _Ranking:
    """Yields hits in order, and loads no record that the reader does not get to."""

    def __init__(
        self,
        view: View,
        index: SearchIndex,
        strengths: Strengths,
        gone: list[Record],
        everything: bool,
    ) -> None:
        self._view = view
        self._index = index
        self._strengths = strengths
        self._everything = everything
        self._gone = {f"gone {n}": record for n, record in enumerate(self._view.narrow(gone))}
        index.add(list(self._gone.items()))

    def hits(self, query: str, terms: list[words.Term]) -> Iterator[_Hit]:
        exact, seen = fold(query.strip().strip("\"'`")), set[str]()
        for width, match in enumerate(ranking.COLUMNS if terms else (), 1):
            found = self._index.matching(terms, ranking.COLUMNS[:width])
            rows = [
                (ranking.order(tier, strength, row.title), row.id, workspace, row.blob)
                for row in found
                if row.blob not in seen
                for tier in ["exact-id" if fold(row.id) == exact else match]
                for workspace in self._workspaces(row)
                for strength in [self._strengths.value(workspace, row.id, row.tier)]
            ]
            seen.update(row.blob for row in found)
            for (tier, weakness, _), _, workspace, blob in sorted(rows):
                entry = self._entry(workspace, blob)
                if entry and (self._everything or self._view.lifecycle.state(entry) == "live"):
                    yield entry, ranking.MATCHES[tier], abs(weakness)

    def _workspaces(self, row: Match) -> set[str]:
        if row.blob in self._gone:
            return {self._gone[row.blob].workspace}
        found = {journal_files.workspace_of(path) for path in self._view.store.paths_of(row.blob)}
        return found & {self._view.workspace} if self._view.workspace else found

    def _entry(self, workspace: str, blob: str) -> Record | None:
        records = self._view.store.with_blobs([blob])
        return next((r for r in records if r.workspace == workspace), self._gone.get(blob))
