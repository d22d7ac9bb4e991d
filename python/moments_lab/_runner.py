"""Runs an agent's file for `moments crawl --strategy agent`."""

import contextlib
import json
import os
import random
import signal
import sys
import threading
import time
import traceback
import types
from pathlib import Path

from . import _wire as wire
from ._wire import Connection
from .game import Game

TICK = 0.1


def main() -> None:
    _, _, path, text = sys.argv
    settings = json.loads(text)
    # The command acts on Ctrl-C, once it has saved the corpus.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    connection = take_pipes()
    game = Game(connection)
    limits = (settings["timeout"], settings["loading_timeouts"])
    threading.Thread(target=watch, args=(game, connection, *limits), daemon=True).start()
    try:
        random.seed(settings["seed"])
        play(load(Path(path)), game, settings["seed"], settings["step_frames"])
    except BaseException as error:
        summary = traceback.TracebackException.from_exception(error)
        summary.stack = without_ours(summary.stack)
        fail(connection, f"the agent crashed{place(game)}:\n{''.join(summary.format())}")


def take_pipes() -> Connection:
    """Keeps the standard streams for the command, so that the agent may print as it likes."""
    requests, replies = os.dup(1), os.dup(0)
    os.dup2(2, 1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    sys.stdout = sys.stderr

    def let_go() -> None:
        for pipe in (requests, replies):
            os.dup2(nothing, pipe)

    # A forked worker that kept the pipes open would hide this process's end.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=let_go)
    return Connection(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"))


def load(path: Path) -> types.ModuleType:
    agent = types.ModuleType("moments_agent")
    agent.__file__ = str(path)
    sys.modules[agent.__name__] = agent
    sys.argv = [str(path)]
    sys.path.insert(1, str(path.resolve().parent))
    exec(compile(path.read_bytes(), path, "exec"), vars(agent))
    if not callable(getattr(agent, "act", None)):
        raise AttributeError("the file has no function act(game)")
    return agent


def play(agent: types.ModuleType, game: Game, seed: int, step_frames: int) -> None:
    act, step = agent.act, game.step
    start, finish = (getattr(agent, name, None) for name in ("start", "finish"))
    while game._begin(0):
        random.seed(f"{seed} {game.episode}")
        if callable(start):
            start(game)
        while not game.over:
            action = act(game)
            if not game.over:
                step(action, step_frames)
        if callable(finish):
            finish(game)
        game._ask(wire.FINISH, encode_results(game))


def encode_results(game: Game) -> bytes:
    # numpy's numbers are not Python's, and JSON has no infinities.
    text = json.dumps(game.results, default=float)
    return json.dumps(json.loads(text, parse_constant=str)).encode()


def watch(game: Game, connection: Connection, timeout: float, loading_timeouts: int) -> None:
    """Says where the agent is, once it has taken no step for too long."""
    steps, silence = 0, 0.0
    while silence <= timeout * (1 if steps else loading_timeouts):
        time.sleep(TICK)
        if game._steps != steps:
            steps, silence = game._steps, 0.0
        elif not connection.is_waiting:
            silence += TICK
    stack = traceback.extract_stack(sys._current_frames().get(threading.main_thread().ident or 0))
    fail(
        connection,
        f"the agent hung{place(game)}: it took no step for {timeout:g}s; --timeout allows more\n"
        + "".join(without_ours(stack).format()),
    )


def without_ours(stack: traceback.StackSummary) -> traceback.StackSummary:
    ours = (os.path.dirname(__file__), "<string>")
    return traceback.StackSummary.from_list([f for f in stack if not f.filename.startswith(ours)])


def place(game: Game) -> str:
    return f" in episode {game.episode}, at frame {game.frame}" if game.episode >= 0 else ""


def fail(connection: Connection, message: str) -> None:
    with contextlib.suppress(OSError):
        sys.stderr.flush()
        connection.send(wire.FAIL, message.strip()[:100_000].encode(errors="replace"))
    os._exit(1)
