"""`--remind`: whether to ask an agent if its change held a decision."""

from __future__ import annotations

from agent_journal.git import working_changes
from agent_journal.model.agent_events import Listener
from agent_journal.services.session import Session
from agent_journal.store import journal_files
from agent_journal.store.notices import Notices

LARGE_CHANGE = 100  # lines


def start(session: Session, listener: Listener) -> None:
    """Note where the session begins, so that earlier work does not count as the agent's."""
    notices, head = _notices(session, listener), session.repo.head
    if not notices.states():
        lines, records = _work_since(session, head)
        notices.claim({"commit": head or "", "lines": str(lines), "records": str(records)})


def unrecorded_lines(session: Session, listener: Listener) -> int | None:
    """The size of the session's change, if it is large and brings no record. Given once."""
    notices = _notices(session, listener)
    began = notices.states()
    if "asked" in began:
        return None
    base = session.repo.resolve(began.get("commit", "")) or session.repo.head
    lines, records = _work_since(session, base)
    lines -= int(began.get("lines", 0))
    if lines < LARGE_CHANGE or records > int(began.get("records", 0)):
        return None
    return lines if notices.claim({"asked": ""}) else None


def _work_since(session: Session, commit: str | None) -> tuple[int, int]:
    """The lines that changed, and the records that were added."""
    changes = working_changes.changes(session.worktree, commit)
    added = [path for path, (before, _) in changes.items() if before is None]
    lines = working_changes.changed_lines(session.worktree, changes, commit)
    return lines, sum(map(journal_files.is_record, added))


def _notices(session: Session, listener: Listener) -> Notices:
    return Notices(
        session.usage, listener.session, f"reminder {session.worktree_name}", session.now
    )
