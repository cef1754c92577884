"""Each form of rule, and the verdict on it."""

from typing import NamedTuple

import pytest

from agent_journal import UsageError
from tests.support.repos import ruled


class Form(NamedTuple):
    sentence: str
    clean: dict  # with look-alikes in comments and strings
    breaking: tuple  # a path, its content, and the line of the violation
    new_file: tuple | None


CORE = "src/core/a.py"
FORMS = {
    "import": Form(
        "no import src/web flask in src/core",
        {CORE: '# import flask\nX = "import flask"\nimport flask_like\n', "src/web/v.py": ""},
        (CORE, "def f():\n    import flask.json as j\n", 2),
        ("src/core/new.py", "\nfrom ..web import v\n", 2),
    ),
    "import in every": Form(
        "import __future__.annotations in every src/core",
        {CORE: "from __future__ import annotations\n", "src/core/notes.md": "none"},
        (CORE, "# from __future__ import annotations\n", 1),
        ("src/core/new.py", '"from __future__ import annotations"\n', 1),
    ),
    "import but": Form(
        "no import * but os src/core in src/core",
        {CORE: "import os.path\nfrom . import b\n# import sys\n", "src/core/b.py": ""},
        (CORE, "import os\nimport sys\n", 2),
        ("src/core/new.ts", 'const x = require("left-pad");\n', 1),
    ),
    "text": Form(
        "no text shell=True in src/core",
        {CORE: '"""Never shell=True."""\nrun(x)  # shell=True\n'},
        (CORE, "run(\n    x,\n    shell =\n True)\n", 3),
        ("src/core/notes.txt", "a\nshell=True", 2),
    ),
    "text with comments": Form(
        "no text 'TO DO' in src/core with comments",
        {CORE: "TODO = 'to do'\n"},
        (CORE, "x = 1\n# TO   DO\n", 2),
        ("src/core/new.js", "/* TO\n DO */\n", 1),
    ),
    "match": Form(
        r"no match \bprint\(.*\)\s*$ in src/core/**/*.py",
        {CORE: "pprint(x)\n# print(x)\n", "src/core/b.js": "print(x)\n"},
        (CORE, "\r\nprint(x)  # why not\r\n", 2),
        ("src/core/sub/new.py", "print()\n", 1),
    ),
    "dependency": Form(
        "no dependency py_yaml moment in src/core",
        {"src/core/requirements.txt": "# Py-YAML\npy-yaml-types\n"},
        ("src/core/requirements.txt", "six\nPy.YAML>=6\n", 2),
        ("src/core/ui/package.json", '{\n"devDependencies": {\n"moment": "2"}}', 3),
    ),
    "runtime-dependency": Form(
        "no runtime-dependency * but react in src/core",
        {"src/core/package.json": '{"description": "jest", "devDependencies": {"jest": "1"}}'},
        ("src/core/package.json", '{"dependencies": {"react": "1",\n"jest": "1"}}', 2),
        ("src/core/go.mod", "module m\nrequire example.com/x v1.0.0\n", 2),
    ),
    "path": Form(
        "no path src/**/*.pem except src/core/test.pem",
        {CORE: "# key.pem\n", "src/core/test.pem": "", "key.pem": ""},
        ("src/key.pem", "", 1),
        ("src/core/deep/new.pem", b"\0\1", 1),
    ),
    "value": Form(
        f"value {CORE}:TIMEOUT < {CORE}:LEASE",
        {CORE: "# TIMEOUT = 99\nTIMEOUT = 30\nLEASE = 2 * 30\nNOTE = 'TIMEOUT = 99'\n"},
        (CORE, "LEASE = 60\nTIMEOUT = 60\n", 2),
        None,
    ),
    "version": Form(
        "version src/core/p.toml:project.requires-python >= 3.9",
        {"src/core/p.toml": '[project]\n# requires-python = "3.7"\nrequires-python = "3.10"\n'},
        ("src/core/p.toml", '[project]\nrequires-python = ">=3.8"\n', 2),
        None,
    ),
}


def verdict(repo, **how):
    (finding,) = repo.api.decay(**how)["findings"]
    return finding["status"], finding["reason"]


def tried(repo, sentence):
    (finding,) = repo.api.rule(sentence)["findings"]
    return finding


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_holds_is_broken_sees_a_new_file_and_a_renamed_scope(repo, form):
    repo.write(form.clean)
    repo.add(ruled("c", form.sentence))
    repo.commit()
    (finding,) = repo.api.decay()["findings"]
    assert (finding["type"], finding["ref"], finding["reason"]) == ("rule", form.sentence, "holds")

    for path, content, line in filter(None, (form.breaking, form.new_file)):
        repo.write({path: content})
        assert (verdict(repo)[1], verdict(repo, worktree=True)[1]) == ("holds", "violated")
        repo.git("add", "-A")
        assert verdict(repo, staged=True) == ("failing", "violated")
        repo.commit()
        (finding,) = repo.api.decay()["findings"]
        assert [(p["path"], p["line"]) for p in finding["places"]] == [(path, line)]
        assert (finding["count"], verdict(repo, rev="HEAD~1")[1]) == (1, "holds")
        repo.git("reset", "-q", "--hard", "HEAD~1")

    repo.git("mv", "src/core", "src/kernel")
    repo.commit()
    (finding,) = repo.api.decay()["findings"]
    expected = {"value": "moved", "version": "moved", "no path": "violated"}
    reason = next((r for k, r in expected.items() if form.sentence.startswith(k)), "empty-scope")
    assert (finding["status"], finding["reason"]) == ("failing", reason)


@pytest.mark.parametrize(
    ("sentence", "detail"),
    [
        ("import json in src", None),
        ("import json yaml in src", "no file imports yaml"),
        ("text 'import json'", None),
        ("text secret", "no file has secret"),
        ("match ^import.[a-z]+$", None),
        ("dependency six", None),
        ("dependency seven", "no manifest declares seven"),
        ("path src/*.py requirements.txt", None),
        ("path LICENSE src", "no file matches LICENSE"),
    ],
)
def test_some_file_must_have_it(repo, sentence, detail):
    repo.write({"src/a.py": "import json\n# secret\n", "requirements.txt": "six\n"})
    repo.add(ruled("c", "no text nowhere", statement="secret"))
    finding = tried(repo, sentence)
    assert finding["reason"] == ("violated" if detail else "holds")
    assert detail in (None, finding["detail"])


@pytest.mark.parametrize(("comment", "reason"), [("", "holds"), (" // indirect", "violated")])
def test_an_indirect_requirement_is_not_one_that_the_project_chose(repo, comment, reason):
    repo.commit({"go.mod": f"module m\nrequire example.com/x v1.0.0{comment}\n"})
    assert tried(repo, "dependency example.com/x")["reason"] == reason
    assert tried(repo, "dependency example.com/x in every go.mod")["reason"] == reason
    assert tried(repo, "no dependency example.com/x")["reason"] == "violated"


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("value a.py:Client.__init__.follow == false", "holds"),
        ("value a.py:Client.__init__.follow == 0", "violated"),
        ("value a.py:LIMITS.most == 1e2", "holds"),
        ("value a.py:NAME == db", "holds"),
        ('value a.py:NAME != "db"', "violated"),
        ("value a.py:NAME < 5", "not-a-value"),
        ("value a.py:COMPUTED == 5", "not-a-value"),
        ("value c.yaml:port > 1024", "holds"),
        ("value c.yaml:port == 8080", "holds"),
        ("version c.yaml:python >= 3.9", "holds"),
        ("version a.py:NAME >= 3.9", "not-a-value"),
        ("value a.py:GONE == 1", "symbol-missing"),
        ("value b.py:X == 1", "file-missing"),
        ("value ../a.py:X == 1", "outside-repository"),
    ],
)
def test_values(repo, sentence, reason):
    source = "class Client:\n    def __init__(self, follow=False): ...\n"
    source += "LIMITS = Limits(most=100)\nNAME = 'db'\nCOMPUTED = read()\n"
    repo.commit({"a.py": source, "c.yaml": "port: '8080'\npython: 3.10\n"})
    assert tried(repo, sentence)["reason"] == reason


def test_a_value_that_moved_is_followed(repo):
    repo.commit({"a.py": "TIMEOUT = 30\nOTHER = 1\n"})
    repo.add(ruled("c", "value a.py:TIMEOUT <= 30"))
    repo.commit()
    repo.commit({"a.py": "OTHER = 1\n", "b.py": "TIMEOUT = 20\n"})
    assert repo.findings()[0]["movedTo"] == "b.py:TIMEOUT"
    repo.run("reaffirm", "c", "--follow", "--note", "n")
    assert [(f["ref"], f["reason"]) for f in repo.findings()] == [
        ("value b.py:TIMEOUT <= 30", "holds")
    ]


@pytest.mark.parametrize(
    ("sentence", "files", "reason"),
    [
        ("no dependency x", {"package.json": '{"dependencies": {'}, "unjudged"),
        ("no import x", {"src/a.py": "", "src/b.hs": "import X"}, "unjudged"),
        ("no import x in src", {"src/a.py": "", "src/b.hs": "import Y"}, "holds"),
        (
            "no import x in src",
            {"src/a.py": "version https://git-lfs.github.com/spec/v1\n"},
            "unjudged",
        ),
        ("no import x in src", {"src/a.md": "import x"}, "nothing-examined"),
        ("no dependency x", {"a.py": ""}, "nothing-examined"),
        ("no text x in src except src", {"src/a.py": "x"}, "nothing-examined"),
        ("dependency x", {"package.json": "{"}, "unjudged"),
        ("no dependency x", {"package.json": "{", "requirements.txt": "x"}, "violated"),
        ("no text x", {"a.txt": "x\n".encode("utf-16")}, "violated"),
        ("no text x", {"a.txt": "", "b.dat": b"x\0\1\2" * 99}, "holds"),
    ],
)
def test_could_not_check_is_never_fine(repo, sentence, files, reason):
    repo.commit(files)
    assert tried(repo, sentence)["reason"] == reason


def test_a_hostile_pattern_is_not_run_on_a_large_file(repo):
    repo.commit({"big.txt": "ab" * 500_000})
    finding = tried(repo, "no match [ab]*a[ab]{999}c")
    assert finding["reason"] == "unjudged" and "too long" in finding["detail"]
    assert tried(repo, "no match (a+b*)+c")["reason"] == "holds"


def test_a_rule_that_checks_less_than_it_says_warns(repo):
    repo.commit({"a.py": "", "src/core/b.py": ""})
    assert repo.api.rule("no import src/web in *.py except old")["warnings"] == [
        "except old matches no file",
        "*.py means the root's files alone; **/*.py means all",
        "src/web is no path here; if it moved, change the rule",
    ]


@pytest.mark.parametrize(
    ("condition", "status", "reason", "gate"),
    [
        ("date 2999-01-01", "passing", "not-due", 0),
        ("date 2001-01-01", "drifted", "due", 0),
        ("version p.toml:python >= 3.12", "passing", "not-due", 0),
        ("version p.toml:python >= 3.11", "drifted", "due", 3),
        ("no import six", "passing", "not-due", 0),
        ("no import seven", "drifted", "due", 3),
        ("no import six in gone", "failing", "empty-scope", 3),
        ("closed #12", "not-checkable", "offline", 0),
    ],
)
def test_until(repo, condition, status, reason, gate):
    repo.write({"p.toml": 'python = "^3.11"\n', "a.py": "import six\n"})
    repo.add(ruled("c", until=[condition]))
    repo.commit()
    (finding,) = repo.findings("--fail-on", "drifted", exit=gate)
    assert (finding["type"], finding["status"], finding["reason"]) == ("until", status, reason)


def test_the_rules_of_an_expired_constraint_rest(repo):
    repo.write({"a.py": "import six\n"})
    repo.add(ruled("c", "no import six", expiry="2001-01-01"))
    repo.commit()
    assert verdict(repo) == ("not-checkable", "expired")
    assert "2001-01-01 (expired)" in repo.text("why", "a.py")
    assert "**expired**" in repo.run("digest").stdout


def test_a_new_rule_waits_for_the_code_that_comes_with_it(repo):
    repo.commit({"a.py": "import six\n"})
    repo.write({"a.py": ""})
    repo.add(ruled("c", "no import six"))
    assert verdict(repo) == ("not-checkable", "uncommitted")
    repo.git("checkout", "a.py")
    assert verdict(repo) == ("failing", "violated")


def test_a_sentence_that_does_not_parse_is_refused_or_is_damage(repo):
    done = repo.run(
        "record", "--kind", "constraint", "--statement", "s", "--rule", "no imports x", exit=2
    )
    assert "did you mean: no import x" in done.stderr and not repo.records()
    with pytest.raises(UsageError, match="did you mean"):
        repo.api.rule("no imports x")
    typed = (
        "schema: 2\nid: c\nkind: constraint\nstatement: s\nrules:\n- no path x\n- no imports x\n"
    )
    repo.write({".journal/default/c.yaml": typed})
    report = repo.json("decay", exit=1)
    assert (report["findings"], report["damage"][0]["line"]) == ([], 7)


def test_format_1_keeps_a_free_key_named_rules(repo):
    typed = "schema: 1\nid: c\nkind: constraint\nstatement: s\nrules: {}\n"
    repo.commit({".journal/default/c.yaml": typed.format("be kind")})
    report = repo.json("decay")
    assert report["findings"] == [] and "rules is not checked" in report["warnings"][0]
    repo.commit({".journal/default/c.yaml": typed.format("no path x")})
    report = repo.json("decay")
    assert (report["checked"], report["warnings"]) == (1, [])


def test_a_secret_is_neither_shown_nor_stored_and_a_rule_is_never_masked(repo):
    key = "AKIA" + "Q7" * 8
    repo.commit({"a.py": f"KEY = '{key}'\n"})
    rules = ["no match AKIA[0-9A-Z]{16}", "no text /home/alice/"]
    assert tried(repo, rules[0])["places"][0]["text"] == "KEY = '[REDACTED]'"
    repo.api.record("constraint", id="c", statement="s", rules=rules, accept=True)
    assert key not in repo.read(".journal/default/c.yaml")
    assert [(f["ref"], f["status"]) for f in repo.findings()] == [(r, "passing") for r in rules]
    with pytest.raises(UsageError, match="describe it with match"):
        repo.api.record("constraint", statement="s", rules=[f"no text {key}"])
