"""JavaScript's and TypeScript's specifiers, resolved as the TypeScript compiler would."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from agent_journal.code.data import section, string, strings
from agent_journal.code.gaps import Gap
from agent_journal.code.layouts import (
    ALIAS_STARTS,
    URL_SCHEME,
    Files,
    Layout,
    below,
    cached_method,
    join,
    parent,
    upwards,
)
from agent_journal.code.syntax.import_reading import Import
from agent_journal.model.globs import covering

_EXTENSIONS = ".ts .tsx .d.ts .js .jsx .mjs .cjs .mts .cts .json .vue".split()  # noqa: SIM905
# In TypeScript a specifier names the file that the compiler will write.
_SOURCES_OF = {
    "js": (".ts", ".tsx", ".d.ts", ".js", ".jsx"),
    "jsx": (".tsx", ".ts", ".d.ts", ".jsx"),
    "mjs": (".mts", ".d.mts", ".mjs"),
    "cjs": (".cts", ".d.cts", ".cjs"),
}
_NODE_MODULES = frozenset(
    "assert async_hooks buffer child_process cluster console constants crypto "  # noqa: SIM905
    "dgram diagnostics_channel dns domain events fs http http2 https "
    "inspector module net os path perf_hooks process punycode querystring "
    "readline repl stream string_decoder sys timers tls trace_events tty url "
    "util v8 vm wasi worker_threads zlib".split()
)
_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")

_NUXT_FOLDERS = ("components", "composables", "utils", "stores", "app/compo*/**", "app/utils")
_BUNDLER_FILE = re.compile(
    r"(?:^|/)(?:[\w.-]*(?:\.conf(?:ig)?|webpack)[\w.-]*\.[cm]?[jt]s|\.babelrc)$"
)


class JavaScriptLayout(Layout):
    has_reexports = True
    configuration_files = ("package.json",)
    alias_files: tuple[str, ...] = ("deno.json", "deno.jsonc", "import_map.json", "importmap.json")
    alias_files += ("index.html", "public/index.html")
    alias_table = r'"(?:imports|scopes)"[^}]*'

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._packages = Packages(files)
        self._configs = TsConfigs(files, self._packages.in_workspace)

    def names(self, path: str, imp: Import) -> Sequence[str]:
        specifier = _specifier(imp)
        if _is_relative(specifier):
            return [*self._absolute_names(path, imp)]
        bare = specifier.removeprefix("node:")
        if bare.partition("/")[0] in _NODE_MODULES:
            return [bare, f"node:{bare}"]
        if package := self._packages.behind(path, specifier):
            return [specifier, package]
        # `lodash/fp.js` is `lodash/fp`, but the package `chart.js` is not `chart`.
        is_file = specifier.count("/") > specifier.startswith("@")
        return [specifier, _EXTENSION.sub("", specifier)] if is_file else [specifier]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        specifier = _specifier(imp)
        if _is_relative(specifier):
            stem = join(parent(path), specifier)
            is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            return self._file(join(stem, "index") if is_folder else stem) or self._first(
                [stem], stem
            )
        aliases = self._configs.of_folder(parent(path))
        mapped = aliases.expand(specifier)
        based = [] if aliases.base_url is None else [join(aliases.base_url, specifier)]
        linked = self._packages.linked(path, specifier)
        # A key of `*` alone also fits every package from outside.
        missing = mapped[:1] if "*" not in aliases.paths else []
        return self._first([*mapped, *based, *linked], *(linked[-1:] or missing))

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        specifier = _specifier(imp)
        if specifier.startswith((".", "/", "node:")) or specifier in _NODE_MODULES:
            return []
        stems = self._packages.in_workspace(path, specifier)
        if not stems and not self._packages.is_declared(path, specifier):
            return self._first(self._through_bundler(path, specifier))
        return self._first(stems, *stems[-1:])

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        """An alias stands for the first part, or for all of it."""
        specifier = _EXTENSION.sub("", _specifier(imp)).removesuffix("/index")
        is_known = _is_relative(specifier) or specifier.partition("/")[0] in _NODE_MODULES
        if is_known or URL_SCHEME.match(specifier) or self._packages.is_declared(path, specifier):
            return []
        whole = re.sub(r"\.(?:vue|svelte)$", "", specifier).lstrip("".join(ALIAS_STARTS))
        return [whole, whole.partition("/")[2]]

    def may_be_searched(self, folder: str, ending: str) -> bool:
        return True

    def configuration(self, folder: str) -> Iterable[str]:
        return [*super().configuration(folder), *self._configs.files_for(folder)]

    def other_names(self, path: str, imports: Sequence[Import]) -> Iterator[tuple[Gap, Import]]:
        urls = (imp for imp in imports if re.match(r"(?:\w+:)?//", imp.module))
        yield from ((Gap("it imports a URL", imp.module, imp.line), imp) for imp in urls)
        yield from super().other_names(path, imports)

    def in_sight(self, folder: str) -> tuple[str, ...]:
        configs = (join(up, f"nuxt.config.{end}") for up in upwards(folder) for end in ("ts", "js"))
        apps = map(parent, self.files.first_file(configs))
        return tuple(join(app, each) for app in apps for each in _NUXT_FOLDERS)

    def _through_bundler(self, path: str, specifier: str) -> Iterator[str]:
        """Where a bundler's alias may lead. Of its configuration, only literals are read."""
        package = self._packages.around(parent(path)) or ""
        first, _, rest = specifier.partition("/")
        if first == "$lib":  # SvelteKit's
            yield join(package, "src/lib", rest)
        if not first:
            yield join(package, rest)
        key = rf"""(?<![\w@$~#/-]){re.escape(first)}[/*$(.)]*["']?\s*(?::|,\s*replacement:)"""
        for config in self._bundler_files if first else ():
            is_around = below(path, parent(parent(config))) is not None
            values = re.findall(
                key + r"((?:[^,()}\n]|\([^\n]*?\))*)", self.files.text(config) * is_around
            )
            for literals in (re.findall(r"""["'`]([^"'`]*)["'`]""", each) for each in values):
                target = re.sub(r"<rootDir>|\$1|\$\{\w+\}", "", "/".join(literals)).strip("/")
                # The file may lie in a folder such as `build`, and name paths from above that.
                folders = (parent(config), parent(parent(config))) if literals else ()
                yield from (join(up, target, rest) for up in folders if below(path, up) is not None)

    @cached_property
    def _bundler_files(self) -> list[str]:
        """The innermost come first."""
        found = filter(_BUNDLER_FILE.search, self.files.everything)
        return sorted(found, key=lambda path: -path.count("/"))

    def _absolute_names(self, path: str, imp: Import) -> Iterator[str]:
        """What a relative import would be called through an alias, or as another package."""
        own = self._packages.around(parent(path))
        own_name = self._packages.name(own)
        for file in self.nearby(path, imp)[:1]:
            stem = _EXTENSION.sub("", file)
            for name in self._configs.of_folder(parent(path)).spellings(stem):
                if not own_name or below(name, own_name) is None:
                    yield name
            package = self._packages.around(parent(file))
            if package not in (own, None) and (name := self._packages.name(package)):
                yield f"{name}/{below(stem, package or '')}"

    def _first(self, stems: Iterable[str], *otherwise: str) -> list[str]:
        return next(filter(None, map(self._file, stems)), [*otherwise])

    @cached_method
    def _file(self, stem: str) -> list[str]:
        """The file that a path without its extension or `/index` means."""
        base, _, extension = stem.rpartition(".")
        own = (
            [base + each for each in _SOURCES_OF[extension]] if extension in _SOURCES_OF else [stem]
        )
        groups = [own, [stem + each for each in _EXTENSIONS]]
        if self.files.is_folder(stem):
            groups.append([join(stem, f"index{each}") for each in _EXTENSIONS])
        for candidates in groups:
            existing = filter(self.files.is_file, candidates)
            if first := next(existing, None):
                # A declaration file describes the JavaScript beside it, which is imported too.
                return [first, *existing][:2] if re.search(r"\.d\.[cm]?ts$", first) else [first]
        return []


def _specifier(imp: Import) -> str:
    """The specifier without what bundlers and Deno add: `loader!`, `?raw`, `npm:` and `@1.0`."""
    specifier = imp.module.rpartition("!")[2].partition("?")[0]
    return re.sub(r"^(?:npm|jsr):/?(@?[^@]+)(?:@[^/]*)?", r"\1", specifier)


def _is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


# The packages of a repository, as package.json and the workspace's settings describe them.


_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ENTRY_FIELDS = ("source", "types", "typings", "module", "main")
_BUILD_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm|cjs|es|types)/)?")


class Packages:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._manifest = cache(lambda folder: files.settings(join(folder, "package.json")))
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

    def is_declared(self, path: str, specifier: str) -> bool:
        """Whether a package.json around the file says that it comes from a registry."""
        versions = (self._version(up, split(specifier)[0]) for up in upwards(parent(path)))
        return any(each and not each.startswith("workspace:") for each in versions)

    def behind(self, path: str, specifier: str) -> str:
        """The package from outside that package.json gives this other name, if it does."""
        package, (name, subpath) = self.around(parent(path)) or "", split(specifier)
        mapped = string(section(self._manifest(package), "imports").get(specifier))
        renamed = re.match(r"npm:(@?[^@]+)", self._version(package, name))
        return f"{renamed[1]}/{subpath}".rstrip("/") if renamed else mapped * (mapped[:1] != ".")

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

    @cached_method
    def _workspace(self, folder: str) -> tuple[str, tuple[str, ...]]:
        """The root of the workspace around a folder, and the globs for its packages."""
        for up in upwards(folder):
            declared = self._manifest(up).get("workspaces")
            globs = strings(section(declared).get("packages", declared))
            globs += strings(self._files.settings(join(up, "pnpm-workspace.yaml")).get("packages"))
            if globs:
                return up, tuple(globs)
        return "", ()

    @cached_method
    def _members(self, root: str, globs: tuple[str, ...]) -> dict[str, str]:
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


# The `paths` and `baseUrl` of tsconfig.json and jsconfig.json.


_MAX_EXTENDED = 30


class Aliases(NamedTuple):
    """Both are given from the root of the repository."""

    paths: Mapping[str, list[str]]
    base_url: str | None

    def expand(self, specifier: str) -> list[str]:
        """The paths that `paths` gives for a specifier."""
        key, star = best_match(self.paths, specifier)
        return [join(target.replace("*", star, 1)) for target in self.paths.get(key, ())]

    def spellings(self, stem: str) -> Iterator[str]:
        """The specifiers that would lead to a path, which has no extension."""
        if self.base_url is not None and (rest := below(stem, self.base_url)):
            yield rest
        for key, targets in self.paths.items():
            for target in targets:
                before, star, after = target.partition("*")
                if star and stem.startswith(before):
                    yield key.replace("*", stem[len(before) :].removesuffix(after), 1)
                elif stem in (target, target.rpartition(".")[0], f"{target}/index"):
                    yield key


class TsConfigs:
    """`in_package` finds the file that a specifier names in a package of the workspace."""

    def __init__(self, files: Files, in_package: Callable[[str, str], list[str]]) -> None:
        self._files, self._in_package = files, in_package
        self._read = files.settings

    def files_for(self, folder: str) -> list[str]:
        return [each for config in self._nearest(folder) for each in self._chain(config)]

    def _nearest(self, folder: str) -> Iterator[str]:
        names = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")
        found = self._files.first_file(join(up, name) for up in upwards(folder) for name in names)
        for path in found:
            # A tsconfig.json may only refer to others beside it, such as tsconfig.app.json.
            references = self._read(path).get("references")
            named = map(section, references if isinstance(references, list) else ())
            others = (join(parent(path), string(each.get("path"))) for each in named)
            yield from [path, *(other for other in others if parent(other) == parent(path))]

    @cached_method
    def of_folder(self, folder: str) -> Aliases:
        found = map(self._of_file, self._nearest(folder))
        return next(
            (each for each in found if each.paths or each.base_url is not None), Aliases({}, None)
        )

    @cached_method
    def _of_file(self, path: str) -> Aliases:
        def located(value: str, folder: str) -> str:
            rest = value.removeprefix("${configDir}")
            return join(folder, value) if rest == value else join(parent(path), rest.lstrip("/"))

        options = [
            (parent(each), section(self._read(each), "compilerOptions"))
            for each in self._chain(path)
        ]
        base_urls = (
            located(string(o["baseUrl"]), folder) for folder, o in options if "baseUrl" in o
        )
        base_url = next(base_urls, None)
        folder, paths = next(
            ((f, section(o, "paths")) for f, o in options if "paths" in o), ("", {})
        )
        folder = folder if base_url is None else base_url
        targets = {key: [located(each, folder) for each in strings(paths[key])] for key in paths}
        return Aliases(targets, base_url)

    def _chain(self, path: str) -> list[str]:
        """A file and those that it extends. Of two that set an option, the earlier one wins."""
        chain: list[str] = []
        pending = [path]
        while pending and len(chain) < _MAX_EXTENDED:
            if (path := pending.pop()) in chain:
                continue
            chain.append(path)
            for extended in strings(self._read(path).get("extends")):
                is_relative = extended.startswith(".")
                stems = (
                    [join(parent(path), extended)]
                    if is_relative
                    else self._in_package(path, extended)
                )
                paths = (stem + end for stem in stems for end in ("", ".json", "/tsconfig.json"))
                pending += self._files.first_file(
                    p for p in paths if p.endswith((".json", ".jsonc"))
                )
        return chain
