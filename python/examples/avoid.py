"""Runs to the right in a platform game and avoids whatever moves.

It sees nothing but `game.objects()`: no variables, no RAM and no saved states. For each move it
imagines the next two thirds of a second, with everything else keeping its speed, and takes the
first move that stays clear.
"""

from dataclasses import dataclass, field

from moments_lab import Action, Button, Game, Object

HORIZON = 40
MARGIN = 5
# A guess at a platform game's physics, in pixels and frames.
RUN_SPEED = 1.75
JUMP_SPEED = 5.5
GRAVITY = 0.25
JUMP_FRAMES = 22
# Across, and whether to jump, in order of preference.
MOVES = [(1, False), (1, True), (0, False), (-1, False), (0, True), (-1, True)]


@dataclass
class Memory:
    speeds: dict[int, tuple[float, float]] = field(default_factory=dict)
    jump_left: int = 0
    level_for: int = 0


memory = Memory()


def start(game: Game) -> None:
    global memory
    memory = Memory()


def act(game: Game) -> Action:
    objects = game.objects()
    # Speeds come in half pixels, so a slow one shows only in an average.
    for each in objects:
        dx, dy = memory.speeds.get(each.id, (each.dx, each.dy))
        memory.speeds[each.id] = (0.75 * dx + 0.25 * each.dx, 0.6 * dy + 0.4 * each.dy)
    player = next((each for each in objects if each.player), None)
    across, jumps = choose(player, [each for each in objects if not each.player])

    memory.jump_left = JUMP_FRAMES if jumps else max(memory.jump_left - 1, 0)
    buttons = {1: Button.RIGHT, 0: Button(0), -1: Button.LEFT}[across]
    return buttons | Button.B if memory.jump_left else buttons


def choose(player: Object | None, others: list[Object]) -> tuple[int, bool]:
    if player is None:
        return MOVES[0]
    memory.level_for = memory.level_for + 1 if player.dy == 0 else 0
    can_jump = memory.level_for >= 2 and memory.jump_left == 0
    moves = [move for move in MOVES if can_jump or not move[1]]
    if can_jump and time_clear(player, others, *MOVES[0]) > HORIZON * 2 // 3:
        return MOVES[0]
    return max(moves, key=lambda move: time_clear(player, others, *move))


def time_clear(player: Object, others: list[Object], across: int, jumps: bool) -> int:
    """For how many frames this move touches nothing."""
    x, feet = player.x + player.width / 2, float(player.y + player.height)
    dx, dy = player.dx, -JUMP_SPEED if jumps else player.dy
    # With no sight of the ground, a fall is taken to end level with the lowest thing near.
    is_airborne = memory.level_for < 2
    near = [each.y + each.height for each in others if abs(each.x - x) < 80]
    floor = max([feet, *near]) if is_airborne else feet
    for frame in range(1, HORIZON):
        dx += max(-0.25, min(0.25, across * RUN_SPEED - dx))
        dy += GRAVITY
        x, feet = x + dx, min(feet + dy, floor)
        for each in others:
            speed_x, speed_y = memory.speeds[each.id]
            middle = each.x + each.width / 2 + speed_x * frame
            top = each.y + speed_y * min(frame, 12)
            is_level = top - MARGIN < feet and feet - 16 < top + each.height + MARGIN
            if is_level and abs(middle - x) < each.width / 2 + 6 + MARGIN:
                return frame
    return HORIZON
