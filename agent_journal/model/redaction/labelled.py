"""Secrets that only their place gives away: after `password=`, in a URL, in a header."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.model.redaction import values
from agent_journal.model.redaction.spans import Span

_PASSWORD = r"pass(?:word|wd|phrase)|pwd|(?<=[_.-])pass"
_KEY = (
    r"secret|token|credentials?|(?<=[_\"'])auth|key_base|key-data|(?<=[?&])sig|(?<=-)signature"
    r"|session_?id|(?:api|app|access|account|auth|client|encryption|licen[sc]e|master|private"
    r"|secret|service|signing|subscription)[ _-]?key"
)
_QUOTE = r"""\\?(?:''|["'`])"""  # YAML doubles one kind of quote and escapes the other
_LABEL = re.compile(
    rf"(?=[aceiklmpst])(?:(?P<password>{_PASSWORD}|(?-i:IDENTIFIED BY))|{_KEY})"
    rf"(?:(?:{_QUOTE}\]?|\*\*)?(?:: ?(?:str|string|&str)(?= ?=))?"
    r"(?P<sign>[ \t]{0,40}+(?:=>|:=|=(?!=)|:(?!:)(?:\*\*)?)[ \t]{0,40}+|>(?=[^<\s]{1,200}</))"
    r"|(?P<space> (?:is |was )?))"
    rf"(?P<quote>{_QUOTE})?",
    re.IGNORECASE | re.ASCII,
)
# A value ends where the next setting of a query or a connection string begins.
_BARE = re.compile(r"""(?:(?![&;,][\w .-]{1,40}=|\\[nrt"']|</|['"`](?!\w))\S)*+""")
_CLOSERS = ".,;:)]}>"
_FLAG = re.compile(r"(?:--[\w-]*|\blogin \S+ )\Z")
_LONGEST_LABEL = 24
_LONGEST_QUOTE = 4096

# A password may hold `@`, and even `/` unless it is a port. `name:tag@sha256:…` is an image.
_URL_PASSWORD = re.compile(
    r"://[^\s/:\\]{0,200}+:([^\s/\\]{1,200}|(?![\d/])[^\s@\\]{1,64})@(?=[\w\[${<])(?!sha\d+:)"
)
_ARGUMENT = r"""([^\s"'`]{1,200})"""
_COMMANDS = (
    re.compile(rf"""\bcurl\b.{{0,200}}? (?:-u ?|--user[ =])["']?[^\s:]{{0,100}}+:{_ARGUMENT}"""),
    re.compile(rf"""\bmysql(?:dump|admin)? .{{0,200}}?(?<= )-p["']?{_ARGUMENT}"""),
)
_HEADER = re.compile(
    r"""(?:\bbearer +|authorization["']?[ :=]{1,4}["']?(?:(?:basic|token|bot|apikey) +)?)"""
    r"([\w.~+/-]{8,}+=*)",
    re.IGNORECASE | re.ASCII,
)


def find(text: str) -> Iterator[Span]:
    yield from _after_labels(text)
    for pattern in (_URL_PASSWORD, *_COMMANDS):
        place = "a URL" if pattern is _URL_PASSWORD else "a command"
        for match in pattern.finditer(text):
            if not values.is_placeholder(match[1]):
                yield Span(*match.span(1), f"a password in {place}")
    for match in _HEADER.finditer(text):
        if values.is_key(token := match[1].rstrip(".")) and not values.is_code(token):
            yield Span(*match.span(1), "an authorization header")


def _after_labels(text: str) -> Iterator[Span]:
    at = 0
    while label := _LABEL.search(text, at):
        start = at = label.end()
        end = _closing_quote(text, start, label["quote"])
        is_quoted = end is not None
        if end is None:
            bare = _BARE.match(text, start)
            end = start + len(bare[0].rstrip(_CLOSERS) if bare else "")
            # What seemed a value may end in the next label, as in `secret: token: …`.
            at = max(start, (bare.end() if bare else start) - _LONGEST_LABEL)
        if _is_secret(label, text[start:end], is_quoted):
            yield Span(start, end, "a password or key")


def _closing_quote(text: str, start: int, quote: str | None) -> int | None:
    if quote is None:
        return None
    end = text.find(quote, start, start + _LONGEST_QUOTE)
    while end > start and len(quote) == 1 and text[end - 1] == "\\":
        end = text.find(quote, end + 1, start + _LONGEST_QUOTE)
    return end if end >= 0 and "\n" not in text[start:end] else None


def _is_secret(label: re.Match[str], value: str, is_quoted: bool) -> bool:
    """The more the label looks like a setting and the less like a sentence, the less it takes."""
    is_literal = is_quoted and label["quote"] != "`"
    if len(value) < values.SHORTEST_PASSWORD or (not is_literal and values.is_code(value)):
        return False
    is_password = label["password"] is not None
    if label["sign"] or _is_argument(label, is_literal):
        if is_password and (is_literal or label["sign"] in ("=", ">")):
            return values.is_set_password(value)
        return values.is_password(value) if is_password else values.is_key(value)
    if is_password:
        is_aside_or_link = "(" in value
        return not is_aside_or_link and values.is_password(value)
    return label["space"] != " " and values.is_random(value)


def _is_argument(label: re.Match[str], is_literal: bool) -> bool:
    """As in `--password x`, a netrc file, or SQL's `PASSWORD 'x'`."""
    before = label.string[max(label.start() - 60, 0) : label.start()]
    return (label[0].isupper() and is_literal) or _FLAG.search(before) is not None
