"""The files that `site` writes. test_site_browser.py uses them in a browser."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from ruamel.yaml import YAML

from agent_journal import Journal
from tests.support.repos import BACKOFF_CODE, PROJECT, PUSH, WITHOUT_BACKOFF, Repo, decision, ruled
from tests.support.sites import HOSTILE, Html, build, contents, fill

FORGE = "https://github.example.com/acme/queue"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """For tests that only read."""
    project = fill(Repo.create(tmp_path_factory.mktemp("built") / "repo").seed())
    return project, build(project)


def test_the_overview_leads_with_what_needs_attention(built):
    text = Html(built[1] / "index.html").text
    assert "2 of 7 entries need attention" in text and "1 more entry was withdrawn" in text
    attention = text.partition("Needs attention")[2].partition("Standing constraints")[0]
    assert 0 < attention.index("The queue needs no broker") < attention.index("the queue bounded")
    assert "retries" not in attention


def test_an_entry_shows_its_reasons_its_code_and_the_diff_behind_its_alarm(built):
    project, site = built
    page = Html(site / "entry/d-ring.html")
    for said in (
        *("Memory must stay flat.", "Redis, which needs a server", "Keep a list?", "SLOTS = 256"),
        *("- self.items.pop(0) + self.items.pop()", "git journal reaffirm d-ring"),
    ):
        assert said in page.text
    assert "keyword" in page.values("class")
    assert f"{FORGE}/blob/{project.head()}/src/queue.py#L7-L10" in page.values("href")
    broken = Html(site / "entry/c-no-broker.html")
    assert "src/store.py:1import redis" in broken.text
    assert "It was superseded by How is the queue bounded?" in Html(site / "entry/d-list.html").text


def test_every_link_leads_somewhere_and_text_is_never_markup(built):
    site = built[1]
    pages = {path: Html(path) for path in site.rglob("*.html")}
    reached = set()
    for path, page in pages.items():
        assert not [name for _, found in page.tags for name in found if name.startswith("on")]
        assert all("src" in found for tag, found in page.tags if tag in ("script", "img"))
        for link in page.values("href", "src", "action"):
            if not link.startswith(f"{FORGE}/"):
                url = urlsplit(link)
                target = (path.parent / url.path).resolve() if url.path else path
                assert not url.scheme and target.is_file(), (path, link)
                assert not url.fragment or url.fragment in pages[target].values("id"), (path, link)
                reached.add(target)
    assert pages.keys() - reached <= {site / "constraints.html"}
    assert HOSTILE[0] in pages[site / "entry/d-odd-0.html"].text


@pytest.mark.parametrize("ref", ["https://example.com/a?b=1&c=2", "ftp://example.com", "//x.org"])
def test_only_web_addresses_are_links(project, ref):
    record = "schema: 1\nid: d\nkind: decision\nquestion: q\nchosen: c\ninfluences:\n"
    project.write(
        {".journal/default/d.yaml": f"{record}- {{type: document, role: decisive, ref: '{ref}'}}\n"}
    )
    page = Html(build(project) / "entry/d.html")
    assert ref in page.text and (ref in page.values("href")) == ref.startswith("https")


def test_the_same_journal_and_commit_give_the_same_bytes(built):
    project, site = built
    clone = project.clone("other")
    clone.git("remote", "set-url", "origin", "https://me:token@github.example.com/acme/queue.git")
    clone.write({"src/queue.py": "not committed"})
    env = {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    for _ in ("no cache", "warm"):
        clone.run("site", "--out", "../again", env=env, fresh=True)
        assert contents(site.parent / "again") == contents(site)


def test_moved_code_is_shown_where_it_is_now(project):
    project.decide("d", "src/queue.py:backoff")
    project.git("remote", "add", "origin", FORGE)
    project.commit()
    project.commit({"src/queue.py": WITHOUT_BACKOFF, "src/wait.py": BACKOFF_CODE})
    page = Html(build(project) / "entry/d.html")
    assert f"{FORGE}/blob/{project.head()}/src/wait.py#L1-L2" in page.values("href")
    assert "--follow" in page.text


def test_secrets_in_cited_code_are_masked(project):
    old, new = ("ghp_" + letters * 12 for letters in ("a1B", "c2D"))
    project.commit({"a.py": f"def login():\n    return call('{old}')\n"})
    project.add(decision("d", "a.py:login"), ruled("c", "no text call in a.py", accept=True))
    project.commit({"a.py": f"def login():\n    return call('{new}', 1)\n"})
    site = build(project)
    assert "return call(" in Html(site / "entry/d.html").text
    everything = b"".join(contents(site).values()).decode()
    assert old not in everything and new not in everything


def test_imported_records_link_their_document_and_leave_it_off_the_map(project):
    project.commit({"adr/0001-ring.md": "# Ring\n\n## Decision\n\nSee `src/queue.py`.\n"})
    project.run("import", "adr")
    site = build(project)
    assert "Documentadr/0001-ring.md" in Html(site / "entry/0001-ring.html").text
    boxes = " ".join(Html(site / "map.html").values("aria-label"))
    assert "src/queue.py" in boxes and "adr/" not in boxes


def test_typed_text_keeps_its_paragraphs_and_indentation(project):
    project.add(decision("d", rationale="Wrapped\nline.\n\n    if full:\n        drop()"))
    html = (build(project) / "entry/d.html").read_text()
    assert ">Wrapped\nline.</p>" in html and ">    if full:\n        drop()</p>" in html


def test_a_question_that_was_decided_again_is_told_apart_by_choice_and_day(project):
    project.add(
        decision("d-1", chosen="A list", time="2024-01-05T10:00:00Z"),
        decision("d-2", chosen="A deque", time="2025-02-06T10:00:00Z", supersedes=["d-1"]),
        decision("d-3", supersedes=["d-2"]),
    )
    site = build(project)
    for page in ("graph.html", "entry/d-2.html"):
        assert "A list · 5 Jan 2024" in Html(site / page).text
    assert "bounded? A deque · 6 Feb 2025" in Html(site / "entry/d-1.html").text
    assert "[How is the queue bounded? A deque](#d-2)" in project.run("digest").stdout


def test_a_mistyped_workspace_leaves_the_site_alone(project):
    project.decide("d", more=("--workspace", "web"))
    before = contents(site := build(project))
    done = project.run("site", "--out", site, "--workspace", "webb", exit=2)
    assert "did you mean web?" in done.stderr and contents(site) == before


def test_a_folder_that_is_ready_for_hosting_is_taken(project):
    theirs = {"CNAME": b"example.com", ".git/HEAD": b"ref", ".nojekyll": b""}
    Repo(project.path.parent / "site").write(theirs)
    for _ in range(2):
        found = contents(build(project))
        assert found.items() >= theirs.items() and "index.html" in found


def test_long_lists_and_large_graphs_come_in_parts_that_lose_nothing(project):
    leaves = [decision(f"d-{n}", "journal:decisive:hub") for n in range(120)]
    project.add(decision("hub"), *leaves)
    site = build(project)
    for stem in ("entries", "graph"):
        links = {link for path in site.glob(f"{stem}*.html") for link in Html(path).values("href")}
        assert {f"entry/{leaf['id']}.html" for leaf in leaves} <= links
    assert (site / "entries-2.html").exists()
    assert Html(site / "graph.html").text.count("Around ") > 1


def test_one_id_in_two_workspaces_has_two_pages(project):
    for workspace in ("default", "web"):
        project.decide("d", question=f"In {workspace}?", more=("--workspace", workspace))
    site = build(project)
    assert "In web?" in Html(site / "entry/web~d.html").text
    assert "In default?" in Html(site / "entry/d.html").text
    assert [p.name for p in (build(project, "--workspace", "web") / "entry").iterdir()] == [
        "web~d.html"
    ]


def test_an_empty_journal_before_the_first_commit(repo):
    site = build(repo)
    for name in ("index", "entries", "map", "graph"):
        assert "The journal has no entries yet" in Html(site / f"{name}.html").text


def test_damage_is_said_on_every_page_until_it_is_mended(project):
    project.decide("d", PUSH)
    project.write({".journal/default/torn.yaml": "<<<<<<< HEAD\n"})
    site = build(project, exit=1)
    assert all("The journal is damaged" in Html(path).text for path in site.rglob("*.html"))
    assert ".journal/default/torn.yaml" in Html(site / "damage.html").text
    project.write({".journal/default/torn.yaml": None})
    assert not (build(project) / "damage.html").exists()


def test_a_later_run_replaces_and_deletes_only_its_own_files(project):
    project.add(decision("d-1"), decision("d-2"), decision("d-3"))
    site = build(project)
    theirs = {"CNAME": b"mine", "entry/notes.html": b"mine", "entry/d-2.html": b"rewritten"}
    Repo(site).write(theirs)
    project.write({f".journal/default/d-{n}.yaml": None for n in (1, 2)})
    kept = (site / "assets/site.css").stat().st_mtime_ns
    result = project.json("site", "--out", site)
    assert (result["entries"], result["removed"]) == (1, 1)
    assert "entry/d-2.html is no longer part of the site" in result["warnings"][0]
    assert contents(site).items() >= theirs.items() and not (site / "entry/d-1.html").exists()
    assert (site / "assets/site.css").stat().st_mtime_ns == kept


@pytest.mark.parametrize("change", ["own page", "linked page", "linked folder", "no list"])
def test_what_it_did_not_write_stops_it(project, tmp_path, change):
    project.decide("d")
    site = build(project)
    if change == "own page":
        (site / "index.html").write_text("mine")
    elif change == "no list":
        (site / ".journal-site").unlink()
    else:
        name = "index.html" if change == "linked page" else "entry"
        (site / name).symlink_to(shutil.move(site / name, tmp_path / "moved"))
    project.decide("d-new")
    before = contents(site)
    assert "nothing was written" in project.run("site", "--out", site, exit=2).stderr
    assert contents(site) == before and not (tmp_path / "moved/d-new.html").exists()


def test_a_list_that_names_files_outside_deletes_none(project, tmp_path):
    site = build(project)
    outside = shutil.copy(site / "index.html", tmp_path / "outside.html")
    with open(site / ".journal-site", "a") as listed:
        listed.write(f"../outside.html\n{outside}\n")
    build(project)
    assert outside.exists()


@pytest.mark.parametrize("out", ["src", ".", "README.md", ".journal/site", ""])
def test_a_folder_that_is_not_for_a_site_is_refused(project, out):
    project.run("site", "--out", out, exit=2)
    assert project.git("status", "--porcelain").stdout == ""


def test_open_shows_the_front_page_and_leaves_the_checkout_clean(project, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >{tmp_path}/opened\n')
    browser.chmod(0o755)
    result = project.json("site", "--open", env={"BROWSER": str(browser)})
    front_page = project.path / ".git/journal/site/index.html"
    assert result["index"] == str(front_page) and front_page.is_file()
    assert (tmp_path / "opened").read_text() == f"{front_page.as_uri()}\n"
    assert project.git("status", "--porcelain").stdout == ""


def test_each_long_step_reports_progress(project):
    project.decide("d", PUSH)
    steps = set()
    Journal(project.path, progress=lambda step, *_: steps.add(step)).site()
    assert {"reading cited code", "writing pages"} <= steps


def test_the_pages_recipe_publishes_damage_but_stops_at_a_failure(project, tmp_path):
    workflow = YAML(typ="safe").load(PROJECT / "hooks/github-pages.yml")
    *_, step, upload = workflow["jobs"]["build"]["steps"]
    env = {"RUNNER_TEMP": str(tmp_path)}
    site = Path(upload["with"]["path"].replace("${{ runner.temp }}", str(tmp_path)))
    project.call("bash", "-ec", step["run"], env=env)
    assert (site / "index.html").is_file()
    project.write({".journal/default/torn.yaml": "["})
    project.call("bash", "-ec", step["run"], env=env)
    assert (site / "damage.html").is_file()
    (site / ".journal-site").unlink()
    project.call("bash", "-ec", step["run"], env=env, exit=1)


def test_every_kind_of_entry_and_act_is_shown(repo):
    shutil.copytree(PROJECT / "tests/formats/1/project", repo.path, dirs_exist_ok=True)
    repo.commit()
    pages = [Html(path).text for path in (build(repo) / "entry").iterdir()]
    for entry in repo.json("show", "--no-track")["entries"]:
        said = [entry["id"], entry["title"], *(act.get("note", "") for act in entry["acts"])]
        assert any(all(" ".join(each.split()) in page for each in said) for page in pages), said
