"""The digest page, read back through a Markdown parser."""

import re
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from tests.support.repos import BACKOFF, PUSH, decision

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def inline(page):
    return [child for token in PARSER.parse(page) for child in token.children or ()]


def links(page):
    return [token.attrs["href"] for token in inline(page) if token.type == "link_open"]


def graphs(page):
    return [token.content for token in PARSER.parse(page) if token.info == "mermaid"]


@pytest.fixture
def journal(project):
    project.add(
        decision("d-list", question="Keep a list?"),
        decision("d-ring", PUSH, BACKOFF, supersedes=["d-list"], rejected=["Redis", "Disk"]),
        decision("d-class", "src/queue.py:RetryQueue", "journal:supporting:c-memory"),
        {"id": "c-memory", "kind": "constraint", "statement": "Stay under 1 GiB"},
        {"id": "a-fast", "kind": "assumption", "assumed": "Sends are fast"},
        decision("d-sync", "journal:decisive:a-fast", question="Send in line?"),
        decision("d-old", question="Use a fax?"),
    )
    project.run("invalidate", "a-fast", "--reason", "They take seconds")
    project.run("forget", "d-old", "--reason", "decayed", "--note", "No fax is left")
    project.edit("pop(0)", "pop()")
    project.edit("def backoff", "def wait")
    project.commit()
    return project


def test_the_page(journal):
    page = journal.run("digest").stdout
    assert re.findall("^## (.*)", page, re.MULTILINE) == [
        "Constraints",
        "Decisions",
        "Withdrawn",
        "What supersedes and rests on what",
        "Coverage",
    ]
    standing, withdrawn = page.split("## Withdrawn")
    assert "- **Rejected:**\n  - Redis\n  - Disk" in standing
    assert f"[`{PUSH}`](src/queue.py#L7) (codebase, decisive): **drifted**" in standing
    assert f"[`{BACKOFF}`](src/queue.py) (codebase, decisive): **failing**" in standing
    for reason in ("superseded by [How", "They take seconds", "No fax is left", "rests on [Sends"):
        assert reason in withdrawn
    assert "cite nothing:** 1\n  - [Stay under 1 GiB](#c-memory)" in withdrawn
    (graph,) = graphs(page)
    names = dict(re.findall(r'(n\d+)\["(.*)"\]', graph))
    edges = re.findall(r"(n\d+) \S+?\|(.*)\| (n\d+)", graph)
    assert sorted((how, names[end]) for _, how, end in edges) == [
        ("rests on", "Sends are fast (invalidated)"),
        ("rests on", "Stay under 1 GiB"),
        ("supersedes", "Keep a list? (superseded)"),
    ]


def test_the_same_bytes_in_any_clone(journal):
    journal.run("observe", "--kind", "environment", "--id", "obs-python")
    anchors = ["--anchor", "environment:obs-python", "--anchor", "commit:HEAD~"]
    journal.decide("d-here", more=anchors)
    journal.commit({".journal/config.yaml": "anchors: true\n"})
    page = journal.run("digest").stdout
    clone = journal.clone("shallow", "--depth=1")
    clone.run("search", "ring")
    clone.write({"src/queue.py": None})
    assert clone.run("digest", cwd="src", env={"TZ": "Asia/Tokyo"}, fresh=True).stdout == page
    assert '<a id="d-here">' in page
    assert str(journal.path) not in page


@pytest.mark.parametrize("out", ["DIGEST.md", "docs/new/page.md", "../beside.md"])
def test_links_work_from_where_the_page_is(journal, out):
    journal.commit({"src/a b(1)#.txt": "x"})
    journal.add(decision("d-odd", "src/a b(1)#.txt"))
    journal.run("digest", "--out", out)
    page = journal.read(out)
    assert any("a%20b" in target for target in links(page))
    for target in links(page):
        path, _, anchor = target.partition("#")
        folder = (journal.path / out).parent
        assert (folder / unquote(path)).is_file() if path else f'<a id="{anchor}">' in page


def test_text_stays_text(project):
    text = '<script>x</script> "] --> n9 [a](b) ![c](d) **e** `<i>` @f %%{init}\n# g\n```\n\x1b[2J'
    cited = [f"url:supporting:{ref}" for ref in ("javascript:x()", "https://example.com/a) <b>")]
    project.add(
        decision("d-a", *cited, question=text, chosen=text, rejected=[text, text]),
        decision("d-b", question=text, supersedes=["d-a"]),
    )
    page = project.run("digest").stdout
    html = {token.content for token in inline(page) if token.type == "html_inline"}
    assert html == {'<a id="d-a">', '<a id="d-b">', "</a>"}
    assert {target for target in links(page) if not target.startswith((".journal", "#"))} == {
        "https://example.com/a%29%20%3Cb%3E"
    }
    kinds = [token.type for token in PARSER.parse(page)]
    assert (kinds.count("heading_open"), kinds.count("fence"), kinds.count("html_block")) == (
        7,
        1,
        0,
    )
    assert "\x1b" not in page and "@f" not in page
    labels = re.findall(r'n\d+\["(.*)"\]', graphs(page)[0])
    assert len(labels) == 2 and not re.search(r'["<>\[\]`%*]', "".join(labels))


def test_a_large_graph_is_cut_to_what_mermaid_draws(project):
    project.add(*(decision(f"d-{n}", supersedes=[f"d-{n + 1}"]) for n in range(150)))
    assert [graph.count("-->") for graph in graphs(project.run("digest").stdout)] == [100, 50]


def test_the_graph_has_a_successor_that_only_an_archival_names(project):
    archival = {"kind": "archival", "target": "old", "successors": ["new"]}
    project.add(decision("old"), decision("new"), archival)
    (graph,) = graphs(project.run("digest").stdout)
    assert "n0 -->|supersedes| n1" in graph


def test_a_damaged_journal_is_refused(journal):
    journal.write({".journal/default/broken.yaml": "{", "DIGEST.md": "as it was"})
    done = journal.run("digest", "--out", "DIGEST.md", exit=1)
    assert "broken.yaml" in done.stderr
    assert (done.stdout, journal.read("DIGEST.md")) == ("", "as it was")


def test_out_never_replaces_a_record_or_follows_a_symlink(journal):
    (journal.path / "link.md").symlink_to("README.md")
    before = journal.records()
    assert "symlink" in journal.run("digest", "--out", "link.md", exit=2).stderr
    for record in ("default/d-ring.yaml", "default/new.YAML", "config.yml"):
        journal.run("digest", "--out", f".journal/{record}", exit=2)
    assert (journal.records(), journal.read("README.md")) == (before, "# Queue\n")


@pytest.mark.parametrize(
    "page", ["# Decisions\n", "# Project journal\n\nMade by `git journal digest`, once.\n", "\0"]
)
def test_out_never_replaces_another_page(project, page):
    project.write({"PAGE.md": page})
    assert "did not write" in project.run("digest", "--out", "PAGE.md", exit=2).stderr
    assert project.read("PAGE.md") == page


def test_a_mistyped_workspace_does_not_empty_the_page(project):
    project.run("digest", "--out", "PAGE.md")
    page = project.read("PAGE.md")
    refused = project.run("digest", "--out", "PAGE.md", "--workspace", "defualt", exit=2)
    assert "has no records" in refused.stderr and project.read("PAGE.md") == page


@pytest.mark.parametrize(
    "page",
    [
        "",
        "# Project journal\n\nThe journal has no entries, so nothing was checked.\n\n"
        "## What supersedes and rests on what\n",
        "\ufeff# Project journal\r\n\r\n1,200 entries stand, and 1 was withdrawn. Of those that\r\n"
        "stand, 2 may be out of date.\r\n\r\nMade by `git journal digest`. A citation is",
    ],
)
def test_out_replaces_a_digest_of_any_release(project, page):
    project.write({"PAGE.md": page})
    for name in ("d-1", "d-2"):
        project.add(decision(name))
        project.run("digest", "--out", "PAGE.md")
        assert f'<a id="{name}">' in project.read("PAGE.md")


def test_an_empty_journal_claims_nothing(project):
    page = project.run("digest").stdout
    assert "no entries" in page and "cite nothing:** not assessed" in page


def test_the_least_reversible_decisions_come_first(project):
    project.add(decision("d-0", question="unstated"))
    stated = ("moderate", "trivial", "one-way", "hard")
    project.add(*(decision(f"d-{each}", question=each, reversibility=each) for each in stated))
    titles = re.findall("^### (.*)", project.run("digest").stdout.replace("\\", ""), re.MULTILINE)
    assert titles == ["one-way", "hard", "moderate", "trivial", "unstated"]
