"""Rust's modules: a crate's root file, and then a file or a folder for each module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from agent_journal.code.imports.files import Files, basename, below, join, parent, upwards
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.layouts.configuration import section, string, toml_table
from agent_journal.code.imports.model import Import

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
# Each file directly in one of these folders of a package is a crate of its own.
_TARGET_FOLDERS = ("src/bin", "tests", "examples", "benches")
_BUILT_IN = ("std", "core", "alloc", "proc_macro", "test")


class _Place(NamedTuple):
    """Where a file stands in its crate."""

    package: str | None  # the folder of its Cargo.toml
    root: str  # the crate's root file
    module: list[str]


class _Dependency(NamedTuple):
    package: str  # its real name, if Cargo.toml renames it
    folder: str | None  # None for one from a registry


class RustLayout(Layout):
    file_belongs_to_folder = True

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._manifest = cache(lambda folder: toml_table(files.text(join(folder, "Cargo.toml"))))
        self._place = cache(self._find_place)
        self._dependencies = cache(self._find_dependencies)

    def spell(self, name: str) -> str:
        # A NAME with a slash is a path. Cargo's `serde-json` is the crate `serde_json`.
        return name.removeprefix("::").replace("/", "\0").replace("::", "/").replace("-", "_")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        place = self._place(path)
        crate, *rest = self._absolute(place, imp)
        crates = [crate]
        if place.package is not None:
            if crate == "crate" and parent(place.root) == parent(self._library(place.package)):
                crates.append(self._crate_name(place.package))
            elif dependency := self._dependencies(place.package).get(crate):
                crates.append(dependency.package)
        return ["/".join([name, *rest]) for name in dict.fromkeys(crates) if name]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        place = self._place(path)
        crate, *rest = self._absolute(place, imp)
        if crate == "crate":
            return self._descend(place.root, rest)
        if place.package is None:
            return []
        dependency = self._dependencies(place.package).get(crate)
        folder = dependency.folder if dependency else None
        folder = place.package if crate == self._crate_name(place.package) else folder
        return [] if folder is None else self._descend(self._library(folder), rest)

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        place = self._place(path)
        crate, *rest = self._absolute(place, imp)
        declared = place.package is not None and crate in self._dependencies(place.package)
        if declared or crate in _BUILT_IN or not crate[:1].islower() or crate not in self._crates:
            return []
        return self._descend(self._library(self._crates[crate]), rest)

    def _absolute(self, place: _Place, imp: Import) -> list[str]:
        """The parts of an import's path, with `crate` in the place of `self` and `super`."""
        parts = imp.module.split("::")
        if parts[0] not in ("self", "super"):
            return parts
        module = [*place.module, *filter(None, imp.scope.split("::"))]
        for part in parts:
            if part == "super":
                del module[-1:]
            elif part != "self":
                module.append(part)
        return ["crate", *module]

    def _descend(self, root: str, parts: Sequence[str]) -> list[str]:
        """The file of the innermost module in a path. The remaining parts are items in it."""
        file, folder = root, parent(root)
        for part in parts:
            folder = join(folder, part)
            if found := self.files.first_file([f"{folder}.rs", f"{folder}/mod.rs"]):
                file = found[0]
            elif self.files.is_folder(folder):
                file = folder
            else:
                break
        return [file]

    def _find_place(self, path: str) -> _Place:
        package = self.files.nearest(parent(path), "Cargo.toml")
        root = self._crate_root(path, package)
        inner = "" if path == root else (below(path, parent(root)) or "").removesuffix(".rs")
        parts = inner.split("/") if inner else []
        return _Place(package, root, parts[:-1] if parts[-1:] == ["mod"] else parts)

    def _crate_root(self, path: str, package: str | None) -> str:
        targets = [join(package or "", name) for name in _TARGET_FOLDERS]
        if basename(path) in ("lib.rs", "main.rs") or path == join(package or "", "build.rs"):
            return path
        if parent(path) in targets:
            return path
        library = self._library(package or "")
        for up in upwards(parent(path)):
            if found := self.files.first_file([join(up, "lib.rs"), join(up, "main.rs")]):
                return found[0]
            if up == parent(library):
                return library
            if up in targets or up == package or basename(up) == "src":
                return join(up, "lib.rs")
        return "lib.rs"

    def _library(self, package: str) -> str:
        return join(
            package, string(section(self._manifest(package), "lib").get("path")) or "src/lib.rs"
        )

    def _crate_name(self, package: str) -> str:
        manifest = self._manifest(package)
        name = section(manifest, "lib").get("name") or section(manifest, "package").get("name")
        return string(name).replace("-", "_")

    def _find_dependencies(self, package: str) -> Mapping[str, _Dependency]:
        manifest = self._manifest(package)
        workspace = next(
            (up for up in upwards(package) if "workspace" in self._manifest(up)), package
        )
        shared = section(self._manifest(workspace), "workspace", "dependencies")
        patched = section(self._manifest(workspace), "patch", "crates-io")
        found = {}
        for owner in [manifest, *section(manifest, "target").values()]:
            for table in _DEPENDENCY_TABLES:
                for key, value in section(owner, table).items():
                    inherits = bool(section(value).get("workspace"))
                    base, spec = (
                        (workspace, section(shared, key)) if inherits else (package, section(value))
                    )
                    name = string(spec.get("package")) or key
                    if "path" not in spec:
                        base, spec = workspace, section(patched, name)
                    folder = join(base, string(spec["path"])) if "path" in spec else None
                    dependency = _Dependency(name.replace("-", "_"), folder)
                    found[key.replace("-", "_")] = dependency
                    if folder is not None:
                        found.setdefault(self._crate_name(folder), dependency)
        return found

    @cached_property
    def _crates(self) -> dict[str, str]:
        folders = map(parent, self.files.named("Cargo.toml"))
        return {self._crate_name(folder): folder for folder in folders}
