"""How long the avoiding agent and one that holds Right survive in the demo, with one heart.

For each enemy in the room files, the rule takes the walkthrough's first moment with the player 48
to 160 pixels left of the enemy's home and within 48 above or below. The starts are 20 of those
moments, evenly spaced. With `--others`, they are the rest, which the agent was developed on.
"""

import statistics
import sys
from typing import Any

from demo_library import DEMO, ROM, ROOT, Library, walkthrough

STARTS = 20
MOST_FRAMES = 900
ENEMIES = "bsvmcf"
TILE = 16

# Wraps an example, so that the first hit is the last, and counts the way that it goes.
ONE_HEART = """
import sys
sys.path.append({examples!r})
import {agent} as agent

def start(game):
    global before
    game.set("health", 1)
    game.results["way"], before = 0, game.variables
    if hasattr(agent, "start"):
        agent.start(game)

def act(game):
    global before
    if game.variables["room"] == before["room"]:
        game.results["way"] += game.variables["x"] - before["x"]
    before = game.variables
    return agent.act(game)
"""


def approaches(library: Library) -> list[str]:
    moments = library.moments("mode == Playing")
    found: dict[int, str] = {}
    for room, path in enumerate(sorted(DEMO.glob("rooms/[0-9]*.txt"))):
        grid = path.read_text().split("\ngrid\n")[1].split()
        tiles = [(x, y, tile) for y, row in enumerate(grid) for x, tile in enumerate(row)]
        for x, y in [(x * TILE + TILE // 2, (y + 1) * TILE) for x, y, t in tiles if t in ENEMIES]:
            for moment in moments:
                at = moment["variables"]
                if at["room"] == room and 48 <= x - at["x"] <= 160 and abs(y - at["y"]) <= 48:
                    found[moment["frame"]] = moment["id"]
                    break
    return [found[frame] for frame in sorted(found)]


def episodes(library: Library, agent: str, starts: list[str]) -> list[Any]:
    file = library.folder / f"one_heart_{agent}.py"
    file.write_text(ONE_HEART.format(examples=str(ROOT / "python/examples"), agent=agent))
    options = [f"--start={','.join(starts)}", f"--episode-frames={MOST_FRAMES}"]
    report = library.run(
        "crawl", ROM, "--strategy=agent", "--agent", file, "--until=health == 0", *options
    )
    return list(report["episodes"])


def main() -> None:
    with walkthrough() as library:
        every = approaches(library)
        starts = [every[n * len(every) // STARTS] for n in range(STARTS)]
        if "--others" in sys.argv:
            starts = [start for start in every if start not in starts]
        print(f"{len(starts)} starts of {len(every)}, at most {MOST_FRAMES} frames each")
        for agent in ["hold_right", "avoid"]:
            table = episodes(library, agent, starts)
            frames = [episode["frames"] for episode in table]
            way = statistics.mean(episode["results"]["way"] for episode in table)
            print(
                f"{agent}: mean {statistics.mean(frames):.0f} frames, "
                f"median {statistics.median(frames):.0f}, {frames.count(MOST_FRAMES)} to the end, "
                f"{way:.0f} pixels to the right\n  {frames}"
            )


if __name__ == "__main__":
    main()
