"""The day that a record gives itself."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_journal.model import spelled_dates
from agent_journal.model.wording import one_line
from agent_journal.operations.importing.record import SourceRecord, name_of

_LABEL = re.compile(r"(?:decision |creation )?date(?: of decision)?|created|decided on")
_LONGEST_LINE = 30  # of one that holds a date and no label


class Dated(NamedTuple):
    day: str = ""  # YYYY-MM-DD
    doubt: str = ""  # why what it says cannot be used


def read(source: SourceRecord, status: str) -> Dated:
    """`status` is what the record says of its standing, often with a date."""
    document = source.document
    given = [
        *(value for key, value in document.settings.items() if _LABEL.fullmatch(key)),
        *(block.text for block in document.labelled(_LABEL) if len(block.under) <= 1),
        *(block.text for block in document.section(_LABEL)),
    ]
    said = next((one_line(text, 80) for text in given if text.strip()), "")
    days = spelled_dates.days(said)
    if len(days) != 1 and len(named := spelled_dates.days(name_of(source.path)[:10])) == 1:
        days = named
    if not said and not days:
        lines = [*document.labelled(re.compile("decided")), *document.blocks[:1]]
        texts = [block.text for block in lines if len(block.text) <= _LONGEST_LINE]
        texts += [status.partition(",")[0], source.section and document.title, source.group]
        texts.append(document.settings.get("revdate", ""))
        days = next((found for found in map(spelled_dates.days, texts) if len(found) == 1), days)
    if len(days) == 1:
        return Dated(days.pop())
    return Dated(doubt=said and f"the date {said} is {'ambiguous' if days else 'not understood'}")
