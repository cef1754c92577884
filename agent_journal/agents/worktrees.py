"""Which worktree an agent's request is about."""

from __future__ import annotations

import os

from agent_journal.git.repository import Repository, checkout_around
from agent_journal.model.errors import NO_REPOSITORY, UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.wording import clip, listing


def worktree(home: str, asked: str | None) -> str:
    """The root of the server's worktree, or of the `asked` one of the same repository."""
    try:
        ours = Repository(home)
    except UsageError as error:
        cause = f"{home} is not in a git repository" if error.code == NO_REPOSITORY else error
        raise UsageError(
            f"the server was started in {home}, where there is no repository to serve "
            f"({cause}): a person has to start it in one"
        ) from None
    start = ours.root or ours.git_dir
    if asked is None:
        return start
    try:
        theirs = Repository(os.path.join(start, os.path.expanduser(asked)))
    except (UsageError, ValueError):
        theirs = None
    if theirs and theirs.root and os.path.samefile(theirs.common_dir, ours.common_dir):
        return theirs.root
    raise UsageError(
        f"repo {clip(asked, 200)!r} is not a worktree of this repository; "
        f"it has {listing(ours.worktrees(), 10)}"
    )


def holder(root: str, paths: list[str], *, may_move: bool) -> str:
    """The worktree that `paths` lie in. With `may_move`, an absolute one may lead elsewhere."""
    here = os.path.realpath(root)
    named: dict[str, str] = {}
    for path in (os.path.expanduser(path) for path in paths if "\0" not in path):
        top = checkout_around(os.path.realpath(os.path.join(here, path)))
        if top is None or (top != here and top not in _real_worktrees(root)):
            continue
        if top != here and not (may_move and os.path.isabs(path)):
            raise UsageError(
                f"{clip(path, 200)} is in another worktree: pass {top} as repo, and give paths "
                "from its root"
            )
        if os.path.isabs(path):
            named[top] = clip(path, 200)
    if len(named) > 1:
        raise UsageError(f"{' and '.join(named.values())} are in different worktrees: pick one")
    return next((top for top in named if top != here), root)


def _real_worktrees(root: str) -> list[str]:
    return [os.path.realpath(path) for path in Repository(root).worktrees()]


def journal_roots(folder: str) -> list[str]:
    """Those that an agent in `folder` may have worked in, the nearest first.

    They are its own, the repositories that have it as a submodule, and the client's project.
    """
    tops = [checkout_around(os.path.realpath(folder))]
    while (inner := tops[-1]) and (outer := checkout_around(os.path.dirname(inner))):
        has_submodules = outer != inner and os.path.exists(os.path.join(outer, ".gitmodules"))
        path = os.path.relpath(inner, outer).replace(os.sep, "/")
        tops.append(outer if has_submodules and Repository(outer).tracks(path) else None)
    tops.append(os.environ.get("CLAUDE_PROJECT_DIR"))  # Its shell may `cd` anywhere.
    roots = (journal_root(os.path.realpath(top)) for top in tops if top)
    return list(dict.fromkeys(filter(None, roots)))


def journal_root(inside: str) -> str | None:
    """The root of the worktree around a real path, if that has a journal. Writes nothing."""
    path = checkout_around(inside)
    if path is None:
        return None
    if os.path.lexists(os.path.join(path, JOURNAL_FOLDER)):
        return path
    repo = Repository(path)
    return path if repo.sparse and repo.tracks(JOURNAL_FOLDER) else None
