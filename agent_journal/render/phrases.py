"""What every format says in the same words. Nothing here is escaped yet."""

from __future__ import annotations

import shlex
from collections import Counter
from typing import Any

from agent_journal.model.findings import DRIFTED, FAILING, STATUSES, TROUBLED
from agent_journal.model.kinds import DEFAULT_WORKSPACE, KINDS, spelled
from agent_journal.model.records import Json
from agent_journal.model.wording import count


def name(item: Json) -> str:
    """An entry's id, with its workspace unless that is the usual one."""
    entry_id, workspace = item.get("entryId") or item["id"], item["workspace"]
    return str(entry_id) if workspace == DEFAULT_WORKSPACE else f"{entry_id} ({workspace})"


def command(verb: str, item: Json, *arguments: str) -> str:
    words = ["git", "journal", verb, item.get("entryId") or item["id"], *arguments]
    if item["workspace"] != DEFAULT_WORKSPACE:
        words += ["--workspace", item["workspace"]]
    return shlex.join(words)


def remedy(finding: Json) -> str:
    """The command that settles a troubled finding, once a person has looked."""
    arguments: tuple[str, ...] = ()
    if "movedTo" in finding or len(finding.get("supersededBy", ())) == 1:
        arguments = ("--follow",)
    elif "namesake" in finding:
        arguments = ("--ref", finding["ref"], "--to", finding["namesake"])
    elif finding["status"] == FAILING or finding["reason"] != "changed":
        arguments = ("--ref", finding["ref"], *["--drop"] * (not finding.get("current")))
    return command("reaffirm", finding, *arguments) + ' --note "…"'


def next_step(finding: Json) -> tuple[str, str]:
    if "movedTo" in finding or finding.get("current"):
        return "fix", remedy(finding)
    return "see", command("explain", finding)


def troubled(findings: list[Json]) -> list[list[Json]]:
    """The findings that need attention, grouped by entry, with the failing first."""
    groups: dict[tuple[str, str], list[Json]] = {}
    for status in TROUBLED:
        for finding in findings:
            if finding["status"] == status:
                groups.setdefault((finding["workspace"], finding["entryId"]), []).append(finding)
    return list(groups.values())


def counts(findings: list[Json]) -> str:
    tally = Counter(finding["status"] for finding in findings)
    order = (FAILING, DRIFTED, STATUSES[-1], *STATUSES[2:-1])
    return ", ".join(f"{tally[s]:,} {s.replace('-', ' ')}" for s in order if tally[s])


def where(against: Json) -> str:
    if against["kind"] == "commit":
        return f"at {against['commit'][:7]}" if against["commit"] else "before the first commit"
    return "in the staged files" if against["kind"] == "staged" else "in the working files"


def summary(report: Json) -> str:
    """The last line of a decay report."""
    findings, place = report["findings"], where(report["against"])
    if not report["entries"]:
        return "Nothing was verified: the journal has no entries. Start with git journal record"
    if not findings:
        return f"Nothing was verified: no live entry cites anything that is checked, {place}"
    verified = report["checked"] or report["drifted"]
    return f"{'' if verified else 'Nothing was verified: '}{counts(findings)}, {place}"


def diff_summary(result: Json) -> str:
    numbers = {group: len(result[group]) for group in ("broken", "touched", "repaired")}
    numbers |= {group: len(items) for group, items in result["entries"].items()}
    numbers["reaffirmed"] = len(result["reaffirmed"])
    nouns = dict.fromkeys(("broken", "touched", "repaired"), ("citation", "citations"))
    parts = [
        f"{count(number, *nouns.get(group, ('entry', 'entries')))} {group}"
        for group, number in numbers.items()
        if number
    ]
    stale = result["alreadyStale"]
    before = f" {count(stale, 'citation')} had gone stale before." if stale else ""
    return f"{', '.join(parts) or 'This change does not affect the journal'}.{before}"


def content(entry: Json) -> list[tuple[str, str]]:
    """An entry's own fields after its title, as (label, text), one pair per item of a list."""
    pairs = []
    for field in KINDS[entry["kind"]].fields[1:]:
        values: Any = entry.get(field.name) or []
        if not field.parts:
            label = spelled(field.name, " ")
            pairs += [(label, value) for value in (values if field.repeats else [values]) if value]
    return pairs


def fate(entry: Json) -> str:
    """Why an entry is not live."""
    if entry["state"] == "superseded":
        return f"superseded by {', '.join(entry['supersededBy'])}"
    if entry.get("invalidatedThrough", entry["id"]) != entry["id"]:
        return f"rests on {entry['invalidatedThrough']}, which was invalidated"
    kind = "invalidation" if entry["state"] == "invalidated" else "archival"
    acts = [act for act in entry["acts"] if act["kind"] == kind and not act["replaced"]]
    told = [act[key] for act in acts[:1] for key in ("reason", "note") if key in act]
    return ": ".join([entry["state"], *told])
