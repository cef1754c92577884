"""Lines of code, cut into runs of a few styles. Pygments knows the languages."""

from __future__ import annotations

import posixpath
from functools import lru_cache
from typing import TYPE_CHECKING

from pygments import __version__ as _pygments_version

if TYPE_CHECKING:
    from pygments.lexer import Lexer

STAMP = f"1.{_pygments_version}"  # changes whenever the runs may

# By the start of the name of Pygments' token; the first that fits counts.
_STYLES = (
    ("Comment.Preproc", "keyword"),
    ("Comment", "comment"),
    ("Literal.String.Doc", "comment"),
    ("Literal.String", "string"),
    ("Literal.Number", "value"),
    ("Keyword.Constant", "value"),
    ("Keyword.Type", "value"),
    ("Keyword", "keyword"),
    ("Operator.Word", "keyword"),
    ("Name.Constant", "value"),
    ("Name.Function", "name"),
    ("Name.Class", "name"),
    ("Name.Decorator", "name"),
    ("Name.Tag", "name"),
    ("Generic.Heading", "name"),
    ("Generic.Subheading", "name"),
)
_NAMED_FILES = ("CMakeLists.txt",)  # whose extension would mislead


def coloured(path: str, lines: list[str]) -> list[list[str]]:
    """For each line: a style and a text, then the next style and text. "" is no style."""
    name = posixpath.basename(path)
    extension = "" if name in _NAMED_FILES else posixpath.splitext(name)[1]
    lexer = _lexer(f"file{extension}" if extension else name)
    text = "\n".join(lines) + "\n"
    tokens = list(lexer.get_tokens_unprocessed(text)) if lexer else []
    # A few lexers drop or add text. The code matters more than its colours.
    if "".join([token[2] for token in tokens]) != text:
        return [["", line] for line in lines]
    done: list[list[str]] = []
    runs: list[str] = []
    for _, kind, value in tokens:
        style = _style(kind)
        for index, part in enumerate(value.split("\n") if "\n" in value else (value,)):
            if index:
                done.append(runs)
                runs = []
            if runs and (runs[-2] == style or part.isspace()):
                runs[-1] += part
            elif part:
                runs += (style, part)
    return done


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        # An excerpt of PHP starts after `<?php`.
        return get_lexer_for_filename(name, startinline=True)
    except ClassNotFound:
        return None


@lru_cache(maxsize=512)
def _style(kind: tuple[str, ...]) -> str:
    name = ".".join(kind)
    return next((style for start, style in _STYLES if name.startswith(start)), "")
