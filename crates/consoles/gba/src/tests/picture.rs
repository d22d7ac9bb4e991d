//! Each kind of layer, and how they combine.

use super::{IO, running};
use crate::Gba;

const PALETTE: u32 = 0x0500_0000;
const VRAM: u32 = 0x0600_0000;
const OAM: u32 = 0x0700_0000;
const BACKDROP: u16 = 0x0421;
const RED: u16 = 31;
const GREEN: u16 = 31 << 5;
const BLUE: u16 = 31 << 10;

impl Gba {
    fn pixels<const COUNT: usize>(&mut self, places: [(usize, usize); COUNT]) -> [u16; COUNT] {
        let picture = self.run(2).cpu.bus.ppu.picture();
        places.map(|(x, y)| picture[y * 240 + x])
    }
}

/// Background 0 has a tile at (8, 0) whose first column is green and the rest red. A blue sprite of
/// 8 by 8 is at (12, 4).
fn scene() -> Gba {
    let mut gba = running(&[]);
    gba.put(PALETTE, &[BACKDROP, RED, GREEN]);
    gba.put(PALETTE + 0x202, &[BLUE]);
    gba.put(VRAM + 32, &[0x1112, 0x1111].repeat(8));
    gba.put(VRAM + 0xF802, &[1]).put(IO + 8, &[0x1F00]);
    gba.put(VRAM + 0x1_0020, &[0x1111; 16]);
    gba.put(OAM, &[0x200, 0, 0, 0].repeat(128));
    gba.put(OAM, &[4, 12, 1]).put(IO, &[0x1140]);
    gba
}

#[test]
fn tiles_scroll_flip_and_lie_by_priority() {
    let (mut gba, places) = (scene(), [(7, 0), (8, 0), (15, 0), (12, 4), (19, 11)]);
    assert_eq!(gba.pixels(places), [BACKDROP, GREEN, RED, BLUE, BLUE]);
    gba.put(VRAM + 0xF802, &[0x401]).put(OAM + 4, &[0x401]);
    assert_eq!(gba.pixels(places), [BACKDROP, RED, GREEN, RED, BLUE]);
    gba.put(IO + 0x10, &[8]);
    assert_eq!(gba.pixels(places), [GREEN, BACKDROP, BACKDROP, BLUE, BLUE]);
}

#[test]
fn windows_choose_layers_and_effects() {
    let (mut gba, places) = (scene(), [(9, 0), (10, 0), (12, 4), (14, 4)]);
    // Window 0 spans x from 10 to 14, and has the background alone, with effects.
    gba.put(IO + 0x40, &[0x0A0E, 0, 0x00A0, 0, 0x21, 0x11]);
    gba.put(IO + 0x50, &[0xC1, 0, 8]).put(IO, &[0x3140]);
    assert_eq!(gba.pixels(places), [RED, 16, 16, BLUE]);
    // The sprite becomes a window that has nothing.
    gba.put(OAM, &[0x804]).put(IO, &[0x9140]);
    assert_eq!(gba.pixels(places), [RED, RED, BACKDROP, BACKDROP]);
}

#[test]
fn a_blending_sprite_mixes_with_a_second_target() {
    let mut gba = scene();
    gba.put(OAM, &[0x404]).put(IO + 0x50, &[0x0100, 0x1008]);
    assert_eq!(gba.pixels([(12, 4), (19, 11)]), [RED | 15 << 10, BLUE]);
}

#[test]
fn a_mosaic_repeats_the_first_pixel_of_each_block() {
    let mut gba = scene();
    gba.put(IO + 8, &[0x1F40]).put(IO + 0x4C, &[0x43]);
    let places = [(11, 0), (12, 0), (8, 9), (8, 10)];
    assert_eq!(gba.pixels(places), [GREEN, RED, GREEN, BACKDROP]);
}

#[test]
fn affine_layers_and_sprites_are_scaled() {
    let mut gba = scene();
    // Each is twice as large. The sprite has room for that.
    gba.put(VRAM, &[0; 32]);
    gba.put(VRAM + 64, &[0x0202; 32]).put(VRAM + 0xF000, &[1]);
    gba.put(IO + 0xC, &[0x1E00])
        .put(IO + 0x20, &[128, 0, 0, 128]);
    gba.put(OAM, &[0x320, 32, 1, 128]).put(OAM + 30, &[128]);
    gba.put(IO, &[0x1442]);
    let places = [(15, 15), (16, 15), (32, 32), (47, 47), (48, 47)];
    assert_eq!(gba.pixels(places), [GREEN, BACKDROP, BLUE, BLUE, BACKDROP]);
}

#[test]
fn each_bitmap_has_its_own_layout() {
    let mut gba = running(&[]);
    gba.put(PALETTE, &[BACKDROP, RED, GREEN]);
    gba.put(VRAM + 480, &[0x0201]).put(VRAM + 0xA000, &[2]);
    assert_eq!(gba.put(IO, &[0x403]).pixels([(0, 1), (1, 1)]), [0x0201, 0]);
    let places = [(0, 2), (1, 2), (0, 0)];
    assert_eq!(gba.put(IO, &[0x404]).pixels(places), [RED, GREEN, BACKDROP]);
    assert_eq!(gba.put(IO, &[0x414]).pixels([(0, 0)]), [GREEN]);
    let places = [(80, 1), (160, 1)];
    assert_eq!(gba.put(IO, &[0x405]).pixels(places), [0x0201, BACKDROP]);
}
