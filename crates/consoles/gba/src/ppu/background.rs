//! One line of a background: tiles, a turned map of tiles, or a bitmap.

use super::{
    HEIGHT, SPRITE_TILES, Scene, WIDTH,
    compose::{CLEAR, Colours, Line},
    register::{BG0CNT, BG0HOFS, DISPCNT},
};
use crate::memory::unit;

const MOSAIC: u16 = 1 << 6;
const HAS_256_COLOURS: u16 = 1 << 7;
const WRAPS: u16 = 1 << 13;

/// A line with room for the tiles that stick out at its ends.
pub(super) type Strip = [u16; WIDTH + 16];

impl Scene {
    /// Whether the mode has this background, and it is turned on.
    pub(super) fn shows(&self, layer: usize) -> bool {
        let layers = [0b1111, 0b0111, 0b1100, 0b100, 0b100, 0b100, 0, 0][usize::from(self.mode())];
        (self.registers[DISPCNT] >> 8 & layers) >> layer & 1 != 0
    }

    pub(super) fn draw_background<'a>(
        &self,
        layer: usize,
        y: usize,
        colours: &Colours,
        strip: &'a mut Strip,
    ) -> &'a Line {
        let is_mosaic = self.registers[BG0CNT + layer] & MOSAIC != 0;
        let lines_back = if is_mosaic { y % self.mosaic(1) } else { 0 };
        let start = if self.mode() == 0 || layer < 2 {
            self.draw_tiles(layer, y - lines_back, colours, strip)
        } else {
            self.draw_affine(layer, lines_back as i32, colours, &mut strip[..WIDTH]);
            0
        };
        let line = &mut strip[start..].as_chunks_mut::<WIDTH>().0[0];
        if is_mosaic && self.mosaic(0) > 1 {
            for block in line.chunks_mut(self.mosaic(0)) {
                block.fill(block[0]);
            }
        }
        line
    }

    /// The offsets of a background's tiles and map.
    fn bases(&self, layer: usize) -> (usize, usize) {
        let control = usize::from(self.registers[BG0CNT + layer]);
        ((control >> 2 & 3) << 14, (control >> 8 & 31) << 11)
    }

    /// Gives where in the strip the line begins.
    fn draw_tiles(&self, layer: usize, y: usize, colours: &Colours, strip: &mut Strip) -> usize {
        let control = self.registers[BG0CNT + layer];
        let scroll = |axis: usize| usize::from(self.registers[BG0HOFS + layer * 2 + axis]);
        let (left, y) = (scroll(0), y + scroll(1));
        let (tiles, map) = self.bases(layer);
        // A map is made of blocks of 32 by 32 entries.
        let (is_wide, is_tall) = (usize::from(control >> 14 & 1), usize::from(control >> 15));
        let row = map + ((y >> 8 & is_tall) << (11 + is_wide)) + (y >> 3 & 31) * 64;

        let slots = strip.as_chunks_mut::<8>().0;
        for (column, pixels) in (left / 8..).zip(&mut slots[..WIDTH / 8 + 1]) {
            let at = row + ((column >> 5 & is_wide) << 11) + (column & 31) * 2;
            let entry = unit::<2>(&*self.vram, at % SPRITE_TILES) as usize;
            let is_mirrored = entry & 1 << 10 != 0;
            let tile_row = (entry & 0x3FF) * 8 + ((y & 7) ^ ((entry >> 11 & 1) * 7));
            if control & HAS_256_COLOURS != 0 {
                let at = tiles + tile_row * 8;
                let rows = self.vram[..SPRITE_TILES].as_chunks::<8>().0;
                let bits = rows.get(at / 8).map_or(0, |row| u64::from_le_bytes(*row));
                let bits = if is_mirrored { bits.swap_bytes() } else { bits };
                *pixels = (bits.to_le_bytes()).map(|index| colours.of_256[usize::from(index)]);
            } else {
                let at = tiles + tile_row * 4;
                let rows = self.vram[..SPRITE_TILES].as_chunks::<4>().0;
                let bits = rows.get(at / 4).map_or(0, |row| u32::from_le_bytes(*row));
                *pixels = of_nibbles(bits, is_mirrored, &colours.of_16[entry >> 12 & 15]);
            }
        }
        left % 8
    }

    fn draw_affine(&self, layer: usize, lines_back: i32, colours: &Colours, line: &mut [u16]) {
        let [pa, pb, pc, pd] = self.matrix(layer);
        let [x, y] = self.origins[layer - 2].map(|at| at as i32);
        let walk = Walk {
            x: x.wrapping_sub(pb * lines_back),
            y: y.wrapping_sub(pd * lines_back),
            step: (pa, pc),
        };
        let page = usize::from(self.registers[DISPCNT] >> 4 & 1) * 0xA000;
        let direct = |pixel: &[u8; 2]| u16::from_le_bytes(*pixel) & !CLEAR;
        let indexed = |index: &u8| colours.of_256[usize::from(*index)];
        match self.mode() {
            3 => walk.bitmap(self.vram.as_chunks().0, (WIDTH, HEIGHT), direct, line),
            4 => walk.bitmap(&self.vram[page..], (WIDTH, HEIGHT), indexed, line),
            5 => walk.bitmap(self.vram[page..].as_chunks().0, (160, 128), direct, line),
            _ => {
                let control = self.registers[BG0CNT + layer];
                let (tiles, map) = self.bases(layer);
                let shift = 4 + (control >> 14);
                let last = (8 << shift) - 1;
                let outside = if control & WRAPS != 0 { 0 } else { !last };
                walk.each(line, |x, y| {
                    if (x | y) & outside != 0 {
                        return CLEAR;
                    }
                    let cell = ((y & last) >> 3 << shift) + ((x & last) >> 3);
                    let tile = usize::from(self.vram[(map + cell) % SPRITE_TILES]);
                    indexed(&self.vram[(tiles + tile * 64 + y % 8 * 8 + x % 8) % SPRITE_TILES])
                });
            }
        }
    }
}

/// The pixels of a row of a tile with 16 colours.
#[inline(always)]
pub(super) fn of_nibbles(bits: u32, is_mirrored: bool, colours: &[u16; 16]) -> [u16; 8] {
    if bits == 0 {
        return [CLEAR; 8];
    }
    let bits = match is_mirrored {
        true => (bits << 4 & 0xF0F0_F0F0 | bits >> 4 & 0x0F0F_0F0F).swap_bytes(),
        false => bits,
    };
    std::array::from_fn(|x| colours[(bits >> (x * 4) & 15) as usize])
}

/// A straight line through a picture, in 256ths of a pixel.
pub(super) struct Walk {
    pub x: i32,
    pub y: i32,
    pub step: (i32, i32),
}

impl Walk {
    /// A negative coordinate is given as a very large one.
    #[inline(always)]
    pub fn each(mut self, line: &mut [u16], colour: impl Fn(usize, usize) -> u16) {
        for pixel in line {
            *pixel = colour((self.x >> 8) as usize, (self.y >> 8) as usize);
            self.x = self.x.wrapping_add(self.step.0);
            self.y = self.y.wrapping_add(self.step.1);
        }
    }

    #[inline(always)]
    fn bitmap<T>(
        self,
        pixels: &[T],
        (width, height): (usize, usize),
        colour: impl Fn(&T) -> u16,
        line: &mut [u16],
    ) {
        let row = (self.y >> 8) as usize;
        if self.step == (256, 0) && self.x >> 8 == 0 && row < height && width == WIDTH {
            for (pixel, stored) in line.iter_mut().zip(&pixels[row * width..]) {
                *pixel = colour(stored);
            }
        } else {
            self.each(line, |x, y| match x < width && y < height {
                true => colour(&pixels[y * width + x]),
                false => CLEAR,
            });
        }
    }
}
