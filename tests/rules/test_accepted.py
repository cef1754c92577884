"""Accepted violations: what they outlast, how many fit, and what merges make of them."""
# ruff: noqa: E501 - a case reads best on one line

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal import UsageError
from agent_journal.code.statements import Statements
from agent_journal.session import Session
from tests.support.repos import Repo, ruled

ENTRY = ".journal/default/c.yaml"


def accept(repo, rule, files):
    repo.commit(files)
    repo.api.record("constraint", id="c", statement="s", rules=[rule], accept=True)
    repo.commit()


def reasons(repo):
    return [finding["reason"] for finding in repo.api.decay(worktree=True)["findings"]]


# A file, a text in it, its content as accepted, as formatted, and as edited.
STATEMENTS = [
    ("a.py", "print(", "print('a', b)\n", 'print(\n    "a",  # é\n    b,\n)\n', "print(\n'a',\nc)\n"),
    ("a.py", "print(", "if x: print(a); print(b)\n", "if x:\n print(a)\n print(b)\n", "print(c)\n"),
    ("a.py", "f(", "x = g(f(a), f(b))\n", "x = (g(\nf(a),\nf(b)))\n", "x = g(f(a), f(b), f(b))\n"),
    ("a.py", "v=0", "# éé\nget(u, v=0)\n", "get(\n u,\n v=0,\n)\n", "get(\n w,\n v=0,\n)\n"),
    ("a.py", "eval(", "if eval(a):\n x()\n", "if (\neval(a)\n):\n y()\n", "if not eval(a):\n x()\n"),
    ("a.py", "key =", 'key = "Old-9vLq2x"\n', "key = (\n'Old-9vLq2x'\n)\n", 'key = "New-7bQz1"\n'),
    ("a.js", "log(", "if (x) log({'a': 1})\n", "if (x)\n  log({\n a: 1,\n });\n", "log({a: 2})\n"),
    ("a.ts", ".then(", "a.then(x => {f()})\n", "a\n.then((x) => {\n g();\n});\n", "b.then(f)\n"),
    ("a.go", "panic(", "package a\nfunc f() { panic(e) }\n", "package a\nfunc f() {\n\tpanic(e)\n}\n",
     "package a\nfunc f() { panic(g) }\n"),
    ("a.rs", "unwrap", "fn f() { let a = b().unwrap(); }\n", "fn f() {\nlet a = b()\n.unwrap();\n}\n",
     "fn f() { let a = c().unwrap(); }\n"),
    ("A.java", "exit(", "class A { void f() { exit(1); } }\n", "class A {\nvoid f() {\nexit(\n1);\n}}\n",
     "class A { void f() { exit(2); } }\n"),
    ("a.vue", "v: 0", "<script>\nf(u, {v: 0})\n</script>\n", "<script>\nf(u, {\nv: 0,\n});\n</script>\n",
     "<script>\nf(w, {v: 0})\n</script>\n"),
    ("a.zig", "print(", "print(a, b);\n", "print(\n  a,\n  b,\n);\n", "print(\n  a,\n  c,\n);\n"),
    ("a.py", "noqa", "f(a)  # noqa: E1\n", "f(\n a\n)  #  noqa: E1\n", "f(a)  # noqa: E2\n"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "text", "accepted", "formatted", "edited"), STATEMENTS)
def test_it_outlasts_a_formatter_and_not_an_edit(repo, path, text, accepted, formatted, edited):
    accept(repo, f"no text '{text}'", {path: accepted})
    for content, reason in ((formatted, "known-violations"), (edited, "violated")):
        repo.write({path: content.replace("\n", "\r\n")})
        assert reasons(repo) == [reason]


def test_stored_fingerprints_keep_their_meaning():
    assert Statements("a.py", b"x = 1\nprint('a', b)\n", []).fingerprint(6, 12) == "17855ae26c"


def test_in_a_long_table_only_the_item_counts(repo):
    table = "URLS = {\n" + "".join(f"  'key{n}': 'https://h/{n}',\n" for n in range(60)) + "}\n"
    accept(repo, "no text http://", {"a.py": table.replace("https://h/7'", "http://h/7'")})
    repo.edit("h/8'", "other'", "a.py")
    assert reasons(repo) == ["known-violations"]
    repo.edit("h/7'", "other'", "a.py")
    assert reasons(repo) == ["violated"]


def test_format_2_knows_a_long_line_with_a_comment_by_its_cut_text(repo):
    line = f"f({'a, ' * 60}eval(x))"
    repo.write({"a.py": f"{line}  # why\n"})
    stored = f"{{path: a.py, text: '{line[line.index('eval') - 80 :].strip()}'}}"
    record = "schema: 2\nid: c\nkind: constraint\nstatement: s\nrules: [no text eval(]\n"
    repo.commit({ENTRY: record + f"accepted: [{{rule: no text eval(, violations: [{stored}]}}]\n"})
    assert reasons(repo) == ["known-violations"]


@pytest.mark.parametrize("name", ["m{n}.js", "m{n}/index.js"])
def test_many_are_packed_and_follow_a_package_that_is_renamed_and_edited(repo, name):
    def files(folder, name):
        text = 'import "{folder}/a"\nexport const name{n} = "some text, here and there"\nlog(e)\n'
        return {f"{folder}/{name}".format(n=n): text.format(folder=folder, n=n) for n in range(250)}

    accept(repo, "no text log(", files("s r c", name))
    assert len(repo.read(ENTRY)) < 250 * 70
    assert len(repo.entry("c")["accepted"][0]["violations"]) == 250
    repo.commit(dict.fromkeys(files("s r c", name)) | files("lib", name))
    assert reasons(repo) == reasons(repo.clone("shallow", "--depth", "1")) == ["known-violations"]
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.commit(dict.fromkeys(files("s r c", name)) | files("lib", "other{n}x.ts"))
    assert reasons(repo) == ["known-violations"]
    repo.write({"lib/new.js": "log(e)\n"})
    assert reasons(repo) == ["violated"]


def test_a_file_of_the_same_name_and_other_content_is_no_rename(repo):
    accept(repo, "no import six", {"a/util.py": "import six\nfirst = 'a long line of its own'\n"})
    repo.commit({"a/util.py": None, "b/util.py": "import six\nsecond = 'something else again'\n"})
    assert reasons(repo) == ["violated"]


def test_too_many_are_refused_by_name(repo, monkeypatch):
    monkeypatch.setattr("agent_journal.session.pinning.MAX_BYTES", 1000)
    with pytest.raises(UsageError, match="300 violations of 'no text x' are too many"):
        accept(repo, "no text x", {"a.txt": "x\n" * 300})


def test_a_line_is_masked_before_it_is_cut(repo):
    tail = "30jhqs2hkDwh1SPNTBLmnnKOr5cS"
    line = f'get("ghp{"_vVSzE149" + tail}", {"a, " * 17}verify=False)\n'
    split = 'password = (\n  "Xk29dLq0zzP1"\n)\n'
    accept(repo, "no match verify=False|Xk2", {"a.py": line + split})
    shown = str(repo.api.rule("no match verify=False|Xk2"))
    cache = (repo.path / ".git/journal/cache.sqlite").read_bytes().decode("latin-1")
    for text in (shown, repo.read(ENTRY), cache):
        assert "verify=False" in text and tail[-12:] not in text and "dLq0zzP1" not in text


def test_a_value_that_is_a_password_is_not_stored_and_its_successor_not_accepted(repo):
    accept(repo, "value a.py:PASSWORD == none", {"a.py": 'PASSWORD = "Xk29dLq0zzP1"\n'})
    assert "dLq0zzP1" not in repo.read(ENTRY) and reasons(repo) == ["known-violations"]
    repo.edit("Xk29", "Ym47", "a.py")
    assert reasons(repo) == ["violated"]


def test_diff_shows_one_that_comes_back(repo):
    accept(repo, "no import redis", {"a.py": "import redis\n", "b.py": "import redis\n"})
    repo.commit({"a.py": ""})
    repo.commit({"b.py": "x = 1\nimport redis\n"})
    assert repo.api.diff("HEAD~2")["weakened"] == []
    repo.commit({"a.py": "import redis\n"})
    (back,) = repo.api.diff("HEAD~1")["weakened"]
    assert back["detail"] == "1 fixed violation comes back, in a.py"


# Merges.


def rivals(repo):
    with Session(repo.path) as session:
        view = session.current_journal
        return view.lifecycle.rival_rules(view.entry("c"))


def on_branches(repo, *works):
    """Do each on a branch of its own, and give the repository merged in either order."""
    for number, work in enumerate(works):
        repo.git("switch", "-qc", f"side{number}", "main")
        work()
        repo.commit()
    for order in itertools.permutations(range(len(works))):
        repo.git("switch", "-qC", "merged", "main")
        for number in order:
            repo.git("merge", "-qm", "merge", f"side{number}")
        yield repo


@pytest.mark.parametrize("is_one_violation", [False, True])
def test_equal_statements_of_two_branches_count_as_often_as_they_stand(repo, is_one_violation):
    text = "".join(f"line{n}\n" for n in range(20))
    repo.add(ruled("c", "no text bad"))
    repo.commit({"a.txt": text.replace("line9", "bad") if is_one_violation else text})

    def work(line):
        repo.edit(f"{line}\n", "edited\n" if is_one_violation else "bad\n", "a.txt")
        repo.api.reaffirm("c", "n", accept=True)

    for _ in on_branches(repo, lambda: work("line2"), lambda: work("line17")):
        assert reasons(repo) == ["known-violations"]
    repo.edit("line0", "bad", "a.txt")
    assert reasons(repo) == ["violated"]


@pytest.mark.parametrize(
    ("choice", "left"),
    [
        ({"ref": "no path a", "drop": True}, ["no path b"]),
        ({"ref": "no path a", "to": "no path b"}, ["no path b"]),
        ({"ref": "no path x", "to": "no path c"}, ["no path c"]),
        ({"ref": "no path x", "drop": True}, []),
        ({}, ["no path a", "no path b"]),
    ],
)
def test_rival_versions_of_a_rule_hold_until_someone_chooses(repo, choice, left):
    repo.add(ruled("c", "no path x"))
    repo.commit()
    works = [lambda to=to: repo.api.reaffirm("c", "n", to=f"no path {to}") for to in "ab"]
    for _ in on_branches(repo, *works):
        assert rivals(repo) == {"no path x": ["no path a", "no path b"]}
    for path in "ab":
        repo.commit({path: ""})
        assert [each["ref"] for each in repo.api.diff("HEAD~1")["broken"]] == [f"no path {path}"]
        repo.commit({path: None})
    repo.api.reaffirm("c", "n", **choice)
    assert repo.entry("c")["rules"] == left
    assert bool(rivals(repo)) == (len(left) > 1)


RULES = ["no text red", "no text blue"]
acts = st.lists(
    st.tuples(st.sampled_from(["accept", "mend", "change", "drop", "note"]), st.integers(0, 1)),
    min_size=1,
    max_size=3,
)


@settings(max_examples=15)
@given(acts, acts, acts)
def test_a_merge_in_either_order_keeps_all_that_each_branch_said(tmp_path_factory, base, one, two):
    repo = Repo.create(tmp_path_factory.mktemp("merges") / "repo")
    repo.write({"old0": "red blue 0\n", "old1": "red blue 1\n"})
    repo.api.record("constraint", id="c", statement="s", rules=RULES, accept=True)
    repo.commit()
    numbers, mended = itertools.count(), set()

    def act(sentences, steps):
        """`sentences` is what each rule now is, or None."""
        for kind, which in steps:
            rule, number = sentences[which], next(numbers)
            if kind == "accept":
                repo.write({f"new{number}": f"red blue {number} new\n"})
            if kind == "mend" and all(sentences):
                mended.add(f"old{which}")
                repo.write({f"old{which}": ""})
            if kind in ("accept", "mend") and any(sentences):
                repo.api.reaffirm("c", "n", accept=True)
            elif kind == "change" and rule:
                sentences[which] = f"{RULES[which]} except other{number}"
                repo.api.reaffirm("c", "n", ref=rule, to=sentences[which])
            elif kind == "drop" and rule:
                sentences[which] = None
                repo.api.reaffirm("c", "n", ref=rule, drop=True)
            else:
                repo.api.reaffirm("c", "n")
            repo.commit()

    start = list(RULES)
    act(start, base)
    left, right, seen = list(start), list(start), []
    for _ in on_branches(repo, lambda: act(left, one), lambda: act(right, two)):
        said = [({a, b} - {then} or {then}) for then, a, b in zip(start, left, right, strict=True)]
        seen.append(repo.entry("c") | {"rivals": rivals(repo)})
        assert set(seen[-1]["rules"]) == set().union(*said) - {None}
        assert len(seen[-1]["rivals"]) == sum(len(each) > 1 for each in said)
        for which, versions in enumerate(said):
            if len(versions) == 1 and None not in versions:
                accepted = {a["rule"]: a["violations"] for a in seen[-1]["accepted"]}
                paths = {each["path"] for each in accepted.get(min(versions), ())}
                breaking = repo.api.rule(RULES[which])["findings"][0].get("places", ())
                assert paths == {place["path"] for place in breaking}
                assert paths.isdisjoint(mended)
    assert seen[0] == seen[1]
    repo.api.reaffirm("c", "A later act chooses nothing")
    now = repo.entry("c") | {"rivals": rivals(repo)}
    assert all(now[key] == seen[0][key] for key in ("rules", "accepted", "rivals"))
