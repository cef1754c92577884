"""The `paths` and `baseUrl` of tsconfig.json and jsconfig.json."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from agent_journal.code.imports.files import Files, below, join, parent, upwards
from agent_journal.code.imports.layouts.configuration import json_object, section, string, strings
from agent_journal.code.imports.layouts.npm import best_match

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
        self._read = cache(lambda path: json_object(files.text(path)))
        self._of_file = cache(self._find_of_file)
        self.of_folder = cache(self._find_of_folder)

    def _find_of_folder(self, folder: str) -> Aliases:
        names = ("tsconfig.json", "jsconfig.json")
        found = self._files.first_file(join(up, name) for up in upwards(folder) for name in names)
        for path in found:
            # A tsconfig.json may only refer to others beside it, such as tsconfig.app.json.
            references = self._read(path).get("references")
            named = map(section, references if isinstance(references, list) else ())
            others = (join(parent(path), string(each.get("path"))) for each in named)
            for config in [path, *(other for other in others if parent(other) == parent(path))]:
                aliases = self._of_file(config)
                if aliases.paths or aliases.base_url is not None:
                    return aliases
        return Aliases({}, None)

    def _find_of_file(self, path: str) -> Aliases:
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
                endings = ("", ".json", "/tsconfig.json")
                pending += self._files.first_file(stem + end for stem in stems for end in endings)
        return chain
