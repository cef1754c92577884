"""Finding things in code: a text, the piece around it with its guards, and what is called."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, Wanted
from agent_journal.code.syntax.definitions import with_its_default
from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.repair import is_within
from agent_journal.code.syntax.table import LanguageTable, Region
from agent_journal.code.syntax.tree import Node, children, named_children, preceding, text
from agent_journal.model.lazy_pattern import lazy_pattern

# The node types that play each role in a tree. Grammars share most of their words for them.
# A type that is missing here makes pieces larger, and a guard is also known by its `condition`.


# Their children are statements, or members.
BLOCKS = word_set(
    "block statement_block compound_statement statement_list statements body_statement block_body "
    "colon_block do_group subshell lambda_literal then else do begin ensure "
    "class_body interface_body enum_body enum_body_declarations enum_class_body constructor_body "
    "annotation_type_body declaration_list field_declaration_list accessor_list interface_type "
    "object_type enum_variant_list enumerator_list enum_member_declaration_list "
    "enum_declaration_list const_declaration var_spec_list import_spec_list "
    "switch_body switch_block match_block "
    "protocol_body template_body with_template_body indented_block case_block"
)
# Each is one arm of a larger statement, with a condition of its own.
ARMS = word_set(
    "elif_clause else_if_clause elsif else_clause preproc_elif preproc_elifdef preproc_else "
    "case_clause switch_case switch_default expression_case default_case type_case "
    "communication_case match_arm switch_block_statement_group switch_rule case_statement "
    "default_statement switch_section switch_expression_arm when in_clause when_entry case_item "
    "match_conditional_expression match_default_expression "
    "except_clause catch_clause catch_block rescue "
    "switch_entry switch_statement_case switch_statement_default switch_expression_case "
    "elseif_statement else_statement stab_clause rescue_block after_block"
)
# These follow the `if` beside them, and are only reached when the ones before them are not.
ELSE_ARMS = word_set("elif_clause else_if_clause else_clause elseif_statement else_statement")
# Their branches are values, and no statements.
CHOICES = word_set(
    "conditional_expression ternary_expression conditional "
    "list_comprehension set_comprehension dictionary_comprehension generator_expression"
)
GUARDS = (
    ARMS
    | CHOICES
    | word_set(
        "if_statement if_expression if unless if_modifier unless_modifier preproc_if preproc_ifdef "
        "while_statement while_expression while until while_modifier until_modifier do_statement "
        "do_while_statement for_statement for_in_statement for_expression for for_range_loop "
        "enhanced_for_statement foreach_statement c_style_for_statement "
        "switch_statement switch_expression expression_switch_statement type_switch_statement "
        "match_statement match_expression when_expression case case_match"
    )
)
SHORT_CIRCUITS = word_set("&& || ?? ?: and or")

# A name with its value, among others of its kind.
KEYS = word_set(
    "pair pair_pattern keyword_argument keyed_element field_initializer initializer_pair "
    "shorthand_field_initializer element_value_pair jsx_attribute with_initializer "
    "object_elem named_argument"
)
# These are keys when they have one of the tokens in `NAMING`.
OPTIONAL_KEYS = word_set("argument value_argument attribute_argument array_element_initializer")
NAMING = word_set(": = =>")
KEY_LISTS = word_set(
    "object object_pattern initializer_expression named_imports use_list namespace_use_group"
)
ARGUMENT_LISTS = word_set("argument_list arguments value_arguments")
PARAMETER_LISTS = word_set(
    "parameters formal_parameters parameter_list method_parameters function_value_parameters "
    "class_parameters formal_parameter_list optional_formal_parameters"
)

CALLS = word_set(
    "call call_expression method_invocation invocation_expression function_call_expression "
    "member_call_expression nullsafe_member_call_expression scoped_call_expression command "
    "new_expression object_creation_expression macro_invocation "
    "jsx_opening_element jsx_self_closing_element function_call"
)
ACCESS = word_set(". ?. :: -> ?-> &. optional_chain")
# In Swift and Dart, `.b` is a node beside the `a` of `a.b`.
SUFFIXES = word_set(
    "navigation_suffix selector unconditional_assignable_selector conditional_assignable_selector"
)
ANNOTATIONS = word_set("type type_annotation")


_MAX_DEPTH = 300  # what lies deeper is covered with all that is around it
_MANY_ARGUMENTS = 3
_HANDLERS = word_set("except_clause catch_clause catch_block rescue")
_CASES = word_set(
    "switch_case switch_default case_statement default_statement switch_block_statement_group"
)
_LEAVES = lazy_pattern(rb"(?:break|continue|goto|return|throw)\b")
_BRANCH_FIELDS = word_set("body consequence alternative")
_HEADER_FIELDS = word_set("condition initializer init update increment")
_OPENS_BRANCH = word_set(": => -> then else ? ) {")
_PUNCTUATION = word_set("( ) { } ; , then do") | {"\n"}
_BETWEEN_PARAMETERS = word_set("( ) { } [ ] ,")
_LABEL_FIELDS = ("function", "method", "constructor", "key", "source", "module_name", "path")
_LABEL = lazy_pattern(rb"""["'`:]|(?:\w+\.)*[A-Z][A-Z0-9_]+$""")


class Context(NamedTuple):
    """What a piece stands in: the header of an `if`, or the function that it is passed to."""

    label: bytes
    nodes: Sequence[Node] = ()


class Piece(NamedTuple):
    nodes: Sequence[Node]
    context: Sequence[Context]
    is_parameter: bool = False

    @property
    def extent(self) -> ByteRange:
        return self.nodes[0].start_byte, self.nodes[-1].end_byte

    def all_nodes(self) -> list[Node]:
        return [*self.nodes, *(node for each in self.context for node in each.nodes)]


def path_to(root: Node, start: int, end: int) -> list[Node]:
    """The nodes from `root` down to the smallest one around a range of bytes."""
    leaf, path = root.descendant_for_byte_range(start, end), [root]
    while leaf and path[-1] != leaf and len(path) < _MAX_DEPTH:
        if (child := path[-1].child_with_descendant(leaf)) is None:
            break
        path.append(child)
    return path


class FileCode:
    """Searches the code of one file, outside its comments and docstrings."""

    def __init__(
        self, table: LanguageTable, source: SourceText, region: Callable[[str], Region]
    ) -> None:
        """`region` gives the trees of a symbol, or those of the whole file for an empty name."""
        self.table, self.source = table, source
        self.region = cache(region)  # In C, each one costs a parse.

    def matches(self, region: Region, wanted: Wanted) -> Iterator[ByteRange]:
        """Where a region's text has what is wanted, other than in the name that it defines."""
        pattern = wanted.pattern(any_case=not wanted.is_name, hyphens_join=False)
        source = region.searched or self.source.text
        for first, last in region.ranges:
            code, offset, done = source[first:last].decode(errors="replace"), first, 0
            for match in pattern.finditer(code):
                offset += len(code[done : match.start()].encode())
                done = match.start()
                if not is_within(offset, region.own_names):
                    yield offset, offset + len(match[0].encode())

    def path(self, region: Region, start: int, end: int) -> list[Node]:
        """The nodes down to a place in the code; none for one in a comment or a docstring."""
        root = next((r for r in region.roots if r.start_byte <= start < r.end_byte), None)
        if root is None:
            return []
        path = path_to(root, start, min(end, root.end_byte))
        # Text of several words may start in a comment and end outside it.
        first = path_to(root, start, start + 1) if path[-1].child_count else path
        hidden = any(n.type.endswith("comment") or self.table.is_docstring(n) for n in first)
        return [] if hidden else path

    def mentions(self, name: str, symbol: str = "") -> Iterator[tuple[int, list[Node]]]:
        """Each place in a symbol or the file that holds a name: its offset, and its `path`."""
        region = self.region(symbol)
        for start, end in self.matches(region, Wanted(name, is_name=True)):
            if path := self.path(region, start, end):
                yield start, path


class PieceFinder:
    """Remembers what it learns of a node, because one may hold thousands of pieces."""

    def __init__(self, table: LanguageTable) -> None:
        self._table = table
        self._headers: dict[int, list[Node]] = {}
        self._callbacks = BLOCKS | word_set(table.scoping.functions)
        self._positions: dict[int, int] = {}
        self._runs: dict[int, dict[int, list[Node]]] = {}

    def around(self, path: Sequence[Node]) -> Piece:
        """The innermost parameter, argument, key or statement on a path from a symbol's root."""
        # Under an error, the tree cannot be trusted to say what belongs together.
        path = list(takewhile(lambda node: not node.is_error, path)) or path[:1]
        statement, item = min(1, len(path) - 1), None
        for depth in range(len(path) - 1, 0, -1):
            node, parent = path[depth], path[depth - 1]
            if self.is_statement(node, parent):
                statement = depth
                break
            if self._is_guard(parent) and node in self._header(parent):
                item = None  # A condition takes all that it guards with it.
            elif item is None and _is_item(node, parent):
                item = depth
        chosen = item or statement
        steps = list(pairwise(path[: chosen + 1]))
        context = self.guards(path[: chosen + 1])
        context += filter(None, (_label(parent, node) for parent, node in steps[statement:]))
        in_parameters = any(parent.type in PARAMETER_LISTS for parent, _ in steps[statement - 1 :])
        nodes = self._with_its_siblings(path[chosen], path[chosen - 1]) if chosen else path[:1]
        return Piece([*nodes, *_heredocs(path[statement], nodes)], context, in_parameters)

    def guards(self, path: Sequence[Node]) -> list[Context]:
        """The conditions under which the end of a path runs."""
        return [each for parent, node in pairwise(path) for each in self._guards(parent, node)]

    def enclosures(self, path: Sequence[Node], said: set[Node]) -> Iterator[Context]:
        """What the end of a path runs within, conditions aside: a lock, a `try`, a callback.

        `said` gathers the arms that were given, so that a long run of cases is given once.
        """
        holders = self._callbacks
        blocks = [
            at for at, node in enumerate(path[:-1]) if node.type in holders or node.type in ARMS
        ]
        for parent, node in pairwise(path[: max(blocks, default=0) + 2]):
            for arm in takewhile(lambda each: each not in said, _arms_leading_to(node)):
                said.add(arm)
                yield Context(b"after", self._header(arm))
            kind = parent.type
            if kind in ("else", "ensure"):  # In Ruby, the keyword is part of its block.
                yield Context(b"", parent.children[:1])
            elif kind in holders or kind in self._table.definitions:
                continue
            elif node.type in BLOCKS or kind in CALLS or kind.endswith("_statement"):
                for each in filter(_is_heading, () if self._is_guard(parent) else preceding(node)):
                    # Earlier in a chain of calls there may be other callbacks.
                    yield _callee_label(each) if self.has_callback([each]) else Context(b"", [each])

    def has_callback(self, nodes: Sequence[Node]) -> bool:
        """Whether there is a function or a block in some nodes."""
        pending = list(nodes)
        for node in pending:  # It grows.
            if node.type in self._callbacks and node.is_named:
                return True
            pending += node.named_children
        return False

    def position(self, node: Node) -> int | None:
        """The index of an argument that is passed without a name."""
        parent = node.parent
        if parent is None or parent.type not in ARGUMENT_LISTS or _is_keyed(node):
            return None
        if node.id not in self._positions:
            self._positions |= {each.id: at for at, each in enumerate(named_children(parent))}
        return self._positions.get(node.id)

    def statement(self, path: Sequence[Node]) -> Piece:
        """The innermost statement on a path. Of one with a body, just the header."""
        depths = range(len(path) - 1, 0, -1)
        depth = next((d for d in depths if self.is_statement(path[d], path[d - 1])), 1)
        node = path[depth]
        is_headed = self._is_guard(node) or node.child_by_field_name("body")
        nodes = path[depth + 1 : depth + 2] if is_headed else []
        if self._is_guard(node) and nodes and nodes[0] in self._header(node):
            nodes = [each for each in self._header(node) if each.is_named]
        return Piece(nodes or [node], self.guards(path[: depth + 1]))

    def assignment(self, path: Sequence[Node], is_parameter: bool) -> Piece | None:
        """What gives the name at the end of a path its value; None if only a caller does."""
        if not is_parameter:
            return self.statement(path)
        piece = self.around(path)
        has_default = any(b"=" in text(n) or n.child_by_field_name("value") for n in piece.nodes)
        return piece if piece.is_parameter and has_default else None

    def is_statement(self, node: Node, parent: Node) -> bool:
        if not node.is_named or node in (self._table.header(parent) or ()):
            return False
        if node.type in ARMS or parent.type in BLOCKS or self._table.is_statement(node):
            return True
        is_branching = self._is_guard(parent) and parent.type not in CHOICES
        return is_branching and node not in self._header(parent)

    def _with_its_siblings(self, node: Node, parent: Node) -> list[Node]:
        if node.type in ELSE_ARMS:
            later = (each for each in parent.children if each.start_byte >= node.start_byte)
            return [each for each in later if each.type in ELSE_ARMS]
        if parent.type.endswith("_declaration") and node.type == "parameter":
            return with_its_default(node)  # in Swift
        if parent.type not in PARAMETER_LISTS:
            return [node]
        # Kotlin puts a parameter's modifiers and default beside it.
        if parent.id not in self._runs:
            between = groupby(children(parent), lambda each: each.type in _BETWEEN_PARAMETERS)
            runs = [list(run) for _, run in between]
            self._runs[parent.id] = {each.id: run for run in runs for each in run}
        return self._runs[parent.id].get(node.id, [node])

    def _guards(self, parent: Node, node: Node) -> Iterator[Context]:
        if self._is_guard(parent) and node not in (header := self._header(parent)):
            # A keyword says which branch this is. One that comes later belongs to another.
            own = [
                each
                for each in header
                if each.is_named
                or (each.start_byte < node.start_byte and each.type not in _PUNCTUATION)
            ]
            yield Context(parent.type.encode(), own)
        if node.type in ARMS:
            yield from (Context(b"after", self._header(arm)) for arm in self._arms_before(node))
        elif (sign := _previous(node)) and sign.type in SHORT_CIRCUITS:
            yield Context(text(sign), [left] if (left := _previous(sign)) else [])

    def _arms_before(self, arm: Node) -> Iterator[Node]:
        """The `elif` arms that have to fail first, or the empty cases that fall through to it."""
        before = _previous(arm)
        while before and before.type in ARMS:
            is_empty = len(self._header(before)) == len(children(before))
            if not is_empty and before.type not in ELSE_ARMS:
                break
            yield before
            before = _previous(before)

    def _is_guard(self, node: Node) -> bool:
        return _is_guard(node) or self._table.header(node) is not None

    def _header(self, guard: Node) -> list[Node]:
        if guard.id not in self._headers:
            self._headers[guard.id] = self._table.header(guard) or list(_header(guard))
        return self._headers[guard.id]


def _is_guard(node: Node) -> bool:
    if node.type in GUARDS:
        return node.is_named
    # Go's `for_clause` has a condition, and is only part of a header.
    return node.type.endswith("statement") and node.child_by_field_name("condition") is not None


def _header(guard: Node) -> Iterator[Node]:
    """The children of a branching node that are no branches: its keywords and its conditions."""
    parts = children(guard)
    if [each.type for each in parts[1::2]] == ["if", "else"] and guard.type in CHOICES:
        yield from parts[1:4]  # Python's `a if b else c`
        return
    fields = {child.id: guard.field_name_for_child(i) for i, child in enumerate(guard.children)}
    depth, is_open = 0, False
    for child in parts:
        kind, field = child.type, fields[child.id]
        if not child.is_named:
            depth += (kind in ("(", "((")) - (kind in (")", "))"))
            is_open |= depth <= 0 and kind in _OPENS_BRANCH
            yield child
            continue
        is_branch = is_open or field in _BRANCH_FIELDS or _is_branch(kind, guard)
        if field in _HEADER_FIELDS or depth > 0 or not is_branch:
            yield child


def _is_branch(kind: str, guard: Node) -> bool:
    if kind in BLOCKS or kind in ARMS:
        return True
    # Nothing but the end of a line closes the header of `#ifdef`.
    return guard.type.startswith("preproc") and kind != "identifier"


def _arms_leading_to(arm: Node) -> Iterator[Node]:
    """The handlers that are tried before an arm, or the cases that fall through to it."""
    for before in (each for each in preceding(arm) if not each.is_extra):
        is_handler = arm.type in _HANDLERS and before.type in _HANDLERS
        falls = arm.type in _CASES and before.type in _CASES and not _leaves(before)
        if not (is_handler or falls):
            break
        yield before


def _leaves(node: Node) -> bool:
    """Whether a case ends in `break` or the like."""
    while (node.type in _CASES or node.type in BLOCKS) and (inside := named_children(node)):
        node = inside[-1]
    return _LEAVES.match(text(node)) is not None


def _is_heading(node: Node) -> bool:
    """Whether a node before a block says how that runs: a keyword, a lock, or what is called."""
    if not node.is_named:
        return node.type.isalpha() and node.type not in ("do", "function", "return")
    return not (node.is_extra or node.type in BLOCKS or node.type in ARMS or "param" in node.type)


def _is_item(node: Node, parent: Node) -> bool:
    if not node.is_named:
        return False
    if _is_keyed(node) or parent.type in PARAMETER_LISTS:
        return True
    if parent.type in KEY_LISTS:
        return parent.type != "initializer_expression" or node.type == "assignment_expression"
    if parent.type == "import_from_statement":
        return node != parent.child_by_field_name("module_name")
    # In `set("Vary", "Origin")` and `min(tries, 5)`, an argument means little without the others.
    return parent.type in ARGUMENT_LISTS and _has_many(parent) and not _LABEL.match(text(node))


def _is_keyed(node: Node) -> bool:
    is_named = node.type in OPTIONAL_KEYS and any(c.type in NAMING for c in node.children)
    return is_named or node.type in KEYS


def _has_many(arguments: Node) -> bool:
    is_long = arguments.named_child_count > 10 * _MANY_ARGUMENTS  # too long to be mostly comments
    return is_long or len(named_children(arguments)) >= _MANY_ARGUMENTS


def _label(parent: Node, node: Node) -> Context | None:
    """The key above an item, the module that it comes from, or the function that it goes to."""
    named = next(filter(None, map(parent.child_by_field_name, _LABEL_FIELDS)), None)
    if named is None and parent.type in CALLS | KEYS:
        named = parent.child_by_field_name("name") or parent.named_child(0)
    if node.type == "selector" and node.child_count and node.children[0].type == "argument_part":
        return _callee_label(_previous(node))  # In Dart, a call's arguments follow its name.
    if named is None or named == node:
        return None
    return _callee_label(named) if parent.type in CALLS else Context(text(named).strip(b"\"':"))


def _callee_label(callee: Node | None) -> Context:
    """Just its last word, so that `a.get(…)` and `b.get(…)` are alike."""
    return Context(b"".join(re.findall(rb"\w+", text(callee)[-200:])[-1:]))


def _previous(node: Node) -> Node | None:
    return next((each for each in preceding(node) if not each.is_extra), None)


def _heredocs(statement: Node, nodes: Sequence[Node]) -> Iterator[Node]:
    """Ruby's grammar puts a heredoc's text after the statement that opens it."""
    after = statement.next_named_sibling if b"<<" in text(nodes[0]) else None
    while after and after.type in ("heredoc_body", "comment"):
        yield after
        after = after.next_named_sibling


# The names that a piece of code calls, as they are written.


_NAME = r"[$@#]*[^\W\d][\w$-]*[?!]?"
_QUALIFIED = lazy_pattern(rf"\\?{_NAME}(?:(?:[?&]?\.|::|\??->|\\){_NAME})*")
_LAST_NAME = lazy_pattern(rf"{_NAME}$")
_TYPE_ARGUMENTS = lazy_pattern(r"(?:::)?<[^()]*>$")
_ARGUMENTS = ARGUMENT_LISTS | word_set(
    "token_tree annotated_lambda block do_block initializer_expression "
    "call_suffix function_arguments"
)
_MAX_LENGTH = 300


def called_names(roots: Iterable[Node], bare_calls: Container[str]) -> Iterator[str]:
    """`bare_calls` are names that are calls even without parentheses, as in Ruby.

    A call of something that has no name gives an empty one.
    """
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        if node.type in CALLS:
            yield _callee(node)
        elif node.type == "argument_part":
            yield _before_arguments(node)
        elif node.type == "identifier" and (name := text(node).decode()) in bare_calls:
            is_defined = node.parent and node.parent.child_by_field_name("name") == node
            yield "" if is_defined else name
        pending += node.named_children[::-1]


def _before_arguments(arguments: Node) -> str:
    """Dart's grammar has no node for a call, only a name and then its selectors."""
    before = arguments.parent and arguments.parent.prev_sibling
    written = text(before).decode()
    if before and before.type == "selector":
        owner = before.prev_sibling
        if owner and owner.type in ("identifier", "this"):
            written = text(owner).decode() + written
    found = _QUALIFIED.fullmatch(written) or _LAST_NAME.search(written[-_MAX_LENGTH:])
    return found[0] if found else ""


def _callee(call: Node) -> str:
    """`self.send` for `self.send(x)`, and only the last name after a call: `b` for `a().b()`."""
    if call.type == "command" or call.type.startswith("jsx_"):
        name = text(call.child_by_field_name("name")).decode()
        is_html = call.type != "command" and name >= "a"  # Components start with a capital.
        return name if _QUALIFIED.fullmatch(name) and not is_html else ""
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
