//! The picture processor.
//!
//! Lines are drawn whole and late: just before a register changes, or when the field ends. A line
//! shows the registers as they were [`LINE_LATCH`] cycles into it, or earlier if its sprites or its
//! mode 7 transform are about to change.

mod background;
mod compose;
mod contention;
mod layer;
mod mode7;
mod picture;
mod ports;
mod settings;
mod sprites;
mod window;

use moments_emulator::{Registers, Transfer};

use crate::config::Region;
use crate::revision::Quirks;
use compose::Renderer;
pub use picture::Frame;
use picture::Picture;
use ports::Latches;
use settings::Settings;
use sprites::SpriteLines;

const WIDTH: usize = 256;
const VRAM_WORDS: usize = 0x8000;
const OAM_BYTES: usize = 544;

/// Late enough for writes that overrun horizontal blanking, and early enough for IRQ handlers
/// that begin on the next line's settings before this one has ended.
const LINE_LATCH: u32 = 512;
/// When a line's first pixel is drawn.
const FIRST_PIXEL: u32 = 88;
const LAST_LINE: u16 = 239;

/// Where the beam is.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub line: u16,
    /// Master cycles into the line.
    pub cycle: u32,
    pub in_vblank: bool,
    pub odd_field: bool,
}

/// Everything that decides what a line looks like.
struct Scene {
    settings: Settings,
    vram: Box<[u16; VRAM_WORDS]>,
    palette: [u16; 256],
    oam: [u8; OAM_BYTES],
}

impl Scene {
    #[inline(always)]
    fn word(&self, address: usize) -> u16 {
        self.vram[address % VRAM_WORDS]
    }
}

pub(crate) struct Ppu {
    scene: Scene,
    latches: Latches,
    /// The sprite overflow flags, as bits 7 and 6 of `$213E`.
    overflow: u8,
    region: Region,
    quirks: Quirks,
    /// The first line of this field that has not been dealt with.
    next_line: u16,
    drawing: bool,
    sprite_lines: SpriteLines,
    renderer: Renderer,
    picture: Picture,
}

impl Registers for Ppu {
    fn transfer(&mut self, transfer: &mut Transfer) {
        self.scene.settings.transfer(transfer);
        transfer.bytes(bytemuck::cast_slice_mut(&mut self.scene.palette));
        transfer.bytes(&mut self.scene.oam);
        self.latches.transfer(transfer);
        self.overflow.transfer(transfer);
    }
}

impl Ppu {
    pub fn new(region: Region, quirks: Quirks) -> Self {
        Self {
            scene: Scene {
                settings: Settings::default(),
                vram: bytemuck::zeroed_box(),
                palette: [0; 256],
                oam: [0; OAM_BYTES],
            },
            latches: Latches::default(),
            overflow: 0,
            region,
            quirks,
            next_line: 1,
            drawing: false,
            sprite_lines: SpriteLines::default(),
            renderer: Renderer::default(),
            picture: Picture::default(),
        }
    }

    pub fn reset(&mut self) {
        self.scene.settings.display |= 0x80;
        self.scene.settings.screen_mode = 0;
        self.restored();
    }

    /// Forgets what was derived from the registers, which have changed between frames.
    pub fn restored(&mut self) {
        self.sprite_lines.invalidate();
        self.rewind();
    }

    pub fn vram_bytes(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.scene.vram[..])
    }

    pub fn oam(&self) -> &[u8] {
        &self.scene.oam
    }

    pub fn frame(&self) -> Frame<'_> {
        self.picture.frame()
    }

    pub fn interlace(&self) -> bool {
        self.scene.settings.interlace()
    }

    pub fn overscan(&self) -> bool {
        self.scene.settings.overscan()
    }

    pub fn start_frame(&mut self, drawing: bool) {
        self.drawing = drawing;
        if drawing {
            self.picture.start();
        }
    }

    pub fn start_field(&mut self) {
        if !self.scene.settings.forced_blank() {
            self.overflow = 0;
        }
        self.rewind();
    }

    fn rewind(&mut self) {
        self.next_line = 1;
        self.renderer.start_field();
    }

    pub fn start_vblank(&mut self, line: u16) {
        self.run_lines_before(line);
        if self.drawing {
            self.picture.finish();
        }
        self.latches.vblank_line = line;
        if !self.scene.settings.forced_blank() {
            self.latches.reload_oam_address();
        }
    }

    /// Deals with the lines that the beam has passed.
    #[inline(always)]
    fn catch_up(&mut self, at: Position) {
        self.catch_up_to_latch(at, LINE_LATCH);
    }

    /// From when in a line a write to a port is too late to show in that line.
    #[inline(always)]
    fn latch_of(&self, port: u8) -> u32 {
        let settings = &self.scene.settings;
        match port {
            _ if self.quirks.lines_have_one_latch || settings.forced_blank() => LINE_LATCH,
            // Sprites are fetched during the line before.
            0x01 | 0x04 => 0,
            0x0D | 0x0E | 0x1A..=0x20 if settings.background_mode() == 7 => FIRST_PIXEL,
            _ => LINE_LATCH,
        }
    }

    #[inline(always)]
    fn catch_up_to_latch(&mut self, at: Position, latch: u32) {
        let end = at.line + u16::from(at.cycle >= latch);
        if !at.in_vblank && end > self.next_line {
            self.run_lines_before(end);
        }
    }

    #[inline(never)]
    fn run_lines_before(&mut self, end: u16) {
        let lines = self.next_line..end.min(LAST_LINE + 1);
        self.next_line = self.next_line.max(end);
        let first_sprite = self.latches.first_sprite();
        if !self.scene.settings.forced_blank() {
            self.sprite_lines.refresh(&self.scene);
            self.overflow |= self
                .sprite_lines
                .overflow(&self.scene, lines.clone(), first_sprite);
        }
        if self.drawing {
            for line in lines {
                let sprites = self.sprite_lines.select(line, first_sprite);
                self.renderer
                    .draw(&self.scene, line, sprites, &mut self.picture);
            }
        }
    }
}
