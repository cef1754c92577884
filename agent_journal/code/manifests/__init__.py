"""The dependencies that a manifest declares, and what could not be seen. Nothing is run.

This file knows which files are manifests, the reader of each, and how its ecosystem compares
names. All but `read` go by the path, and load no reader.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from agent_journal.code.data.documents import fold
from agent_journal.code.manifests.reading import Dependency, File, Files, Manifest, Reading

# Manifests that have no reader, by their whole file names in lower case.
_UNREAD = (
    r"setup\.py|(environment|conda)[\w.-]*\.ya?ml|pixi\.toml|hatch\.toml|tox\.(ini|toml)"
    r"|deno\.jsonc?|import_map\.json|bower\.json|package\.(json5|yaml)|elm\.json"
    r"|mix\.exs|rebar\.config|gleam\.toml|pubspec\.yaml|shard\.yml|cpanfile|.+\.(rockspec|nimble)"
    r"|package(@swift-.+)?\.swift|podfile|cartfile|.+\.podspec"
    r"|.+\.sbt|build\.(sc|mill)|project\.clj|deps\.edn|ivy\.xml|.+\.(cabal|opam)|dune-project"
    r"|(build|module|workspace)\.bazel|conanfile\.(txt|py)|vcpkg\.json|build\.zig\.zon"
    r"|paket\.(dependencies|references)|.+\.nuspec|gopkg\.toml|glide\.yaml"
    r"|(dependencies|deps|libraries|build)\.scala|makefile\.pl"
    r"|appraisals|berksfile|.+\.vcxproj|pom\.(ya?ml|kts)|extensions\.xml|pyproject\.toml\.in"
    r"|noxfile\.py|(meta|chart|requirements)\.ya?ml|cmakelists\.txt|meson\.build"
    r"|(flake|shell|default|devenv)\.nix|(\w+[._-])?deps([._-]\w+)?\.txt"
    r"|(versions|providers)\.tf|importmap\.rb|project\.pbxproj|gemfile[._-](?!.*lock).+"
)
_SETUP_LISTS = rb"(?<!python)_requires?\b|\brequires\s*=|\*\*"
_FOR_TOOLS = (
    r"(^|/)(tox\.\w+|noxfile\.py|hatch\.toml|appraisals|extensions\.xml|(flake|shell|devenv)\.nix"
    r"|environment[^/]*(dev|test|doc)[^/]*|[^/]*(dev|test|doc)[^/]*\.txt)$"
)
_UNREAD_CASED = ("BUILD", "BUCK", "WORKSPACE", "DESCRIPTION", "Project.toml")
# An include can have any name, so these are the files that are not one: source code, pages,
# images and other tools' settings. But a build may read some of those that are named for it.
_NO_SECOND_FILE = (
    r"\.(pyi?|[cm]?[jt]sx?|go|rs|java|kt|cs|php|swift|scala|dart|exs?|[ch](pp)?|cc|vue|svelte|s?css"
    r"|html|mdx?|rst|png|jpe?g|svg|gif|snap|ya?ml|lock|sum|sh|sql|editorconfig|gitignore)$"
    r"|(^|/)(app|lib|spec|test|db)/.*\.rb$|^\.journal/"
)
_BUILD_CODE = (
    r"(build|gradle|convention|plugin).*\.(kt|java)$|(requi|dep(s|end)|hatch_build)[^/]*\.py$"
    r"|(pnpm-workspace\.yaml|\.yarnrc\.yml)$"
)


def is_manifest(path: str) -> bool:
    return _format(path) is not None


def lists_packages(path: str) -> bool:
    """Whether a file declares dependencies, even in a format that has no reader."""
    name = path.rpartition("/")[2]
    return bool(_format(path) or name in _UNREAD_CASED or re.fullmatch(_UNREAD, name.lower()))


def may_affect_manifests(path: str) -> bool:
    """Whether an edit here may alter what some manifest declares."""
    name = path.lower()
    is_plain_source = re.search(_NO_SECOND_FILE, name) and not re.search(_BUILD_CODE, name)
    return not is_plain_source or lists_packages(path)


def read(path: str, content: bytes, files: Files | None = None) -> Manifest:
    """A manifest's dependencies, in the order of their lines, and its gaps.

    Second files are followed in `files`; without it, each of those is a gap.
    """
    found, reading = _format(path), Reading(files)
    file = reading.opened[path] = File(path, content, reading)
    if found is None:
        # Many a setup.py only calls `setup()`, for the sake of old tools.
        is_stub = path.endswith("setup.py") and not re.search(_SETUP_LISTS, file.source.text)
        if lists_packages(path) and not is_stub:
            file.note_unread(runtime=not re.search(_FOR_TOOLS, path.lower()))
        return Manifest([], reading.gaps)
    module, _, function = found.reader.partition(".")
    reader = getattr(import_module(f"{__package__}.{module}"), function)
    declared: dict[Dependency, None] = {}
    with file.parsing():
        for dependency in reader(file):
            declared[dependency] = None
    return Manifest(sorted(declared, key=lambda each: each.line), list(dict.fromkeys(reading.gaps)))


def declares(path: str, pattern: str, dependency: Dependency) -> bool:
    """As `matches`, but a Gradle library also answers to its alias, such as `libs.okhttp`."""
    by_alias = dependency.text.startswith("libs.") and ":" not in pattern
    return matches(path, pattern, dependency.name) or (
        by_alias and matches(path, pattern, dependency.text)
    )


def matches(path: str, pattern: str, name: str) -> bool:
    """Whether a pattern names a dependency of this manifest. `*` stands for any text."""
    found = _format(path)
    return found is not None and found.matches(pattern, name)


def _wildcard(pattern: str, name: str) -> bool:
    """`*` stands for any text, and no other character is special."""
    return fnmatchcase(name, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def _folded(pattern: str, name: str) -> bool:
    """For Python and Cargo, where neither case nor the kind of separator counts."""
    return _wildcard(fold(pattern), fold(name))


def _npm(pattern: str, name: str) -> bool:
    """A scope, such as `@babel`, covers its packages."""
    return _covers(pattern, name) if pattern.startswith("@") else _wildcard(pattern, name)


def _composer(pattern: str, name: str) -> bool:
    """A vendor covers its packages."""
    return _covers(pattern.lower(), name.lower())


def _nuget(pattern: str, name: str) -> bool:
    return _wildcard(pattern.lower(), name.lower())


def _go(pattern: str, name: str) -> bool:
    """A path covers what is below it, and so its major versions: `/v2`, or `.v2` at gopkg.in."""
    return _covers(pattern, name) or (
        name.startswith("gopkg.in/") and _covers(pattern, re.sub(r"\.v[0-9]+", "", name, count=1))
    )


def _maven(pattern: str, name: str) -> bool:
    """`group:artifact`, or either of the two. A group covers the groups below it."""
    group = name.partition(":")[0]
    # A group may end in the library's name and its major version: com.squareup.okhttp3.
    library = re.findall(r"\.([a-z]{3,})[0-9]+$", group)
    return any(_wildcard(pattern, each) for each in (name, *name.split(":"), *library)) or (
        "." in pattern and ":" not in pattern and _wildcard(f"{pattern}.*", group)
    )


def _gradle(pattern: str, name: str) -> bool:
    """As Maven. Where the catalog behind `libs.okhttp` was not found, the alias has to do."""
    alias = fold(name).removeprefix("libs-") if name.startswith("libs.") else ""
    group, _, artifact = fold(pattern).rpartition(":")
    if alias and not group:
        return _wildcard(artifact, alias) or _wildcard(pattern, name)
    if alias and alias.endswith(artifact) and artifact:
        # `libs.androidx.core.ktx` is androidx.core:core-ktx; `libs.retrofit.gson` is not Gson.
        return set(alias.removesuffix(artifact).split("-")) <= {"", *group.split("-")}
    return _maven(pattern, name)


def _covers(pattern: str, name: str) -> bool:
    return _wildcard(pattern, name) or _wildcard(f"{pattern.removesuffix('/')}/*", name)


class _Format(NamedTuple):
    reader: str  # `module.function` in this package: takes a File, gives Declarations
    matches: Callable[[str, str], bool]
    names: str  # endings from a dot on, and whole file names, in lower case


_REQUIREMENTS = _Format("python.read_requirements", _folded, "")
_FORMATS = (
    _Format("python.read_pyproject", _folded, "pyproject.toml"),
    _Format("python.read_pipfile", _folded, "pipfile"),
    _Format("python.read_setup_cfg", _folded, "setup.cfg"),
    _Format("node.read_package", _npm, "package.json"),
    _Format("cargo.read", _folded, "cargo.toml"),
    _Format("go.read", _go, "go.mod"),
    _Format("maven.read", _maven, "pom.xml"),
    _Format("gradle.read", _gradle, ".gradle .gradle.kts"),
    _Format("gradle.read_catalog", _maven, ".versions.toml"),
    _Format("ruby.read", _wildcard, "gemfile gems.rb .gemfile .gemspec"),
    _Format("node.read_composer", _composer, "composer.json"),
    _Format("dotnet.read", _nuget, ".csproj .fsproj .vbproj .props .targets packages.config"),
)
_BY_NAME = {name: each for each in _FORMATS for name in each.names.split()}
_ENDINGS = tuple(name for name in _BY_NAME if name.startswith("."))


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
    nearest_folders = set(folder.split("/")[-2:])
    is_named_so = re.search(r"requirement|(?<![a-z])reqs(?![a-z])", stem) is not None
    return is_named_so or bool(nearest_folders & {"requirements", "requirements.d"})
