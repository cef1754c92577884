"""What may hide an import from the readers: a language that has none, or a computed name."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator

from agent_journal.code import comments, formats
from agent_journal.code.gaps import Gap
from agent_journal.code.syntax.import_reading import FileImports, Import, line_before
from agent_journal.code.syntax.lexer import Lexer, word_set
from agent_journal.model import path_kinds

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
_IMPORT_LIKE = re.compile(
    r"""(?m)^[^\w\n]*+(?:(?:c?import|using|include|forward)\b[ \t(]++\S|use[ \t]++["'A-Z]"""
    r"""|from[ \t]++\S++[ \t]++c?import\b|from[ \t]*+["']|page[ \t]++import\b)[^\n]*+"""
    r"""|^[^\n]*?\b(?:import\(|require(?:_relative|_once)?(?:\(| ["']))[^\n]*+"""
)
# MDX's statements start a paragraph, and Astro's stand between two `---` at the top.
_SCRIPT_BLOCKS = re.compile(
    r"(?ms)^```.*?^```|(\A\s*---\n)(.*?)(?=^---)|(?:\A|(?<=\n\n))()((?:import|export)\s.*?)(?=\n$)"
)
_NOT_LITERAL = rb"""(?![\s(]*+(?:"[^"#$\n]*+"|'[^'\n]*+'|`[^`$]*+`)[ \t]*+(?:[,);#\n]|if\b))"""
# By family, what starts an import of a name that is only known when the program runs. Each pattern
# starts with a literal, which is found many times faster than a choice between several.
_COMPUTED = {
    "python": (
        *(rb"import_module\(" + _NOT_LITERAL, rb"__import__\(" + _NOT_LITERAL),
        *(rb"spec_from_file_location\(", rb"run_(?:module|path)\(", rb"importorskip\("),
    ),
    "javascript": (
        rb"require(?:\(%b|\.context|Actual\()" % _NOT_LITERAL,
        rb"import(?:\(%b|\.meta\.glob)" % _NOT_LITERAL,
        *(rb"createRequire\(", rb"Worker\(\s*new URL"),
    ),
    "ruby": (rb"require(?:_relative)?[ (]" + _NOT_LITERAL, rb"method\(:require"),
    "rust": (rb"include!\(",),
    "lua": (rb"require ?\(" + _NOT_LITERAL,),
    "php": (rb"(?:require|include)(?:_once)?[ (][^;\n]*\$",),
}
# TypeScript's `/// <reference>`, a component's `<script src>` and a Java module's `requires`.
_DIRECTIVE = rb"""(?:/// *<reference +(?:types|path)|<script\s[^<>]*src)=["'][^"'\n]+"""
_DIRECTIVES = {"javascript": _DIRECTIVE, "java": rb"requires (?:\w+ ){0,2}\w+\.[\w.]+;"}


def is_source(path: str) -> bool:
    """Whether its name is that of a language with imports, for which there is no grammar."""
    extension = _extension(path)
    return extension in _SOURCES or extension in _READ_AS or extension == "ipynb"


def may_import(path: str) -> bool:
    """False for data and prose. A file of an unknown kind may be code."""
    is_data = formats.family(path) or _extension(path) in _DATA or path_kinds.is_lock_file(path)
    return not (is_data or path_kinds.is_prose(path) or path_kinds.is_binary(path))


def read(path: str, content: bytes) -> FileImports | None:
    """For a file in no language with a reader. None if nothing in it is like an import."""
    text, extension = comments.decoded(content) if may_import(path) else None, _extension(path)
    if text is None:
        return None
    why = "imports are not read in its language"
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if extension == "ipynb":
            return _notebook(text)
    if extension in _SOURCES or extension == "ipynb":
        return FileImports([], False, [Gap(why, text)])
    known = FileImports([], False)
    if extension in _READ_AS:
        scripts = _SCRIPT_BLOCKS.sub(_as_script, text) if extension in ("astro", "mdx") else text
        known = _read_as(_READ_AS[extension], scripts)
    understood, gaps, at, line = {each.line for each in known.imports}, [], 0, 1
    for found in _IMPORT_LIKE.finditer(text) if extension != "mdx" or known.unreadable else ():
        line, at = line + text.count("\n", at, found.start()), found.start()
        gaps += [Gap(why, found[0][:1000], line)] * (line not in understood)
    return FileImports(known.imports, False, gaps) if gaps or known.imports else None


def computed(path: str, text: bytes, lexer: Lexer) -> Iterator[Gap]:
    """If the file computes the name of an import, any name in its strings may be a part of it."""
    family = formats.family(path) or ("python" if text.startswith(b"#!") else "")
    if family == "c" and re.search(rb"(?m)^[ \t]*+#[ \t]*+include[ \t]++[A-Za-z_]", text):
        macros = re.sub(rb"(?m)^(?![ \t]*+#[ \t]*+define\b.*[<\"/]).+", b"", text)
        yield Gap("it includes what a macro names", macros.decode())
    for found in re.finditer(_DIRECTIVES[family], text) if family in _DIRECTIVES else ():
        if not line_before(text, found.start()).lstrip().startswith((b"//", b"*")):
            line = text.count(b"\n", 0, found.start()) + 1
            yield Gap("it imports by a directive", found[0].decode(errors="replace"), line)
    starts = {m.start() for each in _COMPUTED.get(family, ()) for m in re.finditer(each, text)}
    is_computed, at, kept = False, 0, []
    for token in lexer.scan(text, 0, len(text)) if starts else ():
        is_computed |= token.start() in starts and token.lastgroup != "comment"
        if token.lastgroup == "string" and not re.search(rb"\s", token[0]):
            kept += [b"\n" * text.count(b"\n", at, token.start()), token[0], b" "]
            at = token.end()
    if is_computed:
        kept += re.findall(rb"%[wWiI][\[({<][^\])}>]*", text) if family == "ruby" else ()
        yield Gap("it computes the name of an import", b"".join(kept).decode(errors="replace"))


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
    return found._replace(gaps=[*computed(name, source, language.table.lexer)])


def _as_script(block: re.Match[str]) -> str:
    opening, code = block[1] or "", block[2] or block[4]
    if code is None:
        return "\n" * block[0].count("\n")
    return "<script>" + "\n" * opening.count("\n") + code + "</script>"


def _extension(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[2] if "." in name else ""
