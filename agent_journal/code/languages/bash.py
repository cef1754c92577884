"""Bash, and the POSIX shell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from agent_journal.code.languages import Language
from agent_journal.code.layouts import Layout, join, parent, upwards
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import Dialect, NotLiteral, Token, is_set_again, string
from agent_journal.code.syntax.import_reading import Collector, Import, by_query
from agent_journal.code.syntax.lexer import NAME, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Scoping
from agent_journal.code.syntax.tree import Node, find_child, has_child, named_children, text

_LITERALS = (
    rb"<<-?[ \t]*[\"'\\]?(?P<tag>[A-Za-z_]\w*+)(?s:.*?)\n\t*(?P=tag)(?=\n)"
    rb"""|\\.|"(?:[^"\\]|\\(?s:.))*+"|'[^']*+'"""
)
_CODE = word_set("command_substitution arithmetic_expansion expansion simple_expansion string")
_BASE = re.compile(rb"(?<=\d)#(?=\$\w)")  # the grammar fails on `$((10#$n))`
_REDUNDANT_BRACES = re.compile(rb"\$\{([A-Za-z_]\w*|[\d@*#?])\}")


def _variable(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "name")
    if name and name.type == "subscript":
        name = find_child(name, "name")
    if tree.parent_type(node) != "command":  # there it only lasts for that command
        yield DefinitionNodes("variable", node, name, value=find_child(node, "value"))


def _defaults(command: Node) -> Iterator[DefinitionNodes]:
    """`: "${X:=1}"`."""
    if text(find_child(command, "name")) != b":":
        return
    for argument in command.children_by_field_name("argument"):
        for node in named_children(argument) if argument.type == "string" else [argument]:
            if node.type == "expansion" and has_child(node, ":=", "="):
                name = find_child(node, "variable_name")
                yield DefinitionNodes("variable", node, name, value=node)


def _expansion(node: Node) -> Sequence[Item]:
    """`${a}` is `$a`."""
    plain = _REDUNDANT_BRACES.fullmatch(text(node))
    return [b"`$" + plain[1]] if plain else rewrites.verbatim(node)


def _word(node: Node) -> Sequence[Item]:
    """A word made of several parts, with no white space between them."""
    return rewrites.map_texts(lambda part: b"`" + part, rewrites.string_parts(node, _CODE))


def _heredoc(node: Node) -> Sequence[Item]:
    """`<<-` strips tabs. The grammar leaves out the first line's indentation in any case."""
    if node.parent and has_child(node.parent, "<<-"):
        return [b"`" + re.sub(rb"(?m)^\t+", b"", text(node))]
    return [b"`" + b" " * node.start_point.column + text(node)]


def _double_quoted(node: Node) -> Sequence[Item]:
    """Without expansions or escapes, it is the same as in single quotes."""
    parts = rewrites.joined(rewrites.string_parts(node, _CODE, 1, 1))
    return [b"$", *parts] if any(mark in text(node) for mark in (b"$", b"`", b"\\")) else parts


def _substitution(node: Node) -> Sequence[Item]:
    """Backticks are `$(…)`."""
    return [b"$(", *node.children[1:-1], b")"]


def _parenthesized(node: Node) -> Sequence[Item]:
    """The grammar reads `-a + b` as `-(a + b)`, so its tree cannot tell the two apart."""
    misread = tree.parent_type(node) in ("unary_expression", "ternary_expression")
    return node.children if misread else rewrites.unwrap(node)


_RESPELLINGS = (
    Respelling(rb"<(>)"),  # `a <> file`
    Respelling(rb"(\r)", NAME),  # To the shell it is a letter, so a `#` after it starts no comment.
    # Substitution without a subshell.
    Respelling(rb"\$(\{[\s|])[^{}]*\}", b"( "),
    Respelling(rb"\$\{[\s|][^{}]*(\})", b")"),
    Respelling(rb";(&)\s*esac\b", b";"),  # A last case that falls through.
    Respelling(rb";;(&)\s*esac\b"),
    # An extended glob, such as `!(a|b)`.
    Respelling(rb" (!\([\w|.*?/-]*\)|[+@?*]\([\w.*?/-]*(?:\|[\w|.*?/-]*)?\)(?![ )]*\)))", NAME),
    # A here-document, on a line that goes on with another command.
    Respelling(
        rb"(<<(?<!<<<)-?[ \t]*[\"'\\]?(?P<tag>[A-Za-z_]\w*+)[\"']?)"
        rb"(?:[^\n;]*;|[^\n>]*>[^\n|]*\|(?!\|)|[^\n]*[^&\n]&(?=\n))[^\n]*"
        rb"\n((?s:.*?)(?<=\n)\t*(?P=tag))\n"
    ),
    Respelling(rb"> *[^\s<>|;&]+ +<(<<)"),  # `a > b <<< c`
    Respelling(rb"\[ [^\]\n]*?(\\[<>]) ", b"!="),  # `[ a \< b ]`
    Respelling(rb"\"[^\"\n]*\$\{\w+:?[-+=]\$\{\w+\}(;)", b"_"),  # `"${a:+${b};}"`
    Respelling(rb"for +\w+( )do\b", b";"),  # `for a do`
    Respelling(rb"\)( )(?:fi|done)(?:\n|;)", b";"),  # `(a) fi`
)


TABLE = LanguageTable(
    grammar="tree_sitter_bash",
    lexer=Lexer(rb"(?<![^\s;(])#[^\n]*", _LITERALS, blanks_count=True),
    grammar_workaround=lambda source, root: _BASE.sub(b"+", source),
    respellings=_RESPELLINGS,
    scoping=Scoping(
        functions="function_definition",
        declarations="variable_assignment.name",
        names="variable_name",
        has_block_scope=False,
        is_provable=False,
    ),
    definitions={
        "function_definition": SimpleFinder("function"),
        "variable_assignment": _variable,
        "command": _defaults,
    },
    wrappers=word_set("declaration_command"),
    skipped=word_set(
        "command_substitution process_substitution string test_command c_style_for_statement"
    ),
    ignored=word_set("comment ;"),
    rewrites={
        "string": _double_quoted,
        "raw_string": lambda node: [b'"' + text(node)[1:-1]],
        "expansion simple_expansion": _expansion,
        "concatenation": _word,
        "heredoc_body": _heredoc,
        "number": rewrites.verbatim,
        "case_item": rewrites.dropping("(", ";;"),
        "command_substitution": _substitution,
        "function_definition": rewrites.dropping("function", "(", ")"),
        "parenthesized_expression": _parenthesized,
        "c_style_for_statement": rewrites.keep_semicolons,
    },
)


# Imports: `source` and `.`.


_SOURCE = rb"(?<![^\s;&|(){`!])\\?(?:source|\.)(?=[ \t]|\\\n)"
_IMPORTS = r"""
(command name: (_) @_name (#any-of? @_name "source" "." "\\source" "\\." "builtin" "command"))
  @import
"""


@by_query("bash", _SOURCE, _IMPORTS)
def read_imports(nodes: list[Node], found: Collector) -> None:
    for command in nodes:
        given = (n for field in ("name", "argument") for n in command.children_by_field_name(field))
        words = [each for each in given if text(each) not in (b"builtin", b"command", b"--")]
        is_source = words[1:] and text(words[0]).lstrip(b"\\") in (b"source", b".")
        if is_source and words[1].type != "process_substitution":
            spelled = " ".join(text(words[1]).decode().split())
            path = re.sub(r"\$\{(\w+)\}", r"$\1", re.sub("[\"']", "", spelled))
            found.add(words[0].start_byte, f"source {path}", path)


class ScriptLayout(Layout):
    """A path that may start with a variable, whose value is taken to be a folder above the file."""

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [imp.module, _literal_end(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        file = _literal_end(imp.module)
        if not file or imp.module.startswith(("/", "~", "$HOME/")):
            return []
        places = [join(up, file) for up in upwards(parent(path))]
        is_relative = re.match(r"\.\.?/|.*(?:dirname|BASH_SOURCE)", imp.module)
        return self.files.first_file(places) or (places[:1] if is_relative else [])

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        is_absolute = imp.module.startswith(("/", "~", "$HOME/"))
        return [] if is_absolute else self.files.ending_with(f"/{_literal_end(imp.module)}", path)


def _literal_end(path: str) -> str:
    """What follows the last expansion in a path: `lib/a.sh` in `$(dirname $0)/lib/a.sh`."""
    last = max(map(path.rfind, "$)}`"))
    return path if last < 0 else path[last:].partition("/")[2]


# Values.


_SHELL_DEFAULT = re.compile(r"\$\{\w+:?=(.*)\}")


def _bare_text(word: str) -> str | None:
    """The text of an assigned word, which needs no quotes; None if it is arithmetic."""
    if word.startswith("$(("):
        return None
    word = default[1] if (default := _SHELL_DEFAULT.fullmatch(word)) else word
    if re.fullmatch(r"""'[^']*'|"[^"]*\"""", word):
        return word[1:-1] if word[0] == "'" else string(word.replace("\\", "\\\\"), DIALECT)
    if re.search(r"""[$`("'\\]""", word):
        raise NotLiteral
    return word


def _is_set_again(tokens: Sequence[Token], text: bytes, name: str, value_start: int) -> bool:
    """Commands such as `read` set the variable that they name, and so does `((N = 1))`."""
    word = rf"(?<![\w${{-]){re.escape(name)}\b"
    commands = r"\b(?:read|readarray|mapfile|getopts|select|unset|let|printf -v)\b[^\n;|&<#]*"
    setting = rf"(?m)^[^#\n]*(?:{commands}{word}|\(\([^\n]*{word} *(?:[%&|^]|<<|>>)?=(?!=))"
    return bool(re.search(setting.encode(), text)) or is_set_again(tokens, text, name, value_start)


DIALECT: Dialect = Dialect(
    is_set_again=_is_set_again,
    has_power=True,
    raw_quotes="'",
    interpolation=r"(?<!\\)[$`]",
    bare_text=_bare_text,
    unwrap=lambda tokens: tokens[1:],  # the `$` of `$((1 + 2))`
)
LANGUAGE = Language(TABLE, DIALECT, read_imports, ScriptLayout)
