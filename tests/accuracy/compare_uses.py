"""Compare `no use` with ruff's banned-api: `compare_uses.py REPOSITORY…`. See docs/figures.md."""

import json
import subprocess
import sys
from pathlib import Path

from agent_journal.citations import profiles
from agent_journal.model.sentences import parse
from agent_journal.rules.citations import file_rules
from agent_journal.session import Session

NAMES = (
    *("os.environ", "os.getenv", "os.path.join", "sys.exit", "time.sleep", "time.time"),
    *("json.loads", "pickle", "subprocess.Popen", "datetime.datetime.now", "logging.getLogger"),
    *("warnings.warn", "functools.partial", "typing.cast", "typing.Any"),
    *("collections.OrderedDict", "unittest.mock.patch"),
)


def by_ruff(root):
    banned = ", ".join(f'"{name}" = {{msg = ""}}' for name in NAMES)
    options = "check --isolated --no-cache --ignore-noqa --select TID251 --output-format json"
    config = f"lint.flake8-tidy-imports.banned-api = {{{banned}}}"
    files = subprocess.check_output(["git", "ls-files", "*.py"], cwd=root, text=True).splitlines()
    done = subprocess.run(
        ["ruff", *options.split(), "--config", config, *files], cwd=root, capture_output=True
    )
    return len(files), {
        (str(Path(each["filename"]).relative_to(root)), each["location"]["row"])
        for each in json.loads(done.stdout)
        if each["code"] == "TID251"
    }


def by_rule(root):
    with Session(root) as session:
        view, tree = session.current_journal, session.current_tree
        rules = file_rules(session.checker.context(view, tree, profiles.REPORT))
        outcome = rules.outcome(parse(f"no use {' '.join(NAMES)} in **/*.py"))
    return {(each.path, each.line) for each in outcome.violations}, outcome.doubts


if __name__ == "__main__":
    for root in (Path(each).resolve() for each in sys.argv[1:]):
        (files, theirs), (ours, doubts) = by_ruff(root), by_rule(root)
        print(f"{root.name}: {files} files, ruff {len(theirs)}, both {len(ours & theirs)}")
        print("only ruff:", sorted(theirs - ours), "\nonly ours:", sorted(ours - theirs))
        print("in doubt:", list(doubts.values()))
