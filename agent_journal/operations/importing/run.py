"""Plan an import, and apply the plan."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from agent_journal.model.errors import UsageError
from agent_journal.model.wording import listing
from agent_journal.operations.importing import documents, plan, sources
from agent_journal.services.session import Session

if TYPE_CHECKING:
    from agent_journal import results


def import_records(
    session: Session, typed: list[str], dry_run: bool, stage: bool
) -> results.ImportResult:
    if not dry_run:
        session.repo.worktree("importing")
    if not typed:
        raise UsageError("name a file or a folder of decision records")
    places = [sources.locate(session.current_tree, session.typed_paths, each) for each in typed]
    planned = plan.make(session, places)
    folder = posixpath.commonpath([place.folder for place in places])
    if planned.drafts and not dry_run:
        session.writer.write(planned.drafts, workspace=planned.workspace, stage=stage)
    is_all_known = any(item["code"] != "not-a-record" for item in planned.skipped.values())
    if not (planned.imported or is_all_known):
        where = listing([place.path or "." for place in places], 3)
        has_prose = any(documents.is_prose(key.path) for key in planned.skipped)
        lacking = "decision record" if has_prose else f"{documents.FORMATS} files"
        session.warn(f"{where} holds no {lacking}")
    return {
        "folder": folder or ".",
        "workspace": planned.workspace,
        "dryRun": dry_run,
        "imported": planned.imported,
        "skipped": [planned.skipped[key] for key in sorted(planned.skipped)],
        "warnings": session.warnings(),
    }
