"""Valid code that the grammars reject or misread, most of it newer than they are."""

from __future__ import annotations

from agent_journal.code.syntax.respelling import NAME, Respelling

_STRING = rb"""(?:"[^"\n]*"|'[^'\n]*')"""
_PARENTHESES = rb"\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\)"
_MODULE = rb"import\(\s*%b\s*\)" % _STRING

PYTHON = (
    Respelling(rb"(lazy) +(?:import|from) +[\w.]"),
    Respelling(rb"\{\s*(\*\*)[\w.]+(?:%b)?\s+for\b" % _PARENTHESES),
    Respelling(rb"(\*\*)\w+ *=[^=]", after=rb"[\[,]"),  # a type parameter with a default
)

_IMPORTS = (
    Respelling(rb"import +(defer) +\*"),
    Respelling(rb"import +(source) +\w+ +from\b"),
    Respelling(rb"import(\.(?:defer|source))\("),
    Respelling(rb"from +%b +(assert *\{[^{}]*\})" % _STRING),
    Respelling(
        rb"export +(?:type +)?(?:\*[ \w]*|\{[^{}]*\} *)from +%b +(with *\{[^{}]*\})" % _STRING
    ),
)

JAVASCRIPT = (
    *_IMPORTS,
    Respelling(rb"(accessor) +[#\w\[]", after=rb"[;{}]|\)|\w+"),
    # Keywords as the names of JSX attributes.
    Respelling(rb"\s(class|for|in|default|if|case|switch)(?:[-:][\w-]+)?=[\"'{]", NAME),
)

TYPESCRIPT = (
    *_IMPORTS,
    Respelling(rb"(accessor) +[#\w\[]", after=rb"static|override|abstract"),
    Respelling(rb"abstract +(override) +\w"),
    Respelling(rb"(static) +(?:readonly +)?\[\w+:"),
    Respelling(rb"export +(type) +\*"),
    Respelling(rb"(export) +import +\w+ *= *require\("),
    Respelling(rb"(using) +\w+(?: *:| +of\b)", b"const", after=rb"(?!await).*"),
    Respelling(rb"(await +using) +\w+(?: *:| +of\b)", b"const"),
    # Variance.
    Respelling(rb"(in(?: +out)?) +\w+\s*(?:[,>=]|extends\b)", after=rb"[<,]"),
    Respelling(rb"(out) +\w+\s*(?:[,>=]|extends\b)", after=rb"[<,]"),
    # A module as part of a larger type.
    Respelling(rb"(%b\.)(?!then\b|catch\b)[\w.]+[\[<]" % _MODULE),
    Respelling(rb"(%b\.)\w" % _MODULE, after=rb"keyof|extends|implements|readonly"),
    Respelling(rb"<(typeof +%b)>\(\s*\)" % _MODULE, b"z"),
    # Without semicolons, these would continue the line above.
    Respelling(
        rb"\n[ \t]*([ \t])<\s*(?:const +)?\w+(?:\s+extends\b|\s*[,=]|>\()",
        b";",
        after=rb"(?!(?:return|new|async|default|extends|in|of|as|await|yield)$)(?:[\w$]+|[\])}]|[\"'`].+)",
    ),
    Respelling(
        rb">\n(?<!=>\n)(?:[ \t]*(?://[^\n]*|/?\*[^\n]*)?\n)*[ \t]*([ \t])"
        rb"<\s*(?:const +)?\w+(?:\s+extends\b|\s*[,=]|>\((?:\w+\??:|\):|\.\.\.|\n))",
        b";",
    ),
    # Keywords as the names of members.
    Respelling(rb"(abstract)(?:\??[:(]| =)", NAME, after=rb"(?!\.).*"),
    Respelling(rb"\n[ \t]*(in(?:stanceof|[_\d]\w*)?)\??:", NAME),
    Respelling(rb"(accessor)\?:", NAME),
    Respelling(rb"\[(symbol|object|string|number|boolean)\??: [^\]\n]*,", NAME),
    Respelling(rb", (symbol|object|string|number|boolean)\??: [^()\[\]{}\n]*\]", NAME),
    Respelling(rb"(asserts) +is\b", NAME, after=rb":"),
)

GO = (
    # `new` takes any expression.
    Respelling(
        rb"(new)\((?![A-Za-z_][\w.]*\)|[*\[]|(?:map|struct|chan|func|interface)\b|[\w.]+\[[^()]*\]\))",
        NAME,
    ),
    Respelling(rb"func \([^()]*\) \w+(\[(?:[^\[\]]|\[[^\[\]]*\])*\])\("),
)

RUST = (
    Respelling(rb"(safe) +(?:fn|static)\b"),
    Respelling(rb"(unsafe) +static\b"),
    Respelling(rb"(try)!", NAME),
    Respelling(rb"(str)!\[", NAME),
    Respelling(rb"(~const|\[const\]) +[A-Z]"),
    Respelling(rb"impl(?:<[^{;]*>)? +(const) +\w"),
    Respelling(rb"(for *<[^<>]*>) *(?:move *)?\|"),
    Respelling(rb"dyn +('\w+ *\+) *\w"),
    Respelling(rb"struct +\w+ *<[^;{(]*>\s*(where\b[^;{]*);"),
    Respelling(rb"type +\w+ *:[^;={<]*(=[^;]*);"),
    Respelling(
        rb"(#\[(?:cfg|allow|expect|may_dangle)\b[^\]]*\]) *(?:'?\w+ *[,>]|\.\.)", after=rb"[<,{]"
    ),
    Respelling(rb"::<(?:[^<>()\n]*, *)?(-)\d"),
    Respelling(rb"\n[ \t]*[A-Z][\w:]* \{[^{}]*(\.\.)\s*\} = ", after=rb"[;{}]"),
    Respelling(rb"\$\w+:(expr_2021)\b", b"expr"),
    # In a macro, these are tokens like any other.
    Respelling(rb"(~)(?!const\b)", b"^"),
    Respelling(rb"(\$)[\s{)\]]", b"^"),
)

JAVA = (
    Respelling(rb"import +(module) +\w"),
    Respelling(rb"(value) +(?:class|record) +[A-Z\w]+ *[{(<ei]"),
    Respelling(rb"case +(final) +\w"),
    Respelling(rb"case +[\w.]+ +_((?:\s*,\s*[\w.]+ +_)+)"),
    Respelling(rb"(@\w+) *\.\.\."),
    # A constructor may do something before it calls another.
    Respelling(rb"(super)\s*\(", NAME, after=rb"[;}]"),
    Respelling(rb"(this)\s*\(", NAME, after=rb"[;}]"),
    Respelling(rb"(\.)(?<=\w\.)[A-Z]\w*\((?:var|int|long|double|boolean|[A-Z]\w*) +\w+[,)]", b"_"),
)

CSHARP = (
    Respelling(rb"(async)(?: *[,;)]| +=[^>])", NAME),
    Respelling(rb"(await):", NAME, after=rb"[(,]"),
)

KOTLIN = (
    Respelling(rb"(\$\$+)\""),
    # A guard in `when`.
    Respelling(rb"(if +(?!\()[^\n{}]*?|if +%b) *->" % _PARENTHESES, after=rb"[\w?>)]+|\".*"),
    Respelling(rb"(context%b) *(?:suspend +)?[(\w]" % _PARENTHESES, after=rb"[:=(<]"),
    Respelling(rb"(suspend) *\{", NAME),
    Respelling(rb"@(all:)\w"),
    # A class's body on one line.
    Respelling(rb"\{ (?:[a-z]+ )*(?:va[lr]|fun|object|class) [^\n]*[^\s{;]( )\}\n", b";"),
    Respelling(rb"\{ (?:[a-z]+ )*(?:va[lr]|fun) [^\n{}]*[^\s{};]( )\}(?!\n)", b";"),
    Respelling(rb"\n[ \t]*(field(?: *:[^=\n]*)?) *=", after=rb"[>?]|[A-Z]\w*"),
    Respelling(rb"catch *\([^()]*(,)\s*\)"),
    Respelling(rb"\n[ \t]*([gs]et)\(\"", NAME),
    Respelling(rb"val +(\[)[\w, ]+\]", b"("),
    Respelling(rb"val +\[[\w, ]+(\])", b")"),
)

RUBY = (
    # A line may start with the operator that joins it to the one above.
    Respelling(rb"\n[ \t]*(&&|\|\|) ", after=rb"(?!\\$).*"),
    Respelling(
        rb"def +[\w.?!]+(?:%b)? *= *([a-z_][\w.]*[?!]?) +(?!if|unless|and|or|rescue|do)[\"':@\w]"
        % _PARENTHESES
    ),
)

PHP = (
    Respelling(rb"(\(void\)) *[\w$\\]"),
    Respelling(rb"(exit)\(\w+:(?!:)", NAME),
    Respelling(rb"(final) +(?:public|protected|private|readonly)\b", after=rb"[(,]"),
)

BASH = (
    Respelling(rb"<(>)"),
    Respelling(rb"(\r)", NAME),  # To the shell it is a letter, so a `#` after it starts no comment.
    # Substitution without a subshell.
    Respelling(rb"\$(\{[\s|])[^{}]*\}", b"( "),
    Respelling(rb"\$\{[\s|][^{}]*(\})", b")"),
    Respelling(rb";(&)\s*esac\b", b";"),
    Respelling(rb";;(&)\s*esac\b"),
    Respelling(rb" (!\([\w|.*?/-]*\)|[+@?*]\([\w.*?/-]*(?:\|[\w|.*?/-]*)?\)(?![ )]*\)))", NAME),
    # A here-document, on a line that goes on with another command.
    Respelling(
        rb"(<<(?<!<<<)-?[ \t]*[\"'\\]?(?P<tag>[A-Za-z_]\w*+)[\"']?)"
        rb"(?:[^\n;]*;|[^\n>]*>[^\n|]*\|(?!\|)|[^\n]*[^&\n]&(?=\n))[^\n]*"
        rb"\n((?s:.*?)(?<=\n)\t*(?P=tag))\n"
    ),
    Respelling(rb"> *[^\s<>|;&]+ +<(<<)"),
    Respelling(rb"\[ [^\]\n]*?(\\[<>]) ", b"!="),
    Respelling(rb"\"[^\"\n]*\$\{\w+:?[-+=]\$\{\w+\}(;)", b"_"),
    Respelling(rb"for +\w+( )do\b", b";"),
    Respelling(rb"\)( )(?:fi|done)(?:\n|;)", b";"),
)
