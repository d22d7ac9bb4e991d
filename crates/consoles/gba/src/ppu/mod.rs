//! The video chip: its registers, its memories, and where the beam is.

mod background;
mod compose;
mod sprites;

use moments_emulator::registers;

use self::compose::Painter;
use crate::memory::{Memory, replace, unit};

pub(crate) const WIDTH: usize = 240;
pub(crate) const HEIGHT: usize = 160;
pub(crate) const VISIBLE_LINES: u8 = HEIGHT as u8;
const LINES: u8 = 228;
pub(crate) const LINE_CYCLES: u64 = 1232;
/// The flag rises a little after the last pixel.
const HBLANK_CYCLE: u64 = 1007;
/// The vendor's BIOS hands over on this line.
const FIRST_LINE: u8 = 126;

pub(crate) const VRAM_BYTES: usize = 96 << 10;
const SPRITE_TILES: usize = 64 << 10;

/// Indexes of halfwords.
mod register {
    pub const DISPCNT: usize = 0;
    pub const GREEN_SWAP: usize = 1;
    pub const DISPSTAT: usize = 2;
    pub const VCOUNT: usize = 3;
    pub const BG0CNT: usize = 4;
    pub const BG0HOFS: usize = 8;
    /// Four terms of a matrix, then X and Y in two halves each. Background 3's follow.
    pub const BG2PA: usize = 16;
    pub const WIN0H: usize = 32;
    pub const WIN0V: usize = 34;
    pub const WININ: usize = 36;
    pub const WINOUT: usize = 37;
    pub const MOSAIC: usize = 38;
    pub const BLDCNT: usize = 40;
    pub const BLDALPHA: usize = 41;
    pub const BLDY: usize = 42;
    pub const COUNT: usize = 48;
}
use register::{BG2PA, DISPCNT, DISPSTAT, VCOUNT};

/// All that a line is drawn from.
pub(crate) struct Scene {
    registers: [u16; register::COUNT],
    /// Where each of the two affine backgrounds is at the start of this line, in 256ths of a pixel.
    origins: [[u32; 2]; 2],
    pub palette: Memory<1024>,
    pub vram: Memory<VRAM_BYTES>,
    pub oam: Memory<1024>,
}

registers!(Scene: registers, origins);

impl Scene {
    fn mode(&self) -> u16 {
        self.registers[DISPCNT] & 7
    }

    /// Bitmaps take the first half of the sprites' tiles.
    fn first_sprite_byte(&self) -> usize {
        SPRITE_TILES + if self.mode() >= 3 { 16 << 10 } else { 0 }
    }

    /// The size of a mosaic's blocks: the backgrounds' width and height, then the sprites'.
    fn mosaic(&self, field: usize) -> usize {
        usize::from(self.registers[register::MOSAIC] >> (field * 4) & 15) + 1
    }

    /// `PA` to `PD` of background 2 or 3.
    fn matrix(&self, layer: usize) -> [i32; 4] {
        std::array::from_fn(|term| (self.registers[BG2PA + layer % 2 * 8 + term] as i16).into())
    }

    fn reload_origin(&mut self, layer: usize, axis: usize) {
        let at = BG2PA + layer % 2 * 8 + 4 + axis * 2;
        let written = u32::from(self.registers[at]) | u32::from(self.registers[at + 1]) << 16;
        self.origins[layer % 2][axis] = ((written << 4) as i32 >> 4) as u32;
    }
}

/// The bits that have changed in each part of the scene since a line was last drawn.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Changes {
    palette: u32,
    oam: u32,
    other: u32,
}

pub(crate) struct Ppu {
    pub scene: Scene,
    line: u8,
    pub is_in_hblank: bool,
    /// When the line or its horizontal blank next begins.
    pub due: u64,
    pub draws: bool,
    changes: Changes,
    painter: Box<Painter>,
}

registers!(Ppu: scene, line, is_in_hblank, due);

impl Ppu {
    pub fn new() -> Self {
        let mut registers = [0; register::COUNT];
        registers[DISPCNT] = 0x80;
        for term in [0, 3, 8, 11] {
            registers[BG2PA + term] = 0x100;
        }
        let mut ppu = Self {
            scene: Scene {
                registers,
                origins: [[0; 2]; 2],
                palette: Memory::default(),
                vram: Memory::default(),
                oam: Memory::default(),
            },
            line: FIRST_LINE,
            is_in_hblank: false,
            due: HBLANK_CYCLE,
            draws: false,
            changes: Changes::default(),
            painter: Box::new(Painter::new()),
        };
        ppu.forget_drawing();
        ppu
    }

    /// Call this after changing the scene directly.
    pub fn forget_drawing(&mut self) {
        self.changes = Changes {
            palette: 1,
            oam: 1,
            other: 1,
        };
    }

    /// Call this after changing VRAM directly.
    pub fn note_change(&mut self) {
        self.changes.other = 1;
    }

    /// BGR555, row by row.
    pub fn picture(&self) -> &[u16] {
        self.painter.picture.as_flattened()
    }

    /// Gives the new line.
    pub fn begin_line(&mut self) -> u8 {
        self.line = if self.line < LINES - 1 {
            self.line + 1
        } else {
            0
        };
        self.is_in_hblank = false;
        self.due += HBLANK_CYCLE;
        if self.line == VISIBLE_LINES {
            (0..4).for_each(|which| self.scene.reload_origin(which / 2, which % 2));
        }
        self.line
    }

    /// Draws the line, and gives it.
    pub fn begin_hblank(&mut self) -> u8 {
        self.is_in_hblank = true;
        self.due += LINE_CYCLES - HBLANK_CYCLE;
        if self.line < VISIBLE_LINES {
            if self.draws {
                let changes = std::mem::take(&mut self.changes);
                self.painter.draw(&self.scene, self.line.into(), changes);
            }
            for layer in 2..4 {
                if self.scene.mode() != 0 && self.scene.registers[DISPCNT] >> (8 + layer) & 1 != 0 {
                    let [_, right, _, down] = self.scene.matrix(layer);
                    let [x, y] = &mut self.scene.origins[layer - 2];
                    (*x, *y) = (x.wrapping_add_signed(right), y.wrapping_add_signed(down));
                }
            }
        }
        self.line
    }

    pub fn line_matches(&self) -> bool {
        self.scene.registers[DISPSTAT] >> 8 == u16::from(self.line)
    }

    /// As bits of `IF`.
    pub fn enabled_interrupts(&self) -> u16 {
        self.scene.registers[DISPSTAT] >> 3 & 7
    }

    #[inline]
    pub fn read_register(&self, offset: usize) -> Option<u16> {
        use register::{BG0CNT, BG0HOFS, BLDALPHA, BLDCNT, GREEN_SWAP, WININ, WINOUT};
        Some(match offset / 2 {
            VCOUNT => self.line.into(),
            DISPSTAT => {
                self.scene.registers[DISPSTAT]
                    | u16::from((VISIBLE_LINES..LINES - 1).contains(&self.line))
                    | u16::from(self.is_in_hblank) << 1
                    | u16::from(self.line_matches()) << 2
            }
            index @ (DISPCNT
            | GREEN_SWAP
            | BG0CNT..BG0HOFS
            | WININ
            | WINOUT
            | BLDCNT
            | BLDALPHA) => self.scene.registers[index],
            _ => return None,
        })
    }

    pub fn write_register(&mut self, offset: usize, value: u16, mask: u16) {
        use register::{BG0CNT, BLDALPHA, BLDCNT, GREEN_SWAP, WIN0H, WININ, WINOUT};
        let index = offset / 2;
        let bits = match index {
            DISPCNT => 0xFFF7,
            GREEN_SWAP => 1,
            DISPSTAT => 0xFF38,
            VCOUNT => 0,
            _ if index & !1 == BG0CNT => 0xDFFF,
            WININ | WINOUT => 0x3F3F,
            BLDCNT => 0x3FFF,
            BLDALPHA => 0x1F1F,
            _ => 0xFFFF,
        };
        let changed = (self.scene.registers[index] ^ value) & mask & bits;
        self.scene.registers[index] ^= changed;
        self.changes.other |= u32::from(changed);
        if (BG2PA..WIN0H).contains(&index) && index & 4 != 0 {
            self.scene.reload_origin(index / 8, index / 2 % 2);
        }
    }

    /// The last 32 KiB of every 128 repeat those before. Under a bitmap, half of them are nothing.
    #[inline(always)]
    fn vram_offset(&self, address: u32) -> Option<usize> {
        let offset = address as usize & 0x1_FFFF;
        if offset < VRAM_BYTES {
            return Some(offset);
        }
        Some(offset - (32 << 10)).filter(|&offset| offset >= self.scene.first_sprite_byte())
    }

    #[inline(always)]
    pub fn read<const BYTES: u32>(&self, address: u32) -> u32 {
        match address >> 24 {
            5 => unit::<BYTES>(&*self.scene.palette, address as usize % 1024),
            6 => (self.vram_offset(address)).map_or(0, |at| unit::<BYTES>(&*self.scene.vram, at)),
            _ => unit::<BYTES>(&*self.scene.oam, address as usize % 1024),
        }
    }

    /// Gives the bits that changed. A byte fills its halfword, or is lost if it is for a sprite.
    #[inline(always)]
    pub fn write<const BYTES: u32>(&mut self, address: u32, value: u32) -> u32 {
        let small = address as usize % 1024;
        let (memory, offset, changes): (&mut [u8], _, _) = match address >> 24 {
            5 => (&mut *self.scene.palette, small, &mut self.changes.palette),
            6 => match self.vram_offset(address) {
                Some(offset) if BYTES > 1 || offset < self.scene.first_sprite_byte() => {
                    (&mut *self.scene.vram, offset, &mut self.changes.other)
                }
                _ => return 0,
            },
            _ if BYTES == 1 => return 0,
            _ => (&mut *self.scene.oam, small, &mut self.changes.oam),
        };
        let changed = match BYTES {
            1 => replace::<2>(memory, offset, (value & 0xFF) * 0x101),
            _ => replace::<BYTES>(memory, offset, value),
        };
        *changes |= changed;
        changed
    }
}
