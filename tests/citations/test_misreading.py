"""Code that is easy to misread: an edit to it never passes, and a respelling never alarms."""

import codecs
import gzip

import pytest

from tests.support.repos import decision
from tests.support.texts import CRASHES_RUBY

CHANGED, UNCHANGED = ("drifted", "changed"), ("passing", "unchanged")
ADD = "def f(a):\n    return a + 1\n"


def cite(repo, ref, files):
    repo.commit(files)
    repo.add(decision("d", ref))
    repo.commit()


def verdict(repo, **options):
    (finding,) = repo.api.decay(**options)["findings"]
    return finding["status"], finding["reason"]


def test_equal_bytes_that_are_read_in_different_ways_share_no_cache_row(repo):
    script = f"#!/usr/bin/env python\n{ADD}"
    repo.commit({"tool": script, "tool.bak": script})
    repo.run("why", "tool.bak:f")
    cite(repo, "tool:f", {})
    repo.commit({"tool": script.replace("a + 1", "(a+1)")})
    assert verdict(repo) == UNCHANGED
    repo.commit({"tool": script.replace("1", "2")})
    assert verdict(repo) == CHANGED


def test_a_namesake_that_was_renamed_too_is_a_change(repo):
    source = 'pub fn create_dir(p: &Path) -> Result<()> {\n    fs::create_dir(p.join("x"))\n}\n'
    cite(repo, "a.rs:create_dir", {"a.rs": source})
    repo.commit({"a.rs": source.replace("create_dir", "remove_dir")})
    assert "unchanged" not in repo.findings()[0]["detail"]
    repo.commit({"a.rs": source.replace("fn create_dir", "fn make")})
    assert repo.findings()[0]["detail"] == "moved to a.rs:make, unchanged"


def test_a_crash_in_a_grammar_costs_one_finding(repo):
    repo.commit({"a.rb": "def f\n  1\nend\n", "b.rb": "def f\n  1\nend\n"})
    repo.add(decision("a", "a.rb:f"), decision("b", "b.rb:f"))
    repo.commit({"a.rb": CRASHES_RUBY, "b.rb": f"# {'long ' * 40}\ndef f\n  (1)\nend\n"})
    statuses = {finding["ref"]: finding["status"] for finding in repo.findings()}
    assert statuses["a.rb:f"] in ("drifted", "not-checkable")
    assert statuses["b.rb:f"] == "passing"


@pytest.fixture
def conflicted(repo):
    source = f"{ADD}\n\ndef g():\n    return 0\n"
    cite(repo, "a.py:f", {"a.py": source, "a.sql": "LIMIT 1;\n"})
    repo.git("switch", "-qc", "other")
    repo.commit({"a.py": source.replace("1", "2"), "a.sql": "LIMIT 2;\n"})
    repo.git("switch", "-q", "-")
    repo.commit({"a.py": source.replace("1", "3"), "a.sql": "LIMIT 3;\n"})
    repo.git("merge", "other", exit=1)
    return repo


@pytest.mark.parametrize("is_committed", [False, True])
def test_conflict_markers_are_never_pinned(conflicted, is_committed):
    if is_committed:
        conflicted.commit()
    before = conflicted.records()
    refused = [conflicted.run("reaffirm", "d", "--ref", "a.py:f", "--note", "n", exit=2)]
    for ref in ("a.py:f", "a.py:f about return", "a.py:*", "a.sql:LIMIT"):
        refused.append(conflicted.decide("e", ref, exit=2))
    assert all("resolve the merge conflict at a." in done.stderr for done in refused)
    assert conflicted.records() == before
    conflicted.decide("e", "a.py:g", "a.sql")


@pytest.mark.parametrize(
    ("ref", "template"),
    [("a.py:f", 'def f():\n    return """\n{}"""\n'), ("a.md#f", "# f\n```\n{}```\n")],
)
def test_a_quoted_conflict_is_only_an_example(repo, ref, template):
    cite(repo, ref, {ref[:4]: template.format("<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n")})
    assert verdict(repo) == UNCHANGED


@pytest.fixture
def filtered(repo):
    repo.git("config", "filter.z.clean", "gzip -n")
    repo.git("config", "filter.z.smudge", "gunzip")
    repo.write({".gitattributes": "a.* filter=z\n"})
    return repo


def test_a_filtered_file_is_judged_by_its_working_form(filtered):
    cite(filtered, "a.py:f", {"a.py": ADD})
    assert verdict(filtered) == UNCHANGED
    filtered.commit({"a.py": f"# A comment.\n{ADD}"})
    assert verdict(filtered) == UNCHANGED
    filtered.commit({"a.py": ADD.replace("1", "2")})
    assert verdict(filtered) == verdict(filtered, worktree=True) == CHANGED


def test_a_clone_without_the_filter_cannot_check_the_file(filtered):
    cite(filtered, "a.py:f", {"a.py": ADD})
    filtered.commit({"a.py": ADD.replace("1", "2")})
    for clone in (filtered.clone("full"), filtered.clone("cut", "--depth=1")):
        assert b"a + 2" in gzip.decompress((clone.path / "a.py").read_bytes())
        (finding,) = clone.findings()
        assert finding["status"] == "not-checkable"
        assert "the filter z" in finding["detail"]


def test_a_filtered_file_is_not_quoted_in_the_journal(filtered):
    cite(filtered, "a.cfg:pool", {"a.cfg": "pool = classified\n"})
    assert not any(b"classified" in record for record in filtered.records().values())


@pytest.mark.parametrize(
    ("attribute", "encode"),
    [
        ("ident", str.encode),
        ("working-tree-encoding=UTF-16LE", lambda text: text.encode("utf-16-le")),
        ("working-tree-encoding=UTF-16", lambda t: codecs.BOM_UTF16_LE + t.encode("utf-16-le")),
        ("working-tree-encoding=SHIFT_JIS", lambda text: text.encode("shift_jis")),
        ("text eol=crlf", lambda text: text.replace("\n", "\r\n").encode()),
    ],
)
def test_what_git_converts_is_one_file_on_disk_and_in_a_commit(repo, attribute, encode):
    source = "def f():\n    return '$Id$', '日本', 1\n"
    repo.commit({".gitattributes": f"a.py {attribute}\n", "a.py": encode(source)})
    repo.write({"a.py": None})
    repo.git("checkout", "a.py")
    cite(repo, "a.py:f", {})
    for edited, expected in (
        (f"{source}g = 0\n", UNCHANGED),
        (source.replace("日", "月"), CHANGED),
    ):
        repo.commit({"a.py": encode(edited)})
        clone = repo.clone(expected[0], "--depth=1")
        assert verdict(repo) == verdict(clone) == verdict(clone, worktree=True) == expected


def test_a_wall_of_comments_that_would_stall_the_grammar_changes_nothing(repo):
    cite(repo, "a.py:f", {"a.py": ADD})
    walled = ADD.replace("    return", "    # a note\n" * 30_000 + "    return")
    repo.commit({"a.py": walled})
    assert verdict(repo) == UNCHANGED
    repo.commit({"a.py": walled.replace("1", "2")})
    assert verdict(repo) == CHANGED
