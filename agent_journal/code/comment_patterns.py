"""How comments and strings are written in the kinds of file that are read without a parser.

Pins of lines depend on these, so a language keeps its row here after it has gained a parser.
"""

from __future__ import annotations

from typing import NamedTuple

from agent_journal.code.syntax import lexer


class Syntax(NamedTuple):
    """Patterns. One that spans lines takes the rest of the text if it is never closed."""

    comments: str
    literals: str = "(?!)"  # text in which no comment begins


def _between(opener: str, closer: str) -> str:
    return lexer.between(opener.encode(), closer.encode()).decode()


def _syntax(comments: list[str], *literals: str) -> Syntax:
    return Syntax("|".join(comments), "|".join(literals) or "(?!)")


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
BY_FAMILY = {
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
BY_NAME = {name: syntax for names, syntax in _KINDS.items() for name in names.split()}

# A template has these comments, and those of the file that it makes: `nginx.conf.j2`.
_TEMPLATE_KINDS = {
    ".j2 .jinja .jinja2 .njk .twig": _JINJA,
    ".erb .ejs": _between("<%#", "%>"),
    ".jsp": _between("<%--", "--%>"),
    ".hbs .handlebars .mustache": f"{_between('{{!--', '--}}')}|{_between('{{!', '}}')}",
    ".tmpl .tpl .gotmpl .gohtml": r"\{\{-? ?/\*(?s:.*?)(?:\*/ ?-?\}\}|\Z)",
    ".liquid": _DJANGO,
}
TEMPLATES = {name: found for names, found in _TEMPLATE_KINDS.items() for name in names.split()}
