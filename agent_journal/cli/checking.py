"""`decay`, `rule`, `explain`, `diff` and `watch`."""

from __future__ import annotations

import contextlib
import signal
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from agent_journal.check import text as check_text
from agent_journal.citations import profiles
from agent_journal.cli import common
from agent_journal.journal import Journal
from agent_journal.model.findings import CHANGE_GATES
from agent_journal.model.sentences import Word
from agent_journal.output import terminal

if TYPE_CHECKING:
    from agent_journal import results


@click.command()
@click.option("--staged", is_flag=True, help="Take the journal and the code from the index.")
@click.option("--rev", metavar="REV", help="Take both from this commit.")
@click.option("--worktree", is_flag=True, help="Take both from the working files.")
@click.option("--changed", is_flag=True, help="Only what uncommitted work newly broke or drifted.")
@click.option("--no-codebase", is_flag=True, help="Check no code.")
@common.anchors
@common.online
@common.refresh
@common.fail_on
@click.option("--verbose", "-v", is_flag=True, help="In text, list every finding.")
@common.formats(*common.REPORT_FORMATS)
@common.with_journal
def decay(
    journal: Journal,
    no_codebase: bool,
    fail_on: str | None,
    verbose: bool,
    form: str,
    **options: Any,
) -> int:
    """Check whether what the entries cite still holds.

    The journal is read from the checkout, and the code from HEAD.
    """
    all_places = form in common.WITH_ALL_PLACES
    report = journal.decay(codebase=not no_codebase, all_places=all_places, **options)
    text = partial(check_text.decay, everything=verbose)
    status = common.answer(report, form, text, report="decay")
    return common.exit_code(status, fail_on, report["findings"])


@click.command()
@click.argument("sentence", nargs=-1, required=True)
@common.fail_on
@common.formats()
@common.with_journal
def rule(journal: Journal, sentence: tuple[str, ...], fail_on: str | None, form: str) -> int:
    """Try rules on the working files, and write nothing.

    For example: git journal rule "no import flask in src/core" "no path **/*.pem"
    """
    # One sentence may come as several words, from which the shell has taken the quotes.
    is_in_words = not all(" " in each for each in sentence)
    words = [str(Word(word, quoted=len(sentence) > 1 and " " in word)) for word in sentence]
    result = journal.rule(" ".join(words)) if is_in_words else journal.rule(*sentence)
    return common.exit_code(
        common.answer(result, form, check_text.rule), fail_on, result["findings"]
    )


@click.command()
@common.entry_id()
@common.online
@common.refresh
@common.formats()
@common.with_journal
def explain(journal: Journal, entry: str, online: bool, refresh: bool, form: str) -> int:
    """Show the commit and the diff behind each of an entry's alarms."""
    result = journal.explain(entry, online=online, refresh=refresh)
    return common.answer(result, form, check_text.explain)


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@click.option(
    "--fail-on",
    type=click.Choice(CHANGE_GATES),
    help="Exit 3 on citations that the branch broke; each choice includes those before it.",
)
@common.formats(*common.REPORT_FORMATS)
@common.with_journal
def diff(journal: Journal, base: str, head: str | None, fail_on: str | None, form: str) -> int:
    """Show what a branch adds to the journal, and what it endangers.

    It compares HEAD with its merge base with BASE. Both are judged with the settings of BASE.
    """
    result = journal.diff(base, head, all_places=form in common.WITH_ALL_PLACES)
    status = common.answer(result, form, check_text.diff, report="diff")
    return common.exit_code(status, fail_on, result["broken"], result["touched"])


@click.command()
@common.anchors
@common.formats()
@common.in_repository
def watch(anchors: bool, form: str) -> None:
    """Check the working files as you save them, until Ctrl-C.

    With --format json, each line is a whole decay report.
    """
    from agent_journal.check.watch import reports

    for stop in (signal.SIGINT, signal.SIGTERM):  # a background job starts with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    last: results.DecayResult | None = None
    stream = reports(
        common.open_session,
        profiles.report(all_anchors=anchors),
        partial(terminal.complain, "warning"),
    )
    with contextlib.suppress(KeyboardInterrupt):
        for report in stream:
            if form == "json":
                common.print_plain(terminal.as_json(report))
            elif last is None:
                common.print_plain("Watching the working files, not HEAD. Ctrl-C ends it.\n")
                common.print_rendered(check_text.decay, report)
            else:
                common.print_rendered(partial(check_text.watch_update, before=last), report)
            if last is None or any(report.get(k) != last.get(k) for k in ("damage", "warnings")):
                common.print_warnings(report, report["damage"])
            last = report
