"""The names that a declaration's skeleton declares, read by the grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.code.c_family.declarations import AGGREGATES, is_macro, is_word
from agent_journal.code.syntax.definitions import find
from agent_journal.code.syntax.parsing import parse
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    LanguageTable,
    Precedence,
    name_text,
    named_children,
)

if TYPE_CHECKING:
    from tree_sitter import Node


_MAX_ATTEMPTS = 12
_QUALIFIERS = AGGREGATES.union(b"const volatile static extern inline virtual constexpr ::".split())
_KEYWORDS = _QUALIFIERS.union(
    b"void char short int long float double signed unsigned bool auto".split()
)


class DeclaredName(NamedTuple):
    """A declared name, relative to where it is declared."""

    path: tuple[str, ...]
    kind: str
    precedence: Precedence = Precedence.DECLARES


def declarators(node: Node) -> Iterator[DefinitionNodes]:
    """The finder for declarations: `int a, *b(), (*c)()` has a function and two variables."""
    for declarator in node.children_by_field_name("declarator"):
        name, nearest = declarator, ""
        path: list[str] = []
        while name.type.endswith("declarator") or name.type == "qualified_identifier":
            if name.type == "qualified_identifier":
                path += filter(None, [name_text(name.child_by_field_name("scope"))])
            elif name.type != "parenthesized_declarator":
                nearest = name.type
            inner = name.child_by_field_name("declarator") or name.child_by_field_name("name")
            if (inner := inner or next(reversed(named_children(name)), None)) is None:
                return
            name = inner
        kind = "function" if nearest == "function_declarator" else "variable"
        kind = "type" if node.type == "type_definition" else kind
        yield DefinitionNodes(kind, node, name, path=(*path, name_text(name)), encloses=False)


def declared_names(skeleton: Sequence[bytes], table: LanguageTable) -> list[DeclaredName]:
    """What a skeleton declares. Leading words are dropped until it parses: they may be macros."""
    if b"operator" in skeleton[:-1]:
        # Conversions have no return type and any type for a name, so the grammar sees `+`.
        at = skeleton.index(b"operator") + 1
        if skeleton[at] != b"+":
            own = "operator" + skeleton[at].decode().replace(" ", "").replace("::", "_")
            found = declared_names([*skeleton[:at], b"+", *skeleton[at + 1 :]], table)
            return [name._replace(path=(*name.path[:-1], own)) for name in found]
    if skeleton[0] in (b"using", b"concept"):
        named = len(skeleton) > 1 and is_word(skeleton[1]) and all(map(is_macro, skeleton[2:]))
        return [DeclaredName((skeleton[1].decode(),), "type")] if named else []
    if b"friend" in skeleton and skeleton[-1] != b"{}":
        return []
    typedef = [b"typedef"] if b"typedef" in skeleton else []
    plain = re.sub(rb" : [^,]*", b" ", b" ".join(skeleton)).split()  # without bit-field widths
    words = _without_macros([word for word in plain if word not in (b"typedef", b"friend")])
    for candidate in _candidates(words):
        ending = b"" if words[-1] == b"{}" else b";"
        text = b" ".join([*typedef, *candidate, ending])
        root = parse(table.grammar, text)
        if not root.has_error and (definitions := find(root, table, text)):
            return [
                DeclaredName(each.path, each.kind, each.found.precedence) for each in definitions
            ]
    return []


def _candidates(words: list[bytes]) -> Iterator[list[bytes]]:
    """The words as they are, and then with `int` for more and more of the first ones."""
    if words:
        yield words
    if b"(" in words:
        yield [b"int", *words]  # a constructor has no type
        yield [b"const", *words]  # in C++, `int (*f)()` also reads as a call
    for start in range(1, min(len(words), _MAX_ATTEMPTS)):
        dropped = words[start - 1]
        if dropped in (b"(", b",", b"operator", b"~"):
            return
        if dropped not in AGGREGATES and b"::" not in (dropped, words[start]):
            yield [b"int", *words[start:]]


def _without_macros(words: list[bytes]) -> list[bytes]:
    """Drop the macros that decorate a declaration, and keep one that is its name."""
    calls = [i for i in range(len(words) - 2) if is_macro(words[i]) and words[i + 2] == b")"]
    calls = [i for i in calls if words[i + 1] == b"("]
    kept = words[:]
    for index in reversed(calls):
        before, after = kept[:index], [word for word in kept[index + 3 :] if word != b"{}"]
        named_later = any(is_word(w) and w not in _KEYWORDS and not is_macro(w) for w in after)
        if named_later or (b"(" in after and not before):
            kept[index : index + 3] = [b"int"]
        elif _ends_with_name(before) and kept[-1] != b"{}":
            del kept[index : index + 3]
    while len(kept) > 2 and is_macro(kept[-1]) and _ends_with_name(kept[:-1]):
        kept.pop()
    return kept


def _ends_with_name(words: list[bytes]) -> bool:
    """Whether these words are already a type and a name."""
    if words and words[-1] in (b")", b"]"):
        return len(words) > 3
    if len(words) < 2 or not is_word(words[-1]) or words[-1] in _KEYWORDS or is_macro(words[-1]):
        return False
    return words[-2] not in _QUALIFIERS and not is_macro(words[-2])


def aggregate_name(skeleton: Sequence[bytes]) -> tuple[str, tuple[str, ...]]:
    """The keyword and the name in the head of a struct, class, union or enum; no name if none."""
    at = next(index for index, word in enumerate(skeleton) if word in AGGREGATES)
    head = list(skeleton[at + 1 :])
    head = head[: head.index(b":")] if b":" in head else head
    head = [word for word in head if word not in AGGREGATES and word != b"final"]
    while len(head) > 1 and is_macro(head[-1]) and is_word(head[-2]) and not is_macro(head[-2]):
        head.pop()
    path = []
    while head and is_word(head[-1]):
        path.append(head.pop().decode())
        if not head or head.pop() != b"::":
            break
    return skeleton[at].decode(), tuple(reversed(path))
