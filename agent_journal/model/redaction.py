"""Recognise secrets and home directories in text. Every pattern runs in linear time."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

MASK = "[REDACTED]"
HOME = "a home directory"

_START = r"(?<![A-Za-z0-9_-])"
# Where a pattern has a group, the group is the secret and the rest is its context.
_SECRETS = {
    "a private key": (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[^-]|-(?!----))*+(?:-----END [A-Z ]{0,40}-----)?"
    ),
    "an AWS access key": _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "a GitHub token": _START + r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
    "a GitLab token": _START + r"glpat-[\w-]{20,}",
    "a Slack token": _START + r"(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{9,}",
    "a Slack webhook": r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})",
    "an API key": _START + r"sk-(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]{20,}",
    "a Stripe key": _START + r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "a Google API key": _START + r"AIza[\w-]{35}",
    "a package registry token": (
        _START + r"(?:npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{34,})"
    ),
    "a JSON Web Token": _START + r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    "a password in a URL": r"://[^\s/:@]{0,200}:([^\s/@]{1,200})@",
    "an authorization header": (
        r"(?i:\bbearer +|authorization: *(?:basic|token) +)"
        r"((?=[A-Za-z._~+/-]{0,200}[0-9=])[\w.~+/-]{16,}=*)"
    ),
    "a password or key": (
        r"(?i:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)"
        # A digit and a letter tell a value from prose; a bracket after it makes it code.
        r"""["']? ?[:=] ?["']?((?=[^\s"'0-9]{0,200}[0-9])(?=[^\s"'A-Za-z]{0,200}[A-Za-z])"""
        r"""[\w+/=!@#%^*~$-]{8,}+)(?![(\[]|\.\w)"""
    ),
}
_PLACEHOLDER = re.compile(
    r"\[REDACTED\]|[$<{%].*|\*+|x+|pass(word)?"
    # Prose about how a secret is kept: `password: argon2id-hashed`.
    r"|(sha|md|argon|base|pbkdf|aes|rsa|oauth|uuid|ed|[hre]s)-?\d{1,5}(id|url|sum)?([-_][a-z]+)*",
    re.IGNORECASE,
)
_NO_ROUTE = "".join(f"(?<!{verb} )" for verb in ("GET", "PUT", "POST", "PATCH", "DELETE"))
_NAME = r"""[^\s/\\"'`:,;()<>\[\]]*[^\s/\\"'`:,;()<>\[\].]"""
_HOMES = (
    rf"(?:(?<![\w./~\]-]){_NO_ROUTE}|(?<=file://))(?:/(?:home|Users)/(?![{{$*]){_NAME}/?|/root/)"
    rf"|\b[A-Za-z]:[\\/]+Users[\\/]+(?:[\w. -]{{1,64}}[\\/]+|{_NAME})"
)


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    digest: str  # names it in the config without spelling it out


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(kind, re.compile(pattern, re.ASCII)) for kind, pattern in _SECRETS.items()]


def find_secrets(text: str, allowed: Collection[str] = ()) -> Iterator[Secret]:
    """The secrets in `text`, in order and without overlap."""
    found = []
    for rank, (kind, pattern) in enumerate(_patterns()):
        for match in pattern.finditer(text):
            start, end = match.span(pattern.groups)
            if not _PLACEHOLDER.fullmatch(text, start, end):
                found.append((start, -end, rank, kind))
    reached = 0
    for start, minus_end, _, kind in sorted(found):
        end = -minus_end
        if end > reached:
            value = text[start:end]
            digest = "sha256:" + hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]
            if value not in allowed and digest not in allowed:
                yield Secret(max(start, reached), end, kind, digest)
            reached = end


class Redactor:
    """Masks text, and remembers the kinds of thing that it masked."""

    def __init__(self, home: str, allowed: Collection[str] = ()) -> None:
        home = home.rstrip("/\\")
        own = rf"(?<![\w.\]-]){re.escape(home)}(?:[/\\]|(?![\w.-]))|" if len(home) > 1 else ""
        self._homes = re.compile(own + _HOMES)
        self._allowed = allowed
        self.masked: dict[str, None] = {}

    def text(self, text: str) -> str:
        parts, reached = [], 0
        for secret in find_secrets(text, self._allowed):
            parts += [text[reached : secret.start], MASK]
            reached = secret.end
            self.masked[secret.kind] = None
        text, homes = self._homes.subn(f"/{MASK}/", "".join(parts) + text[reached:])
        if homes:
            self.masked[HOME] = None
        return text

    def tree(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.tree(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.tree(item) for item in value]
        # Nothing that is recognised is shorter, and most keys and many values are.
        return self.text(value) if isinstance(value, str) and len(value) > 4 else value
