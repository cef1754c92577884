"""Plan an import, and apply the plan."""

from __future__ import annotations

from agent_journal.model.records import Json
from agent_journal.operations.importing import plan, sources
from agent_journal.services.session import Session
from agent_journal.services.writer import write


def import_records(session: Session, folder: str, dry_run: bool, stage: bool) -> Json:
    if not dry_run:
        session.repo.worktree("importing")
    folder = sources.locate(session, folder)
    planned = plan.make(session, folder)
    if planned.drafts and not dry_run:
        write(session, planned.drafts, workspace=planned.workspace, stage=stage)
    if not any(sources.is_markdown(path) for path in planned.skipped) and not planned.imported:
        session.warn(f"{folder or '.'} holds no Markdown files")
    skipped = sorted(planned.skipped.items())
    return session.outcome(
        {
            "folder": folder or ".",
            "workspace": planned.workspace,
            "dryRun": dry_run,
            "imported": planned.imported,
            "skipped": [{"path": path, "reason": reason} for path, reason in skipped],
        }
    )
