"""Scala 2 and 3."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from agent_journal.code.languages import Language
from agent_journal.code.layouts import JavaLayout, join
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import OVERFLOWING, Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, by_query, compact
from agent_journal.code.syntax.lexer import NESTING_COMMENTS, Lexer, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Parameter, Scoping
from agent_journal.code.syntax.tree import Node, children, name_text, named_children, text

_STRINGS = rb'"""(?s:.*?)"""+|"(?:[^"\\\n]|\\.)*+"|`[^`\n]+`' + rb"|'(?:[^'\\\n]|\\.\w*)'"
_LAYOUT = word_set("{ } : ; end_marker")
_DEFINITIONS = ("_definition", "_declaration")


def _values(node: Node) -> Iterator[DefinitionNodes]:
    """`val a, b = 1` and `val (a, b) = pair` define both."""
    pattern = node.child_by_field_name("pattern")
    names = node.children_by_field_name("name") if pattern is None else [pattern]
    value = node.child_by_field_name("value")
    if pattern and pattern.type in ("identifiers", "tuple_pattern"):
        names = named_children(pattern)
    for name in names:
        if name.type.endswith("identifier"):
            if pattern and pattern.type == "tuple_pattern":  # No name has the whole value.
                yield DefinitionNodes("variable", node, name, body=value)
            else:
                yield DefinitionNodes("variable", node, name, value=value)


def _class_parameter(node: Node) -> Iterator[DefinitionNodes]:
    owner = node.parent and node.parent.parent
    is_case = owner and (owner.type == "full_enum_case" or tree.has_child(owner, "case"))
    if is_case or tree.has_child(node, "val", "var"):
        default = node.child_by_field_name("default_value")
        yield DefinitionNodes("field", node, tree.find_child(node, "name"), value=default)


def _given(node: Node) -> Iterator[DefinitionNodes]:
    """A given without a name has the one that the compiler makes up: `given_Ord_Int`."""
    name = node.child_by_field_name("name")
    words = re.findall(r"\w+", name_text(node.child_by_field_name("return_type")))
    path = () if name else ("_".join(["given", *words]),)
    yield DefinitionNodes("given", node, name, node.child_by_field_name("body"), path=path)


def _receiver(node: Node) -> Sequence[Item]:
    """The receiver of an extension method, which is part of its signature."""
    owner = node.parent
    if owner and owner.type != "extension_definition":
        owner = owner.parent if tree.parent_type(owner) == "extension_definition" else None
    return owner.children_by_field_name("parameters") if owner else []


def _setting(node: Node) -> Iterator[DefinitionNodes]:
    """sbt's `scalaVersion := "3.3.1"`, also after `ThisBuild /` and in `.settings(…)`."""
    key, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if key and tree.operator(key) == b"/":
        key = key.child_by_field_name("right")
    sets = key and key.type == "identifier" and tree.operator(node) in (b":=", b"+=", b"++=")
    if sets and tree.parent_type(node) in ("compilation_unit", "arguments"):
        if tree.operator(node) == b":=":
            yield DefinitionNodes("field", node, key, value=value)
        else:
            yield DefinitionNodes("field", node, key, body=value)


def _parameters(found: DefinitionNodes) -> Iterator[Parameter]:
    for listed in found.node.named_children:
        for node in named_children(listed) if listed.type.endswith("parameters") else ():
            if node.type.endswith("parameter") and (name := node.child_by_field_name("name")):
                default = node.child_by_field_name("default_value")
                yield Parameter(name_text(name), [node], name, default)


def _members(node: Node) -> Sequence[Item]:
    return [b"{", *(each for each in children(node) if each.type not in _LAYOUT), b"}"]


def _block(node: Node) -> Sequence[Item]:
    """Braces and indentation are alike, and neither counts around one expression."""
    inner = [each for each in children(node) if each.type not in _LAYOUT]
    is_argument = tree.parent_type(node) == "call_expression"
    if len(inner) == 1 and not inner[0].type.endswith(_DEFINITIONS):
        return [b"(", *inner, b")"] if is_argument else inner
    return [b"{", *inner, b"}"]


def _string(node: Node) -> Sequence[Item]:
    is_long = text(node).startswith(b'"""')
    if not is_long and node.type == "string":
        return rewrites.quoted(node)
    quotes = 3 if is_long else 1
    parts = rewrites.string_parts(node, ["interpolation"], quotes, quotes)
    whole = node.parent if node.parent and node.type == "interpolated_string" else node
    is_stripped = text(whole.next_named_sibling) == b"stripMargin"
    if is_stripped and tree.next_sibling_type(whole) == ".":
        parts = rewrites.map_texts(lambda part: re.sub(rb"\n[ \t]*\|", b"\n|", part), parts)
    return [b'"""' if is_long else b"$", *rewrites.joined(parts)]


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """They end the function that a `_` makes, and `f((a = 1))` is no named argument."""
    return inner.type == "assignment_expression" or (
        inner.type != "wildcard" and re.search(rb"(?<!\w)_(?!\w)", text(inner)) is not None
    )


TABLE = LanguageTable(
    grammar="tree_sitter_scala",
    lexer=Lexer(NESTING_COMMENTS, _STRINGS, continues=rb"(?:with|yield)\b"),
    scoping=Scoping(
        functions="function_definition lambda_expression",
        declarations="val_definition.pattern var_definition.pattern lambda_expression.parameters",
        never_local=rb"_|[A-Z].*",
        exposed="template_body class_definition import_declaration postfix_expression",
        quotation=rb"\bimplicit\b[^=]*",
        has_bare_calls=True,
    ),
    definitions={
        "class_definition object_definition package_object full_enum_case": SimpleFinder("class"),
        "trait_definition": SimpleFinder("interface"),
        "enum_definition": SimpleFinder("enum"),
        "simple_enum_case": SimpleFinder("member", value="extend"),
        "function_definition function_declaration": SimpleFinder(
            "function", outer_signature=_receiver
        ),
        "val_definition val_declaration var_definition var_declaration": _values,
        "class_parameter": _class_parameter,
        "given_definition": _given,
        "type_definition": SimpleFinder("type", value="type"),
        "infix_expression": _setting,
    },
    closures=word_set("block indented_block lambda_expression case_clause"),
    namespaces=word_set("package_clause"),
    skipped=word_set("modifiers import_declaration interpolated_string_expression"),
    overloads_ordered=False,
    parameters=_parameters,
    ignored=word_set("comment block_comment end_marker ;"),
    rewrites={
        "string interpolated_string": _string,
        "integer_literal floating_point_literal": rewrites.number,
        "parenthesized_expression": rewrites.parentheses(_parentheses_matter),
        "block indented_block": _block,
        "template_body with_template_body enum_body case_block indented_cases": _members,
        "if_expression": rewrites.dropping("then"),
        "while_expression": rewrites.dropping("do"),
        "for_expression": rewrites.dropping("(", ")", "{", "}", "do"),
        "infix_expression": rewrites.concatenation("+", word_set("string"), _string),
    },
)


# Imports, and where they lead.


_IMPORTS = "[(import_declaration) (export_declaration) (package_identifier)] @import"


@by_query("scala", rb"\b(?:import|export)\b", _IMPORTS)
def read_imports(nodes: list[Node], found: Collector) -> None:
    """`import` and `export`, with selectors, renames and wildcards."""
    opened: list[str] = []  # by `package` clauses
    for node in nodes:
        if node.type == "package_identifier":
            opened.append(".".join([*opened[-1:], compact(text(node)).replace("`", "")]))
            continue
        word, *parts = children(node)
        for clause in tree.between_commas(parts):
            for name in _names([each for each in clause if each.type != "."]):
                found.add(node.start_byte, f"{word.type} {name}", name, " ".join(opened[-8:]))


def _names(clause: Sequence[Node]) -> Iterator[str]:
    """`a.B` and `a.C` for `a.{B, C => D}`."""
    *path, last = clause
    for selector in named_children(last) if last.type == "namespace_selectors" else [last]:
        is_wildcard = b"given" in (text(selector), text(selector.prev_sibling))
        own = "_" if is_wildcard else name_text(selector.child_by_field_name("name") or selector)
        if text(selector.child_by_field_name("alias")) != b"_":  # That hides the name.
            yield ".".join([*map(name_text, path), "*" if own == "_" else own])


class ScalaLayout(JavaLayout):
    """An import may start from any package that the file's `package` clauses open."""

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [self.spell(self._absolute(path, imp).module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return super().nearby(path, self._absolute(path, imp))

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        return super().elsewhere(path, self._absolute(path, imp))

    def _absolute(self, path: str, imp: Import) -> Import:
        """The import with its full name, given the innermost open package that has its start."""
        opened = imp.scope.split()
        own = imp._replace(module=imp.module.removeprefix("_root_."), scope="".join(opened[-1:]))
        for package in reversed(opened) if own.module == imp.module else ():
            first = own._replace(module=f"{package}.{imp.module.partition('.')[0]}")
            for root, rest in self._places(self._mappings(path, first), first):
                place = join(root, rest)
                if self.files.is_folder(place) or self.files.is_file(f"{place}.scala"):
                    return own._replace(module=f"{package}.{imp.module}")
        return own


LANGUAGE = Language(
    TABLE,
    Dialect(
        leading_zero_is_octal=False, overflowing=OVERFLOWING, interpolation=r'(?s)^\w.*\$|""".*\\'
    ),
    read_imports,
    ScalaLayout,
)
