"""The packages of a repository, as package.json and the workspace's settings describe them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from agent_journal.code.imports.files import Files, below, join, parent, upwards
from agent_journal.code.imports.layouts.configuration import json_object, section, string, strings
from agent_journal.code.imports.patterns import covering

_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ENTRY_FIELDS = ("source", "types", "typings", "module", "main")
_BUILD_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm|cjs|es|types)/)?")


class Packages:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._manifest = cache(lambda folder: json_object(files.text(join(folder, "package.json"))))
        self._workspace = cache(self._find_workspace)
        self._members = cache(self._find_members)
        self.around = cache(lambda folder: files.nearest(folder, "package.json"))

    def name(self, package: str | None) -> str:
        return "" if package is None else string(self._manifest(package).get("name"))

    def linked(self, path: str, specifier: str) -> list[str]:
        """Where a specifier may lead, as far as the file's own package.json tells."""
        package = self.around(parent(path))
        if package is None:
            return []
        if specifier.startswith("#"):
            targets = _mapped(section(self._manifest(package), "imports"), specifier)
            return [*_with_sources(package, targets)]
        name, subpath = split(specifier)
        if name == self.name(package) and "exports" in self._manifest(package):
            return self._entries(package, subpath)
        protocol, _, place = self._version(package, name).partition(":")
        is_local = protocol in ("file", "link", "portal")
        return self._entries(join(package, place), subpath) if is_local else []

    def in_workspace(self, path: str, specifier: str) -> list[str]:
        """Where a specifier may lead in another package. This may list the repository."""
        name, subpath = split(specifier)
        root, globs = self._workspace(parent(path))
        version = self._version(self.around(parent(path)) or "", name)
        if not globs and re.match(r"[\d^~<>=]", version):
            return []
        package = self._members(root, globs).get(name)
        return [] if package is None else self._entries(package, subpath)

    def _version(self, package: str, name: str) -> str:
        versions = (
            section(self._manifest(package), table).get(name) for table in _DEPENDENCY_TABLES
        )
        return string(next(filter(None, versions), ""))

    def _entries(self, package: str, subpath: str) -> list[str]:
        """The paths to try for a part of a package. The last one stands in if none exists."""
        manifest = self._manifest(package)
        exports = manifest.get("exports")
        by_subpath = any(key.startswith(".") for key in section(exports))
        key = f"./{subpath}" if subpath else "."
        targets = _mapped(section(exports) if by_subpath else {".": exports}, key)
        if not subpath:
            targets += filter(None, (string(manifest.get(field)) for field in _ENTRY_FIELDS))
        plain = join(package, subpath)
        return [*_with_sources(package, targets), plain, join(package, "src", subpath), plain]

    def _find_workspace(self, folder: str) -> tuple[str, tuple[str, ...]]:
        """The root of the workspace around a folder, and the globs for its packages."""
        for up in upwards(folder):
            declared = self._manifest(up).get("workspaces")
            globs = strings(section(declared).get("packages", declared))
            pnpm = re.sub(r"#.*", "", self._files.text(join(up, "pnpm-workspace.yaml")))
            if block := re.search(r"(?m)^packages:(.*(?:\n(?![a-z]).*)*+)", pnpm):
                globs += re.findall(r"[!\w.*@][^\s'\",\]]*", block[1])
            if globs:
                return up, tuple(globs)
        return "", ()

    def _find_members(self, root: str, globs: tuple[str, ...]) -> dict[str, str]:
        """The folder of each package in a workspace; without globs, of each in the repository."""
        included = [covering(join(root, glob)) for glob in globs if not glob.startswith("!")]
        excluded = [covering(join(root, glob[1:])) for glob in globs if glob.startswith("!")]
        members: dict[str, str] = {}
        for folder in sorted(map(parent, self._files.named("package.json")), key=len):
            is_member = not globs or any(test(folder) for test in included)
            is_member = is_member and not any(test(folder) for test in excluded)
            if is_member and "node_modules" not in folder and below(folder, root) is not None:
                members.setdefault(self.name(folder), folder)
        members.pop("", None)
        return members


def split(specifier: str) -> tuple[str, str]:
    """A package's name, and the path in it."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def best_match(keys: Iterable[str], specifier: str) -> tuple[str, str]:
    """The key that is the specifier, or else has the longest text before a `*` that fits.

    The second result is what that `*` stands for. Both are empty if no key fits.
    """
    best, star, longest = "", "", -1
    for key in keys:
        before, has_star, after = key.partition("*")
        if key == specifier:
            return key, ""
        fits = (
            has_star and specifier.startswith(before) and specifier[len(before) :].endswith(after)
        )
        if fits and len(before) > longest:
            best, longest = key, len(before)
            star = specifier[len(before) : len(specifier) - len(after)]
    return best, star


def _mapped(table: Mapping[str, object], specifier: str) -> list[str]:
    """The targets that `exports` or `imports` has for a specifier, under any condition."""
    key, star = best_match(table, specifier)
    targets, pending = [], [table.get(key)]
    while pending:
        value = pending.pop()
        if isinstance(value, str) and value.startswith("./"):
            targets.append(value.replace("*", star))
        pending += reversed(value if isinstance(value, list) else [*section(value).values()])
    return targets


def _with_sources(package: str, targets: list[str]) -> Iterator[str]:
    """Built files are seldom tracked, so `dist/a.js` is also tried as `src/a`."""
    yield from (join(package, target) for target in targets)
    for target in targets:
        if _BUILD_FOLDER.match(target):
            stem = re.sub(r"(?:\.d)?\.[cm]?[jt]s$", "", _BUILD_FOLDER.sub("src/", target))
            yield join(package, stem)
