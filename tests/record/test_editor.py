"""`record --edit` and `amend --edit`, with an editor that is a script. Nothing typed is lost."""

import shlex
from pathlib import Path

import pytest

from tests.support.repos import BACKOFF, PUSH, QUEUE, decision

FILE = ".journal/default/d.yaml"
FILL = "sub 's/^question:.*/question: Which goes?/; s/^chosen:.*/chosen: The oldest/'"


class Editor:
    """Runs one shell command on `$1` each time it is opened, and keeps what it was shown."""

    def __init__(self, repo, *rounds):
        self._folder = repo.path.parent / "an editor"
        self._folder.mkdir(exist_ok=True)
        for earlier in self._folder.iterdir():
            earlier.unlink()
        cases = "".join(f"{n}) {command} ;;\n" for n, command in enumerate(rounds))
        (self._folder / "run").write_text(
            f"here={shlex.quote(str(self._folder))}; file=$1\n"
            'round=$(($(ls "$here" | wc -l) - 1)); cp "$file" "$here/$round.shown"\n'
            'sub() { text=$(sed "$1" "$file"); printf "%s\\n" "$text" >"$file"; }\n'
            f"case $round in\n{cases}esac\n"
        )
        self.env = {"GIT_EDITOR": f"sh {shlex.quote(str(self._folder / 'run'))}"}

    @property
    def shown(self):
        return [path.read_text() for path in sorted(self._folder.glob("*.shown"))]


def kept(done):
    return Path(done.stderr.partition("the text is kept in ")[2].splitlines()[0])


def drafts(repo):
    return list((repo.path / ".git/journal").glob("draft-*"))


def test_the_template_holds_the_flags_and_offers_what_changed(project):
    project.write({"src/queue.py": QUEUE.replace("pop(0)", "pop()").replace("60", "90")})
    editor = Editor(project, f"{FILL}; sub 's/# \\(- .*push\\)/\\1/'")
    project.run("record", "-e", "--id", "d", "--rejected", "No: a list", cwd="src", env=editor.env)
    (template,) = editor.shown
    assert f"  # - {BACKOFF}\n" in template and "# What had to be decided. Required." in template
    entry = project.entry("d")
    assert (entry["chosen"], entry["rejected"]) == ("The oldest", ["No: a list"])
    assert [(c["ref"], c["pin"]["symbol"]) for c in entry["influences"]] == [
        (PUSH, "RetryQueue.push")
    ]
    assert "Required" not in project.read(FILE) and drafts(project) == []


@pytest.mark.parametrize(
    ("line", "lesson"),
    [
        ("subject: this: that", "in quotes"),
        ("subject: see #12", "for a comment"),
        ("claim: x", "the fields of decision"),
        ("until: no imports flask", "no import"),
    ],
)
def test_a_mistake_reopens_the_editor_on_what_was_typed(repo, line, lesson):
    editor = Editor(repo, f"{FILL}; echo '{line}' >>\"$1\"", "sub '$d'")
    repo.run("record", "--edit", "--id", "d", env=editor.env)
    again = editor.shown[1]
    notes = "".join(each for each in again.splitlines() if each.startswith("#!"))
    assert lesson in notes and again.endswith(f"{line}\n") and "Which goes?" in again
    if "line " in notes:
        assert f"line {len(again.splitlines())}:" in notes
    assert repo.entry("d")["question"] == "Which goes?"


@pytest.mark.parametrize(
    ("rounds", "cause"),
    [
        ([f"{FILL}; exit 7"], "failed with exit code 7"),
        ([f"{FILL}; kill -9 $$"], "the editor failed"),
        ([f'{FILL}; echo "a: b: c" >>"$1"', ': >"$1"'], "left empty"),
        ([f'{FILL}; echo "a: b: c" >>"$1"', 'rm "$1"'], "left empty"),
        ([f'{FILL}; echo "a: b: c" >>"$1"', "true"], "invalid YAML"),
        ([f"{FILL}; printf 'subject: caf\\351' >>\"$1\""], "UTF-8"),
    ],
)
def test_giving_up_writes_nothing_and_says_where_the_text_is(repo, rounds, cause):
    done = repo.run("record", "--edit", env=Editor(repo, *rounds).env, exit=2)
    assert cause in done.stderr and "nothing was written" in done.stderr
    assert b"question: Which goes?" in kept(done).read_bytes() and repo.records() == {}


def test_an_editor_that_is_not_there_and_a_template_left_as_it_is_write_nothing(repo):
    for editor, cause in (("no-such-editor", "exit code 127"), ("true", "missing question")):
        assert cause in repo.run("record", "-e", env={"GIT_EDITOR": editor}, exit=2).stderr
    assert repo.records() == {}


def test_the_error_gives_the_command_that_goes_on_with_a_kept_text(repo):
    first = Editor(repo, f"{FILL}; echo 'subject: see #12' >>\"$1\"")
    done = repo.run("record", "--edit", "--id", "d", "--workspace", "w", env=first.env, exit=2)
    command = shlex.split(done.stderr.partition("to go on: ")[2])
    editor = Editor(repo, "sub 's/oldest/newest/'", "sub 's/see #12/\"&\"/'")
    repo.call(*command, env=editor.env)
    assert "#!" not in editor.shown[0] and "for a comment" in editor.shown[1]
    entry = repo.entry("d")
    assert (entry["chosen"], entry["subject"], entry["workspace"]) == ("The newest", "see #12", "w")


def test_text_as_windows_saves_it_is_taken(repo):
    typed = "question: Café?\r\nchosen: Oui\r\nid: d\r\n"
    (repo.path.parent / "saved").write_bytes(typed.encode("utf-16"))
    repo.run("record", "--edit", "--from", "../saved", env={"GIT_EDITOR": "true"})
    repo.run("record", "--edit", "--workspace", "w", env={"GIT_EDITOR": "cp ../saved"})
    assert [entry["question"] for entry in repo.json("show")["entries"]] == ["Café?"] * 2


def test_amend_keeps_what_was_typed_and_looks_after_the_pins(project):
    project.add(decision("d", PUSH))
    project.commit()
    pin = project.entry("d")["influences"][0]["pin"]
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    typed = f"printf '# Ask Ada.\\nowner: Ada\\ncite: {BACKOFF}\\n' >>\"$1\""
    editor = Editor(project, f"sub 's/A ring/One ring/; /fingerprint/d'; {typed}")
    project.run("amend", "d", "--edit", env=editor.env)
    text, entry = project.read(FILE), project.entry("d")
    assert "# Ask Ada.\nowner: Ada\n" in text and "#!" not in text and "cite:" not in text
    assert (entry["chosen"], entry["influences"][0]["pin"]) == ("One ring buffer", pin)
    assert project.verdicts() == [("drifted", "changed"), ("passing", "unchanged")]


def test_an_amendment_made_while_the_editor_is_open_is_not_overwritten(project):
    project.add(decision("d"))
    editor = Editor(project, "agent-journal amend d --chosen Theirs; sub 's/A ring/My ring/'")
    done = project.run("amend", "d", "--edit", env=editor.env, exit=2)
    assert "changed while you edited it" in done.stderr
    assert project.entry("d")["chosen"] == "Theirs" and "My ring" in kept(done).read_text()


def test_amend_that_changes_nothing_leaves_the_file_and_no_draft(project):
    project.write({FILE: "schema: 1\nid: d\nkind: progress\nnote: n #sic\n#! mine\n"})
    before = project.records()
    done = project.run("amend", "d", "--edit", env={"GIT_EDITOR": "true"})
    assert (done.stdout, project.records(), drafts(project)) == ("d is unchanged\n", before, [])
