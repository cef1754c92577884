"""Python: `import`, `from … import`, and `import_module` or `__import__` with a literal."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.scanning import Collector, Keyword, Scanner, keyword

_NOT_FORMATTED = rb"(?<![fFtT])(?<![fFtT][rR])|(?<=\w\w\w)|(?<=\w[fFtT])(?<![rR][fFtT])"


def _strings(quote: bytes) -> bytes:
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


_SCANNER = Scanner(
    b"#\"'",
    rb"#[^\n]*+|%b|%b" % (_strings(b'"'), _strings(b"'")),
    unclosed=rb"(?:%b)(?:\"{3}|'{3})" % _NOT_FORMATTED,
    unsure=rb"[\"']",
)
_KEYWORDS = re.compile(
    rb"import(?:(?<![\w\x80-\xff]import)(?:(?![\w\x80-\xff])|(?P<function>_module)\b)"
    rb"|(?<=\b__import)(?P<builtin>__)\b)"
)
_FROM = re.compile(rb"(?<![\w.])from(?![\w\x80-\xff])((?:[\w\x80-\xff. \t\f]++|\\\n)++)\Z")
_NAMES = re.compile(
    rb"(?:[ \t\f]|\\\n)*+(?:\(((?:[\w\x80-\xff,\s\\]++|#[^\n]*+)*+)\)"
    rb"|((?:[\w\x80-\xff,.* \t\f]++|\\\n)++)(?=[\n;#]))"
)
_NAME = re.compile(r"\s*(\*|[^\s.*]+(?:\s*\.\s*[^\s.*]+)*)(?:\s+as\s+(\S+))?\s*")
_MAX_PREFIX = 1000  # bytes before `import` in which its `from` is looked for
_STRING = rb""""[^"\\\n]*+"|'[^'\\\n]*+'"""
_ARGUMENT_TEXT = rb"""[^()"'#\\]++|#[^\n]*+|%b""" % _STRING
_LITERAL_CALL = rb"""\s*+\((?=[^()]*?["'])(?:%b|\((?:%b)*+\))*+\)""" % ((_ARGUMENT_TEXT,) * 2)


def read(text: bytes, language: str) -> FileImports:
    keywords, hidden = _SCANNER.in_code(text, [*_KEYWORDS.finditer(text)], language)
    found = Collector(text, "python", hidden)
    aliases: dict[str, str] = {}
    statements = [match for match in keywords if not match.lastgroup]
    limits = [*(match.start() for match in statements[1:]), len(text)]
    for match, limit in zip(statements, limits, strict=False):
        _statement(match, limit, found, aliases)
    calls = [match for match in keywords if match.lastgroup and _is_importlib(match, aliases)]
    if renamed := [alias for alias, name in aliases.items() if name == "importlib.import_module"]:
        mentions = [*re.finditer(keyword(re.escape(renamed[-1].encode())), text)]
        calls += _SCANNER.in_code(text, mentions, language).keywords
    for match in calls:
        if arguments := re.compile(_LITERAL_CALL).match(text, match.end()):
            function = "__import__" if match.lastgroup == "builtin" else "import_module"
            for module in _called_with(function, arguments[0].lstrip()):
                found.add(match.start(), f'{function}("{module}")', module)
    return found.result()


def _statement(match: Keyword, limit: int, found: Collector, aliases: dict[str, str]) -> None:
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
    if not origin and text[start:at].rpartition(b"\n")[2].strip()[-1:] not in b";:":
        found.unreadable = True
        return
    prefix = source if source.endswith(".") or not source else f"{source}."
    for item in _words(names[1] or names[2] or b"").removesuffix(",").split(","):
        name = item.strip()
        if not name.isidentifier():
            if not (parts := _NAME.fullmatch(item)):
                found.unreadable = True
                continue
            name = parts[1].replace(" ", "")
            if parts[2]:
                aliases[parts[2]] = prefix + name
        if origin:
            module = source if name == "*" else prefix + name
            found.add(origin.start(), f"from {source} import {name}", module)
        else:
            found.add(at, f"import {name}", name)


def _words(source: bytes) -> str:
    """Part of a statement on one line, without comments and line continuations."""
    if b"#" in source:
        source = re.sub(rb"#[^\n]*", b"", source)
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
