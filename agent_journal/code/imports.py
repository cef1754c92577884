"""What a file imports, what may hide more imports, and where each one leads.

Each language's file has its reader and its layout, and is loaded when a file first needs it.
"""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from agent_journal.code import formats, inline_tests
from agent_journal.code.gaps import Gap
from agent_journal.code.layouts import Files, Layout, Tree, below, join, parent, upwards
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.import_reading import FileImports, Import, keyword, line_before
from agent_journal.code.syntax.lexer import Lexer, word_set
from agent_journal.model import path_kinds
from agent_journal.model.globs import covering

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
    if (rest := inline_tests.blanked(path, text)) != text:
        outside = {(i.line, i.text) for i in language.read_imports(rest, language.table).imports}
        marked = [i._replace(for_tests=(i.line, i.text) not in outside) for i in found.imports]
        found = found._replace(imports=marked)
    if found.unreadable:
        return found._replace(gaps=(Gap("a syntax error may hide an import", text.decode()),))
    return found._replace(gaps=tuple(_passed_over(path, text, language.table.lexer)))


# What a reader passes over: an import by a computed name, or by a directive.

_NOT_LITERAL = rb"""(?![\s(]*+(?:"[^"#$\n]*+"|'[^'\n]*+'|`[^`$]*+`)[ \t]*+(?:[,);#\n]|if\b))"""
# By family, each word that can start an import of a name that is only known when the program
# runs, with a pattern for what then follows it.
_COMPUTED = {
    "python": {
        **dict.fromkeys((b"import_module", b"__import__"), rb"\(" + _NOT_LITERAL),
        **dict.fromkeys((b"spec_from_file_location", b"importorskip"), rb"\("),
        **dict.fromkeys((b"run_module", b"run_path"), rb"\("),
    },
    "javascript": {
        b"require": rb"(?:\(%b|\.context|Actual\()" % _NOT_LITERAL,
        b"import": rb"(?:\(%b|\.meta\.glob)" % _NOT_LITERAL,
        b"createRequire": rb"\(",
        b"Worker": rb"\(\s*new URL",
    },
    "ruby": {b"require": rb"(?:_relative)?[ (]" + _NOT_LITERAL, b"method": rb"\(:require"},
    "rust": {b"include": rb"!\("},
    "lua": {b"require": rb" ?\(" + _NOT_LITERAL},
    "php": dict.fromkeys((b"require", b"include"), rb"(?:_once)?[ (][^;\n]*\$"),
}
# TypeScript's `/// <reference>`, a component's `<script src>` and a Java module's `requires`.
_DIRECTIVE = rb"""(?:/// *<reference +(?:types|path)|<script\s[^<>]*src)=["'][^"'\n]+"""
_DIRECTIVES = {"javascript": _DIRECTIVE, "java": rb"requires (?:\w+ ){0,2}\w+\.[\w.]+;"}


def _passed_over(path: str, text: bytes, lexer: Lexer) -> Iterator[Gap]:
    family = formats.family(path) or ("python" if text.startswith(b"#!") else "")
    if family == "c" and re.search(rb"(?m)^[ \t]*+#[ \t]*+include[ \t]++[A-Za-z_]", text):
        macros = re.sub(rb"(?m)^(?![ \t]*+#[ \t]*+define\b.*[<\"/]).+", b"", text)
        yield Gap("it includes what a macro names", macros.decode())
    if family == "php":
        yield from _loaded_by_page(text.decode(), [])
    for found in re.finditer(_DIRECTIVES[family], text) if family in _DIRECTIVES else ():
        if not line_before(text, found.start()).lstrip().startswith((b"//", b"*")):
            line = text.count(b"\n", 0, found.start()) + 1
            yield Gap("it imports by a directive", found[0].decode(errors="replace"), line)
    starts = {
        found.start()
        for word, after in _COMPUTED.get(family, {}).items()
        if word in text  # Most files are ruled out by this, which is quicker than the pattern.
        for found in re.finditer(keyword(word, after), text)
    }
    # If the file computes the name of an import, any name in its strings may be a part of it.
    is_computed, at, names = False, 0, []
    for token in lexer.scan(text, 0, len(text)) if starts else ():
        if token.lastgroup == "string" and not re.search(rb"\s", token[0]):
            names += [b"\n" * text.count(b"\n", at, token.start()), token[0], b" "]
            at = token.end()
        elif token.start() in starts:
            is_computed = True
    if is_computed:
        names += re.findall(rb"%[wWiI][\[({<][^\])}>]*", text) if family == "ruby" else ()
        yield Gap("it computes the name of an import", b"".join(names).decode(errors="replace"))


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
_TEMPLATE_FIELD = r"\{[{%].{0,300}?[%}]\}|<[%?].{0,300}?[%?]>"
_SCRIPT_ELEMENT = (
    rf"(?i)<!--(?s:.*?)(?:-->|\Z)|<script(?P<attributes>(?=[\s>])(?:{_TEMPLATE_FIELD}|[^>])*+)>?"
    r"(?P<code>(?s:.*?))(?=</?script|\Z)"
)
_SCRIPT_SOURCE = (
    rf"""(?i)\bsrc\s*=\s*("(?:{_TEMPLATE_FIELD}|[^"])*+|'(?:{_TEMPLATE_FIELD}|[^'])*+"""
    rf"|(?:{_TEMPLATE_FIELD}|\S)*+)"
)


def _without_reader(path: str, content: bytes) -> FileImports | None:
    """None if nothing in the file is like an import."""
    from agent_journal.code.comments import decoded

    text, extension = decoded(content) if may_import(path) else None, _extension(path)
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
    gaps = [*known.gaps, *_loaded_by_page(scripts, known.imports)]
    understood, at, line = {each.line for each in known.imports}, 0, 1
    for found in re.finditer(_IMPORT_LIKE, text) if extension != "mdx" or known.unreadable else ():
        line, at = line + text.count("\n", at, found.start()), found.start()
        if line not in understood:
            gaps.append(Gap(why, found[0][:1000], line))
    return FileImports(known.imports, False, gaps) if gaps or known.imports else None


def _loaded_by_page(text: str, known: Sequence[Import]) -> Iterator[Gap]:
    """What the `<script>` elements of a page or a template load, beyond the `known` imports."""
    modules, at, line = {each.module for each in known}, 0, 1
    for element in re.finditer(_SCRIPT_ELEMENT, text):
        if (attributes := element["attributes"]) is None:
            continue  # It is a comment.
        line, at = line + text.count("\n", at, element.start()), element.start()
        if source := re.search(_SCRIPT_SOURCE, attributes):
            yield Gap("it loads a script", source[1], line)
        if "importmap" in attributes.lower():
            yield Gap("it has an import map", element["code"], line)
        named = re.findall(r"""\b(?:from|import)\s*["']([^"'\s]+)["']""", element["code"])
        if unread := [module for module in named if module not in modules]:
            yield Gap("it has a script that was not read", " ".join(unread), line)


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
    return found._replace(
        gaps=[*_passed_over(name, language.code_of(source), language.table.lexer)]
    )


def _as_script(block: re.Match[str]) -> str:
    opening, code = block[1] or "", block[2] or block[4]
    if code is None:
        return "\n" * block[0].count("\n")
    return "<script>" + "\n" * opening.count("\n") + code + "</script>"


def _extension(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[2] if "." in name else ""


# Where an import leads, and whether a rule's NAME covers it, as a module or as a path.

# The work of resolving grows with the square of a name's length, so absurd ones are cut short.
_MAX_MODULE_LENGTH = 1000
# By kind of import, the files that may give a module another name, and the table that does.
_RENAMING = {
    "javascript": (
        "deno.json deno.jsonc import_map.json importmap.json index.html public/index.html",
        r'"(?:imports|scopes)"[^}]*',
    ),
    "python": ("pyproject.toml setup.cfg setup.py", r"package.dir( *= *\{[^}]*|(?:.*\n(?!\n))+.*)"),
}
_ALIAS_PAIR = r"""([\w@#~$./-]++)["']? *[=:] *["']?([\w@./][^\s"',;]*)"""


class _Alias(NamedTuple):
    """One row of an import map or of `package_dir`."""

    name: str
    target: str  # as it is written: a package, a URL or a path
    place: str  # the target as a path from the root


class Resolver:
    """Resolves the imports of one version of a repository, each at most once."""

    def __init__(self, tree: Tree, real_path: Callable[[str], str] = lambda path: path) -> None:
        """`real_path` says where a path leads through symlinks."""
        self._files, self._real_path = Files(tree), cache(real_path)
        self.layout = cache(self._load_layout)
        self._damaged, self._aliases = cache(self._find_damaged), cache(self._find_aliases)
        self._aliases_in = cache(self._read_aliases)
        self._name, self._target = cache(self._new_name), cache(self._new_target)

    def covers(self, name: str, path: str, imp: Import, *, as_path: bool = True) -> bool:
        """Whether a NAME covers an import of the file at `path`."""
        # This runs for each import times each NAME, so its usual course runs no other method.
        wanted, target = self._name(name, imp.kind), self._target(path, imp)
        for module in target.names:
            if module.startswith(wanted.module_start) and wanted.covers_module(module):
                return True
        if not (as_path and wanted.is_path):
            return False
        found = target.nearby()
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
        target = self._target(path, imp)
        return target.nearby() or target.elsewhere()

    def gaps(self, path: str, imports: Sequence[Import]) -> Iterator[tuple[Gap, Import | None]]:
        """Why a file's imports may lead elsewhere than they seem to, each with the one it is about.

        That is a configuration which did not parse, a URL, an import map or `package_dir`.
        """
        for kind in sorted({each.kind for each in imports}):
            yield from ((gap, None) for gap in self._damaged(kind, parent(path)))
            aliases = self._aliases(kind, parent(path))
            for imp in imports if aliases or kind == "javascript" else ():
                if imp.kind == kind:
                    yield from ((gap, imp) for gap in self._other_names(path, imp, aliases))

    def behind_link(self, path: str, imp: Import) -> Gap | None:
        """If an import goes through a symlink, the module behind that may have another name."""
        if linked := self._target(path, imp).linked():
            return Gap("it imports through a symlink", " ".join([imp.module, *linked]), imp.line)
        return None

    def _other_names(self, path: str, imp: Import, aliases: list[_Alias]) -> Iterator[Gap]:
        if re.match(r"(?:\w+:)?//", imp.module):
            yield Gap("it imports a URL", imp.module, imp.line)
        for name, target, place in aliases:
            why = f"{name} is an alias"
            if imp.module.startswith(name):
                yield Gap(why, f"{target}/{imp.module[len(name) :]}", imp.line)
            elif imp.kind == "python" and imp.module.startswith("."):
                for each in self._target(path, imp).nearby():
                    if rest := below(each, place):
                        yield Gap(why, f"{name}/{rest}", imp.line)

    def _find_aliases(self, kind: str, folder: str) -> list[_Alias]:
        return [alias for up in upwards(folder) for alias in self._aliases_in(kind, up)]

    def _read_aliases(self, kind: str, folder: str) -> list[_Alias]:
        names, table = _RENAMING.get(kind, ("", ""))
        texts = (self._files.text(f"{folder}/{name}".lstrip("/")) for name in names.split())
        tables = [each for text in texts if text for each in re.findall(table, text)]
        pairs = (pair for each in tables for pair in re.findall(_ALIAS_PAIR, each))
        return [_Alias(name, target, join(folder, target)) for name, target in pairs]

    def _find_damaged(self, kind: str, folder: str) -> list[Gap]:
        return [*filter(None, map(self._files.damage, self.layout(kind).configuration(folder)))]

    def _new_name(self, name: str, kind: str) -> _Name:
        return _Name(name, self.layout(kind), self._files)

    def _new_target(self, path: str, imp: Import) -> _Target:
        return _Target(path, imp, self.layout(imp.kind), self._real_path)

    def _load_layout(self, kind: str) -> Layout:
        return formats.language_named(kind).layout(self._files)


class _Target:
    """What one import stands for. Its paths are looked for when they are first needed."""

    __slots__ = ("_elsewhere", "_import", "_layout", "_nearby", "_path", "_real_path", "names")

    def __init__(
        self, path: str, imp: Import, layout: Layout, real_path: Callable[[str], str]
    ) -> None:
        if len(imp.module) > _MAX_MODULE_LENGTH or len(imp.scope) > _MAX_MODULE_LENGTH:
            imp = imp._replace(module=imp.module[:_MAX_MODULE_LENGTH], scope="")
        self._path, self._import, self._layout, self._real_path = path, imp, layout, real_path
        self.names = layout.names(path, imp)
        self._nearby: Sequence[str] | None = None
        self._elsewhere: Sequence[str] | None = None

    def nearby(self) -> Sequence[str]:
        if self._nearby is None:
            self._nearby = self._followed(self._layout.nearby(self._path, self._import))
        return self._nearby

    def elsewhere(self) -> Sequence[str]:
        if self._elsewhere is None:
            self._elsewhere = self._followed(self._layout.elsewhere(self._path, self._import))
        return self._elsewhere

    def linked(self) -> list[str]:
        """What lies behind the symlinks on its way, as far as that shows without a listing."""
        return [real for each in self.nearby() if (real := self._real(each)) != each]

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
