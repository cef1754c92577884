"""The names that code uses with no import of their own: `os.environ`, `java.sql.Date`.

They serve rules on imports, which must be quick and cover every language. So they are read by a
lexer, and a local name that hides an imported one is not told apart from it. `uses.py` parses.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agent_journal.code import formats
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.import_reading import Import
from agent_journal.model.lazy_pattern import lazy_pattern

# By a file's family, the kind of import for a name that any code may spell out in full.
QUALIFYING = {"java": "java", "kotlin": "java", "scala": "java", "csharp": "csharp", "php": "php"}

_WORD = r"[^\W\d]\w*+"
_DOTTED = rf"(?<![\w$])(\.?{_WORD}(?:\s*+\??\.\s*+{_WORD})*+)(?:\s++as\s++({_WORD}))?"
_SLASHED = rf"(?<![\w$>:\\])(\\?{_WORD}(?:\\{_WORD})*+)(?:\s++as\s++({_WORD}))?"
_COLONS = rf"(?<![\w$.:])({_WORD}(?:::{_WORD})*+)(?:\s++as\s++({_WORD}))?"
# The separator and the pattern of a name, where its parts are not joined by dots.
_SPELLINGS = {"php": ("\\", _SLASHED), "rust": ("::", _COLONS)}
_NAMESPACE = lazy_pattern(r"(?m)(?:^|(?<=php))[ \t]*+(?:package|namespace)\s++([\w.\\]++)")
_CSHARP_ALIAS = lazy_pattern(rf"\busing\s++({_WORD})\s*+=\s*+(?:global::)?([\w.]++)\s*+;")
_CSHARP_MEMBER = lazy_pattern(
    r"\b(?:public|private|protected|internal)\b[^:=(;{\n]*\s(\w+)\s*[{=;]"
)
_DECLARED = lazy_pattern(
    r"(?m)^(?:[ \t]*+(?=class |module |defmodule )|<\?php.*?)?(?:@?\w++ ){0,4}?(?:class|module"
    r"|defmodule|struct|enum(?! class)|protocol|actor|interface|trait|object|record|typealias"
    r"|fun(?:c|ction)?|def|(?<=export )const) ++(?:\w++::)*+([\w.]++)"
)
# C# indents the types in a namespace, and a file may use another just for an extension method.
_CSHARP_DECLARED = lazy_pattern(
    r"\b(?:class|struct|enum|interface|record)\s++(?:class |struct )?(\w++)"
    r"|\b(\w++)(?:<[^()<>]*+>)?\(\s*+this\s"
)
_PHP_USE = lazy_pattern(r"(?im)^use\s[^;()]*+;")
# `kafka.send` and `config.db.URL` are variables, and `kafka.Producer` is a type.
_JVM_TYPE = lazy_pattern(r"(?!(?:this|super|it)\.)[a-z]\w*+\.([a-z]\w*+\.)*+[A-Z](?![A-Z\d]*_)")


class Reference(NamedTuple):
    as_import: Import  # its `text` is the name as it is written
    # If the name is taken to lie in the file's own namespace, or in one that is imported whole.
    namespace: str = ""


class References(NamedTuple):
    namespace: str  # the file's own
    lines: dict[str, list[int]]  # by each name in the code, with `.` between its parts
    aliases: dict[str, str]
    declared: Sequence[str] = ()  # the types and top-level functions that other files can name

    def expanded(
        self, kind: str, imports: Sequence[Import], words: Collection[str] | None
    ) -> Iterator[Reference]:
        """The full names that the code may mean, where it has one of the lower-case `words`."""
        separator, _ = _SPELLINGS.get(kind, (".", _DOTTED))
        modules = [each for each in imports if each.kind in (kind, "scala")]
        bound, opened = _visible(kind, modules, self.namespace)
        for name, lines in self.lines.items():
            head, dot, rest = name.partition(".")
            full = self.aliases.get(head, head) + dot + rest
            if words is not None and not any(part in words for part in full.lower().split(".")):
                continue
            text = name.replace(".", separator).lstrip(".")
            for module, namespace in _meanings(kind, full, bound, opened):
                spelled = module.replace(".", separator)
                for line in lines:
                    as_import = Import(line, text, kind, spelled, self.namespace)
                    yield Reference(as_import, namespace.replace(".", separator))


def kind_for(path: str, imports: Sequence[Import], name: str) -> str | None:
    """The kind of a file's references; None if none of them can reach what a NAME covers."""
    if kind := QUALIFYING.get(formats.family(path) or ""):
        return kind
    parts = name.replace("/", ".").replace("::", ".").split(".")
    for each in imports:
        if each.kind == "python":
            # `import a.b` brings in all of `a`, and `from a import b` only what is below `b`.
            if each.text.startswith("import "):
                if each.module.partition(".")[0] in parts:
                    return each.kind
            elif each.module.rpartition(".")[2] in parts[:-1]:
                return each.kind
        elif each.kind == "rust":
            if each.text.endswith("*") or each.module.rpartition("::")[2] in parts:
                return each.kind
        elif each.kind in ("javascript", "go") and f"{each.module.removeprefix('node:')}." in name:
            return each.kind
    return None


def is_surely_module(reference: Import) -> bool:
    """Whether it spells out a module's name, which a variable with its members does not."""
    if reference.kind in ("java", "scala"):
        found = _JVM_TYPE.match(reference.text)
        return bool(found and found[1]) and reference.text == reference.module
    return reference.kind == "csharp" and reference.text.startswith(("System.", "Microsoft."))


def read(path: str, content: bytes) -> References:
    language, text = formats.language(path, content), SourceText(content).text
    if language is None:
        return References("", {}, {})
    family, lexer = formats.family(path), language.table.lexer
    literals = b"(?P<comment>%b)|%b" % (lexer.comments, lexer.strings)
    code = re.sub(literals, _code_in, language.code_of(text)).decode(errors="replace")
    declared = _NAMESPACE.findall(code) if family in QUALIFYING else []
    # Scala's `package` clauses add up.
    namespace = ".".join(declared[: None if family == "scala" else 1]).replace("\\", ".")
    code = _NAMESPACE.sub(lambda found: "\n" * found[0].count("\n"), code) if declared else code
    names = [*map("".join, (_CSHARP_DECLARED if family == "csharp" else _DECLARED).findall(code))]
    found = References(namespace, {}, dict(_CSHARP_ALIAS.findall(code)), names)
    members = set(_CSHARP_MEMBER.findall(code)) if family == "csharp" else set()
    uses = _PHP_USE.finditer(code) if family == "php" else ()
    skipped = {at for use in uses for at in range(*use.span())}
    at, line = 0, 1
    separator, pattern = _SPELLINGS.get(family or "", (".", _DOTTED))
    for match in re.finditer(pattern, code):
        name = re.sub(r"[\s?]", "", match[1]).replace(separator, ".")
        if family == "php" and name.startswith("namespace."):
            name = f".{namespace}".rstrip(".") + name.removeprefix("namespace")
        # Elsewhere, `as` is a cast.
        if match[2] and (family in ("python", "rust", None) or match.start() in skipped):
            found.aliases[match[2]] = name.rpartition(".")[2] if family in _SPELLINGS else name
        is_plain_word = family in QUALIFYING and name.islower() and "." not in name
        if not (is_plain_word or match.start() in skipped or name.partition(".")[0] in members):
            line, at = line + code.count("\n", at, match.start()), match.start()
            found.lines.setdefault(name, []).append(line)
    return found


def _code_in(literal: re.Match[bytes]) -> bytes:
    """What is code in a comment or a string: its line breaks, and the fields of a template."""
    before = literal.string[max(literal.start() - 3, 0) : literal.start() + 2]
    is_template = re.search(rb"""(?:\b[rR]?[fFtT][rR]?|\$@?)["']""", before)
    fields = rb"\{[^{}]*+\}" if is_template else rb"\$\{[^{}]*+\}"
    kept = re.findall(rb"\n" if literal["comment"] else rb"\n|" + fields, literal[0])
    return b" ".join([b"", *kept, b""] if literal["comment"] else [b";", *kept, b";"])


def _visible(
    kind: str, imports: Sequence[Import], namespace: str
) -> tuple[dict[str, str], list[str]]:
    """The module for each name that the imports bring in, and those that they open whole."""
    bound, opened = {}, [namespace] if namespace else []
    while kind == "csharp" and (namespace := namespace.rpartition(".")[0]):
        opened.append(namespace)
    for each in imports:
        module = re.sub(r"\\|::", ".", each.module).removeprefix("node:")
        if each.text.endswith("*") or kind in ("csharp", "javascript", "go"):
            opened.append(module.removesuffix(".*"))
        elif kind == "python" and each.text.startswith("import "):
            bound[module.partition(".")[0]] = module.partition(".")[0]
        elif " " in each.text:  # A name that is spelled out where it is used brings in nothing.
            bound[module.rpartition(".")[2]] = module
    return bound, [*opened, "java.lang"] if kind == "java" else opened


def _meanings(
    kind: str, name: str, bound: dict[str, str], opened: list[str]
) -> Iterator[tuple[str, str]]:
    """Each full name that one in the code may stand for, with the namespace that was assumed."""
    head, dot, rest = name.partition(".")
    if kind in ("javascript", "go"):
        # The module may go by any name here, and a member may be imported alone.
        tails = (name.split(".")[at:] for at in range(min(name.count("."), 1) + 1))
        yield from ((".".join([each, *tail]), each) for tail in tails for each in opened)
    elif head in bound:
        if rest or kind in QUALIFYING:
            yield bound[head] + dot + rest, ""
    elif head:
        is_qualified = _JVM_TYPE.match(name) if kind == "java" else kind == "csharp" and rest
        if is_qualified or (kind == "php" and not opened):
            yield name, ""
        if kind != "java" or head[0].isupper():
            yield from ((f"{each}.{name}", each) for each in opened)
    elif kind == "php":
        yield rest, ""
