"""A file's text without its comments or its inline tests, for rules and for pins of lines.

A language's parser finds the comments, and loads when a file first needs it. Other kinds of file
have a row of patterns at the end of this module.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from agent_journal.code import formats
from agent_journal.code.fingerprint import FIRST, NEWEST
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax import lexer
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.table import LanguageTable
from agent_journal.code.syntax.tree import Node, has_syntax_error, parse
from agent_journal.model.lazy_pattern import lazy_pattern


class _Comments(NamedTuple):
    ranges: list[ByteRange]  # in order, and apart from each other
    unsure: bool = False  # the text is malformed, so it may hold more


_HEAD_SIZE = 8000  # as much as git looks at
_CHARACTERS_PER_STRAY_NUL = 100
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")


class CodeText(NamedTuple):
    text: str  # as `decoded` gives it, with a space for each character of a comment
    unsure: bool  # the file is malformed, so some of what is left may be a comment
    comments: list[ByteRange]  # where they were


def decoded(content: bytes) -> str | None:
    """A file's text with LF line ends, and one after its last line; None for a binary file."""
    head = SourceText(content[:_HEAD_SIZE]).text
    nuls = head.count(b"\0")
    # A stray NUL in a string must not hide a source file from the rules.
    if nuls and (nuls * _CHARACTERS_PER_STRAY_NUL > len(head) or _CONTROL.search(head)):
        return None
    source = SourceText(content)
    return None if source.binary else source.text.decode()


def without_comments(path: str, content: bytes, *, for_pins: bool = False) -> CodeText:
    """A file's text with comments and docstrings blanked. An unknown kind of file has none.

    Pins of lines must not change when a language gains a parser, so `for_pins` does without that.
    """
    source = formats.source_text(path, content)
    comments = _Comments([], unsure=True) if source.binary else _find(path, source.text, for_pins)
    pieces, position = [], 0
    for start, end in comments.ranges:
        lines = source.text[start:end].decode().split("\n")
        pieces += [source.text[position:start].decode(), "\n".join(" " * len(x) for x in lines)]
        position = end
    text = "".join([*pieces, source.text[position:].decode()])
    return CodeText(text, comments.unsure, comments.ranges)


def _find(path: str, text: bytes, for_pins: bool = False) -> _Comments:
    family = formats.family(path)
    has_parser = formats.in_force(path, text, FIRST if for_pins else NEWEST) is not None
    language = formats.language(path, text) if has_parser else None
    if language and language.parser_finds_comments:
        return _by_parser(language.table, text)
    if family == "yaml":
        from agent_journal.code.data import yaml

        return _by_parser(yaml.TABLE, text)
    return _in_markdown(text) if family == "markdown" else _by_patterns(path, text)


# Test code inside other files, such as Rust's `#[cfg(test)] mod tests { … }`.

# In these, a comma parts type parameters. Any other item, such as a field, ends at one.
_DECLARES = lazy_pattern(rb"\b(?:fn|impl|struct|enum|trait|type|static|const|let)\b")


def without_tests(path: str, content: bytes) -> bytes:
    """A file with spaces for its test code, so that the other lines stay where they are."""
    language = formats.language(path)
    if not (language and language.inline_tests):
        return content
    text = formats.source_text(path, content).text
    if not re.search(language.inline_tests, text):
        return content
    from agent_journal.code.syntax import repair

    return repair.blanked(text, _marked_items(text, language.inline_tests, language.table.lexer))


def _marked_items(text: bytes, mark: bytes, lexer: Lexer) -> Iterator[ByteRange]:
    """From each mark to the end of what follows it. An item that never ends is left as code."""
    signs = rb"%b|%b|(?P<mark>%b)|(?P<open>[({\[])|(?P<close>[)}\]])|[;,]"
    start, depth = None, 0
    for token in re.finditer(signs % (lexer.comments, lexer.strings, mark), text):
        if start is None:
            start, depth = token.start() if token["mark"] else None, 0
            continue
        depth += bool(token["open"]) - bool(token["close"])
        is_last = token[0] in (b"}", b";") or (
            token[0] == b"," and not depth and not _DECLARES.search(text, start, token.start())
        )
        # `#![…]` marks all that is left of its module.
        if depth < 0 or (is_last and not depth and not text.startswith(b"#!", start)):
            yield start, token.start() if depth else token.end()
            start = None
    if start is not None and not depth and text.startswith(b"#!", start):
        yield start, len(text)


# Comments and docstrings that a parser finds.


_Tokens = Iterator[re.Match[bytes]]
_SHEBANGS = ("hash_bang_line", "shebang", "shebang_line")


def _by_parser(table: LanguageTable, text: bytes) -> _Comments:
    if not table.parsable(text):
        return _Comments([], unsure=True)
    seen = prepared = table.prepare(text)
    root = parse(table.grammar, prepared)
    if has_syntax_error(root) and (seen := table.grammar_workaround(prepared, root)) != prepared:
        root = parse(table.grammar, prepared, seen)
    nodes = list(_comment_nodes(root, table))
    unsure = has_syntax_error(root) or _stops_early(root, seen)
    ranges = (
        _confirmed(nodes, table.lexer.scan(text), text) if unsure else [n.byte_range for n in nodes]
    )
    if seen != text:  # a workaround may have blanked some comments already
        hidden = _comment_ranges(table.lexer.scan(text))
        ranges += ((start, end) for start, end in hidden if seen[start:end].isspace())
    if table.skipped_branches:
        in_branch = replace(table.lexer, directives=Lexer.directives)
        for start, end in table.skipped_branches(text)[1]:
            ranges += _comment_ranges(in_branch.scan(text, start, end))
    return _Comments(_apart(ranges), unsure)


def _stops_early(root: Node, text: bytes) -> bool:
    """Kotlin's grammar can skip the rest of a script without reporting an error."""
    end = max((child.end_byte for child in root.children), default=0)
    return bool(text[end:].strip(b" \t\r\n\f;"))


def _comment_nodes(root: Node, table: LanguageTable) -> Iterator[Node]:
    pending = [root]
    while pending:
        parent = pending.pop()
        for node in parent.named_children:
            if (
                node.type.endswith("comment")
                or node.type in _SHEBANGS
                or (table.is_docstring(node) and not (parent.is_error or node.has_error))
            ):
                yield node
            else:
                pending.append(node)


def _confirmed(nodes: list[Node], tokens: _Tokens, text: bytes) -> list[ByteRange]:
    """A parser that recovers from an error can take code for a comment, so the lexer must agree."""
    comment_starts, docstring_ends = set(), set()
    doubtful_until = 0
    for token in tokens:
        if token.start() < doubtful_until:
            continue
        if token.lastgroup == "comment":
            comment_starts.add(token.start())
        elif token.lastgroup == "string":
            # After an unclosed string, one seems to end where the next one's text begins.
            if text[token.end() : token.end() + 1].isspace():
                docstring_ends.add(token.end())
        elif token[0] in b"\"'`":
            doubtful_until = text.index(b"\n", token.start())
    return [
        node.byte_range
        for node in nodes
        if node.start_byte in comment_starts
        or node.end_byte in docstring_ends
        or node.type in _SHEBANGS
    ]


def _comment_ranges(tokens: _Tokens) -> Iterator[ByteRange]:
    return (token.span() for token in tokens if token.lastgroup == "comment")


def _apart(ranges: list[ByteRange]) -> list[ByteRange]:
    """The ranges in order, without those that begin inside another."""
    result: list[ByteRange] = []
    for start, end in sorted(ranges):
        if not result or start >= result[-1][1]:
            result.append((start, end))
    return result


# Comments that are found by the patterns for a kind of file.


# Endings that say nothing of the syntax, as in `.env.example` and `config.h.in`.
_COPIES = (".in", ".example", ".sample", ".dist", ".template", ".default", ".local")


def _by_patterns(path: str, text: bytes) -> _Comments:
    """A page's scripts and styles are read as if they were files."""
    syntax = _syntax_of(path, text)
    if syntax is None:
        return _Comments([])
    ranges: list[ByteRange] = []
    unsure = False
    pattern = f"(?P<comment>{syntax.comments})|{syntax.literals}"
    for token in re.finditer(pattern.encode(), text, re.MULTILINE):
        if token.end() == len(text):  # only what is never closed takes in the last line break
            unsure = True
        elif token["comment"]:
            ranges.append(token.span())
        elif token.lastgroup == "embedded":
            inner = _find(_embedded_name(token), token["embedded"] + b"\n")
            offset = token.start("embedded")
            ranges += ((offset + start, offset + end) for start, end in inner.ranges)
            unsure |= inner.unsure
    return _Comments(ranges, unsure)


def _syntax_of(path: str, text: bytes) -> _Syntax | None:
    from agent_journal.code.manifests import is_manifest

    name = path.rpartition("/")[2].lower()
    if name.endswith((".txt", ".in", ".pip")) and is_manifest(path):
        return _BY_NAME["requirements.txt"]
    stem, dot, ending = name.rpartition(".")
    if template := _TEMPLATES.get(dot + ending):
        inner = _by_name(stem) or _Syntax("(?!)")
        return _Syntax(f"{template}|{inner.comments}", inner.literals)
    if found := _by_name(name) or (_by_name(stem) if name.endswith(_COPIES) else None):
        return found
    interpreter = re.match(formats.SHEBANG, text[:200])
    return _BY_NAME.get(f"#!{interpreter[1].decode()}") if interpreter else None


def _by_name(name: str) -> _Syntax | None:
    """By the whole name, by its ending, or by its start, as in `Dockerfile.dev`."""
    ending, start = name[name.rfind(".") :], name[: name.find(".", 1)] + ".*"
    return (
        _BY_NAME.get(name)
        or _BY_FAMILY.get(formats.family(name) or "")
        or _BY_NAME.get(ending if "." in name else "")
        or _BY_NAME.get(start if "." in name[1:] else f"{name}.*")
    )


def _embedded_name(element: re.Match[bytes]) -> str:
    """The name of a file that holds what a `<script>` or `<style>` element holds."""
    attributes = element["attributes"].decode().lower()
    if language := re.search(r"""\blang=["']?(tsx?|jsx?|s[ac]ss|less)\b""", attributes):
        return f".{language[1]}"
    if element["tag"].lower() == b"style":
        return ".css"
    is_script = not re.search(
        r"""\btype=(?!["']?(?:module|\w+/(?:javascript|babel)))""", attributes
    )
    return ".js" if is_script else ".txt"


# The HTML comments of a Markdown text. In a code block or span they are text.


_MARKDOWN_TOKEN = (
    # At the start of a line, a comment may run over several paragraphs.
    rb"(?m:^ {0,3})(?P<block>" + lexer.XML_COMMENT + rb")"
    rb"|(?P<inline><!--(?:(?!-->|<!--|\n\n)(?s:.))*+-->)"
    rb"|\\[<`\\]|(?P<ticks>`++)(?:(?:[^`\n]|\n(?!\n)|(?!(?P=ticks)(?!`))`++)*+(?P=ticks))?"
)


def _in_markdown(text: bytes) -> _Comments:
    if b"<!--" not in text:
        return _Comments([])
    from markdown_it import MarkdownIt

    lines = text.split(b"\n")
    parser = MarkdownIt("commonmark").disable("inline")
    for token in parser.parse(text.decode().replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            first, stop = token.map
            lines[first:stop] = [b" " * len(line) for line in lines[first:stop]]
    tokens = re.finditer(_MARKDOWN_TOKEN, b"\n".join(lines))
    ranges = [found.span(kind) for found in tokens for kind in ("block", "inline") if found[kind]]
    if ranges and ranges[-1][1] == len(text):
        return _Comments(ranges[:-1], unsure=True)
    return _Comments(ranges)


# The patterns for each kind of file. Pins of lines depend on them, so a row never changes, and it
# stays after its language has gained a parser.


class _Syntax(NamedTuple):
    """Patterns. One that spans lines takes the rest of the text if it is never closed."""

    comments: str
    literals: str = "(?!)"  # text in which no comment begins


def _between(opener: str, closer: str) -> str:
    return lexer.between(opener.encode(), closer.encode()).decode()


def _syntax(comments: list[str], *literals: str) -> _Syntax:
    return _Syntax("|".join(comments), "|".join(literals) or "(?!)")


_DOUBLE = r'"(?:[^"\\\n]|\\.|\\\n(?!\Z))*+"?'
_SINGLE = r"(?<!\w)'(?:[^'\\\n]|\\.)*+'?"  # the apostrophe in `don't` opens nothing
_RAW_SINGLE = r"(?<!\w)'[^'\n]*+'?"
_LONG_DOUBLE = r'"(?:[^"\\]|\\(?s:.))*+"?'
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_TRIPLE = "|".join([_between('"""', '"""'), _between("'''", "'''")])
_QUOTED = f"{_DOUBLE}|{_SINGLE}"
_URL = r"(?<![\w+])[a-z][a-z+]*+://[^\s\"'()]*+"
_HEREDOC = r"""<<[-~]?["']?(?P<word>[A-Za-z_]\w*+)(?s:.*?)(?:^[ \t]*+(?P=word)$|\Z)"""
_LONG_A, _LONG_B = (lexer.long_brackets(group).decode() for group in (b"a", b"b"))

_HASH = lexer.HASH_COMMENTS.decode()
_HASH_WORD = r"(?<!\S)#.*"  # as in a shell: not in `a#b`
_HASH_LINE = r"^[ \t]*+#.*"
_HASH_ALONE = rf"{_HASH_LINE}|(?<!\S)#(?!\S).*"  # where values are unquoted: not `color: #fff`
_SLASHES, _SLASH_STAR = lexer.LINE_COMMENT.decode(), lexer.BLOCK_COMMENT.decode()
_HASKELL, _ML = lexer.nesting(b"{-", b"-}").decode(), lexer.nesting(b"(*", b"*)").decode()
_XML = lexer.XML_COMMENT.decode()
_JINJA = r"\{#(?:(?!\{#|#\})(?s:.))*+#\}"
_DJANGO = r"\{% *+comment\b(?s:.*?)(?:\{% *+endcomment *+%\}|\Z)"
_TAG = r"""<[a-zA-Z](?:[^<>"']|"[^"]*+"|'[^']*+')*+>"""
_SCRIPT_OR_STYLE = (
    r"(?i:<(?P<tag>script|style)\b(?P<attributes>[^<>]*+)(?<!/)>"
    r"(?P<embedded>(?s:.*?))(?:</(?P=tag)|\Z))"
)

_C = _syntax(
    [lexer.C_COMMENTS.decode()],
    r'R"(?P<fence>[^\s()]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)',
    r"^[ \t]*+#[ \t]*+(?:include|import)[ \t]*+<[^>\n]*+",
    _CHARACTER,
    _QUOTED,
)
_C_LIKE = _syntax([_SLASHES, _SLASH_STAR], _TRIPLE, _QUOTED)
_JSON = _syntax([_SLASHES, _SLASH_STAR], _QUOTED)
_TOML = _syntax(
    [_HASH],
    r'"""(?:[^"\\]|\\(?s:.)|"(?!""))*+"*',
    _between("'''", "'''") + "'*",
    _DOUBLE,
    _RAW_SINGLE,
)
_SHELL = _syntax([_HASH_WORD], r"\\.", _DOUBLE, _RAW_SINGLE)
_SCRIPT = _syntax([_HASH_WORD], _HEREDOC, _SHELL.literals)
_PYTHON_LIKE = _syntax([_HASH], _TRIPLE, _QUOTED)
_HTML = _syntax([_XML, _JINJA, _DJANGO], _SCRIPT_OR_STYLE, _TAG)

# C, JSON and TOML are always read this way; the others only inside a template.
_BY_FAMILY = {
    "c": _C,
    "json": _JSON,
    "toml": _TOML,
    "yaml": _SHELL,
    "bash": _SCRIPT,
    "python": _PYTHON_LIKE,
}

# Whole names, endings from the last dot on, starts before `.*`, and interpreters after `#!`.
_KINDS = {
    "dockerfile.* containerfile.* .dockerfile makefile.* gnumakefile .mk .mak .make .am justfile"
    " procfile caddyfile codeowners .env.* .env .envrc .tcl .awk #!awk #!make": _SHELL,
    ".zsh .ksh .csh .fish .bats .bashrc .zshrc .profile .bash_profile .pl .pm"
    " #!zsh #!ksh #!csh #!fish #!bats #!perl": _SCRIPT,
    "requirements.txt constraints.txt": _syntax([_HASH_WORD]),
    ".gitignore .dockerignore .npmignore .prettierignore .eslintignore .helmignore": _syntax(
        [r"^#.*"]
    ),
    ".gitattributes .htaccess .feature manifest.in .tool-versions": _syntax([_HASH_LINE]),
    ".properties": _syntax([r"^[ \t]*+[#!].*"], r"\\\n(?!\Z)[ \t]*+[#!]?|\\."),
    ".cfg .ini .cnf .editorconfig .npmrc .gitconfig .gitmodules .flake8 .coveragerc .pylintrc"
    " .service .timer .desktop": _syntax([_HASH_ALONE, r"^[ \t]*+;.*"], _DOUBLE),
    ".conf": _syntax([_HASH_ALONE, r"^[ \t]*+(?:;|//).*"], _QUOTED),
    "build.bazel workspace .bazel .bzl .star .bazelrc tiltfile .pyx .pxd .r .jl .nim .gd .graphql"
    " .gql .rego": _PYTHON_LIKE,
    "gemfile podfile vagrantfile brewfile fastfile .gemfile .podspec .ru .ex .exs .cr": _syntax(
        [_HASH_WORD], _TRIPLE, _QUOTED
    ),
    "uv.lock poetry.lock cargo.lock": _TOML,
    "cmakelists.txt .cmake": _syntax(["#" + _LONG_A, _HASH_WORD], _LONG_B, _LONG_DOUBLE),
    ".ps1 .psm1 .psd1": _syntax(
        [_between("<#", "#>"), _HASH_WORD],
        *(_between(f"@{quote}\n", f"\n{quote}@") for quote in "\"'"),
        r'"(?:[^"`\n]|`.)*+"?',
        _RAW_SINGLE,
    ),
    ".bat .cmd": _syntax([r"^[ \t]*+(?:@?(?i:rem)(?!\S)|::).*"]),
    ".sql .psql .pgsql .ddl .cql": _syntax(
        [r"--.*", _SLASH_STAR], _between("'", "'"), r'"[^"\n]*+"?', r"`[^`\n]*+`?"
    ),
    ".lua .rockspec #!lua": _syntax([lexer.LUA_COMMENTS.decode(), r"\A#!.*"], _LONG_B, _QUOTED),
    ".hs .elm .purs": _syntax(
        [rf"(?!\{{-#){_HASKELL}", r"--++(?![>|]).*"], _CHARACTER, _TRIPLE, _DOUBLE
    ),
    ".clj .cljs .cljc .edn .el .lisp .scm .rkt": _syntax([r";.*"], r"\\.", _LONG_DOUBLE),
    ".erl .hrl": _syntax([r"%.*"], r"\$.", _LONG_DOUBLE, _SINGLE),
    ".tex .sty": _syntax([r"%.*"], r"\\.", _URL),
    ".vb .vbs": _syntax([r"'.*"], r'"[^"\n]*+"?'),
    ".fs .fsx .fsi": _syntax([_SLASHES, rf"(?!\(\*\)){_ML}"], _CHARACTER, _TRIPLE, _LONG_DOUBLE),
    ".ml .mli": _syntax([_ML], _CHARACTER, _LONG_DOUBLE),
    ".tf .tfvars .hcl .nomad .tofu": _syntax(
        [_HASH, _SLASHES, _SLASH_STAR],
        _HEREDOC,
        r'"(?:\$\{(?:[^{}"\n]|"[^"\n]*+")*+\}|[^"\\\n]|\\.)*+"?',
    ),
    ".jsonnet .libsonnet": _syntax([_HASH, _SLASHES, _SLASH_STAR], _between("|||", "|||"), _QUOTED),
    ".nix": _syntax([_HASH_WORD, _SLASH_STAR], _between("''", "''"), _LONG_DOUBLE),
    ".m .mm .cu .cuh .ino .inl .glsl .hlsl .metal": _C,
    ".proto .thrift .gradle .groovy jenkinsfile.* .sol .prisma .cue .bicep": _C_LIKE,
    ".swift .scala .sbt .dart": _syntax(
        [lexer.NESTING_COMMENTS.decode()], _TRIPLE, _CHARACTER, _QUOTED
    ),
    ".zig": _syntax([_SLASHES], r"\\\\.*", _QUOTED),
    "go.mod go.work": _syntax([_SLASHES], _DOUBLE),
    ".json5 .babelrc .eslintrc .code-workspace": _JSON,
    ".css": _syntax([_SLASH_STAR], _URL, _QUOTED),
    ".scss .sass .less .styl": _syntax([_SLASHES, _SLASH_STAR], _URL, r"url\(//", _QUOTED),
    ".html .htm .xhtml .vue .svelte .astro": _HTML,
    ".xml .svg .xsd .xsl .xslt .plist .xaml .resx .config .props .targets .csproj .fsproj .vbproj"
    " .nuspec .pom": _syntax([_XML], _between("<![CDATA[", "]]>")),
    ".cshtml .razor": _syntax([_XML, _between("@*", "*@")], _TAG),
    ".mdx": _syntax([_between("{/*", "*/}")], _between("```", "```"), r"`[^`\n]*+`?"),
}
_BY_NAME = {name: syntax for names, syntax in _KINDS.items() for name in names.split()}

# A template has these comments, and those of the file that it makes: `nginx.conf.j2`.
_TEMPLATE_KINDS = {
    ".j2 .jinja .jinja2 .njk .twig": _JINJA,
    ".erb .ejs": _between("<%#", "%>"),
    ".jsp": _between("<%--", "--%>"),
    ".hbs .handlebars .mustache": f"{_between('{{!--', '--}}')}|{_between('{{!', '}}')}",
    ".tmpl .tpl .gotmpl .gohtml": r"\{\{-? ?/\*(?s:.*?)(?:\*/ ?-?\}\}|\Z)",
    ".liquid": _DJANGO,
}
_TEMPLATES = {name: found for names, found in _TEMPLATE_KINDS.items() for name in names.split()}
