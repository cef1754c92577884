"""What `record` tells the author: what each pin covers, similar entries, and a rule to try."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

from agent_journal.git.objects import Unavailable
from agent_journal.model import ids, refs
from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Citation, Json, Pin, Record
from agent_journal.search import words
from agent_journal.session import Session
from agent_journal.session.view import View, describe_briefly

if TYPE_CHECKING:
    from agent_journal import results

_LONG = 25  # lines, from which most edits to a symbol are about something else
_MAX_HELPERS = 20
_MAX_SIMILAR = 5
_LEAST_OVERLAP = 0.6  # of the words of both titles, the share that each of them has
_TITLE_LENGTH = 300

# The first that fits the statement gives the form.
_WHOLE_FORMS = (
    (r"\bcycl(?:e|ic)|\bacyclic|\bcircular", "no cycle in FOLDER"),
    (r"\blayer(?:s|ed|ing)\b", "layers UPPER > LOWER"),
    (r"\b(?:each other|one another)\b", "layers FOLDER/*"),
    (
        r"\bchangelog|\bin sync\b|\bchang\w+\b.*\b(?:needs?|requires?|also)\b",
        "change REF needs GLOB",
    ),
)
_FORMS = (
    (r"\bimport|\bknows? nothing|\bstands? alone|\bindependent|\blayer", "import NAME"),
    (r"\bdependenc|\bdepends?\b|\bpackages?\b|\blibrar", "dependency NAME"),
    (r"\bcall|\binvok|\bprint|\w\(\)", "call NAME"),
    (r"\bus(?:e[sd]?|ing)\b|`\w+(?:\.|::)\w+`", "use NAME"),
)
_QUOTED = re.compile(r"`([\w./@:!-]{1,60})(?:\(\))?`")
_FORBIDS = re.compile(r"\b(?:no|not|never|nothing|without|alone|independent)\b|n't\b", re.I)


def pin_summaries(session: Session, entry: Record) -> Iterator[results.PinSummary]:
    for citation in entry.citations():
        if (pin := citation.pin) is None:
            continue
        summary: results.PinSummary = {
            "ref": citation.ref,
            "covers": _covers(pin),
            "path": pin.path,
        }
        if pin.fingerprint:
            summary["symbol"] = pin.symbol
        if pin.quote:
            summary["quote"] = pin.quote
        if pin.has_content:
            with suppress(Unavailable):
                _add_details(summary, session, pin, entry)
        yield summary


def _covers(pin: Pin) -> results.Covers:
    if pin.pieces:
        return "pieces" if pin.symbol or pin.about or pin.lines else "content"
    return "symbol" if pin.fingerprint else "presence"


def _add_details(summary: results.PinSummary, session: Session, pin: Pin, entry: Record) -> None:
    """The constants and lines that the pin covers, and the helpers that it does not."""
    from agent_journal.citations import covered, narrowing

    if pin.reads:
        summary["constants"] = [each.name for each in covered.constants_of(pin)]
    file = session.checker.reader.file(session.worktree, pin.path)
    symbol = file.symbol(pin.symbol) if pin.fingerprint else None
    if found := file.excerpt(covered.focus_of(pin)) if pin.pieces else symbol:
        summary["lines"] = [list(span) for span in found.spans]
    if symbol is None:
        return
    pins = (citation.pin for citation in entry.citations())
    cited = {each.symbol for each in pins if each and each.path == pin.path and not each.pieces}
    helpers = [name for name in file.helpers(symbol.name) if name not in cited]
    if pin.pieces:
        pieces = " ".join(file.source_at(summary.get("lines", [])))
        helpers = [name for name in helpers if name.rpartition(".")[2] in pieces]
    if helpers:
        summary["helpers"] = helpers[:_MAX_HELPERS]
    is_long = sum(last - first + 1 for first, last in symbol.spans) >= _LONG
    if is_long and not pin.pieces and (word := narrowing.for_symbol(file, symbol, entry)):
        summary["narrowTo"] = refs.narrowed(summary["ref"], word)


def similar_entries(view: View, entry: Record) -> list[results.SimilarEntry]:
    """Live entries that it may repeat or contradict, the closest first. `view` lacks `entry`."""
    named = {ids.fold(name) for name in (*entry.supersedes, *(c.ref for c in entry.citations()))}

    def counts(other: Record) -> bool:
        is_named = other.workspace == entry.workspace and ids.fold(other.id) in named
        return not is_named and view.lifecycle.state(other) == "live"

    titled = list(islice(filter(counts, _titled_alike(view, entry)), _MAX_SIMILAR))
    pinned = [citation for citation in entry.citations() if citation.pin and citation.pin.path]
    citers = view.store.citing_paths({refs.composed(c.pin.path) for c in pinned if c.pin})
    ranked = {}
    for other in chain(titled, reversed(view.entries_of(citers))):
        shared = _shared_code(pinned, view.lifecycle.standing(other))
        is_titled = other in titled
        if other.path not in ranked and (is_titled or (shared and counts(other))):
            rank = (is_titled and bool(shared), is_titled, max(shared.values(), default=False))
            found: results.SimilarEntry = {
                **describe_briefly(other),
                "sameTitle": is_titled,
                "sameCode": list(shared),
            }
            ranked[other.path] = rank, found
    closest_first = sorted(ranked.values(), key=lambda pair: pair[0], reverse=True)
    return [found for _, found in closest_first[:_MAX_SIMILAR]]


def suggested_rule(entry: Record) -> str | None:
    """For a constraint that nothing checks. Words in capitals are for the author to fill in."""
    citations = entry.citations()
    is_checked = any(c.type == "rule" or (c.pin and c.pin.has_content) for c in citations)
    if entry.kind != "constraint" or is_checked:
        return None
    from agent_journal.model.sentences import Word

    statement = entry.title[:400]
    if whole := next((f for sign, f in _WHOLE_FORMS if re.search(sign, statement, re.I)), None):
        return whole
    form = next((f for sign, f in _FORMS if re.search(sign, statement, re.I)), "text TEXT")
    if (quoted := _QUOTED.search(statement)) and _FORBIDS.search(statement):
        form = f"{form.split()[0]} {quoted[1]}"
    paths = [c.pin.path for c in citations if c.pin and c.pin.path not in ("", ".")]
    scope = " ".join(str(Word(path, quoted=" " in path)) for path in dict.fromkeys(paths[:3]))
    return f"no {form}" if form.startswith("dependency") else f"no {form} in {scope or 'FOLDER'}"


def _shared_code(ours: list[Citation], theirs: list[Citation]) -> dict[str, bool]:
    """Their refs that overlap with one of ours, and whether each is the very same code."""
    shared: dict[str, bool] = {}
    for other in theirs:
        path, symbol, about = _code_of(other)
        for own_path, own, own_about in map(_code_of, ours):
            # `about` matches inside names, so `redirect` covers what `follow_redirects` does.
            if about not in own_about and own_about not in about:
                continue
            outer, inner = sorted((own, symbol), key=len)
            if path == own_path and (not outer or f"{inner}.".startswith(f"{outer}.")):
                shared[other.ref] = shared.get(other.ref) or (own, own_about) == (symbol, about)
            elif path == own_path and not other.pin and refs.is_spelling_of(symbol, own):
                shared[other.ref] = True
    return shared


def _code_of(citation: Citation) -> tuple[str, str, str]:
    """Its path, its symbol and its `about`."""
    if citation.pin:
        return citation.pin.path, citation.pin.symbol, citation.pin.about.casefold()
    if citation.type != "codebase":
        return "", "", ""
    target = refs.readings(citation.ref)[0]
    return target.path, target.name, target.about.casefold()


def _titled_alike(view: View, entry: Record) -> Iterator[Record]:
    """Only the index of titles is read, and then a record at a time."""
    ours = set("".join(_title_words(entry.data)).split())
    if not ours:
        return
    index = view.store.derived_index("titles", _title_words)
    scored = []
    for title in index:
        theirs = title.split()
        common = len(ours.intersection(theirs))
        if common and (share := common / (len(ours) + len(theirs) - common)) >= _LEAST_OVERLAP:
            scored.append((-share, title))
    for _, title in sorted(scored):
        for blob in reversed(index[title].split()):
            yield from view.narrow(view.store.with_blobs([blob]))


def _title_words(data: Json) -> list[str]:
    kind = KINDS[data["kind"]]
    if kind.family != "entry":
        return []
    found = set(words.indexed(data[kind.fields[0].name][:_TITLE_LENGTH]).split()) - ids.FILLER
    return [" ".join(sorted(found))] if found else []
