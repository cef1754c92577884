"""Over random histories: cached equals uncached, and the hook and `diff` agree with full runs."""
# ruff: noqa: E501 - a case reads best on one line

from collections import Counter
from itertools import compress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.check import git_hook
from agent_journal.session import Session
from tests.support.repos import Repo, ruled

RULES = [
    "no import web flask in core",
    "no import * but os in core/**/*.py except core/sub",
    "no import core.sub",
    "import os in every core",
    "import flask in web",
    "no text eval( in core web",
    r"no match ^LIMIT\s*=\s*[2-9]",
    "text LIMIT in core/sub",
    "no use os.sep core.sub.b.f in core web",
    "no call eval b.f without mode",
    "call core.sub.b.f in every core",
    "no dependency flask",
    "no path core/sub/*.txt",
    "path web/v.py",
    "value core/a.py:LIMIT <= 1",
    "no import flask web in core/a.py indirectly",
    "layers web > core/a.py",
    "layers web > core/* ignoring types",
    "no cycle in core web",
    "no cycle between web core/*",
]
FILES = ["core/a.py", "core/__init__.py", "core/sub/b.py", "core/sub/requirements.txt", "web/v.py"]
LINES = [
    *("import os", "import flask", "from web import v", "from . import sub", "# import flask"),
    *("import core.a", "from core.sub import b", "if TYPE_CHECKING: import web.v"),
    *("os.sep", "b.f()", "eval(x, **k)", "from os import *", "def eval(): pass"),
    *("eval(x)", "LIMIT = 1", "LIMIT = 2", "flask", "from ( import"),
]
edits = st.dictionaries(
    st.sampled_from(FILES),
    st.none() | st.lists(st.sampled_from(LINES), max_size=3),
    min_size=1,
    max_size=2,
)


def alarms(findings):
    """Each alarm's level, and what it consists of."""
    found = {}
    for f in findings:
        parts = Counter((place["path"], place["text"]) for place in f.get("places", ()))
        if f["reason"] == "empty-scope":
            parts.update(f["detail"].partition(" matches no file")[0].split(", "))
        if f["reason"] in ("file-missing", "symbol-missing", "moved"):
            parts = Counter(["gone"])
        found[f["entryId"]] = {"failing": 2, "drifted": 1}.get(f["status"], 0), parts
    return found


def new_alarms(before, after):
    before, after = alarms(before), alarms(after)
    return {
        id
        for id, (level, parts) in after.items()
        if level > before[id][0] or (level == 2 and parts - before[id][1])
    }


@settings(max_examples=8)
@given(st.lists(edits, min_size=3, max_size=5))
def test_shortcuts_change_no_answer(tmp_path_factory, commits):
    repo = Repo.create(tmp_path_factory.mktemp("rules") / "repo")
    cache = repo.path / ".git/journal/cache.sqlite"

    def content(path, lines):
        # A long line of its own keeps each file from passing for another one, renamed.
        return "\n".join([f"# {path * 20}", *lines, ""])

    repo.write({path: content(path, ["import os", "LIMIT = 1"]) for path in FILES[::2]})
    repo.add(*(ruled(f"r{n}", rule) for n, rule in enumerate(RULES)))
    repo.add(*(ruled(f"u{n}", until=[rule]) for n, rule in enumerate(RULES)))
    repo.commit()
    before = repo.api.decay()["findings"]
    for edit in commits:
        for path, lines in edit.items():
            if lines is None:
                (repo.path / path).unlink(missing_ok=True)
            else:
                repo.write({path: content(path, lines)})
        working = repo.api.decay(worktree=True)["findings"]
        repo.git("add", "-A")
        with Session(repo.path) as session:
            said = git_hook._report(session, "pre-commit", [])["findings"]
        repo.commit()
        broken = repo.api.diff("HEAD~1")["broken"]
        cached = repo.api.decay()["findings"]
        cache.unlink()
        after = repo.api.decay()["findings"]
        assert cached == after and alarms(working) == alarms(after)
        assert {f["entryId"] for f in said} == new_alarms(before, after)
        assert {f["entryId"] for f in broken} == new_alarms(before, after)
        before = after


# Changes that leave the importing file alone: each file comes, goes or gets one of these contents.
IMPORTERS = {
    "core/a.c": '#include "conf.h"\n',
    "core/a.py": "import util\nfrom ns import two\n",
    "core/a.ts": "import {f} from 'x'; import './b'; f()\n",
    "core/A.java": "package p;\nclass A { Row r; }\n",
}
ALIAS = '{"compilerOptions": {"paths": {"x": ["%s"]}}}'
AROUND = {
    **{path: [""] for path in ("core/conf.h", "web/conf.h", "core/util.py", "web/util.py")},
    **{
        path: [""] for path in ("core/__init__.py", "web/ns/two.py", "core/b.ts", "core/b/index.ts")
    },
    "web/pyproject.toml": [""],
    "tsconfig.json": ['{"extends": "./shared"}', '{"web": '],
    "shared.json": [ALIAS % "web/x.ts", ALIAS % "core/b.ts"],
    "vite.config.js": ["f({x: 'web/x.ts'})", ""],
    "web/Row.java": ["package p;\n", "package q;\n"],
    ".gitattributes": ["*.c filter=crypt\n", ""],
}
RESOLVED = [
    *(f"no import web in {path}" for path in IMPORTERS),
    "no import core/b/index.ts in core",
    "no import * but core in core/a.c",
    "import web in core",
    "no use core/b/index.ts in core",
    "no call web/x.ts:f",
    "import core in every core/a.py",
]
steps = st.sampled_from([(path, text) for path, all in AROUND.items() for text in (*all, None)])


@settings(max_examples=8)
@given(
    st.lists(st.booleans(), min_size=len(AROUND), max_size=len(AROUND)),
    st.lists(steps, min_size=8, max_size=8),
)
def test_the_hook_agrees_with_decay_on_what_unchanged_files_import(
    tmp_path_factory, present, changes
):
    repo = Repo.create(tmp_path_factory.mktemp("layout") / "repo")
    repo.write(IMPORTERS | {"web/x.ts": ""})
    repo.write({path: AROUND[path][0] for path in compress(AROUND, present) if path[0] != "."})
    repo.add(*(ruled(f"r{n}", rule) for n, rule in enumerate(RESOLVED)))
    repo.add(*(ruled(f"u{n}", until=[rule]) for n, rule in enumerate(RESOLVED)))
    repo.commit()
    before = repo.api.decay()["findings"]
    for path, text in changes:
        if text is None and not (repo.path / path).exists():
            continue
        repo.write({path: text})
        repo.git("add", "-A")
        with Session(repo.path) as session:
            said = git_hook._report(session, "pre-commit", [])
        repo.commit()
        after = repo.api.decay()["findings"]
        assert {f["entryId"] for f in said["findings"]} == new_alarms(before, after), (path, text)
        assert {f["entryId"] for f in said["unchecked"]} == unchecked(after) - unchecked(before)
        before = after


PACKAGE = {"shop/__init__.py": "from .web import Page", "shop/web.py": "", "shop/a.py": ""}


@pytest.mark.parametrize(
    ("name", "files", "change"),
    [
        ("shop/web.py", PACKAGE | {"shop/a.py": "from shop import Page"}, {"shop/web.py": "class Page: 1"}),
        ("web", {"shop/a.rb": "Page.new", "web/v.rb": ""}, {"web/v.rb": "class Page\nend"}),
        ("web", {"shop/A.java": "import p.V;", "web/V.java": ""}, {"web/V.java": "package p;"}),
        ("web", {"shop/a.py": "import six", "web/six.py": "", "requirements.txt": "six"}, {"requirements.txt": ""}),
        ("web", {"shop/a.ts": "import 'x'", "web/v.ts": "", "tsconfig.json": "{}"}, {"tsconfig.json": ALIAS % "web/v.ts"}),
        ("web", {"shop/a.c": "#include <conf.h>", "web/v.c": ""}, {"web/conf.h": ""}),
    ],
)  # fmt: skip
def test_the_last_run_is_not_trusted_once_another_file_has_changed(repo, name, files, change):
    repo.write(files)
    repo.add(ruled("r", f"no import {name} except shop/__init__.py"))
    repo.commit()
    assert repo.verdicts()[0][0] == "passing"
    repo.commit(change)
    assert repo.verdicts()[0][0] != "passing"


def unchecked(findings):
    return {f["entryId"] for f in findings if f["status"] == "not-checkable"}
