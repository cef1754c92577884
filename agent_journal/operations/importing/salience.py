"""Whether a record rests on code that is gone, or only brushes past it."""

from __future__ import annotations

import posixpath
import re

from agent_journal.operations.importing.definitions import is_aside
from agent_journal.operations.importing.mentions import Mention, is_compound, is_file_name
from agent_journal.operations.importing.resolving import Unclear

_ANY_FOLDER = ("src", "lib", "pkg", "internal", "main", "app", "types")
_OLD = r"legacy|old|archive[ds]?|historic(?:al)?"
_FILED_AWAY = re.compile(
    rf"(?:^|/)(?:(?:\d\d?[-_]|_)?(?:{_OLD})(?:[-_](?:adr|decision|design|kep|proposal|rfc)s?)?/"
    rf"(?:[^/]+/)?[^/]+|(?:adrs?|decisions?)[-_.](?:{_OLD})\.\w+)$",
    re.IGNORECASE,
)


def is_filed_away(record: str) -> bool:
    """Its folder or its file is called old, so nobody keeps it current."""
    return _FILED_AWAY.search(record) is not None


def against_an_alarm(mention: Mention, path: str, is_new: bool, words: set[str]) -> str | None:
    """Why nobody would mend the record. `is_new` code came with it; `words` are all it uses."""
    if mention.is_disowned:
        return "it is gone, and the record calls it old or removed"
    if mention.considered or mention.illustrates:
        return "it is gone, but only an option or an example names it"
    if mention.is_a_reference:
        return "it is gone, but only a list of references names it"
    if mention.is_stated:
        return None
    is_linked = mention.form in ("link", "url")
    if not is_linked and not _is_surely_meant(mention, path, words):
        raise Unclear(f"too common a name to be sure that it meant what {path} had")
    if not is_new:
        return "it is gone, but it was older than the record, which does not rest on it"
    if is_aside(path) or not (is_linked or mention.is_dwelt_on or mention.is_decided):
        return "it is gone, but the record names it only in passing"
    return None


def _is_surely_meant(mention: Mention, path: str, words: set[str]) -> bool:
    """`Service` or `server.py` may be anyone's, unless the record also speaks of its folder."""
    stem = posixpath.splitext(mention.name)[0] if is_file_name(mention.name) else mention.name
    if not stem.isalpha() or is_compound(stem):
        return True
    folders = [name for name in path.lower().split("/")[:-1] if name not in _ANY_FOLDER]
    return not folders or words.issuperset(re.findall(r"[^\W_]+", folders[-1]))
