"""What a record passes before it reaches a file: the format, the limits, masking, its links."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator

from agent_journal.model import usage_hints, validation
from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import KINDS, MAX_BYTES, MAX_DEPTH, RULE_TYPES
from agent_journal.model.records import Json, Record, cited_items, with_text_masked
from agent_journal.model.redaction import Redactor, find_secrets
from agent_journal.model.wording import clip
from agent_journal.services.view import View
from agent_journal.store import yaml_writer

TOO_BIG = f"the record is larger than {MAX_BYTES // 2**20} MiB"

_AUTHORS = ("human", "agent")
_MAX_HINTS = 20


class PastLimit(UsageError):
    """The record is too large, too deep or has too many citations."""


class Vetter:
    """Serves one write, and remembers what it has masked."""

    def __init__(self, view: View, warn: Warn) -> None:
        self._view = view
        self._warn = warn
        self._allowed = view.store.settings.allowed_secrets
        self._redactor = Redactor(os.path.expanduser("~"), self._allowed)
        self._unknown = 0

    def validated(self, fields: Json, defaults: Json, origin: str = "", signed: str = "") -> Json:
        """The record's data. `origin` names it in warnings; `signed` is the author that it had."""
        if _size(fields) > MAX_BYTES:
            raise PastLimit(TOO_BIG)
        given = {key: value for key, value in yaml_writer.as_text(fields).items() if value != ""}
        data, errors, warnings = validation.read(defaults | given)
        if any(error.code == "too-many-citations" for error in errors):
            raise PastLimit(f"the entry has {validation.TOO_MANY}")
        if errors:
            lines = ["; ".join(error.message for error in errors), *_lessons(data, errors)]
            raise UsageError(self._redactor.text("\n".join(lines[:1] if origin else lines)))
        if data.get("author", signed) not in (*_AUTHORS, signed):
            # A name is read from a typed record, but older releases would take it for damage.
            raise UsageError(f"author must be one of {', '.join(_AUTHORS)}")
        for warning in warnings:
            self._warn(self._redactor.text(located(origin, warning.message)))
        return data

    def masked(self, data: Json, earlier: Json) -> Json:
        """What `earlier` holds already is left as it is. A secret in an id or a rule is refused."""
        names = [data["id"], data.get("target", ""), *data.get("supersedes", ())]
        if any(self.is_secret(name) for name in names if name):
            raise UsageError("an id looks like a secret")
        sentences = [ref for item, ref in cited_items(data) if item["type"] in RULE_TYPES.values()]
        if secret := next((s for ref in sentences for s in find_secrets(ref, self._allowed)), None):
            # Masking would turn it into another rule, which passes.
            raise UsageError(
                f"a rule holds what looks like {secret.kind}: describe it with match, or add "
                f"{secret.digest} to allowed_secrets"
            )
        return {key: self._masked(key, value, earlier.get(key)) for key, value in data.items()}

    def is_secret(self, name: str) -> bool:
        return any(find_secrets(name, self._allowed))

    def report_masking(self) -> None:
        if self._redactor.masked:
            self._warn(f"masked before writing: {', '.join(self._redactor.masked)}")

    def check_links(
        self, record: Record, find: Callable[[str], Record | None], earlier: Record | None = None
    ) -> None:
        """Those that `earlier` has too were checked when it was written."""
        known = set(_links(earlier)) if earlier else set()
        for name, must_be_entry in (link for link in _links(record) if link not in known):
            other = find(name)
            if other is None:
                self._unknown += 1
                hint = self._view.hint(name) if self._unknown <= _MAX_HINTS else ""
                self._warn(
                    f"{clip(name, 200)} is not in this workspace; it may be on another branch{hint}"
                )
            elif must_be_entry and other.key == record.key:
                raise UsageError(f"{record.id} cannot supersede itself")
            elif must_be_entry and other.family != "entry":
                raise UsageError(f"{other.id} is not an entry: its kind is {other.kind}")

    def _masked(self, key: str, value: object, earlier: object) -> object:
        if value == earlier or key in ("id", "kind", "time", "author", "accepted", *RULE_TYPES):
            return value
        if not isinstance(value, list):
            return self._redactor.tree(value)
        kept = earlier if isinstance(earlier, list) else []
        return [item if item in kept else self._masked_item(item) for item in value]

    def _masked_item(self, item: str | Json) -> object:
        if isinstance(item, str):
            return self._redactor.text(item)
        is_rule = item["type"] in RULE_TYPES.values()
        return item if is_rule else with_text_masked(item, self._redactor.text)


def located(origin: str, message: object) -> str:
    return f"{origin}: {message}" if origin else str(message)


def _lessons(data: Json, errors: Iterable[validation.Remark]) -> Iterator[str]:
    """The right form of what was wrong."""
    keys = {str(error.where[0]) for error in errors if error.where}
    yield from (form for key, form in usage_hints.CITATION_FORMS.items() if key in keys)
    kind = KINDS.get(data.get("kind", ""))
    if kind and kind.family == "entry" and any(f.required and f.name in keys for f in kind.fields):
        yield f"{usage_hints.fields_of(kind)}; in short: {usage_hints.short_form(kind)}"


def _links(record: Record) -> Iterator[tuple[str, bool]]:
    """The ids that a record names, and whether each has to be an entry."""
    yield from ((name, True) for name in record.supersedes)
    if record.target:
        yield record.target, True
    for item, ref in cited_items(record.data):
        from agent_journal.checks.table import CITATION_TYPES

        if "drop" not in item and CITATION_TYPES[item["type"]].dependencies(ref, None).record:
            yield ref, False


def _size(value: object, depth: int = 1) -> int:
    """The bytes of text in a tree. Refuses one that is too deep or is not text."""
    if isinstance(value, dict | list | tuple):
        if depth > MAX_DEPTH:
            raise PastLimit(f"the record is nested deeper than {MAX_DEPTH} levels")
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return sum(_size(item, depth + 1) for item in items)
    try:
        return len(str(value).encode())
    except UnicodeEncodeError:
        raise UsageError("the text is not valid Unicode: pass it as UTF-8") from None
