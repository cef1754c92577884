"""Shortcuts never change an answer: not the hook's, and not the cache's."""

import contextlib
import os
import random
import shutil
import sqlite3

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agent_journal.check import git_hook
from agent_journal.session import Session
from agent_journal.store import record_store, yaml_text
from tests.support import histories
from tests.support.databases import read_only
from tests.support.repos import PUSH, QUEUE, Repo, decision


def alarms(findings):
    """How loud each citation is: the manual's rule, written out again."""
    loud = {}
    for f in findings:
        quiet = f["status"] == "drifted" and f["changes"] == ["annotations"]
        level = 0 if quiet else {"failing": 2, "drifted": 1}.get(f["status"], 0)
        loud[f["entryId"], f["type"], f.get("citedAs", f["ref"])] = level
    return loud


@settings(max_examples=50)
@given(histories.beginnings, histories.commits)
@example(
    [["codebase:supporting:pkg/deep"], ["journal:decisive:e0"], ["journal:decisive:e1"]],
    [[("delete", "pkg/deep/c.py")], [("invalidate", "e0")], [("remove", 3)], [("remove", 0)]],
)
def test_the_hook_says_the_difference_of_two_full_reports(tmp_path_factory, cited, commits):
    repo = Repo.create(tmp_path_factory.mktemp("hook") / "repo")
    histories.begin(repo, cited)
    for edits in commits:
        for edit in edits:
            histories.apply(repo, edit)
        repo.git("add", "-A")
        before = alarms(repo.api.decay(rev="HEAD")["findings"])
        after = alarms(repo.api.decay(staged=True)["findings"])
        with Session(repo.path) as session:
            said = git_hook._report(session, "pre-commit", [])["findings"]
        assert alarms(said) == {key: n for key, n in after.items() if n > before.get(key, 0)}
        repo.commit()


def answers(repo):
    api = repo.api
    return [
        api.decay(),
        api.decay(worktree=True),
        api.show(),
        api.why("pkg/b.py", track=False),
        api.search("e", all=True, as_of="2100-01-01"),
    ]


@contextlib.contextmanager
def hurt(cache, how, seed):
    content, dice = bytearray(cache.read_bytes()), random.Random(seed)
    if how == "locked":
        with contextlib.closing(sqlite3.connect(cache, isolation_level=None)) as db:
            db.execute("BEGIN EXCLUSIVE")
            yield
        return
    if how == "a folder":
        cache.unlink()
        cache.mkdir()
        yield
        cache.rmdir()
        return
    if how == "read-only":
        content = read_only(content)
    elif how == "flipped":
        used = [at for at, byte in enumerate(content) if byte]
        for at in dice.sample(used, 25):
            content[at] ^= 1 << dice.randrange(8)
    elif how != "intact":
        content = content[: dice.randrange(len(content))] if how == "cut" else dice.randbytes(9000)
    cache.write_bytes(content)
    yield


harms = st.sampled_from(
    ["intact", "intact", "flipped", "flipped", "cut", "junk", "a folder", "locked", "read-only"]
)


@settings(max_examples=20)
@given(
    histories.beginnings, histories.commits, st.lists(harms, min_size=4, max_size=4), st.integers()
)
def test_cached_equals_uncached_whatever_befalls_the_cache(
    tmp_path_factory, cited, commits, harm, seed
):
    repo = Repo.create(tmp_path_factory.mktemp("cache") / "repo")
    cache = repo.path / ".git/journal/cache.sqlite"
    histories.begin(repo, cited)
    answers(repo)
    for edits, how in zip(commits, harm, strict=False):
        repo.commit()
        for edit in edits:
            histories.apply(repo, edit)
        with hurt(cache, how, seed):
            cached = answers(repo)
        cache.unlink(missing_ok=True)
        assert cached == answers(repo)


def test_an_edit_of_the_same_size_within_one_tick_is_seen(project, monkeypatch):
    """On a file system whose clock stands still, only the content tells two versions apart."""
    project.decide("d", PUSH, question="aaaa")
    status = os.stat(project.path / ".journal/default/d.yaml")
    walk = record_store._walk
    monkeypatch.setattr(record_store, "_walk", lambda *args: ((p, status) for p, _ in walk(*args)))
    monkeypatch.setattr(record_store.time, "time_ns", lambda: status.st_ctime_ns + 1_000_000)
    assert project.api.show()["entries"][0]["title"] == "aaaa"
    project.edit("aaaa", "bbbb", ".journal/default/d.yaml")
    assert project.api.show()["entries"][0]["title"] == "bbbb"


def test_an_edit_that_puts_the_old_timestamp_back_is_seen(project, monkeypatch):
    monkeypatch.setattr(record_store, "_SETTLED_NS", 0)
    project.decide("d", PUSH, question="aaaa")
    assert project.api.decay(worktree=True)["findings"][0]["title"] == "aaaa"
    for name, old, new in (
        (".journal/default/d.yaml", "aaaa", "bbbb"),
        ("src/queue.py", "(0)", "(1)"),
    ):
        status = os.stat(project.path / name)
        project.edit(old, new, name)
        os.utime(project.path / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    (finding,) = project.api.decay(worktree=True)["findings"]
    assert (finding["title"], finding["status"]) == ("bbbb", "drifted")


@pytest.mark.parametrize("config", ["", "allowed_secrets: [not-a-secret]\n"])
def test_an_unchanged_record_or_file_is_never_parsed_twice(project, monkeypatch, config):
    from agent_journal import code

    project.write({".journal/config.yaml": config})
    project.record_all([decision(f"d-{n}", PUSH) for n in range(3)])
    project.commit({"src/queue.py": QUEUE + "X = 1\n"})
    parsed = []
    for module, name in ((yaml_text, "parse_record"), (code, "outline")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, f=real, n=name: parsed.append(n) or f(*a))
    project.api.decay()
    assert parsed == ["parse_record"] * 3 + ["outline"]
    shutil.move(project.path / ".journal/default", project.path / ".journal/renamed")
    for how in ({}, {"staged": True}, {"rev": "HEAD"}, {"worktree": True}):
        assert project.api.decay(**how)["checked"] == 3
    assert len(parsed) == 4
