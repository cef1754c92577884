"""Reading a project's configuration, which may be damaged or of any shape."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

_STRING = r'("(?:[^"\\\n]++|\\.)*+"?)'


def json_object(text: str) -> Mapping[str, object]:
    """A JSON object that may have comments and trailing commas; empty if it is malformed."""
    text = re.sub(_STRING + r"|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)", r"\1", text)
    try:
        return section(json.loads(re.sub(_STRING + r"|,(?=\s*+[\]}])", r"\1", text)))
    except (ValueError, RecursionError):
        return {}


def toml_table(text: str) -> Mapping[str, object]:
    """A TOML document; empty if it is malformed."""
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def section(value: object, *keys: str) -> Mapping[str, object]:
    """The mapping at a path of keys; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """A setting that may be one string or a list of them."""
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def string(value: object) -> str:
    """A setting that should be a string; empty if it is not."""
    return value if isinstance(value, str) else ""
