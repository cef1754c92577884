"""Reports as GitHub annotations, on the line of the code."""

from __future__ import annotations

from collections.abc import Mapping

from agent_journal.model.wording import count
from agent_journal.output.remarks import Remark
from agent_journal.output.terminal import safe

_SHOWN = 10  # of each level; GitHub drops the rest without a word
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A", ":": "%3A", ",": "%2C"})
_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def report(found: list[Remark]) -> str:
    shown = []
    for level, word in _LEVELS.items():
        # The last notice is kept for the count of what is left out.
        for remark in [r for r in found if r.level == level][: _SHOWN - (level == "note")]:
            where = remark.last_seen or remark.where
            place = {"file": where.path, "line": where.line, "title": remark.title}
            shown.append(_command(word, place, remark.message))
    if left := len(found) - len(shown):
        told = f"{count(left, 'more finding')} did not fit: see the job summary"
        shown.append(_command("notice", {"title": "Decision journal"}, told))
    return "\n".join(shown)


def _command(level: str, properties: Mapping[str, object], message: str) -> str:
    told = ",".join(
        f"{key}={safe(str(value).translate(_PROPERTY))}" for key, value in properties.items()
    )
    return f"::{level} {told}::{message.translate(_MESSAGE)}"
