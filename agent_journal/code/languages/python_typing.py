"""Python code that only a type checker reads, though it is not written as an annotation."""

from __future__ import annotations

import re
from functools import lru_cache

from tree_sitter import Node

from agent_journal.code.syntax.table import find_child, named_children, text

_TYPING = (b"typing", b"typing_extensions")
_CAST = re.compile(rb"(?:(?:typing|typing_extensions|t|tp|ty|_t|_typing)\.)?cast")
_FROM_IMPORT = re.compile(rb"from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*\)|[^\n#]*)")
_MAKES_FIELDS = re.compile(rb"(?i)dataclass|define|frozen|mutable|attrs?\b")
_HAS_FIELDS = re.compile(rb"NamedTuple|TypedDict|Model|Struct|Schema|Settings")


def cast_parts(call: Node) -> tuple[Node, Node] | None:
    """The type and the value of `typing.cast(T, x)`; None for any other call."""
    function = call.children[0]
    if function.end_byte - function.start_byte > 30 or not _CAST.fullmatch(text(function)):
        return None
    arguments = named_children(call.children[-1])
    plain = not any(each.type.endswith(("_splat", "_argument", "_clause")) for each in arguments)
    if len(arguments) != 2 or not plain:
        return None
    root = call
    while root.parent:
        root = root.parent
    is_foreign = function.type == "identifier" and _has_another_cast(text(root))
    return None if is_foreign else (arguments[0], arguments[1])


@lru_cache(maxsize=1)
def _has_another_cast(source: bytes) -> bool:
    """SQLAlchemy and ctypes have a `cast` too, and theirs does something."""
    if re.search(rb"(?m)^(?:def cast\(|cast *=)", source):
        return True
    modules = [
        module
        for module, names in _FROM_IMPORT.findall(source)
        if re.search(rb"\bcast\b(?! +as)", names) or (b"*" in names and module == b"ctypes")
    ]
    return any(module not in _TYPING for module in modules)


def bare_annotations(block: Node) -> list[Node]:
    """The statements like `x: int` in a block, unless they are the fields of a record class."""
    found = [each for each in named_children(block) if _assigns_nothing(each)]
    return [] if found and _lists_fields(block) else found


def _assigns_nothing(statement: Node) -> bool:
    inner = statement.child(0) if statement.type == "expression_statement" else None
    return bool(inner and inner.type == "assignment" and not inner.child_by_field_name("right"))


def _lists_fields(block: Node) -> bool:
    owner = block.parent
    if owner is None or owner.type != "class_definition":
        return False
    around = owner.parent.children if owner.parent else []
    if any(each.type == "decorator" and _MAKES_FIELDS.search(text(each)) for each in around):
        return True
    # A class with bases and no methods may inherit from a model that another file defines.
    bases = text(find_child(owner, "superclasses")).strip(b"()")
    has_methods = any(each.type.endswith("definition") for each in block.children)
    return bool(_HAS_FIELDS.search(bases) or (bases and not has_methods))
