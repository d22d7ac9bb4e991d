"""Trains assets/reader.onnx, which reads a line of pixel text. See docs/internals/text.md."""

import argparse
import string
from pathlib import Path

import numpy as np
import torch
from fonts import Bitmap, Font, distinct, game_font, run_scores, system_fonts, tile_masks, unit_rows
from lines import ALPHABET, HEIGHT, Lines
from torch import nn

BATCH = 24
CHANNELS = 96
# The width of the strips that the exported model takes.
STRIP = 512


def network() -> nn.Sequential:
    def layer(convolution: nn.Conv2d) -> list[nn.Module]:
        return [convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU()]

    def along(dilation: int) -> list[nn.Module]:
        return layer(
            nn.Conv2d(CHANNELS, CHANNELS, (1, 3), padding=(0, dilation), dilation=(1, dilation))
        )

    return nn.Sequential(
        *layer(nn.Conv2d(1, 24, 4, stride=2, padding=1)),
        *layer(nn.Conv2d(24, 32, 3, padding=(0, 1))),
        *layer(nn.Conv2d(32, CHANNELS, (4, 3), padding=(0, 1))),
        *along(1),
        *along(2),
        *along(4),
        nn.Conv2d(CHANNELS, len(ALPHABET) + 1, 1),
    )


def scenery_tiles(roms: list[Path], known: list[Font]) -> Bitmap:
    """Tiles that are neither empty, full, nor much like a letter or a digit."""
    tiles = np.concatenate([mask[-1024:] for rom in roms for mask in tile_masks(rom)])
    filled = tiles.sum(axis=(1, 2))
    tiles = tiles[(filled > 6) & (filled < 58)]
    rows = unit_rows(tiles)
    likeness = [
        run_scores(rows, character, known) for character in string.ascii_letters + string.digits
    ]
    scenery: Bitmap = tiles[:-1][np.max(likeness, axis=0) < 0.65]
    return scenery


def examples(roms: list[Path], share: Path, seed: int) -> Lines:
    groups = system_fonts(share)
    known = [font for font in groups[1] if font["A"].shape == (8, 8)][::3]
    games = distinct([game_font(rom, known) for rom in roms])
    print(f"{[len(group) for group in groups]} system fonts, {len(games)} of games", flush=True)
    words = [
        word.lower()
        for word in (share / "dict/words").read_text().split()
        if word.isascii() and len(word) < 9
    ]
    return Lines([*groups, groups[1], games, games], words, scenery_tiles(roms, known), seed)


def train(model: nn.Module, lines: Lines, steps: int) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 6e-3, total_steps=steps, pct_start=0.1
    )
    recent = []
    for step in range(1, steps + 1):
        strips, texts = zip(*(lines.example() for _ in range(BATCH)), strict=True)
        classes = (
            model(torch.from_numpy(np.array(strips))[:, None])[:, :, 0]
            .permute(2, 0, 1)
            .log_softmax(2)
        )
        wanted = torch.tensor([ALPHABET.index(character) + 1 for character in "".join(texts)])
        lengths = [len(text) for text in texts]
        loss = nn.functional.ctc_loss(
            classes, wanted, [len(classes)] * BATCH, lengths, reduction="sum", zero_infinity=True
        ) / sum(lengths)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2)
        optimiser.step()
        schedule.step()
        recent.append(loss.item())
        if step % 500 == 0:
            print(f"step {step}: loss {np.mean(recent[-500:]):.3f} a character", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "roms", type=Path, help="a folder of NES games, for their fonts and scenery"
    )
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--share", type=Path, default=Path("/usr/share"), help="where the fonts and words are"
    )
    parser.add_argument("--steps", type=int, default=14_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    model = network()
    train(
        model,
        examples(sorted(arguments.roms.glob("*.nes")), arguments.share, arguments.seed),
        arguments.steps,
    )
    torch.onnx.export(
        model.eval(), (torch.zeros(1, 1, HEIGHT, STRIP),), arguments.out, dynamo=False
    )


if __name__ == "__main__":
    main()
