"""Tries a few moves from a saved state and plays on from the best.

It needs the variables `x` and `health`, which the demo's profile has.
"""

from moments_lab import Action, Game, State

MOVES = ["right", "right b", "b", "left", "left b"]
MOVE_FRAMES = 24


def start(game: Game) -> None:
    game.results["farthest"] = game.variables["x"]


def act(game: Game) -> Action:
    here = game.save()

    def outcome(move: str) -> tuple[int, int, State]:
        game.restore(here)
        game.step(move, MOVE_FRAMES)
        return game.variables["health"], game.variables["x"], game.save()

    _, x, best = max(map(outcome, MOVES), key=lambda result: result[:2])
    game.restore(best)
    game.results["farthest"] = max(x, game.results["farthest"])
    # A jump needs a new press, so this frame lets go of B.
    return "right"
