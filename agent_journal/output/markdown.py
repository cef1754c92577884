"""Markdown: the reports of `diff`, `decay` and `scan` for a reviewer, and their pieces.

In a piece, users' text stays text: no markup, no HTML, no mentions.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from agent_journal.model.wording import count, listing, one_line
from agent_journal.output import phrases
from agent_journal.output.terminal import safe

if TYPE_CHECKING:
    from agent_journal import results

BUDGET = 60_000  # characters; a comment on GitHub holds 65,536

_FOLDED = "Nearby entries, which still pass"
_RIVALS = "Rivals: two branches answered one entry"
_MAX_SHARING = 30
_MAX_FIELDS = 12
_MAX_CITATIONS = 5
_MAX_PLACES = 10
_DIFF_LINES = 40
_DIFF_CHARACTERS = 3000

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_NO_WIDTH = "&#8203;"
_SPECIAL = re.compile(
    # Hosts find mentions, issue numbers, links and emoji after parsing, past any backslash.
    r"(?P<host>[@#!](?=\w)|:(?=//|[\w+-]{1,40}:)|(?<=\bwww)\.)"
    r"|(?P<number>^\d+)(?=[.)](?: |$))(?P<dot>.)"
    r"|[&<>\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
)


def text(value: str, limit: int = 600) -> str:
    """One line of prose."""
    return _SPECIAL.sub(_defused, safe(one_line(value, limit)))


def _defused(found: re.Match[str]) -> str:
    if found["host"]:
        return found[0] + _NO_WIDTH
    if found["number"]:
        return f"{found['number']}\\{found['dot']}"
    return _ENTITIES.get(found[0]) or f"\\{found[0]}"


def plain(value: str, limit: int = 600) -> str:
    """One line for an editor. VS Code finds `[links](command:…)` and `$(icons)` in any text."""
    return re.sub(r"(?<=[\]$])\(", "\N{ZERO WIDTH SPACE}(", safe(one_line(value, limit)))


def code(value: str, limit: int = 300) -> str:
    flat = safe(one_line(value, limit)) or " "
    ticks = "`" * (_longest_run(flat) + 1)
    pad = " " if "`" in flat else ""
    return f"{ticks}{pad}{flat}{pad}{ticks}"


def fenced(value: str, language: str) -> str:
    fence = "`" * max(_longest_run(value) + 1, 3)
    return "\n".join([fence + language, *map(safe, value.split("\n")), fence])


def _longest_run(value: str) -> int:
    return max(map(len, re.findall("`+", value)), default=0)


# The reports


def diff(result: results.DiffResult) -> str:
    endangered = _alarms(result["broken"] + result["touched"], result["endangered"])
    changed, repaired = result["entries"], result["repaired"]
    return _document(
        phrases.diff_summary(result),
        result["damage"],
        {
            "This change makes the journal check less": map(_weakened, result["weakened"]),
            _RIVALS: map(_rivalry, result["rivals"]),
            "New in the journal": map(_added, changed["added"]),
            "Decisions that this change endangers": endangered,
            "No longer checked": map(_detailed, result["unchecked"]),
            "Reaffirmed": map(_reaffirmed, result["reaffirmed"]),
            "Withdrawn": (_item(e, text(phrases.why_withdrawn(e))) for e in changed["withdrawn"]),
            "Restored": (_item(entry, "live again") for entry in changed["restored"]),
            "Edited after they were committed": map(_edited, changed["edited"]),
            "Removed": (_item(entry, code(entry["path"])) for entry in changed["removed"]),
            "Repaired": (_item(f, f"{code(f['ref'] or '')} passes again") for f in repaired),
            _FOLDED: map(_detailed, result["nearby"]),
        },
    )


def decay(report: results.DecayResult) -> str:
    alarms = _alarms(report["findings"], [])
    return _document(
        phrases.decay_summary(report) + ".",
        report["damage"],
        {"Needs attention": alarms, _RIVALS: map(_rivalry, report["rivals"])},
    )


def scan(result: results.ScanResult) -> str:
    stale = map(_stale, result["findings"])
    return _document(
        phrases.scan_summary(result) + ".", [], {"Mentions of code that is gone": stale}
    )


def _stale(finding: results.StaleMention) -> str:
    place = code(phrases.where(finding))
    fate = f"moved to {code(finding['movedTo'])}" if "movedTo" in finding else "is gone"
    fate = "leads nowhere" if finding["reason"] == "dead-link" else fate
    return f"- {place}: {code(finding['mention'])} {fate}, {text(phrases.stale_cause(finding))}"


def _document(
    summary: str, damage: list[results.Damage], sections: dict[str, Iterable[str]]
) -> str:
    damaged = (f"- {code(d['path'])}, line {d['line']}: {text(d['message'])}" for d in damage)
    everything = {"Damaged files: the counts may be too low": damaged, **sections}
    filled = {title: blocks for title, found in everything.items() if (blocks := list(found))}
    parts = ["## Decision journal", summary]
    room = BUDGET - 200 * (len(filled) + 2)
    # Short sections take what they need first, so that no long one crowds the others out.
    kept = {}
    for done, title in enumerate(sorted(filled, key=lambda t: sum(map(len, filled[t])))):
        kept[title] = list(_within(filled[title], room // (len(filled) - done)))
        room -= sum(len(block) + 2 for block in kept[title])
    for title, blocks in filled.items():
        joint = "\n" if blocks[0].startswith("- ") else "\n\n"
        body = [joint.join(kept[title])]
        if left := len(blocks) - len(kept[title]):
            body.append(f"_{count(left, 'more is', 'more are')} left out for length._")
        if title == _FOLDED:
            parts += [f"<details><summary>{title} ({len(blocks):,})</summary>", *body, "</details>"]
        else:
            parts += [f"### {title}", *body]
    return _paragraphs(parts)


def _within(blocks: list[str], room: int) -> Iterator[str]:
    for block in blocks:
        if len(block) + 2 <= room:
            room -= len(block) + 2
            yield block


def _title(item: phrases.Named) -> str:
    return f"#### {text(item['title'], 200)}"


def _item(item: phrases.Named, more: str) -> str:
    return f"- {text(item['title'], 200)} ({code(phrases.name(item))}): {more}"


def _detailed(item: results.Finding | results.NearbyEntry) -> str:
    return _item(item, f"{code(item['ref'] or '')}: {text(item['detail'])}")


def _reasoning(entry: results.Entry) -> list[str]:
    pairs = phrases.labelled_fields(entry)
    lines = [f"- **{label.capitalize()}:** {text(value)}" for label, value in pairs[:_MAX_FIELDS]]
    return lines + _more(len(pairs) - _MAX_FIELDS)


def _more(left_out: int) -> list[str]:
    """The last item of a list that was cut short; none if it is whole."""
    return [f"- and {left_out:,} more"] if left_out > 0 else []


def _paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _byline(entry: results.Summary) -> str:
    author = "by an agent" if entry.get("author") == "agent" else ""
    facts = [entry["kind"], author, str(entry.get("time", ""))[:10]]
    return " · ".join([code(phrases.name(entry)), *filter(None, facts)])


def _added(entry: results.Entry) -> str:
    lines = _reasoning(entry)
    cited = [code(c["ref"]) if c["ref"] else "model knowledge" for c in entry["influences"]]
    lines += [f"- **Rule:** {code(sentence)}" for sentence in entry.get("rules", [])[:_MAX_FIELDS]]
    lines += [f"- **Until:** {code(sentence)}" for sentence in entry.get("until", [])[:_MAX_FIELDS]]
    if cited or not entry.get("rules"):
        lines.append(f"- **Cites:** {listing(cited) or 'nothing'}")
    if old := entry.get("supersedes"):
        lines.append(f"- **Supersedes:** {listing([code(name) for name in old])}")
    return "\n\n".join([_title(entry), _byline(entry), "\n".join(lines)])


def _weakened(item: results.Weakened) -> str:
    owner = code(phrases.weakened_name(item))
    if item["title"]:
        owner = f"{text(item['title'], 200)} ({owner})"
    return f"- {code(item['ref'])} of {owner}: {text(item['detail'])}"


def _rivalry(rivals: results.Rivalry) -> str:
    said, [(when, command), *_] = phrases.rivalry(rivals)
    return _item(rivals, f"{text(said)}; {when}: {code(command, 600)}")


def _edited(record: results.EditedRecord) -> str:
    lines = "\n".join(phrases.edits(record, _DIFF_LINES))
    return "\n\n".join([_title(record), code(phrases.name(record)), fenced(lines, "diff")])


def _alarms(findings: Sequence[results.Finding], endangered: list[results.Entry]) -> list[str]:
    """An entry among `endangered` is shown with its reasoning."""
    entries = {phrases.name(entry): entry for entry in endangered}
    shared, groups = phrases.alarms_by_cause(findings)
    alone = (_alarm(group, entries.get(phrases.name(group[0]))) for group in groups)
    return [*map(_shared_alarm, shared), *alone]


def _shared_alarm(findings: Sequence[results.Finding]) -> str:
    first, entries = findings[0], phrases.one_per_entry(findings)
    cause, detail = phrases.shared_cause(findings)
    said = _what(first) if "summary" in first else text(detail)
    lines = [f"- {text(f['title'], 200)} ({code(phrases.name(f))})" for f in entries[:_MAX_SHARING]]
    lines += _more(len(entries) - _MAX_SHARING)
    parts = [
        f"#### {code(cause)}",
        f"**{first['status'].capitalize()}:** {said}.",
        *_evidence(first),
        f"{len(entries):,} entries rest on it:",
        "\n".join(lines),
        *(f"For each, {when}: {code(command, 600)}" for when, command in phrases.fixes(first)),
    ]
    return _paragraphs(parts)


def _alarm(group: Sequence[results.Finding], entry: results.Entry | None) -> str:
    parts = [_title(group[0]), _byline(entry) if entry else code(phrases.name(group[0]))]
    if entry:
        parts.append("\n".join(_reasoning(entry)))
    for finding in group[:_MAX_CITATIONS]:
        again = ", again" if finding.get("was") == finding["status"] else ""
        label = f"**{finding['status'].capitalize()}{again}:**"
        parts.append(f"{label} {code(phrases.cited(finding))}: {_what(finding)}.")
        parts += _evidence(finding)
    if len(group) > _MAX_CITATIONS:
        parts.append(f"_And {count(len(group) - _MAX_CITATIONS, 'more citation')}._")
    for when, command in phrases.fixes(group[0]):
        parts.append(f"{when.capitalize()}: {code(command, 600)}")
    return _paragraphs(parts)


def _what(finding: results.Finding) -> str:
    is_edit = finding.get("summary", finding["detail"]) != finding["detail"]
    return code(phrases.problem(finding), 400) if is_edit else text(finding["detail"])


def _evidence(finding: results.Finding) -> list[str]:
    """Its diff, the calls that changed with it, and the places that break its rule."""
    calls = (f"- A call changed at {_place(call)}" for call in phrases.changed_calls(finding))
    shown, left_out = phrases.places(finding, _MAX_PLACES)
    places = [*(f"- {_place(place)}" for place in shown), *_more(left_out)]
    return [_diff(finding), "\n".join(calls), "\n".join(places)]


def _place(place: results.Place) -> str:
    where, chain = phrases.where(place), phrases.chain(place)
    return f"{code(where)}: {code(place['text'])}" + (f", by way of {code(chain)}" if chain else "")


def _reaffirmed(entry: results.Reaffirmation) -> str:
    parts = [_title(entry), _byline(entry), f"**Note:** {text(entry['note'] or 'none')}"]
    for cited in entry["citations"][:_MAX_CITATIONS]:
        fate = f"is now {code(cited['to'])}" if cited["to"] else "is accepted as it now is"
        parts.append(
            f"{code(cited['ref'] or cited['type'])} {'is dropped' if cited['drop'] else fate}."
        )
        parts.append(_diff(cited))
    return _paragraphs(parts)


def _diff(item: results.Finding | results.ReaffirmedCitation) -> str:
    lines = str(item.get("diff") or "").split("\n")[2:]
    shown = "\n".join(lines[:_DIFF_LINES])[:_DIFF_CHARACTERS]
    cut = "\n… the rest is left out" if shown != "\n".join(lines) else ""
    return fenced(shown + cut, "diff") if shown else ""
