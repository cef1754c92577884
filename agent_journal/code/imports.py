"""What a file imports, and whether a rule's NAME covers an import, as a module or as a path.

Each language's file has its reader and its layout, and is loaded when a file first needs it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from agent_journal.code import formats, inline_tests, unread
from agent_journal.code.gaps import Gap
from agent_journal.code.layouts import Files, Layout, Tree, join, parent, upwards
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.import_reading import FileImports, Import
from agent_journal.model.globs import covering

__all__ = ["FileImports", "Import", "Resolver", "Tree", "has_imports", "read", "shapes_resolution"]


# The work of resolving grows with the square of a name's length, so absurd ones are cut short.
_MAX_MODULE_LENGTH = 1000
# By kind of import, the files that may give a module another name, and the table that does.
_RENAMING = {
    "javascript": ("deno.json deno.jsonc import_map.json", r'"(?:imports|scopes)"[^}]*'),
    "python": ("pyproject.toml setup.cfg setup.py", r"package.dir( *= *\{[^}]*|(?:.*\n(?!\n))+.*)"),
}


def has_imports(path: str) -> bool:
    """Whether a file of this name may have imports.

    It is true for every name without an extension, since that may be a script. `read` then goes
    by the shebang.
    """
    return formats.has_imports(path) or "." not in path.rpartition("/")[2]


def read(path: str, content: bytes) -> FileImports | None:
    """The imports of a file in source order, and what may hide more; None if it is no code."""
    language = formats.language(path, content)
    if language is None or language.read_imports is None:
        return unread.read(path, content)
    text = SourceText(content).text
    found = language.read_imports(text, language.table)
    if (rest := inline_tests.blanked(path, text)) != text:
        outside = {(i.line, i.text) for i in language.read_imports(rest, language.table).imports}
        marked = [i._replace(for_tests=(i.line, i.text) not in outside) for i in found.imports]
        found = found._replace(imports=marked)
    if found.unreadable:
        return found._replace(gaps=(Gap("a syntax error may hide an import", text.decode()),))
    return found._replace(gaps=tuple(unread.computed(path, text, language.table.lexer)))


def shapes_resolution(path: str) -> bool:
    """Whether editing this file can change what the imports of other files resolve to.

    The resolver reads no other file. Its answers also change when a file is added or deleted.
    """
    return re.search(formats.LAYOUT_FILES, path) is not None


class Resolver:
    """Resolves the imports of one version of a repository, each at most once."""

    def __init__(self, tree: Tree) -> None:
        self._files = Files(tree)
        self.layout = cache(self._load_layout)
        self._damaged, self._renamed = cache(self._find_damaged), cache(self._find_renamed)
        self._names: dict[tuple[str, str], _Name] = {}
        self._targets: dict[tuple[str, Import], _Target] = {}

    def covers(self, name: str, path: str, imp: Import, *, as_path: bool = True) -> bool:
        """Whether a NAME covers an import of the file at `path`."""
        # This runs for each import times each NAME, so its usual course calls no other method.
        wanted = self._names.get((name, imp.kind)) or self._name(name, imp.kind)
        target = self._targets.get((path, imp)) or self._target(path, imp)
        for module in target.names:
            if module.startswith(wanted.module_start) and wanted.covers_module(module):
                return True
        if not (as_path and wanted.is_path):
            return False
        found = target.found_nearby or target.nearby()
        if not found and wanted.worth_a_search(imp):
            found = target.elsewhere()
        for each in found:
            if each.startswith(wanted.path_start) and wanted.covers_path(each):
                return True
        return False

    def resolve(self, path: str, imp: Import) -> Sequence[str]:
        """The paths that an import leads to; none if it is from outside the repository.

        A path that ends in `/` is a package: the files directly in that folder.
        """
        target = self._targets.get((path, imp)) or self._target(path, imp)
        return target.nearby() or target.elsewhere()

    def damaged_configuration(self, path: str, imports: Sequence[Import]) -> list[Gap]:
        """The files that should say where these imports lead, and did not parse."""
        kinds = {each.kind for each in imports}
        return [gap for kind in sorted(kinds) for gap in self._damaged(kind, parent(path))]

    def other_names(self, path: str, imp: Import) -> Iterator[Gap]:
        """What a CDN's URL, an import map or `package_dir` may make of an import."""
        if imp.kind == "javascript" and re.match("(?:https?:)?//", imp.module):
            yield Gap("it imports a URL", imp.module, imp.line)
        for key, target in self._renamed(imp.kind, parent(path)):
            if imp.module.startswith(key):
                yield Gap(f"{key} is an alias", f"{target}/{imp.module[len(key) :]}", imp.line)

    def _find_renamed(self, kind: str, folder: str) -> list[tuple[str, str]]:
        names, table = _RENAMING.get(kind, ("", ""))
        texts = (self._files.text(join(up, n)) for up in upwards(folder) for n in names.split())
        tables = ";".join(re.findall(table, "\n\n".join(texts)))
        return re.findall(r"""([\w@#~$./-]++)["']? *[=:] *["']?([\w@.][^\s"',;]*)""", tables)

    def _find_damaged(self, kind: str, folder: str) -> list[Gap]:
        return [*filter(None, map(self._files.damage, self.layout(kind).configuration(folder)))]

    def _name(self, name: str, kind: str) -> _Name:
        return self._names.setdefault((name, kind), _Name(name, self.layout(kind), self._files))

    def _target(self, path: str, imp: Import) -> _Target:
        return self._targets.setdefault((path, imp), _Target(path, imp, self.layout(imp.kind)))

    def _load_layout(self, kind: str) -> Layout:
        return formats.language_named(kind).layout(self._files)


class _Target:
    """What one import stands for. Paths are looked for only when a NAME is a path."""

    __slots__ = ("_elsewhere", "_import", "_layout", "_path", "found_nearby", "names")

    def __init__(self, path: str, imp: Import, layout: Layout) -> None:
        if len(imp.module) > _MAX_MODULE_LENGTH or len(imp.scope) > _MAX_MODULE_LENGTH:
            imp = imp._replace(module=imp.module[:_MAX_MODULE_LENGTH], scope="")
        self._path, self._import, self._layout = path, imp, layout
        self.names = layout.names(path, imp)
        self.found_nearby: Sequence[str] | None = None  # None until `nearby` has been asked
        self._elsewhere: Sequence[str] | None = None

    def nearby(self) -> Sequence[str]:
        if self.found_nearby is None:
            self.found_nearby = _inside(self._layout.nearby(self._path, self._import))
        return self.found_nearby

    def elsewhere(self) -> Sequence[str]:
        if self._elsewhere is None:
            self._elsewhere = _inside(self._layout.elsewhere(self._path, self._import))
        return self._elsewhere


class _Name:
    """A NAME, read both as a module of one language and as a path."""

    def __init__(self, name: str, layout: Layout, files: Files) -> None:
        self._layout = layout
        self._path = path = name.removeprefix("./").strip("/")
        module = layout.spell(name).rstrip("/")
        self.covers_module: Callable[[str], bool] = covering(module)
        self._covers_path = covering(path)
        top = path.partition("/")[0]
        self._is_file = files.is_file(path)
        # Whatever the NAME covers starts with these texts, which is quicker to test.
        self.module_start = module.partition("*")[0].rstrip("/")
        self.path_start = parent(path) if self._is_file else path.partition("*")[0].rstrip("/")
        self.is_path = "*" in top or self._is_file or (bool(top) and files.is_folder(top))
        # `boto*` is far more likely a module than a folder, and is not worth a listing.
        self._searchable = "*" not in top or "/" in path
        # `src/db` also names `src/db.ts`, but `redis` does not name `redis.js`.
        self._extension_is_optional = (
            layout.file_belongs_to_folder if files.is_folder(path) else "/" in name
        )

    def worth_a_search(self, imp: Import) -> bool:
        return self._searchable and self._layout.may_lie_in(self._path, imp)

    def covers_path(self, path: str) -> bool:
        if path.endswith("/"):
            folder = path[:-1]
            return self._covers_path(folder) or (self._is_file and parent(self._path) == folder)
        if self._covers_path(path):
            return True
        stem, _, extension = path.rpartition(".")
        return self._extension_is_optional and "/" not in extension and self._covers_path(stem)


def _inside(paths: Sequence[str]) -> Sequence[str]:
    """The paths that stay within the repository. A lone `/` is the package at its root."""
    return [path for path in paths if path == "/" or path.partition("/")[0] not in ("", "..")]
