"""Which NAME covers which import."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.code.formats import shapes_resolution
from agent_journal.code.imports import Resolver, read
from agent_journal.model.globs import covering
from tests.code.imports.samples import SAMPLES


class Tree:
    """Files in memory. It also holds the resolver to what it promises about its questions."""

    def __init__(self, empty, configured=None):
        self.files = dict.fromkeys(empty.split(), "") | (configured or {})
        self.listings = 0

    def is_file(self, path):
        assert {"", ".", ".."}.isdisjoint(path.split("/"))
        return path in self.files

    def is_folder(self, path):
        assert {"", ".", ".."}.isdisjoint(path.split("/"))
        return any(each.startswith(f"{path}/") for each in self.files)

    def read(self, path):
        assert shapes_resolution(path)
        return self.files[path].encode()

    def paths(self):
        self.listings += 1
        return list(self.files)


PYTHON = (
    "pyproject.toml src/app/__init__.py src/app/core/__init__.py src/app/core/flask.py "
    "src/app/web/__init__.py src/app/web/views.py src/app/web/forms.py src/ns/part/mod.py "
    "src/ns/part/json.py scripts/helper.py libs/other/pyproject.toml libs/other/src/other/x.py",
)
MORE = (
    "Sources/Web/a.swift pkg/Sources/Kit/a.swift jvm/src/main/scala/acme/web/Page.scala "
    "app/lib/web/page.dart lua/app/web/init.lua lib/my_app/web/page.ex modules/db/main.tf "
    "css/theme.css",
    {"app/pubspec.yaml": "name: app\n"},
)
NODE = (
    "app/src/web/index.ts app/src/web/view.tsx app/src/db.ts app/src/old.js app/src/old.d.ts "
    "app/src/a.css packages/ui/src/index.ts packages/ui/src/button.ts vite/src/x.ts",
    {
        "package.json": '{"workspaces": ["app", "packages/*"]}',
        "configs/base.json": '{"compilerOptions": {"paths": {"@/*": ["../app/src/*"],},}} // c',
        "app/tsconfig.json": '{"extends": ["./tsconfig.json", "../configs/base"]}',
        "app/package.json": '{"name": "app", "imports": {"#db": {"node": "./src/db.js"}}}',
        "packages/ui/package.json": '{"name": "@acme/ui", "exports": {".": "./dist/index.js", '
        '"./b": {"import": "./dist/button.mjs"}}}',
        "fixtures/react/package.json": '{"name": "react"}',
        "vite/tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
        "vite/tsconfig.app.json": '{"compilerOptions": {"baseUrl": "src"}}',
    },
)
PNPM = (
    "libs/a/index.js",
    {
        "pnpm-workspace.yaml": "packages:\n  - 'libs/*' # all\n  - '!libs/b'\ncatalog:\n  x: 1\n",
        "libs/a/package.json": '{"name": "a"}',
        "libs/b/package.json": '{"name": "b"}',
    },
)
GO = (
    "internal/web/a.go internal/web/sub/b.go tools/gen/c.go fork/d.go root.go",
    {
        "go.mod": "module example.com/m // c\nreplace other.org/x v1.0.0 => ./fork\n",
        "tools/go.mod": "module example.com/tools\n",
    },
)
RUST = (
    "app/src/lib.rs app/src/web.rs app/src/web/routes.rs app/src/core/mod.rs app/src/core/db.rs "
    "crates/my-db/src/lib.rs crates/my-db/src/pool.rs",
    {
        "Cargo.toml": '[workspace.dependencies]\nmy-db = { path = "crates/my-db" }',
        "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nmy-db.workspace = true\n'
        'json = { package = "serde_json", version = "1" }',
        "crates/my-db/Cargo.toml": '[package]\nname = "my-db"',
    },
)
JVM = (
    "core/src/main/java/com/acme/core/A.java core/src/main/java/com/acme/db/Row.java "
    "web/src/main/kotlin/com/acme/web/Page.kt core/src/main/java/sql/Date.java flat/util/Text.kt",
)
DOTNET = (
    "src/Acme.Web/Pages/Home.cs src/Acme.Web/App.cs src/Data/Rows/Row.cs plain/Ui/View.cs",
    {
        "src/Acme.Web/Acme.Web.csproj": "",
        "src/Data/Data.csproj": "<Project><RootNamespace>Acme.Db</RootNamespace></Project>",
    },
)
PHP = (
    "app/Http/Kernel.php app/Http/helpers.php app/Models/User.php config/db.php",
    {"composer.json": '{"autoload": {"psr-4": {"App\\\\": "app/"}}}'},
)
C = ("src/web/http.h src/core/time.h include/acme/api.h third/z/zlib.h",)
RUBY = ("lib/app/web.rb lib/app/web/page.rb gems/x/lib/x.rb",)
SHELL = ("lib/log.sh scripts/env.sh",)

# A repository, a file in it, an import, the NAMEs that cover it, and some that don't.
CASES = [
    (PYTHON, "a.py", "from django import db", "django django.db dj* *.db *", "django.d db"),
    (PYTHON, "a.py", "import a.b.c.d", "a.*.c a.**.d **.c", "a.*.d a/b"),
    (PYTHON, "tests/t.py", "from app.web import views", "src/app/web/views.py", "*/*/*/forms.py"),
    (PYTHON, "tests/t.py", "import app.web.views", "src/app/web/ ./src src/*/web/views", "web"),
    (PYTHON, "tests/t.py", "from app.web import X", "src/app/web/__init__.py", "src/app/core"),
    (PYTHON, "src/app/core/a.py", "from ..web.views import X", "app.web src/app/web", "web"),
    (PYTHON, "src/app/core/a.py", "from .. import web", "app.web src/app/web", "app.core"),
    (PYTHON, "src/app/core/a.py", "from .flask import X", "app.core.flask", "flask"),
    (PYTHON, "src/app/core/a.py", "import flask", "flask", "src/app/core src"),
    (PYTHON, "src/app/core/a.py", "from ..web.built import X", "src/app/web", "**/__init__.py"),
    (PYTHON, "src/app/core/a.py", "from ...... import x", "", "src x"),
    (PYTHON, "src/ns/part/a.py", "from . import mod", "ns.part.mod src/ns/part/mod.py", "mod part"),
    (PYTHON, "src/ns/part/a.py", "import json", "json", "src/ns"),
    (PYTHON, "src/core/a.py", "from ..app import web", "app.web src.app src/app/web", "core"),
    (PYTHON, "a.py", "import ns.part.mod", "src/ns/part", "src/app"),
    (PYTHON, "scripts/a.py", "import helper", "scripts/helper.py", "src"),
    (PYTHON, "src/app/a.py", "import other.x", "libs libs/*/src libs/other/src/other/x.py", "src"),
    (NODE, "a.js", "require('lodash/fp.js')", "lodash lodash/fp lodash*", "lodash-es lo"),
    (NODE, "a.js", "import 'chart.js'", "chart.js", "chart"),
    (NODE, "a.js", "import '@scope/pkg/x'", "@scope @scope/* @scope/pkg", "pkg"),
    (NODE, "a.js", "import 'node:fs/promises'", "fs node:fs node:*", "node"),
    (NODE, "a.js", "import 'fs'", "fs node:fs", "fs/promises"),
    (NODE, "a.ts", "import 'npm:left-pad@1/x'", "left-pad/x", "npm"),
    (NODE, "app/src/a.ts", "import './web'", "app/src/web/index.ts @/web *", "web app/src/db"),
    (NODE, "app/src/a.ts", "import './web/view.js'", "app/src/web/view.tsx", "**/index.ts"),
    (NODE, "app/src/a.ts", "import './old'", "app/src/old.js app/src/old.d.ts", "old"),
    (NODE, "app/src/a.ts", "import './a.css?inline'", "app/src/a.css **/*.css", "app/src/web"),
    (NODE, "app/src/a.ts", "import './web/generated'", "app/src/web", "app/src/db"),
    (NODE, "app/src/a.ts", "import '@/db'", "@/db app/src/db app/src/db.ts", "app/src/web"),
    (NODE, "app/src/a.ts", "import '#db'", "app/src/db.ts", "app/src/web"),
    (NODE, "app/src/a.ts", "import '@acme/ui'", "packages/ui/src/index.ts packages", "app"),
    (NODE, "app/src/a.ts", "import '@acme/ui/b'", "packages/ui/src/button.ts", "**/index.ts"),
    (NODE, "app/src/a.ts", "import '../../packages/ui/src'", "@acme/ui packages/ui", "app"),
    (NODE, "app/src/a.ts", "import 'react'", "react", "fixtures"),
    (NODE, "vite/src/a.ts", "import 'x'", "vite/src/x.ts", "app"),
    (PNPM, "app/a.js", "import 'a'", "libs/a/index.js", "libs/b"),
    (PNPM, "app/a.js", "import 'b'", "b", "libs"),
    (GO, "a.go", 'import "net/http/pprof"', "net net/http", "http net/h internal"),
    (GO, "a.go", 'import "example.com/m/internal/web"', "internal/web/a.go internal", "*/*/sub"),
    (GO, "a.go", 'import "example.com/m/internal/web/sub"', "internal/web", "internal/web/a.go"),
    (GO, "a.go", 'import "example.com/tools/gen"', "tools/gen example.com/*/gen", "internal"),
    (GO, "a.go", 'import "other.org/x"', "fork", "tools"),
    (GO, "cmd/a.go", 'import "example.com/m"', "root.go", "internal"),
    (GO, "cmd/a.go", 'import "../internal/web"', "example.com/m/internal internal/web", "tools"),
    (RUST, "app/src/lib.rs", "use std::fs::File;", "std std::fs std::*::File", "fs app/src"),
    (RUST, "app/src/lib.rs", "mod web;", "crate::web app/src/web.rs app/src/web", "app/src/core"),
    (RUST, "app/src/lib.rs", "mod core;\nuse core::db::X;", "crate::core::db", "core"),
    (RUST, "app/src/lib.rs", "use std::fs;\nuse fs::File;", "std::fs::File", "fs"),
    (RUST, "app/src/lib.rs", "use json::Value;", "json serde_json serde-json", "serde crates"),
    (RUST, "app/src/lib.rs", "use my_db::pool::P;", "my-db crates/my-db/src/pool.rs", "app/src"),
    (RUST, "app/src/lib.rs", '#[path = "core/db.rs"] mod x;', "app/src/core", "app/src/web"),
    (RUST, "app/src/core/db.rs", "use super::super::web::routes;", "app::web app/src/web", "web"),
    (RUST, "app/src/core/db.rs", "mod t { use super::*; }", "crate::core::db", "**/mod.rs"),
    (RUST, "app/src/core/mod.rs", "use self::db::X;", "app/src/core/db.rs", "crate::db"),
    (RUST, "app/tests/t.rs", "use app::web::routes::X;", "app/src/web/routes.rs", "crate"),
    (JVM, "core/A.java", "import java.sql.Date;", "java.sql java.*.Date", "java.s core/src"),
    (JVM, "core/A.java", "import java.sql.*;", "java.sql java.sql", "java.sql.rowset core/src"),
    (JVM, "core/A.java", "import static com.acme.db.Row.In.f;", "**/db/Row.java", "web"),
    (JVM, "core/A.java", "import com.acme.web.*;", "web web/src/main/kotlin/com/acme", "core"),
    (JVM, "core/a.kt", "import com.acme.web.render", "web com.acme.web", "core"),
    (JVM, "flat/app/a.kt", "package org.x.app\nimport org.x.util.Text", "flat/util", "web"),
    (DOTNET, "a.cs", "using System.Data.Common;", "System.Data", "src Data"),
    (DOTNET, "a.cs", "using Acme.Web.Pages;", "src/Acme.Web src/*/Pages", "src/Acme.Web/App.cs"),
    (DOTNET, "a.cs", "using Acme.Web.NoFolder;", "src/Acme.Web", "src/Acme.Web/Pages"),
    (DOTNET, "a.cs", "using Acme.External;", "Acme", "src"),
    (JVM, "core/a.kt", "import com.acme.web.NoFile.member", "web", "core"),
    (PHP, "app/a.php", "<?php namespace app; use Redis;", "redis", "app"),
    (DOTNET, "a.cs", "using static Acme.Db.Rows.Row;", "src/Data/Rows/Row.cs", "src/Acme.Web"),
    (DOTNET, "plain/Core/a.cs", "using X.Ui;\nnamespace X.Core;", "plain/Ui", "src"),
    (PHP, "a.php", r"<?php use App\Http\Kernel;", r"App\Http \app\http\ app/Http", "app/Models"),
    (PHP, "a.php", r"<?php use function App\Http\f;", "app/Http", "app/Models"),
    (PHP, "app/a.php", "<?php require __DIR__ . '/../config/db.php';", "config/db.php", "app"),
    (C, "a.c", "#include <openssl/ssl.h>", "openssl/ openssl <openssl/ssl.h> */*.h", "ssl.h src"),
    (C, "src/core/a.c", '#include "../web/http.h"', "src/web web/ web/http.h", "src/core"),
    (C, "src/core/a.c", '#include "web/http.h"', "src/web web", "src/core"),
    (C, "src/core/a.c", "#include <acme/api.h>", "include/acme", "src"),
    (C, "src/core/a.c", "#include <time.h>", "time.h", "src/core"),
    (C, "src/core/a.c", '#include "zlib.h"', "third/z", "src"),
    (C, "a.cpp", "import app.web.http;", "app.web", "app.w"),
    (RUBY, "a.rb", "require 'net/http'", "net net/http", "lib"),
    (RUBY, "lib/app/a.rb", "require_relative 'web/page'", "app/web lib/app/web", "web"),
    (RUBY, "test/a.rb", "require 'app/web'", "lib/app/web.rb lib/app/web", "lib/app/web/page.rb"),
    (RUBY, "a.rb", "require 'x'", "gems/x", "lib"),
    (SHELL, "scripts/a.sh", '. "$(dirname "$0")/../lib/log.sh"', "lib lib/log.sh", "scripts"),
    (SHELL, "scripts/a.sh", 'source "$ROOT/lib/log.sh"', "lib/log.sh", "scripts"),
    (SHELL, "scripts/a.sh", "source env.sh", "env.sh scripts/env.sh", "lib"),
    (SHELL, "scripts/a.sh", "source /lib/log.sh", "/lib/log.sh", "lib"),
    (MORE, "Sources/App/a.swift", "import Web", "Web Sources/Web", "We Sources/App"),
    (MORE, "a.swift", "import struct Kit.Page", "Kit Kit.Page pkg/Sources/Kit", "Sources"),
    (MORE, "a.scala", "import acme.web.{Page => P}", "acme.web jvm/src/main/scala/acme/web", "P"),
    (MORE, "jvm/src/main/scala/acme/a.scala", "package acme\nimport web._", "acme.web", "web"),
    (MORE, "app/lib/a.dart", "import 'web/page.dart';", "package:app/web app/lib/web", "web"),
    (MORE, "a.dart", "import 'package:app/web/page.dart';", "package:app app/lib/web", "lib"),
    (MORE, "a.dart", "import 'dart:io';", "dart:io", "io dart:html"),
    (MORE, "a.lua", "require 'app.web'", "app app.web lua/app/web", "web"),
    (MORE, "lib/a.ex", "MyApp.Web.Page.f()", "MyApp.Web lib/my_app/web", "Web MyApp.We"),
    (MORE, "env/a.tf", 'module a { source = "../modules/db" }', "modules/db modules", "env"),
    (MORE, "a.tf", 'module a { source = "git::https://h.test/a.git?ref=1" }', "h.test/a", "a"),
    (MORE, "css/a.css", '@import "theme";', "theme css/theme.css", "lua"),
    (NODE, "app/src/A.vue", "<script>import '@/db'</script>", "app/src/db.ts", "app/src/web"),
]


@pytest.mark.parametrize(
    ("files", "path", "source", "covering_names", "other_names"),
    CASES,
    ids=[f"{case[1]}: {case[2]}" for case in CASES],
)
def test_covers(files, path, source, covering_names, other_names):
    tree = Tree(*files)
    resolver, imp = Resolver(tree), read(path, source.encode()).imports[-1]
    names = [*covering_names.split(), *other_names.split()]
    assert [name for name in names if resolver.covers(name, path, imp)] == covering_names.split()
    assert tree.listings <= 1


@pytest.mark.parametrize(
    ("files", "path", "source", "names"),
    [
        (PYTHON, "src/app/a.py", "import os, flask, app.web", "flask boto* src/app/web"),
        (NODE, "app/src/a.ts", "import 'fs'; import '@/db'; import './web'", "react app/src/web"),
        (GO, "a.go", 'import ("fmt"; "example.com/m/internal/web")', "net/http internal/web"),
        (RUST, "app/src/lib.rs", "use {std::fs, json::X, crate::web};", "std::fs app/src/web"),
        (JVM, "a.java", "import org.x.Y;", "java.sql com.acme.*"),
    ],
)
def test_common_rules_need_no_listing(files, path, source, names):
    tree = Tree(*files)
    resolver = Resolver(tree)
    for imp in read(path, source.encode()).imports:
        for name in names.split():
            resolver.covers(name, path, imp)
    assert tree.listings == 0


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[" * 5000,
        '{"name": 1, "extends": {}, "workspaces": [1], "exports": [[]], "autoload": {"psr-4": 1}}',
        '{"compilerOptions": {"baseUrl": "/", "paths": {"*": ["../../*", 1]}}, "references": [1]}',
        'lib = 1\ntarget = {a = 1}\n[dependencies]\nserde = {path = "../../.."}\nrt = {path = 1}',
    ],
)
def test_damaged_configuration_resolves_nothing_to_another_folder(content):
    names = "package.json tsconfig.json Cargo.toml composer.json go.mod go.work pnpm-workspace.yaml"
    resolver = Resolver(Tree("unrelated/a.txt", dict.fromkeys(names.split(), content)))
    for path, (source, _) in SAMPLES.items():
        for imp in read(path, source).imports:
            assert not resolver.covers("unrelated", path, imp)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["a", "b", "*", "a*", "*a*b", "**"]), min_size=1, max_size=4),
    st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=4),
)
def test_patterns_match_as_a_regular_expression_would(pattern, subject):
    regex = "".join("(.+/)?" if p == "**" else p.replace("*", "[^/]*") + "/" for p in pattern)
    expected = re.match(regex, "/".join(subject) + "/") is not None
    assert covering("/".join(pattern))("/".join(subject)) is expected


def test_many_stars_do_not_backtrack():
    assert not covering("*a" * 200 + "*b")("a" * 5000)
    assert not covering("**/a/" * 200 + "b")("a/" * 5000)
