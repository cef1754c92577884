"""Test code inside other files, such as Rust's `#[cfg(test)] mod tests { … }`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.code import formats
from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.lexer import Lexer

# In these, a comma parts type parameters. Any other item, such as a field, ends at one.
_DECLARES = re.compile(rb"\b(?:fn|impl|struct|enum|trait|type|static|const|let)\b")


def blanked(path: str, content: bytes) -> bytes:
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
