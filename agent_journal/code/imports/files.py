"""The files of one version of a repository, as the layouts ask about them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Protocol

_UNSAFE = re.compile(r"/\.{0,2}/|\0")


class Tree(Protocol):
    """One version of a repository. Paths are from its root, with `/`, and never hold `..`."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def read(self, path: str) -> bytes | None:
        """A file's content; None if it is not there or cannot be read."""

    def paths(self) -> Iterable[str]:
        """Every file. It is called at most once, and only when nothing cheaper can answer."""


class Files:
    """A tree that is asked each question once. The root is the folder ""."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.is_file = cache(self._is_file)
        self.is_folder = cache(self._is_folder)

    def _is_file(self, path: str) -> bool:
        return self._may_exist(path) and self._tree.is_file(path)

    def _is_folder(self, path: str) -> bool:
        return not path or (self._may_exist(path) and self._tree.is_folder(path))

    @staticmethod
    def _may_exist(path: str) -> bool:
        """Paths are built from untrusted text, and none may lead out of the repository."""
        return len(path) < 4096 and _UNSAFE.search(f"/{path}/") is None

    def text(self, path: str) -> str:
        """A file's content; empty if there is none."""
        content = self._tree.read(path) if self.is_file(path) else None
        return (content or b"").decode("utf-8-sig", "replace")

    def first_file(self, paths: Iterable[str]) -> list[str]:
        """The first of the paths that is a file, as a list of one or none."""
        return next(([path] for path in paths if self.is_file(path)), [])

    def nearest(self, folder: str, name: str) -> str | None:
        """The folder, or the closest one above it, that has a file of this name."""
        return next((up for up in upwards(folder) if self.is_file(join(up, name))), None)

    def named(self, name: str) -> list[str]:
        """Every file of this name. This lists the repository."""
        return self._by_name.get(name, [])

    @cached_property
    def everything(self) -> list[str]:
        """Every file. This lists the repository."""
        return sorted(self._tree.paths())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.everything:
            by_name.setdefault(basename(path), []).append(path)
        return by_name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, *parts: str) -> str:
    """A path without `.` and `..`. One that leaves the repository starts with `..` or `/`."""
    path = posixpath.normpath(posixpath.join(folder, *parts))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """A folder and those above it, ending with the root."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def below(path: str, folder: str) -> str | None:
    """The rest of a path after a folder or prefix: empty if equal, None if it is elsewhere."""
    if not folder:
        return path
    return path[len(folder) + 1 :] if f"{path}/".startswith(f"{folder}/") else None
