"""The names, numbers and quoted words of a text, for telling how alike two texts are.

Words have no letter case and no underscores, so `new_queue` and `NewQueue` are one word.
"""

from __future__ import annotations

import re
import string
from functools import cache
from typing import TYPE_CHECKING

from agent_journal.code import formats
from agent_journal.code.source import SourceText

if TYPE_CHECKING:
    from agent_journal.code.syntax.lexer import Lexer


_KEPT = (string.ascii_letters + string.digits).encode() + bytes(range(128, 256))
_FOLDED = bytes(byte if byte in _KEPT else 32 for byte in range(256)).lower()

# These come and go when a method becomes a function, and all code has them.
KEYWORDS = frozenset(
    b"abstract and as async await class cls const crate def default do else end export extends"
    b" final fn for fun func function if impl implements import in interface is let mut new not or"
    b" override private protected pub public readonly return self static struct then this throws"
    b" val var void".split()
)


def all_words(text: bytes) -> list[bytes]:
    """In order, with keywords and the words of comments. It is many times faster than `words`."""
    return text.translate(_FOLDED, b"_").split()


def words(path: str, text: bytes) -> list[bytes]:
    """In order, without keywords or comments. `text` is a file, or a definition from one."""
    if language := formats.language(path):
        text = b" ".join(
            filter(None, _comments(language.table.lexer, language.docstrings).split(text))
        )
    return [word for word in all_words(text) if word not in KEYWORDS]


@cache
def _comments(lexer: Lexer, docstrings: bytes) -> re.Pattern[bytes]:
    """Splitting by it drops the comments, and keeps the strings, which may look like comments."""
    return re.compile(b"%b|%b|(%b)" % (lexer.comments, docstrings, lexer.strings))


# Finding a name as whole words, in a file whose syntax is unknown.

_QUALIFIER = re.compile(r"::|[.#]")


def find(source: bytes, name: str) -> int | None:
    """The line where `name` first stands. `Outer.inner` is there if each of its parts is."""
    text = SourceText(source).text.decode()
    at = _whole(text, name)
    if at is None:
        places = [_whole(text, part) for part in _QUALIFIER.split(name) if part]
        at = places[-1] if places and None not in places else None
    return None if at is None else text.count("\n", 0, at) + 1


def _whole(text: str, words: str) -> int | None:
    # The literal comes first, so that the search can skip ahead; the look-behind checks its edge.
    # A hyphen joins two words into one, as it is in Make, CSS, HCL and Lisp.
    whole = f".{{{len(words)}}}"
    before = rf"(?<!\w{whole})(?<!\w-{whole})" if re.match(r"\w", words) else ""
    after = r"(?!-{0,2}\w)" if re.match(r"\w", words[-1:]) else ""
    found = re.search(re.escape(words) + before + after, text, re.DOTALL)
    return found.start() if found else None
