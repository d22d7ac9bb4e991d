//! The calls of our BIOS.

use super::{EWRAM, running};
use crate::Gba;

const RESULT: u32 = EWRAM + 0x1000;

/// Makes a call, with `data` at the start of EWRAM.
fn call(number: u32, arguments: &[u32], data: &[u8]) -> Gba {
    let mut gba = running(&[0xEF00_0000 | number << 16]);
    gba.cpu.r[..arguments.len()].copy_from_slice(arguments);
    gba.cpu.bus.ram[..data.len()].copy_from_slice(data);
    gba.run(2);
    assert_eq!(gba.cpu.r[15] >> 24, 8, "call {number} has not returned");
    gba
}

fn unpacked(number: u32, data: &[u8]) -> Vec<u8> {
    let gba = call(number, &[EWRAM, RESULT, EWRAM + 4], data);
    gba.cpu.bus.ram[0x1000..][..8].to_vec()
}

#[test]
fn arithmetic_gives_the_documented_results() {
    let divided = call(6, &[-1234_i32 as u32, 10], &[])
        .cpu
        .r
        .map(|of| of as i32);
    assert_eq!([divided[0], divided[1], divided[3]], [-123, -4, 123]);
    assert_eq!(call(7, &[10, 1234], &[]).cpu.r[..2], [123, 4]);
    assert_eq!(call(8, &[2 << 30], &[]).cpu.r[0], 46_340);
    for step in 0..16 {
        let angle = f64::from(step) * std::f64::consts::TAU / 16.0;
        let point = [angle.cos(), angle.sin()].map(|of| (of * 16_384.0).round() as i32 as u32);
        assert!(call(0x0A, &point, &[]).cpu.r[0].abs_diff(step * 0x1000) <= 1);
    }
    let recording = [0, 0, 0, 0, 0, 0, 0, 1];
    assert_eq!(call(0x1F, &[EWRAM, 168, 0], &recording).cpu.r[0], 1 << 23);
    assert_eq!(
        call(0x1F, &[EWRAM, 174, 0], &recording).cpu.r[0],
        11_863_283
    );
}

#[test]
fn a_quarter_turn_at_twice_the_scale_gives_its_matrix() {
    let mut gba = call(0x0F, &[EWRAM, RESULT, 1, 2], &[0, 2, 0, 2, 0, 0x40]);
    let terms = [0, 2, 4, 6].map(|at| gba.get(RESULT + at) as i16);
    assert_eq!(terms, [0, -512, 512, 0]);
}

#[test]
fn each_kind_of_compression_is_undone() {
    let lz77 = [0x10, 8, 0, 0, 0b0010_0000, b'a', b'b', 0x30, 1];
    let run_length = [0x30, 8, 0, 0, 0x83, b'a', 1, b'b', b'c'];
    let differences = [0x81, 8, 0, 0, 10, 1, 1, 0xFF, 0, 0, 0, 5];
    for variant in 0..2 {
        assert_eq!(unpacked(0x11 + variant, &lz77), b"abababab");
        assert_eq!(unpacked(0x14 + variant, &run_length), b"aaaaaabc");
        let sums = unpacked(0x16 + variant, &differences);
        assert_eq!(sums, [10, 11, 12, 11, 11, 11, 11, 16]);
    }
    // The tree has "f" at 0, "H" at 10 and "u" at 11.
    let tree = [3, 0x80, b'f', 0xC0, b'H', b'u', 0, 0];
    let huffman = [&[0x28, 4, 0, 0], &tree[..], &[0, 0, 0, 0b1011_0000]].concat();
    assert_eq!(unpacked(0x13, &huffman), b"Huff\0\0\0\0");
    let bits = [0b1000_0101, 0, 0, 0, 1, 0, 1, 8, 6, 0, 0, 0];
    assert_eq!(unpacked(0x10, &bits), [7, 0, 7, 0, 0, 0, 0, 7]);
}

#[test]
fn a_long_call_takes_frames() {
    // Sets r4 once it has cleared EWRAM, at six cycles a word.
    let mut gba = running(&[0xE3A0_0001, 0xEF01_0000, 0xE3A0_4001]);
    gba.put(EWRAM + 0x3_FFFE, &[7]);
    assert_eq!(gba.run(2).cpu.r[4], 0);
    assert_eq!((gba.run(1).cpu.r[4], gba.get(EWRAM + 0x3_FFFE)), (1, 0));
}
