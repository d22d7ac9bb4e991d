"""Cuts every `sprite` picture into 16x16 pieces that share the eight sprite palettes."""

from .art import Art
from .assembly import Assembly
from .source import SourceError
from .tiles import PALETTE_SIZE, TileSet, fit, pack_palettes, palette_bytes, sheet

PALETTES = 8
MAX_CELLS = 96
PALETTE_SHIFT = 9
ABOVE_SCENERY = 0x2000


def write_sprites(out: Assembly, art: Art) -> None:
    pieces = {
        name: [
            (x - art[name].width // 2, y - art[name].height, pixels)
            for y in range(0, art[name].height, 16)
            for x in range(0, art[name].width, 16)
            if (pixels := art[name].cut(x, y))
        ]
        for name in art.sprites
    }
    cells = [pixels for sprite in pieces.values() for _, _, pixels in sprite]
    palettes = pack_palettes(cells, PALETTES, [])
    tiles = TileSet(16)
    for name, sprite in pieces.items():
        out.label(f"sprite_{name}")
        out.words(len(sprite))
        for x, y, pixels in sprite:
            if len(set(pixels.values())) > PALETTE_SIZE:
                raise SourceError(f"sprite {name} has over {PALETTE_SIZE} colours in one piece")
            palette, indexes = fit(pixels, palettes)
            out.words(x, y, tiles.add(indexes) | palette << PALETTE_SHIFT | ABOVE_SCENERY)
    if len(tiles.tiles) > MAX_CELLS:
        raise SourceError(f"the sprites need {len(tiles.tiles)} pieces; {MAX_CELLS} fit")

    out.label("sprite_tiles")
    out.blob(sheet(tiles.tiles))
    out.label("sprite_colours")
    out.blob(palette_bytes(palettes))
