"""Values in XML and CSS, where all is text."""

from __future__ import annotations

import re

from agent_journal.code.source import SourceText
from agent_journal.code.symbols import LazySymbol, Outline
from agent_journal.code.values.tokens import NotLiteral

MARKUP = ("xml", "css")

_PROPERTY = re.compile(r"\$\{([^{}]+)\}|\$\(([\w.-]+)\)")  # Maven's and MSBuild's
_MAX_STEPS = 8


def markup_text(language: str, symbol: LazySymbol, outline: Outline, source: SourceText) -> str:
    """What all definitions of a name agree on. Raises NotLiteral."""
    for _ in range(_MAX_STEPS):
        text = _written(language, symbol, source)
        # A POM mostly keeps a dependency's version in a property.
        reference = _PROPERTY.fullmatch(text)
        if reference is None:
            if _PROPERTY.search(text) or (language == "css" and "var(" in text.lower()):
                break
            return text
        names = outline.resolve(reference[1] or reference[2])
        if len(names) != 1 or (referred := outline.lazy(names[0])) is None:
            break
        symbol = referred
    raise NotLiteral


def _written(language: str, symbol: LazySymbol, source: SourceText) -> str:
    texts = set()
    for each in symbol.written:
        if each.expression is None:
            raise NotLiteral
        raw = source.text[slice(*each.expression)]
        if language == "xml":
            from agent_journal.code.languages.xml import value_of

            is_attribute = source.text[: each.expression[0]].rstrip().endswith(b"=")
            texts.add(value_of(raw[1:-1] if is_attribute else raw))
        else:
            words = " ".join(re.sub(rb"(?s)/\*.*?\*/", b" ", raw).decode().split())
            texts.add(words[1:-1] if re.fullmatch(r"""'[^']*'|"[^"]*\"""", words) else words)
    if len(texts) != 1:
        raise NotLiteral
    return texts.pop()
