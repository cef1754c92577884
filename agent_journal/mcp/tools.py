"""The tools: what each says of itself, what it takes, and the method of `Journal` behind it.

None archives, restores or keeps an entry, accepts a violation or drops a rule: a person does.
The list is sent in every session, so an argument is described only where its name is not enough.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from agent_journal import results
from agent_journal.agents.guidance import RULE_FORMS
from agent_journal.journal import Journal
from agent_journal.mcp import arguments
from agent_journal.mcp.arguments import Argument, flag
from agent_journal.model import kinds
from agent_journal.model.records import Json

LARGEST_BUDGET = 12_000  # with its list of entries, such a briefing fills a reply


class Tool(NamedTuple):
    """`journal_X` calls the method `X` of `Journal`, whose keywords are its arguments."""

    name: str
    description: str
    own: tuple[Argument, ...]
    result: type
    effect: Literal["reads", "adds", "overrules"] = "reads"

    @property
    def writes(self) -> bool:
        return self.effect != "reads"

    @property
    def arguments(self) -> tuple[Argument, ...]:
        return (*self.own, *(_FOR_WRITES if self.writes else _FOR_READS))

    def call(self, journal: Journal, values: Json) -> results.Result:
        method, keywords = self.name.removeprefix("journal_"), arguments.keywords(values)
        if method == "handshake":
            return _handshake(journal, **keywords)
        if method == "rule":
            return journal.rule(*values["sentence"] or [""])
        if self.writes:
            keywords |= {"only_uncommitted": True} if method == "amend" else {"author": "agent"}
        result: results.Result = getattr(journal, method)(**keywords)
        return result


_REPO = Argument("repo", "Another worktree's path.")
_FOR_READS = (flag("brief", "Omit what passes."), Argument("workspace", "Default: all."), _REPO)
_FOR_WRITES = (flag("stage", "git add it."), Argument("workspace", "Default: 'default'."), _REPO)
_ID = Argument("id", required=True)
_AS_OF = Argument("as_of", "YYYY-MM-DD")
_NO_TRACK = flag("no_track", "Count no use.")
_SHOW_FILTERS = (
    *(Argument(name, repeats=True) for name in ("kind", "state", "status")),
    Argument("path", "Absolute, or from the root."),
    Argument("since", "YYYY-MM-DD"),
)


def _handshake(
    journal: Journal, budget: int = kinds.HANDSHAKE_BUDGET, as_of: str | None = None
) -> results.Result:
    result = journal.handshake(budget=min(budget, LARGEST_BUDGET), as_of=as_of)
    if budget > LARGEST_BUDGET:
        lowered = f"the budget was lowered to {LARGEST_BUDGET:,}, the most there is"
        result["warnings"].append(lowered)
    return result


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "journal_handshake",
            "The constraints and the most relevant entries. Call it at the start, unless a hook "
            "has briefed you.",
            (Argument("budget", "Characters.", "integer"), _AS_OF),
            results.HandshakeResult,
        ),
        Tool(
            "journal_search",
            "Ask before you decide what may be decided already. With no hit, see weak and "
            "try other words.",
            (
                Argument("query", required=True),
                Argument("limit", type="integer"),
                flag("all", "Withdrawn entries too."),
                _NO_TRACK,
                _AS_OF,
            ),
            results.SearchResult,
        ),
        Tool(
            "journal_why",
            "Call before you change code, with brief: the entries and rules that apply to it.",
            (
                Argument("path", "PATH[:LINE|:SYMBOL], absolute or from the root.", required=True),
                _NO_TRACK,
            ),
            results.WhyResult,
        ),
        Tool(
            "journal_show",
            "One record in full, or the entries that pass the filters.",
            (Argument("id"), *_SHOW_FILTERS, _NO_TRACK),
            results.ShowResult,
        ),
        Tool(
            "journal_trace",
            "All that an id, a subject or a cited ref rests on.",
            (Argument("key", required=True),),
            results.TraceResult,
        ),
        Tool(
            "journal_decay",
            "Check citations and rules, by default at HEAD. After your edits pass changed, for "
            "only what uncommitted work broke.",
            (
                flag("changed"),
                flag("worktree", "All, in the working files."),
                flag("staged"),
                Argument("rev"),
                flag("no_codebase", "Check no code."),
                flag("anchors", "Check every anchor."),
            ),
            results.DecayResult,
        ),
        Tool(
            "journal_rule",
            f"Try rules on the working files before you record them: {'; '.join(RULE_FORMS)}",
            (Argument("sentence", required=True, repeats=True, alias="rule"),),
            results.RuleResult,
        ),
        Tool(
            "journal_explain",
            "The commit and the diff behind an entry's alarms.",
            (_ID,),
            results.ExplainResult,
        ),
        Tool(
            "journal_status",
            "Alarms, and all else that waits for a person.",
            (),
            results.StatusResult,
        ),
        Tool(
            "journal_stats",
            "Counts of the records.",
            (_AS_OF,),
            results.StatsResult,
        ),
        Tool(
            "journal_review",
            "Entries that a person might archive.",
            (Argument("idle_days", type="integer"), _AS_OF),
            results.ReviewResult,
        ),
        Tool(
            "journal_record",
            "Record what the code cannot tell: a choice, a rejected option, an assumption. Never "
            "a task log. Write the code first, and cite the symbols that it rests on, or "
            "model_knowledge.",
            arguments.RECORD,
            results.NewEntryResult,
            "adds",
        ),
        Tool(
            "journal_amend",
            "Correct an uncommitted entry. Fields are journal_record's; lists are added to.",
            arguments.AMEND,
            results.AmendResult,
            "overrules",
        ),
        Tool(
            "journal_observe",
            "Note a tool's result or the toolchain, for an entry to cite.",
            arguments.OBSERVE,
            results.RecordResult,
            "adds",
        ),
        Tool(
            "journal_confirm",
            "Say that an entry proved right, and what showed it.",
            (_ID, Argument("note", required=True)),
            results.ActResult,
            "adds",
        ),
        Tool(
            "journal_invalidate",
            "Say that an entry was never sound. If it was right in its day, supersede it instead.",
            (_ID, Argument("reason", required=True)),
            results.InvalidateResult,
            "overrules",
        ),
        Tool(
            "journal_reaffirm",
            "Say that an entry stands though its code changed, and note what you checked. Never "
            "to silence an alarm. For one citation, ref: replace it by to, follow its move, or "
            "drop it.",
            (
                _ID,
                Argument("note", required=True),
                Argument("ref"),
                Argument("to"),
                flag("follow"),
                flag("drop"),
            ),
            results.ReaffirmResult,
            "overrules",
        ),
    )
}
