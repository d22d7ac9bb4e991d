"""The Dask driver, with a real scheduler and two workers on loopback. Needs MOMENTS_BIN."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "assets/demo"
MOMENTS = os.environ["MOMENTS_BIN"]
BUDGET = ["--frames", "6000", "--seed", "3"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


class ClusterTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        info = self.folder / "scheduler.json"
        self.dask("scheduler", "scheduler", "--port=0", f"--scheduler-file={info}")
        wait_for(lambda: info.exists() and info.read_text().rstrip().endswith("}"))
        self.address = json.loads(info.read_text())["address"]
        options = [self.address, "--nthreads=1", "--no-nanny"]
        self.workers = {name: self.dask(name, "worker", *options) for name in ["one", "two"]}

    def dask(self, name, *arguments):
        """Starts a Dask process in a folder of its own, which also takes its temporary files."""
        home = self.folder / name
        home.mkdir()
        loopback = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *loopback],
            cwd=home,
            env={**os.environ, "TMPDIR": str(home)},
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.addCleanup(self.kill, process)
        return process

    @staticmethod
    def kill(process):
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def drive(self, *options):
        driver = [sys.executable, ROOT / "cluster/moments_cluster.py", "roms", *BUDGET]
        binaries = ["--binary", MOMENTS, "--worker-binary", MOMENTS]
        process = subprocess.Popen(
            [*driver, "--scheduler", self.address, *binaries, *options],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(self.kill, process)
        return process

    def write_roms(self):
        """Three games, two of one name and one with a movie and a profile; and a broken file."""
        roms = self.folder / "roms"
        for number, name in enumerate(["a/caves.sfc", "b/Caves.SMC", "-lake.sfc"]):
            rom = bytearray((DEMO / "demo.sfc").read_bytes())
            rom[0x7FC0] ^= number
            (roms / name).parent.mkdir(parents=True, exist_ok=True)
            (roms / name).write_bytes(rom)
        shutil.copy(DEMO / "profile.toml", roms / "a/caves.toml")
        shutil.copy(DEMO / "walkthrough.bk2", roms / "b")
        (roms / "broken.nes").write_bytes(b"")

    def test_a_run_that_loses_a_worker_equals_one_on_a_single_machine(self):
        self.write_roms()
        driver = self.drive()
        wait_for(lambda: list((self.folder / "one").glob("moments-job-*/library/games/*/*/")))
        self.kill(self.workers["one"])
        output, errors = driver.communicate(timeout=600)
        self.assertTrue(list((self.folder / "one").glob("moments-job-*")), "killed between jobs")
        self.assertEqual(errors.count("Crawled"), 3, errors)

        command = [MOMENTS, "add", "roms", *BUDGET, "--library", "single", "--json"]
        single = subprocess.run(command, cwd=self.folder, capture_output=True)
        report, expected = json.loads(output), json.loads(single.stdout)
        self.assertEqual(driver.returncode, single.returncode)
        self.assertEqual(report["failures"], ["roms/broken.nes: the file is empty"])
        self.assertEqual(*([game["game"] for game in r["games"]] for r in (report, expected)))
        ours, theirs = files(self.folder / "library"), files(self.folder / "single")
        self.assertEqual([p for p in {*ours, *theirs} if ours.get(p) != theirs.get(p)], [])

        _, errors = self.drive().communicate(timeout=600)
        self.assertNotIn("Crawled", errors)

    def test_a_worker_without_the_binary_is_reported_for_each_game(self):
        self.write_roms()
        driver = self.drive("--worker-binary", "absent-moments", "--ahead", "1")
        failures = json.loads(driver.communicate(timeout=600)[0])["failures"]
        self.assertEqual(driver.returncode, 1)
        self.assertEqual(sum("absent-moments" in failure for failure in failures), 3)
