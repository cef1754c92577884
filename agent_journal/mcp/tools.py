"""The tools: what each says of itself, what it takes, and the method of `Journal` behind it.

None archives, restores or keeps an entry: that gate is a person's.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from agent_journal.journal import Journal
from agent_journal.mcp.arguments import Argument, Values, of_field
from agent_journal.model import kinds, vitality
from agent_journal.operations.agents.guidance import CITE, TRUST, WHEN

if TYPE_CHECKING:
    from agent_journal import results

INSTRUCTIONS = (
    "The journal records why this repository's code is as it is. Call journal_handshake when you "
    "start, journal_why before you change a file, and journal_decay with worktree after. "
    f"{TRUST} {WHEN} {CITE} Paths are absolute, or from the worktree's root."
)
LARGEST_BUDGET = 12_000  # with its list of entries, such a briefing fills a reply

_AUTHOR = "agent"


class Tool(NamedTuple):
    name: str
    title: str
    description: str
    own: tuple[Argument, ...]
    call: Callable[[Journal, Values], results.Result]
    effect: Literal["reads", "adds", "overrules"] = "reads"

    @property
    def writes(self) -> bool:
        return self.effect != "reads"

    @property
    def arguments(self) -> tuple[Argument, ...]:
        return (*self.own, *[_STAGE] * self.writes, _WORKSPACE, _REPO)


def _flag(name: str, help: str) -> Argument:
    return Argument(name, help, "boolean")


_REPO = Argument("repo", "The path of another worktree of this repository, if you work there.")
_WORKSPACE = Argument("workspace", "Default: reads cover all, and writes go to 'default'.")
_STAGE = _flag("stage", "Add the file to git's index.")
_ID = Argument("id", "The entry's id.", required=True)
_AS_OF = Argument("as_of", "Answer as if it were that day (YYYY-MM-DD).")
_NO_TRACK = _flag("no_track", "Do not count this as a use.")
_CITATIONS = {
    "influences": (
        "influence",
        "What the entry rests on, each as TYPE:ROLE:REF or as an object. The ref of codebase is "
        "PATH:SYMBOL, from the worktree's root; that of journal or tool_result is an id.",
    ),
    "anchors": ("anchor", "Circumstances, each as TYPE:REF or as an object: environment:ID."),
}


def _fields_of(family: kinds.Family) -> tuple[Argument, ...]:
    """`kind`, and the fields of all the family's kinds. Which are required depends on the kind."""
    members = kinds.kinds_of(family)
    owners: dict[str, tuple[kinds.Field, list[str]]] = {}
    for kind in members:
        for field in kinds.all_fields(kind):
            if field.name not in ("id", "time", "author", "base", "accepted"):
                owners.setdefault(field.name, (field, []))[1].append(kind.name)
    needs = {k.name: " and ".join(f.name for f in k.fields if f.required) for k in members}
    needs.pop("environment", None)  # it fills itself in
    told = "; ".join(f"{name} needs {fields}" for name, fields in needs.items())
    found = [Argument("kind", f"{told}.", required=True, choices=tuple(k.name for k in members))]
    for field, names in sorted(owners.values(), key=lambda owned: len(owned[1]) == len(members)):
        argument = of_field(field)._replace(required=False)
        if field.name in _CITATIONS:
            name, help = _CITATIONS[field.name]
            argument = argument._replace(name=name, help=help, alias=field.name)
        elif field.name == "rules":
            argument = argument._replace(name="rule", alias="rules")
        elif len(names) < len(members):
            argument = argument._replace(help=f"{field.help} ({', '.join(names)})")
        found.append(argument)
    return (*found, Argument("id", "Default: made from the title."))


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
    filters = {
        name: values.given.get(name) for name in ("kind", "state", "status", "path", "since")
    }
    return journal.show(values.optional("id"), **filters, track=not values.flag("no_track"))


def _decay(journal: Journal, values: Values) -> results.Result:
    return journal.decay(
        staged=values.flag("staged"),
        rev=values.optional("rev"),
        worktree=values.flag("worktree"),
        codebase=not values.flag("no_codebase"),
        anchors=values.flag("anchors"),
    )


def _record(journal: Journal, values: Values) -> results.Result:
    fields = dict(values.given)
    cited = {field: fields.pop(name, None) for field, (name, _) in _CITATIONS.items()}
    cited["rules"] = fields.pop("rule", None)
    return journal.record(**fields, **cited, author=_AUTHOR)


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
            "Get briefed",
            "Call this when you start: the repository's constraints, the entries on files in play "
            f"and the most relevant others, with a count of what was left out. {TRUST}",
            (
                Argument(
                    "budget",
                    f"The most characters of `text`. Default: {vitality.HANDSHAKE_BUDGET}; "
                    f"at most {LARGEST_BUDGET}.",
                    "integer",
                ),
                _AS_OF,
            ),
            _handshake,
        ),
        Tool(
            "journal_search",
            "Search the journal",
            "Ask before you decide what may have been decided already. A hit with match partial "
            "has only some of the words. It knows no synonyms: with no hit, try other words. "
            "journal_show gives a hit in full.",
            (
                Argument("query", "A question, a few words, or an id.", required=True),
                Argument("limit", f"The most hits. Default: {vitality.SEARCH_LIMIT}.", "integer"),
                _flag("all", "Withdrawn, archived and tombstoned entries too."),
                _NO_TRACK,
                _AS_OF,
            ),
            _search,
        ),
        Tool(
            "journal_why",
            "Why is this code as it is?",
            "Call this before you change code: the live entries that bear on it, with the options "
            "that were rejected and each entry's status in the working files.",
            (
                Argument(
                    "path",
                    "PATH, PATH:LINE or PATH:SYMBOL; absolute, or from the worktree's root.",
                    required=True,
                ),
                _NO_TRACK,
            ),
            lambda journal, v: journal.why(v.text("path"), track=not v.flag("no_track")),
        ),
        Tool(
            "journal_show",
            "Show a record",
            "One record in full, with the status of its citations. Without an id, it lists the "
            "entries, oldest first, as far as a reply has room: journal_search is more direct.",
            (
                _ID._replace(required=False),
                Argument("kind", "List only entries of these kinds.", repeats=True),
                Argument("state", "Only those in these states, such as live.", repeats=True),
                Argument("status", "Only those with these statuses, as drifted.", repeats=True),
                Argument("path", "Only those that bear on this code."),
                Argument("since", "Only those recorded since that day (YYYY-MM-DD)."),
                _NO_TRACK,
            ),
            _show,
        ),
        Tool(
            "journal_trace",
            "Trace what an entry rests on",
            "Go back from an entry through all that it rests on, withdrawn entries included.",
            (Argument("key", "An exact id, subject or cited ref.", required=True),),
            lambda journal, v: journal.trace(v.text("key")),
        ),
        Tool(
            "journal_decay",
            "Check the citations",
            "Check whether what the entries cite still holds: failing (gone), drifted (changed: a "
            "question, not a verdict), passing, or not checked, which is not the same as fine. It "
            "reads the code at HEAD: pass worktree to see what your uncommitted edits do.",
            (
                _flag("worktree", "Check the working files."),
                _flag("staged", "Take the journal and the code from the index."),
                Argument("rev", "Take both from this commit."),
                _flag("no_codebase", "Check no code."),
                _flag("anchors", "Check every anchor, not just environments."),
            ),
            _decay,
        ),
        Tool(
            "journal_explain",
            "Explain an alarm",
            "For each citation of an entry that fails or has drifted at HEAD: the commit that did "
            "it, and the symbol's diff. Read it before you reaffirm or supersede the entry.",
            (_ID,),
            lambda journal, v: journal.explain(v.text("id")),
        ),
        Tool(
            "journal_stats",
            "Count the entries",
            "Counts of the entries by state, kind and vitality.",
            (_AS_OF,),
            lambda journal, v: journal.stats(as_of=v.optional("as_of")),
        ),
        Tool(
            "journal_review",
            "List what might be archived",
            "Entries whose citations are gone, that expired or that nobody uses. It changes "
            "nothing, and only a person can archive: tell them what you see.",
            (Argument("idle_days", "Days without use that make an entry idle.", "integer"), _AS_OF),
            lambda journal, v: journal.review(
                idle_days=v.number("idle_days", None), as_of=v.optional("as_of")
            ),
        ),
        Tool(
            "journal_record",
            "Record an entry",
            f"Write an entry, as author agent. {WHEN} {CITE} Write the code first: symbols are "
            "pinned from the working files. To replace an entry, name it in supersedes. Read the "
            "reply's warnings, and commit its file with the code.",
            (
                *_fields_of("entry"),
                Argument("living", "Refs of influences that may change freely.", repeats=True),
            ),
            _record,
            "adds",
        ),
        Tool(
            "journal_observe",
            "Record an observation",
            "Write down a tool's result or the toolchain, only so that an entry can cite it: as "
            "the influence tool_result:ROLE:ID or the anchor environment:ID. An environment fills "
            "itself in for `tool` (default python).",
            _fields_of("observation"),
            lambda journal, v: journal.observe(**v.given, author=_AUTHOR),
            "adds",
        ),
        Tool(
            "journal_invalidate",
            "Invalidate an entry",
            "Say that an entry was never sound, and with it every entry that rests on it. If it "
            "was right in its day, use journal_record with supersedes instead.",
            (_ID, Argument("reason", "Why it was never sound.", required=True)),
            lambda journal, v: journal.invalidate(
                v.text("id"), v.text("reason"), author=_AUTHOR, stage=v.flag("stage")
            ),
            "overrules",
        ),
        Tool(
            "journal_reaffirm",
            "Reaffirm an entry",
            "Say that an entry still stands though what it cites has changed, and pin it to the "
            "working files. Only after you have read the entry and the change, never to silence "
            "an alarm. The reply has the diff that you accepted.",
            (
                _ID,
                Argument("note", "What you checked, and why the entry stands.", required=True),
                Argument("ref", "Only this citation."),
                Argument("to", "Cite this in its place."),
                _flag("follow", "Cite moved code, or a successor, where it is now."),
                _flag("drop", "The entry no longer rests on it."),
            ),
            _reaffirm,
            "overrules",
        ),
    )
}
