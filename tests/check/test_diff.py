import pytest
from markdown_it import MarkdownIt

from tests.support.repos import BACKOFF, PUSH, QUEUE, decision

DRAIN, SLOTS = "src/queue.py:RetryQueue.drain", "src/queue.py:SLOTS"
HOSTILE = "<img src=x> @octocat #12 [a](http://example.com) **b** `c` $d$\n# e\n```\n::error::f 5%"


@pytest.fixture
def branch(project):
    """On `topic`, with something in every group of the result."""
    project.add(
        decision("broken", PUSH, rationale="Oldest goes first.", rejected=["Redis"]),
        decision("touched", BACKOFF),
        decision("repaired", "later.py"),
        decision("stale", "never.py"),
        decision("reaffirmed", DRAIN),
        *map(decision, ("withdrawn", "edited", "removed")),
    )
    project.edit("60", "70")
    project.commit()
    project.git("switch", "-qc", "topic")
    for old, new in (("pop(0)", "pop()"), ("70", "80"), ("while", "if")):
        project.edit(old, new)
    project.add(decision("added", SLOTS, question="How many slots?", supersedes=["withdrawn"]))
    project.api.reaffirm("reaffirmed", "One at a time is fine.")
    project.edit("ring", "round", ".journal/default/edited.yaml")
    project.commit({"later.py": "", ".journal/default/removed.yaml": None})
    project.git("switch", "-q", "main")
    project.add(decision("only-on-main", "nowhere.py"))
    project.commit()
    project.git("switch", "-q", "topic")
    return project


def test_each_group_from_the_merge_base(branch):
    result = branch.json("diff", "main")
    for group in ("added", "withdrawn", "edited", "removed"):
        assert [entry["id"] for entry in result["entries"][group]] == [group]
    for group in ("broken", "repaired", "touched"):
        assert [finding["entryId"] for finding in result[group]] == [group]
    assert [entry["id"] for entry in result["reaffirmed"]] == ["reaffirmed"]
    assert result["alreadyStale"] == 1
    assert "-    return min(2**attempt, 70)" in result["touched"][0]["diff"]
    branch.git("switch", "-q", "main")
    assert branch.json("diff", "main", "topic") == branch.json("diff", "main...topic") == result


def test_the_gate_counts_only_what_is_newly_broken(branch):
    branch.run("diff", "main", "--fail-on", "failing")
    branch.run("diff", "main", "--fail-on", "drifted", exit=3)
    assert "does not affect" in branch.text("diff", "HEAD", "--fail-on", "drifted")
    assert "names no commit" in branch.run("diff", "nope", exit=2).stderr


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_reviewer_sees_the_reasoning_beside_the_code(branch, form):
    shown = branch.run("diff", "main", "--format", form).stdout
    parts = ["How many slots?", "Oldest goes first.", "Redis", "-            self.items.pop(0)"]
    places = [shown.index(part) for part in parts]
    assert places == sorted(places)
    assert "One at a time is fine." in shown and "+        if self.items:" in shown


def test_annotations_stand_on_the_codes_line_and_are_escaped(project):
    project.commit({"a,b:c.py": QUEUE})
    project.decide("d", "a,b:c.py:push", "a,b:c.py:backoff", "README.md", question=HOSTILE)
    project.commit()
    edited = "\n" + QUEUE.replace("pop(0)", "pop()").partition("def backoff")[0]
    project.commit({"a,b:c.py": edited, "README.md": None})
    for command in (["diff", "HEAD~1"], ["decay"]):
        lines = project.run(*command, "--format", "github").stdout.splitlines()
        assert [line.partition(",title=")[0] for line in lines] == [
            f"::error file=a%2Cb%3Ac.py,line={17 if 'diff' in command else 1}",
            "::error file=.journal/default/d.yaml,line=1",
            "::warning file=a%2Cb%3Ac.py,line=8",
        ]
        assert "5%25" in lines[0]


def rendered(text):
    return MarkdownIt("gfm-like", {"linkify": False}).render(text)


def test_entry_text_stays_text_in_markdown(project):
    project.edit("self.items.append(item)", "x = '''\n```\n<b>\n'''")
    fields = dict.fromkeys(("question", "chosen", "rationale"), HOSTILE)
    project.add(decision("d", PUSH, f"url:decisive:`{HOSTILE}", rejected=[HOSTILE], **fields))
    project.commit()
    project.edit("<b>", "<i>")
    project.commit()
    for command in (["diff", "HEAD~2"], ["decay"]):
        html = rendered(project.run(*command, "--format", "markdown").stdout)
        assert (
            "&lt;img src=x&gt; @\u200boctocat #\u200b12 [a](http:\u200b//example.com) **b**" in html
        )
        for tag in ("<img", "<a ", "<h1", "<b>", "<i>", "<strong>b", "<code>c<"):
            assert tag not in html


def test_markdown_and_annotations_are_bounded(project):
    project.commit({"many.py": "".join(f"V{n} = 1\n" for n in range(300))})
    records = [decision(f"d-{n}", f"many.py:V{n}", rationale="word " * 2000) for n in range(300)]
    project.add(*records)
    project.commit({"many.py": project.read("many.py").replace("= 1", "= 2")})
    page = project.run("diff", "HEAD~1", "--format", "markdown").stdout
    assert len(page) < 65_536 and page.count("left out for length") == 2
    lines = project.run("diff", "HEAD~1", "--format", "github").stdout.splitlines()
    assert len(lines) == 11 and "290 more findings" in lines[-1]
