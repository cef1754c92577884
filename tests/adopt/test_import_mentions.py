"""Which mentions of code become citations, and where in history they are pinned."""

import pytest

from agent_journal import Journal
from tests.support.repos import BACKOFF, BACKOFF_CODE, PUSH, QUEUE, WITHOUT_BACKOFF, commit_on

RECORD = "docs/adr/0001-queue.md"
URL = "https://example.com/acme/shop/blob/main"
LONG = "There is more to say. " * 20
MUCH = ", ".join(f"`step_{n}()`" for n in range(6))
FILES = {
    "src/net/client.py": "def send_all(items):\n    return items\n\n\ndef open_link():\n    pass\n",
    "src/net/util.py": "class Row:\n    def created_at(self):\n        pass\n",
    "src/db/util.py": "def open_link():\n    return 1\n\n\ndef cache():\n    pass\n",
    "store/store.go": "package store\n\nfunc Open() {}\n",
    "tests/test_net.py": "def send_all():\n    pass\n",
    "tests/fixtures/app.toml": "a = 1\n",
    ".changelog/config.toml": "a = 1\n",
    "Makefile": "all:\n",
    "scripts/smoke.py": "session_id = 1\n\n\nclass List:\n    pass\n",
    "web/bundle.js": "function send_all(){}" + "go();" * 1000,
    "Lease.java": "record Lease(int MAX_HOLDERS) {\n  void renew(int MAX_HOLDERS) {\n"
    "    start(new Task() { void onExpiry() {} });\n  }\n}\n",
}


def write(repo, text, files=None):
    repo.commit({RECORD: f"# Queue\n\n## Decision\n\n{text}\n"} | (files or {}))


def run(repo):
    (item,) = repo.api.import_records("docs/adr")["imported"]
    return item


def verdicts(repo):
    return {f["ref"]: f["status"] for f in repo.findings() if f["type"] == "codebase"}


@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("`src/queue.py`", "src/queue.py"),
        ("It is in src/queue.py.", "src/queue.py"),
        ("`src\\net\\client.py`", "src/net/client.py"),
        ("`net/client.py`", "src/net/client.py"),
        ("`client.py`", "src/net/client.py"),
        ("`src/net/`", "src/net"),
        ("`Makefile`", "Makefile"),
        ("`queue.py::backoff`", BACKOFF),
        ("`src/queue.py:RetryQueue.push()`", PUSH),
        ("`src/queue.py:9`", PUSH),
        ("`RetryQueue.push()`", PUSH),
        ("`RetryQueue#push`", PUSH),
        ("We call RetryQueue.push() for it.", PUSH),
        ("`RetryQueue`", "src/queue.py:RetryQueue"),
        ("`backoff(attempt)`", BACKOFF),
        ("The smoke test has a `session_id`.", "scripts/smoke.py:session_id"),
        ("`send_all`", "src/net/client.py:send_all"),
        ("`client.open_link`", "src/net/client.py:open_link"),
        ("`store.Open`", "store/store.go:Open"),
        ("`MAX_HOLDERS`", "Lease.java:Lease.MAX_HOLDERS"),
        ("`onExpiry()`", "Lease.java:Lease.renew.onExpiry"),
        ("[the queue](../../src/queue.py)", "src/queue.py"),
        ("[the queue](/src/queue.py#L9)", PUSH),
        ("[the queue][q]\n\n[q]: ../../src/queue.py", "src/queue.py"),
        (f"[the queue]({URL}/src/queue.py#L9)", "src/queue.py"),
        (f"See {URL}/src/queue.py.", "src/queue.py"),
    ],
)
def test_cited(project, text, ref):
    write(project, text, FILES)
    item = run(project)
    assert (item["citations"], item["unresolved"]) == ([ref], [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("`util.py`", "ambiguous"),
        ("`open_link()`", "ambiguous"),
        ("`src/*.py`", "glob"),
        ("`src/<name>/client.py`", "placeholder"),
        ("`src/{net,db}/util.py`", "placeholder"),
        ("`src/never.py`", "not found"),
        ("`../../../etc/passwd`", "not found"),
        ("`created_at`", "too common"),
        ("`session_id`", "too common"),
        ("`config.toml`", "too common"),
        ("`app.toml`", "too common"),
        ("We will remove `send_all`.", "removes"),
        ("`client.py` will be deleted.", "removes"),
        ("`cache`, `push`, `backoff`, `store` and `None`", None),
        ("Node.js and/or src/*.py", None),
        ("```\nsrc/queue.py\n```", None),
        ("[`RetryQueue`](https://example.com/docs) ![a](a.png)", None),
    ],
)
def test_not_cited(project, text, reason):
    write(project, text, FILES)
    item = run(project)
    assert item["citations"] == []
    assert [reason in each["reason"] for each in item["unresolved"]] == [True] * bool(reason)


def test_options_are_considered(project):
    files = {"src/cli.py": "class Settings:\n    pass\n\n\nclass Scheduler:\n    pass\n"}
    write(project, "`Scheduler`\n\n## Options\n\n- Pass `Settings` to `backoff()`", files)
    run(project)
    cited = project.entry("0001-queue")["influences"][1:]
    assert [(each["ref"], each["role"]) for each in cited] == [
        ("src/cli.py:Scheduler", "supporting"),
        ("src/cli.py:Settings", "considered"),
        (BACKOFF, "considered"),
    ]


def test_a_url_counts_only_for_this_project(project):
    project.git("remote", "add", "origin", "git@example.com:fork/shop.git")
    permalink = f"https://example.com/acme/old-name/blob/{project.head()}/src/queue.py#L9"
    other = "https://example.com/acme/other/blob/main/src/net/client.py"
    write(project, f"<{URL}/Makefile> <{other}> <{permalink}>", FILES)
    assert run(project)["citations"] == ["Makefile", PUSH]


def test_a_missing_symbol_leaves_its_file_cited(project):
    write(project, "`src/queue.py:nothing`")
    item = run(project)
    assert item["citations"] == ["src/queue.py"]
    assert item["unresolved"][0]["mention"] == "src/queue.py:nothing"


@pytest.fixture
def aged(project):
    write(project, "`RetryQueue.push()`, `backoff()`, `client.py` and `src/later.py`.", FILES)
    project.edit("pop(0)", "pop()")
    project.commit({"src/net/client.py": None, "src/later.py": "x = 1\n"})
    return project


ROTTED = {
    PUSH: "drifted",
    BACKOFF: "passing",
    "src/net/client.py": "failing",
    "src/later.py": "passing",
}


def test_the_first_decay_shows_what_rotted(aged):
    added = aged.git("rev-parse", "HEAD~").stdout.strip()
    aged.run("import", "docs/adr")
    assert verdicts(aged) == ROTTED
    assert aged.entry("0001-queue")["base"] == added


def test_renames_of_the_record_are_followed(aged):
    aged.git("mv", "docs/adr", "decisions")
    aged.commit()
    aged.git("mv", "decisions/0001-queue.md", "decisions/0001-bound.md")
    aged.edit("# Queue", "# The queue", "decisions/0001-bound.md")
    aged.commit()
    aged.git("config", "diff.renames", "false")
    aged.run("import", "decisions")
    assert verdicts(aged) == ROTTED


def test_a_shallow_clone_pins_at_head_and_says_so(aged):
    clone = aged.clone("shallow", "--depth=1")
    assert "shallow, so citations are pinned at HEAD" in clone.run("import", "docs/adr").stderr
    assert verdicts(clone) == dict.fromkeys([PUSH, BACKOFF, "src/later.py"], "passing")


def test_a_partial_clone_says_what_it_lacks(aged):
    aged.git("config", "uploadpack.allowFilter", "true")
    clone = aged.clone("partial", "--filter=blob:none")
    assert "pinned at HEAD" in clone.run("import", "docs/adr").stderr
    assert verdicts(clone)[PUSH] == "passing"
    assert verdicts(clone)["src/net/client.py"] == "failing"


def test_a_mention_that_was_added_later_is_pinned_then(project):
    write(project, "We bound it.")
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    write(project, "We bound it in `RetryQueue.push()`, and wait in `backoff()`.")
    project.edit("60", "90")
    project.commit()
    run(project)
    assert verdicts(project) == {PUSH: "passing", BACKOFF: "drifted"}


def test_a_stated_type_drifts_unless_it_is_generated(project):
    methods = "".join(f"    def step{n}(self):\n        return {n}\n" for n in range(60))
    generated = "# Generated by protoc. DO NOT EDIT!\nclass SendRequest:\n    size = 1\n"
    files = {"src/app.py": f"class MainWindow:\n{methods}", "src/api.py": generated}
    write(project, "`MainWindow` sends a `SendRequest`.", files)
    project.edit("return 7", "return 0", "src/app.py")
    project.commit({"src/api.py": generated.replace("1", "2")})
    run(project)
    assert list(verdicts(project).values()) == ["drifted", "passing"]
    project.commit({"src/app.py": "", "src/api.py": ""})
    assert list(verdicts(project).values()) == ["failing", "failing"]


def cited(repo):
    run(repo)
    influences = repo.entry("0001-queue")["influences"][1:]
    return {each["ref"]: each.get("living", False) for each in influences}


def test_only_what_the_decision_names_can_drift(project):
    write(project, "`RetryQueue.push()` drops one.\n\n## Consequences\n\n`backoff()` waits less.")
    assert cited(project) == {PUSH: False, BACKOFF: True}


def test_a_design_that_names_much_does_not_drift(project):
    write(project, f"`backoff()`, `MAX_ROWS` and {MUCH}", {"db.py": "MAX_ROWS = 1\n"})
    assert cited(project) == {BACKOFF: True, "db.py:MAX_ROWS": True}


def test_only_what_opens_a_decision_can_drift(project):
    write(project, f"`RetryQueue.push()` drops one. {LONG} Then `backoff()` waits.")
    assert cited(project) == {PUSH: False, BACKOFF: True}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("`send_all()` sends.", None),
        (f"{LONG} See [the client](../../src/net/client.py).", "older than the record"),
        ("CI writes `web/bundle.js`.", "still names it"),
        (f"{LONG} `send_all()` sends.", "older than the record"),
    ],
)
def test_code_that_was_older_than_its_record(project, text, reason):
    commit_on(project, "2039-01-01", FILES)
    commit_on(project, "2040-01-01", {RECORD: f"# Q\n\n## Decision\n\n{text}\n"})
    gone = dict.fromkeys(["src/net/client.py", "web/bundle.js"])
    commit_on(project, "2042-01-01", gone | {"ci.yml": "run: build -o web/bundle.js\n"})
    assert [reason in each["reason"] for each in run(project)["unresolved"]] == [True] * bool(
        reason
    )
    assert list(verdicts(project).values()) == ["failing"] * (not reason)


def test_a_namesake_that_outlasted_what_was_meant_is_not_cited(project):
    files = {"A.cs": "class ChatOptions {}\n", "A.java": "class ChatOptions {}\n"}
    commit_on(project, "2040-01-01", files | {RECORD: "# Q\n\n## Decision\n\n`ChatOptions`\n"})
    commit_on(project, "2040-01-02", {"A.cs": None}, "As ADR-1 asks")
    commit_on(project, "2042-01-01", {"A.java": None})
    (missed,) = run(project)["unresolved"]
    assert (missed["reason"][:9], verdicts(project)) == ("ambiguous", {})


def test_a_function_that_moved_into_another_is_cited_there(project):
    write(project, "`send_all()`", {"tools.py": "def send_all():\n    pass\n"})
    project.commit({"tools.py": "def register():\n    def send_all():\n        pass\n"})
    run(project)
    assert verdicts(project) == {"tools.py:register.send_all": "passing"}


def test_a_version_is_bound_to_move_on(project):
    files = {"db.py": "MAX_ROWS = 1\nSCHEMA_VERSION = 8\n"}
    write(project, "`MAX_ROWS` grows, and `SCHEMA_VERSION` too.", files)
    assert cited(project) == {"db.py:MAX_ROWS": False, "db.py:SCHEMA_VERSION": True}


@pytest.mark.parametrize(
    ("text", "cites"),
    [
        ("`RetryQueue` has `RetryQueue.push()`.", ["src/queue.py:RetryQueue"]),
        ("It was initially called `RetryQueue`.", []),
        ("We replace it with a `RetryQueue`, in `RetryQueue.push()`.", ["src/queue.py:RetryQueue"]),
        ("Remove `cache` and `RetryQueue`.", []),
        ("Yes.\n\n## Alternatives\n\n- Extend `RetryQueue`", []),
        ("See [the guide](../guide.md).", []),
    ],
)
def test_what_is_gone_and_worth_no_alarm(project, text, cites):
    write(project, text, {"docs/guide.md": "# Guide\n"})
    project.commit({"src/queue.py": None, "docs/guide.md": None})
    item = run(project)
    assert (item["citations"], len(item["unresolved"])) == (cites, 1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("It is in `net/server.py`.", None),
        ("## Design\n\nThe net has a `Service`.", "in passing"),
        (f"{MUCH} and `net/server.py`", None),
        (f"{MUCH} and `tests/test_net.py`", "in passing"),
        (f"{MUCH}\n\n## Notes\n\n`net/server.py`", "in passing"),
        ("## References\n\n- `net/server.py`", "in passing"),
        ("Each has a `server.py`.", "still names it"),
        ("See [`Nothing`](https://example.com/a/b/blob/v1/src/net/server.py).", "a version that"),
    ],
)
def test_what_went_long_after_its_record(project, text, reason):
    files = {"src/net/server.py": "class Service:\n    pass\n", "tests/test_net.py": "a = 1\n"}
    commit_on(project, "2040-01-01", files | {RECORD: f"# Q\n\n## Decision\n\nYes.\n\n{text}\n"})
    others = {"a/server.py": "a = 1\n", "b/server.py": "b = 1\n"}
    commit_on(project, "2042-01-01", dict.fromkeys(files) | others)
    reasons = {m["reason"] for m in run(project)["unresolved"] if "step" not in m["mention"]}
    assert list(verdicts(project).values()) == ["failing"] * (not reason)
    assert [reason in each for each in reasons] == [True] * bool(reason)


def test_a_line_number_only_says_where_to_look(project):
    write(project, "We change `src/queue.py:9`.")
    assert cited(project) == {PUSH: True}


@pytest.mark.parametrize("sign", ["named", "accepted", "merged", None])
def test_carrying_a_record_out_is_no_drift(project, sign):
    text = "# Newest items go\n\nStatus: {}\n\n## Decision\n\n`RetryQueue.push()` is changed.\n"
    project.git("checkout", "-qb", "topic")
    project.commit({RECORD: text.format("proposed" if sign == "accepted" else "accepted")})
    project.edit("pop(0)", "pop_newest()")
    messages = {"named": "Change it\n\nAs ADR-1 asks."}
    project.commit({RECORD: text.format("accepted")}, messages.get(sign, "Change it"))
    project.git("checkout", "-q", "-")
    project.git("merge", "-q", "--no-ff" if sign == "merged" else "--ff-only", "--no-edit", "topic")
    run(project)
    assert verdicts(project) == {PUSH: "passing" if sign else "drifted"}
    project.edit("pop_newest()", "clear()")
    project.commit()
    assert verdicts(project) == {PUSH: "drifted"}


def test_code_that_came_after_its_record_and_went_again(project):
    text = "# Q\n\n## Context\n\n`src/old.py`\n\n## Decision\n\n`src/new.py`, `backoff()`\n"
    commit_on(project, "2040-01-01", {RECORD: text, "src/old.py": "a = 1\n"})
    commit_on(project, "2040-01-09", {"src/old.py": None, "src/new.py": "b = 2\n"})
    moved = {"src/queue.py": WITHOUT_BACKOFF, "src/wait.py": BACKOFF_CODE}
    commit_on(project, "2042-01-01", moved | {"src/new.py": None})
    assert "gone, with no alarm: src/old.py\n" in project.text("import", "docs/adr", "--dry-run")
    (missed,) = run(project)["unresolved"]
    reason = "it went when the record was carried out"
    assert missed == {"mention": "src/old.py", "reason": reason, "gone": True}
    assert verdicts(project) == {"src/new.py": "failing", "src/wait.py:backoff": "passing"}


def test_progress_is_reported(aged):
    labels = set()
    Journal(aged.path, progress=lambda label, *_: labels.add(label)).import_records("docs/adr")
    assert {"reading records", "reading history", "finding the code in commits"} <= labels


def test_a_field_is_not_gone_because_many_files_use_its_name(project):
    basket = {"basket.rs": "pub struct Basket {\n    pub owner: String,\n}\n"}
    write(project, "`Basket.owner` is stored as typed.", basket)
    use = "fn make{}() -> Basket {{\n    Basket {{\n        owner: name(),\n    }}\n}}\n"
    project.commit({f"use{n}.rs": use.format(n) for n in range(14)}, "Carry out ADR-1")
    assert cited(project) == {"basket.rs:Basket.owner": False}
