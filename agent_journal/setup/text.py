"""Text for `init` and `hooks`, with the lines to add where another tool owns the hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.output.terminal import Page
from agent_journal.setup.hooks import FRAMEWORKS, HOOKS, manager_line

if TYPE_CHECKING:
    from agent_journal import results


def lines_for(manager: str) -> list[str]:
    if manager == "lefthook":
        return ["# lefthook.yml"] + [
            line
            for hook in HOOKS
            for line in (
                f"{hook}:",
                "  commands:",
                "    journal:",
                f"      run: {manager_line(hook, '{1}')}",
            )
        ]
    if manager in FRAMEWORKS:
        return [
            "# .pre-commit-config.yaml, under repos:",
            "- repo: local",
            "  hooks:",
            "    - id: agent-journal",
            "      name: agent-journal",
            f"      entry: sh -c '{manager_line('pre-commit', '')}'",
            "      language: system",
            "      stages: [pre-commit]",
            "      always_run: true",
            "      pass_filenames: false",
            "      verbose: true",
        ]
    place = ".husky/{}" if manager == "husky" else "the {} hook"
    return [line for h in HOOKS for line in (f"# {place.format(h)}", manager_line(h, '"$1"'))]


def hooks(page: Page, result: results.HooksResult | results.InitResult) -> None:
    if manager := result.get("manager"):
        owner = f"{manager} manages the hooks here"
        if manager == "shared":
            owner = f"core.hooksPath ({result['folder']}) is not this repository's own"
        page.line(f"{owner}, so none was written. Add these lines:")
        page.gap()
        for line in lines_for(manager):
            page.line((line, "command"))
        return
    for hook in result["hooks"]:
        chained = " (runs the earlier hook first)" if hook["chained"] else ""
        state = "another program's" if hook["state"] == "foreign" else hook["state"]
        page.line(f"{hook['name']}: {state}{chained}")


def init(page: Page, result: results.InitResult) -> None:
    for path in result["written"]:
        page.line("wrote ", path)
    hooks(page, result)
