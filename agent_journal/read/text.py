"""The results of the commands in this folder, as text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Final, cast

from agent_journal.model.findings import PASSING, TROUBLED
from agent_journal.model.kinds import KINDS, spelled
from agent_journal.model.wording import count, listing, one_line
from agent_journal.output import findings, phrases
from agent_journal.output.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results

_LABELS = (*TROUBLED, PASSING)
_TOMBSTONE = "tombstoned: its file has left the checkout, and this is how it last read"
_GAPS: tuple[tuple[results.GapKey, str], ...] = (
    ("uncited", "entries that cite nothing"),
    ("presenceOnly", "entries with nothing but presence to check"),
    ("modelKnowledgeOnly", "entries on model knowledge alone"),
    ("rivalSuccessors", "entries with rival successors"),
    ("voids", "refused writes"),
    ("stale", "entries with a failing or drifted citation"),
)


def listed(page: Page, result: results.ShowResult) -> None:
    _list(page, result, "The journal has no entries. Start with git journal record")


def filtered(page: Page, result: results.ShowResult) -> None:
    _list(page, result, "No entry passes these filters")


def _list(page: Page, result: results.ShowResult, if_empty: str) -> None:
    for entry in result["entries"]:
        state = (f"{entry['state']:<12}", "" if entry["live"] else "faint")
        name = (phrases.name(entry), "strong")
        page.line(state, f"{entry['kind']:<11}", name, "  ", one_line(entry["title"], 100))
    if not (result["entries"] or result["damage"]):
        page.line(if_empty)


def shown(page: Page, result: results.ShowResult) -> None:
    (record,) = result["entries"]
    facts = [
        record["kind"],
        record.get("author"),
        record.get("time", "")[:10],
        phrases.VITALITY.get(record.get("vitality", "")),
    ]
    page.line((phrases.name(record), "strong"), "  ", (", ".join(filter(None, facts)), "faint"))
    title = KINDS[record["kind"]].fields[0].name
    for label, text in [
        (spelled(title, " "), str(record.get(title))),
        *phrases.labelled_fields(record),
    ]:
        page.field(label, text)
    for key in ("subject", "tier", "supersedes", "related"):
        if value := record.get(key):
            page.field(key, ", ".join(value) if isinstance(value, list) else str(value))
    if entry := _as_entry(record):
        state = (
            f"live, outcome {entry['outcome']}" if entry["live"] else phrases.why_withdrawn(entry)
        )
        page.field("state", state if record["path"] else _TOMBSTONE)
        _citations(page, entry, record["findings"])
        for act in entry["acts"]:
            when = act.get("time", "")[:10] + _replaced(act)
            page.field(act["kind"], f"{when}  {': '.join(phrases.explanation(act))}")
    if record["path"]:
        page.field("file", record["path"])
    if document := record.get("document"):
        page.gap()
        page.line((document["path"], "strong"), "" if document["current"] else "  as it was pinned")
        for line in document["text"].expandtabs(4).removesuffix("\n").split("\n"):
            page.line(("  | ", "faint"), line)


def _replaced(act: results.Act) -> str:
    """A later reaffirmation carries an earlier one on, and does not contradict it."""
    if not act["replaced"]:
        return ""
    return " (reaffirmed again later)" if act["kind"] == "reaffirmation" else " (overruled)"


def _as_entry(record: results.AnyRecord) -> results.Entry | None:
    return cast("results.Entry", record) if "state" in record else None


def _citations(page: Page, entry: results.Entry, checked: list[results.Finding]) -> None:
    statuses = {(f["type"], f["ref"]): (phrases.verdict(f), f["status"]) for f in checked}
    for cited in entry["influences"] + entry["anchors"]:
        status = statuses.get((cited["type"], cited["ref"]), "")
        label = (f"{cited.get('role', 'anchor'):<14}", "faint")
        page.line("  ", label, f"{cited['type']} {cited['ref'] or ''}  ", status)
    by_sentence = {(f["type"], f["ref"]): f for f in checked}
    for rule_type, sentences in (("rule", entry.get("rules")), ("until", entry.get("until"))):
        for sentence in sentences or ():
            finding = by_sentence.get((rule_type, sentence))
            state = (finding["detail"], finding["status"]) if finding else ""
            page.line("  ", (f"{rule_type:<14}", "faint"), sentence, "  ", state)


def trace(page: Page, result: results.TraceResult) -> None:
    records = result["entries"] + result["observations"]
    present = {(record["workspace"], record["id"]): record for record in records}
    items: list[results.TracedRecord | results.MissingRecord] = [*records, *result["missing"]]
    children: dict[tuple[str, str] | None, list[results.TracedRecord | results.MissingRecord]] = {}
    for item in items:
        parent = (item["workspace"], item["via"]["id"]) if item["via"] else None
        children.setdefault(parent, []).append(item)
    stack = [(0, item) for item in reversed(children.get(None, []))]
    while stack:
        depth, item = stack.pop()
        indent = "  " * min(depth, 20)
        link = (f"{item['via']['as']}: " if item["via"] else "", "faint")
        record = present.get((item["workspace"], item["id"]))
        if record is None:
            page.line(indent, link, item["id"], "  ", ("not in the journal", "failing"))
            continue
        entry = _as_entry(record)
        fate = (
            f"  [{one_line(phrases.why_withdrawn(entry), 100)}]"
            if entry and not entry["live"]
            else ""
        )
        name = (phrases.name(record), "strong")
        page.line(indent, link, name, "  ", one_line(record["title"], 100), (fate, "drifted"))
        below = children.get((record["workspace"], record["id"]), [])
        for cited in entry["influences"] + entry["anchors"] if entry else ():
            if not any(child["id"] == cited["ref"] for child in below):
                role = (f"{cited.get('role', 'anchor')}: ", "faint")
                page.line(indent, "  ", role, f"{cited['type']} {cited['ref'] or ''}")
        stack += [(depth + 1, child) for child in reversed(below)]


def why(page: Page, result: results.WhyResult) -> None:
    for entry in result["entries"]:
        status = entry["status"] if entry["status"] in _LABELS else None
        findings.heading(
            page, (status and phrases.overall(entry["findings"])) or "live", entry, status or ""
        )
        for label, text in phrases.labelled_fields(entry):
            page.field(label, text, MARGIN, 11)
        for finding in entry["findings"]:
            if finding["status"] in TROUBLED or finding["ref"] in entry["matched"]:
                findings.citation(page, finding)
        page.gap()
    if not result["entries"]:
        symbol = f":{result['symbol']}" if result["symbol"] else ""
        page.line(f"No live entry applies to {result['path']}{symbol}")


def coverage(page: Page, result: results.CoverageResult) -> None:
    page.line(f"{count(result['entries'], 'entry', 'entries')}, {result['live']:,} live")
    for key, label in _GAPS:
        items = result[key]
        hint = " (--check does)" if key == "stale" and result["entries"] else ""
        page.line(f"{label}: ", f"not assessed{hint}" if items is None else f"{len(items):,}")
        for item in items or ():
            successors = item.get("successors")
            rivals = f"  -> {listing(successors)}" if isinstance(successors, list) else ""
            page.line(
                "  ", (phrases.name(item), "strong"), "  ", one_line(item["title"], 80), rivals
            )


def validate(page: Page, result: results.ValidateResult) -> None:
    for problem in result["damage"]:
        page.line((f"{problem['path']}:{problem['line']}:", "failing"), " ", problem["message"])
    problems = count(len(result["damage"]), "problem") if result["damage"] else "all valid"
    page.line(f"{count(result['files'], 'record')}: {problems}")


def sync(page: Page, result: results.SyncResult) -> None:
    events: Final = ("added", "tombstoned", "recovered")
    page.line(", ".join(f"{result[key]:,} {key}" for key in events))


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
