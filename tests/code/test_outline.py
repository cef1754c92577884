import subprocess
import sys

import pytest

from agent_journal.code import family, outline, stamp
from tests.code.cases import SAMPLES

SOURCE = b"""\
import os

@overload
def f(a: int): ...
@overload
def f(a: str): ...

class A:
    limit = 1

    @cached
    def f(self):
        self.f = None
        return 1

    class B:
        def g(self): pass
"""


def test_spans_cover_decorators_and_each_overload():
    found = outline("a.py", SOURCE)
    assert found.symbol("f").spans == ((3, 4), (5, 6))
    assert found.symbol("A.f").spans == ((11, 14),)


def test_kinds():
    found = outline("a.py", SOURCE)
    kinds = [found.symbol(name).kind for name in ("f", "A", "A.limit", "A.f")]
    assert kinds == ["function", "class", "field", "method"]


def test_at_line_is_the_innermost_symbol():
    found = outline("a.py", SOURCE)
    lines = (1, 3, 8, 9, 10, 11, 17, 99)
    assert [*map(found.at_line, lines)] == [None, "f", "A", "A.limit", "A", "A.f", "A.B.g", None]


def test_members_are_direct():
    assert outline("a.py", SOURCE).members("A") == ["A.limit", "A.f", "A.B"]


def test_an_exact_name_wins_and_only_whole_parts_match():
    found = outline("a.py", SOURCE)
    assert [found.resolve(typed) for typed in ("f", "B.g", "imit", "")] == [
        ["f"],
        ["A.B.g"],
        [],
        [],
    ]
    assert found.symbol("g") is None


def test_families():
    assert family("a.js") == family("b.TS") == family("x/c.tsx")
    assert family("a.c") == family("a.h") == family("a.cpp") != family("a.cs")
    assert family("notes.txt") is family("py") is family("a.py/README") is None
    assert outline("notes.txt", b"def f(): pass") is None


def test_a_script_without_an_extension_goes_by_its_shebang():
    assert outline("bin/tool", b"#!/usr/bin/env python3\ndef f(): pass").names() == ["f"]
    assert outline("bin/tool", b"#!/bin/sh\nf() { :; }").names() == ["f"]
    assert outline("bin/tool", b"#!/usr/bin/perl\nsub f {}") is None


def test_stamps_differ_by_language_only():
    assert stamp("a.py") == stamp("b/c.py")
    assert stamp("a.vue") == stamp("a.svelte")  # One reader reads both.
    assert len({stamp(sample["path"]) for sample in SAMPLES.values()}) == len(SAMPLES) - 1


def test_only_the_parser_that_is_needed_is_loaded():
    script = (
        "import sys, agent_journal.code as code\n"
        "def loaded(): print(sorted(m for m in sys.modules if '.' not in m\n"
        "    and m.startswith(('tree_sitter', 'markdown_it'))))\n"
        "code.family('a.md'), code.stamp('a.md'), code.stamp('a.go'); loaded()\n"
        "code.outline('a.go', b''); loaded()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["[]", "['tree_sitter', 'tree_sitter_go']"]


@pytest.mark.parametrize(
    ("path", "source", "typed", "name"),
    [
        ("a.kt", b"class A {\n  fun `does x`() {}\n}\n", "A.`does x`", "A.does x"),
        ("a.cpp", b"struct A { int operator()(int); };", "A::operator", "A.operator()"),
        ("a.cpp", b"struct A { A(); };", "A", "A"),
    ],
)
def test_unusual_names(path, source, typed, name):
    assert outline(path, source).resolve(typed) == [name]
