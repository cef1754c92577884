"""How each ecosystem compares a pattern with the name of a package."""

from __future__ import annotations

import re


def wildcard(pattern: str, name: str) -> bool:
    """`*` stands for any text. Each piece is taken at its first place, so the time is linear."""
    first, *rest = pattern.split("*")
    if not rest:
        return name == first
    if not name.startswith(first):
        return False
    position = len(first)
    for piece in rest[:-1]:
        position = name.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return name.endswith(rest[-1], position)


def folded(pattern: str, name: str) -> bool:
    """For Python and Cargo, where neither case nor the kind of separator counts."""
    return wildcard(_fold(pattern), _fold(name))


def npm(pattern: str, name: str) -> bool:
    """A scope, such as `@babel`, covers its packages."""
    return _covers(pattern, name) if pattern.startswith("@") else wildcard(pattern, name)


def composer(pattern: str, name: str) -> bool:
    """A vendor covers its packages."""
    return _covers(pattern.lower(), name.lower())


def nuget(pattern: str, name: str) -> bool:
    return wildcard(pattern.lower(), name.lower())


def go(pattern: str, name: str) -> bool:
    """A path covers what is below it, and so its major versions: `/v2`, or `.v2` at gopkg.in."""
    return _covers(pattern, name) or (
        name.startswith("gopkg.in/") and _covers(pattern, re.sub(r"\.v[0-9]+", "", name, count=1))
    )


def maven(pattern: str, name: str) -> bool:
    """`group:artifact`, or either of the two."""
    return any(wildcard(pattern, spelling) for spelling in (name, *name.split(":")))


def gradle(pattern: str, name: str) -> bool:
    """As Maven. The catalog behind `libs.okhttp` is another file, so the alias has to do."""
    alias = _fold(name).removeprefix("libs-") if name.startswith("libs.") else ""
    group, _, artifact = _fold(pattern).rpartition(":")
    if alias and not group:
        return wildcard(artifact, alias) or wildcard(pattern, name)
    if alias and alias.endswith(artifact) and artifact:
        # `libs.androidx.core.ktx` is androidx.core:core-ktx; `libs.retrofit.gson` is not Gson.
        return set(alias.removesuffix(artifact).split("-")) <= {"", *group.split("-")}
    return maven(pattern, name)


def _covers(pattern: str, name: str) -> bool:
    return wildcard(pattern, name) or wildcard(f"{pattern.removesuffix('/')}/*", name)


def _fold(name: str) -> str:
    """A name as PEP 503 normalises it."""
    return re.sub(r"[-_.]+", "-", name).lower()
