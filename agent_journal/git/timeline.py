"""The main line of history as numbered steps, from one run of `git log`. A merge is one step."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model.callbacks import Progress
from agent_journal.model.errors import MachineError

_LOG = (
    *("log", "--first-parent", "--diff-merges=first-parent", "--root", "--raw", "-z"),
    *("--no-abbrev", "--no-renames", "--no-relative", "--no-ext-diff", "--no-color", "--no-follow"),
    *("--no-show-signature", "--no-notes", "--format=%ct", "--no-walk=unsorted", "--stdin"),
)
_STEPS_AT_ONCE = 2000


class Version(NamedTuple):
    step: int
    blob: str  # empty where the step deleted the file


class Timeline:
    """Step 0 is the oldest commit that this clone has."""

    def __init__(self, repo: Repository, tip: str, progress: Progress) -> None:
        """Raises Unavailable where the clone lacks old trees."""
        self._repo = repo
        self._snapshots: dict[int, CommitSnapshot] = {}
        self.commits = repo.run("rev-list", "--first-parent", "--reverse", tip, "--").split()
        self.versions: dict[str, list[Version]] = {}  # by path, oldest first
        self.touched: list[list[str]] = []  # the paths that each step changed
        self.times: list[int] = []  # of each step's commit
        for start in range(0, len(self.commits), _STEPS_AT_ONCE):
            progress("reading history", start, len(self.commits))
            self._read(self.commits[start : start + _STEPS_AT_ONCE])

    def snapshot(self, step: int) -> CommitSnapshot:
        if step not in self._snapshots:
            self._snapshots[step] = CommitSnapshot(self._repo, self.commits[step])
        return self._snapshots[step]

    def blob(self, path: str, step: int) -> str:
        versions = self.versions.get(path, [])
        index = bisect_right(versions, step, key=lambda version: version.step)
        return versions[index - 1].blob if index else ""

    def after(self, path: str, step: int) -> list[Version]:
        return [version for version in self.versions.get(path, ()) if version.step > step]

    def blobs_at(self, path: str, steps: Sequence[int]) -> Iterator[str]:
        """Those that the file had at any of the steps, which are sorted."""
        versions = self.versions[path]
        ends = [*(version.step for version in versions[1:]), len(self.commits)]
        for (start, blob), end in zip(versions, ends, strict=True):
            if blob and bisect_left(steps, start) < bisect_left(steps, end):
                yield blob

    def _read(self, commits: list[str]) -> None:
        try:
            listed = self._repo.run(*_LOG, stdin="".join(f"{c}\n" for c in commits).encode())
        except MachineError:
            raise Unavailable("this clone lacks the trees of earlier commits") from None
        fields = iter(listed.split("\0"))
        for field in map(str.strip, fields):
            if field.startswith(":"):
                path, blob = next(fields), "" if field[-1] == "D" else field[56:96]
                self.versions.setdefault(path, []).append(Version(len(self.touched) - 1, blob))
                self.touched[-1].append(path)
            elif field:
                self.touched.append([])
                self.times.append(int(field))
