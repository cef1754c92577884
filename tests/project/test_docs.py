"""The manual is true: its examples print what it shows, and what is generated is current."""

import re
import runpy
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from agent_journal.code import fingerprint
from agent_journal.setup import lines_for
from tests.support.repos import PROJECT, QUEUE, Repo
from tests.support.terminal import on_terminal

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
# Commit ids and dates.
VARYING = re.compile(r"\b[0-9a-f]{7}\b|\b20\d\d-\d\d-\d\d\b")


def sections():
    """The fenced blocks of each section that has any."""
    found = {}
    for page in PAGES:
        tokens, title = MarkdownIt().parse(page.read_text()), ""
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            if token.type == "heading_open":
                title = following.content
            elif token.type == "fence":
                found.setdefault(f"{page.name}: {title}", []).append((token.info, token.content))
    return found


def make_sample(repo):
    """A project with a decision record, whose code has changed since."""
    shutil.copytree(Path(__file__).with_suffix(""), repo.path, dirs_exist_ok=True)
    earlier = QUEUE.replace("self.items.pop())", "self.items.pop(), retry=False)")
    repo.commit({"src/queue.py": earlier, "src/shutdown.py": "queue.drain(send)\n"})
    repo.commit({"src/queue.py": QUEUE, "src/shutdown.py": None})


def screen_of(repo, command):
    screen = on_terminal(repo, ["bash", "-c", command], env={"NO_COLOR": "1"})[1]
    return "".join(line + "\n" for line in screen.split("\r\n")[:-1])


@pytest.mark.parametrize("section", sections())
def test_examples(repo, section):
    make_sample(repo)
    for language, text in sections()[section]:
        if language == "console":
            assert COMMAND.search(text), "a console block without a command checks nothing"
            for command, shown in COMMAND.findall(text):
                assert VARYING.sub("*", screen_of(repo, command)) == VARYING.sub("*", shown)
        elif language == "python":
            repo.call(sys.executable, "-c", text)
        elif language == "yaml" and text.startswith("schema"):
            repo.write({".journal/default/example.yaml": text})
            assert repo.run("validate").stderr == ""
            assert repo.verdicts()[0][0] == "passing"
        elif language == "yaml":
            assert text.splitlines() == lines_for("lefthook")[1:]
        elif language == "diff":
            (act,) = (text for path, text in repo.records().items() if "/acts/" in path)
            shown = [line[1:].partition("…")[0] for line in text.splitlines()[1:]]
            assert all(map(str.startswith, act.decode().splitlines(), shown))
        elif language == "toml":
            assert tomllib.loads(text)
        elif language in ("lua", "elisp"):  # tests/lsp runs the first in Neovim.
            assert "git-journal" in text
        elif language == "text":
            assert fingerprint.likeness(text.strip())
        else:
            # `make test` is what runs us, so it can only be asked what it would do.
            assert language == "sh"
            for line in text.splitlines():
                assert line.startswith("make ")
                assert repo.call("sh", "-c", line.replace("make", "make -n", 1), cwd=PROJECT).stdout


def test_what_is_generated_is_current():
    for path, text in runpy.run_path(str(PROJECT / "docs/generate.py"))["files"]().items():
        assert (PROJECT / path).read_text() == text, "run make generated"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", prose):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / path).read_text(errors="replace"))
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()


def test_the_projects_own_journal_holds(tmp_path):
    """In a copy, so that this works on uncommitted changes and leaves no state in the checkout."""
    copy = Repo.create(tmp_path / "copy")
    for folder in (".journal", "agent_journal", "hooks"):
        shutil.copytree(PROJECT / folder, copy.path / folder, symlinks=True)
    shutil.copy(PROJECT / "pyproject.toml", copy.path)
    report = copy.json("decay", "--worktree", "--fail-on", "failing")
    assert report["checked"] + report["drifted"] == len(report["findings"]) > 0
