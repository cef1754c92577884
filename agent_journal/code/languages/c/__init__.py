"""C and C++, whose macros no grammar can parse. They have a reader of their own, in this folder.

Brackets and semicolons cut the text into declarations, the grammar names each one once its macros,
bodies and values are gone, and what is compared is tokens. No step depends on layout or on error
recovery.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent_journal.code import layouts
from agent_journal.code.gaps import Gap
from agent_journal.code.languages import Language
from agent_journal.code.layouts import DottedLayout, Layout, join, parent, under_roots
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax import import_reading
from agent_journal.code.syntax.expressions import OVERFLOWING, Dialect, Token
from agent_journal.code.syntax.import_reading import Collector, Import, Keyword, Scanner, keyword
from agent_journal.code.syntax.lexer import BLOCK_COMMENT, C_COMMENTS, QUOTED, QUOTED_OR_OPEN, Lexer
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Precedence, Scoping
from agent_journal.code.syntax.tree import Node, name_text, named_children
from agent_journal.model.lazy_pattern import lazy_pattern

LEXER = Lexer(
    C_COMMENTS + rb"|\\\n",
    rb'(?:u8|[uUL])?(?:R"(?P<fence>[^\s()]{0,16})\((?s:.*?)\)(?P=fence)"|%b)' % QUOTED,
)


def _declarators(node: Node) -> Iterator[DefinitionNodes]:
    """The finder for declarations: `int a, *b(), (*c)()` has a function and two variables."""
    for declarator in node.children_by_field_name("declarator"):
        name, nearest = declarator, ""
        path: list[str] = []
        while name.type.endswith("declarator") or name.type == "qualified_identifier":
            if name.type == "qualified_identifier":
                path += filter(None, [name_text(name.child_by_field_name("scope"))])
            elif name.type != "parenthesized_declarator":
                nearest = name.type
            inner = name.child_by_field_name("declarator") or name.child_by_field_name("name")
            if (inner := inner or next(reversed(named_children(name)), None)) is None:
                return
            name = inner
        kind = "function" if nearest == "function_declarator" else "variable"
        kind = "type" if node.type == "type_definition" else kind
        yield DefinitionNodes(kind, node, name, path=(*path, name_text(name)), encloses=False)


def _declaration(node: Node) -> Iterator[DefinitionNodes]:
    """A prototype stands for its function only where the definition is in another file."""
    for found in _declarators(node):
        yield replace(found, precedence=Precedence.MENTIONS) if found.kind == "function" else found


TABLE = LanguageTable(
    grammar="tree_sitter_c",
    lexer=LEXER,
    has_directives=True,
    scoping=Scoping(
        functions="function_definition lambda_expression",
        declarations="declaration.declarator",
        is_provable=False,
    ),
    definitions={"function_definition type_definition": _declarators, "declaration": _declaration},
    searched=frozenset(),
)
_CPP_TABLE = replace(
    TABLE,
    grammar="tree_sitter_cpp",
    # A prototype that says more than the definition, such as default arguments, is part of it.
    definitions={"function_definition type_definition declaration": _declarators},
    overloads_ordered=False,
)


def _read_outline(table: LanguageTable, source: SourceText) -> Outline:
    from agent_journal.code.languages.c.reader import CReader

    return CReader(table, source).outline()


# Imports: `#include` and its variants, and C++20's `import`.


_AFTER_RAW_PREFIX = rb"(?:(?<=\bR)|(?<=\b[uUL]R)|(?<=\bu8R))"
_SCANNER = Scanner(
    b"/\"'<",
    b"|".join(
        [
            C_COMMENTS,
            _AFTER_RAW_PREFIX + rb'"(?P<fence>[^\s()"]{0,16})\((?s:.*?)\)(?P=fence)"',
            rb"(?<=[\da-fA-F])'(?=\w(?!'[^\w]))",  # a separator between digits
            rb"(?<=include )<[^>\n]{1,200}+>",
            rb'(?!%b")(?:%b)' % (_AFTER_RAW_PREFIX, QUOTED_OR_OPEN),
        ]
    ),
    unclosed=_AFTER_RAW_PREFIX + b'"',
)
_GAP = rb"(?:[ \t]++|\\\n|%b)*+" % BLOCK_COMMENT
_IMPORT_KEYWORDS = (
    rb"#(?:[ \t]++|\\\n|/\*[^*\n]*+\*/)*+(?P<directive>include_next|include|import|if|el|endif)|"
    + keyword(b"import", rb'(?=[ \t]*+[<":]|[ \t]++[\w.]++[ \t]*+;)')
)
_HEADER = lazy_pattern(_GAP + rb'(?:(?P<header><[^>\n]++>|"[^"\n]++")|(?P<name>[\w.]++|:))')
_DISABLED = lazy_pattern(rb"[ \t]++0%b(?:\n|//)" % _GAP)
_LEADING = lazy_pattern(rb"(?:.*\*/)?\s*(?:export\s+)?")


@import_reading.by_keywords("c", _IMPORT_KEYWORDS, _SCANNER)
def read_imports(keywords: list[Keyword], found: Collector) -> None:
    text = found.text
    disabled = 0  # the depth of conditionals within an `#if 0`, which is used as a comment
    for match in keywords:
        directive = match["directive"]
        if not _LEADING.fullmatch(import_reading.line_before(text, match.start())):
            continue
        if directive == b"if":
            if disabled or _DISABLED.match(text, match.end()):
                disabled += 1
        elif directive == b"endif" or (directive == b"el" and disabled == 1):
            disabled = max(disabled - 1, 0)
        elif directive != b"el" and not disabled:
            operand = _HEADER.match(text, match.end())
            if operand is None:
                found.unreadable |= directive is not None
            elif operand["header"]:
                header = operand["header"].decode()
                words = "#include" if directive else "import"
                found.add(match.start(), f"{words} {header}", header.replace("\\", "/"))
            elif not directive and (name := operand["name"].decode()) != ":":
                found.add(match.start(), f"import {name}", name, kind="cpp")
    found.unreadable |= disabled > 0


class IncludeLayout(Layout):
    """The build decides where headers are looked for, so the usual places are tried."""

    _ROOTS = ("", "include", "src")

    def spell(self, name: str) -> str:
        return name.strip("<>")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        header = imp.module[1:-1]
        beside = self._beside(path, imp)
        written = [] if header.startswith("../") else [join(header)]
        return [*written, *layouts.after_folders(beside, self._ROOTS)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        header = imp.module[1:-1]
        # `<time.h>` is not the `time.h` beside the file, unless that is in an `include` folder.
        is_library = imp.module.startswith("<") and "/" not in header
        roots = ("include",) if is_library else self._ROOTS
        searched = under_roots(parent(path), roots, header)
        return self._beside(path, imp) or self.files.first_file(searched)

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        header = imp.module[1:-1]
        ending = f"/include/{header}" if imp.module.startswith("<") else f"/{header}"
        return self.files.ending_with(ending, path)

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        return [imp.module[1:-1].rpartition(".")[0]]

    def _beside(self, path: str, imp: Import) -> list[str]:
        header = imp.module[1:-1]
        file = join(parent(path), header)
        exists = imp.module.startswith('"') and self.files.is_file(file)
        return [file] if exists or header.startswith("../") else []


def _without_braces(tokens: Sequence[Token]) -> Sequence[Token]:
    """In C++, `int limit{5}` is `int limit = 5`."""
    is_braced = len(tokens) == 3 and (tokens[0].text, tokens[2].text) == ("{", "}")
    return tokens[1:2] if is_braced else tokens


def _included_by_macro(text: bytes, _: Lexer) -> Iterator[Gap]:
    if re.search(rb"(?m)^[ \t]*+#[ \t]*+include[ \t]++[A-Za-z_]", text):
        macros = re.sub(rb"(?m)^(?![ \t]*+#[ \t]*+define\b.*[<\"/]).+", b"", text)
        yield Gap("it includes what a macro names", macros.decode())


LANGUAGE = Language(
    TABLE,
    Dialect(overflowing=OVERFLOWING, joins_strings="", joins_neighbours=True, nulls="null nullptr"),
    read_imports,
    IncludeLayout,
    read_outline=_read_outline,
    # The grammar rejects most real headers, and sees no comment inside a macro.
    parser_finds_comments=False,
    gap_finders=[_included_by_macro],
)
CPP = LANGUAGE._replace(
    table=_CPP_TABLE,
    dialect=LANGUAGE.dialect._replace(unwrap=_without_braces),
    # An `#include` has C's layout. The name of a C++20 module says nothing about its file.
    layout=DottedLayout,
)
