"""Find a name as whole words, in a file whose syntax is unknown."""

from __future__ import annotations

import re

from agent_journal.code.source import SourceText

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
