"""Fits coloured tiles into 15-colour palettes and encodes them as bit planes."""

from collections.abc import Iterable, Mapping

from .art import Pixels
from .colour import Colour, distance, words
from .shapes import Point

PALETTE_SIZE = 15
FLIP_X = 0x4000
FLIP_Y = 0x8000
PALETTE_SHIFT = 10
BIT_PLANES = [bytes(b"01"[value >> plane & 1] for value in range(256)) for plane in range(4)]


def pack_palettes(tiles: Iterable[Pixels], count: int, first: list[Colour]) -> list[list[Colour]]:
    """Shares out the tiles' colours, with `first` leading palette 0.

    A tile whose colours fit nowhere is left to borrow the nearest ones.
    """
    palettes = [list(first)] + [[] for _ in range(count - 1)]
    needs = {tuple(sorted(set(tile.values()))) for tile in tiles}
    for need in sorted(needs, key=lambda colours: (-len(colours), colours)):
        options = [([ink for ink in need if ink not in palette], palette) for palette in palettes]
        roomy = [(new, palette) for new, palette in options if len(new + palette) <= PALETTE_SIZE]
        if roomy:
            new, palette = min(roomy, key=lambda option: len(option[0]))
            palette += new
    return palettes


def fit(tile: Pixels, palettes: list[list[Colour]]) -> tuple[int, dict[Point, int]]:
    """The best palette's number, and the tile as indexes into it."""
    inks = set(tile.values())

    def error(palette: list[Colour]) -> int:
        missing = inks.difference(palette)
        costs = {ink: min((distance(ink, c) for c in palette), default=9999) for ink in missing}
        return sum(costs.get(ink, 0) for ink in tile.values())

    exact = [palette for palette in palettes if inks.issubset(palette)]
    best = exact[0] if exact else min(palettes, key=error)
    index = {
        ink: 1 + best.index(ink if ink in best else min(best, key=lambda c: distance(ink, c)))
        for ink in inks
    }
    return palettes.index(best), {point: index[ink] for point, ink in tile.items()}


def palette_bytes(palettes: Iterable[list[Colour]]) -> bytes:
    return b"".join(words([0, *palette]).ljust(32, b"\0") for palette in palettes)


def encode(indexes: Mapping[Point, int], size: int, depth: int = 4) -> bytes:
    """A square of 8x8 tiles, in reading order."""
    data = bytearray()
    for top in range(0, size, 8):
        for left in range(0, size, 8):
            rows = [
                bytes(indexes.get((x, y), 0) for x in range(left, left + 8))
                for y in range(top, top + 8)
            ]
            for pair in range(0, depth, 2):
                for row in rows:
                    data += bytes(int(row.translate(BIT_PLANES[pair + i]), 2) for i in (0, 1))
    return bytes(data)


def sheet(tiles: list[bytes]) -> bytes:
    """Tiles of 16x16 as video memory holds them: eight top halves, then their bottom halves."""
    return b"".join(
        b"".join(tile[half] for tile in tiles[first : first + 8]).ljust(512, b"\0")
        for first in range(0, len(tiles), 8)
        for half in (slice(0, 64), slice(64, 128))
    )


class TileSet:
    """Distinct tiles of one size. A mirror image reuses its original; tile 0 is blank."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.tiles: list[bytes] = []
        self._entries: dict[frozenset[tuple[Point, int]], int] = {}
        self.add({})

    def add(self, indexes: Mapping[Point, int]) -> int:
        """The tile's map entry, without its palette."""
        key = frozenset(indexes.items())
        if key not in self._entries:
            number = len(self.tiles)
            if self.size == 16:  # video memory is 16 small tiles wide
                number = number // 8 * 32 + number % 8 * 2
            mirror = frozenset(((self.size - 1 - x, y), index) for (x, y), index in key)
            self._entries[mirror] = number | FLIP_X
            self._entries[key] = number
            self.tiles.append(encode(indexes, self.size))
        return self._entries[key]
