pub const SNES: &[u8] = include_bytes!("../../../../../assets/demo/demo.sfc");
pub const GBA: &[u8] = include_bytes!("../../../../../tests/gba/rover.gba");

/// A NES game that shifts pad one into $00, sums it into $01 and shows that as the backdrop.
/// Holding A and nothing else runs an opcode that halts the CPU.
pub fn nes() -> Vec<u8> {
    #[rustfmt::skip]
    let program = [
        0xA9, 0x80, 0x8D, 0x00, 0x20, // reset: NMI on
        0x4C, 0x05, 0xC0,             //        wait
        0xA9, 0x01, 0x8D, 0x16, 0x40, // nmi:   strobe the pads
        0x4A, 0x8D, 0x16, 0x40,
        0xA2, 0x08,
        0xAD, 0x16, 0x40, 0x4A,       //        shift in eight buttons, A first
        0x26, 0x00, 0xCA, 0xD0, 0xF7,
        0xA5, 0x00, 0xC9, 0x80,       //        A alone?
        0xD0, 0x01, 0x02,             //        then halt
        0x18, 0x65, 0x01, 0x85, 0x01, //        sum
        0xA0, 0x3F, 0x8C, 0x06, 0x20, //        write it to $3F00
        0x8E, 0x06, 0x20, 0x8D, 0x07, 0x20,
        0x8E, 0x06, 0x20, 0x8E, 0x06, 0x20,
        0x40,
    ];
    let mut prg = vec![0; 16 << 10];
    prg[..program.len()].copy_from_slice(&program);
    prg[0x3FFA..].copy_from_slice(&[0x08, 0xC0, 0x00, 0xC0, 0x00, 0xC0]);
    [&b"NES\x1A\x01\x01"[..], &[0; 10], &prg, &[0; 8 << 10]].concat()
}
