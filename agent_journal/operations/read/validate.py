"""`validate`: every file against the format, duplicate ids, and secrets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.model.problems import Problem
from agent_journal.services.secrets import secrets_in
from agent_journal.services.session import Session

if TYPE_CHECKING:
    from agent_journal import results


def validate(session: Session) -> results.ValidateResult:
    view = session.current_journal
    files = view.store.files.records
    secrets: list[Problem] = []
    for done, path in enumerate(files):
        session.progress("looking for secrets", done, len(files))
        secrets += secrets_in(view.store, path)
    session.look_for_stray_journals()
    damage = view.within(sorted(view.damage + secrets))
    return {
        "valid": not damage,
        "files": len(view.within([Problem(path, 1, "") for path in files])),
        "damage": [problem.to_json() for problem in damage],
        "warnings": session.warnings(map(str, view.within(view.store.warnings))),
    }
