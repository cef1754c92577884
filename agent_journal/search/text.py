"""Text for `search`, `sync`, `stats`, `handshake`, `review` and `curate`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from agent_journal.model.wording import count, listing, one_line
from agent_journal.output import findings, phrases
from agent_journal.output.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results

_SYNC_EVENTS: Final = ("added", "tombstoned", "recovered")


def search(page: Page, result: results.SearchResult) -> None:
    searched = result["searched"]
    if result["hits"] and all(hit["match"] in ("partial", "meaning") for hit in result["hits"]):
        page.line((f"No entry has every word. The closest for {_looked_for(searched)}:", "faint"))
        page.gap()
    if result["weak"]:
        _no_hit(page, searched)
        page.gap()
        page.line(("Weak matches, which may be about something else:", "faint"))
        page.gap()
    for hit in result["hits"] + result["weak"]:
        page.line((phrases.name(hit), "strong"), "  ", one_line(hit["title"], 100))
        page.line("  ", hit["snippet"])
        status = hit["status"] or ("uncited" if hit["live"] else hit["state"])
        page.line(
            "  ",
            (hit["assurance"] or status, status),
            (f", {phrases.VITALITY[hit['vitality']]}, match: {hit['match']}", "faint"),
        )
        page.gap()
    if result["more"]:
        page.line(("There are more: raise --limit, or add a word", "faint"))
    if not result["hits"] and not result["weak"]:
        _no_hit(page, searched)


def _no_hit(page: Page, searched: results.Searched) -> None:
    among = count(searched["entries"], "entry", "entries")
    if "model" in searched and not searched["words"]:  # after `--fetch-model` alone
        page.line(f"The model {searched['model']} is ready, and has read {among}.")
        return
    if searched["words"]:
        page.line(f"No entry matches. Looked for {_looked_for(searched)} in {among}.")
    else:
        page.line("No entry matches")
    if searched["withdrawn"]:
        withdrawn = count(searched["withdrawn"], "withdrawn entry", "withdrawn entries")
        page.line("Add ", ("--all", "command"), f" to see {withdrawn}")
    elif searched["entries"]:
        page.line("Try other words, or list the entries with ", ("git journal show", "command"))


def _looked_for(searched: results.Searched) -> str:
    corrected = searched["corrected"]
    said = [f"{w} (as {corrected[w]})" if w in corrected else w for w in searched["words"]]
    return listing(said, 10)


def sync(page: Page, result: results.SyncResult) -> None:
    page.line(", ".join(f"{result[key]:,} {key}" for key in _SYNC_EVENTS))


def stats(page: Page, result: results.StatsResult) -> None:
    def some(numbers: Mapping[str, int]) -> str:
        return ", ".join(f"{number:,} {key}" for key, number in numbers.items() if number) or "none"

    states: Final = ("live", "superseded", "invalidated", "archived", "tombstoned")
    page.field("entries", some({key: result[key] for key in states}), "")
    page.field("kinds", some(result["kinds"]), "")
    bands = (f"{n:,} {phrases.VITALITY[band]}" for band, n in result["vitality"].items())
    page.field("use", ", ".join(bands), "")
    for key in ("citations", "observations", "acts", "voids", "uses"):
        page.field(key, f"{result[key]:,}", "")
    page.field("workspaces", ", ".join(result["workspaces"]) or "none", "")


def handshake(page: Page, result: results.HandshakeResult) -> None:
    for line in result["text"].split("\n"):
        page.line(line)


def proposal(page: Page, item: results.Proposal) -> None:
    findings.heading(page, item["reasons"][0].removeprefix("citations-"), item, "drifted")
    for detail in item["details"]:
        page.line(MARGIN, one_line(detail, 400))


def review(page: Page, result: results.ReviewResult) -> None:
    for item in result["proposals"]:
        proposal(page, item)
        page.gap()
    page.line(review_summary(result))
    if result["proposals"]:
        page.line(
            "Decide with ", ("git journal review --interactive", "command"), ", keep or forget"
        )


def review_summary(result: results.ReviewResult) -> str:
    return (
        f"{count(len(result['proposals']), 'proposal')}. The usage log covers "
        f"{count(result['coveredDays'], 'day')}; idle means unused for {result['idleDays']:,}."
    )


def curate(page: Page, result: results.CurateResult) -> None:
    links = result["links"]
    page.line(f"links: {links['kept']:,} kept, {links['pruned']:,} pruned")
    page.line("refreshed: ", ", ".join(map(phrases.name, result["refreshed"])) or "none")
