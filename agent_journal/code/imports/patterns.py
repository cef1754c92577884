"""Matching a NAME against a module or a path, both written with `/` between their parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence


def covering(pattern: str) -> Callable[[str], bool]:
    """A test for whether a subject is what the pattern names, or lies below it.

    `*` stands for any text within one part, and a part `**` for any number of parts. Nothing
    backtracks, so the time is at most the product of the two lengths.
    """
    if "*" not in pattern:
        prefix = f"{pattern}/"
        return lambda subject: subject == pattern or subject.startswith(prefix)
    runs: list[list[list[str]]] = [[]]  # the parts between one `**` and the next
    for part in pattern.split("/"):
        if part == "**":
            runs.append([])
        else:
            runs[-1].append(part.split("*"))
    return lambda subject: _runs_match(runs, subject.split("/"))


def _runs_match(runs: Sequence[Sequence[list[str]]], parts: list[str]) -> bool:
    at = 0
    for index, run in enumerate(runs):
        last_start = len(parts) - len(run)
        for start in range(at, (last_start if index else min(last_start, 0)) + 1):
            if all(map(_part_matches, run, parts[start:])):
                at = start + len(run)
                break
        else:
            return False
    return True


def _part_matches(literals: list[str], part: str) -> bool:
    """`literals` are the texts between the stars."""
    if len(literals) == 1:
        return part == literals[0]
    first, *middle, last = literals
    at, end = len(first), len(part) - len(last)
    if at > end or not part.startswith(first) or not part.endswith(last):
        return False
    for literal in middle:
        if (found := part.find(literal, at, end)) < 0:
            return False
        at = found + len(literal)
    return True
