"""Dates as people write them."""

from __future__ import annotations

import re
from datetime import date

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def _any_start(names: list[str]) -> str:
    """A pattern for each name and its abbreviations, such as `Sep` and `Sept.`, as whole words."""
    starts = (name[:length] for name in names for length in range(len(name), 2, -1))
    return rf"(?<![a-z])(?:{'|'.join(starts)})(?![a-z])"


_MONTH = rf"(?P<month>{_any_start(_MONTHS)})\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|2\d)\d\d)"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.年](?P<month>\d\d?)[-/.月]{_DAY}日?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}(?: of|\.)?[ /-]{_MONTH},?[ /-]{_YEAR}",
        rf"{_MONTH}[ /-]{_DAY},?[ /-]{_YEAR}",
        rf"{_YEAR}[ /-]{_MONTH}[ /-]{_DAY}",
    )
]
_EITHER_WAY = re.compile(rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}(?!\d)")
_WEEKDAY = re.compile(rf"(?:{_any_start(_WEEKDAYS)}\.?,? )?", re.IGNORECASE)
_CLOCK = re.compile(
    r"(?:(?:,? (?:at )?|T)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?|(?= ?[AP]M))"
    r" ?(?P<half>[AP]M)?)? ?(?:UTC|GMT|Z)?(?P<zone>[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
# As `date` and `git log` print it: Tue Sep 1 12:00:00 2026 +0200.
_YEAR_AFTER_CLOCK = re.compile(r"(\d\d?:\d\d:\d\d)(?: UTC| GMT)? (\d{4})\b")


def days(text: str) -> set[str]:
    """Each day, as YYYY-MM-DD, that the first date in `text` may mean."""
    found = _first_date(text)
    return _readings(found) if found else set()


def as_iso(text: str) -> str:
    """`text`, which is one date and perhaps a time. Raises ValueError unless it has one meaning."""
    text = _YEAR_AFTER_CLOCK.sub(r"\2 \1", " ".join(text.split()))
    found = _first_date(text)
    if found is None or not _WEEKDAY.fullmatch(text, 0, found.start()):
        raise ValueError(text)
    readings, clock = _readings(found), _CLOCK.fullmatch(text, found.end())
    if len(readings) != 1 or clock is None:
        raise ValueError(text)
    hour = int(clock["hour"] or 0)
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].upper() == "PM")
    return f"{readings.pop()}T{hour:02}{clock['rest'] or ':00'}{clock['zone'] or ''}"


def _first_date(text: str) -> re.Match[str] | None:
    forms = [found for form in (*_FORMS, _EITHER_WAY) if (found := form.search(text))]
    return min(forms, key=lambda match: match.start(), default=None)


def _readings(found: re.Match[str]) -> set[str]:
    if found.re is _EITHER_WAY:
        readings = [(found[1], found[2]), (found[2], found[1])]
    else:
        readings = [(found["month"], found["day"])]
    valid = set()
    for month, day in readings:
        try:
            names = [name[:3] for name in _MONTHS]
            number = int(month) if month.isdecimal() else names.index(month[:3].casefold()) + 1
            valid.add(date(int(found["year"]), number, int(day)).isoformat())
        except ValueError:
            continue
    return valid
