//! Timing, interrupts, DMA and sound.

use moments_emulator::{Access, Buttons, Console, Input, Output, RamFill};

use super::{EWRAM, IO, ROVER, STAY, power_on, running};
use crate::{Gba, bus::EWRAM_BYTES};

/// The cycles that timer 0 counts over these instructions in the ROM.
fn cycles(wait_control: u16, program: &[u32]) -> u32 {
    // ldrh r4, [r0]; the program; ldrh r5, [r0]
    let timed = |program: &[u32]| {
        let mut gba = running(&[&[0xE1D0_40B0], program, &[0xE1D0_50B0]].concat());
        gba.put(IO + 0x204, &[wait_control])
            .put(IO + 0x102, &[0x80]);
        gba.cpu.r[..3].copy_from_slice(&[IO + 0x100, EWRAM, 0x7FFF_FFFF]);
        gba.run(1).cpu.r[5] - gba.cpu.r[4]
    };
    timed(program) - timed(&[])
}

#[test]
fn instructions_wait_for_the_rom_unless_it_was_prefetched() {
    let (nop, load, multiply) = (0xE1A0_0000, 0xE591_3000, 0xE003_0292);
    assert_eq!(cycles(0, &[nop]), 6);
    assert_eq!(cycles(0x14, &[nop]), 4);
    // A first access to the ROM, EWRAM's two halves, and an internal cycle.
    assert_eq!(cycles(0, &[load]), 8 + 6 + 1);
    assert_eq!(cycles(0, &[multiply]), 8 + 4);
    // The multiplication hides behind the next fetch.
    assert_eq!(cycles(0x4000, &[multiply, nop]), 6 + 6);
}

#[test]
fn rover_drives_through_its_rooms_and_saves_the_last() {
    let mut gba = power_on(ROVER);
    gba.run(2);
    for _ in 0..120 {
        gba.step(&Input::pad(Buttons::RIGHT), Output::PICTURE);
    }
    assert_eq!((gba.get(0x0300_0010), gba.get(EWRAM + 0x20)), (240, 1));
    assert_eq!(gba.cartridge_ram_mut()[0], 1);
    let picture = gba.picture();
    let is_white = |x| picture[(x, 80)].0 == [255; 3];
    assert_eq!([15, 16, 31, 32].map(is_white), [false, true, true, false]);

    let accesses = gba.step_noting_accesses(&Input::default());
    assert!(accesses.contains(&(EWRAM_BYTES as u32 + 0x10, Access::DirectRead)));
    assert!(accesses.contains(&(0x20, Access::Write)));
}

#[test]
fn a_users_bios_runs_from_its_reset_vector() {
    // mov r4, #7; mov pc, #0x08000000
    let mut bios = [0; 16 << 10];
    bios[..8].copy_from_slice(bytemuck::bytes_of(&[0xE3A0_4007_u32, 0xE3A0_F302]));
    let mut gba = Gba::new(STAY.to_le_bytes().into(), Some(&bios), RamFill::Zeros);
    assert_eq!((gba.run(1).cpu.r[4], gba.cpu.r[15] >> 24), (7, 8));
}

#[test]
fn a_timer_counts_the_overflows_of_the_one_before() {
    let mut gba = running(&[]);
    // One overflow a line, and one of those a frame.
    let timers = [
        0_u16.wrapping_sub(1232),
        0x80,
        0_u16.wrapping_sub(228),
        0xC4,
        0,
        0x84,
    ];
    gba.run(1).put(IO + 0x100, &timers).run(10);
    gba.cpu.bus.now += 100;
    assert_eq!((gba.get(IO + 0x108), gba.get(IO + 0x202)), (10, 1 << 4));
}

#[test]
fn horizontal_dma_runs_on_each_visible_line() {
    let mut gba = running(&[]);
    let transfer = [6, 0x0400, 0, 0x0200, 1, 0xA300];
    gba.run(1).put(IO + 0xB0, &transfer).run(1);
    let lines = [0, 1, 159, 160].map(|line| gba.get(EWRAM + line * 2));
    assert_eq!(lines, [0, 1, 159, 0]);
}

/// How often a second the left side of the sound rises through zero.
fn pitch(gba: &mut Gba) -> usize {
    let second: Vec<i16> = (0..60).flat_map(|_| gba.run(1).sound().to_vec()).collect();
    let left: Vec<i16> = second.into_iter().step_by(2).take(32_768).collect();
    left.windows(2).filter(|of| of[0] < 0 && of[1] >= 0).count()
}

#[test]
fn voices_and_samples_sound_at_their_pitch() {
    let sounding = |mix: u16| {
        let mut gba = running(&[]);
        gba.run(1)
            .put(IO + 0x84, &[0x80])
            .put(IO + 0x80, &[0xFF77, mix]);
        gba
    };
    let mut square = sounding(2);
    square.put(IO + 0x68, &[0xF080, 0, 0x8000 | (2048 - 256)]);
    assert!(pitch(&mut square).abs_diff(512) <= 1);
    // With a length, it ends.
    assert_eq!(square.get(IO + 0x84), 0x82);
    assert_eq!(
        square.put(IO + 0x6C, &[0xC000]).run(20).get(IO + 0x84),
        0x80
    );

    let mut wave = sounding(2);
    wave.put(IO + 0x90, &[0xFFFF; 4]);
    wave.put(IO + 0x70, &[0xC0, 0x2000, 0x8000 | (2048 - 256)]);
    assert!(pitch(&mut wave).abs_diff(256) <= 1);

    // Four samples to a period, at 8,192 a second.
    let mut samples = sounding(0x0304);
    samples.put(EWRAM, &[0x4040, 0xC0C0]);
    samples.put(IO + 0xBC, &[0, 0x0200, 0xA0, 0x0400, 0, 0xB740]);
    samples.put(IO + 0x100, &[0xF800, 0x80]);
    assert!(pitch(&mut samples).abs_diff(2048) <= 2);
}
