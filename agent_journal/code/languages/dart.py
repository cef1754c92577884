"""Dart. Its grammar has no node for a whole member, which is a run of siblings instead."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from agent_journal.code.data import string
from agent_journal.code.languages import Language
from agent_journal.code.layouts import URL_SCHEME, Layout, below, closest, join, parent
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder, with_default_beside
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, by_query
from agent_journal.code.syntax.lexer import NESTING_COMMENTS, QUOTED, Lexer, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Parameter, Scoping
from agent_journal.code.syntax.tree import Node, children, find_child, has_child, text

_STRINGS = (
    rb"""(?<!\w)r(?:'''(?s:.*?)'''|\"""(?s:.*?)\"""|'[^'\n]*+'|"[^"\n]*+")"""
    rb"""|'''(?s:[^\\]|\\.)*?'''|\"""(?s:[^\\]|\\.)*?\"""|""" + QUOTED
)
_VARIABLE_LISTS = word_set("static_final_declaration_list initialized_identifier_list")
_ENDS_A_MEMBER = word_set(
    "{ ; function_body class_definition enum_declaration mixin_declaration extension_declaration "
    "extension_type_declaration type_alias import_or_export library_name part_directive "
    "part_of_directive script_tag ERROR"
)
_BOUNDARIES = word_set("= => return ; , ( ) [ ] { } label")
_NOT_SPLICED = word_set(
    "function_expression switch_expression lambda_expression parenthesized_expression"
)
_OPERAND = re.compile(r"_literal$|^(?:identifier|this|true|false|selector|arguments|\w+_type)$")


def _before(node: Node) -> tuple[Node, ...]:
    """The siblings with which a member starts: its annotations, modifiers and type."""
    before = takewhile(lambda each: each.type not in _ENDS_A_MEMBER, tree.preceding(node))
    return tuple(each for each in before if not each.type.endswith("comment"))[::-1]


def _signature(nodes: Sequence[Node]) -> Node | None:
    """The last signature among a member's nodes, without the nodes that only wrap it."""
    for node in reversed(nodes):
        if node.type in ("method_signature", "declaration"):
            return _signature(node.children)
        if node.type.endswith("_signature"):
            return node
    return None


def _function(node: Node) -> Iterator[DefinitionNodes]:
    """Given a function's body, or the signature of one that has no body."""
    if node.type.endswith("_signature"):
        after = node.next_sibling
        if tree.parent_type(node) != "program" or not (after and after.type == ";"):
            return
    leading, body = _before(node), node if node.type == "function_body" else None
    signature = _signature([*leading, node])
    if signature is None:
        return
    found = DefinitionNodes("function", node, find_child(signature, "name"), body, leading=leading)
    if signature.type == "operator_signature":
        sign = re.search(rb"operator\s*([^\s(]+)", text(signature))
        found.name, found.path = None, (f"operator{sign[1].decode() if sign else ''}",)
    elif "constructor" in signature.type:
        # The names after a redirecting factory's parameters are those of its target.
        names = tree.children_of_type(signature, "identifier", "new")
        listed = find_child(signature, "formal_parameter_list") or signature
        own = [each for each in names if each.end_byte <= listed.start_byte] or [signature]
        found.kind, found.name = "constructor", own[-1]
    yield found


def _variables(node: Node) -> Iterator[DefinitionNodes]:
    """Given a member without a body, which may be a method, or a list of top-level variables."""
    if node.type == "declaration":
        yield from _function(node)
        listed = find_child(node, *_VARIABLE_LISTS)
    else:
        listed = node if tree.parent_type(node) == "program" else None
    head = [each for each in children(node) if each != listed] if node != listed else []
    for variable in tree.named_children(listed) if listed else ():
        name, *rest = children(variable) or [variable]
        value = rest[1:]
        yield DefinitionNodes(
            "variable",
            node if listed and listed.named_child_count == 1 else variable,
            name,
            implied=_ROWS.row(value),
            value_range=(value[0].start_byte, variable.end_byte) if value else None,
            leading=_before(node),
            own_declaration=[*head, name],
        )


def _type_alias(node: Node) -> Iterator[DefinitionNodes]:
    """`typedef F = …`, or the older `typedef int F(…)`."""
    names = tree.children_of_type(node, "type_identifier") or [node]
    yield DefinitionNodes("type", node, names[0] if has_child(node, "=") else names[-1])


def _class(node: Node) -> Iterator[DefinitionNodes]:
    """An extension without a name goes by the type that it is on."""
    named = find_child(node, "mixin_application_class") or node
    name = find_child(named, "name", "identifier", "class")
    yield DefinitionNodes("class", node, name, find_child(node, "body", "class_body"))


def _parameters(found: DefinitionNodes) -> Iterator[Parameter]:
    signature = _signature([*(found.leading or ()), found.node])
    listed = signature and find_child(signature, "formal_parameter_list")
    optional = listed and find_child(listed, "optional_formal_parameters")
    for node in (n for each in (listed, optional) if each for n in each.named_children):
        own = find_child(node, "constructor_param", "super_formal_parameter") or node
        if node.type == "formal_parameter" and (name := find_child(own, "name", "identifier")):
            parameter, before = with_default_beside(node, name), node.prev_sibling
            required = [before] if before and before.type == "required" else []
            yield parameter._replace(nodes=[*required, *parameter.nodes])


def _string(node: Node) -> Sequence[Item]:
    """One node holds all the neighbouring strings that make one."""
    source, base = text(node), node.start_byte
    parts: list[Item] = []
    start, opener = 0, b""
    for child in children(node):
        # Within a string, quotes of another kind are nodes too.
        is_closer = text(child) == opener.lstrip(b"r")
        if opener and not is_closer and child.type != "template_substitution":
            continue
        if opener:
            raw = source[start : child.start_byte - base]
            parts.append(raw if opener.startswith(b"r") else rewrites.unescape(raw))
        if child.type == "template_substitution":
            parts.append(child)
        else:
            opener = b"" if opener else text(child)
        start = child.end_byte - base
    return rewrites.joined(parts)


def _in_parentheses(node: Node) -> Sequence[Node] | None:
    is_plain = node.type == "parenthesized_expression"
    inner = children(node)[1:-1] if is_plain else []
    # A cascade would take in what comes before the parentheses.
    return inner if inner and all(each.type != "cascade_section" for each in inner) else None


_ROWS = rewrites.OperatorRows(
    ("??", "||", "&&", "== !=", "< <= > >=", "|", "^", "&", "<< >> >>>", "+ -", "* / % ~/"),
    is_spliced=lambda node: node.type.endswith("_expression") and node.type not in _NOT_SPLICED,
    in_parentheses=_in_parentheses,
    is_operand=lambda node: bool(_OPERAND.search(node.type)) and text(node)[:1] != b"?",
    is_boundary=lambda node: node.type in _BOUNDARIES,
)


def _row(node: Node) -> Sequence[Item]:
    """An expression has no node of its own, so any node may hold one among its children."""
    return _ROWS.row(children(node)) if node.child_count else [text(node)]


def _substitution(node: Node) -> Sequence[Item]:
    """`$a` is `${a}`."""
    return [b"$", _ROWS.row(children(node)[2:-1] or children(node)[1:])]


TABLE = LanguageTable(
    grammar="tree_sitter_dart",
    lexer=Lexer(NESTING_COMMENTS, _STRINGS),
    scoping=Scoping(
        functions="function_body function_expression",
        declarations="initialized_variable_definition.name for_loop_parts.name/inferred_type "
        "for_loop_parts.name/final_builtin",
        names="identifier identifier_dollar_escaped",
        exposed="formal_parameter_list constant_pattern variable_pattern object_pattern",
    ),
    definitions={
        "class_definition mixin_declaration": _class,
        "extension_declaration extension_type_declaration": _class,
        "enum_declaration": SimpleFinder("enum"),
        "enum_constant": SimpleFinder("member", value="argument_part"),
        "function_body function_signature getter_signature": _function,
        **dict.fromkeys(["declaration", *_VARIABLE_LISTS], _variables),
        "type_alias": _type_alias,
    },
    closures=word_set("block"),
    skipped=word_set("annotation import_or_export string_literal method_signature"),
    parameters=_parameters,
    is_statement=lambda node: tree.parent_type(node) == "extension_body",
    ignored=word_set("comment documentation_comment"),
    other_rewrites=lambda kind: _row,
    rewrites={
        "string_literal": _string,
        "record_literal": lambda node: [b"record", *_row(node)],  # `(a,)` is not `(a)`
        "template_substitution": _substitution,
        "decimal_integer_literal hex_integer_literal": rewrites.number,
        "decimal_floating_point_literal": rewrites.number,
        "enum_body": rewrites.dropping(",", ";"),
    },
)


# Imports, and where they lead.


_DIRECTIVES = {
    "import_specification": "import",
    "library_export": "export",
    "part_directive": "part",
}


@by_query(
    "dart",
    rb"""(?:import|export|part)\s*+(?=r?["']|/)""",
    "[(import_or_export) (part_directive) (uri)] @import",
)
def read_imports(nodes: list[Node], found: Collector) -> None:
    """`import`, `export` and `part`, with each alternative of a conditional one."""
    for node in nodes:
        if node.type == "uri" and (directive := tree.enclosing(node, *_DIRECTIVES)):
            uri = text(node).decode().removeprefix("r").strip("\"'")
            found.add(directive.start_byte, f"{_DIRECTIVES[directive.type]} '{uri}'", uri)


class DartLayout(Layout):
    """`package:a/b.dart` is `lib/b.dart` beside the pubspec.yaml that has the name `a`."""

    def spell(self, name: str) -> str:
        return name.removeprefix("package:").removesuffix(".dart")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if URL_SCHEME.match(imp.module):
            return [self.spell(imp.module)]
        file, root = join(parent(path), imp.module), self._root(path)
        inside = None if root is None else below(file, join(root, "lib"))
        return [self.spell(f"{self._name(root or '')}/{inside}")] if inside else []

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if not URL_SCHEME.match(imp.module):
            return [join(parent(path), imp.module)]
        root = self._root(path)
        return [] if root is None else self._in_packages([root], imp)

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        roots = [parent(each) for each in self.files.named("pubspec.yaml")]
        return closest(path, self._in_packages(roots, imp))

    def _root(self, path: str) -> str | None:
        return self.files.nearest(parent(path), "pubspec.yaml")

    def _in_packages(self, roots: Sequence[str], imp: Import) -> list[str]:
        package, _, file = imp.module.partition("/")
        return [
            join(each, "lib", file) for each in roots if f"package:{self._name(each)}" == package
        ]

    def _name(self, root: str) -> str:
        return string(self.files.settings(join(root, "pubspec.yaml")).get("name"))


LANGUAGE = Language(
    TABLE,
    Dialect(
        "exact",
        leading_zero_is_octal=False,
        joins_neighbours=True,
        interpolation=r"(?s)^[^r].*(?<!\\)\$",
    ),
    read_imports,
    DartLayout,
)
