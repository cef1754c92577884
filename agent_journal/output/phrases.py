"""What every format says in the same words. Nothing here is escaped yet."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Final, TypeVar

from agent_journal.model.findings import (
    ASSURANCES,
    CLOSED_SINCE,
    DRIFTED,
    FAILING,
    NOT_CHECKABLE,
    NOT_IMPLEMENTED,
    PASSING,
    STATUSES,
    TROUBLED,
    Location,
    assurance,
)
from agent_journal.model.kinds import DEFAULT_WORKSPACE, KINDS, RULE_TYPES, spelled
from agent_journal.model.wording import count, one_line

if TYPE_CHECKING:
    from agent_journal import results

    Named = results.Summary | results.Finding

AnyFinding = TypeVar("AnyFinding", bound="results.Finding")

_FINDING_GROUPS: Final = ("broken", "touched", "unchecked", "repaired")
_ENTRY_GROUPS: Final = ("added", "withdrawn", "restored", "edited", "removed")
_SHARED_BY = 2  # entries

_CLOSED = [reason.code for reason in CLOSED_SINCE]
VITALITY = {"hot": "much used lately", "warm": "used lately", "cold": "little used"}


def id_of(item: Named | results.Receipt) -> str:
    """The id of an entry, or of a finding's entry."""
    fields: Mapping[str, object] = item
    return str(fields.get("entryId") or fields["id"])


def name(item: Named) -> str:
    """An entry's id, with its workspace unless that is the usual one."""
    workspace = item["workspace"]
    return id_of(item) if workspace == DEFAULT_WORKSPACE else f"{id_of(item)} ({workspace})"


def location(finding: results.Finding) -> Location:
    """Where to point a reader: at the code or where it was; if its file is gone, at the entry."""
    if places := finding.get("places"):
        return Location(places[0]["path"], places[0]["line"])
    path = finding.get("at") or ("method" in finding and finding.get("path"))
    return Location(path, finding.get("line", 1)) if path else Location(finding["record"], 1)


def chain(place: results.Place) -> str:
    """The files through which a place leads on; empty where its own import says it all."""
    return " → ".join(links) if len(links := place.get("chain", [])) > 2 else ""


def command(verb: str, item: Named | results.Receipt, *arguments: str) -> str:
    words = ["git", "journal", verb, id_of(item), *arguments]
    if item["workspace"] != DEFAULT_WORKSPACE:
        words += ["--workspace", item["workspace"]]
    return shlex.join(words)


def fix_command(finding: results.Finding) -> str:
    """The command that settles a troubled finding, once a person has looked."""
    arguments: tuple[str, ...] = ()
    if "movedTo" in finding and "fetchedAt" in finding:
        # Only the machine that asked has the answer which `--follow` needs.
        arguments = ("--ref", finding["ref"] or "", "--to", finding["movedTo"])
    elif "movedTo" in finding or len(finding.get("supersededBy", ())) == 1:
        arguments = ("--follow",)
    elif _can_be_accepted(finding):
        arguments = ("--accept",)
    elif finding["type"] not in RULE_TYPES.values() and finding["reason"] in _CLOSED:
        arguments = ()
    elif finding["type"] in RULE_TYPES.values() or "fetchedAt" in finding:
        arguments = ("--ref", finding["ref"] or "", "--to", "…")
    elif "namesake" in finding:
        arguments = ("--ref", finding["ref"] or "", "--to", finding["namesake"])
    elif _is_lost(finding):
        arguments = ("--ref", finding["ref"] or "", "--to", "REF")
    elif "unparsed" in finding:
        arguments = ("--ref", finding["ref"] or "")
    elif finding["status"] == FAILING or finding["reason"] != "changed":
        arguments = ("--ref", finding["ref"] or "", *["--drop"] * (not finding.get("current")))
    return command("reaffirm", finding, *arguments) + ' --note "…"'


def fixes(finding: results.Finding) -> list[tuple[str, str]]:
    """`fix_command` and any alternative to it, each after what has to be so for it to be right."""
    found = [(when_to_use(finding), fix_command(finding))]
    if _is_lost(finding):
        drop = command("reaffirm", finding, "--ref", finding["ref"] or "", "--drop")
        found.append(("if it stands without that code", f'{drop} --note "…"'))
    return found


def _can_be_accepted(finding: results.Finding) -> bool:
    """What breaks a `change` rule lies in a branch, so no version of the code has it."""
    return finding["reason"] == "violated" and (finding["ref"] or "").split()[:1] != ["change"]


def _is_lost(finding: results.Finding) -> bool:
    """Whether cited code is gone, and no one place is known to have it now."""
    is_gone = finding["reason"] in ("file-missing", "symbol-missing", "moved")
    is_found = "movedTo" in finding or "namesake" in finding
    return is_gone and not is_found and finding["type"] not in RULE_TYPES.values()


def problem(finding: results.Finding) -> str:
    """What is wrong: for a drift the edit itself, and for any other finding its detail."""
    edit = finding.get("summary")
    if finding["status"] == DRIFTED:
        return edit or finding["detail"]
    return f"{finding['detail']}: {edit}" if edit else finding["detail"]


def when_to_use(finding: results.Finding) -> str:
    """What has to be so before `fix_command` is the right thing to run."""
    if _can_be_accepted(finding):
        return "if this is a deliberate exception"
    if finding["reason"] == "violated":
        return "if the rule asks too much"
    return "if it still stands"


def next_step(finding: results.Finding) -> tuple[str, str]:
    if "movedTo" in finding or finding.get("current"):
        return "fix", fix_command(finding)
    return "see", command("explain", finding, *["--online"] * ("fetchedAt" in finding))


def alarms_by_entry(findings: Sequence[AnyFinding]) -> list[list[AnyFinding]]:
    """The findings that need attention, grouped by entry, with the failing first."""
    groups: dict[tuple[str, str], list[AnyFinding]] = {}
    for status in TROUBLED:
        for finding in findings:
            if finding["status"] == status:
                groups.setdefault((finding["workspace"], finding["entryId"]), []).append(finding)
    return list(groups.values())


def alarms_by_cause(
    findings: Sequence[AnyFinding],
) -> tuple[list[list[AnyFinding]], list[list[AnyFinding]]]:
    """The alarms that several entries share, by their cause, and all others by entry."""
    by_cause: dict[tuple[str, ...], list[AnyFinding]] = {}
    alarms = [finding for group in alarms_by_entry(findings) for finding in group]
    for finding in alarms:
        by_cause.setdefault((finding["status"], *_cause(finding), *_places(finding)), []).append(
            finding
        )
    shared = [same for same in by_cause.values() if len(one_per_entry(same)) >= _SHARED_BY]
    in_shared = {id(finding) for same in shared for finding in same}
    return shared, alarms_by_entry([finding for finding in alarms if id(finding) not in in_shared])


def _places(finding: results.Finding) -> list[str]:
    return [f"{place['path']}:{place['line']}" for place in finding.get("places", ())]


def _cause(finding: results.Finding) -> tuple[str, str]:
    """What is wrong, and with what, in words that leave the entry out."""
    if finding["reason"] == "file-missing" and "path" in finding and "namesake" not in finding:
        return finding["path"], "it does not exist"
    if finding["reason"] == "changed" and finding["summary"] != finding["detail"]:
        # Citations of a class, of its method and of a piece of that can all meet one edit.
        return finding.get("path", ""), finding["summary"]
    return finding["ref"] or finding["type"], problem(finding)


def shared_cause(findings: Sequence[results.Finding]) -> tuple[str, str]:
    """`_cause`, with the ref if all have the same."""
    cause, detail = _cause(findings[0])
    is_one_ref = findings[0]["reason"] == "changed" and len({f["ref"] for f in findings}) == 1
    return (findings[0]["ref"] or cause) if is_one_ref else cause, detail


def is_unchanged_move(finding: results.Finding) -> bool:
    return finding["reason"] == "moved" and finding["detail"].endswith(", unchanged")


def rivalry(rivals: results.Rivalry) -> tuple[str, list[tuple[str, str]]]:
    """What is contested, and the commands that settle it."""
    if rivals["rule"]:
        kept = list(filter(None, rivals["versions"]))
        choices: list[tuple[str, tuple[str, ...]]]
        choices = [(f"to give up '{each}'", ("--ref", each, "--drop")) for each in kept]
        said = " and ".join(f"'{each}'" for each in kept) + " both hold"
        if len(kept) == 1:
            said = f"one dropped it, and '{kept[0]}' holds"
            choices.append(("to keep it", ("--ref", kept[0], "--to", kept[0])))
        return f"two branches changed a rule: {said}", [
            (when, command("reaffirm", rivals, *flags) + ' --note "…"') for when, flags in choices
        ]
    *others, last = rivals["successors"]
    newest: results.Rivalry = {**rivals, "id": last}
    return f"{', '.join(others)} and {last} {'both' if len(others) == 1 else 'all'} supersede it", [
        ("to keep the last", command("amend", newest, *(f"--supersedes={x}" for x in others))),
        ("if they stand together, for each", command("confirm", newest) + ' --note "…"'),
    ]


def one_per_entry(findings: Iterable[AnyFinding]) -> list[AnyFinding]:
    return list({(f["workspace"], f["entryId"]): f for f in findings}.values())


def verdict(finding: results.Finding | results.DigestCitation) -> str:
    """A finding's status or, for a pass, what that is worth: "holds", "only present" and so on."""
    return assurance([finding["reason"]]) if finding["status"] == PASSING else finding["status"]


def overall(findings: Iterable[results.Finding | results.DigestCitation]) -> str | None:
    """As `verdict`, for an entry: its worst status or, if all pass, the most that one shows."""
    checked = [finding for finding in findings if "status" in finding]
    status = min((finding["status"] for finding in checked), key=STATUSES.index, default=None)
    return assurance(finding["reason"] for finding in checked) if status == PASSING else status


def counts(findings: Iterable[results.Finding | results.DigestCitation]) -> str:
    tally = Counter(map(verdict, findings))
    passes = [word for word in ASSURANCES if tally[word]]
    tally[PASSING] = sum(tally[word] for word in passes)
    worth = ", ".join(passes if len(passes) == 1 else (f"{tally[w]:,} {w}" for w in passes))
    order: Final = (FAILING, DRIFTED, PASSING, NOT_CHECKABLE, NOT_IMPLEMENTED)
    return ", ".join(
        f"{tally[s]:,} {s.replace('-', ' ')}" + f" ({worth})" * (s == PASSING)
        for s in order
        if tally[s]
    )


def checked_at(against: results.Against) -> str:
    if against["kind"] == "commit":
        return f"at {against['commit'][:7]}" if against["commit"] else "before the first commit"
    return "in the staged files" if against["kind"] == "staged" else "in the working files"


def decay_summary(report: results.DecayResult) -> str:
    """The last line of a decay report."""
    findings, place = report["findings"], checked_at(report["against"])
    if not report["entries"] and report["damage"]:
        return "Nothing was verified: no entry could be read"
    if not report["entries"]:
        return "Nothing was verified: the journal has no entries. Start with git journal record"
    if "changedFiles" in report:
        is_staged = report["against"]["kind"] == "staged"
        files = count(report["changedFiles"], "staged file" if is_staged else "changed file")
        return f"New since HEAD: {counts(findings) or 'no alarm'}, with {files}"
    if not findings:
        return f"Nothing was verified: no live entry cites anything that is checked, {place}"
    verified = report["checked"] or report["drifted"]
    return f"{'' if verified else 'Nothing was verified: '}{counts(findings)}, {place}"


def diff_summary(result: results.DiffResult) -> str:
    numbers = {"weakened": len(result["weakened"])}
    numbers |= {group: len(result[group]) for group in _FINDING_GROUPS}
    numbers |= {group: len(result["entries"][group]) for group in _ENTRY_GROUPS}
    numbers["reaffirmed"] = len(result["reaffirmed"])
    numbers["nearby"] = len(result["nearby"])
    nouns = dict.fromkeys(map(str, _FINDING_GROUPS), ("citation", "citations"))
    nouns["weakened"] = ("check", "checks")
    parts = [
        f"{count(number, *nouns.get(group, ('entry', 'entries')))} {group}"
        for group, number in numbers.items()
        if number
    ]
    stale = result["alreadyStale"]
    before = f" {count(stale, 'citation')} had gone stale before." if stale else ""
    return f"{', '.join(parts) or 'This change does not affect the journal'}.{before}"


def weakened_name(item: results.Weakened) -> str:
    """The entry that is weakened, or the file of the setting."""
    if item["entryId"] is None:
        return item["path"]
    return item["entryId"] + f" ({item['workspace']})" * (item["workspace"] != DEFAULT_WORKSPACE)


def edits(record: results.EditedRecord, most: int) -> list[str]:
    """The edited fields before and after, as the lines of a diff."""
    lines = []
    for change in record["changes"]:
        before, after = change["before"], change["after"]
        is_reordered = sorted(before) == sorted(after)
        for sign, own, other in (("-", before, after), ("+", after, before)):
            lines += [
                one_line(f"{sign} {change['field']}: {line}", 600)
                for line in own
                if is_reordered or line not in other
            ]
    return lines[:most] + [f"… and {len(lines) - most:,} more lines"] * (len(lines) > most)


def labelled_fields(entry: results.Record) -> list[tuple[str, str]]:
    """An entry's own fields after its title, as (label, text), one pair per item of a list."""
    pairs: list[tuple[str, str]] = []
    for field in KINDS[entry["kind"]].fields[1:]:
        value = entry.get(field.name)
        if field.name == "expiry" and entry.get("expired"):
            value = f"{value} (expired)"
        if value and not field.parts:
            label = spelled(field.name, " ")
            pairs += [
                (label, str(item)) for item in (value if isinstance(value, list) else [value])
            ]
    if source := entry.get("extractOf"):
        pairs.append(("extract of", source))
    return pairs


def why_withdrawn(entry: results.EntryState) -> str:
    """Why an entry is not live."""
    if entry["state"] == "superseded":
        return f"superseded by {', '.join(entry['supersededBy'])}"
    if entry.get("invalidatedThrough", entry["id"]) != entry["id"]:
        return f"rests on {entry['invalidatedThrough']}, which was invalidated"
    kind = "invalidation" if entry["state"] == "invalidated" else "archival"
    acts = [act for act in entry["acts"] if act["kind"] == kind and not act["replaced"]]
    return ": ".join([entry["state"], *(explanation(acts[0]) if acts else ())])


def explanation(act: results.Act) -> list[str]:
    """An act's reason and its note, as far as it has them."""
    return [text for text in (act.get("reason"), act.get("note")) if text]
