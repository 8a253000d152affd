"""Finds words that pick out things in a scene, such as "the box that is nearest to the northernmost ball".

Each method lists all that a shape could say of the scene, and draws from what is beyond doubt: a description
fits exactly one thing, and no tie decides it.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from random import Random
from typing import NamedTuple

from ....core.rng import pick
from ....envs.navigation.cells import COLOURS
from ....envs.navigation.geometry import DIRECTIONS, HEADINGS
from ...goals import Shape
from ..placement import NoRoom
from .scene import FURNITURE_GROUP, LOOSE_KINDS, Piece, Scene
from .wording import Phrase, phrase

_PLURALS = {"ball": "balls", "box": "boxes"}
_RANKS = ("", "second ", "third ")
_NEARBY = range(3, 7)
"""The distances within which things are counted."""
_ANCHOR_TRIES = 12
_NEAR_MISS = 2
"""A thing that fails a rule by no more than this many cells is a near miss."""


class Reference(NamedTuple):
    """Words for one thing."""

    words: Phrase
    piece: Piece
    by_way_of: tuple[Piece, ...] = ()
    """The other things that the words mention."""


class Filter(NamedTuple):
    """Words that follow a noun, such as "further north than the sofa", and the things that they fit."""

    words: Phrase
    pieces: list[Piece]


class Test(NamedTuple):
    """A statement about the scene."""

    words: Phrase
    holds: bool


def named(piece: Piece) -> Phrase:
    """Return the words that call a thing by its name."""
    return phrase("named", name=piece.name)


class Describer:
    """Describes the things of one scene. Its methods raise `NoRoom` if a shape has nothing clear to say."""

    def __init__(self, rng: Random, scene: Scene) -> None:
        self._rng = rng
        self._scene = scene
        self._counted: dict[str, list[Reference]] = {}
        """A cache of `_by_count` for each group."""

    def thing(self, form: Shape, wanted: Collection[Piece]) -> Reference:
        """Return words of this shape for one of the `wanted` things."""
        groups = sorted({piece.group for piece in wanted})
        for _ in range(_ANCHOR_TRIES if form.parts else 1):
            references = [reference for group in groups for reference in self._references(form, group)]
            fitting = [reference for reference in references if reference.piece in wanted]
            fitting = [reference for reference in fitting if reference.piece not in reference.by_way_of]
            if fitting:
                return pick(self._rng, fitting)
        raise NoRoom

    def filter(self, form: Shape, kind: str, is_wanted: Callable[[list[Piece]], bool]) -> Filter:
        """Return words of this shape that fit some balls or boxes but not all, and a set that `is_wanted`."""
        count = len(self._scene.of_group(kind))
        for _ in range(_ANCHOR_TRIES if form.parts else 1):
            proper = [found for found in self._filters(form, kind) if 0 < len(found.pieces) < count]
            fitting = [found for found in proper if is_wanted(found.pieces)]
            if fitting:
                return pick(self._rng, fitting)
        raise NoRoom

    def test(self, form: Shape) -> Test:
        """Return a statement of this shape. It is as likely true as false, and one slip can turn it."""
        (part,) = form.parts
        if form.operator == "count":
            kind = pick(self._rng, LOOSE_KINDS)
            counted = self.filter(part, kind, lambda pieces: len(pieces) > 1)
            amount = len(counted.pieces)
            quantity = phrase("number_of", kinds=_PLURALS[kind], filter=counted.words)
        else:
            quantity, amount = self._sum_of_distances(part)
        holds = pick(self._rng, (False, True))
        if pick(self._rng, (False, True)):
            parity = "odd" if (amount % 2 == 1) == holds else "even"
            return Test(phrase("parity", quantity=quantity, parity=parity), holds)
        limit = amount - 1 if holds else amount
        return Test(phrase("exceeds", quantity=quantity, limit=str(limit)), holds)

    def _sum_of_distances(self, form: Shape) -> tuple[Phrase, int]:
        origin = self.thing(form, self._scene.of_group(FURNITURE_GROUP))
        names = {piece.name for piece in self._scene.pieces}
        colours = [colour for colour in COLOURS if {f"{colour} ball", f"{colour} box"} <= names]
        if not colours:
            raise NoRoom
        colour = pick(self._rng, colours)
        total = sum(origin.piece.distance_to(piece) for piece in self._scene.pieces if piece.colour == colour)
        return phrase("sum_of", origin=origin.words, colour=colour), total

    def _anchor(self, form: Shape, group: str) -> Reference:
        """Return words for a thing to measure from. It is of another group, so that it is no candidate."""
        (part,) = form.parts
        return self.thing(part, [piece for piece in self._scene.pieces if piece.group != group])

    def _references(self, form: Shape, group: str) -> Iterable[Reference]:
        pieces = self._scene.of_group(group)
        if form.operator == "named":
            return self._by_name(pieces)
        if form.operator == "count":
            if group not in self._counted:
                self._counted[group] = list(self._by_count(pieces))
            return self._counted[group]
        if form.operator == "join":
            return self._by_likeness(pieces, self._anchor(form, group))
        if form.parts:
            return self._by_distance(pieces, self._anchor(form, group))
        return self._by_compass(pieces, "furthest_in")

    def _by_name(self, pieces: list[Piece]) -> Iterator[Reference]:
        """The sought thing is left out: to name it twice would show that it is there."""
        counts = Counter(piece.name for piece in pieces)
        for piece in pieces:
            if counts[piece.name] == 1 and piece != self._scene.sought:
                yield Reference(named(piece), piece)

    def _by_compass(self, pieces: list[Piece], pattern: str, **gaps: str) -> Iterator[Reference]:
        for direction in HEADINGS:
            for rank, piece in _ranked({piece: _reach(piece, direction) for piece in pieces}):
                yield Reference(
                    phrase(pattern, rank=rank, kind=piece.group, direction=direction, **gaps), piece
                )

    def _by_distance(self, pieces: list[Piece], anchor: Reference) -> Iterator[Reference]:
        for pattern, sign in (("nearest", -1), ("furthest", 1)):
            for rank, piece in _ranked({piece: sign * piece.distance_to(anchor.piece) for piece in pieces}):
                yield Reference(
                    phrase(pattern, rank=rank, kind=piece.group, anchor=anchor.words),
                    piece,
                    (anchor.piece, *anchor.by_way_of),
                )

    def _by_likeness(self, pieces: list[Piece], anchor: Reference) -> Iterator[Reference]:
        other = anchor.piece
        alike = {"same_colour": [piece for piece in pieces if piece.colour and piece.colour == other.colour]}
        if self._scene.has_rooms:
            alike["same_room"] = [piece for piece in pieces if piece.room == other.room]
        for pattern, fitting in alike.items():
            if len(fitting) == 1:
                yield Reference(
                    phrase(pattern, kind=fitting[0].group, anchor=anchor.words),
                    fitting[0],
                    (other, *anchor.by_way_of),
                )

    def _by_count(self, pieces: list[Piece]) -> Iterator[Reference]:
        for kind, plural in _PLURALS.items():
            counted = self._scene.of_group(kind)
            if not counted or pieces[0].group == kind:
                continue
            for radius in _NEARBY:
                nearby = {piece: len(_within(radius, piece, counted)) for piece in pieces}
                for _, piece in _ranked(nearby)[:1]:
                    yield Reference(
                        phrase("most_nearby", kind=piece.group, kinds=plural, radius=str(radius)), piece
                    )
            rooms = Counter(piece.room for piece in counted).most_common()
            if self._scene.has_rooms and len(rooms) > 1 and rooms[0][1] > rooms[1][1]:
                in_room = [piece for piece in pieces if piece.room == rooms[0][0]]
                if len(in_room) == 1:
                    yield Reference(
                        phrase("only_in_fullest", kind=in_room[0].group, kinds=plural), in_room[0]
                    )
                else:
                    yield from self._by_compass(in_room, "furthest_in_fullest", kinds=plural)

    def _filters(self, form: Shape, kind: str) -> Iterator[Filter]:
        pieces = self._scene.of_group(kind)
        other_kind = "box" if kind == "ball" else "ball"
        others = self._scene.of_group(other_kind)
        if form.operator == "described":
            (part,) = form.parts
            anchor = self.thing(part, self._scene.of_group(FURNITURE_GROUP))
            for found in self._relations(pieces, anchor):
                if set(found.pieces).isdisjoint(
                    anchor.by_way_of
                ):  # Or it would be said to fit by way of itself.
                    yield found
        elif form.operator == "count":
            for radius in _NEARBY:
                crowded = [piece for piece in pieces if len(_within(radius, piece, others)) > 1]
                yield Filter(phrase("crowded", kinds=_PLURALS[other_kind], radius=str(radius)), crowded)
        else:
            for radius in range(min(_NEARBY), 2 * max(_NEARBY)):
                matched = [piece for piece in pieces if _has_colour(piece, _within(radius, piece, others))]
                yield Filter(phrase("matched_nearby", kind=other_kind, radius=str(radius)), matched)

    def _relations(self, pieces: list[Piece], anchor: Reference) -> Iterator[Filter]:
        """Yield the filters by direction and by distance that have a near miss."""
        for direction in HEADINGS:
            leads = {piece: _reach(piece, direction) - _reach(anchor.piece, direction) for piece in pieces}
            if any(-_NEAR_MISS < lead <= 0 for lead in leads.values()):
                beyond = [piece for piece in pieces if leads[piece] > 0]
                yield Filter(phrase("beyond", direction=direction, anchor=anchor.words), beyond)
        for radius in sorted({piece.distance_to(anchor.piece) for piece in pieces}):
            near = _within(radius, anchor.piece, pieces)
            if len(_within(radius + _NEAR_MISS, anchor.piece, pieces)) > len(near):
                yield Filter(phrase("within", radius=str(radius), anchor=anchor.words), near)


def _reach(piece: Piece, direction: str) -> int:
    """Return how far a thing is in a compass direction."""
    dx, dy = DIRECTIONS[HEADINGS.index(direction)]
    x, y = piece.at
    return x * dx + y * dy


def _within(radius: int, centre: Piece, pieces: list[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.distance_to(centre) <= radius]


def _has_colour(piece: Piece, others: list[Piece]) -> bool:
    return any(other.colour == piece.colour for other in others)


def _ranked(scores: dict[Piece, int]) -> list[tuple[str, Piece]]:
    """Return the things with the highest scores, each with a word for its rank, as far as the first tie."""
    order = sorted(scores, key=lambda piece: -scores[piece])
    ranked = []
    for rank, piece, runner_up in zip(_RANKS, order, order[1:], strict=False):
        if scores[piece] == scores[runner_up]:
            break
        ranked.append((rank, piece))
    return ranked
