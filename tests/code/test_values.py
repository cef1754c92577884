"""The literal that a name is set to, in every language."""

import json

import pytest

from agent_journal.code import values

FOUND = [
    ("a.py", "A = 60 * 60  # an hour", "A", 3600),
    ("a.py", "A: Final = -(7 // 2) + 2**3 % 5", "A", 0),
    ("a.py", "A = 7 / 2", "A", 3.5),
    ("a.py", "A = -2**2", "A", -4),
    ("a.py", "A = 1_000 + 0xff + 1e-1", "A", 1255.1),
    ("a.py", "A = ('a\\n' r'\\d')", "A", "a\n\\d"),
    ("a.py", "A, B = 1, None", "B", None),
    ("a.py", "A = 1\ndef f():\n    A = 2\n    g(\n  A=3)", "A", 1),
    ("a.py", "class C:\n  def __init__(self, *, t: float = 5.0): ...", "C.__init__.t", 5.0),
    ("a.py", "class C:\n  def get(self, follow=False): ...", "get.follow", False),
    ("a.py", "L = Limits(a=f(1, b=2), b=20)", "L.b", 20),
    ("a.py", "L = {'a': {'b.c': 1 << 4}}", "L.a.b.c", 16),
    ("a.js", "export const A = `x` + 'y'", "A", "xy"),
    ("a.js", "const f = ({ a = 1, b: c = 2 } = {}) => a", "f.b", 2),
    ("a.js", "function f({ a = 1 }, b = 7 / 2) {}", "f.b", 3.5),
    ("a.js", "const L = new Pool({ max: 10n })", "L.max", 10),
    ("a.ts", "export const L = { a: { b: 5 as const } } as const", "L.a.b", 5),
    ("a.ts", "class C { m(a: number = 3, b?: string) {} }", "C.m.a", 3),
    ("a.tsx", "function C({ size = 'm' }: Props) {}", "C.size", "m"),
    ("a.go", "package p\nconst A = 1<<4 + 7/2", "A", 19),
    ("a.go", "package p\nconst A, B = 0755, `a\\n`", "A", 493),
    ("a.go", "package p\nvar L = &Limits{Max: -7 / 2}", "L.Max", -3),
    ("a.rs", "const A: u64 = 4u64 * 1_024 as u64;", "A", 4096),
    ("a.rs", 'static L: C = C { a: r#"x"#, ..D };', "L.a", "x"),
    ("A.java", "class A { static final long T = 5L << 32; }", "T", 5 << 32),
    ("A.java", 'class A { static final Map M = Map.of("a", 1.5f); }', "M.a", 1.5),
    ("a.c", "#define A (4U * 1024) /* bytes */", "A", 4096),
    ("a.c", 'struct c L = { .a = "x" "y", .b = 2 };', "L.a", "xy"),
    ("a.cpp", "constexpr int A{1'000};", "A", 1000),
    ("a.cpp", "void f(std::map<int, int> m, int n = -7 % 2);", "f.n", -1),
    ("a.cs", 'class A { const string S = @"a\\b"; }', "A.S", "a\\b"),
    ("a.cs", "class A { void M(int n = 010) {} }", "A.M.n", 10),
    ("a.cs", "class A { static O o = new O() { Max = 2.5m }; }", "o.Max", 2.5),
    ("a.rb", "A = -7 / 2", "A", -4),
    ("a.rb", "L = { :a => 'x'.freeze, b: :fast }.freeze", "L.b", "fast"),
    ("a.rb", "def f(a, wait: 3)\nend", "f.wait", 3),
    ("a.php", "<?php const A = 'a' . \"b\";", "A", "ab"),
    ("a.php", "<?php define('L', ['a' => TRUE]);", "L.a", True),
    ("a.php", "<?php function f(int $n = 2 ** 3) {}", "f.n", 8),
    ("a.kt", "const val A = 1 shl 2 + 1", "A", 8),
    ("a.kt", 'val L = mapOf("a" to 2L)', "L.a", 2),
    ("a.kt", "fun f(vararg a: Int, n: Int = 4) {}", "f.n", 4),
    ("a.sh", 'A="30"', "A", 30),
    ("a.sh", "A=$((60 * 7 / 8))", "A", 52),
    ("a.sh", ': "${A:=fast}"', "A", "fast"),
    ("a.tf", 'resource "a" "b" {\n  ttl = 60 * 5\n}', "a.b.ttl", 300),
    ("a.tf", 'variable "n" { default = "x" }', "var.n", "x"),
    ("a.swift", "enum L { static let a: Int = 1 << 2 + 1 }", "L.a", 5),
    ("a.swift", "func f(to n: Int = 4) {}", "f.n", 4),
    ("a.scala", "object L { val A = 2L * 3 }", "L.A", 6),
    ("a.dart", "const a = 'x' 'y';", "a", "xy"),
    ("a.dart", "const t = Duration(seconds: 5);", "t.seconds", 5),
    ("a.lua", "local A <const> = 7 // 2", "A", 3),
    ("a.lua", "local M = { a = 'x' .. 'y' }", "M.a", "xy"),
    ("a.ex", "defmodule A do\n  @limit 1_000\nend", "limit", 1000),
    ("a.exs", "config :app, Repo, pool_size: 10", "Repo.pool_size", 10),
    ("a.css", ":root { --gap: 4px }", "--gap", "4px"),
    ("a.xml", "<p><properties><v>17</v></properties><a>${v}</a></p>", "a", 17),
    ("a.vue", "<script>const A = 2 * 3</script>", "A", 6),
    ("a.json", '{"a": {"b": -1.5, "c": null}}', "a.b", -1.5),
    ("a.yaml", "a: &x {b: yes}\nc: *x", "c.b", True),
    ("a.yaml", "s:\n- uses: a/b@v4\n  with: {n: 0}", "s.a/b.with.n", 0),
    ("a.toml", "[p]\nd = ['x', 'Http_Core[h2]<0.17']", "d.http-core", "Http_Core[h2]<0.17"),
    ("a.toml", "a = 0x10\nb = false", "b", False),
    ("go.mod", "module m\n\ngo 1.22.1 // now\n", "go", "1.22.1"),
    ("go.mod", "require (\n\tgolang.org/x/net v0.2.0\n)", "golang.org/x/net", "v0.2.0"),
    ("Dockerfile", "FROM a\nARG N=4\n# ARG N=5", "N", 4),
    ("setup.cfg", "[flake8]\nmax-line-length = 100", "max-line-length", 100),
    (".env", 'export A="b c"', "A", "b c"),
]
OTHERS = [
    ("a.py", "A = 9**9**9", "A", "not-literal"),
    ("a.py", "A = 1 << 10**9", "A", "not-literal"),
    ("a.py", "A = 'a' * 10**9", "A", "not-literal"),
    ("a.py", "A = 1 / 0", "A", "not-literal"),
    ("a.py", "A = 1e999", "A", "not-literal"),
    ("a.py", f"A = {'(' * 90}1{')' * 90}", "A", "not-literal"),
    ("a.py", "A = f'{x}'", "A", "not-literal"),
    ("a.py", "A = B * 2", "A", "not-literal"),
    ("a.py", "A = [1]", "A", "not-literal"),
    ("a.py", "A = 1\nif x:\n    A = 2", "A", "not-literal"),
    ("a.py", "from b import A\nA += 1", "A", "not-literal"),
    ("a.py", "A = 1\ndef f():\n    global A\n    A = 2", "A", "not-literal"),
    ("a.py", "L = {'a': 1}\nL['a'] = 2", "L.a", "not-literal"),
    ("a.py", "L = {'a': 1, **more}", "L.a", "not-literal"),
    ("a.py", "L = load()", "L.a", "not-literal"),
    ("a.py", "def f(a): ...", "f.a", "not-literal"),
    ("a.py", "def f(a): ...", "f", "not-literal"),
    ("a.py", "def f(a): ...", "f.b", "missing"),
    ("a.py", "L = Limits(b=1)", "L.a", "missing"),
    ("a.py", "# A = 1", "A", "missing"),
    ("a.py", "class B:\n  A = 1\nclass C:\n  A = 2", "A", "ambiguous"),
    ("a.py", "A = (1 +\n", "A", "unparsable"),
    ("a.js", "let A = 1\nfunction f() { A++ }", "A", "not-literal"),
    ("a.js", "const A = `${b}`", "A", "not-literal"),
    ("a.go", "package p\nvar A = 1\nfunc f() {\n\tA = 2\n}", "A", "not-literal"),
    ("a.rs", "const A: u8 = 300 as u8;", "A", "not-literal"),
    ("A.java", "class A { static final int T = 1 << 31; }", "T", "not-literal"),
    ("A.java", "class A { int t = 1; void f() { this.t = 2; } }", "t", "not-literal"),
    ("a.c", "#if X\n#define A 1\n#else\n#define A 2\n#endif", "A", "not-literal"),
    ("a.rb", 'A = "#{b}"', "A", "not-literal"),
    ("a.sh", 'A="$B"', "A", "not-literal"),
    ("a.tf", 'a = "${b}"', "a", "not-literal"),
    ("a.swift", 'let a = "\\(b)"', "a", "not-literal"),
    ("a.lua", "M = {}\nM.a = 1\nfunction f()\n  M.a = 2\nend", "M.a", "not-literal"),
    ("a.css", "a { top: 0 }\n@media print { a { top: 1px } }", "a.top", "not-literal"),
    ("a.xml", "<p><a>${a}</a></p>", "a", "not-literal"),
    ("a.yaml", "a: [1]", "a", "not-literal"),
    ("a.yaml", "a: 1\n---\na: 2", "a", "not-literal"),
    ("a.yaml", "a: !Ref b", "a", "not-literal"),
    ("Makefile", "A := $(B)", "A", "not-literal"),
    (".env", "B=1\n# A=2", "A", "missing"),
    ("a.zig", "const A = 1;", "A", "no-parser"),
]


@pytest.mark.parametrize(("path", "source", "name", "expected"), FOUND)
def test_literals_are_read(path, source, name, expected):
    found = values.read(path, source.encode(), name)
    assert (found.outcome, found.value, type(found.value)) == ("found", expected, type(expected))


@pytest.mark.parametrize(("path", "source", "name", "outcome"), OTHERS)
def test_anything_else_says_why_not(path, source, name, outcome):
    assert values.read(path, source.encode(), name).outcome == outcome


def test_the_result_has_the_full_name_the_line_and_the_text_and_survives_json():
    found = values.read("a.yaml", b"ci:\n  python: 3.10\n", "python")
    assert json.loads(json.dumps(found)) == ["found", "ci.python", 2, 3.1, "3.10", []]
    found = values.read("a.py", b"class C:\n  L = dict(\n    a=0x10,\n  )\n", "L.a")
    assert found[:5] == ("found", "C.L.a", 3, 16, "0x10")
    both = values.read("a.py", b"class B:\n  A = 1\nclass C:\n  A = 2", "A")
    assert both.candidates == ["B.A", "C.A"]
