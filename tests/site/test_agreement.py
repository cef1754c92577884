"""The site, the digest and `coverage` say what `decay`, `explain` and `why` say."""

import random
import re

import pytest

from agent_journal.site import catalogue
from tests.support.repos import PUSH, commit_on, decision, ruled
from tests.support.sites import Html, build

FILES = ("a.py", "src/b.py", "src/c.py", "src/net/d.py", "web/e.py", "web/notes.txt")
RULES = (
    *("no import redis in src", "no text TODO", "no import redis in src except src/net"),
    *("no text redis in web/*.py", "text license in web"),
)


def code(path, step=1):
    name = re.sub(r"\W", "_", path)
    return f"def f(x):\n    {name} = load(x, '{name}')\n    return send({name}, x + {step})\n"


def random_journal(repo, chance):
    """Entries on symbols, files, folders, globs, dates and each other, and then some history."""
    commit_on(repo, "2020-01-01", {path: code(path) for path in FILES})
    ids = []
    for number in range(9):
        path = chance.choice(FILES[:-1])
        refs = [f"{path}:f", path, "src/net", *(f"journal:decisive:{each}" for each in ids[-2:])]
        record = chance.choice(
            [
                *[decision(f"e{number}", *chance.sample(refs, 2))] * 3,
                decision(f"e{number}", f"{path}:f", supersedes=ids[-1:]),
                decision(
                    f"e{number}", until=[chance.choice(["date 2021-01-01", "date 2999-01-01"])]
                ),
                ruled(f"e{number}", chance.choice(RULES)),
                ruled(f"e{number}", chance.choice(RULES), expiry="2021-01-01"),
                {"id": f"e{number}", "kind": "finding", "claim": "So", "scope": "src/*.py, web"},
            ]
        )
        repo.add(record)
        ids.append(record["id"])
    commit_on(repo, "2020-01-02", {})
    edited, renamed, deleted, violating = chance.sample(FILES[:-1], 4)
    repo.run("invalidate", chance.choice(ids[:4]), "--reason", "Wrong", exit=None)
    changes = {edited: code(edited, 2), renamed: None, "lib/new.py": code(renamed), deleted: None}
    commit_on(repo, "2020-01-03", changes | {violating: f"import redis\n{code(violating)}"})


def listed(page):
    """The ids of the entries that a page links to, in order."""
    links = Html(page).values("href") if page.exists() else []
    return [found[1] for link in links if (found := re.search(r"entry/(.*)\.html$", link))]


@pytest.mark.parametrize("seed", range(10))
def test_alarms_are_those_of_decay_and_a_file_has_the_entries_of_why(repo, seed):
    random_journal(repo, random.Random(seed))
    site, findings = build(repo), repo.api.decay()["findings"]
    failing, drifted = (
        {f["entryId"] for f in findings if f["status"] == each} for each in ("failing", "drifted")
    )
    assert set(listed(site / "failing.html")) == failing
    assert set(listed(site / "drifted.html")) == drifted - failing
    alarms = failing | drifted
    assert re.search(rf"\b{len(alarms)} of \d+ entries need", Html(site / "index.html").text)
    for entry in repo.api.digest()["entries"]:
        own = [f for f in findings if f["entryId"] == entry["id"]]
        statuses = [cited["status"] for cited in entry["citations"] if "status" in cited]
        assert statuses == [finding["status"] for finding in own]
        remedies = Html(site / f"entry/{entry['id']}.html").text.count(" it still stands:")
        assert remedies == sum(
            f["status"] in ("failing", "drifted") and f["reason"] != "violated" for f in own
        )
    assert re.search(rf"\*\*{len(alarms)} entr\w+ needs? attention", repo.run("digest").stdout)
    assert {entry["id"] for entry in repo.api.coverage(check=True)["stale"]} == alarms
    gone = {f["path"] for f in findings if f["reason"] in ("file-missing", "moved")}
    for path in {*FILES, "lib/new.py"}:
        if (repo.path / path).exists() or path in gone:
            entries = [entry["id"] for entry in repo.api.why(path, track=False)["entries"]]
            assert sorted(listed(site / catalogue.code_page(path))) == sorted(entries), path


def test_the_overview_says_what_it_counts_and_on_which_day(project):
    project.add(decision("d", PUSH, "src/queue.py:backoff", until=["date 2021-01-01"]))
    commit_on(project, "2020-01-01", {})
    text = Html(build(project) / "index.html").text
    assert "1 of 1 entry needs attention" in text and "Dates were judged on " in text
    assert f"rules: {project.text('decay').splitlines()[-1].rpartition(', at ')[0]}." in text


def test_an_alarm_has_its_commits_and_a_shallow_clone_says_why_not(project):
    project.add(decision("d", PUSH), ruled("c", "no import redis"))
    project.commit()
    project.edit("pop(0)", "pop()")
    project.commit(message="Drop the <newest>")
    project.edit("pop()", "clear()")
    project.commit({"a.py": "import redis\n"}, "Drop all")
    site = build(project)
    text = Html(site / "entry/d.html").text
    assert re.search("Caused by .{7} Drop the <newest>.*Changed again by .{7} Drop all", text)
    (drift,) = project.json("explain", "d")["findings"]
    assert drift["detail"] in text and drift["summary"] in Html(site / "index.html").text
    assert re.search("Brought by .{7} Drop all", Html(site / "entry/c.html").text)
    text = Html(build(project.clone("shallow", "--depth=1")) / "entry/d.html").text
    assert "There is no diff: the clone is shallow" in text and "Caused by" not in text


def test_a_file_is_not_red_for_a_rule_that_another_breaks(project):
    project.add(ruled("c", "no import redis in src"))
    project.commit({"src/store.py": "import redis\n"})
    site = build(project)
    assert "broken here in 1 place" in Html(site / catalogue.code_page("src/store.py")).text
    assert "not about this file" in Html(site / catalogue.code_page("src/queue.py")).text
    assert "queue.py, 1 entry (broken elsewhere: 1)" in Html(site / "map.html").values("aria-label")


def test_the_overview_names_the_rivals_that_decay_names(project):
    project.add(ruled("c", "no path x"), decision("d"))
    project.add(*(decision(name, supersedes=["d"]) for name in "ab"))
    project.commit()
    for branch in ("one", "two"):
        project.git("switch", "-qc", branch, "main")
        project.run(
            "reaffirm", "c", "--ref", "no path x", "--to", f"no path {branch}", "--note", "n"
        )
        project.commit()
    project.git("merge", "-m", "Merge", "one")
    page, said = Html(build(project) / "index.html"), project.text("decay")
    assert "3 live entries, with rivals to choose between" in page.text
    lines = re.findall(r"a and b both .*|two branches .*|git journal (?:amend|reaffirm) .*", said)
    assert len(lines) == 5 and all(line in page.text for line in lines)
    project.run("amend", "b", "--supersedes", "a")
    project.run("reaffirm", "c", "--ref", "no path one", "--drop", "--note", "n")
    assert "ivals" not in Html(build(project) / "index.html").text
