"""Imported records on the site, and what their documents may do there."""

import re

import pytest

from agent_journal.site.markup import Document
from tests.support.repos import decision
from tests.support.sites import Html, build, contents

RING = """\
# 1. Use a ring

## Context

Lists grow, as [the next record](0002-disk.md#costs) and [the code](../src/queue.py) show.
<!-- Fill this in. -->

![The ring](https://example.com/ring.png) <img src="https://example.com/a.png"> [x](javascript:x())

<script>window.ran = 1</script>

## Decision

Keep `src/queue.py` small:

```
slots/
  first
```

| Size | Cost |
|---|--:|
| 256 | 4711 |
"""
DISK = "# 2. Spill to disk\n\n## Decision\n\nWrite a file.\n\n## Costs\n\nSome.\n"
RESTRUCTURED = """\
1. Use a ring
=============

Decision
--------

Keep ``push`` small, as `the docs`_ and :class:`Ring` say.

.. _the docs: https://example.com/docs
.. note:: It is bounded.
.. include:: ../secret.txt
.. raw:: html

   <script>window.ran = 1</script>

.. uml::

   A -> B

.. image:: https://example.com/ring.png

====  ====
Size  Cost
====  ====
256   4711
====  ====
"""


def imported(project, files, name):
    project.commit(files)
    project.run("import", next(iter(files)).partition("/")[0])
    return Html(build(project) / f"entry/{name}.html")


def loads_nothing(page):
    return all(source.startswith("../assets/") for source in page.values("src"))


@pytest.mark.parametrize("saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-16")])
def test_markdown_is_whole_and_its_links_lead_somewhere(project, saved):
    files = {"adr/0001-ring.md": saved(RING), "adr/0002-disk.md": DISK}
    page = imported(project, files, "0001-ring")
    html = (project.path.parent / "site/entry/0001-ring.html").read_text()
    assert "<td>4711</td>" in html and "slots/\n  first" in html and "Lists grow" in page.text
    assert "<script>window.ran = 1</script>" in page.text and "Fill this in" not in page.text
    links = page.values("href")
    assert {"../entry/0002-disk.html#doc-costs", "https://example.com/ring.png"} <= set(links)
    assert re.search(r'href="../code/src-queue[^"]*">the code', html)
    assert loads_nothing(page) and not [link for link in links if "javascript" in link]
    assert "doc-costs" in Html(project.path.parent / "site/entry/0002-disk.html").values("id")


def test_restructured_text_reads_no_other_file(project):
    page = imported(project, {"adr/0001-ring.rst": RESTRUCTURED, "secret.txt": "zq"}, "0001-ring")
    for said in ("It is bounded.", "A -> B", "Ring", "4711", "<script>window.ran = 1</script>"):
        assert said in page.text
    assert {"td", "th", "blockquote"} <= {tag for tag, _ in page.tags}
    assert "https://example.com/docs" in page.values("href")
    assert loads_nothing(page) and "zq" not in page.text


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.adoc", "= Ring\n\n<b>last</b>"), ("a.md", f"{'*a ' * 2000}<b>last</b>{' a*' * 2000}")],
)
def test_what_has_no_reader_or_defeats_it_is_shown_as_written(path, text):
    assert "&lt;b&gt;last" in Document(path, text, str).html


def test_a_file_of_many_decisions_gives_each_its_section(project):
    sections = (
        f"## ADR-{n}: Use {n} slots\n\nDecision: Yes.\n\n### Cost\n\nc{n}0\n" for n in "123"
    )
    log = "# Decisions\n\nPreface.\n\n" + "\n".join(sections)
    page = imported(project, {"DECISIONS.md": log}, "decisions-adr-2-use-2-slots")
    assert re.findall(r"c\d0|Preface", page.text) == ["c20"]
    (whole,) = (project.path.parent / "site/document").iterdir()
    assert f"../document/{whole.name}" in page.values("href")
    assert re.findall(r"c\d0|Preface", Html(whole).text) == ["Preface", "c10", "c20", "c30"]


def test_a_record_of_an_earlier_import_shows_its_deleted_document(project):
    project.commit({"adr/0001-ring.md": RING})
    project.add(decision("0001-ring", "document:decisive:adr/0001-ring.md"))
    project.commit()
    project.commit({"adr/0001-ring.md": None})
    text = Html(build(project) / "entry/0001-ring.html").text
    assert "which is gone" in text and text.index("4711") < text.index("The extract that")
    text = Html(build(project.clone("shallow", "--depth=1")) / "entry/0001-ring.html").text
    assert "This is only an extract" in text and "4711" not in text


def test_text_is_masked_before_it_is_cut(project):
    token, key = "ghp_" + "a1B" * 12, "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    pem = f"-----BEGIN PRIVATE KEY-----\n{key}\n{key}\n-----END PRIVATE KEY-----\n"
    wide = f"def f():\n    return '{'x ' * 105}{token}'\n"
    project.commit({"key.txt": pem, "a.py": wide, "adr/0001-ring.md": f"{RING}\n{token}\n"})
    project.run("import", "adr")
    project.add(decision("d", "key.txt:3", "a.py:f"))
    project.commit()
    project.commit({"a.py": wide.replace("return", "yield")}, f"Use {token}")
    everything = b"".join(contents(build(project)).values()).decode()
    assert "4711" in everything and "yield" in everything
    assert token[:10] not in everything and key[:20] not in everything


def test_a_file_behind_a_filter_is_never_quoted(project):
    project.commit({"a.py": "def f():\n    return 'hidden'\n", "adr/0001-ring.md": RING})
    project.run("import", "adr")
    project.add(decision("d", "a.py:f"), decision("d-2", "a.py:f about return"))
    project.add(decision("d-3", rules=["no text yield"]))
    project.commit({".gitattributes": "a.py filter=crypt\nadr/* filter=crypt\n"})
    for text in ("def f():\n    return 'hidden'\n", "def f():\n    yield 'hidden'\n"):
        project.commit({"a.py": text})
        everything = b"".join(contents(build(project)).values()).decode()
        assert "hidden&#" not in everything and "window.ran" not in everything
        assert "hidden" not in project.run("digest").stdout


def test_a_successor_that_only_a_later_import_names_is_linked(project):
    imported(project, {"adr/0001-ring.md": RING, "adr/0002-disk.md": DISK}, "0001-ring")
    superseded = RING.replace("## Context", "Status: superseded by ADR 2\n\n## Context")
    page = imported(project, {"adr/0001-ring.md": superseded}, "0001-ring")
    assert "It was superseded by Spill to disk" in page.text


def test_front_matter_is_what_import_takes_for_it():
    html = Document("a.md", "---\n# All are optional.\nstatus: accepted\n---\n# Ring\n", str).html
    assert re.findall(r"<h\d", html) == ["<h2"] and "status: accepted</code>" in html


def test_restructured_text_with_a_very_long_line_is_shown():
    assert "<p>Last.</p>" in Document("a.rst", "word " * 3000 + "\n\nLast.\n", str).html


def test_a_section_is_not_taken_for_one_whose_heading_starts_alike(project):
    sections = "## Cache keys\n\nc10\n\n### Cache\n\nc20\n\n## Cache\n\nc30\n"
    page = imported(project, {"DECISIONS.md": f"# Decisions\n\n{sections}"}, "decisions-cache")
    assert set(re.findall(r"c\d0", page.text)) == {"c30"}
