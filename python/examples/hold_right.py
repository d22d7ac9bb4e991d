"""The simplest agent, and a baseline for others."""

from moments_lab import Action, Button, Game


def act(game: Game) -> Action:
    return Button.RIGHT
