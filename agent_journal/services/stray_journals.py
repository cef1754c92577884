"""Journals in subfolders. Only the one at the root is read, so these get a warning."""

from __future__ import annotations

import os

from agent_journal.git.worktree import WorktreeSnapshot
from agent_journal.model import refs
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.wording import listing


def around(root: str, folder: str) -> list[str]:
    """Those in `folder` or between it and the root, by their paths from the root."""
    here = os.path.realpath(folder)
    if not here.startswith(root + os.sep):
        return []
    path = refs.clean(f"{os.path.relpath(here, root)}/{JOURNAL_FOLDER}")
    journals = (f"{each}/{JOURNAL_FOLDER}" for each in refs.folders_of(path))
    return [each for each in journals if os.path.isdir(os.path.join(root, each))]


def anywhere(worktree: WorktreeSnapshot) -> list[str]:
    """git has to look through every folder for this, so it is not for every command."""
    inner = f"/{JOURNAL_FOLDER}/"
    paths = worktree.matching(f"*/**{inner}**/*.y*ml")
    return [path.partition(inner)[0] + inner[:-1] for path in paths]


def warning(journals: list[str]) -> str:
    return (
        f"only the journal at the repository's root is read, and not "
        f"{listing(sorted(set(journals)), 3)}: move such records to {JOURNAL_FOLDER}/NAME/, which "
        "makes them a workspace, and write their paths from the root"
    )
