"""Times as records spell them: UTC to the millisecond, so that they sort as text."""

from __future__ import annotations

from datetime import UTC, date, datetime

from agent_journal.model.errors import UsageError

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
        from agent_journal.model import spelled_dates

        read = datetime.fromisoformat(spelled_dates.as_iso(text))
    return read if read.tzinfo else read.replace(tzinfo=UTC)


def _spell(when: datetime) -> str:
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
