"""The tools: what each says of itself, what it takes, and the method of `Journal` behind it.

None archives, restores or keeps an entry, accepts a violation or drops a rule: a person does.
The list is sent in every session, so an argument is described only where its name is not enough.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from agent_journal import results
from agent_journal.agents.guidance import RULE_FORMS
from agent_journal.journal import Journal
from agent_journal.mcp import arguments
from agent_journal.mcp.arguments import Argument, Values, flag
from agent_journal.model import vitality

LARGEST_BUDGET = 12_000  # with its list of entries, such a briefing fills a reply

_AUTHOR = "agent"


class Tool(NamedTuple):
    name: str
    description: str
    own: tuple[Argument, ...]
    call: Callable[[Journal, Values], results.Result]
    result: type
    effect: Literal["reads", "adds", "overrules"] = "reads"

    @property
    def writes(self) -> bool:
        return self.effect != "reads"

    @property
    def arguments(self) -> tuple[Argument, ...]:
        return (*self.own, _STAGE if self.writes else _BRIEF, _WORKSPACE[self.writes], _REPO)


_STAGE = flag("stage", "git add it.")
_BRIEF = flag("brief", "Omit what passes.")
_WORKSPACE = Argument("workspace", "Default: all."), Argument("workspace", "Default: 'default'.")
_REPO = Argument("repo", "Another worktree's path.")
_ID = Argument("id", required=True)
_AS_OF = Argument("as_of", "YYYY-MM-DD")
_NO_TRACK = flag("no_track", "Count no use.")
_SHOW_FILTERS = (
    *(Argument(name, repeats=True) for name in ("kind", "state", "status")),
    Argument("path", "Absolute, or from the root."),
    Argument("since", "YYYY-MM-DD"),
)


def _handshake(journal: Journal, values: Values) -> results.Result:
    budget = values.number("budget", vitality.HANDSHAKE_BUDGET)
    result = journal.handshake(budget=min(budget, LARGEST_BUDGET), as_of=values.optional("as_of"))
    if budget > LARGEST_BUDGET:
        result["warnings"].append(
            f"the budget was lowered to {LARGEST_BUDGET:,}, the most there is"
        )
    return result


def _search(journal: Journal, values: Values) -> results.Result:
    return journal.search(
        values.text("query"),
        limit=values.number("limit", vitality.SEARCH_LIMIT),
        all=values.flag("all"),
        track=not values.flag("no_track"),
        as_of=values.optional("as_of"),
    )


def _show(journal: Journal, values: Values) -> results.Result:
    filters = {argument.name: values.given.get(argument.name) for argument in _SHOW_FILTERS}
    return journal.show(values.optional("id"), **filters, track=not values.flag("no_track"))


def _decay(journal: Journal, values: Values) -> results.Result:
    return journal.decay(
        staged=values.flag("staged"),
        rev=values.optional("rev"),
        worktree=values.flag("worktree"),
        changed=values.flag("changed"),
        codebase=not values.flag("no_codebase"),
        anchors=values.flag("anchors"),
    )


def _record(journal: Journal, values: Values) -> results.Result:
    return journal.record(**arguments.keywords(values), author=_AUTHOR)


def _amend(journal: Journal, values: Values) -> results.Result:
    return journal.amend(**arguments.keywords(values), only_uncommitted=True)


def _reaffirm(journal: Journal, values: Values) -> results.Result:
    return journal.reaffirm(
        values.text("id"),
        values.text("note"),
        ref=values.optional("ref"),
        to=values.optional("to"),
        follow=values.flag("follow"),
        drop=values.flag("drop"),
        author=_AUTHOR,
        stage=values.flag("stage"),
    )


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "journal_handshake",
            "The constraints and the most relevant entries. Call it at the start, unless a hook "
            "has briefed you.",
            (Argument("budget", "Characters.", "integer"), _AS_OF),
            _handshake,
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
            _search,
            results.SearchResult,
        ),
        Tool(
            "journal_why",
            "Call before you change code, with brief: the entries and rules that bear on it.",
            (
                Argument("path", "PATH[:LINE|:SYMBOL], absolute or from the root.", required=True),
                _NO_TRACK,
            ),
            lambda journal, v: journal.why(v.text("path"), track=not v.flag("no_track")),
            results.WhyResult,
        ),
        Tool(
            "journal_show",
            "One record in full, or the entries that pass the filters.",
            (Argument("id"), *_SHOW_FILTERS, _NO_TRACK),
            _show,
            results.ShowResult,
        ),
        Tool(
            "journal_trace",
            "All that an id, a subject or a cited ref rests on.",
            (Argument("key", required=True),),
            lambda journal, v: journal.trace(v.text("key")),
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
            _decay,
            results.DecayResult,
        ),
        Tool(
            "journal_rule",
            f"Try rules on the working files before you record them: {'; '.join(RULE_FORMS)}",
            (Argument("sentence", required=True, repeats=True, alias="rule"),),
            lambda journal, v: journal.rule(*v.given["sentence"] or [""]),
            results.RuleResult,
        ),
        Tool(
            "journal_explain",
            "The commit and the diff behind an entry's alarms.",
            (_ID,),
            lambda journal, v: journal.explain(v.text("id")),
            results.ExplainResult,
        ),
        Tool(
            "journal_status",
            "Alarms, and all else that waits for a person.",
            (),
            lambda journal, _: journal.status(),
            results.StatusResult,
        ),
        Tool(
            "journal_stats",
            "Counts of the records.",
            (_AS_OF,),
            lambda journal, v: journal.stats(as_of=v.optional("as_of")),
            results.StatsResult,
        ),
        Tool(
            "journal_review",
            "Entries that a person might archive.",
            (Argument("idle_days", type="integer"), _AS_OF),
            lambda journal, v: journal.review(
                idle_days=v.number("idle_days", None), as_of=v.optional("as_of")
            ),
            results.ReviewResult,
        ),
        Tool(
            "journal_record",
            "Record what the code cannot tell: a choice, a rejected option, an assumption. Never "
            "a task log. Write the code first, and cite the symbols that it rests on, or "
            "model_knowledge.",
            arguments.RECORD,
            _record,
            results.NewEntryResult,
            "adds",
        ),
        Tool(
            "journal_amend",
            "Correct an uncommitted entry. Fields are journal_record's; lists are added to.",
            arguments.AMEND,
            _amend,
            results.AmendResult,
            "overrules",
        ),
        Tool(
            "journal_observe",
            "Note a tool's result or the toolchain, for an entry to cite.",
            arguments.OBSERVE,
            lambda journal, v: journal.observe(**v.given, author=_AUTHOR),
            results.RecordResult,
            "adds",
        ),
        Tool(
            "journal_confirm",
            "Say that an entry proved right, and what showed it.",
            (_ID, Argument("note", required=True)),
            lambda journal, v: journal.confirm(
                v.text("id"), v.text("note"), author=_AUTHOR, stage=v.flag("stage")
            ),
            results.ActResult,
            "adds",
        ),
        Tool(
            "journal_invalidate",
            "Say that an entry was never sound. If it was right in its day, supersede it instead.",
            (_ID, Argument("reason", required=True)),
            lambda journal, v: journal.invalidate(
                v.text("id"), v.text("reason"), author=_AUTHOR, stage=v.flag("stage")
            ),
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
            _reaffirm,
            results.ReaffirmResult,
            "overrules",
        ),
    )
}
