"""What a file imports, what may hide more imports, and where each one leads.

Each language's file has its reader and its layout, and is loaded when a file first needs it.
"""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from agent_journal.code import comments, formats
from agent_journal.code.gaps import Gap
from agent_journal.code.layouts import Files, Layout, Tree, parent
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.import_reading import FileImports, Import, page_scripts
from agent_journal.code.syntax.lexer import word_set
from agent_journal.model import path_kinds
from agent_journal.model.globs import covering

if TYPE_CHECKING:
    from agent_journal.code.languages import Language

__all__ = ["FileImports", "Import", "Resolver", "Tree", "has_imports", "read"]


def has_imports(path: str) -> bool:
    """Whether its name is that of a language with imports, with a reader or without.

    It is true for every name without an extension, since that may be a script. `read` then goes
    by the shebang.
    """
    if formats.has_imports(path):
        return True
    extension = _extension(path)
    return extension in ("", "ipynb") or extension in _SOURCES or extension in _READ_AS


def may_import(path: str) -> bool:
    """False for data and prose. Unlike `has_imports`, it is true for a file of an unknown kind."""
    if formats.family(path):
        return formats.has_imports(path)
    is_data = _extension(path) in _DATA or path_kinds.is_lock_file(path)
    return not (is_data or path_kinds.is_prose(path) or path_kinds.is_binary(path))


def read(path: str, content: bytes) -> FileImports | None:
    """The imports of a file in source order, and what may hide more; None if it is no code."""
    language = formats.language(path, content)
    if language is None or language.read_imports is None:
        return _without_reader(path, content)
    text = SourceText(content).text
    found = language.read_imports(text, language.table)
    if language.inline_tests and (rest := comments.without_tests(path, text)) != text:
        outside = {(i.line, i.text) for i in language.read_imports(rest, language.table).imports}
        marked = [i._replace(for_tests=(i.line, i.text) not in outside) for i in found.imports]
        found = found._replace(imports=marked)
    if found.unreadable:
        return found._replace(gaps=(Gap("a syntax error may hide an import", text.decode()),))
    return found._replace(gaps=_passed_over(language, text))


def _passed_over(language: Language, text: bytes) -> tuple[Gap, ...]:
    return tuple(gap for find in language.gap_finders for gap in find(text, language.table.lexer))


# Files in no language with a reader.

# Files that another language's reader can read, and a name by which it gets them.
_READ_AS = {
    **dict.fromkeys(("pyx", "pxd", "pxi"), ".py"),
    **dict.fromkeys(("m", "mm", "cu", "cuh", "ino", "inl"), ".c"),
    **dict.fromkeys(("ru", "jbuilder", "podspec", "thor"), ".rb"),
    **dict.fromkeys(("html", "htm", "astro", "mdx"), ".vue"),
}
# In these languages, any word may name a module. In other files, only what looks like an import.
_SOURCES = word_set(
    "adb ads clj cljc cljs coffee cr d elm erl f90 fs fsx gleam groovy hrl hs hx jl lisp ml mli "
    "nim nix pas pl pm ps1 psm1 purs qmd r re res rkt rmd scm sol tcl v vala vb zig"
)
_DATA = word_set(
    "cfg conf csv diff dot gitattributes gitignore ini jsonl log map mod patch pem po pot "
    "properties snap sql sum svg tsv txt"
)
_IMPORT_LIKE = (
    r"""(?m)^[^\w\n]*+(?:(?:c?import|using|include|forward)\b[ \t(]++\S|use[ \t]++["'A-Z]"""
    r"""|from[ \t]++\S++[ \t]++c?import\b|from[ \t]*+["']|page[ \t]++import\b)[^\n]*+"""
    r"""|^[^\n]*?\b(?:import\(|require(?:_relative|_once)?(?:\(| ["']))[^\n]*+"""
)
# MDX's statements start a paragraph, and Astro's stand between two `---` at the top.
_SCRIPT_BLOCKS = (
    r"(?ms)^```.*?^```|(\A\s*---\n)(.*?)(?=^---)|(?:\A|(?<=\n\n))()((?:import|export)\s.*?)(?=\n$)"
)


def _without_reader(path: str, content: bytes) -> FileImports | None:
    """None if nothing in the file is like an import."""
    text, extension = comments.decoded(content) if may_import(path) else None, _extension(path)
    if text is None:
        return None
    why = "imports are not read in its language"
    if extension == "ipynb":
        with contextlib.suppress(
            ValueError, LookupError, TypeError, AttributeError, RecursionError
        ):
            return _notebook(text)
    if extension in _SOURCES or extension == "ipynb":
        return FileImports([], False, [Gap(why, text)])
    scripts = re.sub(_SCRIPT_BLOCKS, _as_script, text) if extension in ("astro", "mdx") else text
    known = (
        _read_as(_READ_AS[extension], scripts) if extension in _READ_AS else FileImports([], False)
    )
    gaps = [*known.gaps, *page_scripts(scripts, known.imports)]
    understood, at, line = {each.line for each in known.imports}, 0, 1
    for found in re.finditer(_IMPORT_LIKE, text) if extension != "mdx" or known.unreadable else ():
        line, at = line + text.count("\n", at, found.start()), found.start()
        if line not in understood:
            gaps.append(Gap(why, found[0][:1000], line))
    return FileImports(known.imports, False, gaps) if gaps or known.imports else None


def _notebook(text: str) -> FileImports:
    """Each import is placed at its line in the file, where that has one for each line of code."""
    document, imports, gaps = json.loads(text), list[Import](), []
    language = document.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    keys, at, line = re.finditer(r'(?<!\\)"source":\s*+(\[\s*?\n)?', text), 0, 1
    for cell in document["cells"]:
        key, source = next(keys, None), "".join(cell["source"])
        if key:
            line, at = line + text.count("\n", at, key.end()), key.end()
        if cell["cell_type"] != "code":
            continue
        found = _read_as(".py", source) if language == "python" else FileImports([], True)
        step = bool(key and key[1])
        imports += (each._replace(line=line + (each.line - 1) * step) for each in found.imports)
        if found.unreadable or found.gaps:
            gaps.append(Gap("not all of a cell was understood", source, line))
    return FileImports(imports, False, gaps)


def _read_as(name: str, text: str) -> FileImports:
    language, source = formats.language(name), text.encode(errors="replace") + b"\n"
    assert language and language.read_imports
    found = language.read_imports(source, language.table)
    return found._replace(gaps=_passed_over(language, language.code_of(source)))


def _as_script(block: re.Match[str]) -> str:
    opening, code = block[1] or "", block[2] or block[4]
    if code is None:
        return "\n" * block[0].count("\n")
    return "<script>" + "\n" * opening.count("\n") + code + "</script>"


def _extension(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[2] if "." in name else ""


# Where an import leads, and whether a rule's NAME covers it, as a module or as a path.

_MAX_MODULE_LENGTH = 1000


class Resolver:
    """Resolves the imports of one version of a repository, each at most once."""

    def __init__(self, tree: Tree, real_path: Callable[[str], str] = lambda path: path) -> None:
        """`real_path` says where a path leads through symlinks."""
        self._files, self._real_path = Files(tree), cache(real_path)
        self.layout, self._damaged = cache(self._load_layout), cache(self._find_damaged)
        self._name, self._modules = cache(self._read_name), cache(self._find_modules)
        self._nearby, self._elsewhere = cache(self._find_nearby), cache(self._find_elsewhere)

    def layout_of(self, path: str) -> Layout:
        return self.layout(formats.family(path) if formats.has_imports(path) else None)

    def covers(self, name: str, path: str, imp: Import, *, as_path: bool = True) -> bool:
        """Whether a NAME covers an import of the file at `path`."""
        # This runs for each import times each NAME, so its usual course runs no other method.
        wanted = self._name(name, imp.kind)
        for module in self._modules(path, imp):
            if module.startswith(wanted.module_start) and wanted.covers_module(module):
                return True
        if not (as_path and wanted.is_path):
            return False
        found = self._nearby(path, imp)
        if not found and wanted.worth_a_search(imp):
            found = self._elsewhere(path, imp)
        for each in found:
            if each.startswith(wanted.path_start) and wanted.covers_path(each):
                return True
        return False

    def resolve(self, path: str, imp: Import) -> Sequence[str]:
        """The paths that an import leads to; none if it is from outside the repository.

        A path that ends in `/` is a package: the files directly in that folder.
        """
        return self._nearby(path, imp) or self._elsewhere(path, imp)

    def gaps(self, path: str, imports: Sequence[Import]) -> Iterator[tuple[Gap, Import | None]]:
        """Why a file's imports may lead elsewhere than they seem to, each with the one it is about.

        That is a configuration which did not parse, a URL, an import map or `package_dir`.
        """
        for kind in sorted({each.kind for each in imports}):
            yield from ((gap, None) for gap in self._damaged(kind, parent(path)))
            yield from self.layout(kind).other_names(path, [i for i in imports if i.kind == kind])

    def behind_link(self, path: str, imp: Import) -> Gap | None:
        """If an import goes through a symlink, the module behind that may have another name."""
        if linked := [real for p in self._nearby(path, imp) if (real := self._real(p)) != p]:
            return Gap("it imports through a symlink", " ".join([imp.module, *linked]), imp.line)
        return None

    def _load_layout(self, kind: str | None) -> Layout:
        return (formats.language_named(kind).layout if kind else Layout)(self._files)

    def _find_damaged(self, kind: str, folder: str) -> list[Gap]:
        return [*filter(None, map(self._files.damage, self.layout(kind).configuration(folder)))]

    def _read_name(self, name: str, kind: str) -> _Name:
        return _Name(name, self.layout(kind), self._files)

    def _find_modules(self, path: str, imp: Import) -> Sequence[str]:
        return self.layout(imp.kind).names(path, _cut(imp))

    def _find_nearby(self, path: str, imp: Import) -> Sequence[str]:
        return self._followed(self.layout(imp.kind).nearby(path, _cut(imp)))

    def _find_elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        return self._followed(self.layout(imp.kind).elsewhere(path, _cut(imp)))

    def _followed(self, paths: Sequence[str]) -> Sequence[str]:
        """Those within the repository. One through a symlink comes after the path it leads to."""
        found = []
        for path in paths:
            # A lone `/` is the package at the root.
            if path == "/" or path.partition("/")[0] not in ("", ".."):
                real = self._real(path)
                found += [path] if real == path else [real, path]
        return found

    def _real(self, path: str) -> str:
        return self._real_path(path[:-1]) + "/" if path.endswith("/") else self._real_path(path)


def _cut(imp: Import) -> Import:
    """The work of resolving grows with the square of a name's length, so an absurd one is cut."""
    if len(imp.module) > _MAX_MODULE_LENGTH or len(imp.scope) > _MAX_MODULE_LENGTH:
        return imp._replace(module=imp.module[:_MAX_MODULE_LENGTH], scope="")
    return imp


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
