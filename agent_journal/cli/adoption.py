"""`scan`, `import`, `digest` and `site`."""

from __future__ import annotations

import click

from agent_journal.cli import common
from agent_journal.journal import Journal
from agent_journal.model.errors import EXIT_GATE


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@common.fail_on
@common.formats(*common.REPORT_FORMATS)
@common.with_journal
def scan(journal: Journal, paths: tuple[str, ...], fail_on: str | None, form: str) -> int:
    """Find where docs and comments mention code that is gone.

    It needs no journal and writes nothing. Without a PATH it reads README files, AGENTS.md,
    CLAUDE.md, other agents' rule files, docs/ and the comments in code, but no changelogs or
    decision records. A finding in a page is failing, and one in a comment is drifted.
    """
    from agent_journal.adopt import text as adopt_text

    result = journal.scan(*paths)
    common.answer(result, form, adopt_text.scan, report="scan")
    gating = (each for each in result["findings"] if fail_on in ("drifted", each["status"]))
    return EXIT_GATE if any(gating) else 0


@click.command("import")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False)
)
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and write nothing.")
@common.stage
@common.formats()
@common.with_journal
def import_(journal: Journal, paths: tuple[str, ...], dry_run: bool, stage: bool, form: str) -> int:
    """Turn decision records into entries.

    A PATH is a folder of records or a file of one or many, in Markdown, reStructuredText or
    AsciiDoc. The code that they mention is pinned as it was when they were carried out, so that
    decay shows what has changed since. A second run adds only what is new.
    """
    from agent_journal.adopt import text as adopt_text

    result = journal.import_records(paths, dry_run=dry_run, stage=stage)
    return common.answer(result, form, adopt_text.report)


@click.command()
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    help="Write the page there. Only an earlier digest is replaced.",
)
@common.with_journal
def digest(journal: Journal, out: str | None) -> None:
    """Print the whole journal as one Markdown page.

    Every clone gives the same bytes. A damaged journal is refused.
    """
    from agent_journal.read.digest_page import destination, page, save

    result = journal.digest()
    if out is None or out == "-":
        common.print_paged(page(result).removesuffix("\n"))
    else:
        with common.open_session() as session:
            session.current_journal.require_workspace()
            path, to_root = destination(session.repo.root, out)
        save(path, page(result, to_root))
        common.print_plain(f"wrote {click.format_filename(out)}")
    common.print_warnings(result, result["damage"])


@click.command()
@click.option(
    "--out",
    metavar="FOLDER",
    type=click.Path(readable=False),
    help="A new or empty folder, or an earlier site. Default: .git/journal/site.",
)
@click.option("--open", "in_browser", is_flag=True, help="Then show it in your browser.")
@common.formats()
@common.with_journal
def site(journal: Journal, out: str | None, in_browser: bool, form: str) -> int:
    """Write the journal as static web pages.

    They open from disk or from any host, and load nothing from elsewhere. Only files of an
    earlier run are ever replaced. The pages quote the cited code, as it is at HEAD.
    """
    from agent_journal.site.publish import written

    return common.answer(journal.site(out, open=in_browser), form, written)
