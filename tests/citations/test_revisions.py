"""Pins of the first revision: they are still written, and keep their verdicts and their reach."""

import pytest

from agent_journal.code import outline
from agent_journal.git.objects import blob_id
from tests.support.repos import decision

CAST = "def f(x):\n    return cast(int, x.size) + LIMIT\n\n\nLIMIT = 1\n"
DEPS = 'deps = ["certifi", "httpcore<0.17"]\n'


def as_released(repo, path, symbol, source):
    """Commit a file, and a record with the pin that the first release made for it."""
    found = outline(path, source.encode(), 1)
    commit_pin(repo, path, symbol, source.encode(), found and found.symbol(symbol).fingerprint)


def commit_pin(repo, path, symbol, source, fingerprint):
    line = f"    fingerprint: {fingerprint}\n" if fingerprint else ""
    record = (
        "schema: 1\nid: d\nkind: decision\nquestion: q\nchosen: c\ninfluences:\n"
        f"- type: codebase\n  role: decisive\n  ref: {path}:{symbol}\n  pin:\n    path: {path}\n"
        f"    symbol: {symbol}\n    blob: {blob_id(source)}\n{line}"
    )
    repo.commit({path: source, ".journal/default/d.yaml": record})


@pytest.mark.parametrize(
    ("path", "symbol", "source", "old", "new", "reason", "changes"),
    [
        ("a.py", "f", CAST, "return", "return ", "unchanged", None),
        ("a.py", "f", CAST, "int", "str", "changed", ["body"]),
        ("a.py", "f", CAST, "f(x)", "f(x: X)", "changed", ["annotations"]),
        ("a.py", "f", CAST, "LIMIT = 1", "LIMIT = 2", "unchanged", None),
        ("a.py", "f", CAST, "def f", "def g", "moved", None),
        (
            "a.py",
            "f.g",
            "def f():\n    def g(): 1\n",
            "():\n    def g()",
            "(g)",
            "symbol-missing",
            None,
        ),
        ("a.ts", "f", "const f = x as A", "A", "B", "changed", ["value"]),
        ("a.go", "f", "package p\nconst f = 0750\n", "= ", "=  ", "unchanged", None),
        ("a.sql", "mail", "CREATE UNIQUE INDEX mail;\n", "UNIQUE ", "", "present", None),
        ("a.toml", "deps.1", DEPS, '["', '["anyio", "', "unchanged", None),
        ("a.toml", "deps.1", DEPS, '"certifi", ', "", "unchanged", None),
        ("a.toml", "deps.1", DEPS, "17", "18", "changed", ["value"]),
    ],
)
def test_an_old_pin_is_judged_by_its_own_rules(
    repo, path, symbol, source, old, new, reason, changes
):
    as_released(repo, path, symbol, source)
    repo.commit({path: source.replace(old, new)})
    for clone in (repo, repo.clone("cut", "--depth=1")):
        (finding,) = clone.api.decay()["findings"]
        assert (finding["reason"], finding.get("changes")) == (reason, changes)


def test_why_finds_renamed_code_by_a_hash_that_only_the_first_revision_gives(repo):
    hashes = {outline("a.py", CAST.encode(), n).symbol("f").fingerprint[3:] for n in (1, 2)}
    assert len(hashes) == 2
    as_released(repo, "a.py", "f", CAST)
    repo.commit({"a.py": CAST.replace("def f", "def g")})
    assert [entry["id"] for entry in repo.api.why("a.py:g")["entries"]] == ["d"]
    repo.commit({"a.py": "LIMIT = 1\n", "b.py": CAST.replace("def f", "def g")})
    assert [entry["id"] for entry in repo.api.why("b.py")["entries"]] == ["d"]


# As the first release pinned them. It misread each of these sources, or could not parse it.
MISREAD = {
    "cr.py": (
        b"def f():\n    x = 0  # c\r    return 1\n",
        "v1:da1b0f.3b379890df.0.debdda6481.0.5f1f11013aea09dc.3",
    ),
    "jis.py": (
        b'# coding: shift_jis\ndef f():\n    return ("\x94\x5c", "#a", 1)\n',
        "v1:da1b0f.ca2fd00fa0.0.bdf4cdafb2.0.ac70604b79c8613f.6\n    unparsed: true",
    ),
    "a.sh": (
        b"f() {\n  exec 3<>lock\n  echo 1\n}\n",
        "v1:f0161e.ca2fd00fa0.0.555ec55888.0.0c0cc5f0026b9941.8\n    unparsed: true",
    ),
    "a.rs": (
        b"fn f(p: &P) {\n    fs::f(p, 1)\n}\n",
        "v1:32ccd2.20979f8313.0.84cba5c8c6.0.8a4498667e229982.5",
    ),
    "a.java": (
        b"class f { f() { int a = 1; super(a); } }\n",
        "v1:2de59a.ca2fd00fa0.0.dc51a32b78.0.328daa647961c16a.9\n    unparsed: true",
    ),
}


@pytest.mark.parametrize(
    ("path", "old", "new", "full", "shallow"),
    [
        ("cr.py", b"def", b"g = 0\ndef", "passing", "passing"),
        ("cr.py", b"0", b"2", "drifted", "drifted"),
        ("cr.py", b"1", b"2", "drifted", "passing"),
        ("jis.py", b"def", b"g = 0\ndef", "passing", "passing"),
        ("jis.py", b"1", b"2", "drifted", "passing"),
        ("a.sh", b"  echo", b"  # A comment.\n\techo", "passing", "passing"),
        ("a.sh", b"1", b"2", "drifted", "drifted"),
        ("a.rs", b"p, ", b"p,\n", "passing", "passing"),
        ("a.rs", b"1", b"2", "drifted", "drifted"),
        ("a.java", b"a = 1", b"a=1", "passing", "passing"),
        ("a.java", b"1", b"2", "drifted", "drifted"),
        ("a.java", b"; ", b";\n", "passing", "drifted"),
    ],
)
def test_a_misread_pin_keeps_its_verdict_unless_its_blob_shows_better(
    repo, path, old, new, full, shallow
):
    source, fingerprint = MISREAD[path]
    commit_pin(repo, path, "f", source, fingerprint)
    repo.commit({path: source.replace(old, new)})
    clones = repo, repo.clone("cut", "--depth=1")
    assert [each.api.decay()["findings"][0]["status"] for each in clones] == [full, shallow]


@pytest.mark.parametrize(
    ("path", "symbol", "source", "old", "new"),
    [
        ("a.py", "f", CAST, "LIMIT = 1", "LIMIT = 2"),
        ("a.sql", "mail", "CREATE UNIQUE INDEX mail;\n", "UNIQUE ", ""),
    ],
)
def test_reaffirming_makes_an_old_pin_cover_what_a_new_one_does(
    repo, path, symbol, source, old, new
):
    as_released(repo, path, symbol, source)
    assert "schema: 3" in repo.read(repo.api.reaffirm("d", note="n")["path"])
    repo.commit({path: source.replace(old, new)})
    assert repo.verdicts() == [("drifted", "changed")]


def test_an_old_pin_on_an_item_that_shifted_and_changed_is_pinned_to_that_item(repo):
    as_released(repo, "a.toml", "deps.1", DEPS)
    repo.commit({"a.toml": 'deps = ["anyio", "certifi", "httpcore"]\n'})
    repo.run("reaffirm", "d", "--note", "n")
    assert [finding["ref"] for finding in repo.findings()] == ["a.toml:deps.httpcore"]


PLAIN = "def f(x):\n    y = x.size\n    return y\n"
CLASS = "class f(Base):\n    def g(self): ...\n"


@pytest.mark.parametrize(
    ("path", "source", "old", "new", "changes"),
    [
        ("a.py", CAST, "int", '"int"', ["annotations"]),
        ("a.py", CAST, "x.size", "x.name", ["body"]),
        ("a.py", "from sqlalchemy import cast\n" + CAST, "int", "str", ["body"]),
        ("a.py", PLAIN, "x.size", "typing.cast(int, x.size)", ["annotations"]),
        ("a.py", PLAIN, "    y =", "    y: int\n    y =", ["annotations"]),
        ("a.py", CLASS, "    def", "    size: int\n    def", ["annotations"]),
        ("a.py", "@dataclass\n" + CLASS, "    def", "    n: int\n    def", ["annotations", "body"]),
        ("a.ts", "const f = () => (x as A).b", "A", "unknown as B", ["annotations"]),
        ("a.ts", "const f = () => x.b", "x.b", "(<A>x).b satisfies B", ["annotations"]),
        ("a.tsx", "const f = [1]", "[1]", "[1] as const", ["annotations"]),
    ],
)
def test_casts_and_bare_annotations_are_annotations(repo, path, source, old, new, changes):
    repo.write({path: source})
    repo.add(decision("d", f"{path}:f"))
    repo.write({path: source.replace(old, new)})
    assert repo.api.decay(worktree=True)["findings"][0]["changes"] == changes


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.go", "package p\nfunc f() { mkdir(%s) }\n"),
        ("a.rb", "def f\n  mkdir(%s)\nend\n"),
        ("a.php", "<?php function f() { mkdir(%s); }\n"),
    ],
)
def test_an_octal_number_has_two_spellings_from_the_second_revision(path, source):
    def fingerprint(number, revision):
        return outline(path, (source % number).encode(), revision).symbol("f").fingerprint

    assert fingerprint("0750", 2) == fingerprint("0o750", 2) == fingerprint("07_50", 2)
    assert fingerprint("0750", 2) not in (fingerprint("750", 2), fingerprint("0755", 2))
    assert fingerprint("0750", 1) != fingerprint("0o750", 1)
