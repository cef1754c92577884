"""Whether a rule's NAME covers an import, as the name of a module or as a path."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib import import_module

from agent_journal.code.imports.files import Files, Tree, parent
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.model import Import
from agent_journal.code.imports.patterns import covering
from agent_journal.code.imports.table import LAYOUTS


class Resolver:
    """Resolves the imports of one version of a repository, each at most once."""

    def __init__(self, tree: Tree) -> None:
        self._files = Files(tree)
        self._layout = cache(self._load_layout)
        self._name = cache(lambda name, kind: _Name(name, self._layout(kind), self._files))
        self._target = cache(lambda path, imp: _Target(path, imp, self._layout(imp.kind)))

    def covers(self, name: str, path: str, imp: Import) -> bool:
        """Whether a NAME covers an import of the file at `path`."""
        wanted, target = self._name(name, imp.kind), self._target(path, imp)
        for module in target.names:
            if wanted.covers_module(module):
                return True
        if not wanted.is_path:
            return False
        found = target.nearby
        if not found and wanted.worth_a_search(imp):
            found = target.elsewhere
        return any(map(wanted.covers_path, found))

    def resolve(self, path: str, imp: Import) -> Sequence[str]:
        """The paths that an import leads to; none if it is from outside the repository.

        A path that ends in `/` is a package: the files directly in that folder.
        """
        target = self._target(path, imp)
        return target.nearby or target.elsewhere

    def _load_layout(self, kind: str) -> Layout:
        module, _, name = LAYOUTS[kind].partition(".")
        layout: Layout = getattr(import_module(f"{__package__}.layouts.{module}"), name)(
            self._files
        )
        return layout


class _Target:
    """What one import stands for. Paths are looked for only when a NAME is a path."""

    def __init__(self, path: str, imp: Import, layout: Layout) -> None:
        self._path, self._import, self._layout = path, imp, layout
        self.names = layout.names(path, imp)

    @cached_property
    def nearby(self) -> Sequence[str]:
        return _inside(self._layout.nearby(self._path, self._import))

    @cached_property
    def elsewhere(self) -> Sequence[str]:
        return _inside(self._layout.elsewhere(self._path, self._import))


class _Name:
    """A NAME, read both as a module of one language and as a path."""

    def __init__(self, name: str, layout: Layout, files: Files) -> None:
        self._layout = layout
        self._path = path = name.removeprefix("./").strip("/")
        self.covers_module: Callable[[str], bool] = covering(layout.spell(name).rstrip("/"))
        self._covers_path = covering(path)
        top = path.partition("/")[0]
        self._is_file = files.is_file(path)
        self.is_path = "*" in top or self._is_file or (bool(top) and files.is_folder(top))
        # `boto*` is far more likely a module than a folder, and is not worth a listing.
        self._searchable = "*" not in top or "/" in path
        # `src/db` also names `src/db.ts`, but `redis` does not name `redis.js`.
        self._extension_is_optional = (
            layout.file_belongs_to_folder if files.is_folder(path) else "/" in name
        )

    def worth_a_search(self, imp: Import) -> bool:
        return self._searchable and self._layout.may_lie_in(self._path, imp)

    def covers_path(self, path: str) -> bool:
        if path.endswith("/"):
            folder = path[:-1]
            return self._covers_path(folder) or (self._is_file and parent(self._path) == folder)
        if self._covers_path(path):
            return True
        stem, _, extension = path.rpartition(".")
        return self._extension_is_optional and "/" not in extension and self._covers_path(stem)


def _inside(paths: Sequence[str]) -> Sequence[str]:
    """The paths that stay within the repository. A lone `/` is the package at its root."""
    return [path for path in paths if path == "/" or not f"{path}/".startswith(("/", "../"))]
