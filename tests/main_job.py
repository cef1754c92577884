"""What every install must be able to do: `python tests/main_job.py`, with the Python under test.

It needs only the standard library and git, so it also runs where the test suite does not.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

CODE = "def push(queue, item):\n    queue.pop(0)\n    queue.append(item)\n"
QUESTION = "Which item does a full queue drop → 古い?"


def main_job(root):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["PATH"] = sysconfig.get_path("scripts") + os.pathsep + env["PATH"]
    env |= {"HOME": str(root), "XDG_CONFIG_HOME": str(root), "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*arguments, says="", exit=0):
        done = subprocess.run(["git", *arguments], cwd=root, env=env, capture_output=True)
        said = (done.stdout + done.stderr).decode()
        if done.returncode != exit or says not in said or "warning:" in said:
            sys.exit(f"git {' '.join(arguments)}: exit {done.returncode}, wanted {says!r}\n{said}")
        return done.stdout

    def journal(*arguments, says):
        git("journal", *arguments, "--format", "text", says=says)

    git("init", "-q", "-b", "main")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.com")
    source = root / "src" / "queue.py"
    source.parent.mkdir()
    source.write_text(CODE)
    git("journal", "init", says="pre-commit: installed")
    decision = ["--kind", "decision", "--id", "d", "--question", QUESTION, "--chosen", "The oldest"]
    cited = f"codebase:decisive:{source.relative_to(root)}:push"
    git("journal", "record", *decision, "--influence", cited, says="recorded d")
    git("add", "-A")
    git("commit", "-qm", "Record why")
    (finding,) = json.loads(git("journal", "decay"))["findings"]
    assert (finding["ref"], finding["status"]) == ("src/queue.py:push", "passing"), finding

    git("checkout", "-qb", "newest")
    source.write_text(CODE.replace("pop(0)", "pop()"))
    git("config", "journal.failOn", "drifted")
    git("commit", "-qam", "Drop the newest", says="the commit is blocked", exit=1)
    git("config", "--unset", "journal.failOn")
    git("commit", "-qam", "Drop the newest", says="drifted  d ")
    journal("decay", says="pop(0) → pop()")
    journal("explain", "d", says="Drop the newest")
    journal("diff", "main", says="+    queue.pop()")
    journal("search", "queue", says=QUESTION)
    git("journal", "reaffirm", "d", "--note", "Either will do")
    git("journal", "decay", "--fail-on", "drifted")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main_job(Path(folder))
    print("the main job works")
