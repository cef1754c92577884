"""`scan`: the code that a repository's prose mentions, and that is gone."""

import json
import re

import pytest

from agent_journal import Journal
from tests.support.repos import BACKOFF, BACKOFF_CODE, QUEUE, RENAMED, WITHOUT_BACKOFF, commit_on

TOOL = "def send_all(items):\n    return [send(item) for item in items]\n"
NEXT = (
    "next: git journal agent install\n"
    "      its adopt skill has your agent turn these pages into rules\n"
)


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
    assert stale.text("scan", "--fail-on", "failing", exit=3).endswith(
        f"mentions in 1 page\n{NEXT}"
    )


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


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_cannot_tell(stale, lacking):
    stale.git("config", "uploadpack.allowFilter", "true")
    result = stale.clone("partial", f"--filter={lacking}").json("scan")
    assert result["complete"] is False and "partial clone" in result["warnings"][0]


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
    skipped = [each["path"] for each in project.api.scan()["skipped"]]
    assert skipped == sorted(files.keys() - usual)
    assert "skipped  notes/a.md  no README" in project.text("scan")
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
        "Such messages are called `Job`.",
        "Pass `RetryOnWrite`.",
        "The template has a `package-lock.json`.",
        "See [the guide](/guide/install#pip).",
        "Call `builtin.git_files`.",
        "- [x] Write `tools/send.py`",
        "| # | Day | What |\n|-|-|-|\n| 7 | 2024-01-02 | `tools/send.py` |\n| 8 | - | - |",
        "We used to run `tools/send.py` by hand.",
        "# Tools\n\n## Removal of one\n\n`tools/send.py`",
        "```\ntime=2020-11-23 source=tools/send.py\n```",
        "Set `MAX_RETRIES`.",
        "The cleanup removed the tool, with `tools/send.py`.",
        "Say `send()`, never a `send_all()`.",
        "```\n2. tools/send.py is suspicious\n```",
        "Each package has its `matrix/`.",
        "`app.py::start_all`",
        "Logs go to `var/log/`.",
        "The build writes `out/app.js`.",
        "[Theirs](https://example.com/a/b/blob/v1.0/tools/send.py)",
    ]
    data = {"ci/matrix/genesis.json": "{}", "ci/hook.sh": "MAX_RETRIES=3\n"}
    data |= {"matrix/a.py": "a = 1\n", "playground/app/entry.ts": ""}
    data |= {"guide/install/a.md": "A", "builtin.lua": "builtin.git_files = function() end\n"}
    data |= {"web/dtos.py": "class Job:\n    pass\n", "web/package-lock.json": "{}"}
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
    assert [pages[page] for page, *_ in found(project)] == []


def test_a_plan_or_a_report_speaks_of_its_own_day(project):
    heads = {
        "docs/a.md": "# A\n\n**Date:** 2024-01-02",
        "docs/b.md": "# B\n\nStatus: implemented",
        "docs/c.md": "---\nstatus: archived\n---",
        "docs/f.md": "# F\n\n**Status:** ready",
        "docs/plans/queue.md": "",
        "docs/2024-01-02-audit.md": "",
        "docs/query-plan.md": "",
        "docs/code-review.md": "",
        "notes/agent4.md": "",
        "docs/queue/README.md": "# Queue\n\n## Phase 1\n\n## Phase 2",
        "README.md": "# Shop\n\nStatus: draft",
        "docs/kept.md": "---\ndate: 2024-01-02\n---\n# Kept\n\nStatus: active",
    }
    pages = {page: f"{head}\n\nRun `tools/send.py`.\n" for page, head in heads.items()}
    project.commit(pages | {"tools/send.py": TOOL})
    project.commit({"tools/send.py": None})
    read = ["README.md", "docs/code-review.md", "docs/kept.md", "docs/query-plan.md"]
    assert [page for page, *_ in found(project)] == read
    assert {each["path"] for each in project.api.scan()["skipped"]} == heads.keys() - read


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


def test_a_plain_name_counts_only_in_a_page_about_the_repository(project):
    pages = {
        "web/README.md": "A `Job`.",
        "docs/b.md": "A `Job`.",
    }
    project.commit(pages | {"web/dtos.py": "class Job:\n    pass\n"})
    project.commit({"web/dtos.py": None})
    assert [page for page, *_ in found(project)] == ["web/README.md"]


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


@pytest.mark.parametrize(("header", "count"), [("RetryQueue(theirs.Queue)", 0), ("RetryQueue", 1)])
def test_a_member_may_now_be_inherited(project, header, count):
    project.commit({"README.md": "`RetryQueue.drain()`\n"})
    other = "class Sink:\n    def drain(self):\n        pass\n"
    project.commit({"src/queue.py": f"class {header}:\n    pass\n", "src/sink.py": other})
    assert found(project) == [("README.md", 1, "RetryQueue.drain()")] * count


def test_a_name_that_the_page_imports_from_another_project_is_theirs(project):
    text = "Use `FastParser`.\n\n```python\nfrom {} import FastParser\n```\n"
    pages = {"docs/ours.md": text.format("src"), "docs/theirs.md": text.format("fastparse")}
    project.commit(pages | {"src/parser.py": "class FastParser:\n    pass\n"})
    project.commit({"src/parser.py": None})
    assert found(project) == [("docs/ours.md", 1, "FastParser")]


def test_a_mention_that_came_and_went_stale_inside_a_merged_branch(project):
    project.git("checkout", "-qb", "topic")
    project.commit({"AGENTS.md": "`tools/send.py`, `send_all()`\n", "tools/send.py": TOOL})
    project.commit({"tools/send.py": None, "src/queue.py": WITHOUT_BACKOFF})
    project.git("checkout", "-q", "-")
    project.commit({"README.md": "`backoff()` was true on this side.\n"})
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert {mention for *_, mention in found(project)} == {
        "tools/send.py",
        "send_all()",
        "backoff()",
    }


def test_scripts_targets_and_recipes(project):
    stale = ["npm run trace", "pnpm lint:css", "make vet", "just ship"]
    true = ["npm run build", "yarn jest", "make all", "make img-a", "make never", "just go"]
    scripts = dict.fromkeys(["build", "trace", "lint:css", "jest"], "true")
    page = "".join(f"`{each}`\n" for each in stale + true) + "```sh\nCI=1 make all vet\n```\n"
    makefile = ".PHONY: all vet\nall:\n\ttrue\n"
    project.commit({"AGENTS.md": page, "package.json": json.dumps({"scripts": scripts})})
    project.commit({"Makefile": f"{makefile}vet img-a:\n", "justfile": "ship to='a':\ngo:\n"})
    package = {"scripts": {"build": "tsc"}, "dependencies": {"trace": "1", "jest": "1"}}
    files = {"Makefile": f"{makefile}img-%:\n", "justfile": "go:\n"}
    project.commit(files | {"package.json": json.dumps(package)})
    assert [mention for *_, mention in found(project)] == [*stale, "vet"]


@pytest.mark.parametrize("command", ["npm run --silent vet", "make V=1 vet", "make -s V=1 all vet"])
def test_a_script_after_an_option_or_a_variable(project, command):
    files = {"package.json": '{"scripts": {"vet": "true"}}', "Makefile": "all:\nvet:\n"}
    project.commit(files | {"AGENTS.md": f"Run `{command}`.\n"})
    project.commit({"package.json": "{}", "Makefile": "all:\n"})
    assert [mention for *_, mention in found(project)] == ["vet"]


def test_a_variable_that_was_read_by_destructuring(project):
    project.commit({"a.js": "const { SHOP_KEY, B } = process.env;\n", "README.md": "`SHOP_KEY=1`"})
    project.commit({"a.js": "const { B } = process.env;\n"})
    assert [mention for *_, mention in found(project)] == ["SHOP_KEY"]


def test_variables_and_flags_that_the_code_once_read(project):
    page = "`SHOP_TRACE=1` `--dry-sync` `--max-rows` `--no-pager`\n\n```sh\nshop --old-name\n```\n"
    files = {
        "shop.py": 'os.environ.get("SHOP_TRACE")\nparser.add_argument("--dry-sync")\n'
        'parser.add_argument("--max-rows")\nrun(["git", "--no-pager"])\n',
        "main.go": 'package main\n\nvar name = flag.String("old-name", "", "")\n',
    }
    project.commit(files | {"README.md": page})
    project.commit({"shop.py": "def main(max_rows: int):\n    pass\n", "main.go": "package main\n"})
    assert {(f["mention"], f["reason"]) for f in project.api.scan()["findings"]} == {
        ("SHOP_TRACE", "variable-missing"),
        ("--dry-sync", "flag-missing"),
        ("--old-name", "flag-missing"),
    }


@pytest.mark.parametrize(
    ("drawing", "lines"),
    [
        ("tools/\n├── keep.py\n└── send.py  # sends", [4]),
        ("shop/\n|-- src/\n|   `-- queue.py\n`-- tools/\n    `-- send.py", [6]),
        ("tools/\n  keep.py\n  send.py", [4]),
        ("+------------" * 30 + "+\n| send.py |", []),
        ("my-app/\n├── a.py\n├── b.py\n└── send.py", []),
    ],
)
def test_a_drawn_tree(project, drawing, lines):
    files = {"tools/send.py": TOOL, "tools/keep.py": "a = 1\n"}
    project.commit(files | {"CLAUDE.md": f"```\n{drawing}\n```\n"})
    project.commit({"tools/send.py": None})
    assert found(project) == [("CLAUDE.md", line, "send.py") for line in lines]


def test_the_folder_of_a_glob(project):
    project.commit({"AGENTS.md": "`tools/*.py`, `src/<name>.py`\n", "tools/send.py": TOOL})
    project.commit({"tools/send.py": None})
    assert found(project) == [("AGENTS.md", 1, "tools/")]


def test_a_link_that_never_led_anywhere(project):
    fine = "[a](src/queue.py) [b](../../issues) [c](https://example.com/a.md) [d](#top)"
    pages = {"AGENTS.md": f"{fine}\n[e](notes/04.md)\n", "docs/a.md": "[f](b.md) [g](api/c.html)\n"}
    project.commit(pages, "Write them")
    findings = project.api.scan()["findings"]
    assert [(f["ref"], f["reason"], f["commit"]["subject"]) for f in findings] == [
        ("notes/04.md", "dead-link", "Write them"),
        ("docs/b.md", "dead-link", "Write them"),
    ]


def test_pages_that_an_agents_file_includes_are_read(project):
    pages = {"CLAUDE.md": "See @guides/a.md, and not `@guides/c.md`.\n", "guides/a.md": "@b.md\n"}
    pages |= dict.fromkeys(["guides/b.md", "guides/c.md"], "@a.md `tools/send.py`\n")
    project.commit(pages | {"tools/send.py": TOOL})
    project.commit({"tools/send.py": None})
    assert found(project) == [("guides/b.md", 1, "tools/send.py")]


@pytest.mark.parametrize(
    ("path", "source", "lines"),
    [
        ("a.py", 'def load_cart():\n    """Call it as load_cart() does."""\n', [2]),
        ("a.py", "def load_cart():\n    pass\n# total = load_cart().total\n# load_cart(a)\n", []),
        ("a.go", "package a\n\n// load_cart takes the lock.\nfunc load_cart() {}\n", [3]),
        ("a.ts", "/**\n * Use `load_cart` here.\n */\nfunction load_cart() {}\n", [2]),
        ("a.ts", "function load_cart() {}\n// if (load_cart()) {\n", []),
        (
            "a.rs",
            'fn load_cart() {}\n// See load_cart too.\nconst A: &str = "a // load_cart";\n',
            [],
        ),
    ],
)
def test_a_comment_that_names_what_is_gone(repo, path, source, lines):
    repo.commit({path: source})
    repo.commit({path: re.sub(r"(def|func|function|fn) load_", r"\1 fetch_", source)})
    findings = repo.api.scan()["findings"]
    assert [(f["path"], f["line"], f["status"]) for f in findings] == [
        (path, line, "drifted") for line in lines
    ]
    repo.run("scan", "--fail-on", "failing")
    repo.run("scan", "--fail-on", "drifted", exit=3 * bool(lines))


def test_a_comment_that_was_written_after_the_name_went_is_not_stale(project):
    project.commit({"tools/send.py": TOOL})
    project.commit({"tools/send.py": "def send_each():\n    pass\n"})
    project.commit({"notes.py": "# Unlike send_all, this one waits.\n"})
    assert found(project) == []


def test_a_submodule_that_went_is_no_gap(project):
    project.commit({"tools/send.py": TOOL})
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
    project.git("commit", "-qm", "Add a theme")
    project.commit({"AGENTS.md": "`tools/send.py`\n"})
    project.commit({"tools/send.py": None})
    assert (project.api.scan()["complete"], len(found(project))) == (True, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_page_as_people_save_it(project, encoding):
    page = "# Café\r\n\r\n`tools/send.py`\r\n".encode(encoding)
    project.commit({"README.md": page, "tools/send.py": TOOL})
    project.commit({"tools/send.py": None})
    assert found(project) == [("README.md", 3, "tools/send.py")]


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
    assert repo.text("scan", "--fail-on", "failing") == f"No stale mention in 1 page\n{NEXT}"


def test_progress_is_reported(stale):
    labels = set()
    Journal(stale.path, progress=lambda label, *_: labels.add(label)).scan()
    assert {"reading pages", "reading history", "searching the code"} <= labels
