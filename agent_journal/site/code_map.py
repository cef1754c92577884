"""The files and folders that live entries speak of, as a tree and as rectangles."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from agent_journal.model.wording import count
from agent_journal.site import catalogue
from agent_journal.site.catalogue import Card, Cited, Grade

_MAX_DEPTH = 40  # A ref to a file that is gone can have any number of folders.

# Sizes are in pixels, at the width that a layout is made for. The page stretches that a little.
_GAP, _HEADER, _LINE = 3, 28, 16
_LONGEST_NAME, _MAX_LINES = 30, 3
_SMALLEST_AREA = 4800
_STRETCH = 1.7  # Boxes are this much wider than high, if they can be: names are wide.
_SMALLEST_GROUP = (170, 130)


class Mention(NamedTuple):
    """An entry that `why` gives for a file."""

    card: Card
    citations: Sequence[Cited]  # those that lead to the file; none if its `scope` does
    grade: Grade  # of those, in this file


class Place:
    def __init__(self, path: str, parent: Place | None) -> None:
        self.path = path
        self.parent = parent
        self.is_gone = False
        self.href = catalogue.code_page(path)
        self.mentions: list[Mention] = []
        self._children: dict[str, Place] = {}

    def child(self, name: str) -> Place:
        if name not in self._children:
            self._children[name] = Place(f"{self.path}/{name}" if self.path else name, self)
        return self._children[name]

    @cached_property
    def children(self) -> list[Place]:
        """The largest first. A folder that holds just one thing is passed over for that."""
        found = [child.first_fork for child in self._children.values()]
        for child in found:
            child.parent = self
        return sorted(found, key=lambda child: (-len(child.cards), child.path))

    @property
    def first_fork(self) -> Place:
        if self.mentions or len(self._children) != 1:
            return self
        return next(iter(self._children.values())).first_fork

    @property
    def name(self) -> str:
        """As its parent's page calls it."""
        name = self.path.removeprefix(f"{self.parent.path}/") if self.parent else self.path
        return f"{name}/" if self._children else name

    @property
    def ancestors(self) -> list[Place]:
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @cached_property
    def cards(self) -> dict[Card, Grade]:
        """Each entry that applies to it or to anything under it, with how it stands there."""
        own = [(mention.card, mention.grade) for mention in self.mentions]
        return _worst_of_each([*own, *(p for c in self.children for p in c.cards.items())])

    @cached_property
    def drawn(self) -> dict[Card, Grade]:
        """Those of `cards` that the map shows. Imported records would be its largest folder."""
        own = [(m.card, m.grade) for m in self.mentions if m.card.document != self.path]
        return _worst_of_each([*own, *(p for c in self.children for p in c.drawn.items())])

    @cached_property
    def shown_grades(self) -> set[Grade]:
        """The grades that boxes on its map can have."""
        own = {catalogue.worst_grade(self.drawn.values())} if self.drawn else set()
        return own.union(*(child.shown_grades for child in self.children))

    @property
    def tally(self) -> list[tuple[Grade, int]]:
        return catalogue.tally(self.cards.values())

    @property
    def rows(self) -> list[Mention]:
        """Alarms first, then in the order of `why` or, in a folder, the newest first."""
        below = sorted(self.cards.items(), key=lambda pair: pair[0].number)
        rows = self.mentions or [Mention(card, (), grade) for card, grade in below]
        return sorted(rows, key=lambda row: catalogue.RANK[row.grade] if row.grade.is_alarm else 2)

    def walk(self) -> Iterator[Place]:
        yield self
        for child in self.children:
            yield from child.walk()


def tree(cards: Iterable[Card], files: Iterable[catalogue.File]) -> Place:
    root, by_record = Place("", None), {card.state["path"]: card for card in cards}
    for file in files:
        place = root
        for name in file.path.split("/", _MAX_DEPTH):
            place = place.child(name)
        place.is_gone = file.is_gone
        for record, matched in file.entries.items():
            if card := by_record.get(record):
                cited = [each for each in card.citations if each.ref in matched]
                grade = catalogue.worst_grade(each.grade_in(file.path) for each in cited)
                place.mentions.append(Mention(card, cited, grade))
    return root


def _worst_of_each(pairs: Iterable[tuple[Card, Grade]]) -> dict[Card, Grade]:
    found: dict[Card, Grade] = {}
    for card, grade in pairs:
        if card not in found or catalogue.RANK[grade] < catalogue.RANK[found[card]]:
            found[card] = grade
    return found


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(NamedTuple):
    box: Box
    href: str
    name: str
    tally: Sequence[tuple[Grade, int]]  # of its entries, the worst grade first
    is_group: bool = False  # the tiles after it lie inside it

    @property
    def grade(self) -> Grade:
        return self.tally[0][0]

    @property
    def entries(self) -> int:
        return sum(number for _, number in self.tally)

    @property
    def lines(self) -> int:
        """How many lines its name may take above its figure; 0 if the two share one."""
        return 0 if self.is_group else max(min(int(self.box.height - 32) // _LINE, _MAX_LINES), 0)

    @property
    def short_name(self) -> str:
        """A file is known by its own name, and a row of folders by where it starts."""
        parts = self.name.split("/")
        if len(self.name) <= _LONGEST_NAME or "/" not in self.name[:-1]:
            return self.name
        return parts[-1] or f"{parts[0]}/…"

    @property
    def shares(self) -> Iterator[tuple[Grade, int, int]]:
        """For a box of mixed statuses: each, with the entries before it and its own."""
        if len(self.tally) > 1 and self.lines:
            before = 0
            for grade, number in self.tally:
                yield grade, before, number
                before += number

    @property
    def description(self) -> str:
        statuses = ", ".join(f"{grade.word}: {number:,}" for grade, number in self.tally)
        return f"{self.name}, {count(self.entries, 'entry', 'entries')} ({statuses})"


class _Part(NamedTuple):
    href: str
    name: str
    cards: dict[Card, Grade]
    place: Place | None = None

    @property
    def size(self) -> int:
        return len(self.cards)


class Treemap(NamedTuple):
    width: int
    height: int
    tiles: Sequence[Tile]


def layout(folder: Place, width: int, tallest: int) -> Treemap:
    leaves = sum(1 for place in folder.walk() if place.drawn)
    height = min(tallest, 130 + leaves * 16_000 // width)
    return Treemap(width, height, list(_tiles(folder, Box(0, 0, width, height), depth=2)))


def _tiles(folder: Place, box: Box, depth: int) -> Iterator[Tile]:
    parts = _parts(folder, box)
    # A lone small part is enlarged, or it would be a sliver.
    sizes = [max(part.size, _least(parts, box)) for part in parts]
    cells = squarified(sizes, Box(box.x / _STRETCH, box.y, box.width / _STRETCH, box.height))
    for part, cell in zip(parts, cells, strict=True):
        x, y, width, height = cell._replace(x=cell.x * _STRETCH, width=cell.width * _STRETCH)
        tile = Box(x, y, max(width - _GAP, 1), max(height - _GAP, 1))
        inside = Box(x + _GAP, y + _HEADER, tile.width - _GAP, tile.height - _HEADER)
        has_room = depth > 0 and width >= _SMALLEST_GROUP[0] and height >= _SMALLEST_GROUP[1]
        single = Tile(tile, part.href, part.name, catalogue.tally(part.cards.values()))
        if has_room and part.place and len(_parts(part.place, inside)) > 1:
            yield single._replace(is_group=True)
            yield from _tiles(part.place, inside, depth - 1)
        else:
            yield single


def _parts(folder: Place, box: Box) -> list[_Part]:
    """The largest first. Those that would be too small to point at become one."""
    parts = [_Part(c.href, c.name, c.drawn, c) for c in folder.children if c.drawn]
    parts.sort(key=lambda part: -part.size)
    least = _least(parts, box)
    small = [part for part in parts if part.size < least]
    if len(small) < 2:
        return parts
    cards = _worst_of_each(pair for part in small for pair in part.cards.items())
    name = f"{len(small):,} more" if len(small) < len(parts) else count(len(small), "item")
    return [*parts[: -len(small)], _Part(f"{folder.href}#inside", name, cards)]


def _least(parts: Sequence[_Part], box: Box) -> float:
    """The size of a part whose box is just large enough."""
    return _SMALLEST_AREA * sum(part.size for part in parts) / (box.width * box.height)


def squarified(sizes: Sequence[float], box: Box) -> Iterator[Box]:
    """A box for each size, in proportion, as by Bruls, Huizing and van Wijk."""
    x, y, width, height = box
    scale = width * height / sum(sizes) if sizes else 0
    areas = [size * scale for size in sizes]
    while areas:
        side, length = min(width, height), 1
        while length < len(areas) and _skew(areas[: length + 1], side) <= _skew(
            areas[:length], side
        ):
            length += 1
        row, areas = areas[:length], areas[length:]
        depth, offset = sum(row) / side, 0.0
        for area in row:
            if width >= height:
                yield Box(x, y + offset, depth, area / depth)
            else:
                yield Box(x + offset, y, area / depth, depth)
            offset += area / depth
        if width >= height:
            x, width = x + depth, width - depth
        else:
            y, height = y + depth, height - depth


def _skew(row: Sequence[float], side: float) -> float:
    """How far from square the worst box of a row is."""
    square = (sum(row) / side) ** 2
    return max(max(row) / square, square / min(row))
