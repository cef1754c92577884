"""What the languages' readers of imports share.

Most languages find their imports with a tree-sitter query: see `by_query`. Where parsing is too
slow for a hook, or the grammar misses imports, patterns read what follows each keyword that stands
in code: see `by_keywords`.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from agent_journal.code.gaps import Gap
from agent_journal.code.source import SourceText
from agent_journal.code.syntax import is_installed
from agent_journal.code.syntax.lexer import NEVER, SLASH_COMMENTS, Lexer, respelled
from agent_journal.code.syntax.table import LanguageTable
from agent_journal.code.syntax.tree import Node, captured, has_syntax_error, is_safe, parse

CachedImports = tuple[list[tuple[int, str, str, str, str, bool, bool]], bool, list[Gap]]


class Import(NamedTuple):
    """One imported name."""

    line: int  # where its statement starts; in a Go import block, its own line
    text: str  # the same for any layout, quoting and alias: `from django.db import models`
    kind: str  # the language whose layout resolves it
    module: str  # what is imported, as that layout expects it: `django.db.models`, `../web`
    scope: str = ""  # the package, namespace or inline module in which it stands, if that matters
    for_types: bool = False  # only a type checker follows it
    for_tests: bool = False  # it stands in test code, inside a file that may hold other code

    def is_ignored(self, ignoring: Collection[str]) -> bool:
        return (self.for_types and "types" in ignoring) or (self.for_tests and "tests" in ignoring)


class FileImports(NamedTuple):
    """`unreadable` means that a syntax error may hide further imports."""

    imports: list[Import]
    unreadable: bool
    gaps: Sequence[Gap] = ()  # all that may hide an import; `imports.read` adds them

    @classmethod
    def from_cached(cls, cached: CachedImports) -> FileImports:
        """Restores the tuples that JSON has turned into lists."""
        rows, unreadable, gaps = cached
        return cls([*map(Import._make, rows)], unreadable, tuple(map(Gap._make, gaps)))


class Imported(NamedTuple):
    """What an import statement gives a name to."""

    node: Node
    name: str  # `*` for all that the module has; empty if the code cannot refer to it
    module: str  # as an `Import` has it
    members: Sequence[str] = ()  # only where the language has no `separator`


class Naming(NamedTuple):
    """How a language's code refers to things, for `uses.py`. A text holds words between spaces."""

    kind: str  # as an `Import` has it
    imports: str  # the node types of the statements
    imported: Callable[[Node], Iterable[Imported]]
    own_module: str  # how a file would import itself, given its `file`, `stem` and `package`
    separator: str = ""  # between a module and its member, if an import may name either
    implicit: str = ""  # the modules whose members need no import
    implicit_types: str = ""  # those that code has values of without ever naming them
    loaders: str = ""  # functions that import the module which a string names
    forwarders: str = ""  # methods that call their function with other arguments
    shares_package: bool = False  # whether the files of a package see each other's names
    globs_pass_on: bool = False  # whether `*` may bring in what that module has imported
    has_short_names: bool = True  # whether people say `Thread.sleep`, without its package
    has_keywords: bool = False  # if not, options are the keys of an object
    has_extensions: bool = False  # whether `x.f()` may call an imported `f`


Keyword = re.Match[bytes]


def keyword(word: bytes, after: bytes = rb"(?![\w$\x80-\xff])") -> bytes:
    """A pattern for a whole word. The literal comes first, so that a search can skip ahead."""
    return rb"%b(?<![\w$\x80-\xff]%b)%b" % (word, word, after)


class InCode(NamedTuple):
    """The keywords that stand in code, and whether an unclosed string or comment may hide more."""

    keywords: list[Keyword]
    hidden: bool


class Scanner:
    """Skips a language's comments and strings by regular expression.

    Each pattern must begin with one of the characters `starts`. `unclosed` is the opener of a
    string that can span lines, and is tried where `skipped` fails. `unsure` is text after which
    only the language's parser can tell code from strings.
    """

    def __init__(
        self, starts: bytes, skipped: bytes, unclosed: bytes = NEVER, unsure: bytes = NEVER
    ) -> None:
        self._pattern = rb"[^%b]*+(?:(?P<skipped>%b)|(?P<unclosed>%b)|(?P<unsure>%b)|(?s:.))" % (
            re.escape(starts),
            skipped,
            unclosed,
            unsure,
        )

    def in_code(self, text: bytes, keywords: Sequence[Keyword], table: LanguageTable) -> InCode:
        """Scan no further than the last keyword, which is mostly near the top of the file."""
        found: list[Keyword] = []
        next_token = re.compile(self._pattern).match
        index = position = 0
        # With one closer missing, code is read as a string, and only the last string is unclosed.
        swallowed = False
        while (index < len(keywords) or swallowed) and (token := next_token(text, position)):
            kind, position = token.lastgroup, token.end()
            start = token.start(kind) if kind else position
            while index < len(keywords) and keywords[index].start() < start:
                found.append(keywords[index])
                index += 1
            # Only a comment that is never closed takes in the last line break.
            if kind == "unclosed" or (kind == "skipped" and position == len(text)):
                return InCode(found, swallowed or index < len(keywords))
            if kind == "unsure" and (swallowed or index < len(keywords)):
                return ParsedText(text, table).in_code(keywords)
            while index < len(keywords) and keywords[index].start() < position:
                swallowed = swallowed or text.find(b"\n", start, keywords[index].start()) >= 0
                index += 1
        return InCode([*found, *keywords[index:]], False)


class Collector:
    """A file whose imports are being read. A language's reader adds each one that it finds."""

    def __init__(self, text: bytes, table: LanguageTable, kind: str) -> None:
        self.text, self.table, self._kind = text, table, kind
        self.unreadable = False  # whether a syntax error may hide further imports
        self.for_types = False  # of the imports that are added next
        self._imports: list[Import] = []
        self._offset, self._line = 0, 1

    def add(self, offset: int, text: str, module: str, scope: str = "", kind: str = "") -> None:
        """The arguments are an `Import`'s. Lines are counted from the last one that was added."""
        if offset >= self._offset:
            self._line += self.text.count(b"\n", self._offset, offset)
        else:
            self._line -= self.text.count(b"\n", offset, self._offset)
        self._offset = offset
        kind = kind or self._kind
        self._imports.append(Import(self._line, text, kind, module, scope, self.for_types))

    def result(self) -> FileImports:
        """The imports by line. One that a line repeats, as under two aliases, is given once."""
        imports = sorted(dict.fromkeys(self._imports), key=lambda imp: imp.line)
        return FileImports(imports, self.unreadable)


def line_before(text: bytes, offset: int, limit: int = 200) -> bytes:
    """What precedes an offset on its line; at most `limit` bytes, since a line can be huge."""
    return text[max(offset - limit, 0) : offset].rpartition(b"\n")[2]


def compact(source: bytes) -> str:
    """A qualified name without the white space and comments between its parts."""
    return "".join(re.sub(SLASH_COMMENTS, b"", source).decode(errors="replace").split())


ImportReader = Callable[[bytes, LanguageTable], FileImports]
_NodeReader = Callable[[list[Node], Collector], None]
_KeywordReader = Callable[[list[Keyword], Collector], None]

# From the end of a keyword to the next line that starts a statement, which its operand does not.
_TO_NEXT_STATEMENT = re.compile(rb"\s*+(?s:.*?)(?:(?<!\\)\n(?=[A-Za-z@])|\Z)")


def by_query(
    kind: str, keywords: bytes, query: str, misread: bytes = b""
) -> Callable[[_NodeReader], ImportReader]:
    """Makes a language's reader of a function that reads the nodes which a query calls `@import`.

    Each import holds a match of `keywords`. So a file without one is not parsed, and a syntax error
    counts only if it lies in a captured node or may have hidden a keyword from the query.
    The grammar sees blanks in place of what the pattern `misread` matches.
    """

    def read(read_nodes: _NodeReader, text: bytes, table: LanguageTable) -> FileImports:
        if not (candidates := [*re.finditer(keywords, text)]):
            return FileImports([], False)
        if misread:
            text = re.sub(misread, lambda match: b" " * len(match[0]), text)
        # Imports mostly stand at the top, and then the rest of the file needs no parsing.
        cut = _TO_NEXT_STATEMENT.match(text, candidates[-1].end())
        parsed = ParsedText(text[: cut.end()] if cut else text, table, candidates)
        if parsed.has_errors and cut and cut.end() < len(text):
            parsed = ParsedText(text, table, candidates)
        nodes = captured(table.grammar, query, parsed.root, "import") if parsed.root else []
        sound = [node for node in nodes if not has_syntax_error(node)]
        found = Collector(text, table, kind)
        found.unreadable = len(sound) < len(nodes) or parsed.hides(candidates, sound)
        read_nodes(sound, found)
        return found.result()

    return lambda read_nodes: partial(read, read_nodes)


def by_keywords(
    kind: str, keywords: bytes, scanner: Scanner
) -> Callable[[_KeywordReader], ImportReader]:
    """Makes a language's reader of a function that reads the matches of `keywords` in code."""

    def read(read_keywords: _KeywordReader, text: bytes, table: LanguageTable) -> FileImports:
        found = Collector(text, table, kind)
        if matches := [*re.finditer(keywords, text)]:
            in_code, found.unreadable = scanner.in_code(text, matches, table)
            read_keywords(in_code, found)
        return found.result()

    return lambda read_keywords: partial(read, read_keywords)


# What a reader passes over, and what may hide an import all the same.

GapFinder = Callable[[bytes, Lexer], Iterable[Gap]]
# What follows a call's bracket, unless that is one plain string.
NOT_LITERAL = rb"""(?![\s(]*+(?:"[^"#$\n]*+"|'[^'\n]*+'|`[^`$]*+`)[ \t]*+(?:[,);#\n]|if\b))"""
_TEMPLATE_FIELD = r"\{[{%].{0,300}?[%}]\}|<[%?].{0,300}?[%?]>"
_SCRIPT_ELEMENT = (
    rf"(?i)<!--(?s:.*?)(?:-->|\Z)|<script(?P<attributes>(?=[\s>])(?:{_TEMPLATE_FIELD}|[^>])*+)>?"
    r"(?P<code>(?s:.*?))(?=</?script|\Z)"
)
_SCRIPT_SOURCE = (
    rf"""(?i)\bsrc\s*=\s*("(?:{_TEMPLATE_FIELD}|[^"])*+|'(?:{_TEMPLATE_FIELD}|[^'])*+"""
    rf"|(?:{_TEMPLATE_FIELD}|\S)*+)"
)


def computed_imports(words: Mapping[bytes, bytes], lists: bytes = b"") -> GapFinder:
    """Finds imports of a name that is only known when the program runs.

    Each of the `words` can start one, and has a pattern for what then follows it. Any string of
    the file may be a part of the name, and so may what the pattern `lists` matches.
    """

    def find(text: bytes, lexer: Lexer) -> Iterator[Gap]:
        starts = [
            found.start()
            for word, after in words.items()
            if word in text  # Most files are ruled out by this, which is quicker than the pattern.
            for found in re.finditer(keyword(word, after), text)
        ]
        pattern = rb"%b|(?P<string>%b)" % (lexer.comments, lexer.strings)
        skipped = [*re.finditer(pattern, text)] if starts else []
        edges = [edge for token in skipped for edge in token.span()]
        if all(bisect_right(edges, start) % 2 for start in starts):
            return  # None of them stands in code.
        at, names = 0, []
        for token in skipped:
            if token["string"] and not re.search(rb"\s", token[0]):
                names += [b"\n" * text.count(b"\n", at, token.start()), token[0], b" "]
                at = token.end()
        names += re.findall(lists, text) if lists else ()
        yield Gap("it computes the name of an import", b"".join(names).decode(errors="replace"))

    return find


def import_directives(pattern: bytes) -> GapFinder:
    """Finds what loads a module, and is no statement of the language."""
    return lambda text, _: (
        Gap("it imports by a directive", found[0].decode(), text.count(b"\n", 0, found.start()) + 1)
        for found in re.finditer(pattern, text)
        if not line_before(text, found.start()).lstrip().startswith((b"//", b"*"))
    )


def page_scripts(text: str, known: Sequence[Import] = ()) -> Iterator[Gap]:
    """What the `<script>` elements of a page or a template load, beyond the `known` imports."""
    modules, at, line = {each.module for each in known}, 0, 1
    for element in re.finditer(_SCRIPT_ELEMENT, text):
        if (attributes := element["attributes"]) is None:
            continue  # It is a comment.
        line, at = line + text.count("\n", at, element.start()), element.start()
        if source := re.search(_SCRIPT_SOURCE, attributes):
            yield Gap("it loads a script", source[1], line)
        if "importmap" in attributes.lower():
            yield Gap("it has an import map", element["code"], line)
        named = re.findall(r"""\b(?:from|import)\s*["']([^"'\s]+)["']""", element["code"])
        if unread := [module for module in named if module not in modules]:
            yield Gap("it has a script that was not read", " ".join(unread), line)


_TEXT_TYPES = re.compile("string|comment|content|text|regex|heredoc|nowdoc|symbol|uninterpreted")
_OPENS_TEXT = re.compile(r"""["'`]|string_start|heredoc|<<<""")


class ParsedText:
    """Asks a language's parser which keywords stand in code, where no pattern can tell."""

    def __init__(self, text: bytes, table: LanguageTable, keywords: Sequence[Keyword] = ()) -> None:
        """With `keywords`, the language's respellings are tried too, and leave those alone."""
        self.root: Node | None = None
        self._text, self._lexer = text, table.lexer
        if not is_installed(table.grammar) or SourceText(text).binary:
            return
        if not (table.parsable(text) and is_safe(table.grammar, text)):
            return
        self.root = parse(table.grammar, text)
        if has_syntax_error(self.root):
            respellings = table.respellings if keywords else ()
            shown = bytearray(respelled(text, respellings, table.lexer).text)
            for each in keywords:
                shown[each.start() : each.end()] = each[0]
            if (other := table.grammar_workaround(bytes(shown), self.root)) != text:
                self.root = parse(table.grammar, text, other)

    @property
    def has_errors(self) -> bool:
        return self.root is None or bool(self._errors) or self._ends_in_comment

    @cached_property
    def _ends_in_comment(self) -> bool:
        """Swift's grammar takes a `/*` that is never closed for an operator."""
        text = self._text
        tokens = self._lexer.scan(text) if text.count(b"/*") > text.count(b"*/") else ()
        return any(token.lastgroup == "comment" and token.end() == len(text) for token in tokens)

    def hides(self, keywords: Sequence[Keyword], nodes: Sequence[Node]) -> bool:
        """Whether a syntax error may have kept a keyword from becoming one of these nodes."""
        if not self.has_errors:
            return False
        understood = {at for node in nodes for at in range(*node.byte_range)}
        others, hidden = self.in_code([each for each in keywords if each.start() not in understood])
        # Recovery may have cut a statement short, as in `import a.{B, C`.
        error_starts = {error.start_point.row for error in self._errors}
        # After an unclosed string or comment, the grammar may take its text for code, or skip it.
        before = (error for error in self._errors if error.start_byte < keywords[-1].start())
        return (
            hidden
            or self._ends_in_comment
            or any(node.end_point.row in error_starts for node in nodes)
            or any(re.match(rb"/\*|\[=*\[|[\"']", error.text or b"") for error in before)
            or any(self.in_error(each) or _starts_line(each) for each in others)
        )

    def token(self, keyword: Keyword) -> Node | None:
        """The smallest node at the start of a keyword."""
        start = keyword.start()
        return self.root.descendant_for_byte_range(start, start + 1) if self.root else None

    def in_code(self, keywords: Sequence[Keyword]) -> InCode:
        found, hidden = [], False
        for keyword in keywords:
            token = self.token(keyword)
            if token is None or token.is_error:
                hidden = True
            elif not token.child_count and not (token.is_named and _TEXT_TYPES.search(token.type)):
                found.append(keyword)
            elif "comment" not in token.type:
                hidden = hidden or self._has_unclosed_string
        return InCode(found, hidden)

    def in_error(self, keyword: Keyword) -> bool:
        """Whether a syntax error touches the line of a keyword."""
        token = self.token(keyword)
        return token is None or token.start_point.row in self._error_rows

    @cached_property
    def _error_rows(self) -> set[int]:
        spans = {(error.start_point.row, error.end_point.row) for error in self._errors}
        return {row for first, last in spans for row in range(first, last + 1)}

    @cached_property
    def _errors(self) -> list[Node]:
        errors, pending = [], [self.root] if self.root else []
        while pending:
            node = pending.pop()
            if node.is_error or node.is_missing:
                errors.append(node)
            pending += (child for child in node.children if child.has_error)
        return errors

    @cached_property
    def _has_unclosed_string(self) -> bool:
        """Whether a quote has no partner, so that code may have been read as a string."""
        tokens = (token for error in self._errors for token in error.children or [error])
        return any(_OPENS_TEXT.match(token.type) for token in tokens)


def _starts_line(keyword: Keyword) -> bool:
    return not line_before(keyword.string, keyword.start()).strip()
