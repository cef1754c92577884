"""What a pin covers outside the cited lines: the constants they read, and their surroundings."""

import re

import pytest

from tests.support.repos import decision

# A ref, its file, and an edit.
SEEN = [
    # A variable that is changed after it was defined.
    ("a.py:APPS", 'APPS = ["a"]\nAPPS.append("b")\n', '"b"', '"c"'),
    ("a.py:APPS", 'APPS = ["a"]\npass\n', "pass", "APPS.clear()"),
    ("a.py:f", 'P = Parser()\nP.add_argument("a")\ndef f():\n    return P\n', '"a"', '"b"'),
    ("a.py:T", "T = {1: 0}\ndel T[0]\n", "[0]", "[1]"),
    ("a.js:config", "const config = {a: 1};\nconfig.a = 2;\n", "= 2", "= 3"),
    ("a.rb:NAMES", "NAMES = []\nNAMES << :a\n", ":a", ":b"),
    ("a.rb:NAMES", "NAMES = []\nNAMES.push :a\n", ":a", ":b"),
    # The ways to read a constant.
    ("a.rs:f", "const N: u8 = 1;\nfn f(x: A) { match x { Some(N) => g(), _ => () } }", "1", "2"),
    ("a.rs:f", "const N: u8 = 1;\nfn f() -> u8 { crate::N }\n", "1", "2"),
    ("a.py:f", "N = 1\ndef f(x: Annotated[int, Field(le=N)]):\n    return x\n", "1", "2"),
    ("a.py:f", "N = 1\ndef f():\n    with N as n:\n        return n\n", "1", "2"),
    ("a.py:f", "ON = 1\nif ON:\n    def f():\n        pass\n", "1", "0"),
    ("a.py:A.f", "class A:\n    N = 1\n    def f(self):\n        return type(self).N\n", "1", "2"),
    ("a.py:f", 'word = re.compile("a")\ndef f(x):\n    return word.match(x)\n', '"a"', '"b"'),
    ("a.py:f", 'word = (  # a\n    re.compile("a")\n)\ndef f():\n    return word\n', '"a"', '"b"'),
    ("a.py:f", "wait = timedelta(days=1)\ndef f():\n    return wait\n", "1", "2"),
    ("a.cs:A.F", "class A { const int Most = 1; bool F(int x) => x is > Most; }\n", "1", "2"),
    ("a.sh:f", 'N=1\nf() { echo "${N:=5}"; }\n', "1", "2"),
    # What a piece runs within, and what happens to its values above it.
    ("a.py:f about save", "def f():\n    with lock: save()\n", "with lock: ", ""),
    ("a.py:f about save", "def f():\n  try: pass\n  finally: save()\n", "finally", "except"),
    ("a.js:f about save", "function f() { setTimeout(() => { save() }) }", "Timeout", "Interval"),
    ("a.py:f about limit", "def f():\n    go(limit, b, c)\n", "limit, b", "b, limit"),
    ("a.py:f about save", "def f(x):\n    assert x > 0\n    save(x)\n", "0", "1"),
    ("a.py:f about save", "def f():\n    a = []\n    a.append(1)\n    save(a)\n", "1", "2"),
    ("a.py:f about save", "def f(self):\n    self.a = 1\n    save(self.a)\n", "1", "2"),
    ("a.py:f about save", "def f(a):\n    a['k'] = 1\n    save(a)\n", "1", "2"),
    ("a.php:f about save", "<?php function f() { $a = g(); $a->add(1); save($a); }", "1", "2"),
    ("a.py:f about save", "def f(a):\n    a.append(1)\n    save(a)\n", "1", "2"),
    ("a.py:f about save", "def f(user):\n    user.admin = 0\n    save(user)\n", "0", "1"),
    ("a.py:f about save", "def f(größe):\n    größe.add(1)\n    save(größe)\n", "1", "2"),
    ("a.js:f about save", "async function f(a) { await a?.add(1); save(a) }", "1", "2"),
    ("a.lua:f about save", "function f(a) a:add(1) save(a) end", "1", "2"),
    ("a.py:f about save", 'def f(x):\n    with read(f"u{x}"): save()\n', "read", "write"),
    ("a.js:* about save", 'describe("a", () => { save() })', "describe", "describe.skip"),
    # The heading that a line stands under.
    ("a.ini:wait", "[prod]\nwait = 1\n[dev]\nx = 1\n", "wait = 1\n[dev]", "[dev]\nwait = 1"),
    ("a.conf:deny", "location /admin {\n  deny all;\n}\n", "admin", "other"),
    ("a.conf:deny", "location /admin\n{\n  deny all;\n}\n", "admin", "other"),
]
UNSEEN = [
    ("a.py:APPS", "APPS = []\nAPPS_2.append(1)\nprint(APPS, 1)\n", "1", "2"),
    ("a.py:APPS", "APPS = []\ndef add():\n    APPS.append(1)\n", "1", "2"),
    ("a.js:NAMES", "const NAMES = [];\nNAMES.forEach((n) => { log(n, 1) });\n", "1", "2"),
    ("a.py:f", "app = Flask(name, 1)\ndef f():\n    return app\n", "1", "2"),
    ("a.py:f about save", "def f(self):\n    self.run(1)\n    save(self)\n", "1", "2"),
    ("a.py:f about save", "def f(self):\n    self.b = 1\n    save(self.a)\n", "1", "2"),
    ("a.py:f about save", "def f():\n    a = []\n    save(a)\n    a.append(1)\n", "1", "2"),
    ("a.py:f about save", "def f(r):\n    if r.a.get(1):\n        pass\n    save(r.a)\n", "1", "2"),
    ("a.py:f about save", "def f():\n    def g() -> A:\n        save()\n", "A", "B"),
    ("a.py:f about save", "def f(s):\n    s.h['k'] = 0\n    save(s.h)\n", "'k'", '\n"k"  # a\n'),
    ("a.py:f about go", "def f():\n    a = 0\n    a, b = g()\n    go(a)\n", "a, b", "(a, b)"),
    (
        "a.py:f about go",
        "def f(c):\n    c.f(1)\n    c[0], c[1] = go\n",
        "c[0], c[1]",
        "(c[0], c[1])",
    ),
    ("a.py:f", 'A = ["a"]\nA.append("b")\ndef f():\n    return A\n', "A", "B"),
    ("a.py:f", 'app = Flask("a")\napp.register(1)\ndef f():\n    return app\n', "1", "2"),
    ("a.py:f about save", "def f(j):\n    j.logger.info(1)\n    save(j)\n", "1", "2"),
    ("a.py:f about save", "def f():\n    b = 1\n    with g({0: b}): save()\n", "b", "éé"),
    ("a.js:f about save", "function f(a) { a.each(x => { save(x) }) }", "x =>", "(x) =>"),
    ("a.js:f about go", "function f(){switch(x){case 1: a();case 2: go()}}", ";", ";/*break*/"),
    ("a.rs:f about save", "fn f(v: V) { v.each(|x| save(x)); }", "save(x)", "{ save(x) }"),
    ("a.conf:deny", "location /admin {\ndeny all;\n}\n", "deny", "  deny"),
    ("a.sql:wait", "SELECT\n[a]\nFROM b;\nSET wait = 1;\n", "[a]", "[c]"),
    ("a.ini:wait", "[prod]\nwait = 1\n", "[prod]", "[prod] ; live"),
    ("a.ini:wait", "[a]\nx = 1\n[prod]\nwait = 1\n", "[a]", "[b]"),
]


@pytest.mark.parametrize(("cases", "status"), [(SEEN, "drifted"), (UNSEEN, "passing")])
def test_an_edit_outside_the_cited_lines_in_a_full_and_a_shallow_clone(repo, cases, status):
    edited = {}
    for number, (ref, code, old, new) in enumerate(cases):
        path = f"{number}/{ref.partition(':')[0]}"
        repo.write({path: code})
        edited[path] = code.replace(old, new)
        assert edited[path] != code
    repo.add(*(decision(f"d{n}", f"{n}/{case[0]}") for n, case in enumerate(cases)))
    repo.commit()
    repo.commit(edited)
    for clone in (repo, repo.clone("cut", "--depth=1")):
        found = {each["ref"]: each["status"] for each in clone.findings()}
        assert found == {f"{n}/{case[0]}": status for n, case in enumerate(cases)}


def test_a_pin_with_only_the_first_hash_covers_what_it_did_until_it_is_reaffirmed(repo):
    code = "def f():\n    with lock:\n        save()\n"
    repo.write({"a.py": code})
    repo.add(decision("d", "a.py:f about save"))
    (record,) = repo.path.glob(".journal/default/d.yaml")
    narrower, count = re.subn(r"(around: \w+)\.[\w.]+", r"\1", record.read_text())
    assert count == 1
    record.write_text(narrower)
    repo.commit()
    repo.commit({"a.py": code + "\n"})
    assert repo.clone("cut", "--depth=1").findings()[0]["status"] == "passing"
    repo.run("reaffirm", "d", "--note", "It needs the lock")
    repo.commit({"a.py": code.replace("lock", "other")})
    assert repo.findings()[0]["status"] == "drifted"
