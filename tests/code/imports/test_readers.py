"""What is an import in each language, and when a syntax error may hide one."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agent_journal
from agent_journal.code.formats import shapes_resolution
from agent_journal.code.imports import FileImports, has_imports, read
from tests.code.cases import SAMPLES as LANGUAGES
from tests.code.imports.samples import SAMPLES


def shown(found):
    return [f"{each.line} {each.text}" for each in found.imports]


@pytest.mark.parametrize("path", SAMPLES)
def test_every_spelling_and_no_look_alike(path):
    source, expected = SAMPLES[path]
    found = read(path, source)
    assert shown(found) == expected
    assert not found.unreadable


@pytest.mark.parametrize("path", SAMPLES)
def test_line_ends_and_the_cache_change_nothing(path):
    source = SAMPLES[path][0]
    found = read(path, source)
    assert read(path, source.replace(b"\n", b"\r\n")) == found
    assert FileImports.from_cached(json.loads(json.dumps(found))) == found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_encodings(encoding):
    assert shown(read("a.py", "import café".encode(encoding))) == ["1 import café"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "from a import (b,\ndef f(): pass"),
        ("a.py", "from import b"),
        ("a.py", "import"),
        ("a.py", "x = import a"),
        ("a.py", '"""never closed\nimport a'),
        ("a.py", '"""never closed\nimport a\ndef f():\n    """Doc."""'),
        ("a.js", "import { a from 'b'"),
        ("a.js", "export { a } from"),
        ("a.js", "const a = require('b"),
        ("a.ts", "/* never closed\nimport 'a'"),
        ("a.go", 'package a\nimport (\n"a"\nfunc f() {}'),
        ("a.rs", "use a::{b, c;"),
        ("a.rs", "use a::b\nuse c;"),
        ("a.rs", 'const S: &str = "a;\nuse b;'),
        ("A.java", "import a.;"),
        ("a.kt", "import a.\nimport b.C"),
        ("a.cs", "using A.B\nclass C {}"),
        ("a.c", "#include <a.h"),
        ("a.c", "/* never closed\n#include <a.h>"),
        ("a.cpp", 'auto s = R"(never closed";\n#include <a.h>'),
        ("a.rb", "require 'a"),
        ("a.php", "<?php use A\\B\nclass C {}"),
        ("a.sh", 'source "a.sh'),
        ("a.swift", "/* never closed\nimport A"),
        ("a.scala", "import a.{B, C"),
        ("a.dart", "import 'a.dart;"),
        ("a.lua", "s = [[never closed\nrequire 'a'"),
        ("a.ex", '"never closed\nalias A'),
        ("a.tf", 'module "a" {\n  source = "b\n}'),
        ("a.css", "@import ;"),
        ("a.css", "/* never closed\n@import 'a.css';"),
        ("a.scala", "import a.{\n  B,\nclass C"),
        ("a.lua", "local a = require('a\n"),
        ("a.go", 'package a\nimport "a\n'),
    ],
)
def test_an_error_that_may_hide_an_import(path, source):
    assert read(path, source.encode()).unreadable


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def f(:\nimport a\nx = 'open"),
        ("a.ts", "const x = <T>(y;\nimport 'a'\nclass {{"),
        ("a.go", 'package a\nimport "a"\nfunc f( {'),
        ("a.rs", "fn f( {\nuse a;"),
        ("A.java", "import a.B;\nclass {"),
        ("a.cs", "using A;\nclass { int"),
        ("a.h", "API(x) class A : {\n#include <a.h>"),
        ("a.rb", "x = 1 / 2\nrequire 'a'\ndef f("),
        ("a.php", "<?php use A\\B;\nfunction f( {"),
        ("a.sh", "source a.sh\nif then ("),
    ],
)
def test_an_error_elsewhere_hides_nothing(path, source):
    found = read(path, source.encode())
    assert (len(found.imports), found.unreadable) == (1, False)


@pytest.mark.parametrize("path", ["a.swift", "a.kt", "a.java", "a.scala", "a.go", "a.dart"])
def test_a_comment_that_goes_on_after_the_last_keyword_holds_no_import(path):
    assert read(path, b'/*\nimport no\nimport "no"\nand more\n*/\n') == FileImports([], False)


@pytest.mark.parametrize(
    ("path", "source", "module"),
    [
        ("a.ts", "export /* all */ * from 'b'", "b"),
        ("a.ts", "export // some\n{ a } from 'b'", "b"),
        ("a.ts", "export type /* only */ { A } from 'b'", "b"),
        ("a.js", "window.require('b')", "b"),
        ("a.js", "require.main.require('b')", "b"),
        ("a.py", "from importlib import import_module as a, import_module as z\na('b')", "b"),
        ("a.rs", "fn f() { b :: c :: g() }", "b::c::g"),
        ("a.rs", "fn f()->::b::T {}", "b::T"),
        ("a.rs", "struct A<'a>(&'a ::b::T);", "b::T"),
        ("a.rs", "fn f<T: ::a::Send + ::b::Sync>() {}", "b::Sync"),
        ("a.rs", "struct A(pub ::b::T);", "b::T"),
        ("a.c", "#if 0 /* old */ || NEW\n#include <b.h>\n#endif", "<b.h>"),
        ("a.rb", "require ('b')", "b"),
        ("a.rb", "self.require 'b'", "b"),
        ("a.php", "<?php use/* the */B\\C;", "B\\C"),
        ("a.php", "<?php require ROOT2 . '/b.php';", "$ROOT2/b.php"),
        ("a.swift", "import\nB", "B"),
        ("a.tf", 'module "a" {\n  source # the\n  = "b"\n}', "b"),
    ],
)
def test_an_unusual_layout_hides_no_import(path, source, module):
    found = read(path, source.encode())
    assert (found.imports[-1].module, found.unreadable) == (module, False)


def test_python_agrees_with_ast_on_this_project():
    for file in Path(agent_journal.__file__).parent.rglob("*.py"):
        source = file.read_bytes()
        expected = set()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                origin = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
                expected |= {f"{node.lineno} {origin}import {each.name}" for each in node.names}
        found = read(file.name, source)
        assert {each for each in shown(found) if "(" not in each} == expected, file
        assert not found.unreadable


@pytest.mark.parametrize("path", SAMPLES)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_bytes_can_be_read(path, data):
    source = SAMPLES[path][0]
    for _ in range(3):
        start = data.draw(st.integers(10, max(len(source), 10)))
        noise = data.draw(st.binary(max_size=4) | st.sampled_from([b"(", b"{", b'"', b"\n", b"\\"]))
        source = source[:start] + noise + source[start + data.draw(st.integers(0, 20)) :]
    last_line = source.count(b"\n") + source.count(b"\r") + 1
    assert all(1 <= each.line <= last_line and each.text for each in read(path, source).imports)


def test_a_file_without_an_extension_goes_by_its_shebang():
    assert [has_imports(path) for path in ("a.py", "bin/tool", "a.md", "a.json")] == [
        True,
        True,
        False,
        False,
    ]
    assert shown(read("bin/tool", b"#!/usr/bin/env python3\nimport a")) == ["2 import a"]
    assert read("LICENSE", b"import a") is read("a.md", b"import a") is None


def test_which_files_shape_resolution():
    shaping = "tsconfig.json any/name.json vite.config.ts go.mod a/Cargo.toml a/A.csproj"
    assert all(map(shapes_resolution, shaping.split()))
    assert not any(map(shapes_resolution, ["a.py", "package-lock.json", "data/en.yaml", "ago.mod"]))


def test_plain_files_need_no_parser():
    script = (
        "import sys; from agent_journal.code import formats, imports\n"
        "imports.has_imports('a.go'), formats.shapes_resolution('go.mod')\n"
        "imports.read('a.py', b'import a'), imports.read('a.ts', b'import \"a\"; a < b / c')\n"
        "print('tree_sitter' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.strip() == b"False"


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_a_reader(language):
    path = LANGUAGES[language]["path"]
    is_code = language not in ("json", "yaml", "toml", "markdown", "xml")
    assert has_imports(path) is is_code
    assert read(path, b"") == (FileImports([], False) if is_code else None)
