"""What a name in code is: a local variable, a constant or neither, and what is done with it.

Locals are found by the `Scoping` of their language. A scope is never taken to be larger than it is.
So a name that is called local is one, while a local that is declared in a rare way may be taken for
an outer name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from agent_journal.code.symbols import ByteRange, LazySymbol, Outline
from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.pieces import (
    ACCESS,
    ANNOTATIONS,
    ARMS,
    BLOCKS,
    CALLS,
    GUARDS,
    KEYS,
    OPTIONAL_KEYS,
    SUFFIXES,
    FileCode,
)
from agent_journal.code.syntax.repair import is_within
from agent_journal.code.syntax.table import Scoping
from agent_journal.code.syntax.tree import Node, ancestors, next_sibling_type, parent_type, text
from agent_journal.model.lazy_pattern import lazy_pattern

_set = cache(word_set)
# A declaration reaches its names through these nodes, but not through these fields of them.
_PATTERN = lazy_pattern(
    r"pattern|parameter|list|declarator|tuple$|variable_declaration|assignment_statement"
)
_NO_NAMES = word_set("value right type default_value key condition size")
# A name in one of these fields may be something else than a variable.
_UNCLEAR_FIELDS = word_set("name key label type method macro path alias operator")
_NAME_LIKE = lazy_pattern("identifier|key_symbol")
_NAMED_FUNCTION = lazy_pattern("function_(?:declaration|definition|item|statement)")
_MEMBERS = word_set("property_identifier field_identifier")
_DOTS = word_set(". ?. &. ::")


class Use(NamedTuple):
    """A place where a name stands that is no member, key or label."""

    node: Node
    name: bytes
    is_local: bool
    declares: bool
    is_parameter: bool
    is_exposed: bool  # the name itself may matter here, as in `{x}` or for a keyword parameter


class _Place(NamedTuple):
    """A node, and what the walk knows of the nodes around it."""

    node: Node
    field: str = ""
    scope: Node | None = None
    reach: list[ByteRange] | None = None  # if it is being declared, where that can be seen
    is_parameter: bool = False
    is_exposed: bool = False


def is_local(name: Node, scoping: Scoping) -> bool:
    """Whether a name in code is a variable or a parameter of a function around it."""
    around = [each for each in ancestors(name) if is_function(each, scoping)]
    use = uses_in(around[-1], scoping).get(name.start_byte) if around else None
    return use is not None and use.is_local


def is_function(node: Node, scoping: Scoping) -> bool:
    return node.type in _set(scoping.functions) and node.is_named


@lru_cache(maxsize=8)
def uses_in(function: Node, scoping: Scoping) -> dict[int, Use]:
    """The names in a function and in those inside it, by their offsets and in that order."""
    places = [each for each in _names(function, scoping) if not _is_member(each)]
    declared: dict[bytes, list[ByteRange]] = {}
    for place in places:
        if place.reach and not re.fullmatch(scoping.never_local, text(place.node)):
            declared.setdefault(text(place.node), []).extend(place.reach)
    for place in places if scoping.globals else ():
        if text(place.node) in declared and parent_type(place.node) in _set(scoping.globals):
            del declared[text(place.node)]
    found = {}
    for node, _, _, reach, is_parameter, is_exposed in places:
        name, at = text(node), node.start_byte
        declares = bool(reach) and name in declared
        is_seen = declares or any(start <= at < end for start, end in declared.get(name, ()))
        found[at] = Use(node, name, is_seen, declares, declares and is_parameter, is_exposed)
    return found


def _names(function: Node, scoping: Scoping) -> Iterator[_Place]:
    pending = [_Place(function)]
    while pending:
        place = pending.pop()
        node = place.node
        if node.type in _set(scoping.names):
            yield place._replace(is_exposed=place.is_exposed or _is_unclear(place, scoping))
        elif node.child_count:
            pending += reversed(list(_children(place, function, scoping)))
        elif _NAME_LIKE.search(node.type):
            yield place._replace(is_exposed=True)


def _children(place: _Place, unit: Node, scoping: Scoping) -> Iterator[_Place]:
    node, kind = place.node, place.node.type
    opens, exposed = is_function(node, scoping), _set(scoping.exposed)
    is_block = scoping.has_block_scope and (kind in BLOCKS or kind in GUARDS)
    scope = node if opens or is_block or kind in _set(scoping.scopes) else place.scope
    if kind in exposed:
        scope = None  # What the body of a class declares is no variable.
    in_pattern = bool(place.reach and _PATTERN.search(kind))
    cursor = node.walk()
    more = cursor.goto_first_child()
    while more and (child := cursor.node):
        field = cursor.field_name or ""
        more, in_pattern = cursor.goto_next_sibling(), in_pattern and child.type != "="
        if not child.is_named:
            continue
        slots = {f"{kind}.{field}", f"{kind}>{child.type}"}
        is_exposed = place.is_exposed or kind in exposed or not slots.isdisjoint(exposed)
        declares = _declares(node, slots, scoping.declarations)
        reach, is_parameter = None, False
        if opens and (field.startswith("parameter") or "parameter" in child.type):
            reach, is_parameter = _reach(node, node, scoping), True
            is_exposed |= node == unit or not declares
        elif field == "name" and place.scope and _NAMED_FUNCTION.search(kind):
            reach, is_exposed = _reach(node, place.scope, scoping), True
        elif declares and scope:
            reach, is_parameter = _reach(node, scope, scoping), "parameter" in kind + field
        elif in_pattern and (field not in _NO_NAMES or "pair_pattern.value" in slots):
            reach, is_parameter = place.reach, place.is_parameter
        yield _Place(child, field, scope, reach, is_parameter, is_exposed)


def _declares(node: Node, slots: set[str], declarations: str) -> bool:
    signs = [sign for slot in slots for sign in _signs(declarations).get(slot, ())]
    return any(not sign or any(c.type == sign for c in node.children) for sign in signs)


@cache
def _signs(declarations: str) -> dict[str, list[str]]:
    signs: dict[str, list[str]] = {}
    for slot, _, sign in (each.partition("/") for each in declarations.split()):
        signs.setdefault(slot, []).append(sign)
    return signs


def _reach(declaration: Node, scope: Node, scoping: Scoping) -> list[ByteRange]:
    """Where a declaration's names can be seen. A loop's or a function's own are in its body."""
    body = scope.child_by_field_name("body")
    if declaration == scope:
        return [(body or scope.named_children[-1]).byte_range]
    # The `else` of Rust's `if let`, and the `catch` of Java's `try (…)`, see none of them.
    last = scope.child_by_field_name("consequence") if scope.type == "if_expression" else None
    last = body if scope.type.startswith("try") else last
    after = declaration.end_byte, (last or scope).end_byte
    return [after, (body or scope).byte_range] if scoping.hoists else [after]


def _is_member(place: _Place) -> bool:
    """Whether it is the `a` of `x.a`, of `f(a=1)` or of `{a: 1}`."""
    node = place.node
    if place.reach or node.type == "variable_name":  # Even PHP's `A::$a()` reads `$a`.
        return False
    if node.type in _MEMBERS:
        return True
    before, around = node.prev_sibling, parent_type(node)
    if before:
        return before.type in _DOTS and "binary" not in around
    is_key = around in KEYS | OPTIONAL_KEYS and (around, node.type) != ("pair", "identifier")
    if is_key and next_sibling_type(node) in ("=", ":"):
        return node.next_named_sibling is not None  # Ruby's `f(a:)` reads `a`.
    return around in ("label", "value_argument_label", "cascade_selector")


def _is_unclear(place: _Place, scoping: Scoping) -> bool:
    parent = place.node.parent
    if parent is None:
        return True
    value = parent.child_by_field_name("value") or parent.child_by_field_name("right")
    if value and (value.type == "class" or is_function(value, scoping)):
        return True  # A function or a class takes the name of its variable.
    if place.field == "left" and parent_type(parent) in ("initializer_expression", "arguments"):
        return True  # `new T { a = 1 }` in C#, and `f(a = 1)` in Scala
    is_plain = place.reach or parent.type in ("variable_list", "pair")
    return place.field in _UNCLEAR_FIELDS and not is_plain


# The role of a name, as its neighbours show it. This needs no `Scoping`, and holds outside
# functions too.


# A macro's body is one node, whatever names it holds.
_NAMES = word_set("constant name variable_name command_name global_variable preproc_arg")
_BINDERS = lazy_pattern(r"parameters?$|declarator$|_pattern$|pattern_list|^variable_declaration$")
_VALUE_FIELDS = ("value", "right", "default_value", "type", "size")
# These patterns compare with a value, or have one before their `as`.
_MATCHING = word_set("constant_pattern relational_pattern as_pattern")


class Role(NamedTuple):
    qualifier: str = ""  # `self` in `self.LIMIT`; `?` if it is more than a name
    binds: bool = False  # it is being declared or assigned to
    in_annotation: bool = False


def role_at(code: FileCode, start: int, path: Sequence[Node]) -> Role | None:
    """None unless the path ends at a name: it is a string, a keyword or a key."""
    if not path:
        return None
    leaf, table = path[-1], code.table
    if table.any_word_is_a_name:
        return Role()
    if "identifier" not in leaf.type and leaf.type not in _NAMES:
        is_command = len(path) > 1 and path[-2].type == "command_name"
        sign = table.marks_names_in_strings
        marked = sign and code.source.text.endswith(sign, 0, start)
        return Role() if is_command or marked else None
    while len(path) > 1 and path[-2].type in ("variable_name", "expression_list"):
        if path[-2].type == "expression_list" and not _is_followed_by_assignment(path[-2]):
            break
        path = path[:-1]
    node, parent = path[-1], path[-2] if len(path) > 1 else path[-1]
    qualifier = _qualifier(node, parent)
    if not qualifier and (leaf.type in _MEMBERS or _is_key(path)):
        return None
    is_declared = _is_declared(node, parent, table.scoping)
    binds = not qualifier and (is_declared or _is_followed_by_assignment(node))
    # The arguments of a call are values, even in `Annotated[int, Field(le=LIMIT)]`.
    in_call = takewhile(lambda each: each.type not in CALLS, reversed(path))
    return Role(qualifier, binds, any(each.type in ANNOTATIONS for each in in_call))


def _is_key(path: Sequence[Node]) -> bool:
    """Whether it is the `a` of `f(a=1)` or of C#'s `new T { a = 1 }`."""
    after, around = path[-1].next_sibling, [each.type for each in path[-3:-1]]
    if after is None or after.type not in ("=", ":"):
        return False
    is_initializer = around == ["initializer_expression", "assignment_expression"]
    # A key of a dictionary is an expression, and may well be a constant.
    return is_initializer or around[-1] in (KEYS | OPTIONAL_KEYS) - {"pair"}


def _qualifier(node: Node, parent: Node) -> str:
    sign = node.prev_sibling
    if sign is None or sign.type not in ACCESS or "binary" in parent.type:
        return ""
    if parent.type in ARMS or "lambda" in parent.type or parent.type.startswith("function"):
        return ""  # This `->` is an arrow.
    while sign.prev_sibling is None and sign.parent and sign.parent.type in SUFFIXES:
        sign = sign.parent
    before = sign.prev_sibling
    if sign.type == "::" and (before is None or before.type in ("crate", "super", "self")):
        return ""  # The path leads to a module, and to no class.
    owner = re.search(rb"(\w+)$|\b(?:type\((self)\)|(super)\(\))$", text(before)[-100:])
    return owner[owner.lastindex or 0].decode() if owner else "?"


def _is_followed_by_assignment(node: Node) -> bool:
    after, parent = node.next_sibling, node.parent
    if after is None or parent is None or parent.type == "expansion":  # as in `${LIMIT:=1}`
        return False
    return after.type in ("=", ":=") or (after.type == "in" and "for" in parent.type)


def _is_declared(node: Node, parent: Node, scoping: Scoping) -> bool:
    before = node.prev_sibling
    if parent.type.endswith("_pattern") and re.fullmatch(scoping.never_local, text(node)):
        return False  # as `LIMIT` in Rust's `Some(LIMIT) =>`
    if parent.type in _MATCHING and not (before and before.type == "as"):
        return False
    if (before and before.type == "=") or node in map(parent.child_by_field_name, _VALUE_FIELDS):
        return False
    is_listed = parent.type in ("parameter_declaration", "variable_list")
    is_bound = node == parent.child_by_field_name("bound_identifier")  # in Swift
    return is_listed or is_bound or _BINDERS.search(parent.type) is not None


# The constants of a file.


CALL = lazy_pattern(rb"[\w>\]]\s*\(")
IDENTIFIER = lazy_pattern(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_CONSTANT_KINDS = frozenset(["constant", "variable", "field", "attribute", "macro", "member"])
_OWN = frozenset(["self", "cls", "this", "Self", "static", "class", "__class__", "super"])
_CONSTANT = lazy_pattern(rb"\b(?:const|constexpr|static +(?:final|readonly)|final +static)\b")
_IMMUTABLE = lazy_pattern(rb"\b(?:final|readonly|val|let)\b")
_IMPORT = lazy_pattern(rb"(?:await\s+)?(?:require|import)\s*\(")
_LAYOUT = rb"(?:[\s\[({]|#.*|//.*)*+"  # what a formatter may put in front of a value
# A call that starts with a literal, such as `re.compile("a+")` or `timedelta(days=3)`.
_MADE_OF_LITERAL = lazy_pattern(
    rb"""%b(?:new\s+)?\w++(?:\s*+[.:]++\w++)*+\((?:%b\w++ *[=:])?%b(?:[a-zA-Z@]{0,2}["'`]|\d)"""
    % (_LAYOUT, _LAYOUT, _LAYOUT)
)
LOGGER = lazy_pattern(r"(?i)(?:^|[._])log(?:ger)?$")
_MEMBER = lazy_pattern(rb"\??\.(\w+)")
_MAX_CONSTANTS = 100


class Constants:
    """The constants of a file, and which of them some code reads."""

    def __init__(self, code: FileCode, outline: Outline) -> None:
        self._code, self._source, self._outline = code, code.source, outline
        self._known: dict[str, bool] = {}  # which symbols count as constants
        self._by_own_name: dict[str, list[LazySymbol]] = {}
        for symbol in outline.listed():
            if symbol.kind in _CONSTANT_KINDS and symbol.expressions:
                self._by_own_name.setdefault(symbol.own_name, []).append(symbol)

    def read_by(
        self, symbol: str, ranges: Sequence[ByteRange], guards: Sequence[ByteRange]
    ) -> list[LazySymbol]:
        """Those that some ranges of a symbol or its guards read, and what these are made of."""
        read_in = self._referred_to if self._code.table.reference else self._named_in
        found: dict[str, LazySymbol] = {}
        pending = [(symbol, ranges), ("", guards)] if guards else [(symbol, ranges)]
        for user, its_ranges in pending:  # It grows, as constants read constants.
            for constant in read_in(user, its_ranges):
                is_covered = all(is_within(start, ranges) for start, _ in constant.expressions)
                if not is_covered and constant.name not in found and len(found) < _MAX_CONSTANTS:
                    found[constant.name] = constant
                    pending.append((constant.name, self._code.region(constant.name).ranges))
        return [each for each in found.values() if each.name != symbol]

    def variables_named(self, word: str) -> list[LazySymbol]:
        """All that have this name in some class or outside any, and are given a value."""
        return self._by_own_name.get(word, [])

    def meant_by(self, word: str, qualifier: str, user: str, offset: int) -> list[LazySymbol]:
        """What a word means at an offset, in the symbol named `user`."""
        known = [each for each in self.variables_named(word) if self._is_constant(each)]
        members = [each for each in known if each.parent]
        around = [each for each in members if self._is_around(each.parent or "", user, offset)]
        if qualifier in _OWN:
            return members if len(members) == 1 else around  # The only one may be inherited.
        if qualifier:
            return [m for m in members if (m.parent or "").rpartition(".")[2] == qualifier]
        found = around + [each for each in known if not each.parent]
        return found or [each for each in members if each.kind == "member"]  # as C's enums are

    def _named_in(self, user: str, ranges: Sequence[ByteRange]) -> Iterator[LazySymbol]:
        code, region = self._code, self._code.region(user)
        uses = [
            (word, path[-1], role)
            for extent in region.ranges
            for word in IDENTIFIER.finditer(region.searched or self._source.text, *extent)
            if word[0].decode(errors="replace") in self._by_own_name
            if (role := role_at(code, word.start(), path := code.path(region, *word.span())))
        ]
        # A local variable hides a constant of its name. One in capitals is not likely to be local.
        # Where its scope is not known, it hides the constant in all of the symbol.
        scoping = code.table.scoping
        bound = [
            (word[0], node) for word, node, role in uses if role.binds and not word[0].isupper()
        ]
        local_somewhere = {name for name, _ in bound}
        local_everywhere = {name for name, node in bound if not is_local(node, scoping)}
        for word, node, role in uses:
            if role.binds or role.in_annotation or not is_within(word.start(), ranges):
                continue
            may_be_local = word[0] in local_somewhere and not role.qualifier
            if may_be_local and (word[0] in local_everywhere or is_local(node, scoping)):
                continue
            for constant in self.meant_by(word[0].decode(), role.qualifier, user, word.start()):
                if (member := self._member_read(constant, word.end())).kind in _CONSTANT_KINDS:
                    yield member

    def _referred_to(self, user: str, ranges: Sequence[ByteRange]) -> Iterator[LazySymbol]:
        """For a language that marks a constant's name, as in `var.size` and `@limit`."""
        code, outline, pattern = self._code, self._outline, re.compile(self._code.table.reference)
        for match in (m for each in ranges for m in pattern.finditer(self._source.text, *each)):
            if code.path(code.region(user), *match.span()):
                named = map(outline.lazy, outline.resolve(match[match.lastindex or 0].decode()))
                found = [each for each in named if each and each.expressions]
                own = [each for each in found if user.startswith(f"{each.parent}.")]
                # A style sheet's variable may be set by any rule, and a module's only by itself.
                yield from own if own and match[0].startswith(b"@") else found

    def _member_read(self, constant: LazySymbol, end: int) -> LazySymbol:
        """For `LIMITS.size`, just that member, where it is a symbol. Its name stops at `end`."""
        while access := _MEMBER.match(self._source.text, end):
            member = self._outline.lazy(f"{constant.name}.{access[1].decode()}")
            if member is None:
                break
            constant, end = member, access.end()
        return constant

    def _is_around(self, owner: str, user: str, offset: int) -> bool:
        symbol, line = self._outline.lazy(owner), self._source.line(offset)
        inside = symbol is not None and any(first <= line <= last for first, last in symbol.spans)
        return inside or user.startswith(f"{owner}.")

    def _is_constant(self, symbol: LazySymbol) -> bool:
        if symbol.name not in self._known:
            self._known[symbol.name] = self._counts_as_constant(symbol)
        return self._known[symbol.name]

    def _counts_as_constant(self, symbol: LazySymbol) -> bool:
        text, (start, end) = self._source.text, symbol.expressions[0]
        if _IMPORT.match(text, start) or LOGGER.search(symbol.name):
            return False
        head = text[self._source.line_starts[symbol.spans[0][0] - 1] : start][-200:]
        is_named_so = symbol.own_name.isupper() or _CONSTANT.search(head)
        if is_named_so or symbol.kind in ("constant", "macro", "member"):
            return True
        # Any other variable is one if it is set once, and not to an object that may have state.
        is_fixed = symbol.kind == "variable" or _IMMUTABLE.search(head) is not None
        if not is_fixed or len(symbol.written) > 1:
            return False
        if not CALL.search(text, start, end):
            return True
        if is_assigned := self._code.table.is_assigned:
            return not any(is_assigned(path) for _, path in self._code.mentions(symbol.own_name))
        return _MADE_OF_LITERAL.match(text, start) is not None
