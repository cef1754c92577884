"""Java. It is the model for a new language: a table, its imports, and then `LANGUAGE`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from agent_journal.code.languages import Language
from agent_journal.code.layouts import JavaLayout
from agent_journal.code.syntax import import_reading, lexer, rewrites
from agent_journal.code.syntax.definitions import SimpleFinder, record_components
from agent_journal.code.syntax.expressions import OVERFLOWING, Dialect
from agent_journal.code.syntax.import_reading import Collector, Imported, Naming, compact, keyword
from agent_journal.code.syntax.lexer import NAME, QUOTED, TRIPLE_QUOTED, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import LanguageTable, Scoping
from agent_journal.code.syntax.tree import Node, find_child, name_text, text

_QUALIFIED_PATTERN = re.compile(rb"\b(?:instanceof|case)\s+\w+(?:\.\w+)+\s*\(")


def _grammar_workaround(source: bytes, root: Node) -> bytes:
    """The grammar fails on a record pattern whose type has a dot in it."""
    return _QUALIFIED_PATTERN.sub(lambda match: match[0].replace(b".", b"_"), source)


def _string(node: Node) -> Sequence[Item]:
    return rewrites.text_block(node) if text(node).startswith(b'"""') else rewrites.quoted(node)


def _may_define(node: Node, source: bytes) -> bool:
    """Within a method, only a class defines names, and every class has braces."""
    return source.find(b"{", *node.byte_range) >= 0 or node.type in TABLE.definitions


_RESPELLINGS = (
    Respelling(rb"import +(module) +\w"),  # `import module java.base;`
    Respelling(rb"(value) +(?:class|record) +[A-Z\w]+ *[{(<ei]"),  # `value class A {`
    Respelling(rb"case +(final) +\w"),  # `case final A a ->`
    Respelling(rb"case +[\w.]+ +_((?:\s*,\s*[\w.]+ +_)+)"),  # `case A _, B _ ->`
    Respelling(rb"(@\w+) *\.\.\."),  # `String @A ... rest`
    # A constructor may do something before it calls another.
    Respelling(rb"(super)\s*\(", NAME, after=rb"[;}]"),
    Respelling(rb"(this)\s*\(", NAME, after=rb"[;}]"),
    # A nested record pattern whose type has a dot: `A(b.C(int d))`.
    Respelling(rb"(\.)(?<=\w\.)[A-Z]\w*\((?:var|int|long|double|boolean|[A-Z]\w*) +\w+[,)]", b"_"),
)


TABLE = LanguageTable(
    grammar="tree_sitter_java",
    lexer=Lexer(strings=TRIPLE_QUOTED + b"|" + QUOTED),
    grammar_workaround=_grammar_workaround,
    respellings=_RESPELLINGS,
    switches=rb"@(?:\w+\.)*(?:Disabled|Enabled|Ignore\b|Conditional|Profile\b)",
    scoping=Scoping(
        functions="method_declaration constructor_declaration lambda_expression",
        declarations="variable_declarator.name enhanced_for_statement.name resource.name "
        "catch_formal_parameter.name lambda_expression.parameters",
        scopes="try_with_resources_statement",
        exposed="class_body interface_body enum_body record_declaration switch_label",
    ),
    definitions={
        "class_declaration record_declaration": SimpleFinder("class"),
        "formal_parameters": record_components,
        "interface_declaration annotation_type_declaration": SimpleFinder("interface"),
        "annotation_type_element_declaration": SimpleFinder("method", value="value"),
        "enum_declaration": SimpleFinder("enum"),
        "enum_constant": SimpleFinder("member", value="arguments"),
        "method_declaration": SimpleFinder("method"),
        "constructor_declaration compact_constructor_declaration": SimpleFinder("constructor"),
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
        "decimal_integer_literal hex_integer_literal": rewrites.number,
        "binary_integer_literal decimal_floating_point_literal": rewrites.number,
        "class_body interface_body enum_body_declarations block": rewrites.dropping(";"),
        "enum_body": rewrites.dropping(","),
        "parenthesized_expression": rewrites.unwrap,
        "inferred_parameters": rewrites.lone_child,
        "binary_expression": rewrites.concatenation("+", word_set("string_literal"), _string),
    },
)


# Imports. Kotlin reads its own with the same functions.


def read_declarations(nodes: list[Node], found: Collector) -> None:
    """`import`, also static, aliased or with a wildcard, in the package that is declared first."""
    package = ""
    for node in nodes:
        path = find_child(node, "scoped_identifier", "qualified_identifier", "identifier") or node
        name = compact(text(path)).replace("`", "")
        if node.type.startswith("package"):
            package = name
            continue
        found.unreadable |= b"import" in map(text, path.children)  # `import a.` has run on.
        if _has_wildcard(node):
            name += ".*"
        head = text(node)[: path.start_byte - node.start_byte]
        words = re.sub(lexer.SLASH_COMMENTS, b" ", head).split()
        found.add(node.start_byte, f"{b' '.join(words).decode()} {name}", name, package)


def _has_wildcard(statement: Node) -> bool:
    return b"*" in map(text, statement.children)


def _imported(statement: Node) -> Iterator[Imported]:
    """In Kotlin, a second name is the alias."""
    names = [name_text(each) for each in statement.children if each.type.endswith("identifier")]
    for module in names[:1]:
        name = "*" if _has_wildcard(statement) else names[-1].rpartition(".")[2]
        yield Imported(statement, name, module)


NAMING = Naming(
    "java",
    "import_declaration",
    _imported,
    own_module="{package}",
    separator=".",
    implicit="java.lang",
    shares_package=True,
)
_IMPORTS = "[(package_declaration) (import_declaration)] @import"
_REQUIRES = rb"requires (?:\w+ ){0,2}\w+\.[\w.]+;"  # in module-info.java
LANGUAGE = Language(
    TABLE,
    Dialect(overflowing=OVERFLOWING),
    import_reading.by_query("java", keyword(b"import"), _IMPORTS)(read_declarations),
    JavaLayout,
    gap_finders=[import_reading.import_directives(_REQUIRES)],
    naming=NAMING,
)
