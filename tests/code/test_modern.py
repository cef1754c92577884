"""Valid code that is newer than its grammar, or that the grammar is known to reject."""

import re

import pytest

from agent_journal.code import outline
from agent_journal.code.fingerprint import changes
from tests.code.modern_cases import CASES

PATHS = sorted({case.path for case in CASES})


def read(case, source=None):
    found = outline(case.path, (source or case.source).encode())
    return next((found.symbol(name) for name in found.resolve("f")), None)


@pytest.mark.parametrize("path", PATHS)
def test_the_symbol_is_found(path):
    found = [(case, read(case)) for case in CASES if case.path == path]
    assert [case.line for case, symbol in found if not symbol or symbol.broken == case.parses] == []


@pytest.mark.parametrize("path", PATHS)
def test_an_edit_to_any_name_or_number_drifts(path):
    missed = []
    for case in (case for case in CASES if case.path == path):
        pinned = read(case)
        for token in re.finditer(r"\b(?:[a-eA-E]|one|two|\d+)\b", case.source):
            line = case.source.count("\n", 0, token.start()) + 1
            if any(first <= line <= last for first, last in pinned.spans):
                head, tail = case.source[: token.end()], case.source[token.end() :]
                now = read(case, f"{head}{1 if token[0].isdigit() else 'q'}{tail}")
                if now and changes(pinned.fingerprint, now.fingerprint) == ():
                    missed.append((case.line, token[0]))
    assert missed == []
