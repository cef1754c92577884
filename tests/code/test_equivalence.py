"""Which edits leave the core of some code as it is, and what surrounds it."""

import random
import re
import tomllib
from pathlib import Path

import pytest

from agent_journal.code import outline
from agent_journal.code.formats import language
from agent_journal.code.symbols import Wanted
from agent_journal.code.syntax.scopes import is_local
from agent_journal.code.syntax.tree import parse

SAMPLES = tomllib.loads(Path(__file__).with_name("equivalents.toml").read_text())
SOURCES = {path: each["source"] for path, each in SAMPLES.items() if "source" in each}
DRIFTS = [(path, *case) for path, each in SAMPLES.items() for case in each.get("drifts", ())]


def read(path, source):
    found = outline(path, source.encode())
    (name,) = found.resolve("f")
    assert not found.symbol(name).broken
    return found.interior, name


def is_equivalent(path, before, after):
    assert before != after
    cores = [it.core(f, None, with_logs=False) for it, f in (read(path, before), read(path, after))]
    return all(cores) and cores[0].code == cores[1].code


def variables(source, names):
    """Where the names stand, but not as members or keys."""
    pattern = rf"(?<![.>\w])(?:{'|'.join(names)})\b(?!: 1| ?= ?1)"
    return list(re.finditer(pattern, source))


def replaced(source, places, names):
    for place in reversed(places):
        source = source[: place.start()] + names[place[0]] + source[place.end() :]
    return source


@pytest.mark.parametrize("path", SOURCES)
def test_a_consistent_renaming_of_locals_is_equivalent(path):
    source, chance = SOURCES[path], random.Random(path)
    for _ in range(10):
        old = ["first", "second", "step", "elem"]
        names = dict(zip(old, chance.sample([*old, "one", "two", "three"], 4), strict=True))
        renamed = replaced(source, variables(source, old), names)
        assert renamed == source or is_equivalent(path, source, renamed), names


@pytest.mark.parametrize("path", SOURCES)
def test_any_other_swap_of_two_names_is_not(path):
    source, chance = SOURCES[path], random.Random(path)
    start = re.search(r"\bf\(.*\n", source).end()
    log = re.search(r".*begun.*", source).span()
    for _ in range(30):
        one, other = chance.sample(["first", "second", "given", "other"], 2)
        places = [p for p in variables(source, [one, other]) if p.start() >= start]
        places = [p for p in places if not log[0] <= p.start() < log[1]]
        is_of_locals = {one, other} == {"first", "second"}
        some = chance.sample(places, chance.randint(1, len(places) - is_of_locals))
        swapped = replaced(source, sorted(some, key=re.Match.start), {one: other, other: one})
        assert not is_equivalent(path, source, swapped), swapped


@pytest.mark.parametrize(("path", "title", "source", "old", "new"), DRIFTS)
def test_a_name_that_may_matter_stays(path, title, source, old, new):
    assert not is_equivalent(path, source, re.sub(rf"\b{old}\b", new, source))


@pytest.mark.parametrize("path", SOURCES)
def test_a_constant_may_be_renamed_with_its_value(path):
    source = SOURCES[path]
    renamed = source.replace("LIMIT", "MOST")
    assert is_equivalent(path, source, renamed)
    assert not is_equivalent(path, source, renamed.replace("5", "6"))
    assert not is_equivalent(path, source, source.replace("LIMIT", "MOST", 1))


@pytest.mark.parametrize("path", SOURCES)
def test_log_calls_may_change_come_and_go(path):
    source = SOURCES[path]
    line = re.search(r".*begun.*\n", source)[0]
    assert is_equivalent(path, source, source.replace("begun", "started"))
    assert is_equivalent(path, source, source.replace(line, ""))
    assert is_equivalent(path, source, source.replace(line, line * 2))
    # A renaming that misses the log call leaves a name that is not defined.
    places = [
        p
        for p in variables(source, ["first"])
        if p.start() - source.index(line) not in range(len(line))
    ]
    assert not is_equivalent(path, source, replaced(source, places, {"first": "one"}))


@pytest.mark.parametrize(
    ("path", "template", "statement"),
    [
        *(
            ("a.py", "def f(a):\n    g()\n    {}\n    h()\n", statement)
            for statement in (
                "log.info('x', a.pop())",
                "log.info('x', a[0])",
                "log.info('x', (a := 1))",
                "log.info('x', await a)",
                "log.info(f'{a.pop()}')",
                "log.info('x').flush()",
                "b = log.info('x')",
                "print('x')",
                "math.log('x')",
                "catalog.info('x')",
            )
        ),
        ("a.js", "function f(a) {{ g(); {} h(); }}", "console.log('x', a++);"),
        ("a.js", "function f(a) {{ g(); {} h(); }}", "console.log(a);"),
        ("a.js", "function f(a) {{ if (a) {} h(); }}", "console.log('x');"),
        ("a.go", "package p\nfunc f() {{ g(); {} h() }}", 'log.Fatal("x");'),
        ("a.go", "package p\nfunc f(a T) {{ g(); {} h() }}", 'log.Print("x", <-a);'),
        ("a.rs", "fn f(a: T) {{ g(); {} h(); }}", 'info!("x", a.pop());'),
        ("a.rb", "def f(a)\n g\n {}\n h\nend", 'logger.info "#{a.pop}"'),
        ("a.rb", "def f(a)\n g\n {}\nend", 'logger.info "the value"'),
        ("a.py", "def f():\n  {}\n  a = 1\n  g(a)\n", "log.info('x', a)"),
        ("a.py", "def f():\n  g()\n  {}\n  h()\n", "log.info.append('x')"),
        ("a.php", "<?php function f() {{ g(); {} h(); }}", 'Log::error("x") or die;'),
        ("a.dart", "void f() {{ g(); {} h(); }}", "log.info('x')..close;"),
        ("a.rs", "fn f(mut a: u8) {{ {} h(a); }}", 'info!("{:?}", { a = 1 });'),
    ],
)
def test_what_may_do_more_than_log_counts(path, template, statement):
    assert not is_equivalent(path, template.format(""), template.format(statement))


@pytest.mark.parametrize(
    ("path", "source", "is_logger"),
    [
        ("a.py", 'def f(log):\n  log.error("old")\n  g()\n', False),
        ("a.py", 'def f():\n  log = Report()\n  log.error("old")\n  return log\n', False),
        ("a.py", 'log = AuditLog()\ndef f():\n  log.error("old")\n  g()\n', False),
        ("a.py", 'class C:\n  log = []\n  def f(self):\n    self.log.error("old")\n', False),
        ("a.js", 'function g(log) { function f() { log.error("old"); h(); } }', False),
        ("a.go", 'package p\nfunc f(log T) { log.Error("old"); g() }', False),
        ("a.rs", 'fn f(log: T) { log.error("old"); g(); }', False),
        ("A.java", 'class A { void f(T log) { log.error("old"); g(); } }', False),
        ("a.cs", 'class A { void f(T log) { log.Error("old"); g(); } }', False),
        ("a.kt", 'fun f(log: T) {\n log.error("old")\n g()\n}', False),
        ("a.rb", 'def f(log)\n log.error "old"\n g\nend', False),
        ("a.php", '<?php function f($log) { $log->error("old"); g(); }', False),
        ("a.swift", 'func f(log: T) {\n log.error("old")\n g()\n}', False),
        ("a.scala", 'def f(log: T) = {\n log.error("old")\n g()\n}', False),
        ("a.dart", 'void f(T log) { log.info("old"); g(); }', False),
        ("a.lua", 'function f(log) log.error("old") g() end', False),
        ("a.py", 'log = getLogger()\ndef g(log): ...\ndef f():\n  log.error("old")\n  g()\n', True),
        ("a.go", 'package p\nfunc (s *S) f() { s.log.Error("old"); g() }', True),
    ],
)
def test_a_name_like_a_loggers_may_stand_for_something_else(path, source, is_logger):
    assert is_equivalent(path, source, source.replace("old", "new")) == is_logger


@pytest.mark.parametrize("other", ["from m import B", "def g():\n  global B\n  B = 2"])
def test_a_constant_may_not_take_a_name_that_gets_another_value(other):
    source = f"A = 1\n{other}\ndef f():\n  return A\n"
    assert not is_equivalent("a.py", source, source.replace("A", "B"))
    assert is_equivalent("a.py", source, source.replace("A", "C"))


@pytest.mark.parametrize(
    ("path", "template", "guard", "constant"),
    [
        ("a.py", "{}\ndef f(): return A\n", "if x: {}", "A = 1"),
        ("a.rb", "{}\ndef f\n A\nend\n", "{} if x", "A = 1"),
        (
            "a.cs",
            "class C {{\n{}\nint f() {{ return A; }} }}",
            "#if x\n{}\n#endif",
            "const int A = 1;",
        ),
        ("a.c", "{}\nint f() {{ return A; }}\n", "#ifdef x\n{}\n#endif", "#define A 1"),
        ("a.sh", "{}\nf() {{ echo $A; }}\n", "if x; then {}; fi", "A=1"),
    ],
)
def test_what_decides_whether_a_constant_is_set_surrounds_its_reader(
    path, template, guard, constant
):
    plain, under_x = template.format(constant), template.format(guard.format(constant))
    sources = plain, under_x, under_x.replace("x", "y")
    assert len({surroundings(path, each).fingerprint for each in sources}) == 3
    assert not is_equivalent(path, plain, under_x.replace("A", "B"))


@pytest.mark.parametrize(
    ("source", "constants"),
    [
        ("def f(wait=wait):\n  return wait\n", ["wait"]),
        ("def f(a):\n  g(lambda wait: wait)\n  return wait\n", ["wait"]),
        ("class f:\n  def g(wait): return wait\n  def h(): return wait\n", ["wait"]),
        ("def f(wait):\n  return wait\n", []),
    ],
)
def test_a_local_hides_a_constant_only_in_its_own_scope(source, constants):
    interior, name = read("a.py", f"wait = 5\n{source}")
    assert interior.constants(name, None) == constants


@pytest.mark.parametrize(
    ("head", "old", "new", "expected"),
    [
        ("", "List[int]", "list[int]", True),
        ("", "typing.Optional[Dict[str, Set[X]]]", "dict[str, set[X]] | None", True),
        ("", "Union[A, Optional[B]]", "A | B | None", True),
        ("", "Callable[[List[A]], None]", "Callable[[list[A]], None]", True),
        ("@staticmethod\n", "Optional[A]", "A | None", True),
        ("", "Optional[A]", "A", False),
        ("", "List[A]", "Set[A]", False),
        ("", "Union[A, B]", "B | A", False),
        ("", "Optional['A']", "'A' | None", False),
        ("@app.command()\n", "Optional[A]", "A | None", False),
        ("from graphene import List\n", "List[A]", "list[A]", False),
        ("def list(): ...\n", "List[A]", "list[A]", False),
    ],
)
def test_annotations(head, old, new, expected):
    before, after = (f"{head}def f(a: {each}) -> {each}:\n    return a\n" for each in (old, new))
    assert is_equivalent("a.py", before, after) == expected


def test_an_array_in_typescript():
    source = "function f(a: Array<T>) { return a; }"
    assert is_equivalent("a.ts", source, source.replace("Array<T>", "T[]"))
    assert not is_equivalent("a.ts", source, source.replace("Array<T>", "Set<T>"))


@pytest.mark.parametrize("path", SOURCES)
def test_which_names_are_local(path):
    source, table = SOURCES[path].encode(), language(path).table
    root = parse(table.grammar, source)

    def last_is_local(name):
        at = source.rindex(name)
        node = root.descendant_for_byte_range(at, at + len(name))
        return is_local(node.parent if path == "a.php" else node, table.scoping)

    assert last_is_local(b"second")
    assert not last_is_local(b"LIMIT")


PIECE = """\
def f(url, tries=3):
    base = 5
    unused = 1
    limit = 1
    limit = base * 2
    options = {}
    options["a"] = 7
    if not url:
        return None
    def inner():
        return 11
    for each in url:
        if each:
            break
    if url.x:
        if url.y:
            raise Refused
        say(12)
    else:
        sys.exit(13)
    while more():
        if skip():
            continue
        fetch(timeout=limit + tries + options)
        limit += 14
    limit = 15
    return 16
"""


def surroundings(path, source, about=None):
    interior, name = read(path, source)
    return interior.surroundings(name, about and Wanted(about))


def test_a_piece_is_surrounded_by_the_exits_above_it_and_the_assignments_that_reach_it():
    spans = surroundings("a.py", PIECE, "timeout").spans
    lines = [n for first, last in spans for n in range(first, last + 1)]
    assert lines == [1, 2, 5, 6, 7, 8, 9, 15, 16, 17, 19, 20, 21, 22, 23, 25]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.js", "function f(a) { let n = 1; say(3); if (a > 2) throw e; g({ timeout: n }); }"),
        ("a.go", "package p\nfunc f() { n, e := h(1); say(3); if e > 2 { return }; timeout(n) }"),
        ("a.rs", "fn f() { let n = 1; say(3); if a > 2 { bail!(e); } timeout(n); }"),
        ("A.java", "class A { void f() { int n; n = 1; say(3); if (a > 2) return; timeout(n); } }"),
        ("a.cs", "class A { void f() { var n = 1; say(3); if (a > 2) return; timeout(n); } }"),
        ("a.kt", "fun f() {\n val n = 1\n say(3)\n val m = h(2) ?: return\n timeout(n)\n}"),
        ("a.rb", "def f\n n = 1\n say(3)\n raise E if a > 2\n timeout(n)\nend"),
        ("a.php", "<?php function f() { $n = 1; say(3); if ($a > 2) throw $e; timeout($n); }"),
        (
            "a.swift",
            "func f() {\n let n = 1\n say(3)\n guard a > 2 else { return }\n timeout(n)\n}",
        ),
        ("a.scala", "def f() = {\n val n = 1\n say(3)\n if (a > 2) return\n timeout(n)\n}"),
        ("a.dart", "void f() { var n = 1; say(3); if (a > 2) return; timeout(n); }"),
        ("a.lua", "function f() local n = 1 say(3) if a > 2 then return end timeout(n) end"),
        ("a.ex", "def f(a) do\n n = 1\n say(3)\n if a > 2, do: raise(E)\n timeout(n)\nend"),
        ("a.c", "void f() { int n = 1; say(3); if (a > 2) goto out; timeout(n); }"),
        ("a.sh", "f() {\n local n=1\n say 3\n [ $a = 2 ] && exit\n timeout $n\n}"),
    ],
)
def test_exits_and_assignments_in_each_language(path, source):
    pinned, *others = (
        surroundings(path, source.replace(old, "9"), "timeout").fingerprint for old in "0123"
    )
    assert [each == pinned for each in others] == [False, False, True]


@pytest.mark.parametrize(
    ("path", "template", "guard", "old", "new"),
    [
        ("a.py", "{}\n  def f(): ...\n", "if a: pass\nelif b: pass\nelse:", "if b", "if c"),
        ("a.py", "{}\nclass T:\n  def f(): ...\n", "@pytest.mark.skipif(a)", "(a)", "(b)"),
        ("a.py", "{}\ndef f(): ...\n", "pytestmark = [\n  mark.skipif(a)]", "(a)", "(b)"),
        ("a.py", "{}\ndef f(): ...\n", "if a:\n  pytest.skip(x=True)", "a:", "b:"),
        ("a.rs", "{}\nimpl T {{ fn f() {{}} }}", "#[cfg(unix)]\n#[inline]", "unix", "not(unix)"),
        ("a.rs", "{}\nfn f() {{}}", "#![cfg(unix)]", "unix", "windows"),
        ("a.go", "{}\npackage p\nfunc f() {{}}", "//go:build linux", "linux", "!linux"),
        ("A.java", "{}\nclass A {{ void f() {{}} }}", "@DisabledOnOs(MAC)", "MAC", "LINUX"),
        ("a.kt", "{}\nclass A {{\n fun f() {{}}\n}}", "@DisabledOnOs(MAC)", "MAC", "LINUX"),
        ("a.cs", "{}\nclass A {{ void f() {{}} }}", '[Ignore("a")]', '"a"', '"b"'),
        ("a.c", "{}\nvoid f() {{}}\n#endif\n", "#if A // why\n#else", "A", "B"),
    ],
)
def test_what_decides_whether_a_symbol_runs(path, template, guard, old, new):
    texts = [guard, guard.replace(old, new), "class U:" * template.startswith("{}\n  ")]
    found = [surroundings(path, template.format(each)) for each in texts]
    assert len({each.fingerprint for each in found}) == 3
    assert (found[0].spans[0][0], found[2].fingerprint) == (1, "none")


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "@pytest.mark.skip\ndef g(): ...\ndef f(): ...\n"),
        ("a.py", "def g():\n  pytest.skip()\n# pytestmark = skip\ndef f(): ...\n"),
        ("a.rs", "#[cfg(test)]\nmod tests {}\nfn f() {}"),
        ("a.h", "#ifndef A_H\n#define A_H\n#if B\n#endif\nvoid f();\n#endif\n"),
    ],
)
def test_the_marks_of_other_code_do_not_count(path, source):
    assert surroundings(path, source).fingerprint == "none"
