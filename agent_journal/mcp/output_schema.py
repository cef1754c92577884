"""The schema of a tool's reply, from the type of its result."""

from __future__ import annotations

import types
from typing import Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from agent_journal import results
from agent_journal.model.records import Json

_JSON_TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    types.NoneType: "null",
}


def of_result(result: type) -> Json:
    """The keys that are the result's own, one level deep.

    In full depth the schemas would be ten times the size of all else in the list of tools.
    """
    shared = get_type_hints(results.ReadResult)
    own = {key: hint for key, hint in get_type_hints(result).items() if key not in shared}
    return {"type": "object", "properties": {key: {"type": _type(h)} for key, h in own.items()}}


def _type(hint: object) -> str | list[str]:
    origin = get_origin(hint)
    if origin in (Union, types.UnionType):
        names = list(dict.fromkeys(str(_type(each)) for each in get_args(hint)))
        return names if len(names) > 1 else names[0]
    if origin is Literal:
        return _JSON_TYPES[type(get_args(hint)[0])]
    return "object" if is_typeddict(hint) else _JSON_TYPES[origin or hint]
