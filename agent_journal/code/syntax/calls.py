"""The names that a piece of code calls, as they are written."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator

from tree_sitter import Node

from agent_journal.code.syntax import node_roles as roles
from agent_journal.code.syntax.table import text, word_set

_NAME = r"[$@#]*[^\W\d][\w$-]*[?!]?"
_QUALIFIED = re.compile(rf"\\?{_NAME}(?:(?:[?&]?\.|::|\??->|\\){_NAME})*")
_LAST_NAME = re.compile(rf"{_NAME}$")
_TYPE_ARGUMENTS = re.compile(r"(?:::)?<[^()]*>$")
_ARGUMENTS = roles.ARGUMENT_LISTS | word_set(
    "token_tree annotated_lambda block do_block initializer_expression "
    "call_suffix function_arguments"
)
_MAX_LENGTH = 300


def called_names(roots: Iterable[Node], bare_calls: Container[str]) -> Iterator[str]:
    """`bare_calls` are names that are calls even without parentheses, as in Ruby."""
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        if (node.type in roles.CALLS and (name := _callee(node))) or (
            node.type == "argument_part" and (name := _before_arguments(node))
        ):
            yield name
        elif node.type == "identifier" and (name := text(node).decode()) in bare_calls:
            is_own = node.parent is not None and node.parent.child_by_field_name("name") == node
            yield from () if is_own else [name]
        pending += node.named_children[::-1]


def _before_arguments(arguments: Node) -> str:
    """Dart's grammar has no node for a call, only a name and then its selectors."""
    before = arguments.parent and arguments.parent.prev_sibling
    written = text(before).decode()
    if before and before.type == "selector":
        owner = before.prev_sibling
        is_name = owner is not None and owner.type in ("identifier", "this")
        written = text(owner).decode() * is_name + written
    found = _QUALIFIED.fullmatch(written) or _LAST_NAME.search(written[-_MAX_LENGTH:])
    return found[0] if found else ""


def _callee(call: Node) -> str:
    """`self.send` for `self.send(x)`, and only the last name after a call: `b` for `a().b()`."""
    if call.type == "command" or call.type.startswith("jsx_"):
        name = text(call.child_by_field_name("name")).decode()
        return name if _QUALIFIED.fullmatch(name) and (call.type == "command" or name < "a") else ""
    arguments = call.child_by_field_name("arguments")
    parts = [each for each in call.children if each.type not in ("new", "!", "comment", "(", ")")]
    end = next(
        (i for i, each in enumerate(parts) if each == arguments or each.type in _ARGUMENTS), None
    )
    if not (parts := parts[:end]):
        return ""
    is_short = parts[-1].end_byte - parts[0].start_byte < _MAX_LENGTH
    last = parts[-1].descendant_for_byte_range(parts[-1].end_byte - 1, parts[-1].end_byte)
    written = b"".join(map(text, parts)) if is_short else text(last)
    name = _TYPE_ARGUMENTS.sub("", "".join(written.decode(errors="replace").split()))
    found = _QUALIFIED.fullmatch(name) or _LAST_NAME.search(name)
    return found[0] if found else ""
