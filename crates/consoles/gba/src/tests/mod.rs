mod bios;
mod cartridge;
mod machine;
mod outside;
mod picture;
mod properties;

use moments_emulator::{Console, Input, Output, RamFill};

use crate::Gba;

const ROVER: &[u8] = include_bytes!("../../../../../tests/gba/rover.gba");
const IO: u32 = 0x0400_0000;
const EWRAM: u32 = 0x0200_0000;
/// `b .`
const STAY: u32 = 0xEAFF_FFFE;

fn power_on(rom: &[u8]) -> Gba {
    Gba::new(rom.into(), None, RamFill::Zeros)
}

/// A console that will run these ARM instructions, and then stay where it is.
fn running(program: &[u32]) -> Gba {
    let words = program.iter().chain(&[STAY; 3]);
    power_on(&Vec::from_iter(words.flat_map(|word| word.to_le_bytes())))
}

impl Gba {
    fn run(&mut self, frames: u32) -> &mut Self {
        (0..frames).for_each(|_| self.step(&Input::default(), Output::ALL));
        self
    }

    /// Writes halfwords, from an address on.
    fn put(&mut self, address: u32, values: &[u16]) -> &mut Self {
        for (address, &value) in (address..).step_by(2).zip(values) {
            self.cpu.bus.store::<2>(address, value.into());
        }
        self
    }

    fn get(&mut self, address: u32) -> u16 {
        self.cpu.bus.load::<2>(address).unwrap() as u16
    }
}
