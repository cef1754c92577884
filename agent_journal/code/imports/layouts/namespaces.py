"""Languages whose namespaces follow folders by convention: Java and Kotlin, C#, and PHP.

No other file's declarations are read. The importing file's own namespace and folder show which
folder stands for which namespace.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from agent_journal.code.imports.files import Files, basename, below, join, parent, upwards
from agent_journal.code.imports.layouts import Layout
from agent_journal.code.imports.layouts.configuration import json_object, section, strings
from agent_journal.code.imports.model import Import

_Mapping = tuple[str, str]  # a namespace with `/` between its parts, and its folder
_SOURCE_FOLDERS = frozenset(
    "java kotlin scala src source sources main test tests javatests".split()  # noqa: SIM905
)


class _NamespaceLayout(Layout, ABC):
    separator = "."
    extensions: tuple[str, ...] = ()

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._own_mapping = cache(_own_mapping)

    def spell(self, name: str) -> str:
        # A NAME with a slash is a path.
        return self._slashed(name.replace("/", "\0"))

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return self._type_file(self._places(self._mappings(path, imp), imp))

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        """A type's file, or else every folder of its namespace, which may span projects."""
        name = self._slashed(imp.module)
        places = self._places(self._mappings(path, imp), imp)
        for namespace in upwards(name):
            if namespace in self._folders:
                rest = below(name, namespace) or ""
                places += ((folder, rest) for folder in self._folders[namespace])
        if found := self._type_file(places):
            return found
        # Of the namespaces that the name may lie in, the longest one that has a folder wins.
        for length in self._namespace_lengths(imp):
            cut = len(name.split("/")) - length
            folders = [
                join(root, *parts[: len(parts) - cut])
                for root, rest in places
                if len(parts := rest.split("/") if rest else []) >= cut
            ]
            if folders := [folder for folder in folders if folder in self._source_folders]:
                return [f"{folder}/" for folder in dict.fromkeys(folders)]
        return []

    @abstractmethod
    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        """How many parts of a name without a file of its own may be its namespace."""

    def _slashed(self, name: str) -> str:
        return name.removesuffix(f"{self.separator}*").replace(self.separator, "/").strip("/")

    def _mappings(self, path: str, imp: Import) -> list[_Mapping]:
        return self._own_mapping(parent(path), self._slashed(imp.scope))

    def _places(self, mappings: Iterable[_Mapping], imp: Import) -> list[tuple[str, str]]:
        """For each mapping that applies, its folder and the rest of the imported name."""
        name = self._slashed(imp.module)
        rests = ((folder, below(name, namespace)) for namespace, folder in mappings)
        return [(folder, rest) for folder, rest in rests if rest is not None]

    def _type_file(self, places: Iterable[tuple[str, str]]) -> list[str]:
        """The file of a type, where the name may go on to a nested type or a member."""
        return self.files.first_file(
            join(root, stem) + extension
            for root, rest in places
            for stem in upwards(rest)
            if stem
            for extension in self.extensions
        )

    @cached_property
    def _source_folders(self) -> set[str]:
        return {parent(path) for path in self.files.everything if path.endswith(self.extensions)}

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """The folders of each namespace in the repository."""
        folders: dict[str, list[str]] = {}
        for folder in sorted(self._source_folders):
            for namespace in filter(None, self._namespaces_of(folder)):
                folders.setdefault(namespace, []).append(folder)
        return folders

    def _namespaces_of(self, folder: str) -> Iterator[str]:
        """The namespaces that a folder of source files may stand for."""
        parts = folder.split("/")
        for start in range(len(parts)):
            # In `src/main/java/sql`, `java` is not a part of the namespace.
            is_root = start == 0 or parts[start - 1] in _SOURCE_FOLDERS
            if is_root and parts[start] not in _SOURCE_FOLDERS:
                yield "/".join(parts[start:]).replace(".", "/")


class JavaLayout(_NamespaceLayout):
    extensions: tuple[str, ...] = (".java", ".kt", ".scala")

    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        # A package ends before the first type, or else before the last part: a function or `*`.
        parts = imp.module.split(".")
        length = next((at for at, part in enumerate(parts) if part[:1].isupper()), len(parts) - 1)
        return [length] if length else []


class ScalaLayout(JavaLayout):
    """An import may start from any package that the file's `package` clauses open."""

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [self.spell(self._absolute(path, imp).module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return super().nearby(path, self._absolute(path, imp))

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        return super().elsewhere(path, self._absolute(path, imp))

    def _absolute(self, path: str, imp: Import) -> Import:
        opened = imp.scope.split()
        own = imp._replace(module=imp.module.removeprefix("_root_."), scope="".join(opened[-1:]))
        for package in reversed(opened) if own.module == imp.module else ():
            first = own._replace(module=f"{package}.{imp.module.partition('.')[0]}")
            for root, rest in self._places(self._mappings(path, first), first):
                place = join(root, rest)
                if self.files.is_folder(place) or self.files.is_file(f"{place}.scala"):
                    return own._replace(module=f"{package}.{imp.module}")
        return own


class CSharpLayout(_NamespaceLayout):
    """A project's folder is its root namespace, which by default is the name of the project."""

    extensions = (".cs",)

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return []

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        # `using` mostly names a namespace. Only `static` and aliases can name a type.
        if folders := self._folders.get(self._slashed(imp.module)):
            return [f"{folder}/" for folder in folders]
        return super().elsewhere(path, imp)

    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        # A namespace often has no folder of its own. A first part alone is only a company's name.
        length = imp.module.count(".") + 1
        return range(length, min(length, 2) - 1, -1)

    def _namespaces_of(self, folder: str) -> Iterator[str]:
        project = next((up for up in upwards(folder) if up in self._projects), None)
        if project is None:
            yield from super()._namespaces_of(folder)
        else:
            for root in self._projects[project]:
                yield f"{root}/{below(folder, project)}".replace(".", "/").strip("/")

    @cached_property
    def _projects(self) -> dict[str, set[str]]:
        projects: dict[str, set[str]] = {}
        for path in self.files.everything:
            if path.endswith(".csproj"):
                declared = re.findall(r"<RootNamespace>([\w.]+)<", self.files.text(path))
                names = projects.setdefault(parent(path), set())
                names.update([basename(path).removesuffix(".csproj"), *declared])
        return projects


class PhpLayout(_NamespaceLayout):
    """composer.json maps namespaces to folders."""

    separator = "\\"
    extensions = (".php",)

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._autoload = cache(self._find_autoload)

    def spell(self, name: str) -> str:
        return super().spell(name).lower()  # PHP's names ignore case

    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        length = imp.module.count("\\") + 1
        return [length, length - 1] if length > 1 else []

    def _mappings(self, path: str, imp: Import) -> list[_Mapping]:
        declared = [mapping for up in upwards(parent(path)) for mapping in self._autoload(up)]
        return [*sorted(declared, key=lambda each: -len(each[0])), *super()._mappings(path, imp)]

    def _namespaces_of(self, folder: str) -> Iterator[str]:
        yield from super()._namespaces_of(folder)
        for up in upwards(folder):
            for namespace, root in self._autoload(up):
                if (rest := below(folder, root)) is not None:
                    yield f"{namespace}/{rest}".strip("/")

    def _find_autoload(self, folder: str) -> list[_Mapping]:
        manifest = json_object(self.files.text(join(folder, "composer.json")))
        mappings = []
        for table in ("autoload", "autoload-dev"):
            for standard in ("psr-4", "psr-0"):
                for prefix, targets in section(manifest, table, standard).items():
                    namespace = self._slashed(prefix)
                    inner = namespace if standard == "psr-0" else ""
                    mappings += [
                        (namespace, join(folder, each, inner)) for each in strings(targets)
                    ]
        return mappings


def _own_mapping(folder: str, namespace: str) -> list[_Mapping]:
    """`app/src/core` with the namespace `com/acme/core` shows that `com/acme` is `app/src`."""
    if not namespace:
        return []
    while namespace and basename(namespace).lower() == basename(folder).lower():
        folder, namespace = parent(folder), parent(namespace)
    return [(namespace, folder)]
