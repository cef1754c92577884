"""Syntax errors, odd encodings and hostile sizes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.code import outline
from agent_journal.code.fingerprint import changes
from tests.code.cases import SAMPLES

QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def everything(path, source):
    found = outline(path, source)
    return {name: found.symbol(name) for name in found.names()}


def test_an_error_inside_a_method_breaks_it_and_its_class_only():
    source = b"class A:\n  def f(self):\n    a = 1\n    b = (\n  def g(self): pass\ndef h(): pass\n"
    broken = {name: symbol.broken for name, symbol in everything("a.py", source).items()}
    assert broken == {"A": True, "A.f": True, "A.g": False, "h": False}


def test_an_edit_within_the_unparsed_part_of_a_symbol_is_still_a_mismatch():
    one, other = (
        outline("a.py", b"def f():\n  a = 1\n  b = (%d\n" % n).symbol("f").fingerprint
        for n in (1, 2)
    )
    assert changes(one, other) == ("body",)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", b"# gone\ngone()\ndef hidden(a, b:\n    return 1\n"),
        ("a.js", b"// gone\ngone();\nfunction hidden(a, {\n  return 1;\n"),
        ("a.c", b"int x = gone();\nint hidden(int a, {\n  return 1;\n"),
        ("a.yml", b"# gone\na: 1\nhidden: [1\nb: 2\n"),
        ("a.toml", b"# gone\na = 1\nhidden = [1\nb = 2\n"),
        ("a.json", b'{\n // gone\n "hidden" 1\n}'),
    ],
)
def test_only_a_name_in_the_unparsed_part_is_in_doubt(path, source):
    found = outline(path, source)
    symbol = found.symbol("hidden")
    assert symbol.broken if symbol else found.in_doubt("hidden")
    assert not found.in_doubt("gone")


def test_what_a_macro_with_its_own_syntax_defines_is_in_doubt():
    found = outline("a.rs", b"bitflags! { struct F: u8 { const A = gone(); } }\n")
    assert [found.in_doubt(name) for name in ("F", "F.A", "gone")] == [True, True, False]


@pytest.mark.parametrize("language", ["java", "javascript", "rust", "cpp", "ruby", "go", "kotlin"])
def test_a_merge_conflict_leaves_the_other_symbols_alone(language):
    path, source = SAMPLES[language]["path"], SAMPLES[language]["source"]
    (line,) = (line for line in source.splitlines(keepends=True) if "parsing it" in line)
    at = source.count("\n", 0, source.index(line)) + 1
    conflict = f"<<<<<<< HEAD\n{line}=======\n{line}>>>>>>> other\n"
    after = everything(path, source.replace(line, conflict).encode())
    for name, symbol in everything(path, source.encode()).items():
        around = any(first <= at <= last for first, last in symbol.spans)
        assert (after[name].fingerprint != symbol.fingerprint) == around, name


def test_a_half_typed_function_keeps_its_decorator_from_the_next():
    sound = everything("a.py", b"def f(): pass\n")["f"]
    beside = everything("a.py", b"@cache\ndef half(\ndef f(): pass\n")["f"]
    assert beside.fingerprint == sound.fingerprint


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
def test_encodings(encoding):
    text = "def café():\r\n    return 'é'\r\n"
    assert everything("a.py", text.encode(encoding)) == everything("a.py", text.encode())


@pytest.mark.parametrize(
    ("path", "before", "opener", "core", "closer", "after"),
    [
        ("a.py", "x = ", "(-", "1", ")", ""),
        ("a.py", "x = ", "1 + ", "1", "", ""),
        ("a.js", "const x = ", "{a: ", "1", "}", ""),
        ("a.js", "", "function x() {", "1", "}", ""),
        ("a.java", "", "class x {", "int a = 1;", "}", ""),
        ("a.cpp", "", "namespace x {", "int a = 1;", "}", ""),
        ("a.c", "int x = ", "(", "1", ")", ";"),
        ("a.json", '{"x": ', "[", "1", "]", "}"),
        ("a.toml", "x = ", "[", "1", "]", ""),
        ("a.yml", "x: ", "[", "1", "]", ""),
    ],
)
def test_a_change_is_seen_at_any_depth(path, before, opener, core, closer, after):
    one, other = (
        outline(path, f"{before}{opener * 2000}{inner}{closer * 2000}{after}".encode()).symbol("x")
        for inner in (core, core.replace("1", "2"))
    )
    assert changes(one.fingerprint, other.fingerprint)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "".join(f"{' ' * n}if a:\n" for n in range(1200)) + " " * 1200 + "x = 'a'"),
        ("a.yml", "".join(f"{' ' * n}x:\n" for n in range(600))),
        ("a.yml", "- " * 5000 + "x"),
        ("a.js", "x\0\0" * 1000),
    ],
    ids=["python blocks", "yaml mappings", "yaml lists", "binary"],
)
def test_what_a_parser_cannot_take_leaves_every_name_in_doubt(path, source):
    found = outline(path, source.encode())
    assert found.names() == []
    assert found.in_doubt("x")


@pytest.mark.parametrize("language", SAMPLES)
@QUICK
@given(data=st.data())
def test_any_bytes_give_an_outline(language, data):
    path, source = SAMPLES[language]["path"], SAMPLES[language]["source"].encode()
    for _ in range(3):
        start = data.draw(st.integers(0, len(source)))
        noise = data.draw(st.binary(max_size=6) | st.sampled_from([b"(", b"}", b'"', b"\n", b"\\"]))
        source = source[:start] + noise + source[start + data.draw(st.integers(0, 30)) :]
    for symbol in everything(path, source).values():
        assert changes(symbol.fingerprint, symbol.fingerprint) == ()
        assert all(1 <= first <= last for first, last in symbol.spans)
