"""Ruby: `require`, `require_relative`, `load` and `autoload`.

A `module` that starts with `./` is relative to the file. Any other is looked for on the load path.
"""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.scanning import Collector, Scanner, keyword, line_before

_SCANNER = Scanner(
    b"#\"'`/%<?$=_",
    rb"""#[^\n]*+|"(?:[^"\\#\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'""",
    unsure=rb"[\"'`/%?$]|<<|=begin|__END__",
)
_KEYWORDS = re.compile(
    b"|".join(
        keyword(word, rb"""(?=[ \t("'])""")
        for word in b"require require_relative require_dependency load autoload".split()
    )
)
_STRING = rb""""[^"\n]*+"|'[^'\n]*+'|%[qQ]?(?:\([^()\n]*+\)|\{[^{}\n]*+\}|\[[^\[\]\n]*+\])"""
_OWN_FOLDER = rb"__dir__|File\.dirname\(\s*__FILE__\s*\)"
_OPENING = rb"[ \t]*+(?:\\\n\s*+)?(?:\((?:\s++|#[^\n]*+)*+)?"
_CONSTANT = re.compile(rb"""%b(?::\w++|%b)\s*+,\s*+""" % (_OPENING, _STRING))
_ARGUMENT = re.compile(
    rb"%(opening)b(?:(?P<plain>%(string)b)"
    rb"|File\.expand_path\(\s*(?P<expanded>%(string)b)\s*,\s*(?:%(folder)b|(?P<file>__FILE__))\s*\)"
    rb"|File\.join\(\s*(?:%(folder)b)(?P<joined>(?:\s*,\s*(?:%(string)b))++)\s*\)"
    rb"|(?:%(folder)b)\s*\+\s*(?P<added>%(string)b))(?![ \t]*+[+%%])"
    % {b"opening": _OPENING, b"string": _STRING, b"folder": _OWN_FOLDER}
)
_UNCLOSED = re.compile(rb"""%b(?!%b)["']""" % (_OPENING, _STRING))


def read(text: bytes, language: str) -> FileImports:
    keywords, hidden = _SCANNER.in_code(text, [*_KEYWORDS.finditer(text)], language)
    found = Collector(text, "ruby", hidden)
    for match in keywords:
        function, before = match[0].decode(), line_before(text, match.start())
        # `YAML.load "x"` is another method, but any module has `autoload`.
        if before.endswith((b".", b":", b"@")) and not (
            before.endswith((b"Kernel.", b"Kernel::")) or function == "autoload"
        ):
            continue
        constant = _CONSTANT.match(text, match.end()) if function == "autoload" else None
        start = (constant or match).end()
        if not (argument := _ARGUMENT.match(text, start)):
            found.unreadable |= _UNCLOSED.match(text, start) is not None
        elif (function == "autoload") == bool(constant) and (module := _module(function, argument)):
            relative = function == "require_relative"
            shown = module.removeprefix("./") if relative else module
            found.add(match.start(), f'{function} "{shown}"', module)
    return found.result()


def _module(function: str, argument: re.Match[bytes]) -> str | None:
    """The path that an argument spells; None if code fills in a part of it."""
    literals = argument["plain"] or argument["expanded"] or argument["joined"] or argument["added"]
    path = "/".join(
        re.sub(rb"^%[qQ]?", b"", literal)[1:-1].decode()
        for literal in re.findall(_STRING, literals)
    )
    path, from_own_folder = re.subn(rf"^#\{{(?:{_OWN_FOLDER.decode()})\}}/", "", path)
    if "#{" in path or not path:
        return None
    if argument["file"]:
        path = path.removeprefix("../")
    if from_own_folder or not argument["plain"] or function == "require_relative":
        return "./" + path.removeprefix("./").lstrip("/")
    return path
