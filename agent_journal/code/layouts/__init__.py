"""Where a language keeps the modules of a repository: the base class, and what layouts share.

A language's own layout is in its file in `languages/`.
"""

from __future__ import annotations

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from agent_journal.code.data import ParseError, section
from agent_journal.code.gaps import Gap
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.import_reading import Import

ALIAS_STARTS = ("@/", "~", "$", "#", "/")  # how bundlers' and frameworks' aliases usually start
_ALIAS_PAIR = r"""([\w@#~$./-]++)["']? *[=:] *["']?([\w@./][^\s"',;]*)"""
_Owner = TypeVar("_Owner")
_Given = ParamSpec("_Given")
_Answer = TypeVar("_Answer")

_UNSAFE = re.compile(r"/\.{0,2}/|\0")


def cached_method(
    method: Callable[Concatenate[_Owner, _Given], _Answer],
) -> cached_property[Callable[_Given, _Answer]]:
    """Each object caches the answers of this method, and they are freed with it."""
    # The type of `cache` forgets the parameters.
    return cached_property(lambda owner: cache(partial(method, owner)))  # type: ignore[arg-type, return-value]


class Tree(Protocol):
    """One version of a repository. Paths are from its root, with `/`, and never hold `..`."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def read(self, path: str) -> bytes | None:
        """A file's content; None if it is not there or cannot be read."""

    def paths(self) -> Iterable[str]:
        """Every file. It is called at most once, and only when nothing cheaper can answer."""


class Files:
    """A tree that is asked each question once. The root is the folder ""."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_method
    def is_file(self, path: str) -> bool:
        return self._may_exist(path) and self._tree.is_file(path)

    @cached_method
    def is_folder(self, path: str) -> bool:
        return not path or (self._may_exist(path) and self._tree.is_folder(path))

    @staticmethod
    def _may_exist(path: str) -> bool:
        """Paths are built from untrusted text, and none may lead out of the repository."""
        return len(path) < 4096 and _UNSAFE.search(f"/{path}/") is None

    @cached_method
    def text(self, path: str) -> str:
        """A file's content; empty if there is none."""
        content = self._tree.read(path) if self.is_file(path) else None
        return "" if content is None else SourceText(content).text.decode()

    def settings(self, path: str) -> Mapping[str, object]:
        """A JSON, TOML or YAML file; empty if there is none, or if it has `damage`."""
        return self._parsed(path) or {}

    def damage(self, path: str) -> Gap | None:
        if not self.is_file(path) or self._parsed(path) is not None:
            return None
        why = "it says where imports lead, and was not understood"
        return Gap(why, self.text(path) or None, 1, path)

    @cached_method
    def _parsed(self, path: str) -> Mapping[str, object] | None:
        if not (text := self.text(path)):
            return None
        try:
            if path.endswith(".toml"):
                from agent_journal.code.data import toml

                return section(toml.parse(text).plain())
            if path.endswith(".yaml"):
                from agent_journal.code.data import yaml

                return section(yaml.parse(text, skip_errors=True).plain())
            from agent_journal.code.data.json import load_json

            return load_json(text)
        except ParseError:
            return None

    def first_file(self, paths: Iterable[str]) -> list[str]:
        """The first of the paths that is a file, as a list of one or none."""
        return next(([path] for path in paths if self.is_file(path)), [])

    def nearest(self, folder: str, name: str) -> str | None:
        """The folder, or the closest one above it, that has a file of this name."""
        return next((up for up in upwards(folder) if self.is_file(join(up, name))), None)

    def named(self, name: str) -> list[str]:
        """Every file of this name. This lists the repository."""
        return self._grouped(basename).get(name, [])

    def directly_in(self, folder: str) -> list[str]:
        """The files of a folder, without those of the folders in it. This lists the repository."""
        return self._grouped(parent).get(folder, [])

    def ending_with(self, ending: str, near: str) -> list[str]:
        """The files whose paths end so, and of those the closest to a path."""
        return closest(
            near, [each for each in self.named(basename(ending)) if each.endswith(ending)]
        )

    @cached_property
    def everything(self) -> list[str]:
        """Every file. This lists the repository."""
        return sorted(self._tree.paths())

    @cached_method
    def _grouped(self, key: Callable[[str], str]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path in self.everything:
            groups.setdefault(key(path), []).append(path)
        return groups


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, *parts: str) -> str:
    """A path without `.` and `..`. One that leaves the repository starts with `..` or `/`."""
    path = posixpath.normpath(posixpath.join(folder, *parts))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """A folder and those above it, ending with the root."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def below(path: str, folder: str) -> str | None:
    """The rest of a path after a folder or prefix: empty if equal, None if it is elsewhere."""
    if not folder:
        return path
    return path[len(folder) + 1 :] if f"{path}/".startswith(f"{folder}/") else None


class Alias(NamedTuple):
    """One row of an import map or of `package_dir`."""

    name: str
    target: str  # as it is written: a package, a URL or a path
    place: str  # the target as a path from the root


class Layout:
    """Resolves one kind of import. In each method, `path` is the file that imports.

    A result that ends in `/` is a package: the files directly in that folder. A result need not
    exist, so that an import of a generated file still counts for the folder that it is in.
    """

    # True where `web.rs` is the module whose parts are in `web/`, so that the folder covers it.
    file_belongs_to_folder = False
    configuration_files: tuple[str, ...] = ()  # the names of those that it takes `settings` from
    has_reexports = False  # whether the own file of a package may hand on what it imports
    # The files that may give a module another name, and a pattern for the table that does.
    alias_files: tuple[str, ...] = ()
    alias_table = ""

    def __init__(self, files: Files) -> None:
        self.files = files

    def spell(self, name: str) -> str:
        """A module's name with `/` between its parts, in the form in which names are compared."""
        return name

    def names(self, path: str, imp: Import) -> Sequence[str]:
        """The names under which the imported module is known, as `spell` gives them."""
        return [self.spell(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        """Where the import leads, if that can be found without listing the repository."""
        return []

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        """Where it leads if `nearby` found nothing. This may list the repository."""
        return []

    def may_lie_in(self, place: str, imp: Import) -> bool:
        """False if `elsewhere` surely finds nothing at or below a path, which saves a listing."""
        return True

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        """How the module's path would end, if an unknown alias or search path led to it."""
        return []

    def may_be_searched(self, folder: str, ending: str) -> bool:
        """Whether a folder that has such a module may be on a search path."""
        return "/" in ending or "/lib/" not in f"/{folder}"

    def configuration(self, folder: str) -> Iterable[str]:
        """The paths of the settings that may bear on the imports in a folder."""
        return (join(up, name) for up in upwards(folder) for name in self.configuration_files)

    def other_names(self, path: str, imports: Sequence[Import]) -> Iterator[tuple[Gap, Import]]:
        """The imports that may stand for another module than they name, each with the cause."""
        for name, target, _ in self.aliases(parent(path)):
            for imp in (each for each in imports if each.module.startswith(name)):
                meant = f"{target}/{imp.module.removeprefix(name)}"
                yield Gap(f"{name} is an alias", meant, imp.line), imp

    def aliases(self, folder: str) -> list[Alias]:
        """Those that apply in a folder: its own, and those of the folders above."""
        return [alias for up in upwards(folder) for alias in self._aliases_in(up)]

    # What reaches a file without an import of its own.

    def in_sight(self, folder: str) -> tuple[str, ...]:
        """Globs for the files whose declarations need no import in a folder."""
        return ()

    def global_imports(self, folder: str) -> Sequence[Import]:
        """What the project around a folder imports for all of its files."""
        return []

    def autoloaded(self, name: str) -> str:
        """The constant for which a framework loads a module, if one does."""
        return ""

    @cached_method
    def _aliases_in(self, folder: str) -> list[Alias]:
        texts = (self.files.text(f"{folder}/{name}".lstrip("/")) for name in self.alias_files)
        tables = [each for text in texts if text for each in re.findall(self.alias_table, text)]
        pairs = (pair for each in tables for pair in re.findall(_ALIAS_PAIR, each))
        return [Alias(name, target, join(folder, target)) for name, target in pairs]


URL_SCHEME = re.compile(r"[a-z][\w+.-]*:|//")


class DottedLayout(Layout):
    """For modules that are named as `a.b.c`."""

    def spell(self, name: str) -> str:
        # A NAME with a slash is a path.
        return name.replace("/", "\0").replace(".", "/")


def under_roots(folder: str, roots: Iterable[str], file: str) -> Iterator[str]:
    return (join(up, root, file) for up in upwards(folder) for root in roots)


def after_folders(paths: Iterable[str], folders: Sequence[str]) -> Iterator[str]:
    """How each path is imported from a search path: `a/b` for `lib/a/b`."""
    for path in paths:
        parts = path.split("/")
        yield from ("/".join(parts[at + 1 :]) for at, part in enumerate(parts) if part in folders)


def closest(path: str, candidates: Sequence[str]) -> list[str]:
    """The candidates that share the most folders with a path."""
    for up in upwards(parent(path)):
        if found := [each for each in candidates if not up or each.startswith(f"{up}/")]:
            return found
    return []


NamespaceFolder = tuple[str, str]  # a namespace with `/` between its parts, and its folder
_SOURCE_FOLDERS = frozenset(
    "java kotlin scala src source sources main test tests javatests".split()  # noqa: SIM905
)


class NamespaceLayout(Layout, ABC):
    """For namespaces that follow folders by convention, as in Java, Kotlin, Scala, C# and PHP.

    No other file's declarations are read. The importing file's own namespace and folder show which
    folder stands for which namespace.
    """

    separator = "."
    extensions: tuple[str, ...] = ()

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
        return _own_mapping(parent(path), self._slashed(imp.scope))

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

    def in_sight(self, folder: str) -> tuple[str, ...]:
        return tuple(join(folder, f"*{each}") for each in self.extensions)

    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        # A package ends before the first type, or else before the last part: a function or `*`.
        parts = imp.module.split(".")
        length = next((at for at, part in enumerate(parts) if part[:1].isupper()), len(parts) - 1)
        return [length] if length else []


@lru_cache(maxsize=256)
def _own_mapping(folder: str, namespace: str) -> list[NamespaceFolder]:
    """`app/src/core` with the namespace `com/acme/core` shows that `com/acme` is `app/src`."""
    if not namespace:
        return []
    while namespace and basename(namespace).lower() == basename(folder).lower():
        folder, namespace = parent(folder), parent(namespace)
    return [(namespace, folder)]
