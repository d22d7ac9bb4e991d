"""Writes the stage cartridge's assets.

Banks 1 to 4 hold the looks of the four areas, and bank 5 the slot. `moments-stage` reads the looks
and fills the slot, so it relies on this layout.
"""

from pathlib import Path

from . import colour
from .art import Art, Pixels
from .assembly import BANK_SIZE, Assembly
from .backdrops import backdrop_palette, sky_table, write_backdrops
from .font import write_font
from .levels import fit_scenery, write_terrain
from .rooms import AREAS, Room
from .scenery import NEIGHBOURS, TILE, rock
from .source import SourceError
from .sprites import write_sprites
from .tiles import palette_bytes, sheet
from .world import World

# An area's bank: its palettes, a map entry for each look, and its tiles.
ENTRIES, TILES, AREA_BYTES = 0x100, 0x600, 0x4E00
SLOT_BYTES = 0x4100  # over half a bank, as an area is, so that each begins one

# The first looks are those of the affordances, in the order of `Cell` in src/stage/level.s. Rock
# has its looks further on. The cartridge shows what moves as sprites.
LOOKS = [
    *(None, None, None, "cracked", "platform", "ladder", "thorns", "embers"),
    *("cinder_1", "beetle_1", "glim_1", "heart", "glim_block", "cloak_block", "door", "void"),
    *("spent_block", "bat_1"),
]
UNUSED_SPRITES = ("boss", "owl", "mole", "salamander", "lamp", "great_flame")
SKIES = {"woods": "Landing", "caves": "Glow Grotto", "works": "Gear Hall", "heights": "Bell Walk"}


def write_stage(out: Assembly, demo: Path, art: Art, world: World) -> None:
    rooms = {room.name: room for room in world.rooms}
    banks = [out.store(area_bank(art, rooms[SKIES[area]])) for area in AREAS]
    out.constant("SLOT", out.store(bytes(SLOT_BYTES)))
    assert banks == [bank << 16 | BANK_SIZE for bank in range(1, 5)]

    write_font(out, demo / "art" / "font.txt")
    art.sprites = [name for name in art.sprites if not name.startswith(UNUSED_SPRITES)]
    art.sprites.append("platform")
    write_sprites(out, art)
    write_backdrops(out, art)
    write_terrain(out, art)
    out.label("area_table")
    out.words(*(f"area_{area}" for area in AREAS))
    for area, bank in zip(AREAS, banks, strict=True):
        room = rooms[SKIES[area]]
        out.label(f"area_{area}")
        out.words(f"SONG_{room.song.upper()}", f"backdrop_{area}")
        out.blob(sky_table(room))
        out.record(bank, 6 * 32)
        out.record(bank + TILES, AREA_BYTES - TILES)
        out.words(draw_area(art, area)[1][LOOKS.index("spent_block")])


def area_bank(art: Art, room: Room) -> bytes:
    """The unused first colour of the backdrop's palette is the sky's, for pictures of a level."""
    tiles, entries, palettes = draw_area(art, room.area)
    colours = palette_bytes([backdrop_palette(art, room), *palettes])
    bank = (colour.words([room.sky[1]]) + colours[2:]).ljust(ENTRIES, b"\0")
    bank = (bank + colour.words(entries.values())).ljust(TILES, b"\0") + sheet(tiles)
    if len(bank) > AREA_BYTES:
        raise SourceError(f"the stage's {room.area} need {len(tiles)} tiles, which do not fit")
    return bank.ljust(AREA_BYTES, b"\0")


def draw_area(art: Art, area: str) -> tuple[list[bytes], dict[int, int], list[list[int]]]:
    """After LOOKS come a ledge's three parts, then rock by its neighbours of air, in two phases."""
    looks: list[Pixels] = [art[name].cut(0, 0) if name else {} for name in LOOKS]
    looks += [art[f"{area}_ledge"].cut(part * TILE, 0) for part in range(3)]
    for bits in range(1 << len(NEIGHBOURS)):
        air = [side for bit, side in enumerate(NEIGHBOURS) if bits >> bit & 1]
        # A corner shows only between two sides of rock.
        seen = tuple((x, y) for x, y in air if not (x and y and {(x, 0), (0, y)} & set(air)))
        looks += [rock(art, area, seen, phase) for phase in range(2)]
    return fit_scenery(art, area, dict(enumerate(looks)))
