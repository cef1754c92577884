"""The day that a record gives itself."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple

from agent_journal.model.wording import one_line
from agent_journal.operations.importing.sources import SourceRecord, name_of

_LABEL = r"(?:decision |creation )?date(?: of decision)?|created|decided(?: on)?"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}(?: of)?[ -]{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_YEAR}[ -]{_MONTH}[ -]{_DAY}",
    )
]
_EITHER_WAY = re.compile(rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}(?!\d)")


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
    days = _days(said)
    if len(days) != 1 and len(named := _days(name_of(source.path)[:10])) == 1:
        days = named
    if len(days) == 1:
        return Dated(days.pop())
    return Dated(doubt=said and f"the date {said} is {'ambiguous' if days else 'not understood'}")


def _days(text: str) -> set[str]:
    """Each day that the first date in `text` may mean."""
    forms = [found for form in (*_FORMS, _EITHER_WAY) if (found := form.search(text))]
    if not forms:
        return set()
    found = min(forms, key=lambda match: match.start())
    if found.re is _EITHER_WAY:
        readings = [(found[1], found[2]), (found[2], found[1])]
    else:
        readings = [(found["month"], found["day"])]
    days = set()
    for month, day in readings:
        number = int(month) if month.isdecimal() else _MONTHS.index(month.casefold()) + 1
        try:
            days.add(date(int(found["year"]), number, int(day)).isoformat())
        except ValueError:
            continue
    return days
