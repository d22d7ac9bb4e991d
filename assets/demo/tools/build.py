"""Builds the cartridges: converts the text sources, then assembles and links with cc65."""

import argparse
import math
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .art import Art
from .assembly import Assembly
from .backdrops import write_backdrops
from .font import write_font, write_map
from .levels import write_levels
from .music import write_music
from .source import DEMO, SourceError
from .sprites import write_sprites
from .stage import write_stage
from .world import World

CHECKSUM_OFFSET = 0x7FDC


def write_game(out: Assembly, demo: Path, art: Art, world: World) -> None:
    write_font(out, demo / "art" / "font.txt")
    write_sprites(out, art)
    write_backdrops(out, art)
    write_levels(out, art, world)
    write_map(out, world)


@dataclass(frozen=True)
class Cartridge:
    main: str
    asset_banks: int
    write_assets: Callable[[Assembly, Path, Art, World], None]


GAME = Cartridge("main.s", 15, write_game)
STAGE = Cartridge("stage/main.s", 7, write_stage)


def generate(demo: Path, folder: Path, cartridge: Cartridge) -> None:
    """Writes the files that a cartridge's main source includes."""
    world, art = World(demo / "rooms"), Art(demo / "art")
    music = Assembly()
    songs = write_music(music, demo / "music.txt")
    for room in world.rooms:
        if room.song not in songs:
            raise room.error(f"the song must be one of {', '.join(songs)}")

    out = Assembly(cartridge.asset_banks)
    out.lines += ['.segment "ASSETS"', '.incbin "banks.bin"', ".rodata"]
    cartridge.write_assets(out, demo, art, world)
    out.label("sine_table")
    out.words(*(round(64 * math.sin(math.tau * step / 256)) for step in range(256)))
    (folder / "music.inc").write_text(music.text())
    (folder / "assets.inc").write_text(out.text())
    (folder / "banks.bin").write_bytes(out.banks())


def build(demo: Path = DEMO, cartridge: Cartridge = GAME) -> tuple[bytes, dict[str, int]]:
    """The ROM, and the address of each label."""
    source = demo / "src"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate(demo, folder, cartridge)
        main = str(source / cartridge.main)
        assemble = ["ca65", "-g", "-I", ".", "-I", str(source), "-o", "main.o", main]
        link = ["ld65", "-C", str(source / "lorom.cfg"), "-Ln", "labels", "-o", "rom", "main.o"]
        subprocess.run(assemble, cwd=folder, check=True)
        subprocess.run(link, cwd=folder, check=True)
        rom = bytearray((folder / "rom").read_bytes())
        rows = [line.split() for line in (folder / "labels").read_text().splitlines()]
    checksum = sum(rom) & 0xFFFF
    struct.pack_into("<HH", rom, CHECKSUM_OFFSET, checksum ^ 0xFFFF, checksum)
    return bytes(rom), {label.removeprefix("."): int(address, 16) for _, address, label in rows}


def main() -> None:
    parser = argparse.ArgumentParser(prog="build-demo", description=__doc__)
    parser.add_argument("--stage", action="store_true", help="build the stage cartridge instead")
    parser.add_argument("--output", type=Path, help="where to write it")
    arguments = parser.parse_args()
    cartridge, name = (STAGE, "stage.sfc") if arguments.stage else (GAME, "demo.sfc")
    try:
        (arguments.output or DEMO / name).write_bytes(build(DEMO, cartridge)[0])
    except (SourceError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"build-demo: {error}")


if __name__ == "__main__":
    main()
