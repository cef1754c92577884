"""Where a language keeps the modules of a repository: the base class, and what layouts share.

A language's own layout is in its file in `languages/`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Protocol

from agent_journal.code.data.documents import ParseError, load_json, section
from agent_journal.code.gaps import Gap
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.import_reading import Import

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
        self.text = cache(self._read_text)
        self._parsed = cache(self._parse)

    def _is_file(self, path: str) -> bool:
        return self._may_exist(path) and self._tree.is_file(path)

    def _is_folder(self, path: str) -> bool:
        return not path or (self._may_exist(path) and self._tree.is_folder(path))

    @staticmethod
    def _may_exist(path: str) -> bool:
        """Paths are built from untrusted text, and none may lead out of the repository."""
        return len(path) < 4096 and _UNSAFE.search(f"/{path}/") is None

    def _read_text(self, path: str) -> str:
        """A file's content; empty if there is none."""
        content = self._tree.read(path) if self.is_file(path) else None
        return "" if content is None else SourceText(content).text.decode()

    def settings(self, path: str) -> Mapping[str, object]:
        """A JSON, TOML or YAML file; empty if there is none, or if it has `damage`."""
        return self._parsed(path) or {}

    def damage(self, path: str) -> Gap | None:
        if not self.is_file(path) or self._parsed(path) is not None:
            return None
        why = "it says where imports lead, and was not understood"
        return Gap(why, self.text(path) or None, 1, path)

    def _parse(self, path: str) -> Mapping[str, object] | None:
        if not (text := self.text(path)):
            return None
        try:
            if path.endswith(".toml"):
                from agent_journal.code.data.toml import parse_toml

                return section(parse_toml(text).plain())
            if path.endswith(".yaml"):
                from agent_journal.code.data.yaml import parse_yaml

                return section(parse_yaml(text, skip_errors=True).plain())
            return load_json(text)
        except ParseError:
            return None

    def first_file(self, paths: Iterable[str]) -> list[str]:
        """The first of the paths that is a file, as a list of one or none."""
        return next(([path] for path in paths if self.is_file(path)), [])

    def nearest(self, folder: str, name: str) -> str | None:
        """The folder, or the closest one above it, that has a file of this name."""
        return next((up for up in upwards(folder) if self.is_file(join(up, name))), None)

    def named(self, name: str) -> list[str]:
        """Every file of this name. This lists the repository."""
        return self._by_name.get(name, [])

    def ending_with(self, ending: str, near: str) -> list[str]:
        """The files whose paths end so, and of those the closest to a path."""
        return closest(
            near, [each for each in self.named(basename(ending)) if each.endswith(ending)]
        )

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


class Layout:
    """Resolves one kind of import. In each method, `path` is the file that imports.

    A result that ends in `/` is a package: the files directly in that folder. A result need not
    exist, so that an import of a generated file still counts for the folder that it is in.
    """

    # True where `web.rs` is the module whose parts are in `web/`, so that the folder covers it.
    file_belongs_to_folder = False
    configuration_files: tuple[str, ...] = ()  # the names of those that it takes `settings` from

    def __init__(self, files: Files) -> None:
        self.files = files

    def spell(self, name: str) -> str:
        """A module's name with `/` between its parts, in the form in which names are compared."""
        return name

    def names(self, path: str, imp: Import) -> Sequence[str]:
        """The names under which the imported module is known, as `spell` gives them."""
        return [self.spell(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        """Where the import leads, if that can be found without listing the repository."""
        return []

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        """Where it leads if `nearby` found nothing. This may list the repository."""
        return []

    def may_lie_in(self, place: str, imp: Import) -> bool:
        """False if `elsewhere` surely finds nothing at or below a path, which saves a listing."""
        return True

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        """How the module's path would end, if an unknown alias or search path led to it."""
        return []

    def may_be_searched(self, folder: str, ending: str) -> bool:
        """Whether a folder that has such a module may be on a search path."""
        return "/" in ending or "/lib/" not in f"/{folder}"

    def configuration(self, folder: str) -> Iterable[str]:
        """The paths of the settings that may bear on the imports in a folder."""
        return (join(up, name) for up in upwards(folder) for name in self.configuration_files)


URL_SCHEME = re.compile(r"[a-z][\w+.-]*:|//")


class DottedLayout(Layout):
    """For modules that are named as `a.b.c`."""

    def spell(self, name: str) -> str:
        # A NAME with a slash is a path.
        return name.replace("/", "\0").replace(".", "/")


def under_roots(folder: str, roots: Iterable[str], file: str) -> Iterator[str]:
    return (join(up, root, file) for up in upwards(folder) for root in roots)


def after_folders(paths: Iterable[str], folders: Sequence[str]) -> Iterator[str]:
    """How each path is imported from a search path: `a/b` for `lib/a/b`."""
    for path in paths:
        parts = path.split("/")
        yield from ("/".join(parts[at + 1 :]) for at, part in enumerate(parts) if part in folders)


def closest(path: str, candidates: Sequence[str]) -> list[str]:
    """The candidates that share the most folders with a path."""
    for up in upwards(parent(path)):
        if found := [each for each in candidates if not up or each.startswith(f"{up}/")]:
            return found
    return []
