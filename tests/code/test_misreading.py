"""Edits that a careless reading would hide, and respellings that it would report."""

import re

import pytest

from agent_journal.code import outline
from agent_journal.code.fingerprint import changes
from agent_journal.code.symbols import Wanted


def read(path, source, name="f"):
    found = outline(path, source if isinstance(source, bytes) else source.encode())
    return found.symbol(found.resolve(name)[0])


def changed(path, source, old, new):
    assert old in source
    return changes(*(read(path, text).fingerprint for text in (source, source.replace(old, new))))


@pytest.mark.parametrize(
    ("path", "source", "old", "new"),
    [
        ("a.sh", "f() {\n  [ $a $b 1 ] && rm /app/cache\n}\n", "app/", "app /"),
        ("a.sh", "f() {\n  [ $a $b 1 ] && echo a#b\n}\n", "#b", "#c"),
        ("a.js", "function f(p: P) {\n  return <p>https://a {p.a}</p>;\n}\n", "p.a", "p.b"),
        ("a.js", "function f(p: P) {\n  return /a b/.test(p);\n}\n", "a b", "a  b"),
        ("a.js", "function f(p: P) {\n  return\n  p;\n}\n", "return\n ", "return"),
        ("a.py", "def f():\n  a = $\n  if a:\n    b()\n    c()\n", "    c()", "  c()"),
        ("a.py", "def f():\n  if $:\n    b()\n    c()\n", "    c()", "  c()"),
        ("a.rb", "def f\n  b ->(c; d) do %w[a #b] end, &:e\nend\n", "#b", "#c"),
        ("a.go", "package p\nfunc f() {\n\tb := make(c...)\n\td(1)\n}\n", "d(1)", "d(2)"),
        ("a.sh", "f() {\n  cat <<A <<B\na\nA\n# b\nB\n}\n", "# b", "# c"),
        ("a.c", "void f() {\n  g(a; // b\n}\n", "// b", "// c"),
        ("a.yaml", 'f:\n  a: "one two\n  three"\n', "one two", "one  two"),
    ],
)
def test_what_does_not_parse_is_compared_as_it_is_written(path, source, old, new):
    assert read(path, source).broken
    assert changed(path, source, old, new)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.sh", "f() {\n  [ $a $b c ]\nh 1\n}\ng() { h 3; }\n"),
        ("a.js", "function f(a: P) {\nk();\nh(1);\n}\nfunction g() { h(3); }\n"),
        ("a.go", "package p\nfunc f() {\n\tmake(c...)\nh(1)\n}\nfunc g() { h(3) }\n"),
        ("a.rb", "def f\n  b ->(c; d) do 0 end, &:e\nh(1)\nend\ndef g\n  h(3)\nend\n"),
    ],
)
def test_what_does_not_parse_is_covered_to_its_end_however_it_is_indented(path, source):
    assert changed(path, source, "1", "2")
    assert changed(path, source, "3", "4") == ()
    old, new = (
        outline(path, text.encode()).interior.excerpt("f", Wanted("h")).fingerprint
        for text in (source, source.replace("1", "2"))
    )
    assert changes(old, new)


@pytest.mark.parametrize(
    ("path", "source", "old", "new"),
    [
        ("a.py", "def f():\n  try: a()\n  except (A, B): pass\n", "(A, B)", "A, B"),
        ("a.ts", 'interface f {\n  <T>(a: T): T\n  <T>(): import("x").N[]\n}\n', "T\n", "T;\n"),
        ("a.js", 'const f = () => <p class="a" for="b" />;\n', " for", "\n  for"),
        ("a.sh", "f() {\n  exec 3<>lock\n}\n", "  exec", "  # A comment.\n\texec"),
        ("a.go", "package p\nfunc f() { g(new(1+2)) }\n", "1+2", "1 + 2"),
        ("a.toml", "f = { a = 1, b = 2 }\n", "a = 1, b = 2 ", "\n  a = 1,\n  b = 2,\n"),
    ],
)
def test_code_that_the_grammar_rejects_may_be_reformatted(path, source, old, new):
    assert changed(path, source, old, new) == ()


@pytest.mark.parametrize(
    ("path", "source", "old", "new"),
    [
        ("a.sh", "f() {\n  exec 3<>lock\n}\n", "<>", "<"),
        ("a.rs", 'unsafe extern "C" { safe fn f(); }\n', "safe fn", "fn"),
        ("a.rs", "fn f() { g::<-1>() }\n", "-1", "1"),
        ("a.ts", "interface f<in T> { a: T }\n", "in T", "out T"),
        ("a.ts", "class f { static [a: string]: 1 }\n", "static ", ""),
        ("a.py", "def f[**P = Q](): pass\n", "**", ""),
        ("a.java", "value class f {}\n", "value ", ""),
        ("a.kt", "fun f() = when (a) {\n  is B if c -> 1\n  else -> 2\n}\n", "if c", "if !c"),
        ("a.rb", "def f\n  a\n    && b\nend\n", "&&", "||"),
        ("a.php", "<?php function f() { (void) g(); }\n", "(void) ", ""),
    ],
)
def test_what_is_hidden_from_the_grammar_still_counts(path, source, old, new):
    assert not read(path, source).broken
    assert changed(path, source, old, new)


@pytest.mark.parametrize(
    ("encoding", "character"),
    [("shift_jis", "能"), ("cp932", "表"), ("big5", "功"), ("gbk", "乗"), ("euc_kr", "한")],
)
@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("a.py", '# coding: {}\ndef f():\n    return ("{}", "#a", 30)\n'),
        ("a.java", 'class A {{ // {}\n  void f() {{\n    g("{}", "//a", 30);\n  }}\n}}\n'),
        ("a.cpp", 'void f() {{ // {}\n  g("{}"+a, "//a", 30);\n}}\n'),
        ("a.c", "void f() {{ // {} {}\n  g(30);\n}}\n"),
    ],
)
def test_half_a_character_is_never_syntax(path, template, encoding, character):
    source = template.format(encoding, character).encode(encoding)
    assert not read(path, source).broken
    assert changed(path, source, b"30", b"99") == ("body",)


def test_an_escaped_quote_after_a_latin_1_letter_is_no_half_character():
    source = b'int f() { puts("\\"caf\xe9\\" }");\n  return 30;\n}\n'
    assert not read("a.c", source).broken
    assert changed("a.c", source, b"30", b"99") == ("body",)


@pytest.mark.parametrize("encoding", ["shift_jis", "euc_jp", "iso2022_jp", "gb18030", "utf-16-be"])
def test_a_file_is_decoded_as_it_states(encoding):
    code = "\ndef f():\n    return '能力'\n"
    converted = read("a.py", f"# coding: {encoding}{code}".encode(encoding))
    assert converted.fingerprint == read("a.py", code).fingerprint


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def f():\n    a = 0  # c\r    return 1\n"),
        ("a.js", "function f() {\n  // c\r  return 1\n}\n"),
        ("a.java", "class A {\n  int f() { // c\r  return 1;\n} }\n"),
        ("a.c", "int f() {\n  // c\r  return 1;\n}\n"),
        ("a.php", "<?php function f() {\n  // c\r  return 1;\n}\n"),
        ("a.yaml", "f:\n  a: 0 # c\r  b: 1\n"),
        ("a.sh", "f() {\n  echo a\r#1\n}\n"),
    ],
)
def test_a_lone_carriage_return_hides_no_code(path, source):
    assert changed(path, source, "1", "2")


@pytest.mark.parametrize(
    ("path", "source", "is_itself"),
    [
        ("a.rs", "fn f() { fs::f() }", False),
        ("a.rs", "fn f() { <A as B>::f() }", False),
        ("a.rs", "fn f() { f() }", True),
        ("a.rs", "impl A { fn f() { Self::f(); A::f() } }", True),
        ("a.rs", "impl A { fn f(&self) { f() } }", False),
        ("a.cpp", "void f() { std::f(); }", False),
        ("a.cpp", "template <class T> void A<T>::f() { f(); }", True),
        ("a.php", "<?php class A { function f() { parent::f(); } }", False),
        ("a.php", "<?php class A { function f() { static::f(); } }", True),
        ("a.php", "<?php function f() { \\B\\f(); }", False),
        ("a.java", "class A { void f() { g(B::f); } }", False),
        ("a.kt", "fun f() = g(B::f)\n", False),
        ("a.rb", "def f\n  B::f\nend\n", False),
        ("a.py", "class A:\n  def f(self): f()\n", False),
        ("a.py", "class A:\n  def f(self): self.f()\n", True),
    ],
)
def test_a_namesake_is_not_the_symbol_itself(path, source, is_itself):
    renamed = read(path, re.sub(r"\bf\b", "h", source), "h")
    assert (renamed.fingerprint == read(path, source).fingerprint) == is_itself
