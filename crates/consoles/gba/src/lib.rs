//! A deterministic Game Boy Advance core.
//!
//! Start at [`Gba`]. The core does no I/O and has no clock or randomness: the same cartridge,
//! configuration and inputs give the same state hash on every platform, whether or not pictures
//! and sound were asked for.

mod apu;
mod bios;
mod bus;
mod cartridge;
mod console;
mod cpu;
mod memory;
mod ppu;
mod system;
#[cfg(test)]
mod tests;

pub use console::Gba;
pub use system::GbaSystem;
