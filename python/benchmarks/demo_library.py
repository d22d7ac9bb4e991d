"""A temporary library that holds the demo's walkthrough, for the benchmarks beside this file."""

import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DEMO = ROOT / "assets/demo"
ROM = DEMO / "demo.sfc"


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *arguments: object) -> Any:
        """The JSON of a `moments` command."""
        command = [os.environ.get("MOMENTS_BIN", "moments"), *map(str, arguments), "--json"]
        return json.loads(subprocess.check_output([*command, "--library", self.folder / "library"]))

    def moments(self, where: str) -> list[Any]:
        """The walkthrough's moments that meet a filter, in order of play."""
        found = self.run("list", "--where", where)["moments"]
        return [moment for moment in found if moment["strategy"] == "movie"]


@contextlib.contextmanager
def walkthrough() -> Iterator[Library]:
    with tempfile.TemporaryDirectory() as folder:
        library = Library(Path(folder))
        movie, profile = DEMO / "walkthrough.bk2", DEMO / "profile.toml"
        library.run("crawl", ROM, "--strategy=movie", "--movie", movie, "--profile", profile)
        yield library
