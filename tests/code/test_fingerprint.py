import pytest

from agent_journal.code import outline
from agent_journal.code.fingerprint import changes, distinctive, likeness, same_body
from tests.code.cases import SAMPLES


def of(source, name, path="a.py"):
    return outline(path, source.encode()).symbol(name).fingerprint


def retagged(fingerprint):
    return "v1:000000" + fingerprint[len("v1:000000") :]


@pytest.mark.parametrize("language", SAMPLES)
def test_is_one_short_plain_word(language):
    found = outline(SAMPLES[language]["path"], SAMPLES[language]["source"].encode())
    for name in found.names():
        fingerprint = found.symbol(name).fingerprint
        assert fingerprint.startswith(("v1:", "v2:"))
        assert len(fingerprint) <= 80
        assert set(fingerprint[3:]) <= set("0123456789abcdef.")


def test_changes_come_in_a_fixed_order():
    before = of("def f(a: int): return 1", "f")
    after = of("async def f(a: str): return 2", "f")
    assert changes(before, after) == ("signature", "annotations", "body")


def test_another_grammar_is_not_comparable_unless_the_hashes_agree():
    one, other = of("def f(): return 1", "f"), of("def f(): return 2", "f")
    assert changes(retagged(one), one) == ()
    assert changes(retagged(one), other) is None


@pytest.mark.parametrize("bad", ["", "v1:", "v1:abc", "v99:" + of("X = 1", "X")[3:], "\n"])
def test_a_malformed_fingerprint_says_nothing(bad):
    good = of("X = 1", "X")
    assert (changes(bad, good), changes(good, bad), likeness(bad)) == (None, None, None)
    assert not distinctive(bad)
    assert not same_body(bad, bad)


@pytest.mark.parametrize(
    ("path", "template", "name"),
    [
        ("a.py", "def NAME(n): return n * NAME(n - 1)", "NAME"),
        ("a.py", "class A:\n def NAME(self): return self.NAME() + other.old()", "A.NAME"),
        ("a.py", "class NAME:\n def copy(self) -> NAME: return NAME()", "NAME"),
        ("a.js", "const NAME = (n) => NAME(n - 1)", "NAME"),
        ("a.go", "package p\nfunc NAME(n int) int { return NAME(n - 1) }", "NAME"),
        ("a.go", "package p\nfunc (t T) NAME() int { return t.NAME() + u.old() }", "T.NAME"),
        ("a.rs", "impl T { fn NAME(&self) { self.NAME(); Self::NAME(self) } }", "T.NAME"),
        ("A.java", "class NAME { NAME() {} NAME copy() { return new NAME(); } }", "NAME"),
        ("a.cpp", "class NAME { NAME(); ~NAME(); NAME(const NAME&); };", "NAME"),
        ("a.cs", "class NAME { NAME() {} ~NAME() {} }", "NAME"),
        ("a.php", "<?php class A { function NAME() { return $this->NAME(); } }", "A.NAME"),
        ("a.rb", "class A\n def NAME(n) = NAME(n - 1)\nend", "A.NAME"),
        ("a.sh", "NAME() { NAME x; }", "NAME"),
        ("a.toml", "[NAME]\nx = 1", "NAME"),
        ("a.md", "# NAME\n\nSome text.", "NAME"),
    ],
)
def test_a_rename_changes_nothing(path, template, name):
    old, new = (
        of(template.replace("NAME", word), name.replace("NAME", word), path)
        for word in ("old", "fresh")
    )
    assert changes(old, new) == ()
    assert likeness(old) == likeness(new)


def test_a_method_moved_to_the_top_level_is_alike():
    method = of("class A:\n    def f(a):\n        if a:\n            return 1", "A.f")
    assert likeness(method) == likeness(of("def g(a):\n  if a:\n    return 1", "g"))


def test_calling_another_function_instead_of_itself_is_a_change():
    assert changes(of("def f(): f()", "f"), of("def f(): g()", "f")) == ("body",)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(): pass", False),
        ("def f(a, b, c, d, e): return None", False),
        ("def f(self): return self.x", False),
        ('def f():\n "A long docstring that says a great deal about it."', False),
        ("f = 1", False),
        ("def f(a, b): return a + b * 2", True),
        ("f = 'https://example.org/a/long/and/particular/address'", True),
    ],
)
def test_distinctive(source, expected):
    assert distinctive(of(source, "f")) is expected


def test_same_body_ignores_the_signature():
    original = of("def f(a): return a + 1", "f")
    assert same_body(original, of("@cache\ndef g(a: int, b=0): return a + 1", "g"))
    assert not same_body(original, of("def f(a): return a + 2", "f"))
    assert not same_body(of("X = 1", "X"), of("X = 2", "X"))


@pytest.mark.parametrize(
    ("path", "template", "split", "whole", "found"),
    [
        ("a.c", "char *f(void) { return %s; }", r'"\1" "1"', r'"\11"', ("body",)),
        ("a.c", "char *f(void) { return %s; }", r'"\xe9" "a"', r'"\xe9a"', ("body",)),
        ("a.c", "char *f(void) { return %s; }", r'"\033" "1"', r'"\0331"', ()),
        ("a.c", "char *f(void) { return %s; }", r'"\xe9" "z"', r'"\xe9z"', ()),
        ("a.java", "class f { String s() { return %s; } }", r'"\1" + "1"', r'"\11"', ("body",)),
        ("a.rb", "def f = %s", r'"\1" + "1"', r'"\11"', ("body",)),
        ("a.py", "def f(): return %s", r'"\1" "1"', r'"\11"', ("body",)),
    ],
)
def test_joining_strings_does_not_lengthen_an_escape(path, template, split, whole, found):
    assert changes(of(template % split, "f", path), of(template % whole, "f", path)) == found
