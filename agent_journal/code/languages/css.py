"""CSS. The grammar only says where rules and declarations are: their text is read by tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from agent_journal.code.languages import Language
from agent_journal.code.layouts import URL_SCHEME, Layout, join, parent
from agent_journal.code.syntax import import_reading, tree
from agent_journal.code.syntax.expressions import Dialect, NotLiteral
from agent_journal.code.syntax.import_reading import Collector, Import, Keyword, Scanner
from agent_journal.code.syntax.lexer import BLOCK_COMMENT, QUOTED, Lexer, word_set
from agent_journal.code.syntax.rewrites import Item, spell_number, unescape
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable
from agent_journal.code.syntax.tree import Node, children, named_children, text

_URL = rb"""(?i:url)\([^()"']*+\)"""
_TOKEN = re.compile(
    rb"(?P<space>\s++)|(?P<comment>%b)|(?P<string>%b)|(?P<url>%b)"
    rb"|(?P<number>[-+]?(?:\d*+\.)?\d++(?:[eE][-+]?\d++)?)(?P<unit>[a-zA-Z]*+%%?)(?![\w\\-])"
    rb"|(?P<word>[#@]?(?:[\w\x80-\xff-]|\\.)++)|(?s:.)" % (BLOCK_COMMENT, QUOTED, _URL)
)
# What stands before a `{`, a `;` or a `}`.
_STATEMENT = re.compile(
    rb"(?:\s++|%b)*+(?P<text>(?:%b|%b|%b|\\.|[^{};])*+)(?P<end>[{};]?)"
    % (BLOCK_COMMENT, BLOCK_COMMENT, QUOTED, _URL)
)
_AT_RULES = (
    "at_rule media_statement supports_statement keyframes_statement scope_statement "
    "import_statement charset_statement namespace_statement postcss_statement"
)
_RULES = word_set(f"{_AT_RULES} rule_set keyframe_block")
_BLOCKS = word_set("block keyframe_block_list")
_CONDITIONS = re.compile(r"@(?:media|supports|container|layer|scope|starting-style)\b")
_MAX_SELECTORS = 50


def _grammar_workaround(source: bytes, root: Node) -> bytes:
    """The grammar rejects much that is valid, such as `url(../a)`, so it sees only structure."""

    def disguise(statement: re.Match[bytes]) -> bytes:
        written = statement["text"].rstrip()
        plain = re.sub(rb"[^\n]", b"x", written)
        plain = re.sub(rb"(?<=\n)x", b" ", plain)
        if written.count(b"(") != written.count(b")") or len(written) < 2:
            return statement[0]
        if written.startswith(b"@"):
            plain = b"@".ljust(len(written), b"x")  # one token, however it is wrapped
        elif statement["end"] != b"{":
            name = re.match(rb"[\w*\x80-\xff-]+\s*:", written)
            if name is None:
                return statement[0]
            # The colon comes early, so that an empty `--a:` has a value too.
            plain = b"x:" + _with_comments(plain, written)[2:]
        elif re.search(rb":\s.*\n", written) and b"(" not in written:
            return statement[0]  # A declaration without its semicolon has run into a selector.
        start = statement.start("text") - statement.start()
        return statement[0][:start] + plain + statement[0][start + len(written) :]

    return _STATEMENT.sub(disguise, source)


def _with_comments(plain: bytes, written: bytes) -> bytes:
    """A disguised text with the comments of the real one put back."""
    result = bytearray(plain)
    for token in _TOKEN.finditer(written) if b"/*" in written else ():
        if token["comment"]:
            result[token.start() : token.end()] = token[0]
    return bytes(result)


def _block(rule: Node) -> Node | None:
    return next((each for each in rule.children if each.type in _BLOCKS), None)


def _prelude(rule: Node) -> bytes:
    """What stands before a rule's block: its selectors, or `@media` and a query."""
    block = _block(rule)
    return text(rule)[: block.start_byte - rule.start_byte] if block else text(rule).rstrip(b";")


def _selectors(written: bytes) -> list[str]:
    """Each selector of a list, in one spelling. Here a space between two names is an operator."""
    found, depth = [""], 0
    for token in _TOKEN.finditer(written):
        word = token[0].decode(errors="replace")
        depth += (word in "([") - (word in ")]")
        if word == "," and depth == 0:
            found.append("")
        elif token["string"] or (depth and word in "+~>,"):
            found[-1] = found[-1].rstrip() + _in_brackets(word)
        elif token["space"]:
            found[-1] += "" if found[-1].endswith((*" ([=", *"+~>," * bool(depth))) else " "
        elif word in ")]=":
            found[-1] = found[-1].rstrip() + word
        elif not token["comment"]:
            found[-1] += f" {word} " if word in ">+~" else word
    return [" ".join(each.split()) for each in found]


def _in_brackets(word: str) -> str:
    """`[a="b"]` is `[a=b]`."""
    if word[0] not in "\"'":
        return word
    return word[1:-1] if re.fullmatch(r"[a-zA-Z_][\w-]*", word[1:-1]) else f'"{word[1:-1]}"'


def _at_name(rule: Node) -> str:
    written = " ".join(re.sub(BLOCK_COMMENT, b"", _prelude(rule)).decode().split())
    written = re.sub(r"(?<=\() | (?=[):,])", "", re.sub(r"([:,]) ?", r"\1 ", written))
    return re.sub(r"^@[\w-]+ ?", lambda keyword: keyword[0].lower().strip() + " ", written).strip()


def _around(node: Node) -> list[Node]:
    """The rules that hold a node, the outermost first."""
    return [each for each in tree.ancestors(node) if each.type in _RULES][::-1]


def _owners(rules: Sequence[Node]) -> list[str]:
    """The names of the last rule. A rule under `@media` is one more definition of its selector."""
    names: list[str] = []
    for rule in rules:
        if not text(rule).startswith(b"@"):
            own = _selectors(_prelude(rule))
            nested = (_nested(outer, each) for outer in names for each in own)
            names = list(islice(nested, _MAX_SELECTORS)) or own
        elif not _CONDITIONS.match(name := _at_name(rule)):
            names = [name]
    return list(dict.fromkeys(names))


def _nested(outer: str, inner: str) -> str:
    if outer.startswith("@"):
        return f"{outer}.{inner}"
    return inner.replace("&", outer) if "&" in inner else f"{outer} {inner}"


def _context(rules: Sequence[Node]) -> list[Item]:
    return [_tokens(_prelude(rule)) for rule in rules if text(rule).startswith(b"@")]


def _after_separator(name: str) -> tuple[str, ...]:
    """In the ref `a.css::root`, both colons are taken for the separator."""
    return (name[1:],) if name.startswith(":") else ()


def _rule(node: Node) -> Iterator[DefinitionNodes]:
    around, block = _around(node), _block(node)
    if block is None or len(around) > 16:
        return
    is_at_rule = text(node).startswith(b"@")
    for name in [_at_name(node)] if is_at_rule else _owners([*around, node]):
        short = name.partition(" ")[2] if is_at_rule else name.lstrip(".#")
        yield DefinitionNodes(
            "rule",
            node,
            None,
            block,
            path=(name,),
            aliases=(short,) if re.fullmatch(r"[\w-]+", short) else _after_separator(name),
            outer_signature=_context(around),
            own_declaration=[b"{"],
            encloses=False,
        )


def _split(declaration: Node) -> tuple[bytes, bytes]:
    """Its property and its value. Only a variable's name has a letter case."""
    name, _, value = text(declaration).removesuffix(b";").partition(b":")
    name = re.sub(BLOCK_COMMENT, b"", name).strip()
    return (name if name.startswith(b"--") else name.lower()), value


def _declaration(node: Node) -> Iterator[DefinitionNodes]:
    (name, value), around = _split(node), _around(node)
    start = node.start_byte + text(node).find(b":") + 1
    for owner in _owners(around) if len(around) <= 16 else ():
        yield DefinitionNodes(
            "field",
            node,
            None,
            path=(owner, name.decode()),
            aliases=_after_separator(f"{owner}.{name.decode()}"),
            value_range=(start, start + len(value)),
            implied=_tokens(value) or [b""],
            outer_signature=_context(around),
            own_declaration=[b":"],
            encloses=False,
        )


def _tokens(written: bytes) -> list[bytes]:
    """The tokens of a value or a query, whatever its white space, quotes and spelled numbers."""
    found = []
    for token in _TOKEN.finditer(written):
        if token["string"]:
            found.append(b'"' + unescape(token[0][1:-1]))
        elif token["url"]:
            found += [b"url", b"(", b'"' + token[0][4:-1].strip(), b")"]
        elif token["number"]:
            sign = b"-" if token[0].startswith(b"-") else b""
            digits = token["number"].lstrip(b"+-")
            real = digits if re.search(rb"[.eE]", digits) else digits + b"."
            found.append(sign + spell_number(real) + b" " + token["unit"].lower())
        elif not (token["space"] or token["comment"]):
            is_caseless = re.fullmatch(rb"(?i)#[\da-f]+|@.*|important|url|u", token[0])
            found.append(token[0].lower() if is_caseless else token[0])
    return found


def _whole_rule(node: Node) -> Sequence[Item]:
    prelude, block = _prelude(node), [*filter(None, [_block(node)])]
    if prelude.startswith(b"@"):
        return [*_tokens(prelude), *block]
    return [*(each.encode() for each in sorted(_selectors(prelude))), *block]


def _header(node: Node) -> list[Node] | None:
    if node.type not in _RULES:
        return None
    return list(takewhile(lambda each: each.type not in _BLOCKS, children(node)))


TABLE = LanguageTable(
    grammar="tree_sitter_css",
    lexer=Lexer(BLOCK_COMMENT, QUOTED + b"|" + _URL),
    grammar_workaround=_grammar_workaround,
    always_works_around=True,
    definitions={**dict.fromkeys(_RULES, _rule), "declaration": _declaration},
    searched=_BLOCKS,
    respell=lambda typed: ", ".join(_selectors(typed.encode(errors="replace"))),
    any_word_is_a_name=True,
    reference=rb"(?i:var)\(\s*(--[\w-]+)",
    header=_header,
    rewrites={
        **dict.fromkeys(_RULES, _whole_rule),
        "at_keyword": lambda node: _tokens(text(node)),
        "selectors": lambda node: [each.encode() for each in sorted(_selectors(text(node)))],
        "declaration": lambda node: [_split(node)[0], b":", *_tokens(_split(node)[1])],
        "block keyframe_block_list": lambda node: [b"{", *named_children(node), b"}"],
    },
)


# Imports, and where they lead.


_SCANNER = Scanner(b"/\"'\\uU", b"|".join([BLOCK_COMMENT, QUOTED, _URL, rb"\\."]))


@import_reading.by_keywords("css", rb"@(?i:import)(?![\w\x80-\xff-])", _SCANNER)
def read_imports(keywords: list[Keyword], found: Collector) -> None:
    """`@import`, with a string or with `url(…)`."""
    for match in keywords:
        rest = _STATEMENT.match(found.text, match.end())
        tokens = _tokens(rest["text"]) if rest else []
        strings = [each[1:] for each in tokens[:3] if each.startswith(b'"')]
        if not any(strings):
            found.unreadable = True
            break
        sheet = strings[0].decode(errors="replace").strip()
        found.add(match.start(), f'@import "{sheet}"', sheet)


class StyleSheetLayout(Layout):
    """A bare name is a file beside the sheet if there is one, and otherwise a package."""

    def spell(self, name: str) -> str:
        return re.sub(r"^~|^(?:https?:)?//", "", name.partition("?")[0]).removesuffix(".css")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [] if imp.module.startswith(".") else [self.spell(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if URL_SCHEME.match(imp.module):
            return []
        file = join(parent(path), imp.module.partition("?")[0])
        missing = [file] if imp.module.startswith(".") else []
        return self.files.first_file([file, f"{file}.css"]) or missing


def _value_text(source: bytes, start: int, end: int) -> str:
    words = " ".join(re.sub(BLOCK_COMMENT, b" ", source[start:end]).decode().split())
    if "var(" in words.lower():
        raise NotLiteral
    return words[1:-1] if re.fullmatch(r"""'[^']*'|"[^"]*\"""", words) else words


LANGUAGE = Language(
    TABLE,
    Dialect(markup_text=_value_text),
    read_imports,
    StyleSheetLayout,
    # Patterns are exact here, and quicker.
    parser_finds_comments=False,
)
