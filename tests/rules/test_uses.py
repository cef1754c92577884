"""`use` and `call`: what a name stands for in each language, and what is left in doubt."""

import json

import pytest

from tests.support.repos import ruled

GO, CLASS = "package a\n", "class A { %s }"
METHOD = CLASS % "void f() { %s }"
# For each file name and rule, sources that break it, that leave it in doubt, and that keep it.
CASES = {
    ("a.py", "no use os.environ"): (
        [
            "import os\nos.environ['A']",
            "from lib import os\nimport os\nos.environ",
            "import os as o\no.environ.get('A')",
            "from os import environ as env",
            "from os import *\nenviron",
            "import os.path\nx = (os\n  # why\n  .environ)",
            "def f():\n    import os as o\n    return o.environ",
            "import os\no = os\no.environ",
            "import os\nf'{os.environ}'",
            "import os\ngetattr(os, 'environ')",
            "__import__('os').environ",
            "import os\ndef f(os=os.environ): pass",
            "import os\ndef f(os): pass\ndef g(): os.environ",
            "try:\n    import os\nexcept ImportError:\n    os = None\nos.environ",
            "import os\nx: 'os.environ'",
        ],
        ["import os\ngetattr(os, name)", "import os\ndef (os environ", "from a import *\nenviron"],
        [
            "import os\nos.path, os.environb",
            "import os\n# os.environ\nx = 'os.environ'",
            "import os\ndef f(os):\n    return os.environ",
            "import os\n[os.environ for os in x]",
            "import os\nfor os in x:\n    os.environ",
            "import os\nos = Fake()\nos.environ",
            "from lib import os\nos.environ",
            "import os\nimport lib as os\nos.environ",
            "import os\nrequest.environ, f().os.environ, f(environ=1)",
        ],
    ),
    ("a.py", "no call print"): (
        [
            "print(1)",
            "say = print\nsay(1)",
            "import builtins\nbuiltins.print(x for x in y)",
            "class A:\n    def print(self): print(1)",
            "if old:\n    def print(): pass\nprint()",
            "print()\ndef print(): pass",
        ],
        [],
        [
            "pprint(1); page.print(); f(print)",
            "def print(): pass\nprint()",
            "from rich import print\nprint()",
            "def f(print): print()",
        ],
    ),
    ("a.py", "no call load"): (
        [
            "from config import load\nload()",
            "from config import load as get\nget()",
            "from config import read as load\nload()",
            "def load(): pass\nload()",
        ],
        [],
        ["import json\njson.load()", "def f(load): load()", "from config import load"],
    ),
    ("a.js", "no call load"): (
        [
            "import {load} from './config.js'; load()",
            "import {load as get} from 'config'; get()",
            "import load from 'config'; load()",
            "import * as config from './config.js'; config.load()",
            "const {load} = require('config'); load()",
            "export function load() {}; load()",
        ],
        [],
        ["import yaml from 'yaml'; yaml.load()", "function f(c) { const {load} = c; load() }"],
    ),
    ("a.js", "no use load"): (["import {load} from 'a'", "const {load: b} = require('a')"], [], []),
    ("a.js", "no call .load"): (["import {load} from 'a'; load()"], [], ["load()"]),
    ("a.js", "no call require"): (["const os = require('os')", "require('a').b()"], [], []),
    ("a.py", "no call importlib.import_module"): (
        ["import importlib\nimportlib.import_module('os')"],
        [],
        [],
    ),
    ("a.py", "no use os but os.path"): (
        ["import os\nos.getcwd()", "from os import sep"],
        ["from os import *"],
        ["import os\nos.path.join()", "from os import path", "import os.path"],
    ),
    ("a.py", "no call subprocess.* with shell=True"): (
        [
            "from subprocess import run as r\nr(a, shell=True)",
            "import subprocess\nsubprocess.Popen(a, shell=True, **k)",
            "import subprocess\npartial(subprocess.run, shell=True)",
        ],
        ["import subprocess\nsubprocess.run(a, **k)", "import subprocess as s\ns.run(shell=x)"],
        ["import subprocess\nsubprocess.run(f(shell=True), b); subprocess.run(a, shell=False)"],
    ),
    ("a.py", "no call requests.get without timeout"): (
        ["import requests\nrequests.get(url, params)"],
        ["import requests\nrequests.get(url, **options)", "import requests\nrequests.get(*a)"],
        ["import requests\nrequests.get(url, timeout=t, **k); d.get(1)"],
    ),
    ("a.py", "no call datetime.utcnow"): (
        ["from datetime import datetime as d\nd.utcnow()"],
        [],
        ["clock.utcnow()"],
    ),
    ("a.py", "no use typing.Any ignoring types"): (
        ["import typing\nf(typing.Any)"],
        [],
        ["import typing\nx: typing.Any", "if TYPE_CHECKING:\n    from typing import Any"],
    ),
    ("a.js", "no call console.log"): (
        [
            "console.log(1)",
            "window.console?.log(1)",
            "console['log'](1)",
            "const {log: say} = console; say(1)",
            "function f() { const c = console; c.log(1) }",
            "`${console.log(1)}`",
            "console.log.apply(null, a)",
        ],
        ["console[level](1)"],
        [
            "// console.log(1)\nf('console.log(1)', /console.log(1)/, a.console.log(1))",
            "(console) => console.log(1)",
            "const console = make(); console.log(1)",
            "import console from './a.js'; console.log(1)",
        ],
    ),
    ("a.js", "no use console but console.warn"): (
        ["console.log(1)", "const {log} = console", "f(console)"],
        [],
        ["console.warn(1)", "const {warn} = console; warn(1)"],
    ),
    ("a.ts", "no use process.env"): (
        ["(process as any).env.A", "import {env} from 'node:process'", "const {env} = process"],
        [],
        ["function f(process: P) { return process.env }", "let a = {env: 1}; process.argv"],
    ),
    ("a.ts", "no call fs.readFileSync"): (
        [
            "import * as f from 'node:fs'; f.readFileSync(a)",
            "import {readFileSync as r} from 'fs'; r(a)",
            "import f = require('fs'); f.readFileSync(a)",
            "function g() { const {readFileSync} = require('fs'); readFileSync(a) }",
            "(await import('fs')).readFileSync(a)",
        ],
        [],
        ["import {readFileSync} from 'fs'; [].map(readFileSync => readFileSync())"],
    ),
    ("a.js", "no call fetch without signal"): (
        ["fetch(url)", "fetch(url, {method, headers: {signal}})"],
        ["fetch(url, options)", "fetch(url, {...options})", "fetch(...a)", "fetch(u, {[k]: 1})"],
        ["fetch(url, {signal})", "fetch(url, {'signal': s, ...more})"],
    ),
    ("a.js", "no call fetch with mode='no-cors'"): (
        ['fetch(url, {...a, mode: "no-cors"})'],
        ["fetch(url, {mode: 'cors', ...a})", "fetch(url, {mode})", "fetch(request)"],
        ["fetch(url, {mode: 'cors'})", "fetch('/')"],
    ),
    ("a.tsx", "no call ui.Link with target=_blank"): (
        ["import {Link} from 'ui'; <Link target='_blank'>a</Link>"],
        ["import {Link} from 'ui'; <Link {...props} />"],
        ["import {Link} from 'ui'; <Link to={a}>Link</Link>"],
    ),
    ("a.vue", "no call alert"): (
        ["<script>\nalert(1)\n</script>"],
        ['<template><a @click="alert(1)" /></template>'],
        ["<script>\n// alert(1)\n</script>"],
    ),
    ("a.go", "no call panic net/http.Get rand.Intn"): (
        [
            GO + "func panic(a int) {}\nfunc f() { panic(1) }",
            GO + "func f() { panic(1) }",
            GO + 'import h "net/http"\nfunc f() { h.Get(u) }',
            GO + 'import . "net/http"\nfunc f() { Get(u) }',
            GO + 'import "math/rand/v2"\nfunc f() { g := rand.Intn; g(1) }',
        ],
        [],
        [
            GO + 'import "net/http"\nfunc f(http http.Client) { http.Get("panic(1)") } // panic(1)',
            GO + 'import "x.org/http"\nfunc f() { http.Get(u) }',
        ],
    ),
    ("a.go", "no call net/http.Client without Timeout"): (
        [GO + 'import "net/http"\nvar c = &http.Client{Jar: j}'],
        [],
        [GO + 'import "net/http"\nvar c *http.Client = &http.Client{Timeout: t}'],
    ),
    ("a.rs", "no call println! .unwrap std::fs::write"): (
        [
            "macro_rules! println { () => {} }\nfn f() { println!(); }",
            'fn f() { println!("a"); }',
            'fn f(println: u8) { ::std::println!("a"); }',
            "fn f() { g().unwrap(); }",
            "fn f() { assert!(a.unwrap()); }",
            "use std::{fs::{self as f}};\nfn g() { f::write(a, b); }",
            "use std::fs;\nuse fs::write as w;\nfn g() { w(a, b); }",
            "use std::fs::*;\nfn g() { write(a, b); }",
            "use std::fs;\nfn g(fs: u8) { dbg!(fs::write(a, b)); }",
        ],
        ["use super::*;\nfn g() { write(a, b); }"],
        [
            'fn f() { eprintln!("println!()"); a.unwrap_or(1); unwrap(); } // a.unwrap()',
            "use tokio::fs;\nfn g() { fs::write(a, b); file.write(a); }",
            "use std::fs::*;\nfn g(write: F) { write(a, b); }",
        ],
    ),
    ("a.rs", "no call Option::unwrap ignoring tests"): (
        ["fn f() { Option::unwrap(a); }"],
        ["fn f(a: A) { a.unwrap(); }"],
        ["#[cfg(test)]\nmod tests { fn f() { Option::unwrap(a); } }"],
    ),
    ("a.rs", "no call serde-json::from_str"): (["fn f() { serde_json::from_str(a); }"], [], []),
    ("A.java", "no use java.util.Date System.out"): (
        [
            "import java.util.Date;",
            "import java.util.*;\n" + CLASS % "Date d;",
            METHOD % "new java.util.Date();",
            METHOD % "a.forEach(System.out::println);",
            "import static java.lang.System.*;\n" + METHOD % "out.println();",
        ],
        [],
        [
            "import java.util.*;\nimport java.sql.Date;\n" + CLASS % "Date d;",
            "import java.util.*;\n" + CLASS % "class Date {} Date d;",
            "import static java.lang.System.*;\n" + CLASS % "int out; int f() { return out; }",
            METHOD % 'g("System.out"); /* java.util.Date */',
        ],
    ),
    ("A.java", "no call java.lang.Thread.sleep"): (
        [
            METHOD % "Thread.sleep(1);",
            "import static java.lang.Thread.sleep;" + METHOD % "sleep(1);",
        ],
        [CLASS % "Thread t; void f() { t.sleep(1); }"],
        [METHOD % "clock.sleep(1);"],
    ),
    ("a.kt", "no call println kotlinx.coroutines.launch"): (
        [
            "fun println() {}\nfun f() { println() }",
            'fun f() { println("a") }',
            "import kotlinx.coroutines.launch as go\nfun f() { go { } }",
            "import kotlinx.coroutines.*\nfun f(s: S) { s.launch { } }",
        ],
        [],
        [
            "fun f(println: () -> Unit) { println() }",
            'fun f() { out.println("println()"); rocket.launch() } // println()',
        ],
    ),
    ("a.cs", "no use System.DateTime.Now Console.WriteLine"): (
        [
            METHOD % "var a = DateTime.Now;",
            METHOD % "var a = global::System.DateTime.Now.Year;",
            "using D = System.DateTime;\n" + METHOD % 'var a = $"{D.Now}";',
            "using static System.Console;\n" + METHOD % "WriteLine();",
            METHOD % "System.Console.WriteLine();",
        ],
        [METHOD % "var a = Now;"],
        [
            CLASS % "void f(Clock DateTime) { g(DateTime.Today); }",
            "using static System.Console;\n" + CLASS % "void WriteLine() { WriteLine(); }",
            METHOD % 'g("DateTime.Now", DateTime.UtcNow); /* Console.WriteLine */',
        ],
    ),
    ("a.rb", "no call Time.now"): ([], ["puts Time.now"], ["# Time.now\nputs Time.at(1)"]),
}


@pytest.mark.parametrize(("name", "rule"), CASES)
def test_what_breaks_a_rule_what_leaves_it_in_doubt_and_what_keeps_it(repo, name, rule):
    statuses = zip(("failing", "not-checkable", "passing"), CASES[name, rule], strict=True)
    expected = {source: status for status, sources in statuses for source in sources}
    repo.commit({f"d{n}/{name}": f"{source}\n" for n, source in enumerate(expected)})
    findings = repo.json("rule", *(f"{rule} in d{n}" for n in range(len(expected))))["findings"]
    assert dict(zip(expected, (f["status"] for f in findings), strict=True)) == expected


def tried(repo, rule):
    (finding,) = repo.json("rule", rule)["findings"]
    return finding["status"], [(each["path"], each["line"]) for each in finding.get("places", ())]


def test_the_repositorys_own_code_is_named_by_module_or_by_path(repo):
    repo.commit(
        {
            "src/app/__init__.py": "",
            "src/app/db/__init__.py": "from .pool import connect\n",
            "src/app/db/pool.py": "def connect(): pass\nconnect()\n",
            "src/app/near.py": "from .db import pool\npool.connect()\n",
            "src/app/far.py": "from app.db import connect\nconnect()\n",
            "tsconfig.json": json.dumps({"compilerOptions": {"paths": {"@store": ["web/db.ts"]}}}),
            "web/db.ts": "export function connect() {}\n",
            "web/page.ts": "import {connect as c} from '@store'\nc()\n",
            "Cargo.toml": '[package]\nname = "app"\n',
            "src/lib.rs": "mod store;\nuse store::open;\nfn f() { open(); }\n",
            "src/store.rs": "pub fn open() {}\n",
        }
    )
    found = "failing", [("src/app/db/pool.py", 2), ("src/app/near.py", 2)]
    assert tried(repo, "no call app.db.pool.connect") == found
    assert tried(repo, "no call src/app/db/pool.py:connect") == found
    assert tried(repo, "no call app.db.pool.connect in src/app/far.py")[0] == "not-checkable"
    assert tried(repo, "no call web/db.ts:connect") == ("failing", [("web/page.ts", 2)])
    assert tried(repo, "no use web/db in web/page.ts") == ("failing", [("web/page.ts", 1)])
    assert tried(repo, "no call crate::store::open") == ("failing", [("src/lib.rs", 3)])


def test_a_csharp_project_may_open_a_namespace_for_all_of_its_files(repo):
    repo.commit(
        {
            "eng/Common.props": "<Project><ImplicitUsings>enable</ImplicitUsings></Project>",
            "a/a.csproj": '<Project><Using Remove="System.Net.Http"/></Project>',
            "a/Usings.cs": "global using Dapper;",
            "a/core/A.cs": METHOD % "rows.Any();",
            "b/b.csproj": "<Project><ImplicitUsings>disable</ImplicitUsings></Project>",
            "b/B.cs": METHOD % "rows.Any();",
        }
    )
    for rule in ("use System.Linq", "import System.Linq", "call Dapper.*"):
        assert tried(repo, f"no {rule} in a/core")[0] == "not-checkable"
        assert tried(repo, f"no {rule} in b")[0] == "passing"
    assert tried(repo, "no use System.Net.Http System.IO.File System.Data in a")[0] == "passing"


def test_a_name_that_must_be_used(repo):
    repo.commit({"a.py": "import logging\nlogging.getLogger()\n", "b.py": "import logging\n"})
    assert tried(repo, "call logging.getLogger") == ("passing", [])
    assert tried(repo, "call logging.getLogger in every *.py") == ("failing", [("b.py", 1)])


@pytest.mark.parametrize("rule", ["no use os.getenv in src", "no call os.getenv in src"])
def test_accepted_uses_outlast_a_formatter_but_excuse_no_new_one_and_no_renamed_scope(repo, rule):
    def status(files):
        repo.commit(files)
        (finding,) = repo.api.decay()["findings"]
        return finding["reason"]

    repo.commit({"src/a.py": "from os import getenv\na = getenv('A')\n"})
    repo.run("record", "constraint", "One config", "--id", "c", "--rule", rule, "--accept")
    formatted = 'from os import getenv, sep\n\na = getenv(\n    "A",\n)\n'
    assert status({"src/a.py": formatted}) == "known-violations"
    assert status({"src/a.py": f"{formatted}b = getenv('B')\n"}) == "violated"
    assert "src/a.py" in repo.run("explain", "c").stdout
    repo.git("mv", "src", "lib")
    assert status({}) == "empty-scope"


def test_a_secret_beside_a_use_is_neither_shown_nor_cached(repo):
    secret = "hunter2-Xq81-zzTop"
    repo.add(ruled("c", "no call db.connect with password"))
    repo.commit({"a.py": f"import db\ndb.connect(password='{secret}')\n"})
    assert secret not in json.dumps(found := repo.api.decay()) and found["findings"][0]["places"]
    assert not any(secret.encode() in p.read_bytes() for p in repo.path.glob(".git/journal/*.sq*"))
