"""`scan`: the code that a repository's prose mentions, and that is gone."""

import json

import pytest

from agent_journal import Journal
from tests.support.repos import BACKOFF, BACKOFF_CODE, QUEUE, RENAMED, WITHOUT_BACKOFF, commit_on

TOOL = "def send_all(items):\n    return [send(item) for item in items]\n"


def found(repo, *paths):
    return [(f["path"], f["line"], f["mention"]) for f in repo.api.scan(*paths)["findings"]]


@pytest.fixture
def stale(project):
    readme = "# Queue\n\nIt waits in `backoff()`.\nSee `tools/send.py` and `src/queue.py`.\n"
    project.commit({"README.md": readme, "tools/send.py": TOOL})
    project.commit({"tools/send.py": None, "bin/send.py": TOOL}, "Move the tool")
    project.commit({"src/queue.py": WITHOUT_BACKOFF}, "Wait no more [1](x)")
    return project


def test_it_names_the_line_the_commit_and_the_new_place(stale):
    before = sorted(stale.path.rglob("*"))
    gone, moved = stale.json("scan")["findings"]
    assert sorted(stale.path.rglob("*")) == before
    assert (gone["path"], gone["line"], gone["ref"]) == ("README.md", 3, BACKOFF)
    assert (gone["status"], gone["commit"]["id"]) == ("failing", stale.head())
    assert (moved["line"], moved["mention"], moved["movedTo"]) == (
        4,
        "tools/send.py",
        "bin/send.py",
    )
    assert moved["commit"]["subject"] == "Move the tool"
    assert stale.text("scan", "--fail-on", "failing", exit=3).endswith("mentions in 1 page\n")


def test_each_format(stale):
    def report(form):
        return stale.run("scan", "--format", form).stdout

    assert "- `README.md:4`: `tools/send.py` moved to `bin/send.py`, by " in report("markdown")
    assert "[1](x)" not in report("markdown")
    assert report("github").startswith("::error file=README.md,line=3,title=Stale mention of back")
    (run,) = json.loads(report("sarif"))["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [place["region"]["startLine"] for place in places] == [3, 4]
    before = json.loads(report("gitlab"))
    stale.edit("# Queue\n", "# Queue\n\nNew.\n", "README.md")
    after = json.loads(report("gitlab"))
    assert [issue["location"]["lines"]["begin"] for issue in after] == [5, 6]
    assert [i["fingerprint"] for i in before] == [i["fingerprint"] for i in after]


def test_a_shallow_clone_cannot_tell(stale):
    clone = stale.clone("shallow", "--depth=1")
    done = clone.run("scan", "--format", "text")
    assert done.stdout.startswith("Cannot tell") and "--unshallow" in done.stderr
    assert clone.json("scan")["complete"] is False
    for form in ("markdown", "github", "sarif", "gitlab"):
        assert "Cannot tell" in clone.run("scan", "--format", form).stdout


def test_which_pages_are_read(project):
    usual = ["AGENTS.md", "web/CLAUDE.md", ".cursor/rules/a.mdc", "docs/a.rst", "docs/b.adoc"]
    others = ["CHANGELOG.md", "docs/adr/0001-a.md", "docs/release-2.1.md", "notes/a.md"]
    files = dict.fromkeys(
        [*usual, *others, "docs/release-notes.md", "vendor/x/README.md"], "See ``tools/send.py``.\n"
    )
    project.commit(files | {"tools/send.py": TOOL})
    project.commit({"tools/send.py": None})
    assert found(project) == [(page, 1, "tools/send.py") for page in sorted(usual)]
    assert [page for page, *_ in found(project, "notes", "CHANGELOG.md")] == others[::3]
    assert "did you mean AGENTS.md" in project.run("scan", "AGENT.md", exit=2).stderr


def test_what_is_no_finding(project):
    texts = [
        "`tools/never.py` and `never_there()`",
        "`tools/send.py` was removed in 2.0.",
        "We no longer have `send_all()`.",
        "## Changelog\n\n- Added `send_all()`",
        "```python\nsend_all()\n```",
        "`backoff()` lies in another file now.",
        "Name it for its job, e.g. `send.py`.",
        "Your fork might have a `tools/send.py`.",
        "Edit `genesis.json`, and run `./tools --all`.",
        "Put it in your `tools/send.py`.",
        "`tools/send.py` must exist in the target repo.",
        "This makes a `tools/send.py` at the root of your project.",
        "`send_all()` and `send_one()` do not exist.",
        "Add an `app/entry.ts`.",
        "**Removed by us:**\n\n- `tools/send.py`\n- `send_all()`",
        "Such messages are called `Job`, and one operator is `NOT_IN`.",
        "Pass `RetryOnWrite`.",
        "The template has a `package-lock.json`.",
        "See [the guide](/guide/install#pip).",
        "Call `builtin.git_files`.",
        "- [x] Write `tools/send.py`",
        "| # | Day | What |\n|-|-|-|\n| 7 | 2024-01-02 | `tools/send.py` |\n| 8 | - | - |",
        "We used to run it by hand. `tools/send.py` did that.",
        "# Tools\n\n## Removal of one\n\n`tools/send.py`",
        "```\ntime=2020-11-23 source=tools/send.py\n```",
        "Set `MAX_RETRIES`.",
        "Set the environment variable `CUDA_ROOT`.",
        "Each package has its `matrix/`.",
        "`app.py::start_all`",
        "Logs go to `var/log/`.",
        "The build writes `out/app.js`.",
        "[Theirs](https://example.com/a/b/blob/v1.0/tools/send.py)",
    ]
    data = {"ci/matrix/genesis.json": "{}", "ci/hook.sh": "MAX_RETRIES=3\n"}
    data |= {"cuda.py": "CUDA_ROOT = 1\n", "matrix/a.py": "a = 1\n", "playground/app/entry.ts": ""}
    data |= {"guide/install/a.md": "A", "builtin.lua": "builtin.git_files = function() end\n"}
    data |= {"web/dtos.py": "class Job:\n    pass\nNOT_IN = 1\n", "web/package-lock.json": "{}"}
    data |= {"pb.py": "# Generated by protoc. DO NOT EDIT.\nclass RetryOnWrite:\n    pass\n"}
    project.commit(data | {"app.py": "def start_all():\n    pass\n"})
    pages = {f"docs/{n}.md": text for n, text in enumerate(texts)}
    project.commit(pages | {"tools/send.py": TOOL, "out/app.js": "", "var/log/.keep": ""})
    gone = {"tools/send.py": None, "out/app.js": None, "src/queue.py": WITHOUT_BACKOFF}
    project.commit(
        gone | {"var/log/.keep": None, "src/wait.py": BACKOFF_CODE, ".gitignore": "out/\n"}
    )
    moved = {
        "site/guide/install.md": "A",
        "site/matrix/b.txt": "B",
        "init.lua": 'builtin.git_files = load("git")\n',
    }
    project.commit(dict.fromkeys(data) | moved | {"app.py": "from run import start_all\n"})
    project.commit({"docs/late.md": "Write a `tools/send.py`."})
    assert found(project) == []


def test_a_plan_or_a_report_speaks_of_its_own_day(project):
    heads = {
        "docs/a.md": "# A\n\n**Date:** 2024-01-02",
        "docs/b.md": "# B\n\nStatus: implemented",
        "docs/c.md": "---\nstatus: archived\n---",
        "docs/f.md": "# F\n\n**Status:** ready",
        "docs/g.md": "# G\n\n**Phase:** 3\n**Effort:** high",
        "docs/queue-plan.md": "",
        "docs/QUEUE_legacy.md": "",
        "docs/agent3.md": "# Gaps\n\nAudit date: 2024-01-02",
        "notes/agent4.md": "",
        "docs/design/fair.md": "# Fair shares\n\n## Motivation",
        "docs/queue_v0_v1_difference.md": "",
        "docs/90_Reports/d.md": "",
        "docs/queue-audit/net/e.md": "",
        "docs/queue/README.md": "# Queue\n\n## Phase 1\n\n## Phase 2",
        "README.md": "# Shop\n\nStatus: draft",
        "docs/kept.md": "---\ndate: 2024-01-02\n---\n# Kept\n\nStatus: active",
    }
    pages = {page: f"{head}\n\nRun `tools/send.py`.\n" for page, head in heads.items()}
    project.commit(pages | {"tools/send.py": TOOL})
    project.commit({"tools/send.py": None})
    assert [page for page, *_ in found(project)] == ["README.md", "docs/kept.md"]


def test_a_page_may_show_a_conflict_or_have_a_file_copied_to_the_readers_project(project):
    conflict = "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"
    pages = {
        "docs/copy.md": "Copy `tools/send.py` to your project.",
        "docs/shows.md": f"Run `tools/send.py`.\n\n```\n{conflict}```\n",
        "docs/has.md": f"Run `tools/send.py`.\n\n```\n{conflict}```\n\n{conflict}",
    }
    project.commit(pages | {"tools/send.py": TOOL})
    project.commit({"tools/send.py": None})
    assert [page for page, *_ in found(project)] == ["docs/copy.md", "docs/shows.md"]
    (warning,) = project.api.scan()["warnings"]
    assert "docs/has.md" in warning and "merge conflict" in warning


def test_a_plain_name_counts_where_the_page_is_near_it(project):
    pages = {
        "web/README.md": "A `Job`.",
        "docs/a.md": "See `Job` in dtos.",
        "docs/b.md": "A `Job`.",
    }
    project.commit(pages | {"web/dtos.py": "class Job:\n    pass\n"})
    project.commit({"web/dtos.py": None})
    assert [page for page, *_ in found(project)] == ["docs/a.md", "web/README.md"]


@pytest.mark.parametrize(("day", "count"), [("2040-02-01", 2), ("2042-01-01", 1)])
def test_code_that_came_years_after_the_text_is_a_namesake(project, day, count):
    commit_on(project, "2040-01-01", {"README.md": "Call `send_all()`."})
    commit_on(project, day, {"tools/send.py": TOOL, "docs/new.md": "See `send_all()`."})
    commit_on(project, "2043-01-01", {"tools/send.py": None})
    assert len(found(project)) == count


def test_a_line_that_was_written_as_the_code_went_knows_of_that(project):
    text = "Se `backoff()`.\n\nOch `tools/send.py`.\n"
    project.commit({"README.md": text, "tools/send.py": TOOL})
    gone = {"tools/send.py": None, "src/queue.py": WITHOUT_BACKOFF}
    project.commit(gone | {"README.md": text.replace("`.", "` är borta.", 1)})
    assert found(project) == [("README.md", 3, "tools/send.py")]


def test_a_file_that_code_still_names_may_be_made_by_it(project):
    names = ["compose.release.yaml", "compose.old.yaml", "lib/a.cjs"]
    files = {f"old/{name}": "a: 1\n" for name in names}
    project.commit(files | {"README.md": "".join(f"`{name}`\n" for name in names)})
    script = "# Once compose.old.yaml\nrender >compose.release.yaml\n"
    project.commit(dict.fromkeys(files) | {"release.sh": script, ".gitignore": "/new/lib/a.cjs\n"})
    assert found(project) == [("README.md", 2, "compose.old.yaml")]


def test_links_commands_and_a_page_that_moved(project):
    text = (
        "[it](../tools/send.py)\n\n```sh\npython tools/send.py --all\n```\n\n`queue.py::backoff`\n"
    )
    project.commit({"docs/a.md": text, "tools/send.py": TOOL})
    project.commit({"tools/send.py": None, "src/queue.py": QUEUE.replace(BACKOFF_CODE, RENAMED)})
    project.commit({"docs/a.md": None, "docs/b.md": text})
    findings = project.api.scan()["findings"]
    assert [(f["line"], f.get("movedTo")) for f in findings] == [
        (1, None),
        (4, None),
        (7, "src/queue.py:delay"),
    ]


def test_a_member_that_is_now_inherited_is_still_there(project):
    project.commit({"README.md": "`RetryQueue.push()` and `RetryQueue.drain()`\n"})
    base = "class Base:\n    def push(self):\n        pass\n"
    other = "class Sink:\n    def drain(self):\n        pass\n"
    queue = "class RetryQueue(Base):\n    pass\n"
    project.commit({"src/queue.py": queue, "src/base.py": base, "src/sink.py": other})
    assert found(project) == [("README.md", 1, "RetryQueue.drain()")]


def test_of_a_merge_the_commit_on_the_branch_is_named(project):
    project.commit({"README.md": "`backoff()`\n"})
    project.git("checkout", "-qb", "topic")
    project.commit({"src/queue.py": WITHOUT_BACKOFF}, "Drop it")
    project.git("checkout", "-q", "-")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert [f["commit"]["subject"] for f in project.api.scan()["findings"]] == ["Drop it"]


def test_a_repository_without_commits_or_pages(repo):
    assert "no page was found" in repo.run("scan").stderr
    repo.write({"README.md": "`src/a.py`\n"})
    assert repo.text("scan", "--fail-on", "failing") == "No stale mention in 1 page\n"


def test_progress_is_reported(stale):
    labels = set()
    Journal(stale.path, progress=lambda label, *_: labels.add(label)).scan()
    assert {"reading pages", "reading history", "searching the code"} <= labels
