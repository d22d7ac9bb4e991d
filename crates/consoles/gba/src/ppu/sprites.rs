//! One line of the sprites.

use super::{
    HEIGHT, SPRITE_TILES, Scene, WIDTH,
    background::{Walk, of_nibbles},
    compose::{CLEAR, Colours, Line},
    register::DISPCNT,
};
use crate::memory::unit;

/// Width and height, by shape and size.
const SIZES: [[(u8, u8); 4]; 3] = [
    [(8, 8), (16, 16), (32, 32), (64, 64)],
    [(16, 8), (32, 8), (32, 16), (64, 32)],
    [(8, 16), (8, 32), (16, 32), (32, 64)],
];
const TILE_BYTES: usize = 32;
const SPRITE_BYTES: usize = 32 << 10;

const FREES_HBLANK: u16 = 1 << 5;
const TILES_ARE_IN_A_ROW: u16 = 1 << 6;

/// A pixel's attributes are its priority, and this for a sprite that blends.
pub(super) const BLENDS: u16 = 1 << 2;
const NO_PRIORITY: u16 = 1 << 3;

/// An entry of OAM that reaches a visible line.
#[derive(Clone, Copy)]
pub(super) struct Sprite {
    attributes: [u16; 3],
    left: i16,
    top: u8,
    size: (u8, u8),
    /// Twice the size for a sprite that has room to turn.
    bounds: (u8, u8),
}

impl Sprite {
    fn read(entry: &[u8; 8]) -> Option<Self> {
        let attributes = [0, 2, 4].map(|at| unit::<2>(entry, at) as u16);
        let [first, second, _] = attributes;
        let size = SIZES.get(usize::from(first >> 14))?[usize::from(second >> 14)];
        let bounds = match first >> 8 & 3 {
            2 => return None,
            3 => (size.0 * 2, size.1 * 2),
            _ => size,
        };
        let (left, top) = ((second << 7) as i16 >> 7, first as u8);
        let is_visible = usize::from(top) < HEIGHT || top.checked_add(bounds.1).is_none();
        (is_visible && left < WIDTH as i16 && left + i16::from(bounds.0) > 0).then_some(Self {
            attributes,
            left,
            top,
            size,
            bounds,
        })
    }

    fn has(&self, attribute: usize, bit: u32) -> bool {
        self.attributes[attribute] >> bit & 1 != 0
    }

    fn is_affine(&self) -> bool {
        self.has(0, 8)
    }

    fn cycles(&self) -> i32 {
        let width = i32::from(self.bounds.0);
        if self.is_affine() {
            10 + 2 * width
        } else {
            width
        }
    }
}

pub(super) struct SpriteLine {
    pub colours: Line,
    pub attributes: Line,
    /// Anything but `CLEAR` is inside the window that sprites make.
    pub window: Line,
    /// A bit for each priority that is on the line.
    pub priorities: u8,
    pub any_blends: bool,
    pub has_window: bool,
}

impl SpriteLine {
    pub const EMPTY: Self = Self {
        colours: [CLEAR; WIDTH],
        attributes: [NO_PRIORITY; WIDTH],
        window: [CLEAR; WIDTH],
        priorities: 0,
        any_blends: false,
        has_window: false,
    };

    /// Among sprites of one priority, the earlier is in front.
    fn add(&mut self, sprite: &Sprite, left: usize, pixels: &[u16]) {
        let mode = sprite.attributes[0] >> 10 & 3;
        if mode == 2 {
            self.has_window = true;
            for (inside, &pixel) in self.window[left..].iter_mut().zip(pixels) {
                *inside = pixel.min(*inside);
            }
            return;
        }
        let priority = sprite.attributes[2] >> 10 & 3;
        let own = priority | if mode == 1 { BLENDS } else { 0 };
        self.priorities |= 1 << priority;
        self.any_blends |= mode == 1;
        let places = (self.colours[left..].iter_mut()).zip(&mut self.attributes[left..]);
        for ((colour, attributes), &pixel) in places.zip(pixels) {
            let wins = (pixel < CLEAR) & (priority < *attributes & !BLENDS);
            *colour = if wins { pixel } else { *colour };
            *attributes = if wins { own } else { *attributes };
        }
    }
}

impl Scene {
    pub(super) fn sprites(&self) -> impl Iterator<Item = Sprite> {
        self.oam.as_chunks().0.iter().filter_map(Sprite::read)
    }

    pub(super) fn draw_sprites(
        &self,
        sprites: &[Sprite],
        y: usize,
        colours: &Colours,
        line: &mut SpriteLine,
    ) {
        if line.priorities != 0 || line.has_window {
            *line = SpriteLine::EMPTY;
        }
        let control = self.registers[DISPCNT];
        if control & 1 << 12 == 0 {
            return;
        }
        let mut cycles = if control & FREES_HBLANK != 0 {
            954
        } else {
            1210
        };
        let mut buffer = [CLEAR; 128];
        for sprite in sprites {
            let mut row = usize::from((y as u8).wrapping_sub(sprite.top));
            if row >= usize::from(sprite.bounds.1) {
                continue;
            }
            if cycles <= 0 {
                break;
            }
            cycles -= sprite.cycles();
            let is_mosaic = sprite.has(0, 12);
            if is_mosaic {
                row = row.saturating_sub(y % self.mosaic(3));
            }
            let pixels = &mut buffer[..sprite.bounds.0.into()];
            self.draw_sprite_row(sprite, row, colours, pixels);

            let hidden = usize::from(sprite.left.min(0).unsigned_abs());
            let left = sprite.left.max(0) as usize;
            if is_mosaic {
                for x in hidden..pixels.len() {
                    pixels[x] = pixels[x.saturating_sub((left + x - hidden) % self.mosaic(2))];
                }
            }
            line.add(sprite, left, &pixels[hidden..]);
        }
    }

    fn draw_sprite_row(&self, sprite: &Sprite, row: usize, colours: &Colours, pixels: &mut [u16]) {
        let (width, height) = (usize::from(sprite.size.0), usize::from(sprite.size.1));
        let has_256_colours = sprite.has(0, 13);
        let depth = 1 + usize::from(has_256_colours);
        let mut tile = usize::from(sprite.attributes[2] & 0x3FF);
        let stride = if self.registers[DISPCNT] & TILES_ARE_IN_A_ROW != 0 {
            width / 8 * depth
        } else {
            tile &= !(depth - 1);
            32
        };
        if SPRITE_TILES + tile * TILE_BYTES < self.first_sprite_byte() {
            return pixels.fill(CLEAR);
        }
        let memory = &self.vram[SPRITE_TILES..];
        let row_of = |column: usize, y: usize| {
            let tile = tile + y / 8 * stride + column * depth;
            (tile * TILE_BYTES + y % 8 * 4 * depth) % SPRITE_BYTES
        };
        let of_16 = &colours.of_16[usize::from(sprite.attributes[2] >> 12)];

        if sprite.is_affine() {
            self.walk_through(sprite, row).each(pixels, |x, y| {
                if x >= width || y >= height {
                    CLEAR
                } else if has_256_colours {
                    colours.of_256[usize::from(memory[row_of(x / 8, y) + x % 8])]
                } else {
                    of_16[usize::from(memory[row_of(x / 8, y) + x % 8 / 2] >> (x % 2 * 4) & 15)]
                }
            });
            return;
        }
        let is_mirrored = sprite.has(1, 12);
        let y = row ^ if sprite.has(1, 13) { height - 1 } else { 0 };
        let mirror = if is_mirrored { width / 8 - 1 } else { 0 };
        for (column, pixels) in pixels.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let at = row_of(column ^ mirror, y);
            if has_256_colours {
                let bits = u64::from_le_bytes(memory.as_chunks().0[at / 8]);
                let bits = if is_mirrored { bits.swap_bytes() } else { bits };
                *pixels = (bits.to_le_bytes()).map(|index| colours.of_256[usize::from(index)]);
            } else {
                *pixels = of_nibbles(unit::<4>(memory, at), is_mirrored, of_16);
            }
        }
    }

    /// A sprite turns about its middle. Its matrix lies between the entries of OAM.
    fn walk_through(&self, sprite: &Sprite, row: usize) -> Walk {
        let first = usize::from(sprite.attributes[1] >> 9 & 31) * 32 + 6;
        let [pa, pb, pc, pd] =
            [0, 8, 16, 24].map(|term| i32::from(unit::<2>(&*self.oam, first + term) as i16));
        let x = -i32::from(sprite.bounds.0 / 2);
        let y = row as i32 - i32::from(sprite.bounds.1 / 2);
        Walk {
            x: pa * x + pb * y + i32::from(sprite.size.0) * 128,
            y: pc * x + pd * y + i32::from(sprite.size.1) * 128,
            step: (pa, pc),
        }
    }
}
