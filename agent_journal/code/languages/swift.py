"""Swift."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from agent_journal.code.languages import Language
from agent_journal.code.layouts import DottedLayout, closest, parent, under_roots
from agent_journal.code.symbols import dotted
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder, with_default_beside
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, by_query, keyword
from agent_journal.code.syntax.lexer import NAME, NESTING_COMMENTS, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    LanguageTable,
    Parameter,
    Precedence,
    Scoping,
)
from agent_journal.code.syntax.tree import Node, children, find_child, name_text, text

_LEXER = Lexer(
    NESTING_COMMENTS,
    rb'(?P<hashes>#++)"(?s:.*?)"(?P=hashes)|"""(?s:[^\\]|\\.)*?"""'
    rb'|"(?:\\\((?:[^()"\n]|"[^"\n]*+"|\([^()\n]*+\))*+\)|[^"\\\n]|\\.)*+"',
    directives=rb"#(?:if|elseif|else|endif)\b[^\n]*",
)
_RESPELLINGS = (
    # The value `()`.
    Respelling(rb"(\(\))(?=[,)])", NAME, after=rb"[(:,=]"),
    Respelling(rb"return +(\(\))(?=\s*[\n}])", NAME),
    Respelling(rb"for [^\n{]*? in +(try(?: +await)?) "),  # `for a in try await b`
    # A directive around the cases of a `switch`.
    Respelling(rb"(#if [^\n]*)\s+case [^\n]*:\s[^#]*+(#endif)"),
    Respelling(rb"(#(?:warning|error)\(.*\))(?=\n)"),  # `#warning("…")`
    Respelling(rb"(&)(?=<<|>>|[-+*]=)"),  # `&<<`, `&+=`
)
_ACCESSORS = word_set("computed_property willset_didset_block")
_KINDS = {"enum": "enum", "protocol": "interface"}
_OPERAND_ENDINGS = ("_literal", "_identifier", "_suffix", "_type", "_expression", "_arguments")
_NOT_SPLICED = word_set("tuple_expression self_expression super_expression interpolated_expression")


def _type(node: Node) -> Iterator[DefinitionNodes]:
    """An extension's members are the type's. It is the symbol only where the type is not."""
    keyword, name = text(find_child(node, "declaration_kind")).decode(), find_child(node, "name")
    yield DefinitionNodes(
        _KINDS.get(keyword, "class"),
        node,
        name,
        find_child(node, "body"),
        path=tuple(dotted(name_text(name)).split(".")),
        precedence=Precedence.MENTIONS if keyword == "extension" else Precedence.DECLARES,
    )


def _declarators(node: Node) -> tuple[list[Node], list[list[Node]]]:
    """For `let a = 1, b = 2`: what comes before the first name, and the nodes of each name."""
    parts, first = children(node), node.child_by_field_name("name")
    at = parts.index(first) if first else len(parts)
    return parts[:at], tree.between_commas(parts[at:])


def _properties(node: Node) -> Iterator[DefinitionNodes]:
    head, runs = _declarators(node)
    for run in runs:
        body = next((each for each in run if each.type in _ACCESSORS), None)
        if name := run[0].child_by_field_name("bound_identifier"):
            yield DefinitionNodes(
                "variable", node, name, body, tree.after_equals(run), own_declaration=[*head, *run]
            )


def _cases(body: Node) -> Iterator[DefinitionNodes]:
    """In an enum of integers, a case without a value has its position as its value."""
    split = [(entry, *_declarators(entry)) for entry in tree.children_of_type(body, "enum_entry")]
    cases = [(entry, head, run) for entry, head, runs in split for run in runs]
    raw_type = body.parent and find_child(body.parent, "inheritance_specifier")
    counts = re.fullmatch(rb"U?Int\d*", text(raw_type))
    implied = rewrites.implied_enum_values(tree.after_equals(run) for _, _, run in cases)
    for (entry, head, run), position in zip(cases, implied, strict=True):
        yield DefinitionNodes(
            "member",
            entry,
            run[0],
            value=tree.after_equals(run),
            own_declaration=[*head, *(each for each in run if each.type != ";")],
            implied=position if counts else (),
            encloses=False,
        )


def _parameters(found: DefinitionNodes) -> Iterator[Parameter]:
    """A parameter answers to its label too."""
    for node in tree.children_of_type(found.node, "parameter"):
        names = {text(each): each for each in tree.children_of_type(node, "simple_identifier")}
        yield from (with_default_beside(node, name) for key, name in names.items() if key != b"_")


def _string(node: Node) -> Sequence[Item]:
    quotes = 1 if node.type == "line_string_literal" else 3
    parts = rewrites.string_parts(node, ["interpolated_expression"], quotes, quotes)
    # Blank space inside `\( a )` is not part of the text.
    parts[1:] = rewrites.map_texts(lambda part: re.sub(rb"\A\s*\)", b")", part), parts[1:])
    parts = rewrites.map_texts(lambda part: re.sub(rb"\\\(\s*\Z", rb"\\(", part), parts)
    if quotes == 1:
        return rewrites.unescaped(parts)
    return [b'"""', *rewrites.outdented(parts, len(text(node).rpartition(b"\n")[2]) - quotes)]


def _in_parentheses(node: Node) -> Sequence[Node] | None:
    inner = children(node)[1:-1] if node.type == "tuple_expression" else []
    return inner if len(inner) == 1 else None


def _is_spliced(kind: str) -> bool:
    is_expression = kind.endswith("_expression") and kind not in _NOT_SPLICED
    return is_expression or kind in ("assignment", "bitwise_operation")


# The grammar reads `a + f(b)` as `(a + f)(b)`, and `a == b && c` as `a == (b && c)`.
_ROWS = rewrites.OperatorRows(
    ("||", "&&", "== != < <= > >= === !==", "+ - | ^", "* / % &"),
    is_spliced=lambda node: _is_spliced(node.type),
    in_parentheses=_in_parentheses,
    is_operand=lambda node: node.type.endswith(_OPERAND_ENDINGS),
    is_boundary=lambda node: node.type in ("=", "+=", "-=", "*=", "/="),
)


def _is_statement(node: Node) -> bool:
    return node.type == "parameter" and tree.parent_type(node).endswith("_declaration")


TABLE = LanguageTable(
    grammar="tree_sitter_swift",
    lexer=_LEXER,
    respellings=_RESPELLINGS,
    has_directives=True,
    scoping=Scoping(
        functions="function_declaration init_declaration computed_property lambda_literal",
        declarations="property_declaration.name for_statement.item",
        names="simple_identifier",
        never_local=rb"_|error|newValue|oldValue",
        exposed="class_body enum_class_body macro_invocation attribute",
        reflection=rb"#if\b|@\w+\s+var\b",
    ),
    definitions={
        "class_declaration protocol_declaration": _type,
        "function_declaration protocol_function_declaration": SimpleFinder("function"),
        "macro_declaration": SimpleFinder("macro", "simple_identifier", "definition"),
        "init_declaration": SimpleFinder("constructor", "", default_name="init"),
        "deinit_declaration": SimpleFinder("method", "", default_name="deinit"),
        "subscript_declaration": SimpleFinder(
            "method", "", "computed_property", default_name="subscript"
        ),
        "property_declaration protocol_property_declaration": _properties,
        "enum_class_body": _cases,
        "typealias_declaration associatedtype_declaration": SimpleFinder(
            "type", body="", value="="
        ),
    },
    closures=word_set("statements"),
    skipped=word_set("modifiers import_declaration line_string_literal"),
    overloads_ordered=False,
    respell=lambda typed: dotted(re.sub(r"\((?:\w+:)+\)", "", typed)),  # `push(_:to:)`
    parameters=_parameters,
    is_statement=_is_statement,
    ignored=word_set("comment multiline_comment ;"),
    other_rewrites=lambda kind: _ROWS.rewrite if _is_spliced(kind) else None,
    rewrites={
        "tuple_expression": _ROWS.rewrite,
        "line_string_literal multi_line_string_literal": _string,
        "raw_string_literal regex_literal diagnostic": rewrites.verbatim,
        "integer_literal hex_literal oct_literal bin_literal real_literal": rewrites.number,
        "statements": lambda node: [b";", *tree.named_children(node)],
    },
)


# Imports, and where they lead.


@by_query("swift", keyword(b"import"), "(import_declaration) @import")
def read_imports(nodes: list[Node], found: Collector) -> None:
    for node in nodes:
        name = name_text(find_child(node, "identifier")).replace("`", "")
        word = tree.children_of_type(node, "import")[0]
        found.add(word.start_byte, f"import {name}", name)


class SwiftLayout(DottedLayout):
    """A module is a folder of its name, which a package keeps in `Sources`."""

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        module = imp.module.partition(".")[0]
        folders = under_roots(parent(path), ("Sources", "Source", "src", "Tests"), module)
        return next(([f"{each}/"] for each in folders if self.files.is_folder(each)), [])

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        return closest(path, self._modules.get(imp.module.partition(".")[0], []))

    def in_sight(self, folder: str) -> tuple[str, ...]:
        module = re.match(r"(?:.*?\b(?:Sources|Tests)/)?(?:[^/]+/)?", f"{folder}/")
        return (f"{module[0]}**",) if module else ()

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules: dict[str, list[str]] = {}
        found = (re.match(r"(?:.*/)?Sources/([^/]+)/", each) for each in self.files.everything)
        for folder, name in sorted({(match[0], match[1]) for match in found if match}):
            modules.setdefault(name, []).append(folder)
        return modules


LANGUAGE = Language(
    TABLE,
    Dialect(
        levels=("+ - | ^", "* / % &", "<< >>"),
        leading_zero_is_octal=False,
        interpolation=r'\\#*\(|^#.*\\|^#*"""',
        nulls="nil",
    ),
    read_imports,
    SwiftLayout,
)
