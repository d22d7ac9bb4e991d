"""Play the games that Moments runs, from Python.

An agent is a file with a function `act(game)` that returns the buttons to press:

    def act(game: Game) -> Action:
        return "right b" if game.variables["health"] < 2 else "right"

`moments crawl ROM --strategy agent --agent FILE` runs it. To drive a game yourself, use
`Game.open`, or the Gymnasium environment in `moments_lab.gym`, which alone needs other packages.
"""

from ._wire import MomentsError
from .buttons import Action, Button, Pads
from .game import Game, Object, Picture, State

__all__ = ["Action", "Button", "Game", "MomentsError", "Object", "Pads", "Picture", "State"]
