"""For `watch`: the working files' report, and the paths that can change it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.checks.profiles import Profile
from agent_journal.git.objects import Unavailable
from agent_journal.model import refs
from agent_journal.operations.check.decay import decay
from agent_journal.services.session import Session

if TYPE_CHECKING:
    from agent_journal import results


class WatchState(NamedTuple):
    report: results.DecayResult
    root: str
    git_dirs: tuple[str, ...]
    cited: frozenset[str]  # from the root
    rule_folders: frozenset[str]  # any file under these can change the report
    uncommitted: Callable[[], list[str]]


def look(session: Session, profile: Profile) -> WatchState:
    root = session.repo.worktree("watch")
    report = decay(session, profile, worktree=True)
    view = session.current_journal
    cited = {
        path for path in view.store.cited_paths() if not refs.leaves(path) and "\0" not in path
    }
    for path in list(cited):
        with contextlib.suppress(Unavailable):
            place = session.worktree.locate(path)
            if place.kind == "outside":
                cited.discard(path)
            else:
                cited.add(place.path)
    git_dirs = dict.fromkeys(map(os.path.realpath, (session.repo.git_dir, session.repo.common_dir)))
    roots = {path for path in view.store.cited_roots() if not refs.leaves(path)}
    cited |= roots - {""}
    if "" in roots:
        # Watching the root itself with all below it would take in git's and ignored folders.
        roots |= {path.partition("/")[0] for path in session.worktree.tracked()}
    return WatchState(
        report, root, tuple(git_dirs), frozenset(cited), frozenset(roots), session.repo.uncommitted
    )
