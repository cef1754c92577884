"""The commands under "Check": `status`, `scan`, `decay`, `reaffirm` and the like."""

from __future__ import annotations

import contextlib
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from agent_journal.check import text as check_text
from agent_journal.cli import options, printing
from agent_journal.cli.options import Command, entry_id, open_journal, open_session
from agent_journal.cli.printing import answer, command_for, formats
from agent_journal.journal import Journal
from agent_journal.model.errors import EXIT_GATE, UsageError
from agent_journal.model.findings import CHANGE_GATES
from agent_journal.output import terminal

if TYPE_CHECKING:
    from agent_journal import results


@click.command(cls=Command)
@formats()
def status(form: str) -> int:
    """Show all that waits for a person, with the command for each."""
    from agent_journal.status import text

    return answer(open_journal().status(), form, text)


@click.command(cls=Command)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@options.fail_on
@formats(*printing.REPORT_FORMATS)
def scan(paths: tuple[str, ...], fail_on: str | None, form: str) -> int:
    """Find where docs and comments mention code that is gone.

    It needs no journal and writes nothing. Without a PATH it reads README files, AGENTS.md,
    CLAUDE.md, other agents' rule files, docs/ and the comments in code, but no changelogs or
    decision records. A finding in a page is failing, and one in a comment is drifted.
    """
    from agent_journal.adopt import text as adopt_text

    result = open_journal().scan(*paths)
    answer(result, form, adopt_text.scan, report="scan")
    gating = (each for each in result["findings"] if fail_on in ("drifted", each["status"]))
    return EXIT_GATE if any(gating) else 0


@click.command(cls=Command)
@click.option("--staged", is_flag=True, help="Take the journal and the code from the index.")
@click.option("--rev", metavar="REV", help="Take both from this commit.")
@click.option("--worktree", is_flag=True, help="Take both from the working files.")
@click.option("--changed", is_flag=True, help="Only what uncommitted work newly broke or drifted.")
@options.switch_off("codebase", "Check no code.")
@options.anchors
@options.online
@options.fail_on
@click.option("--verbose", "-v", is_flag=True, help="In text, list every finding.")
@formats(*printing.REPORT_FORMATS)
def decay(fail_on: str | None, verbose: bool, form: str, **given: Any) -> int:
    """Check whether what the entries cite still holds.

    The journal is read from the checkout, and the code from HEAD.
    """
    report = open_journal().decay(all_places=form in printing.WITH_ALL_PLACES, **given)
    text = partial(check_text.decay, everything=verbose)
    status = answer(report, form, text, report="decay")
    return printing.exit_code(status, fail_on, report["findings"])


@click.command(cls=Command)
@click.argument("sentence", nargs=-1, required=True)
@options.fail_on
@formats()
def rule(sentence: tuple[str, ...], fail_on: str | None, form: str) -> int:
    """Try rules on the working files, and write nothing.

    For example: git journal rule "no import flask in src/core" "no path **/*.pem"
    """
    from agent_journal.model.sentences import Word

    # One sentence may come as several words, from which the shell has taken the quotes.
    if not all(" " in each for each in sentence):
        words = (Word(word, quoted=len(sentence) > 1 and " " in word) for word in sentence)
        sentence = (" ".join(map(str, words)),)
    result = open_journal().rule(*sentence)
    return printing.exit_code(answer(result, form, check_text.rule), fail_on, result["findings"])


explain = command_for(Journal.explain, check_text.explain, entry_id, options.online, formats())


@click.command(cls=Command)
@click.argument("entry", metavar="[ID]...", nargs=-1, shell_complete=options.complete_id)
@click.option("--note", help="What you looked at. Required once the entry is committed.")
@click.option("--ref", metavar="REF", help="Only this citation or rule.")
@click.option("--to", metavar="REF", help="Cite this, or have this rule, in its place.")
@click.option("--follow", is_flag=True, help="Cite moved code, or a successor, where it is now.")
@click.option("--drop", is_flag=True, help="The entry no longer rests on it.")
@options.accept
@click.option(
    "--interactive", "-i", is_flag=True, help="Show each alarm with its diff, and ask what to do."
)
@options.author
@options.stage
def reaffirm(entry: tuple[str, ...], interactive: bool, **given: Any) -> int:
    """Say that entries still stand, and pin them to the working files.

    If one of several cannot be reaffirmed, none is. With --interactive and no id, it goes through
    all the alarms. With --follow and no id, it follows all code that moved unchanged.
    """
    from agent_journal.record import text as record_text

    if interactive:
        from agent_journal.cli.alarm_walk import AlarmWalk

        walk = AlarmWalk(given.pop("note"), given.pop("author"), given.pop("stage"))
        if any(given.values()):
            raise UsageError("--interactive asks what to do: give it only ids and --note")
        if not sys.stdin.isatty():
            raise UsageError("--interactive needs a terminal; give ids and --note in a script")
        return walk.run(entry)
    result = open_journal().reaffirm(list(entry), **given)
    for each in result["reaffirmed"]:
        printing.print_rendered(record_text.reaffirmed, each)
    printing.print_warnings(result)
    return 0


@click.command(cls=Command)
@click.argument("base")
@click.argument("head", required=False)
@click.option(
    "--fail-on",
    type=click.Choice(CHANGE_GATES),
    help="Exit 3 on citations that the branch broke; each choice includes those before it.",
)
@formats(*printing.REPORT_FORMATS)
def diff(base: str, head: str | None, fail_on: str | None, form: str) -> int:
    """Show what a branch adds to the journal, and what it endangers.

    It compares HEAD with its merge base with BASE. Both are judged with the settings of BASE.
    """
    result = open_journal().diff(base, head, all_places=form in printing.WITH_ALL_PLACES)
    status = answer(result, form, check_text.diff, report="diff")
    return printing.exit_code(status, fail_on, result["broken"], result["touched"])


@click.command(cls=Command)
@options.anchors
@formats()
def watch(anchors: bool, form: str) -> None:
    """Check the working files as you save them, until Ctrl-C.

    With --format json, each line is a whole decay report.
    """
    from agent_journal.check.watch import reports
    from agent_journal.citations import profiles

    for stop in (signal.SIGINT, signal.SIGTERM):  # a background job starts with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    last: results.DecayResult | None = None
    stream = reports(
        open_session,
        profiles.report(all_anchors=anchors),
        partial(terminal.complain, "warning"),
    )
    with contextlib.suppress(KeyboardInterrupt):
        for report in stream:
            if form == "json":
                printing.print_plain(terminal.as_json(report))
            elif last is None:
                printing.print_plain("Watching the working files, not HEAD. Ctrl-C ends it.\n")
                printing.print_rendered(check_text.decay, report)
            else:
                printing.print_rendered(partial(check_text.watch_update, before=last), report)
            if last is None or any(report.get(k) != last.get(k) for k in ("damage", "warnings")):
                printing.print_warnings(report, report["damage"])
            last = report
