"""What every format says in the same words: names, advice, groups of alarms, and summaries.

Nothing here is escaped yet.
"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Final, TypeVar, cast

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
_CLOSED = [reason.code for reason in CLOSED_SINCE]
VITALITY = {"hot": "much used lately", "warm": "used lately", "cold": "little used"}


# Naming entries and findings


def _id_of(item: Named | results.Receipt) -> str:
    """The id of an entry, or of a finding's entry."""
    fields: Mapping[str, object] = item
    return str(fields.get("entryId") or fields["id"])


def name(item: Named) -> str:
    """An entry's id, with its workspace unless that is the usual one."""
    return _in_workspace(_id_of(item), item["workspace"])


def weakened_name(item: results.Weakened) -> str:
    """The entry that is weakened, or the file of the setting."""
    return _in_workspace(item["entryId"], item["workspace"]) if item["entryId"] else item["path"]


def _in_workspace(entry_id: str, workspace: str | None) -> str:
    return entry_id if workspace == DEFAULT_WORKSPACE else f"{entry_id} ({workspace})"


def cited(finding: results.Finding) -> str:
    return finding["ref"] or finding["type"]


def statement(finding: results.Finding) -> str:
    """A finding in one line, for a reader who has no heading with its status."""
    said = f"{cited(finding)}: {verdict(finding)}"
    return said if finding["status"] == PASSING else f"{said}, {problem(finding)}"


def problem(finding: results.Finding) -> str:
    """What is wrong: for a drift the edit itself, and for any other finding its detail."""
    edit = finding.get("summary")
    if finding["status"] == DRIFTED:
        return edit or finding["detail"]
    return f"{finding['detail']}: {edit}" if edit else finding["detail"]


def where(place: results.Place | results.Damage | results.StaleMention) -> str:
    """In the form that editors and terminals open."""
    return f"{one_line(place['path'], 200)}:{place['line']}"


def places(finding: results.Finding, most: int) -> tuple[list[results.Place], int]:
    """The first places where a rule is broken, and how many more there are to report."""
    shown = finding.get("places", [])[:most]
    return shown, finding.get("new", finding["count"]) - len(shown) if shown else 0


def changed_calls(finding: results.Finding) -> list[results.Place]:
    """Only the findings of `diff` have any."""
    return cast("list[results.Place]", finding.get("calls", []))


def chain(place: results.Place) -> str:
    """The files through which a place leads on; empty where its own import says it all."""
    links = place.get("chain", [])
    return " → ".join(links) if len(links) > 2 else ""


# What to run next


def command(verb: str, item: Named | results.Receipt, *arguments: str) -> str:
    words = ["git", "journal", verb, _id_of(item), *arguments]
    if item["workspace"] != DEFAULT_WORKSPACE:
        words += ["--workspace", item["workspace"]]
    return shlex.join(words)


def _with_note(verb: str, item: Named, *arguments: str) -> str:
    return f'{command(verb, item, *arguments)} --note "…"'


def next_step(finding: results.Finding) -> tuple[str, str]:
    """A label and a command: the fix where that is plain, and else a closer look."""
    if "movedTo" in finding or finding.get("current"):
        return "fix", fixes(finding)[0][1]
    flags = ["--online"] if "fetchedAt" in finding else []
    return "see", command("explain", finding, *flags)


def fixes(finding: results.Finding) -> list[tuple[str, str]]:
    """The commands that settle an alarm, each after what has to be so for it to be right."""
    ref, when = finding["ref"] or "", "if it still stands"
    is_rule = finding["type"] in RULE_TYPES.values()
    if "movedTo" in finding and "fetchedAt" in finding:
        # Only the machine that asked has the answer which `--follow` needs.
        flags = ["--ref", ref, "--to", finding["movedTo"]]
    elif "movedTo" in finding or len(finding.get("supersededBy", ())) == 1:
        flags = ["--follow"]
    elif finding["reason"] == "violated" and _can_accept_violations(ref):
        when, flags = "if this is a deliberate exception", ["--accept"]
    elif finding["reason"] == "violated":
        when, flags = "if the rule asks too much", ["--ref", ref, "--to", "…"]
    elif not is_rule and finding["reason"] in _CLOSED:
        flags = []
    elif is_rule or "fetchedAt" in finding:
        flags = ["--ref", ref, "--to", "…"]
    elif "namesake" in finding:
        flags = ["--ref", ref, "--to", finding["namesake"]]
    elif finding["reason"] in ("file-missing", "symbol-missing", "moved"):
        # No one place is known to have the code now.
        drop = _with_note("reaffirm", finding, "--ref", ref, "--drop")
        redirect = _with_note("reaffirm", finding, "--ref", ref, "--to", "REF")
        return [(when, redirect), ("if it stands without that code", drop)]
    elif "unparsed" in finding or finding.get("current"):
        flags = ["--ref", ref]
    elif finding["reason"] == "changed":
        flags = []
    else:
        flags = ["--ref", ref, "--drop"]
    return [(when, _with_note("reaffirm", finding, *flags))]


def is_unchanged_move(finding: results.Finding) -> bool:
    """Whether cited code is known to be elsewhere, and as it was. A rule goes by a name alone."""
    has_moved = finding["reason"] == "moved" and "movedTo" in finding
    has_changed = "changes" in finding or "edited" in finding
    return has_moved and not has_changed and finding["type"] not in RULE_TYPES.values()


def _can_accept_violations(sentence: str) -> bool:
    """What breaks a `change` rule lies in a branch, so no version of the code has it."""
    from agent_journal.model.sentences import FileRule, parse

    rule = parse(sentence)
    return not (isinstance(rule, FileRule) and rule.subject == "change")


def rivalry(rivals: results.Rivalry) -> tuple[str, list[tuple[str, str]]]:
    """What is contested, and the commands that settle it."""
    if not rivals["rule"]:
        *others, last = rivals["successors"]
        newest: results.Rivalry = {**rivals, "id": last}
        how_many = "both" if len(others) == 1 else "all"
        return f"{', '.join(others)} and {last} {how_many} supersede it", [
            ("to keep the last", command("amend", newest, *(f"--supersedes={x}" for x in others))),
            ("if they stand together, for each", _with_note("confirm", newest)),
        ]
    kept = [version for version in rivals["versions"] if version]
    choices = [
        (f"to give up '{each}'", _with_note("reaffirm", rivals, "--ref", each, "--drop"))
        for each in kept
    ]
    said = " and ".join(f"'{each}'" for each in kept) + " both hold"
    if len(kept) == 1:
        said = f"one dropped it, and '{kept[0]}' holds"
        keep = _with_note("reaffirm", rivals, "--ref", kept[0], "--to", kept[0])
        choices.append(("to keep it", keep))
    return f"two branches changed a rule: {said}", choices


# Groups of alarms


def alarms_by_entry(findings: Sequence[AnyFinding]) -> list[list[AnyFinding]]:
    """The findings that need attention, grouped by entry, with the failing first."""
    groups: dict[tuple[str, str], list[AnyFinding]] = {}
    for status in TROUBLED:
        for finding in findings:
            if finding["status"] == status:
                groups.setdefault((finding["workspace"], finding["entryId"]), []).append(finding)
    return list(groups.values())


def alarms_in_order(findings: Sequence[AnyFinding]) -> list[AnyFinding]:
    return [finding for group in alarms_by_entry(findings) for finding in group]


def alarms_by_cause(
    findings: Sequence[AnyFinding],
) -> tuple[list[list[AnyFinding]], list[list[AnyFinding]]]:
    """The alarms that several entries share, by their cause, and all others by entry."""
    by_cause: dict[tuple[str, ...], list[AnyFinding]] = {}
    alarms = alarms_in_order(findings)
    for finding in alarms:
        by_cause.setdefault(_sameness(finding), []).append(finding)
    shared = [same for same in by_cause.values() if len(one_per_entry(same)) > 1]
    in_shared = {id(finding) for same in shared for finding in same}
    return shared, alarms_by_entry([finding for finding in alarms if id(finding) not in in_shared])


def _sameness(finding: results.Finding) -> tuple[str, ...]:
    """Alarms for which this is equal are shown as one."""
    return finding["status"], *_cause(finding), *map(where, finding.get("places", ()))


def _cause(finding: results.Finding) -> tuple[str, str]:
    """What is wrong, and with what, in words that leave the entry out."""
    if finding["reason"] == "file-missing" and "path" in finding and "namesake" not in finding:
        return finding["path"], "it does not exist"
    if finding["reason"] == "changed" and finding["summary"] != finding["detail"]:
        # Citations of a class, of its method and of a piece of that can all meet one edit.
        return finding.get("path", ""), finding["summary"]
    return cited(finding), problem(finding)


def shared_cause(findings: Sequence[results.Finding]) -> tuple[str, str]:
    """`_cause`, with the ref if all have the same."""
    cause, detail = _cause(findings[0])
    is_one_ref = findings[0]["reason"] == "changed" and len({f["ref"] for f in findings}) == 1
    return (findings[0]["ref"] or cause) if is_one_ref else cause, detail


def one_per_entry(findings: Iterable[AnyFinding]) -> list[AnyFinding]:
    return list({(f["workspace"], f["entryId"]): f for f in findings}.values())


# Verdicts and summaries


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
    said = {status: f"{tally[status]:,} {status.replace('-', ' ')}" for status in order}
    said[PASSING] += f" ({worth})"
    return ", ".join(said[status] for status in order if tally[status])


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


def scan_summary(result: results.ScanResult) -> str:
    found, pages = len(result["findings"]), count(len(result["pages"]), "page")
    if any(finding["status"] == "drifted" for finding in result["findings"]):
        pages += " and in comments"
    if result["complete"]:
        return f"{count(found, 'stale mention') if found else 'No stale mention'} in {pages}"
    lack = "this clone lacks some of the history"
    if found:
        return f"At least {count(found, 'stale mention')} in {pages}: {lack}"
    return f"Cannot tell what is stale in {pages}: {lack}"


def stale_cause(finding: results.StaleMention) -> str:
    """The commit that made a mention stale."""
    commit = finding["commit"]
    verb = "written in" if finding["reason"] == "dead-link" else "by"
    return f"{verb} {commit['id'][:7]}  {commit['date'][:10]}  {one_line(commit['subject'], 100)}"


# What an entry says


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
    if len(lines) > most:
        return [*lines[:most], f"… and {len(lines) - most:,} more lines"]
    return lines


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
