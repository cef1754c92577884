"""Finding the name in a file, and reading what it is set to."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Literal, NamedTuple

from agent_journal.code import formats
from agent_journal.code.comments import without_comments
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import LazySymbol, Outline, dotted
from agent_journal.code.values import plain
from agent_journal.code.values.arithmetic import evaluate
from agent_journal.code.values.assignments import is_declared_global, is_set_again
from agent_journal.code.values.dialects import DIALECTS, Dialect
from agent_journal.code.values.markup import MARKUP, markup_text
from agent_journal.code.values.members import member
from agent_journal.code.values.tokens import NotLiteral, Scalar, Token, number, string, tokenize

Outcome = Literal["found", "missing", "ambiguous", "not-literal", "unparsable", "no-parser"]

_MAX_PARTS = 12
_SHELL_DEFAULT = re.compile(r"\$\{\w+:?=(.*)\}")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Value(NamedTuple):
    outcome: Outcome
    name: str = ""  # in full
    line: int = 0
    value: Scalar = None
    text: str = ""  # the literal as written, without quotes: `3.10`, whose value is 3.1
    candidates: Sequence[str] = ()  # the full names that an ambiguous one may mean


def read(path: str, content: bytes, typed_name: str) -> Value:
    """The value of a key, a constant, a parameter's default or a named member of a constant."""
    outline = formats.outline(path, content)
    if outline is None or formats.family(path) == "markdown":
        return _in_plain_text(path, content, typed_name)
    language = formats.language(path, content)
    names, inner = outline.resolve(typed_name), ""
    if not names and language and language not in MARKUP:
        names, inner = _owners(outline, dotted(typed_name))
    if len(names) > 1:
        return Value("ambiguous", typed_name, candidates=[name + inner for name in names])
    symbol = outline.lazy(names[0]) if names else None
    if symbol is None:
        return Value("unparsable" if outline.in_doubt(typed_name) else "missing", typed_name)
    found = Value("not-literal", symbol.name + inner, symbol.spans[0][0])
    if symbol.broken:
        return found._replace(outcome="unparsable")
    try:
        if language in MARKUP:
            text = markup_text(language, symbol, outline, SourceText(content))
            return _found(found, _untyped(text), text)
        if language:
            return _in_code(found, symbol, inner[1:], language, SourceText(content))
        return _in_data(found, symbol)
    except NotLiteral:
        return found


def _owners(outline: Outline, typed: str) -> tuple[list[str], str]:
    """The constants that a name may be a member of, and the rest of the name."""
    for cut in reversed([match.start() for match in re.finditer(r"\.", typed)][:_MAX_PARTS]):
        symbols = filter(None, map(outline.lazy, outline.resolve(typed[:cut])))
        if names := [s.name for s in symbols if any(each.expression for each in s.written)]:
            return names, typed[cut:]
    return [], ""


def _found(found: Value, value: Scalar, text: str) -> Value:
    if isinstance(value, float) and not math.isfinite(value):
        raise NotLiteral
    return found._replace(outcome="found", value=value, text=text)


def _in_data(found: Value, symbol: LazySymbol) -> Value:
    if len({each.content for each in symbol.written}) != 1:
        raise NotLiteral
    kind, _, text = symbol.written[0].content.partition(":")
    if kind in ("number", "integer"):
        sign = -1 if text.startswith("-") else 1
        return _found(found, sign * number(text.lstrip("+-"), Dialect()), text)
    if kind in ("word", "boolean") and text.lower() in _BOOLEANS:
        return _found(found, _BOOLEANS[text.lower()], text.lower())
    if kind == "null" or (kind, text) == ("word", "null"):
        return _found(found, None, "null")
    if kind == "text" or kind.startswith(("local_", "offset_", "!!str ")):
        return _found(found, text, text)
    raise NotLiteral


def _in_code(
    found: Value, symbol: LazySymbol, inner: str, language: str, source: SourceText
) -> Value:
    expressions = [each.expression for each in symbol.written]
    if symbol.kind == "parameter":  # Overloads and prototypes need not repeat a default.
        expressions = list({source.text[slice(*e)]: e for e in expressions if e}.values())
    if len(expressions) != 1 or expressions[0] is None:
        raise NotLiteral
    (start, end), text = expressions[0], source.text
    lexer = import_module(f"{formats.__package__}.languages.{language}").TABLE.lexer
    dialect = DIALECTS.get(language, Dialect())
    if dialect.reassigns and symbol.kind not in ("parameter", "macro", "member"):
        everything = tokenize(lexer, text, 0, len(text))
        if language == "python":
            changed = text[:start].rstrip()[-2:-1] in b"-+*/%&|^<>"
            if changed or is_declared_global(everything, text, symbol.name):
                raise NotLiteral
        elif is_set_again(everything, text, symbol.name, start):
            raise NotLiteral
    if language == "bash" and not text.startswith(b"$((", start):
        if inner:
            raise NotLiteral
        word = _shell_word(text[start:end].decode(), dialect)
        return _found(found, _untyped(word), word)
    tokens: Sequence[Token] | None = tokenize(lexer, text, start + (language == "bash"), end)
    if tokens and inner:
        tokens = member(tokens, inner)
    if tokens is None:
        return Value("missing", found.name)
    if len(tokens) == 3 and (tokens[0].text, tokens[2].text) == ("{", "}") and language == "cpp":
        tokens = tokens[1:2]  # `int limit{5}`
    value = evaluate(tokens, dialect)
    written = text[tokens[0].start : tokens[-1].start].decode() + tokens[-1].text
    found = found._replace(line=source.line(tokens[0].start)) if inner else found
    return _found(found, value, value if isinstance(value, str) else " ".join(written.split()))


def _shell_word(word: str, dialect: Dialect) -> str:
    word = default[1] if (default := _SHELL_DEFAULT.fullmatch(word)) else word
    if re.fullmatch(r"""'[^']*'|"[^"]*\"""", word):
        return word[1:-1] if word[0] == "'" else string(word.replace("\\", "\\\\"), dialect)
    if re.search(r"""[$`("'\\]""", word):
        raise NotLiteral
    return word


def _untyped(text: str) -> Scalar:
    """Where all is text, what looks like a number or a truth value is one."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"-?[0-9]{1,50}(\.[0-9]{1,50})?", text):
        return float(text) if "." in text else int(text)
    return text


def _in_plain_text(path: str, content: bytes, typed: str) -> Value:
    known = list(plain.settings(path, content))
    found = [each for each in known if each.name == typed]
    found = found or [each for each in known if each.name.endswith(f".{typed}")]
    names = list(dict.fromkeys(each.name for each in found))
    if len(names) > 1:
        return Value("ambiguous", typed, candidates=names)
    if not found:
        unread = typed.rpartition(".")[2] in without_comments(path, content).text
        return Value("no-parser" if unread or not known else "missing", typed)
    name, line, text = found[0]
    if text is None or any(each.text != text for each in found):
        return Value("not-literal", name, line)
    return Value("found", name, line, _untyped(text), text)
