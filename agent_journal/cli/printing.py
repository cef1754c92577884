"""How a command shows its result: the format, colour, the pager, warnings and the exit code."""

from __future__ import annotations

import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar, cast

import click

from agent_journal.cli import options
from agent_journal.model.errors import EXIT_DAMAGED, EXIT_GATE
from agent_journal.model.findings import meets_gate
from agent_journal.output import terminal
from agent_journal.output.terminal import Page, columns

if TYPE_CHECKING:
    from agent_journal import results

T = TypeVar("T")
R = TypeVar("R", bound="results.Result")
Text = Callable[[Page, T], None]  # It writes a result on a page.

REPORT_FORMATS = ("markdown", "github", "sarif", "gitlab")
# A service that reads one of these takes a place that is left out for one that was fixed.
WITH_ALL_PLACES = ("sarif", "gitlab")
_MAX_DAMAGE = 50
_MAX_WARNINGS = 100
_COLOUR = re.compile("\x1b\\[[0-9;]*m")


def formats(*more: str) -> options.Decorator:
    return click.option(
        "--format",
        "form",
        type=click.Choice(["text", "json", *more]),
        callback=lambda _, __, given: given or ("text" if _has_reader() else "json"),
        help="Default: text at a terminal, JSON in a pipe.",
    )


def command_for(
    method: Callable[..., R], text: Text[R], *parameters: options.Decorator, name: str = ""
) -> click.Command:
    """A command that calls a method of `Journal` with its `parameters`, and shows the result.

    The method's docstring is its help, and by default they have the same name.
    """

    def run(form: str = "text", **given: object) -> int:
        return answer(method(options.open_journal(), **given), form, text)

    make = click.command(name or method.__name__, options.Command, help=method.__doc__)
    return make(options.all_of(*parameters)(run))


def act_for(method: Callable[..., R], text: Text[R], *own: options.Decorator) -> click.Command:
    """The same for a method that writes an act about one entry."""
    return command_for(method, text, options.entry_id, *own, options.author, options.stage)


def answer(
    result: R,
    form: str,
    text: Text[R],
    *,
    report: Literal["decay", "diff", "scan"] | None = None,
    lists_damage: bool = False,
) -> int:
    """Show the result in the format that was asked for, and give the exit code.

    `report` names the command, if it has the `REPORT_FORMATS`.
    """
    if form == "json":
        print_paged(terminal.as_json(result, indent=_has_reader()))
    elif form == "text":
        print_paged(_rendered(text, result, wrap=True))
    elif form == "markdown" and report:
        from agent_journal.output import markdown

        print_paged(getattr(markdown, report)(result))
    else:
        from agent_journal.output import ci

        print_paged(getattr(ci, form)(getattr(ci, f"of_{report}")(result)))
    damage = cast("list[results.Damage]", result.get("damage", []))
    print_warnings(result, () if lists_damage and form == "text" else damage)
    return EXIT_DAMAGED if damage else 0


def exit_code(
    status: int,
    gate: str | None,
    findings: Iterable[results.Finding],
    touched: Sequence[results.Finding] = (),
) -> int:
    return status or (EXIT_GATE if meets_gate(gate, findings, touched) else 0)


def print_result(result: R, text: Text[R], form: str = "text") -> None:
    """Like `answer`, but never wrapped or paged: for what a write reports."""
    if form == "json":
        print_plain(terminal.as_json(result, indent=sys.stdout.isatty()))
    else:
        print_rendered(text, result)
    print_warnings(result)


def print_rendered(render: Text[T], result: T, *, wrap: bool = False) -> None:
    """Never through the pager, so it suits prompts and `watch`."""
    print_plain(_rendered(render, result, wrap))


def _rendered(render: Text[T], result: T, wrap: bool) -> str:
    colour = terminal.wants_colour(sys.stdout, is_paged=_is_paged_by_git())
    page = Page(colour, _width() if wrap else None)
    render(page, result)
    return str(page)


def print_advice(render: Text[T], result: T) -> None:
    """Advice goes to stderr, as git's does, so that a script reads only what was done."""
    page = Page(terminal.wants_colour(sys.stderr), _width())
    render(page, result)
    if text := str(page):
        print(text, file=sys.stderr)


def print_paged(text: str) -> None:
    """A command's whole answer: through the pager, if it is too long for the screen."""
    options.progress.clear()
    if not (options.wants_pager() and _page_if_long(text)):
        print_plain(text)


def print_plain(text: str) -> None:
    options.progress.clear()
    if text:
        print(text, flush=True)


def print_warnings(result: results.Result, damage: Sequence[results.Damage] = ()) -> None:
    options.progress.clear()
    for problem in damage[:_MAX_DAMAGE]:
        terminal.complain("damage", terminal.safe("{path}:{line}: {message}".format(**problem)))
    warnings = result["warnings"]
    for warning in warnings[:_MAX_WARNINGS]:
        terminal.complain("warning", terminal.safe(warning))
    if len(warnings) > _MAX_WARNINGS:
        terminal.complain("warning", f"and {len(warnings) - _MAX_WARNINGS:,} more")


def _width() -> int | None:
    """None where lines stay whole: in a pipe, and on a terminal that does not tell its size."""
    return (_size().columns or None) if _has_reader() else None


def _has_reader() -> bool:
    return sys.stdout.isatty() or _is_paged_by_git()


def _is_paged_by_git() -> bool:
    """After `git -p journal`, or with `pager.journal` set, both streams lead to git's pager."""
    try:
        return "GIT_PAGER_IN_USE" in os.environ and os.path.sameopenfile(1, 2)
    except OSError:
        return False


def _page_if_long(text: str) -> bool:
    """Whether the text was too long for the screen, and the pager has shown it."""
    room, height = _size() if sys.stdout.isatty() else (0, 0)
    if not (room and height) or _rows(text, room, height) < height:
        return False
    from agent_journal.git import process
    from agent_journal.git.repository import Repository

    command = Repository(options.repo_and_workspace()[0]).pager()
    content = f"{text}\n".encode(sys.stdout.encoding, "backslashreplace")
    sys.stdout.flush()
    return command is not None and process.page(command, content)


def _size() -> os.terminal_size:
    import shutil

    return shutil.get_terminal_size((0, 0))


def _rows(text: str, room: int, most: int) -> int:
    """How many rows of `room` columns the first `most` lines take."""
    lines = text.split("\n", most)[:most]
    return sum(max(1, math.ceil(columns(_COLOUR.sub("", line)) / room)) for line in lines)
