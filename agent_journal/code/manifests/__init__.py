"""The dependencies that a manifest declares, and what could not be seen. Nothing is run.

This file goes by paths alone, so that a hook can ask it cheaply. `reading.read` reads a manifest.
"""

from __future__ import annotations

import re
from functools import lru_cache

# Each reader, as `module.function` in this package, with the files that it reads: whole names, and
# endings from a dot on, in lower case.
_FILES = {
    "python.read_pyproject": "pyproject.toml",
    "python.read_pipfile": "pipfile",
    "python.read_setup_cfg": "setup.cfg",
    "lists.read_npm": "package.json",
    "lists.read_composer": "composer.json",
    "lists.read_cargo": "cargo.toml",
    "lists.read_go": "go.mod",
    "maven.read": "pom.xml",
    "gradle.read": ".gradle .gradle.kts",
    "gradle.read_catalog": ".versions.toml",
    "ruby.read": "gemfile gems.rb .gemfile .gemspec",
    "dotnet.read": ".csproj .fsproj .vbproj .props .targets packages.config",
}
_READERS = {name: reader for reader, names in _FILES.items() for name in names.split()}
_ENDINGS = tuple(name for name in _READERS if name.startswith("."))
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
    return bool(reader_of(path))


def lists_packages(path: str) -> bool:
    """Whether a file declares dependencies, even in a format that has no reader."""
    name = path.rpartition("/")[2]
    return bool(reader_of(path) or name in _UNREAD_CASED or re.fullmatch(_UNREAD, name.lower()))


def may_affect_manifests(path: str) -> bool:
    """Whether an edit here may alter what some manifest declares."""
    name = path.lower()
    is_plain_source = re.search(_NO_SECOND_FILE, name) and not re.search(_BUILD_CODE, name)
    return not is_plain_source or lists_packages(path)


@lru_cache(maxsize=64)
def reader_of(path: str) -> str:
    """Empty for a file that is no manifest, or that has no reader."""
    folder, _, name = path.lower().rpartition("/")
    if name.endswith((".txt", ".in", ".pip")):
        return "python.read_requirements" if _is_requirements_file(folder, name) else ""
    return _READERS.get(next(filter(name.endswith, _ENDINGS), name), "")


def _is_requirements_file(folder: str, name: str) -> bool:
    stem = name.rpartition(".")[0]
    if re.search(r"constraint|^(readme|license|cmakelists)$|\.(html|md|rst|py|sh|cmake)$", stem):
        return False
    nearest_folders = set(folder.split("/")[-2:])
    is_named_so = re.search(r"requirement|(?<![a-z])reqs(?![a-z])", stem) is not None
    return is_named_so or bool(nearest_folders & {"requirements", "requirements.d"})
