"""What a language tells the engine: where its definitions are, and what is cosmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeAlias

from agent_journal.code.symbols import ByteRange, dotted
from agent_journal.code.syntax.lexer import NEVER, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item, Rewrite
from agent_journal.code.syntax.tree import Grammar, Node, grammar_tag, node_types

CALLABLE_KINDS = frozenset(["function", "method", "constructor", "property"])


class Precedence(IntEnum):
    """How a piece of code defines its name. This decides between definitions of one name."""

    DECLARES = 0
    INITIALISES = 1  # `self.x = ...` in a constructor, which a method of that name overrides
    MENTIONS = 2  # a forward declaration or a later assignment, which any other overrides
    AMENDS = 3  # `x[key] = ...`, which is part of a variable but does not define one
    SUGGESTS = 4  # looks like a definition, in text that cannot be parsed


class DetachedPrefix(NamedTuple):
    """Text that the grammar would misread, and so never sees, such as Kotlin's annotations.

    It is part of the definition that starts at `end`.
    """

    start: int
    end: int
    items: Sequence[Item]


class Parameter(NamedTuple):
    name: str
    nodes: Sequence[Node]  # with its type, its modifiers and its default
    name_node: Node
    default: Node | None


@dataclass(slots=True)
class DefinitionNodes:
    """The nodes that make up one definition, as a language's table finds them."""

    kind: str
    node: Node
    name: Node | None
    body: Node | None = None
    value: Node | None = None
    path: tuple[str, ...] = ()  # the name with its qualifiers, if not just the text of `name`
    aliases: tuple[str, ...] = ()  # other spellings of its full name
    value_range: tuple[int, int] | None = None  # of a value that has no one node: see `implied`
    leading: tuple[Node, ...] | None = None  # its attributes, if its parent's finder found it
    outer_signature: Sequence[Item] = ()  # parts of its signature that lie outside its node
    own_declaration: Sequence[Item] = ()  # for `a` in `a, b = 1, 2`, the items of `a = 1`
    sort_key: bytes = b""  # orders definitions that have the same name and signature
    trailing: Sequence[Node] = ()  # parts of its value that follow its node, such as a heredoc
    implied: Sequence[Item] = ()  # a value that is not written, such as an enum member's number
    receiver: bytes = b""  # what its body calls the object, if not `self` or `this`
    precedence: Precedence = Precedence.DECLARES
    citable: bool = True  # False for a block that only names its members, like Rust's `impl`
    encloses: bool = True  # False if what is defined inside it is not named after it
    on_instance: bool = False  # True for `self.x`, which belongs to the class and not the method


DefinitionFinder: TypeAlias = "Callable[[Node], Iterable[DefinitionNodes]]"


class Scoping(NamedTuple):
    """Where a language has local variables. A text holds words between spaces.

    A *slot* is a node's child: `TYPE.FIELD`, or `TYPE>CHILD_TYPE` where that has no field.
    """

    functions: str = ""  # their parameters are found without more help
    # The slots that declare variables. `SLOT/TOKEN` does so only beside that token.
    declarations: str = ""
    names: str = "identifier"  # the node types that a variable can have
    has_block_scope: bool = True  # whether each block, branch and loop is a scope
    scopes: str = ""  # other node types that are
    hoists: bool = False  # whether a variable can be seen above its declaration
    globals: str = ""  # statements that make a name an outer one
    never_local: bytes = rb"_"  # a pattern for names with a meaning of their own
    # The rest says when a change is sure to keep the behaviour.
    is_provable: bool = True  # False where any macro or any callee may know a local's name
    exposed: str = ""  # node types and slots in which a name is more than a reference
    reflection: bytes = NEVER  # a pattern for code that can reach any local by its name
    quotation: bytes = NEVER  # a pattern for code that turns the names in it into text
    has_bare_calls: bool = False  # whether a name that is not local may be a call


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LanguageTable:
    """How to read a grammar's trees. A language needs the three fields without a default.

    Sets hold tree-sitter node types. A key of a mapping holds one, or several between spaces.
    """

    # Parsing.
    grammar: Grammar
    tag_salt: int = 1  # goes into the tag of fingerprints, and so can never change
    lexer: Lexer
    # False for a text that would overflow the state of the grammar's scanner, which crashes.
    parsable: Callable[[bytes], bool] = lambda text: True
    # Changes white space that the grammar would misread, and keeps every offset.
    prepare: Callable[[bytes], bytes] = lambda text: text
    # Valid code that the grammar rejects or misreads, and what it is shown in its place.
    respellings: Sequence[Respelling] = ()
    # For such code that no pattern can find. Given the text and its tree, returns a text of the
    # same length that the grammar accepts. Only the grammar sees it; nodes keep the real text.
    grammar_workaround: Callable[[bytes, Node], bytes] = lambda text, root: text
    always_works_around: bool = False  # also where the text has no error, for trees of one shape
    detached_prefixes: Callable[[bytes], Iterable[DetachedPrefix]] = lambda text: ()
    preamble: bytes = b""  # goes before an excerpt so that it parses as code, like `<?php`
    # For a grammar that skips the `#else` branch of a conditional. Returns a text in which those
    # branches are parsed, and their ranges.
    skipped_branches: Callable[[bytes], tuple[bytes, list[tuple[int, int]]]] | None = None

    # Finding definitions.
    definitions: Mapping[str, DefinitionFinder]
    wrappers: frozenset[str] = frozenset()  # their leading children belong to what they wrap
    attributes: frozenset[str] = frozenset()  # belong to the definition that follows them
    closures: frozenset[str] = frozenset()  # nameless functions: their variables are local
    # A quick look at a node in a function, and at the file's text: False if it defines nothing.
    may_define: Callable[[Node, bytes], bool] | None = None
    namespaces: frozenset[str] = frozenset()  # may be typed before a name, but are no part of it
    searched: frozenset[str] | None = None  # if given, only these are searched for definitions
    skipped: frozenset[str] = frozenset()  # these are never searched for definitions

    # For a macro call, the bracketed text in it, if that may hold ordinary definitions.
    macro_bodies: Mapping[str, Callable[[Node], Node | None]] = field(default_factory=dict)
    overloads_ordered: bool = True  # False if the order of a name's overloads means nothing
    # True if a method counts as deleted when only a field of its name is left.
    fields_differ_from_methods: bool = False

    # Names, and the pieces that `about` covers.
    scoping: Scoping = field(default_factory=Scoping)
    respell: Callable[[str], str] = dotted  # tried for a name that is not found as it was typed
    # For a grammar that does not keep a function's parameters in one list.
    parameters: Callable[[DefinitionNodes], Iterable[Parameter]] | None = None
    # Where constants are not read by their bare names, a pattern whose last group is such a name.
    reference: bytes = b""
    # For a language whose constants cannot hold objects, so that variables stand in for them:
    # whether the name at the end of a path from the root is being assigned to.
    is_assigned: Callable[[Sequence[Node]], bool] | None = None
    # For what `pieces.py` cannot tell by type: a statement, and the header of a node that guards.
    is_statement: Callable[[Node], bool] = lambda node: False
    header: Callable[[Node], list[Node] | None] = lambda node: None
    methods_need_receiver: bool = False  # True if a bare `f()` never calls a method
    any_word_is_a_name: bool = False  # in markup, which has no identifiers apart from its text
    calls_without_parentheses: bool = False
    # A pattern for the start of a mark that switches off a whole class, module or file.
    switches: bytes = b""
    has_directives: bool = False  # `#if`, which the grammar does not nest
    marks_names_in_strings: bytes = b""  # where the grammar takes `"$name"` for plain text

    # What is cosmetic.
    # Rules take these statements for comments, as they do any node whose type ends in "comment".
    is_docstring: Callable[[Node], bool] = lambda statement: False
    ignored: frozenset[str] = word_set("comment")  # left out of fingerprints
    rewrites: Mapping[str, Rewrite] = field(default_factory=dict)
    # Given a node type that `rewrites` lacks, its rewrite. It is asked about all of the grammar's.
    other_rewrites: Callable[[str], Rewrite | None] | None = None
    # More rewrites, for annotations that are spelled differently and mean the same.
    equal_annotations: Mapping[str, Rewrite] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("definitions", "rewrites"):
            rows = getattr(self, name).items()
            by_type = {kind: each for kinds, each in rows for kind in kinds.split()}
            object.__setattr__(self, name, by_type)

    @cached_property
    def tag(self) -> str:
        return grammar_tag(self.grammar, self.tag_salt)

    @cached_property
    def all_rewrites(self) -> Mapping[str, Rewrite]:
        if self.other_rewrites is None:
            return self.rewrites
        others = {kind: self.other_rewrites(kind) for kind in node_types(self.grammar)}
        return {kind: each for kind, each in others.items() if each} | dict(self.rewrites)


class Region(NamedTuple):
    """The trees of a symbol or of the whole file."""

    roots: Sequence[Node]
    ranges: Sequence[ByteRange]
    own_names: Sequence[ByteRange] = ()
    unparsed: Sequence[ByteRange] = ()  # text in the ranges that the trees do not show rightly
    searched: bytes = b""  # the file without comments, where the trees do not show them all
    respelled: Sequence[ByteRange] = ()  # text that the grammar was not shown
