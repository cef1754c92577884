"""Entries as text: `show`, `trace`, `why`, `coverage` and `validate`."""

from __future__ import annotations

from agent_journal.model.findings import PASSING, TROUBLED
from agent_journal.model.kinds import KINDS, spelled
from agent_journal.model.records import Json
from agent_journal.model.wording import count, listing, one_line
from agent_journal.render import findings, phrases
from agent_journal.render.terminal import MARGIN, Page

_LABELS = (*TROUBLED, PASSING)
_GAPS = {
    "uncited": "entries that cite nothing",
    "modelKnowledgeOnly": "entries on model knowledge alone",
    "rivalSuccessors": "entries with rival successors",
    "voids": "refused writes",
    "stale": "entries with a failing or drifted citation",
}


def listed(page: Page, result: Json) -> None:
    for entry in result["entries"]:
        state = (f"{entry['state']:<12}", "" if entry["live"] else "faint")
        name = (phrases.name(entry), "strong")
        page.line(state, f"{entry['kind']:<11}", name, "  ", one_line(entry["title"], 100))
    if not result["entries"]:
        page.line("The journal has no entries. Start with git journal record")


def shown(page: Page, result: Json) -> None:
    (entry,) = result["entries"]
    facts = [entry["kind"], entry.get("author"), entry.get("time", "")[:10], entry.get("vitality")]
    page.line((phrases.name(entry), "strong"), "  ", (", ".join(filter(None, facts)), "faint"))
    title = KINDS[entry["kind"]].fields[0].name
    for label, text in [(spelled(title, " "), entry[title]), *phrases.content(entry)]:
        page.field(label, text)
    for key in ("subject", "tier", "supersedes", "related"):
        if value := entry.get(key):
            page.field(key, ", ".join(value) if isinstance(value, list) else value)
    if "state" in entry:
        page.field(
            "state", f"live, outcome {entry['outcome']}" if entry["live"] else phrases.fate(entry)
        )
        _citations(page, entry)
        for act in entry["acts"]:
            told = ": ".join(act[key] for key in ("reason", "note") if key in act)
            when = act.get("time", "")[:10] + " (overruled)" * act["replaced"]
            page.field(act["kind"], f"{when}  {told}")
    page.field("file", entry["path"])


def _citations(page: Page, entry: Json) -> None:
    statuses = {(f["type"], f["ref"]): f["status"] for f in entry["findings"]}
    for cited in entry["influences"] + entry["anchors"]:
        status = statuses.get((cited["type"], cited["ref"]), "")
        label = (f"{cited.get('role', 'anchor'):<14}", "faint")
        page.line("  ", label, f"{cited['type']} {cited['ref'] or ''}  ", (status, status))


def trace(page: Page, result: Json) -> None:
    children: dict[tuple[str, str] | None, list[Json]] = {}
    for item in result["entries"] + result["observations"] + result["missing"]:
        parent = item["via"] and (item["workspace"], item["via"]["id"])
        children.setdefault(parent, []).append(item)
    stack = [(0, item) for item in reversed(children.get(None, []))]
    while stack:
        depth, item = stack.pop()
        indent = "  " * min(depth, 20)
        link = (f"{item['via']['as']}: " if item["via"] else "", "faint")
        if "kind" not in item:
            page.line(indent, link, item["id"], "  ", ("not in the journal", "failing"))
            continue
        fate = "" if item.get("live", True) else f"  [{one_line(phrases.fate(item), 100)}]"
        name = (phrases.name(item), "strong")
        page.line(indent, link, name, "  ", one_line(item["title"], 100), (fate, "drifted"))
        below = children.get((item["workspace"], item["id"]), [])
        for cited in item.get("influences", []) + item.get("anchors", []):
            if not any(child["id"] == cited["ref"] for child in below):
                role = (f"{cited.get('role', 'anchor')}: ", "faint")
                page.line(indent, "  ", role, f"{cited['type']} {cited['ref'] or ''}")
        stack += [(depth + 1, child) for child in reversed(below)]


def why(page: Page, result: Json) -> None:
    for entry in result["entries"]:
        findings.heading(page, entry["status"] if entry["status"] in _LABELS else "live", entry)
        for label, text in phrases.content(entry):
            page.field(label, text, MARGIN, 11)
        for finding in entry["findings"]:
            if finding["status"] in TROUBLED or finding["ref"] in entry["matched"]:
                findings.citation(page, finding)
        page.gap()
    if not result["entries"]:
        symbol = f":{result['symbol']}" if result["symbol"] else ""
        page.line(f"No live entry bears on {result['path']}{symbol}")


def coverage(page: Page, result: Json) -> None:
    page.line(f"{count(result['entries'], 'entry', 'entries')}, {result['live']:,} live")
    for key, label in _GAPS.items():
        items = result[key]
        hint = " (--check does)" * (key == "stale" and bool(result["entries"]))
        page.line(f"{label}: ", f"not assessed{hint}" if items is None else f"{len(items):,}")
        for item in items or ():
            rivals = f"  -> {listing(item['successors'])}" if "successors" in item else ""
            page.line(
                "  ", (phrases.name(item), "strong"), "  ", one_line(item["title"], 80), rivals
            )


def validate(page: Page, result: Json) -> None:
    for problem in result["damage"]:
        page.line((f"{problem['path']}:{problem['line']}:", "failing"), " ", problem["message"])
    problems = count(len(result["damage"]), "problem") if result["damage"] else "all valid"
    page.line(f"{count(result['files'], 'record')}: {problems}")
