"""Python's packages. A root is a folder that would be on `sys.path`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache, cached_property

from agent_journal.code.imports.files import Files, basename, below, join, parent, upwards
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.model import Import

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_EXTENSIONS = (".py", ".pyi", ".pyx")


class PythonLayout(Layout):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._roots_above = cache(self._find_roots_above)
        self._search_path = cache(self._find_search_path)
        self._module_file = cache(self._find_module_file)
        self._package_file = cache(self._find_package_file)
        self._roots_with = cache(self._find_roots_with)
        self._absolute = cache(self._find_absolute)

    def spell(self, name: str) -> str:
        # A NAME with a slash is a path. It must not match a module of the same parts elsewhere.
        return name.replace("/", "\0").replace(".", "/")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if not imp.module.startswith("."):
            return [imp.module.replace(".", "/")]
        package, parts = _relative(path, imp.module)
        target = join(package, *parts)
        names = [
            below(target, root)
            for root in self._roots_above(parent(path))
            # The package of a relative import lies below the root. The top of `src` is let pass.
            if below(package, root) or (package == root and self._is_loose_top(root, imp))
        ]
        return [name for name in names if name]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if imp.module.startswith("."):
            package, parts = _relative(path, imp.module)
            return [self._descend(package, parts)[1]]
        return self._absolute(self._search_path(parent(path)), imp.module)

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        top = imp.module.partition(".")[0]
        if not top or top in sys.stdlib_module_names:
            return []
        return self._absolute(self._roots_by_top_name.get(top, ()), imp.module)

    def may_lie_in(self, place: str, imp: Import) -> bool:
        # Whatever is in a regular package is imported through that package's top-level name.
        top = imp.module.partition(".")[0]
        return top not in sys.stdlib_module_names and (
            f"/{top}/" in f"/{place.rpartition('.py')[0] or place}/"
            or not (self._is_package(place) or self.files.is_file(place))
        )

    def _is_package(self, folder: str) -> bool:
        return self.files.is_file(f"{folder}/__init__.py")

    def _is_project(self, folder: str) -> bool:
        return any(self.files.is_file(join(folder, name)) for name in _PROJECT_FILES)

    def _is_loose_top(self, root: str, imp: Import) -> bool:
        is_top = basename(root) in ("", "src")
        return is_top and (imp.module.startswith("..") or not self._is_package(root))

    def _find_roots_above(self, folder: str) -> tuple[str, ...]:
        """The folders, at or above one, that may be roots; the nearest first.

        A folder without `__init__.py` may be a root or a namespace package. Inside a regular
        package or inside `src`, it is taken for a package.
        """
        roots, inside = [], False
        for up in reversed([*upwards(folder)]):
            is_package = self._is_package(up)
            if not up or (not is_package and self._is_project(up)):
                roots.append(up)
                inside = False
            elif not inside and (not is_package or basename(up) == "src"):
                roots.append(up)
                inside = basename(up) == "src"
            else:
                inside = True
        return tuple(reversed(roots))

    def _find_search_path(self, folder: str) -> tuple[str, ...]:
        roots = [
            root
            for up in self._roots_above(folder)
            for root in (up, join(up, "src"), join(up, "lib"))
            if root == up or self.files.is_folder(root)
        ]
        # A script finds the modules beside it.
        beside = [] if any(map(self._is_package, upwards(folder))) else [folder]
        return tuple(dict.fromkeys([*roots, *beside]))

    def _find_absolute(self, roots: tuple[str, ...], module: str) -> Sequence[str]:
        """Namespace packages span roots, so the root that holds most of the name wins."""
        parts = module.split(".")
        best, found = (0, False), []
        for root in self._roots_with(roots, parts[0]):
            depth, path = self._descend(root, parts)
            if depth and (rank := (depth, self.files.is_file(path))) > best:
                best, found = rank, [path]
        return found

    def _find_roots_with(self, roots: tuple[str, ...], top: str) -> list[str]:
        """The roots that have a top-level name. Only a sure root shadows the standard library."""
        if top in sys.stdlib_module_names:
            sure = (
                root for root in roots if basename(root) in ("", "src") or self._is_project(root)
            )
            return [root for root in sure if self._module_file(join(root, top))]
        stems = ((root, join(root, top)) for root in roots)
        return [
            root for root, stem in stems if self.files.is_folder(stem) or self._module_file(stem)
        ]

    def _descend(self, folder: str, parts: Sequence[str]) -> tuple[int, str]:
        """How many parts of a name are modules below a folder, and the file of the last one."""
        for depth, part in enumerate(parts):
            inner = f"{folder}/{part}" if folder else part
            file = self._module_file(inner)
            if file and not file.startswith(f"{inner}/"):
                return depth + 1, file
            if not file and not self.files.is_folder(inner):
                # The last part may be a name that the package defines. Any other is missing.
                own = self._package_file(folder) if depth == len(parts) - 1 else ""
                return depth, own or inner
            folder = inner
        return len(parts), self._package_file(folder) or folder

    def _find_package_file(self, folder: str) -> str:
        names = ("__init__.py", "__init__.pyi")
        return "".join(self.files.first_file(f"{folder}/{name}".lstrip("/") for name in names))

    def _find_module_file(self, stem: str) -> str:
        package = self._package_file(stem) if self.files.is_folder(stem) else ""
        return package or "".join(self.files.first_file(stem + each for each in _EXTENSIONS))

    @cached_property
    def _roots_by_top_name(self) -> dict[str, tuple[str, ...]]:
        """The top-level modules of the repository's other projects, each with its roots."""
        sources = [path for path in self.files.everything if path.endswith((".py", ".pyi"))]
        present = set(self.files.everything)
        found: dict[str, dict[str, None]] = {}
        for path in sources:
            parts = path.rpartition(".")[0].split("/")
            for depth in range(1, len(parts)):
                root = "/".join(parts[:depth])
                if f"{root}/__init__.py" in present:
                    break
                is_source = parts[depth - 1] == "src"
                is_project = any(f"{root}/{name}" in present for name in _PROJECT_FILES)
                if is_source or is_project or f"{root}/{parts[depth]}/__init__.py" in present:
                    found.setdefault(parts[depth], {})[root] = None
                if is_source:
                    break
        return {top: tuple(roots) for top, roots in found.items()}


def _relative(path: str, module: str) -> tuple[str, list[str]]:
    """The folder that the dots of a relative import lead to, and the parts after them."""
    rest = module.lstrip(".")
    package = join(parent(path), *[".."] * (len(module) - len(rest) - 1))
    return package, rest.split(".") if rest else []
