"""The day that a record gives itself."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_journal.model import spelled_dates
from agent_journal.model.wording import one_line
from agent_journal.operations.importing.sources import SourceRecord, name_of

_LABEL = r"(?:decision |creation )?date(?: of decision)?|created|decided(?: on)?"


class Dated(NamedTuple):
    day: str = ""  # YYYY-MM-DD
    doubt: str = ""  # why what it says cannot be used


def read(source: SourceRecord) -> Dated:
    document = source.document
    given = [
        *(value for key, value in document.settings.items() if re.fullmatch(_LABEL, key)),
        *(block.text for block in document.labelled(_LABEL) if len(block.under) <= 1),
        *(block.text for block in document.section(re.compile(_LABEL))),
    ]
    said = next((one_line(text, 80) for text in given if text.strip()), "")
    days = spelled_dates.days(said)
    if len(days) != 1 and len(named := spelled_dates.days(name_of(source.path)[:10])) == 1:
        days = named
    if len(days) == 1:
        return Dated(days.pop())
    return Dated(doubt=said and f"the date {said} is {'ambiguous' if days else 'not understood'}")
