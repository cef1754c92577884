"""Write what is generated from the code: the schemas, two reference pages and the man page."""

from collections.abc import Iterator
from pathlib import Path

import click

from agent_journal import __version__
from agent_journal.cli.program import program, sections
from agent_journal.model import kinds, schemas
from agent_journal.model.findings import STATUSES, Reason
from agent_journal.model.kinds import KINDS

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by `make generated`. Edit the code, not this page. -->"
EXITS = {
    0: "The journal read cleanly, whatever the findings.",
    1: "The journal is damaged. All that could be read is reported. It outranks 3.",
    2: "Bad usage, no repository, or a refused write.",
    3: "A --fail-on gate was met.",
    4: "A fault of the machine, or a bug. AGENT_JOURNAL_DEBUG=1 prints the traceback.",
}
SHARED = ("repo", "workspace", "no_pager", "help")


def commands(group: list[click.Command], above: str = "") -> Iterator[tuple[str, click.Command]]:
    for command in group:
        name = f"{above}{command.name}"
        if isinstance(command, click.Group):
            yield from commands(list(command.commands.values()), f"{name} ")
        else:
            yield name, command


def parts(name: str, command: click.Command) -> tuple[str, list[str], list[tuple[str, str]]]:
    """A command's usage line, its paragraphs and its own options."""
    context = click.Context(command)
    usage = " ".join(["git journal", name, *command.collect_usage_pieces(context)])
    paragraphs = [" ".join(text.split()) for text in (command.help or "").split("\n\n")]
    own = [p for p in command.params if isinstance(p, click.Option) and p.name not in SHARED]
    return usage, paragraphs, [record for p in own if (record := p.get_help_record(context))]


def table(head: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [head, ("---",) * len(head), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', chr(92) + '|') for c in r)} |" for r in lines)


def commands_page() -> str:
    blocks = [
        "# Commands",
        NOTICE,
        "`git journal X` and `agent-journal X` are the same program. `--repo PATH` names the "
        "repository (default: the one you stand in). `--workspace ID` names a workspace (default: "
        "reads cover all, and writes go to `default`). `--no-pager` keeps long output from "
        "git's pager. `-h` gives help.",
        table(("Exit", "Means"), [(str(code), text) for code, text in EXITS.items()]),
    ]
    for title, group in sections().items():
        blocks.append(f"## {title}")
        for name, command in commands(group):
            usage, paragraphs, options = parts(name, command)
            blocks += [f"### {name}", f"`{usage}`", *paragraphs]
            if options:
                blocks.append(table(("Option", "Means"), [(f"`{o}`", text) for o, text in options]))
    return "\n\n".join(blocks) + "\n"


def tables_page() -> str:
    fields = [
        (
            f"`{kind.name}`",
            kind.family,
            ", ".join(
                f"{'**' * f.required}{f.name}{'[]' * f.repeats}{'**' * f.required}"
                + (f" ({', '.join(f.choices)})" if f.choices else "")
                for f in kind.fields
            ),
        )
        for kind in KINDS.values()
    ]
    reasons = sorted(Reason, key=lambda reason: STATUSES.index(reason.status))
    options = [
        (f"`{key}`", f"`{str(kinds.default_setting(key)).lower().replace('()', '[]')}`", meaning)
        for key, meaning in kinds.SETTINGS.items()
    ]
    blocks = [
        "# Reference tables",
        NOTICE,
        "## Kinds of record",
        "Required fields are bold, `[]` repeats, and the first field is the title.",
        table(("Kind", "Family", "Fields"), fields),
        "## Reasons",
        "The `reason` of a finding. Codes may be added; none is renamed.",
        table(
            ("Status", "Reason", "Means"), [(r.status, f"`{r.code}`", r.meaning) for r in reasons]
        ),
        "## Settings",
        "In `.journal/config.yaml`. An unknown key or a bad value warns and is not fatal.",
        table(("Key", "Default", "Means"), options),
    ]
    return "\n\n".join(blocks) + "\n"


def man_page() -> str:
    def roff(text: str) -> str:
        return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")

    def items(pairs: list[tuple[str, str]]) -> list[str]:
        return [line for term, text in pairs for line in (".TP", f".B {roff(term)}", roff(text))]

    context = click.Context(program)
    lines = [
        f'.TH GIT\\-JOURNAL 1 "" "agent\\-journal {__version__}" "Git Manual"',
        ".SH NAME",
        "git\\-journal \\- record why code is as it is, and find out when that goes stale",
        ".SH SYNOPSIS",
        roff("git journal COMMAND [OPTIONS]"),
        ".SH DESCRIPTION",
        "Decisions are YAML files under .journal/, and each cites what it rests on.",
        "The decay command checks those citations against HEAD. It reports, and people decide.",
        ".SH OPTIONS",
        *items([record for p in program.params if (record := p.get_help_record(context))]),
    ]
    for title, group in sections().items():
        lines.append(f".SH {title.upper()}")
        for name, command in commands(group):
            usage, paragraphs, options = parts(name, command)
            lines += [f".SS {roff(usage)}", roff(" ".join(paragraphs)), *items(options)]
    lines += [".SH EXIT STATUS", *items([(str(code), text) for code, text in EXITS.items()])]
    return "\n".join(lines) + "\n"


def files() -> dict[str, str]:
    pages = {
        "commands.md": commands_page(),
        "tables.md": tables_page(),
        "git-journal.1": man_page(),
    }
    return schemas.files() | {f"docs/{name}": text for name, text in pages.items()}


if __name__ == "__main__":
    for path, text in files().items():
        (ROOT / path).write_text(text, encoding="utf-8")
