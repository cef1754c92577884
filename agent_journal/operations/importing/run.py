"""Plan an import, and apply the plan."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.operations.importing import documents, plan, sources
from agent_journal.services.session import Session

if TYPE_CHECKING:
    from agent_journal import results


def import_records(
    session: Session, folder: str, dry_run: bool, stage: bool
) -> results.ImportResult:
    if not dry_run:
        session.repo.worktree("importing")
    folder = sources.locate(session.current_tree, session.typed_paths, folder)
    planned = plan.make(session, folder)
    if planned.drafts and not dry_run:
        session.writer.write(planned.drafts, workspace=planned.workspace, stage=stage)
    if not any(documents.is_prose(path) for path in planned.skipped) and not planned.imported:
        session.warn(f"{folder or '.'} holds no {documents.FORMATS} files")
    return {
        "folder": folder or ".",
        "workspace": planned.workspace,
        "dryRun": dry_run,
        "imported": planned.imported,
        "skipped": [planned.skipped[path] for path in sorted(planned.skipped)],
        "warnings": session.warnings(),
    }
