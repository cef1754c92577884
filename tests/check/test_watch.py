"""`watch` as a real process. Waits are long: they guard against a hang and time nothing."""

import json
import queue
import shutil
import signal
import subprocess
import threading

import pytest

from tests.support.repos import PUSH, QUEUE, decision, ruled

DRIFTED = QUEUE.replace("pop(0)", "pop()")


class Watch:
    def __init__(self, repo, form):
        self.process = subprocess.Popen(
            ["agent-journal", "watch", "--format", form],
            cwd=repo.path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.lines = queue.Queue()
        threading.Thread(target=lambda: list(map(self.lines.put, self.process.stdout))).start()

    def until(self, wanted):
        """Lines up to the first that is wanted. A state in between may or may not be reported."""
        seen = [self.lines.get(timeout=30)]
        while not wanted(seen[-1]):
            seen.append(self.lines.get(timeout=30))
        return seen

    def statuses(self, *wanted, damaged=False):
        def fits(line):
            report = json.loads(line)
            found = tuple(finding["status"] for finding in report["findings"])
            return found == wanted and bool(report["damage"]) == damaged

        return [json.loads(line) for line in self.until(fits)]


@pytest.fixture
def watch(project):
    project.add(decision("d", PUSH))
    project.commit()
    started = []
    yield lambda form="json": started.append(Watch(project, form)) or started[0]
    started[0].process.kill()
    started[0].process.wait()


def test_saves_folders_branches_and_half_written_records(project, watch):
    running = watch()
    assert running.statuses("passing")[0]["against"]["kind"] == "worktree"
    project.write({"src/queue.py": DRIFTED})
    running.statuses("drifted")
    project.write({"src/.queue.tmp": QUEUE})
    (project.path / "src/.queue.tmp").replace(project.path / "src/queue.py")
    running.statuses("passing")

    shutil.rmtree(project.path / "src")
    running.statuses("failing")
    project.write({"src/queue.py": QUEUE})
    running.statuses("passing")
    project.write({"src/queue.py": DRIFTED})
    running.statuses("drifted")

    project.git("switch", "-qc", "topic")
    project.commit()
    running.until(lambda line: json.loads(line)["against"]["commit"] == project.head())
    project.git("switch", "-q", "main")
    running.statuses("passing")

    record = "schema: 1\nid: p\nkind: progress\nnote: n\ninfluences: [codebase:decisive:new/a.py]\n"
    project.write({".journal/web/p.yaml": record[:-9]})
    running.statuses("passing", damaged=True)
    project.write({".journal/web/p.yaml": record})
    running.statuses("failing", "passing")
    project.write({"new/a.py": ""})
    running.statuses("passing", "passing")


def test_text_says_only_what_changed_and_ctrl_c_ends_it(project, watch):
    running = watch("text")
    assert "working files" in running.until(lambda line: "1 passing" in line)[0]
    project.write({"README.md": "not cited", "src/other.py": ""})
    project.write({"src/.new": QUEUE + "# a comment\n"})
    (project.path / "src/.new").replace(project.path / "src/queue.py")
    with pytest.raises(queue.Empty):
        running.lines.get(timeout=1)
    project.write({"src/.new": DRIFTED})
    (project.path / "src/.new").replace(project.path / "src/queue.py")
    assert running.until(lambda line: "1 drifted" in line)[0].startswith("drifted  d ")
    running.process.send_signal(signal.SIGINT)
    assert (running.process.wait(30), running.process.stderr.read()) == (0, "")


@pytest.mark.parametrize("scope", ["", " in src"])
def test_a_new_file_in_a_new_folder_breaks_a_rule(project, watch, scope):
    project.add(ruled("e", f"no import flask{scope}"))
    running = watch()
    running.statuses("passing", "passing")
    project.write({"src/web/deep/new.py": "import flask\n"})
    running.statuses("passing", "failing")
    project.write({"src/web/deep/new.py": "import os\n"})
    running.statuses("passing", "passing")
