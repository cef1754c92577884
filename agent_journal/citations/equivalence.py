"""Changed code that is sure to behave as it did, logs aside."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from agent_journal.citations import covered, narrowing
from agent_journal.citations.parsed_files import FileReader, Focus, ParsedFile
from agent_journal.code.fingerprint import short_hash
from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Json, Pin

# The stems by which an entry speaks of logging.
_LOGGING = re.compile(
    r"log(?:g\w*|fil)?|warn\w*|debug\w*|trac|print\w*|consol|std(?:out|err)"
    r"|messag|output|verbos\w*|audit\w*|redact\w*"
)


class _Core(NamedTuple):
    """A pin's `core`. Its first hash is the proof, and the others say what differs."""

    code: str
    local_names: str
    log_calls: str
    entry: str  # of the entry's words, by which the log calls were judged

    @classmethod
    def parse(cls, text: str) -> _Core | None:
        return cls(*parts) if len(parts := text.split(".")) == len(cls._fields) else None


def core_of(file: ParsedFile, focus: Focus, entry: Json) -> str:
    """Empty where nothing can be proved."""
    fields = (f.name for f in KINDS[entry["kind"]].fields if not f.choices)
    words, said, with_logs = _wording(tuple(str(entry.get(f) or "") for f in fields))
    with_logs = with_logs or _wording((focus.symbol,))[2]

    def work() -> str:
        if (core := file.core(focus, with_logs=with_logs)) is None:
            return ""
        # What the entry speaks of counts as code.
        spoken = (sorted(words & narrowing.content_stems([c.text])) for c in core.log_calls)
        code = short_hash([core.code, *filter(None, spoken)], 12)
        names, logs = core.local_names, [call.tokens for call in core.log_calls]
        return ".".join(_Core(code, short_hash(names, 3), short_hash(logs, 3), said[:3]))

    return file.recall(f"core {focus[:]!a} {said}", work)


@lru_cache(maxsize=256)  # An entry may be long, and have many citations.
def _wording(texts: tuple[str, ...]) -> tuple[set[str], str, bool]:
    """Their stems, a hash of those, and whether they speak of logging."""
    words = narrowing.content_stems(texts)
    return words, short_hash(sorted(words)), any(map(_LOGGING.fullmatch, words))


def harmless_edits(
    reader: FileReader, file: ParsedFile, pin: Pin, focus: Focus, entry: Json, *, respelled: bool
) -> list[str]:
    """Words for each kind of edit since the pin; none unless all of them keep the behaviour.

    `respelled` says that annotations differ.
    """
    if (now := _Core.parse(core_of(file, focus, entry))) is None:
        return []
    then, read = _Core.parse(pin.core), [each.name for each in covered.constants_of(pin)]
    if then is None or then.entry != now.entry:
        old, pinned = covered.pinned_file(reader, pin), covered.focus_of(pin)
        then = _Core.parse(core_of(old, pinned, entry)) if old else None
        read = old.constants(pinned) if old and then else []
    if then is None or then.code != now.code or len(read) != len(names := file.constants(focus)):
        return []
    renamed = [(was, name) for was, name in zip(read, names, strict=True) if was != name]
    if any(was.rpartition(".")[0] != name.rpartition(".")[0] for was, name in renamed):
        return []  # It went into a class or left one, where the code may no longer reach it.
    left = (file.spans(n) or file.excerpt(Focus(name=n.rpartition(".")[2])) for n, _ in renamed)
    if any(left):
        return []  # The old name lives on, so this is another constant that happens to be equal.
    edits = {
        "a local variable was renamed": then.local_names != now.local_names,
        **{f"{was} was renamed to {name}, with its value": True for was, name in renamed},
        "an annotation was respelled": respelled,
        "log calls changed": then.log_calls != now.log_calls,
    }
    return [words for words, was_made in edits.items() if was_made]
