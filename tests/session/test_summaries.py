"""An alarm says the edit itself, and hides nothing that came with it."""

import json

import pytest

from tests.support.repos import decision, ruled

CODE = '''\
LIMIT = 5

def fetch(url, app):
    """Gets it."""
    run(["install", "pip >= 23.1"])
    if app == url:
        prepare(url)
        warm_the_cache(url)
    return get(url, timeout=LIMIT)
'''
HELPER = '\ndef setup():\n    run(["install", "pip >= 23.1"])\n'
INSTALL = '    run(["install", "pip >= 23.1"])\n'


def cited(repo, *refs):
    repo.commit({"a.py": CODE})
    repo.add(*(decision(f"d{n or ''}", ref) for n, ref in enumerate(refs)))
    repo.commit()
    return repo


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("23.1", "26.1", "pip >= 23.1 → 26.1"),
        ("prepare(url)", "prepare(url[0])", "prepare(url) → prepare(url[0])"),
        ("LIMIT = 5", "LIMIT = 50", "LIMIT = 5 → 50"),
        ("prepare(url)", "prepare()  # no url", "prepare(url) → prepare()"),
        ("app == url", "app != url", "if app == url: → if app != url:"),
        (
            "    if app",
            "    if is_vcs(app):\n        return\n    if app",
            "+ if is_vcs(app): return",
        ),
        ("        prepare(url)\n", "", "- prepare(url)"),
        ("        warm", "    warm", "re-indented: warm_the_cache(url)"),
        ("url", "link", "url → link (5 times)"),
        (
            "get(url, timeout=LIMIT)",
            "get(\n        url,\n        timeout=LIMIT + 1,\n    )",
            "get(url, timeout=LIMIT) → get(url, timeout=LIMIT + 1)",
        ),
    ],
)
def test_a_drift_has_the_edit_itself(repo, old, new, summary):
    cited(repo, "a.py:fetch").commit({"a.py": CODE.replace(old, new).replace("Gets", "Takes")})
    assert [finding["summary"] for finding in repo.findings()] == [summary]


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("x[1:]", "x[2:]", "x[1:] → x[2:]"),
        ('x.partition(":")[0]', 'm.group("host")', None),
        ("a[0] + 1", "a[0] - 1", None),
    ],
)
def test_both_sides_of_an_edit_are_whole_and_real(repo, old, new, summary):
    repo.commit({"a.py": f"def f(x):\n    y = {old}\n"})
    repo.add(decision("d", "a.py:f"))
    repo.commit({"a.py": f"def f(x):\n    y = {new}\n"})
    assert repo.findings()[0]["summary"] == (summary or f"y = {old} → y = {new}")


def test_every_output_has_it(repo):
    cited(repo, "a.py:fetch").run("hooks", "install")
    said = [repo.commit({"a.py": CODE.replace("23.1", "26.1")}).stderr]
    said += [repo.text(*words) for words in (["decay"], ["explain", "d"], ["why", "a.py"])]
    for form in ("text", "markdown", "github", "gitlab", "sarif"):
        out = repo.run("diff", "HEAD~", "--format", form).stdout
        said.append(str(json.loads(out)) if out[0] in "[{" else out)
    assert all("23.1 → 26.1" in text for text in said)


def test_a_hook_says_its_own_commits_edit_and_decay_all_since_the_pin(repo):
    cited(repo, "a.py:fetch").run("hooks", "install")
    repo.commit({"a.py": CODE.replace("23.1", "26.1")})
    repo.edit("prepare", "arrange", "a.py")
    said = repo.commit().stderr
    assert "prepare → arrange" in said and "26.1" not in said
    assert repo.findings()[0]["summary"] == "pip >= 23.1 → 26.1; prepare → arrange"


def test_many_edits_are_counted(repo):
    lines = "".join(f"    step_number_{n}(first_{n})\n    pause()\n    rest()\n" for n in range(20))
    repo.commit({"a.py": "def f():\n" + lines})
    repo.add(decision("d", "a.py:f"))
    repo.commit()
    repo.commit({"a.py": "def f():\n" + lines.replace("first", "second")})
    summary = repo.findings()[0]["summary"]
    assert summary.endswith("; and 16 more edits") and len(summary) < 230


def test_a_clone_without_the_pinned_file_says_what_the_quote_allows(repo):
    cited(repo, "a.py:fetch about 23.1", "a.py:fetch").commit({"a.py": CODE.replace("23", "26")})
    piece, whole = repo.clone("cut", "--depth=1").findings()
    assert piece["summary"] == "pip >= 23.1 → 26.1"
    assert whole["summary"] == "the body of fetch changed; this clone lacks the pinned file"


def test_a_file_that_was_pinned_half_edited_is_taken_from_the_records_commit(repo):
    repo.commit({"a.py": ""})
    repo.write({"a.py": CODE})
    repo.add(decision("d", "a.py:fetch"))
    repo.commit({"a.py": CODE + "OTHER = 1\n"})
    repo.commit({"a.py": CODE.replace("23", "26")})
    assert repo.findings()[0]["summary"] == "pip >= 23.1 → 26.1"


def test_the_cited_lines_edit_comes_first_and_the_others_follow(repo):
    edited = CODE.replace("23.1", "26.1").replace("prepare(url)", "prepare(app)")
    cited(repo, "a.py:fetch about prepare").commit({"a.py": edited})
    assert repo.findings()[0]["summary"] == (
        "prepare(url) → prepare(app); elsewhere: pip >= 23.1 → 26.1"
    )


def summary_of(repo, ref, before, after):
    path = ref.partition(":")[0]
    repo.commit({path: before})
    repo.add(decision("d", ref))
    repo.commit()
    repo.commit({path: after})
    return repo.findings()[0]["summary"]


@pytest.mark.parametrize(("about", "end"), [("number_7", "edits elsewhere"), ("step", "edits")])
def test_the_count_says_whether_it_hides_an_edit_of_the_cited_code(repo, about, end):
    code = "def f():\n" + "".join(
        f"    step_number_{n}(first_{n})\n    pause()\n" for n in range(9)
    )
    edited = code.replace("first", "second")
    assert summary_of(repo, f"a.py:f about {about}", code, edited).endswith(f" more {end}")


def test_long_lines_are_shown_from_where_they_differ(repo):
    start = "def f(self):\n    self.request.headers.set_unless_present(self.names.content_type, "
    new = "self.options.headers.get(self.names.content_type) or self.options.default_type())\n"
    removed, added = summary_of(repo, "a.py:f", start + "JSON)\n", start + new).split("; ")
    assert removed.endswith("JSON)") and "self.options.headers.get(" in added


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        (
            '"cookie", "typed-header"',
            '"cookie", "typed-header", "routing"',
            '"typed-header"] } → "typed-header", "routing"] }',
        ),
        ('"a-b", "c-d", "e-f", "g-h"', '"a-b", "c-d", "g-h"', '"c-d", "e-f", "g-h" → "c-d", "g-h"'),
        (f'"{"long " * 20}end"', f'"{"long " * 20}end", "b"', '…long end"] } → …long end", "b"] }'),
    ],
)
def test_a_string_is_shown_whole_or_marked_as_cut(repo, old, new, summary):
    before, after = (f"axum = {{ features = [{each}] }}\n" for each in (old, new))
    assert summary_of(repo, "Cargo.toml:axum", before, after) == summary


def test_an_edit_keeps_the_spaces_of_each_side(repo):
    code = "function f(a) {\n  if (a.size > 9) {\n    stop();\n  }\n}\n"
    summary = summary_of(repo, "a.js:f", code, code.replace("(a.", "(ready && a."))
    assert summary == "if (a.size > 9) → if (ready && a.size > 9)"


@pytest.mark.parametrize("sign", "+-")
def test_a_block_that_ends_like_its_neighbour_is_shown_from_its_start(repo, sign):
    block = "  if ({}) {{\n    return;\n  }}\n".format
    rest = "  one();\n  two();\n  three();\n}\n"
    short, long = ("function f() {\n" + b + rest for b in (block("a"), block("a") + block("b")))
    sides = (short, long) if sign == "+" else (long, short)
    assert summary_of(repo, "a.js:f", *sides) == f"{sign} if (b) {{ return; }}"


def test_reaffirm_says_that_an_extracted_helper_is_not_covered(repo):
    cited(repo, "a.py:fetch").commit({"a.py": CODE.replace(INSTALL, "    setup()\n") + HELPER})
    assert "--cite a.py:setup" in repo.run("reaffirm", "d", "--note", "Extracted").stderr
    repo.commit()
    repo.edit("prepare", "arrange", "a.py")
    assert "setup" not in repo.run("reaffirm", "d", "--note", "Renamed").stderr


def test_entries_that_one_edit_troubles_are_one_group(repo):
    cited(repo, "a.py:fetch", "a.py:fetch about pip").commit({"a.py": CODE.replace("23", "26")})
    said = repo.text("decay")
    assert said.count("23.1 → 26.1") == 1 and "2 entries rest on it" in said


@pytest.mark.parametrize("path", ["a.py", "b.py"])
def test_a_piece_is_followed_into_a_helper(repo, path):
    cited(repo, "a.py:fetch about 23.1", "a.py:fetch")
    files = {"a.py": CODE.replace(INSTALL, "    setup()\n"), "b.py": ""}
    repo.commit(files | {path: files[path] + HELPER})
    piece, whole = repo.findings()
    assert (piece["reason"], piece["movedTo"]) == ("moved", f"{path}:setup about 23.1")
    assert ("moved to setup: run(" in whole["summary"]) == (path == "a.py")
    repo.run("reaffirm", "--follow")
    assert repo.verdicts() == [("passing", "unchanged"), ("drifted", "changed")]


def test_follow_alone_leaves_a_move_that_changed_the_code(repo):
    cited(repo, "a.py:fetch").commit({"a.py": None, "b.py": CODE.replace("23", "26")})
    assert "not followed" in repo.run("reaffirm", "--follow").stderr
    assert repo.verdicts() == [("failing", "moved")]


def test_changed_calls_are_shown_though_the_symbol_is_unchanged(repo):
    caller = "from {} import fetch\n\ndef main():\n    fetch(\n        URL, {}\n    )\n"
    repo.write({"main.py": caller.format("a", "APP"), "other.py": caller.format("z", "APP")})
    cited(repo, "a.py:fetch")
    repo.commit({"main.py": caller.format("a", "None"), "other.py": caller.format("z", "None")})
    call = {"path": "main.py", "line": 4, "text": "URL, APP → None"}
    assert repo.json("explain", "d")["calls"] == [call]
    (near,) = repo.json("diff", "HEAD~")["nearby"]
    assert near["reason"] == "caller" and call["text"] in near["detail"]
    repo.commit({"a.py": CODE.replace("23", "26")})
    assert "a call changed at main.py:4" in repo.text("diff", "HEAD~2")
    assert [entry["id"] for entry in repo.json("why", "main.py:4")["entries"]] == ["d"]
    assert repo.json("why", "other.py:4")["entries"] == []


def test_a_successor_inherits_nothing_that_would_make_it_fail(repo):
    repo.commit({"a.py": CODE + HELPER})
    influences = ["codebase:decisive:a.py:setup", "codebase:decisive:a.py:fetch"]
    repo.add(ruled("c", "value a.py:LIMIT == 5", "no import redis", influences=influences))
    repo.commit()
    repo.commit({"a.py": CODE.replace("= 5", "= 6")})
    said = repo.run("record", "constraint", "Six", "--supersedes=c", "--inherit").stderr
    assert "not inherited: value a.py:LIMIT == 5" in said and "not inherited: a.py:setup" in said
    assert [f["ref"] for f in repo.findings() if f["status"] == "passing"] == [
        "a.py:fetch",
        "no import redis",
    ]


def test_after_two_reaffirmations_the_hunk_is_shown_once_and_the_commit_is_named(repo):
    start = cited(repo, "a.py:fetch").head()
    for branch, old, new in (("one", "23.1", "26.1"), ("two", "timeout", "wait")):
        repo.git("switch", "-qc", branch, start)
        repo.edit(old, new, "a.py")
        repo.run("reaffirm", "d", "--note", branch)
        repo.commit(message=branch)
    repo.git("rebase", "-q", "one")
    (finding,) = repo.json("explain", "d")["findings"]
    assert finding["commit"]["subject"] == "two"
    assert repo.text("diff", start).count("+    return get(url, wait=LIMIT)") == 1


def test_diff_says_that_uncommitted_work_breaks_more(repo):
    cited(repo, "a.py:fetch").edit("23.1", "26.1", "a.py")
    assert "Uncommitted work, which is not part of this, raises 1 alarm" in repo.text(
        "diff", "HEAD"
    )
    assert "Uncommitted" not in repo.text("diff", "HEAD~", "HEAD")


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ('g(" ")', 'g("")', 'g(" ") → g("")'),
        ('g(";")', 'g("")', 'g(";") → g("")'),
        ('g("a b")', 'g("a  b")', "a b → ␣␣b"),
        ("g((a,))", "g((a))", "((a,) → ((a)"),
        ("if a:\n        g()\n    h()", "if a:\n        g()\n        h()", "re-indented: h()"),
        ("if a:\n        g()\n    h()", "if b:\n        g()\n        h()", "re-indented: h()"),
    ],
)
def test_another_edit_does_not_hide_one_that_looks_like_layout(repo, old, new, summary):
    code = "def f(a):\n    n = {}\n    pause()\n    {}\n".format
    said = summary_of(repo, "a.py:f", code(1, old), code(2, new))
    assert said.startswith("n = 1 → 2; ") and said.endswith(summary)


@pytest.mark.parametrize(
    ("ref", "code", "old", "new", "summary"),
    [
        ("a.rs:f", "fn f() {\n    h()\n}\n", "h()", "h();", "h() → h();"),
        ("a.go:f", "//go:build linux\n\npackage a\nfunc f() {}\n", "linux", "js", "linux → js"),
    ],
)
def test_a_semicolon_or_a_comment_that_counts_is_shown(repo, ref, code, old, new, summary):
    assert summary_of(repo, ref, code, code.replace(old, new)).endswith(summary)


def test_a_secret_stays_masked_when_the_edit_takes_its_label_away(repo):
    code = 'def f():\n    return connect(password="Xk29dLq0zzP1")\n'
    said = summary_of(repo, "a.py:f", code, code.replace("password", "p"))
    assert said == 'connect(password="[REDACTED]") → connect(p="[REDACTED]")'
    assert "Xk29" not in repo.text("explain", "d") + repo.text("diff", "HEAD~")


def test_an_edit_within_a_private_key_is_said(repo):
    key = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{'MIIEow1B' * 8}\n-----END RSA PRIVATE KEY-----"
    code = f'def f():\n    return """\n{key}\n"""\n'
    said = summary_of(repo, "a.py:f", code, code.replace("1B", "2B"))
    assert said == "another secret in [REDACTED]"


def test_a_secret_is_refused_as_the_text_after_about(repo):
    repo.commit({"a.py": 'def f():\n    return connect(password="Xk29dLq0zzP1")\n'})
    done = repo.run("record", "finding", "It", "--cite", "a.py:f about Xk29dLq0", exit=2)
    assert "is a secret in a.py" in done.stderr


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_an_alarm_that_entries_share_has_the_calls_that_changed(repo, form):
    cited(repo, "a.py:fetch", "a.py:fetch").commit({"b.py": "from a import fetch\nfetch(1, 2)\n"})
    repo.commit({"a.py": CODE.replace("23", "26"), "b.py": "from a import fetch\nfetch(1, 3)\n"})
    said = repo.run("diff", "HEAD~", "--format", form).stdout
    assert "2 entries rest on it" in said and "fetch(1, 2) → fetch(1, 3)" in said
