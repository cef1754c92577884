"""The committed versions of some files, followed back through renames."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from agent_journal.git import trees
from agent_journal.git.repository import Repository
from agent_journal.model.callbacks import Progress

_RAW = ("--raw", "-z", "--no-abbrev", "--no-relative", "--no-ext-diff", "--no-color")
_LOG = (
    *("log", *_RAW, "--root", "--no-renames", "--no-follow", "--no-show-signature", "--no-notes"),
    *("--topo-order", "--reverse", "--diff-merges=first-parent", "--format=%H %at %P"),
)


class FileVersion(NamedTuple):
    commit: str
    parent: str  # the first; empty for a root
    time: int
    path: str
    blob: str


def versions(
    repo: Repository,
    roots: list[str],
    paths: list[str],
    is_kin: Callable[[str], bool],
    progress: Progress,
) -> dict[str, list[FileVersion]]:
    """Oldest first, and none for a file that was never committed. `roots` hold the `paths`.

    `is_kin` says of a deleted file whether it can have been renamed to one of `paths`.

    `git log --follow` would walk the history once for each file, and takes a record for a copy
    of its template.
    """
    logged = _log(repo, repo.head, [root or "." for root in roots]) if repo.head and paths else {}
    found = {path: logged.get(path, []) for path in paths}
    pending = [path for path in paths if found[path]]
    while pending:
        progress("reading history", len(paths) - len(pending), len(paths))
        added = found[pending[0]][0]
        together = {found[p][0].path: p for p in pending if found[p][0].commit == added.commit}
        pending = [path for path in pending if found[path][0].commit != added.commit]
        renames = _renames(repo, added, list(together), is_kin)
        earlier = _log(repo, added.parent, list(renames)) if renames else {}
        for old, new in renames.items():
            if earlier.get(old):
                found[together[new]] = earlier[old] + found[together[new]]
                pending.append(together[new])
    return found


def _log(repo: Repository, tip: str, paths: list[str]) -> dict[str, list[FileVersion]]:
    found: dict[str, list[FileVersion]] = {}
    fields = iter((repo.ask(*_LOG, tip, "--", *paths) or "").split("\0"))
    commit = parent = time = ""
    for field in map(str.strip, fields):
        if field.startswith(":"):
            path, (*_, blob, change) = next(fields), field.split()
            if change != "D":
                version = FileVersion(commit, parent, int(time), path, blob)
                found.setdefault(path, []).append(version)
        elif field:
            commit, time, parent, *_ = [*field.split(), ""]
    return found


def _renames(
    repo: Repository, added: FileVersion, paths: list[str], is_kin: Callable[[str], bool]
) -> dict[str, str]:
    """Old paths, each with the one of `paths` that the commit renamed it to."""
    if not added.parent:
        return {}
    changes = trees.changes(repo, added.parent, added.commit)
    gone = [path for path, (_, after) in changes.items() if after is None and is_kin(path)]
    if not gone:
        return {}
    # A partial clone may lack the content to compare; equal ids need none.
    for likeness in ("-M50%", "-M100%"):
        options = (*_RAW, likeness, "-l0", "--diff-filter=R", added.parent, added.commit)
        listed = repo.ask("diff", *options, "--", *gone, *paths)
        if listed is not None:
            fields = listed.split("\0")
            pairs = zip(fields[1::3], fields[2::3], strict=False)
            return {old: new for old, new in pairs if new in paths}
    return {}
