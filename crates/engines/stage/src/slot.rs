//! Fills the slot that `assets/demo/src/stage/level.s` reads.

use std::ops::Range;

use moments_console::{
    CartridgeRam, Device, Dump, Input, Inputs, Platform, Region, Setup, Wrapping,
};
use moments_level::{MAX_COLUMNS, Physics, ROWS, Stage, Tile};

use crate::{BANK_BYTES, TEMPLATE, TILE_PIXELS, looks::Looks};

const SLOT: usize = 5 * BANK_BYTES;
const CELLS: usize = SLOT + 0x100;
const COLUMN_CELLS: usize = 16;
const ENTRIES: usize = CELLS + MAX_COLUMNS * COLUMN_CELLS;
/// The header's checksum follows its complement.
const COMPLEMENT: usize = 0x7FDC;

/// Links name no core, so they stay on this revision.
const REVISION: u32 = 2;

/// So many frames after power-on the level shows, and the player is in control.
const START_FRAMES: u32 = 30;
/// The header's title.
const TITLE: Range<usize> = 0x7FC0..0x7FD5;

/// The `.sfc` file of a valid stage.
pub fn cartridge(stage: &Stage) -> Vec<u8> {
    let (level, Physics { run, gravity, jump }) = (&stage.level, stage.physics);
    let (mut rom, looks) = (TEMPLATE.to_vec(), Looks::of(stage.area));
    let pixels = |tiles: usize| (tiles * TILE_PIXELS) as u16;
    let (start_x, start_y) = (
        pixels(stage.start.0) + pixels(1) / 2,
        pixels(stage.start.1 + 1),
    );
    put_words(
        &mut rom,
        SLOT,
        &[
            pixels(level.width()),
            stage.area as u16,
            start_x,
            start_y,
            run,
            gravity,
            jump,
        ],
    );
    for (x, y) in (0..level.width()).flat_map(|x| (0..ROWS).map(move |y| (x, y))) {
        let (tile, cell) = (level.columns[x][y], x * COLUMN_CELLS + y);
        if !tile.is_empty() {
            rom[CELLS + cell] = tile as u8;
        }
        if !matches!(tile, Tile::Moving | Tile::MovingHazard | Tile::Enemy) {
            put_words(&mut rom, ENTRIES + 2 * cell, &[looks.entry(level, (x, y))]);
        }
    }
    // A checksum and its complement add the same to the sum, whatever they are.
    let checksum = rom
        .iter()
        .fold(0_u16, |sum, &byte| sum.wrapping_add(byte.into()));
    put_words(&mut rom, COMPLEMENT, &[!checksum, checksum]);
    rom
}

/// Whether a file is the cartridge of some stage.
pub fn is_cartridge(file: &[u8]) -> bool {
    file.get(TITLE) == TEMPLATE.get(TITLE)
}

/// The play from power-on until the level shows.
pub fn opening() -> Inputs {
    let mut inputs = Inputs::new();
    inputs.push(Input::default(), START_FRAMES);
    inputs
}

fn put_words(rom: &mut [u8], offset: usize, words: &[u16]) {
    for (place, word) in rom[offset..].as_chunks_mut().0.iter_mut().zip(words) {
        *place = word.to_le_bytes();
    }
}

/// The console that a stage's link is played on.
pub fn setup(cartridge: &Dump) -> Setup {
    let platform = Platform::Snes;
    Setup {
        platform,
        core: platform.core_name.into(),
        revision: REVISION,
        region: Region::Ntsc,
        ports: [Device::Pad; 2],
        ram_fill: platform.ram_fills[REVISION as usize - 1],
        cartridge_ram: CartridgeRam::default(),
        firmware: None,
        wrapping: Wrapping::of(cartridge),
    }
}

/// How the player is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    /// The middle of the feet, in pixels.
    pub x: i16,
    pub y: i16,
    /// In 256ths of a pixel a frame.
    pub speed_x: i16,
    pub speed_y: i16,
    pub health: i16,
    pub glims: i16,
    pub faints: i16,
    pub has_cloak: bool,
    pub is_in_control: bool,
    pub has_crossed: bool,
}

impl Sighting {
    /// From work RAM, which `assets/demo/src/memory.s` lays out.
    pub fn of(ram: &[u8]) -> Self {
        let word = |address: usize| i16::from_le_bytes([ram[address], ram[address + 1]]);
        let mode = word(0x3E);
        Self {
            x: word(0x42),
            y: word(0x44),
            health: word(0x46),
            has_cloak: word(0x4C) != 0,
            glims: word(0x4E),
            faints: word(0x50),
            speed_x: word(0x56),
            speed_y: word(0x58),
            is_in_control: mode == 1,
            has_crossed: mode == 2,
        }
    }
}
