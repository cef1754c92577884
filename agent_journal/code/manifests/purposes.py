"""What a name says about a group of dependencies, in formats that have no other way to say it."""

from __future__ import annotations

import re

_NOT_RUNTIME = re.compile(
    r"dev(el|elop|elopment|tools?|container)?|local|debug|tool(s|ing)|release|packaging"
    r"|(py|unit)?test(s|ing)?|e2e|qa|r?spec|cucumber|coverage|tox|nox|ci|bench(marks?)?"
    r"|docs?|documentation|rtd|readthedocs|sphinx|mkdocs"
    r"|lint(ers?|ing)?|style|format(ting)?|typing|typecheck(ing)?|mypy|pylint|flake8|rubocop"
    r"|build|optionals?|extras?"
)


def names_other_purpose(name: str) -> bool:
    """Whether a name is a word for development, tests, builds or optional features."""
    return _NOT_RUNTIME.fullmatch(name.lower()) is not None


def mentions_other_purpose(name: str) -> bool:
    """Whether one of the words of a name is such a word, as in `requirements-dev.txt`."""
    return any(map(names_other_purpose, re.split(r"[\W_]+", name)))
