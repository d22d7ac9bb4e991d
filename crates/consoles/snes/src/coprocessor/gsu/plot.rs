//! How the Super FX draws pixels into tiles.

use moments_emulator::registers;

use super::Gsu;
use crate::coprocessor::{bit_plane, plane_offset};

const X: usize = 1;
const Y: usize = 2;

/// Plot options.
const PLOTS_ZERO: u8 = 1 << 0;
const DITHERS: u8 = 1 << 1;
const TAKES_HIGH_NIBBLE: u8 = 1 << 2;
const KEEPS_HIGH_NIBBLE: u8 = 1 << 3;
const DRAWS_SPRITES: u8 = 1 << 4;

/// One row of a tile, on its way to RAM.
#[derive(Default)]
pub(super) struct PixelCache {
    column: u8,
    y: u8,
    colours: [u8; 8],
    /// A bit for each pixel that has been plotted, the first highest.
    plotted: u8,
}
registers!(PixelCache: column, y, colours, plotted);

/// What the screen mode and the options mean for each pixel.
#[derive(Default)]
pub(super) struct Plotting {
    /// One if every other pixel takes the colour's high nibble.
    dither: u8,
    /// A pixel is plotted if it has one of these bits, where all have the ninth.
    opaque: u16,
}

impl Gsu {
    /// Call this when either has changed.
    pub(super) fn prepare_plotting(&mut self) {
        let (options, planes) = (self.plot_options, self.planes());
        let tested = match options & KEEPS_HIGH_NIBBLE {
            0 => planes,
            _ => planes.min(4),
        };
        self.plotting = Plotting {
            dither: u8::from(options & DITHERS != 0 && planes < 8),
            opaque: u16::from(options & PLOTS_ZERO) << 8 | ((1 << tested) - 1),
        };
    }

    fn planes(&self) -> usize {
        [2, 4, 4, 8][usize::from(self.screen_mode & 3)]
    }

    /// Where a row of a tile has its first plane.
    fn row_address(&self, column: u8, y: u8) -> usize {
        let (column, row) = (usize::from(column % 32), usize::from(y / 8));
        let height = usize::from(self.screen_mode >> 2 & 1 | self.screen_mode >> 4 & 2);
        let tile = if height == 3 || self.plot_options & DRAWS_SPRITES != 0 {
            row / 16 * 0x200 + column / 16 * 0x100 + row % 16 * 16 + column % 16
        } else {
            column * (16 + height * 4) + row
        };
        usize::from(self.screen_base) * 1024 + tile * self.planes() * 8 + usize::from(y % 8) * 2
    }

    pub(super) fn set_colour(&mut self, mut colour: u8) {
        if self.plot_options & TAKES_HIGH_NIBBLE != 0 {
            colour = colour & 0xF0 | colour >> 4;
        }
        if self.plot_options & KEEPS_HIGH_NIBBLE != 0 {
            colour = self.colour & 0xF0 | colour & 15;
        }
        self.colour = colour;
    }

    #[inline(always)]
    pub(super) fn plot(&mut self, ram: &mut [u8]) {
        let (x, y) = (self.r[X] as u8, self.r[Y] as u8);
        self.r[X] = self.r[X].wrapping_add(1);
        let colour = self.colour >> (((x ^ y) & self.plotting.dither) * 4);
        if (u16::from(colour) | 1 << 8) & self.plotting.opaque == 0 {
            return;
        }
        if (self.pixels.column, self.pixels.y) != (x / 8, y) {
            self.flush_pixels(ram);
            (self.pixels.column, self.pixels.y) = (x / 8, y);
        }
        self.pixels.colours[usize::from(x % 8)] = colour;
        self.pixels.plotted |= 0x80 >> (x % 8);
        if self.pixels.plotted == 0xFF {
            self.flush_pixels(ram);
        }
    }

    /// A second cache holds the row meanwhile, so only the next access waits. A row that is not
    /// whole must be read first.
    fn flush_pixels(&mut self, ram: &mut [u8]) {
        let plotted = std::mem::take(&mut self.pixels.plotted);
        if plotted == 0 {
            return;
        }
        let address = self.row_address(self.pixels.column, self.pixels.y);
        for plane in 0..self.planes() {
            let byte = &mut ram[self.ram_index(address + plane_offset(plane))];
            *byte = *byte & !plotted | bit_plane(self.pixels.colours, plane) & plotted;
        }
        let accesses = self.planes() as i32 * if plotted == 0xFF { 1 } else { 2 };
        self.credit = self.credit.min(self.ram_ready);
        self.ram_ready = self.credit - accesses * self.access();
    }

    pub(super) fn read_pixel(&mut self, ram: &mut [u8]) -> u8 {
        self.flush_pixels(ram);
        self.credit = self.credit.min(self.ram_ready) - self.planes() as i32 * self.access();
        let x = self.r[X] as u8;
        let address = self.row_address(x / 8, self.r[Y] as u8);
        let bit = |plane| ram[self.ram_index(address + plane_offset(plane))] >> (7 - x % 8) & 1;
        (0..self.planes()).map(|plane| bit(plane) << plane).sum()
    }
}
