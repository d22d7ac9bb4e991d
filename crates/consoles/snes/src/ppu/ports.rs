//! Reads and writes of `$2100-$213F`.

use moments_emulator::registers;

use super::{Position, Ppu, VRAM_WORDS};
use crate::config::Region;

const PPU1_VERSION: u8 = 1;
const PPU2_VERSION: u8 = 3;

/// Address registers, and what the ports remember from one access to the next.
#[derive(Default)]
pub(super) struct Latches {
    /// `$2102-$2103`: a word address, and priority rotation in bit 15.
    oam_reload: [u8; 2],
    oam_address: u16,
    oam_low: u8,
    /// `$2115` VMAIN
    vram_mode: u8,
    vram_address: u16,
    vram_prefetch: u16,
    palette_address: u8,
    palette_second_byte: bool,
    palette_low: u8,
    scroll: u8,
    horizontal_scroll: u8,
    mode7: u8,
    /// The latched H and V counters, and whether each is half read.
    counters: [u16; 2],
    counter_second_byte: [bool; 2],
    counters_latched: bool,
    /// Each of the two chips keeps the last byte read from it.
    open_bus: [u8; 2],
    pub vblank_line: u16,
}
registers!(Latches: oam_reload, oam_address, oam_low, vram_mode, vram_address, vram_prefetch, palette_address,
    palette_second_byte, palette_low, scroll, horizontal_scroll, mode7, counters, counter_second_byte,
    counters_latched, open_bus, vblank_line);

impl Latches {
    pub fn reload_oam_address(&mut self) {
        self.oam_address = (u16::from_le_bytes(self.oam_reload) & 0x1FF) * 2;
    }

    /// The sprite in front of all others.
    pub fn first_sprite(&self) -> u32 {
        if self.oam_reload[1] & 0x80 != 0 {
            u32::from(self.oam_address >> 2 & 0x7F)
        } else {
            0
        }
    }

    /// The 32 bytes of the high table repeat to fill the upper half of the address range.
    fn next_oam_index(&mut self) -> usize {
        let address = self.oam_address & 0x3FF;
        self.oam_address = (address + 1) & 0x3FF;
        usize::from(if address < 0x200 {
            address
        } else {
            address & 0x21F
        })
    }

    /// Applies the remapping that lets a bitmap's rows be written as tiles.
    #[inline(always)]
    fn vram_index(&self) -> usize {
        let address = usize::from(self.vram_address) % VRAM_WORDS;
        match self.vram_mode >> 2 & 3 {
            0 => address,
            remap => {
                let bits = 7 + remap;
                let rotated = address & ((1 << bits) - 1);
                (address - rotated + (rotated << 3 & ((1 << bits) - 1)) + (rotated >> (bits - 3)))
                    % VRAM_WORDS
            }
        }
    }

    fn steps_after(&self, high_byte: bool) -> bool {
        (self.vram_mode & 0x80 != 0) == high_byte
    }

    fn step_vram_address(&mut self) {
        self.vram_address = self
            .vram_address
            .wrapping_add([1, 32, 128, 128][usize::from(self.vram_mode & 3)]);
    }

    fn mode7_word(&mut self, value: u8) -> u16 {
        u16::from_le_bytes([std::mem::replace(&mut self.mode7, value), value])
    }
}

impl Ppu {
    /// Whether no line depends on the memories now. The PPU has VRAM to itself while it draws.
    pub fn memories_are_free(&self, at: Position) -> bool {
        at.in_vblank || self.scene.settings.forced_blank()
    }

    fn prefetch_vram(&mut self, at: Position) {
        self.latches.vram_prefetch = if self.memories_are_free(at) {
            self.scene.vram[self.latches.vram_index()]
        } else {
            0
        };
    }

    #[inline(always)]
    fn write_vram(&mut self, high_byte: bool, value: u8, free: bool) {
        if free {
            let word = &mut self.scene.vram[self.latches.vram_index()];
            bytemuck::bytes_of_mut(word)[usize::from(high_byte)] = value;
        }
        if self.latches.steps_after(high_byte) {
            self.latches.step_vram_address();
        }
    }

    /// Writes to `$2118` and `$2119` in turn, while the memories are free.
    pub fn write_vram_block(&mut self, bytes: &[u8], high_first: bool) {
        let start =
            usize::from(self.latches.vram_address) % VRAM_WORDS * 2 + usize::from(high_first);
        let in_order = self.latches.vram_mode & 0x8F == 0x80;
        if let Some(target) = self
            .vram_bytes()
            .get_mut(start..start + bytes.len())
            .filter(|_| in_order)
        {
            target.copy_from_slice(bytes);
            let words = (bytes.len() + usize::from(high_first)) / 2;
            self.latches.vram_address = self.latches.vram_address.wrapping_add(words as u16);
        } else {
            for (&value, number) in bytes.iter().zip(usize::from(high_first)..) {
                self.write_vram(number % 2 == 1, value, true);
            }
        }
    }

    /// The low table takes whole words.
    #[inline(always)]
    pub fn write_oam(&mut self, value: u8) {
        let index = self.latches.next_oam_index();
        if index & 1 == 0 {
            self.latches.oam_low = value;
        }
        if index >= 0x200 {
            self.scene.oam[index] = value;
        } else if index & 1 != 0 {
            self.scene.oam[index - 1] = self.latches.oam_low;
            self.scene.oam[index] = value;
        }
        self.sprite_lines.invalidate();
    }

    /// During display the byte lands in the high table, at the sprite that the PPU has addressed.
    fn write_oam_in_use(&mut self, value: u8, sprite: usize) {
        if self.latches.next_oam_index() & 1 == 0 {
            self.latches.oam_low = value;
        }
        self.scene.oam[0x200 + sprite / 4] = value;
        self.sprite_lines.invalidate();
    }

    /// `in_use` is the colour that the PPU has addressed, which takes the place of the CPU's.
    #[inline(always)]
    pub fn write_palette(&mut self, value: u8, in_use: Option<u8>) {
        let latches = &mut self.latches;
        if latches.palette_second_byte {
            self.scene.palette[usize::from(in_use.unwrap_or(latches.palette_address))] =
                u16::from_le_bytes([latches.palette_low, value & 0x7F]);
            latches.palette_address = latches.palette_address.wrapping_add(1);
        } else {
            latches.palette_low = value;
        }
        latches.palette_second_byte ^= true;
    }

    #[inline(always)]
    pub fn write(&mut self, port: u8, value: u8, at: Position) {
        self.catch_up_to_latch(at, self.latch_of(port));
        match port {
            0x04 => match self.sprite_in_use(at) {
                Some(sprite) => self.write_oam_in_use(value, sprite),
                None => self.write_oam(value),
            },
            0x18 | 0x19 => self.write_vram(port == 0x19, value, self.memories_are_free(at)),
            0x22 => {
                let in_use = self
                    .latches
                    .palette_second_byte
                    .then(|| self.colour_in_use(at));
                self.write_palette(value, in_use.flatten());
            }
            _ => self.write_setting(port, value, at),
        }
    }

    #[inline(never)]
    fn write_setting(&mut self, port: u8, value: u8, at: Position) {
        let (settings, latches) = (&mut self.scene.settings, &mut self.latches);
        let from = |first: u8| usize::from(port - first);
        match port {
            0x00 => {
                if settings.forced_blank() && at.in_vblank && at.line == latches.vblank_line {
                    latches.reload_oam_address();
                }
                settings.display = value;
            }
            0x01 | 0x33 => {
                let register = if port == 0x01 {
                    &mut settings.sprites
                } else {
                    &mut settings.screen_mode
                };
                if std::mem::replace(register, value) != value {
                    self.sprite_lines.invalidate();
                }
            }
            0x02 | 0x03 => {
                latches.oam_reload[from(0x02)] = value;
                latches.reload_oam_address();
            }
            0x05 => settings.mode = value,
            0x06 => settings.mosaic = value,
            0x07..=0x0A => settings.maps[from(0x07)] = value,
            0x0B | 0x0C => settings.characters[from(0x0B)] = value,
            0x0D..=0x14 => {
                let (background, axis) = (from(0x0D) / 2, from(0x0D) % 2);
                if background == 0 {
                    settings.mode7_scroll[axis] = latches.mode7_word(value);
                }
                let mut low = std::mem::replace(&mut latches.scroll, value);
                if axis == 0 {
                    low = low & !7 | std::mem::replace(&mut latches.horizontal_scroll, value) & 7;
                }
                settings.scroll[background][axis] = u16::from_le_bytes([low, value & 3]);
            }
            0x15 => latches.vram_mode = value,
            0x16 | 0x17 => {
                bytemuck::bytes_of_mut(&mut latches.vram_address)[from(0x16)] = value;
                self.prefetch_vram(at);
            }
            0x1A => settings.mode7 = value,
            0x1B..=0x1E => settings.matrix[from(0x1B)] = latches.mode7_word(value) as i16,
            0x1F | 0x20 => settings.centre[from(0x1F)] = latches.mode7_word(value),
            0x21 => (latches.palette_address, latches.palette_second_byte) = (value, false),
            0x23..=0x25 => settings.window_select[from(0x23)] = value,
            0x26..=0x29 => settings.window_edges[from(0x26)] = value,
            0x2A | 0x2B => settings.window_logic[from(0x2A)] = value,
            0x2C | 0x2D => settings.layers[from(0x2C)] = value,
            0x2E | 0x2F => settings.windowed[from(0x2E)] = value,
            0x30 => settings.maths_select = value,
            0x31 => settings.maths = value,
            0x32 => {
                for channel in (0..3).filter(|channel| value & 0x20 << channel != 0) {
                    let shift = 5 * channel;
                    settings.fixed_colour =
                        settings.fixed_colour & !(31 << shift) | u16::from(value & 31) << shift;
                }
            }
            _ => {}
        }
    }

    pub fn latch_counters(&mut self, at: Position) {
        // Dots 323 and 327 last six cycles instead of four.
        let stretch = 2 * (u32::from(at.cycle > 1292) + u32::from(at.cycle > 1310));
        self.latches.counters = [((at.cycle - stretch) / 4) as u16, at.line];
        self.latches.counters_latched = true;
    }

    /// Reads a port; `None` if the PPU leaves the bus floating. `latch_pin` is bit 7 of `$4201`.
    pub fn read(&mut self, port: u8, at: Position, latch_pin: bool) -> Option<u8> {
        let [first_bus, second_bus] = self.latches.open_bus;
        let value = match port {
            0x04..=0x06 | 0x08..=0x0A | 0x14..=0x16 | 0x18..=0x1A | 0x24..=0x26 | 0x28..=0x2A => {
                first_bus
            }
            0x34..=0x36 => {
                let [a, b, ..] = self.scene.settings.matrix;
                (i32::from(a) * i32::from(b >> 8)).to_le_bytes()[usize::from(port - 0x34)]
            }
            0x37 if latch_pin => {
                self.latch_counters(at);
                return None;
            }
            0x38 => {
                self.catch_up(at);
                let index = self.latches.next_oam_index();
                self.scene.oam[match self.sprite_in_use(at) {
                    Some(sprite) if index >= 0x200 => 0x200 + sprite / 4,
                    Some(sprite) => 4 * sprite + index % 2,
                    None => index,
                }]
            }
            0x39 | 0x3A => {
                let value = self.latches.vram_prefetch.to_le_bytes()[usize::from(port - 0x39)];
                if self.latches.steps_after(port == 0x3A) {
                    self.prefetch_vram(at);
                    self.latches.step_vram_address();
                }
                value
            }
            0x3B => {
                let colour = self
                    .colour_in_use(at)
                    .unwrap_or(self.latches.palette_address);
                let [low, high] = self.scene.palette[usize::from(colour)].to_le_bytes();
                let latches = &mut self.latches;
                latches.palette_address = latches
                    .palette_address
                    .wrapping_add(latches.palette_second_byte.into());
                latches.palette_second_byte ^= true;
                if latches.palette_second_byte {
                    low
                } else {
                    high | second_bus & 0x80
                }
            }
            0x3C | 0x3D => {
                let counter = usize::from(port - 0x3C);
                let [low, high] = self.latches.counters[counter].to_le_bytes();
                self.latches.counter_second_byte[counter] ^= true;
                if self.latches.counter_second_byte[counter] {
                    low
                } else {
                    high & 1 | second_bus & 0xFE
                }
            }
            0x3E => {
                self.catch_up(at);
                self.overflow | first_bus & 0x10 | PPU1_VERSION
            }
            0x3F => {
                let latched = !latch_pin || std::mem::take(&mut self.latches.counters_latched);
                self.latches.counter_second_byte = [false; 2];
                let pal = self.region == Region::Pal;
                u8::from(at.odd_field) << 7
                    | u8::from(latched) << 6
                    | second_bus & 0x20
                    | u8::from(pal) << 4
                    | PPU2_VERSION
            }
            _ => return None,
        };
        self.latches.open_bus[usize::from(matches!(port, 0x3B..=0x3D | 0x3F))] = value;
        Some(value)
    }
}
