"""Languages with one plain convention each: Swift, Dart, Lua, Elixir, Terraform and CSS."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property

from agent_journal.code.imports.files import Files, basename, below, join, parent, upwards
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.layouts.paths import closest, under_roots
from agent_journal.code.imports.model import Import

_SCHEME = re.compile(r"[a-z][\w+.-]*:|//")


class _DottedLayout(Layout):
    def spell(self, name: str) -> str:
        # A NAME with a slash is a path.
        return name.replace("/", "\0").replace(".", "/")

    def _ending_with(self, path: str, ending: str) -> list[str]:
        named = self.files.named(basename(ending))
        return closest(path, [each for each in named if each.endswith(ending)])


class SwiftLayout(_DottedLayout):
    """A module is a folder of its name, which a package keeps in `Sources`."""

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        module = imp.module.partition(".")[0]
        folders = under_roots(parent(path), ("Sources", "Source", "src", "Tests"), module)
        return next(([f"{each}/"] for each in folders if self.files.is_folder(each)), [])

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        return closest(path, self._modules.get(imp.module.partition(".")[0], []))

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules: dict[str, list[str]] = {}
        found = (re.match(r"(?:.*/)?Sources/([^/]+)/", each) for each in self.files.everything)
        for folder, name in sorted({(match[0], match[1]) for match in found if match}):
            modules.setdefault(name, []).append(folder)
        return modules


class DartLayout(Layout):
    """`package:a/b.dart` is `lib/b.dart` beside the pubspec.yaml that has the name `a`."""

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._name = cache(self._read_name)

    def spell(self, name: str) -> str:
        return name.removeprefix("package:").removesuffix(".dart")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if _SCHEME.match(imp.module):
            return [self.spell(imp.module)]
        file, root = join(parent(path), imp.module), self._root(path)
        inside = None if root is None else below(file, join(root, "lib"))
        return [self.spell(f"{self._name(root)}/{inside}")] if inside else []

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if not _SCHEME.match(imp.module):
            return [join(parent(path), imp.module)]
        root = self._root(path)
        return [] if root is None else self._in_packages([root], imp)

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        roots = [parent(each) for each in self.files.named("pubspec.yaml")]
        return closest(path, self._in_packages(roots, imp))

    def _root(self, path: str) -> str | None:
        return self.files.nearest(parent(path), "pubspec.yaml")

    def _in_packages(self, roots: Sequence[str], imp: Import) -> list[str]:
        package, _, file = imp.module.partition("/")
        return [
            join(each, "lib", file) for each in roots if f"package:{self._name(each)}" == package
        ]

    def _read_name(self, root: str) -> str:
        name = re.search(
            r"""(?m)^name:\s*["']?(\w+)""", self.files.text(join(root, "pubspec.yaml"))
        )
        return name[1] if name else ""


class LuaLayout(_DottedLayout):
    file_belongs_to_folder = True

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [imp.module.replace(".", "/")]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        roots = ("", "lua", "src", "lib")
        return self.files.first_file(
            place for file in self._files(imp) for place in under_roots(parent(path), roots, file)
        )

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        endings = (f"/{root}/{file}" for root in ("lua", "src", "lib") for file in self._files(imp))
        return next(filter(None, (self._ending_with(path, each) for each in endings)), [])

    @staticmethod
    def _files(imp: Import) -> list[str]:
        stem = imp.module.replace(".", "/")
        return [f"{stem}.lua", f"{stem}/init.lua"]


class ElixirLayout(_DottedLayout):
    """`MyApp.UserView` is in `lib/my_app/user_view.ex`, perhaps with folders between."""

    file_belongs_to_folder = True

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        file = f"{_snake_case(imp.module)}.ex"
        return self.files.first_file(under_roots(parent(path), ("lib", "test/support"), file))

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        # A module may be nested in the file of the one whose name starts its own.
        for stem in filter(None, upwards(_snake_case(imp.module))):
            named = self.files.named(f"{basename(stem)}.ex")
            top = f"/lib/{parent(stem) or stem}/"
            found = self._ending_with(path, f"/lib/{stem}.ex") or self.files.first_file(
                [f"lib/{stem}.ex"]
            )
            if found := found or closest(path, [each for each in named if top in f"/{each}"]):
                return found
        return []


class TerraformLayout(Layout):
    """A module's source is a folder, a registry's address or a URL."""

    def spell(self, name: str) -> str:
        name = re.sub(r"^(?:\w+::)?(?:[a-z+]+://)?(?:git@)?", "", name.partition("?")[0])
        return re.sub(r"\.git(?=/|$)", "", name).replace("//", "/").replace(":", "/")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [] if imp.module.startswith(".") else [self.spell(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return [f"{join(parent(path), imp.module)}/"] if imp.module.startswith(".") else []


class StyleSheetLayout(Layout):
    """A bare name is a file beside the sheet if there is one, and otherwise a package."""

    def spell(self, name: str) -> str:
        return re.sub(r"^~|^(?:https?:)?//", "", name.partition("?")[0]).removesuffix(".css")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [] if imp.module.startswith(".") else [self.spell(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if _SCHEME.match(imp.module):
            return []
        file = join(parent(path), imp.module.partition("?")[0])
        missing = [file] if imp.module.startswith(".") else []
        return self.files.first_file([file, f"{file}.css"]) or missing


def _snake_case(module: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", module)
    return words.lower().replace(".", "/")
