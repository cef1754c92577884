"""JavaScript, with JSX."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence

from agent_journal.code.languages import Language
from agent_journal.code.layouts.npm import JavaScriptLayout
from agent_journal.code.syntax import import_reading, lexer, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Imported, Keyword, keyword
from agent_journal.code.syntax.lexer import NAME, QUOTED, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Precedence, Scoping
from agent_journal.code.syntax.tree import Node, find_child, name_text, named_children, text
from agent_journal.model.lazy_pattern import lazy_pattern

_FUNCTIONS = word_set("arrow_function function_expression generator_function")
_STRINGS = word_set("string template_string")
_CHAINS = word_set("member_expression subscript_expression call_expression non_null_expression")
_TRANSPARENT = word_set("object pair parenthesized_expression as_expression satisfies_expression")
_FREEZERS = word_set("Object.freeze Object.seal")
_MEMOISERS = word_set("useCallback React.useCallback")
_NAMING_PARENTS = word_set(
    "variable_declarator export_statement assignment_expression field_definition "
    "public_field_definition"
)
_JSX_CODE = word_set(
    "jsx_opening_element jsx_closing_element jsx_element jsx_self_closing_element jsx_expression"
)
_EXPORTS = lazy_pattern(r"^(module\.)?exports\.|(?<=\.)prototype\.")
# A slash after an operator starts a regular expression, whose quotes open no string.
_REGEX = rb"(?:(?<=[(,=:!])|(?<=[(,=:&|?n] ))/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"

_string = rewrites.interpolated("template_substitution")
_sum = rewrites.concatenation("+", _STRINGS, _string)


def named_value(kind: str, node: Node, name: Node | None, value: Node | None) -> DefinitionNodes:
    """A name given to a value: a function or a class if the value is one."""
    inner = rewrites.inside_parentheses(value) if value else None
    if inner and inner.type == "call_expression" and name_text(inner.child(0)) in _MEMOISERS:
        inner = next(iter(named_children(inner.children[-1])), None)
    if inner and (inner.type in _FUNCTIONS or inner.type == "class"):
        kind = "class" if inner.type == "class" else "function"
        return DefinitionNodes(kind, node, name, find_child(inner, "body"))
    return DefinitionNodes(kind, node, name, value=value)


def class_field(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "name", "property")
    yield named_value("field", node, name, find_child(node, "value"))


def _declarator(node: Node) -> Iterator[DefinitionNodes]:
    name, value = find_child(node, "name"), find_child(node, "value")
    if name and name.type == "identifier":
        constant = text(node.parent and node.parent.child(0)) == b"const"
        yield named_value("constant" if constant else "variable", node, name, value)
        return
    patterns = [name] if name else []
    while patterns:
        pattern = patterns.pop()
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield DefinitionNodes("variable", node, pattern, value=value, encloses=False)
        elif inner := pattern.child_by_field_name("value") or pattern.child_by_field_name("left"):
            patterns.append(inner)
        else:
            patterns += named_children(pattern)[::-1]


def _is_named_object(member: Node) -> bool:
    """Whether a member's object is a definition's value, and not an argument or list item."""
    around = member.parent
    for _ in range(40):
        if around and around.parent and around.type == "arguments":
            call = around.parent
            around = call.parent if name_text(find_child(call, "function")) in _FREEZERS else None
        if around is None or around.type not in _TRANSPARENT:
            break
        around = around.parent
    return around is not None and around.type in _NAMING_PARENTS


def _has_plain_key(member: Node) -> bool:
    """A computed key makes a name only if it is as simple as `[Symbol.iterator]`."""
    key = find_child(member, "key", "name")
    computed = key is not None and key.type == "computed_property_name"
    return not computed or re.fullmatch(r"\[[\w$.]+\]", name_text(key)) is not None


def _pair(node: Node) -> Iterator[DefinitionNodes]:
    if not _has_plain_key(node):
        return
    found = named_value("field", node, find_child(node, "key"), find_child(node, "value"))
    if _is_named_object(node):
        yield found
    elif found.kind != "field":
        found.precedence = Precedence.MENTIONS
        yield found


def _method(node: Node) -> Iterator[DefinitionNodes]:
    if not _has_plain_key(node):
        return
    name = find_child(node, "name")
    found = DefinitionNodes("method", node, name, find_child(node, "body"))
    if tree.parent_type(node) == "object" and not _is_named_object(node):
        found.precedence = Precedence.MENTIONS
    yield found


def _assignment(node: Node) -> Iterator[DefinitionNodes]:
    """`this.x = ...`, `exports.x = ...`, `A.prototype.x = ...`."""
    target, value = find_child(node, "left"), find_child(node, "right")
    if not target or target.type != "member_expression":
        return
    spelled = name_text(target)
    if not re.fullmatch(r"[\w$#.]+", spelled):
        return
    found = named_value("variable", node, find_child(target, "property"), value)
    found.path = tuple(_EXPORTS.sub("", spelled).split("."))
    if spelled == "module.exports":
        found.encloses = False
        if value and found.kind != "variable" and (own := value.child_by_field_name("name")):
            found.path, found.name, found.encloses = (name_text(own),), own, True
    elif found.path[0] == "this":
        if len(found.path) > 2:
            return
        found.path, found.on_instance, found.encloses = found.path[1:], True, False
        method = tree.enclosing(node, "method_definition")
        constructs = method and name_text(find_child(method, "name")) == "constructor"
        found.precedence = Precedence.INITIALISES if constructs else Precedence.MENTIONS
    elif found.path[-1] == "prototype":
        found.path, found.precedence = found.path[:-1], Precedence.MENTIONS
    elif found.kind == "variable":
        found.precedence = Precedence.MENTIONS
    yield found


def _default_export(node: Node) -> Iterator[DefinitionNodes]:
    value = node.child_by_field_name("value")
    if value and value.type != "identifier":
        found = named_value("constant", node, None, value)
        found.path = ("default",)
        yield found


def unquoted_key(node: Node) -> Sequence[Item]:
    """A member whose key may be quoted or not."""
    key = node.child_by_field_name("key") or node.child_by_field_name("name")
    if key and key.type == "string" and re.fullmatch(rb"[\w$]+", bare := text(key)[1:-1]):
        spelled = _spell_number(bare) if bare.isdigit() else bare
        return [spelled if child == key else child for child in node.children]
    return node.children


def _spell_number(source: bytes) -> bytes:
    """There is one type of number, so `1` is `1.0`."""
    digits = rewrites.spell_number(source)
    return rewrites.spell_number(digits + b".") if re.fullmatch(rb"0|[1-9]\d*", digits) else digits


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(a?.b).c` throws where `a?.b.c` does not, and `(function f() {})` declares nothing."""
    if inner.type in ("function_expression", "generator_function", "class"):
        return tree.parent_type(node) == "expression_statement"
    link: Node | None = inner
    while link and link.type in _CHAINS:
        if tree.has_child(link, "optional_chain", "?."):
            if node.parent and tree.parent_type(node) == "non_null_expression":
                node = node.parent
            return tree.next_sibling_type(node) in (".", "[", "arguments", "template_string")
        link = link.child(0)
    return False


def _binary(node: Node) -> Sequence[Item]:
    """`a && (b && c)` is `a && b && c`."""
    sign = tree.operator(node)
    if sign not in (b"&&", b"||", b"??"):
        return _sum(node)

    def opens(term: Node) -> bool:
        is_same = term.type == node.type and tree.operator(term) == sign
        return is_same or rewrites.inside_parentheses(term) != term

    return [each for each in tree.spliced([node], opens) if each.type not in ("(", ")")]


def _for(node: Node) -> Sequence[Item]:
    """Semicolons are ignored elsewhere, but here they say which clause is which."""
    items: list[Item] = [b"for"]
    for clause in ("initializer", "condition", "increment", "body"):
        items += [node.children_by_field_name(clause), b";"]
    return items


def _jsx_element(node: Node) -> Sequence[Item]:
    """Text as it is shown: line breaks are layout, and `{" "}` is a space."""
    parts: list[Item] = []
    for piece in rewrites.string_parts(node, _JSX_CODE):
        if isinstance(piece, bytes):
            piece = re.sub(rb"\A[ \t]*\n\s*|\n\s*\Z", b"", re.sub(rb"[ \t]+", b" ", piece))
        elif not isinstance(piece, Sequence) and piece.type == "jsx_expression":
            inner = [text(operand) for operand in named_children(piece)]
            if not inner:
                continue
            piece = b" " if inner in ([b'" "'], [b"' '"]) else piece
        parts.append(piece)
    shown = (part for part in rewrites.joined(parts) if part != b'"')
    return rewrites.map_texts(lambda part: re.sub(rb"\s+", b" ", part), shown)


def _jsx_attribute(node: Node) -> Sequence[Item]:
    return [
        b'"' + html.unescape(text(child)[1:-1].decode(errors="replace")).encode()
        if child.type == "string"
        else child
        for child in tree.children(node)
    ]


def _regex(node: Node) -> Sequence[Item]:
    """The order of its flags means nothing."""
    pattern, flags = text(find_child(node, "pattern")), text(find_child(node, "flags"))
    return [b"/" + pattern, b"/" + bytes(sorted(flags))]


def _call(node: Node) -> Sequence[Item]:
    """A tagged template sees its raw text."""
    *function, last = node.children
    if last.type != "template_string":
        return node.children
    raw = rewrites.joined(rewrites.string_parts(last, ["template_substitution"]))
    return [*function, [b"`", *raw]]


QUOTED_MODULE = rb"""(?:"[^"\n]*"|'[^'\n]*')"""
IMPORT_RESPELLINGS = (
    Respelling(rb"import +(defer) +\*"),  # `import defer * as a`
    Respelling(rb"import +(source) +\w+ +from\b"),  # `import source a from`
    Respelling(rb"import(\.(?:defer|source))\("),  # `import.defer("a")`
    Respelling(rb"from +%b +(assert *\{[^{}]*\})" % QUOTED_MODULE),  # Import attributes.
    Respelling(
        rb"export +(?:type +)?(?:\*[ \w]*|\{[^{}]*\} *)from +%b +(with *\{[^{}]*\})" % QUOTED_MODULE
    ),
)


_RESPELLINGS = (
    *IMPORT_RESPELLINGS,
    Respelling(rb"(accessor) +[#\w\[]", after=rb"[;{}]|\)|\w+"),  # `accessor a = 1`
    # Keywords as the names of JSX attributes.
    Respelling(rb"\s(class|for|in|default|if|case|switch)(?:[-:][\w-]+)?=[\"'{]", NAME),
)


_AMPERSAND = lazy_pattern(rb"&(?!#?\w+;)")


def hide_jsx_ampersands(source: bytes, grammar: tree.Grammar) -> bytes:
    """Hide each `&` in JSX text and attributes that starts no character reference."""
    places = [match.start() for match in _AMPERSAND.finditer(source)]
    if not places:
        return source
    # A bar is valid both there and as an operator, so this tree shows which is which.
    root = tree.parse(grammar, _AMPERSAND.sub(b"|", source))
    result = bytearray(source)
    for at in places:
        node = root.descendant_for_byte_range(at, at + 1)
        in_attribute = node and node.parent and tree.parent_type(node.parent) == "jsx_attribute"
        if node and (node.type == "jsx_text" or (node.type == "string_fragment" and in_attribute)):
            result[at] = ord("|")
    return bytes(result)


TABLE: LanguageTable = LanguageTable(
    grammar="tree_sitter_javascript",
    lexer=Lexer(strings=b"|".join([QUOTED, rb"`(?:[^`\\]|\\(?s:.))*+`", _REGEX])),
    grammar_workaround=lambda source, root: hide_jsx_ampersands(source, TABLE.grammar),
    methods_need_receiver=True,
    respellings=_RESPELLINGS,
    scoping=Scoping(
        functions="function_declaration generator_function_declaration function_expression "
        "generator_function arrow_function method_definition",
        declarations="variable_declarator.name for_in_statement.left/const "
        "for_in_statement.left/let for_in_statement.left/var catch_clause.parameter "
        "arrow_function.parameter arrow_function.parameters",
        hoists=True,
        never_local=rb"arguments|\$.*",
        reflection=rb"\beval\b|\bwith\s*\(",
    ),
    definitions={
        "function_declaration generator_function_declaration": SimpleFinder("function"),
        "class_declaration": SimpleFinder("class"),
        "method_definition": _method,
        "field_definition": class_field,
        "variable_declarator": _declarator,
        "pair": _pair,
        "assignment_expression": _assignment,
        "export_statement": _default_export,
    },
    wrappers=word_set("export_statement lexical_declaration variable_declaration"),
    attributes=word_set("decorator"),
    closures=_FUNCTIONS | word_set("class_static_block for_statement for_in_statement"),
    skipped=_STRINGS,
    ignored=word_set("comment html_comment ;"),
    rewrites={
        **dict.fromkeys(_STRINGS, _string),
        "call_expression": _call,
        "number": lambda node: [_spell_number(text(node))],
        "regex": _regex,
        "parenthesized_expression": rewrites.parentheses(_parentheses_matter),
        "object": lambda node: [b"{:", *tree.children(node)[1:]],  # `() => ({})` is not `() => {}`
        "binary_expression": _binary,
        "formal_parameters": rewrites.lone_child,
        "new_expression": rewrites.without_empty("arguments"),
        "for_statement": _for,
        "pair pair_pattern method_definition": unquoted_key,
        "jsx_element": _jsx_element,
        "jsx_attribute": _jsx_attribute,
    },
)


# Imports: `import`, `export … from`, `import()` and `require()`.


# A slash may start a regular expression, `<` a JSX element, and a backtick a nested template.
_SCANNER = import_reading.Scanner(
    b"/\"'`<#", rb"%b|%b|\A#![^\n]*+" % (lexer.SLASH_COMMENTS, QUOTED), unsure=rb"[/\"'`<]"
)
_PARTS = {
    b"gap": lexer.GAP,
    b"word": lexer.WORD,
    b"string": rb"""(?P<module>%b|`[^`$\\]*+`)""" % QUOTED,
    b"braces": rb"\{(?:[\w$\x80-\xff\s,]++|%b|%b)*+\}" % (lexer.SLASH_COMMENTS, QUOTED),
}
_CLAUSE = rb"(?:(?:%(word)b|[*,]|%(braces)b)%(gap)b){1,8}?from%(gap)b" % _PARTS
_STATEMENT = lazy_pattern(
    rb"%(gap)b(?:(?=(?P<type>type(?:\s*[{*]|\s+(?!from\s*[\"'])\w))?)%(clause)b)?%(string)b"
    % {**_PARTS, b"clause": _CLAUSE}
)
_CALL = lazy_pattern(
    rb"%(gap)b(?:\?\.|\.(?:defer|source))?\(%(gap)b%(string)b%(gap)b(?:[,)]|as\s)" % _PARTS
)
# After `import`, what is no statement: `import.meta`, `import(name)`, `import a = b`, a key.
_OTHER_USE = lazy_pattern(rb"%(gap)b(?:[.(:?,;=})<]|as\b|(?:type\s++)?%(word)b%(gap)b=)" % _PARTS)
_ONLY_TYPES = lazy_pattern(
    rb"%(gap)b\{(?:%(gap)btype\s++%(word)b(?:\s++as\s++%(word)b)?%(gap)b,?)++%(gap)b\}" % _PARTS
)
_BEFORE_REQUIRE = lazy_pattern(rb"(?:\.\.|module|\b(?:require\.main|window|global|globalThis))\.\Z")
_MEMBER_TYPE = lazy_pattern(rb"\)\.(?!(?:then|catch|finally)\b)\w")
_UNCLOSED_CALL = lazy_pattern(rb"""\s*+\(\s*+(?!%b)["']""" % QUOTED)
# `export { a }` ends many files. Leaving it out lets the scan stop at the imports on top.
_MAY_EXPORT_FROM = rb"(?=%(gap)b(?:type%(gap)b)?(?:\*|%(braces)b%(gap)bfrom\b|(?!%(braces)b)\{))"
_ESCAPE = lazy_pattern(rb"(?i)\\(?:x[\da-f]{2}|u[\da-f]{4}|u\{[\da-f]{1,6}\}|[^\d\x80-\xff])")
_IMPORT_KEYWORDS = [
    keyword(b"import"),
    keyword(b"require", rb"(?=\s*+[(?/])"),
    keyword(b"export", _MAY_EXPORT_FROM % _PARTS),
]


@import_reading.by_keywords("javascript", b"|".join(_IMPORT_KEYWORDS), _SCANNER)
def read_imports(keywords: list[Keyword], found: Collector) -> None:
    text = found.text
    for match in keywords:
        word, end = match[0].decode(), match.end()
        if _is_property(match):
            continue
        if word != "export" and (call := _CALL.match(text, end)):
            module = _unquoted(call["module"])
            found.for_types = word == "import" and _is_in_type(match, call)
            found.add(match.start(), f'{word}("{module}")', module)
        elif word != "require" and (statement := _STATEMENT.match(text, end)):
            module = _unquoted(statement["module"])
            found.for_types = bool(statement["type"] or _ONLY_TYPES.match(text, end))
            words = f"{word} type" if statement["type"] else word
            words += " from" if word == "export" else ""
            found.add(match.start(), f'{words} "{module}"', module)
        elif _UNCLOSED_CALL.match(text, end) or (
            word != "require" and not _OTHER_USE.match(text, end)
        ):
            found.unreadable = True


def _is_in_type(match: Keyword, call: re.Match[bytes]) -> bool:
    """A real `import("a")` gives a promise, so `import("a").B` and its `typeof` are types."""
    is_queried = (
        import_reading.line_before(match.string, match.start()).rstrip().endswith(b"typeof")
    )
    return is_queried or _MEMBER_TYPE.match(match.string, call.end() - 1) is not None


def _is_property(match: Keyword) -> bool:
    """`loader.require("x")` is some other function, but `module.require("x")` is the real one."""
    before = import_reading.line_before(match.string, match.start()).rstrip()
    return before.endswith((b".", b"#")) and not _BEFORE_REQUIRE.search(before)


def _unquoted(literal: bytes) -> str:
    return _ESCAPE.sub(rewrites.escaped_character, literal[1:-1]).decode(errors="replace")


DIALECT = Dialect(
    "exact", has_power=True, overflowing="| ^ & << >>", interpolation=r"^`(?s:.*)\$\{"
)
_VITEST_BLOCK = rb"if ?\(import\.meta\.vitest\)"


def _imported(statement: Node) -> Iterator[Imported]:
    clause = find_child(statement, "import_clause", "import_require_clause") or statement
    module = name_text(find_child(statement, "source") or find_child(clause, "source"))
    if not module:
        return
    yield Imported(statement, "", module)
    for each in named_children(clause):
        if each.type in ("identifier", "namespace_import"):
            yield Imported(each, name_text(find_child(each, "identifier") or each), module)
        elif each.type in ("named_imports", "export_clause"):
            for one in named_children(each):
                # What a file only passes on has no name in its code.
                own = find_child(one, "alias", "name") if each.type == "named_imports" else None
                yield Imported(one, name_text(own), module, [name_text(find_child(one, "name"))])


NAMING = import_reading.Naming(
    "javascript",
    "import_statement export_statement",
    _imported,
    own_module="./{file}",
    implicit="globalThis window self global",
    loaders="require import",
    forwarders="call apply bind",
    has_short_names=False,
)
_LOADERS = {
    b"require": rb"(?:\(%b|\.context|Actual\()" % import_reading.NOT_LITERAL,
    b"import": rb"(?:\(%b|\.meta\.glob)" % import_reading.NOT_LITERAL,
    b"createRequire": rb"\(",
    b"Worker": rb"\(\s*new URL",
}
# TypeScript's `/// <reference>`, and a component's `<script src>`.
_DIRECTIVE = rb"""(?:/// *<reference +(?:types|path)|<script\s[^<>]*src)=["'][^"'\n]+"""
LANGUAGE = Language(
    TABLE,
    DIALECT,
    read_imports,
    JavaScriptLayout,
    inline_tests=_VITEST_BLOCK,
    gap_finders=[
        import_reading.computed_imports(_LOADERS),
        import_reading.import_directives(_DIRECTIVE),
    ],
    naming=NAMING,
)
