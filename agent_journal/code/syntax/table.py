"""What a language tells the engine: where its definitions are, and what is cosmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from agent_journal.code.syntax.lexer import Lexer

# A piece of canonical text: a node still to be rendered, a finished token, or a group.
Item: TypeAlias = "Node | bytes | Sequence[Item]"
# Stands in for a node's children.
Rule: TypeAlias = Callable[[Node], Sequence[Item]]

CALLABLE = frozenset(["function", "method", "constructor", "property"])
_QUOTES = "\"'`"
_COMMENTS = frozenset(
    ["comment", "line_comment", "block_comment", "documentation_comment", "line_continuation"]
)


class Annotation(list[Item]):
    """A group that counts as a type annotation, not as the code around it."""


class Claim(IntEnum):
    """How firmly a piece of code defines its name."""

    DECLARES = 0
    INITIALISES = 1  # `self.x = ...` in a constructor: yields to a method of that name
    MENTIONS = 2  # a forward declaration or a later assignment: yields to anything
    AMENDS = 3  # `x[key] = ...`: part of a variable, but defines none
    SUGGESTS = 4  # looks like a definition, in text that cannot be parsed


class Aside(NamedTuple):
    """Text that is kept from the grammar, and is part of the definition that starts at `end`."""

    start: int
    end: int
    items: Sequence[Item]


@dataclass(slots=True)
class Found:
    """One definition, as a language's table describes it."""

    kind: str
    node: Node
    name: Node | None
    body: Node | None = None
    value: Node | None = None
    path: tuple[str, ...] = ()  # the name with its qualifiers, if not just the text of `name`
    lead: tuple[Node, ...] | None = None  # its attributes, if it is found from its parent
    shared: Sequence[Item] = ()  # more of its signature, from outside its node
    alone: Sequence[Item] = ()  # its node as if that declared no other name
    rank: bytes = b""  # orders it among namesakes with the same signature
    trailing: Sequence[Node] = ()  # more of its value, after its node: a heredoc
    implied: Sequence[Item] = ()  # a value that is not written in it
    receiver: bytes = b""  # what its body calls the object, if not `self` or `this`
    claim: Claim = Claim.DECLARES
    citable: bool = True  # False for a block that only names its members, like Rust's `impl`
    encloses: bool = True  # False if what is defined inside it is not named after it
    on_instance: bool = False  # belongs to the class around the method that holds it


Finder: TypeAlias = Callable[[Node], Iterable[Found]]


@dataclass(frozen=True)
class Define:
    """The finder for a node with one name. Each part is a field name or a child's type."""

    kind: str
    name: str = "name"
    body: str = "body"
    value: str = ""

    def __call__(self, node: Node) -> Iterable[Found]:
        if name := part(node, self.name):
            yield Found(self.kind, node, name, part(node, self.body), part(node, self.value))


def words(text: str) -> frozenset[str]:
    """The set of the space-separated words."""
    return frozenset(text.split())


@dataclass(frozen=True, kw_only=True)
class Table:
    """A language. Sets and keys hold tree-sitter node types."""

    grammar: Callable[[], object]
    revision: int  # raise it with any edit that changes a fingerprint
    lexer: Lexer
    # False for a text that would overflow the state of the grammar's scanner, which crashes.
    parsable: Callable[[bytes], bool] = lambda text: True
    # Steers the grammar round a gap of its own, by changing blank space and no offsets.
    prepare: Callable[[bytes], bytes] = lambda text: text
    # For valid code that the grammar rejects: given a text and its faulty tree, a text of the
    # same length that has the right shape. Only the grammar sees it; nodes keep the true text.
    disguise: Callable[[bytes, Node], bytes] = lambda text, root: text
    set_aside: Callable[[bytes], Iterable[Aside]] = lambda text: ()
    preamble: bytes = b""  # what makes an excerpt read as code
    # For a grammar that skips parts of a text: the text with those parts live, and their ranges.
    second_reading: Callable[[bytes], tuple[bytes, list[tuple[int, int]]]] | None = None

    definitions: Mapping[str, Finder]
    wrappers: frozenset[str] = frozenset()  # their leading children belong to what they wrap
    attributes: frozenset[str] = frozenset()  # belong to the definition that follows them
    closures: frozenset[str] = frozenset()  # nameless functions: their variables are local
    namespaces: frozenset[str] = frozenset()  # may be typed before a name, but are no part of it
    search: frozenset[str] | None = None  # if given, only these can hold definitions
    skip: frozenset[str] = frozenset()  # these cannot

    # For a macro call: the bracketed text in it, if that may be ordinary definitions.
    quoting: Mapping[str, Callable[[Node], Node | None]] = field(default_factory=dict)
    ordered: bool = True  # False if the order of a name's overloads means nothing
    fields_apart: bool = False  # True if a field cannot stand in for a method of its name

    ignored: frozenset[str] = words("comment")
    rules: Mapping[str, Rule] = field(default_factory=dict)


def part(node: Node, *names: str) -> Node | None:
    """The first child that has one of the names as its field or as its type."""
    for name in filter(None, names):
        if child := node.child_by_field_name(name):
            return child
        for child in node.named_children:
            if child.type == name:
                return child
    return None


def text(node: Node | None) -> bytes:
    """A node's source."""
    return (node.text or b"") if node else b""


def label(node: Node | None) -> str:
    """A node's source as a name: without quotes, and without blank space unless it is quoted."""
    source = text(node).decode(errors="replace")
    return (" " if source.startswith(tuple(_QUOTES)) else "").join(source.split()).strip(_QUOTES)


def children(node: Node) -> list[Node]:
    """A node's children without comments."""
    return [child for child in node.children if child.type not in _COMMENTS]


def operands(node: Node) -> list[Node]:
    """A node's named children without comments."""
    return [child for child in node.named_children if child.type not in _COMMENTS]
