"""JavaScript's and TypeScript's specifiers, resolved as the TypeScript compiler would."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from agent_journal.code.imports.files import Files, below, join, parent
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.layouts.npm import Packages
from agent_journal.code.imports.layouts.tsconfig import TsConfigs
from agent_journal.code.imports.model import Import

_EXTENSIONS = (
    ".ts",
    ".tsx",
    ".d.ts",
    ".js",
    ".jsx",
    ".mjs",
    ".cjs",
    ".mts",
    ".cts",
    ".json",
    ".vue",
)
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


class JavaScriptLayout(Layout):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._packages = Packages(files)
        self._configs = TsConfigs(files, self._packages.in_workspace)
        self._file = cache(self._find_file)

    def names(self, path: str, imp: Import) -> Sequence[str]:
        specifier = _specifier(imp)
        if _is_relative(specifier):
            return [*self._absolute_names(path, imp)]
        bare = specifier.removeprefix("node:")
        if bare.partition("/")[0] in _NODE_MODULES:
            return [bare, f"node:{bare}"]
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
        return self._first(stems, *stems[-1:])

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

    def _find_file(self, stem: str) -> list[str]:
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
