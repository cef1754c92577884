"""`coverage`: what the journal lacks."""

from __future__ import annotations

from agent_journal.model.findings import TROUBLED, worst
from agent_journal.model.records import Json, Record
from agent_journal.services.describing import brief, by_entry
from agent_journal.services.session import Session, View


def coverage(session: Session, check: bool = False) -> Json:
    view = session.current_journal
    result = gaps(view)
    if check and result["entries"]:
        from agent_journal.checks.run import check_entries

        live = view.live(view.entries())
        findings = by_entry(check_entries(session.at_head(moves=False), live))
        result["stale"] = [brief(e) for e in live if worst(findings.get(e.path, [])) in TROUBLED]
    return session.report(view, result)


def gaps(view: View) -> Json:
    """What was not assessed is None: an empty list would claim that all is well."""
    entries = view.entries()
    live = view.live(entries)
    sources = {entry.path: {c.type for c in view.lifecycle.standing(entry)} for entry in live}

    def assessed(found: list[Json]) -> list[Json] | None:
        return found if entries else None

    def rivals(entry: Record) -> list[str]:
        return [other.id for other in view.live(view.lifecycle.successors(entry))]

    return {
        "entries": len(entries),
        "live": len(live),
        "uncited": assessed([brief(e) for e in live if not sources[e.path]]),
        "modelKnowledgeOnly": assessed(
            [
                brief(entry)
                for entry in live
                if {c.type for c in view.lifecycle.standing(entry) if c.role} == {"model_knowledge"}
            ]
        ),
        "rivalSuccessors": assessed(
            [brief(e) | {"successors": rivals(e)} for e in entries if len(rivals(e)) > 1]
        ),
        "voids": [brief(record) for record in view.records() if record.family == "void"],
        "stale": None,
    }
