"""`search`: the entries with all of the words, by tier and use; or else the closest ones."""

from __future__ import annotations

import contextlib
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING

from agent_journal.checks import profiles
from agent_journal.model import ranking, times, vitality, words
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import PASSING, assurance, by_entry, worst
from agent_journal.model.wording import clip
from agent_journal.operations.memory.finder import Finder
from agent_journal.services.describing import summary
from agent_journal.services.session import Session
from agent_journal.store import tombstones, usage_queries
from agent_journal.store.search_index import SearchIndex

if TYPE_CHECKING:
    from agent_journal import results

_LONGEST_ECHO = 100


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
    view = session.current_journal
    if not words.terms(query):
        session.warn("the query holds no words")
    strengths = session.strengths(times.moment(as_of, session.now))
    gone = tombstones.tombstones(session.usage, session.worktree_name) if everything else []
    with contextlib.closing(SearchIndex(view.store, session.cache, session.progress)) as index:
        finder = Finder(view, index, strengths, gone, everything)
        hits = list(islice(finder.hits(query), limit + 1))
    more, hits = len(hits) > limit, hits[:limit]
    present = [hit.entry for hit in hits if hit.entry.path]
    findings = by_entry(session.check_at_head(profiles.STATUS, present))
    shown: list[results.Hit] = []
    for entry, match, strength in hits:
        state = view.lifecycle.state(entry) if entry.path else None
        own = findings.get(entry.path, [])
        status = worst(own)
        shown.append(
            {
                **summary(entry),
                "match": match,
                "strength": strength,
                "vitality": vitality.band(strength),
                "status": status,
                "assurance": assurance(f.verdict.reason.code for f in own)
                if status == PASSING
                else None,
                "state": state or "tombstoned",
                "live": state == "live",
                "snippet": ranking.snippet(entry.data, match, finder.starts),
            }
        )
    if track and as_of is None:  # asking about another day is no use of anything today
        used = hits[:1] + [hit for hit in hits[1:] if hit.match != ranking.PARTIAL]
        usage_queries.add_uses(session.usage, [h.entry.key for h in used], "search", session.now)
    searched: results.Searched = {
        "words": [clip(word, _LONGEST_ECHO) for word in finder.words[: words.MAX_TERMS]],
        "corrected": finder.corrected,
        "entries": len(finder.entries),
        "withdrawn": len(finder.withdrawn),
    }
    return {"hits": shown, "more": more, "searched": searched, **session.problems(view)}
