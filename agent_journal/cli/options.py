"""The options that several commands share, and the `Journal` that they name.

An option that has the name of a keyword of `Journal` is handed on as it is, in `**given`.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from agent_journal.journal import Journal
from agent_journal.model.errors import JournalError
from agent_journal.model.findings import GATES
from agent_journal.model.wording import Progress
from agent_journal.output.terminal import ProgressLine

if TYPE_CHECKING:
    from agent_journal.session import Session

Function = Callable[..., object]
Decorator = Callable[[Function], Function]

progress = ProgressLine()


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    """A command shares `meta` with its group, so the option may stand before or after its name."""
    if value is True or isinstance(value, str):
        context.meta[str(option.name)] = value


def _global(flag: str, **attributes: Any) -> Decorator:
    return click.option(flag, expose_value=False, callback=_remember, **attributes)


repo = _global(
    "--repo", metavar="PATH", type=click.Path(), help="The repository. Default: the one you are in."
)
workspace = _global(
    "--workspace", metavar="ID", help="Default: reads cover all, and writes go to 'default'."
)
no_pager = _global("--no-pager", is_flag=True, help="Do not send long output through git's pager.")


class Command(click.Command):
    """A command that works in a repository. Its own options are followed by the global ones."""

    def __init__(self, *args: Any, **attributes: Any) -> None:
        super().__init__(*args, **attributes)
        for add_option in (repo, workspace, no_pager):
            add_option(self)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        finally:
            progress.clear()


def repo_and_workspace(context: click.Context | None = None) -> tuple[str | None, str | None]:
    given = (context or click.get_current_context()).meta
    path = os.path.abspath(os.path.expanduser(given["repo"])) if "repo" in given else None
    return path, given.get("workspace")


def wants_pager() -> bool:
    return "no_pager" not in click.get_current_context().meta


def open_journal(workspace: str | None = None) -> Journal:
    path, named = repo_and_workspace()
    return Journal(path, workspace or named, progress=_shown_progress())


def open_session(context: click.Context | None = None) -> Session:
    """For the few commands that `Journal` does not offer. Completion has to pass its `context`."""
    from agent_journal.session import Session

    return Session(*repo_and_workspace(context), _shown_progress())


def _shown_progress() -> Progress | None:
    return progress if sys.stderr.isatty() else None


def all_of(*decorators: Decorator) -> Decorator:
    def decorate(function: Function) -> Function:
        for option in reversed(decorators):
            function = option(function)
        return function

    return decorate


def switch_off(keyword: str, help: str) -> Decorator:
    """`--no-KEYWORD`, which the command gets as `KEYWORD=False`."""
    return click.option(
        f"--no-{keyword}", keyword, is_flag=True, callback=lambda _, __, given: not given, help=help
    )


stage = click.option("--stage", is_flag=True, help="Add what is written to git's index.")
author = click.option(
    "--author",
    type=click.Choice(["human", "agent"]),
    help="Default: agent in a coding agent's shell, else human.",
)
as_of = click.option("--as-of", metavar="DATE", help="Answer as if it were that day or time.")
no_track = switch_off("track", "Do not count this as a use.")
accept = click.option(
    "--accept",
    is_flag=True,
    help="Store what breaks the rules today, so that only new violations fail.",
)
anchors = click.option("--anchors", is_flag=True, help="Check every anchor, not just environments.")
online = all_of(
    click.option("--online", is_flag=True, help="Check URLs and tickets too."),
    click.option("--refresh", is_flag=True, help="With --online, use no kept answer."),
)
fail_on = click.option(
    "--fail-on", type=click.Choice(GATES), help="Exit 3 on such findings; drifted includes failing."
)


def complete_id(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    try:
        with open_session(context) as session:
            view = session.current_journal
            ids = [known for known in view.store.known_ids() if known.startswith(start.lower())]
            found = view.narrow(view.store.with_ids(ids))
    except JournalError:
        return []
    return sorted({record.id for record in found if record.family == "entry"})


entry_id = click.argument("id", shell_complete=complete_id)
