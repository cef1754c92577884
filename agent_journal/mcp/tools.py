"""The tools: what each says of itself, what it takes, and the method of `Journal` behind it.

None archives, restores or keeps an entry, accepts a violation or drops a rule: a person does.
A schema gives one spelling of each argument. The reader also takes those that agents guess, and
refuses the rest: nothing that was sent is dropped.
"""

from __future__ import annotations

import contextlib
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from types import NoneType, UnionType
from typing import Literal, NamedTuple, Union, get_args, get_origin, get_type_hints, is_typeddict

from agent_journal import results
from agent_journal.agents.guidance import RULE_FORMS
from agent_journal.journal import Journal
from agent_journal.model import kinds, validation
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import spelled
from agent_journal.model.records import Json
from agent_journal.model.wording import clip, near, suggestion

LARGEST_BUDGET = 12_000  # with its list of entries, such a briefing fills a reply

_JSON_TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    NoneType: "null",
}

_WANTED = {"string": "text", "integer": "a whole number", "boolean": "true or false"}
_INTEGER = re.compile(r"-?[0-9]{1,15}")
_MAX_ERRORS = 10
# Gemini CLI adds this to every tool, for its own scheduler, and sends it on.
_CLIENTS_OWN = ("wait_for_previous",)

# Keywords of `Journal` that an agent may not pass, or that every tool has in the same way.
_NOT_OFFERED = (
    *("accept", "online", "refresh", "fetch_model", "edit", "only_uncommitted", "all_places"),
    *("self", "author", "stage"),
)
_NOT_GIVEN = ("id", "time", "author", "base", "accepted", "pin", "extractOf")
_SINGULAR = {"influences": "influence", "anchors": "anchor", "rules": "rule"}  # as the flags are
# The list of tools is sent in every session, so this has only what a name does not say.
_HELP = {
    "cite": "PATH:SYMBOL, 'PATH:SYMBOL about WORD' for only its lines with WORD, an id or a URL. "
    "Paths are absolute, or from the root.",
    "rule": "What must stay true: 'no import flask in src/core'.",
    "until": "A rule, or 'date YYYY-MM-DD': when to look again.",
    "influence": "TYPE:ROLE:REF",
    "anchor": "TYPE:REF",
    "cite_changed": "Cite the symbols that uncommitted work changed.",
    "supersedes": "Ids of the entries that this replaces.",
    "inherit": "Keep their citations and rules.",
    "living": "Cited refs that are meant to change.",
    "remove": "Items of any list.",
    "unset": "Fields.",
    "path": "PATH[:LINE|:SYMBOL], absolute or from the root.",
    "as_of": "YYYY-MM-DD",
    "since": "YYYY-MM-DD",
    "budget": "Characters.",
    "all": "Withdrawn entries too.",
    "no_track": "Count no use.",
    "no_codebase": "Check no code.",
    "worktree": "All, in the working files.",
    "anchors": "Check every anchor.",
}


class Argument(NamedTuple):
    name: str
    help: str = ""
    type: Literal["string", "integer", "boolean"] = "string"
    required: bool = False
    repeats: bool = False
    choices: tuple[str, ...] = ()
    parts: tuple[Argument, ...] = ()  # it may come as an object with these keys
    alias: str = ""
    terse: bool = False  # Another tool's schema has its choices and parts.


class Tool(NamedTuple):
    """`journal_X` calls the method `X` of `Journal`, whose keywords are its arguments."""

    method: Callable[..., results.Result]
    description: str
    special: tuple[Argument, ...] = ()  # those that the method's signature lacks, or has otherwise
    effect: Literal["reads", "adds", "overrules"] = "reads"

    @property
    def name(self) -> str:
        return f"journal_{self.method.__name__}"

    @property
    def writes(self) -> bool:
        return self.effect != "reads"

    @property
    def arguments(self) -> tuple[Argument, ...]:
        special = {argument.name for argument in self.special}
        others = (each for each in _of_method(self.method) if each.name not in special)
        return (*self.special, *others, *(_FOR_WRITES if self.writes else _FOR_READS))

    @property
    def input_schema(self) -> Json:
        found = {"type": "object", "properties": {a.name: _property(a) for a in self.arguments}}
        required = [argument.name for argument in self.arguments if argument.required]
        return {**found, "required": required} if required else found

    @property
    def output_schema(self) -> Json:
        """The keys that are the result's own, one level deep.

        In full depth the schemas would be ten times the size of all else in the list of tools.
        """
        result = get_type_hints(self.method, localns={"results": results, "date": date})["return"]
        hints = get_type_hints((get_args(result) or [result])[0])  # `reaffirm` has two.
        own = (key for key in hints if key not in get_type_hints(results.ReadResult))
        return {"type": "object", "properties": {key: {"type": _type(hints[key])} for key in own}}

    def read(self, given: Json) -> Json:
        given = dict(given)
        if self.writes and given.pop("author", None) not in ("agent", None):
            raise UsageError("leave out author: what this server writes is always by 'agent'")
        return _read(self.arguments, given)

    def respelled(self, message: str) -> str:
        """A message for the command line, with its flags as the tool names them."""
        for argument in self.arguments:
            flag = argument.name.replace("_", "-")
            message = re.sub(rf"(?<![\w-])--{flag}(?![\w-])", f"`{argument.name}`", message)
        return message

    def call(self, journal: Journal, values: Json) -> results.Result:
        keywords = as_keywords(values)
        if self.method is Journal.rule:
            return journal.rule(*values["sentence"] or [""])
        if self.method is Journal.handshake and keywords.get("budget", 0) > LARGEST_BUDGET:
            result = self.call(journal, values | {"budget": LARGEST_BUDGET})
            lowered = f"the budget was lowered to {LARGEST_BUDGET:,}, the most there is"
            return {**result, "warnings": [*result["warnings"], lowered]}
        if self.method is Journal.amend:
            keywords["only_uncommitted"] = True
        elif self.writes:
            keywords["author"] = "agent"
        return self.method(journal, **keywords)


def as_keywords(values: Json) -> Json:
    """The values as the keywords of `Journal`'s methods, where `no_track` is `track=False`."""
    plural = {name: field for field, name in _SINGULAR.items()}
    found = {}
    for name, value in values.items():
        if name.startswith("no_"):
            found[name.removeprefix("no_")] = not value
        else:
            found[plural.get(name, name)] = value
    return found


def cited_refs(values: Json, types: tuple[str, ...]) -> list[str]:
    """The refs among the values that are cited as one of `types`, or with no type."""
    return [ref for cited_as, ref in _citations(values) if not cited_as or cited_as in types]


def _citations(values: Json) -> Iterator[tuple[str, str]]:
    """The type of each, where it is given, and the ref."""
    for name in ("influence", "anchor"):
        for item in values.get(name, ()):
            parts = validation.split_citation(item, f"{name}s") if isinstance(item, str) else item
            yield parts["type"].strip(), parts.get("ref", "").strip()
    for ref in [*values.get("cite", ()), *([values["to"]] if "to" in values else ())]:
        first, _, rest = ref.strip().partition(":")
        role, _, last = rest.partition(":")
        is_typed = first in kinds.INFLUENCE_TYPES and rest
        yield (first, last if role in kinds.ROLES else rest) if is_typed else ("", ref.strip())


# Reading what an agent sent


def _read(arguments: tuple[Argument, ...], given: Json, noun: str = "argument") -> Json:
    """The values by name, without those that are null or empty. Names every mistake at once."""
    known = {name: a for a in arguments for name in (a.name, a.alias) if name}
    values: Json = {}
    errors, refused = [], set()
    for key, raw in given.items():
        argument = known.get(spelled(key, "_").replace("-", "_"))
        if argument is None:
            if key not in _CLIENTS_OWN and not key.startswith("_"):
                errors.append(_unknown(key, arguments, noun))
        elif raw is not None and not (isinstance(raw, str) and not raw.strip()):
            try:
                _store(values, argument, raw)
            except UsageError as error:
                errors.append(str(error))
                refused.add(argument.name)
    errors[_MAX_ERRORS:] = []
    for argument in arguments:
        if argument.required and argument.name not in values.keys() | refused:
            what = f"one of {', '.join(argument.choices)}" if argument.choices else argument.help
            errors.append(
                f"missing {argument.name}: {what}" if what else f"missing {argument.name}"
            )
    if errors:
        raise UsageError("\n".join(errors))
    return values


def _unknown(key: str, arguments: tuple[Argument, ...], noun: str) -> str:
    names = [argument.name for argument in arguments]
    hint = suggestion(near(key, names, 1)) or f"; there are {', '.join(names)}"
    return f"unknown {noun} {clip(key, 60)!r}{hint}"


def _store(values: Json, argument: Argument, raw: object) -> None:
    if argument.repeats:
        items = [_value(argument, item) for item in _items(argument, raw)]
        earlier = values.get(argument.name, [])
        values[argument.name] = earlier + [item for item in items if item not in earlier]
    elif values.setdefault(argument.name, value := _value(argument, raw)) != value:
        raise UsageError(f"{argument.name} is given twice, in two spellings")


def _items(argument: Argument, raw: object) -> list[object]:
    """Some clients send a list as JSON text. Text that only looks so, as `[1]` does, stays text."""
    if isinstance(raw, str) and raw.lstrip()[0] in "[{":
        with contextlib.suppress(ValueError, RecursionError):
            decoded = json.loads(raw)
            is_texts = isinstance(decoded, list) and all(isinstance(i, str) for i in decoded)
            raw = decoded if is_texts or argument.parts else raw
    return raw if isinstance(raw, list) else [raw]


def _value(argument: Argument, raw: object) -> object:
    if argument.parts and isinstance(raw, dict):
        try:
            return _read(argument.parts, raw, "key")
        except UsageError as error:
            raise UsageError(f"in {argument.name}: {error}") from None
    # A fraction is refused as text: the version 3.10 has arrived as 3.1.
    word = str(raw) if isinstance(raw, str | int) else None
    if argument.type == "boolean":
        if (truth := validation.as_bool(word)) is not None:
            return truth
    elif argument.type == "integer":
        if _INTEGER.fullmatch(number := str(raw).strip().removesuffix(".0")):
            return int(number)
    elif word is not None and (not isinstance(raw, bool) or "yes" in argument.choices):
        return word
    wanted = _WANTED[argument.type] + (" or an object" if argument.parts else "")
    raise UsageError(f"{argument.name} must be {wanted}, not {clip(json.dumps(raw), 60)}")


# The schemas, from the signatures of `Journal` and from the format


def _property(argument: Argument) -> Json:
    one: Json = {"type": argument.type}
    if argument.choices and not argument.terse:
        one["enum"] = list(argument.choices)
    if argument.parts and not argument.terse:
        parts = {part.name: {"type": part.type} for part in argument.parts}
        one = {"anyOf": [one, {"type": "object", "properties": parts}]}
    if argument.repeats:
        one = {"type": "array", "items": one}
    return one | {"description": argument.help} if argument.help else one


def _type(hint: object) -> str | list[str]:
    origin = get_origin(hint)
    if origin in (Union, UnionType):
        names = list(dict.fromkeys(str(_type(each)) for each in get_args(hint)))
        return names if len(names) > 1 else names[0]
    if origin is Literal:
        return _JSON_TYPES[type(get_args(hint)[0])]
    return "object" if is_typeddict(hint) else _JSON_TYPES[origin or hint]


def _of_method(method: Callable[..., object]) -> Iterator[Argument]:
    """Its named parameters. One that is true by default becomes `no_NAME`, as its flag does."""
    for name, parameter in inspect.signature(method).parameters.items():
        if name in _NOT_OFFERED or parameter.kind.name.startswith("VAR_"):
            continue
        spelling = f"no_{name}" if parameter.default is True else name
        types = parameter.annotation.split(" | ")
        yield Argument(
            spelling,
            _HELP.get(spelling, ""),
            "boolean" if "bool" in types else "integer" if "int" in types else "string",
            required=parameter.default is parameter.empty,
            repeats="Iterable[str]" in types,
        )


def _of_records(family: kinds.Family) -> list[Argument]:
    """The kind, and the fields of all kinds of the family. Only a kind can require one."""
    members = kinds.kinds_of(family)
    fields = {field.name: field for kind in members for field in kinds.all_fields(kind)}
    needs = f"Needs: {', '.join(map(_needs, members))}." if family == "entry" else ""
    return [
        Argument("kind", needs, required=True, choices=tuple(kind.name for kind in members)),
        *(argument._replace(required=False) for argument in _of_fields(fields.values())),
    ]


def _of_fields(fields: Iterable[kinds.Field]) -> Iterator[Argument]:
    for field in fields:
        if field.name not in _NOT_GIVEN:
            yield Argument(
                name := _SINGULAR.get(field.name) or spelled(field.name, "_"),
                _HELP.get(name, ""),
                "boolean" if field.form == "flag" else "string",
                required=field.required,
                repeats=field.repeats,
                choices=field.choices,
                parts=tuple(_of_fields(field.parts)),
                alias=field.name if field.name in _SINGULAR else "",
            )


def _needs(kind: kinds.Kind) -> str:
    return f"{kind.name} {'+'.join(field.name for field in kind.fields if field.required)}"


# The tools

_REPO = Argument("repo", "Another worktree's path.")
_FOR_READS = (
    Argument("brief", "Omit what passes.", "boolean"),
    Argument("workspace", "Default: all."),
    _REPO,
)
_FOR_WRITES = (
    Argument("stage", "git add it.", "boolean"),
    Argument("workspace", "Default: 'default'."),
    _REPO,
)
_ID = Argument("id", required=True)
_AS_IN_RECORD = [
    argument._replace(help="", terse=True)
    for argument in (*_of_records("entry"), *_of_method(Journal.record))
    if argument.name != "kind"
]

_TOOLS = (
    Tool(
        Journal.handshake,
        "The constraints and the most relevant entries. Call it at the start, unless a hook has "
        "briefed you.",
    ),
    Tool(
        Journal.search,
        "Ask before you decide what may be decided already. With no hit, see weak and try other "
        "words.",
        (Argument("query", required=True),),
    ),
    Tool(
        Journal.why,
        "Call before you change code, with brief: the entries and rules that apply to it.",
    ),
    Tool(Journal.show, "One record in full, or the entries that pass the filters."),
    Tool(Journal.trace, "All that an id, a subject or a cited ref rests on."),
    Tool(
        Journal.decay,
        "Check citations and rules, by default at HEAD. After your edits pass changed, for only "
        "what uncommitted work broke.",
    ),
    Tool(
        Journal.rule,
        f"Try rules on the working files before you record them: {'; '.join(RULE_FORMS)}",
        (Argument("sentence", required=True, repeats=True, alias="rule"),),
    ),
    Tool(Journal.explain, "The commit and the diff behind an entry's alarms."),
    Tool(Journal.status, "Alarms, and all else that waits for a person."),
    Tool(Journal.stats, "Counts of the records."),
    Tool(Journal.review, "Entries that a person might archive."),
    Tool(
        Journal.record,
        "Record what the code cannot tell: a choice, a rejected option, an assumption. Never a "
        "task log. Write the code first, and cite the symbols that it rests on, or "
        "model_knowledge.",
        (*_of_records("entry"), Argument("id")),
        "adds",
    ),
    Tool(
        Journal.amend,
        "Correct an uncommitted entry. Fields are journal_record's; lists are added to.",
        (_ID, *_AS_IN_RECORD),
        "overrules",
    ),
    Tool(
        Journal.observe,
        "Note a tool's result or the toolchain, for an entry to cite.",
        (*_of_records("observation"), Argument("id")),
        "adds",
    ),
    Tool(Journal.confirm, "Say that an entry proved right, and what showed it.", effect="adds"),
    Tool(
        Journal.invalidate,
        "Say that an entry was never sound. If it was right in its day, supersede it instead.",
        effect="overrules",
    ),
    Tool(
        Journal.reaffirm,
        "Say that an entry stands though its code changed, and note what you checked. Never to "
        "silence an alarm. For one citation, ref: replace it by to, follow its move, or drop it.",
        (_ID, Argument("note", required=True)),
        "overrules",
    ),
)
TOOLS = {tool.name: tool for tool in _TOOLS}
