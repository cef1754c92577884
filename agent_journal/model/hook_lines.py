"""The git hooks, and the line of shell with which a hook manager runs each."""

from __future__ import annotations

import re

from agent_journal.model.errors import EXIT_GATE

HOOKS = ("pre-commit", "post-merge", "post-rewrite")

# Any other exit code is a broken install, which must not stop a commit.
_ONLY_THE_GATE_FAILS = f" || test $? -ne {EXIT_GATE}"
_START = "if command -v agent-journal >/dev/null; then agent-journal hooks run "
_FIRST_RELEASE = rf"""({re.escape(_START)}(?:{"|".join(HOOKS)})(?: "\$1"| \{{1\}})?); fi"""


def line(hook: str, first_argument: str) -> str:
    """`first_argument` is how the manager spells the first of git's arguments."""
    argument = "" if hook == "pre-commit" else f" {first_argument}"
    return f"{_START}{hook}{argument}{_ONLY_THE_GATE_FAILS}; fi"


def upgraded(text: str) -> str:
    """`text` with today's line for each one that release 0.1.0 printed."""
    return re.sub(_FIRST_RELEASE, rf"\1{_ONLY_THE_GATE_FAILS}; fi", text)
