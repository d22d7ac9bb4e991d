"""The coprocessors beside bsnes-mercury's. `MOMENTS_BIN` names the binary."""

import gzip
import io
import json
import os
import platform
import subprocess
import tempfile
import unittest
from pathlib import Path

import cartridges
from cartridges import CX4_BYTES, DONE, DSP_PROGRAMS, DSP_WORDS, RESULTS, STREAM_BYTES

BINARY = os.environ.get("MOMENTS_BIN") and str(Path(os.environ["MOMENTS_BIN"]).resolve())
CORE = Path(f"/usr/lib/{platform.machine()}-linux-gnu/libretro/bsnes_mercury_accuracy_libretro.so")


def last_ram(trace):
    """Work RAM at the end of a trace."""
    stream = io.BytesIO(gzip.decompress(trace)[4:])

    def number():
        (byte,) = stream.read(1)
        return byte if byte < 128 else byte - 128 + 128 * number()

    number(), stream.read(number()), stream.read(number())
    ram = bytearray(number())
    while runs := number():
        end = 0
        for _ in range(runs - 1):
            start = end + number()
            end = start + number()
            ram[start:end] = stream.read(end - start)
    return bytes(ram)


@unittest.skipUnless(BINARY and CORE.exists(), "needs MOMENTS_BIN and bsnes-mercury")
class BesideMercury(unittest.TestCase):
    def results(self, rom, frames, size, count):
        """Those of a cartridge, in pieces of a size, which must be the same on both cores."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "test.sfc").write_bytes(rom)
            (folder / "idle.txt").write_text("|..|............|\n" * frames)
            for command in (["run", "--ram=ram"], ["trace", f"--core={CORE}", "--out=trace"]):
                arguments = [BINARY, *command, "test.sfc", "--movie=idle.txt", "--json"]
                done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertEqual(json.loads(done.stdout)["frames"], frames)
            rams = [(folder / "ram").read_bytes(), last_ram((folder / "trace").read_bytes())]
        self.assertEqual([ram[DONE] for ram in rams], [1, 1])
        starts = range(RESULTS, RESULTS + size * count, size)
        ours, theirs = ([ram[at : at + size].hex(" ") for at in starts] for ram in rams)
        for number, pair in enumerate(zip(ours, theirs, strict=True)):
            self.assertEqual(*pair, f"result {number}")
        return ours

    def test_a_thousand_programs_of_the_dsp(self):
        seen = set()
        for seed in range(1000 // DSP_PROGRAMS):
            with self.subTest(seed=seed):
                seen.update(self.results(cartridges.dsp(seed), 4, 2 * DSP_WORDS, DSP_PROGRAMS))
        self.assertEqual(len(seen), 1000)

    def test_a_thousand_programs_of_the_cx4(self):
        results = self.results(cartridges.cx4(0), 60, CX4_BYTES, 1024 + 0xC00 // CX4_BYTES)
        self.assertGreater(len(set(results[:1024])), 1000)

    def test_streams_of_every_mode_of_the_sdd1(self):
        self.assertGreater(len(set(self.results(cartridges.sdd1(0), 8, STREAM_BYTES, 128))), 120)
