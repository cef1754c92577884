"""Dates and times. Records spell them in UTC to the millisecond, so that they sort as text."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime

from agent_journal.model.errors import UsageError
from agent_journal.model.lazy_pattern import lazy_pattern

DAY = 86_400.0


def stamp(seconds: float) -> str:
    return _spell(datetime.fromtimestamp(seconds, UTC))


def tidy(text: str) -> str:
    """A date or time with one meaning as a stamp; without a zone, UTC. Raises ValueError."""
    try:
        return _spell(_read(text))
    except OverflowError as error:
        raise ValueError(text) from error


def day(text: str) -> str:
    """A date or time with one meaning as YYYY-MM-DD. Raises ValueError."""
    return _read(text).date().isoformat()


def seconds(text: str) -> float:
    return _read(text).timestamp()


def moment(when: str | date | None, now: float) -> float:
    """The time that an `--as-of` means; `now` without one."""
    if when is None:
        return now
    try:
        return seconds(tidy(str(when)))
    except ValueError:
        raise UsageError(f"{when!r} is not a date: write it as YYYY-MM-DD") from None


def _read(text: str) -> datetime:
    try:
        read = datetime.fromisoformat(text.strip().upper().removesuffix(" UTC"))
    except ValueError:
        read = datetime.fromisoformat(_as_iso(text))
    return read if read.tzinfo else read.replace(tzinfo=UTC)


def _spell(when: datetime) -> str:
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


# Dates as people write them.

_MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def _any_start(names: list[str]) -> str:
    """A pattern for each name and its abbreviations, such as `Sep` and `Sept.`, as whole words."""
    starts = (name[:length] for name in names for length in range(len(name), 2, -1))
    return rf"(?<![a-z])(?:{'|'.join(starts)})(?![a-z])"


_MONTH = rf"(?P<month>{_any_start(_MONTHS)})\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|2\d)\d\d)"
_FORMS = [
    lazy_pattern(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.年](?P<month>\d\d?)[-/.月]{_DAY}日?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}(?: of|\.)?[ /-]{_MONTH},?[ /-]{_YEAR}",
        rf"{_MONTH}[ /-]{_DAY},?[ /-]{_YEAR}",
        rf"{_YEAR}[ /-]{_MONTH}[ /-]{_DAY}",
    )
]
_EITHER_WAY = lazy_pattern(rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}(?!\d)")
_WEEKDAY = lazy_pattern(rf"(?:{_any_start(_WEEKDAYS)}\.?,? )?", re.IGNORECASE)
_CLOCK = lazy_pattern(
    r"(?:(?:,? (?:at )?|T)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?|(?= ?[AP]M))"
    r" ?(?P<half>[AP]M)?)? ?(?:UTC|GMT|Z)?(?P<zone>[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
# As `date` and `git log` print it: Tue Sep 1 12:00:00 2026 +0200.
_YEAR_AFTER_CLOCK = lazy_pattern(r"(\d\d?:\d\d:\d\d)(?: UTC| GMT)? (\d{4})\b")


def days_meant(text: str) -> set[str]:
    """Each day, as YYYY-MM-DD, that the first date in `text` may mean."""
    found = _first_date(text)
    return _readings(found) if found else set()


def _as_iso(text: str) -> str:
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
    if "month" not in found.re.groupindex:  # 03/04/2026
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
