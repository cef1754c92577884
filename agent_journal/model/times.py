"""Times as records spell them: UTC to the millisecond, so that they sort as text."""

from __future__ import annotations

from datetime import UTC, date, datetime

from agent_journal.model.errors import UsageError

DAY = 86_400.0


def stamp(seconds: float) -> str:
    return _spell(datetime.fromtimestamp(seconds, UTC))


def tidy(text: str) -> str:
    """Any ISO date or time as a stamp. Without a zone it is UTC. Raises ValueError."""
    try:
        return _spell(_read(text))
    except OverflowError as error:
        raise ValueError(text) from error


def day(text: str) -> str:
    """Any ISO date or time as YYYY-MM-DD. Raises ValueError."""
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
    read = datetime.fromisoformat(text.strip().upper().removesuffix(" UTC"))
    return read if read.tzinfo else read.replace(tzinfo=UTC)


def _spell(when: datetime) -> str:
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
