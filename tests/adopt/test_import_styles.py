"""Records in other formats and languages, with metadata beside them, or many to a file."""

import pytest

from tests.support.decision_records import ADR, add, entries, record, states
from tests.support.repos import BACKOFF, PUSH

RST = """\
2. Bound the queue
##################

:Date: 2021-05-06

Status
******

**Accepted**, supersedes :doc:`0001-a`

Decision
********

:meth:`RetryQueue.push` drops the oldest, and ``backoff()`` waits.

.. include:: ../../README.md

Rejected Alternatives
*********************

* A list in Redis
* No bound
"""
ASCIIDOC = """\
= ADR-002 - Bound the queue
:date: 2021-05-06

== Decision

`RetryQueue.push()` drops the *oldest*, and `+backoff()+` waits.

include::../../README.md[]

[source,python]
----
== Status
Rejected
----

== Status

Accepted, supersedes xref:0001-a.md[the first]

== Alternatives

* A list in Redis
* No bound
"""


@pytest.mark.parametrize(("name", "text"), [("0002-b.rst", RST), ("0002-b.adoc", ASCIIDOC)])
def test_other_formats(project, name, text):
    add(project, {"0001-a.md": record(), name: text.replace("\n", "\r\n")})
    (warning,) = project.api.import_records(ADR)["warnings"]
    assert "includes ../../README.md, which is not read" in warning
    entry = entries(project)["0002-b"]
    assert (entry["question"], entry["time"][:10]) == ("Bound the queue", "2021-05-06")
    assert entry["chosen"] == "`RetryQueue.push()` drops the oldest, and `backoff()` waits."
    assert (entry["supersedes"], entry["rejected"]) == (["0001-a"], ["A list in Redis", "No bound"])
    assert [each["ref"] for each in entry["influences"][1:]] == [PUSH, BACKOFF]


def test_other_languages(project):
    cases = [
        ("Statut", "2024-02-03 rejeté", "Décision", "rejected"),
        ("STATUT :", "Acceptee", "De\u0301cision", "accepted"),
        ("Statut", "Remplacée par l'ADR 0100", "Décision", "superseded"),
        ("Statut", "Partiellement remplacé par ADR 100", "Décision", "amended"),
        ("Status", "Ersetzt durch ADR-100", "Entscheidung", "superseded"),
        ("Status", "Nicht akzeptiert", "Entscheidung", "rejected"),
        ("Estado", "Propuesta", "Decisión", "proposed"),
        ("Situação", "Substituída pela ADR 100", "Decisão", "superseded"),
        ("Stato", "Deprecata", "Decisione", "deprecated"),
        ("Статус", "Отклонено", "Решение", "rejected"),
        ("一、状态", "已接受（2026-08-28）", "二、决策", "accepted"),
        ("状态 (Status)", "已被ADR-100取代", "决策 (Decision)", "superseded"),
        ("状态", "部分被 ADR-100 取代", "决策", "amended"),
        ("状态", "提议/通过/已弃用\n\n2017-11-22 提议\n\n2017-11-24 完成", "决策", "accepted"),
        ("ステータス", "承認待ち", "決定", "proposed"),
        ("ステータス", "ADR-100 により置換", "決定", "superseded"),
        ("상태", "폐기됨", "결정", "deprecated"),
    ]
    files = {
        f"{n:04}-a.md": f"# T\n\n## {heading}\n\n{said}\n\n## {decision}\n\nRedis.\n"
        for n, (heading, said, decision, _) in enumerate(cases, 1)
    }
    add(project, files | {"0100-b.md": "# T\n\n- **状态**：草案\n- 日期：2020年1月2日\n\nRedis.\n"})
    result = project.api.import_records(ADR)
    assert [i["status"] for i in result["imported"]] == [*(c[-1] for c in cases), "proposed"]
    assert (result["warnings"], result["imported"][-1]["date"]) == ([], "2020-01-02")
    assert {entry["chosen"] for entry in entries(project).values()} == {"Redis."}


def test_a_status_in_or_around_the_title(project):
    cases = {
        "# Poll (superseded by ADR 100)\n\n## Status\n\nAccepted": "superseded",
        "# [DEPRECATED] Poll": "deprecated",
        "# ~~Poll~~": "deprecated",
        "# Poll\n\n> **Note:** This ADR has been withdrawn.": "rejected",
        "---\ntitle: Poll\n---\n# Withdrawal note\n\nOut of scope.\n\n# Poll": "rejected",
        "---\nstatus: superseded-in-part by 100\n---\n# Poll": "amended",
        "# Poll\n\n**Status**\n\nRejected": "rejected",
        "# Poll\n\n- **Status** deprecated": "deprecated",
    }
    files = {f"{n:04}-a.md": f"{head}\n\n## Decision\n\nYes.\n" for n, head in enumerate(cases, 1)}
    add(project, files | {"0100-b.md": record(title="Poll - draft mode")})
    found = [(i["title"], i["status"]) for i in project.api.import_records(ADR)["imported"]]
    assert found == [*(("Poll", s) for s in cases.values()), ("Poll - draft mode", "accepted")]


def test_a_status_in_the_name_of_a_folder(project):
    folders = {"0b_rejected": "rejected", "defunct": "deprecated"}
    folders |= {"drafts": "proposed", "net": None, "rfc": None}
    add(project, {f"{name}/{name}.md": "# T\n\n## Decision\n\nYes.\n" for name in folders})
    assert [i["status"] for i in project.json("import", ADR)["imported"]] == [*folders.values()]


def test_what_is_not_understood_is_said(project):
    files = {
        "0001-a.md": record("Proposed | Accepted | Rejected"),
        "0002-b.md": "# T\n\n## Tila\n\nHylätty\n\n## Päätös\n\nRedis.\n",
        "0003-c.md": record("Gone fishing"),
        "0004-d.md": "# T\n\n## Context\n\nIt is slow.\n",
    }
    add(project, files)
    said = project.run("import", ADR).stderr
    assert [said.count(name) for name in files] == [1, 1, 1, 1]
    assert set(states(project).values()) == {"live"}


@pytest.mark.parametrize(
    ("status", "warns"),
    [
        ("Accepted.\n\nOverridden by [the quota](0002-b.md)", True),
        ("Accepted, but overturned by ADR 2", True),
        ("Accepted. No longer valid.", True),
        ("Accepted\n\nDeprecated in 2021", True),
        ("> Parked", True),
        ("Accepted on 2020-01-02", False),
        ("Accepted\n\nAmended by [2](0002-b.md)\n\nDeciders: the team", False),
    ],
)
def test_all_that_a_status_says_is_understood_or_warned_of(project, status, warns):
    add(project, {"0001-a.md": record(status), "0002-b.md": record()})
    for _ in range(2):
        warnings = project.api.import_records(ADR)["warnings"]
        assert ["0001-a.md: its status says" in each for each in warnings] == [True] * warns


def test_a_template_is_no_decision_whatever_its_name(project):
    templates = {
        "ACME-ADR-0000-template.md": record(),
        "0000-new.md": record(title="NUMBER. TITLE"),
        "0009-copy-me.md": record("proposed | accepted | rejected", text="{What we do}"),
        "blank.md": record(title="ADR-XXX: Say what it is"),
    }
    records = {"0001-email-templates.md": record(), "0002-template-engine.md": record()}
    add(project, templates | records)
    result = project.json("import", ADR)
    assert [item["path"] for item in result["imported"]] == [f"{ADR}/{name}" for name in records]
    assert all("template" in item["reason"] for item in result["skipped"])


@pytest.mark.parametrize(
    "link", ["[Proposal: A rota](a.html)", "Proposal: [A rota](a.html) we had"]
)
def test_the_title_of_a_link_is_not_the_decision(project, link):
    add(project, {"0001-a.md": f"# Move\n\n## Context\n\nIt closes.\n\n## Links\n\n- {link}\n"})
    assert "agent install" in project.text("import", ADR)
    assert entries(project)["0001-a"]["chosen"] == "It closes."


def test_an_older_encoding_is_refused_and_never_garbled(project):
    texts = {"cp1252": "Décidé", "utf-16": "½½½½½", "gbk": "限制队列长度", "cp1251": "Очередь"}
    add(project, {f"{name}.md": record(text=text).encode(name) for name, text in texts.items()})
    skipped = project.json("import", ADR)["skipped"]
    assert [item["reason"].endswith("save it as UTF-8") for item in skipped] == [True] * 3
    assert {entry["chosen"] for entry in entries(project).values()} == {"½½½½½"}


def test_an_alternative_in_prose_is_one_option(project):
    text = "Keep one.\n\n## Alternative\n\nWe could sweep. That has faults:\n\n- slow\n- lossy"
    add(project, {"0001-a.md": record(text=text)})
    project.run("import", ADR)
    assert entries(project)["0001-a"]["rejected"] == [
        "We could sweep. That has faults: slow; lossy"
    ]


def test_alternatives_in_a_table(project):
    table = "## Alternatives\n\n| Option | Why not |\n|-|-|\n| Redis | a server |\n"
    add(project, {"0001-a.md": f"{record()}\n{table}"})
    project.run("import", ADR)
    assert entries(project)["0001-a"]["rejected"] == ["Redis: a server"]


REJECTED = ["Option 1: Redis: a server", "Option 2: Files: slow; lossy"]


@pytest.mark.parametrize(
    ("name", "heading", "bold"),
    [
        ("a.md", "## {}\n", "**"),
        ("a.rst", "{}\n" + "-" * 50 + "\n", "**"),
        ("a.adoc", "== {}\n", "*"),
    ],
)
def test_a_line_in_bold_heads_an_option(project, name, heading, bold):
    text = [
        heading.format("Decision"),
        "Keep a list.\n",
        heading.format("Alternatives Considered / Rejected"),
        f"{bold}Option 1: Redis{bold}\n\n* Rejected: a server\n",
        f"{bold}Option 2: Files{bold}\n\nRejected because:\n\n* slow\n* lossy\n",
    ]
    add(project, {f"0001-{name}": "\n".join(text)})
    project.run("import", ADR)
    assert entries(project)["0001-a"]["rejected"] == REJECTED


@pytest.mark.parametrize(
    ("text", "chosen", "rejected"),
    [
        (
            "## Decision\n\nA list.\n\n## Alternatives (and their trade-offs)\n\n"
            "Redis: a server.\n\nPlain files: slow.",
            "A list.",
            ["Redis: a server.", "Plain files: slow."],
        ),
        (
            "## Alternatives\n\n### Frontend hooks\n\nA.\n\n### Backend hooks\n\nB.\n\n"
            "## Decision\n\nWe add hooks to the backend.",
            "We add hooks to the backend.",
            ["Frontend hooks"],
        ),
        (
            "## Decision\n\nWe take option 2.\n\n## Options\n\n"
            "### Option 1\n\nRedis.\n\n### Option 2\n\nA list.",
            "We take option 2.",
            ["Option 1: Redis."],
        ),
        (
            "## 选项\n\n### 选项 A：Redis\n\n### 选项 B：列表\n\n## 决策（2024）\n\n选择 B。",
            "选择 B。",
            ["选项 A：Redis"],
        ),
        (
            "## Options envisagées\n\n- Redis\n- Une liste\n\n## Résultat de la décision\n\n"
            "Option choisie : « Une liste », parce que c'est simple.",
            "Une liste",
            ["Redis"],
        ),
        (
            "## Considered Options\n\n- Redis\n- A list\n\n## Decision Outcome\n\n"
            'Chosen option: "[option 1]", because [justification].',
            "T",
            [],
        ),
        ("## Decision\n\nOur rule:\n\n> No server.", "Our rule:\nNo server.", []),
        ("## Decisions\n\nAs before.\n\n### Bound\n\nTen.", "As before.\nBound\nTen.", []),
    ],
)
def test_what_was_chosen_and_what_was_not(project, text, chosen, rejected):
    add(project, {"0001-a.md": f"# 0001 · T\n\n{text}\n"})
    assert project.json("import", ADR)["warnings"] == []
    entry = entries(project)["0001-a"]
    found = (entry["question"], entry["chosen"], entry.get("rejected", []))
    assert found == ("T", chosen, rejected)


def test_the_header_and_the_references_of_asciidoc(project):
    text = """\
= Bound the queue
A Writer <writer@example.com>
v0.1, 2021-05-06
:queue: pass:[<abbr title="first in, first out">FIFO</abbr>]

== Considered Options

[[redis]]
=== Redis

[#list]
=== A {queue} list

== Decision Outcome

Chosen option: <<list>>, because it is simple.
"""
    plain = "= Plain\nA Writer\n\nNOTE: A draft.\n\nKeep one.\n"
    add(project, {"0001-a.adoc": text, "0002-b.adoc": plain})
    project.run("import", ADR)
    entry, other = (entries(project)[name] for name in ("0001-a", "0002-b"))
    assert (entry["chosen"], entry["rejected"]) == ("A FIFO list", ["Redis"])
    assert (entry["time"][:10], other["chosen"]) == ("2021-05-06", "Keep one.")


@pytest.mark.parametrize(
    "table",
    [
        '[cols="1,3"]\n|===\n|Status |Rejected\n|Date\n|2021-05-06\n|===',
        "|===\n|Status |Date |Author\n\n|Rejected |2021-05-06 |Ann\n|===",
        "|===\n|Status\n|Date\n\n|Rejected\n|2021-05-06\n|===",
    ],
)
def test_the_tables_and_underlined_headings_of_asciidoc(project, table):
    decision = "Decision\n--------\n\n====\nAn aside.\n====\n\nKeep one.\n"
    add(project, {"0001-a.adoc": f"A list\n======\n\n{table}\n\n{decision}"})
    assert "A list\n         rejected, so it is archived" in project.text("import", ADR)
    entry = entries(project)["0001-a"]
    assert (entry["chosen"], entry["time"][:10]) == ("Keep one.", "2021-05-06")


def test_metadata_beside_a_record(project):
    text = "# KEP-{}: Plugin\n\n## Summary\n\nShip it.\n\n## Proposal\n\n### Story\n\nAs a user.\n"
    project.commit(
        {
            "keps/sig/10-old/README.md": text.format(10).replace(": Plugin", ""),
            "keps/sig/10-old/kep.yaml": "title: Plugin\nstatus: replaced\n"
            "creation-date: 2020-01-02\n",
            "keps/sig/10-old/notes.md": "# Notes\n\nSome.\n",
            "keps/sig/new/README.md": text.format(20),
            "keps/sig/new/kep.yaml": "status: implementable\nreplaces: [/keps/sig/10-old]\n",
            "keps/sig/30-own.md": text.format(30),
            "keps/sig/30-own.yml": "status: withdrawn\n bad: [\n",
            "keps/NNNN-title/README.md": text.format("NNNN"),
        }
    )
    skipped = [item["reason"] for item in project.json("import", "keps")["skipped"]]
    assert states(project) == {"10-old": "superseded", "new": "live", "30-own": "archived"}
    assert [reason.split()[-1] for reason in skipped[:3]] == [
        "template",
        *["keps/sig/10-old/README.md"] * 2,
    ]
    old = entries(project)["10-old"]
    assert (old["question"], old["chosen"], old["time"][:10]) == (
        "Plugin",
        "Ship it.",
        "2020-01-02",
    )


def test_a_proposal_of_stories_and_empty_headings_is_not_what_was_chosen(project):
    text = "# T\n\n## Proposal\n\n### User Stories\n\nAs a user.\n\n### Caveats\n\n"
    add(project, {"0001-a.md": text + "## Design Details\n\nShip it.\n"})
    project.run("import", ADR)
    assert entries(project)["0001-a"]["chosen"] == "Ship it."


def test_templates_guides_and_logs_are_no_decisions(project):
    text = "# About\n\nWrite one.\n"
    others = {
        "modèle.md": (record(), "template"),
        "how-to-write-an-adr.rst": (text, "guide"),
        "style-guide.md": (text, "guide"),
        "2024-01-02-meeting-notes.md": (text, "log"),
        "CHANGELOG.md": (text, "project's file"),
        "all.md": ("# All\n\n- [One](0001-a.md)\n- [Two](0002-a.md)\n", "index"),
        "README.md": ("# Decision records\n\n- Number each file.\n- Keep it short.\n", "index"),
        "001-proposal-template.md": (record(), "template"),
        "metadata.yaml": ("status:\n  class: docs\n", "not Markdown"),
        "00-index.md": (text, "index"),
        "0000-adr-template-de.md": (record(), "template"),
        "0001-a.ja.md": (record(), "translation"),
        "thoughts.md": (text, "no number"),
    }
    records = {f"{n:04}-a.md": record(title="Write an audit log") for n in range(1, 6)}
    add(project, records | {name: content for name, (content, _) in others.items()})
    result = project.json("import", ADR)
    assert len(result["imported"]) == len(records)
    reasons = {item["path"].removeprefix(f"{ADR}/"): item["reason"] for item in result["skipped"]}
    assert [word in reasons[name] for name, (_, word) in others.items()] == [True] * len(others)
    named = project.json("import", f"{ADR}/thoughts.md", f"{ADR}/0001-a.md", f"{ADR}/modèle.md")
    assert [item["id"] for item in named["imported"]] == ["thoughts"]


MANY = {
    "numbered": "# Decisions\n\n## 1. SQLite\n\nOne file.\n\n## 2. Poll (rejected)\n\nOften.\n",
    "plain": "# Log\n\n## How to add one\n\nSo.\n\n"
    "## SQLite\n\nOne file.\n\n## ~~Poll~~\n\nOften.\n",
    "fields": "## D1 — SQLite\n**Decision:** One file.\n**Why:** Small.\n\n"
    "## D2 — Poll\n- **Status:** Rejected\n- **Decision:** Often.\n\n## D-NNN: Title\n\nFill in.\n",
    "records": "# ADR-1: SQLite\n\n## Decision\n\nOne file.\n\n"
    "# ADR-2: Poll\n\n## Status\n\nRejected\n\n## Decision\n\nOften.\n",
    "groups": "# Decisions\n\n## Active\n\n### SQLite\n\nOne file.\n\n"
    "## Rejected\n\n### Poll\n\nOften.\n",
    "dated": "# Decisions\n\n## 2024-01-02: SQLite\n\nOne file.\n\n"
    "## 2024-01-03 - Poll\n\nStatus: rejected\n\nOften.\n",
    "table": "| ID | Topic | Decision | Status |\n|-|-|-|-|\n"
    "| D1 | SQLite | One file. | accepted |\n| D2 | Poll | Often. | rejected |\n",
}


class TestManyInOneFile:
    def found(self, repo):
        return sorted((e["question"], e["chosen"], e["state"]) for e in entries(repo).values())

    @pytest.mark.parametrize("style", MANY)
    def test_styles(self, project, style):
        project.commit({"DECISIONS.md": MANY[style]})
        assert project.json("import", "DECISIONS.md")["warnings"] == []
        expected = [("Poll", "Often.", "archived"), ("SQLite", "One file.", "live")]
        assert self.found(project) == expected
        assert project.json("import", ".")["imported"] == []

    def test_a_list_under_days(self, project):
        text = (
            "# Decisions\n\n## 2024-01-02\n\n- We keep one file. It is small.\n- We poll often.\n"
        )
        project.commit({"DECISIONS.md": text})
        found = [
            (i["title"], i["date"]) for i in project.json("import", "DECISIONS.md")["imported"]
        ]
        assert found == [("We keep one file", "2024-01-02"), ("We poll often", "2024-01-02")]

    def test_a_long_table_among_sections_about_it(self, project):
        rows = "".join(f"| {n} | Keep {n} | Small |\n" for n in range(12))
        text = (
            f"## Threshold\n\nBig ones.\n\n| # | Decision | Why |\n|-|-|-|\n{rows}\n## Next\n\nNo."
        )
        project.commit({"decisions-archive.md": text})
        result = project.json("import", "decisions-archive.md")
        assert [item["title"] for item in result["imported"]] == [f"Keep {n}" for n in range(12)]
        assert [item["section"] for item in result["skipped"]] == ["next"]

    def test_a_section_is_kept_whole(self, project):
        points = "\n\n".join(f"Point {n}." for n in range(5))
        project.commit({"DECISIONS.md": f"# Decisions\n\n## A\n\n{points}\n\n## B\n\nOne.\n"})
        project.run("import", "DECISIONS.md")
        assert entries(project)["decisions-a"]["chosen"] == points.replace("\n\n", "\n")

    def test_a_chapter_of_another_page(self, project):
        text = "Shop\n====\n\nUse\n---\n\nSo.\n\nDesign decisions\n----------------\n\n"
        project.commit({"README.rst": text + "SQLite\n~~~~~~\n\nOne file.\n"})
        assert project.json("import", ".")["imported"] == []
        project.run("import", "README.rst")
        assert self.found(project) == [("SQLite", "One file.", "live")]

    def test_one_record_with_several_points_stays_whole(self, project):
        text = "# Storage decisions\n\n## Context\n\nSmall.\n\n"
        text += "## Decision\n\n### 1. A\n\nA.\n\n### 2. B\n\nB."
        add(project, {"storage.md": text})
        assert [item["id"] for item in project.json("import", ADR)["imported"]] == ["storage"]

    def test_later_runs(self, project):
        text = "# Decisions\n\n## D1: SQLite\n\nOne file.\n\n## D2: Poll\n\nOften.\n"
        project.commit({"DECISIONS.md": text})
        project.run("import", "DECISIONS.md")
        project.edit("60", "90")
        project.commit()
        text = text.replace("SQLite", "A file (superseded by D2)").replace("One file", "One")
        project.commit({"DECISIONS.md": text + "\n## D3: Wait\n\nIn `backoff()`. Supersedes D2.\n"})
        project.edit(
            "In `backoff()`. Supersedes D2.", "Supersedes D2.\n\n`backoff()`", "DECISIONS.md"
        )
        project.run("import", "DECISIONS.md")
        assert {name: e["supersededBy"] for name, e in entries(project).items()} == {
            "decisions-d1-sqlite": ["decisions-d2-poll"],
            "decisions-d2-poll": ["decisions-d3-wait"],
            "decisions-d3-wait": [],
        }
        assert {status for status, _ in project.verdicts()} == {"passing"}


def test_a_page_about_other_things_gives_only_its_chapter_of_records(project):
    topics = "".join(
        f"## {topic}\n\n### Its parts\n\nOne.\n\n### Its limits\n\nTwo.\n\n"
        for topic in ("Storage", "Network", "Deployment")
    )
    records = "### ADR-1: Bound it\n\nDecision: 100.\n\n### ADR-2: Drain it\n\nDecision: once.\n"
    add(project, {"system.md": f"# The system\n\n{topics}## What we settled\n\n{records}"})
    result = project.json("import", ADR)
    assert [each["title"] for each in result["imported"]] == ["Bound it", "Drain it"]
    assert sorted(each["section"] for each in result["skipped"]) == [
        "deployment",
        "network",
        "storage",
    ]
