"""The literal that a name is set to. Nothing is run, and no other file is read."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from agent_journal.code import formats
from agent_journal.code.comments import without_comments
from agent_journal.code.languages import Language
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import LazySymbol, Outline, dotted
from agent_journal.code.syntax.expressions import (
    CLOSERS,
    OPENERS,
    Dialect,
    NotLiteral,
    Scalar,
    Token,
    evaluate,
    number,
    tokenize,
)

Outcome = Literal["found", "missing", "ambiguous", "not-literal", "unparsable", "no-parser"]

_MAX_PARTS = 12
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
    if not names and language and not language.dialect.markup_text:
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
        if language and (text_at := language.dialect.markup_text):
            text = _in_markup(symbol, outline, SourceText(content).text, text_at)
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
    found: Value, symbol: LazySymbol, inner: str, language: Language, source: SourceText
) -> Value:
    expressions = [each.expression for each in symbol.written]
    if symbol.kind == "parameter":  # Overloads and prototypes need not repeat a default.
        expressions = list({source.text[slice(*e)]: e for e in expressions if e}.values())
    if len(expressions) != 1 or expressions[0] is None:
        raise NotLiteral
    (start, end), text = expressions[0], source.text
    lexer, dialect = language.table.lexer, language.dialect
    is_variable = symbol.kind not in ("parameter", "macro", "member")
    if is_variable and dialect.is_set_again:
        everything = tokenize(lexer, text, 0, len(text))
        if dialect.is_set_again(everything, text, symbol.name, start):
            raise NotLiteral
    if (word := dialect.bare_text(text[start:end].decode())) is not None:
        if inner:
            raise NotLiteral
        return _found(found, _untyped(word), word)
    tokens: Sequence[Token] | None = tokenize(lexer, text, start, end)
    if tokens and inner:
        tokens = _member(tokens, inner)
    if tokens is None:
        return Value("missing", found.name)
    tokens = dialect.unwrap(tokens)
    value = evaluate(tokens, dialect)
    written = text[tokens[0].start : tokens[-1].start].decode() + tokens[-1].text
    found = found._replace(line=source.line(tokens[0].start)) if inner else found
    return _found(found, value, value if isinstance(value, str) else " ".join(written.split()))


def _untyped(text: str) -> Scalar:
    """Where all is text, what looks like a number or a truth value is one."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"-?[0-9]{1,50}(\.[0-9]{1,50})?", text):
        return float(text) if "." in text else int(text)
    return text


def _in_plain_text(path: str, content: bytes, typed: str) -> Value:
    known = list(_settings(path, content))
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


# Values in XML and CSS, where all is text.


_PROPERTY = re.compile(r"\$\{([^{}]+)\}|\$\(([\w.-]+)\)")  # Maven's and MSBuild's
_MAX_STEPS = 8


def _in_markup(
    symbol: LazySymbol, outline: Outline, source: bytes, text_at: Callable[[bytes, int, int], str]
) -> str:
    """What all definitions of a name agree on. Raises NotLiteral."""
    for _ in range(_MAX_STEPS):
        texts = {each.expression and text_at(source, *each.expression) for each in symbol.written}
        if len(texts) != 1 or (text := texts.pop()) is None:
            break
        # A POM mostly keeps a dependency's version in a property.
        reference = _PROPERTY.fullmatch(text)
        if reference is None:
            if _PROPERTY.search(text):
                break
            return text
        names = outline.resolve(reference[1] or reference[2])
        if len(names) != 1 or (referred := outline.lazy(names[0])) is None:
            break
        symbol = referred
    raise NotLiteral


# A named member of an expression: a keyword argument, a key, or a field of a struct.


_SEPARATORS = frozenset([":", "=", "=>", "to"])
_KEY_MARKS = frozenset(".:[]")  # as in `.a = 1`, `:a => 1` and `["a"] = 1`
_SPREADS = frozenset(["**", "...", ".."])
_MAX_DEPTH = 16


def _member(tokens: Sequence[Token], path: str, depth: int = 0) -> Sequence[Token] | None:
    """The expression at a dotted path; None if there is none. Raises NotLiteral."""
    items = list(_items(tokens))
    if not any(token.text in OPENERS for token in tokens) or depth > _MAX_DEPTH:
        raise NotLiteral
    keyed = [_key_and_value(item) for item in items]
    if [token.text for token in tokens[:3]] == ["Map", ".", "of"]:
        keyed = [(_key(key), value) for key, value in zip(items[::2], items[1::2], strict=False)]
    found = [
        (index, key, value)
        for index, (key, value) in enumerate(keyed)
        if key and (path == key or path.startswith(f"{key}."))
    ]
    # What is spread after a member may replace it. Rust's `..base` only fills the gaps.
    later = items[found[0][0] :] if found else items
    if len(found) > 1 or any(i[0].text in _SPREADS - {".." if found else ""} for i in later):
        raise NotLiteral
    if found:
        _, key, value = found[0]
        return value if key == path else _member(value, path[len(key) + 1 :], depth + 1)
    if any(key for key, _ in keyed) or (not items and tokens[-1].text != ")"):
        return None
    if len(items) != 1:
        raise NotLiteral
    return _member(items[0], path, depth + 1)  # `Object.freeze({...})`


def _items(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """What stands between the commas of the last outermost brackets."""
    depth, items = 0, list[list[Token]]()
    for token in tokens:
        depth -= token.text in CLOSERS
        if depth == 0 and token.text in OPENERS:
            items = [[]]
        elif depth == 1 and token.text == ",":
            items.append([])
        elif depth > 0:
            items[-1].append(token)
        depth += token.text in OPENERS
    return filter(None, items)


def _key_and_value(item: Sequence[Token]) -> tuple[str, Sequence[Token]]:
    for index, token in enumerate(item[1:4], 1):
        if token.text in _SEPARATORS:
            return _key(item[:index]), item[index + 1 :]
    return "", item


def _key(tokens: Sequence[Token]) -> str:
    words = [token.text for token in tokens if token.text not in _KEY_MARKS]
    return words[0].strip("\"'`") if len(words) == 1 else ""


# Keys in files that have no parser: `KEY=value`, INI sections, `ARG`, `ENV` and `go.mod`.


_SECTION = re.compile(r"\[([^\]]+)\]\s*")
_ASSIGNMENT = re.compile(
    r"\s*(?:(?:export|override|ARG|ENV)\s+)?(?P<key>[\w.-]+)\s*(?P<sign>[:?+!]{0,2}=)\s*(?P<text>.*)"
)
_SPACED = re.compile(r"\s*(?:(?:require|ENV)\s+)?(?P<key>[\w./~-]+)\s+(?P<sign>)(?P<text>\S+)\s*")
_SPACED_FILES = ("go.mod", "go.work", ".tool-versions")


class _Setting(NamedTuple):
    name: str
    line: int
    text: str | None  # None if it is computed, or runs over several lines


def _settings(path: str, content: bytes) -> Iterator[_Setting]:
    """Each key that a file sets. One in an INI section has the section's name in front."""
    lines = without_comments(path, content).text.split("\n")
    is_spaced = path.rpartition("/")[2] in _SPACED_FILES
    section = ""
    for row, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        spaced = is_spaced or line.startswith("ENV ")
        if header := _SECTION.fullmatch(line):
            section = f"{header[1].strip()}."
        elif match := _ASSIGNMENT.fullmatch(line) or (spaced and _SPACED.fullmatch(line)):
            text = match["text"].strip()
            runs_on = text.endswith("\\") or (section and _indent(following) > _indent(line))
            computed = match["sign"] in ("+=", "!=") or re.search(r"\$[\w({]|%\(|`", text)
            quoted = re.fullmatch(r"""(["'])(.*)\1""", text)
            text = quoted[2] if quoted else text
            yield _Setting(section + match["key"], row, None if runs_on or computed else text)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0
