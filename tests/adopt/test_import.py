"""Reading decision records: styles, statuses, dates, odd files, and later runs."""

import json
import os
import shutil

import pytest

from tests.support.decision_records import ADR, add, entries, record, states


@pytest.fixture
def styled(project, datadir):
    def run(style):
        shutil.copytree(datadir / style, project.path / ADR)
        project.commit()
        project.run("import", ADR)
        assert project.git("status", "--porcelain", "docs").stdout == ""
        project.run("validate")
        return entries(project)

    return run


def test_adr_tools(styled):
    old, new = styled("adr-tools").values()
    assert (old["state"], old["supersededBy"]) == ("superseded", ["0002-bound-the-retry-queue"])
    assert (new["question"], new["time"][:10]) == ("Bound the retry queue", "2021-05-06")
    assert new["chosen"] == "`RetryQueue.push()` drops the oldest item."
    assert new["rationale"] == "The list grew until the process died."
    assert [(i["type"], i["ref"]) for i in new["influences"]] == [
        ("document", f"{ADR}/0002-bound-the-retry-queue.md"),
        ("codebase", "src/queue.py:RetryQueue.push"),
    ]


def test_madr_2(styled):
    (entry,) = styled("madr2").values()
    assert (entry["chosen"], entry["time"][:10]) == ("Exponential backoff", "2021-06-07")
    assert entry["rationale"] == "it spares a server that is down."
    assert entry["rejected"] == ["A fixed delay: clients retry in step", "No delay"]


def test_madr_4(styled):
    (entry,) = styled("madr4").values()
    assert (entry["question"], entry["live"]) == ("Proposed: Store the queue", True)
    assert (entry["rejected"], entry["time"][:10]) == (["Option 2: Redis"], "2024-01-02")


def test_log4brains(styled):
    found = styled("log4brains")
    assert {name: (e["state"], e["time"][:10]) for name, e in found.items()} == {
        "20251006-send-by-mail": ("archived", "2025-10-06"),
        "20251006-send-by-post": ("live", "2025-10-06"),
    }


def test_free_form(styled):
    (entry,) = styled("free-form").values()
    assert (entry["question"], entry["time"][:10]) == ("Why there is one process", "2022-03-03")
    assert entry["chosen"].startswith("Everything runs in one process")
    assert entry["rejected"] == ["A pool of workers", "One process for each host"]


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("# T\n\n## Status\n\nRejected", "rejected"),
        ("# T\n\n### Status:\n\n**❌ REJECTED** in review", "rejected"),
        ("# T\n\n* Status: rejected", "rejected"),
        ("# T\n\n**Status**: Deprecated", "deprecated"),
        ("# T\n\n**Date:** 2020-01-01\n**Status:** Rejected\n**Author:** A", "rejected"),
        ("# T\n\n> **Status**: Proposed", "proposed"),
        ("# T\n\n| Status | Rejected |\n|-|-|\n| Date | 2020-01-01 |", "rejected"),
        ("# T\n\n| Status | Date |\n|-|-|\n| Rejected | 2020-01-01 |", "rejected"),
        ("---\nstatus: rejected\n---\n# T", "rejected"),
        ("---\nrefs: [#38]\nstatus: 'rejected'\n---\n# T", "rejected"),
        ('+++\nstatus = "draft"\n+++\n# T', "proposed"),
        ("# T\n\n## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected", "accepted"),
        ("# T\n\n## Status\n\n* 2020-01-01 Proposed\n* 2021-01-01 Deprecated", "deprecated"),
        ("# T\n\n## Status\n\nProposed → Accepted", "accepted"),
        ("# T\n\n## Context\n\nThe API returns\n\nStatus: rejected", None),
        ("# T", None),
        ("# T\n\n## Status\n\nAccepted, after the first draft was rejected", "accepted"),
        ("# T\n\n## Status\n\nAccepted\n\nIt may be superseded by ADR 2 one day.", "accepted"),
        ("# T\n\n## Status\n\n~~Accepted~~ Deprecated", "deprecated"),
        ("# T\n\n## Status\n\n> Say here whether it is accepted.\n\nRejected", "rejected"),
        ("# T\n\n```\nStatus: rejected\n## Status\nRejected\n```", None),
        ("# T\n\n## Options\n\n### Redis\n\nStatus: rejected", None),
        ("# T\n\n## Status\n\nPartly superseded by [2](0002-b.md)", "amended"),
        ("# T\n\n## Status\n\nSuperseded in part by ADR-2", "amended"),
        ("# T\n\n## Status\n\nAmended by [2](0002-b.md)", "amended"),
        ("# T\n\n## Status\n\nAccepted\n\nAmended by [2](0002-b.md)", "accepted"),
    ],
)
def test_status(project, head, status):
    add(project, {"0001-a.md": f"{head}\n\n## Decision\n\nYes.\n", "0002-b.md": record()})
    assert project.api.import_records(ADR)["imported"][0]["status"] == status
    retired = status in ("rejected", "deprecated")
    assert states(project)["0001-a"] == ("archived" if retired else "live")


@pytest.mark.parametrize(
    ("decision", "chosen", "rejected"),
    [
        ("We use Kafka, because it does not lose data.", None, ["SQS"]),
        ("We will not use Kafka.", None, []),
        ("Kafka is too heavy, so we use a managed queue.", None, []),
        ('Chosen options: "Kafka" and "SQS", because both are needed.', '"Kafka" and "SQS"', []),
        ("Both.\n\n## Alternatives\n\n**Pros**\n\n- fast\n\n**Cons**\n\n- slow", "Both.", []),
    ],
)
def test_an_option_is_called_rejected_only_where_that_is_clear(project, decision, chosen, rejected):
    options = "# T\n\n## Considered Options\n\n1. Kafka\n2. SQS\n\n## Decision\n\n"
    add(project, {"0001-a.md": options + decision})
    project.run("import", ADR)
    entry = entries(project)["0001-a"]
    assert (entry["chosen"], entry.get("rejected", [])) == (chosen or decision, rejected)


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        (record("Superseded by ADR-0002"), record(), "superseded"),
        (record("Superceded by [the next](./0002-b.md#top)"), record(), "superseded"),
        (record("Superseded on 2020-01-03 by ADR 2"), record(), "superseded"),
        (record("Superseded by 0002-b.md"), record(), "superseded"),
        (record("Superseded. See ADR 2."), record(), "superseded"),
        (record("Accepted\n\nSuperseded by [2. B](0002-b.md)"), record(), "superseded"),
        ("---\nsuperseded-by: 2\n---\n# A\n\nYes.", record(), "superseded"),
        (record(), record("Accepted; supersedes ADR-0001"), "superseded"),
        (record(), "---\nsupersedes: [0001-a]\n---\n# B\n\nYes.", "superseded"),
        (record(), record(text="This ADR supersedes [that](0001-a.md)."), "superseded"),
        (record(), record(text="This ADR in part supersedes [that](0001-a.md)."), "live"),
        (record(), record("Accepted\n\nSupersedes parts of ADR 1"), "live"),
        (record(), record("Proposed\n\nSupersedes ADR 1"), "live"),
        (record("Partly superseded"), record("Accepted\n\nSupersedes ADR 1"), "live"),
        (record("Superseded"), record(), "archived"),
        (record("Superseded by ADR 1"), record(), "archived"),
    ],
)
def test_supersession(project, old, new, state):
    add(project, {"0001-a.md": old, "0002-b.md": new})
    project.api.import_records(ADR)
    assert states(project) == {"0001-a": state, "0002-b": "live"}


def test_a_number_that_two_files_share_names_neither(project):
    add(project, {"001-x.md": record("Superseded by ADR 7"), "007-a.md": record()})
    add(project, {"0007-b.md": record()})
    assert "names no one record" in project.run("import", ADR).stderr
    assert states(project) == {"001-x": "archived", "007-a": "live", "0007-b": "live"}


@pytest.mark.parametrize(
    ("said", "day", "warning"),
    [
        ("25/12/2021", "2021-12-25", None),
        ("Dec 7th, 2021", "2021-12-07", None),
        ("2021/12/07", "2021-12-07", None),
        ("7/12/2022", "2023-04-05", "the date 7/12/2022 is ambiguous"),
        ("2021-02-30", "2023-04-05", "not understood"),
    ],
)
def test_date(project, said, day, warning):
    text = f"# T\n\nDate: {said}\n\nWe do.\n"
    add(project, {"0001-a.md": text}, env={"GIT_AUTHOR_DATE": "2023-04-05T12:00:00Z"})
    result = project.api.import_records(ADR)
    assert entries(project)["0001-a"]["time"][:10] == day
    assert [warning in text for text in result["warnings"]] == [True] * bool(warning)


def test_no_option_is_called_rejected_unless_the_chosen_one_is_known(project):
    add(project, {"0001-a.md": record() + "\n## Options\n\n- Redis\n- SQLite\n"})
    project.api.import_records(ADR)
    assert "rejected" not in entries(project)["0001-a"]


def test_every_file_is_accounted_for_once(project, tmp_path):
    text = record("Rejected", "Café")
    good = {
        "0001-crlf.md": text.replace("\n", "\r\n"),
        "0002-utf16.md": text.encode("utf-16"),
        "0003-bom.markdown": text.encode("utf-8-sig"),
        "0005-use-a-template.md": text,
        "0006 with spaces & signs.md": text,
        "0007-folder/README.md": text,
        "api/0001-crlf.md": text,
        "con.md": text,
        "0008-pasted.md": "\x1b[32m" + text.replace("# C", "#\u00a0C") + "\x1b[0m",
    }
    verdict = "**Verdict**: pass\n\n## Summary\n\nIt is sound.\n"
    bad = {
        "README.md": ("# Index\n\n- [a](0001-crlf.md)\n", "an index"),
        "adr-template.md": (text, "a template"),
        "0000-new.md": (record(title="{short title}"), "placeholder"),
        "graph.png": (b"\x89PNG", "not Markdown"),
        "0004-latin.md": (text.encode("latin-1"), "line 1 is in an unknown encoding"),
        "empty.md": ("", "empty"),
        "binary.md": (b"ab\0\0\1", "binary"),
        "huge.md": (text + "x" * 2**20, "too large"),
        "merge.md": ("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", "merge conflict"),
        "local.md": (text, "ignores"),
        "DESIGN-REVIEW-cache.md": (f"# Design Review: Cache\n\n{verdict}", "a review"),
        "REVIEW-PR-7.md": (f"# Review of PR 7\n\nStatus: approved\n{verdict}", "a review"),
    }
    project.write({".gitignore": "local.md\n"})
    add(project, good | {name: content for name, (content, _) in bad.items()})
    (tmp_path / "outside.md").write_text(record(title="Outside"))
    os.symlink(tmp_path / "outside.md", project.path / ADR / "link.md")
    reasons = {name: reason for name, (_, reason) in bad.items()} | {"link.md": "symlink"}

    result = project.json("import", ADR)

    assert sorted(i["path"] for i in result["imported"]) == sorted(f"{ADR}/{n}" for n in good)
    assert sorted(i["path"] for i in result["skipped"]) == sorted(f"{ADR}/{n}" for n in reasons)
    for item in result["skipped"]:
        assert reasons[item["path"].removeprefix(f"{ADR}/")] in item["reason"]
    found = [(entry["title"], entry["state"]) for entry in entries(project).values()]
    assert found == [("Café", "archived")] * len(good)
    assert project.json("import", ADR)["imported"] == []


def test_a_decision_about_reviews_is_no_review(project):
    text = "# Code review by two\n\nReviewer: Ann\n\n## Decision\n\nTwo approve.\n"
    add(project, {"0001-code-review.md": text, "ADR-2-code-review.md": text})
    result = project.json("import", ADR)
    assert (len(result["imported"]), result["skipped"]) == (2, [])


def test_an_entry_is_an_extract_and_show_gives_its_document_whole(project):
    token = "ghp_" + "aB3dE6gH9" * 4
    table = f"\n## Costs\n\n| Stack | Monthly |\n|-|-|\n| blue | 4711 |\n\nUse {token}.\n"
    path = f"{ADR}/0001-a.md"
    project.write({path: record() + table})
    project.run("import", ADR)
    for change, current in (({}, True), ({}, True), ({path: None}, False)):
        project.write(change)
        if change:
            project.commit()
        (entry,) = project.json("show", "0001-a")["entries"]
        assert (entry["extractOf"], entry["document"]["current"]) == (path, current)
        text = project.text("show", "0001-a")
        assert f"extract of    {path}" in text and "| blue | 4711 |" in text
        assert token not in text + entry["document"]["text"]
        project.commit({"notes.txt": text})


def test_show_prints_no_local_file_that_an_entry_only_names(project):
    add(project, {"0001-a.md": record()})
    project.run("import", ADR)
    entry = project.path / ".journal/default/0001-a.yaml"
    entry.write_text(entry.read_text().replace(f"{ADR}/0001-a.md", "private.txt"))
    project.write({"private.txt": "For my eyes\n"})
    assert "For my eyes" not in project.text("show", "0001-a")


def test_dry_run_stage_and_workspace(project):
    add(project, {"0001-a.md": record(text="See `src/queue.py` and `src/gone.py`.")})
    planned = project.json("import", ADR, "--dry-run")
    text = project.text("import", ADR, "--dry-run")
    assert "cites src/queue.py" in text and "not cited: src/gone.py" in text
    assert project.records() == {}
    done = project.json("import", "adr", "--stage", "--workspace", "old", cwd="docs")
    assert done["imported"] == planned["imported"]
    assert project.git("status", "--porcelain").stdout == "A  .journal/old/0001-a.yaml\n"


@pytest.mark.parametrize(
    ("folder", "message"),
    [("docs/adrs", "did you mean docs/adr"), ("..", "outside"), ("READM.md", "README.md?")],
)
def test_bad_folder(project, folder, message):
    add(project, {"0001-a.md": record()})
    assert message in project.run("import", folder, exit=2).stderr


def test_before_the_first_commit(repo):
    repo.write({f"{ADR}/0001-a.md": record(text="See `src/queue.py`.")})
    assert len(repo.json("import", ADR)["imported"]) == 1
    assert repo.verdicts() == [("not-checkable", "uncommitted")]


class TestLaterRuns:
    @pytest.fixture
    def imported(self, project):
        add(project, {"0001-a.md": record(), "0002-b.md": record(title="B")})
        project.run("import", ADR)
        project.commit()
        return project

    def added(self, repo):
        """The ids that one more import writes. The one after it must write nothing."""
        before = repo.records()
        repo.run("import", ADR)
        after = repo.records()
        assert before.items() <= after.items()
        assert repo.json("import", ADR)["imported"] == []
        assert repo.records() == after
        return sorted(os.path.basename(path)[:-5] for path in after.keys() - before.keys())

    def test_nothing_new(self, imported):
        assert self.added(imported) == []

    def test_a_new_successor(self, imported):
        add(imported, {"0001-a.md": record("Superseded by ADR 3"), "0003-c.md": record()})
        assert self.added(imported) == ["0003-c"]
        assert entries(imported)["0001-a"]["supersededBy"] == ["0003-c"]

    def test_a_successor_that_was_imported_already(self, imported):
        add(imported, {"0001-a.md": record("Superseded by ADR 2")})
        assert self.added(imported) == ["archive-0001-a-superseded"]
        assert entries(imported)["0001-a"]["supersededBy"] == ["0002-b"]
        assert states(imported) == {"0001-a": "superseded", "0002-b": "live"}
        assert imported.run("validate").stderr == imported.run("restore", "0001-a").stderr == ""
        assert (self.added(imported), states(imported)["0001-a"]) == ([], "live")

    def test_a_successor_that_is_named_only_later(self, imported):
        add(imported, {"0001-a.md": record("Superseded")})
        assert self.added(imported) == ["archive-0001-a-superseded"]
        add(imported, {"0002-b.md": record("Accepted\n\nSupersedes ADR 1", "B")})
        assert self.added(imported) == ["archive-0001-a-superseded-by"]
        assert entries(imported)["0001-a"]["supersededBy"] == ["0002-b"]

    def test_a_restoration_stands(self, imported):
        add(imported, {"0001-a.md": record("Deprecated")})
        assert self.added(imported) == ["archive-0001-a-deprecated"]
        imported.run("restore", "0001-a")
        assert self.added(imported) == []
        assert states(imported)["0001-a"] == "live"

    def test_a_record_in_force_again_is_pointed_out(self, imported):
        add(imported, {"0001-a.md": record("Deprecated")})
        imported.run("import", ADR)
        add(imported, {"0001-a.md": record()})
        assert "git journal restore 0001-a" in imported.run("import", ADR).stderr

    def test_a_proposal_is_accepted_and_then_superseded(self, imported):
        add(imported, {"0003-c.md": record("Proposed", "C")})
        assert self.added(imported) == ["0003-c"]
        add(imported, {"0003-c.md": record("Accepted", "C")})
        assert self.added(imported) == ["0003-c-accepted"]
        assert [e["title"] for e in entries(imported).values() if e["live"]].count("C") == 1
        assert states(imported)["0003-c"] == "superseded"
        add(imported, {"0004-d.md": record("Accepted\n\nSupersedes ADR 3")})
        assert self.added(imported) == ["0004-d"]
        assert states(imported)["0003-c-accepted"] == "superseded"

    def test_a_renamed_file_is_the_same_record(self, imported):
        imported.git("mv", f"{ADR}/0001-a.md", f"{ADR}/0001-better.md")
        imported.commit()
        assert self.added(imported) == []

    def test_a_namesake_in_another_folder_is_another_record(self, imported):
        imported.commit({"web/adr/0001-a.md": record(title="Web")})
        (item,) = imported.json("import", "web/adr")["imported"]
        assert item["id"].startswith("0001-a-")
        assert imported.json("import", "web/adr")["imported"] == self.added(imported) == []

    def test_a_damaged_entry_stops_only_its_own_file(self, imported):
        imported.write({".journal/default/0001-a.yaml": "{", f"{ADR}/0003-c.md": record()})
        result = json.loads(imported.run("import", ADR).stdout)
        assert [item["id"] for item in result["imported"]] == ["0003-c"]
        assert "damaged" in result["skipped"][0]["reason"]

    def test_two_branches_write_the_same_files(self, project):
        add(project, {"0001-a.md": record("Rejected", text="See `backoff()`.")})
        other = project.clone("other")
        other.commit({"notes.txt": "later"})
        project.run("import", ADR)
        other.run("import", ADR, fresh=True)
        assert len(project.records()) == 2
        assert project.records() == other.records()
