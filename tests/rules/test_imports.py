"""An import rule holds only over what was read, and what was not read blocks no ordinary rule."""
# ruff: noqa: E501 - a case reads best on one line

import json

import pytest


def notebook(*cells, indent=1):
    listed = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": listed}, indent=indent)


def packages(*folders):
    return {f"{folder}/__init__.py": "" for folder in folders}


WORKSPACE = {
    **packages("libs/store/src/store", "libs/shop/src/shop"),
    **dict.fromkeys(["libs/store/pyproject.toml", "libs/store/src/store/db.py"], ""),
}
NAMESPACES = dict.fromkeys(["a/pyproject.toml", "b/pyproject.toml", "b/ns/two.py"], "")
EXTENDED = "__path__ = extend_path(__path__, __name__)\n"
PKGUTIL = NAMESPACES | {"a/ns/__init__.py": EXTENDED, "b/ns/__init__.py": EXTENDED}
COPIES = NAMESPACES | {"a/ns/__init__.py": "two = 2\n", "b/ns/__init__.py": ""}
STRAY = packages("be", "be/shop", "be/shop/web") | {"be/manage.py": ""}
WEB = {"src/web/page.js": "", "src/core/util.js": ""}
VITE = WEB | {"vite.config.js": "export default {alias: {'@': resolve(__dirname, 'src'), x: 'y'}}"}
WEBPACK = WEB | {"build/webpack.base.js": "alias: [{find: 'ui', replacement: r('src', 'web')}]"}
ROW = {"db/odd/Row.java": "package com.acme.db;\nclass Row {}\n"}
DOTNET = {"data/Row.cs": "namespace Acme.Storage;\nclass Row {}\n"}
PAGE = {"lib/Page.php": "<?php\nnamespace Shop\\Web;\nclass Page {}\n"}
USINGS = DOTNET | {"a.csproj": "<Project/>", "Usings.cs": "global using Acme.Storage;\n"}
PACKAGE = {"a.csproj": '<Project><PackageReference Include="Acme.Json"/></Project>'}
NESTED_PROPS = {
    "Directory.Build.props": "<ImplicitUsings>disable</ImplicitUsings>",
    "a/Directory.Build.props": "<ImplicitUsings>enable</ImplicitUsings>",
    "a/a.csproj": "<Project/>",
}
RAILS = {"config/application.rb": "", "app/web/pages.rb": "class PagesController\nend\n"}
SWIFT = {"Sources/M/Web/Views.swift": "public struct Page {}\n"}
NUXT = {
    "nuxt.config.ts": "",
    "utils/a.ts": "export const total = 1",
    "components/cart/Box.vue": "<template/>",
}
TOP = {"shop/__init__.py": "from .web import Page\nX = 1\n", "shop/web.py": "class Page: ...\n"}
BARREL = {"src/index.ts": "export * from './web/a'", "src/web/a.ts": "export class Page {}"}
DENO = WEB | {"deno.json": '{"imports": {"util-belt": "npm:lodash@4", "ui/": "./src/web/"}}'}
IMPORT_MAP = '<script type="importmap">{"imports": {"belt": "/lib/lodash.js"}}</script>'
RENAMED = packages("code", "code/web") | {
    "pyproject.toml": '[tool.setuptools]\npackage-dir = {"shop" = "code"}\n'
}

# A NAME, other files, the one file in scope with its content, and the reason of the finding.
CASES = [
    # What reaches a file with no import that leads there.
    ("Acme.Storage", USINGS, "core/A.cs", "class A { Row r; }", "unjudged"),
    ("Acme.Web", USINGS, "core/A.cs", "class A { Row r; }", "holds"),
    ("System.Linq", NESTED_PROPS, "a/A.cs", "class A {}", "unjudged"),
    ("Dapper", {"a.csproj": '<Using Include="Dapper"/>'}, "A.cs", "class A {}", "unjudged"),
    ("* but System", PACKAGE, "A.cs", "class A { int n = Acme.Json.Text.Size; }", "violated"),
    ("* but System", PACKAGE, "A.cs", "class A { int n = DateTime.Now.Year; }", "holds"),
    ("app/web", RAILS, "app/a.rb", "PagesController.new", "unjudged"),
    ("app/web", RAILS, "app/a.rb", "puts 'PagesController'", "holds"),
    ("redis", RAILS, "app/a.rb", "Redis.new", "unjudged"),
    ("Sources/M/Web", SWIFT, "Sources/M/A.swift", "let p = Page()", "unjudged"),
    ("Sources/M/Web", SWIFT, "Sources/N/A.swift", "let p = Page()", "holds"),
    ("utils", NUXT, "pages/a.ts", "f(total)", "unjudged"),
    ("components", NUXT, "pages/a.vue", "<template><cart-box/></template>", "unjudged"),
    ("components", NUXT, "pages/a.vue", "<template><p/></template>", "holds"),
    ("lib/web", {"lib/web/x/a.ex": "defmodule A.Page do\nend"}, "lib/b.ex", "A.Page.f()", "unjudged"),
    ("shop/web.py", TOP, "shop/a.py", "from shop import Page", "unjudged"),
    ("shop/web.py", TOP, "shop/a.py", "from shop import X", "holds"),
    ("shop/web.py", TOP, "user.py", "from shop import Page", "holds"),
    ("src/web", BARREL, "src/core/a.ts", "import { Page } from '..'", "unjudged"),
    ("redis", {}, "a.py", "pytest.importorskip('redis')", "unjudged"),
    ("src/web", WEB, "src/a.js", "new Worker(new URL('./web/page.js', base))", "unjudged"),
    ("gen", {"gen/a.rs": ""}, "src/a.rs", 'include!("../gen/a.rs");', "unjudged"),
    # Languages with no reader.
    ("redis", {}, "a.ipynb", notebook(("code", "%time x\nimport redis")), "violated"),
    ("redis", {}, "a.ipynb", notebook(("code", "import redis"), indent=None), "violated"),
    ("redis", {}, "a.ipynb", notebook(("markdown", "import redis")), "holds"),
    ("redis", {}, "a.ipynb", notebook(("code", "%time import redis")), "unjudged"),
    ("redis", {}, "a.ipynb", '{"cells": [import redis', "unjudged"),
    ("src/web", WEB, "src/a.astro", "---\nimport P from './web/page'\n---\n<P/>\n", "violated"),
    ("redis", {}, "a.astro", "---\nimport 'x'\n---\n<p>redis</p>\n", "holds"),
    ("redis", {}, "a.mdx", "# A\n\nimport R from 'redis'\n\nText\n", "violated"),
    ("redis", {}, "a.mdx", "import 'x'\n\n```js\nimport R from 'redis'\n```\n", "holds"),
    ("redis", {}, "a.html", "<script type=module>import 'redis'</script>", "violated"),
    ("numpy", {}, "a.pyx", "from numpy cimport ndarray\n", "unjudged"),
    ("UIKit", {}, "a.m", "#import <UIKit/UIKit.h>\n", "violated"),
    ("bootstrap", {}, "a.scss", '@use "bootstrap";\n', "unjudged"),
    ("Dapper", {}, "a.cshtml", "@using Dapper\n", "unjudged"),
    ("db", ROW, "a.groovy", "import odd.Row\n", "unjudged"),
    ("src/web", WEB, "a.zig", 'const p = @import("web/page.zig");\n', "unjudged"),
    ("src/web", WEB, "a.zig", 'const p = @import("std");\n', "holds"),
    ("* but os", {}, "a.zig", 'const p = @import("std");\n', "unjudged"),
    # Syntax errors and computed names.
    ("redis", {}, "a.py", "from redis import (a,\ndef f(): pass\n", "unjudged"),
    ("redis", {}, "a.py", "from other import (a,\ndef f(): pass\n", "holds"),
    ("redis", {}, "a.py", "lazy import redis\n", "violated"),
    ("redis", {}, "a.py", "for n in ['redis']:\n    import_module(n)\n", "unjudged"),
    ("redis", {}, "a.py", "import_module(n)  # redis\nredis = 'no redis'\n", "holds"),
    ("src/web", WEB, "src/a.js", "import(`./web/${name}.js`)\n", "unjudged"),
    ("src/web", WEB, "src/a.js", "import.meta.glob('./web/*.js')\n", "unjudged"),
    ("redis", {}, "bin/tool", "#!/usr/bin/env node\nconst n = 'redis'\nrequire(n)\n", "unjudged"),
    ("redis", {}, "a.py", "n = 'redis'  # import_module(n)\n'import_module(n)'\n", "holds"),
    ("zlib.h", {}, "a.c", "#define H <zlib.h>\n#include H\n", "unjudged"),
    ("redis", {}, "a.rb", "name = 'redis'\nrequire name\n", "unjudged"),
    # Python's roots.
    ("libs/store/src/store/db.py", WORKSPACE, "libs/shop/src/shop/a.py", "import store.db", "violated"),
    ("libs/store/src", WORKSPACE, "libs/shop/src/shop/a.py", "import store", "violated"),
    ("b", NAMESPACES, "a/ns/one.py", "from ns import two", "violated"),
    ("b", PKGUTIL, "a/ns/one.py", "from ns import two", "violated"),
    ("y", {"y/ns/b/two.py": ""}, "x/ns/a/c.py", "import ns.b.two", "violated"),
    ("b", COPIES, "a/ns/one.py", "from ns import two", "holds"),
    ("be/shop/web", STRAY, "be/shop/a.py", "from shop import web", "violated"),
    ("shop.web", STRAY, "be/shop/a.py", "from . import web", "violated"),
    ("tools", {"tools/helper.py": ""}, "app/a.py", "import helper", "unjudged"),
    ("tools", {"tools/six.py": "", "requirements.txt": "six"}, "app/a.py", "import six", "holds"),
    # Aliases, and configuration.
    ("src/web", VITE, "src/core/a.js", "import '@/web/page'", "violated"),
    ("src/web", VITE, "src/core/a.js", "import '@/core/util'", "holds"),
    ("src/web", WEBPACK, "src/core/a.js", "import 'ui/page'", "violated"),
    ("src/web", WEB, "src/core/a.js", "import '~/page'", "unjudged"),
    ("src/web", WEB, "src/core/a.js", "import '@/web/logo.svg'", "unjudged"),
    ("src/web", WEB, "src/core/a.js", "import '@/core/util'; import 'vue'", "holds"),
    ("src/lib/db", {"src/lib/db/a.js": ""}, "src/b.js", "import '$lib/db/a'", "violated"),
    ("src/web", WEB | {"tsconfig.json": '{"x": ["src/web"'}, "a.ts", "import 'x'", "unjudged"),
    ("src/web", WEB | {"tsconfig.json": '{"x": ['}, "a.ts", "import 'x'", "holds"),
    ("lodash", {"package.json": '{"dependencies": {"l": "npm:lodash@4"}}'}, "a.js", "import 'l'", "violated"),
    ("web", {"web/w.go": ""}, "core/a.go", 'package a\nimport "h.test/m/web"', "unjudged"),
    ("web", {"web/conf.h": ""}, "core/a.c", "#include <conf.h>", "unjudged"),
    # Members, and names that need no import.
    ("os.environ", {}, "a.py", "import os\nx = f'{os.environ}'", "violated"),
    ("os.environ", {}, "a.py", "import os.path, os as o\no . environ.get(1)", "violated"),
    ("os.environ", {}, "a.py", "from os import *\nenviron['a']", "violated"),
    ("os.environ", {}, "a.py", "import os\nself.os.environ, 'os.environ'  # os.environ", "holds"),
    ("os.path.join", {}, "a.py", "from os import path as p\np.join()", "violated"),
    ("os but os.path", {}, "a.py", "import os.path\nos.path.join()", "holds"),
    ("os but os.path", {}, "a.py", "import os.path\nos.system()", "violated"),
    ("app/web", packages("app", "app/web"), "a.py", "import app\napp.web.f()", "violated"),
    ("fs.readFileSync", {}, "a.js", "import {readFileSync} from 'node:fs'", "violated"),
    ("fs.readFileSync", {}, "a.js", "require('fs').readFileSync()", "violated"),
    ("fs.readFileSync", {}, "a.js", "require('fs').readFile()", "holds"),
    ("os.Getenv", {}, "a.go", 'package a\nimport "os"\nvar a = os.Getenv("A")', "violated"),
    ("std::env::var", {}, "a.rs", "use std::env;\nfn f() { env::var(1); }", "violated"),
    ("std::env::var", {}, "a.rs", "use std::env as e;\nfn f() { e::var(1); }", "violated"),
    ("rack", {}, "config.ru", "require 'rack'", "violated"),
    ("rack", {}, "a.erb", "<% require 'rack' %>", "unjudged"),
    ("std::fs::read", {}, "a.rs", "use std::fs::*;\nfn f() { read(1); }", "violated"),
    ("java.sql", {}, "A.java", "class A { java.sql.Date d; }", "violated"),
    ("java.sql.Date", {}, "A.java", "import java.sql.*;\nclass A { Date d; }", "violated"),
    ("java.sql.Date", {}, "A.java", "import java.sql.*; import b.Date;\nclass A { Date d; }", "holds"),
    ("kafka a.web", {}, "A.kt", "package a\nval x = kafka.send(web.Port.A, web)", "holds"),
    ("* but java", {}, "A.java", "class A { org.evil.X x = config.db.MAX_SIZE; }", "violated"),
    ("* but java", {}, "A.java", "class A { java.util.List x = config.db.MAX_SIZE; }", "holds"),
    ("db", ROW, "app/A.java", "import com.acme.db.Row;", "violated"),
    ("db", ROW, "app/A.java", "package com.acme.db;\nclass A { Row r; }", "violated"),
    ("db", ROW, "app/A.java", "package com.acme.app;\nclass A { Row r; }", "holds"),
    ("System.IO", {}, "A.cs", "class A { object a = global::System.IO.File.Open(); }", "violated"),
    ("System.Console", {}, "A.cs", "using System;\nclass A { int a = Console.Read(); }", "unjudged"),
    ("System.Data", {}, "A.cs", "using System;\nclass A { public X Data { get; } = Data.B; }", "holds"),
    ("data", DOTNET, "app/A.cs", "using Acme.Storage;\nclass A { Row r; }", "violated"),
    ("Shop\\Web", {}, "a.php", "<?php\nnamespace Shop;\nnew Web\\Page();", "violated"),
    ("Shop\\Web", {}, "a.php", "<?php\nuse Shop as S;\nnew S\\Web\\Page();", "violated"),
    ("Shop\\Web", {}, "a.php", "<?php\nnamespace Shop;\nuse Web\\Page;\n$a->Web($Web);", "holds"),
    ("lib", PAGE, "a.php", "<?php\nuse Shop\\Web\\Page;\nnew Page();", "violated"),
    ("Redis", {}, "a.php", "<?php\nnamespace Shop;\nnew \\Redis();", "violated"),
    ("Redis", {}, "a.php", "<?php\nenum K: string { case USE = 'redis'; }", "holds"),
    # Directives, maps and names that the usual layout does not explain.
    ("lodash", DENO, "a.ts", "import a from 'util-belt/fp'", "unjudged"),
    ("src/web", DENO, "a.ts", "import a from 'ui/page.js'", "unjudged"),
    ("* but ui", DENO, "a.ts", "import a from 'ui/page.js'", "holds"),
    ("src/core moment", DENO, "a.ts", "import a from 'ui/page.js'", "holds"),
    ("lodash", {}, "a.js", "import a from 'https://cdn.test/npm/lodash@4/fp.js'", "unjudged"),
    ("vue", {}, "a.js", "import a from 'https://cdn.test/@emotion/react@11'", "holds"),
    ("node", {}, "a.ts", '/// <reference types="node" />', "unjudged"),
    ("src/web", WEB, "src/a.ts", '/// <reference path="web/page.js" />', "unjudged"),
    ("src/web", WEB, "src/a.vue", '<script lang="ts" src="./web/page.js"></script>', "unjudged"),
    ("java.sql", {}, "module-info.java", "module a { requires transitive java.sql; }", "unjudged"),
    ("java.sql", {}, "module-info.java", "module a {\n// requires java.sql;\n}", "holds"),
    ("redis", {}, "a.rb", "%w[json redis].each { |name| require name }", "unjudged"),
    ("pg", {}, "a.rb", "%w[json redis].each { |name| require name }", "holds"),
    ("Shop\\Web", {}, "a.php", "<?php\nnamespace Shop;\nnew namespace\\Web\\Page();", "violated"),
    ("lib", {"lib/all.php": "<?php\nclass Old {}\n"}, "a.php", "<?php\nnew Old();", "violated"),
    ("lib", {"lib/all.php": "<?php\nclass Old {}\n"}, "a.php", "<?php\nnew \\B\\Old();", "holds"),
    ("code/web", RENAMED, "code/a.py", "import shop.web", "unjudged"),
    ("code/web", RENAMED, "code/a.py", "import other.web", "holds"),
    ("shop.web", RENAMED, "code/a.py", "from . import web", "unjudged"),
    ("shop.db", RENAMED, "code/a.py", "from . import web", "holds"),
    ("lodash", {"index.html": IMPORT_MAP}, "src/a.js", "import 'belt'", "unjudged"),
    ("lodash", {"index.html": IMPORT_MAP}, "src/a.js", "import 'vue'", "holds"),
    # What a page or a template loads.
    ("src/web", WEB, "a.html", '<script defer src="src/web/page.js"></script>', "unjudged"),
    ("src/web", WEB, "a.html", '<script src="src/core/util.js"></script><p>web</p>', "holds"),
    ("async", {}, "a.html", "<script src='a.js' async></script><script src=b.js async>", "holds"),
    ("jquery", {}, "a.html", "<SCRIPT\n  SRC=//cdn.test/jquery-3.7.min.js></SCRIPT>", "unjudged"),
    ("jquery", {}, "a.html", '<!-- <script src="jquery.js"></script> --><script src="a.js">', "holds"),
    ("htmx", {}, "a.j2", '<script src="{{ url_for("static", name="htmx.js") }}"></script>', "unjudged"),
    ("htmx", {}, "a.erb", '<script nonce="<%= n %>" src="<%= asset "htmx" %>"></script>', "unjudged"),
    ("htmx", {}, "a.php", '<?php f(); ?><script src="/js/htmx.js"></script>', "unjudged"),
    ("lodash", {}, "a.html", IMPORT_MAP, "unjudged"),
    ("redis", {}, "a.hbs", '<script type="module">import{a}from"redis"</script>', "unjudged"),
    ("redis", {}, "a.html", "<script>const n = 'redis'\nload(await import(n))</script>", "unjudged"),
    ("redis", {}, "a.pyx", "name = 'redis'\nimport_module(name)\n", "unjudged"),
    # The portions of a namespace package.
    ("b/ns/two.py", NAMESPACES, "a/ns/one.py", "from . import two", "violated"),
    ("b/ns/two.py", PKGUTIL, "a/ns/one.py", "from .two import x", "violated"),
    ("b/ns/two.py", COPIES, "a/ns/one.py", "from . import two", "holds"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "others", "path", "content", "reason"), CASES, ids=[f"{c[0]} {c[2]}" for c in CASES]
)
def test_verdict(repo, name, others, path, content, reason):
    repo.write(others | {path: content})
    (finding,) = repo.api.rule(f"no import {name} in {path}")["findings"]
    assert finding["reason"] == reason, finding["detail"]


def test_escapes_in_a_string_of_php_are_no_qualified_name(repo):
    repo.write({"a.php": '<?php\nuse Shop\\Cart;\necho "\\r\\n";\n'})
    (finding,) = repo.api.rule("no import * but Shop in a.php")["findings"]
    assert finding["reason"] == "holds", finding["detail"]


def test_a_link_hides_no_code_from_a_ban(repo):
    repo.write({"web/a.py": "import redis\nprint()\n", "core/b.py": ""})
    (repo.path / "core/link.py").symlink_to("../web/a.py")
    repo.commit()
    rules = (
        "import redis in core",
        "call print in core",
        "import pg in core",
    )
    found = repo.api.rule(*(f"no {each}" for each in rules))["findings"]
    assert [each["reason"] for each in found] == ["unjudged", "unjudged", "holds"]


@pytest.mark.parametrize(
    ("link", "target", "path", "content"),
    [
        ("lib/ui", "../web", "core/a.js", "import '../lib/ui/page'"),
        ("lib/view.js", "../web/page.js", "core/a.js", "import '../lib/view.js'"),
        ("ui", "web", "core/a.py", "from ui import views"),
        ("core/pages.py", "../web/views.py", "core/a.py", "from . import pages"),
        ("lib/ui", "../web", "core/a.c", '#include "../lib/ui/made.h"'),
    ],
)
def test_an_import_through_a_link_counts_for_what_is_behind_it(repo, link, target, path, content):
    repo.write(dict.fromkeys(["web/page.js", "web/views.py", "lib/x.js", "db/x.js"], ""))
    repo.write({path: content})
    (repo.path / link).symlink_to(target)
    repo.commit()
    rules = [f"no import {name} in {path}" for name in ("web", "db")] + ["layers web > core"]
    found = repo.api.rule(*rules)["findings"]
    assert [each["reason"] for each in found] == ["violated", "holds", "violated"]


@pytest.mark.parametrize("others", [0, 120])  # Many files are searched in another way.
def test_a_module_behind_a_link_casts_doubt_on_its_name(repo, others):
    repo.write({f"src/m{number}.js": "" for number in range(others)})
    repo.write({"src/a.js": "import '../lib/belt/fp.js'", "lib/x.js": ""})
    (repo.path / "lib/belt").symlink_to("../node_modules/lodash")
    (repo.path / "lib/loop").symlink_to("loop")
    (repo.path / "lib/out").symlink_to("../../vue")
    repo.commit({"src/b.js": "import '../lib/loop/a'; import '../lib/out/a'"})
    found = repo.api.rule("no import lodash in src", "no import vue in src")["findings"]
    assert [each["reason"] for each in found] == ["unjudged", "holds"]


def test_places_are_lines_of_the_file(repo):
    text = notebook(("markdown", "a\nb"), ("code", "x = 1\nimport redis\n"))
    repo.write({"a.ipynb": text, "b.hs": "module B\n\nimport Pika\n"})
    broken, doubted = (repo.api.rule(f"no import {n}")["findings"][0] for n in ("redis", "pika"))
    assert "import redis" in text.splitlines()[broken["line"] - 1]
    assert "b.hs:3: imports are not read in its language" in doubted["detail"]


@pytest.fixture
def encrypted(repo):
    repo.git("config", "filter.crypt.clean", "base64")
    repo.git("config", "filter.crypt.smudge", "base64 -d")
    repo.commit(
        {
            ".gitattributes": "conf.py filter=crypt\n",
            "conf.py": "import payroll_board\nA = 'the_board'\n",
        }
    )
    return repo


def test_neither_a_doubt_nor_a_hint_quotes_a_filtered_file(encrypted):
    encrypted.commit({"conf.py": "import payroll_board\n", "x/y/payroll_board.py": ""})
    doubted = encrypted.api.rule("no import x/y")
    assert doubted["findings"][0]["reason"] == "unjudged"
    assert "_board" not in f"{doubted} {encrypted.api.rule('no import payroll_baord')}"


@pytest.mark.parametrize("rule", ["no text payroll", "no import payroll*", "value conf.py:A == 1"])
def test_a_filtered_file_is_read_in_the_clear_or_doubted_and_never_quoted(encrypted, rule):
    repo = encrypted
    (finding,) = repo.api.rule(rule)["findings"]
    repo.api.record("constraint", id="c", statement="s", rules=[rule], accept=True)
    repo.commit()
    assert (finding["reason"], repo.verdicts()) == ("violated", [("passing", "known-violations")])
    cache = (repo.path / ".git/journal/cache.sqlite").read_bytes()
    assert "_board" not in f"{finding} {repo.records()} {cache}"
    assert repo.clone("locked").verdicts()[0][0] == "not-checkable"
    repo.commit({"conf.py": "import payroll_other\nA = 2\n"})
    assert repo.verdicts() == [("failing", "violated")]
