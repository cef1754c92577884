"""A rule that could never fail does not pass in silence, and what is no code breaks none."""

import pytest

from agent_journal import UsageError
from tests.support.repos import ruled

FILES = {
    "keys/a.pem": "k",
    "web/a.js": "console.log(1)  // Copyright\n",
    "web/b.js": "function f(c) { const {report} = c; report(1) }\n",
    "web/package.json": '{"dependencies": {"moment": "2.29.0"}}',
    "requirements.txt": "PyYAML\nrequests\n",
    "shop/__init__.py": "import yaml, requests, shop.web\n",
    "shop/web.py": "",
}


@pytest.mark.parametrize(
    ("sentence", "warning"),
    [
        (r"no match /console\.log/", "slashes"),
        (r"no match \\bconsole", "doubled backslash"),
        (r"no text console\.log", "use match"),
        ("no path **/*.pem,**/*.key", "is one glob"),
        ("no path **.pem", "** needs slashes"),
        ("no path a.pem", "**/a.pem also finds keys/a.pem"),
        ("no path .pem", "write **/*.pem"),
        ("no path .zip", "write **/*.zip"),
        ("no path web/gone.js", None),
        ("no call report", "web/b.js:1, but a local name"),
        ("no call alert", None),
        ("no dependency moment@2", "version"),
        ("no dependency reqeusts", "requests is declared here"),
        ("no dependency npm:moment", "the name alone"),
        ("no import /moment/", "slashes"),
        ("no import PyYAML", "another name"),
        ("no import shop.wbe", "web is a module here"),
        ("no import Yaml", "yaml is a module here"),
        ("no import six but six", "allowed too"),
        ("no text Copyright", "only in comments"),
        ("no import flask requests in web", None),
        ("no dependency celery @types/node", None),
        ("no text /api/", None),
        ("no path **/*.key .env", None),
    ],
)
def test_warned_of_by_rule_record_and_validate(repo, sentence, warning):
    repo.commit(FILES)
    tried = repo.api.rule(sentence)
    assert tried["findings"][0]["status"] == "passing"
    recorded = repo.api.record("constraint", statement="s", rules=[sentence])
    for result in (tried, recorded, repo.api.validate()):
        assert [warning in each for each in result["warnings"]] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("sought", "path", "content", "reason"),
    [
        ("text @ts-ignore", "a.ts", "// @ts-ignore\nf()\n", "violated"),
        ("text 'type: ignore'", "a.py", "é = f()  # é\nf()  # type: ignore[x]\n", "violated"),
        ("text no-console", "a.js", "/* eslint-disable no-console */\n", "violated"),
        ("text nolint", "a.go", "package a //nolint:all\n", "violated"),
        (r"match (TODO|FIXME)[^(]", "a.c", "/* a\n * FIXME: b */\n", "violated"),
        ("text tfsec:ignore", "a.tf", "# tfsec:ignore:x\n", "violated"),
        ("text $FlowFixMe", "a.js", "// $FlowFixMe\n", "violated"),
        ("text print(", "a.py", "# We ignore print(x)\n", "holds"),
        ("text '# print'", "a.py", "# print(x)\n", "violated"),
        (r"match //\s*console", "a.js", "// console.log(1)\n", "violated"),
        ("text print(", "a.py", "# TODO: no print(x)\n", "holds"),
        ("text http://", "a.js", "// see http://a.test\n", "holds"),
        (r"match print\(.*\)\s*$", "a.py", "print(x)  # noqa\n", "violated"),
    ],
)
def test_directives_are_code(repo, sought, path, content, reason):
    repo.write({path: content})
    assert repo.api.rule(f"no {sought}")["findings"][0]["reason"] == reason


def test_the_digest_and_the_site_break_no_rule(repo):
    repo.write({"a.py": "x = 1\n", "docs/own.md": ""})
    repo.add(ruled("c", "no text eval(", "no path **/*.html **/*.js", "no import * but os"))
    repo.commit()
    repo.run("digest", "--out", "docs/DECISIONS.md")
    repo.run("site", "--out", "docs/site")
    repo.commit()
    assert set(repo.verdicts()) == {("passing", "holds")}
    repo.commit({"docs/own.md": "eval(", "b.js": "/* Written by git journal site */"})
    assert [reason for _, reason in repo.verdicts()] == ["violated", "violated", "holds"]


def test_several_sentences_at_once(repo):
    repo.write({"a.py": "import six\n"})
    result = repo.json("rule", "no import six", "path a.py", "--fail-on", "failing", exit=3)
    assert [each["reason"] for each in result["findings"]] == ["violated", "holds"]
    with pytest.raises(UsageError, match=r"(?s)'no imports x' is no rule.*'no paths y' is no"):
        repo.api.rule("no imports x", "no path z", "no paths y")
