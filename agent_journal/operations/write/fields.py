"""A kind's fields as a caller names them, or gives them by position."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from agent_journal.model import kinds
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.model.usage_hints import fields_of, short_form
from agent_journal.model.wording import clip, count, near, suggestion


def known_kind(family: kinds.Family, name: str) -> kinds.Kind:
    choices = [known.name for known in kinds.kinds_of(family)]
    if name not in choices:
        hint = suggestion(near(name, choices, 1))
        raise UsageError(f"the kind {clip(name, 60)!r} is not one of {', '.join(choices)}{hint}")
    return kinds.KINDS[name]


def known_field(kind: kinds.Kind, name: str) -> kinds.Field:
    """In any spelling: `ifWrong`, `if_wrong` or `if-wrong`."""
    fields = {kinds.spelled(field.name, "-"): field for field in kinds.all_fields(kind)}
    flag = kinds.spelled(name, "-").replace("_", "-")
    if flag not in fields:
        hint = suggestion(near(flag, fields, 1))
        raise UsageError(
            f"the kind {kind.name} has no field {clip(flag, 60)}{hint}\n{fields_of(kind)}"
        )
    return fields[flag]


def named(kind: kinds.Kind, given: Mapping[str, object], texts: Sequence[str] = ()) -> Json:
    """Fields by their names in the format. One that the kind lacks is refused, not dropped.

    `texts` fill, in order, the required fields that were not given by name.
    """
    fields: Json = {
        known_field(kind, key).name: value
        for key, value in given.items()
        if value is not None and value != () and value != []
    }
    lacking = [field.name for field in kind.fields if field.required and field.name not in fields]
    if len(texts) > len(lacking):
        extra = clip(str(texts[len(lacking)]), 60)
        raise UsageError(
            f"{count(len(texts) - len(lacking), 'argument')} too many, from {extra!r}: put each "
            f"text in quotes, as in {short_form(kind)}"
        )
    return fields | dict(zip(lacking, texts, strict=False))


def as_list(value: object) -> list[object]:
    """One item may stand for a list of one."""
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return list(value)
    return [] if value is None else [value]


def as_texts(value: object) -> list[str]:
    return [str(item).strip() for item in as_list(value)]
