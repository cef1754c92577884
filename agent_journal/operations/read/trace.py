"""`trace`: from an id, a subject or a ref, back through all that it rests on."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from agent_journal.model import refs
from agent_journal.model.kinds import RECORD_TYPES
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Json, Record
from agent_journal.services.describing import describe
from agent_journal.services.session import Session, View


def trace(session: Session, key: str) -> Json:
    view = session.current_journal
    starts = _starts(view, key)
    if not starts:
        session.warn(f"no id, subject or ref is exactly {key}{view.hint(key)}")
    queue: deque[tuple[Record, int, Json | None]] = deque((r, 0, None) for r in starts)
    seen = {record.key for record in starts}
    result: Json = {"key": key, "entries": [], "observations": [], "missing": []}
    while queue:
        record, depth, via = queue.popleft()
        group = "entries" if record.family == "entry" else "observations"
        result[group].append(describe(view.lifecycle, record) | {"depth": depth, "via": via})
        for name, relation in _grounds(view.lifecycle, record):
            other, link = (
                view.lifecycle.get(record.workspace, name),
                {"id": record.id, "as": relation},
            )
            if other is None:
                result["missing"].append({"id": name, "workspace": record.workspace, "via": link})
            elif other.key not in seen:
                seen.add(other.key)
                queue.append((other, depth + 1, link))
    return session.report(view, result)


def _starts(view: View, key: str) -> list[Record]:
    if found := view.lookup(key):
        return [found]
    spellings = {key, refs.tidy(key)}
    return [
        record
        for record in view.records()
        if record.data.get("subject") == key
        or any({c.ref, c.cited_as} & spellings for c in view.lifecycle.standing(record))
    ]


def _grounds(lifecycle: Lifecycle, record: Record) -> Iterator[tuple[str, str]]:
    for citation in lifecycle.standing(record):
        if citation.type in RECORD_TYPES and (citation.bears_load or not citation.role):
            yield citation.ref, citation.role or "anchor"
    yield from ((name, "supersedes") for name in record.data.get("supersedes", ()))
    if "target" in record.data:
        yield record.data["target"], "target"
