"""Scala 2 and 3."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agent_journal.code.languages import Language
from agent_journal.code.layouts import join
from agent_journal.code.layouts.namespaces import JavaLayout
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.expressions import OVERFLOWING, Dialect
from agent_journal.code.syntax.import_reading import (
    Blanker,
    Collector,
    FileImports,
    Import,
    compact,
)
from agent_journal.code.syntax.lexer import CLOSED_NESTING_COMMENTS, NESTING_COMMENTS, WORD, Lexer
from agent_journal.code.syntax.parsing import lazy_grammar
from agent_journal.code.syntax.rewrites import (
    dropping,
    for_types,
    next_sibling_type,
    parent_type,
    parentheses,
)
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    Parameter,
    SimpleFinder,
    children,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

if TYPE_CHECKING:
    from tree_sitter import Node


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
            if pattern and pattern.type == "tuple_pattern":
                yield DefinitionNodes("variable", node, name, body=value)
            else:
                yield DefinitionNodes("variable", node, name, value=value)


def _class_parameter(node: Node) -> Iterator[DefinitionNodes]:
    owner = node.parent and node.parent.parent
    is_case = owner and (owner.type == "full_enum_case" or "case" in _types(owner))
    if is_case or {"val", "var"} & _types(node):
        default = node.child_by_field_name("default_value")
        yield DefinitionNodes("field", node, find_child(node, "name"), value=default)


def _types(node: Node) -> set[str]:
    return {child.type for child in node.children}


def _given(node: Node) -> Iterator[DefinitionNodes]:
    """One without a name has the one that the compiler gives it: `given_Ord_Int`."""
    name = node.child_by_field_name("name")
    words = re.findall(r"\w+", name_text(node.child_by_field_name("return_type")))
    path = () if name else ("_".join(["given", *words]),)
    yield DefinitionNodes("given", node, name, node.child_by_field_name("body"), path=path)


def _function(node: Node) -> Iterator[DefinitionNodes]:
    """The receiver of an extension method is part of its signature."""
    owner = node.parent
    if owner and owner.type != "extension_definition":
        owner = owner.parent if parent_type(owner) == "extension_definition" else None
    outer = owner.children_by_field_name("parameters") if owner else []
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    yield DefinitionNodes("function", node, name, body, outer_signature=outer)


def _setting(node: Node) -> Iterator[DefinitionNodes]:
    """sbt's `scalaVersion := "3.3.1"`, also after `ThisBuild /` and in `.settings(…)`."""
    key, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if key and text(node.child_by_field_name("operator")) in (b":=", b"+=", b"++="):
        is_scoped = text(key.child_by_field_name("operator")) == b"/"
        name = key.child_by_field_name("right") if is_scoped else key
        is_set = text(node.child_by_field_name("operator")) == b":="
        is_build = parent_type(node) in ("compilation_unit", "arguments")
        if name and name.type == "identifier" and is_build:
            yield DefinitionNodes(
                "field", node, name, *((None, value) if is_set else (value, None))
            )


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
    is_argument = parent_type(node) == "call_expression"
    if len(inner) == 1 and not inner[0].type.endswith(_DEFINITIONS):
        return [b"(", *inner, b")"] if is_argument else inner
    return [b"{", *inner, b"}"]


def _string(node: Node) -> Sequence[Item]:
    is_long = text(node).startswith(b'"""')
    parts = literals.pieces(node, word_set("interpolation"), *[3 if is_long else 1] * 2)
    if not is_long and node.type == "string":
        return literals.quoted(node)
    whole = node.parent if node.parent and node.type == "interpolated_string" else node
    is_stripped = text(whole.next_named_sibling) == b"stripMargin"
    if is_stripped and next_sibling_type(whole) == ".":
        parts = [re.sub(rb"\n[ \t]*\|", b"\n|", p) if isinstance(p, bytes) else p for p in parts]
    return [b'"""' if is_long else b"$", *literals.joined(parts)]


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """They end the function that a `_` makes, and `f((a = 1))` is no named argument."""
    return inner.type == "assignment_expression" or (
        inner.type != "wildcard" and re.search(rb"(?<!\w)_(?!\w)", text(inner)) is not None
    )


_class = SimpleFinder("class")
TABLE = LanguageTable(
    grammar=lazy_grammar("tree_sitter_scala"),
    lexer=Lexer(NESTING_COMMENTS, _STRINGS, continues=rb"(?:with|yield)\b"),
    definitions={
        **dict.fromkeys(word_set("class_definition object_definition package_object"), _class),
        "trait_definition": SimpleFinder("interface"),
        "enum_definition": SimpleFinder("enum"),
        "simple_enum_case": SimpleFinder("member", value="extend"),
        "full_enum_case": _class,
        "function_definition": _function,
        "function_declaration": _function,
        **dict.fromkeys(word_set("val_definition val_declaration"), _values),
        **dict.fromkeys(word_set("var_definition var_declaration"), _values),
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
        **for_types("string interpolated_string", _string),
        **for_types("integer_literal floating_point_literal", literals.number),
        "parenthesized_expression": parentheses(_parentheses_matter),
        **for_types("block indented_block", _block),
        **for_types("template_body with_template_body enum_body", _members),
        **for_types("case_block indented_cases", _members),
        "if_expression": dropping("then"),
        "while_expression": dropping("do"),
        "for_expression": dropping("(", ")", "{", "}", "do"),
        "infix_expression": literals.concatenation("+", word_set("string"), _string),
    },
)


# Imports: `import` and `export`, with selectors, renames and wildcards.


_BLANKER = Blanker(
    CLOSED_NESTING_COMMENTS,
    rb'"""(?s:.*?)"{3,}+|(?!""")"(?:[^"\\\n]++|\\.)*+"?' + rb"|'(?:[^'\\\n]|\\.)'",
    rb'/\*|"""',
)
_PART = rb"(?:(?!import\b)%b|`[^`\n]++`|[-+*/<>=!&|:^~%%?@#\\]++)" % WORD
_KEYWORD = re.compile(rb"(?<![\w$`.])(?:import|export(?=[ \t]+\w+\.)|package(?!\s+object\b))\b")
_CLAUSE = re.compile(
    rb"\s*+(?P<name>%(part)b(?:\s*+\.\s*+%(part)b)*+)"
    rb"(?:\s*+\.\s*+\{(?P<selectors>[^{}]*+)\}|(?!\s*+\.))(?:[ \t]+as[ \t]+\w+)?"
    rb"(?P<more>[ \t]*+,)?" % {b"part": _PART}
)


def read_imports(text: bytes, table: LanguageTable) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "scala", code.may_hide(text, rb"\bimport\b"))
    opened: list[str] = []
    for keyword in _KEYWORD.finditer(code.text):
        word, clause = keyword[0].decode(), _CLAUSE.match(code.text, keyword.end())
        if word == "package":
            opened += [".".join([*opened[-1:], _plain(clause["name"])])] if clause else []
            continue
        while clause:
            for name in _names(clause):
                found.add(keyword.start(), f"{word} {name}", name, " ".join(opened[-8:]))
            if not clause["more"]:
                break
            clause = _CLAUSE.match(code.text, clause.end())
        else:
            found.unreadable = True
    return found.result()


def _plain(name: bytes) -> str:
    return re.sub(r"(?<![^.])(?:_|given)$", "*", compact(name).replace("`", ""))


def _names(clause: re.Match[bytes]) -> Iterator[str]:
    if clause["selectors"] is None:
        yield _plain(clause["name"])
        return
    for selector in re.sub(rb"\[[^\]]*\]", b"", clause["selectors"]).split(b","):
        words = selector.replace(b"=>", b" as ").split()
        if words and words[1:] != [b"as", b"_"]:  # That hides the name.
            yield _plain(clause["name"] + b"." + words[0])


# Where an import leads.


class ScalaLayout(JavaLayout):
    """An import may start from any package that the file's `package` clauses open."""

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [self.spell(self._absolute(path, imp).module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return super().nearby(path, self._absolute(path, imp))

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        return super().elsewhere(path, self._absolute(path, imp))

    def _absolute(self, path: str, imp: Import) -> Import:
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
