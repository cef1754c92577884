"""Mistyped ids. A person may name a record of another branch; no tool can take an act back."""

from __future__ import annotations

import os
from collections.abc import Iterable

from agent_journal.model.errors import UsageError
from agent_journal.services.session import Session


def refuse_near_misses(session: Session, record_ids: Iterable[str]) -> None:
    view, root = session.current_journal, session.repo.root or session.repo.git_dir
    for name in record_ids:
        # What was cited without a type may be a file.
        if view.narrow(view.store.with_id(name)) or os.path.lexists(os.path.join(root, name)):
            continue
        if hint := view.hint(name):
            raise UsageError(f"nothing was written: no record has the id {name}{hint}")
