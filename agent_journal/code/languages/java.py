"""Java."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agent_journal.code.languages import Language
from agent_journal.code.layouts.namespaces import JavaLayout
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.expressions import OVERFLOWING, Dialect
from agent_journal.code.syntax.import_reading import (
    Collector,
    FileImports,
    Scanner,
    compact,
    keyword,
    line_before,
)
from agent_journal.code.syntax.lexer import (
    CLOSED_COMMENTS,
    GAP,
    NAME,
    QUOTED,
    QUOTED_OR_OPEN,
    TRIPLE_QUOTED,
    WORD,
    Lexer,
    Respelling,
)
from agent_journal.code.syntax.parsing import lazy_grammar
from agent_journal.code.syntax.rewrites import (
    dropping,
    for_types,
    lone_parameter,
    parent_type,
    unwrap,
)
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    SimpleFinder,
    find_child,
    named_children,
    text,
    word_set,
)

if TYPE_CHECKING:
    from tree_sitter import Node


_QUALIFIED_PATTERN = re.compile(rb"\b(?:instanceof|case)\s+\w+(?:\.\w+)+\s*\(")


def _grammar_workaround(source: bytes, root: Node) -> bytes:
    """The grammar fails on a record pattern whose type has a dot in it."""
    return _QUALIFIED_PATTERN.sub(lambda match: match[0].replace(b".", b"_"), source)


def _components(parameters: Node) -> Iterator[DefinitionNodes]:
    if parent_type(parameters) == "record_declaration":
        for component in named_children(parameters):
            yield DefinitionNodes("property", component, find_child(component, "name"))


def _string(node: Node) -> Sequence[Item]:
    return literals.text_block(node) if text(node).startswith(b'"""') else literals.quoted(node)


def _may_define(node: Node, source: bytes) -> bool:
    return source.find(b"{", *node.byte_range) >= 0 or node.type in TABLE.definitions


# Valid code that the grammar rejects or misreads, most of it newer than the grammar.
_REJECTED = (
    Respelling(rb"import +(module) +\w"),
    Respelling(rb"(value) +(?:class|record) +[A-Z\w]+ *[{(<ei]"),
    Respelling(rb"case +(final) +\w"),
    Respelling(rb"case +[\w.]+ +_((?:\s*,\s*[\w.]+ +_)+)"),
    Respelling(rb"(@\w+) *\.\.\."),
    # A constructor may do something before it calls another.
    Respelling(rb"(super)\s*\(", NAME, after=rb"[;}]"),
    Respelling(rb"(this)\s*\(", NAME, after=rb"[;}]"),
    Respelling(rb"(\.)(?<=\w\.)[A-Z]\w*\((?:var|int|long|double|boolean|[A-Z]\w*) +\w+[,)]", b"_"),
)


TABLE = LanguageTable(
    grammar=lazy_grammar("tree_sitter_java"),
    lexer=Lexer(strings=TRIPLE_QUOTED + b"|" + QUOTED),
    grammar_workaround=_grammar_workaround,
    respellings=_REJECTED,
    definitions={
        "class_declaration": SimpleFinder("class"),
        "record_declaration": SimpleFinder("class"),
        "formal_parameters": _components,
        "interface_declaration": SimpleFinder("interface"),
        "annotation_type_declaration": SimpleFinder("interface"),
        "annotation_type_element_declaration": SimpleFinder("method", value="value"),
        "enum_declaration": SimpleFinder("enum"),
        "enum_constant": SimpleFinder("member", value="arguments"),
        "method_declaration": SimpleFinder("method"),
        "constructor_declaration": SimpleFinder("constructor"),
        "compact_constructor_declaration": SimpleFinder("constructor"),
        "variable_declarator": SimpleFinder("field", value="value"),
    },
    wrappers=word_set("field_declaration constant_declaration"),
    closures=word_set("block"),
    may_define=_may_define,
    namespaces=word_set("package_declaration"),
    skipped=word_set("modifiers import_declaration"),
    overloads_ordered=False,
    fields_differ_from_methods=True,
    ignored=word_set("line_comment block_comment"),
    rewrites={
        "string_literal": _string,
        **for_types("decimal_integer_literal hex_integer_literal", literals.number),
        **for_types("binary_integer_literal decimal_floating_point_literal", literals.number),
        **for_types("class_body interface_body enum_body_declarations block", dropping(";")),
        "enum_body": dropping(","),
        "parenthesized_expression": unwrap,
        "inferred_parameters": lone_parameter,
        "binary_expression": literals.concatenation("+", word_set("string_literal"), _string),
    },
)


# Imports: `import`, also static, aliased or with a wildcard.


_TEXT_BLOCK = rb'"""(?:[^"\\]++|\\(?s:.)|"(?!""))*+"""'
_SCANNER = Scanner(
    b"/\"'", rb'%b|%b|(?!""")(?:%b)' % (CLOSED_COMMENTS, _TEXT_BLOCK, QUOTED_OR_OPEN), rb'/\*|"""'
)
_IMPORT_KEYWORDS = re.compile(keyword(b"import") + b"|" + keyword(b"package"))
_PART = rb"(?!import\b)%b|`[^`\n]++`" % WORD
_NAME = re.compile(
    rb"%(gap)b(?:(?P<modifier>static|module)\s%(gap)b(?=\w))?"
    rb"(?P<name>(?:%(part)b)(?:%(gap)b\.%(gap)b(?:%(part)b|\*))*+)(?!\s*+\.)"
    % {b"gap": GAP, b"part": _PART}
)


def read_imports(
    text: bytes, table: LanguageTable, scanner: Scanner = _SCANNER, *, is_reserved: bool = True
) -> FileImports:
    """Unless `import` is reserved, a function or a variable may have that name."""
    candidates = [*_IMPORT_KEYWORDS.finditer(text)]
    last = max((match.start() for match in candidates if match[0] == b"import"), default=-1)
    candidates = [match for match in candidates if match.start() <= last]
    keywords, hidden = scanner.in_code(text, candidates, table)
    found, package = Collector(text, "java", hidden), ""
    for match in keywords:
        statement = _NAME.match(text, match.end())
        before = line_before(text, match.start()).strip()
        if not is_reserved and before and not before.endswith((b";", b"*/")):
            continue
        if statement is None:
            is_expression = re.match(rb" *[(.=:,){?]", text[match.end() : match.end() + 10])
            found.unreadable |= match[0] == b"import" and not is_expression
            continue
        name = compact(statement["name"]).replace("`", "")
        if match[0] == b"package":
            package = name
        else:
            modifier = f"{statement['modifier'].decode()} " if statement["modifier"] else ""
            found.add(match.start(), f"import {modifier}{name}", name, package)
    return found.result()


LANGUAGE = Language(TABLE, Dialect(overflowing=OVERFLOWING), read_imports, JavaLayout)
