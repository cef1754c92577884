"""`status`: all that waits for a person, on one screen, with the command for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from agent_journal.citations import profiles
from agent_journal.model import times
from agent_journal.model.findings import FAILING, NOT_CHECKABLE, PASSING, Finding, Reason
from agent_journal.model.records import Json, cited_items
from agent_journal.model.wording import count, listing, one_line
from agent_journal.output import findings as shown
from agent_journal.output import phrases
from agent_journal.output.terminal import MARGIN, Page
from agent_journal.session import Session
from agent_journal.session.view import View, describe_briefly, rivalries
from agent_journal.setup import hooks_status
from agent_journal.store import usage

if TYPE_CHECKING:
    from agent_journal import results

_MAX_LISTED = 20
_ON_SCREEN = 3
_NEED_NO_CHECK = ("progress", "blocker")
_MAY_BE_FETCHED = (Reason.UNAVAILABLE, Reason.HISTORY_CUT, Reason.UNJUDGED)


class _Overview(NamedTuple):
    """The part that reads the whole journal. It is cached, with its lists cut short."""

    stamp: str  # of all that it depends on
    uses: int
    counts: results.StatusCounts
    alarms: list[results.Finding]
    rivals: list[results.Rivalry]
    checking_nothing: list[results.Summary]
    proposals: list[results.Proposal]


def status(session: Session) -> results.StatusResult:
    view, has_files = session.current_journal, session.repo.root is not None
    overview = _overview(session, view)
    machine = _alarms_on_this_machine(session, view)
    new = session.uncommitted_alarms()
    counts = overview.counts.copy()
    counts["drifted"] += len(machine)
    counts["uncommitted"] = len(new)
    return {
        "counts": counts,
        "alarms": [*overview.alarms, *(finding.to_json() for finding in machine)][:_MAX_LISTED],
        "uncommitted": [finding.to_json() for finding in new[:_MAX_LISTED]],
        "rivals": overview.rivals,
        "checkingNothing": overview.checking_nothing,
        "proposals": overview.proposals,
        "hooks": hooks_status(session)["hooks"] if has_files else [],
        "against": session.head.describe(),
        **session.problems(view),
    }


def _machine_trait(data: Json) -> list[str]:
    return ["yes" for item, _ in cited_items(data) if item["type"] == "environment"][:1]


def _alarms_on_this_machine(session: Session, view: View) -> list[Finding]:
    """No commit says which tools are on PATH, so those citations are checked every time."""
    entries = view.entries_of(view.store.with_traits("machine", _machine_trait, ["yes"]))
    if not entries:
        return []
    found = session.check_at_head(profiles.STATUS, entries, lambda _, c: c.type == "environment")
    return [finding for finding in found if finding.verdict.troubled]


def _overview(session: Session, view: View) -> _Overview:
    repo, files = session.repo, view.store.files
    day = times.stamp(session.now)[:10]
    stamp = f"{repo.head} {repo.shallow} {view.store.digest} {files.config} {view.workspace} {day}"
    uses = usage.count_uses(session.usage)
    known = _Overview(*cached) if (cached := session.cache.get("status")) else None
    # A use can only end a proposal, and never brings one.
    if known and known.stamp == stamp and (known.uses == uses or not known.proposals):
        return known
    from agent_journal.read.upkeep import review
    from agent_journal.session.verdicts import check_entries

    entries = view.entries()
    live = view.live(entries)
    context = session.checker.context(view, session.head, profiles.CHANGE._replace(summaries=True))
    findings = check_entries(context, entries)
    alarms = sorted((f for f in findings if f.verdict.troubled), key=_is_milder)
    watched = {f.entry.path for f in findings if f.citation.notices_edits or f.verdict.troubled}
    unwatched = [e for e in live if e.path not in watched and e.kind not in _NEED_NO_CHECK]
    rivals, proposals = rivalries(view), review(session, None, None, findings)["proposals"]
    failing = sum(not _is_milder(finding) for finding in alarms)
    unknown = [f for f in findings if f.verdict.status == NOT_CHECKABLE]
    counts: results.StatusCounts = {
        "live": len(live),
        "failing": failing,
        "drifted": len(alarms) - failing,
        "passing": sum(finding.verdict.status == PASSING for finding in findings),
        "notChecked": sum(f.verdict.reason is not Reason.UNVERIFIABLE for f in unknown),
        "uncommitted": 0,
        "rivals": len(rivals),
        "checkingNothing": len(unwatched),
        "proposals": len(proposals),
    }
    overview = _Overview(
        stamp,
        uses,
        counts,
        [finding.to_json() for finding in alarms[:_MAX_LISTED]],
        rivals[:_MAX_LISTED],
        [describe_briefly(entry) for entry in unwatched[:_MAX_LISTED]],
        proposals[:_MAX_LISTED],
    )
    may_fetch = repo.objects.is_partial or repo.shallow
    lacks_objects = may_fetch and any(f.verdict.reason in _MAY_BE_FETCHED for f in unknown)
    # A rule that is not committed yet, and fails at HEAD, is judged by the working files too.
    rules = (f.citation for f in (*alarms, *unknown) if f.citation.is_rule)
    if not (view.damage or lacks_objects or any(map(context.is_uncommitted, rules))):
        session.cache.put("status", overview)
    return overview


def _is_milder(finding: Finding) -> bool:
    return finding.verdict.status != FAILING


def text(page: Page, result: results.StatusResult) -> None:
    counts, place = result["counts"], phrases.checked_at(result["against"])
    if not counts["live"] and not result["alarms"] and not result["damage"]:
        page.line("The journal has no live entries")
        shown.advice(page, "to write one", 'git journal record decision "QUESTION" "CHOICE"')
        shown.advice(page, "to start from your docs", "git journal scan, git journal import FOLDER")
    else:
        tally = {word: cast("int", counts.get(word)) for word in ("failing", "drifted", "passing")}
        said = ", ".join(f"{number:,} {word}" for word, number in tally.items() if number)
        live = count(counts["live"], "live entry", "live entries")
        page.line((f"{live}, {place}: {said or 'nothing was verified'}", "strong"))
    _alarms(page, result["alarms"], counts["failing"] + counts["drifted"])
    if result["alarms"]:
        shown.advice(page, "to settle them", "git journal reaffirm --interactive")
    if number := counts["notChecked"]:
        _section(page, f"{count(number, 'citation')} could not be checked")
        shown.advice(page, "see", "git journal decay --verbose")
    if number := counts["uncommitted"]:
        _section(page, f"Uncommitted work raises {count(number, 'alarm')}")
        _alarms(page, result["uncommitted"], number)
        shown.advice(page, "see", "git journal decay --changed")
    page.gap()
    shown.rivals(page, result["rivals"][:_ON_SCREEN])
    if (more := counts["rivals"] - _ON_SCREEN) > 0:
        shown.advice(page, f"and {more:,} more", "git journal decay")
    if number := counts["checkingNothing"]:
        some = count(number, "entry checks", "entries check")
        _section(page, f"{some} nothing: {_names(result['checkingNothing'], number)}")
        shown.advice(page, "to add a check", "git journal amend ID --rule … or --cite …")
        shown.advice(page, "or let your agent's adopt skill do it", "git journal agent install")
    if number := counts["proposals"]:
        some = count(number, "entry", "entries")
        _section(page, f"{some} might be archived: {_names(result['proposals'], number)}")
        shown.advice(page, "see", "git journal review")
    if lacking := [h for h in result["hooks"] if h["state"] not in ("installed", "managed")]:
        _section(page, f"Hooks that do not run: {listing([hook['name'] for hook in lacking])}")
        shown.advice(page, "fix", "git journal hooks install")


def _section(page: Page, heading: str) -> None:
    page.gap()
    page.line(heading)


def _alarms(page: Page, findings: list[results.Finding], total: int) -> None:
    for finding in findings[:_ON_SCREEN]:
        shown.heading(page, finding["status"], finding)
        ref, what = one_line(finding["ref"] or finding["type"], 100), phrases.problem(finding)
        page.line(MARGIN, ref, "  ", (one_line(what, 100), "faint"))
    if total > _ON_SCREEN:
        page.line(MARGIN, f"and {total - _ON_SCREEN:,} more")


def _names(entries: Sequence[results.Summary], total: int) -> str:
    more = f" and {total - _ON_SCREEN:,} more" if total > _ON_SCREEN else ""
    return ", ".join(map(phrases.name, entries[:_ON_SCREEN])) + more
