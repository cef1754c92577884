"""Gather what the site shows, have it rendered, and write it."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.site import FRONT_PAGE, Site, SiteFiles
from agent_journal.operations.read.site.gathering import gather
from agent_journal.services.session import STATE_FOLDER, Session
from agent_journal.store import site_folder

if TYPE_CHECKING:
    from agent_journal import results


def publish(
    session: Session, render: Callable[[Site], SiteFiles], out: str | None, in_browser: bool
) -> results.SiteResult:
    folder = _destination(session, out)
    site_folder.written_before(folder)  # A refusal should not wait for the checks.
    site = gather(session)
    pages = render(site)
    removed = site_folder.write(folder, pages, session.progress, session.warn)
    front_page = os.path.join(folder, FRONT_PAGE)
    if in_browser:
        import webbrowser

        if not webbrowser.open(Path(front_page).as_uri()):
            session.warn(f"no browser could be started: open {front_page} yourself")
    return {
        "folder": folder,
        "index": front_page,
        "entries": len(site.entries),
        "files": len(pages),
        "removed": removed,
        "against": session.head.describe(),
        **session.problems(session.current_journal),
    }


def _destination(session: Session, out: str | None) -> str:
    repo = session.repo
    if out is None:
        return os.path.join(repo.git_dir, STATE_FOLDER, "site")
    if not out or "\0" in out:
        raise UsageError("--out takes the name of a folder, such as public")
    folder = os.path.realpath(os.path.expanduser(out))
    if repo.root and Path(folder).is_relative_to(Path(repo.root, JOURNAL_FOLDER)):
        raise UsageError(f"{out} would be read as part of the journal; nothing was written")
    return folder
