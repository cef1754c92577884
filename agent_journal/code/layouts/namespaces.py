"""Languages whose namespaces follow folders by convention: Java, Kotlin, Scala, C# and PHP.

No other file's declarations are read. The importing file's own namespace and folder show which
folder stands for which namespace.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from agent_journal.code.layouts import Files, Layout, basename, below, join, parent, upwards
from agent_journal.code.syntax.import_reading import Import

NamespaceFolder = tuple[str, str]  # a namespace with `/` between its parts, and its folder
_SOURCE_FOLDERS = frozenset(
    "java kotlin scala src source sources main test tests javatests".split()  # noqa: SIM905
)


class NamespaceLayout(Layout, ABC):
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

    def _mappings(self, path: str, imp: Import) -> list[NamespaceFolder]:
        return self._own_mapping(parent(path), self._slashed(imp.scope))

    def _places(self, mappings: Iterable[NamespaceFolder], imp: Import) -> list[tuple[str, str]]:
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


class JavaLayout(NamespaceLayout):
    extensions: tuple[str, ...] = (".java", ".kt", ".scala")

    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        # A package ends before the first type, or else before the last part: a function or `*`.
        parts = imp.module.split(".")
        length = next((at for at, part in enumerate(parts) if part[:1].isupper()), len(parts) - 1)
        return [length] if length else []


def _own_mapping(folder: str, namespace: str) -> list[NamespaceFolder]:
    """`app/src/core` with the namespace `com/acme/core` shows that `com/acme` is `app/src`."""
    if not namespace:
        return []
    while namespace and basename(namespace).lower() == basename(folder).lower():
        folder, namespace = parent(folder), parent(namespace)
    return [(namespace, folder)]
