"""Kotlin."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from agent_journal.code.languages import Language, java
from agent_journal.code.layouts import JavaLayout
from agent_journal.code.syntax import lexer, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import OVERFLOWING, Dialect
from agent_journal.code.syntax.import_reading import by_query, keyword
from agent_journal.code.syntax.lexer import NAME, PARENTHESES, QUOTED, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, DetachedPrefix, LanguageTable, Scoping
from agent_journal.code.syntax.tree import Node, children, find_child, has_syntax_error, parse, text

_LEXER = Lexer(lexer.NESTING_COMMENTS, rb'"""(?s:.*?)"""+|`[^`\n]+`|' + QUOTED)
# Names that the grammar takes for keywords at the start of a statement.
_KEYWORD_LIKE = re.compile(
    rb"(?<![\w\\])(?:[ia](?=(?:(?<=i)[ns]|(?<=a)s)[_\d])|(?=(?:abstract|actual|annotation|const"
    rb"|crossinline|data|enum|expect|external|final|infix|inline|inner|internal|lateinit|noinline"
    rb"|open|operator|override|private|protected|public|sealed|suspend|tailrec|value|vararg)"
    rb"(?:\s*(?:[.\[]|\?\.|!!|[-+*/]?=)|(?<!suspend)\(|\+\+|--))\w)"
)
_WRAPPED_HEADER = re.compile(
    rb"\bclass [\w<>,:?@ ]+\n(?:[ \t]*@[\w.:]+(?:\([^\n/]*\))?\n)*[ \t]*(?:[@\w]+ )*constructor\("
)


def _join_headers(source: bytes) -> bytes:
    """The grammar fails on a primary constructor that starts a line."""
    return _WRAPPED_HEADER.sub(lambda header: header[0].replace(b"\n", b" "), source)


def _property(node: Node) -> Iterator[DefinitionNodes]:
    if variable := find_child(node, "variable_declaration"):
        value = tree.after_equals(children(node)) or find_child(node, "property_delegate")
        name, getter = find_child(variable, "identifier"), find_child(node, "getter")
        yield DefinitionNodes("variable", node, name, getter, value)


_interpolated = rewrites.interpolated("interpolation")


def _string(node: Node) -> Sequence[Item]:
    """The grammar reads `$name` as text, so such a string is never joined to the next."""
    items = _interpolated(node)
    return [b"$", *items] if b"$" in text(node) else items


def _raw_string(node: Node) -> Sequence[Item]:
    """Its indentation is cosmetic only if a call takes that away."""
    trimmed = text(node.next_named_sibling) in (b"trimIndent", b"trimMargin")
    if trimmed and tree.next_sibling_type(node) == ".":
        return rewrites.text_block(node)
    return rewrites.verbatim(node)


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(f()) { }` calls a result and `({ })` is no block. The grammar reads `-a.b` as `(-a).b`."""
    if inner.type == "lambda_literal":
        return tree.parent_type(node) in ("if_expression", "when_entry")
    followers = {
        "unary_expression": (".", "?.", "[", "!!", "value_arguments", "annotated_lambda"),
        "navigation_expression": ("value_arguments", "annotated_lambda"),
        "call_expression": ("annotated_lambda",),
    }
    return inner.type in followers and tree.next_sibling_type(node) in followers[inner.type]


_sum = rewrites.concatenation("+", word_set("string_literal"), _string)


def _continued(node: Node) -> Sequence[Item]:
    """A line that starts with a sign or `[` is a new statement, though the grammar reads on."""
    first, *rest = children(node)
    starts_line = rest and rest[0].start_point.row > first.end_point.row
    if starts_line and rest[0].type in ("+", "-", "[", "::") and not _bracketed(node):
        return [first, b";", *rest]
    return _sum(node) if node.type == "binary_expression" else node.children


def _bracketed(node: Node) -> bool:
    """Whether the nearest bracket around a node is one in which line breaks mean nothing."""
    while parent := node.parent:
        before = (child.type for child in parent.children if child.end_byte <= node.start_byte)
        brackets = [kind for kind in before if kind in ("(", "[", "{", "${", ")")]
        if brackets and brackets[-1] != ")":
            return brackets[-1] != "{"
        node = parent
    return False


# The annotations of top-level declarations. Where a statement may stand, the grammar often reads
# an annotation and what follows it as an expression, and reports no error. So it is shown the
# declaration alone, and the annotations in a class, where they are not ambiguous.


_DECLARES = frozenset(
    b"class interface object fun val var typealias public private internal protected expect actual "
    b"abstract final open sealed enum annotation data value inline inner const lateinit external "
    b"suspend tailrec operator infix".split()
)
_NESTING = {b"(": 1, b"[": 1, b"{": 1, b")": -1, b"]": -1, b"}": -1}


def _top_level_annotations(source: bytes) -> Iterator[DetachedPrefix]:
    """Each run of annotations that starts a declaration."""
    if b"@" not in source:
        return
    tokens = [m for m in _LEXER.scan(source) if m.lastgroup != "comment"]
    depths = list(accumulate(_NESTING.get(token[0], 0) for token in tokens))
    balanced = not any(depths[-1:]) and min(depths, default=0) >= 0
    index = 0
    while index < len(tokens):
        first, start = index, tokens[index].start()
        outermost = depths[index] == 0 if balanced else source[start - 1 : start] in b"\n"
        while outermost and (after := _annotation_end(tokens, depths, index)):
            index = after
        if index == first:
            index += 1
        elif index < len(tokens) and tokens[index][0] in _DECLARES:
            leads = first == 0 or not _continues(tokens[first - 1], start)
            if leads and (prefix := _read_annotations(source, start, tokens[index].start())):
                yield prefix


def _continues(before: re.Match[bytes], start: int) -> bool:
    """Whether an annotation stands within a declaration. A line may end in the name `data`."""
    same_line = b"\n" not in before.string[before.end() : start]
    return before[0] == b"=" or (same_line and before[0] in _DECLARES)


def _annotation_end(tokens: Sequence[re.Match[bytes]], depths: Sequence[int], at: int) -> int:
    """The token after the annotation that starts at a token; 0 if none does."""

    def word(index: int) -> bytes:
        return tokens[index][0] if index < len(tokens) else b""

    if word(at) != b"@" or word(at + 1) == b"file":
        return 0
    end = at + 1
    while word(end) != b"[" and word(end + 1) in (b".", b":"):
        end += 2
    if word(end) != b"[":
        end += 1
    if word(end) in (b"(", b"["):
        closers = (index for index in range(end, len(tokens)) if depths[index] == depths[at])
        end = next(closers, len(tokens)) + 1
    return end


def _read_annotations(source: bytes, start: int, end: int) -> DetachedPrefix | None:
    """Parses them as those of a method; None if that fails."""
    root = parse(TABLE.grammar, b"class A {\n%b\nfun f()\n}\n" % source[start:end])
    node = None if has_syntax_error(root) else root
    for kind in ("class_declaration", "class_body", "function_declaration", "modifiers"):
        node = node and find_child(node, kind)
    return DetachedPrefix(start, end, node.children) if node else None


_RESPELLINGS = (
    Respelling(rb"(\$\$+)\""),  # `$$"…"`
    # A guard in `when`.
    Respelling(rb"(if +(?!\()[^\n{}]*?|if +%b) *->" % PARENTHESES, after=rb"[\w?>)]+|\".*"),
    # A context in a function's type.
    Respelling(rb"(context%b) *(?:suspend +)?[(\w]" % PARENTHESES, after=rb"[:=(<]"),
    Respelling(rb"(suspend) *\{", NAME),  # `suspend { … }`
    Respelling(rb"@(all:)\w"),  # `@all:A`
    # A class's body on one line.
    Respelling(rb"\{ (?:[a-z]+ )*(?:va[lr]|fun|object|class) [^\n]*[^\s{;]( )\}\n", b";"),
    Respelling(rb"\{ (?:[a-z]+ )*(?:va[lr]|fun) [^\n{}]*[^\s{};]( )\}(?!\n)", b";"),
    # An explicit backing field.
    Respelling(rb"\n[ \t]*(field(?: *:[^=\n]*)?) *=", after=rb"[>?]|[A-Z]\w*"),
    Respelling(rb"catch *\([^()]*(,)\s*\)"),  # A trailing comma.
    Respelling(rb"\n[ \t]*([gs]et)\(\"", NAME),  # A call that is no getter or setter.
    Respelling(rb"val +(\[)[\w, ]+\]", b"("),  # `val [a, b] = c`
    Respelling(rb"val +\[[\w, ]+(\])", b")"),
)


TABLE: LanguageTable = LanguageTable(
    grammar="tree_sitter_kotlin",
    lexer=_LEXER,
    detached_prefixes=_top_level_annotations,
    grammar_workaround=lambda source, root: _KEYWORD_LIKE.sub(b"z", source),
    prepare=_join_headers,
    respellings=_RESPELLINGS,
    switches=java.TABLE.switches + rb"\w*(?:\(.*\))?",
    scoping=Scoping(
        functions="function_declaration anonymous_function secondary_constructor getter setter",
        declarations="property_declaration>variable_declaration "
        "property_declaration>multi_variable_declaration for_statement>variable_declaration "
        "for_statement>multi_variable_declaration catch_block>identifier "
        "lambda_literal>lambda_parameters",
        never_local=rb"_|it|field",
        exposed="class_body class_declaration user_type callable_reference "
        "call_expression>identifier infix_expression>identifier",
        quotation=rb"\bva[lr]\s[^=\n]*\sby\b",
    ),
    definitions={
        "class_declaration object_declaration": SimpleFinder(
            "class", body="class_body enum_class_body"
        ),
        # Its members are named after the class, as they are in a call.
        "companion_object": SimpleFinder(
            "class", body="class_body", default_name="Companion", encloses=False
        ),
        "function_declaration": SimpleFinder("function", body="function_body"),
        "secondary_constructor": SimpleFinder(
            "constructor", "", "block", default_name="constructor"
        ),
        "property_declaration": _property,
        "class_parameter": SimpleFinder("field", "identifier", value="=", only_with="val var"),
        "enum_entry": SimpleFinder("member", "identifier", "class_body", "value_arguments"),
        "type_alias": SimpleFinder("type", "type", "", "="),
    },
    closures=word_set("block lambda_literal"),
    namespaces=word_set("package_header"),
    skipped=word_set("modifiers import string_literal"),
    marks_names_in_strings=b"$",
    overloads_ordered=False,
    ignored=word_set("line_comment block_comment ;"),
    rewrites={
        "string_literal": _string,
        "multiline_string_literal": _raw_string,
        "character_literal": rewrites.verbatim,
        "number_literal float_literal": rewrites.number,
        "parenthesized_expression": rewrites.parentheses(_parentheses_matter),
        "binary_expression index_expression navigation_expression": _continued,
    },
)


_IMPORTS = "[(package_header) (import)] @import"
_NAMING = java.NAMING._replace(
    imports="import",
    implicit="java.lang kotlin kotlin.collections kotlin.io kotlin.text",
    has_keywords=True,
    has_extensions=True,
)
LANGUAGE = Language(
    TABLE,
    Dialect(
        levels=("shl shr and or xor", "+ -", "* / %"),
        overflowing=OVERFLOWING,
        interpolation=r"(?<!\\)\$[\w{]",
    ),
    by_query("java", keyword(b"import"), _IMPORTS)(java.read_declarations),
    JavaLayout,
    naming=_NAMING,
)
