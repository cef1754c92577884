"""Go's packages: a module's path from go.mod, and then the folders below that file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from agent_journal.code.imports.files import Files, below, join, parent, upwards
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.model import Import

_MODULE = re.compile(r'(?m)^[ \t]*module[ \t]+(?:\(\s*)?"?([^\s"]+)')
_REPLACE = re.compile(
    r'(?m)^[ \t]*(?:replace[ \t]+)?"?([^\s"]++)"?(?: ++v\S++)? *+=> *+"?(\.[^\s"]*)'
)
_USE = re.compile(r'(?m)^[ \t]*(?:use[ \t]+)?"?([\w./-]++)"?[ \t]*$')

_Module = tuple[str, str]  # its import path and its folder


class GoLayout(Layout):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._text = cache(lambda path: re.sub(r"//.*", "", files.text(path)).replace("\r", ""))
        self._visible = cache(self._find_visible)

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if not imp.module.startswith("."):
            return [imp.module]
        folder = join(parent(path), imp.module)
        rests = ((name, below(folder, root)) for name, root in self._visible(parent(path)))
        return [join(name, rest) for name, rest in rests if rest is not None][:1]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if imp.module.startswith("."):
            return [f"{join(parent(path), imp.module)}/"]
        vendored = join(self.files.nearest(parent(path), "go.mod") or "", "vendor", imp.module)
        folders = [*_folders(self._visible(parent(path)), imp.module), vendored]
        return [f"{folder}/" for folder in folders if self.files.is_folder(folder)][:1]

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        # A path without a host is in the standard library, or in a module that go.mod names.
        others = self._all_modules if "." in imp.module.partition("/")[0] else []
        folders = _folders([*self._visible(parent(path)), *others], imp.module)
        return [f"{folder}/" for folder in folders[:1]]

    def _module_in(self, folder: str) -> list[_Module]:
        return [(name, folder) for name in _MODULE.findall(self._text(join(folder, "go.mod")))[:1]]

    def _find_visible(self, folder: str) -> list[_Module]:
        """The modules around a folder, and those that their go.mod or go.work points to."""
        modules: list[_Module] = []
        for up in upwards(folder):
            modules += self._module_in(up)
            workspace = self._text(join(up, "go.work"))
            for used in _USE.findall(workspace):
                modules += self._module_in(join(up, used))
            replaced = _REPLACE.findall(f"{self._text(join(up, 'go.mod'))}\n{workspace}")
            modules += ((name, join(up, target)) for name, target in replaced)
        return modules

    @cached_property
    def _all_modules(self) -> list[_Module]:
        paths = (path for path in self.files.named("go.mod") if "/testdata/" not in f"/{path}")
        return [module for path in paths for module in self._module_in(parent(path))]


def _folders(modules: Iterable[_Module], package: str) -> list[str]:
    """The folder of a package in each module that it could be in, the most specific one first."""
    rests = (
        (root, below(package, name)) for name, root in sorted(modules, key=lambda m: -len(m[0]))
    )
    return [join(root, rest) for root, rest in rests if rest is not None]
