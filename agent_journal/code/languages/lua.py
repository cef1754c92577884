"""Lua."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from agent_journal.code.languages import Language
from agent_journal.code.layouts import DottedLayout, parent, under_roots
from agent_journal.code.symbols import dotted
from agent_journal.code.syntax import import_reading, rewrites, tree
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import NOT_LITERAL, Collector, Import, by_query
from agent_journal.code.syntax.lexer import LUA_COMMENTS, QUOTED, Lexer, long_brackets, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Precedence, Scoping
from agent_journal.code.syntax.tree import Node, children, find_child, named_children, text

_LEXER = Lexer(LUA_COMMENTS, QUOTED + b"|" + long_brackets(b"b"), continues=rb"(?:elseif|until)\b")
_HOLD_ONE_VALUE = word_set(
    "binary_expression unary_expression if_statement elseif_statement while_statement "
    "repeat_statement dot_index_expression bracket_index_expression method_index_expression "
    "function_call for_numeric_clause"
)


def _names(target: Node) -> list[Node]:
    """The parts of `a.b:c` or `a["b"]`; none if one of them is computed."""
    parts: list[Node] = []
    while (table := target.child_by_field_name("table")) and (
        key := find_child(target, "field", "method")
    ):
        if target.type == "bracket_index_expression" and key.type != "string":
            return []
        parts.append(key)
        target = table
    return [target, *parts[::-1]] if target.type == "identifier" else []


def _path(names: Sequence[Node]) -> tuple[str, ...]:
    return tuple(text(each).decode().strip("\"'") for each in names)


def _function(node: Node) -> Iterator[DefinitionNodes]:
    if (target := node.child_by_field_name("name")) and (names := _names(target)):
        path, body = _path(names), node.child_by_field_name("body")
        receiver = path[-2].encode() if path[1:] else b""
        yield DefinitionNodes("function", node, names[-1], body, path=path, receiver=receiver)


def _set_to(node: Node, names: Sequence[Node], value: Node | None) -> DefinitionNodes:
    """A name that is given a value: a function if the value is one."""
    if value and value.type == "function_definition":
        body = value.child_by_field_name("body")
        return DefinitionNodes("function", node, names[-1], body, path=_path(names))
    return DefinitionNodes("variable", node, names[-1], value=value, path=_path(names))


def _variables(node: Node) -> Iterator[DefinitionNodes]:
    """Given `a, b = …` or `local a, b = …`. The latter holds the former, which is passed over."""
    if tree.parent_type(node) == "variable_declaration":
        return
    assignment = find_child(node, "assignment_statement") or node
    listed, given = (find_child(assignment, each) for each in ("variable_list", "expression_list"))
    targets = listed.children_by_field_name("name") if listed else []
    values = named_children(given) if given else []
    for target, value in zip_longest(targets, values[: len(targets)]):
        if not (names := _names(target)):
            continue
        found = _set_to(node, names, value)
        if len(targets) == len(values) > 1:
            found.own_declaration = [node.type.encode(), target, b"=", value]
            found.encloses = False
        elif len(targets) > 1 and given:  # They share out the results of a call.
            found.value, found.body = None, given
        if not values:
            found.precedence = Precedence.MENTIONS
        yield found


def _fields(table: Node) -> Iterator[DefinitionNodes]:
    """The keys of a table, unless it is an item of a list."""
    if tree.parent_type(table) == "field" and table.parent and table.parent.child_count == 1:
        return
    for field in named_children(table):
        key = field.child_by_field_name("name")
        if key and (key.type == "string" or key == field.child(0)):
            yield _set_to(field, [key], field.child_by_field_name("value"))


def _string(node: Node) -> Sequence[Item]:
    if not text(node).startswith(b"["):
        return rewrites.quoted(node)
    return [b'"' + text(node.child_by_field_name("content")).removeprefix(b"\n")]


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(f())` is only the first of the results."""
    is_several = inner.type in ("function_call", "vararg_expression")
    return is_several and tree.parent_type(node) not in _HOLD_ONE_VALUE


def _listed(opener: bytes, node: Node) -> Sequence[Item]:
    return [opener, *named_children(node), b")"]


def _block(node: Node) -> Sequence[Item]:
    return rewrites.statements([each for each in children(node) if each.type != "empty_statement"])


TABLE = LanguageTable(
    grammar="tree_sitter_lua",
    lexer=_LEXER,
    scoping=Scoping(
        functions="function_declaration function_definition",
        declarations="variable_declaration>assignment_statement "
        "variable_declaration>variable_list for_generic_clause>variable_list "
        "for_numeric_clause.name function_definition.parameters",
        never_local=rb"_ENV|self",
        reflection=rb"\bdebug\s*\.",
    ),
    definitions={
        "function_declaration": _function,
        "variable_declaration assignment_statement": _variables,
        "table_constructor": _fields,
    },
    closures=word_set("function_definition for_statement while_statement repeat_statement"),
    respell=lambda typed: dotted(re.sub(r"(?<!:):(?!:)", ".", typed)),
    is_statement=lambda node: node.type == "field" and node.child_count > 1,
    ignored=word_set("comment empty_statement hash_bang_line ;"),
    rewrites={
        "string": _string,
        "number": rewrites.number,
        "parenthesized_expression": rewrites.parentheses(_parentheses_matter),
        "arguments": lambda node: _listed(b"(", node),  # `f "a"` is `f("a")`
        "table_constructor": lambda node: _listed(b"{", node),
        "block": _block,
    },
)


# Imports, and where they lead.


_IMPORTS = """
(function_call name: (identifier) @_f (#any-of? @_f "require" "dofile" "loadfile")) @import
(arguments (identifier) @_f (#any-of? @_f "require" "dofile" "loadfile")) @import
"""


@by_query("lua", rb"\b(?:require|dofile|loadfile)\b", _IMPORTS)
def read_imports(nodes: list[Node], found: Collector) -> None:
    """`require`, also through `pcall`, and `dofile` and `loadfile`, each with a literal."""
    for node in nodes:
        parts = named_children(node)
        parts = [parts[0], *named_children(parts[-1])] if node.type == "function_call" else parts
        for callee, argument in pairwise(parts):
            function = tree.name_text(callee) if callee.type == "identifier" else ""
            if function in ("require", "dofile", "loadfile") and argument.type == "string":
                name = text(find_child(argument, "content")).decode()
                # The other functions take a path, as the shell's `source` does.
                kind = "lua" if function == "require" else "bash"
                found.add(callee.start_byte, f'{function}("{name}")', name, kind=kind)


class LuaLayout(DottedLayout):
    """`a.b` is `a/b.lua` or `a/b/init.lua`, in one of the usual source folders."""

    file_belongs_to_folder = True

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [imp.module.replace(".", "/")]

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        return self.names(path, imp)

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        roots = ("", "lua", "src", "lib")
        return self.files.first_file(
            place for file in self._files(imp) for place in under_roots(parent(path), roots, file)
        )

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        endings = (f"/{root}/{file}" for root in ("lua", "src", "lib") for file in self._files(imp))
        return next(filter(None, (self.files.ending_with(each, path) for each in endings)), [])

    @staticmethod
    def _files(imp: Import) -> list[str]:
        stem = imp.module.replace(".", "/")
        return [f"{stem}.lua", f"{stem}/init.lua"]


LANGUAGE = Language(
    TABLE,
    Dialect(
        "exact",
        floored_remainder=True,
        levels=("|", "&", "<< >>", "..", "+ -", "* / // %"),
        leading_zero_is_octal=False,
        joins_strings="..",
        interpolation=r"\\[\dz]",  # Lua's escapes are decimal
        nulls="nil",
    ),
    read_imports,
    LuaLayout,
    gap_finders=[import_reading.computed_imports({b"require": rb" ?\(" + NOT_LITERAL})],
)
