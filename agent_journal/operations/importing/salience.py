"""Whether a record rests on code that is gone, or only brushes past it."""

from __future__ import annotations

import posixpath
import re

from agent_journal.operations.importing.definitions import is_aside
from agent_journal.operations.importing.mentions import Mention, is_compound, is_file_name

_ANY_FOLDER = ("src", "lib", "pkg", "internal", "main", "app", "types")


def against_an_alarm(mention: Mention, path: str, symbol: str, words: set[str]) -> str | None:
    """Why nobody would mend the record for it. `words` are all that the record uses."""
    if mention.is_disowned:
        return "it is gone, and the record calls it old or removed"
    if mention.considered or mention.illustrates:
        return "it is gone, but only an option or an example names it"
    if mention.is_a_reference:
        return "it is gone, but only a list of references names it"
    if mention.is_central and not mention.is_one_of_many:
        return None
    if not _is_surely_meant(mention, path, words):
        return f"too common a name to be sure that it meant what {path} had"
    # A reader who is given a path will go there. A name in passing misleads nobody.
    is_given = mention.form in ("link", "url") or mention.is_decided or not mention.is_one_of_many
    is_a_way = is_given and not is_aside(path) and not symbol
    if mention.is_dwelt_on or is_a_way:
        return None
    return "it is gone, but the record names it only in passing"


def _is_surely_meant(mention: Mention, path: str, words: set[str]) -> bool:
    """`Service` or `server.py` may be anyone's, unless the record also speaks of its folder."""
    stem = posixpath.splitext(mention.name)[0] if is_file_name(mention.name) else mention.name
    if mention.form not in ("code", "prose") or not stem.isalpha() or is_compound(stem):
        return True
    folders = [name for name in path.lower().split("/")[:-1] if name not in _ANY_FOLDER]
    return not folders or words.issuperset(re.findall(r"[^\W_]+", folders[-1]))
