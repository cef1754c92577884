"""What the commands share: their options, the `Journal` that they get, and their output."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from agent_journal.journal import Journal
from agent_journal.model.errors import EXIT_DAMAGED, EXIT_GATE, JournalError
from agent_journal.model.findings import GATES, trips
from agent_journal.model.records import Json
from agent_journal.render import terminal
from agent_journal.render.progress import ProgressLine
from agent_journal.render.terminal import Page

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]
Renderer = Callable[[Page, Json], None]

_MAX_DAMAGE = 50
_MAX_WARNINGS = 100
_progress = ProgressLine()

repo = click.option(
    "--repo", metavar="PATH", type=click.Path(), help="The repository. Default: the one you are in."
)
workspace = click.option(
    "--workspace", metavar="ID", help="Default: reads cover all, and writes go to 'default'."
)
stage = click.option("--stage", is_flag=True, help="Add what is written to git's index.")
author = click.option(
    "--author", type=click.Choice(["human", "agent"]), default="human", help="Default: human."
)
as_of = click.option("--as-of", metavar="DATE", help="Answer as if it were that day or time.")
no_track = click.option("--no-track", is_flag=True, help="Do not count this as a use.")
anchors = click.option("--anchors", is_flag=True, help="Check every anchor, not just environments.")
fail_on = click.option(
    "--fail-on", type=click.Choice(GATES), help="Exit 3 on such findings; drifted includes failing."
)


def formats(*more: str) -> Decorator:
    return click.option(
        "--format",
        "form",
        type=click.Choice(["text", "json", *more]),
        callback=lambda _, __, given: given or ("text" if sys.stdout.isatty() else "json"),
        help="Default: text at a terminal, JSON in a pipe.",
    )


def with_journal(function: Function) -> Function:
    """Adds --repo and --workspace, and passes the `Journal` that they name."""

    @repo
    @workspace
    @functools.wraps(function)
    def wrapper(**options: Any) -> Any:
        del options["repo"], options["workspace"]
        place = _place(click.get_current_context())
        try:
            progress = _progress if sys.stderr.isatty() else None
            return function(Journal(*place, progress=progress), **options)
        finally:
            _progress.clear()

    return wrapper


def _place(context: click.Context) -> tuple[str | None, str | None]:
    """The options may stand before the command's name as well as after it."""
    outer = context.find_root().params
    found = [context.params.get(key) for key in ("repo", "workspace")]
    path, name = (
        outer.get(key) if value is None else value
        for key, value in zip(("repo", "workspace"), found, strict=True)
    )
    return path, name


def complete_id(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    try:
        with Journal(*_place(context))._session() as session:
            view = session.current_journal
            keys = [f"id:{key}" for key in view.store.keys("id") if key.startswith(start.lower())]
            found = view.narrow(view.store.find_any(keys))
    except JournalError:
        return []
    return sorted({record.id for record in found if record.family == "entry"})


def entry_id(required: bool = True) -> Decorator:
    metavar = "ID" if required else "[ID]"
    return click.argument("entry", metavar=metavar, required=required, shell_complete=complete_id)


def say(render: Renderer, result: Json) -> None:
    page = Page(terminal.wants_colour(sys.stdout))
    render(page, result)
    write(str(page))


def write(text: str) -> None:
    _progress.clear()
    if text:
        print(text, flush=True)


def warn(result: Json, damage: bool = True) -> None:
    _progress.clear()
    problems = result.get("damage", []) if damage else []
    for problem in problems[:_MAX_DAMAGE]:
        terminal.complain("damage", terminal.safe("{path}:{line}: {message}".format(**problem)))
    warnings = result["warnings"]
    for warning in warnings[:_MAX_WARNINGS]:
        terminal.complain("warning", terminal.safe(warning))
    if len(warnings) > _MAX_WARNINGS:
        terminal.complain("warning", f"and {len(warnings) - _MAX_WARNINGS:,} more")


def done(result: Json, *lines: str) -> None:
    """The end of a writing command."""
    write("\n".join(map(terminal.safe, lines)))
    warn(result)


def answer(result: Json, form: str, render: Renderer, *, lists_damage: bool = False) -> int:
    """The end of a reading command: shows the result, and gives the exit code."""
    if form == "json":
        write(terminal.as_json(result, indent=sys.stdout.isatty()))
    elif form == "text":
        say(render, result)
    warn(result, damage=not (lists_damage and form == "text"))
    return EXIT_DAMAGED if result.get("damage") else 0


def gated(status: int, gate: str | None, findings: list[Json]) -> int:
    return status or (EXIT_GATE if trips(gate, findings) else 0)
