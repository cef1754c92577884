"""For `watch`: the working files' report, and the paths that can change it."""

from __future__ import annotations

import contextlib
import os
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
    return WatchState(report, root, tuple(git_dirs), frozenset(cited))
