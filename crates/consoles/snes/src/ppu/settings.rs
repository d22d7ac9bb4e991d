//! The registers that describe the picture, kept as they were written.

use moments_emulator::registers;

#[derive(Default)]
pub(super) struct Settings {
    /// `$2100` INIDISP
    pub display: u8,
    /// `$2101` OBSEL
    pub sprites: u8,
    /// `$2105` BGMODE
    pub mode: u8,
    /// `$2106` MOSAIC
    pub mosaic: u8,
    /// `$2107-$210A` BGnSC
    pub maps: [u8; 4],
    /// `$210B-$210C` BGnnNBA
    pub characters: [u8; 2],
    /// `$210D-$2114`, as (horizontal, vertical)
    pub scroll: [[u16; 2]; 4],
    /// `$211A` M7SEL
    pub mode7: u8,
    pub mode7_scroll: [u16; 2],
    /// `$211B-$211E` M7A to M7D
    pub matrix: [i16; 4],
    /// `$211F-$2120` M7X and M7Y
    pub centre: [u16; 2],
    /// `$2123-$2125`: four bits for each of BG1-4, sprites and colour maths
    pub window_select: [u8; 3],
    /// `$2126-$2129`
    pub window_edges: [u8; 4],
    /// `$212A-$212B`: two bits for each of the same six
    pub window_logic: [u8; 2],
    /// `$212C-$212D`: the layers on the main screen and the sub screen
    pub layers: [u8; 2],
    /// `$212E-$212F`: the layers that windows cut, on each screen
    pub windowed: [u8; 2],
    /// `$2130` CGWSEL
    pub maths_select: u8,
    /// `$2131` CGADSUB
    pub maths: u8,
    /// `$2132` COLDATA, assembled
    pub fixed_colour: u16,
    /// `$2133` SETINI
    pub screen_mode: u8,
}
registers!(Settings: display, sprites, mode, mosaic, maps, characters, scroll, mode7, mode7_scroll, matrix, centre,
    window_select, window_edges, window_logic, layers, windowed, maths_select, maths, fixed_colour, screen_mode);

impl Settings {
    pub fn forced_blank(&self) -> bool {
        self.display & 0x80 != 0
    }

    pub fn brightness(&self) -> u8 {
        self.display & 0x0F
    }

    pub fn background_mode(&self) -> u8 {
        self.mode & 7
    }

    /// Whether backgrounds have 512 pixels a line.
    pub fn hires_backgrounds(&self) -> bool {
        matches!(self.background_mode(), 5 | 6)
    }

    /// Whether the sub screen is shown, in the even half-pixels.
    pub fn hires(&self) -> bool {
        self.hires_backgrounds() || self.screen_mode & 0x08 != 0
    }

    pub fn interlace(&self) -> bool {
        self.screen_mode & 0x01 != 0
    }

    pub fn sprite_interlace(&self) -> bool {
        self.screen_mode & 0x02 != 0
    }

    pub fn overscan(&self) -> bool {
        self.screen_mode & 0x04 != 0
    }

    pub fn extbg(&self) -> bool {
        self.screen_mode & 0x40 != 0
    }

    /// Whether BG1's pixels are colours rather than palette indices.
    pub fn direct_colour(&self) -> bool {
        self.maths_select & 1 != 0 && matches!(self.background_mode(), 3 | 4 | 7)
    }

    pub fn mosaic_size(&self) -> u16 {
        u16::from(self.mosaic >> 4) + 1
    }

    pub fn has_mosaic(&self, background: usize) -> bool {
        self.mosaic >> background & 1 != 0
    }
}
