"""`search`: the entries with all of the words, by tier and use; or else the closest ones."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import profiles
from agent_journal.model import times
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import PASSING, assurance, by_entry, worst
from agent_journal.model.ids import fold
from agent_journal.model.records import Record
from agent_journal.model.wording import clip
from agent_journal.search import ranking, words
from agent_journal.search.index import Query, SearchIndex, all_of, any_of, starting, whole
from agent_journal.search.meaning import Meaning
from agent_journal.search.words import STOP_WORDS, VAGUE_WORDS, stems
from agent_journal.session import Session
from agent_journal.session.describing import describe_briefly
from agent_journal.session.strength import Strengths
from agent_journal.session.view import View
from agent_journal.store import journal_files, usage, vitality

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.search.question import Question

_HEADING = ("id", "title")
_BODY = ("summary", "properties")
_MAX_BETTER_PARTIAL = 3
_MAX_WEAK = 5
_MAX_SCORED = 500  # words that more entries share say too little to be worth the time

_LONGEST_ECHO = 100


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
    meaning = Meaning(session)
    if fetch_model:
        meaning.fetch()
    elif not words.terms(query):
        session.warn("the query holds no words")
    strengths = session.strengths(times.moment(as_of, session.now))
    gone = session.tombstoned_entries() if everything else []
    with contextlib.closing(SearchIndex(view.store, session.cache, session.progress)) as index:
        finder = _Finder(view, index, strengths, gone, everything, meaning)
        if fetch_model:
            finder.nearness("")  # so that no later search waits for the vectors
        hits = list(islice(finder.hits(query), limit + 1))
        weak = [] if hits else finder.weak(query, min(limit, _MAX_WEAK))
    if not hits and finder.words and finder.entries:
        meaning.advise()
    more, hits = len(hits) > limit, hits[:limit]
    present = [hit.entry for hit in hits + weak if hit.entry.path]
    findings = by_entry(session.check_at_head(profiles.STATUS, present))
    shown: list[results.Hit] = []
    for entry, match, strength in hits + weak:
        state = view.lifecycle.state(entry) if entry.path else None
        own = findings.get(entry.path, [])
        status = worst(own)
        shown.append(
            {
                **describe_briefly(entry),
                "match": match,
                "strength": strength,
                "vitality": vitality.band(strength),
                "status": status,
                "assurance": assurance(f.verdict.reason.code for f in own)
                if status == PASSING
                else None,
                "state": state or "tombstoned",
                "live": state == "live",
                "snippet": ranking.snippet(entry.data, match, finder.starts),
            }
        )
    if track and as_of is None:  # asking about another day is no use of anything today
        used = hits[:1] + [hit for hit in hits[1:] if hit.match not in ranking.INEXACT]
        usage.add_uses(session.usage, [h.entry.key for h in used], "search", session.now)
    searched: results.Searched = {
        "words": [clip(word, _LONGEST_ECHO) for word in finder.words[: words.MAX_TERMS]],
        "corrected": finder.corrected,
        "entries": len(finder.entries),
        "withdrawn": len(finder.withdrawn),
    }
    if meaning.was_used:
        searched["model"] = meaning.name
    return {
        "hits": shown if hits else [],
        "weak": [] if hits else shown,
        "more": more,
        "searched": searched,
        **session.problems(view),
    }


class _Finder:
    """Its attributes say what the search has done so far."""

    def __init__(
        self,
        view: View,
        index: SearchIndex,
        strengths: Strengths,
        gone: list[Record],
        everything: bool,
        meaning: Meaning,
    ) -> None:
        self._view = view
        self._index = index
        self._strengths = strengths
        self._everything = everything
        self._meaning = meaning
        self._weak: dict[int, float] = {}
        self._questions: dict[str, Question] = {}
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

    def hits(self, query: str) -> Iterator[Hit]:
        terms = words.terms(query)
        if not terms:
            return
        asked = stems(word for term in terms for spelling in term for word in spelling)
        forms = {word: self._index.forms(stem) for word, stem in asked.items()}
        content_words = forms.keys() - STOP_WORDS or forms.keys()
        self.starts = {form for word in content_words for form in (word, *forms[word])}
        self.words = list(dict.fromkeys(chunk.casefold() for chunk in words.chunks(query)))

        wanted = _all_terms_query(terms, forms)
        complete = self._index.having(wanted) & self.entries
        topic = _topic_of_sentence(terms) if complete else []
        on_topic = self._index.having(_all_terms_query(topic, forms), _HEADING) if topic else set()
        in_tiers = self._in_tiers(query, wanted, complete, on_topic)
        first = next(in_tiers, None)
        if first is None:
            found = self._question(query).scores
            if nearness := self.nearness(query):
                found = ranking.with_meaning(found, nearness)
            self._weak = found.weak
            yield from self._closest(query, found.good)
            return
        # A long entry has "what", "is" and "the" by chance. That must not hide a better answer
        # that lacks only such words.
        if topic and first.match in _BODY:
            rivals = (self._index.having(_all_terms_query(topic, forms)) & self.entries) - complete
            scores = self._scores(query) if rivals else {}
            best = max(scores.get(number, 0.0) for number in complete)
            if overlooked := {n for n in rivals if n in on_topic or scores.get(n, 0.0) > best}:
                theirs = {n: scores[n] for n in overlooked & scores.keys()}
                yield from islice(self._closest(query, theirs), _MAX_BETTER_PARTIAL)
        yield first
        yield from in_tiers

    def weak(self, query: str, limit: int) -> list[Hit]:
        """The best of the rest, after `hits` has found none."""
        withdrawn = set(self.withdrawn)  # It counts only what would have been a hit.
        found = list(islice(self._closest(query, self._weak), limit)) if self._weak else []
        self.withdrawn = withdrawn
        return found

    def nearness(self, query: str) -> dict[int, float]:
        numbers = self._index.numbers
        blobs = [b for b, n in numbers.items() if n in self.entries and b not in self._gone]
        return {numbers[b]: value for b, value in self._meaning.nearness(query, blobs).items()}

    def _in_tiers(
        self, query: str, wanted: Query, complete: set[int], on_topic: set[int]
    ) -> Iterator[Hit]:
        exact, left = fold(query.strip().strip("\"'`")), complete
        for width, match in enumerate(ranking.COLUMNS if complete else (), 1):
            found = self._index.having(wanted, ranking.COLUMNS[:width]) & left
            left = left - found
            for group in (found & on_topic, found - on_topic):
                is_scored = match in _BODY and 1 < len(group) <= _MAX_SCORED
                yield from self._by_use(
                    group, match, exact, self._scores(query) if is_scored else {}
                )

    def _closest(self, query: str, scores: dict[int, float]) -> Iterator[Hit]:
        """Use decides only between entries that answer equally well."""
        question = self._question(query)
        self.words, self.corrected = question.words or self.words, question.corrected
        self.starts |= question.starts
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        has_words = question.scores.weak if scores is self._weak else question.scores.good
        for (_, by_words), equals in groupby(ranked, lambda n: (scores[n], n in has_words)):
            yield from self._by_use(
                equals, ranking.PARTIAL if by_words else ranking.MEANING, "", {}
            )

    def _question(self, query: str) -> Question:
        from agent_journal.search.question import Question

        if query not in self._questions:
            self._questions[query] = Question(query, self._index, self.entries)
        return self._questions[query]

    def _scores(self, query: str) -> dict[int, float]:
        return self._question(query).scores.good

    def _by_use(
        self, numbers: Iterable[int], match: str, exact_id: str, scores: dict[int, float]
    ) -> Iterator[Hit]:
        rows, named = [], self._strengths.named
        for number, blob, name, title, tier in self._index.docs(numbers):
            how, score = "exact-id" if name == exact_id else match, scores.get(number, 0.0)
            if name not in named:  # most are unused, and their workspace can wait until they show
                rows.append((ranking.order(how, 0.0, title, score), name, "", blob))
                continue
            for workspace in self._workspaces(blob):
                strength = self._strengths.value(workspace, name, tier)
                rows.append((ranking.order(how, strength, title, score), name, workspace, blob))
        for ((rank, weakness, *_), _), tied in groupby(sorted(rows), lambda row: row[:2]):
            for entry in self._entries(row[2:] for row in tied):
                if self._everything or self._view.lifecycle.state(entry) == "live":
                    yield Hit(entry, ranking.MATCHES[rank], abs(weakness))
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
        found = {journal_files.workspace_of(path) for path in self._view.store.paths_of(blob)}
        return found & {self._view.workspace} if self._view.workspace else found

    def _entry(self, workspace: str, blob: str) -> Record | None:
        records = self._view.store.with_blobs([blob])
        return next((r for r in records if r.workspace == workspace), self._gone.get(blob))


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
