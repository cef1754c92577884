"""Elixir, in which a definition or an `if` is a call like any other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agent_journal.code.languages import Language
from agent_journal.code.layouts import DottedLayout, basename, closest, parent, under_roots, upwards
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import (
    BLANK,
    Blanker,
    Collector,
    FileImports,
    Import,
    compact,
)
from agent_journal.code.syntax.lexer import HASH_COMMENTS, Lexer
from agent_journal.code.syntax.parsing import lazy_grammar
from agent_journal.code.syntax.rewrites import for_types, parent_type, unwrap
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    Parameter,
    children,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

if TYPE_CHECKING:
    from tree_sitter import Node


_STRINGS = (
    rb'''(?:~[a-zA-Z]+)?(?:"""(?s:.*?)\n[ \t]*+"""|\'\'\'(?s:.*?)\n[ \t]*+\'\'\''''
    rb"""|"(?:#\{(?:[^{}"\n]|"[^"\n]*+")*+\}|[^"\\]|\\(?s:.))*+"|'(?:[^'\\\n]|\\.)*+')"""
    rb"|~[a-zA-Z]+(?:/(?:[^/\\]|\\.)*+/|\|[^|]*+\||\([^)]*+\)|\[[^\]]*+\]|\{[^}]*+\})"
    rb"|(?<!\w)\?\\?\S"
)
_MODULES = word_set("defmodule defprotocol defimpl")
_FUNCTIONS = word_set("def defp defmacro defmacrop defguard defguardp defdelegate defn defnp")
_SCHEMA_FIELDS = word_set("field belongs_to has_one has_many many_to_many embeds_one embeds_many")
_DOCS = word_set("doc moduledoc typedoc")
_TYPES = word_set("type typep opaque callback macrocallback")
_OF_THE_NEXT_FUNCTION = word_set("spec impl deprecated")
_GUARDS = word_set("if unless case cond with for receive")
_BLOCKS = word_set("do_block else_block after_block body")


def _called(node: Node | None) -> str:
    """The `f` of `f(…)`, or of a bare `f`."""
    target = node.child_by_field_name("target") if node and node.type == "call" else node
    return text(target).decode() if target and target.type == "identifier" else ""


def _arguments(call: Node | None) -> list[Node]:
    listed = find_child(call, "arguments") if call and call.type == "call" else None
    return named_children(listed) if listed else []


def _operator(node: Node) -> bytes:
    return text(node.child_by_field_name("operator"))


def _attribute_of(node: Node) -> Node | None:
    """The call after the `@` that sets a module attribute."""
    is_attribute = node.type == "unary_operator" and _operator(node) == b"@"
    operand = node.child_by_field_name("operand") if is_attribute else None
    return operand if _arguments(operand) else None


def _is_doc(node: Node) -> bool:
    return _called(_attribute_of(node)) in _DOCS


def _keyword(call: Node, key: bytes) -> Node | None:
    """The value of a call's keyword argument, such as `do:`."""
    lists = (each for each in _arguments(call) if each.type == "keywords")
    pairs = (pair for each in lists for pair in named_children(each))
    found = next((pair for pair in pairs if text(pair.child(0)).strip() == key), None)
    return found and found.child_by_field_name("value")


def _head(node: Node) -> Node:
    """The `f(a)` of `f(a) when a > 1` or of `f(a) :: t`."""
    while _operator(node) in (b"when", b"::") and (left := node.child_by_field_name("left")):
        node = left
    return node


def _name_in(head: Node) -> Node | None:
    name = find_child(head, "operator", "target") or head
    return name if name.type == "identifier" or not name.is_named else None


def _leading(node: Node) -> tuple[Node, ...]:
    """The `@spec` and `@impl` above a function."""
    found, before = [], node.prev_named_sibling
    while before and (before.type == "comment" or _attribute_of(before)):
        if _called(_attribute_of(before)) in _OF_THE_NEXT_FUNCTION:
            found.append(before)
        elif before.type != "comment" and not _is_doc(before):
            break
        before = before.prev_named_sibling
    return tuple(found[::-1])


def _call(node: Node) -> Iterator[DefinitionNodes]:
    macro, arguments = _called(node), _arguments(node)
    if not arguments:
        return
    first, body = arguments[0], find_child(node, "do_block")
    if macro in _MODULES:
        implementer = _keyword(node, b"for:") if macro == "defimpl" else None
        path = ".".join(name_text(each) for each in (first, implementer) if each).split(".")
        yield DefinitionNodes("class", node, first, body, path=tuple(path))
    elif macro in _FUNCTIONS and (name := _name_in(_head(first))):
        body = body or _keyword(node, b"do:")
        yield DefinitionNodes("function", node, name, body, leading=_leading(node))
    elif macro in ("test", "describe") and first.type == "string" and body:
        yield DefinitionNodes("function", node, first, body)
    elif macro in _SCHEMA_FIELDS and first.type == "atom":
        default = _keyword(node, b"default:")
        yield DefinitionNodes("field", node, first, value=default, path=(name_text(first)[1:],))
    elif macro in ("defstruct", "defexception"):
        yield from _struct_fields(named_children(first) if first.type == "list" else [first])
    elif macro == "config" and parent_type(node) == "source":
        path = [name_text(each).lstrip(":") for each in arguments if each.type != "keywords"]
        yield DefinitionNodes("block", node, None, arguments[-1], path=tuple(path))


def _struct_fields(items: Sequence[Node]) -> Iterator[DefinitionNodes]:
    for item in items:
        if item.type == "atom":
            yield DefinitionNodes("field", item, item, path=(name_text(item)[1:],))
        elif item.type == "keywords":
            yield from map(_keyed, named_children(item))


def _keyed(pair: Node) -> DefinitionNodes:
    key, value = pair.child(0), pair.child_by_field_name("value")
    return DefinitionNodes("field", pair, key, value=value, path=(name_text(key).strip('":'),))


def _setting(pair: Node) -> Iterator[DefinitionNodes]:
    """A key of `config :app, key: 1`, however deep in keyword lists."""
    around: Node | None = pair
    while around and around.type in ("pair", "keywords", "list", "arguments"):
        around = around.parent
    if around and _called(around) == "config" and parent_type(around) == "source":
        yield _keyed(pair)


def _attribute(node: Node) -> Iterator[DefinitionNodes]:
    call = _attribute_of(node)
    if call is None or _called(call) in _DOCS | _OF_THE_NEXT_FUNCTION or not _called(call):
        return
    value = _arguments(call)[0]
    if _called(call) not in _TYPES:
        path = (f"@{_called(call)}",)
        yield DefinitionNodes("constant", node, call.child(0), value=value, path=path)
    elif name := _name_in(_head(value)):
        yield DefinitionNodes("type", node, name, value=value.child_by_field_name("right"))


def _parameters(found: DefinitionNodes) -> Iterator[Parameter]:
    is_function = _called(found.node) in _FUNCTIONS
    for node in _arguments(_head(_arguments(found.node)[0])) if is_function else ():
        default = node.child_by_field_name("right") if _operator(node) == b"\\\\" else None
        pattern = (node.child_by_field_name("left") if default else None) or node
        sides = named_children(pattern) if _operator(pattern) == b"=" else [pattern]
        for name in (each for each in sides if each.type == "identifier"):
            yield Parameter(name_text(name), [node], name, default)


def _respell(typed: str) -> str:
    """`push/2` is `push`. A name that no function has may be that of an attribute."""
    if (name := re.sub(r"^&|/\d+$", "", typed)) != typed:
        return name
    return re.sub(r"(?<![^.])(?=[a-z_]\w*$)", "@", typed)


def _is_statement(node: Node) -> bool:
    parent = parent_type(node)
    return parent in _BLOCKS or (parent == "arguments" and _operator(node) == b"\\\\")


def _header(node: Node) -> list[Node] | None:
    if node.type == "stab_clause":
        return [each for each in children(node) if each.type != "body"]
    if node.type == "else_block":
        return node.children[:1]
    if node.type == "call" and _called(node) in _GUARDS:
        return [each for each in children(node) if each.type != "do_block"]
    return None


def _string(node: Node) -> Sequence[Item]:
    """A string, a charlist, a sigil or a quoted atom. A heredoc's indentation is cosmetic."""
    opener, closer = (node.child_by_field_name(f"quoted_{each}") for each in ("start", "end"))
    if opener is None or closer is None:
        return node.children
    source, base = text(node), node.start_byte
    quotes = opener.end_byte - base, node.end_byte - closer.start_byte
    parts = literals.pieces(node, word_set("interpolation"), *quotes)
    is_heredoc = len(text(opener)) == 3
    width = len(source[: closer.start_byte - base].rpartition(b"\n")[2]) if is_heredoc else 0
    items = literals.outdented(parts, width)
    if node.type != "sigil":
        items = [literals.unescape(each) if isinstance(each, bytes) else each for each in items]
    marks = [source[: opener.start_byte - base], source[closer.end_byte - base :].strip()]
    return [node.type.encode() + b"".join(marks) + b"\n" * is_heredoc, *items]


def _argument_list(node: Node) -> Sequence[Item]:
    """`f(a, [b: 1])` is `f(a, b: 1)`."""
    given = named_children(node)
    last = named_children(given[-1]) if given and given[-1].type == "list" else []
    is_keywords = [each.type for each in last] == ["keywords"]
    return [b"(", *(given[:-1] + last if is_keywords else given), b")"]


def _remote_call(node: Node) -> Sequence[Item]:
    """`Mod.f` is `Mod.f()`, though `map.f` is not `map.f()`."""
    target, parts = node.child_by_field_name("target"), children(node)
    owner = target and target.child_by_field_name("left")
    is_remote = owner and (owner.type in ("alias", "atom") or text(owner) == b"__MODULE__")
    return [each for each in parts if not is_remote or each.type != "arguments" or _arguments(node)]


def _statements(node: Node) -> Sequence[Item]:
    """Without docs, and without parentheses around one expression."""
    inner = [each for each in named_children(node) if not _is_doc(each)]
    is_alone = len(inner) == 1 and inner[0].type != "stab_clause"
    return inner if is_alone and node.type in ("block", "body") else [node.type.encode(), *inner]


TABLE = LanguageTable(
    grammar=lazy_grammar("tree_sitter_elixir"),
    lexer=Lexer(HASH_COMMENTS, _STRINGS, continues=rb"after\b"),
    definitions={"call": _call, "unary_operator": _attribute, "pair": _setting},
    closures=word_set("anonymous_function"),
    skipped=word_set("string sigil"),
    respell=_respell,
    parameters=_parameters,
    reference=rb"@[a-z_]\w*",
    is_statement=_is_statement,
    header=_header,
    is_docstring=_is_doc,
    ignored=word_set("comment ;"),
    rewrites={
        **for_types("string charlist sigil quoted_atom quoted_keyword", _string),
        **for_types("integer float", literals.number),
        "keyword": lambda node: [text(node).strip()],
        "arguments": _argument_list,
        "call": _remote_call,
        "unary_operator": unwrap,
        **for_types("do_block block body", _statements),
    },
)


# Imports: `alias`, `import`, `require` and `use`, and each module that is named without them.


_HEREDOC = rb'''"""(?s:.*?)\n[ \t]*+"""|\'\'\'(?s:.*?)\n[ \t]*+\'\'\''''
_QUOTED = (
    rb"""(?!\"""|''')(?:"(?:#\{(?:[^{}"]++|"[^"\n]*+"|\{[^{}]*+\})*+\}|[^"\\]|\\(?s:.))*+"|"""
    rb"""'(?:[^'\\\n]|\\.)*+')"""
)
_DELIMITED = b"|".join(
    rb"\%c(?:[^\%c\\]|\\(?s:.))*+\%c" % (opener, closer, closer)
    for opener, closer in zip(b"/|([{<", b"/|)]}>", strict=True)
)
_BLANKER = Blanker(
    rb"#.*",
    rb"(?<!\w)\?\\?\S|~[a-zA-Z]+(?:%b|%b|%b)|%b|%b"
    % (_HEREDOC, _QUOTED, _DELIMITED, _HEREDOC, _QUOTED),
    rb"\"|'''",
)
_MODULE_NAME = rb"(?:__MODULE__|[A-Z]\w*+)(?:\.[A-Z]\w*+)*+"
_MENTION = re.compile(
    rb"(?<![\w.:@\x80-\xff])"
    rb"(?:(?P<keyword>alias|import|require|use|defmodule|defprotocol)[ \t(]++)?"
    rb"(?:(?P<name>%b)(?!:\s)(?:\.\{(?P<several>[\w\s.,]*+)\})?(?:,\s*+as:\s*+(?P<as>\w+))?"
    rb"|(?P<erlang>:[a-z]\w*+)(?(keyword)|(?=\.[a-z])))" % _MODULE_NAME
)
_CODE_IN_STRING = re.compile(rb"#\{[^{}\"\n]*+\}")


def read_imports(text: bytes, table: LanguageTable) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "elixir", code.may_hide(text, rb"\b[A-Z]"))
    aliases: dict[str, str] = {}
    modules: list[tuple[int, str]] = []  # those that are open, each with its indentation
    seen: set[str] = set()
    for match in _MENTION.finditer(_with_interpolations(text, code.text)):
        keyword = (match["keyword"] or b"").decode()
        first, dot, rest = (match["name"] or match["erlang"]).decode().partition(".")
        line = code.text[code.text.rfind(b"\n", 0, match.start()) + 1 : match.start()]
        indentation = len(line) - len(line.lstrip())
        modules = [each for each in modules if each[0] < indentation] or modules[:1]
        if keyword.startswith("def"):
            modules = [each for each in modules if each[0] < indentation]
            outer = f"{modules[-1][1]}." if modules else ""
            aliases[first] = outer + first
            modules.append((indentation, outer + first + dot + rest))
            continue
        if first == "__MODULE__" and not (modules and (rest or match["several"] or keyword)):
            continue
        name = (modules[-1][1] if first == "__MODULE__" else aliases.get(first, first)) + dot + rest
        name = name.removeprefix("Elixir.")
        several = filter(None, compact(match["several"] or b"").split(","))
        for each in [f"{name}.{inner}" for inner in several] or [name]:
            if keyword == "alias" or (keyword and match["as"]):
                aliases[(match["as"] or b"").decode() or each.rpartition(".")[2]] = each
            # A module that is used throughout a file is one dependency, not hundreds.
            if keyword or each not in seen:
                found.add(match.start(), f"{keyword} {each}".strip(), each)
            seen.add(each)
    return found.result()


def _with_interpolations(source: bytes, code: bytes) -> bytes:
    """The code, with what stands in `#{…}` put back into strings that are not docs or sigils."""
    result = bytearray(code)
    for string in re.finditer(BLANK + b"+", code):
        if source.startswith(b'"', string.start()) and not source.endswith(
            b"doc ", 0, string.start()
        ):
            for inner in _CODE_IN_STRING.finditer(source, *string.span()):
                result[inner.start() : inner.end()] = inner[0]
    return bytes(result)


# Where an import leads.


class ElixirLayout(DottedLayout):
    """`MyApp.UserView` is in `lib/my_app/user_view.ex`, perhaps with folders between."""

    file_belongs_to_folder = True

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        file = f"{_snake_case(imp.module)}.ex"
        return self.files.first_file(under_roots(parent(path), ("lib", "test/support"), file))

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        # A module may be nested in the file of the one whose name starts its own.
        for stem in filter(None, upwards(_snake_case(imp.module))):
            named = self.files.named(f"{basename(stem)}.ex")
            top = f"/lib/{parent(stem) or stem}/"
            found = self._ending_with(path, f"/lib/{stem}.ex") or self.files.first_file(
                [f"lib/{stem}.ex"]
            )
            if found := found or closest(path, [each for each in named if top in f"/{each}"]):
                return found
        return []


def _snake_case(module: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", module)
    return words.lower().replace(".", "/")


LANGUAGE = Language(
    TABLE,
    Dialect(
        "exact",
        levels=("+ -", "* /"),
        has_power=True,
        leading_zero_is_octal=False,
        joins_strings="",
        interpolation=r'#\{|^"""',
        nulls="nil",
        is_set_again=None,
    ),
    read_imports,
    ElixirLayout,
)
