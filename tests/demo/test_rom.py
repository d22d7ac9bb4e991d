"""The committed ROM, profile and movies agree with the sources."""

import hashlib
import struct
import sys
import tomllib
import unittest
import zipfile
from pathlib import Path

DEMO = Path(__file__).resolve().parents[2] / "assets" / "demo"
sys.path.insert(0, str(DEMO))

from tools.build import STAGE, build  # noqa: E402
from tools.world import World  # noqa: E402

ROM = (DEMO / "demo.sfc").read_bytes()
VARIABLES = tomllib.loads((DEMO / "profile.toml").read_text())["variables"]


class RomTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.rebuilt, cls.labels = build()

    def test_the_sources_rebuild_the_committed_rom(self):
        self.assertTrue(self.rebuilt == ROM, "demo.sfc is stale: run scripts/build-demo")

    def test_the_sources_rebuild_the_stage_cartridge(self):
        stage = (DEMO / "stage.sfc").read_bytes()
        self.assertTrue(build(DEMO, STAGE)[0] == stage, "run scripts/build-demo --stage")

    def test_the_header_gives_the_size_and_checksum(self):
        self.assertEqual(1024 << ROM[0x7FD7], len(ROM))
        complement, checksum = struct.unpack_from("<HH", ROM, 0x7FDC)
        self.assertEqual((checksum, complement), (sum(ROM) & 0xFFFF, ~sum(ROM) & 0xFFFF))

    def test_the_profile_gives_each_variable_its_address(self):
        renamed = {"x": "player_x", "y": "player_y"}
        renamed |= {power: f"has_{power}" for power in ("wand", "ward", "cloak")}
        for name, variable in VARIABLES.items():
            with self.subTest(name):
                self.assertEqual(variable["address"], self.labels[renamed.get(name, name)])
                self.assertLess(variable["address"], 4096)

    def test_the_profile_names_every_room(self):
        rooms = enumerate(World(DEMO / "rooms").rooms)
        names = {str(number): room.name for number, room in rooms if room.cell is not None}
        self.assertEqual(VARIABLES["room"]["labels"], names)

    def test_the_movies_were_recorded_for_this_rom(self):
        for name in ("walkthrough.bk2", "playthrough-b.bk2"):
            with self.subTest(name), zipfile.ZipFile(DEMO / name) as movie:
                header = movie.read("Header.txt").decode().splitlines()
                self.assertIn(f"SHA1 {hashlib.sha1(ROM).hexdigest().upper()}", header)
