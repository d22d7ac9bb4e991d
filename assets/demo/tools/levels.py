"""Writes the world as the records of src/layout.inc."""

import re
import textwrap
from typing import TypeVar

from . import colour, rooms
from .art import Art, Pixels
from .assembly import Assembly
from .backdrops import backdrop_palette, sky_table
from .rooms import ACTORS, MAX_NAME, SPEAKERS, Room
from .scenery import TILE, paint_room
from .source import Line
from .tiles import PALETTE_SHIFT, TileSet, fit, pack_palettes, palette_bytes
from .world import ROWS, World

Place = TypeVar("Place")

MAX_TILES = 192
FIRST_PALETTE, FREE_PALETTES = 3, 4  # the last palette, after these, holds the flowing colours
TERRAIN_STRIDE = 64
WORLD_STRIDE = 16

SOLID, LEDGE, HURTS, SPRING, CRACKED, VEIL, CEILING = (1 << bit for bit in range(7))
TERRAIN = {
    rooms.ROCK: SOLID,
    rooms.LEDGE: LEDGE,
    rooms.SPRING: LEDGE | SPRING,
    rooms.CRACKED: SOLID | CRACKED,
    rooms.VEIL: VEIL,
    **dict.fromkeys(rooms.HAZARDS, HURTS),
}

SPEECH_END, SPEECH_PAGE, SPEECH_LINE, SPEECH_NAME = "\0\1\2\3"
SPEECH_COLUMNS, SPEECH_ROWS = 26, 3
LONGEST_NAME = "@" * 6


def write_terrain(out: Assembly, art: Art) -> None:
    """The terrain's bits, and the phases of the colours that rotate."""
    names = ("SOLID", "LEDGE", "HURTS", "SPRING", "CRACKED", "VEIL", "CEILING")
    for bit, name in enumerate(names):
        out.constant(f"TERRAIN_{name}", 1 << bit)
    out.label("flowing_colours")
    for phase in range(4):
        out.words(*(art.ramps[r][(i - phase) % 4] for r in ("blaze", "stream") for i in range(4)))


def write_levels(out: Assembly, art: Art, world: World) -> None:
    start, (x, y) = world.start
    constants = {
        "SPEECH_END": ord(SPEECH_END),
        "SPEECH_LINE": ord(SPEECH_LINE),
        "SPEECH_NAME": ord(SPEECH_NAME),
        "START_ROOM": world.rooms.index(start),
        "START_X": x * TILE + TILE // 2,
        "START_Y": (y + 1) * TILE,
        "GLIM_COUNT": sum(len(room.find("*")) for room in world.rooms),
    }
    for name, value in constants.items():
        out.constant(name, value)
    out.label("world_cells")
    out.data(bytes(world.cells.get((x, y), 0) for y in range(ROWS) for x in range(WORLD_STRIDE)))
    write_terrain(out, art)
    out.label("room_table")
    out.words(*(f"room_{number}" for number in range(len(world.rooms))))
    for number, room in enumerate(world.rooms):
        out.constant(f"ROOM_{room.symbol}", number)
        write_room(out, art, world, room, f"room_{number}")


def write_room(out: Assembly, art: Art, world: World, room: Room, label: str) -> None:
    out.label(label)
    out.words(f"{label}_name", f"{label}_title", room.width * TILE, room.height * TILE)
    out.words(*(value * TILE for value in room.origin), f"SONG_{room.song.upper()}")
    out.words(f"backdrop_{room.area}", f"{label}_spawns")
    tiles, entries, palettes = draw_room(art, room)
    out.blob(b"".join(out.store(tile).to_bytes(4, "little") for tile in tiles))
    for left in (0, 32):
        places = ((x, y) for y in range(room.height) for x in range(left, left + 32))
        out.blob(colour.words(entries.get(place, 0) for place in places))
    out.blob(terrain(world, room))
    out.blob(palette_bytes([backdrop_palette(art, room), *palettes]))
    out.blob(sky_table(room))
    out.label(f"{label}_name")
    out.data(room.name.rjust(MAX_NAME).encode() + b"\0")
    out.label(f"{label}_title")
    out.data(room.name.center(MAX_NAME).encode() + b"\0")
    write_spawns(out, room, label)


def draw_room(
    art: Art, room: Room
) -> tuple[list[bytes], dict[tuple[int, int], int], list[list[int]]]:
    """The room's distinct tiles, its map entries and its palettes."""
    tiles, entries, palettes = fit_scenery(art, room.area, paint_room(art, room))
    if len(tiles) > MAX_TILES:
        raise room.error(f"it needs {len(tiles)} tiles, and {MAX_TILES} fit; remove decor")
    return tiles, entries, palettes


def fit_scenery(
    art: Art, area: str, painted: dict[Place, Pixels]
) -> tuple[list[bytes], dict[Place, int], list[list[int]]]:
    """The distinct tiles of some pictures, the map entry of each, and their palettes."""
    keys = {place: frozenset(pixels.items()) for place, pixels in painted.items()}
    distinct = {keys[place]: pixels for place, pixels in painted.items()}
    flowing = art.ramps["blaze"] + art.ramps["stream"]
    moving = {key for key, pixels in distinct.items() if set(flowing) & set(pixels.values())}

    ground = sorted({*art.ramps[area], *art[f"{area}_top"].pixels.values()})
    still = (pixels for key, pixels in distinct.items() if key not in moving)
    palettes = pack_palettes(still, FREE_PALETTES, ground)
    (last,) = pack_palettes((distinct[key] for key in moving), 1, flowing)

    tiles, entries = TileSet(TILE), {}
    for key, pixels in distinct.items():
        palette, indexes = fit(pixels, [last] if key in moving else palettes)
        palette = FREE_PALETTES if key in moving else palette
        entries[key] = tiles.add(indexes) | (FIRST_PALETTE + palette) << PALETTE_SHIFT
    return tiles.tiles, {place: entries[key] for place, key in keys.items()}, [*palettes, last]


def terrain(world: World, room: Room) -> bytes:
    """Open sky that leads nowhere gets a ceiling that cannot be seen."""
    left, top = room.origin
    rows = [bytearray(TERRAIN.get(letter, 0) for letter in line.text) for line in room.grid]
    for x in range(room.width):
        if world.at(left + x, top - 1) == rooms.ROCK:
            rows[0][x] |= CEILING
    return b"".join(row.ljust(TERRAIN_STRIDE, b"\0") for row in rows)


def write_spawns(out: Assembly, room: Room, label: str) -> None:
    kinds = ACTORS | SPEAKERS
    glims, speakers = room.find("*"), room.find("".join(SPEAKERS))
    out.label(f"{label}_spawns")
    for x, y in room.find("".join(kinds)):
        detail: int | str = 0
        if (x, y) in glims:
            detail = 1 << glims.index((x, y))
        elif (x, y) in speakers:
            detail = f"{label}_speech_{speakers.index((x, y))}"
        out.words(f"kind_{kinds[room.at(x, y)]}", x * TILE + TILE // 2, (y + 1) * TILE, detail)
    out.words(0)
    for number, line in enumerate(room.speeches):
        out.label(f"{label}_speech_{number}")
        out.data(speech(line))


def speech(line: Line) -> bytes:
    """Wraps a `say` line, in which @ is the player's name and / starts a new page."""
    if unknown := re.search(r"[^A-Za-z0-9 .,!?':/@-]", line.rest):
        raise line.error(f"the font has no `{unknown[0]}`")
    pages = []
    for paragraph in line.rest.replace("@", LONGEST_NAME).split("/"):
        rows = textwrap.wrap(paragraph.strip(), SPEECH_COLUMNS)
        for first in range(0, len(rows), SPEECH_ROWS):
            pages.append(SPEECH_LINE.join(rows[first : first + SPEECH_ROWS]))
    return (SPEECH_PAGE.join(pages).replace(LONGEST_NAME, SPEECH_NAME) + SPEECH_END).encode()
