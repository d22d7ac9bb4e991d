//! Just enough of an assembler to write test ROMs.

use super::{power_on_with, run};
use crate::{Quirks, Snes};

/// Where [`Program::data`] lands in bank 0.
pub const DATA: u16 = 0xC000;
pub const NMI_HANDLER: u16 = 0xE000;
pub const IRQ_HANDLER: u16 = 0xF000;

/// 65C816 code that runs in native mode with an 8-bit accumulator and 16-bit index registers.
#[derive(Clone, Debug, Default)]
pub struct Code(pub Vec<u8>);

impl Code {
    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend(bytes);
        self
    }

    pub fn then(self, more: Code) -> Self {
        self.bytes(&more.0)
    }

    pub fn absolute(self, opcode: u8, address: u16) -> Self {
        self.bytes(&[opcode]).bytes(&address.to_le_bytes())
    }

    /// `LDA #value : STA address`
    pub fn set(self, address: u16, value: u8) -> Self {
        self.bytes(&[0xA9, value]).absolute(0x8D, address)
    }

    /// `LDX #value : STX address`
    pub fn set_word(self, address: u16, value: u16) -> Self {
        self.absolute(0xA2, value).absolute(0x8E, address)
    }

    /// `LDA from : STA to`
    pub fn copy(self, from: u16, to: u16) -> Self {
        self.absolute(0xAD, from).absolute(0x8D, to)
    }

    /// `INC address`
    pub fn count(self, address: u16) -> Self {
        self.absolute(0xEE, address)
    }

    /// Spins until the bits of `mask` at an address equal `value`.
    pub fn wait_for(self, address: u16, mask: u8, value: u8) -> Self {
        self.absolute(0xAD, address)
            .bytes(&[0x29, mask, 0xC9, value, 0xD0, 0xF7])
    }

    /// Stores the beam's dot and line, as two words.
    pub fn latch_beam(self, to: u16) -> Self {
        let latched = self.absolute(0xAD, 0x2137).absolute(0xAD, 0x213F);
        latched
            .copy(0x213C, to)
            .copy(0x213C, to + 1)
            .copy(0x213D, to + 2)
            .copy(0x213D, to + 3)
    }

    /// Sets up a DMA channel with a source in bank 0.
    pub fn channel(self, number: u16, control: u8, port: u8, source: u16) -> Self {
        let base = 0x4300 + 0x10 * number;
        self.set(base, control)
            .set(base + 1, port)
            .set_word(base + 2, source)
            .set(base + 4, 0)
    }

    /// Sends a block to the sound CPU's boot program, and runs it.
    pub fn upload(self, address: u16, block: &[u8]) -> Self {
        let send = |code: Code, token, value| {
            code.set(0x2141, value)
                .set(0x2140, token)
                .wait_for(0x2140, 0xFF, token)
        };
        let mut code = send(
            self.wait_for(0x2140, 0xFF, 0xAA)
                .wait_for(0x2141, 0xFF, 0xBB)
                .set_word(0x2142, address),
            0xCC,
            1,
        );
        for (index, &byte) in block.iter().enumerate() {
            code = send(code, index as u8, byte);
        }
        // A driver may overwrite the last echo at once, so it is not awaited.
        code.set(0x2141, 0)
            .set(0x2140, (block.len() as u8).wrapping_add(2))
    }
}

pub fn code() -> Code {
    Code::default()
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub main: Code,
    pub nmi: Code,
    pub irq: Code,
    pub data: Vec<u8>,
}

impl From<Code> for Program {
    fn from(main: Code) -> Self {
        Self {
            main,
            ..Self::default()
        }
    }
}

impl Program {
    /// A 32 KiB LoROM with 8 KiB of RAM, whose main code ends in an endless loop.
    pub fn rom(&self) -> Vec<u8> {
        // SEI : CLC : XCE : REP #$10 : LDX #$1FFF : TXS
        let start = code().bytes(&[0x78, 0x18, 0xFB, 0xC2, 0x10, 0xA2, 0xFF, 0x1F, 0x9A]);
        // PHA ... PLA : RTI
        let handler = |body: &Code| [&[0x48], &body.0[..], &[0x68, 0x40]].concat();
        assert!(
            self.main.0.len() < 0x3FF0,
            "the code would run into the data"
        );
        let mut rom = vec![0; 0x8000];
        let mut place = |address: u16, bytes: &[u8]| {
            rom[usize::from(address - 0x8000)..][..bytes.len()].copy_from_slice(bytes)
        };
        place(0x8000, &start.bytes(&self.main.0).bytes(&[0x80, 0xFE]).0);
        place(DATA, &self.data);
        place(NMI_HANDLER, &handler(&self.nmi));
        place(IRQ_HANDLER, &handler(&self.irq));
        place(0xFFC0, b"TEST                 \x20\x02\x05\x03\x01");
        place(0xFFEA, &NMI_HANDLER.to_le_bytes());
        place(0xFFEE, &IRQ_HANDLER.to_le_bytes());
        place(0xFFFC, &[0x00, 0x80]);
        rom
    }

    pub fn run(&self, frames: usize) -> Snes {
        self.run_with(Quirks::NEWEST, frames)
    }

    pub fn run_with(&self, quirks: Quirks, frames: usize) -> Snes {
        let mut snes = power_on_with(&self.rom(), quirks);
        run(&mut snes, frames);
        snes
    }
}

/// SPC700 code that writes DSP registers.
pub fn dsp_writes(writes: &[(u8, u8)]) -> Vec<u8> {
    // MOV $F2,#register : MOV $F3,#value
    writes
        .iter()
        .flat_map(|&(register, value)| [0x8F, register, 0xF2, 0x8F, value, 0xF3])
        .collect()
}
