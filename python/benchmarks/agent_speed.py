"""An agent's speed beside the bare core's, on the same frames of the demo's walkthrough.

The agent reads variables at every frame and presses what the movie pressed.
"""

import json
import statistics
import tempfile
import zipfile
from pathlib import Path

from demo_library import DEMO, ROM, Library

ROUNDS = 3
AGENT = """
import json, pathlib
HELD = json.loads(pathlib.Path(__file__).with_name("held.json").read_text())

def act(game):
    variables = game.variables
    game.results["weakest"] = min(variables["health"], game.results.get("weakest", 5))
    return HELD[game.frame]
"""


def held_buttons(movie: Path) -> list[str]:
    lines = zipfile.ZipFile(movie).read("Input Log.txt").decode().splitlines()
    key = next(line for line in lines if line.startswith("LogKey:")).removeprefix("LogKey:")
    names = key.replace("#", "").split("|")[:-1]
    frames = [zip(names, x.replace("|", ""), strict=True) for x in lines if x.startswith("|")]
    return [" ".join(n[3:] for n, m in marks if n[:2] == "P1" and m != ".") for marks in frames]


def main() -> None:
    movie = DEMO / "walkthrough.bk2"
    held = held_buttons(movie)
    frames = f"--frames={len(held)}"
    speeds: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "held.json").write_text(json.dumps(held))
            (folder / "agent.py").write_text(AGENT)
            agent = ["--agent", folder / "agent.py", "--profile", DEMO / "profile.toml"]
            bare = ["run", ROM, "--movie", movie, frames]
            for label, command in {
                "bare core": bare,
                "bare core, not drawing": [*bare, f"--draw-every={len(held)}"],
                "agent, with its corpus": ["crawl", ROM, "--strategy=agent", frames, *agent],
            }.items():
                report = Library(folder).run(*command)
                speeds.setdefault(label, []).append(report["frames"] / report["seconds"])
            assert report["episodes"][0]["variables"]["mode"] == 2, "the agent missed the credits"
    for label, rounds in speeds.items():
        each = ", ".join(f"{speed:.0f}" for speed in rounds)
        print(f"{label}: median {statistics.median(rounds):.0f} frames a second ({each})")


if __name__ == "__main__":
    main()
