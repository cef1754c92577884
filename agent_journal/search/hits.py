"""`search`: the entries with all of the words, by tier and use; or else the closest ones."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import profiles
from agent_journal.model import kinds, times
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import PASSING, assurance, by_entry, worst
from agent_journal.model.ids import fold
from agent_journal.model.records import Json, Record
from agent_journal.model.wording import clip, count, listing, one_line
from agent_journal.output import phrases
from agent_journal.output.terminal import Page
from agent_journal.search import words
from agent_journal.search.index import (
    COLUMNS,
    Query,
    SearchIndex,
    all_of,
    any_of,
    columns,
    starting,
    whole,
)
from agent_journal.search.words import STOP_WORDS, VAGUE_WORDS, stems
from agent_journal.session import Session
from agent_journal.session.view import describe_briefly
from agent_journal.store import usage
from agent_journal.store.usage import Strengths

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.search.meaning import Meaning
    from agent_journal.search.question import Question, Scores

_PARTIAL = "partial"  # the match of an entry that has only some of the words
_MEANING = "meaning"  # and of one that only a model finds
_INEXACT = (_PARTIAL, _MEANING)
MATCHES = ("exact-id", *COLUMNS, *_INEXACT)

_HEADING = ("id", "title")
_BODY = ("summary", "properties")
_MAX_BETTER_PARTIAL = 3
_MAX_WEAK = 5
_MAX_SCORED = 500  # words that more entries share say too little to be worth the time

_LONGEST_ECHO, _SNIPPET = 100, 160  # characters
_LEAD = 5  # words before the match


class Hit(NamedTuple):
    entry: Record
    match: str
    strength: float


def search(
    session: Session,
    query: str,
    limit: int,
    everything: bool,
    track: bool,
    as_of: str | date | None,
    fetch_model: bool,
) -> results.SearchResult:
    if limit < 1:
        raise UsageError("the limit must be at least 1")
    view = session.current_journal
    if not (fetch_model or words.terms(query)):
        session.warn("the query holds no words")
    strengths = session.strengths(times.moment(as_of, session.now))
    with contextlib.closing(SearchIndex(view.store, session.cache, session.progress)) as index:
        finder = _Finder(session, index, strengths, query, everything)
        if fetch_model:
            finder.meaning.fetch()
            finder.nearness("")  # so that no later search waits for the vectors
        hits = list(islice(finder.hits(), limit + 1))
        weak = [] if hits else finder.weak(min(limit, _MAX_WEAK))
    if not hits and finder.words and finder.entries:
        finder.meaning.advise()
    more, hits = len(hits) > limit, hits[:limit]
    present = [hit.entry for hit in hits + weak if hit.entry.path]
    findings = by_entry(session.check_at_head(profiles.STATUS, present))
    shown: list[results.Hit] = []
    for entry, match, strength in hits + weak:
        state = view.lifecycle.state(entry) if entry.path else None
        own = findings.get(entry.path, [])
        status = worst(own)
        codes = (finding.verdict.reason.code for finding in own)
        shown.append(
            {
                **describe_briefly(entry),
                "match": match,
                "strength": strength,
                "vitality": usage.band(strength),
                "status": status,
                "assurance": assurance(codes) if status == PASSING else None,
                "state": state or "tombstoned",
                "live": state == "live",
                "snippet": _snippet(entry.data, match, finder.starts),
            }
        )
    if track and as_of is None:  # asking about another day is no use of anything today
        used = hits[:1] + [hit for hit in hits[1:] if hit.match not in _INEXACT]
        usage.add_uses(session.usage, [h.entry.key for h in used], "search", session.now)
    searched: results.Searched = {
        "words": [clip(word, _LONGEST_ECHO) for word in finder.words[: words.MAX_TERMS]],
        "corrected": finder.corrected,
        "entries": len(finder.entries),
        "withdrawn": len(finder.withdrawn),
    }
    if finder.model:
        searched["model"] = finder.model
    return {
        "hits": shown if hits else [],
        "weak": [] if hits else shown,
        "more": more,
        "searched": searched,
        **session.problems(view),
    }


class _Finder:
    """Finds the hits for one query. Its attributes say what it has done so far."""

    def __init__(
        self,
        session: Session,
        index: SearchIndex,
        strengths: Strengths,
        query: str,
        everything: bool,
    ) -> None:
        self._session = session
        self._view = view = session.current_journal
        self._index = index
        self._strengths = strengths
        self._query = query
        self._everything = everything
        gone = session.tombstoned_entries() if everything else []
        self._gone = {f"gone {n}": record for n, record in enumerate(gone)}
        index.add(self._gone)
        names = [*view.store.blobs, *self._gone]
        if view.workspace:
            names = [name for name in names if self._workspaces(name)]
        self.entries = {index.numbers[name] for name in names if name in index.numbers}
        self.words: list[str] = []  # what was looked for
        self.corrected: dict[str, str] = {}
        self.starts: set[str] = set()  # of the words that a snippet should show
        self.withdrawn: set[str] = set()  # the paths of the matches that were passed over
        self.model = ""  # its name, once one was asked

    # Most searches need neither of these two, and do not load them.

    @cached_property
    def meaning(self) -> Meaning:
        from agent_journal.search.meaning import Meaning

        return Meaning(self._session)

    @cached_property
    def _question(self) -> Question:
        from agent_journal.search.question import Question

        return Question(self._query, self._index, self.entries)

    def hits(self) -> Iterator[Hit]:
        terms = words.terms(self._query)
        if not terms:
            return
        asked = stems(word for term in terms for spelling in term for word in spelling)
        forms = {word: self._index.forms(stem) for word, stem in asked.items()}
        content_words = forms.keys() - STOP_WORDS or forms.keys()
        self.starts = {form for word in content_words for form in (word, *forms[word])}
        self.words = list(dict.fromkeys(chunk.casefold() for chunk in words.chunks(self._query)))

        wanted = _all_terms_query(terms, forms)
        complete = self._index.having(wanted) & self.entries
        topic = _topic_of_sentence(terms) if complete else []
        on_topic = self._index.having(_all_terms_query(topic, forms), _HEADING) if topic else set()
        in_tiers = self._in_tiers(wanted, complete, on_topic)
        first = next(in_tiers, None)
        if first is None:
            yield from self._closest(self._inexact.good, self._question.scores.good)
            return
        # A long entry has "what", "is" and "the" by chance. That must not hide a better answer
        # that lacks only such words.
        if topic and first.match in _BODY:
            rivals = (self._index.having(_all_terms_query(topic, forms)) & self.entries) - complete
            scores = self._question.scores.good if rivals else {}
            best = max(scores.get(number, 0.0) for number in complete)
            if overlooked := {n for n in rivals if n in on_topic or scores.get(n, 0.0) > best}:
                theirs = {n: scores[n] for n in overlooked & scores.keys()}
                yield from islice(self._closest(theirs, scores), _MAX_BETTER_PARTIAL)
        yield first
        yield from in_tiers

    def weak(self, limit: int) -> list[Hit]:
        """The best of the rest, after `hits` has found none."""
        if not (words.terms(self._query) and self._inexact.weak):
            return []
        withdrawn = set(self.withdrawn)  # It counts only what would have been a hit.
        found = list(islice(self._closest(self._inexact.weak, self._question.scores.weak), limit))
        self.withdrawn = withdrawn
        return found

    def nearness(self, text: str) -> dict[int, float]:
        numbers = self._index.numbers
        blobs = [b for b, n in numbers.items() if n in self.entries and b not in self._gone]
        found = self.meaning.nearness(text, blobs)
        self.model = self.meaning.name if self.meaning.was_used else ""
        return {numbers[blob]: value for blob, value in found.items()}

    @cached_property
    def _inexact(self) -> Scores:
        """The scores by words, and by meaning too if there is a model."""
        by_words, nearness = self._question.scores, self.nearness(self._query)
        return by_words.with_meaning(nearness) if nearness else by_words

    def _in_tiers(self, wanted: Query, complete: set[int], on_topic: set[int]) -> Iterator[Hit]:
        exact, left = fold(self._query.strip().strip("\"'`")), complete
        for width, match in enumerate(COLUMNS if complete else (), 1):
            found = self._index.having(wanted, COLUMNS[:width]) & left
            left = left - found
            for group in (found & on_topic, found - on_topic):
                is_scored = match in _BODY and 1 < len(group) <= _MAX_SCORED
                scores = self._question.scores.good if is_scored else {}
                yield from self._by_use(group, match, exact, scores)

    def _closest(self, scores: dict[int, float], by_words: dict[int, float]) -> Iterator[Hit]:
        """Use decides only between entries that answer equally well."""
        question = self._question
        self.words, self.corrected = question.words or self.words, question.corrected
        self.starts |= question.starts
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        for (_, has_words), equals in groupby(ranked, lambda n: (scores[n], n in by_words)):
            yield from self._by_use(equals, _PARTIAL if has_words else _MEANING, "", {})

    def _by_use(
        self, numbers: Iterable[int], match: str, exact_id: str, scores: dict[int, float]
    ) -> Iterator[Hit]:
        rows, named = [], self._strengths.named
        for number, blob, name, title, tier in self._index.docs(numbers):
            how, score = "exact-id" if name == exact_id else match, scores.get(number, 0.0)
            if name not in named:  # most are unused, and their workspace can wait until they show
                rows.append((order(how, 0.0, title, score), name, "", blob))
                continue
            for workspace in self._workspaces(blob):
                strength = self._strengths.value(workspace, name, tier)
                rows.append((order(how, strength, title, score), name, workspace, blob))
        for ((rank, weakness, *_), _), tied in groupby(sorted(rows), lambda row: row[:2]):
            for entry in self._entries(row[2:] for row in tied):
                if self._everything or self._view.lifecycle.state(entry) == "live":
                    yield Hit(entry, MATCHES[rank], abs(weakness))
                else:
                    self.withdrawn.add(entry.path)

    def _entries(self, places: Iterable[tuple[str, str]]) -> Iterator[Record]:
        """Each place is a workspace and a blob. An empty workspace stands for all that have it."""
        known = [
            (workspace, blob)
            for given, blob in places
            for workspace in ([given] if given else self._workspaces(blob))
        ]
        return filter(None, (self._entry(*place) for place in sorted(known)))

    def _workspaces(self, blob: str) -> set[str]:
        if blob in self._gone:
            return {self._gone[blob].workspace}
        found = {kinds.workspace_of(path) for path in self._view.store.paths_of(blob)}
        return found & {self._view.workspace} if self._view.workspace else found

    def _entry(self, workspace: str, blob: str) -> Record | None:
        records = self._view.store.with_blobs([blob])
        return next((r for r in records if r.workspace == workspace), self._gone.get(blob))


def order(
    match: str, strength: float, sorted_as: str, score: float = 0.0
) -> tuple[int, float, float, str]:
    """Relevance first: no amount of use lifts a hit out of its tier."""
    return MATCHES.index(match), -strength, -score, sorted_as


def _snippet(data: Json, match: str, starts: Iterable[str]) -> str:
    """The passage with a word that has one of these starts, or else how the entry goes on."""
    _, title, summary, properties = columns(data)
    prefixes = [f" {start}" for start in starts]
    places = [(summary, prefixes)]
    if match == "properties":
        places.insert(0, (properties, prefixes))
    elif match == _PARTIAL:
        # A cited path often repeats the title, which the reader has seen already.
        in_title = f" {words.indexed(title)}"
        places.append((properties, [prefix for prefix in prefixes if prefix not in in_title]))
    passages = (_passage(line, wanted) for text, wanted in places for line in text.splitlines())
    return next(filter(None, passages), one_line(summary or title, _SNIPPET))


def _passage(line: str, prefixes: list[str]) -> str:
    pieces = line.split()
    for at, piece in enumerate(pieces):
        forms = f" {words.indexed(piece)}"
        if any(prefix in forms for prefix in prefixes):
            start = max(at - _LEAD, 0) if len(line) > _SNIPPET else 0
            passage = one_line(" ".join(pieces[start:]), _SNIPPET)
            return f"…{passage}" if start else passage
    return ""


def _all_terms_query(terms: list[words.Term], forms: dict[str, list[str]]) -> Query:
    """A word matches one that it starts, and its other `forms`."""

    def matching(word: str) -> Query:
        return any_of([starting(word), *map(whole, forms[word])])

    return all_of(any_of(all_of(map(matching, spelling)) for spelling in term) for term in terms)


def _topic_of_sentence(terms: list[words.Term]) -> list[words.Term]:
    """The terms that say what a sentence is about; none for a query without stop words."""
    whole_words = [term[0][0] for term in terms]
    if STOP_WORDS.isdisjoint(whole_words):
        return []
    idle = STOP_WORDS | VAGUE_WORDS
    return [term for term, word in zip(terms, whole_words, strict=True) if word not in idle]


# The result as text.


def text(page: Page, result: results.SearchResult) -> None:
    searched = result["searched"]
    if result["hits"] and all(hit["match"] in _INEXACT for hit in result["hits"]):
        page.line((f"No entry has every word. The closest for {_looked_for(searched)}:", "faint"))
        page.gap()
    if result["weak"]:
        _no_hit(page, searched)
        page.gap()
        page.line(("Weak matches, which may be about something else:", "faint"))
        page.gap()
    for hit in result["hits"] + result["weak"]:
        page.line((phrases.name(hit), "strong"), "  ", one_line(hit["title"], 100))
        page.line("  ", hit["snippet"])
        status = hit["status"] or ("uncited" if hit["live"] else hit["state"])
        page.line(
            "  ",
            (hit["assurance"] or status, status),
            (f", {phrases.VITALITY[hit['vitality']]}, match: {hit['match']}", "faint"),
        )
        page.gap()
    if result["more"]:
        page.line(("There are more: raise --limit, or add a word", "faint"))
    if not result["hits"] and not result["weak"]:
        _no_hit(page, searched)


def _no_hit(page: Page, searched: results.Searched) -> None:
    among = count(searched["entries"], "entry", "entries")
    if "model" in searched and not searched["words"]:  # after `--fetch-model` alone
        page.line(f"The model {searched['model']} is ready, and has read {among}.")
        return
    if searched["words"]:
        page.line(f"No entry matches. Looked for {_looked_for(searched)} in {among}.")
    else:
        page.line("No entry matches")
    if searched["withdrawn"]:
        withdrawn = count(searched["withdrawn"], "withdrawn entry", "withdrawn entries")
        page.line("Add ", ("--all", "command"), f" to see {withdrawn}")
    elif searched["entries"]:
        page.line("Try other words, or list the entries with ", ("git journal show", "command"))


def _looked_for(searched: results.Searched) -> str:
    corrected = searched["corrected"]
    said = [f"{w} (as {corrected[w]})" if w in corrected else w for w in searched["words"]]
    return listing(said, 10)
