"""The arguments of the tools that take a record's fields. They follow from the format's tables."""

from __future__ import annotations

from agent_journal.mcp.arguments import Argument, Values, flag
from agent_journal.model import kinds
from agent_journal.model.records import Json

_NOT_GIVEN = ("id", "time", "author", "base", "accepted", "pin")
_SINGULAR = {"influences": "influence", "anchors": "anchor", "rules": "rule"}  # as the flags are
_HELP = {
    "cite": "PATH:SYMBOL, 'PATH:SYMBOL about WORD' for only its lines with WORD, an id or a URL.",
    "rule": "What must stay true: 'no import flask in src/core'.",
    "until": "A rule, or 'date YYYY-MM-DD': when to look again.",
    "influence": "TYPE:ROLE:REF",
    "anchor": "TYPE:REF",
}
_CITING = (
    Argument("cite", repeats=True),
    flag("cite_changed"),
    flag("inherit"),
    Argument("living", repeats=True),
)


def _of_field(field: kinds.Field) -> Argument:
    return Argument(
        _SINGULAR.get(field.name) or kinds.spelled(field.name, "_"),
        type="boolean" if field.form == "flag" else "string",
        required=field.required,
        repeats=field.repeats,
        choices=field.choices,
        parts=tuple(_of_field(part) for part in field.parts if part.name not in _NOT_GIVEN),
        alias=field.name if field.name in _SINGULAR else "",
    )


def _fields_of(family: kinds.Family) -> list[Argument]:
    """Those of all the family's kinds. Which are required depends on the kind."""
    fields = {f.name: f for kind in kinds.kinds_of(family) for f in kinds.all_fields(kind)}
    given = (field for name, field in fields.items() if name not in _NOT_GIVEN)
    return [_of_field(field)._replace(required=False) for field in given]


def _kind_of(family: kinds.Family, help: str = "") -> Argument:
    return Argument(
        "kind", help, required=True, choices=tuple(k.name for k in kinds.kinds_of(family))
    )


def _needs(kind: kinds.Kind) -> str:
    return f"{kind.name} {'+'.join(field.name for field in kind.fields if field.required)}"


_ENTRY = (*_fields_of("entry"), *_CITING)

RECORD = (
    _kind_of("entry", f"Needs: {', '.join(map(_needs, kinds.kinds_of('entry')))}."),
    *(argument._replace(help=_HELP.get(argument.name, "")) for argument in _ENTRY),
    Argument("id"),
)
AMEND = (
    Argument("id", required=True),
    *(argument._replace(terse=True) for argument in _ENTRY),
    Argument("remove", "Items of any list.", repeats=True),
    Argument("unset", "Fields.", repeats=True),
)
OBSERVE = (_kind_of("observation"), *_fields_of("observation"), Argument("id"))


def keywords(values: Values) -> Json:
    """The values by the names that `Journal` has for them."""
    plural = {name: field for field, name in _SINGULAR.items()}
    return {plural.get(name, name): value for name, value in values.given.items()}
