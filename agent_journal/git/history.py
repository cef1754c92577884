"""Questions about commits, all through one reader of `git log`.

No verdict on code depends on the answers, since history can be rewritten or cut short.
"""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import DIFF_OPTIONS, CommitSnapshot, changes_between
from agent_journal.model.wording import Progress

if TYPE_CHECKING:
    from agent_journal import results

# `git log` obeys the user's settings. These options cancel those that would change its output.
_LOG = (
    *("log", "-z", "--encoding=UTF-8", "--no-show-signature", "--no-notes", "--no-color"),
    *("--no-follow", "--root", "--no-textconv", *DIFF_OPTIONS),
)
_HEADER = "%H %T %at %ct %aI %P%x00%aN"

_LONGEST_MESSAGE = 2000


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    tree: str
    author: str
    date: str  # the author's, in ISO 8601
    author_time: int
    commit_time: int
    message: str  # only the subject, unless the whole was asked for
    changes: dict[str, str]  # with `--raw`: each path's new blob, which is empty for a deletion

    def __hash__(self) -> int:
        return hash(self.id)

    def to_json(self) -> results.Commit:
        from agent_journal import masking

        subject = masking.source(self.message)
        return {"id": self.id, "author": self.author, "date": self.date, "subject": subject}


def _log(repo: Repository, *args: str, message: str = "%s") -> list[Commit]:
    """Empty if git fails, as it does where a partial clone lacks trees."""
    listed = repo.ask(*_LOG, f"--format={_HEADER}%x00{message}", *args)
    commits: list[Commit] = []
    fields = iter((listed or "").split("\0"))
    for field in fields:
        if field.startswith((":", "\n:")):
            *_, blob, status = field.split()
            commits[-1].changes[next(fields)] = "" if status == "D" else blob
        elif field.strip():
            oid, tree, authored, committed, date, parents = field.lstrip().split(" ", 5)
            author, text = _as_utf8(next(fields)), _as_utf8(next(fields))
            times = int(authored or 0), int(committed or 0)
            commit = Commit(oid, tuple(parents.split()), tree, author, date, *times, text, {})
            commits.append(commit)
    return commits


def _as_utf8(text: str) -> str:
    """git's output is decoded as file names are, by the locale. Names and messages are UTF-8."""
    return os.fsencode(text).decode(errors="replace")


def recently_changed(repo: Repository) -> list[str]:
    """The files of the last few commits."""
    # A root commit, or the cut of a shallow clone, would bring in every file there is.
    commits = _log(repo, "--raw", "-3", "--min-parents=1")
    return [path for commit in commits for path in commit.changes]


def touching(repo: Repository, tip: str, paths: list[str], most: int) -> list[Commit]:
    """The commits that changed any of `paths`, children before parents."""
    return _log(repo, "--topo-order", f"--max-count={most}", tip, "--", *paths)


def reflog(repo: Repository, most: int) -> list[Commit]:
    """Where HEAD has been, the latest first. Each `message` says what moved it there."""
    return _log(repo, "--walk-reflogs", f"--max-count={most}", "HEAD", "--", message="%gs")


def is_in_any_history(repo: Repository, path: str) -> bool:
    """Whether a branch, a tag or an operation that is under way may ever have had the file."""
    tips = ("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
    refs = ("--branches", "--tags", "--remotes")
    # If git fails, as it may in a partial clone, assume that the file was committed.
    return repo.ask("rev-list", "-1", "--ignore-missing", *tips, *refs, "--", path) != ""


def lacks_trees(repo: Repository, tip: str) -> bool:
    """Whether a partial clone has left out old trees, so that no file's history can be listed."""
    return repo.objects.is_partial and not all(
        repo.objects.has(commit.tree) for commit in _log(repo, tip, "--")
    )


def with_trees(repo: Repository, tip: str, most: int) -> list[Commit]:
    """The latest commits whose trees this clone has, children before parents."""
    commits = _log(repo, "--topo-order", f"--max-count={most}", tip, "--")
    return [commit for commit in commits if repo.objects.has(commit.tree)]


def parents(repo: Repository, commit: str) -> tuple[str, ...]:
    return tuple(repo.run("rev-parse", f"{commit}^@").split())


def is_ancestor(repo: Repository, commit: str, tip: str) -> bool:
    return repo.ask("merge-base", "--is-ancestor", commit, tip) is not None


def merge_base(repo: Repository, one: str, other: str) -> str | None:
    return repo.ask("merge-base", one, other)


def revert_of(repo: Repository, commit: str, tip: str) -> Commit | None:
    """The commit that reverts `commit`, unless that was reverted in its turn."""
    # `git revert --reference` abbreviates the id.
    said = f"--grep=This reverts commit {commit[:7]}"
    reverts = _log(repo, "--fixed-strings", said, f"{commit}..{tip}", "--")
    return next((r for r in reverts if revert_of(repo, r.id, tip) is None), None)


def writers_of(repo: Repository, tip: str, folder: str) -> dict[str, list[str]]:
    """For each file under `folder`, the commits that wrote it, newest first. It takes one walk."""
    found: dict[str, list[str]] = {}
    for commit in _log(repo, "--raw", "--diff-filter=d", tip, "--", folder):
        for path in commit.changes:
            found.setdefault(path, []).append(commit.id)
    return found


class FileVersion(NamedTuple):
    commit: str
    parent: str  # the first; empty for a root
    time: int
    path: str
    blob: str


def file_versions(
    repo: Repository,
    roots: list[str],
    paths: list[str],
    may_be_source: Callable[[str], bool],
    progress: Progress,
) -> dict[str, list[FileVersion]]:
    """The committed versions of each file, oldest first, followed back through renames.

    `roots` are the folders that hold the `paths`. `may_be_source` says whether a deleted file can
    have been renamed to one of them.

    `git log --follow` would walk the history once for each file, and takes a record for a copy
    of its template.
    """
    logged = (
        _versions_log(repo, repo.head, [root or "." for root in roots])
        if repo.head and paths
        else {}
    )
    found = {path: logged.get(path, []) for path in paths}
    pending = [path for path in paths if found[path]]
    while pending:
        progress("reading history", len(paths) - len(pending), len(paths))
        added = found[pending[0]][0]
        together = {found[p][0].path: p for p in pending if found[p][0].commit == added.commit}
        pending = [path for path in pending if found[path][0].commit != added.commit]
        renames = _renames(repo, added, list(together), may_be_source)
        earlier = _versions_log(repo, added.parent, list(renames)) if renames else {}
        for old, new in renames.items():
            if earlier.get(old):
                found[together[new]] = earlier[old] + found[together[new]]
                pending.append(together[new])
    return found


def _versions_log(repo: Repository, tip: str, paths: list[str]) -> dict[str, list[FileVersion]]:
    found: dict[str, list[FileVersion]] = {}
    options = ("--raw", "--topo-order", "--reverse", "--diff-merges=first-parent")
    for commit in _log(repo, *options, tip, "--", *paths):
        parent = commit.parents[0] if commit.parents else ""
        for path, blob in commit.changes.items():
            if blob:
                version = FileVersion(commit.id, parent, commit.author_time, path, blob)
                found.setdefault(path, []).append(version)
    return found


def _renames(
    repo: Repository, added: FileVersion, paths: list[str], may_be_source: Callable[[str], bool]
) -> dict[str, str]:
    """Old paths, each with the one of `paths` that the commit renamed it to."""
    if not added.parent:
        return {}
    changes = changes_between(repo, added.parent, added.commit)
    gone = [path for path, (_, after) in changes.items() if after is None and may_be_source(path)]
    if not gone:
        return {}
    # A partial clone may lack the content to compare; equal ids need none.
    for likeness in ("-M50%", "-M100%"):
        options = ("--raw", "-z", *DIFF_OPTIONS, likeness, "-l0", "--diff-filter=R")
        listed = repo.ask("diff", *options, added.parent, added.commit, "--", *gone, *paths)
        if listed is not None:
            fields = listed.split("\0")
            pairs = zip(fields[1::3], fields[2::3], strict=False)
            return {old: new for old, new in pairs if new in paths}
    return {}


class MainLine:
    """When each commit reached the main line of history, and what its message says.

    Steps are the first parents of `tip`, oldest first. A merge is one step with all its commits.
    """

    def __init__(self, repo: Repository, tip: str) -> None:
        logged = _log(repo, tip, "--", message="%B")
        parents = {commit.id: commit.parents for commit in logged}
        times = {commit.id: commit.commit_time for commit in logged}
        messages = {commit.id: commit.message[:_LONGEST_MESSAGE] for commit in logged}
        self.commits = [tip]
        while parents.get(self.commits[-1]):
            self.commits.append(parents[self.commits[-1]][0])
        self.commits.reverse()
        # A clock that was set back does not make time run backwards.
        self.times = list(accumulate((times.get(commit, 0) for commit in self.commits), max))
        self.step_of: dict[str, int] = {}
        self.messages: list[list[str]] = []  # by step
        for step, commit in enumerate(self.commits):
            self.messages.append([])
            pending = [commit]
            while pending:
                if (brought := pending.pop()) not in self.step_of:
                    self.step_of[brought] = step
                    self.messages[step].append(messages.get(brought, ""))
                    pending += parents.get(brought, ())

    def last_within(self, seconds: float, step: int) -> int:
        return bisect_right(self.times, self.times[step] + seconds) - 1


class StepVersion(NamedTuple):
    step: int
    blob: str  # empty where the step deleted the file


class Timeline:
    """Every change of every file. Steps number the commits, parents first, and skip merges."""

    def __init__(self, repo: Repository, tip: str) -> None:
        """Raises Unavailable where the clone lacks old trees."""
        self._repo = repo
        self._snapshot = cache(lambda commit: CommitSnapshot(repo, commit))
        self.commits = _log(repo, "--raw", "--topo-order", "--reverse", "--no-merges", tip, "--")
        if not self.commits:
            raise Unavailable("this clone lacks the trees of earlier commits")
        self.versions: dict[str, list[StepVersion]] = {}  # by path, oldest first
        for step, commit in enumerate(self.commits):
            for path, blob in commit.changes.items():
                self.versions.setdefault(path, []).append(StepVersion(step, blob))

    def before(self, step: int) -> CommitSnapshot:
        return self._snapshot(next(iter(self.commits[step].parents), None))

    def after(self, step: int) -> CommitSnapshot:
        return self._snapshot(self.commits[step].id)

    def builds_on(self, step: int, earlier: int) -> bool:
        """Whether the commit of `step` is that of `earlier`, or descends from it."""
        ids = self.commits[earlier].id, self.commits[step].id
        return step == earlier or (step > earlier and is_ancestor(self._repo, *ids))
