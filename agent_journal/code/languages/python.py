"""Python. Two definitions compare equal when `ast` would, docstrings aside."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

import tree_sitter_python
from tree_sitter import Node

from agent_journal.code.languages import python_typing, rejected_syntax
from agent_journal.code.languages.python_grammar_workaround import (
    grammar_workaround,
    unpacking_as_signs,
    without_walls_of_comments,
)
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import HASH_COMMENTS, QUOTED, TRIPLE_QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import (
    KEPT_COMMA,
    for_types,
    inside_parentheses,
    keep_lone_comma,
    parent_type,
    statements,
    unwrap,
)
from agent_journal.code.syntax.table import (
    Annotation,
    DefinitionNodes,
    Item,
    LanguageTable,
    Precedence,
    SimpleFinder,
    children,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

_LEXER = Lexer(
    HASH_COMMENTS,
    b"|".join([TRIPLE_QUOTED, TRIPLE_QUOTED.replace(b'"', b"'"), QUOTED]),
    indented=True,
)
_SEQUENCES = word_set("tuple tuple_pattern pattern_list expression_list")
_CONSTRUCTORS = word_set("__init__ __post_init__ __new__ __attrs_post_init__")
_DOCUMENTED = word_set("function_definition class_definition")
_STRINGS = word_set("string concatenated_string")
_INTERPOLATION = word_set("interpolation")
# A function's variables are not listed, and `self.a(`, `self.a.` and `self.a[` set no field.
_DEFINING = re.compile(rb"(?:def|class|type|self(?![,)]|\.\w++[(.\[]))(?!\w)")
_INDENTATION = re.compile(rb"[\n\r\f](?:[ \t]++|\\\n)++")
_MAX_INDENTATIONS = 300
_ESCAPE = rb"""\\(?:[\n\\'"abfnrtv]|[0-7]{1,3}|x[0-9a-fA-F]{2}%b)"""
_BYTES_ESCAPE = re.compile(_ESCAPE % b"")
_TEXT_ESCAPE = re.compile(_ESCAPE % rb"|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}")


def _assignments(statement: Node) -> Iterator[DefinitionNodes]:
    node = statement.named_child(0) if statement.named_child_count else None
    if node is None or node.type not in ("assignment", "augmented_assignment"):
        return
    targets, value = [find_child(node, "left")], node.child_by_field_name("right")
    while value and value.type == "assignment":
        targets.append(find_child(value, "left"))
        value = value.child_by_field_name("right")
    paired = _paired(targets[0], value) if len(targets) == 1 else {}
    while targets:
        target = targets.pop(0)
        if target is None:
            continue
        own = paired.get(target.id)
        found = DefinitionNodes("variable", node, target, value=own or value, encloses=False)
        found.own_declaration = [target, b"=", own] if own else ()
        if target.type == "identifier":
            found.kind = "constant" if name_text(target).isupper() else "variable"
            yield found
        elif target.type == "subscript":
            while target.type == "subscript":
                target = target.children[0]
            if target.type == "identifier":
                yield replace(found, name=target, precedence=Precedence.AMENDS)
        elif target.type == "attribute":
            if text(find_child(target, "object")) == b"self" and node.type == "assignment":
                name, precedence = find_child(target, "attribute"), _precedence(node)
                yield replace(
                    found, kind="field", name=name, precedence=precedence, on_instance=True
                )
        elif target.type.endswith(("_pattern", "_list")):
            targets += named_children(target)


def _paired(target: Node | None, value: Node | None) -> dict[int, Node]:
    """In `a, b = 1, 2`, the value of each target, by its id."""
    if not target or not value or target.type not in _SEQUENCES or value.type not in _SEQUENCES:
        return {}
    targets, values = named_children(target), named_children(value)
    if not 1 < len(targets) == len(values) or any("splat" in n.type for n in targets + values):
        return {}
    return {one.id: own for one, own in zip(targets, values, strict=True)}


def _precedence(assignment: Node) -> Precedence:
    method = assignment.parent
    while method and method.type != "function_definition":
        method = method.parent
    constructs = method and name_text(find_child(method, "name")) in _CONSTRUCTORS
    return Precedence.INITIALISES if constructs else Precedence.MENTIONS


def _type_alias(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "left")
    while name and name.named_child_count:
        name = name.named_child(0)
    yield DefinitionNodes("type", node, name, value=find_child(node, "right"))


def _statements(block: Node) -> list[Node]:
    inner = named_children(block)
    documented = inner and _is_docstring(inner[0]) and parent_type(block) in _DOCUMENTED
    return inner[1:] if documented else inner


def _block(node: Node) -> Sequence[Item]:
    inner, bare = _statements(node), set(python_typing.bare_annotations(node))
    if not bare:
        return statements(inner)
    items: list[Item] = [Annotation([each]) if each in bare else each for each in inner]
    return [b";", *items] if len(inner) - len(bare) > 1 else items


def _is_docstring(statement: Node) -> bool:
    if statement.type != "expression_statement" or statement.child_count != 1:
        return False
    value = inside_parentheses(statement.children[0])
    return value.type in _STRINGS and not any(_prefix(s).strip(b"ru") for s in _strings(value))


def _annotated(node: Node) -> Sequence[Item]:
    """Set `: T` and `-> T` apart from the code around them."""
    items: list[Item] = []
    for child in children(node):
        if child.type == "type":
            items[-1:] = [Annotation([child])]
        else:
            items.append(child)
    return items


def _class(node: Node) -> Sequence[Item]:
    return [c for c in node.children if c.type != "argument_list" or named_children(c)]


def _sequence(node: Node) -> Sequence[Item]:
    """A tuple is the same with and without parentheses."""
    items = keep_lone_comma(node)
    return items[1:-1] if len(items) > 2 and children(node)[0].type == "(" else items


def _statement(node: Node) -> Sequence[Item]:
    return node.children if node.child_count == 1 else keep_lone_comma(node)


def _subscript(node: Node) -> Sequence[Item]:
    """`x[a, b]` is `x[(a, b)]`."""
    items = keep_lone_comma(node)
    return [*items[:2], items[2:-1], b"]"]


def _case(node: Node) -> Sequence[Item]:
    """`case a, b` is `case (a, b)`."""
    keyword, *rest = children(node)
    patterns = [child for child in rest if child.type in ("case_pattern", ",")]
    group: Sequence[Item] = [patterns[0], KEPT_COMMA] if len(patterns) == 2 else patterns
    return [keyword, group, *rest[len(patterns) :]]


def _except(node: Node) -> Sequence[Item]:
    """`except A, B` is `except (A, B)`."""
    parts = children(node)
    commas = [at for at, part in enumerate(parts) if part.type == ","]
    if not commas:
        return parts
    first, stop = commas[0] - 1, commas[-1] + 2
    return [*parts[:first], parts[first:stop], *parts[stop:]]


def _type_arguments(node: Node) -> Sequence[Item]:
    """In annotations the grammar has another shape for a subscript."""
    head, *rest = children(node)
    return [head, b"[", keep_lone_comma(rest[0])[1:-1], b"]"] if rest else [head]


def _call(node: Node) -> Sequence[Item]:
    if cast := python_typing.cast_parts(node):
        return [cast[1], Annotation([b"cast", cast[0]])]
    return _plain_call(node)


def _plain_call(node: Node) -> Sequence[Item]:
    """`f(x for x in y)` is `f((x for x in y))`."""
    *function, arguments = node.children
    if arguments.type == "generator_expression":
        return [*function, [b"(", arguments, b")"]]
    return [*function, arguments]


def _delete(node: Node) -> Sequence[Item]:
    keyword, *targets = children(node)
    if targets and targets[0].type == "expression_list":
        return [keyword, *targets[0].children]
    return node.children


def _with_clause(node: Node) -> Sequence[Item]:
    items = named_children(node)
    if len(items) == 1 and (value := find_child(items[0], "value")) and value.type == "tuple":
        items = named_children(value) or items
    return items


def _if(node: Node) -> Sequence[Item]:
    """An `else` that holds nothing but an `if` is an `elif`."""
    items: list[Item] = []
    pending = children(node)[::-1]
    while pending:
        child = pending.pop()
        block = find_child(child, "body") if child.type == "else_clause" else None
        if block and [inner.type for inner in named_children(block)] == ["if_statement"]:
            items.append(b"elif")
            pending = children(named_children(block)[0])[:0:-1]
        elif child.type == "elif_clause":
            items += child.children
        else:
            items.append(child)
    return items


def _boolean(node: Node) -> Sequence[Item]:
    """`a or b or c` is one operation, and not `(a or b) or c`."""
    operator = text(find_child(node, "operator"))
    items: list[Item] = []
    while node.type == "boolean_operator" and len(three := children(node)) == 3:
        if three[1].text != operator:
            break
        items += [three[2], operator]
        node = three[0]
    return [node, *items[::-1]] if items else node.children


def _binary(node: Node) -> Sequence[Item]:
    """The grammar binds `^` more tightly than `&`, and Python the other way round."""
    if not _is_bitwise(node):
        return node.children
    terms: list[list[Item]] = [[]]
    pending = [node]
    while pending:
        item = pending.pop()
        if _is_bitwise(item):
            pending += children(item)[::-1]
        elif item.type == "^":
            terms.append([])
        elif item.type != "&":
            terms[-1].append(item)
    return _nested(b"^", [_nested(b"&", term) for term in terms])


def _union(node: Node) -> Sequence[Item]:
    """In annotations the grammar groups `a[x] | b | c` from the right."""
    terms = []
    pending = [node]
    while pending:
        item = pending.pop()
        joins = item.type == "binary_operator" and text(find_child(item, "operator")) == b"|"
        if joins or item.type in ("union_type", "type"):
            pending += named_children(item)[::-1]
        else:
            terms.append(item)
    return _nested(b"|", terms)


def _is_bitwise(node: Node) -> bool:
    return node.type == "binary_operator" and text(find_child(node, "operator")) in (b"^", b"&")


def _nested(operator: bytes, terms: Sequence[Item]) -> Sequence[Item]:
    group: Sequence[Item] = terms[:1]
    for term in terms[1:]:
        group = [group, operator, term]
    return group


def _await(node: Node) -> Sequence[Item]:
    """The grammar reads `await a ** b` as `await (a ** b)`."""
    keyword, *rest = children(node)
    if rest and rest[0].type == "binary_operator":
        base, *power = children(rest[0])
        return [[keyword, base], *power]
    return node.children


def _conditional(node: Node) -> Sequence[Item]:
    """The grammar reads `x := a if b else c` as `(x := a) if b else c`."""
    first, *rest = children(node)
    if first.type == "named_expression":
        *target, value = children(first)
        return [*target, [value, *rest]]
    return node.children


def _strings(node: Node) -> list[Node]:
    return [node] if node.type == "string" else named_children(node)


def _prefix(string: Node) -> bytes:
    return text(string.child(0)).rstrip(b"\"'").lower() if string.child_count else b""


def _string(node: Node) -> Sequence[Item]:
    """The value of a literal, however it is quoted, escaped or split."""
    pieces: list[Item] = []
    flavour = b""
    for string in _strings(node):
        prefix = _prefix(string)
        flavour = prefix.strip(b"ru") or flavour
        opening = len(text(string.child(0)))
        for piece in literals.pieces(string, _INTERPOLATION, opening, opening - len(prefix)):
            if isinstance(piece, bytes):
                if b"f" in prefix or b"t" in prefix:
                    piece = piece.replace(b"{{", b"{").replace(b"}}", b"}")
                if b"r" not in prefix:
                    escape = _BYTES_ESCAPE if b"b" in prefix else _TEXT_ESCAPE
                    piece = escape.sub(_unescape, piece)
            pieces.append(piece)
    return [flavour + b"'", *literals.joined(pieces)] if flavour else literals.joined(pieces)


def _unescape(match: re.Match[bytes]) -> bytes:
    if not match[0].startswith(rb"\N"):
        return literals.escaped_character(match)
    try:
        return unicodedata.lookup(match[0][3:-1].decode()).encode()
    except KeyError:
        return match[0]


def _interpolation(node: Node) -> Sequence[Item]:
    # `{x = }` prints its own source, blanks and all.
    echoes = any(child.type == "=" for child in node.children)
    return [b"`" + text(node)] if echoes else node.children


def _format_specifier(node: Node) -> Sequence[Item]:
    return literals.joined(literals.pieces(node, word_set("format_expression")))


def _parsable(source: bytes) -> bool:
    """The scanner has room for a few hundred levels of indentation; Python allows 100."""
    return len(set(_INDENTATION.findall(source))) < _MAX_INDENTATIONS


def _first_revision(table: LanguageTable) -> LanguageTable:
    table = replace(table, grammar_workaround=lambda code, root: grammar_workaround(code, _LEXER))
    return table.with_rewrites(
        call=_plain_call, block=lambda node: statements(_statements(node)), except_clause=None
    )


TABLE = LanguageTable(
    grammar=tree_sitter_python.language,
    lexer=_LEXER,
    grammar_workaround=lambda source, root: unpacking_as_signs(
        grammar_workaround(source, _LEXER), _LEXER
    ),
    parsable=_parsable,
    prepare=lambda source: without_walls_of_comments(source, _LEXER),
    methods_need_receiver=True,
    respellings=rejected_syntax.PYTHON,
    definitions={
        "function_definition": SimpleFinder("function"),
        "class_definition": SimpleFinder("class"),
        "expression_statement": _assignments,
        "type_alias_statement": _type_alias,
    },
    may_define=lambda node, source: _DEFINING.search(source, *node.byte_range) is not None,
    wrappers=word_set("decorated_definition"),
    searched=word_set(
        "block if_statement elif_clause else_clause try_statement except_clause finally_clause "
        "with_statement for_statement while_statement match_statement case_clause"
    ),
    is_docstring=_is_docstring,
    ignored=word_set("comment line_continuation ;"),
    rewrites={
        "block": _block,
        "class_definition": _class,
        **for_types("function_definition typed_parameter", _annotated),
        **for_types("typed_default_parameter assignment", _annotated),
        **for_types(
            "parenthesized_expression import_from_statement future_import_statement", unwrap
        ),
        **dict.fromkeys(_SEQUENCES, _sequence),
        "expression_statement": _statement,
        "subscript": _subscript,
        "generic_type": _type_arguments,
        "case_clause": _case,
        "except_clause": _except,
        "call": _call,
        "delete_statement": _delete,
        "with_clause": _with_clause,
        "if_statement": _if,
        "binary_operator": _binary,
        "union_type": _union,
        "await": _await,
        "conditional_expression": _conditional,
        "boolean_operator": _boolean,
        **dict.fromkeys(_STRINGS, _string),
        "interpolation": _interpolation,
        "format_specifier": _format_specifier,
        **for_types("integer float", literals.number),
    },
    earlier=[(2, _first_revision)],
)
read = reader(TABLE)
