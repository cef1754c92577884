"""The entry of the git hooks. It loads no click, and no failure of its own blocks a commit."""

from __future__ import annotations

import sys

from agent_journal.model.errors import EXIT_GATE, JournalError
from agent_journal.operations.check import hook_report
from agent_journal.render import terminal
from agent_journal.services.session import Session


def git_hook(hook: str, arguments: list[str]) -> int:
    """0, or EXIT_GATE to block."""
    try:
        with Session(None, in_hook=True) as session:
            result = hook_report.run(session, hook, arguments)
        if any(result.values()):
            from agent_journal.render import git_hook as render

            page = terminal.Page(terminal.wants_colour(sys.stderr))
            render.hook(page, result, committing=hook == "pre-commit")
            for warning in result["warnings"][: render.MAX_SHOWN]:
                page.line(f"agent-journal: warning: {warning}")
            print(page, file=sys.stderr)
    except Exception as error:
        cause = str(error) if isinstance(error, JournalError) else repr(error)
        terminal.complain("warning", f"agent-journal did not check this change: {cause}")
        return 0
    return EXIT_GATE if result["refused"] or result["gate"] else 0
