"""What a pin covers, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.model.wording import listing, one_line
from agent_journal.render import phrases
from agent_journal.render.terminal import Page

if TYPE_CHECKING:
    from agent_journal import results

_INDENT = "    "
_WIDEST = 200


def summary(page: Page, pinned: results.PinSummary, entry: results.Receipt) -> None:
    page.line("  pinned ", one_line(pinned["ref"], _WIDEST), "  ", (_coverage(pinned), "faint"))
    quote(page, pinned.get("quote", ""), _INDENT)
    if helpers := pinned.get("helpers"):
        page.line(_INDENT, f"not covered, though it calls them: {listing(helpers)}")
    if narrower := pinned.get("narrowTo"):
        command = phrases.command("reaffirm", entry, "--to", narrower)
        page.line(_INDENT, "any edit to it will be drift; for fewer alarms: ", (command, "command"))


def quote(page: Page, lines: str, indent: str) -> None:
    for line in lines.splitlines():
        page.line(indent, ("| ", "faint"), one_line(line, _WIDEST))


def _coverage(pinned: results.PinSummary) -> str:
    if pinned["covers"] == "presence":
        return "only that it is there"
    if pinned["covers"] == "content":
        return "all of its content"
    spans = [f"{a}-{b}" if b > a else str(a) for a, b in pinned.get("lines", ())]
    is_one = len(spans) == 1 and "-" not in spans[0]
    lines = f"{'line' if is_one else 'lines'} {listing(spans)}" if spans else "its code"
    constants = pinned.get("constants")
    return f"{lines}, and the value of {listing(constants)}" if constants else lines
