"""The index that `assets/search.js` reads. It is a script, since a page on disk cannot fetch."""

from __future__ import annotations

import json
from collections.abc import Sequence

from agent_journal.model import words
from agent_journal.model.common_words import STOP_WORDS
from agent_journal.model.site import MARK
from agent_journal.render.site import grades, timeline
from agent_journal.render.site.catalogue import Card

_LONGEST_TEXT, _LONGEST_WORD = 20_000, 60


def script(cards: Sequence[Card]) -> str:
    """Under each word: for each entry, its distance from the one before, doubled.

    One is added where the word is in the entry's title, id or subject.
    """
    postings: dict[str, list[int]] = {}
    last: dict[str, int] = {}
    for card in cards:
        prominent, other = _words(card)
        for word in prominent | other:
            step = card.number - last.get(word, 0)
            postings.setdefault(word, []).append(2 * step + (word in prominent))
            last[word] = card.number
    index = {
        "entries": [_row(card) for card in cards],
        "words": sorted(pair for pair in postings.items() if len(pair[0]) <= _LONGEST_WORD),
        "stopWords": sorted(STOP_WORDS),
        "looks": {grade.key: grade.look for grade in grades.GRADES.values()},
    }
    # Browsers read a string of JSON faster than the same data as code.
    data = json.dumps(json.dumps(index, separators=(",", ":")))
    return f"/* {MARK} */\nwindow.journalIndex = JSON.parse({data});\n"


def _words(card: Card) -> tuple[set[str], set[str]]:
    state = card.state
    texts = [text for texts in card.fields.values() for text in texts]
    texts += [each.cited["ref"] or "" for each in card.entry.citations]
    prominent = " ".join([state["id"], state.get("subject", ""), card.whole_title])
    return _indexed(prominent), _indexed(" ".join(texts))


def _indexed(text: str) -> set[str]:
    return set(words.indexed(text[:_LONGEST_TEXT]).split())


def _row(card: Card) -> list[str]:
    """In the order in which the script names them."""
    state = card.state
    shown = [card.href, card.title, card.summary, card.label, timeline.spoken(card.day)]
    return [*shown, state["id"], state["kind"], card.grade.key, state["workspace"], card.day]
