"""Elixir, in which a definition or an `if` is a call like any other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from agent_journal.code.languages import Language
from agent_journal.code.layouts import DottedLayout, basename, closest, parent, under_roots, upwards
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, by_query
from agent_journal.code.syntax.lexer import HASH_COMMENTS, Lexer, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Parameter, Scoping
from agent_journal.code.syntax.tree import Node, find_child, name_text, named_children, text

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


def _attribute_of(node: Node) -> Node | None:
    """The call after the `@` that sets a module attribute."""
    is_attribute = node.type == "unary_operator" and tree.operator(node) == b"@"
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
    while tree.operator(node) in (b"when", b"::") and (left := node.child_by_field_name("left")):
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
    """What a call of one of the defining macros defines."""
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
    elif macro == "config" and tree.parent_type(node) == "source":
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
    if around and _called(around) == "config" and tree.parent_type(around) == "source":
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
        default = node.child_by_field_name("right") if tree.operator(node) == b"\\\\" else None
        pattern = (node.child_by_field_name("left") if default else None) or node
        sides = named_children(pattern) if tree.operator(pattern) == b"=" else [pattern]
        for name in (each for each in sides if each.type == "identifier"):
            yield Parameter(name_text(name), [node], name, default)


def _respell(typed: str) -> str:
    """`push/2` is `push`. A name that no function has may be that of an attribute."""
    if (name := re.sub(r"^&|/\d+$", "", typed)) != typed:
        return name
    return re.sub(r"(?<![^.])(?=[a-z_]\w*$)", "@", typed)


def _is_statement(node: Node) -> bool:
    parent = tree.parent_type(node)
    return parent in _BLOCKS or (parent == "arguments" and tree.operator(node) == b"\\\\")


def _header(node: Node) -> list[Node] | None:
    if node.type == "stab_clause":
        return [each for each in tree.children(node) if each.type != "body"]
    if node.type == "else_block":
        return node.children[:1]
    if node.type == "call" and _called(node) in _GUARDS:
        return [each for each in tree.children(node) if each.type != "do_block"]
    return None


def _string(node: Node) -> Sequence[Item]:
    """A string, a charlist, a sigil or a quoted atom. A heredoc's indentation is cosmetic."""
    opener, closer = (node.child_by_field_name(f"quoted_{each}") for each in ("start", "end"))
    if opener is None or closer is None:
        return node.children
    source, base = text(node), node.start_byte
    quotes = opener.end_byte - base, node.end_byte - closer.start_byte
    parts = rewrites.string_parts(node, ["interpolation"], *quotes)
    is_heredoc = len(text(opener)) == 3
    width = len(source[: closer.start_byte - base].rpartition(b"\n")[2]) if is_heredoc else 0
    items = rewrites.outdented(parts, width)
    if node.type != "sigil":
        items = rewrites.map_texts(rewrites.unescape, items)
    prefix, flags = source[: opener.start_byte - base], source[closer.end_byte - base :].strip()
    return [node.type.encode() + prefix + flags + (b"\n" if is_heredoc else b""), *items]


def _argument_list(node: Node) -> Sequence[Item]:
    """`f(a, [b: 1])` is `f(a, b: 1)`."""
    given = named_children(node)
    last = named_children(given[-1]) if given and given[-1].type == "list" else []
    is_keywords = [each.type for each in last] == ["keywords"]
    return [b"(", *(given[:-1] + last if is_keywords else given), b")"]


def _remote_call(node: Node) -> Sequence[Item]:
    """`Mod.f` is `Mod.f()`, though `map.f` is not `map.f()`."""
    target, parts = node.child_by_field_name("target"), tree.children(node)
    owner = target and target.child_by_field_name("left")
    is_remote = owner and (owner.type in ("alias", "atom") or text(owner) == b"__MODULE__")
    return [each for each in parts if not is_remote or each.type != "arguments" or _arguments(node)]


def _statements(node: Node) -> Sequence[Item]:
    """A block without its docs. Parentheses around one expression mean nothing."""
    inner = [each for each in named_children(node) if not _is_doc(each)]
    is_alone = len(inner) == 1 and inner[0].type != "stab_clause"
    return inner if is_alone and node.type in ("block", "body") else [node.type.encode(), *inner]


TABLE = LanguageTable(
    grammar="tree_sitter_elixir",
    lexer=Lexer(HASH_COMMENTS, _STRINGS, continues=rb"after\b"),
    scoping=Scoping(
        functions="do_block",
        declarations="binary_operator.left/=",
        is_provable=False,
    ),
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
        "string charlist sigil quoted_atom quoted_keyword": _string,
        "integer float": rewrites.number,
        "keyword": lambda node: [text(node).strip()],
        "arguments": _argument_list,
        "call": _remote_call,
        "unary_operator": rewrites.unwrap,
        "do_block block body": _statements,
    },
)


# Imports, and where they lead.


_DIRECTIVES = word_set("alias import require use")
_IMPORTS = """
(alias) @import
(dot left: (atom) @import)
(call target: (identifier) @_macro (#any-of? @_macro "alias" "import" "require" "use")
  (arguments . [(atom) (identifier)] @import))
"""


@by_query("elixir", rb"(?<![\w@])(?:[A-Z]|:[a-z]|__MODULE__)", _IMPORTS)
def read_imports(nodes: list[Node], found: Collector) -> None:
    """`alias`, `import`, `require` and `use`, and each module that is named without them."""
    aliases: dict[str, str] = {}
    seen: set[str] = set()
    for node in nodes:
        if (mention := _mention(node)) is None:
            continue
        whole, written = mention
        call = whole.parent and whole.parent.parent
        macro = _called(call) if _arguments(call)[:1] == [whole] else ""
        first, dot, rest = written.partition(".")
        if macro in ("defmodule", "defprotocol") and call:
            aliases[first] = ".".join([*_modules_around(call), first])
            continue
        own = ".".join(_modules_around(node)) if first == "__MODULE__" else ""
        name = ((own or aliases.get(first, first)) + dot + rest).removeprefix("Elixir.")
        directive = call if macro in _DIRECTIVES else None
        if directive and ((renamed := _keyword(directive, b"as:")) or macro == "alias"):
            aliases[name_text(renamed) or name.rpartition(".")[2]] = name
        # A module that is used throughout a file is one dependency, not hundreds.
        if directive:
            found.add(directive.start_byte, f"{macro} {name}", name)
        elif name not in seen:
            found.add(whole.start_byte, name, name)
        seen.add(name)


def _mention(node: Node) -> tuple[Node, str] | None:
    """The expression that names a module, and the name: `A.B` for the `B` in `A.{B, C}`."""
    parent, name = node.parent, name_text(node)
    if parent is None or (node.type == "identifier" and name != "__MODULE__"):
        return None
    if parent.type == "pair" and text(parent.child(0)).strip() == b"as:":
        return None
    inner = parent if parent.type == "tuple" else node
    if (dot := inner.parent) and dot.type == "dot" and (right := find_child(dot, "right")):
        if right == inner:
            return dot, f"{name_text(find_child(dot, 'left'))}.{name}"
        if right.type == "tuple":
            return None
    return node, name


def _modules_around(node: Node) -> list[str]:
    calls = (each for each in tree.ancestors(node) if _called(each) in ("defmodule", "defprotocol"))
    return [name_text(name) for call in calls for name in _arguments(call)[:1]][::-1]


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
            found = self.files.ending_with(f"/lib/{stem}.ex", path)
            found = found or self.files.first_file([f"lib/{stem}.ex"])
            if found := found or closest(path, [each for each in named if top in f"/{each}"]):
                return found
        return []

    def in_sight(self, folder: str) -> tuple[str, ...]:
        return ("",)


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
