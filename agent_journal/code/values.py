"""The literal that a name is set to. Nothing is run, and no other file is read."""

from __future__ import annotations

import contextlib
import math
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple

from agent_journal.code import formats
from agent_journal.code.comments import without_comments
from agent_journal.code.data import ParseError, fold, parse_go_mod
from agent_journal.code.languages import Language
from agent_journal.code.manifests.reading import expand
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, LazySymbol, Lookup, Outline, dotted
from agent_journal.code.syntax.expressions import (
    CLOSERS,
    OPENERS,
    Dialect,
    Duration,
    NotLiteral,
    Result,
    Scalar,
    Token,
    evaluate,
    is_member_changed,
    number,
    string,
    tokenize,
)

_MAX_PARTS = 12
_SHELL_DEFAULT = re.compile(r"\$\{[\w.]+(?::?[-=]|:(?![?+]))([^${}]*)\}")  # or Spring's `${a:1}`
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read(path: str, content: bytes, typed_name: str) -> Lookup:
    """The value of a key, a constant, a parameter's default or a named member of a constant."""
    outline = formats.outline(path, content)
    if outline is None or formats.family(path) == "markdown":
        found = _in_plain_text(path, content, typed_name)
    elif language := formats.language(path, content):
        found = _Code(outline, language, SourceText(content)).read(typed_name)
        if language.dialect.markup_text and found.outcome == "not-literal":  # a dependency
            inner = (read(path, content, f"{found.name}.{key}") for key in ("version", "Version"))
            found = found._replace(versions=[each.text for each in inner if each.text])
    else:
        found = _in_data(outline, typed_name)
    if found.outcome in ("missing", "no-parser") and typed_name.endswith(".default"):
        variable = read(path, content, typed_name.removesuffix(".default"))
        if default := _SHELL_DEFAULT.fullmatch(variable.text):
            return _found(variable, _untyped(default[1]), default[1])
        return variable if variable.outcome == "found" or variable.text else found
    return found


def _owners(outline: Outline, typed: str) -> tuple[list[str], str]:
    """The constants that a name may be a member of, and the rest of the name."""
    for cut in reversed([match.start() for match in re.finditer(r"\.", typed)][:_MAX_PARTS]):
        symbols = filter(None, map(outline.lazy, outline.resolve(typed[:cut])))
        if names := [s.name for s in symbols if any(each.expression for each in s.written)]:
            return names, typed[cut:]
    return [], ""


def _found(found: Lookup, value: Scalar, text: str) -> Lookup:
    if isinstance(value, float) and not math.isfinite(value):
        raise NotLiteral
    return found._replace(outcome="found", value=value, text=text)


def _in_data(outline: Outline, typed: str) -> Lookup:
    names = outline.resolve(typed)
    if len(names) > 1:
        return Lookup("ambiguous", typed, candidates=names)
    symbol = outline.lazy(names[0]) if names else None
    if symbol is None:
        return Lookup("unparsable", typed) if outline.in_doubt(typed) else _in_texts(outline, typed)
    found = Lookup("not-literal", symbol.name, symbol.spans[0][0])
    if symbol.broken:
        return found._replace(outcome="unparsable")
    contents = list(dict.fromkeys(each.content for each in symbol.written))
    if len(contents) != 1 or outline.lazy(f"{symbol.name}'"):
        return found
    kind, _, text = contents[0].partition(":")
    if kind in ("map", "list"):
        return _in_container(outline, found, is_list=kind == "list")
    with contextlib.suppress(NotLiteral):
        if kind in ("number", "integer"):
            sign = -1 if text.startswith("-") else 1
            return _found(found, sign * number(text.lstrip("+-"), Dialect()), text)
    if kind in ("word", "boolean") and text.lower() in _BOOLEANS:
        return _found(found, _BOOLEANS[text.lower()], text.lower())
    if kind == "null" or (kind, text) == ("word", "null"):
        return _found(found, None, "null")
    if kind != "text" and not kind.startswith(("local_", "offset_", "!!str ")):
        return found
    # A list's item is named after its start: `DEBUG=1`, or a bare `DEBUG` or `numpy`.
    key, equals, rest = text.partition("=")
    is_named = fold(symbol.name).endswith(fold(f".{key}")) and symbol.name not in outline.names()
    if is_named and not rest.startswith("="):
        return _found(found, _untyped(rest), rest) if equals else found._replace(versions=["*"])
    return _found(found, text, text)


def _in_container(outline: Outline, found: Lookup, *, is_list: bool) -> Lookup:
    """A list's items, a dependency's table with a `version`, or a variable's with a `value`."""
    inside = outline.members(found.name) if is_list else [f"{found.name}.version"]
    if outline.lazy(f"{found.name}.name") and outline.lazy(f"{found.name}.value"):
        return _in_data(outline, f"{found.name}.value")
    if outline.lazy(alias := f"{found.name}.version.ref"):  # in a Gradle catalog
        inside = [f"versions.{_in_data(outline, alias).text}"]
    symbols = [outline.lazy(name) for name in inside]
    texts = [each.written[0].content.partition(":")[2] if each else "" for each in symbols]
    return found._replace(versions=texts if any(texts) else ())


def _in_texts(outline: Outline, typed: str) -> Lookup:
    """A name that is no key may be set in a list's item, or in a script or file that is a text."""
    outer, _, own = typed.rpartition(".")
    name = re.sub(r"[\W_]+", "[-_.]", own)
    setting = re.compile(rf"(?i)(?<![\w-]){name}(?:\[[\w ,-]*\])? *(?:[<>=~!]|: )")
    found = [
        (each, text)
        for each in filter(None, map(outline.lazy, outline.names()))
        if setting.search(text := each.written[0].content.partition(":")[2])
        if f".{outer}." in f".{each.name}." or not outer
    ]
    if not found:
        return Lookup("missing", typed)
    first, text = found[0]
    is_item = all(setting.match(text) and "\n" not in text for _, text in found)
    if is_item and len(found) == 1 and outline.lazy(whole := f"{first.parent}.{own}"):
        return _in_data(outline, whole)
    # One package is often listed once for each platform.
    versions = [text for _, text in found] if is_item else []
    return Lookup("not-literal", typed, first.spans[0][0], versions=versions)


class _Code:
    """The values of one source file."""

    def __init__(self, outline: Outline, language: Language, source: SourceText) -> None:
        self._outline, self._dialect, self._source = outline, language.dialect, source
        self._tokens = cache(partial(tokenize, language.table.lexer, source.text))
        self._constant = cache(self._read_constant)
        self._depth = 0

    def read(self, typed: str) -> Lookup:
        outline, text_at = self._outline, self._dialect.markup_text
        names, inner = outline.resolve(typed), ""
        if not names and not text_at:
            names, inner = _owners(outline, dotted(typed))
        if len(names) > 1:
            return Lookup("ambiguous", typed, candidates=[name + inner for name in names])
        symbol = outline.lazy(names[0]) if names else None
        if symbol is None:
            return Lookup("unparsable", typed) if outline.in_doubt(typed) else self._unlisted(typed)
        found = Lookup("not-literal", symbol.name + inner, symbol.spans[0][0])
        if symbol.broken:
            return found._replace(outcome="unparsable")
        try:
            if text_at:
                text = _in_markup(symbol, outline, self._source.text, text_at)
                return _found(found, _untyped(text), text)
            start, end = self._expression(symbol, inner[1:])
            written = self._source.text[start:end].decode()
            if inner == ".default" and (default := _SHELL_DEFAULT.fullmatch(written.strip('"'))):
                return _found(found, _untyped(default[1]), default[1])
            if (word := self._dialect.bare_text(written)) is not None and not inner:
                return _found(found, _untyped(word), word)
            tokens = _member(self._tokens(start, end), inner[1:])
            if tokens is None:
                return self._unlisted(found.name)
            line = self._source.line(tokens[0].start) if inner and tokens else found.line
            return self._evaluated(found._replace(line=line), tokens, symbol.name)
        except NotLiteral:
            return found

    def _expression(self, symbol: LazySymbol, inner: str) -> ByteRange:
        """The one expression that sets a symbol. Raises NotLiteral."""
        text, expressions = self._source.text, [each.expression for each in symbol.written]
        if symbol.kind == "parameter":  # Overloads and prototypes need not repeat a default.
            expressions = list({text[slice(*e)]: e for e in expressions if e}.values())
        if len(expressions) != 1 or expressions[0] is None:
            raise NotLiteral
        start, is_set_again = expressions[0][0], self._dialect.is_set_again
        owner = (
            symbol.name if symbol.kind != "parameter" and text[:start].rstrip()[-1:] == b":" else ""
        )
        while owner := owner.rpartition(".")[0]:  # An object around it may spread another over it.
            if (outer := self._outline.lazy(owner)) and (around := outer.written[0].expression):
                _member(self._tokens(*around), symbol.name[len(owner) + 1 :])
        if is_set_again and symbol.kind not in ("parameter", "macro", "member"):
            everything = self._tokens(0, len(text))
            if is_set_again(everything, text, symbol.name, start):
                raise NotLiteral
            if is_member_changed(everything, symbol.name, inner, start):
                raise NotLiteral
        return expressions[0]

    def _evaluated(self, found: Lookup, tokens: Sequence[Token], scope: str) -> Lookup:
        """Raises NotLiteral."""
        tokens, dialect = self._dialect.unwrap(tokens), self._dialect
        items = list(_items(tokens)) if tokens and tokens[0].text + tokens[-1].text == "[]" else []
        if items and all(len(item) == 1 and item[0].kind == "string" for item in items):
            return found._replace(versions=[string(item[0].text, dialect) for item in items])
        value = evaluate(tokens, dialect, partial(self._constant, scope))
        written = self._source.text[tokens[0].start : tokens[-1].start].decode() + tokens[-1].text
        if isinstance(value, Duration):
            value = f"{Decimal(value.seconds.numerator) / value.seconds.denominator:f}s"
        elif self._constant.cache_info().currsize and value is not None:  # it names others
            written = str(value).lower()
        return _found(found, value, value if isinstance(value, str) else " ".join(written.split()))

    def _read_constant(self, scope: str, name: str) -> Result:
        """What a name means in the definition of `scope`: the nearest constant around that."""
        name, parts = re.sub(r"^(?:[Ss]elf|static)\.", "", name), scope.split(".")
        names = (".".join([*parts[:end], name]) for end in reversed(range(len(parts))))
        symbol = next(filter(None, map(self._outline.lazy, names)), None)
        # Where nothing can be set again, as in Terraform, a name is set from outside instead.
        if symbol is None or symbol.broken or not self._dialect.is_set_again:
            raise NotLiteral
        tokens = self._dialect.unwrap(self._tokens(*self._expression(symbol, "")))
        # A macro is pasted in as text, so `1 + 2` is not 3 there.
        is_pasted = symbol.kind == "macro" and len(_outermost(tokens)) > 2
        self._depth += 1
        if symbol.kind == "parameter" or is_pasted or self._depth > _MAX_DEPTH:
            raise NotLiteral
        value = evaluate(tokens, self._dialect, partial(self._constant, symbol.name))
        self._depth -= 1
        return value

    def _unlisted(self, typed: str) -> Lookup:
        """A name that is no symbol may plainly be set all the same: `minSdk = 24` in a script."""
        outline, source, (*outer, own) = self._outline, self._source, dotted(typed).split(".")
        owners = filter(None, map(outline.lazy, outline.resolve(".".join(outer)) if outer else ()))
        spans = [span for owner in owners for span in owner.spans]
        tokens = self._tokens(0, len(source.text))
        words = [token.text.strip("\"'`$") for token in tokens]
        places = [
            (at, line)
            for at, word in enumerate(words)
            if word == own and _is_setting(tokens, at, source.text)
            for line in [source.line(tokens[at].start)]
            if not spans or any(first <= line <= last for first, last in spans)
        ]
        if not places or not set(outer) <= set(words):
            return Lookup("missing", typed)
        (at, line), found = places[0], Lookup("not-literal", typed, places[0][1])
        # Inside a function or a class it may be any argument or local variable of that name.
        if len(places) == 1 and not outline.at_line(line) and set(outer) <= set(words[:at]):
            rest = tokens[at + 1 : at + _MAX_STEPS * 2]
            end = next((i for i, each in enumerate(rest) if each.text in ",;)]}"), len(rest))
            value = [each for each in rest[:end] if source.line(each.start) == line]
            runs_on = len(value) < end and rest[len(value)].kind == "mark"
            with contextlib.suppress(NotLiteral):
                if value[1:] and value[0].text in _SEPARATORS and not runs_on:
                    return self._evaluated(found, value[1:], "")
        return found


def _is_setting(tokens: Sequence[Token], at: int, text: bytes) -> bool:
    """Whether a name is given something: `a = …`, `a: …`, `a(1)`, `"a", …` or `{ a, b }`."""
    before, after = tokens[at - 1].text if at else "", [*tokens[at + 1 : at + 5], *[tokens[at]] * 2]
    if after[0].text == ":":
        ends_line = b"\n" in text[after[0].start : after[1].start]
        return before in ("{", ",") or not (ends_line or before in ("?", "case"))
    if after[0].text in (",", "]", "}"):
        return tokens[at].kind == "string" or before in (":", "{") or before + after[0].text == ",}"
    given = next((each for each in after if each.text not in ("(", ".", "set")), after[0])
    return after[0].text in ("=", ":=", "=>", "to") or given.kind in ("number", "string")


def _untyped(text: str) -> Scalar:
    """Where all is text, what looks like a number or a truth value is one."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"-?[0-9]{1,50}(\.[0-9]{1,50})?", text):
        return float(text) if "." in text else int(text)
    return text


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
# These match the outermost tokens, with spaces between them. A container is a literal or one call,
# with no operator, condition or further call that could change what it holds.
_CONTAINER = re.compile(
    r"(?P<head>(?:& )?(?:(?!(?:if|or|and) )(?:[\w$\\.<>,*%!]+|::|\[ \]) )*?)"
    r"(?:\( \) (?=\{))?(?:\( \)|\[ \]|\{ \})(?: \. freeze| (?:as|satisfies) [\w .<>,\[\]]+)?"
)
# Any other function that is given an object may return another.
_KEEPS_MEMBERS = re.compile(
    r"^$|^new |(?:^| )(?:[A-Z]\w*|freeze|seal|\w*dict|(?:unmodifiable|create|define|make|new)\w*) $"
)
_ELSE = ("??", "||", "?:")
_CONVERTS = re.compile(
    r"(?:int|float|str|Number|parseInt|parseFloat|(?:\w+ \. )parse\w+|Integer) \( \)"
    r"|\( \)(?: \. to_[ifs])?"
)
_HAS_DEFAULT = re.compile(
    r"(?i)(?:[\w. ]*field|(?P<variable>[\w. ]*(?:env|getProperty|config)[\w. ]*?(?:\( \) \. \w+)?))"
    r" \( \)(?: \. to_[ifs])?"
)


def _member(tokens: Sequence[Token], path: str, depth: int = 0) -> Sequence[Token] | None:
    """The expression at a dotted path; None if there is none. Raises NotLiteral."""
    if not path:
        return tokens
    if path == "default" and (default := _default(tokens)):
        return default
    items, outermost = list(_items(tokens)), " ".join(each.text for each in _outermost(tokens))
    if not (shape := _CONTAINER.fullmatch(outermost)) or depth > _MAX_DEPTH:
        raise NotLiteral
    keyed = [_key_and_value(item) for item in items]
    if outermost.startswith("Map . of"):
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
    computed = (i for i in later if i[2:] and i[0].text == "[" and i[1].kind != "number")
    computed = (
        i for i in computed if i[1].kind != "string" or "$" in i[1].text or i[2].text != "]"
    )
    if any(token.text in _SEPARATORS for each in computed for token in _outermost(each)[2:3]):
        raise NotLiteral  # `{[key]: 1}` may set any member.
    if found:
        _, key, value = found[0]
        return _member(value, path[len(key) + 1 :], depth + 1)
    if any(key for key, _ in keyed) or (not items and tokens[-1].text != ")"):
        return None
    if len(items) != 1 or len(items[0]) == 1 or not _KEEPS_MEMBERS.search(shape["head"]):
        raise NotLiteral
    return _member(items[0], path, depth + 1)


def _default(tokens: Sequence[Token]) -> Sequence[Token] | None:
    """What stands in for an environment variable that is not set, or a field that is not given."""
    outermost = _outermost(tokens)
    shape, items = " ".join(each.text for each in outermost), list(_items(tokens))
    for at, token in reversed(list(enumerate(outermost))):
        if token.text == "or" or "".join(each.text for each in outermost[at - 1 : at + 1]) in _ELSE:
            cut = tokens.index(token)
            is_variable = any("env" in each.text.lower() for each in tokens[:cut])
            # In `getenv("A", "1") or 2` it is the first that counts.
            has_own = any(each.text in (",", "or") for each in _outermost(tokens[:cut], depth=1))
            return tokens[cut + 1 :] if is_variable and not has_own else None
    if len(tokens) > _MAX_DEPTH**2 or not items:
        return None if any(each.kind == "word" for each in tokens) else tokens
    if _CONVERTS.fullmatch(shape.removeprefix("+ ")):
        return _default(items[0])
    if call := _HAS_DEFAULT.fullmatch(shape):
        keyed = [_key_and_value(item) for item in items]
        positional = [value for key, value in keyed if not key][bool(call["variable"]) :]
        named = [value for key, value in keyed if key in ("default", "defaultValue")]
        return next(iter(named + positional), None)
    return None


def _outermost(tokens: Sequence[Token], depth: int = 0) -> list[Token]:
    """The tokens without what stands inside brackets."""
    kept, inside = [], 0
    for token in tokens:
        inside -= token.text in CLOSERS
        kept += [token] * (inside <= depth)
        inside += token.text in OPENERS
    return kept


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


# Keys in files that have no parser: `KEY=value`, INI sections, Dockerfiles, requirements, `go.mod`.


_SECTION = re.compile(r"\[([^\]]+)\]\s*")
_ASSIGNMENT = re.compile(
    r"\s*(?:(?:export|override)\s+)?(?P<key>[\w.-]+)\s*(?P<sign>[:?+!]{0,2}=)\s*(?P<text>.*)"
)
_REQUIREMENT = re.compile(
    r"\s*(\w[\w.-]*+)\s*+(?:\[[\w ,.-]*\]\s*+)?((?:[<>]|[=~!]=)[^;\\]*?)?\s*(?:[;\\].*|\s--.*)?"
)
_GEM = re.compile(r"""\s*(?:gem ["']([\w.-]+)["']|ruby(?= ["']))((?:,? *["'][^"']*["'])*)""")
_COLON = re.compile(r"\s*(?P<key>[\w.-]+)\s*(?P<sign>:)\s*(?P<text>.*)")
_COLON_FILES = re.compile(r"\.(?:cfg|ini|cnf|conf|properties|flake8|\w+rc)$")
_SPACED = re.compile(r"\s*(?P<key>[\w./~-]+)\s+(?P<sign>)(?P<text>\S.*)")
_INSTRUCTION = re.compile(r"(?im)^[ \t]*(FROM|ENV|ARG|LABEL)[ \t]+((?:.*\\[ \t]*\n\s*)*.*)")
_COMPUTED = r"\$[\w({]|%\(|`|=> |\s;"


class _Key(NamedTuple):
    name: str
    line: int
    text: str | None  # None if it is added to, or runs over several lines
    also: str = ""  # another name that finds it, folded


def _in_plain_text(path: str, content: bytes, typed: str) -> Lookup:
    text = without_comments(path, content).text
    if typed == "*":  # a file such as .nvmrc
        known = [_Key(typed, 1, line) for line in re.findall(r"(?m)^\s*+([^#\s].*?)\s*$", text)]
    elif re.search(r"(?i)(?:docker|container|earth)file[^/]*$", path):
        known = list(_in_dockerfile(text))
    elif path.endswith(("go.mod", "go.work")):
        known = list(_in_go_mod(text))
    else:
        known = list(_in_lines(path, text))
    found = [each for each in known if each.name == typed]
    found = found or [each for each in known if each.name.endswith(f".{typed}")]
    found = found or [each for each in known if each.also == fold(typed)]
    names = list(dict.fromkeys(each.name for each in found))
    if len(names) > 1:
        return Lookup("ambiguous", typed, candidates=names)
    if not found:
        unread = fold(typed.rpartition(".")[2]) in fold(text)
        return Lookup("no-parser" if unread or not known else "missing", typed)
    name, line, first, _ = found[0]
    texts = list(dict.fromkeys(each.text or "" for each in found))
    if first is None or len(texts) > 1 or re.search(_COMPUTED, first):
        return Lookup("not-literal", name, line, text=texts[0] * (len(texts) == 1), versions=texts)
    return Lookup("found", name, line, _untyped(first), first)


def _in_lines(path: str, text: str) -> Iterator[_Key]:
    """Each key that a file sets. One in an INI section has the section's name in front."""
    lines, section = text.split("\n"), ""
    forms = [_ASSIGNMENT]
    if _COLON_FILES.search(path):
        forms.append(_COLON)
    if path.endswith((".tool-versions", ".properties")):
        forms.append(_SPACED)
    lists_packages = path.endswith((".txt", ".in", ".pip", ".cfg", ".ini"))
    for row, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if header := _SECTION.fullmatch(line):
            section = f"{header[1].strip()}."
        elif lists_packages and (package := _REQUIREMENT.fullmatch(line)):
            yield _Key(fold(package[1]), row, package[2] or "*", fold(package[1]))
        elif path.endswith("Gemfile") and (gem := _GEM.match(line)):
            yield _Key(gem[1] or "ruby", row, re.sub("[\"']", "", gem[2]).strip(", ") or "*")
        elif match := next(filter(None, (form.fullmatch(line) for form in forms)), None):
            value = match["text"].strip()
            runs_on = value.endswith("\\") or (section and _indent(following) > _indent(line))
            quoted = re.fullmatch(r"""(["'])(.*)\1""", value)
            is_whole = not runs_on and match["sign"] not in ("+=", "!=")
            texts = [quoted[2] if quoted else value]
            for each in value.split() if path.endswith(".tool-versions") else texts:
                yield _Key(section + match["key"], row, each if is_whole else None)


def _in_go_mod(text: str) -> Iterator[_Key]:
    """Each module that is required or replaced, and each other directive, such as `go`."""
    with contextlib.suppress(ParseError):
        for verb, words, line, _ in parse_go_mod(text):
            name, *rest = words if words and verb in ("require", "replace") else [verb, *words]
            yield _Key(name, line, " ".join(rest))


def _in_dockerfile(text: str) -> Iterator[_Key]:
    """Its variables, and each base image as `FROM.python`, or as `FROM` if there is only one."""
    arguments: dict[str, str] = {}
    stages, row, position = {"scratch"}, 1, 0
    for found in _INSTRUCTION.finditer(text):
        row, position = row + text.count("\n", position, found.start()), found.start()
        try:
            words = [x for x in shlex.split(re.sub(r"\\[ \t]*\n", " ", found[2])) if x[:2] != "--"]
        except ValueError:
            yield from (_Key(key, row, None) for key in re.findall(r"([\w.-]+)=", found[2]))
            continue
        if found[1].upper() == "FROM" and words:
            if (image := expand(words[0], arguments)).lower() not in stages:
                name = re.split("[:@]", image.rpartition("/")[2])[0]
                yield _Key(f"FROM.{name}", row, image, "from")
            stages.update(word.lower() for word in words[2:])
        elif words[1:] and "=" not in words[0] and found[1].upper() == "ENV":
            yield _Key(words[0], row, " ".join(words[1:]))
        else:
            for key, _, value in (word.partition("=") for word in words if "=" in word):
                arguments.setdefault(key, value)
                yield _Key(key, row, value)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0
