"""The one place that masks: secrets and home directories in text. Every pattern is linear."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from agent_journal.masking import homes, labelled, tokens
from agent_journal.masking.tokens import MASK, Span
from agent_journal.model.kinds import RULE_TYPES
from agent_journal.model.records import Json, cited_items

_SHORTEST = 5  # Nothing that is recognised is shorter, and most keys and many values are.
_NOT_MASKED = ("id", "kind", "time", "accepted", *RULE_TYPES)  # what other records know it by


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    digest: str  # names it in the config without spelling it out


def find_secrets(text: str, allowed: Collection[str] = ()) -> Iterator[Secret]:
    """The secrets in `text`, in order and without overlap."""
    for span, start in _without_overlap([*tokens.find(text), *labelled.find(text)]):
        value = text[span.start : span.end]
        names = (value, *_as_format_1_cut_it(text, span)) if allowed else ()
        if not any(name in allowed or _digest(name) in allowed for name in names):
            yield Secret(start, span.end, span.kind, _digest(value))


def _without_overlap(spans: Iterable[Span]) -> Iterator[tuple[Span, int]]:
    """Each span that adds to those before it, and where its own share starts."""
    reached = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end > reached:
            yield span, max(span.start, reached)
            reached = span.end


def _digest(value: str) -> str:
    return "sha256:" + hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]


def source(text: str, allowed: Collection[str] = ()) -> str:
    """A whole file's text with its secrets masked, and each line still at its number.

    Mask first and cut afterwards: half a token, or a password without its label, is not recognised.
    """
    masks = (
        (secret.start, secret.end, MASK + "\n" * text.count("\n", secret.start, secret.end))
        for secret in find_secrets(text, allowed)
    )
    return _replace(text, masks)


def _replace(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    parts, reached = [], 0
    for start, end, replacement in replacements:
        parts += [text[reached:start], replacement]
        reached = end
    return "".join(parts) + text[reached:]


def secret_in_rules(data: Json, allowed: Collection[str]) -> str | None:
    """The message for a record with such a rule. Masked, it would be another rule, and pass."""
    sentences = (ref for item, ref in cited_items(data) if item["type"] in RULE_TYPES.values())
    secret = next((each for ref in sentences for each in find_secrets(ref, allowed)), None)
    return secret and (
        f"a rule holds what looks like {secret.kind}: describe it with match, or add "
        f"{secret.digest} to allowed_secrets"
    )


class Redactor:
    """Masks text, and remembers the kinds of thing that it masked.

    Given the user's `home`, it masks home directories too.
    """

    def __init__(self, home: str | None = None, allowed: Collection[str] = ()) -> None:
        self._home = home
        self._allowed = allowed
        self.masked: dict[str, None] = {}

    def text(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        secrets = list(find_secrets(text, self._allowed))
        self.masked |= dict.fromkeys(secret.kind for secret in secrets)
        text = _replace(text, ((secret.start, secret.end, MASK) for secret in secrets))
        if self._home is None:
            return text
        folders = list(_without_overlap(homes.find(text, self._home.rstrip("/\\"))))
        self.masked |= dict.fromkeys(span.kind for span, _ in folders)
        return _replace(text, ((start, span.end, f"/{MASK}/") for span, start in folders))

    def tree(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._labelled(key, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.tree(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def record(self, data: Json, earlier: Json) -> Json:
        """A record's data, masked but for its rules and what `earlier` holds already."""
        return {key: self._field(key, value, earlier.get(key)) for key, value in data.items()}

    def _field(self, key: str, value: object, earlier: object) -> object:
        if value == earlier or key in _NOT_MASKED:
            return value
        if not isinstance(value, list):
            return self.tree(value)
        kept = earlier if isinstance(earlier, list) else []
        return [item if item in kept else self._item(item) for item in value]

    def _item(self, item: str | Json) -> object:
        """Of a citation, the refs and the quoted code. The rest comes from tables and hashes."""
        if isinstance(item, str):
            return self.text(item)
        pin, masked = item.get("pin", {}), dict(item)
        for key in item.keys() & {"ref", "to"} if item["type"] not in RULE_TYPES.values() else ():
            # A pinned path is in the repository for all to see, and is no use once it is changed.
            rest = item[key].removeprefix(pin.get("path", ""))
            masked[key] = item[key].removesuffix(rest) + self.text(rest)
        if pin:
            texts = ("about", "quote") if "fingerprint" in pin else ("about", "quote", "symbol")
            masked["pin"] = pin | {key: self.text(pin[key]) for key in texts if key in pin}
        return masked

    def _labelled(self, key: str, value: Any) -> Any:
        """In the file, the key stands before the value as its label."""
        if not isinstance(value, str):
            return self.tree(value)
        label = f"{self.text(key)}: "
        return self.text(label + value).removeprefix(label)


def _as_format_1_cut_it(text: str, span: Span) -> Iterator[str]:
    """What the first release may have taken for this secret. Its configs hold digests of those."""
    if span.kind == tokens.PRIVATE_KEY:
        key = re.compile(tokens.KEY_HEADER + tokens.BEFORE_DASHES).match(text, span.start)
        yield key[0] if key else ""
    else:
        value = text[span.start : span.end][:400]
        yield from (value[: sign.start()] for sign in re.finditer(r"[^\w+/=]", value, re.ASCII))
