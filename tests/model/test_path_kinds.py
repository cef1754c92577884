"""What kind of file a path names."""

import pytest

from agent_journal.model import path_kinds

TESTS = """
tests/support/repos.py test/run.sh shop/tests/factories.py shop/test_cart.py shop/tests.py
conftest.py pkg/a/a_test.go pkg/a/testdata/x.json src/a.test.ts src/a.spec.jsx
src/__tests__/a.js packages/web/test/a.js core/src/test/java/a/Helper.java
app/src/androidTest/kotlin/A.kt Shop.Tests/Cart.cs Tests/ShopTests/Cart.swift
spec/models/cart_spec.rb spec/support/login.rb crates/a/tests/cli.rs src/a/tests.rs
test/a_test.exs e2e/login.ts
"""
PRODUCT = """
django/test/client.py src/testing/fake.ts src/latest.py src/contest.py src/main/java/ABTest.java
src/main/java/a/tests/Run.java app/api/test/route.ts src/app/tests/page.tsx cmd/test/main.go
pkg/spec/spec.go spec/openapi.yaml api.spec.json lib/test/unit.rb src/commands/test.ts
src/ab_test.py lib/gem_spec.rb SpeedTest.cs LoadTests/Runner.cs src/test-utils.ts attest/a.go
"""


@pytest.mark.parametrize(
    ("kind", "paths", "others"),
    [
        (path_kinds.is_test, TESTS, PRODUCT),
        (
            path_kinds.is_prose,
            "README README.md docs/a.RST a.adoc LICENSE.txt .cursorrules .cursor/rules/a.mdc",
            "requirements.txt CMakeLists.txt a.mdx readme.py bin/changelog docs/conf.py",
        ),
        (path_kinds.is_example, "examples/a.py a/fixtures/b.js", "src/com/example/A.java"),
        (path_kinds.is_vendored, "vendor/a.go web/node_modules/a/b.js", "src/vendor.py"),
        (path_kinds.is_generated, "dist/a.js a_pb2.py uv.lock", "src/lock.py file-lock.ts"),
    ],
)
def test_each_kind(kind, paths, others):
    assert [path for path in paths.split() if not kind(path)] == []
    assert [path for path in others.split() if kind(path)] == []


def test_an_archive_is_binary_and_a_name_that_starts_like_one_is_not():
    assert all(map(path_kinds.is_binary, ["a.zip", "docs/b.XLSX", "c.tar.xz", "d.zst", "e.png"]))
    assert not any(map(path_kinds.is_binary, ["zipper", "xz/Makefile", "zip.py"]))
