"""What a name in code is doing there: being read, being bound, or neither."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from agent_journal.code.syntax import node_roles as roles
from agent_journal.code.syntax.table import LanguageTable, text, word_set

# A macro's body is one node, whatever names it holds.
_NAMES = word_set("constant name variable_name command_name global_variable preproc_arg")
_KEY_NAMES = word_set("property_identifier field_identifier")
_BINDERS = re.compile(r"parameters?$|declarator$|_pattern$|pattern_list|^variable_declaration$")
_VALUE_FIELDS = ("value", "right", "default_value", "type", "size")
_ASSIGNING = word_set("= := in as")


class Use(NamedTuple):
    qualifier: str  # `self` in `self.LIMIT`; `?` if it is more than a name
    binds: bool  # it makes a local variable or a parameter
    in_annotation: bool


def use_at(path: Sequence[Node], source: bytes, start: int, table: LanguageTable) -> Use | None:
    """None unless the path ends at a name: it is a string, a keyword or a key."""
    leaf = path[-1]
    if table.any_word_is_a_name:
        return Use("", False, False)
    if "identifier" not in leaf.type and leaf.type not in _NAMES:
        is_command = len(path) > 1 and path[-2].type == "command_name"
        marked = table.marks_names_in_strings and source.endswith(
            table.marks_names_in_strings, 0, start
        )
        return Use("", False, False) if is_command or marked else None
    while len(path) > 1 and path[-2].type in ("variable_name", "expression_list"):
        if path[-2].type == "expression_list" and not _is_followed_by_assignment(path[-2]):
            break
        path = path[:-1]
    node, parent = path[-1], path[-2] if len(path) > 1 else path[-1]
    qualifier = _qualifier(node, parent)
    if not qualifier and (leaf.type in _KEY_NAMES or _is_key(path)):
        return None
    binds = not qualifier and (_is_followed_by_assignment(node) or _is_declared(node, parent))
    return Use(qualifier, binds, any(each.type in roles.ANNOTATIONS for each in path))


def _is_key(path: Sequence[Node]) -> bool:
    """Whether it is the `a` of `f(a=1)` or of C#'s `new T { a = 1 }`."""
    after, around = path[-1].next_sibling, [each.type for each in path[-3:-1]]
    if after is None or after.type not in ("=", ":"):
        return False
    is_initializer = around == ["initializer_expression", "assignment_expression"]
    # A key of a dictionary is an expression, and may well be a constant.
    return is_initializer or around[-1] in (roles.KEYS | roles.OPTIONAL_KEYS) - {"pair"}


def _qualifier(node: Node, parent: Node) -> str:
    sign = node.prev_sibling
    if sign is None or sign.type not in roles.ACCESS or "binary" in parent.type:
        return ""
    if parent.type in roles.ARMS or "lambda" in parent.type or parent.type.startswith("function"):
        return ""  # This `->` is an arrow.
    while sign.prev_sibling is None and sign.parent and sign.parent.type in roles.SUFFIXES:
        sign = sign.parent
    owner = re.search(rb"\w+$", text(sign.prev_sibling)[-100:])
    return owner[0].decode() if owner else "?"


def _is_followed_by_assignment(node: Node) -> bool:
    after, parent = node.next_sibling, node.parent
    if after is None or parent is None or after.type not in _ASSIGNING:
        return False
    return after.type in ("=", ":=") or (after.type == "in" and "for" in parent.type)


def _is_declared(node: Node, parent: Node) -> bool:
    before = node.prev_sibling
    if (before and before.type == "=") or node in map(parent.child_by_field_name, _VALUE_FIELDS):
        return False
    is_listed = parent.type in ("parameter_declaration", "variable_list")
    is_bound = node == parent.child_by_field_name("bound_identifier")  # in Swift
    return is_listed or is_bound or _BINDERS.search(parent.type) is not None
