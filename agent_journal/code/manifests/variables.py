"""Variables in the names of dependencies, as Maven, Gradle and MSBuild write them."""

from __future__ import annotations

import re
from collections.abc import Mapping

_VARIABLE = re.compile(r"\$(?:\{([\w.-]++)\}|\(([\w.-]++)\)|(\w++))")
# Variables may refer to each other, in a circle too.
_MAX_ROUNDS = 5
_MAX_LENGTH = 500


def expand(text: str, values: Mapping[str, str]) -> str:
    """A text with the variables that are known filled in. Their names may be in lower case."""

    def value(variable: re.Match[str]) -> str:
        name = variable[1] or variable[2] or variable[3]
        found = values.get(name) or values.get(name.lower(), variable[0])
        return found if len(found) <= _MAX_LENGTH else variable[0]

    for _ in range(_MAX_ROUNDS):
        if "$" in text and len(text) <= _MAX_LENGTH:
            text = _VARIABLE.sub(value, text)
    return text if len(text) <= _MAX_LENGTH else "$"


def is_known(artifact: str) -> bool:
    """Whether a name says enough. A variable at its end, such as Scala's version, does no harm."""
    return bool(artifact) and not artifact.startswith(("$", "@(", "%("))
