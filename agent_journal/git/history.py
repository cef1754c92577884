"""Questions about commits. No verdict on code rests on these: history gets rewritten and cut."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from agent_journal.git.repository import Repository

if TYPE_CHECKING:
    from agent_journal import results

_FORMAT = "--format=%H%x00%P%x00%aN%x00%aI%x00%s"
_PLAIN = ("--no-show-signature", "--no-follow", "--no-notes", "--encoding=UTF-8")


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    date: str
    subject: str

    def to_json(self) -> results.Commit:
        return {"id": self.id, "author": self.author, "date": self.date, "subject": self.subject}


def _log(repo: Repository, *args: str) -> list[Commit]:
    lines = (repo.ask("log", *_PLAIN, _FORMAT, *args) or "").split("\n")
    rows = [line.split("\0", 4) for line in lines if line]
    return [Commit(oid, tuple(parents.split()), *rest) for oid, parents, *rest in rows]


def touching(repo: Repository, tip: str, paths: list[str], most: int) -> list[Commit]:
    """The commits that changed any of `paths`, children before parents."""
    return _log(repo, "--topo-order", f"--max-count={most}", tip, "--", *paths)


def behind(repo: Repository, commit: str, path: str, word: str = "") -> Commit:
    """`commit` or, of a merge, the last commit of its branch to delete the path or the word."""
    (found,) = _log(repo, "-1", commit, "--")
    if len(found.parents) < 2:
        return found
    change = f"-S{word}" if word else "--diff-filter=D"
    options = ("-1", "--no-merges", "--no-patch", "--no-renames", "--no-textconv", change)
    return next(iter(_log(repo, *options, f"{commit}^..{commit}", "--", path)), found)


def is_in_any_history(repo: Repository, path: str) -> bool:
    """Whether a branch, a tag or an operation that is under way may ever have had the file."""
    tips = ("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
    refs = ("--branches", "--tags", "--remotes")
    # None, where a partial clone cannot tell, is not "never".
    return repo.ask("rev-list", "-1", "--ignore-missing", *tips, *refs, "--", path) != ""


def lacks_trees(repo: Repository, tip: str) -> bool:
    """Whether a partial clone has left out old trees, so that no file's history can be listed."""
    return repo.objects.is_partial and not all(
        repo.objects.has(tree)
        for tree in repo.run("log", *_PLAIN, "--format=%T", tip, "--").split()
    )


def with_trees(repo: Repository, tip: str, most: int) -> list[Commit]:
    """The latest commits whose trees this clone has, children before parents."""
    commits = _log(repo, "--topo-order", f"--max-count={most}", tip, "--")
    return [commit for commit in commits if repo.objects.has(repo.objects.root_of(commit.id))]


def time_of(repo: Repository, commit: str) -> float:
    return float(repo.run("log", *_PLAIN, "-1", "--format=%ct", commit, "--"))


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
    options = ("--format=%x00%H", "--name-only", "-z", "--no-renames", "--diff-filter=d", "--root")
    found: dict[str, list[str]] = {}
    for logged in ("\0" + (repo.ask("log", *_PLAIN, *options, tip, "--", folder) or "")).split(
        "\0\0"
    ):
        commit, *paths = logged.split("\0")
        for path in filter(None, paths):
            found.setdefault(path.removeprefix("\n"), []).append(commit)
    return found
