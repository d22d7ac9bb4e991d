"""Made-up lines of text, and of tiles that are not text, in the form that the reader is given."""

import random
import string

import numpy as np
from fonts import Bitmap, Font
from numpy.typing import NDArray
from PIL import Image

# These two are also in crates/native/reader/src/recognise.rs. Class 0 is CTC's blank.
HEIGHT = 12
ALPHABET = " ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,!?'-:/"
WIDTH = 192
MARGIN = 4


class Lines:
    def __init__(
        self, groups: list[list[Font]], words: list[str], tiles: Bitmap, seed: int
    ) -> None:
        self.groups, self.words, self.tiles = groups, words, tiles
        self.short_words = [word for word in words if len(word) <= 4]
        self.random = random.Random(seed)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def example(self) -> tuple[NDArray[np.float32], str]:
        """A strip of one line or more, and what it says."""
        strip, texts, left = np.zeros((HEIGHT, WIDTH), np.float32), [], MARGIN
        for _ in range(6):
            room = WIDTH - MARGIN - left
            mask, text = self.scenery() if self.chance(0.2) else self.text(room // 11)
            line = self.scaled(mask)
            if not text:
                line = line[:, :room]
            if 0 < line.shape[1] <= room:
                strip[:, left : left + line.shape[1]] = line
                left += line.shape[1] + 30
                texts.append(text)
            if left > WIDTH - 50:
                break
        return strip, " ".join(" ".join(texts).upper().split())

    def scaled(self, mask: Bitmap) -> NDArray[np.float32]:
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if len(rows) < 4:
            return np.zeros((HEIGHT, 0), np.float32)
        mask = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        if self.chance(0.15):
            mask = np.pad(mask, ((self.random.randint(0, 2), self.random.randint(0, 2)), (0, 0)))
        stretch = self.random.uniform(0.75, 1.7) if self.chance(0.35) else 1
        width = max(round(mask.shape[1] * HEIGHT / len(mask) * stretch), 1)
        return np.array(
            averaging(len(mask), HEIGHT) @ mask @ averaging(mask.shape[1], width).T, np.float32
        )

    def word(self) -> str:
        kind = self.random.random()
        if kind < 0.12:
            word = "".join(self.random.choices("00" + string.digits, k=self.random.randint(1, 5)))
        elif kind < 0.24:
            word = "".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(1, 6)))
        else:
            word = self.random.choice(self.short_words if kind < 0.6 else self.words)
        return word + (self.random.choice(".,!?-:/") if self.chance(0.15) else "")

    def text(self, length: int) -> tuple[Bitmap, str]:
        whole = self.random.choice(self.random.choice(self.groups))
        case = (
            str.upper
            if "a" not in whole or self.chance(0.5)
            else self.random.choice([str.lower, str.capitalize])
        )
        words = [case(self.word()) for _ in range(self.random.randint(1, 5))]
        text = "".join(c for c in " ".join(words) if c == " " or c in whole)[:length].strip()
        font = self.restyled({c: whole[c] for c in sorted({"H", "N", *text} - {" "})})
        height, advance = font["N"].shape
        is_tight, spacing = self.chance(0.3), self.random.choice([0, 0, 0, 0, 1, 1, advance // 4])
        space = self.random.randint(advance // 2 + 1, advance + 1) if is_tight else advance
        parts = [np.zeros((height, 1), bool)]
        for character in text:
            glyph = font.get(
                character, np.zeros((height, space * self.random.choice([1, 1, 1, 2])), bool)
            )
            if is_tight and glyph.any():
                glyph = np.pad(glyph[:, glyph.any(axis=0)], ((0, 0), (0, 1)))
            parts += [glyph, np.zeros((height, spacing), bool)]
        return self.worn(np.hstack(parts)), text

    def restyled(self, font: Font) -> Font:
        """Games draw bolder, squarer and squatter letters than terminals do."""
        if self.chance(0.4):
            font = self.reproportioned(font)
        if font["H"].mean() < 0.42 and self.chance(0.35):
            font = {
                c: np.pad(g, ((0, 0), (0, 1))) | np.pad(g, ((0, 0), (1, 0)))
                for c, g in font.items()
            }
        if len(font["N"]) > 8 and self.chance(0.12):
            font = {
                c: np.pad(g, ((0, 1), (0, 0))) | np.pad(g, ((1, 0), (0, 0)))
                for c, g in font.items()
            }
        return font

    def reproportioned(self, font: Font) -> Font:
        """Repeats or merges a row of every letter, or a column."""
        axis = self.random.choice([0, 0, 1])
        inked = np.flatnonzero(font["H"].any(axis=1 - axis))
        at, is_repeated = self.random.choice(inked[:-1]) if len(inked) > 5 else 0, self.chance(0.4)

        def changed(glyph: Bitmap) -> Bitmap:
            lines = list(np.moveaxis(glyph, axis, 0))
            if 0 < at < len(lines) - 1 or axis == 0 == at:
                pair = lines[at : at + 2]
                lines[at : at + 2] = [pair[0], *pair] if is_repeated else [pair[0] | pair[1]]
            return np.moveaxis(np.array(lines), 0, axis)

        return {character: changed(glyph) for character, glyph in font.items()}

    def worn(self, mask: Bitmap) -> Bitmap:
        """Slants a line, or takes or adds pixels as shading and unusual letters do."""
        if self.chance(0.08):
            step = self.random.randint(3, 5)
            mask = np.pad(mask, ((0, 0), (len(mask) // step, 0)))
            mask = np.array([np.roll(row, -(y // step)) for y, row in enumerate(mask)])
        noise = np.random.default_rng(self.random.getrandbits(32)).random(mask.shape)
        if self.chance(0.3):
            mask = mask & (noise > self.random.uniform(0, 0.1))
        if self.chance(0.25):
            mask = mask | (
                np.roll(mask, self.random.choice([-1, 1]), self.random.choice([0, 1]))
                & (noise > 0.9)
            )
        if self.chance(0.08):
            large = np.kron(mask, np.ones((3, 3), np.uint8)) * 255
            grown = Image.fromarray(large).resize(
                (mask.shape[1] * 6, len(mask) * 6), Image.Resampling.BICUBIC
            )
            mask = np.array(grown) > self.random.randint(20, 200)
        return mask

    def scenery(self) -> tuple[Bitmap, str]:
        first = self.random.randrange(len(self.tiles) - 64)
        kinds = [first + self.random.randrange(64) for _ in range(self.random.randint(2, 8))]
        gap = np.zeros((8, self.random.choice([0, 1, 1, 2, 4])), bool)

        def row() -> Bitmap:
            return np.hstack(
                [part for _ in range(12) for part in (self.tiles[self.random.choice(kinds)], gap)]
            )

        mask = (
            np.vstack([row(), row()])[: self.random.randint(5, 16)] if self.chance(0.4) else row()
        )
        return mask[:, : self.random.randint(16, 100)], ""


def averaging(source: int, target: int) -> NDArray[np.float64]:
    """The matrix that resizes by averaging areas."""
    edges, pixels = np.arange(target + 1)[:, None] * source / target, np.arange(source)
    shares: NDArray[np.float64] = np.clip(
        np.minimum(edges[1:], pixels + 1) - np.maximum(edges[:-1], pixels), 0, None
    )
    return shares * target / source
