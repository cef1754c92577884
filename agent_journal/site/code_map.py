"""The files and folders that live entries speak of, as a tree and as rectangles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from agent_journal.model.wording import clip, count
from agent_journal.site import catalogue
from agent_journal.site.catalogue import Card, Cited
from agent_journal.site.gathering import Spot

# The files and folders that live entries speak of, as a tree.

_MAX_DEPTH = 40  # A ref to a file that is gone can have any number of folders.


class Mention(NamedTuple):
    card: Card
    cited: Cited | None  # None for the entry's `scope`
    violations: int

    @property
    def grade(self) -> catalogue.Grade:
        return (self.cited and self.cited.grade) or catalogue.NOT_CHECKED


class Place:
    def __init__(self, path: str, parent: Place | None) -> None:
        self.path = path
        self.parent = parent
        self.kind = "folder"
        self.href = catalogue.of_code(path)
        self.mentions: list[Mention] = []
        self._children: dict[str, Place] = {}

    def add(self, spot: Spot, mention: Mention) -> None:
        place = self
        for name in spot.path.split("/", _MAX_DEPTH) if spot.path else ():
            place = place.child(name)
        place.kind = spot.kind
        place.mentions.append(mention)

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
        return name + "/" * (self.kind == "folder" or bool(self._children))

    @property
    def ancestors(self) -> list[Place]:
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @cached_property
    def own_cards(self) -> dict[Card, catalogue.Grade]:
        """Each entry that names this very place, with how it stands here."""
        return foremost_of_each((mention.card, mention.grade) for mention in self.mentions)

    @cached_property
    def cards(self) -> dict[Card, catalogue.Grade]:
        """With those of all that is under it."""
        below = (pair for child in self.children for pair in child.cards.items())
        return foremost_of_each([*self.own_cards.items(), *below])

    @property
    def shown_grades(self) -> list[catalogue.Grade]:
        """Those that its map can have."""
        found = {catalogue.foremost(p.own_cards.values()) for p in self.walk() if p.mentions}
        return sorted(found, key=catalogue.RANK.__getitem__)

    @property
    def tally(self) -> list[tuple[catalogue.Grade, int]]:
        return catalogue.tally(self.cards.values())

    @property
    def by_entry(self) -> list[tuple[Card, catalogue.Grade, list[Mention]]]:
        """Its own mentions, alarms first, and then in the order of the file."""
        grouped: dict[Card, list[Mention]] = {}
        for mention in sorted(self.mentions, key=lambda m: m.cited.item.lines[0] if m.cited else 0):
            grouped.setdefault(mention.card, []).append(mention)
        rows = [(card, self.own_cards[card], mentions) for card, mentions in grouped.items()]
        return sorted(rows, key=lambda row: catalogue.RANK[row[1]] if row[1].is_alarm else 2)

    def walk(self) -> Iterator[Place]:
        yield self
        for child in self.children:
            yield from child.walk()


def tree(cards: Iterable[Card]) -> Place:
    root = Place("", None)
    for card in cards:
        if card.state["live"]:
            for cited in card.citations:
                # The folder of imported records would be the largest box of every map.
                for spot in () if cited.is_whole_document else cited.item.spots:
                    root.add(spot, Mention(card, cited, spot.violations))
            for spot in card.entry.scope:
                root.add(spot, Mention(card, None, 0))
    return root


def foremost_of_each(pairs: Iterable[tuple[Card, catalogue.Grade]]) -> dict[Card, catalogue.Grade]:
    found: dict[Card, catalogue.Grade] = {}
    for card, grade in pairs:
        if card not in found or catalogue.RANK[grade] < catalogue.RANK[found[card]]:
            found[card] = grade
    return found


# A folder of the code map as rectangles, squarified as by Bruls, Huizing and van Wijk.

# Sizes are in pixels, at the width that a layout is made for. The page stretches that a little.
_GAP, _HEADER, _CHARACTER = 3, 28, 7.2
_LINE, _MAX_LINES = 16, 3  # of a box's name
_SMALLEST_AREA = 4800
_STRETCH = 1.7  # Boxes are this much wider than high, if they can be: names are wide.
_SMALLEST_GROUP = (170, 130)
_NAME_PART = re.compile(r".[^A-Z./_ -]*[/_ -]?", re.DOTALL)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(NamedTuple):
    box: Box
    href: str
    name: str
    tally: Sequence[tuple[catalogue.Grade, int]]  # of its entries, the foremost grade first
    is_group: bool = False  # the tiles after it lie inside it

    @property
    def grade(self) -> catalogue.Grade:
        return self.tally[0][0]

    @property
    def entries(self) -> int:
        return sum(number for _, number in self.tally)

    @property
    def is_one_line(self) -> bool:
        return self.is_group or self.box.height < 48

    @property
    def lines(self) -> list[str]:
        """As much of the name as there is room for."""
        room = int((self.box.width - 14 - 19 * self.is_one_line) / _CHARACTER)
        most = 1 if self.is_one_line else min(int(self.box.height - 32) // _LINE, _MAX_LINES)
        if room < 4:
            return []
        lines = _wrapped(self.name, room)
        if len(lines) > most and "/" in self.name[:-1]:
            # A file is known by its own name, and a row of folders by where it starts.
            parts = self.name.split("/")
            lines = _wrapped(parts[-1] or f"{parts[0]}/…", room)
        return [*lines[: most - 1], clip("".join(lines[most - 1 :]), room)][: len(lines)]

    @property
    def figure(self) -> str:
        """How many of its entries have the status of its icon, if there is room to say so."""
        figure = f"{self.tally[0][1]:,}" + f" of {self.entries:,}" * (len(self.tally) > 1)
        return figure if self.box.width >= 32 + len(figure) * _CHARACTER else ""

    @property
    def shares(self) -> Iterator[tuple[catalogue.Grade, int, int]]:
        """For a box of mixed statuses: each, with the entries before it and its own."""
        if len(self.tally) > 1 and not self.is_one_line:
            before = 0
            for grade, number in self.tally:
                yield grade, before, number
                before += number

    @property
    def description(self) -> str:
        statuses = ", ".join(f"{grade.word}: {number:,}" for grade, number in self.tally)
        return f"{self.name}, {count(self.entries, 'entry', 'entries')} ({statuses})"


def _wrapped(name: str, room: int) -> list[str]:
    """Lines end between the parts of a name, where those are short enough."""
    lines = [""]
    for part in _NAME_PART.findall(name):
        for start in range(0, len(part), room):
            piece = part[start : start + room]
            if len(lines[-1]) + len(piece) > room:
                lines.append("")
            lines[-1] += piece
    return lines


class _Part(NamedTuple):
    href: str
    name: str
    size: int
    cards: dict[Card, catalogue.Grade]
    place: Place | None = None


class Treemap(NamedTuple):
    width: int
    height: int
    tiles: Sequence[Tile]


def layout(folder: Place, width: int, tallest: int) -> Treemap:
    leaves = sum(1 for _ in folder.walk())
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
        group = (
            part.place if has_room and part.place and len(_parts(part.place, inside)) > 1 else None
        )
        yield Tile(
            tile, part.href, part.name, catalogue.tally(part.cards.values()), group is not None
        )
        if group:
            yield from _tiles(group, inside, depth - 1)


def _parts(folder: Place, box: Box) -> list[_Part]:
    """The largest first. Those that would be too small to point at become one."""
    parts = [_Part(c.href, c.name, len(c.cards), c.cards, c) for c in folder.children]
    if own := folder.own_cards:
        name = "the whole folder" if folder.path else "the whole repository"
        parts.append(_Part(f"{folder.href}#here", name, len(own), own))
    parts.sort(key=lambda part: -part.size)
    least = _least(parts, box)
    small = [part for part in parts if part.size < least]
    if len(small) < 2:
        return parts
    size = sum(part.size for part in small)
    cards = foremost_of_each(pair for part in small for pair in part.cards.items())
    name = f"{len(small):,} more" if len(small) < len(parts) else count(len(small), "item")
    return [*parts[: -len(small)], _Part(f"{folder.href}#inside", name, size, cards)]


def _least(parts: Sequence[_Part], box: Box) -> float:
    """The size of a part whose box is just large enough."""
    return _SMALLEST_AREA * sum(part.size for part in parts) / (box.width * box.height)


def squarified(sizes: Sequence[float], box: Box) -> Iterator[Box]:
    """A box for each size, in proportion. Rows grow while that makes their boxes more square."""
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
