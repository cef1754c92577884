"""Python. Two definitions compare equal when `ast` would, docstrings aside."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from agent_journal.code import layouts
from agent_journal.code.gaps import Gap
from agent_journal.code.languages import Language
from agent_journal.code.layouts import basename, below, cached_method, join, parent, upwards
from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax import import_reading, lexer, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import Dialect, Token
from agent_journal.code.syntax.import_reading import (
    Collector,
    Import,
    Imported,
    Keyword,
    Naming,
    keyword,
)
from agent_journal.code.syntax.lexer import HASH_COMMENTS, Lexer, Respelling, word_set
from agent_journal.code.syntax.repair import blanked, indentation
from agent_journal.code.syntax.rewrites import Annotation, Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Precedence, Scoping
from agent_journal.code.syntax.tree import Node, children, find_child, named_children, text
from agent_journal.model.lazy_pattern import lazy_pattern

_LEXER = Lexer(
    HASH_COMMENTS,
    b"|".join([lexer.TRIPLE_QUOTED, lexer.TRIPLE_QUOTED.replace(b'"', b"'"), lexer.QUOTED]),
    indented=True,
)
_SEQUENCES = word_set("tuple tuple_pattern pattern_list expression_list")
_CONSTRUCTORS = word_set("__init__ __post_init__ __new__ __attrs_post_init__")
_DOCUMENTED = word_set("function_definition class_definition")
_STRINGS = word_set("string concatenated_string")
# A function's variables are not listed, and `self.a(`, `self.a.` and `self.a[` set no field.
_DEFINING = lazy_pattern(rb"(?:def|class|type|self(?![,)]|\.\w++[(.\[]))(?!\w)")
_INDENTATION = lazy_pattern(rb"[\n\r\f](?:[ \t]++|\\\n)++")
_MAX_INDENTATIONS = 300
_ESCAPE = rb"""\\(?:[\n\\'"abfnrtv]|[0-7]{1,3}|x[0-9a-fA-F]{2}%b)"""
_BYTES_ESCAPE = lazy_pattern(_ESCAPE % b"")
_TEXT_ESCAPE = lazy_pattern(_ESCAPE % rb"|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}")


# Definitions.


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
            found.kind = "constant" if tree.name_text(target).isupper() else "variable"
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
    method = tree.enclosing(assignment, "function_definition")
    constructs = method and tree.name_text(find_child(method, "name")) in _CONSTRUCTORS
    return Precedence.INITIALISES if constructs else Precedence.MENTIONS


def _type_alias(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "left")
    while name and name.named_child_count:
        name = name.named_child(0)
    yield DefinitionNodes("type", node, name, value=find_child(node, "right"))


# Rewrites, under which two spellings are equal if `ast` makes one tree of them.


def without_docstring(block: Node) -> list[Node]:
    inner = named_children(block)
    documented = inner and _is_docstring(inner[0]) and tree.parent_type(block) in _DOCUMENTED
    return inner[1:] if documented else inner


def _block(node: Node) -> Sequence[Item]:
    inner, bare = without_docstring(node), set(_bare_annotations(node))
    if not bare:
        return rewrites.statements(inner)
    items: list[Item] = [Annotation([each]) if each in bare else each for each in inner]
    return [b";", *items] if len(inner) - len(bare) > 1 else items


def _is_docstring(statement: Node) -> bool:
    if statement.type != "expression_statement" or statement.child_count != 1:
        return False
    value = rewrites.inside_parentheses(statement.children[0])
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


def _sequence(node: Node) -> Sequence[Item]:
    """A tuple is the same with and without parentheses."""
    items = rewrites.keep_lone_comma(node)
    return items[1:-1] if len(items) > 2 and children(node)[0].type == "(" else items


def _statement(node: Node) -> Sequence[Item]:
    return node.children if node.child_count == 1 else rewrites.keep_lone_comma(node)


def _subscript(node: Node) -> Sequence[Item]:
    """`x[a, b]` is `x[(a, b)]`."""
    items = rewrites.keep_lone_comma(node)
    return [*items[:2], items[2:-1], b"]"]


def _case(node: Node) -> Sequence[Item]:
    """`case a, b` is `case (a, b)`."""
    keyword, *rest = children(node)
    patterns = [child for child in rest if child.type in ("case_pattern", ",")]
    group: Sequence[Item] = [patterns[0], rewrites.KEPT_COMMA] if len(patterns) == 2 else patterns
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
    return [head, b"[", rewrites.keep_lone_comma(rest[0])[1:-1], b"]"] if rest else [head]


def _call(node: Node) -> Sequence[Item]:
    if cast := _cast_parts(node):
        return [cast[1], Annotation([b"cast", cast[0]])]
    return plain_call(node)


def plain_call(node: Node) -> Sequence[Item]:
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
    operator = tree.operator(node)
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
    for item in tree.spliced([node], _is_bitwise):
        if item.type == "^":
            terms.append([])
        elif item.type != "&":
            terms[-1].append(item)
    return _nested(b"^", [_nested(b"&", term) for term in terms])


def _union(node: Node) -> Sequence[Item]:
    """In annotations the grammar groups `a[x] | b | c` from the right."""
    return _nested(b"|", [each for each in tree.spliced([node], _is_union) if each.is_named])


def _is_union(node: Node) -> bool:
    return node.type in ("type", "union_type") or tree.operator(node) == b"|"


def _is_bitwise(node: Node) -> bool:
    return node.type == "binary_operator" and tree.operator(node) in (b"^", b"&")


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
        for piece in rewrites.string_parts(
            string, ["interpolation"], opening, opening - len(prefix)
        ):
            if isinstance(piece, bytes):
                if b"f" in prefix or b"t" in prefix:
                    piece = piece.replace(b"{{", b"{").replace(b"}}", b"}")
                if b"r" not in prefix:
                    escape = _BYTES_ESCAPE if b"b" in prefix else _TEXT_ESCAPE
                    piece = escape.sub(_unescape, piece)
            pieces.append(piece)
    return [flavour + b"'", *rewrites.joined(pieces)] if flavour else rewrites.joined(pieces)


def _unescape(match: re.Match[bytes]) -> bytes:
    if not match[0].startswith(rb"\N"):
        return rewrites.escaped_character(match)
    try:
        return unicodedata.lookup(match[0][3:-1].decode()).encode()
    except KeyError:
        return match[0]


def _interpolation(node: Node) -> Sequence[Item]:
    """`{x = }` prints its own source, blanks and all."""
    return rewrites.verbatim(node) if tree.has_child(node, "=") else node.children


def _format_specifier(node: Node) -> Sequence[Item]:
    return rewrites.joined(rewrites.string_parts(node, ["format_expression"]))


# Code that only a type checker reads, though it is not written as an annotation.


_TYPING = (b"typing", b"typing_extensions")
_CAST = lazy_pattern(rb"(?:(?:typing|typing_extensions|t|tp|ty|_t|_typing)\.)?cast")
_FROM_IMPORT = lazy_pattern(rb"from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*\)|[^\n#]*)")
_MAKES_FIELDS = lazy_pattern(rb"(?i)dataclass|define|frozen|mutable|attrs?\b")
_HAS_FIELDS = lazy_pattern(rb"NamedTuple|TypedDict|Model|Struct|Schema|Settings")


def _cast_parts(call: Node) -> tuple[Node, Node] | None:
    """The type and the value of `typing.cast(T, x)`; None for any other call."""
    function = call.children[0]
    if function.end_byte - function.start_byte > 30 or not _CAST.fullmatch(text(function)):
        return None
    arguments = named_children(call.children[-1])
    plain = not any(each.type.endswith(("_splat", "_argument", "_clause")) for each in arguments)
    if len(arguments) != 2 or not plain:
        return None
    is_foreign = function.type == "identifier" and _has_another_cast(tree.file_text(call))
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


def _bare_annotations(block: Node) -> list[Node]:
    """The statements like `x: int` in a block, unless they are the fields of a record class."""
    found = [each for each in named_children(block) if _assigns_nothing(each)]
    return [] if found and _lists_fields(block) else found


def _assigns_nothing(statement: Node) -> bool:
    inner = statement.child(0) if statement.type == "expression_statement" else None
    return bool(inner and inner.type == "assignment" and not inner.child_by_field_name("right"))


def _lists_fields(block: Node) -> bool:
    """Whether it is the body of a dataclass or a model, in which an annotation makes a field."""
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


# Annotations that are spelled differently and mean the same.


_ALIAS = lazy_pattern(
    rb"(?:typing\.|t\.)?([Ll]ist|[Dd]ict|[Ss]et|FrozenSet|[Tt]uple|[Tt]ype|Optional|Union)"
)
_PLAIN_DECORATOR = lazy_pattern(
    rb"@[\w.]*\b(?:(?:static|class|abstract)method|(?:cached_)?property|setter|overload|override"
    rb"|(?:async)?contextmanager)"
)
_SUBSCRIPTS = word_set("generic_type subscript")
_LONGEST_ANNOTATION = 500


def _plain_type(node: Node) -> Sequence[Item]:
    """A decorator or a base class may read annotations, and tell their spellings apart."""
    owner = tree.enclosing(node, "function_definition", "class_definition")
    decorators = [text(n) for n in tree.preceding(owner) if n.type == "decorator"] if owner else []
    bases = owner and owner.child_by_field_name("superclasses")
    is_read = bases or not all(map(_PLAIN_DECORATOR.fullmatch, decorators))
    if is_read or len(text(node)) > _LONGEST_ANNOTATION:
        return node.children
    return [b"|".join(_alternatives(node, _redefined(tree.file_text(node))))]


def _alternatives(node: Node, redefined: frozenset[bytes]) -> list[bytes]:
    """The types that an annotation allows: `list[int]` and `None` for `Optional[List[int]]`."""
    parts = named_children(node)
    if _is_union(node):
        return [each for part in parts for each in _alternatives(part, redefined)]
    head, inner = (parts[0], parts[1:]) if node.type in _SUBSCRIPTS else (node, [])
    alias = _ALIAS.fullmatch(text(head)) if text(head) not in redefined else None
    inner = named_children(inner[0]) if node.type == "generic_type" else inner
    if node.type == "list":
        head, inner = node.children[0], parts
    arguments = [_alternatives(each, redefined) for each in inner]
    # `Optional["A"]` works, and `"A" | None` raises an error.
    is_quoted = any(some[0].startswith((b'"', b"'")) for some in arguments)
    if alias and alias[1] in (b"Optional", b"Union") and arguments and not is_quoted:
        members = [each for some in arguments for each in some]
        return [*members, b"None"] if alias[1] == b"Optional" else members
    listed = b",".join(b"|".join(some) for some in arguments)
    name = alias[1].lower() if alias else text(head)
    if text(head) in redefined:  # A file's own `list` is not what `List` stands for.
        name += b"?"
    return [b"%b[%b]" % (name, listed) if inner else name]


@lru_cache(maxsize=1)
def _redefined(source: bytes) -> frozenset[bytes]:
    """The names that a file defines, or imports from anywhere but `typing`."""
    imported = (names for module, names in _FROM_IMPORT.findall(source) if module not in _TYPING)
    defined = re.findall(rb"(?m)^[ \t]*(?:(?:def|class) +(\w+)|(\w+) *=)", source)
    return frozenset(re.findall(rb"\w+", b" ".join([*imported, *map(b"".join, defined)])))


# Valid code that the grammar rejects, rewritten into a text that it accepts.


_WALL = 1000  # comments in a row
_CLOSER_OF = {b"(": b")", b"[": b"]", b"{": b"}"}


class _OpenBracket(NamedTuple):
    closer: bytes
    margin: int  # of the statement that it is in
    type_parameters: bool
    edits: list[tuple[int, bytes]]  # made only if it is closed


def join_outdented_lines(source: bytes) -> bytes:
    """Join bracketed lines that are indented less than their statement, and hide `[T = int]`.

    The scanner ends a block at such a line, even if it holds only a comment.
    """
    result = bytearray(source)
    stack: list[_OpenBracket] = []
    margin, end, recent = 0, 0, (b"", b"")
    for match in _LEXER.scan(source):
        if match.lastgroup == "comment":
            continue
        token, gap = match[0], source[end : match.start()]
        if b"\n" in gap and recent[1] != b"\\":
            lines = [line for line in gap.split(b"\n")[1:-1] if line.strip()]
            indents = [*map(indentation, lines), len(gap.rpartition(b"\n")[2].expandtabs())]
            if not stack or token in (b"def", b"class"):  # an unclosed bracket ends here
                margin, stack = indents[-1], []
            elif min(indents) < stack[-1].margin:
                stack[-1].edits.append((end, b" " * len(gap)))
        if token in _CLOSER_OF:
            generic = token == b"[" and recent[0] in (b"def", b"class", b"type")
            stack.append(_OpenBracket(_CLOSER_OF[token], margin, generic, []))
        elif stack and token == stack[-1].closer:
            for start, shown in stack.pop().edits:
                result[start : start + len(shown)] = shown
        elif stack and token == b"=" and stack[-1].type_parameters:
            stack[-1].edits.append((match.start(), b"@"))
        end, recent = match.end(), (recent[1], token)
    return bytes(result)


def _unpacking_as_signs(source: bytes) -> bytes:
    """In a tuple without parentheses, the grammar only lets a name be unpacked."""
    result, depth, before = bytearray(source), 0, b""
    for match in _LEXER.scan(source):
        token, end = match[0], match.end()
        depth += (token in _CLOSER_OF) - (token in _CLOSER_OF.values())
        is_unpacking = token == b"*" and not depth and before in (b"=", b",", b"return", b"yield")
        if is_unpacking and source[end : end + 1] in b"([{\"'":
            result[match.start()] = ord("-")
        before = token
    return bytes(result)


def _parsable(source: bytes) -> bool:
    """The scanner has room for a few hundred levels of indentation; Python allows 100."""
    return len(set(_INDENTATION.findall(source))) < _MAX_INDENTATIONS


def _without_walls_of_comments(source: bytes) -> bytes:
    """At each line of comments the scanner reads on to their end, so its time grows as a square."""
    if source.count(b"#") < _WALL:
        return source
    walls: list[ByteRange] = []
    for is_comment, tokens in groupby(
        _LEXER.scan(source), lambda each: each.lastgroup == "comment"
    ):
        if is_comment and len(run := [token.span() for token in tokens]) >= _WALL:
            walls += run
    return blanked(source, walls)


_RESPELLINGS = (
    Respelling(rb"(lazy) +(?:import|from) +[\w.]"),  # `lazy import a`
    Respelling(rb"\{\s*(\*\*)[\w.]+(?:%b)?\s+for\b" % lexer.PARENTHESES),  # `{**a for a in b}`
    Respelling(rb"(\*\*)\w+ *=[^=]", after=rb"[\[,]"),  # a type parameter with a default
)


TABLE = LanguageTable(
    grammar="tree_sitter_python",
    lexer=_LEXER,
    grammar_workaround=lambda source, root: _unpacking_as_signs(join_outdented_lines(source)),
    parsable=_parsable,
    prepare=_without_walls_of_comments,
    methods_need_receiver=True,
    respellings=_RESPELLINGS,
    switches=rb"@[\w.]*(?:skip|xfail)|pytestmark\b[^=]*=\s*(?:\[[^\]]*?|.*?)(?:skip|xfail)"
    rb"|(?:\b\w++ = )?pytest\.(?:importor)?skip\(|raise [\w.]*SkipTest|__test__ =",
    equal_annotations={"type": _plain_type},
    scoping=Scoping(
        functions="function_definition lambda",
        declarations="assignment.left augmented_assignment.left for_statement.left "
        "for_in_clause.left named_expression.name as_pattern.alias",
        has_block_scope=False,
        scopes="list_comprehension set_comprehension dictionary_comprehension generator_expression",
        hoists=True,
        globals="global_statement nonlocal_statement",
        never_local=rb"__\w*",
        exposed="class_definition case_pattern dotted_name type_alias_statement",
        reflection=rb"\b(?:locals|eval|exec|f_locals|_getframe|currentframe)\b|\b(?:vars|dir)\(\s*\)",
    ),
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
        "class_definition": rewrites.without_empty("argument_list"),
        "function_definition typed_parameter typed_default_parameter assignment": _annotated,
        "parenthesized_expression import_from_statement future_import_statement": rewrites.unwrap,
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
        "integer float": rewrites.number,
    },
)


# Imports: `import`, `from … import`, and `import_module` or `__import__` with a literal.


_NOT_FORMATTED = rb"(?<![fFtT])(?<![fFtT][rR])|(?<=\w\w\w)|(?<=\w[fFtT])(?<![rR][fFtT])"


def _certain_strings(quote: bytes) -> bytes:
    """A pattern for the strings in one kind of quotes whose end is certain.

    Since Python 3.12 the code in an f-string may hold any quote. So an f-string matches only if
    each `{` in it is closed, and holds no import.
    """
    long_field = rb"\{(?:(?!QQQ|import)[^{}#]|\{[^{}Q]*+\})*+\}"
    short_field = rb"\{(?:(?!import)[^{}Q\n]|\{[^{}Q\n]*+\})*+\}"
    plain = rb"QQQ(?:[^Q\\]++|\\(?s:.)|Q(?!QQ))*+QQQ|Q(?!QQ)(?:[^Q\\\n]++|\\(?s:.))*+Q"
    formatted = (
        rb"QQQ(?:[^Q\\{]++|\\[^{]?|Q(?!QQ)|\{\{|%b)*+QQQ|Q(?!QQ)(?:[^Q\\\n{]++|\\[^{]?|\{\{|%b)*+Q"
        % (long_field, short_field)
    )
    return (rb"(?:%b)(?:%b)|%b" % (_NOT_FORMATTED, plain, formatted)).replace(b"Q", quote)


_SCANNER = import_reading.Scanner(
    b"#\"'",
    b"|".join([HASH_COMMENTS, _certain_strings(b'"'), _certain_strings(b"'")]),
    unclosed=rb"(?:%b)(?:\"{3}|'{3})" % _NOT_FORMATTED,
    unsure=rb"[\"']",
)
_IMPORT_KEYWORDS = (
    rb"import(?:(?<![\w\x80-\xff]import)(?:(?![\w\x80-\xff])|(?P<function>_module)\b)"
    rb"|(?<=\b__import)(?P<builtin>__)\b)"
)
_FROM = lazy_pattern(rb"(?<![\w.])from(?![\w\x80-\xff])((?:[\w\x80-\xff. \t\f]++|\\\n)++)\Z")
_NAMES = lazy_pattern(
    rb"(?:[ \t\f]|\\\n)*+(?:\(((?:[\w\x80-\xff,\s\\]++|#[^\n]*+)*+)\)"
    rb"|((?:[\w\x80-\xff,.* \t\f]++|\\\n)++)(?=[\n;#]))"
)
_NAME = lazy_pattern(r"\s*(\*|[^\s.*]+(?:\s*\.\s*[^\s.*]+)*)(?:\s+as\s+(\S+))?\s*")
_MAX_PREFIX = 1000  # bytes before `import` in which its `from` is looked for
_STRING = rb""""[^"\\\n]*+"|'[^'\\\n]*+'"""
_ARGUMENT_TEXT = rb"""[^()"'#\\]++|#[^\n]*+|%b""" % _STRING
_LOADERS = {
    **dict.fromkeys((b"import_module", b"__import__"), rb"\(" + import_reading.NOT_LITERAL),
    **dict.fromkeys((b"spec_from_file_location", b"importorskip"), rb"\("),
    **dict.fromkeys((b"run_module", b"run_path"), rb"\("),
}
_LITERAL_CALL = rb"""\s*+\((?=[^()]*?["'])(?:%b|\((?:%b)*+\))*+\)""" % ((_ARGUMENT_TEXT,) * 2)


@import_reading.by_keywords("python", _IMPORT_KEYWORDS, _SCANNER)
def read_imports(keywords: list[Keyword], found: Collector) -> None:
    text, table = found.text, found.table
    aliases: dict[str, str] = {}
    statements = [match for match in keywords if not match.lastgroup]
    limits = [*(match.start() for match in statements[1:]), len(text)]
    for_types = set(_imports_for_types(text, table)) if b"TYPE_CHECKING" in text else ()
    for match, limit in zip(statements, limits, strict=False):
        found.for_types = match.start() in for_types
        _import_statement(match, limit, found, aliases)
    found.for_types = False
    calls = [match for match in keywords if match.lastgroup and _is_importlib(match, aliases)]
    for alias in (alias for alias, name in aliases.items() if name == "importlib.import_module"):
        mentions = [*re.finditer(keyword(re.escape(alias.encode())), text)]
        calls += _SCANNER.in_code(text, mentions, table).keywords
    for match in calls:
        if arguments := re.compile(_LITERAL_CALL).match(text, match.end()):
            function = "__import__" if match.lastgroup == "builtin" else "import_module"
            for module in _called_with(function, arguments[0].lstrip()):
                found.add(match.start(), f'{function}("{module}")', module)


def _imports_for_types(text: bytes, table: LanguageTable) -> Iterator[int]:
    """Where each `import` stands that is under `if TYPE_CHECKING:`."""
    if re.search(rb"TYPE_CHECKING *= *True", text):
        return
    names = b"|".join([b"TYPE_CHECKING", *re.findall(rb"TYPE_CHECKING +as +(\w+)", text)])
    tests = re.finditer(rb"if[ (]++(?:\w+\.)?(?:%b)(?: +and +[\w. ]+?)?\)? *:" % names, text)
    for test in _SCANNER.in_code(text, [t for t in tests if b" or " not in t[0]], table).keywords:
        margin = import_reading.line_before(text, test.start()).removesuffix(b"el")
        block = re.compile(rb".*\n(?:(?:%b[ \t].*|[ \t]*(?:#.*)?)\n)*+" % re.escape(margin))
        if not margin.strip() and (body := block.match(text, test.end())):
            yield from (body.start() + each.start() for each in re.finditer(b"import", body[0]))


def _import_statement(
    match: Keyword, limit: int, found: Collector, aliases: dict[str, str]
) -> None:
    """`import` is reserved, so where no statement can be read around it, there is an error."""
    text, at = match.string, match.start()
    floor = max(at - _MAX_PREFIX, 0)
    start = text.rfind(b"\n", floor, at) + 1 or floor
    while start > floor and text[start - 2 : start] == b"\\\n":
        start = text.rfind(b"\n", floor, start - 1) + 1 or floor
    origin = _FROM.search(text, start, at)
    names = _NAMES.match(text, match.end(), limit)
    source = _words(origin[1]).replace(" ", "") if origin else ""
    if not names or (origin and not source):
        found.unreadable = True
        return
    before = text[start:at].rpartition(b"\n")[2].strip().removesuffix(b"lazy").strip()
    if not origin and before[-1:] not in b";:":
        found.unreadable = True
        return
    for item in _words(names[1] or names[2] or b"").removesuffix(",").split(","):
        name = item.strip()
        if not name.isidentifier():
            if not (parts := _NAME.fullmatch(item)):
                found.unreadable = True
                continue
            name = parts[1].replace(" ", "")
            if parts[2]:
                aliases[parts[2]] = _member_of(source, name)
        if origin:
            module = source if name == "*" else _member_of(source, name)
            found.add(origin.start(), f"from {source} import {name}", module)
        else:
            found.add(at, f"import {name}", name)


def _member_of(module: str, name: str) -> str:
    """The full name in `from MODULE import NAME`. The module may be empty, or only dots."""
    return f"{module}.{name}" if module.strip(".") else module + name


def _words(source: bytes) -> str:
    """Part of a statement on one line, without comments and line continuations."""
    if b"#" in source:
        source = re.sub(HASH_COMMENTS, b"", source)
    return " ".join(source.replace(b"\\", b"").decode().split())


def _is_importlib(match: Keyword, aliases: dict[str, str]) -> bool:
    """False for another object's method of the same name."""
    start = match.start() - (2 if match.lastgroup == "builtin" else 0)
    before = match.string[max(start - 100, 0) : start].rstrip(b" ")
    if not before.endswith(b"."):
        return True
    owner = re.split(r"\W", before[:-1].decode(errors="replace").rstrip())[-1]
    return aliases.get(owner, owner) in ("importlib", "builtins", "__builtins__")


def _called_with(function: str, arguments: bytes) -> Iterator[str]:
    """The modules that a call names with literals."""
    import ast

    try:
        call = ast.parse(b"f" + arguments, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    if not isinstance(call, ast.Call):
        return
    order = "name package" if function == "import_module" else "name globals locals fromlist level"
    given = dict(zip(order.split(), call.args, strict=False))
    given |= {each.arg: each.value for each in call.keywords if each.arg}
    literals = {key: node.value for key, node in given.items() if isinstance(node, ast.Constant)}
    name, package, level = (literals.get(key) for key in ("name", "package", "level"))
    if not isinstance(name, str) or not re.fullmatch(r"[\w.-]+", name):
        return
    if name.startswith(".") and isinstance(package, str):
        rest, parts = name.lstrip("."), package.split(".")
        kept = len(parts) - (len(name) - len(rest) - 1)
        name = ".".join(filter(None, [*parts[: max(kept, 0)], rest]))
    elif name.startswith(".") and not {"__package__", "__name__", "__spec__"}.intersection(
        node.id for node in ast.walk(call) if isinstance(node, ast.Name)
    ):
        return  # it is relative to a package that is only known when the program runs
    elif isinstance(level, int) and 0 < level < 100:
        name = "." * level + name
    listed = given.get("fromlist")
    members = listed.elts if isinstance(listed, ast.List | ast.Tuple) else []
    values = [member.value for member in members if isinstance(member, ast.Constant)]
    yield from [f"{name}.{v}" for v in values if isinstance(v, str) and v.isidentifier()] or [name]


# Where imports lead.

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
# Beside one of these, an `__init__.py` is often a stray one. Old packages have a setup.py inside.
_ROOT_FILES = ("pyproject.toml", "setup.cfg", "manage.py", "requirements.txt")
_EXTENSIONS = (".py", ".pyi", ".pyx")


class PythonLayout(layouts.DottedLayout):
    """Python's packages. A root is a folder that would be on `sys.path`."""

    has_reexports = True
    alias_files = _PROJECT_FILES
    alias_table = r"package.dir( *= *\{[^}]*|(?:.*\n(?!\n))+.*)"

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if not imp.module.startswith("."):
            name = imp.module.replace(".", "/")
            return [name, name[4:]] if name.startswith("src/") else [name]
        package, parts = _relative(path, imp.module)
        target = join(package, *parts)
        names = [
            below(target, root)
            for root in self._roots_above(parent(path))
            # The package of a relative import lies below the root. The top of `src` is let pass.
            if below(package, root) or (package == root and self._is_loose_top(root, imp))
        ]
        return [name for name in names if name]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if imp.module.startswith("."):
            package, parts = _relative(path, imp.module)
            own = self._descend(package, parts)[1]
            # Another portion of a namespace package may have the module.
            names = self.names(path, imp) if self._may_go_on_elsewhere(own) else ()
            others = (self.elsewhere(path, imp._replace(module=n.replace("/", "."))) for n in names)
            found = (each for one in others for each in one if not self._may_go_on_elsewhere(each))
            return [own] if self.files.is_folder(own) else self.files.first_file(found) or [own]
        near = self._absolute(self._search_path(parent(path)), imp.module)
        return [each for each in near if not self._may_go_on_elsewhere(each)]

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        top = imp.module.partition(".")[0]
        if not top or top in sys.stdlib_module_names:
            return []
        roots = (*self._search_path(parent(path)), *self._roots_by_top_name.get(top, ()))
        found = self._absolute(roots, imp.module)
        if found and self._may_go_on_elsewhere(found[0]):
            # The repository has this namespace, so any folder of its name may be a portion of it.
            return self._absolute((*roots, *self._folders_above(top)), imp.module)
        return found

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        name = imp.module.replace(".", "/")
        is_known = name.partition("/")[0] in sys.stdlib_module_names or name.startswith("/")
        return [] if is_known else [name, parent(name)]

    def may_be_searched(self, folder: str, ending: str) -> bool:
        return "/" in ending or not self._is_package(folder)

    def may_lie_in(self, place: str, imp: Import) -> bool:
        # Whatever is in a regular package is imported through that package's top-level name.
        top = imp.module.partition(".")[0]
        return top not in sys.stdlib_module_names and (
            f"/{top}/" in f"/{place.rpartition('.py')[0] or place}/"
            or not (self._is_package(place) or self.files.is_file(place))
        )

    def other_names(self, path: str, imports: Sequence[Import]) -> Iterator[tuple[Gap, Import]]:
        yield from super().other_names(path, imports)
        # A relative import also has the name that `package_dir` gives to its folder.
        for name, _, place in self.aliases(parent(path)):
            for imp in (each for each in imports if each.module.startswith(".")):
                for rest in filter(None, (below(each, place) for each in self.nearby(path, imp))):
                    yield Gap(f"{name} is an alias", f"{name}/{rest}", imp.line), imp

    def _is_package(self, folder: str) -> bool:
        return self.files.is_file(f"{folder}/__init__.py")

    @cached_method
    def _is_project(self, folder: str) -> bool:
        names = _ROOT_FILES if self._is_package(folder) else _PROJECT_FILES
        return any(self.files.is_file(join(folder, name)) for name in names)

    def _may_go_on_elsewhere(self, found: str) -> bool:
        """Whether the search ended in a namespace package, which other roots may add to."""
        is_file = self.files.is_file(found)
        if is_file and basename(found) != "__init__.py":
            return False
        text = self.files.text(found if is_file else join(parent(found), "__init__.py"))
        return not text or "extend_path(" in text or "declare_namespace(" in text

    @cached_method
    def _folders_above(self, top: str) -> list[str]:
        paths = (f"/{path}".partition(f"/{top}/") for path in self.files.everything)
        return sorted({above[1:] for above, found, _ in paths if found})

    def _is_loose_top(self, root: str, imp: Import) -> bool:
        is_top = basename(root) in ("", "src")
        return is_top and (imp.module.startswith("..") or not self._is_package(root))

    @cached_method
    def _roots_above(self, folder: str) -> tuple[str, ...]:
        """The folders, at or above one, that may be roots; the nearest first.

        A folder without `__init__.py` may be a root or a namespace package. Inside a regular
        package or inside `src`, it is taken for a package.
        """
        roots, inside = [], False
        for up in reversed([*upwards(folder)]):
            is_package = self._is_package(up)
            if not up or self._is_project(up):
                roots.append(up)
                inside = False
            elif not inside and (not is_package or basename(up) == "src"):
                roots.append(up)
                inside = basename(up) == "src"
            else:
                inside = True
        return tuple(reversed(roots))

    @cached_method
    def _search_path(self, folder: str) -> tuple[str, ...]:
        roots = [
            root
            for up in self._roots_above(folder)
            for root in (up, join(up, "src"), join(up, "lib"))
            if root == up or self.files.is_folder(root)
        ]
        # A script finds the modules beside it.
        beside = [] if any(map(self._is_package, upwards(folder))) else [folder]
        return tuple(dict.fromkeys([*roots, *beside]))

    @cached_method
    def _absolute(self, roots: tuple[str, ...], module: str) -> Sequence[str]:
        """Namespace packages span roots, so the root that holds most of the name wins."""
        parts = module.split(".")
        best, found = (0, False), []
        for root in self._roots_with(roots, parts[0]):
            depth, path = self._descend(root, parts)
            if depth and (rank := (depth, self.files.is_file(path))) > best:
                best, found = rank, [path]
        return found

    @cached_method
    def _roots_with(self, roots: tuple[str, ...], top: str) -> list[str]:
        """The roots that have a top-level name. Only a sure root shadows the standard library."""
        if top in sys.stdlib_module_names:
            sure = (
                root for root in roots if basename(root) in ("", "src") or self._is_project(root)
            )
            return [root for root in sure if self._module_file(join(root, top))]
        stems = ((root, join(root, top)) for root in roots)
        return [
            root for root, stem in stems if self.files.is_folder(stem) or self._module_file(stem)
        ]

    def _descend(self, folder: str, parts: Sequence[str]) -> tuple[int, str]:
        """How many parts of a name are modules below a folder, and the file of the last one."""
        for depth, part in enumerate(parts):
            inner = f"{folder}/{part}" if folder else part
            file = self._module_file(inner)
            if file and not file.startswith(f"{inner}/"):
                return depth + 1, file
            if not file and not self.files.is_folder(inner):
                # The last part may be a name that the package defines. Any other is missing.
                own = self._package_file(folder) if depth == len(parts) - 1 else ""
                return depth, own or inner
            folder = inner
        return len(parts), self._package_file(folder) or folder

    @cached_method
    def _package_file(self, folder: str) -> str:
        names = ("__init__.py", "__init__.pyi")
        return "".join(self.files.first_file(f"{folder}/{name}".lstrip("/") for name in names))

    @cached_method
    def _module_file(self, stem: str) -> str:
        package = self._package_file(stem) if self.files.is_folder(stem) else ""
        return package or "".join(self.files.first_file(stem + each for each in _EXTENSIONS))

    @cached_property
    def _roots_by_top_name(self) -> dict[str, tuple[str, ...]]:
        """The top-level modules of the repository's other projects, each with its roots."""
        sources = [path for path in self.files.everything if path.endswith((".py", ".pyi"))]
        present = set(self.files.everything)
        found: dict[str, dict[str, None]] = {}
        for path in sources:
            parts = path.rpartition(".")[0].split("/")
            for depth in range(1, len(parts)):
                root = "/".join(parts[:depth])
                is_source, is_project = parts[depth - 1] == "src", self._is_project(root)
                if f"{root}/__init__.py" in present and not (is_source or is_project):
                    break
                if is_source or is_project or f"{root}/{parts[depth]}/__init__.py" in present:
                    found.setdefault(parts[depth], {})[root] = None
                if is_source:
                    break
        return {top: tuple(roots) for top, roots in found.items()}


def _relative(path: str, module: str) -> tuple[str, list[str]]:
    """The folder that the dots of a relative import lead to, and the parts after them."""
    rest = module.lstrip(".")
    package = join(parent(path), *[".."] * (len(module) - len(rest) - 1))
    return package, rest.split(".") if rest else []


# Values, and the names that code uses.


_DOCSTRING = rb'(?<=:)\s*\n[ \t]*[rRuU]?(?:"""(?s:.*?)"""|' + rb"'''(?s:.*?)''')"


def _is_set_again(tokens: Sequence[Token], text: bytes, name: str, value_start: int) -> bool:
    """That takes `+=` and its kin, a later import, or a function that says `global`."""
    if text[:value_start].rstrip()[-2:-1] in b"-+*/%&|^<>":
        return True
    later = [token.text for token in tokens if token.start > value_start]
    rebinding = {("import", "*"), ("import", name), ("as", name), ("del", name)}
    if "." not in name and not rebinding.isdisjoint(pairwise(later)):
        return True
    loop = rf"(?m)^[ \t]*for [\w ,()*]*\b{re.escape(name)}\b[\w ,()*]* in\b"
    if (name, ":=") in pairwise(later) or re.search(loop.encode(), text[value_start:]):
        return True
    starts = (token.start for token in tokens if token.text == "global")
    lines = (text[start : text.index(b"\n", start)].decode() for start in starts)
    return any(name in re.findall(r"\w+", line.partition("#")[0]) for line in lines)


def _imported(statement: Node) -> Iterator[Imported]:
    origin = tree.name_text(statement.child_by_field_name("module_name"))
    if star := find_child(statement, "wildcard_import"):
        yield Imported(star, "*", origin)
    for each in statement.children_by_field_name("name"):
        name = tree.name_text(find_child(each, "name") or each)
        alias = tree.name_text(find_child(each, "alias"))
        if origin or alias:
            yield Imported(each, alias or name, _member_of(origin, name))
        else:  # `import a.b` gives a name to `a`.
            yield Imported(statement, name.partition(".")[0], name.partition(".")[0])
            yield Imported(each, "", name)


_NAMING = Naming(
    "python",
    "import_statement import_from_statement",
    _imported,
    own_module=".{stem}",
    separator=".",
    implicit="builtins __builtins__",
    loaders="import_module __import__",
    globs_pass_on=True,
    has_short_names=False,
    has_keywords=True,
)
LANGUAGE = Language(
    TABLE,
    Dialect(
        "exact",
        floored_remainder=True,
        levels=("|", "^", "&", "<< >>", "+ -", "* / // %"),
        has_power=True,
        joins_neighbours=True,
        interpolation=r"(?i)^r?[ft]r?[\"'](?s:.*)[{}]",
        nulls="none",
        is_set_again=_is_set_again,
    ),
    read_imports,
    PythonLayout,
    docstrings=_DOCSTRING,
    gap_finders=[import_reading.computed_imports(_LOADERS)],
    naming=_NAMING,
)
