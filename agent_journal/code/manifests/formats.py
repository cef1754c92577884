"""Which files are manifests, and the reader and the comparison of names that each gets."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from agent_journal.code.manifests import names
from agent_journal.code.manifests.dependencies import Dependency, MalformedManifest, Manifest
from agent_journal.code.source import SourceText


class _Format(NamedTuple):
    reader: str  # `module.function` in this package: takes a path and a text, gives Declarations
    matches: Callable[[str, str], bool]
    names: str  # endings from a dot on, and whole file names, in lower case


_REQUIREMENTS = _Format("requirements.read", names.folded, "")
_FORMATS = (
    _Format("python.read_pyproject", names.folded, "pyproject.toml"),
    _Format("python.read_pipfile", names.folded, "pipfile"),
    _Format("setup_cfg.read", names.folded, "setup.cfg"),
    _Format("npm.read", names.npm, "package.json"),
    _Format("cargo.read", names.folded, "cargo.toml"),
    _Format("go.read", names.go, "go.mod"),
    _Format("maven.read", names.maven, "pom.xml"),
    _Format("gradle.read", names.gradle, ".gradle .gradle.kts"),
    _Format("gradle_catalog.read", names.maven, ".versions.toml"),
    _Format("ruby.read", names.wildcard, "gemfile gems.rb .gemfile .gemspec"),
    _Format("composer.read", names.composer, "composer.json"),
    _Format(
        "dotnet.read",
        names.nuget,
        ".csproj .fsproj .vbproj packages.config directory.build.props directory.build.targets"
        " directory.packages.props",
    ),
)
_BY_NAME = {name: each for each in _FORMATS for name in each.names.split()}
_ENDINGS = tuple(name for name in _BY_NAME if name.startswith("."))


def is_manifest(path: str) -> bool:
    return _format(path) is not None


def read(path: str, content: bytes) -> Manifest:
    """A manifest's dependencies, in the order of their lines. Any other file has none."""
    found = _format(path)
    if found is None:
        return Manifest([], unreadable=False)
    source = SourceText(content)
    if b"\0" in source.text:
        return Manifest([], unreadable=True)
    module, _, function = found.reader.partition(".")
    reader = getattr(import_module(f"{__package__}.{module}"), function)
    declared: list[Dependency | None] = []
    try:
        for dependency in reader(path, source):
            declared.append(dependency)
    except MalformedManifest:
        declared.append(None)
    dependencies = sorted(dict.fromkeys(filter(None, declared)), key=lambda each: each.line)
    return Manifest(dependencies, unreadable=None in declared)


def matches(path: str, pattern: str, name: str) -> bool:
    """Whether a pattern names a dependency of this manifest. `*` stands for any text."""
    found = _format(path)
    return found is not None and found.matches(pattern, name)


@lru_cache(maxsize=64)
def _format(path: str) -> _Format | None:
    folder, _, name = path.lower().rpartition("/")
    if name.endswith((".txt", ".in", ".pip")):
        return _REQUIREMENTS if _is_requirements_file(folder, name) else None
    if name.endswith(_ENDINGS):
        name = next(filter(name.endswith, _ENDINGS))
    return _BY_NAME.get(name)


def _is_requirements_file(folder: str, name: str) -> bool:
    stem = name.rpartition(".")[0]
    if re.search(r"constraint|^(readme|license|cmakelists)$|\.(html|md|rst|py|sh|cmake)$", stem):
        return False
    nearest_folders = folder.split("/")[-2:]
    return "requirements" in stem or not {"requirements", "requirements.d"}.isdisjoint(
        nearest_folders
    )
