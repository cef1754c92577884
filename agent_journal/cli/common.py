"""What the commands share: their options, the `Journal` that they get, and their output.

An option that has the name of a keyword of `Journal` is handed on as it is, in `**options`.
"""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar, cast

import click

from agent_journal.journal import Journal
from agent_journal.model.errors import EXIT_DAMAGED, EXIT_GATE, JournalError
from agent_journal.model.findings import GATES, meets_gate
from agent_journal.model.wording import Progress
from agent_journal.output import terminal
from agent_journal.output.terminal import Page, ProgressLine

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.session import Session

_COLOUR = re.compile("\x1b\\[[0-9;]*m")

Function = Callable[..., object]
Decorator = Callable[[Function], Function]
T = TypeVar("T")
R = TypeVar("R", bound="results.Result")

REPORT_FORMATS = ("markdown", "github", "sarif", "gitlab")
# A service that reads one of these takes a place that is left out for one that was fixed.
WITH_ALL_PLACES = ("sarif", "gitlab")
_MAX_DAMAGE = 50
_MAX_WARNINGS = 100
_NO_PAGER = "agent_journal.no_pager"
_progress = ProgressLine()

repo = click.option(
    "--repo", metavar="PATH", type=click.Path(), help="The repository. Default: the one you are in."
)
workspace = click.option(
    "--workspace", metavar="ID", help="Default: reads cover all, and writes go to 'default'."
)
stage = click.option("--stage", is_flag=True, help="Add what is written to git's index.")
author = click.option(
    "--author",
    type=click.Choice(["human", "agent"]),
    help="Default: agent in a coding agent's shell, else human.",
)
as_of = click.option("--as-of", metavar="DATE", help="Answer as if it were that day or time.")
no_track = click.option("--no-track", is_flag=True, help="Do not count this as a use.")
accept = click.option(
    "--accept",
    is_flag=True,
    help="Store what breaks the rules today, so that only new violations fail.",
)
anchors = click.option("--anchors", is_flag=True, help="Check every anchor, not just environments.")
online = click.option("--online", is_flag=True, help="Check URLs and tickets too.")
refresh = click.option("--refresh", is_flag=True, help="With --online, use no kept answer.")
fail_on = click.option(
    "--fail-on", type=click.Choice(GATES), help="Exit 3 on such findings; drifted includes failing."
)


def _note_no_pager(context: click.Context, _: click.Parameter, given: bool) -> None:
    if given:
        context.meta[_NO_PAGER] = True


no_pager = click.option(
    "--no-pager",
    is_flag=True,
    expose_value=False,
    callback=_note_no_pager,
    help="Do not send long output through git's pager.",
)


def formats(*more: str) -> Decorator:
    return click.option(
        "--format",
        "form",
        type=click.Choice(["text", "json", *more]),
        callback=lambda _, __, given: given or ("text" if _has_reader() else "json"),
        help="Default: text at a terminal, JSON in a pipe.",
    )


def with_journal(function: Function) -> Function:
    """Adds --repo and --workspace, and passes the `Journal` that they name."""

    @functools.wraps(function)
    def wrapper(**options: object) -> object:
        return function(open_journal(), **options)

    return in_repository(wrapper)


def in_repository(function: Function) -> Function:
    """Adds --repo and --workspace, which `open_journal` and `open_session` then obey."""

    @repo
    @workspace
    @no_pager
    @functools.wraps(function)
    def wrapper(**options: object) -> object:
        del options["repo"], options["workspace"]
        try:
            return function(**options)
        finally:
            _progress.clear()

    return wrapper


def open_journal(workspace: str | None = None) -> Journal:
    path, named = repo_and_workspace(click.get_current_context())
    return Journal(path, workspace or named, progress=_shown_progress())


def open_session(context: click.Context | None = None) -> Session:
    """For the few commands that `Journal` does not offer."""
    from agent_journal.session import Session

    path, named = repo_and_workspace(context or click.get_current_context())
    return Session(path, named, _shown_progress())


def repo_and_workspace(context: click.Context) -> tuple[str | None, str | None]:
    """The options may stand before the command's name as well as after it."""
    outer = context.find_root().params
    path, name = (
        outer.get(key) if context.params.get(key) is None else context.params[key]
        for key in ("repo", "workspace")
    )
    return (None if path is None else os.path.abspath(os.path.expanduser(path))), name


def _shown_progress() -> Progress | None:
    return _progress if sys.stderr.isatty() else None


def complete_id(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    try:
        with open_session(context) as session:
            view = session.current_journal
            ids = [known for known in view.store.known_ids() if known.startswith(start.lower())]
            found = view.narrow(view.store.with_ids(ids))
    except JournalError:
        return []
    return sorted({record.id for record in found if record.family == "entry"})


def entry_id(required: bool = True) -> Decorator:
    metavar = "ID" if required else "[ID]"
    return click.argument("entry", metavar=metavar, required=required, shell_complete=complete_id)


def print_rendered(render: Callable[[Page, T], None], result: T, *, wrap: bool = False) -> None:
    """Never through the pager, so it suits prompts and `watch`."""
    print_plain(_rendered(render, result, wrap))


def _rendered(render: Callable[[Page, T], None], result: T, wrap: bool) -> str:
    colour = terminal.wants_colour(sys.stdout, is_paged=_is_paged_by_git())
    page = Page(colour, _width() if wrap else None)
    render(page, result)
    return str(page)


def print_advice(render: Callable[[Page, T], None], result: T) -> None:
    """Advice goes to stderr, as git's does, so that a script reads only what was done."""
    page = Page(terminal.wants_colour(sys.stderr), _width())
    render(page, result)
    if text := str(page):
        print(text, file=sys.stderr)


def print_paged(text: str) -> None:
    """A command's whole answer: through the pager, if it is too long for the screen."""
    _progress.clear()
    context = click.get_current_context()
    if _NO_PAGER in context.meta or not _page_if_long(text, repo_and_workspace(context)[0]):
        print_plain(text)


def print_plain(text: str) -> None:
    _progress.clear()
    if text:
        print(text, flush=True)


def print_warnings(result: results.Result, damage: Sequence[results.Damage] = ()) -> None:
    _progress.clear()
    for problem in damage[:_MAX_DAMAGE]:
        terminal.complain("damage", terminal.safe("{path}:{line}: {message}".format(**problem)))
    warnings = result["warnings"]
    for warning in warnings[:_MAX_WARNINGS]:
        terminal.complain("warning", terminal.safe(warning))
    if len(warnings) > _MAX_WARNINGS:
        terminal.complain("warning", f"and {len(warnings) - _MAX_WARNINGS:,} more")


def print_result(result: R, text: Callable[[Page, R], None]) -> None:
    """The end of a command that has no formats."""
    print_rendered(text, result)
    print_warnings(result)


def answer(
    result: R,
    form: str,
    text: Callable[[Page, R], None],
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
        from agent_journal.output import pull_request

        print_paged(getattr(pull_request, report)(result))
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


def _page_if_long(text: str, repo_path: str | None) -> bool:
    """Whether the text was too long for the screen, and the pager has shown it."""
    room, height = _size() if sys.stdout.isatty() else (0, 0)
    if not (room and height) or _rows(text, room, height) < height:
        return False
    from agent_journal.git import process
    from agent_journal.git.repository import Repository

    command = Repository(repo_path).pager()
    content = f"{text}\n".encode(sys.stdout.encoding, "backslashreplace")
    sys.stdout.flush()
    return command is not None and process.page(command, content)


def _size() -> os.terminal_size:
    import shutil

    return shutil.get_terminal_size((0, 0))


def _rows(text: str, room: int, most: int) -> int:
    from agent_journal.output.wrapping import columns

    lines = text.split("\n", most)[:most]
    return sum(max(1, -(-columns(_COLOUR.sub("", line)) // room)) for line in lines)
