"""From a tree of text, as YAML or JSON gave it, to a record or settings, or to what is wrong."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple, cast

from agent_journal.model import ids, refs, times
from agent_journal.model.errors import ProblemCode
from agent_journal.model.kinds import (
    CHANGES,
    CHECKED_KEYS,
    CITATION_KEYS,
    KINDS,
    MAX_CITATIONS,
    RULE_TYPES,
    SETTINGS,
    UNKNOWN,
    Field,
    Settings,
    all_fields,
    default_setting,
)
from agent_journal.model.records import CitedItem, Json
from agent_journal.model.wording import clip, near, suggestion

NEWEST = 3  # the format of every record that is written
FORMATS = (1, 2, NEWEST)  # those that are read

Where = tuple[str | int, ...]

TOO_MANY = f"more than {MAX_CITATIONS:,} citations"

# The order in which keys are written: `kind`, then those that are not named here, then these.
_LAST = ("subject", "influences", "anchors", "citations", "accepted", "replaces")
_PLACES = {"kind": -1} | {
    key: place for place, key in enumerate([*_LAST, "author", "time", "id", "base", "schema"], 1)
}
_NOTHING = ("", "~", "null", "Null", "NULL")
_JOINED = {"flags": " ", "author": ", "}  # text that may be typed as a list
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

FieldValue = str | bool | Json | list[str | bool | Json] | None  # None if it was left empty


class Complaint(NamedTuple):
    """What is wrong with a value, and under which keys. It becomes a `Problem`."""

    where: Where
    message: str
    code: ProblemCode = "invalid"


class Validated(NamedTuple):
    data: Json  # meaningless if there are errors
    errors: list[Complaint]
    warnings: list[Complaint]


def read(raw: object) -> Validated:
    """Check `raw` against the format, and give each value one spelling."""
    validator = _Validator()
    return Validated(validator.record(raw), validator.errors, validator.warnings)


def field_value(field: Field, raw: object) -> FieldValue:
    """What `read` makes of one field's value; None if that is nothing."""
    return _Validator().field(field, {field.name: raw}, ())


def as_written(data: Json) -> Json:
    """The mapping that goes into the file: `read` turns it back into `data`.

    What a person wrote comes first, and what the tool adds comes last.
    """
    fields = {key: value for key, value in data.items() if key != UNKNOWN} | data.get(UNKNOWN, {})
    return dict(sorted(fields.items(), key=lambda field: _PLACES.get(field[0], 0)))


def as_bool(value: object) -> bool | None:
    return _TRUTH.get(value.strip().lower()) if isinstance(value, str) else None


def split_citation(text: str, field: str) -> CitedItem:
    """`TYPE:ROLE[:REF]` for `influences`, `TYPE:REF` for `anchors`."""
    keys = ("type", "role", "ref") if field == "influences" else ("type", "ref")
    return cast("CitedItem", dict(zip(keys, text.split(":", len(keys) - 1), strict=False)))


@cache
def _fields(kind: str) -> tuple[Field, ...]:
    return all_fields(KINDS[kind])


def _quote(value: str) -> str:
    return repr(clip(value, 60))


class _Validator:
    """Each method gives the tidied value of one part of a record, and notes what is wrong."""

    def __init__(self) -> None:
        self.errors: list[Complaint] = []
        self.warnings: list[Complaint] = []

    def fail(self, where: Where, message: str, code: ProblemCode = "invalid") -> None:
        self.errors.append(Complaint(where, message, code))

    def record(self, raw: object) -> Json:
        if not isinstance(raw, dict):
            self.fail((), "not a record: expected keys such as schema, id and kind")
            return {}
        schema = self.version(raw.get("schema"))
        if schema is None:
            return {}
        kind = self.field(Field("kind", "", True, choices=tuple(KINDS)), raw, ())
        if not isinstance(kind, str):
            return {}
        rest = {key: value for key, value in raw.items() if key not in ("schema", "kind")}
        fields = _without_free_keys(_fields(kind), rest, kind, schema, self.warnings)
        known, unknown = self.mapping(fields, rest, (), f"a {kind}")
        data = {"schema": schema, "id": known.pop("id", ""), "kind": kind, **known}
        if sum(len(data.get(key, ())) for key in CHECKED_KEYS) > MAX_CITATIONS:
            self.fail(("influences",), TOO_MANY, "too-many-citations")
        return data | {UNKNOWN: unknown} if unknown else data

    def version(self, value: object) -> int | None:
        text = value.strip().removesuffix(".0") if isinstance(value, str) else ""
        if text in map(str, FORMATS):
            return int(text)
        if not value:
            self.fail((), f"missing schema: add the line 'schema: {NEWEST}'")
        elif text.isdecimal() and len(text) < 9 and int(text) > NEWEST:
            advice = "upgrade agent-journal to read it"
            message = f"schema {text} is newer than this version knows: {advice}"
            self.fail(("schema",), message, "newer-schema")
        else:
            self.fail(("schema",), f"schema must be a number from 1 to {NEWEST}")
        return None

    def mapping(
        self, fields: tuple[Field, ...], raw: Json, where: Where, owner: str
    ) -> tuple[Json, Json]:
        """The known keys, checked, and the unknown ones as they came."""
        known = {}
        for field in fields:
            if field.required or field.name in raw:
                value = self.field(field, raw, where)
                if value is not None:
                    known[field.name] = value
        if len(known) == len(raw):
            return known, {}
        names = [field.name for field in fields]
        unknown = {key: value for key, value in raw.items() if key not in names}
        for index, key in enumerate(unknown):
            hint = suggestion(near(key, names, 1)) if index < 20 else ""
            self.warnings.append(
                Complaint((*where, key), f"unknown key {_quote(key)} in {owner}{hint}")
            )
        return known, unknown

    def field(self, field: Field, mapping: Mapping[str, object], where: Where) -> FieldValue:
        raw = mapping.get(field.name, "")
        here = (*where, field.name)
        before = len(self.errors)
        value: FieldValue
        if field.repeats:
            items = raw if isinstance(raw, list) else [raw]
            values = (self.value(field, item, (*here, n)) for n, item in enumerate(items))
            value = [item for item in values if item is not None] or None
        else:
            value = self.value(field, raw, here)
        if value is None and field.required and len(self.errors) == before:
            typos = [] if field.name in mapping else near(field.name, list(mapping)[:100], 1)
            hint = f" (is {_quote(typos[0])} a typo for it?)" if typos else ""
            if field.choices:
                hint += f": one of {', '.join(field.choices)}"
            self.fail(here, f"missing {field.name}{hint}")
        return value

    def value(self, field: Field, raw: object, where: Where) -> str | bool | Json | None:
        if field.parts:
            return self.nested(field, raw, where)
        if not isinstance(raw, str):
            return self.prose(field, raw, where)
        if field.form == "text" and not field.choices:
            return raw if raw and not raw.isspace() else None
        text = raw.strip()
        if field.form in ("rule", "condition"):
            return self.sentence(text, field.form == "condition", where) if text else None
        if text in _NOTHING and not (text and field.form == "id" and field.required):
            return None
        if field.choices:
            return self.choice(field, text, where)
        if field.form == "id":
            if why := ids.invalid_reason(text):
                self.fail(where, f"{field.name} {_quote(text)} is not a valid id: {why}")
            return text
        if field.form == "flag":
            if as_bool(text) is None:
                self.fail(where, f"{field.name} must be true or false, not {_quote(text)}")
            return as_bool(text) or None
        try:
            return times.day(text) if field.form == "date" else times.tidy(text)
        except ValueError:
            self.fail(where, f"{field.name} {_quote(text)} is not a date: write it as YYYY-MM-DD")
            return None

    def sentence(self, text: str, under_until: bool, where: Where) -> str:
        from agent_journal.model.sentences import invalid_reason

        if why := invalid_reason(text, under_until=under_until):
            self.fail(where, why)
        return text

    def prose(self, field: Field, raw: object, where: Where) -> str | None:
        """Text that YAML took for a structure, where there is just one way to mean it."""
        if not raw:
            return None
        if field.repeats and field.form == "text" and isinstance(raw, dict) and len(raw) == 1:
            ((key, value),) = raw.items()
            if isinstance(value, str):
                return f"{key}: {value}".rstrip()
        if field.name in _JOINED and isinstance(raw, list) and all(type(x) is str for x in raw):
            return _JOINED[field.name].join(raw)
        found = "a list" if isinstance(raw, list) else "a mapping"
        self.fail(where, f"{field.name} must be text, not {found}: put it in quotes")
        return None

    def choice(self, field: Field, text: str, where: Where) -> str | None:
        word = text.lower()
        if word in field.choices:
            return word
        if field.name == "author":  # A person who types a record signs it with a name.
            return text
        if "yes" in field.choices and as_bool(word) is not None:
            return "yes" if as_bool(word) else "no"
        self.fail(
            where,
            f"{field.name} {_quote(text)} is not one of {', '.join(field.choices)}"
            + suggestion(near(text, field.choices, 1)),
        )
        return None

    def nested(self, field: Field, raw: object, where: Where) -> Json | None:
        if not raw or raw in _NOTHING:
            return None
        if isinstance(raw, str) and field.name in CITATION_KEYS:
            raw = split_citation(raw, field.name)
        if not isinstance(raw, dict):
            keys = ", ".join(part.name for part in field.parts)
            self.fail(where, f"{field.name} needs the keys {keys}")
            return None
        item, _ = self.mapping(field.parts, raw, where, field.name)
        for key in ("ref", "to"):
            if key in item:
                item[key] = _tidy_ref(item.get("type", ""), item[key].strip())
        if item.get("type") in RULE_TYPES.values() and "drop" not in item:
            self.sentence(item.get("to") or item.get("ref", ""), item["type"] == "until", where)
        needs_ref = field.name == "influences" and item.get("type") not in (None, "model_knowledge")
        if needs_ref and "ref" not in item:
            self.fail(where, f"a {item['type']} influence needs a ref (TYPE:ROLE:REF)")
        return item or None


def _tidy_ref(kind: str, ref: str) -> str:
    # A document may be a title or a URL, so only what is plainly a path gets cleaned.
    if kind in ("codebase", "file") or (kind == "document" and ref.startswith(("./", ".\\"))):
        return refs.tidy(ref)
    return ref


# The config.

_RETIRED = {"prune_threshold": "nothing is archived by itself; see git journal review"}


def read_settings(raw: object) -> tuple[Settings, list[Complaint]]:
    """The settings, and a warning for each one that had to be passed over."""
    values: Json = {}
    warnings = []
    for where, value in _leaves(raw if isinstance(raw, dict) else {}):
        key = ".".join(map(str, where))
        name = key.rpartition(".")[2]
        if name in _RETIRED:
            warnings.append(Complaint(where, f"{key} is retired and ignored: {_RETIRED[name]}"))
        elif key not in SETTINGS:
            close = [known for known in SETTINGS if known.endswith("." + key)]
            close = close or near(key, SETTINGS, 1)
            message = f"unknown setting {clip(key, 60)!r} is ignored{suggestion(close)}"
            warnings.append(Complaint(where, message))
        elif value not in ("", "~", "null"):
            try:
                values[name] = _convert(key, value)
            except ValueError as error:
                warnings.append(Complaint(where, f"{key} is ignored: it must be {error}"))
    return Settings(**values), warnings


def _leaves(raw: dict[str, object]) -> Iterator[tuple[Where, object]]:
    for key, value in raw.items():
        if key == "review" and isinstance(value, dict):
            yield from (((key, inner), item) for inner, item in value.items())
        elif key != "schema" and not (key == "review" and not value):
            yield (key,), value


def _convert(key: str, value: object) -> bool | int | tuple[str, ...]:
    usual = default_setting(key)
    if isinstance(usual, bool):
        if (flag := as_bool(value)) is None:
            raise ValueError("true or false")
        return flag
    if isinstance(usual, int):
        if not (isinstance(value, str) and value.isdecimal() and len(value) < 9):
            raise ValueError("a whole number")
        return int(value)
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("a list of text")
    if key == "ignore_changes" and not set(items) <= set(CHANGES):
        raise ValueError(f"a list out of {', '.join(CHANGES)}")
    return tuple(map(str, items))


# Older records. Any key that the format does not know is free to use, so a record may hold other
# things under a name that has since become a field.

_NEW_IN_FORMAT_2 = frozenset([*RULE_TYPES, "accepted"])


def _without_free_keys(
    fields: tuple[Field, ...], raw: Json, kind: str, schema: int, warnings: list[Complaint]
) -> tuple[Field, ...]:
    """The fields of a kind, less those whose names this record uses for something else."""
    free = set()
    if kind != "decision" and not isinstance(raw.get("rationale", ""), str):
        free.add("rationale")  # At first only a decision had it.
    if schema == 1 and not _NEW_IN_FORMAT_2.isdisjoint(raw):
        for field in (field for field in fields if field.name in _NEW_IN_FORMAT_2):
            probe = _Validator()
            probe.field(field, raw, ())
            if probe.errors:
                free.add(field.name)
                where, message, _ = probe.errors[0]
                warnings.append(Complaint(where, f"{field.name} is not checked: {message}"))
    return tuple(field for field in fields if field.name not in free) if free else fields


def schema_to_rewrite(data: Json) -> int:
    """The newest format, unless the record has a free key that only format 1 allows."""
    return NEWEST if _NEW_IN_FORMAT_2.isdisjoint(data.get(UNKNOWN, ())) else int(data["schema"])
