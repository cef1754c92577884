"""`indirectly`, `layers` and `no cycle`, which share one graph of imports."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.check import git_hook
from agent_journal.session import Session
from tests.support.repos import Repo, ruled

LAYERS, CYCLE = "layers src/web > src/core", "no cycle in src"
INDIRECT, BETWEEN = "no import src/web in src/core indirectly", "no cycle between src/*"
RULES = [LAYERS, INDIRECT, CYCLE, BETWEEN]
# One import in `link.py` closes a chain from core to web, and a cycle through all three.
OPEN = {
    "src/web/__init__.py": "",
    "src/web/views.py": "from core import model\n",
    "src/core/__init__.py": "",
    "src/core/model.py": "import os\nfrom shared import link\n",
    "src/shared/__init__.py": "",
    "src/shared/link.py": "import os\n",
}
LINK, CLOSING = "src/shared/link.py", "from web import views\n"
CHAIN = ["src/core/model.py", LINK, "src/web/views.py"]


def tried(repo, *rules):
    return repo.json("rule", *rules)["findings"]


def statuses(repo, *rules):
    return [finding["status"] for finding in tried(repo, *rules)]


def places(finding):
    return [(place["path"], place["line"]) for place in finding["places"]]


@pytest.fixture
def app(repo):
    repo.commit(OPEN)
    return repo


@pytest.mark.parametrize(
    ("link", "status"),
    [
        ("import os\n", "passing"),
        (CLOSING, "failing"),
        ("import web.views as v\n", "failing"),
        ("def late():\n    from ..web.views import page\n", "failing"),
        ('# from web import views\nHELP = """\nfrom web import views\n"""\n', "passing"),
        ("from . import web\n", "passing"),  # a name of its own package hides the other
        ("from web import (views\nimport\n", "not-checkable"),
        ("from ( import\n", "passing"),  # what is not understood mentions no module
        ("import importlib\nimportlib.import_module('web.' + name)\n", "not-checkable"),
    ],
)
def test_what_one_file_in_the_middle_does_to_each_form(app, link, status):
    app.write({LINK: link})
    assert statuses(app, *RULES) == [status] * 4


def test_a_chain_is_placed_at_its_first_import_and_is_the_shortest(app):
    longer = {"src/shared/far.py": CLOSING, LINK: f"from . import far\n{CLOSING}"}
    app.write(longer)
    layers, indirect, cycle, between = tried(app, *RULES)
    for finding in (layers, indirect):
        assert places(finding) == [("src/core/model.py", 2)] and finding["chain"] == CHAIN
    assert cycle["chain"] == [*CHAIN, CHAIN[0]] and cycle["count"] == 5
    assert between["chain"] == ["src/core", "src/shared", "src/web", "src/core"]
    assert " → ".join(CHAIN) in app.text("rule", LAYERS)


def test_a_chain_leads_to_a_package_from_outside_or_to_a_member(app):
    app.write({LINK: "import os, flask.json\nos.environ\n"})
    found = tried(app, *(f"no import {n} in src/core indirectly" for n in ("flask", "os.environ")))
    assert [f["chain"] for f in found] == [[*CHAIN[:2], "flask"], [*CHAIN[:2], "os.environ"]]
    rules = ("no import flask in src/core", "no import flask but flask.json in src/core indirectly")
    assert statuses(app, *rules) == ["passing", "passing"]


def test_siblings_stay_apart_even_through_what_they_share(repo):
    repo.write(
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
            "src/features/index.ts": 'export * from "./cart"; export * from "./user";\n',
            "src/features/cart/index.ts": 'import "./part"; import "@/shared";\n',
            "src/features/cart/part.ts": "",
            "src/features/user/index.ts": "",
            "src/shared.ts": 'import "@/features/cart/part";\n',
        }
    )
    rules = ("layers src/features/*", "layers src/features/cart | src/features/user")
    assert statuses(repo, *rules) == ["passing"] * 2
    assert statuses(repo, "layers src/features/* > src/shared") == ["failing"]
    repo.write({"src/features/user/index.ts": 'import { a } from "../../shared";\n'})
    for finding in tried(repo, *rules):
        assert finding["chain"][1:] == ["src/shared.ts", "src/features/cart/part.ts"]
    assert statuses(repo, f"{rules[0]} except src/shared.ts") == ["passing"]


def test_the_inner_of_two_layers_counts(app):
    app.write({"src/core/api/v1.py": "from core import model\n"})
    rules = ("layers src/core/api > src/core", "layers src/core > src/core/api")
    assert statuses(app, *rules) == ["passing", "failing"]


def test_folders_can_form_a_cycle_that_no_files_do(app):
    app.write({"src/core/other.py": "import web\n", "src/web/more.py": "import core.model\n"})
    cycle, between = tried(app, CYCLE, BETWEEN)
    assert cycle["status"] == "passing" and places(between)[0] == ("src/core/other.py", 1)


PROJECTS = {
    "go": {
        "go.mod": "module example.com/m\n",
        "core/a.go": 'package core\nimport "example.com/m/shared"\n',
        "shared/a.go": "package shared\n",
        "shared/a_test.go": 'package shared\nimport "example.com/m/web"\n',
        "web/a.go": "package web\n",
    },
    "java": {
        "core/A.java": "package core;\nimport shared.B;\nclass A {}\n",
        "shared/B.java": "package shared;\npublic class B { C c; }\n",
        "shared/C.java": "package shared;\nclass C { B b; }\n",
        "web/W.java": "package web;\npublic class W {}\n",
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "m"\n',
        "lib.rs": "mod core; mod shared; mod web;\npub struct Error;\n",
        "core.rs": "use crate::{shared::B, Error};\n",
        "shared.rs": "pub struct B;\n",
        "web.rs": "pub fn f() {}\n",
    },
}


@pytest.mark.parametrize(
    ("language", "path", "text"),
    [
        ("go", "shared/b.go", 'package shared\nimport w "example.com/m/web"\n'),
        ("java", "shared/C.java", "package shared;\nclass C { web.W w; }\n"),
        ("rust", "shared.rs", "pub fn g() { crate::web::f() }\n"),
    ],
)
def test_a_chain_leads_through_a_package_as_its_language_has_it(repo, language, path, text):
    repo.write(PROJECTS[language])
    assert statuses(repo, "layers web > core", "no cycle") == ["passing"] * 2
    repo.write({path: text})
    assert path in tried(repo, "layers web > core")[0]["chain"]


@pytest.mark.parametrize(
    "files",
    [
        {"src/shared/link.coffee": "views = require '../web/views'\n"},
        {"src/shared/link.js": 'import "@app/web/views";\n'},
        {"src/shared/link.js": 'import "https://app.test/web/views.js";\n'},
        {
            "src/shared/link.js": 'import "ui";\n',
            "index.html": '<script type="importmap">{"imports": {"ui": "./src/web/views.js"}}',
        },
        {"src/shared/link.js": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"},
        {
            "src/shared/link.js": 'import "ui";\n',
            "tsconfig.json": '{"compilerOptions": {"paths": {"ui": ["src/web/views.js"]',
        },
    ],
)
def test_a_chain_through_what_was_not_understood_never_holds(repo, files):
    ends = {
        "src/core/a.js": 'import "../shared/link";\n',
        "src/web/views.js": 'import "../core/a";',
    }
    repo.write(ends | files)
    assert statuses(repo, *RULES) == ["not-checkable"] * 4


def test_a_chain_follows_a_symlink(app):
    app.write({LINK: None, "src/shared/real.py": CLOSING})
    (app.path / LINK).symlink_to("real.py")
    assert statuses(app, *RULES) == ["failing"] * 4


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        ({"core/a.rb": "Page.new", "web/v.rb": ""}, {"web/v.rb": "class Page\nend\n"}),
        (
            {
                "a.csproj": "<Project/>",
                "Main.cs": "",
                "web/Page.cs": "namespace a.web;\nclass Page {}",
            }
            | {"core/A.cs": "class A { Page p; }"},
            {"Main.cs": "global using a.web;\n"},
        ),
    ],
)
def test_the_cached_graph_sees_a_name_that_another_file_now_supplies(repo, files, edit):
    repo.write(files)
    repo.add(ruled("r", "layers web > core"))
    for change, holds in (({}, True), (edit, False), (files, True)):
        repo.commit(change)
        assert (repo.verdicts()[0][0] == "passing") == holds


JVM = "package NAME;\nclass Page {}"
DOTNET = "namespace NAME;\nclass Page {}"
PHP = "<?php\nnamespace NAME;\nclass Page {}"


@pytest.mark.parametrize(
    ("name", "user", "used"),
    [
        ("Page.java", "package shop.core;\nimport shop.ui.Page;\nclass A {}", JVM),
        ("Page.kt", "import shop.ui.*\nclass A(val p: Page)", JVM),
        ("Views.kt", "package shop.core\nimport shop.ui.Page", JVM),
        ("Views.kt", "package shop.core\nimport shop.ui.draw", "package NAME\nfun draw() = 1"),
        ("Views.cs", "using shop.ui;\nnamespace shop.core;\nclass A { Page p; }", DOTNET),
        ("Page.cs", "namespace shop.ui;\nclass A { Page p; }", DOTNET),
        ("class-page.php", "<?php\nnamespace shop\\core;\nuse shop\\ui\\Page;", PHP),
    ],
)
def test_rules_agree_on_a_namespace_that_is_not_its_folder(repo, name, user, used):
    extension = name.partition(".")[2]
    repo.write({f"core/A.{extension}": user})
    repo.add(ruled("r", "layers web > core", "no import web in core"))
    for last, status in (("web", "passing"), ("ui", "failing"), ("other", "passing")):
        namespace = ("shop\\" if extension == "php" else "shop.") + last
        repo.commit({f"web/{name}": used.replace("NAME", namespace)})
        assert [verdict[0] for verdict in repo.verdicts()] == [status] * 2


@pytest.mark.parametrize(
    ("extension", "user", "used"),
    [
        ("java", "package a.shop.core;\nimport a.shop.proto.*;", "package a.shop;\nclass Main {}"),
        ("kt", "package shop.core\nimport shop.text.slug", "package shop.text\nfun other() = 1"),
        ("cs", "using Shop;\nnamespace Shop.Core;\nclass A {}", "namespace Shop;\nclass Main {}"),
    ],
)
def test_a_shared_namespace_alone_breaks_no_rule(repo, extension, user, used):
    repo.write({f"core/A.{extension}": user, f"web/Main.{extension}": used})
    assert statuses(repo, "layers web > core", "no import web in core") == ["passing"] * 2


def test_a_link_that_is_turned_alters_the_cached_graph(repo):
    repo.write({"core/a.js": 'import "../ui/v";\n', "web/v.js": "", "mid/v.js": ""})
    repo.add(ruled("r", "layers web > core"))
    for target, status in (("mid", "passing"), ("web", "failing")):
        (repo.path / "ui").unlink(missing_ok=True)
        (repo.path / "ui").symlink_to(target)
        repo.commit()
        assert repo.verdicts()[0][0] == status


@pytest.mark.parametrize(("module", "status"), [("ui", "not-checkable"), ("other", "passing")])
def test_a_chain_may_lead_through_a_package_that_setuptools_renames(repo, module, status):
    repo.write({"pyproject.toml": '[tool.setuptools.package-dir]\nui = "src/web"\n'})
    repo.write(OPEN | {LINK: f"import {module}.views\n"})
    assert statuses(repo, *RULES) == [status] * 4


def test_a_page_starts_a_chain_with_its_script(repo):
    repo.write({"core/a.html": '<script src="/mid/m.js"></script>', "web/v.js": ""})
    repo.write({"mid/m.js": 'import "../web/v.js";\n'})
    assert statuses(repo, "layers web > core") == ["not-checkable"]


def test_a_renamed_scope_fails(app):
    app.git("mv", "src", "lib")
    assert {finding["reason"] for finding in tried(app, *RULES)} == {"empty-scope"}


def test_a_rule_with_one_part_is_warned_of(app):
    assert "it takes two parts" in app.json("rule", "layers src/w*")["warnings"][0]


@pytest.mark.parametrize("rule", RULES)
def test_the_hook_and_explain_name_the_commit_in_the_middle(app, rule):
    app.add(ruled("c", rule))
    app.run("hooks", "install")
    app.commit()
    assert not app.commit({LINK: "import os\nx = 1\n"}).stderr
    said = app.commit({LINK: CLOSING}, "Close it").stderr
    assert rule in said and (LINK in said)
    assert len(app.json("diff", "HEAD~1")["broken"]) == 1
    for number in range(10):
        app.commit({"src/web/views.py": f"from core import model\nx = {number}\n"})
    assert app.json("explain", "c")["findings"][0]["commit"]["subject"] == "Close it"


@pytest.mark.parametrize("rule", RULES)
def test_an_accepted_chain_may_move_and_a_second_one_is_new(app, rule):
    app.commit({LINK: CLOSING})
    app.run("record", "constraint", "Apart", "--id", "c", "--rule", rule, "--accept")
    app.commit({"src/core/model.py": "from shared.link import (\n    a,\n    b,\n)\n"})
    assert app.verdicts() == [("passing", "known-violations")]
    app.commit({"src/core/new.py": "import shared.link\n", LINK: f"{CLOSING}import core.new\n"})
    assert ("src/core/new.py", 1) in places(app.findings()[0])


def test_one_large_cycle_prints_a_few_lines(repo):
    repo.write({f"src/m{n}.py": f"import m{(n + 1) % 1500}\n" for n in range(1500)})
    repo.add(ruled("c", CYCLE), ruled("d", "layers src/m1499.py > src/m0.py"))
    repo.commit()
    assert [(f["count"], len(f["chain"])) for f in repo.findings()] == [(1500, 21), (1, 21)]
    assert len(repo.text("decay").splitlines()) < 40


@pytest.mark.parametrize(
    ("path", "text", "is_ignored"),
    [
        ("a.ts", 'import type { B } from "./b";', True),
        ("a.ts", 'import { type B, type C as D, } from "./b";', True),
        ("a.ts", 'export type * from "./b";', True),
        ("a.ts", 'let b: import("./b").B, c: typeof import("./b");', True),
        ("a.d.ts", 'import { B } from "./b";', True),
        ("a.ts", 'import { type B, c } from "./b";', False),
        ("a.ts", 'import { type as t } from "./b";', False),
        ("a.ts", 'import type from "./b";', False),
        ("a.ts", 'import type { B } from "./b"; import "./b";', False),
        ("a.ts", 'import("./b").then(run);', False),
        ("a.py", "if typing.TYPE_CHECKING:\n    # why\n\n    from b import (\n        B)", True),
        ("a.py", "from typing import TYPE_CHECKING as T\nif T: import b", True),
        ("a.py", "if TYPE_CHECKING:\n    import os\nelse:\n    import b", False),
        ("a.py", "if not TYPE_CHECKING:\n    import b", False),
        ("a.py", "if TYPE_CHECKING and x or y:\n    import b", False),
        ("a.py", "TYPE_CHECKING = True\nif TYPE_CHECKING:\n    import b", False),
        ("a.py", 'def f():\n    """\nif TYPE_CHECKING:\n    """\n    import b', False),
    ],
)
def test_ignoring_types(repo, path, text, is_ignored):
    other = {"src/b.py": "import a\n"} if path == "a.py" else {"src/b.ts": 'import "./a";\n'}
    repo.write({f"src/{path}": f"{text}\n", "src/c.py": ""} | other)
    rules = ("no import src/b in src", "layers src/b > src/a* | src/c", CYCLE)
    assert statuses(repo, *rules) == ["failing"] * 3
    expected = ["passing" if is_ignored else "failing"] * 3
    assert statuses(repo, *(f"{rule} ignoring types" for rule in rules)) == expected


USE = "use rand::random; fn f() { x.unwrap(); }"


@pytest.mark.parametrize(
    ("path", "text", "is_ignored"),
    [
        ("tests/a.rs", USE, True),
        ("src/a.rs", f'#[cfg(test)]\nmod tests {{ const A: &str = "}}"; {USE} }}', True),
        ("src/a.rs", f"#[tokio::test]\n#[ignore]\nasync fn t<A, B>() {{ {USE} }}", True),
        ("src/a.rs", f"#![cfg(all(unix, test))]\n{USE}", True),
        ("src/a.ts", 'if (import.meta.vitest) { await import("rand"); x.unwrap(); }', True),
        ("src/a.rs", f"#[cfg(test)]\nmod tests {{}} {USE}", False),
        ("src/a.rs", f"#[cfg(test)] use a::b; {USE}", False),
        ("src/a.rs", f"struct S {{ #[cfg(test)] a: u8 }} {USE}", False),
        ("src/a.rs", f"#[cfg(not(test))]\nmod real {{ {USE} }}", False),
        ("src/a.rs", f"#[cfg(any(test, unix))]\nmod real {{ {USE} }}", False),
        ("src/a.rs", f"// #[cfg(test)]\nmod real {{ {USE} }}", False),
    ],
)
def test_ignoring_tests(repo, path, text, is_ignored):
    repo.write({path: f"{text}\n", "src/lib.rs": "\n"})
    rules = ("no import rand", "no import rand indirectly", "no text .unwrap()")
    assert statuses(repo, *rules) == ["failing"] * 3
    expected = ["passing" if is_ignored else "failing"] * 3
    assert statuses(repo, *(f"{rule} ignoring tests" for rule in rules)) == expected


# Files that hide each other, and imports that lead elsewhere as they come and go.
WORLDS = {
    "typescript": (
        "core/a.ts core/b/index.ts core/b.ts mid/m.ts mid/m.elm web/v.ts web/main.ts web/index.js",
        'import "../core/b"|import "../core/a"|import "../mid/m"|import "@/m"|import "web"'
        '|import "ui/v"|import "../web/v"',
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["mid/*", "web/*"]}}}',
            "web/package.json": '{"name": "web", "main": "main.ts"}',
        },
    ),
    "python": (
        "core/a.py core/web.py core/__init__.py mid/m.py mid/m/n.py m.py web/v.py lib/m.py",
        "import core.a|import web.v|import web|import m|import mid.m.n|from mid import m, (",
        {},
    ),
    "java": (
        "core/A.java core/B.java mid/M.java mid/N.java web/V.java web/sub/W.java",
        "import mid.M;|import mid.*;|import web.sub.*;|N n;|web.V v;|core.A a;",
        {},
    ),
}


@pytest.mark.parametrize("world", WORLDS)
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_the_cached_graph_and_the_hook_agree_with_a_fresh_run(tmp_path_factory, world, seed):
    names, lines, fixed = WORLDS[world]
    chance, paths = random.Random(seed), names.split()
    repo = Repo.create(tmp_path_factory.mktemp("graph") / "repo")

    def content(path):
        head = f"package {path.rpartition('/')[0].replace('/', '.')};" * (world == "java")
        return "\n".join([head, *chance.sample(lines.split("|"), chance.randrange(3)), ""])

    def alarms(findings):
        return {f["entryId"] for f in findings if f["status"] == "failing"}

    repo.write({path: content(path) for path in paths[::2]} | fixed)
    repo.write({f"{folder}/stays.sh": "" for folder in ("core", "web")})
    rules = [
        "layers web > core",
        "no import web in core indirectly",
        "no cycle",
        "no cycle between *",
    ]
    repo.add(*(ruled(f"r{number}", rule) for number, rule in enumerate(rules)))
    repo.commit()
    before = repo.api.decay()["findings"]
    for path in chance.choices(paths, k=8):
        is_deleted = (repo.path / path).exists() and chance.random() < 0.4
        repo.write({path: None if is_deleted else content(path)})
        repo.git("add", "-A")
        with Session(repo.path) as session:
            said = git_hook._report(session, "pre-commit", [])["findings"]
        repo.commit()
        cached = repo.api.decay()["findings"]
        (repo.path / ".git/journal/cache.sqlite").unlink()
        assert cached == repo.api.decay()["findings"]
        assert alarms(cached) - alarms(before) <= alarms(said) <= alarms(cached)
        before = cached


@pytest.mark.parametrize(
    ("files", "status"),
    [
        (
            {"src/core/A.swift": "let p = Page()", "src/web/B.swift": "struct Page {}"},
            "not-checkable",
        ),
        ({"src/core/A.swift": "let p = Row()", "src/web/B.swift": "struct Page {}"}, "passing"),
        (
            {
                "src/core/A.kt": "package core\nimport util.Tool",
                "src/util/Tool.kt": "package util\nclass Tool : Base()",
                "src/util/Bases.kt": "package util\nimport web.Page\nopen class Base",
                "src/web/Page.kt": "package web\nclass Page",
            },
            "not-checkable",
        ),
    ],
)
def test_a_name_that_needs_no_import_may_close_a_chain(repo, files, status):
    repo.commit(files)
    assert statuses(repo, LAYERS) == [status]
