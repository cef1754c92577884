"""Globs as git's `:(glob)` reads them, from the root. A folder means all that is under it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from agent_journal.model import refs
from agent_journal.model.kinds import JOURNAL_FOLDER, in_journal

_WILDCARD = re.compile(r"[*?\[]")
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z"}
_MAX_SCOPE_GLOBS = 20

_NameTest = Callable[[str], object]


class Scope(NamedTuple):
    """Some files of a repository. Without `inside`, it is all of them outside the journal."""

    inside: tuple[str, ...] = ()
    excepted: tuple[str, ...] = ()

    def covers(self, path: str) -> bool:
        included = any(matches(glob, path) for glob in self.inside or ("",))
        return included and not any(matches(glob, path) for glob in self.excepted)

    def reaches_into(self, folder: str) -> bool:
        """Whether it can cover a file under `folder`."""
        if folder and any(matches(glob, folder) for glob in self.excepted):
            return False
        return any(_reaches_into(glob, folder) for glob in self.inside or ("",))

    @property
    def roots(self) -> frozenset[str]:
        """Paths at or under which all of it lies."""
        return frozenset(map(root_of, self.inside or ("",)))


def scope_in(text: str) -> Scope | None:
    """The paths and globs in an entry's `scope`, which may also be prose."""
    globs = []
    for part in re.split(r"[,;\n]", text[:2000]):
        words = [word.strip("`'\"()").rstrip(".:") for word in part.split()]
        globs += words if len(words) == 1 else [w for w in words if re.search(r"[/*]|\w\.\w", w)]
    paths = [refs.readings(glob)[0].path.strip("/") for glob in globs[:_MAX_SCOPE_GLOBS] if glob]
    inside = tuple(path for path in paths if path and not refs.leaves(path))
    return Scope(inside) if inside else None


def root_of(glob: str) -> str:
    """The part of a glob before the first name that has a wildcard."""
    glob = _tidy(glob)
    wildcard = _WILDCARD.search(glob)
    return glob[: wildcard.start()].rpartition("/")[0] if wildcard else glob


def matches(glob: str, path: str) -> bool:
    return matcher(glob)(refs.composed(path))


def _tidy(glob: str) -> str:
    return "/".join(name for name in refs.composed(glob).split("/") if name not in ("", "."))


@lru_cache(maxsize=4096)
def matcher(glob: str) -> Callable[[str], bool]:
    """The test of a glob, for paths in the spelling of `refs.composed`."""
    glob = _tidy(glob)
    under = glob + "/"
    # The journal quotes its own rules, so only a glob that names it reaches it.
    reaches_journal = glob.startswith(JOURNAL_FOLDER)
    if not glob:
        return lambda path: not in_journal(path)
    if not _WILDCARD.search(glob):
        return lambda path: path == glob or path.startswith(under)
    root, names = root_of(glob), glob.split("/")
    if names[-1] == "**":
        names.append("*")
    runs: list[list[_NameTest]] = [[]]
    for name in names:
        if name != "**":
            runs[-1].append(_name_test(name))
        elif runs[-1] or len(runs) == 1:
            runs.append([])
    # As in git, `src/*` is the files directly in `src`.
    ends_at_file = names[-1] == "*"
    needed = max((name for name in names if not _WILDCARD.search(name)), key=len, default="")

    def test(path: str) -> bool:
        if needed not in path or not path.startswith(root):
            return False
        if in_journal(path) and not reaches_journal:
            return False
        # As in git, a name such as `[id]` also means itself.
        literal = path == glob or path.startswith(under)
        return literal or _runs_match(runs, path.split("/"), ends_at_file)

    return test


def _runs_match(runs: list[list[_NameTest]], names: list[str], ends_at_file: bool) -> bool:
    """`**` lies between the runs. Each takes its earliest place, so nothing is tried twice."""
    at = 0
    for number, run in enumerate(runs):
        last_start = len(names) - len(run)
        first = max(at, last_start) if ends_at_file and number == len(runs) - 1 else at
        starts = range(first, (min(last_start, 0) if number == 0 else last_start) + 1)
        start = next((start for start in starts if _fits(run, names[start:])), None)
        if start is None:
            return False
        at = start + len(run)
    return True


def _fits(run: Sequence[_NameTest], names: Sequence[str]) -> bool:
    return all(test(name) for test, name in zip(run, names, strict=False))


def _reaches_into(glob: str, folder: str) -> bool:
    if not folder or matches(glob, folder):
        return True
    names, folders = _tidy(glob).split("/"), folder.split("/")
    for name, actual in zip(names, folders, strict=False):
        if name == "**":
            return True
        if name != actual and not _name_test(name)(actual):
            return False
    return len(names) > len(folders)


def _name_test(name: str) -> _NameTest:
    if not _WILDCARD.search(name):
        return name.__eq__
    import fnmatch

    name = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), name)
    # fnmatch makes each `*` an atomic group, so no number of them can make it backtrack.
    return re.compile(fnmatch.translate(name.replace("[^", "[!"))).match
