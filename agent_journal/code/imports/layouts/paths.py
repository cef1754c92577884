"""Languages whose imports are paths of files: C and C++, Ruby, Bash, and PHP's `require`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from agent_journal.code.imports.files import basename, join, parent, upwards
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.model import Import


class IncludeLayout(Layout):
    """The build decides where headers are looked for, so the usual places are tried."""

    _ROOTS = ("", "include", "src")

    def spell(self, name: str) -> str:
        return name.strip("<>")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        header = imp.module[1:-1]
        beside = self._beside(path, imp)
        written = [] if header.startswith("../") else [join(header)]
        return [*written, *_after_folders(beside, self._ROOTS)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        header = imp.module[1:-1]
        # `<time.h>` is not the `time.h` beside the file, unless that is in an `include` folder.
        is_library = imp.module.startswith("<") and "/" not in header
        roots = ("include",) if is_library else self._ROOTS
        searched = under_roots(parent(path), roots, header)
        return self._beside(path, imp) or self.files.first_file(searched)

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        header = imp.module[1:-1]
        ending = f"/include/{header}" if imp.module.startswith("<") else f"/{header}"
        found = [file for file in self.files.named(basename(header)) if file.endswith(ending)]
        return closest(path, found)

    def _beside(self, path: str, imp: Import) -> list[str]:
        header = imp.module[1:-1]
        file = join(parent(path), header)
        exists = imp.module.startswith('"') and self.files.is_file(file)
        return [file] if exists or header.startswith("../") else []


class CppModuleLayout(Layout):
    """The name of a C++20 module says nothing about its file."""

    def spell(self, name: str) -> str:
        return name.replace("/", "\0").replace(".", "/")


class RubyLayout(Layout):
    file_belongs_to_folder = True
    _ROOTS = ("lib", "app", "src", "test", "spec")

    def spell(self, name: str) -> str:
        return name.removesuffix(".rb")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if not imp.module.startswith("."):
            return [self.spell(imp.module)]
        return [*_after_folders([self.spell(join(parent(path), imp.module))], ("lib", "src"))]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        file = _ruby_file(imp)
        if imp.module.startswith("."):
            # `require "./x"` starts from the working folder, which is mostly the root.
            places = [join(parent(path), file), join(file)]
            found = (
                self.files.first_file(places[: 1 if "relative" in imp.text else 2]) or places[:1]
            )
        else:
            found = self.files.first_file([*under_roots(parent(path), self._ROOTS, file), file])
        return found

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        file = _ruby_file(imp)
        named = self.files.named(basename(file))
        return closest(path, [each for each in named if each.endswith(f"/lib/{file}")])


class ScriptLayout(Layout):
    """A path that may start with a variable, whose value is taken to be a folder above the file."""

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [imp.module, _literal_end(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        file = _literal_end(imp.module)
        if not file or imp.module.startswith(("/", "~", "$HOME/")):
            return []
        places = [join(up, file) for up in upwards(parent(path))]
        is_relative = re.match(r"\.\.?/|.*(?:dirname|BASH_SOURCE)", imp.module)
        return self.files.first_file(places) or (places[:1] if is_relative else [])

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        file = _literal_end(imp.module)
        if imp.module.startswith(("/", "~", "$HOME/")):
            return []
        named = self.files.named(basename(file))
        return closest(path, [each for each in named if each.endswith(f"/{file}")])


def _ruby_file(imp: Import) -> str:
    return imp.module if imp.module.endswith((".rb", ".rake")) else f"{imp.module}.rb"


def _literal_end(path: str) -> str:
    """What follows the last expansion in a path: `lib/a.sh` in `$(dirname $0)/lib/a.sh`."""
    last = max(map(path.rfind, "$)}`"))
    return path if last < 0 else path[last:].partition("/")[2]


def under_roots(folder: str, roots: Iterable[str], file: str) -> Iterator[str]:
    return (join(up, root, file) for up in upwards(folder) for root in roots)


def _after_folders(paths: Iterable[str], folders: Sequence[str]) -> Iterator[str]:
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
