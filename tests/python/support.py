"""A temporary folder to run the `moments` binary in. `MOMENTS_BIN` names the binary."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROM = ROOT / "assets/demo/demo.sfc"
PROFILE = ROOT / "assets/demo/profile.toml"
NES_ROM = Path("/usr/share/nes/efp.nes")
BINARY = os.environ.get("MOMENTS_BIN") and str(Path(os.environ["MOMENTS_BIN"]).resolve())

sys.path.insert(0, str(ROOT / "python"))

needs_nes = unittest.skipUnless(NES_ROM.exists(), "Debian's efp is not installed")

# Agent code that presses Start until the demo's game has begun.
BEGIN = """
def begin(game):
    while game.variables["mode"] != 1:
        game.step("start", 2)
        game.step(None, 8)
    game.step(None, 20)
"""


@unittest.skipUnless(BINARY, "MOMENTS_BIN is not set")
class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def command(self, *arguments):
        return [BINARY, *map(str, arguments), "--json", f"--library={self.folder}/library"]

    def attempt(self, *arguments):
        return subprocess.run(
            self.command(*arguments), cwd=self.folder, capture_output=True, text=True, timeout=300
        )

    def moments(self, *arguments):
        done = self.attempt(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def agent(self, source, rom=ROM):
        """The arguments that run this source as an agent."""
        (self.folder / "agent.py").write_text(textwrap.dedent(source) + BEGIN)
        profile = ["--profile", PROFILE] if rom == ROM else []
        return ["crawl", rom, "--strategy=agent", "--agent=agent.py", *profile]

    def start_of_play(self):
        """The id of a moment in the demo's first room."""
        arguments = self.agent("def act(game): begin(game); game.end()")
        return self.moments(*arguments)["episodes"][0]["id"]
