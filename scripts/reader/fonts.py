"""Pixel fonts to train the text reader on: a system's, and those of NES games."""

import gzip
import io
import string
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, PcfFontFile

Bitmap = NDArray[np.bool_]
# The glyphs of a font have one height, and each is as wide as its advance.
Font = dict[str, Bitmap]

CHARACTERS = string.ascii_letters + string.digits + ".,!?'-:/"
OUTLINE_SIZES = (8, 9, 10, 11, 12, 14, 16, 20, 26)
# Above this mean correlation with some known font, a run of tiles is an alphabet.
ALPHABET_CORRELATION = 0.45


def console_font(path: Path) -> Font:
    """A gzipped PSF file of version 1 or 2."""
    file = gzip.decompress(path.read_bytes())
    if file[:2] == b"\x36\x04":
        start, height, width = 4, file[3], 8
    else:
        start, _, _, _, height, width = struct.unpack_from("<6I", file, 8)
    size = height * ((width + 7) // 8)
    rows = np.frombuffer(file, np.uint8, 128 * size, start).reshape(128, height, -1)
    glyphs = np.unpackbits(rows, axis=2)[:, :, :width].astype(bool)
    return {character: glyphs[ord(character)] for character in CHARACTERS}


def x11_font(path: Path) -> Font:
    """A gzipped PCF file."""
    glyphs = PcfFontFile.PcfFontFile(io.BytesIO(gzip.decompress(path.read_bytes()))).glyph
    font = {}
    for character in CHARACTERS:
        if glyph := glyphs[ord(character)]:
            (advance, _), (left, top, right, _), _, picture = glyph
            cell = Image.new("1", (max(advance, right - min(left, 0), 1), 64))
            cell.paste(picture, (max(left, 0), 44 + top))
            font[character] = np.array(cell)
    return font


def outline_font(path: Path, size: int) -> Font:
    """A TrueType file at one size, without shades of grey."""
    face, font = ImageFont.truetype(path, size), {}
    for character in CHARACTERS:
        cell = Image.new("1", (max(round(face.getlength(character)), 1), 2 * size))
        ImageDraw.Draw(cell).text((0, 0), character, 1, face)
        font[character] = np.array(cell)
    return font


def system_fonts(share: Path) -> list[list[Font]]:
    """Debian's fonts, in groups that training draws from equally often."""
    console = [console_font(path) for path in sorted(share.glob("consolefonts/*.psf.gz"))]
    x11 = [
        x11_font(path)
        for path in sorted(share.glob("fonts/X11/*/*.pcf.gz"))
        if path.name.endswith("-ISO8859-1.pcf.gz") or path.name.startswith(("char", "ter-u"))
    ]
    outline = [
        outline_font(path, size)
        for path in sorted(share.glob("fonts/truetype/[dl]*/*.ttf"))
        for size in OUTLINE_SIZES
    ]
    small = [font for font in console if len(font["A"]) <= 10]
    return [distinct(group) for group in (console, small, x11, outline)]


def distinct(fonts: list[Font]) -> list[Font]:
    """Drops repeats, and fonts that lack a letter."""
    whole = (
        font
        for font in fonts
        if all(font.get(c, np.zeros(1)).any() for c in string.ascii_uppercase)
    )
    return list(
        {b"".join(glyph.tobytes() for glyph in font.values()): font for font in whole}.values()
    )


def tile_masks(rom: Path) -> Iterator[Bitmap]:
    """A NES game's tiles, once for each set of their three colours that text may be drawn in."""
    tiles = np.frombuffer(rom.read_bytes()[16:], np.uint8)
    planes = np.unpackbits(tiles[: len(tiles) // 16 * 16].reshape(-1, 2, 8, 1), axis=3)
    colours = planes[:, 0] + 2 * planes[:, 1]
    for chosen in ((1,), (2,), (3,), (1, 2), (1, 3), (2, 3), (1, 2, 3)):
        yield np.isin(colours, chosen)


def unit_rows(tiles: Bitmap) -> NDArray[np.float32]:
    rows = tiles.reshape(len(tiles), 64).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    unit: NDArray[np.float32] = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
    return unit


def run_scores(
    rows: NDArray[np.float32], characters: str, known: list[Font]
) -> NDArray[np.float32]:
    """For each tile, how well the run that starts there spells these characters."""
    count = len(rows) - len(characters)
    scores = np.zeros((len(characters), count), np.float32)
    for place, character in enumerate(characters):
        shifted = [
            np.roll(font[character], (y, x), (0, 1))
            for font in known
            for y in (0, 1)
            for x in (-1, 0, 1)
        ]
        scores[place] = (rows[place : place + count] @ unit_rows(np.array(shifted)).T).max(axis=1)
    # An outline or a shadow matches some letters, but not the worst of them.
    worst_half: NDArray[np.float32] = np.sort(scores, axis=0)[: (len(characters) + 1) // 2].mean(
        axis=0
    )
    return worst_half


def game_font(rom: Path, known: list[Font]) -> Font:
    """The letters and digits that a game keeps in order, if it has any. `known` are 8x8 fonts."""
    masks = list(tile_masks(rom))
    scores = np.array(
        [run_scores(unit_rows(mask), string.ascii_uppercase, known) for mask in masks]
    )
    best, start = np.unravel_index(scores.argmax(), scores.shape)
    if scores.max() < ALPHABET_CORRELATION:
        return {}
    near = masks[best][max(start - 128, 0) : start + 160]
    font: Font = {}
    for characters in (string.ascii_uppercase, string.ascii_lowercase, string.digits):
        score = run_scores(unit_rows(near), characters, known)
        if score.max() > ALPHABET_CORRELATION:
            font.update(zip(characters, near[score.argmax() :], strict=False))
    return font
